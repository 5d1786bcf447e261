//! The `cameras.json` that trainers write beside a scene.

use std::fs::File;
use std::path::Path;

use glam::{Mat3, Quat, Vec2, Vec3};
use serde_json::Value;

use super::job::SizeLimit;
use super::{FileError, Result, text};
use crate::Camera;

/// About half a million views.
const SIZE_LIMIT: SizeLimit = SizeLimit(256 << 20);
/// Lets through a rotation that was typed with two decimals.
const ROTATION_TOLERANCE: f32 = 0.03;

/// The views in a trainer's `cameras.json`, in the file's order. There is at least one.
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
    names: Vec<String>,
}

impl Cameras {
    /// Reads a file. A browser has no files: use [`Self::from_bytes`] there.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let bytes =
            File::open(&path).map_err(Into::into).and_then(|file| SIZE_LIMIT.read_all(file));
        bytes.and_then(|bytes| Self::parse(&bytes)).map_err(|e| e.within(path.as_ref().display()))
    }

    /// Reads a file that is in memory. `name` goes in errors.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes).map_err(|error| error.within(name))
    }

    /// The camera of each view.
    pub fn views(&self) -> &[Camera] {
        &self.views
    }

    /// The `img_name` of each view, or an empty string where it has none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A camera on a smooth path through the views, from the first at 0 to the last at 1. It has
    /// the first view's picture size.
    pub fn glide(&self, fraction: f32) -> Camera {
        let last = self.views.len() - 1;
        let along = fraction.clamp(0.0, 1.0) * last as f32;
        #[expect(clippy::cast_possible_truncation, reason = "rounding down finds the leg")]
        let leg = along as usize;
        let t = along - leg as f32;
        let size = self.views[0].size();
        let [before, from, to, after] = [leg.saturating_sub(1), leg, leg + 1, leg + 2]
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

    fn parse(bytes: &[u8]) -> Result<Self> {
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
        match entries.first() {
            None => return Err(FileError::invalid("it lists no cameras")),
            Some(first) if first.get("frames").is_some() => {
                return Err(FileError::foreign(
                    "this is a NeRF transforms file, not the cameras.json that splat trainers write",
                ));
            }
            Some(_) => {}
        }
        let views = entries.iter().enumerate().map(|(index, entry)| {
            camera(entry).map_err(|error| error.within(format_args!("view {index}")))
        });
        let name = |entry: &Value| entry["img_name"].as_str().unwrap_or_default().to_owned();
        Ok(Self { views: views.collect::<Result<_>>()?, names: entries.iter().map(name).collect() })
    }
}

fn camera(entry: &Value) -> Result<Camera> {
    let scalar = |key| numbers(entry, key).map(|[value]| value);
    let size = [pixel_count(entry, "width")?, pixel_count(entry, "height")?];
    let focal = Vec2::new(scalar("fx")?, scalar("fy")?);
    let rotation = Mat3::from_cols_array(&numbers(entry, "rotation")?).transpose();
    let orthonormal =
        (rotation * rotation.transpose()).abs_diff_eq(Mat3::IDENTITY, ROTATION_TOLERANCE);
    if !orthonormal || rotation.determinant() < 0.0 {
        return Err(FileError::invalid("`rotation` scales, shears or mirrors"));
    }
    let mut camera = Camera::new(size, focal, numbers(entry, "position")?.into(), rotation);
    if !(entry["cx"].is_null() && entry["cy"].is_null()) {
        camera = camera.with_principal_point(Vec2::new(scalar("cx")?, scalar("cy")?));
    }
    camera.check().map_err(FileError::invalid)?;
    Ok(camera)
}

/// Python writes a size that has been divided as `640.0`.
fn pixel_count(entry: &Value, key: &str) -> Result<u32> {
    let [value] = numbers(entry, key)?;
    value.to_string().parse().map_err(|_| {
        FileError::invalid(format_args!(
            "`{key}` is {value}, which is not a whole number of pixels"
        ))
    })
}

/// The `N` numbers under `key`, however they are nested in arrays.
fn numbers<const N: usize>(entry: &Value, key: &str) -> Result<[f32; N]> {
    fn flatten(value: &Value) -> Option<Vec<f32>> {
        let text = match value {
            Value::Array(items) => {
                return Some(items.iter().map(flatten).collect::<Option<Vec<_>>>()?.concat());
            }
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        text.parse().ok().filter(|number: &f32| number.is_finite()).map(|number| vec![number])
    }
    let value =
        entry.get(key).ok_or_else(|| FileError::invalid(format_args!("it has no `{key}`")))?;
    flatten(value).and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        let wanted = if N == 1 { "a number".to_owned() } else { format!("{N} numbers") };
        let found = text::shorten(&value.to_string());
        FileError::invalid(format_args!("`{key}` is {found}, which is not {wanted}"))
    })
}
