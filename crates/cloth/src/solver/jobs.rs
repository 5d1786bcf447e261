//! Work lists that give each workgroup a garment and a run of its items, so that one dispatch
//! serves all the garments. Shaders read them with `job_of`.

use glam::UVec2;
use gpu_core::Size;

use super::contact::Roles;
use super::forces::TILE;
use super::levels::LANES;
use crate::pattern::{Heap, Kind, PatternData};
use crate::word;

/// The workgroup size of every kernel but a sheet's forces.
pub(super) const BLOCK: u32 = 128;

/// A table with a garment and an item for each workgroup of a dispatch.
#[derive(Clone, Copy, Default)]
pub(super) struct Jobs {
    /// In words, from the start of the heap that it was added to.
    pub(super) start: u32,
    count: u32,
}

impl Jobs {
    /// Adds a job for every `per_job` items of each garment. `items` yields each garment's count.
    fn new(heap: &mut Heap, per_job: u32, items: impl Iterator<Item = u32>) -> Self {
        let jobs = items.zip(0..).flat_map(|(items, garment)| {
            (0..items).step_by(per_job as usize).map(move |item| [garment, item])
        });
        let jobs: Vec<[u32; 2]> = jobs.collect();
        Self { start: heap.add(&jobs).start(), count: word(jobs.len()) }
    }

    pub(super) fn size(self) -> Size<'static> {
        Size::tiles(self.count, 1)
    }

    pub(super) fn is_empty(self) -> bool {
        self.count == 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct LevelJobs {
    pub(super) level: u32,
    pub(super) restrict: Jobs,
    /// Leaves out the garments whose coarsest level this is.
    pub(super) prolong: Jobs,
}

/// The jobs of all the kernels.
#[derive(Default)]
pub(super) struct AllJobs {
    pub(super) particles: Jobs,
    pub(super) targets: Jobs,
    pub(super) vertices: Jobs,
    /// The tiles of sheets and the triangles of meshes, for their forces.
    pub(super) tiles: Jobs,
    pub(super) mesh_triangles: Jobs,
    /// The triangles of all garments, for picking.
    pub(super) triangles: Jobs,
    /// The particles of garments that have contacts, and of those that collide as balls; see
    /// [`Roles`].
    pub(super) contacts: Jobs,
    pub(super) balls: Jobs,
    /// The triangles of parts with the role `surfaces`, and of those with the role `shapes`.
    pub(super) facets: Jobs,
    pub(super) shape_triangles: Jobs,
    /// From level 1 up.
    pub(super) levels: Vec<LevelJobs>,
}

impl AllJobs {
    pub(super) fn new(heap: &mut Heap, parts: &[(&PatternData, Roles)]) -> Self {
        // A part for which `wanted` is false gets no jobs.
        type Items<'a> = &'a dyn Fn(&PatternData) -> u32;
        let mut jobs = |per_job, items: Items<'_>, wanted: fn(&PatternData, Roles) -> bool| {
            let counts =
                parts.iter().map(|&(data, roles)| items(data) * u32::from(wanted(data, roles)));
            Jobs::new(heap, per_job, counts)
        };
        let is_cloth = |data: &PatternData, _| data.kind == Kind::Cloth;
        let particles: Items<'_> = &|data| word(data.particles.len());
        let triangles: Items<'_> = &|data| data.triangles;
        let tiles = |size: UVec2| ((size + TILE - 1) / TILE).element_product();
        let deepest = parts.iter().map(|(data, _)| data.levels.len()).max();
        let levels = (1..deepest.unwrap_or(0)).map(|level| {
            let nodes = |data: &PatternData, above: usize| {
                if level + above < data.levels.len() { data.levels[level].count() } else { 0 }
            };
            let restrict = jobs(BLOCK / LANES, &|data| nodes(data, 0), is_cloth);
            let prolong = jobs(BLOCK, &|data| nodes(data, 1), is_cloth);
            LevelJobs { level: word(level), restrict, prolong }
        });
        Self {
            levels: levels.collect(),
            particles: jobs(BLOCK, particles, |_, _| true),
            targets: jobs(BLOCK, &|data| word(data.targets.len()), |_, _| true),
            vertices: jobs(BLOCK, &|data| word(data.vertex_count()), is_cloth),
            tiles: jobs(1, &|data| data.grid.map_or(0, |grid| tiles(grid.size)), is_cloth),
            mesh_triangles: jobs(BLOCK, &|data| word(data.sides.len() / 3), is_cloth),
            triangles: jobs(BLOCK, triangles, is_cloth),
            contacts: jobs(BLOCK, particles, |_, roles| roles.has_contacts()),
            balls: jobs(BLOCK, particles, |_, roles| roles.balls),
            facets: jobs(BLOCK, triangles, |_, roles| roles.surfaces),
            shape_triangles: jobs(BLOCK, triangles, |_, roles| roles.shapes),
        }
    }
}
