//! COLMAP's sparse models. The file `cameras` holds the intrinsics, and `images` the poses.

use std::collections::HashMap;
use std::str::FromStr;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::view::{Lens, View};
use crate::files::{FileError, Result, text};

/// A camera model's parameters are its focal lengths, the principal point, and its distortion.
struct Model {
    name: &'static str,
    focal_lengths: usize,
    parameters: usize,
}

/// Indexed by the model's id in binary files. The next id, `EQUIRECTANGULAR`, is unsupported
/// because it has no focal length.
const MODELS: [Model; 17] = {
    const fn model(name: &'static str, focal_lengths: usize, parameters: usize) -> Model {
        Model { name, focal_lengths, parameters }
    }
    [
        model("SIMPLE_PINHOLE", 1, 3),
        model("PINHOLE", 2, 4),
        model("SIMPLE_RADIAL", 1, 4),
        model("RADIAL", 1, 5),
        model("OPENCV", 2, 8),
        model("OPENCV_FISHEYE", 2, 8),
        model("FULL_OPENCV", 2, 12),
        model("FOV", 2, 5),
        model("SIMPLE_RADIAL_FISHEYE", 1, 4),
        model("RADIAL_FISHEYE", 1, 5),
        model("THIN_PRISM_FISHEYE", 2, 12),
        model("RAD_TAN_THIN_PRISM_FISHEYE", 2, 16),
        model("SIMPLE_DIVISION", 1, 4),
        model("DIVISION", 2, 5),
        model("SIMPLE_FISHEYE", 1, 3),
        model("FISHEYE", 2, 4),
        model("EUCM", 2, 6),
    ]
};

/// The size of a 2D feature in a binary file: x, y, and the id of its 3D point.
const FEATURE_BYTES: u64 = 24;

struct Image {
    name: String,
    camera: u32,
    /// From the world to the camera: a quaternion w x y z, and a translation.
    pose: [f64; 7],
}

/// Joins the two files into views. Each file is given as its name, for errors, and its bytes.
pub(super) fn views(
    [(cameras_name, cameras), (images_name, images)]: [(&str, &[u8]); 2],
) -> Result<Vec<View>> {
    let lenses =
        if is_binary(cameras) { records(cameras, binary_lens) } else { text_lenses(cameras) };
    let lenses: HashMap<_, _> = lenses.map_err(|e| e.within(cameras_name))?.into_iter().collect();
    let images =
        if is_binary(images) { records(images, binary_image) } else { text_images(images) };
    let mut images = images.map_err(|error| error.within(images_name))?;
    images.sort_by(|a, b| a.name.cmp(&b.name));
    let view = |Image { name, camera, pose: [w, x, y, z, translation @ ..] }| {
        let Some(&lens) = lenses.get(&camera) else {
            let message = format!("it lacks camera {camera}, which took {}", text::quote(&name));
            return Err(FileError::invalid(message).within(cameras_name));
        };
        let rotation = DMat3::from_quat(DQuat::from_xyzw(x, y, z, w).normalize()).transpose();
        Ok(View { name, lens, rotation, position: -(rotation * DVec3::from(translation)) })
    };
    images.into_iter().map(view).collect()
}

impl Model {
    fn lens(&self, size: [u32; 2], parameters: &[f64]) -> Lens {
        let (focal, rest) = parameters.split_at(self.focal_lengths);
        Lens {
            size,
            focal: DVec2::new(focal[0], focal[focal.len() - 1]),
            principal_point: Some(DVec2::from_slice(rest)),
            is_distorted: self.name.contains("FISHEYE") || rest[2..].iter().any(|&k| k != 0.0),
        }
    }
}

/// A binary file starts with a count of 64 bits, whose high half is zero.
fn is_binary(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(&[0; 4])
}

/// A cursor over the unread bytes of a binary file.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, len: u64) -> Result<&'a [u8]> {
        let bytes = usize::try_from(len).ok().and_then(|len| self.0.split_off(..len));
        bytes.ok_or_else(|| FileError::truncated("it ends before its last record"))
    }

    fn next<const N: usize, T>(&mut self, decode: fn([u8; N]) -> T) -> Result<T> {
        Ok(decode(self.bytes(N as u64)?.try_into().expect("N bytes were taken")))
    }

    fn floats(&mut self, count: usize) -> Result<Vec<f64>> {
        (0..count).map(|_| self.next(f64::from_le_bytes)).collect()
    }
}

