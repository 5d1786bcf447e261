//! Recording: compute passes, and the order of everything between them.

mod dispatch;
mod grid;
mod params;
mod texture;
mod timer;

use std::fmt;

use crate::bind_groups::Binding;
use crate::pool::Lease;
use crate::signal::{Outcome, Signal};
use crate::{Gpu, Submission};

pub(crate) use grid::Grids;
pub(crate) use params::{Chunk, HEADER_BYTES, MAX_PARAMS_BYTES};
pub(crate) use timer::marker_kernel;

/// A cached object is evicted after this many ticks of the `Clock`, about one a frame, with no use.
const IDLE_TICKS: u64 = 64;
/// The caches are searched for idle objects once in this many ticks.
const TICKS_PER_EVICTION: u64 = 8;

/// Work being recorded into an encoder, from [`Gpu::batch`] or [`Gpu::submit`].
///
/// Recorded order is run order. Each dispatch keeps the parameters that it was recorded with and
/// sees the writes before it; dispatches with nothing else between them share one compute pass.
///
/// A call that fails leaves the batch usable.
pub struct Batch<'e> {
    gpu: Gpu,
    encoder: &'e mut wgpu::CommandEncoder,
    pass: Option<wgpu::ComputePass<'static>>,
    /// Set once the batch has run, or its encoder has been dropped.
    signal: Signal,
    /// The `Clock`'s tick when the batch began. Cached objects are stamped with it when used.
    now: u64,
    /// Keeps the pooled objects that the batch uses from being reused until it has run.
    leases: Vec<Lease>,
    staged: params::Staged,
    grids: Grids,
    timer: Option<timer::Timer>,
    /// Scratch for the resources of the dispatch being recorded.
    bindings: Vec<Binding>,
}

impl<'e> Batch<'e> {
    pub(crate) fn new(gpu: Gpu, encoder: &'e mut wgpu::CommandEncoder) -> Self {
        let signal = Signal::default();
        let (now, ticked) = gpu.0.clock.observe(&signal);
        if ticked && now % TICKS_PER_EVICTION == 0 {
            gpu.evict(now.saturating_sub(IDLE_TICKS));
        }
        Self {
            gpu,
            encoder,
            pass: None,
            signal,
            now,
            leases: Vec::new(),
            staged: params::Staged::default(),
            grids: Grids::default(),
            timer: None,
            bindings: Vec::new(),
        }
    }

    /// The `Gpu` that it records for.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Ends the compute pass and lends the encoder, for commands of your own in recorded order.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.mark_outside_pass();
        self.pass = None;
        self.grids.forget_all();
        self.encoder
    }

    /// A handle that later tells whether this batch has run or was dropped.
    pub fn submission(&self) -> Submission {
        Submission { gpu: self.gpu.clone(), signal: self.signal.clone() }
    }

    /// Gives the encoder back. Dropping the batch does the same.
    pub fn finish(self) {}

    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// Opens a compute pass unless one is open.
    fn open_pass(&mut self, label: &str) -> &mut wgpu::ComputePass<'static> {
        let Self { pass, encoder, timer, .. } = self;
        pass.get_or_insert_with(|| {
            let queries = timer.as_mut().and_then(timer::Timer::next_pass);
            let timestamp_writes =
                queries.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                });
            let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
            encoder.begin_compute_pass(&descriptor).forget_lifetime()
        })
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.pass = None;
        self.staged.flush(&self.gpu);
        // The encoder drops this closure if it is never submitted, which frees the leases too.
        let (leases, trigger) = (std::mem::take(&mut self.leases), self.signal.trigger());
        self.encoder.on_submitted_work_done(move || {
            drop(leases);
            trigger.fire(Outcome::Done);
        });
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("gpu", &self.gpu).finish_non_exhaustive()
    }
}
