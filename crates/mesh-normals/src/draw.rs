//! Drawing a mesh from its positions and normals on the GPU.

use std::ops::Range;

use glam::{Mat3, Mat4, Vec3};
use gpu_core::wgpu::{self, TextureFormat};
use gpu_core::{Batch, BoundPipeline, Buffer, Gpu, RenderPipeline, RenderState, RenderTarget};
use gpu_core::{Shader, check_range};

use crate::binding::{AttributeBinding, Floats};
use crate::{Attribute, Error, Result};

/// Triangles on the GPU, and where and in what colours a [`MeshRenderer`] draws them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mesh<'a> {
    vertex_count: u32,
    positions: Attribute<'a>,
    normals: Attribute<'a>,
    indices: &'a Buffer<u32>,
    index_range: Range<u32>,
    transform: Mat4,
    colors: [Vec3; 2],
}

impl<'a> Mesh<'a> {
    /// All the triangles of `indices`, untransformed, red on the front and cream on the back.
    pub fn new(
        vertex_count: u32,
        positions: Attribute<'a>,
        normals: Attribute<'a>,
        indices: &'a Buffer<u32>,
    ) -> Self {
        Self {
            vertex_count,
            positions,
            normals,
            indices,
            index_range: 0..indices.capacity(),
            transform: Mat4::IDENTITY,
            colors: [Vec3::new(0.75, 0.1, 0.07), Vec3::new(0.85, 0.75, 0.55)],
        }
    }

    /// Draws only this range of the indices.
    pub fn index_range(self, index_range: Range<u32>) -> Self {
        Self { index_range, ..self }
    }

    /// Sets the affine transform from the mesh's space to the world. It may stretch and mirror.
    pub fn transform(self, transform: Mat4) -> Self {
        Self { transform, ..self }
    }

    /// Sets the colours, in linear RGB. The front is the side that the normals point to, and the
    /// triangles must be wound as for a [`Topology`](crate::Topology).
    pub fn colors(self, front: Vec3, back: Vec3) -> Self {
        Self { colors: [front, back], ..self }
    }
}

/// Draws [`Mesh`]es into your render pass: opaque, two-sided, and lit by lights that move with the
/// camera. One serves any number of meshes.
///
/// It writes linear light to an sRGB or floating-point target, and sRGB-encoded values to any other.
#[derive(Clone, Debug)]
pub struct MeshRenderer {
    pipeline: RenderPipeline,
    reverse_z: bool,
}

impl MeshRenderer {
    /// Compiles the pipeline for passes like `target`.
    ///
    /// # Errors
    ///
    /// If the device cannot draw colours into `target`.
    pub fn new(gpu: &Gpu, target: RenderTarget) -> Result<Self> {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        let is_float = matches!(target.color, Rg11b10Ufloat | Rgba16Float | Rgba32Float);
        let shader = Shader::new("mesh", include_str!("draw.wgsl"))
            .constant("LINEAR_TARGET", is_float || target.color.is_srgb())
            .slot("positions", Floats::READ)
            .slot("normals", Floats::READ)
            .param::<Mat4>("clip_from_mesh")
            .param::<Mat4>("normal_matrix")
            .param::<Vec3>("front")
            .param::<Vec3>("back");
        let pipeline = RenderPipeline::new(gpu, &shader, &RenderState::new(target))?;
        Ok(Self { pipeline, reverse_z: target.reverse_z })
    }

    /// Binds `mesh` for a draw in a later pass, which shows the vertices as they are by then.
    ///
    /// `view` takes the world to the camera's space, and `projection` takes that to WebGPU's clip
    /// space. The camera may be of either handedness, with y up or down.
    ///
    /// # Errors
    ///
    /// If an attribute does not fit its buffer, the index range does not lie within the indices, a
    /// buffer lacks `STORAGE` or `INDEX` usage, or a matrix is not finite.
    pub fn prepare(
        &self,
        batch: &mut Batch<'_>,
        mesh: &Mesh<'_>,
        view: Mat4,
        projection: Mat4,
    ) -> Result<PreparedMesh> {
        let gpu = batch.gpu();
        let positions =
            AttributeBinding::new(gpu, "positions", mesh.positions, 3, mesh.vertex_count)?;
        let normals = AttributeBinding::new(gpu, "normals", mesh.normals, 3, mesh.vertex_count)?;
        mesh.indices.check_use(gpu, wgpu::BufferUsages::INDEX)?;
        let range = check_range(mesh.indices, mesh.index_range.clone(), mesh.indices.capacity())?;
        let view_from_mesh = view * mesh.transform;
        let clip_from_mesh = projection * view_from_mesh;
        if !clip_from_mesh.is_finite() {
            let problem = "its transform, the view and the projection must be finite";
            return Err(Error::invalid("a mesh to draw", problem));
        }
        if range.is_empty() || mesh.vertex_count == 0 {
            return Ok(PreparedMesh(None));
        }

        let lights_from_view = Mat3::from_diagonal(self.axis_signs(projection));
        let lights_from_mesh = rescaled(lights_from_view * Mat3::from_mat4(view_from_mesh));
        // A mirror reverses the winding, so the rasteriser's front is then the mesh's back.
        let [mut front, mut back] = mesh.colors;
        if lights_from_mesh.determinant() < 0.0 {
            (front, back) = (back, front);
        }
        let pipeline = self.pipeline.bind(
            batch,
            &[
                ("positions", &positions),
                ("normals", &normals),
                ("clip_from_mesh", &clip_from_mesh),
                ("normal_matrix", &Mat4::from_mat3(cofactors(lights_from_mesh))),
                ("front", &front),
                ("back", &back),
            ],
        )?;
        Ok(PreparedMesh(Some(Draw { pipeline, indices: mesh.indices.raw().clone(), range })))
    }

    /// The signs that turn the camera's axes into those of the lights: x to the right, y up, and z
    /// towards the viewer.
    fn axis_signs(&self, projection: Mat4) -> Vec3 {
        // Clip w grows with distance in perspective. In a parallel projection only depth changes.
        let away = match projection.z_axis {
            z if z.w != 0.0 => z.w,
            z if self.reverse_z => -z.z,
            z => z.z,
        };
        Vec3::new(projection.x_axis.x, projection.y_axis.y, -away).signum()
    }
}

/// `matrix` with 1 as its largest element, so that products of its elements stay within `f32`.
fn rescaled(matrix: Mat3) -> Mat3 {
    matrix / matrix.abs().to_cols_array().into_iter().fold(f32::MIN_POSITIVE, f32::max)
}

/// The matrix that takes a triangle's normal to that of the transformed triangle, up to a positive
/// factor. Unlike the inverse transpose, it follows the winding through a mirror.
fn cofactors(matrix: Mat3) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// One mesh, ready for a render pass. It borrows nothing.
#[derive(Clone, Debug)]
#[must_use = "call `draw` in a render pass"]
pub struct PreparedMesh(Option<Draw>);

#[derive(Clone, Debug)]
struct Draw {
    pipeline: BoundPipeline,
    indices: wgpu::Buffer,
    range: Range<u32>,
}

impl PreparedMesh {
    /// Draws the mesh. It sets the pass's pipeline, its index buffer, and bind groups 0 and 1.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(Draw { pipeline, indices, range }) = &self.0 {
            pipeline.set(pass);
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(range.clone(), 0, 0..1);
        }
    }
}
