//! The CPU's record of the GPU's state, and rolling it back when a step's encoder is dropped.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use gpu_core::{Gpu, Submission};

use super::clock::Clock;
use super::output::Vertices;
use super::storage::Storage;
use crate::garment::Events;
use crate::{Collider, GarmentId, Result};

/// The state of a cloth once everything recorded so far has run.
#[derive(Clone)]
pub(crate) struct Progress {
    pub(super) storage: Arc<Storage>,
    pub(crate) vertices: Arc<Vertices>,
    pub(crate) clock: Clock,
    /// A part that has no snapshot starts from rest.
    pub(super) snapshots: BTreeMap<GarmentId, Snapshot>,
    /// For each part, its range in the last step's loads.
    pub(super) load_owners: Vec<(GarmentId, Range<u32>)>,
    /// Whether the buffers lack something that a dropped step was to write. The next step then
    /// starts every garment again from rest.
    pub(super) is_damaged: bool,
}

/// A garment as the last step found it.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) events: Events,
    pub(super) colliders: Arc<[Collider]>,
}

impl Progress {
    pub(super) fn new(gpu: &Gpu, clock: Clock) -> Result<Self> {
        Ok(Self {
            storage: Arc::new(Storage::empty(gpu)?),
            vertices: Arc::new(Vertices::empty(gpu)?),
            clock,
            snapshots: BTreeMap::new(),
            load_owners: Vec::new(),
            is_damaged: false,
        })
    }
}

/// The steps that are not known to have run, oldest first.
#[derive(Default)]
pub(super) struct Journal(VecDeque<Entry>);

struct Entry {
    submission: Submission,
    before: Progress,
    /// Whether the step initialized state that later steps depend on.
    initializes: bool,
}

impl Journal {
    pub(super) fn push(&mut self, submission: Submission, before: Progress, initializes: bool) {
        self.0.push_back(Entry { submission, before, initializes });
    }

    /// Undoes in `progress` the latest steps whose encoders were dropped, and forgets finished
    /// steps.
    pub(super) fn roll_back_dropped(&mut self, progress: &mut Progress) {
        while let Some(entry) = self.0.pop_back_if(|entry| entry.submission.is_dropped()) {
            *progress = entry.before;
        }
        while let Some(entry) =
            self.0.pop_front_if(|entry| entry.submission.is_dropped() || entry.submission.is_done())
        {
            // Later steps used state that this one never wrote, so it cannot be rolled back.
            if entry.initializes && entry.submission.is_dropped() {
                progress.is_damaged = true;
                self.0.iter_mut().for_each(|later| later.before.is_damaged = true);
            }
        }
    }
}
