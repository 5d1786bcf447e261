//! The textures that a render pass draws into.

use gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Batch, Gpu, RenderTarget, Result, check_limit};

use super::shading::BACKGROUND;

/// The multisampled colour and the depth textures that a pass needs, besides the picture that it
/// resolves to.
#[derive(Debug)]
pub(crate) struct Attachments {
    samples: Option<TextureView>,
    depth: Option<TextureView>,
}

impl Attachments {
    pub(crate) fn new(gpu: &Gpu, target: RenderTarget, size: [u32; 2]) -> Result<Self> {
        let create = |format| attachment(gpu, size, format, target.samples);
        Ok(Self {
            samples: (target.samples > 1).then(|| create(target.color)).transpose()?,
            depth: target.depth.map(create).transpose()?,
        })
    }

    /// Records a pass that fills `picture` with the background and with what `draw` draws.
    pub(crate) fn paint(
        &self,
        batch: &mut Batch<'_>,
        picture: &TextureView,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let [r, g, b] = BACKGROUND.map(f64::from);
        let mut ops = cleared(wgpu::Color { r, g, b, a: 1.0 });
        if self.samples.is_none() {
            ops.store = wgpu::StoreOp::Store;
        }
        let depth = self.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(cleared(1.0)),
            stencil_ops: None,
        });
        let pass = wgpu::RenderPassDescriptor {
            label: Some("picture"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.samples.as_ref().unwrap_or(picture),
                depth_slice: None,
                resolve_target: self.samples.as_ref().map(|_| picture),
                ops,
            })],
            depth_stencil_attachment: depth,
            ..Default::default()
        };
        batch.render_pass(&pass, draw);
    }
}

/// Operations that clear an attachment to `value`, and discard it after the pass.
pub(crate) fn cleared<V>(value: V) -> wgpu::Operations<V> {
    wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Discard }
}

/// With one sample, it can also be read and copied.
pub(crate) fn attachment(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: TextureFormat,
    samples: u32,
) -> Result<TextureView> {
    let limit = gpu.limits().max_texture_dimension_2d;
    check_limit("the picture's longer side", width.max(height), "max_texture_dimension_2d", limit)?;
    let readable = TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | if samples == 1 { readable } else { TextureUsages::empty() },
        view_formats: &[],
    };
    gpu.create("picture", |device| {
        device.create_texture(&descriptor).create_view(&Default::default())
    })
}
