//! Blending the tile lists into pixels.

use glam::{UVec2, UVec4, Vec2, Vec4};
use gpu_core::slot::{StorageTexture, Texture};
use gpu_core::{
    Arg, Batch, Buffer, Contents, Gpu, Kernel, Result, Shader, Size, Tier, Variants, wgpu,
};

use super::lists::{Jobs, Total};
use super::target::Layout;
use super::{Grid, Lists, TILE, TileTarget};
use crate::Camera;
use crate::project::Projection;

/// A thread blends two pixels, which share the work of finding and unpacking each splat.
const THREADS: u32 = TILE * TILE / 2;
/// A pixel stops once less light than this passes: a quarter of one step in 8 bits.
const MIN_TRANSMITTANCE: f32 = 1e-3;

pub(super) struct Frame<'a> {
    pub(super) camera: &'a Camera,
    pub(super) grid: Grid,
    pub(super) jobs: Jobs,
    pub(super) target: &'a TileTarget<'a>,
    pub(super) layout: Layout,
    /// Whether some opacity may be over 1.
    pub(super) over_opaque: bool,
}

/// What the kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Variant {
    layout: Layout,
    over_opaque: bool,
    /// Whether there is an occluder, and its depths are an orthographic camera's.
    linear_occluder: bool,
}

#[derive(Debug)]
pub(super) struct Blender {
    kernels: Variants<Variant, Kernels>,
    partial_colors: Buffer<Vec4>,
    partial_depths: Buffer<f32>,
}

#[derive(Debug)]
struct Kernels {
    blend: Kernel,
    merge: Kernel,
}

impl Blender {
    pub(super) fn new(gpu: &Gpu, projection: &Projection) -> Result<Self> {
        let blend = Shader::new("blend tiles", include_str!("blend.wgsl"))
            .include(&projection.record_reader())
            .include(&masks(gpu)?);
        Ok(Self {
            kernels: Variants::new(gpu, [], move |gpu, each| {
                Kernels::new(gpu, blend.clone(), each)
            }),
            partial_colors: Buffer::new(gpu, "partial tile colours", 0)?,
            partial_depths: Buffer::new(gpu, "partial tile depths", 0)?,
        })
    }

    /// Has a warm-up compile all that a frame with this layout may need.
    pub(super) fn expect(&mut self, layout: Layout) {
        for linear_occluder in [false, layout.occluder_samples.is_some()] {
            for over_opaque in [false, true] {
                self.kernels.expect(Variant { layout, over_opaque, linear_occluder });
            }
        }
    }

    pub(super) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        projection: &Projection,
        lists: &Lists,
        &Frame { camera, grid, jobs, target, layout, over_opaque }: &Frame<'_>,
    ) -> Result<()> {
        let linear_occluder = target.occluder.is_some() && camera.is_orthographic();
        let variant = Variant { layout, over_opaque, linear_occluder };
        let kernels = self.kernels.get(variant)?;
        let [pieces, tiles] = [jobs.pieces, jobs.count].map(|jobs| jobs << (2 * grid.shift));
        let partial_pixels = pieces.saturating_mul(TILE * TILE);
        self.partial_colors.ensure_capacity(partial_pixels, Contents::Discard)?;
        if layout.depth {
            self.partial_depths.ensure_capacity(partial_pixels, Contents::Discard)?;
        }

        let (size, depth_terms) = (UVec2::from(camera.size()), camera.depth_terms());
        let mut args: Vec<Arg<'_>> = vec![
            ("jobs", lists.jobs()),
            ("totals", lists.totals()),
            ("partial_colors", &self.partial_colors),
            ("partial_depths", &self.partial_depths),
            ("color", target.color),
            ("background", &target.background),
            ("size", &size),
            ("shift", &grid.shift),
            ("pieces", &jobs.pieces),
        ];
        args.extend(target.depth.map(|depth| ("depth", depth as _)));
        let shared = args.len();
        args.extend([
            ("projected", projection.records() as _),
            ("entry_splats", lists.splats() as _),
        ]);
        if let Some(occluder) = target.occluder {
            args.extend([("occluder", occluder as _), ("depth_terms", &depth_terms as _)]);
        }
        kernels.blend.dispatch(batch, Size::tiles(tiles, 1), &args)?;
        kernels.merge.dispatch(batch, Size::tiles(pieces, 1), &args[..shared])
    }

    /// Gives back the partial pictures, until a frame needs them.
    pub(super) fn release(&mut self) -> Result<()> {
        self.partial_colors.set_capacity(0, Contents::Discard)?;
        self.partial_depths.set_capacity(0, Contents::Discard)
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.partial_colors.byte_len() + self.partial_depths.byte_len()
    }
}

