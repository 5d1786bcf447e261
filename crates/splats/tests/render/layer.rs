//! A layer of splats in a pass that has a mesh, a viewport and several samples.

use splats::glam::{Affine3A, Mat4, Vec3};
use splats::gpu_core::wgpu::{self, Color, TextureFormat, TextureUsages};
use splats::gpu_core::{RenderPipeline, RenderState, RenderTarget, Shader};
use splats::{Camera, ColorSpace, GpuScene, Layer, Object, RenderOptions};
use test_support::{assert_error, baseline_gpu};

use crate::frames::{COLOR, assert_close, cloud, pass, read_color, texture, texture_with};
use crate::reference::render_all;

/// Clear, and over the left half of the viewport, 3.2 in front of the camera.
const WALL: &str = "
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return params.projection * vec4f(array(vec2f(0, -9), vec2f(0, 9), vec2f(-9, 0))[i], 3.2, 1.0);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0); }";

#[test]
fn a_mesh_hides_a_layer_within_its_viewport() {
    let (gpu, scene) = (baseline_gpu(), cloud(700, 0, -4.0..-2.0));
    let uploaded = GpuScene::new(&gpu, &scene).unwrap();
    let (objects, options) = ([Object::new(&uploaded)], RenderOptions::default());
    let (size, origin, whole) = ([64, 48], [16, 0], [80, 48]);
    for (reverse_z, samples) in [(false, 4), (true, 1)] {
        let camera = Camera::look_at(size, 0.8, Vec3::new(1.2, 0.9, 3.0), Vec3::ZERO, Vec3::Y);
        let camera = camera.with_clip(0.5, 20.0).with_reverse_z(reverse_z);
        let format = TextureFormat::Depth32Float;
        let target = RenderTarget::new(COLOR).depth(format).reverse_z(reverse_z).samples(samples);
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let [drawn, depth] =
            [COLOR, format].map(|format| texture_with(&gpu, whole, format, usage, samples));
        let resolved = texture(&gpu, whole, COLOR);
        let (view, resolve_target) =
            if samples == 1 { (&resolved, None) } else { (&drawn, Some(&resolved)) };
        let wall = Shader::new("wall", WALL).param::<Mat4>("projection");
        let wall = RenderPipeline::new(&gpu, &wall, &RenderState::new(target)).unwrap();
        let mut layer = Layer::new(&gpu, target, ColorSpace::Encoded, &options).unwrap();
        let in_viewport = |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_viewport(16.0, 0.0, 64.0, 48.0, 0.0, 1.0);
        };
        gpu.submit(|batch| {
            let wall = wall.bind(batch, &[("projection", &camera.projection())])?;
            let far = Some((&depth, f32::from(!reverse_z)));
            pass(batch, (view, resolve_target), Color::TRANSPARENT, far, |pass| {
                in_viewport(pass);
                wall.set(pass);
                pass.draw(0..3, 0..1);
            });
            assert_error(
                layer.prepare(batch, &camera, &objects, [&resolved, &depth], [17, 0]),
                &["viewport"],
            );
            let flipped = camera.with_reverse_z(!reverse_z);
            assert_error(
                layer.prepare(batch, &flipped, &objects, [&resolved, &depth], origin),
                &["reverse_z"],
            );
            layer.prepare(batch, &camera, &objects, [&resolved, &depth], origin)?;
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let color =
                wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
            let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Load, store: ops.store });
            let depth = wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops,
                stencil_ops: None,
            };
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                depth_stencil_attachment: Some(depth),
                ..Default::default()
            };
            batch.render_pass(&descriptor, |pass| {
                in_viewport(pass);
                layer.draw(pass);
            });
            Ok(())
        })
        .unwrap();

        let ends = |x, _| if x < 32 { 3.2 } else { f64::MAX };
        let expected = render_all(&camera, &[(&scene, Affine3A::IDENTITY)], &options, ends).color;
        let found = read_color(&gpu, &resolved);
        let found: Vec<_> = found.chunks(80).flat_map(|row| &row[16..]).copied().collect();
        assert_close("the layer", &found, &expected, 55.0);
    }
    let flat = Layer::new(&gpu, RenderTarget::new(COLOR), ColorSpace::Encoded, &options);
    assert_error(flat, &["no depth"]);
}
