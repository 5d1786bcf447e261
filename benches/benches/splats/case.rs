//! The benchmark's scenes, and checking a picture against gsplat's.

use anyhow::{Result, ensure};
use gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Attachments, Batch, Gpu};
use pollster::block_on;
use resident_benches::test_data;
use splats::glam::Vec3;
use splats::{Camera, Cameras, Scene, Splat};

/// One view of some copies of a scene.
pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) offsets: Vec<Vec3>,
    pub(crate) camera: Camera,
    /// The picture to match, as 8-bit RGB.
    pub(crate) expected: Vec<u8>,
    /// How closely the tile renderer must match it, in dB.
    pub(crate) least_psnr: f64,
}

impl Case {
    pub(crate) fn all() -> Result<Vec<Self>> {
        let field = (0..12_u8)
            .map(|n| 2.2 * Vec3::new(f32::from(n / 3) - 1.5, 0.0, f32::from(n % 3) - 1.0));
        let cases = [
            ("splats-whole", "playbot", 0, vec![Vec3::ZERO]),
            ("splats-close", "playbot", 1, vec![Vec3::ZERO]),
            ("splats-field", "playbot-x12", 0, field.collect()),
        ];
        let mut found = Vec::new();
        for (name, pictures, view, offsets) in cases {
            let Some(folder) = test_data(name, "splats/pictures") else { continue };
            let camera =
                Cameras::open(folder.join(format!("{pictures}.cameras.json")))?.views()[view];
            let expected =
                image::open(folder.join(format!("{pictures}.{view}.png")))?.into_rgb8().into_raw();
            found.push(Self { name, offsets, camera, expected, least_psnr: 58.0 });
        }
        Ok(found)
    }

    /// Harder views that have no picture from gsplat: twenty copies, and the field within a few tiles.
    pub(crate) fn extremes(field: &Self) -> [Self; 2] {
        let grid = |n: u8| 2.2 * Vec3::new(f32::from(n / 4) - 2.0, 0.0, f32::from(n % 4) - 1.0);
        let Self { offsets, camera, .. } = field;
        let distant = camera.with_pose(camera.position() * 30.0, camera.rotation());
        [
            ("splats-ten-million", (0..20).map(grid).collect(), *camera),
            ("splats-distant", offsets.clone(), distant),
        ]
        .map(|(name, offsets, camera)| Self {
            name,
            offsets,
            camera,
            expected: Vec::new(),
            least_psnr: 50.0,
        })
    }

    /// Every copy of `one`, as separate splats.
    pub(crate) fn scene(&self, one: &Scene) -> Result<Scene> {
        let moved = |offset| {
            one.splats().iter().map(move |&splat| Splat { center: splat.center + offset, ..splat })
        };
        let sh: Vec<_> = (0..one.len()).flat_map(|index| one.sh(index)).copied().collect();
        let splats = self.offsets.iter().flat_map(moved).collect();
        Ok(Scene::with_sh(splats, one.sh_degree(), sh.repeat(self.offsets.len()))?)
    }

    /// A texture of the picture's size, for either renderer.
    pub(crate) fn target(
        &self,
        gpu: &Gpu,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> gpu_core::Result<TextureView> {
        gpu.texture_2d(self.name, self.camera.size(), format, usage | TextureUsages::COPY_SRC)
    }

    /// The PSNR of an `Rgba8Unorm` or `Rgba16Float` texture. Fails if it is under `least`.
    pub(crate) fn check(&self, gpu: &Gpu, view: &TextureView, least: f64) -> Result<f64> {
        self.check_rgb(&Self::read_rgb(gpu, view)?, least)
    }

    pub(crate) fn read_rgb(gpu: &Gpu, view: &TextureView) -> Result<Vec<u8>> {
        let texture = view.texture();
        let mut rgba = block_on(gpu.read_texture::<u8>(texture))?;
        if texture.format() == TextureFormat::Rgba16Float {
            let value = |bytes: &[u8]| half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
            let byte = |value: f32| Vec3::splat(value * 255.0 + 0.5).as_u8vec3().x;
            rgba = rgba.chunks_exact(2).map(value).map(byte).collect();
        }
        Ok(rgba.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect())
    }

    pub(crate) fn check_rgb(&self, rgb: &[u8], least: f64) -> Result<f64> {
        ensure!(rgb.len() == self.expected.len(), "{}: the picture has the wrong size", self.name);
        let error: u64 =
            rgb.iter().zip(&self.expected).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
        // One step in one value stands in for no error at all, which has no finite PSNR.
        let psnr = 10.0 * (255.0 * 255.0 * rgb.len() as f64 / error.max(1) as f64).log10();
        ensure!(psnr >= least, "{}: the picture has {psnr:.1} dB, under {least}", self.name);
        Ok(psnr)
    }
}

/// Records the stage `draw`: a pass that clears `target` to black.
pub(crate) fn draw_stage(
    batch: &mut Batch<'_>,
    target: &TextureView,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) -> gpu_core::Result<()> {
    batch.stage("draw", |batch| {
        Attachments::default().render_pass(batch, "render pass", target, wgpu::Color::BLACK, draw)
    })
}
