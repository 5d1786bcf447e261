//! Ready-made searches that list their results in a buffer, so that the caller writes no kernel.

mod finder;

use gpu_core::glam::UVec2;
use gpu_core::{Batch, Buffer, Count, Error, Gpu, Readback, Result, check_limit};

pub use finder::{Keep, PairFinder};

/// The index of the report's word that counts the pairs kept. `pairs.wgsl` lists all the words.
const KEPT: u32 = 0;
const REPORT_WORDS: u32 = 3;

/// A buffer for the (query, item) pairs that a [`PairFinder`] finds.
///
/// The pairs are sorted by query, in the same order on every run, so each query's pairs form a
/// contiguous list.
#[derive(Debug)]
pub struct Pairs {
    pairs: Buffer<UVec2>,
    starts: Buffer<u32>,
    report: Buffer<u32>,
}

/// Whether [`Pairs`] holds everything that there was to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairReport {
    /// The number of pairs in the buffer.
    pub kept: u32,
    /// The capacity that would have held every pair found. At `u32::MAX` there were too many to
    /// count, and the buffer's contents are unspecified.
    pub needed: u32,
    /// The number of queries whose search stopped early: at [`Pairs::MAX_PER_QUERY`], at the end of
    /// a grid search's [budget](crate::Grid::DEFAULT_BUDGET), or at the driver's [limit on
    /// loops](Gpu::max_loop_iterations).
    pub cut_short: u32,
}

impl PairReport {
    /// Checks that no pair is missing.
    ///
    /// # Errors
    /// If the buffer was full, or a query was cut short.
    pub fn check(&self) -> Result<()> {
        check_limit("the number of pairs", self.needed, "the capacity of `Pairs`", self.kept)?;
        if self.cut_short > 0 {
            return Err(Error::invalid(
                format_args!("{} of the queries", self.cut_short),
                "the search was cut short in a crowd; search less far, or in a kernel of your own",
            ));
        }
        Ok(())
    }
}

impl Pairs {
    /// The most pairs that one query can have. This bounds the work when all the items coincide.
    pub const MAX_PER_QUERY: u32 = 1 << 14;

    /// Room for `capacity` pairs in all.
    ///
    /// # Errors
    /// If `capacity` pairs are past the device's limit on the size of a buffer.
    pub fn new(gpu: &Gpu, capacity: u32) -> Result<Self> {
        Ok(Self {
            pairs: Buffer::new(gpu, "pairs", capacity)?,
            starts: Buffer::new(gpu, "pair starts", 1)?,
            report: Buffer::new(gpu, "pair report", REPORT_WORDS)?,
        })
    }

    /// The pairs: `x` is the query, and `y` the item.
    pub fn buffer(&self) -> &Buffer<UVec2> {
        &self.pairs
    }

    /// The pairs of query `q` are those from `starts[q]` up to `starts[q + 1]`.
    pub fn starts(&self) -> &Buffer<u32> {
        &self.starts
    }

    /// How many pairs the buffer holds, to size later work.
    pub fn count(&self) -> Count<'_> {
        Count::on_gpu(&self.report, KEPT, self.pairs.capacity())
    }

    /// Records reading the report of the latest search, to be picked up later.
    ///
    /// # Errors
    /// If the batch is for another device.
    pub fn record_report(&self, batch: &mut Batch<'_>) -> Result<Readback<PairReport>> {
        let words = self.report.record_read(batch, ..)?;
        Ok(words.map(|words| PairReport { kept: words[0], needed: words[1], cut_short: words[2] }))
    }

    /// Reads the pairs as they are after everything submitted so far. **Submits** the copies.
    ///
    /// # Errors
    /// If the buffer was full or a query was cut short, as in [`PairReport::check`].
    pub async fn read(&self) -> Result<Vec<UVec2>> {
        let report = self.report.gpu().submit(|batch| self.record_report(batch))?.wait().await?;
        report.check()?;
        self.pairs.read(..report.kept).await
    }

    /// The bytes of GPU memory in the pairs, their starts and the report.
    pub fn byte_len(&self) -> u64 {
        self.pairs.byte_len() + self.starts.byte_len() + self.report.byte_len()
    }
}
