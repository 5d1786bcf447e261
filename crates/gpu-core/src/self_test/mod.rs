//! Checking a device and its driver, by running kernels against known answers.
//!
//! Each crate with kernels has a `SELF_TEST`, which is a list of [`Check`]s:
//!
//! ```
//! use gpu_core::self_test::Verdict;
//!
//! # pollster::block_on(async {
//! let gpu = gpu_core::Gpu::new().await?;
//! for check in gpu_core::SELF_TEST {
//!     match check.run(&gpu).await {
//!         Verdict::Passed => {}
//!         Verdict::FellBack(error) => eprintln!("{}: {error}; subgroups are off", check.name()),
//!         Verdict::Failed(error) => return Err(error),
//!     }
//! }
//! # gpu_core::Result::Ok(()) }).unwrap();
//! ```

mod checks;

use std::fmt::{Debug, Display};
use std::pin::Pin;
use std::sync::atomic::Ordering;

use crate::{Error, Gpu, Result, Tier};
pub(crate) use checks::CHECKS;

/// The body of a [`Check`], under way.
#[cfg(not(target_arch = "wasm32"))]
pub type Running<'a> = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;
/// The body of a [`Check`], under way.
#[cfg(target_arch = "wasm32")]
pub type Running<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

/// Some kernels, a small input, and the answer that they must give.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    name: &'static str,
    body: fn(&Gpu) -> Running<'_>,
}

/// How a [`Check`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// The answers were right.
    Passed,
    /// It failed in this way with subgroups, and passed without. From now on [`Tier::Auto`] means
    /// the portable tier on this `Gpu`. Objects that were built earlier keep their tier.
    FellBack(Error),
    /// It failed on every tier that was left.
    Failed(Error),
}

impl Check {
    /// `body` builds its objects anew on each call, with [`Tier::Auto`].
    pub const fn new(name: &'static str, body: fn(&Gpu) -> Running<'_>) -> Self {
        Self { name, body }
    }

    /// What it checks, in a few words.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Runs it, and again on the portable tier if it fails with subgroups. It **submits**.
    ///
    /// Run one check at a time, and before you build other objects, since those keep their tier.
    pub async fn run(&self, gpu: &Gpu) -> Verdict {
        let Err(error) = (self.body)(gpu).await else { return Verdict::Passed };
        if Tier::Auto.resolve(gpu) != Ok(Tier::Subgroup) {
            return Verdict::Failed(error);
        }
        gpu.0.avoids_subgroups.store(true, Ordering::Relaxed);
        let portable = (self.body)(gpu).await;
        gpu.0.avoids_subgroups.store(portable.is_ok(), Ordering::Relaxed);
        if portable.is_ok() { Verdict::FellBack(error) } else { Verdict::Failed(error) }
    }
}

/// Compares an answer with the known one.
///
/// # Errors
///
/// [`Error::WrongAnswer`] unless it `is_right`, with `problem` as its message.
pub fn expect(is_right: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if is_right { Ok(()) } else { Err(Error::WrongAnswer { problem: problem() }) }
}

/// Compares the list `what` with the known one, element by element, through `agree`.
///
/// # Errors
///
/// [`Error::WrongAnswer`], with the first element that differs.
pub fn expect_each<T: Debug>(
    what: impl Display,
    found: &[T],
    known: &[T],
    agree: impl Fn(&T, &T) -> bool,
) -> Result<()> {
    let (len, known_len) = (found.len(), known.len());
    expect(len == known_len, || format!("{what}: there are {len}, not {known_len}"))?;
    (0..len).try_for_each(|at| {
        let (found, known) = (&found[at], &known[at]);
        expect(agree(found, known), || format!("{what}: [{at}] is {found:?}, not {known:?}"))
    })
}

/// As [`expect_each`], for lists that must be equal.
///
/// # Errors
///
/// [`Error::WrongAnswer`], with the first element that differs.
pub fn expect_equal<T: Debug + PartialEq>(
    what: impl Display,
    found: &[T],
    known: &[T],
) -> Result<()> {
    expect_each(what, found, known, T::eq)
}

/// A hash of `index`, as a repeatable pseudo-random input.
pub fn scrambled(index: u32) -> u32 {
    let mixed = index.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b)
}
