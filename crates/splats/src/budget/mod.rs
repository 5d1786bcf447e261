//! Deciding which splats a frame draws. A *place* is an index in the frame's arrays of projected
//! splats, and the budget limits the number of places.
//!
//! Objects without levels of detail come first, with a place for every splat. Objects with levels
//! share one range after those. The GPU divides that range, and the CPU never reads back how.

mod chooser;
mod frustum;
pub(crate) mod tables;

use glam::UVec2;
use gpu_core::{Arg, Batch, Gpu, Lazy, Result, Shader, check_limit};

use crate::project::Records;
use crate::{Camera, Object};
use chooser::{Choices, Chooser, LeveledObject};
use frustum::Frustum;
use tables::PAGE;

/// What `identify.wgsl` gives as the leaf of a splat whose object has no levels.
const NO_LEAF: u32 = u32::MAX;

gpu_core::wgsl_struct! {
    /// The places that one object's projection may write.
    #[derive(Debug)]
    struct Share {
        /// For an object with levels, the start and end of its leaves among the frame's.
        leaves: UVec2,
        /// The object's first place. For an object with levels, the start of the shared range.
        first: u32,
        /// The length of the range that objects with levels share.
        shared_len: u32,
        /// 1 for the last object with levels, which also clears the unused end of that range.
        is_last: u32,
        padding: u32,
    }
}

/// An object that survived culling, and the dispatch that projects it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// The object's index in the caller's list.
    pub(crate) object: usize,
    /// How many threads project it.
    pub(crate) threads: u32,
    has_levels: bool,
    share: Share,
}

/// The layout of a frame. Each of its `places` is written by exactly one thread of one part.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) parts: Vec<Part>,
    pub(crate) places: u32,
}

#[derive(Debug)]
pub(crate) struct Planner {
    pub(crate) budget: Option<u32>,
    chooser: Lazy<Chooser>,
    choices: Choices,
}

impl Planner {
    pub(crate) fn new(gpu: &Gpu, budget: Option<u32>) -> Result<Self> {
        Ok(Self { budget, chooser: Lazy::new(gpu, Chooser::new), choices: Choices::new(gpu)? })
    }

    /// Culls whole objects, assigns places to the rest, and records choosing their levels of
    /// detail.
    pub(crate) fn plan(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
    ) -> Result<Plan> {
        let limit = Records::max_capacity(batch.gpu());
        let count = |object: &Object<'_>| u64::from(object.scene.count());
        // Without a budget or levels, the sorter's indices are documented to run through all
        // objects in turn. So cull nothing then, unless the frame would exceed the device's limit.
        let keeps_all = self.budget.is_none()
            && objects.iter().all(|object| object.scene.tables().is_none())
            && objects.iter().map(count).sum::<u64>() <= limit.into();
        let is_drawn = |(_, object): &(usize, &Object<'_>)| {
            let excludes = |bounds| Frustum::new(camera, object).excludes(bounds);
            keeps_all || !object.scene.extent().is_some_and(excludes)
        };
        let drawn = objects.iter().enumerate().filter(is_drawn);
        let (whole, leveled): (Vec<_>, Vec<_>) =
            drawn.partition(|(_, object)| object.scene.tables().is_none());

        let fixed = whole.iter().map(|(_, object)| count(object)).sum();
        Records::check_capacity(batch.gpu(), fixed)?;
        let budget = self.budget.unwrap_or(limit).min(limit);
        check_limit("the number of splats in scenes without levels", fixed, "the budget", budget)?;
        let mut plan = Plan::default();
        for (object, drawn) in whole {
            let share = Share { first: plan.places, ..bytemuck::Zeroable::zeroed() };
            let threads = drawn.scene.count();
            plan.parts.push(Part { object, threads, has_levels: false, share });
            plan.places += threads;
        }
        if !leveled.is_empty() {
            let left = budget - plan.places;
            batch.stage("choose", |batch| self.choose(batch, camera, &leveled, left, &mut plan))?;
        }
        Ok(plan)
    }