fn records<T>(bytes: &[u8], record: fn(&mut Fields) -> Result<T>) -> Result<Vec<T>> {
    let mut fields = Fields(bytes);
    (0..fields.next(u64::from_le_bytes)?).map(|_| record(&mut fields)).collect()
}

fn binary_lens(fields: &mut Fields) -> Result<(u32, Lens)> {
    let (id, number) = (fields.next(u32::from_le_bytes)?, fields.next(u32::from_le_bytes)?);
    let model = MODELS.get(number as usize).ok_or_else(|| unknown_model(number))?;
    let mut side = || {
        let side = fields.next(u64::from_le_bytes)?;
        u32::try_from(side)
            .map_err(|_| FileError::invalid(format_args!("a side has {side} pixels")))
    };
    let size = [side()?, side()?];
    Ok((id, model.lens(size, &fields.floats(model.parameters)?)))
}

fn binary_image(fields: &mut Fields) -> Result<Image> {
    let _id = fields.next(u32::from_le_bytes)?;
    let pose = fields.floats(7)?.try_into().expect("seven were taken");
    let camera = fields.next(u32::from_le_bytes)?;
    let name_len = fields.0.iter().take_while(|&&byte| byte != 0).count();
    let name =
        String::from_utf8_lossy(&fields.bytes(name_len as u64 + 1)?[..name_len]).into_owned();
    let features = fields.next(u64::from_le_bytes)?;
    fields.bytes(features.saturating_mul(FEATURE_BYTES))?;
    Ok(Image { name, camera, pose })
}

fn unknown_model(model: impl std::fmt::Display) -> FileError {
    FileError::unsupported(format_args!("the camera model {model} is not supported"))
}

/// Calls `parse` with the words of each line that is neither blank nor a comment.
fn lines<T>(bytes: &[u8], mut parse: impl FnMut(&[&str]) -> Result<Option<T>>) -> Result<Vec<T>> {
    let bytes = text::to_utf8(bytes);
    let text = String::from_utf8_lossy(&bytes);
    let parse_line = |(number, line): (usize, &str)| {
        let words: Vec<_> = line.split_whitespace().collect();
        words.first().filter(|word| !word.starts_with('#'))?;
        parse(&words).map_err(|error| error.within(format_args!("line {number}"))).transpose()
    };
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(line_end)).filter_map(parse_line).collect()
}

fn parse<T: FromStr>(word: &str, what: &str) -> Result<T> {
    word.parse()
        .map_err(|_| FileError::invalid(format_args!("{} is not {what}", text::quote(word))))
}

fn parse_floats(words: &[&str]) -> Result<Vec<f64>> {
    words.iter().map(|word| parse(word, "a number")).collect()
}

fn text_lenses(bytes: &[u8]) -> Result<Vec<(u32, Lens)>> {
    lines(bytes, |words| {
        let [id, name, width, height, parameters @ ..] = words else {
            return Err(FileError::invalid("expected CAMERA_ID MODEL WIDTH HEIGHT PARAMS"));
        };
        let model = MODELS.iter().find(|model| model.name.eq_ignore_ascii_case(name));
        let model = model.ok_or_else(|| unknown_model(text::quote(name)))?;
        if parameters.len() != model.parameters {
            let (needed, found) = (model.parameters, parameters.len());
            return Err(FileError::invalid(format_args!(
                "{name} has {needed} parameters, not {found}"
            )));
        }
        let size = [parse(width, "a width in pixels")?, parse(height, "a height in pixels")?];
        Ok(Some((parse(id, "a camera's number")?, model.lens(size, &parse_floats(parameters)?))))
    })
}

/// Each image's line is followed by one of features, which may be blank or have been left out.
fn text_images(bytes: &[u8]) -> Result<Vec<Image>> {
    let mut follows_image = false;
    lines(bytes, |words| {
        // Features are triples of numbers. An image's line can look the same up to its name, which
        // is the tenth word, so checking four triples tells them apart.
        let is_features =
            words.len() % 3 == 0 && words.iter().take(12).all(|w| w.parse::<f64>().is_ok());
        if std::mem::take(&mut follows_image) && is_features {
            return Ok(None);
        }
        let Some((&[_id, ref pose @ .., camera], name @ [_, ..])) = words.split_first_chunk::<9>()
        else {
            return Err(FileError::invalid(
                "expected IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME",
            ));
        };
        follows_image = true;
        let pose = parse_floats(pose)?.try_into().expect("there are seven words");
        Ok(Some(Image { name: name.join(" "), camera: parse(camera, "a camera's number")?, pose }))
    })
}
