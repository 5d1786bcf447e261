//! A simulated cloth inside a splat scene: each hides the other, with either renderer.
//!
//! Beads lie on the rays of known pixels, at depths on both sides of the cloth. The CPU casts those
//! rays at the cloth's triangles to learn which beads should show.

use cloth::{Cloth, ClothOptions, Environment, Pattern, PatternOptions};
use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, vec3};
use gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Batch, Gpu, RenderPipeline, RenderState, RenderTarget, Result, Shader};
use splats::{Camera, ColorSpace, Compositor, GpuScene, QuadRenderer, Scene, Splat};
use splats::{TileRenderer, TileTarget};
use test_support::{baseline_gpu, block_on};

const SIDE: u32 = 120;
const BEAD_SPACING: u32 = 8;
const BLUE_CLOTH: &str = "
@vertex fn vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return params.clip_from_world * vec4f(position, 1.0);
}
@fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }";

#[test]
fn cloth_and_splats_hide_each_other() -> Result<()> {
    let gpu = baseline_gpu();
    let cloth = billowing_cloth(&gpu)?;
    let camera = Camera::look_at([SIDE; 2], 0.5, vec3(0.6, 0.2, 3.0), Vec3::ZERO, Vec3::Y)
        .with_clip(0.5, 20.0);

    let steps = || (BEAD_SPACING / 2..SIDE).step_by(BEAD_SPACING as usize);
    let pixels = steps().flat_map(|y| steps().map(move |x| UVec2::new(x, y)));
    let beads: Vec<_> = pixels.zip([2.7, 3.7, 3.1, 3.3].into_iter().cycle()).collect();
    let bead = |&(pixel, z): &(UVec2, f32)| {
        Splat::round(camera.position() + z * ray(&camera, pixel), 0.015, Vec3::X)
    };
    let scene = GpuScene::new(&gpu, &Scene::new(beads.iter().map(bead).collect()))?;

    let positions = block_on(cloth.positions().read(..))?;
    let indices = block_on(cloth.indices().read(..))?;
    let corner =
        |index: u32| Vec3::from_slice(&positions[3 * index as usize..]) - camera.position();
    let triangles: Vec<_> =
        indices.as_chunks().0.iter().map(|triangle| triangle.map(corner)).collect();
    let cloth_z =
        |pixel| triangles.iter().filter_map(|&t| hit(ray(&camera, pixel), t)).reduce(f32::min);

    for (tiles, reverse_z) in [(false, false), (false, true), (true, false), (true, true)] {
        let picture = render(&gpu, &cloth, &scene, &camera.with_reverse_z(reverse_z), tiles)?;
        let (mut hidden, mut hiding) = (0, 0);
        for &(pixel, z) in &beads {
            let cloth_z = cloth_z(pixel).unwrap_or(f32::INFINITY);
            if (cloth_z - z).abs() < 0.01 {
                continue;
            }
            let expected = if cloth_z < z { [0, 0, 255] } else { [255, 0, 0] };
            let found = picture[(pixel.y * SIDE + pixel.x) as usize];
            assert!(
                found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2),
                "tiles {tiles}, reverse z {reverse_z}: {found:?} at {pixel}, bead {z}, cloth {cloth_z}"
            );
            hidden += u32::from(cloth_z < z);
            hiding += u32::from(z < cloth_z && cloth_z.is_finite());
        }
        assert!(hidden >= 10 && hiding >= 10, "{hidden} beads are hidden, and {hiding} hide cloth");
    }
    Ok(())
}

fn billowing_cloth(gpu: &Gpu) -> Result<Cloth> {
    let mut cloth = Cloth::new(gpu, &ClothOptions::default())?;
    let sheet = Pattern::sheet([12, 12], Vec2::ONE, &PatternOptions::default().pins([0, 11]))?;
    cloth.add(&sheet, Affine3A::IDENTITY)?;
    cloth.set_environment(Environment::default().wind(vec3(0.0, 0.0, -1.5)))?;
    gpu.submit(|batch| (0..20).try_for_each(|_| cloth.step(batch, 1.0 / 60.0).map(drop)))?;
    Ok(cloth)
}

