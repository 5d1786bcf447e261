//! Writing GLB: one primitive of points, whose attributes are floats.

use std::io::Write;

use glam::{DVec3, Vec3, Vec4};
use serde_json::{Map, Value, json};

use super::extension::{BY_DISTANCE, ELLIPSE, SPLATTING, SRGB};
use super::primitive::sh_name;
use crate::files::encode::{dc_from_color, write_rows, xyzw};
use crate::files::losses::Losses;
use crate::files::{FileError, Result};
use crate::{Scene, SortBy};

/// The extension has no higher band.
const MAX_SH_DEGREE: u32 = 3;
// glTF's codes for a component type, a buffer view's target and a primitive's mode.
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const POINTS: u32 = 0;

#[derive(Clone, Copy)]
enum Attribute {
    Position,
    Rotation,
    Scale,
    Opacity,
    Dc,
    Sh { degree: u32, coefficient: u32 },
}

pub(in crate::files) fn write(
    scene: &Scene,
    out: &mut dyn Write,
    losses: &mut Losses,
) -> Result<()> {
    use Attribute::{Dc, Opacity, Position, Rotation, Scale, Sh};

    let bands = 1..=losses.keep_bands(MAX_SH_DEGREE);
    losses.drop_antialiasing();
    losses.clamp_opacities(1.0);
    let sh = bands
        .flat_map(|degree| (0..=2 * degree).map(move |coefficient| Sh { degree, coefficient }));
    let attributes: Vec<_> =
        [Position, Rotation, Scale, Opacity, Dc].into_iter().chain(sh).collect();

    let data_len = attributes.iter().map(|attribute| attribute.byte_len(scene)).sum();
    let mut json = document(scene, &attributes, data_len).to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = |len: u64| {
        let too_long =
            |_| FileError::unrepresentable("a GLB holds 4 GiB at most; decimate the scene");
        u32::try_from(len).map(u32::to_le_bytes).map_err(too_long)
    };
    let json_len = json.len() as u64;
    // The file's header has three words, and each chunk's two.
    let whole = length(4 * (3 + 2 + 2) + json_len + data_len)?;
    out.write_all(
        [*b"glTF", 2u32.to_le_bytes(), whole, length(json_len)?, *b"JSON"].as_flattened(),
    )?;
    out.write_all(&json)?;
    out.write_all([length(data_len)?, *b"BIN\0"].as_flattened())?;
    for attribute in attributes {
        write_rows(out, scene.len(), 4 * attribute.width(), |index, row| {
            let values = attribute.value(scene, index).to_array();
            for (bytes, value) in row.as_chunks_mut().0.iter_mut().zip(values) {
                *bytes = value.to_le_bytes();
            }
        })?;
    }
    Ok(())
}

fn document(scene: &Scene, attributes: &[Attribute], data_len: u64) -> Value {
    let (mut views, mut accessors, mut names) = (Vec::new(), Vec::new(), Map::new());
    let mut offset = 0;
    for (index, attribute) in attributes.iter().enumerate() {
        let len = attribute.byte_len(scene);
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][attribute.width() - 1];
        views.push(
            json!({"buffer": 0, "byteOffset": offset, "byteLength": len, "target": ARRAY_BUFFER}),
        );
        accessors.push(json!({"bufferView": index, "componentType": FLOAT, "count": scene.len(), "type": shape}));
        names.insert(attribute.name(), index.into());
        offset += len;
    }
    let centers = scene.splats().iter().map(|splat| splat.center);
    accessors[0]["min"] = json!(centers.clone().fold(Vec3::MAX, Vec3::min).to_array());
    accessors[0]["max"] = json!(centers.fold(Vec3::MIN, Vec3::max).to_array());

    let mut splatting = json!({"kernel": ELLIPSE, "colorSpace": SRGB});
    if scene.sort_by() == SortBy::Distance {
        splatting["sortingMethod"] = BY_DISTANCE.into();
    }
    let mut node = json!({"mesh": 0});
    if scene.origin() != DVec3::ZERO {
        node["translation"] = json!(scene.origin().to_array());
    }
    json!({
        "asset": {"version": "2.0", "generator": concat!("splats ", env!("CARGO_PKG_VERSION"))},
        "extensionsUsed": [SPLATTING],
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [node],
        "meshes": [{"primitives": [
            {"mode": POINTS, "attributes": names, "extensions": {SPLATTING: splatting}}
        ]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": data_len}],
    })
}

impl Attribute {
    fn name(self) -> String {
        let name = match self {
            Self::Position => return "POSITION".to_owned(),
            Self::Rotation => "ROTATION",
            Self::Scale => "SCALE",
            Self::Opacity => "OPACITY",
            Self::Dc => &sh_name(0, 0),
            Self::Sh { degree, coefficient } => &sh_name(degree, coefficient),
        };
        format!("{SPLATTING}:{name}")
    }

    /// The number of floats that each splat has in this attribute.
    fn width(self) -> usize {
        match self {
            Self::Opacity => 1,
            Self::Rotation => 4,
            _ => 3,
        }
    }

    fn byte_len(self, scene: &Scene) -> u64 {
        4 * self.width() as u64 * scene.len() as u64
    }

    fn value(self, scene: &Scene, index: usize) -> Vec4 {
        let splat = &scene.splats()[index];
        match self {
            Self::Position => splat.center.extend(0.0),
            Self::Rotation => xyzw(splat).into(),
            Self::Scale => splat.scale.abs().extend(0.0),
            Self::Opacity => Vec4::splat(splat.opacity.clamp(0.0, 1.0)),
            Self::Dc => dc_from_color(splat.color).extend(0.0),
            Self::Sh { degree, coefficient } => {
                scene.sh(index)[(degree * degree - 1 + coefficient) as usize].extend(0.0)
            }
        }
    }
}
