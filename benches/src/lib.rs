//! What every benchmark shares: timing under criterion, peers in other languages, and the results file.
//!
//! A built benchmark needs neither cargo nor the source tree. Its arguments pick the cases whose
//! names contain one of them, and it merges its results into the folder `RESIDENT_RESULTS`.

pub mod peer;
mod results;
mod suite;
mod waking;

pub use results::{Record, Results};
pub use suite::{Suite, test_data};
pub use waking::wake;
