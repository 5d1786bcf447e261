//! Draws a triangle mesh straight from the buffers that a kernel wrote.

use std::ops::Range;

use glam::{Mat4, Vec3};
use gpu_core::{Batch, BoundPipeline, Buffer, Gpu, RenderPipeline, RenderState, RenderTarget};
use gpu_core::{Result, Shader, wgpu};

use crate::scenes::orbit::Orbit;

/// The colour behind meshes, sRGB-encoded like every colour here.
pub(crate) const BACKGROUND: [f32; 3] = [0.075, 0.082, 0.1];

/// [`BACKGROUND`] as the colour that a render pass clears to.
pub(crate) fn clear_color() -> wgpu::Color {
    let [r, g, b] = BACKGROUND.map(f64::from);
    wgpu::Color { r, g, b, a: 1.0 }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub(crate) front: Vec3,
    pub(crate) back: Vec3,
    /// The strength of the highlight.
    pub(crate) gloss: f32,
    /// Lights each triangle by its own plane and ignores the normals.
    pub(crate) facets: bool,
}

impl Material {
    /// A neutral solid.
    pub(crate) const CLAY: Self = Self {
        front: Vec3::new(0.8, 0.8, 0.83),
        back: Vec3::new(0.7, 0.6, 0.55),
        gloss: 0.15,
        facets: false,
    };
}

/// A mesh on the GPU. Its buffers have the strides that [`Shading::new`] was given.
#[derive(Clone, Debug)]
pub(crate) struct Geometry<'a> {
    pub(crate) positions: &'a wgpu::Buffer,
    pub(crate) normals: &'a wgpu::Buffer,
    pub(crate) indices: &'a Buffer<u32>,
    /// Which of the indices are drawn.
    pub(crate) range: Range<u32>,
    /// A rotation, a uniform scale and a translation.
    pub(crate) transform: Mat4,
}

impl<'a> Geometry<'a> {
    /// All the triangles, with no transform.
    pub(crate) fn new(
        positions: &'a Buffer<f32>,
        normals: &'a Buffer<f32>,
        indices: &'a Buffer<u32>,
    ) -> Self {
        let (positions, normals) = (positions.raw(), normals.raw());
        Self {
            positions,
            normals,
            indices,
            range: 0..indices.capacity(),
            transform: Mat4::IDENTITY,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Shading(RenderPipeline);

impl Shading {
    /// `strides` are the bytes from one position to the next, and from one normal to the next.
    pub(crate) fn new(gpu: &Gpu, target: RenderTarget, strides: [u64; 2]) -> Result<Self> {
        let shader = Shader::new("shading", include_str!("shading.wgsl"))
            .constant("LINEAR_TARGET", target.color.is_srgb())
            .param::<Mat4>("model_view")
            .param::<Mat4>("projection")
            .param::<f32>("distance")
            .param::<Vec3>("front")
            .param::<Vec3>("back")
            .param::<f32>("gloss")
            .param::<u32>("facets");
        let attributes =
            [wgpu::vertex_attr_array![0 => Float32x3], wgpu::vertex_attr_array![1 => Float32x3]];
        let layout = |buffer: usize| wgpu::VertexBufferLayout {
            array_stride: strides[buffer],
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes[buffer],
        };
        let state = RenderState::new(target).vertex_buffer(layout(0)).vertex_buffer(layout(1));
        RenderPipeline::new(gpu, &shader, &state).map(Self)
    }

    pub(crate) fn prepare(
        &self,
        batch: &mut Batch<'_>,
        (orbit, aspect): (&Orbit, f32),
        geometry: Geometry<'_>,
        material: Material,
    ) -> Result<MeshDraw> {
        let pipeline = self.0.bind(
            batch,
            &[
                ("model_view", &(orbit.view() * geometry.transform)),
                ("projection", &orbit.projection(aspect)),
                ("distance", &orbit.distance),
                ("front", &material.front),
                ("back", &material.back),
                ("gloss", &material.gloss),
                ("facets", &u32::from(material.facets)),
            ],
        )?;
        Ok(MeshDraw::new(pipeline, &geometry))
    }
}

/// One mesh, ready for a render pass. It borrows nothing.
#[derive(Clone, Debug)]
pub(crate) struct MeshDraw {
    pipeline: BoundPipeline,
    vertices: [wgpu::Buffer; 2],
    indices: wgpu::Buffer,
    range: Range<u32>,
}

impl MeshDraw {
    pub(crate) fn new(pipeline: BoundPipeline, geometry: &Geometry<'_>) -> Self {
        Self {
            pipeline,
            vertices: [geometry.positions.clone(), geometry.normals.clone()],
            indices: geometry.indices.raw().clone(),
            range: geometry.range.clone(),
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.pipeline.set(pass);
        pass.set_vertex_buffer(0, self.vertices[0].slice(..));
        pass.set_vertex_buffer(1, self.vertices[1].slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(self.range.clone(), 0, 0..1);
    }
}
