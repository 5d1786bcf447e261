//! Blending the tile lists into pixels.

use glam::{UVec2, Vec2, Vec4};
use gpu_core::slot::{StorageTexture, Texture};
use gpu_core::{Arg, Batch, Buffer, Contents, Gpu, Kernel, Result, Shader, Size, Variants, wgpu};

use super::target::Layout;
use super::{Grid, Lists, TILE, TileTarget};
use crate::Camera;
use crate::project::Projection;

/// A thread blends two pixels, which share the work of finding and unpacking each splat.
const THREADS: u32 = TILE * TILE / 2;
/// A piece of a list is blended without knowing what hides it, so lists are not cut finer than this.
const MIN_SEGMENT: u32 = 4096;
/// The most tiles of partial pictures that follow cuts. With more entries, segments get longer.
const MAX_PIECES: u32 = 2048;
/// A pixel stops once less light than this passes, as in trainers.
const MIN_LIGHT: f32 = 1e-4;

pub(super) struct Frame<'a> {
    pub(super) camera: &'a Camera,
    pub(super) grid: Grid,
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
        let blend = projection.drawing_shader("blend tiles", include_str!("blend.wgsl"));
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
        &Frame { camera, grid, target, layout, over_opaque }: &Frame<'_>,
    ) -> Result<()> {
        let linear_occluder = target.occluder.is_some() && camera.is_orthographic();
        let variant = Variant { layout, over_opaque, linear_occluder };
        let kernels = self.kernels.get(variant)?;
        let cuts =
            (lists.capacity() / MIN_SEGMENT + 1).min((MAX_PIECES >> (2 * grid.shift)).max(1));
        let pieces = cuts << (2 * grid.shift);
        let partial_pixels = 2 * pieces * TILE * TILE;
        self.partial_colors.ensure_capacity(partial_pixels, Contents::Discard)?;
        if layout.depth {
            self.partial_depths.ensure_capacity(partial_pixels, Contents::Discard)?;
        }

        let (size, depth_terms) = (UVec2::from(camera.size()), camera.depth_terms());
        let mut args: Vec<Arg<'_>> = vec![
            ("starts", lists.starts()),
            ("entry_bins", lists.bins()),
            ("partial_colors", &self.partial_colors),
            ("partial_depths", &self.partial_depths),
            ("color", target.color),
            ("background", &target.background),
            ("size", &size),
            ("bins", &grid.bins),
            ("shift", &grid.shift),
            ("cuts", &cuts),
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
        kernels.blend.dispatch(
            batch,
            Size::tiles(pieces + grid.tiles.element_product(), 1),
            &args,
        )?;
        kernels.merge.dispatch(batch, Size::tiles(pieces, 1), &args[..shared])
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.partial_colors.byte_len() + self.partial_depths.byte_len()
    }
}

impl Kernels {
    fn new(gpu: &Gpu, blend: Shader, variant: Variant) -> Result<Self> {
        let Variant { layout, over_opaque, linear_occluder } = variant;
        let shared = Shader::new("segments.wgsl", include_str!("segments.wgsl"))
            .include(&depth_output(layout.depth))
            .constant("TILE", TILE)
            .constant("MIN_SEGMENT", MIN_SEGMENT)
            .constant("MIN_LIGHT", MIN_LIGHT)
            .read::<u32>("starts")
            .read::<u32>("entry_bins")
            .write::<Vec4>("partial_colors")
            .write::<f32>("partial_depths")
            .slot("color", StorageTexture::new(layout.color))
            .param::<Vec4>("background")
            .param::<UVec2>("size")
            .param::<UVec2>("bins")
            .param::<u32>("shift")
            .param::<u32>("cuts");
        let kernel = |shader: Shader| Kernel::new(gpu, &shader.include(&shared));
        let blend = blend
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
