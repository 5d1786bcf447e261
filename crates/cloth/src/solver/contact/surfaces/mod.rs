//! Contact between surfaces: of a garment with itself, with other garments, and with bodies.
//!
//! Collision detection, here a *search*, runs every few substeps:
//!
//! 1. `facets.wgsl` bounds each triangle and each patch of triangles, for refitting the BVH, `tree`.
//! 2. `drift.wgsl` measures each garment's bulk motion.
//! 3. `behind.wgsl` finds vertices inside bodies or under lower layers, in some searches.
//! 4. `broad_phase.wgsl` lists the pairs of patches whose swept boxes overlap.
//! 5. `narrow_phase.wgsl` lists their vertex-triangle and edge-edge pairs, and their intersections.
//!
//! In every substep, `solve.wgsl` pushes the listed pairs apart. In place of continuous collision
//! detection, `guard.wgsl` and `finish.wgsl` then truncate any displacement that would still cross.

mod kernels;

use glam::{IVec4, UVec2, Vec4};
use gpu_core::{Arg, Batch, Buffer, Gpu, Size, Submission};
use gpu_spatial::{Aabb, Groups, Tree, TreeBuilder};

use crate::pattern::PATCH_SIZE;
use crate::solver::layout::fit;
use crate::solver::records::Substep;
use crate::solver::shaders::Lazy;
use crate::solver::storage::Storage;
use crate::solver::{Shared, Step};
use crate::{Result, word};
use kernels::{Kernels, PackedFacet, PackedPair};

/// The default capacity of the list of pairs: so many for each triangle, and a minimum.
const PAIRS_PER_TRIANGLE: u32 = 16;
const MIN_PAIRS: u32 = 1 << 14;
/// The list of candidates, which are pairs of patches, is this many times shorter.
const PAIRS_PER_CANDIDATE: u32 = 2;
/// One search in this many looks for vertices that are behind a surface.
const BEHIND_INTERVAL: u64 = 5;
/// The most threads over the pairs, and workgroups over the candidates. They fill the largest GPU.
const MAX_THREADS: u32 = 1 << 18;
const MAX_WORKGROUPS: u32 = 1 << 14;
/// Up to those limits, a dispatch is wide enough that a thread has at most this many pairs, and a
/// workgroup this many candidates. That bounds the loops where a small cloth is crushed and has
/// long lists.
const MAX_LOOP_LENGTH: u32 = 256;

/// The most pairs that the list can hold on `gpu`. Its header takes one element, and the cap keeps
/// the index of every word within 31 bits.
pub(crate) fn max_contacts_on(gpu: &Gpu) -> u32 {
    Buffer::<PackedPair>::max_capacity(gpu).min(1 << 28) - 1
}

pub(super) struct Surfaces {
    kernels: Kernels,
    builder: TreeBuilder,
    tree: Tree,
    /// The submission that built the tree. A garment's triangles stay near their neighbours, so
    /// later searches only refit it.
    built: Option<Submission>,
    facets: Buffer<PackedFacet>,
    patches: Buffer<PackedFacet>,
    boxes: Buffer<Aabb>,
    groups: Buffer<u32>,
    drifts: Buffer<Vec4>,
    candidates: Buffer<UVec2>,
    pairs: Buffer<PackedPair>,
}

impl Surfaces {
    pub(super) fn new(gpu: &Gpu, measures_loads: bool) -> Result<Self> {
        Ok(Self {
            kernels: Kernels::new(gpu, measures_loads),
            builder: TreeBuilder::new(gpu)?,
            tree: Tree::new(gpu)?,
            built: None,
            facets: Buffer::new(gpu, "cloth facets", 0)?,
            patches: Buffer::new(gpu, "cloth patches", 0)?,
            candidates: Buffer::new(gpu, "cloth candidates", 0)?,
            boxes: Buffer::new(gpu, "cloth boxes", 0)?,
            groups: Buffer::new(gpu, "cloth groups", 0)?,
            drifts: Buffer::new(gpu, "cloth drifts", 0)?,
            pairs: Buffer::new(gpu, "cloth contacts", 0)?,
        })
    }

