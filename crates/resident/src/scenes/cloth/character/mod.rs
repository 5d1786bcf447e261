//! The generated character: a mannequin that walks, in a skirt and a cape.

mod figure;
mod loft;

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use cloth::{Pattern, PatternOptions};
use glam::{FloatExt, Vec3};

use super::subject::{Piece, Subject};
use super::{Body, look};
use crate::scenes::orbit::Orbit;
pub(super) use figure::Figure;
use loft::{rings, spaced, triangles};

/// The shape of a garment on the standing figure.
struct GarmentShape {
    name: &'static str,
    outline: &'static [[f32; 5]],
    /// The number of vertices around the garment and down it, for each unit of resolution.
    density: [f32; 2],
    /// The number of pleats around the hem.
    pleats: f32,
    /// The metres from the top that are pinned.
    pinned_length: f32,
    /// If it is open in front: how far it reaches each way from the spine at the top and at the
    /// hem, in radians.
    opening: Option<[f32; 2]>,
}

const SKIRT: GarmentShape = GarmentShape {
    name: "skirt",
    outline: &[
        [0.0, 1.11, 0.005, 0.127, 0.098],
        [0.0, 1.06, 0.0, 0.142, 0.108],
        [0.0, 0.95, -0.005, 0.205, 0.155],
        [0.0, 0.76, 0.0, 0.255, 0.25],
        [0.0, 0.46, 0.0, 0.39, 0.37],
    ],
    density: [2.5, 0.8],
    pleats: 10.0,
    pinned_length: 0.06,
    opening: None,
};
const CAPE: GarmentShape = GarmentShape {
    name: "cape",
    outline: &[
        [0.0, 1.5, -0.008, 0.066, 0.064],
        [0.0, 1.47, -0.01, 0.16, 0.085],
        [0.0, 1.435, -0.01, 0.265, 0.12],
        [0.0, 1.1, -0.01, 0.38, 0.31],
        [0.0, 0.52, -0.01, 0.6, 0.56],
    ],
    density: [1.3, 1.3],
    pleats: 5.0,
    pinned_length: 0.1,
    opening: Some([2.3, 1.15]),
};

impl GarmentShape {
    fn piece(&self, resolution: u32) -> Result<Piece> {
        #[expect(clippy::cast_possible_truncation, reason = "it is a small count")]
        let [columns, rows] =
            self.density.map(|density| 2 * (density * resolution as f32 / 2.0).ceil() as u32 + 2);
        let rings = spaced(&rings(self.outline, 2), rows);
        let length = rings[0].1;
        let (mut positions, mut warp) = (Vec::new(), Vec::new());
        for (ring, from_hem) in rings {
            let down = 1.0 - from_hem / length;
            for column in 0..columns {
                let across = column as f32 / (columns - u32::from(self.opening.is_some())) as f32;
                let angle = self.opening.map_or(TAU * across, |[top, hem]| {
                    PI + (2.0 * across - 1.0) * hem.lerp(top, (-5.0 * down).exp())
                });
                let pleat = 0.14 * down * (TAU * self.pleats * across).cos();
                positions.push(ring.centre.lerp(ring.at(angle), 1.0 + pleat));
                warp.push(from_hem);
            }
        }
        let indices: Vec<_> = triangles(columns, rows, self.opening.is_none()).collect();
        let pins =
            (0..).zip(&warp).filter(|(_, from_hem)| length - **from_hem <= self.pinned_length);
        let options = PatternOptions::default().pins(pins.map(|(vertex, _)| vertex));
        let pattern = Pattern::mesh(&positions, &indices, &options)?;
        Ok(Piece { warp, trim: Some(look::TRIM), ..Piece::new(self.name, pattern, length, true) })
    }
}

/// The garments have about `resolution` vertices to the metre.
pub(super) fn subject(resolution: u32) -> Result<Subject> {
    let (figure, mesh) = Figure::new(if resolution < 20 { 1 } else { 2 });
    let pieces = vec![SKIRT.piece(resolution)?, CAPE.piece(resolution)?];
    let orbit =
        Orbit { yaw: 0.95, pitch: 0.14, ..Orbit::framing(Vec3::new(0.0, 0.86, -0.16), 1.05) };
    Ok(Subject {
        body: Some(Body::walking(figure, mesh)?.into()),
        layered: true,
        wind: 1.4,
        downwind: Vec3::NEG_Z,
        width: 0.6,
        ..Subject::new(pieces, orbit, 0.0)
    })
}