impl Kernels {
    fn new(gpu: &Gpu, blend: Shader, variant: Variant) -> Result<Self> {
        let Variant { layout, over_opaque, linear_occluder } = variant;
        let shared = Shader::new("jobs.wgsl", include_str!("jobs.wgsl"))
            .include(&depth_output(layout.depth))
            .constant("TILE", TILE)
            .constant("EIGHT_BITS", layout.color.target_component_alignment() == Some(1))
            .constant("PIECES", Total::Pieces as u32)
            .constant("MIN_TRANSMITTANCE", MIN_TRANSMITTANCE)
            .read::<UVec4>("jobs")
            .read::<u32>("totals")
            .write::<Vec4>("partial_colors")
            .write::<f32>("partial_depths")
            .slot("color", StorageTexture::new(layout.color))
            .param::<Vec4>("background")
            .param::<UVec2>("size")
            .param::<u32>("shift")
            .param::<u32>("pieces");
        let kernel = |shader: Shader| Kernel::new(gpu, &shader.include(&shared));
        let blend = blend
            .source("round.wgsl", include_str!("round.wgsl"))
            .include(&occlusion(layout.occluder_samples, linear_occluder))
            .constant("OVER_OPAQUE", over_opaque)
            .constant("THREADS", THREADS)
            .read::<u32>("entry_splats")
            .workgroup_size([THREADS])
            .zero_workgroup_memory(false);
        let merge =
            Shader::new("merge tiles", include_str!("merge.wgsl")).workgroup_size([TILE, TILE]);
        Ok(Self { blend: kernel(blend)?, merge: kernel(merge)? })
    }
}

/// The way of making a round's masks that suits the device.
fn masks(gpu: &Gpu) -> Result<Shader> {
    if Tier::Auto.resolve(gpu)? != Tier::Subgroup {
        return Ok(Shader::new("masks_portable.wgsl", include_str!("masks_portable.wgsl")));
    }
    let lanes = gpu.info().subgroup_min_size.clamp(4, u32::BITS);
    let shader = Shader::new("masks_subgroup.wgsl", include_str!("masks_subgroup.wgsl"));
    Ok(shader.constant("LANES", lanes).constant("LANE_BITS", lanes.ilog2()).subgroups())
}

fn depth_output(wanted: bool) -> Shader {
    let body = if wanted { "textureStore(depth, at, vec4f(z));" } else { "" };
    let shader = Shader::new("depth", format!("fn write_depth(at: vec2u, z: f32) {{ {body} }}"))
        .constant("WRITES_DEPTH", wanted);
    if !wanted {
        return shader;
    }
    shader.slot("depth", StorageTexture::new(wgpu::TextureFormat::R32Float))
}

/// Declares `occluder_nearness`, which is one over the z of what the caller drew at a pixel.
fn occlusion(samples: Option<u32>, linear: bool) -> Shader {
    const DEPTH: &str = "(textureLoad(occluder, at, 0).x - params.depth_terms.x)";
    let value = match samples {
        Some(_) if linear => format!("params.depth_terms.y / {DEPTH}"),
        Some(_) => format!("{DEPTH} / params.depth_terms.y"),
        None => "0.0".to_owned(),
    };
    let wgsl = format!("fn occluder_nearness(at: vec2u) -> f32 {{ return {value}; }}");
    let shader = Shader::new("occluder", wgsl).constant("OCCLUDED", samples.is_some());
    let Some(samples) = samples else { return shader };
    let texture = Texture::new(wgpu::TextureSampleType::Float { filterable: false });
    shader.slot("occluder", texture.multisampled(samples > 1)).param::<Vec2>("depth_terms")
}
