//! Small textures to render into.

use gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Batch, Gpu, Result};

pub(crate) const SIDE: u32 = 33;

pub(crate) fn texture(gpu: &Gpu, format: TextureFormat) -> TextureView {
    let copied_and_stored = TextureUsages::COPY_SRC | TextureUsages::STORAGE_BINDING;
    let more = if format.has_depth_aspect() { TextureUsages::empty() } else { copied_and_stored };
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | more,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Clears `color`, and `depth` to the far plane, then draws.
pub(crate) fn pass(
    batch: &mut Batch<'_>,
    color: &TextureView,
    depth: Option<&TextureView>,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) {
    let color = wgpu::RenderPassColorAttachment {
        view: color,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    };
    batch.render_pass(&descriptor, draw);
}

/// The middle pixel of a texture with four bytes a pixel.
pub(crate) async fn middle(gpu: &Gpu, view: &TextureView) -> Result<[u8; 4]> {
    Ok(gpu.read_texture(view.texture()).await?[(SIDE * SIDE / 2) as usize])
}
