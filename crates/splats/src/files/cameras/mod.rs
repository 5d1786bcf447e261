//! The cameras that a scene was captured or trained with.

mod colmap;
mod json;
mod nerfstudio;
mod trainer;
mod view;

use std::fs::File;
use std::path::{Path, PathBuf};

use glam::{DVec3, Mat3, Quat, Vec3};
use serde_json::Value;

use self::view::View;
use super::job::SizeLimit;
use super::{FileError, Result, text};
use crate::{Camera, Warning};

/// About half a million views.
const SIZE_LIMIT: SizeLimit = SizeLimit(256 << 20);
/// COLMAP lists every feature of every image: about 200 kB each.
const IMAGES_SIZE_LIMIT: SizeLimit = SizeLimit(8 << 30);
/// What a folder is searched for, in this order.
const IN_FOLDER: [&str; 8] = [
    "cameras.json",
    "transforms.json",
    "images.bin",
    "images.txt",
    "sparse/0/images.bin",
    "sparse/0/images.txt",
    "sparse/images.bin",
    "sparse/images.txt",
];

/// The views in a trainer's `cameras.json`, nerfstudio's `transforms.json` or a COLMAP model. There
/// is at least one. They are in the file's order, or COLMAP's in the order of their names.
///
/// They are in the scene file's own axes, so draw the scene with no transform.
///
/// ```
/// let json = r#"[{"img_name": "front", "width": 640, "height": 480, "fx": 600, "fy": 600,
///                 "position": [0, 0, -4], "rotation": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}]"#;
/// let cameras = splats::Cameras::from_bytes("cameras.json", json.as_bytes())?;
/// assert_eq!(cameras.views()[0].size(), [640, 480]);
/// # Ok::<(), splats::FileError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Cameras {
    views: Vec<Camera>,
    /// The camera positions in the file's full precision, for `with_origin`.
    positions: Vec<DVec3>,
    names: Vec<String>,
    warnings: Vec<Warning>,
}