    pub(super) fn resize(&mut self, storage: &Storage, max_contacts: Option<u32>) -> Result<()> {
        let most = max_contacts_on(self.pairs.gpu());
        let default = storage.facets.saturating_mul(PAIRS_PER_TRIANGLE).max(MIN_PAIRS).min(most);
        match max_contacts {
            Some(pairs) if self.pairs.capacity() == 0 => {
                self.pairs = Buffer::new(self.pairs.gpu(), self.pairs.label(), pairs + 1)?;
            }
            Some(_) => {}
            None => fit(&mut self.pairs, default + 1)?,
        }
        fit(&mut self.facets, storage.facets)?;
        fit(&mut self.candidates, default.max(self.pairs.capacity()) / PAIRS_PER_CANDIDATE)?;
        let patches = storage.facets / PATCH_SIZE;
        fit(&mut self.patches, patches)?;
        fit(&mut self.boxes, patches)?;
        fit(&mut self.groups, patches)?;
        fit(&mut self.drifts, word(storage.places.len()))?;
        self.built = None;
        Ok(())
    }

    /// Records bringing the facets and the tree up to date with the particles.
    fn update_tree(&mut self, batch: &mut Batch<'_>, storage: &Storage) -> Result<()> {
        let args: [Arg<'_>; 6] = [
            ("particles", &*storage.particles),
            ("sides", &*storage.sides),
            ("facets", &self.facets),
            ("patches", &self.patches),
            ("boxes", &self.boxes),
            ("groups", &self.groups),
        ];
        storage.dispatch(batch, &self.kernels.facets, storage.jobs.facets, &args)?;
        if self.is_built() {
            return self.builder.refit(batch, &self.tree, &self.boxes);
        }
        let groups = Groups::new(&self.groups, word(storage.places.len()));
        self.builder.build(
            batch,
            &mut self.tree,
            &self.boxes,
            storage.facets / PATCH_SIZE,
            groups,
        )?;
        self.built = Some(batch.submission());
        Ok(())
    }

    fn is_built(&self) -> bool {
        self.built.as_ref().is_some_and(|built| !built.is_dropped())
    }

    /// Records moving the targets of bound garments, and first binding those that are new if `binds`.
    pub(super) fn follow_bodies(
        &mut self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        shared: &Shared,
        binds: bool,
    ) -> Result<()> {
        if binds || !self.is_built() {
            self.update_tree(batch, storage)?;
        }
        let args: [Arg<'_>; 6] = [
            ("overflows", &shared.overflows),
            ("particles", &*storage.particles),
            ("sides", &*storage.sides),
            ("tree", &self.tree),
            ("targets", &*storage.targets),
            ("bindings", &*storage.bindings),
        ];
        storage.dispatch(batch, &self.kernels.bind, storage.jobs.targets, &args)
    }

