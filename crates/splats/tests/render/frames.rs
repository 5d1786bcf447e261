//! Making scenes, running either renderer to a picture, and comparing pictures.

use std::ops::Range;

use half::f16;
use splats::glam::{Quat, Vec3, Vec4};
use splats::gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use splats::gpu_core::{Batch, Gpu, RenderTarget, Result};
use splats::{Camera, Object, QuadRenderer, RenderOptions, Scene, Splat, TileRenderer, TileTarget};
use test_support::block_on;

pub(crate) const COLOR: TextureFormat = TextureFormat::Rgba16Float;

pub(crate) struct Random(pub(crate) u32);

impl Random {
    pub(crate) fn within(&mut self, range: Range<f32>) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277_803_737);
        range.start + (range.end - range.start) * (word >> 8) as f32 / (1 << 24) as f32
    }

    pub(crate) fn vector(&mut self, range: Range<f32>) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.within(range.clone())))
    }
}

/// Splats of all shapes in the cube from -1 to 1, whose log scales lie in `log_scale`.
pub(crate) fn cloud(count: usize, degree: u32, log_scale: Range<f32>) -> Scene {
    let mut random = Random(degree + 1);
    let splat = |_| Splat {
        center: random.vector(-1.0..1.0),
        scale: random.vector(log_scale.clone()).exp(),
        rotation: Quat::from_vec4(random.vector(-1.0..1.0).extend(random.within(-1.0..1.0)))
            .normalize(),
        color: random.vector(-0.1..1.2),
        opacity: random.within(0.0..0.9),
    };
    let splats = (0..count).map(splat).collect();
    let sh = (0..count * (degree * (degree + 2)) as usize).map(|_| random.vector(-0.3..0.3));
    Scene::with_sh(splats, degree, sh.collect()).unwrap()
}

pub(crate) fn camera(size: [u32; 2]) -> Camera {
    Camera::look_at(size, 0.8, Vec3::new(1.2, 0.9, 3.0), Vec3::ZERO, Vec3::Y)
}

pub(crate) fn texture(gpu: &Gpu, size: [u32; 2], format: TextureFormat) -> TextureView {
    let allowed = format.guaranteed_format_features(gpu.features()).allowed_usages;
    texture_with(gpu, size, format, allowed - TextureUsages::TRANSIENT_ATTACHMENT, 1)
}

pub(crate) fn texture_with(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
    sample_count: u32,
) -> TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    gpu.device().create_texture(&descriptor).create_view(&Default::default())
}

pub(crate) fn read<T: bytemuck::Pod>(gpu: &Gpu, view: &TextureView) -> Vec<T> {
    block_on(gpu.read_texture(view.texture())).unwrap()
}

pub(crate) fn read_color(gpu: &Gpu, view: &TextureView) -> Vec<Vec4> {
    read::<[f16; 4]>(gpu, view).iter().map(|texel| texel.map(f32::from).into()).collect()
}

/// Records a pass that clears its attachments. `color` comes with the view that it resolves to.
pub(crate) fn pass(
    batch: &mut Batch<'_>,
    (view, resolve_target): (&TextureView, Option<&TextureView>),
    clear: wgpu::Color,
    depth: Option<(&TextureView, f32)>,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) {
    let store = wgpu::StoreOp::Store;
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
    let depth = depth.map(|(view, clear)| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store }),
        stencil_ops: None,
    });
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: depth,
        ..Default::default()
    };
    batch.render_pass(&descriptor, draw);
}

#[derive(Debug)]
pub(crate) enum Renderer {
    Quads(Box<QuadRenderer>),
    Tiles(Box<TileRenderer>),
}

impl Renderer {
    pub(crate) fn both(gpu: &Gpu, options: &RenderOptions) -> [Self; 2] {
        let quads = QuadRenderer::new(gpu, RenderTarget::new(COLOR), options).unwrap();
        [Self::Quads(quads.into()), Self::Tiles(TileRenderer::new(gpu, options).unwrap().into())]
    }

    pub(crate) fn name(&self) -> &'static str {
        if matches!(self, Self::Quads(_)) { "quads" } else { "tiles" }
    }

    pub(crate) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
        color: &TextureView,
    ) -> Result<()> {
        match self {
            Self::Tiles(tiles) => tiles.render(batch, camera, objects, &TileTarget::new(color)),
            Self::Quads(quads) => {
                quads.prepare(batch, camera, objects)?;
                pass(batch, (color, None), wgpu::Color::TRANSPARENT, None, |pass| quads.draw(pass));
                Ok(())
            }
        }
    }

    pub(crate) fn picture(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        objects: &[Object<'_>],
    ) -> Vec<Vec4> {
        let color = texture(gpu, camera.size(), COLOR);
        if let Self::Tiles(tiles) = self {
            block_on(tiles.render_complete(camera, objects, &TileTarget::new(&color))).unwrap();
        } else {
            gpu.submit(|batch| self.record(batch, camera, objects, &color)).unwrap();
        }
        read_color(gpu, &color)
    }

    pub(crate) fn visible(&self) -> u32 {
        let sorter = match self {
            Self::Quads(quads) => quads.sorter(),
            Self::Tiles(tiles) => tiles.sorter(),
        };
        block_on(sorter.read_count()).unwrap()
    }

    /// Quads round to f16 after every splat, and tiles only at the end.
    #[track_caller]
    pub(crate) fn assert_draws(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        objects: &[Object<'_>],
        expected: &[Vec4],
    ) {
        let least = if matches!(self, Self::Quads(_)) { 50.0 } else { 62.0 };
        assert_close(self.name(), &self.picture(gpu, camera, objects), expected, least);
    }
}

pub(crate) fn psnr(a: &[Vec4], b: &[Vec4]) -> f64 {
    assert_eq!(a.len(), b.len());
    let error: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a.distance_squared(*b))).sum();
    -10.0 * (error / (4 * a.len()) as f64).log10()
}

#[track_caller]
pub(crate) fn assert_close(what: &str, found: &[Vec4], expected: &[Vec4], least: f64) {
    assert!(
        psnr(expected, &vec![Vec4::ZERO; expected.len()]) < least - 15.0,
        "{what}: nothing to see"
    );
    let psnr = psnr(found, expected);
    println!("{what}: {psnr:.1} dB");
    assert!(psnr >= least, "{what}: {psnr:.1} dB is under {least}");
}
