//! Textures, attachments and cleared passes.

use gpu_core::wgpu::{Color, TextureFormat, TextureUsages};
use gpu_core::{Attachments, Canvas, Gpu, RenderPipeline, RenderState, RenderTarget, Shader};
use test_support::{FutureExt, assert_error, baseline_gpu};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Draws red at depth 0.5 over the left 1.5 of a canvas's 3 pixels, on blue.
fn half_covered(gpu: &Gpu, target: RenderTarget) -> Canvas {
    let wgsl = "
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1u) * -8.0, f32(i >> 1u) * 8.0 - 2.0, 0.5, 1.0);
        }
        @fragment fn fragment() -> @location(0) vec4f { return vec4f(1.0, 0.0, 0.0, 1.0); }";
    let pipeline =
        RenderPipeline::new(gpu, &Shader::new("left", wgsl), &RenderState::new(target)).unwrap();
    let canvas = Canvas::new(gpu, target, [3, 1]).unwrap().background(Color::BLUE);
    gpu.submit(|batch| {
        let bound = pipeline.bind(batch, &[])?;
        canvas.render_pass(batch, |pass| {
            bound.set(pass);
            pass.draw(0..3, 0..1);
        })
    })
    .unwrap();
    canvas
}

#[test]
fn a_canvas_clears_its_depth_to_the_far_end_in_either_direction() {
    let gpu = baseline_gpu();
    for (reverse_z, farthest) in [(false, 1.0), (true, 0.0)] {
        let canvas = half_covered(&gpu, Canvas::RGBA8.samples(1).reverse_z(reverse_z));
        let pixels = canvas.read().block_on().unwrap();
        assert_eq!([&pixels[..4], &pixels[8..]], [RED, BLUE]);
        let depth = gpu.read_texture::<f32>(canvas.depth().unwrap().texture()).block_on().unwrap();
        assert_eq!([depth[0], depth[2]], [0.5, farthest]);
    }
}

#[test]
fn a_multisampled_canvas_resolves_its_edges() {
    let canvas = half_covered(&baseline_gpu(), Canvas::RGBA8);
    let pixels = canvas.read().block_on().unwrap();
    assert_eq!([&pixels[..4], &pixels[8..]], [RED, BLUE]);
    assert!(pixels[4].abs_diff(128) <= 1 && pixels[6].abs_diff(128) <= 1, "{pixels:?}");
    assert!(canvas.depth().is_none());
}

#[test]
fn attachments_draw_only_into_a_picture_that_fits() {
    let gpu = baseline_gpu();
    let clear = |attachments: &Attachments, size, format, usage| {
        let picture = gpu.texture_2d("own", size, format, usage | TextureUsages::COPY_SRC)?;
        gpu.submit(|batch| attachments.render_pass(batch, "clear", &picture, Color::RED, |_| ()))?;
        gpu.read_texture::<[u8; 4]>(picture.texture()).block_on()
    };
    let (rgba, drawable) = (TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT);
    let attachments = Attachments::new(&gpu, Canvas::RGBA8, [2, 2]).unwrap();
    assert_eq!(clear(&attachments, [2, 2], rgba, drawable), Ok(vec![RED; 4]));
    assert_eq!(clear(&Attachments::default(), [5, 1], rgba, drawable), Ok(vec![RED; 5]));

    assert_error(clear(&attachments, [2, 3], rgba, drawable), &["`clear`", "[2, 3]", "[2, 2]"]);
    assert_error(clear(&attachments, [2, 2], TextureFormat::Bgra8Unorm, drawable), &["Bgra8"]);
    assert_error(clear(&attachments, [2, 2], rgba, TextureUsages::empty()), &["RENDER_ATTACHMENT"]);
}

#[test]
fn textures_that_cannot_exist_are_errors() {
    let gpu = baseline_gpu();
    let create = |size, format| gpu.texture_2d("map", size, format, TextureUsages::STORAGE_BINDING);
    assert_error(create([0, 4], TextureFormat::R32Float), &["`map`", "0x4"]);
    assert_error(create([4, 8193], TextureFormat::R32Float), &["8193", "max_texture_dimension_2d"]);
    assert_error(create([4, 4], TextureFormat::Depth32Float), &["`map`", "refused"]);
    assert_error(Canvas::new(&gpu, Canvas::RGBA8.samples(3), [4, 4]), &["refused"]);
    let no_depth = Canvas::RGBA8.depth(TextureFormat::R32Float);
    assert_error(Canvas::new(&gpu, no_depth, [4, 4]), &["R32Float", "no depth"]);
}
