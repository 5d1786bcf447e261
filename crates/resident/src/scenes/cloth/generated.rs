//! The generated cloth scenes, which need no file.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use cloth::{Pattern, PatternOptions};
use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use gpu_core::{Gpu, wgpu};

use super::subject::{Piece, Subject};
use super::{character, look};
use crate::scenes::orbit::Orbit;

/// The cloth of the curtain, in metres, before it is gathered.
const CURTAIN: Vec2 = Vec2::new(2.4, 2.0);
const PLEATS: f32 = 7.0;
/// How far the sides of a pleat turn from the rail, in radians.
const PLEAT_ANGLE: f32 = 0.95;
/// The side of each sheet in the pile, in metres.
const SCARF: f32 = 0.9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum SceneKind {
    /// A pleated curtain in gusts, against a sphere.
    #[default]
    Curtain,
    /// A figure that walks in a skirt and a cape.
    Character,
    /// Three scarves that fall on a sphere and on each other.
    Pile,
}

impl SceneKind {
    /// The default resolution, which this kind of adapter simulates at an interactive rate.
    pub(crate) fn usual_resolution(self, gpu: &Gpu) -> u32 {
        let [software, other, discrete] = match self {
            Self::Curtain => [52, 256, 708],
            Self::Character => [14, 40, 72],
            Self::Pile => [16, 44, 88],
        };
        match gpu.info().device_type {
            wgpu::DeviceType::Cpu => software,
            wgpu::DeviceType::DiscreteGpu => discrete,
            _ => other,
        }
    }

    /// The resolutions to step through on `gpu`. Each has twice the triangles of the last, up to
    /// four times the usual.
    pub(crate) fn stops(self, gpu: &Gpu) -> Vec<u32> {
        let stop = |step: i8| self.usual_resolution(gpu) as f32 * (f32::from(step) / 2.0).exp2();
        #[expect(clippy::cast_possible_truncation, reason = "it is a small count")]
        let stops = (-12..=2).map(|step| stop(step).round() as u32);
        stops.filter(|&stop| stop >= 10 && self.resolutions(gpu).contains(&stop)).collect()
    }

    fn resolutions(self, gpu: &Gpu) -> RangeInclusive<u32> {
        let side = cloth::Cloth::max_particles(gpu).isqrt();
        match self {
            Self::Curtain => 2..=side,
            Self::Character | Self::Pile => 2..=side / 4,
        }
    }

    /// `resolution` is the particles a side of a sheet, or to the metre of the character's garments.
    pub(crate) fn subject(self, gpu: &Gpu, resolution: u32) -> Result<Subject> {
        let (least, most) = self.resolutions(gpu).into_inner();
        ensure!(
            resolution >= least,
            "the resolution is {resolution}, but must be at least {least}"
        );
        ensure!(
            resolution <= most,
            "the resolution is {resolution}, past this device's limit of {most}"
        );
        match self {
            Self::Curtain => curtain(resolution),
            Self::Character => character::subject(resolution),
            Self::Pile => pile(resolution),
        }
    }
}

/// A square of particles, gathered into pleats along its top row, with a sphere in front.
fn curtain(resolution: u32) -> Result<Subject> {
    let options = PatternOptions::default().pins(0..resolution.min(1 << 16));
    let pattern = Pattern::sheet([resolution; 2], CURTAIN, &options)?;
    let mut rail = vec![Vec3::ZERO];
    let cells = (resolution - 1) as f32;
    for cell in 1..resolution {
        let along = (cell as f32 - 0.5) / cells;
        // Pleats of equal width look machine-made.
        let angle = PLEAT_ANGLE * (TAU * PLEATS * along + 0.9 * (11.0 * along).sin()).cos();
        let step = Vec3::new(angle.cos(), 0.0, angle.sin()) * CURTAIN.x / cells;
        rail.push(rail[rail.len() - 1] + step);
    }
    let middle = rail.iter().sum::<Vec3>() / resolution as f32;
    let pose = pattern.positions().zip(rail.iter().cycle());
    let pose = pose.map(|(flat, &point)| (point - middle).with_y(flat.y)).collect();
    let piece = Piece { trim: Some(look::TRIM), ..Piece::new("curtain", pattern, CURTAIN.y, true) };
    let orbit =
        Orbit { yaw: 0.55, pitch: 0.14, ..Orbit::framing(Vec3::new(0.07, -0.06, 0.05), 1.38) };
    let top = Vec3::Y * CURTAIN.y / 2.0;
    Ok(Subject {
        pose: Some(pose),
        rail: Some((top, 0.99)),
        sphere: Some((Vec3::new(0.3, -0.45, 0.36), 0.27)),
        wind: 1.1,
        wind_bounds: Some((top.with_y(0.4).with_z(0.85), 1.85)),
        width: 0.8,
        ..Subject::new(vec![piece], orbit, -top.y - 0.08)
    })
}

/// Three sheets above one another. They start nearly level, since at a slant they would glide away.
fn pile(resolution: u32) -> Result<Subject> {
    const BALL: f32 = 0.16;
    let pattern = Pattern::sheet([resolution; 2], Vec2::splat(SCARF), &PatternOptions::default())?;
    let starts = [
        ([0.03, 0.42, 0.03], 0.3, -1.52),
        ([-0.1, 0.6, 0.05], 1.1, -1.5),
        ([0.08, 0.8, -0.04], 2.6, -1.53),
    ];
    let pieces = (1..).zip(starts).map(|(number, (centre, yaw, tilt))| Piece {
        place: Affine3A::from_rotation_translation(
            Quat::from_euler(EulerRot::YXZ, yaw, tilt, 0.4),
            centre.into(),
        ),
        trim: Some(look::TRIM),
        ..Piece::new(&format!("scarf_{number}"), pattern.clone(), SCARF, false)
    });
    let orbit = Orbit { pitch: 0.5, ..Orbit::framing(Vec3::Y * 0.17, 0.66) };
    Ok(Subject {
        sphere: Some((Vec3::Y * BALL, BALL)),
        is_floor_solid: true,
        self_collision: true,
        ..Subject::new(pieces.collect(), orbit, 0.0)
    })
}