    /// Records collision detection. `searches` counts the earlier ones since the lists were
    /// invalidated.
    pub(super) fn search(
        &mut self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        step: &Step<'_>,
        shared: &Shared,
        searches: u64,
    ) -> Result<()> {
        self.update_tree(batch, storage)?;
        let (parts, first_body) = (word(step.parts.len()), word(step.garments.len()));
        let keeps_behind = u32::from(!searches.is_multiple_of(BEHIND_INTERVAL));
        let (drifts, candidates): (Arg<'_>, Arg<'_>) =
            (("drifts", &self.drifts), ("candidates", &self.candidates));
        let args = [drifts, candidates, ("pairs", &self.pairs), ("keeps_behind", &keeps_behind)];
        dispatch(batch, storage, &self.kernels.drift, Size::tiles(parts, 1), &args)?;

        let (tree, words): (Arg<'_>, _) = (("tree", &self.tree), self.pairs.cast::<u32>()?);
        let common: [Arg<'_>; 3] =
            [("overflows", &shared.overflows), ("first_body", &first_body), ("parts", &parts)];
        let appending = [&common[..], &[("facets", &self.facets), ("pairs", &words)]].concat();
        let layers = || step.garments.iter().filter_map(|garment| garment.layer);
        if keeps_behind == 0 && (first_body < parts || layers().min() < layers().max()) {
            let lowest_layer = layers().min().map_or(0, u32::from);
            let own = [
                tree,
                ("particles", &*storage.particles),
                ("sides", &*storage.sides),
                ("lowest_layer", &lowest_layer),
            ];
            storage.dispatch(
                batch,
                &self.kernels.behind,
                storage.jobs.contacts,
                &[&appending[..], &own].concat(),
            )?;
        }

        // Only cloth's patches query the tree. Those of bodies come after them.
        let facets =
            storage.places.get(step.garments.len()).map_or(storage.facets, |body| body.facet);
        let own = [
            tree,
            ("patches", &self.patches),
            ("boxes", &self.boxes),
            ("candidates", &self.candidates.cast::<u32>()?),
            ("pairs", &self.pairs),
        ];
        dispatch(
            batch,
            storage,
            &self.kernels.broad_phase,
            (facets / PATCH_SIZE).into(),
            &[&common[..], &own].concat(),
        )?;
        let workgroups =
            (storage.facets / PATCH_SIZE).max(self.candidates.capacity() / MAX_LOOP_LENGTH);
        let workgroups = Size::tiles(workgroups.min(MAX_WORKGROUPS), 1);
        let args = [&appending[..], &[drifts, candidates, ("tables", &*storage.tables)]].concat();
        dispatch(batch, storage, &self.kernels.narrow_phase, workgroups, &args)
    }

    fn pair_threads(&self, storage: &Storage) -> Size<'static> {
        storage.facets.max(self.pairs.capacity() / MAX_LOOP_LENGTH).min(MAX_THREADS).into()
    }

    /// Records one iteration of pushing pairs apart.
    pub(super) fn solve(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        response: &[Arg<'_>],
    ) -> Result<()> {
        let args = [response, &[("pairs", &self.pairs)]].concat();
        dispatch(batch, storage, &self.kernels.solve, self.pair_threads(storage), &args)
    }

    /// Records the guard against tunnelling, and integration.
    pub(super) fn finish(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        corrections: &Buffer<IVec4>,
        substep: &Substep,
    ) -> Result<()> {
        let drifts: Arg<'_> = ("drifts", &self.drifts);
        let words = corrections.cast::<i32>()?;
        let args =
            [drifts, ("pairs", &self.pairs), ("forces", &*storage.forces), ("corrections", &words)];
        dispatch(batch, storage, &self.kernels.guard, self.pair_threads(storage), &args)?;
        let args = [
            drifts,
            ("particles", &*storage.particles),
            ("targets", &*storage.targets),
            ("forces", &*storage.forces),
            ("corrections", corrections),
            ("substep", substep),
        ];
        storage.dispatch(batch, &self.kernels.finish, storage.jobs.contacts, &args)
    }

    pub(super) fn byte_len(&self) -> u64 {
        let facets = self.facets.byte_len()
            + self.patches.byte_len()
            + self.boxes.byte_len()
            + self.groups.byte_len();
        let tree = self.tree.byte_len() + self.builder.byte_len();
        facets + tree + self.drifts.byte_len() + self.candidates.byte_len() + self.pairs.byte_len()
    }
}

/// Records a kernel that reads the garments and the particles, and takes no jobs.
fn dispatch(
    batch: &mut Batch<'_>,
    storage: &Storage,
    kernel: &Lazy,
    size: Size<'_>,
    more: &[Arg<'_>],
) -> Result<()> {
    let state: [Arg<'_>; 2] = [("garments", &storage.garments), ("particles", &*storage.particles)];
    kernel.get()?.dispatch(batch, size, &[&state, more].concat())
}