impl Cameras {
    /// Reads a JSON file, any file of a COLMAP model, or a folder that holds one of these. A
    /// `dataparser_transforms.json` beside a `transforms.json` is applied to it.
    ///
    /// A browser has no files: use [`Self::from_bytes`] or [`Self::from_colmap`] there.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is damaged or is too large; if a folder holds no cameras file; or
    /// if there is no view, or one is not a valid pinhole camera.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = find_file(path.as_ref())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(("cameras" | "images" | "points3D", kind @ ("bin" | "txt"))) =
            name.split_once('.')
            && !(name == "cameras.txt" && is_json(&path))
        {
            let [cameras, images] =
                ["cameras", "images"].map(|stem| path.with_file_name(format!("{stem}.{kind}")));
            let views = colmap::views([
                (&cameras.to_string_lossy(), &read(&cameras, SIZE_LIMIT)?),
                (&images.to_string_lossy(), &read(&images, IMAGES_SIZE_LIMIT)?),
            ])?;
            return Self::new(views).map_err(|error| error.within(images.display()));
        }
        let dataparser = || {
            let path = path.with_file_name(nerfstudio::DATAPARSER);
            path.exists().then(|| read(&path, SIZE_LIMIT)).transpose()
        };
        Self::parse(&read(&path, SIZE_LIMIT)?, dataparser).map_err(|e| e.within(path.display()))
    }

    /// Reads a JSON file that is in memory. `name` goes in errors.
    ///
    /// # Errors
    ///
    /// If the JSON is damaged, too large or not a cameras file; or if it has no view, or one that
    /// is not a valid pinhole camera.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes, || Ok(None)).map_err(|error| error.within(name))
    }

    /// Reads the `cameras` and `images` files of a COLMAP model, as text or binary, from memory.
    ///
    /// # Errors
    ///
    /// If either is damaged, or an image names a camera that is not there.
    pub fn from_colmap(cameras: &[u8], images: &[u8]) -> Result<Self> {
        Self::new(colmap::views([("cameras", cameras), ("images", images)])?)
    }

    /// The same views, for a scene with this [origin](crate::Scene::origin). No digits are lost on
    /// the way from the file.
    #[must_use]
    pub fn with_origin(mut self, origin: DVec3) -> Self {
        for (view, position) in self.views.iter_mut().zip(&self.positions) {
            *view = view.with_pose((position - origin).as_vec3(), view.rotation());
        }
        self
    }

    /// The camera of each view.
    pub fn views(&self) -> &[Camera] {
        &self.views
    }

    /// The name of each view's image, or an empty string where it has none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What was ignored in the file, such as lens distortion. Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A camera on a smooth path through the views, from the first at 0 to the last at 1. It has
    /// the first view's picture size.
    pub fn glide(&self, fraction: f32) -> Camera {
        let last = self.views.len() - 1;
        let along = fraction.clamp(0.0, 1.0) * last as f32;
        #[expect(clippy::cast_possible_truncation, reason = "rounding down finds the segment")]
        let segment = along as usize;
        let t = along - segment as f32;
        let size = self.views[0].size();
        let [before, from, to, after] =
            [segment.saturating_sub(1), segment, segment + 1, segment + 2]
                .map(|index| self.views[index.min(last)].with_size(size));

        // A Catmull-Rom spline, as a cubic Bézier curve.
        let (start, end) = (from.position(), to.position());
        let leaving = start + (end - before.position()) / 6.0;
        let arriving = end - (after.position() - start) / 6.0;
        let bend = |a: Vec3, b: Vec3, c: Vec3| a.lerp(b, t).lerp(b.lerp(c, t), t);
        let position = bend(start, leaving, arriving).lerp(bend(leaving, arriving, end), t);

        let turn = |camera: Camera| Quat::from_mat3(&camera.rotation()).normalize();
        let rotation = Mat3::from_quat(turn(from).slerp(turn(to), t));
        Camera::new(size, from.focal().lerp(to.focal(), t), position, rotation)
            .with_principal_point(from.principal_point().lerp(to.principal_point(), t))
    }

    fn new(views: Vec<View>) -> Result<Self> {
        if views.is_empty() {
            return Err(FileError::invalid("it lists no cameras"));
        }
        let camera = |(index, view): (usize, &View)| {
            view.camera().map_err(|error| error.within(format_args!("view {index}")))
        };
        let is_distorted = views.iter().any(|view| view.lens.is_distorted);
        Ok(Self {
            views: views.iter().enumerate().map(camera).collect::<Result<_>>()?,
            positions: views.iter().map(|view| view.position).collect(),
            names: views.into_iter().map(|view| view.name).collect(),
            warnings: is_distorted.then_some(Warning::LensDistortion).into_iter().collect(),
        })
    }

    fn parse(bytes: &[u8], dataparser: impl FnOnce() -> Result<Option<Vec<u8>>>) -> Result<Self> {
        SIZE_LIMIT.check("its contents", bytes.len() as u64)?;
        let start = text::to_utf8(&bytes[..bytes.len().min(1024)]);
        let entries = match start.trim_ascii_start().first() {
            None => return Err(FileError::truncated("it is empty")),
            Some(b'[') => text::parse_json(bytes)?,
            Some(b'{') => vec![text::parse_json::<Value>(bytes)?],
            Some(_) => {
                let start = text::quote(String::from_utf8_lossy(&start).trim_start());
                let message = format!("this is not a cameras file: {start} is not a JSON list");
                return Err(FileError::foreign(message));
            }
        };
        Self::new(match &entries[..] {
            [file] if file.get("frames").is_some() => {
                nerfstudio::views(file, dataparser()?.as_deref())?
            }
            entries => json::each_view(entries, trainer::view)?,
        })
    }
}

/// `path`, or if that is a folder, the cameras file in it.
fn find_file(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    IN_FOLDER.iter().map(|name| path.join(name)).find(|file| file.is_file()).ok_or_else(|| {
        let message = "this folder has no cameras.json, no transforms.json, and no COLMAP model \
                       (images.bin or images.txt, here or in sparse/0)";
        FileError::foreign(message).within(path.display())
    })
}

/// A trainer's JSON is read under any name, even `cameras.txt`.
fn is_json(path: &Path) -> bool {
    read(path, SIZE_LIMIT)
        .is_ok_and(|bytes| matches!(text::to_utf8(&bytes).trim_ascii_start(), [b'[' | b'{', ..]))
}

fn read(path: &Path, limit: SizeLimit) -> Result<Vec<u8>> {
    let bytes = File::open(path).map_err(Into::into).and_then(|file| limit.read_all(file));
    bytes.map_err(|error| error.within(path.display()))
}
