//! A mesh's topology on the GPU, and the shader parts that read it.

use gpu_core::{Batch, Buffer, Gpu, Kernel, Shader, check_limit};

use crate::binding::{AttributeBinding, Floats};
use crate::rings::Rings;
use crate::{MIN_SINE, Result, Topology};

/// The threads of a workgroup that walks rings.
pub(crate) const THREADS: u32 = 128;

/// The neighbours of every vertex, on the GPU. Build one for each mesh, once; it serves every pose
/// and every instance of that mesh.
///
/// It takes about 4 bytes a vertex for a regular grid and about 30 for an irregular mesh.
#[derive(Debug)]
pub struct Table {
    pub(crate) headers: Buffer<u32>,
    pub(crate) rings: Buffer<[u32; 2]>,
    /// Each welded vertex that is not the first of its group, with that first vertex.
    followers: Buffer<[u32; 2]>,
}

impl Table {
    /// Builds the table on this thread, in time proportional to the mesh, and uploads it.
    ///
    /// # Errors
    ///
    /// If the mesh is past the device's limits, its [limit on loops](Gpu::max_loop_iterations) included.
    pub fn new(gpu: &Gpu, topology: &Topology) -> Result<Self> {
        // First, so that a mesh past the device's limits is refused before any work.
        let headers = Buffer::new(gpu, "ring headers", topology.vertex_count())?;
        let rings = Rings::new(topology)?;
        if let Some(iterations) = gpu.max_loop_iterations() {
            // A thread walks up to two rings, two neighbours an iteration.
            let neighbors = rings.longest.iter().sum::<usize>() as u64;
            let what = "the number of neighbours of the mesh's two busiest vertices";
            check_limit(what, neighbors, "this driver's limit on loops", 2 * iterations)?;
        }
        let bytes = bytemuck::cast_slice(&rings.headers);
        gpu.enqueue(headers.label(), |queue| queue.write_buffer(headers.raw(), 0, bytes))?;
        let followers: Vec<_> = topology.followers().collect();
        Ok(Self {
            headers,
            rings: Buffer::from_slice(gpu, "rings", rings.entries.as_chunks().0)?,
            followers: Buffer::from_slice(gpu, "welded vertices", &followers)?,
        })
    }

    /// How many vertices the mesh has.
    pub fn vertex_count(&self) -> u32 {
        self.headers.capacity()
    }

    /// The GPU memory that it takes.
    pub fn byte_len(&self) -> u64 {
        self.headers.byte_len() + self.rings.byte_len() + self.followers.byte_len()
    }
}

/// A shader that can call `sum_around`.
pub(crate) fn ring_shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .source("ring.wgsl", include_str!("ring.wgsl"))
        .source("vectors.wgsl", include_str!("vectors.wgsl"))
        .constant("MIN_SINE", MIN_SINE)
        .read::<u32>("headers")
        .read::<[u32; 2]>("rings")
        .workgroup_size([THREADS])
}

/// Copies the result of each welded group's first vertex to the others. If each summed the ring
/// itself, the centre of an unindexed fan of n triangles would cost n² steps.
#[derive(Clone, Debug)]
pub(crate) struct WeldCopy(Kernel);

impl WeldCopy {
    pub(crate) fn new(gpu: &Gpu, components: u32) -> Result<Self> {
        let shader = Shader::new("welded vertices", include_str!("weld_copy.wgsl"))
            .constant("COMPONENTS", components)
            .read::<[u32; 2]>("followers")
            .slot("results", Floats::WRITE);
        Kernel::new(gpu, &shader).map(Self)
    }

    pub(crate) fn record(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        results: &AttributeBinding,
    ) -> Result<()> {
        let followers = &table.followers;
        if followers.capacity() == 0 {
            return Ok(());
        }
        let args: [gpu_core::Arg<'_>; 2] = [("followers", followers), ("results", results)];
        self.0.dispatch(batch, followers.capacity(), &args)
    }
}
