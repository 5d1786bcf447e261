//! The `transforms.json` of nerfstudio and Instant NGP.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, UVec2};
use serde_json::Value;

use super::json::{each_view, number, numbers, optional_number, pixel_count};
use super::view::{Lens, View};
use crate::files::{FileError, Result, text};

/// Where nerfstudio records how it moved and scaled the cameras for training.
pub(super) const DATAPARSER: &str = "dataparser_transforms.json";

pub(super) fn views(file: &Value, dataparser: Option<&[u8]>) -> Result<Vec<View>> {
    let Some(frames) = file["frames"].as_array().filter(|frames| !frames.is_empty()) else {
        return Err(FileError::invalid("this NeRF transforms file has no list of `frames`"));
    };
    let training =
        dataparser.map(|json| training_frame(file, json).map_err(|e| e.within(DATAPARSER)));
    let (turn, scale) = training.transpose()?.unwrap_or((DAffine3::IDENTITY, 1.0));
    each_view(frames, |frame| {
        let pose = turn * matrix(frame, "transform_matrix")?;
        Ok(View {
            name: frame["file_path"].as_str().unwrap_or_default().to_owned(),
            lens: lens(file, frame)?,
            position: scale * pose.translation,
            // nerfstudio's cameras have y up and z back; ours have y down and z forward.
            rotation: pose.matrix3 * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)),
        })
    })
}

/// The rigid transform, and then the scale, from the file's world to the trained scene's.
fn training_frame(file: &Value, dataparser: &[u8]) -> Result<(DAffine3, f64)> {
    let dataparser: Value = text::parse_json(dataparser)?;
    let (mut turn, mut scale) = (matrix(&dataparser, "transform")?, number(&dataparser, "scale")?);
    // The dataparser's transform starts from COLMAP's world. The poses already include
    // `applied_transform` and `applied_scale`, so undo those first.
    if !file["applied_transform"].is_null() {
        turn *= matrix(file, "applied_transform")?.inverse();
    }
    scale /= optional_number(file, "applied_scale")?.unwrap_or(1.0);
    Ok((turn, scale))
}

/// Reads a row-major 3×4 or 4×4 matrix.
fn matrix(entry: &Value, key: &str) -> Result<DAffine3> {
    let mut rows = DMat4::IDENTITY.to_cols_array();
    match numbers::<12>(entry, key) {
        Ok(three) => rows[..12].copy_from_slice(&three),
        Err(_) => rows = numbers(entry, key)?,
    }
    Ok(DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose()))
}

/// A frame's intrinsics. Its own keys override those at the top of the file.
fn lens(file: &Value, frame: &Value) -> Result<Lens> {
    let owner = |key: &str| if frame[key].is_null() { file } else { frame };
    let optional = |key| optional_number(owner(key), key);
    if owner("w")["w"].is_null() {
        return Err(FileError::invalid("it has no picture size; add `w` and `h` to the file"));
    }
    let size = [pixel_count(owner("w"), "w")?, pixel_count(owner("h"), "h")?];
    let half = UVec2::from(size).as_dvec2() / 2.0;
    let focal = |length, angle, half: f64| -> Result<_> {
        Ok(optional(length)?.or(optional(angle)?.map(|angle| half / (angle / 2.0).tan())))
    };
    let Some(x) = focal("fl_x", "camera_angle_x", half.x)? else {
        return Err(FileError::invalid("it has neither `fl_x` nor `camera_angle_x`"));
    };
    let model = owner("camera_model")["camera_model"].as_str().unwrap_or("PINHOLE");
    let mut is_distorted =
        !matches!(&*model.trim().to_uppercase(), "" | "PINHOLE" | "SIMPLE_PINHOLE" | "OPENCV");
    for key in ["k1", "k2", "k3", "k4", "p1", "p2"] {
        is_distorted |= optional(key)?.is_some_and(|value| value != 0.0);
    }
    Ok(Lens {
        size,
        focal: DVec2::new(x, focal("fl_y", "camera_angle_y", half.y)?.unwrap_or(x)),
        principal_point: Some(DVec2::new(
            optional("cx")?.unwrap_or(half.x),
            optional("cy")?.unwrap_or(half.y),
        )),
        is_distorted,
    })
}
