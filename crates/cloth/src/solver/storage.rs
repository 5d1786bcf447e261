//! The buffers for one set of garments.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec4, UVec4, Vec4};
use gpu_core::{Arg, Batch, Buffer, Element, Gpu};

use super::contact::Roles;
use super::jobs::{AllJobs, Jobs};
use super::layout::{Layout, fill};
use super::records::{self, Binding, Target};
use super::shaders::Lazy;
use crate::particle::PackedParticle;
use crate::pattern::{Heap, PatternData, Side};
use crate::{Garment, GarmentId, Result, unique_id, word};

/// Where one garment's or body's range starts in each buffer.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) id: GarmentId,
    pub(super) roles: Roles,
    pub(super) word: u32,
    pub(super) side: u32,
    pub(super) particle: u32,
    pub(super) force: u32,
    pub(super) node: u32,
    pub(super) target: u32,
    pub(super) origin: u32,
    /// These four are valid only with the role that needs them. `rest` counts vectors of `tables`,
    /// and `patch_word` counts its words.
    pub(super) rest: u32,
    pub(super) patch_word: u32,
    pub(super) facet: u32,
    pub(super) ball: u32,
}

#[derive(Default)]
struct Layouts {
    tables: Layout,
    sides: Layout,
    particles: Layout,
    forces: Layout,
    nodes: Layout,
    targets: Layout,
    origins: Layout,
}

pub(crate) struct Storage {
    layouts: Layouts,
    pub(super) places: Vec<Place>,
    /// These two are shared by the garments of a pattern. The tables also hold the jobs.
    pub(super) tables: Arc<Buffer<UVec4>>,
    pub(super) sides: Arc<Buffer<Side>>,
    pub(super) particles: Arc<Buffer<PackedParticle>>,
    /// A garment's range has two halves. The first has each particle's force in fixed point, and
    /// the bits of its area. The second has the bits of each particle's reaction and contact count;
    /// see `advance/advance.wgsl`.
    pub(super) forces: Arc<Buffer<IVec4>>,
    /// For each node of the coarse levels, its restricted force and then its acceleration.
    pub(super) nodes: Arc<Buffer<Vec4>>,
    pub(super) targets: Arc<Buffer<Target>>,
    /// The pose of each target, in its garment's space.
    pub(super) goals: Arc<Buffer<Vec4>>,
    pub(super) bindings: Arc<Buffer<Binding>>,
    /// Each garment's floating origin, which its particles are relative to.
    pub(super) origins: Arc<Buffer<Vec4>>,
    pub(super) garments: Buffer<records::Garment>,
    pub(super) jobs: AllJobs,
    first_job_word: u32,
    /// How many triangles touch other surfaces, and how many particles are balls.
    pub(super) facets: u32,
    pub(super) balls: u32,
}

fn empty<T: Element>(gpu: &Gpu, label: &str) -> Result<Arc<Buffer<T>>> {
    Buffer::new(gpu, label, 0).map(Arc::new)
}