/// The direction through the middle of a pixel, scaled to advance by one in the camera's z.
fn ray(camera: &Camera, pixel: UVec2) -> Vec3 {
    let slope = (pixel.as_vec2() + 0.5 - camera.principal_point()) / camera.focal();
    camera.rotation() * slope.extend(1.0)
}

/// How far along a ray from the origin it meets a triangle.
fn hit(ray: Vec3, [a, b, c]: [Vec3; 3]) -> Option<f32> {
    let sides = Vec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(ray)));
    let inside = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
    let normal = (b - a).cross(c - a);
    inside.then(|| normal.dot(a) / normal.dot(ray))
}

/// Quads are drawn in the cloth's own pass. Tiles take its depth, and are composited over it.
fn render(
    gpu: &Gpu,
    cloth: &Cloth,
    scene: &GpuScene,
    camera: &Camera,
    tiles: bool,
) -> Result<Vec<[u8; 4]>> {
    let target = RenderTarget::new(TextureFormat::Rgba8Unorm)
        .depth(TextureFormat::Depth32Float)
        .reverse_z(camera.reverse_z());
    let attachment = TextureUsages::RENDER_ATTACHMENT;
    let color = texture(gpu, target.color, attachment | TextureUsages::COPY_SRC);
    let depth = texture(gpu, TextureFormat::Depth32Float, attachment);
    let layout = wgpu::VertexBufferLayout {
        array_stride: 12,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3],
    };
    let shader = Shader::new("blue cloth", BLUE_CLOTH).param::<Mat4>("clip_from_world");
    let pipeline =
        RenderPipeline::new(gpu, &shader, &RenderState::new(target).vertex_buffer(layout))?;
    let far = if camera.reverse_z() { 0.0 } else { 1.0 };

    gpu.submit(|batch| {
        let bound =
            pipeline.bind(batch, &[("clip_from_world", &(camera.projection() * camera.view()))])?;
        let draw_cloth = |pass: &mut wgpu::RenderPass<'_>| {
            bound.set(pass);
            pass.set_vertex_buffer(0, cloth.positions().raw().slice(..));
            pass.set_index_buffer(cloth.indices().raw().slice(..), wgpu::IndexFormat::Uint32);
            cloth.garments().for_each(|garment| pass.draw_indexed(garment.index_range(), 0, 0..1));
        };
        if tiles {
            let splats = texture(gpu, TextureFormat::Rgba16Float, TextureUsages::STORAGE_BINDING);
            let mut compositor = Compositor::new(gpu, target, ColorSpace::Encoded)?;
            pass(batch, [&color, &depth], wgpu::LoadOp::Clear(far), draw_cloth);
            let behind_cloth = TileTarget::new(&splats).occluder(&depth);
            TileRenderer::new(gpu, &Default::default())?.render(
                batch,
                camera,
                &[scene.into()],
                &behind_cloth,
            )?;
            compositor.prepare(batch, &splats)?;
            pass(batch, [&color, &depth], wgpu::LoadOp::Load, |pass| compositor.draw(pass));
        } else {
            let mut quads = QuadRenderer::new(gpu, target, &Default::default())?;
            quads.prepare(batch, camera, &[scene.into()])?;
            pass(batch, [&color, &depth], wgpu::LoadOp::Clear(far), |pass| {
                draw_cloth(pass);
                quads.draw(pass);
            });
        }
        Ok(())
    })?;
    block_on(gpu.read_texture(color.texture()))
}

fn texture(gpu: &Gpu, format: TextureFormat, usage: TextureUsages) -> TextureView {
    gpu.texture_2d("test picture", [SIDE; 2], format, usage | TextureUsages::TEXTURE_BINDING)
        .unwrap()
}

fn pass(
    batch: &mut Batch<'_>,
    [color, depth]: [&TextureView; 2],
    load_depth: wgpu::LoadOp<f32>,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) {
    let store = wgpu::StoreOp::Store;
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: load_depth, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    };
    batch.render_pass(&descriptor, draw);
}
