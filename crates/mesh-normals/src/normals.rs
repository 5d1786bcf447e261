//! Vertex normals on the GPU.

use gpu_core::{Arg, Batch, Gpu, Kernel, Size};

use crate::binding::{AttributeBinding, Floats};
use crate::table::{THREADS, WeldCopy, ring_shader};
use crate::{Attribute, Result, Table};

/// With one, too few loads are in flight to keep memory busy. With more than two, a thread needs so
/// many registers that too few threads run at once.
const VERTICES_PER_THREAD: u32 = 2;
const _: () = assert!(VERTICES_PER_THREAD <= 2, "`Table::new` bounds the loops of two rings");

/// How much each triangle counts towards the normal of a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weighting {
    /// By its area. The fastest, and large faces stay flat beside small bevels.
    #[default]
    Area,
    /// By its angle at the vertex, so that how a face is cut into triangles does not matter.
    Angle,
    /// All alike.
    Uniform,
}

/// The settings of [`Normals`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct NormalsOptions {
    weighting: Weighting,
}

impl NormalsOptions {
    /// Sets how triangles are weighted. The default is by area.
    pub fn weighting(mut self, weighting: Weighting) -> Self {
        self.weighting = weighting;
        self
    }
}

/// The kernels that recompute vertex normals. One serves any number of meshes.
#[derive(Clone, Debug)]
pub struct Normals {
    /// For positions and normals in different buffers.
    separate: Kernel,
    /// For positions and normals in one buffer.
    interleaved: Kernel,
    weld_copy: WeldCopy,
}

impl Normals {
    /// Compiles the kernels.
    ///
    /// # Errors
    ///
    /// Only if the device is lost, out of memory, or below WebGPU's default limits.
    pub fn new(gpu: &Gpu, options: &NormalsOptions) -> Result<Self> {
        let kernel = |interleaved: bool| {
            let shader = ring_shader("normals", include_str!("normals.wgsl"))
                .constant("THREADS", THREADS)
                .constant("VERTICES_PER_THREAD", VERTICES_PER_THREAD)
                .constant("BY_AREA", options.weighting == Weighting::Area)
                .constant("BY_ANGLE", options.weighting == Weighting::Angle)
                .constant("INTERLEAVED", interleaved)
                .slot("positions", Floats::READ)
                .slot("normals", Floats::WRITE);
            Kernel::new(gpu, &shader)
        };
        let weld_copy = WeldCopy::new(gpu, 3)?;
        Ok(Self { separate: kernel(false)?, interleaved: kernel(true)?, weld_copy })
    }

    /// Makes the checks of [`compute`](Self::compute) for a mesh of `vertices`, and records nothing.
    ///
    /// # Errors
    ///
    /// If an attribute does not fit its buffer, or the normals would overwrite the positions.
    pub fn check(
        gpu: &Gpu,
        vertices: u32,
        positions: Attribute<'_>,
        normals: Attribute<'_>,
    ) -> Result<()> {
        let mut bound = AttributeBinding::new(gpu, "positions", positions, 3, vertices)?;
        AttributeBinding::new(gpu, "normals", normals, 3, vertices)?.share_with_inputs(
            gpu,
            &mut [&mut bound],
            positions.raw(),
        )
    }

    /// Records writing the normal of every vertex of `table`'s mesh, three floats each.
    ///
    /// A normal has unit length. It is zero where the vertex has no triangle with an area, or where
    /// its triangles cancel, and it is never NaN. The same input gives the same bits on one device.
    ///
    /// The attributes may share a buffer, but not bytes, and may be different ones in every call.
    ///
    /// # Errors
    ///
    /// If an attribute does not [fit its buffer](Attribute::as_floats) or spans more than one
    /// binding can, or the normals would overwrite the positions.
    pub fn compute(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        positions: Attribute<'_>,
        normals: Attribute<'_>,
    ) -> Result<()> {
        let (gpu, vertices) = (batch.gpu(), table.vertex_count());
        let mut positions = AttributeBinding::new(gpu, "positions", positions, 3, vertices)?;
        let mut normals = AttributeBinding::new(gpu, "normals", normals, 3, vertices)?;
        if vertices == 0 {
            return Ok(());
        }
        normals.share_with_inputs(gpu, &mut [&mut positions], table.headers.raw())?;
        let kernel = if positions.interleaved { &self.interleaved } else { &self.separate };
        let args: [Arg<'_>; 4] = [
            ("headers", &table.headers),
            ("rings", &table.rings),
            ("positions", &positions),
            ("normals", &normals),
        ];
        batch.stage("normals", |batch| {
            kernel.dispatch(batch, Size::tiles(vertices, THREADS * VERTICES_PER_THREAD), &args)?;
            self.weld_copy.record(batch, table, &normals)
        })
    }
}
