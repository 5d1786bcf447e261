//! Tests in a headless browser. `scripts/test-browser` builds what they load, and runs them in each.

mod chromium;
mod crates;
mod demo;
mod firefox;
mod page;
mod visits;

use std::path::PathBuf;

/// The folder that an environment variable names.
fn built(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("scripts/test-browser sets {variable}"))
        .into()
}
