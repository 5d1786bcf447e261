//! The property suite and the tests that span crates.
