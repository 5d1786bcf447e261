//! The flags of `resident splats`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use glam::Vec4;
use splats::{Axes, RenderOptions, Scene, SceneReader, SortBits, SortBy, StreamOptions};

use super::camera_flags::CameraFlags;
use super::edits::Edits;
use super::values::{background, positive, size};
use crate::scenes::splats::{Model, Renderer, Style};

/// Over nine hours at 30 frames a second.
const MOST_FRAMES: u64 = 1_000_000;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// PLY, .splat, SPZ, SOG or glTF files, or a streamed SOG's lod-meta.json, shown together.
    /// Without any, a generated scene.
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Write a picture, a folder of numbered pictures, or the splats as .ply, .compressed.ply,
    /// .splat, .spz, .sog, .glb or FOLDER/lod-meta.json, instead of opening a window.
    #[arg(long, value_name = "F.png|FOLDER|SPLATS")]
    pub(super) out: Option<PathBuf>,
    /// A trainer's cameras.json, nerfstudio's transforms.json or a COLMAP model's folder, in the
    /// axes of the first scene. If --out is a folder, it gets all the views.
    #[arg(long, value_name = "F.json|FOLDER")]
    pub(super) cameras: Option<PathBuf>,
    /// Render only this view of the cameras file, counting from 0.
    #[arg(long, value_name = "N", requires = "cameras", conflicts_with = "frames")]
    pub(super) view: Option<usize>,
    /// Glide through the cameras' views in this many pictures, or without cameras circle the scene.
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_FRAMES))]
    pub(super) frames: Option<usize>,
    /// The picture's size in pixels. A camera keeps its vertical field of view.
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub(super) size: Option<[u32; 2]>,
    /// black (the default), white, transparent, or a hex colour such as 87ceeb.
    #[arg(long, value_name = "COLOR", value_parser = background)]
    background: Option<Vec4>,
    /// Also write depth as a 16-bit picture; if --out is a folder, into this folder.
    #[arg(long, value_name = "F.png|FOLDER")]
    pub(super) depth: Option<PathBuf>,
    /// Depth values for each unit of the scene. The default fits the scene, and is printed.
    #[arg(long, value_name = "N", requires = "depth", value_parser = positive)]
    pub(super) depth_scale: Option<f32>,
    /// How splats are blended: tiles, except in a window on a software adapter.
    #[arg(long, value_enum)]
    pub(super) renderer: Option<Renderer>,
    /// Draw at most this many splats in a frame, merging those that show least. By default a
    /// picture has all, and a window as many as hold its frame rate.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) budget: Option<u32>,
    /// The most GPU memory for scenes that are streamed or drawn under a budget.
    #[arg(long, value_name = "BYTES", default_value_t = StreamOptions::default().pool_bytes)]
    pool: u64,
    /// Where the files' x, y and z point, if they come up the wrong way: RDF (y down), RUB (y up),
    /// RFU (z up) and so on.
    #[arg(long)]
    pub(super) axes: Option<Axes>,
    /// Write the splats in these axes. By default plain PLY keeps the first file's, and the other
    /// formats have their own.
    #[arg(long, value_name = "AXES")]
    pub(super) to_axes: Option<Axes>,
    /// Leave out view-dependent colour above this degree.
    #[arg(long, value_name = "N", default_value_t = Scene::MAX_SH_DEGREE, value_parser = clap::value_parser!(u32).range(..=i64::from(Scene::MAX_SH_DEGREE)))]
    pub(super) sh_degree: u32,
    /// The width of the sort's keys.
    #[arg(long, value_name = "BITS", default_value = "24", value_parser = sort_bits())]
    sort_bits: SortBits,
    /// Sort by distance from the camera, not along its axis as trainers do.
    #[arg(long)]
    sort_by_distance: bool,
    /// Sort along the camera's axis, even if a file asks for distance.
    #[arg(long, conflicts_with = "sort_by_distance")]
    sort_by_z: bool,
    /// Refuse a file whose splats would take more memory than this.
    #[arg(long, value_name = "BYTES", default_value_t = SceneReader::DEFAULT_SIZE_LIMIT)]
    pub(super) size_limit: u64,
    #[command(flatten)]
    pub(super) edits: Edits,
    #[command(flatten)]
    pub(super) camera_flags: CameraFlags,
}

impl Args {
    pub(super) fn pool(&self) -> StreamOptions {
        StreamOptions::default().pool_bytes(self.pool).max_sh_degree(self.sh_degree)
    }

    pub(super) fn style(&self, models: &[Model]) -> Style {
        let asks = |model: &Model| model.scene.sort_by() == SortBy::Distance;
        let is_asked = !self.sort_by_z && models.iter().any(asks);
        let sort_by = if self.sort_by_distance || is_asked { SortBy::Distance } else { SortBy::Z };
        let options = RenderOptions::default().max_sh_degree(self.sh_degree).budget(self.budget);
        Style {
            renderer: self.renderer.unwrap_or_default(),
            options: options.sort_bits(self.sort_bits).sort_by(sort_by),
            background: self.background.unwrap_or(Style::default().background),
            depth: self.depth.is_some(),
        }
    }

    /// The first flag given that applies only to pictures, for a usage error to name.
    pub(super) fn picture_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--cameras", self.cameras.is_some()),
            ("--frames", self.frames.is_some()),
            ("--size", self.size.is_some()),
            ("--background", self.background.is_some()),
            ("--budget", self.budget.is_some()),
            ("--depth", self.depth.is_some()),
        ];
        flags
            .into_iter()
            .find_map(|(flag, given)| given.then_some(flag))
            .or(self.camera_flags.flag())
    }
}

fn sort_bits() -> impl TypedValueParser<Value = SortBits> {
    PossibleValuesParser::new(["16", "24", "32"]).map(|bits| match bits.as_str() {
        "16" => SortBits::Sixteen,
        "24" => SortBits::TwentyFour,
        _ => SortBits::ThirtyTwo,
    })
}
