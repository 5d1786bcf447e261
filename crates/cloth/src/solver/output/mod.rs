//! The end of a step: the buffers that a cloth is drawn from.

use std::sync::OnceLock;

use glam::{Affine3A, Mat4};
use gpu_core::{Arg, Batch, Buffer, Gpu, Shader};
use mesh_normals::{Topology, Weld};

use super::layout::fill;
use super::shaders::{Lazy, job_shader, with_connectivity};
use super::storage::Storage;
use crate::particle::PackedParticle;
use crate::{Attribute, Garment, GarmentId, Pattern, Result};

/// The vertices and triangles of one set of garments, with no gaps between them.
pub(crate) struct Vertices {
    parts: Vec<Part>,
    pub(crate) positions: Buffer<f32>,
    pub(crate) normals: Buffer<f32>,
    pub(crate) indices: Buffer<u32>,
    topology: OnceLock<Topology>,
}

struct Part {
    id: GarmentId,
    pattern: Pattern,
    first_vertex: u32,
    first_index: u32,
}

impl Part {
    fn indices(&self) -> impl Iterator<Item = u32> {
        self.pattern.indices().iter().map(|index| self.first_vertex + index)
    }
}

impl Vertices {
    pub(super) fn empty(gpu: &Gpu) -> Result<Self> {
        Self::unfilled(gpu, &[])
    }

    fn unfilled(gpu: &Gpu, garments: &[Garment]) -> Result<Self> {
        let ends = |last: &Garment| (last.vertex_range().end, last.index_range().end);
        let (vertices, indices) = garments.last().map_or((0, 0), ends);
        let parts = garments.iter().map(
            |&Garment { id, ref pattern, first_vertex, first_index, .. }| Part {
                id,
                pattern: pattern.clone(),
                first_vertex,
                first_index,
            },
        );
        Ok(Self {
            parts: parts.collect(),
            positions: Buffer::new(gpu, "cloth positions", 3 * vertices)?,
            normals: Buffer::new(gpu, "cloth normals", 3 * vertices)?,
            indices: Buffer::new(gpu, "cloth indices", indices)?,
            topology: OnceLock::new(),
        })
    }

    pub(super) fn matches(&self, garments: &[Garment]) -> bool {
        self.parts.iter().map(|part| part.id).eq(garments.iter().map(Garment::id))
    }

    /// Built on first use, since that takes time in proportion to the whole cloth.
    pub(crate) fn topology(&self) -> &Topology {
        let build = || {
            let indices: Vec<_> = self.parts.iter().flat_map(Part::indices).collect();
            let topology = Topology::new(self.positions.capacity() / 3, &indices)?;
            if self.parts.iter().all(|part| part.pattern.0.weld.is_none()) {
                return Ok(topology);
            }
            let particles = self.parts.iter().flat_map(|Part { pattern, first_vertex, .. }| {
                (0..pattern.vertex_count()).map(move |at| first_vertex + pattern.0.particle_of(at))
            });
            topology.welded(Weld::by_key(particles)?)
        };
        self.topology.get_or_init(|| build().expect("every pattern and the total were checked"))
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.positions.byte_len() + self.normals.byte_len() + self.indices.byte_len()
    }
}

pub(super) struct Output {
    pub(super) positions: Lazy,
    pub(super) normals: Lazy,
    garment: Lazy,
    renumber: Lazy,
}

impl Output {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let vertex = |label, wgsl| {
            let shader = job_shader(label, wgsl)
                .source("vertex.wgsl", include_str!("vertex.wgsl"))
                .read::<PackedParticle>("particles")
                .write::<f32>("output")
                .param::<[u32; 2]>("offset_stride");
            Lazy::kernel(gpu, with_connectivity(shader))
        };
        let renumber = Shader::new("cloth renumber", include_str!("renumber.wgsl"))
            .read::<u32>("old_indices")
            .write::<u32>("indices")
            .param::<u32>("old_first")
            .param::<u32>("first")
            .param::<u32>("removed_vertices");
        let garment = job_shader("cloth garment positions", include_str!("garment.wgsl"))
            .read::<PackedParticle>("particles")
            .write::<f32>("output")
            .param::<Mat4>("transform")
            .param::<[u32; 2]>("offset_stride")
            .param::<u32>("garment");
        Self {
            garment: Lazy::kernel(gpu, garment),
            positions: vertex("cloth positions", include_str!("positions.wgsl")),
            normals: vertex("cloth normals", include_str!("normals.wgsl")),
            renumber: Lazy::kernel(gpu, renumber),
        }
    }

    /// Records writing the positions of the garment at `index` in `storage`, which has `vertices`.
    pub(super) fn write_garment(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        (index, vertices): (u32, u32),
        output: Attribute<'_>,
        transform: Affine3A,
    ) -> Result<()> {
        let (output, offset_stride) = output.as_floats(batch.gpu(), "the output", 3, vertices)?;
        let args: [Arg<'_>; 8] = [
            ("tables", &*storage.tables),
            ("garments", &storage.garments),
            ("jobs", &0_u32),
            ("particles", &*storage.particles),
            ("output", &output),
            ("transform", &Mat4::from(transform)),
            ("offset_stride", &offset_stride),
            ("garment", &index),
        ];
        self.garment.get()?.dispatch(batch, vertices, &args)
    }

    /// The buffers for `garments`. The indices of those that `old` has are copied on the GPU.
    pub(super) fn vertices(
        &self,
        batch: &mut Batch<'_>,
        old: &Vertices,
        garments: &[Garment],
    ) -> Result<Vertices> {
        let new = Vertices::unfilled(batch.gpu(), garments)?;
        let mut kept = Vec::new();
        for part in &new.parts {
            match old.parts.binary_search_by_key(&part.id, |old| old.id) {
                Ok(at) => kept.push((&old.parts[at], part)),
                Err(_) => fill(&new.indices, part.first_index, &Vec::from_iter(part.indices()))?,
            }
        }
        let removed = |(old, new): &(&Part, &Part)| old.first_vertex - new.first_vertex;
        for run in kept.chunk_by(|one, other| removed(one) == removed(other)) {
            let count: u32 = run.iter().map(|(_, part)| part.pattern.index_count()).sum();
            let args: [Arg<'_>; 5] = [
                ("old_indices", &old.indices),
                ("indices", &new.indices),
                ("old_first", &run[0].0.first_index),
                ("first", &run[0].1.first_index),
                ("removed_vertices", &removed(&run[0])),
            ];
            self.renumber.get()?.dispatch(batch, count, &args)?;
        }
        Ok(new)
    }
}

/// Records filling `output` for `vertices` vertices, by [`Output::positions`] or [`Output::normals`].
pub(super) fn write(
    batch: &mut Batch<'_>,
    kernel: &Lazy,
    storage: &Storage,
    output: Attribute<'_>,
    vertices: u32,
) -> Result<()> {
    let (output, offset_stride) = output.as_floats(batch.gpu(), "the output", 3, vertices)?;
    let args: [Arg<'_>; 4] = [
        ("particles", &*storage.particles),
        ("sides", &*storage.sides),
        ("output", &output),
        ("offset_stride", &offset_stride),
    ];
    storage.dispatch(batch, kernel, storage.jobs.vertices, &args)
}
