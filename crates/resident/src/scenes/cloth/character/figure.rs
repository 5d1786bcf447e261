//! A mannequin that walks on the spot, facing +z with its feet at y = 0.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::loft::{rings, triangles};
use crate::mesh::{Measure, Mesh};

// Outlines from the top down, in metres, as `loft::rings` takes them. Limbs are the left ones.
const HEAD: &[[f32; 5]] = &[
    [0.0, 1.765, 0.005, 0.0, 0.0],
    [0.0, 1.765, 0.005, 0.05, 0.06],
    [0.0, 1.69, 0.005, 0.086, 0.104],
    [0.0, 1.6, 0.02, 0.07, 0.086],
    [0.0, 1.54, 0.045, 0.032, 0.036],
    [0.0, 1.54, 0.045, 0.0, 0.0],
];
const TORSO: &[[f32; 5]] = &[
    [0.0, 1.62, 0.0, 0.0, 0.0],
    [0.0, 1.6, 0.0, 0.04, 0.042],
    [0.0, 1.48, -0.01, 0.042, 0.045],
    [0.0, 1.435, -0.01, 0.19, 0.07],
    [0.0, 1.3, 0.012, 0.155, 0.122],
    [0.0, 1.1, 0.005, 0.102, 0.078],
    [0.0, 0.95, -0.01, 0.18, 0.118],
    [0.0, 0.85, 0.0, 0.12, 0.08],
    [0.0, 0.85, 0.0, 0.0, 0.0],
];
const ARM: &[[f32; 5]] = &[
    [0.165, 1.445, -0.01, 0.0, 0.0],
    [0.18, 1.435, -0.01, 0.05, 0.05],
    [0.215, 1.3, -0.01, 0.043, 0.046],
    [0.25, 1.15, -0.01, 0.029, 0.031],
    [0.268, 1.07, -0.005, 0.037, 0.037],
    [0.306, 0.9, 0.0, 0.016, 0.02],
    [0.32, 0.83, 0.0, 0.019, 0.044],
    [0.322, 0.74, 0.0, 0.01, 0.024],
    [0.322, 0.735, 0.0, 0.0, 0.0],
];
const LEG: &[[f32; 5]] = &[
    [0.08, 0.99, 0.0, 0.0, 0.0],
    [0.088, 0.92, 0.0, 0.086, 0.095],
    [0.088, 0.72, 0.005, 0.074, 0.08],
    [0.082, 0.54, 0.005, 0.048, 0.052],
    [0.08, 0.47, 0.0, 0.044, 0.046],
    [0.08, 0.35, -0.018, 0.056, 0.062],
    [0.076, 0.14, -0.012, 0.025, 0.028],
    [0.076, 0.075, -0.005, 0.03, 0.042],
    [0.08, 0.03, 0.05, 0.044, 0.125],
    [0.08, 0.0, 0.05, 0.042, 0.125],
    [0.08, 0.0, 0.05, 0.0, 0.0],
];

#[derive(Clone, Copy, Debug)]
enum Part {
    Trunk,
    /// A limb holds the sign of x on its side of the body.
    Arm(f32),
    Leg(f32),
}

#[derive(Debug)]
pub(crate) struct Figure {
    /// Each vertex's part, and its position in the standing pose.
    vertices: Vec<(Part, Vec3)>,
}

impl Figure {
    /// The period of the walk, which is two steps, in seconds.
    pub(crate) const STRIDE: f32 = 1.2;
    /// The walking speed, at which the floor slides back, in m/s.
    pub(crate) const SPEED: f32 = 1.1;

    /// The figure and its mesh. Each step of `smoothness`, from 1, makes four times the triangles.
    pub(super) fn new(smoothness: u32) -> (Self, Mesh) {
        let limbs = [1.0, -1.0]
            .into_iter()
            .flat_map(|side| [(ARM, Part::Arm(side), side), (LEG, Part::Leg(side), side)]);
        let (mut mesh, mut parts) = (Mesh::default(), Vec::new());
        for (outline, part, side) in
            [(HEAD, Part::Trunk, 1.0), (TORSO, Part::Trunk, 1.0)].into_iter().chain(limbs)
        {
            let columns = if matches!(part, Part::Trunk) { 7 } else { 4 } << smoothness;
            let (first, mut rows) = (mesh.vertex_count(), 0);
            for mut ring in rings(outline, smoothness) {
                ring.centre.x *= side;
                mesh.positions.extend(
                    (0..columns).map(|column| ring.at(TAU * column as f32 / columns as f32)),
                );
                rows += 1;
            }
            mesh.indices.extend(triangles(columns, rows, true).map(|index| first + index));
            parts.resize(mesh.positions.len(), part);
        }
        (Self { vertices: parts.into_iter().zip(mesh.positions.iter().copied()).collect() }, mesh)
    }

