//! What became of recorded work: run, still on its way, or dropped with its encoder.

use std::fmt::Display;
use std::sync::Mutex;

use crate::signal::{Outcome, Signal};
use crate::{Batch, Error, Gpu, Result, lock};

/// Tells whether one [`Batch`] has run. It comes from [`Batch::submission`].
#[derive(Clone, Debug)]
pub struct Submission {
    pub(crate) gpu: Gpu,
    pub(crate) signal: Signal,
}

impl Submission {
    /// Whether the GPU has run the batch. Never waits.
    pub fn is_done(&self) -> bool {
        self.gpu.0.poller.check(&self.signal) == Some(Outcome::Done)
    }

    /// Whether the batch's encoder was dropped without being submitted.
    pub fn is_dropped(&self) -> bool {
        self.signal.outcome() == Some(Outcome::Dropped)
    }

    /// Waits until the GPU has run the batch. Submit its encoder first.
    ///
    /// # Errors
    ///
    /// If the encoder was dropped unsubmitted, or the device was lost.
    pub async fn wait(&self) -> Result<()> {
        self.gpu.0.poller.wait(&self.signal).await.into_result("the awaited batch")?;
        // A lost device reports work as done that it never ran.
        self.gpu.check_device()
    }
}

/// The batches that a resource's contents depend on, such as the copy that kept them as it grew.
///
/// An application may drop an encoder without submitting it. A resource that checks its history on
/// every use then reports an error, where it would otherwise silently hold zeros.
#[derive(Clone, Debug, Default)]
pub struct History(Vec<Signal>);

impl History {
    /// Notes that the contents are only right if `batch` runs.
    pub fn depend_on(&mut self, batch: &Batch<'_>) {
        self.0.retain(|signal| signal.outcome() != Some(Outcome::Done));
        self.0.push(batch.submission().signal);
    }

    /// Checks that the contents are intact.
    ///
    /// # Errors
    ///
    /// [`Error::Dropped`], naming `what`, if a batch that they depend on was dropped.
    pub fn check(&self, what: impl Display) -> Result<()> {
        if self.0.iter().any(|signal| signal.outcome() == Some(Outcome::Dropped)) {
            return Err(Error::Dropped { what: what.to_string() });
        }
        Ok(())
    }

    /// Forgets every batch, for when the contents are discarded or wholly rewritten.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// The time by which cached objects age, since the library is not told where frames end.
///
/// It watches one batch, and ticks at the first new batch after that one has run or been dropped.
/// So it ticks about once a frame, however many batches a frame records.
#[derive(Default)]
pub(crate) struct Clock(Mutex<(u64, Option<Signal>)>);

impl Clock {
    /// Notes a new batch. Returns the time, and whether this batch made the clock tick.
    pub(crate) fn observe(&self, batch: &Signal) -> (u64, bool) {
        let (now, watched) = &mut *lock(&self.0);
        let ticks = watched.as_ref().is_none_or(|signal| signal.outcome().is_some());
        if ticks {
            *now += 1;
            *watched = Some(batch.clone());
        }
        (*now, ticks)
    }
}
