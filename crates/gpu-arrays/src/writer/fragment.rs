//! The writer that runs as a render pipeline.

use gpu_core::{Arg, Batch, Error, Gpu, Result, Shader, check_limit, wgpu};
use gpu_core::{RenderPipeline, RenderState, RenderTarget};

use super::{Outputs, Record, WriteRange};
use crate::Bundle;
use crate::layout::{STRIPS, WIDTH};
use crate::table::Table;

/// A [`Writer`](super::Writer) of any arrays. A range is one render pass for each layer that it
/// touches.
///
/// It writes every format but snorm8. Its outputs together must fit the device's
/// `max_color_attachment_bytes_per_sample`, 32 by default, where a unorm8 component counts as two.
#[derive(Clone, Debug)]
pub struct FragmentWriter {
    outputs: Outputs,
    pipeline: RenderPipeline,
}

impl FragmentWriter {
    /// Compiles a writer of `outputs`, whose `shader` has `fn texels(index: u32) -> Texels`.
    ///
    /// # Errors
    /// If `outputs` are not [valid for a writer](super::Writer), have a snorm8 channel or are past
    /// the limit on bytes, or `shader` does not compile.
    pub fn new(gpu: &Gpu, outputs: &[Bundle], shader: &Shader) -> Result<Self> {
        let outputs = Outputs::new(outputs, None)?;
        let formats = attachment_formats(gpu, &outputs)?;
        let state = RenderState::new(RenderTarget::new(formats[0]));
        let state = formats[1..].iter().fold(state, |state, &format| state.color(format));
        let entry = include_str!("fragment.wgsl").to_owned();
        let shader = outputs
            .shader(entry, shader, |index| format!("@location({index}) "))
            .constant("WIDTH_", WIDTH)
            .constant("STRIPS_", STRIPS)
            .constant("PACKING_", outputs.packing().elements())
            .param::<u32>("strip_shift_");
        Ok(Self { pipeline: RenderPipeline::new(gpu, &shader, &state)?, outputs })
    }

    /// The output bundles.
    pub fn outputs(&self) -> &[Bundle] {
        &self.outputs.bundles
    }
}

/// Checks that the outputs can be the attachments of one pass, adding up their bytes as WebGPU does.
fn attachment_formats(gpu: &Gpu, outputs: &Outputs) -> Result<Vec<wgpu::TextureFormat>> {
    let (mut formats, mut bytes) = (Vec::new(), 0_u32);
    for (bundle, channel) in outputs.channels() {
        if !channel.is_renderable() {
            let name = channel.name();
            let problem = format_args!(
                "a fragment writer cannot write channel `{name}`, since snorm8 is not renderable"
            );
            return Err(Error::invalid(bundle, problem));
        }
        let format = channel.texel_format();
        bytes = bytes.next_multiple_of(format.target_component_alignment().unwrap_or(1));
        bytes += format.target_pixel_byte_cost().unwrap_or(channel.texel_size());
        formats.push(format);
    }
    check_limit(
        format_args!("the size in bytes of the attachments of {outputs}"),
        bytes,
        "max_color_attachment_bytes_per_sample",
        gpu.limits().max_color_attachment_bytes_per_sample,
    )?;
    Ok(formats)
}

impl Record for FragmentWriter {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn record(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        WriteRange { at, count, first }: WriteRange,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let textures = self.outputs.textures(table)?;
        // All the outputs have the same packing, and so the same layout.
        let (layout, packing) = (textures[0].layout, self.outputs.packing());
        let range = [at, count, first];
        let mut args = args.to_vec();
        args.extend([("range_", &range as _), ("strip_shift_", &layout.strip_shift as _)]);
        let pipeline = self.pipeline.bind(batch, &args)?;
        if textures.iter().any(|texture| pipeline.uses(&texture.raw)) {
            let problem = format_args!("it reads {table}, which it writes; read others and swap");
            return Err(Error::invalid(&self.outputs, problem));
        }

        let texels = at / packing.elements()..packing.texels(at + count);
        let rects: Vec<_> = layout.rects(texels).map(|rect| (layout.origin(rect), rect)).collect();
        for rects in rects.chunk_by(|(a, _), (b, _)| a.z == b.z) {
            let layer = rects[0].0.z;
            let mut attachments = Vec::new();
            for texture in &textures {
                attachments.push(Some(wgpu::RenderPassColorAttachment {
                    view: texture.attachment(&table.gpu, layer)?,
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
                }));
            }
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some(&self.outputs.label),
                color_attachments: &attachments,
                ..Default::default()
            };
            batch.render_pass(&descriptor, |pass| {
                pipeline.set(pass);
                for (origin, rect) in rects {
                    pass.set_scissor_rect(origin.x, origin.y, rect.width, rect.rows);
                    pass.draw(0..3, layer..layer + 1);
                }
            });
        }
        Ok(())
    }
}
