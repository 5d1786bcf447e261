//! The property suite and the tests that span crates.

#[cfg(doctest)]
#[doc = include_str!("../../docs/splat-files.md")]
struct SplatFiles;