impl Storage {
    pub(crate) fn empty(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            layouts: Layouts::default(),
            places: Vec::new(),
            tables: empty(gpu, "cloth tables")?,
            sides: empty(gpu, "cloth triangles")?,
            particles: empty(gpu, "cloth particles")?,
            forces: empty(gpu, "cloth forces")?,
            nodes: empty(gpu, "cloth nodes")?,
            targets: empty(gpu, "cloth targets")?,
            goals: empty(gpu, "cloth goals")?,
            bindings: empty(gpu, "cloth bindings")?,
            origins: empty(gpu, "cloth origins")?,
            garments: Buffer::new(gpu, "cloth garments", 0)?,
            jobs: AllJobs::default(),
            first_job_word: 0,
            facets: 0,
            balls: 0,
        })
    }

    pub(super) fn matches(&self, garments: &[&Garment], roles: &[Roles]) -> bool {
        let wanted = garments.iter().map(|garment| garment.id).zip(roles);
        self.places.iter().map(|place| (place.id, &place.roles)).eq(wanted)
    }

    /// The storage that follows this one, for `garments`. It keeps the state of those that were
    /// here, and uploads the tables of new patterns. A reset fills in the state of new garments.
    pub(super) fn with(
        &self,
        batch: &mut Batch<'_>,
        garments: &[&Garment],
        roles: &[Roles],
    ) -> Result<Self> {
        let (gpu, old) = (&batch.gpu().clone(), &self.layouts);
        let (mut job_heap, job_key) = (Heap::default(), unique_id());
        let patterns = || garments.iter().map(|garment| &*garment.pattern.0);
        let parts: Vec<_> = patterns().zip(roles.iter().copied()).collect();
        let jobs = AllJobs::new(&mut job_heap, &parts);
        let per_garment = |length: fn(&PatternData) -> u32| {
            garments.iter().map(move |garment| (garment.id.0, length(&garment.pattern.0)))
        };
        let rests = parts
            .iter()
            .filter(|(_, roles)| roles.self_collision)
            .map(|(data, _)| data.rest_table());
        let patches =
            parts.iter().filter(|(_, roles)| roles.surfaces).map(|(data, _)| data.patch_table());
        let heaps: BTreeMap<_, _> = (patterns().map(|data| (data.id, &data.heap)))
            .chain(rests.chain(patches).map(|(key, heap)| (*key, heap)))
            .chain([(job_key, &job_heap)])
            .collect();
        let tables = heaps.iter().map(|(&key, heap)| (key, word(heap.0.len())));
        let sides = patterns().map(|data| (data.id, word(data.sides.len())));
        let vectors = Buffer::<Vec4>::max_capacity(gpu);
        let new = Layouts {
            tables: old.tables.with(tables, vectors),
            sides: old.sides.with(sides, Buffer::<Side>::max_capacity(gpu)),
            particles: old
                .particles
                .with(per_garment(|data| word(data.particles.len())), vectors / 2),
            forces: old.forces.with(per_garment(|data| 2 * word(data.particles.len())), vectors),
            nodes: old.nodes.with(per_garment(PatternData::node_count), vectors),
            targets: old.targets.with(per_garment(|data| word(data.targets.len())), vectors / 2),
            origins: old.origins.with(per_garment(|_| 1), vectors),
        };

        let tables = new.tables.migrate(batch, &old.tables, &self.tables)?;
        let sides = new.sides.migrate(batch, &old.sides, &self.sides)?;
        for (&key, heap) in heaps.iter().filter(|(key, _)| !old.tables.has(**key)) {
            fill(&tables, new.tables.start(key), &heap.0)?;
        }
        let mut filled = BTreeSet::new();
        for data in patterns().filter(|data| !old.sides.has(data.id) && filled.insert(data.id)) {
            fill(&sides, new.sides.start(data.id), &data.sides)?;
        }

        let (mut facets, mut balls) = (0, 0);
        let places = garments.iter().zip(&parts).map(|(&&Garment { id, .. }, &(data, roles))| {
            let (facet, ball) = (facets, balls);
            facets += data.facets() * u32::from(roles.surfaces);
            balls += word(data.particles.len()) * u32::from(roles.balls);
            Place {
                id,
                roles,
                word: 4 * new.tables.start(data.id),
                side: new.sides.start(data.id),
                particle: new.particles.start(id.0),
                force: new.forces.start(id.0),
                node: new.nodes.start(id.0),
                target: new.targets.start(id.0),
                origin: new.origins.start(id.0),
                rest: if roles.self_collision { new.tables.start(data.rest_table().0) } else { 0 },
                patch_word: if roles.surfaces {
                    4 * new.tables.start(data.patch_table().0)
                } else {
                    0
                },
                facet,
                ball,
            }
        });
        Ok(Self {
            places: places.collect(),
            facets,
            balls,
            tables,
            sides,
            particles: new.particles.migrate(batch, &old.particles, &self.particles)?,
            forces: new.forces.migrate(batch, &old.forces, &self.forces)?,
            nodes: new.nodes.migrate(batch, &old.nodes, &self.nodes)?,
            targets: new.targets.migrate(batch, &old.targets, &self.targets)?,
            goals: new.targets.migrate(batch, &old.targets, &self.goals)?,
            bindings: new.targets.migrate(batch, &old.targets, &self.bindings)?,
            origins: new.origins.migrate(batch, &old.origins, &self.origins)?,
            garments: Buffer::new(gpu, "cloth garments", word(garments.len()))?,
            jobs,
            first_job_word: 4 * new.tables.start(job_key),
            layouts: new,
        })
    }

    /// Records a kernel that was built on [`job_shader`](super::shaders::job_shader).
    pub(super) fn dispatch(
        &self,
        batch: &mut Batch<'_>,
        kernel: &Lazy,
        jobs: Jobs,
        more: &[Arg<'_>],
    ) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let start = self.first_job_word + jobs.start;
        let shared: [Arg<'_>; 3] =
            [("tables", &*self.tables), ("garments", &self.garments), ("jobs", &start)];
        kernel.get()?.dispatch(batch, jobs.size(), &[&shared, more].concat())
    }

    pub(crate) fn byte_len(&self) -> u64 {
        let state = self.particles.byte_len() + self.forces.byte_len() + self.nodes.byte_len();
        let pose = self.targets.byte_len() + self.goals.byte_len() + self.bindings.byte_len();
        let garments = self.origins.byte_len() + self.garments.byte_len();
        state + pose + garments + self.tables.byte_len() + self.sides.byte_len()
    }
}
