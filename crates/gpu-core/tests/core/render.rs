use gpu_core::slot::{Sampler, StorageTexture, Texture};
use gpu_core::wgpu::{self, TextureFormat, TextureUsages};
use gpu_core::{Gpu, Kernel, RenderPipeline, RenderState, RenderTarget, Shader, Size};
use test_support::{FutureExt, assert_error, baseline_gpu};

use crate::{append_digit, words};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 3, height: 2, depth_or_array_layers: 1 };

fn texture(gpu: &Gpu, format: TextureFormat, usage: TextureUsages) -> wgpu::TextureView {
    let usage = usage | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    gpu.texture_2d("texels", [SIZE.width, SIZE.height], format, usage).unwrap()
}

#[test]
fn a_bound_pipeline_keeps_its_parameters_until_it_is_drawn() {
    let gpu = baseline_gpu();
    let wgsl = "
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) u32 {
            return columns[u32(at.x)] + params.offset;
        }";
    let shader = Shader::new("columns", wgsl).read::<u32>("columns").param::<u32>("offset");
    let state = RenderState::new(RenderTarget::new(TextureFormat::R32Uint));
    let pipeline = RenderPipeline::new(&gpu, &shader, &state).unwrap();
    let columns = words(&gpu, &[1, 2, 3]);
    let bound = gpu
        .submit(|batch| pipeline.bind(batch, &[("columns", &columns), ("offset", &100_u32)]))
        .unwrap();
    gpu.idle().block_on().unwrap();
    append_digit(&gpu).run(3, &[("values", &columns), ("digit", &7_u32)]).unwrap();

    let view = texture(&gpu, TextureFormat::R32Uint, TextureUsages::RENDER_ATTACHMENT);
    let attachment = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let read = gpu.submit(|batch| {
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        batch.render_pass(&descriptor, |pass| {
            bound.set(pass);
            pass.draw(0..3, 0..1);
        });
        batch.record_read_texture::<u32>(view.texture().as_image_copy(), SIZE)
    });
    assert_eq!(read.unwrap().wait().block_on().unwrap(), [117, 127, 137, 117, 127, 137]);
    let rows = gpu.read_texture::<[u32; 3]>(view.texture()).block_on();
    assert_eq!(rows, Ok(vec![[117, 127, 137]; 2]));

    let float_target = RenderState::new(RenderTarget::new(TextureFormat::Rgba8Unorm));
    assert_error(RenderPipeline::new(&gpu, &shader, &float_target), &["`columns`", "refused"]);
    assert_error(RenderPipeline::new(&gpu, &Shader::new("none", ""), &state), &["@vertex"]);
}

#[test]
fn kernels_sample_and_store_textures() {
    let gpu = baseline_gpu();
    let wgsl = "fn main(thread: Thread) {
        let at = (vec2f(thread.global_id.xy) + 0.5) / vec2f(3.0, 2.0);
        textureStore(output, thread.global_id.xy, textureSampleLevel(input, nearest, at, 0.0).abgr);
    }";
    let shader = Shader::new("swizzle", wgsl)
        .workgroup_size([3, 2])
        .slot("input", Texture::new(wgpu::TextureSampleType::Float { filterable: true }))
        .slot("nearest", Sampler::new(wgpu::SamplerBindingType::Filtering))
        .slot("output", StorageTexture::new(TextureFormat::Rgba8Unorm));
    let kernel = Kernel::new(&gpu, &shader).unwrap();
    let both = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
    let (input, output) = (
        texture(&gpu, TextureFormat::Rgba8Unorm, both),
        texture(&gpu, TextureFormat::Rgba8Unorm, both),
    );
    let nearest = gpu.device().create_sampler(&Default::default());
    let texels = [1, 2, 3, 4, 5, 6].map(|i: u32| 0x1020_3040 + i);
    let run = |output: &wgpu::TextureView, texels: &[u32]| {
        gpu.submit(|batch| {
            batch.upload_texture(input.texture().as_image_copy(), SIZE, texels)?;
            let size = Size::workgroups([1, 1, 1]);
            kernel.dispatch(
                batch,
                size,
                &[("input", &input), ("nearest", &nearest), ("output", output)],
            )?;
            batch.record_read_texture::<u32>(output.texture().as_image_copy(), SIZE)
        })
    };
    assert_eq!(
        run(&output, &texels).unwrap().wait().block_on().unwrap(),
        texels.map(u32::swap_bytes)
    );
    assert_error(run(&output, &texels[1..]), &["24 bytes", "20"]);
    assert_error(run(&input, &texels), &["`output`", "`input`"]);
    assert_error(
        run(&texture(&gpu, TextureFormat::R32Uint, both), &texels),
        &["Rgba8Unorm", "R32Uint"],
    );
}
