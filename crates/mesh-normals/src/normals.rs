//! Vertex normals on the GPU.

use gpu_core::{Arg, Batch, Gpu, Kernel, Size};

use crate::bound::{Bound, Floats};
use crate::table::{Follow, THREADS, ring_shader};
use crate::{Attribute, Result, Table};

/// Vertices for each thread. With one, too few loads are in flight to keep memory busy; with more,
/// the registers leave room for too few threads.
const ROUNDS: u32 = 2;
const _: () = assert!(ROUNDS <= 2, "`Table::new` bounds the loops of two rings");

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
    separate: Kernel,
    interleaved: Kernel,
    follow: Follow,
}

impl Normals {
    /// Compiles the kernels.
    pub fn new(gpu: &Gpu, options: &NormalsOptions) -> Result<Self> {
        let kernel = |interleaved: bool| {
            let shader = ring_shader("normals", include_str!("normals.wgsl"))
                .constant("THREADS", THREADS)
                .constant("ROUNDS", ROUNDS)
                .constant("BY_AREA", options.weighting == Weighting::Area)
                .constant("BY_ANGLE", options.weighting == Weighting::Angle)
                .constant("INTERLEAVED", interleaved)
                .slot("positions", Floats::READ)
                .slot("normals", Floats::WRITE);
            Kernel::new(gpu, &shader)
        };
        let follow = Follow::new(gpu, 3)?;
        Ok(Self { separate: kernel(false)?, interleaved: kernel(true)?, follow })
    }

    /// Makes the checks of [`compute`](Self::compute) for a mesh of `vertices`, and records nothing.
    ///
    /// # Errors
    /// If an attribute does not fit its buffer, or the normals would overwrite the positions.
    pub fn check(
        gpu: &Gpu,
        vertices: u32,
        positions: Attribute<'_>,
        normals: Attribute<'_>,
    ) -> Result<()> {
        let mut bound = Bound::new(gpu, "positions", positions, 3, vertices)?;
        Bound::new(gpu, "normals", normals, 3, vertices)?.write_beside(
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
    pub fn compute(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        positions: Attribute<'_>,
        normals: Attribute<'_>,
    ) -> Result<()> {
        let (gpu, vertices) = (batch.gpu(), table.vertex_count());
        let mut positions = Bound::new(gpu, "positions", positions, 3, vertices)?;
        let mut normals = Bound::new(gpu, "normals", normals, 3, vertices)?;
        if vertices == 0 {
            return Ok(());
        }
        normals.write_beside(gpu, &mut [&mut positions], table.headers.raw())?;
        let kernel = if positions.interleaved { &self.interleaved } else { &self.separate };
        let args: [Arg<'_>; 4] = [
            ("headers", &table.headers),
            ("rings", &table.rings),
            ("positions", &positions),
            ("normals", &normals),
        ];
        batch.stage("normals", |batch| {
            kernel.dispatch(batch, Size::tiles(vertices, THREADS * ROUNDS), &args)?;
            self.follow.record(batch, table, &normals)
        })
    }
}
