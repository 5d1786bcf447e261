//! Detecting lavapipe's limit on a shader's loop iterations.

use crate::Gpu;

/// The oldest Mesa in which lavapipe was seen to have no limit.
const UNLIMITED_SINCE: (u32, u32) = (26, 2);
const LAVAPIPE_LIMIT: u32 = 65_535;

impl Gpu {
    /// How many loop iterations the driver allows a shader, if it has a limit.
    ///
    /// Older versions of lavapipe, Debian's among them, allow 65,535. That is for all the loops of a
    /// subgroup's threads together. Past it, every loop ends after one iteration, with no error.
    pub fn max_loop_iterations(&self) -> Option<u32> {
        has_limit(&self.info().driver, &self.info().driver_info).then_some(LAVAPIPE_LIMIT)
    }
}

/// `details` is like "Mesa 22.3.6 (LLVM 15.0.6)".
fn has_limit(driver: &str, details: &str) -> bool {
    let mut numbers = details.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    driver == "llvmpipe" && numbers.next().zip(numbers.next()) < Some(UNLIMITED_SINCE)
}

#[test]
fn only_older_lavapipe_has_a_limit() {
    assert!(has_limit("llvmpipe", "Mesa 22.3.6 (LLVM 15.0.6)"));
    assert!(has_limit("llvmpipe", "Mesa 25.2.8-0ubuntu0.24.04.1 (LLVM 20.1.2)"));
    assert!(has_limit("llvmpipe", ""));
    assert!(!has_limit("llvmpipe", "Mesa 26.2.3 (LLVM 21.1.0)"));
    assert!(!has_limit("radv", "Mesa 22.3.6"));
}
