//! Deciding which splats get a place in a frame.
//!
//! Objects without levels come first, each with a place for every splat. The rest share what is
//! left of the budget, and only the GPU knows how.

mod chooser;
mod sight;
pub(crate) mod tables;

use glam::UVec2;
use gpu_core::{Arg, Batch, Gpu, Lazy, Result, Shader, check_limit};

use crate::project::Records;
use crate::{Camera, Object};
use chooser::{Choices, Chooser, Entrant};
use sight::Sight;
use tables::PAGE;

gpu_core::wgsl_struct! {
    /// An object's share of the frame's places.
    #[derive(Debug)]
    struct Share {
        /// With levels, where its leaves start and end among those of the frame.
        leaves: UVec2,
        /// Its first place or, with levels, the first of all such objects.
        first: u32,
        /// The places that all objects with levels have.
        room: u32,
        is_last: u32,
        padding: u32,
    }
}

/// An object that is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// Its place in the caller's list.
    pub(crate) object: usize,
    /// How many threads project it.
    pub(crate) threads: u32,
    has_levels: bool,
    share: Share,
}

/// The places of a frame. Each is assigned to exactly one thread of one part.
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

    /// Leaves out what cannot be seen, and records choosing the levels of what has them.
    pub(crate) fn plan(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
    ) -> Result<Plan> {
        let limit = Records::max_capacity(batch.gpu());
        let count = |object: &Object<'_>| u64::from(object.scene.count());
        // A sorter's indices run through all objects in turn, wherever they can.
        let keeps_all = self.budget.is_none()
            && objects.iter().all(|object| object.scene.tables().is_none())
            && objects.iter().map(count).sum::<u64>() <= limit.into();
        let is_drawn = |(_, object): &(usize, &Object<'_>)| {
            let misses = |bounds| Sight::new(camera, object).misses(bounds);
            keeps_all || !object.scene.painted().is_some_and(misses)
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
        // Short of the finest levels, a leaf may draw two at once.
        let at_once = if finest <= budget.into() { 1 } else { 2 };
        let most = |object: &Object<'_>| {
            object.scene.count().saturating_mul(at_once).min(object.scene.arrays().count())
        };
        let room = objects.iter().map(|(_, object)| most(object)).fold(0, u32::saturating_add);
        let room = room.min(budget);

        let (mut entrants, mut leaves) = (Vec::new(), 0);
        for (rank, &(object, drawn)) in objects.iter().enumerate() {
            let Some(tables) = drawn.scene.tables() else { continue };
            let end = u64::from(leaves) + u64::from(tables.leaves.capacity());
            check_limit("the number of leaves", end, "a frame's", gpu_sort::MAX_COUNT - 1)?;
            let (first_leaf, is_last) = (leaves, rank + 1 == objects.len());
            leaves += tables.leaves.capacity();
            entrants.push(Entrant { tables, sight: Sight::new(camera, drawn), first_leaf });
            let share = Share {
                leaves: UVec2::new(first_leaf, leaves),
                first: plan.places,
                room,
                is_last: is_last.into(),
                padding: 0,
            };
            let threads = if is_last { room } else { most(drawn).min(room) };
            plan.parts.push(Part { object, threads, has_levels: true, share });
        }
        plan.places += room;
        let chooser = self.chooser.get_mut()?;
        chooser.record(batch, &entrants, (leaves, budget), &mut self.choices)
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

    /// The arguments of that shader.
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

    /// The arguments of that shader, for the frame that was planned last.
    pub(crate) fn identity_args<'a>(&'a self, plan: &'a Plan) -> Vec<Arg<'a>> {
        const NONE: Share =
            Share { leaves: UVec2::ZERO, first: 0, room: 0, is_last: 0, padding: 0 };
        let share = plan.parts.last().map_or(&NONE, |part| &part.share);
        [("share", share as _)].into_iter().chain(self.choices.args()).collect()
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.choices.byte_len() + self.chooser.used().map_or(0, Chooser::byte_len)
    }
}

impl Plan {
    /// The object and the splat that `identify` found.
    pub(crate) fn owner(&self, [leaf, number]: [u32; 2]) -> Option<(usize, u32)> {
        let mut parts = self.parts.iter().rev();
        if leaf == u32::MAX {
            let part = parts.find(|part| !part.has_levels && part.share.first <= number)?;
            return Some((part.object, number - part.share.first));
        }
        Some((parts.find(|part| part.share.leaves.x <= leaf)?.object, number))
    }
}
