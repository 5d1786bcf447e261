//! What the recorded steps leave on the GPU, and taking back those whose encoder was dropped.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::DVec3;
use gpu_core::Submission;

use crate::garment::Events;
use crate::solver::{Neighbours, Storage};
use crate::{Collider, GarmentId};

/// The state of a cloth once everything recorded so far has run.
#[derive(Clone)]
pub(crate) struct Progress {
    pub(crate) storage: Arc<Storage>,
    pub(crate) neighbours: Option<Arc<Neighbours>>,
    pub(crate) clock: Clock,
    /// A garment that is missing here starts from rest.
    pub(crate) seen: BTreeMap<GarmentId, Seen>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// Frame time that no substep has covered yet, in substeps: within half of one.
    pub(crate) owed: f64,
    pub(crate) substeps: u64,
    /// How far the wind has carried the gusts.
    pub(crate) blown: DVec3,
    /// Substeps until the neighbours for self-collision are found again.
    pub(crate) neighbours_last: u32,
}

#[derive(Clone)]
pub(crate) struct Seen {
    pub(crate) events: Events,
    pub(crate) colliders: Arc<[Collider]>,
}

/// The steps that are not known to have run, oldest first.
#[derive(Default)]
pub(crate) struct Journal(VecDeque<Entry>);

struct Entry {
    submission: Submission,
    before: Progress,
    /// Whether it filled buffers that later steps take for granted.
    founding: bool,
}

impl Journal {
    pub(crate) fn push(&mut self, submission: Submission, before: Progress, founding: bool) {
        self.0.push_back(Entry { submission, before, founding });
    }

    /// Makes `progress` true again after any dropped encoders.
    pub(crate) fn settle(&mut self, progress: &mut Progress) {
        while let Some(entry) = self.0.pop_back_if(|entry| entry.submission.is_dropped()) {
            *progress = entry.before;
        }
        while let Some(entry) =
            self.0.pop_front_if(|entry| entry.submission.is_dropped() || entry.submission.is_done())
        {
            // Later steps have run on what this one never wrote, so there is no way back.
            if entry.founding && entry.submission.is_dropped() {
                progress.seen.clear();
                self.0.iter_mut().for_each(|later| later.before.seen.clear());
            }
        }
    }
}
