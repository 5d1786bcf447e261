//! Vertex tangents on the GPU.

use gpu_core::{Arg, Batch, Gpu, Kernel};

use crate::binding::{AttributeBinding, Floats};
use crate::table::{WeldCopy, ring_shader};
use crate::{Attribute, Result, Table};

/// The settings of [`Tangents`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct TangentsOptions {
    flip_v: bool,
}

impl TangentsOptions {
    /// Points the bitangent towards falling v, as glTF's normal maps need, since its v runs down
    /// the image. The default is towards rising v.
    pub fn flip_v(mut self, flip_v: bool) -> Self {
        self.flip_v = flip_v;
        self
    }
}

/// The kernels that recompute vertex tangents, so that normal maps follow a moving mesh. One serves
/// any number of meshes.
#[derive(Clone, Debug)]
pub struct Tangents {
    kernel: Kernel,
    weld_copy: WeldCopy,
}

impl Tangents {
    /// Compiles the kernels.
    ///
    /// # Errors
    ///
    /// Only if the device is lost, out of memory, or below WebGPU's default limits.
    pub fn new(gpu: &Gpu, options: &TangentsOptions) -> Result<Self> {
        let shader = ring_shader("tangents", include_str!("tangents.wgsl"))
            .constant("V_SIGN", if options.flip_v { -1.0_f32 } else { 1.0 })
            .slot("positions", Floats::READ)
            .slot("uvs", Floats::READ)
            .slot("normals", Floats::READ)
            .slot("tangents", Floats::WRITE)
            .param::<[u32; 3]>("interleaved");
        Ok(Self { kernel: Kernel::new(gpu, &shader)?, weld_copy: WeldCopy::new(gpu, 4)? })
    }

    /// Records writing the tangent of every vertex, four floats each. Record the normals first.
    ///
    /// `xyz` is a unit vector towards rising u, at right angles to the normal. `w` is 1 or -1, and
    /// the bitangent is `cross(normal, xyz) * w`. Where `uvs`, two floats each, give no direction,
    /// `xyz` is some other unit vector at right angles to the normal.
    ///
    /// **`table` must not weld across UV seams.** Leave it unwelded, or weld it with
    /// [`Weld::split_by`](crate::Weld::split_by). The normals may come from another table.
    ///
    /// # Errors
    ///
    /// If an attribute does not [fit its buffer](Attribute::as_floats) or spans more than one
    /// binding can, or the tangents would overwrite an input.
    pub fn compute(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        positions: Attribute<'_>,
        normals: Attribute<'_>,
        uvs: Attribute<'_>,
        tangents: Attribute<'_>,
    ) -> Result<()> {
        let (gpu, vertices) = (batch.gpu(), table.vertex_count());
        let mut positions = AttributeBinding::new(gpu, "positions", positions, 3, vertices)?;
        let mut normals = AttributeBinding::new(gpu, "normals", normals, 3, vertices)?;
        let mut uvs = AttributeBinding::new(gpu, "texture coordinates", uvs, 2, vertices)?;
        let mut tangents = AttributeBinding::new(gpu, "tangents", tangents, 4, vertices)?;
        if vertices == 0 {
            return Ok(());
        }
        let mut inputs = [&mut positions, &mut normals, &mut uvs];
        tangents.share_with_inputs(gpu, &mut inputs, table.headers.raw())?;
        let interleaved = inputs.map(|input| u32::from(input.interleaved));
        let args: [Arg<'_>; 7] = [
            ("headers", &table.headers),
            ("rings", &table.rings),
            ("positions", &positions),
            ("uvs", &uvs),
            ("normals", &normals),
            ("tangents", &tangents),
            ("interleaved", &interleaved),
        ];
        batch.stage("tangents", |batch| {
            self.kernel.dispatch(batch, vertices, &args)?;
            self.weld_copy.record(batch, table, &tangents)
        })
    }
}