    fn choose(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[(usize, &Object<'_>)],
        budget: u32,
        plan: &mut Plan,
    ) -> Result<()> {
        let finest: u64 = objects.iter().map(|(_, object)| u64::from(object.scene.count())).sum();
        // If the budget does not cover the finest levels, a leaf may cross-fade two levels at once.
        let levels_at_once = if finest <= budget.into() { 1 } else { 2 };
        let most = |object: &Object<'_>| {
            object.scene.count().saturating_mul(levels_at_once).min(object.scene.arrays().count())
        };
        let shared_len =
            objects.iter().map(|(_, object)| most(object)).fold(0, u32::saturating_add);
        let shared_len = shared_len.min(budget);

        let (mut leveled, mut leaves) = (Vec::new(), 0);
        for (rank, &(object, drawn)) in objects.iter().enumerate() {
            let Some(tables) = drawn.scene.tables() else { continue };
            let end = u64::from(leaves) + u64::from(tables.leaves.capacity());
            check_limit("the number of leaves", end, "a frame's", gpu_sort::MAX_COUNT - 1)?;
            let (first_leaf, is_last) = (leaves, rank + 1 == objects.len());
            leaves += tables.leaves.capacity();
            leveled.push(LeveledObject {
                tables,
                frustum: Frustum::new(camera, drawn),
                first_leaf,
            });
            let share = Share {
                leaves: UVec2::new(first_leaf, leaves),
                first: plan.places,
                shared_len,
                is_last: is_last.into(),
                padding: 0,
            };
            let threads = if is_last { shared_len } else { most(drawn).min(shared_len) };
            plan.parts.push(Part { object, threads, has_levels: true, share });
        }
        plan.places += shared_len;
        let chooser = self.chooser.get_mut()?;
        chooser.record(batch, &leveled, (leaves, budget), &mut self.choices)
    }

    /// Declares `assignment` and `assigned_splat`, for a shader with a splat reader named `scene`.
    pub(crate) fn assignment_shader(has_levels: bool) -> Shader {
        let shader = if has_levels {
            Shader::new("assign_chosen.wgsl", include_str!("assign_chosen.wgsl"))
                .include(&Choices::shader())
                .constant("PAGE", PAGE)
                .read::<u32>("pages")
        } else {
            Shader::new("assign_all.wgsl", include_str!("assign_all.wgsl"))
        };
        shader.param::<Share>("share")
    }

    /// The arguments of [`Self::assignment_shader`].
    pub(crate) fn assignment_args<'a>(
        &'a self,
        part: &'a Part,
        object: &Object<'a>,
    ) -> Vec<Arg<'a>> {
        let mut args: Vec<Arg<'_>> = vec![("share", &part.share)];
        if let Some(tables) = object.scene.tables() {
            args.push(("pages", &tables.pages));
            args.extend(self.choices.args());
        }
        args
    }

    /// Declares `fn identify(place: u32) -> vec2u`, whose result [`Plan::owner`] reads.
    pub(crate) fn identity_shader() -> Shader {
        Shader::new("identify.wgsl", include_str!("identify.wgsl"))
            .include(&Choices::shader())
            .param::<Share>("share")
    }

    /// The arguments of [`Self::identity_shader`], for the frame that was planned last.
    pub(crate) fn identity_args<'a>(&'a self, plan: &'a Plan) -> Vec<Arg<'a>> {
        const NONE: Share =
            Share { leaves: UVec2::ZERO, first: 0, shared_len: 0, is_last: 0, padding: 0 };
        let share = plan.parts.last().map_or(&NONE, |part| &part.share);
        [("share", share as _)].into_iter().chain(self.choices.args()).collect()
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.choices.byte_len() + self.chooser.used().map_or(0, Chooser::byte_len)
    }
}

impl Plan {
    /// Turns a result of `identify` into an object's index and a splat's index in that object.
    pub(crate) fn owner(&self, [leaf, number]: [u32; 2]) -> Option<(usize, u32)> {
        let mut parts = self.parts.iter().rev();
        if leaf == NO_LEAF {
            let part = parts.find(|part| !part.has_levels && part.share.first <= number)?;
            return Some((part.object, number - part.share.first));
        }
        Some((parts.find(|part| part.share.leaves.x <= leaf)?.object, number))
    }
}
