//! Rendering 1080p pictures, and comparing them.

use anyhow::Result;
use gpu_core::Gpu;
use gpu_core::wgpu::{TextureFormat, TextureUsages, TextureView};
use pollster::block_on;
use splats::{Camera, Object, RenderOptions, TileRenderer, TileTarget};

pub(crate) const SIZE: [u32; 2] = [1920, 1080];
/// The side of the squares in which change is measured. A pop fills one or more.
const PATCH: usize = 40;

pub(crate) struct Studio {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: TileRenderer,
    pub(crate) color: TextureView,
}

impl Studio {
    pub(crate) fn new(gpu: &Gpu, budget: Option<u32>) -> Result<Self> {
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        Ok(Self {
            gpu: gpu.clone(),
            renderer: TileRenderer::new(gpu, &RenderOptions::default().budget(budget))?,
            color: gpu.texture_2d("picture", SIZE, TextureFormat::Rgba8Unorm, usage)?,
        })
    }

    /// As 8-bit RGB.
    pub(crate) fn picture(&mut self, camera: &Camera, objects: &[Object<'_>]) -> Result<Vec<u8>> {
        block_on(self.renderer.render_complete(camera, objects, &TileTarget::new(&self.color)))?;
        let pixels = block_on(self.gpu.read_texture::<[u8; 4]>(self.color.texture()))?;
        Ok(pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened())
    }
}

fn squared_error(a: &[u8], b: &[u8]) -> u64 {
    a.iter().zip(b).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum()
}

pub(crate) fn psnr(a: &[u8], b: &[u8]) -> f64 {
    10.0 * (255.0 * 255.0 * a.len() as f64 / squared_error(a, b).max(1) as f64).log10()
}

/// The root mean square difference, in steps of 255, of the patch that differs most.
pub(crate) fn worst_patch(a: &[u8], b: &[u8]) -> f64 {
    let across = SIZE[0] as usize / PATCH;
    let mut sums = vec![0; across * SIZE[1] as usize / PATCH];
    for (line, (a, b)) in a.chunks(3 * PATCH).zip(b.chunks(3 * PATCH)).enumerate() {
        sums[line / across / PATCH * across + line % across] += squared_error(a, b);
    }
    (sums.into_iter().max().unwrap_or(0) as f64 / (3 * PATCH * PATCH) as f64).sqrt()
}