    /// The vertices, `amount` of the way from standing to the walk at `time`.
    pub(crate) fn posed(&self, time: f32, amount: f32) -> Vec<Vec3> {
        let phase = time / Self::STRIDE;
        let mut points: Vec<_> =
            self.vertices.iter().map(|&(part, rest)| pose(part, rest, phase, amount)).collect();
        // Stand the figure on its lower sole. A soft minimum passes from one foot to the other
        // without a jolt.
        const SOFTNESS: f32 = 0.008;
        let sole = |foot: f32| {
            let own = self
                .vertices
                .iter()
                .zip(&points)
                .filter(|((part, _), _)| matches!(part, Part::Leg(side) if *side == foot));
            own.map(|(_, point)| point.y).fold(f32::MAX, f32::min)
        };
        let lowest =
            -SOFTNESS * ((-sole(1.0) / SOFTNESS).exp() + (-sole(-1.0) / SOFTNESS).exp()).ln();
        points.iter_mut().for_each(|point| point.y -= amount * lowest);
        points
    }
}

/// Turns a vertex about each joint above it. The left heel strikes at `phase` 0, and again at 1.
fn pose(part: Part, rest: Vec3, phase: f32, amount: f32) -> Vec3 {
    // Rotates `point` about a joint at `height`. The rotation blends in over `reach` above and
    // below the joint, so that the skin bends smoothly.
    let bend = |point: Vec3, height: f32, reach: f32, turn: Vec3| {
        let below = (0.5 + (height - rest.y) / (2.0 * reach)).clamp(0.0, 1.0);
        let (pivot, share) = (Vec3::Y * height, below * below * (3.0 - 2.0 * below));
        pivot + Quat::from_scaled_axis(turn * share * amount) * (point - pivot)
    };
    let own_phase = |side: f32| phase + 0.25 * (1.0 - side);
    let swing = |phase: f32| (TAU * phase).cos();
    // A smooth peak of height 1 at `at`, once in each stride.
    let peak =
        |phase: f32, at: f32, width: f32| ((swing(phase - at) - 1.0) / (TAU * width).powi(2)).exp();
    let point = match part {
        Part::Trunk => rest,
        Part::Leg(side) => {
            let phase = own_phase(side);
            let ankle = 0.4 * peak(phase, 0.63, 0.07) - 0.14 * peak(phase, 0.42, 0.1);
            let knee = 0.04 + 0.22 * peak(phase, 0.14, 0.08) + 1.0 * peak(phase, 0.72, 0.11);
            let hip = -0.1 - 0.34 * swing(phase + 0.04);
            let joints = [(0.09, 0.04, ankle), (0.5, 0.07, knee), (0.92, 0.07, hip)];
            joints.into_iter().fold(rest, |point, (height, reach, angle)| {
                bend(point, height, reach, Vec3::X * angle)
            })
        }
        Part::Arm(side) => {
            let back = swing(own_phase(side));
            let forearm = bend(rest, 1.15, 0.05, Vec3::X * (0.2 * back - 0.45));
            bend(forearm, 1.41, 0.04, Vec3::X * 0.26 * back)
        }
    };
    // The hips turn with the leading leg, and the shoulders against it.
    let above_waist = match part {
        Part::Trunk => {
            ((rest.y - 1.0) / 0.35).clamp(0.0, 1.0) - 0.5 * ((rest.y - 1.47) / 0.07).clamp(0.0, 1.0)
        }
        Part::Arm(_) => 1.0,
        Part::Leg(_) => 0.0,
    };
    let twist = Quat::from_rotation_y(amount * 0.18 * (above_waist - 0.5) * swing(phase));
    let sway = Vec3::X * amount * 0.018 * (TAU * phase).sin() * rest.y.min(1.0);
    twist * point + sway
}

#[test]
fn the_walk_starts_from_standing_loops_and_keeps_a_foot_down() {
    let (figure, mesh) = Figure::new(1);
    let apart =
        |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert!(apart(&figure.posed(0.3, 0.0), &mesh.positions) < 1e-6);
    assert!(apart(&figure.posed(0.0, 1.0), &figure.posed(Figure::STRIDE, 1.0)) < 1e-5);
    assert!(apart(&figure.posed(0.0, 1.0), &figure.posed(Figure::STRIDE / 2.0, 1.0)) > 0.5);
    for frame in 0..24 {
        let heights = figure.posed(frame as f32 / 20.0, 1.0).into_iter().map(|point| point.y);
        assert!((-1e-5..0.006).contains(&heights.fold(f32::MAX, f32::min)));
    }
}
