//! The depth maps that shadows and ambient occlusion are read from.

use glam::{Mat4, Vec3};
use gpu_core::wgpu::{self, LoadOp, StoreOp, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Batch, Gpu, RenderPipeline, RenderState, RenderTarget, Result, Shader};

use super::{LitMesh, Stage, packed_layout};

/// A map's range of depth, in radii of the stage. It is large because long shadows fall far behind
/// the stage.
pub(super) const DEPTH_RANGE: f32 = 8.0;
const SIDE: u32 = 1024;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// The format of a dummy colour attachment, which `RenderTarget` requires.
const UNUSED: TextureFormat = TextureFormat::R8Unorm;

#[derive(Debug)]
pub(super) struct DepthMap {
    pub(super) view: TextureView,
    unused: TextureView,
    pipeline: RenderPipeline,
}

impl DepthMap {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let shader = Shader::new("depth map", include_str!("depth.wgsl"))
            .constant("DEPTH_RANGE", DEPTH_RANGE)
            .param::<Mat4>("to_map");
        let position = wgpu::vertex_attr_array![0 => Float32x3];
        let state = RenderState::new(RenderTarget::new(UNUSED).depth(DEPTH))
            .vertex_buffer(packed_layout(&position));
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        Ok(Self {
            view: gpu.texture_2d("depth map", [SIDE; 2], DEPTH, usage)?,
            unused: gpu.texture_2d("unused color", [SIDE; 2], UNUSED, usage)?,
            pipeline: RenderPipeline::new(gpu, &shader, &state)?,
        })
    }

    /// Records drawing `lit_meshes` as they look from the side that the unit vector `from` points
    /// to. Returns the transform from the world to the map's space.
    pub(super) fn draw(
        &self,
        batch: &mut Batch<'_>,
        stage: &Stage,
        from: Vec3,
        lit_meshes: &[LitMesh<'_>],
    ) -> Result<Mat4> {
        let (right, up) = from.any_orthonormal_pair();
        let turn =
            Mat4::from_mat3(glam::Mat3::from_cols(right, up, -from).transpose() / stage.radius);
        let to_map = turn * Mat4::from_translation(-stage.centre);
        let bind = |lit_mesh: &LitMesh<'_>| {
            self.pipeline.bind(batch, &[("to_map", &(to_map * lit_mesh.geometry.transform))])
        };
        let pipelines = lit_meshes.iter().map(bind).collect::<Result<Vec<_>>>()?;
        let pass = wgpu::RenderPassDescriptor {
            label: Some("depth map"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.unused,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: LoadOp::Clear(wgpu::Color::BLACK),
                    store: StoreOp::Discard,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.view,
                depth_ops: Some(wgpu::Operations {
                    load: LoadOp::Clear(1.0),
                    store: StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        };
        batch.render_pass(&pass, |pass| {
            for (pipeline, LitMesh { geometry, .. }) in pipelines.iter().zip(lit_meshes) {
                pipeline.set(pass);
                pass.set_vertex_buffer(0, geometry.positions.slice(..));
                pass.set_index_buffer(geometry.indices.raw().slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(geometry.range.clone(), 0, 0..1);
            }
        });
        Ok(to_map)
    }
}
