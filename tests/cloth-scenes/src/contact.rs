//! Scenes in which cloth touches itself, colliders and bodies.

use std::f32::consts::TAU;

use cloth::glam::{Affine3A, Quat, Vec2, Vec3};
use cloth::gpu_core::Gpu;
use cloth::{
    BodyMesh, BodyOptions, Collider, Environment, Fabric, Pattern, PatternOptions, Result,
};

use crate::fabric::COTTON;
use crate::{FRAME, Kind, Scene, Strain, crossing_edges, level};

/// Positions, and three indices for each triangle.
pub type Mesh = (Vec<Vec3>, Vec<u32>);

/// Measurements of a scene's garments over a run.
#[derive(Debug)]
pub struct Watch {
    /// The most edges that crossed cloth in one frame.
    pub crossings: usize,
    /// Of the first garment, in every tenth frame.
    pub strain: Strain,
    /// The mean speed of the vertices in the last frame, in metres a second.
    pub final_speed: f32,
    /// After the last frame.
    pub positions: Vec<Vec3>,
}

impl Scene {
    /// Runs some frames, and counts the crossings after each.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn watch(&mut self, frames: u32) -> Result<Watch> {
        let strain = self.strain();
        let mut watch = Watch { crossings: 0, strain, final_speed: 0.0, positions: Vec::new() };
        for frame in 1..=frames {
            let positions = self.run(1)?;
            let surface = (&positions[..], self.cloth.topology().indices());
            watch.crossings = watch.crossings.max(crossing_edges(surface, surface).len());
            if frame % 10 == 0 {
                watch.strain.add(&positions);
            }
            let moves = positions.iter().zip(&watch.positions).map(|(to, from)| to.distance(*from));
            watch.final_speed = moves.sum::<f32>() / positions.len() as f32 / FRAME;
            watch.positions = positions;
        }
        Ok(watch)
    }
}

const FLOOR: fn() -> Collider = || Collider::plane(Vec3::ZERO, Vec3::Y);

/// A sheet with drag that falls into a pile. It starts upright and slightly tilted, with its centre
/// 0.7 m over a floor. Run 240 frames.
///
/// # Errors
/// If the device cannot hold it.
pub fn pile(gpu: &Gpu, kind: Kind, side: u32) -> Result<Scene> {
    let pattern = kind.rectangle([side; 2], Vec2::ONE, &PatternOptions::default())?;
    let askew = Quat::from_rotation_x(0.06) * Quat::from_rotation_z(0.25);
    let place = Affine3A::from_rotation_translation(askew, Vec3::Y * 0.7);
    let mut scene = Scene::new(gpu, kind, &pattern, place, Fabric::COTTON)?;
    scene.garment().set_colliders(&[FLOOR()])?;
    scene.garment().set_self_collision(true);
    Ok(scene)
}

/// A strip of 0.3 × 1 m without gravity. Its ends turn 60° a second in opposite senses, and come
/// 15% closer each second. Run 180 frames.
///
/// # Errors
/// If the device cannot hold it.
pub fn twist(gpu: &Gpu, kind: Kind, rows: u32) -> Result<Scene> {
    let columns = (3 * rows + 5) / 10;
    let pins = move || (0..columns).chain(columns * (rows - 1)..columns * rows);
    let options = PatternOptions::default().pins(pins());
    let pattern = kind.rectangle([columns, rows], Vec2::new(0.3, 1.0), &options)?;
    let rest: Vec<_> = pattern.positions().collect();
    let mut scene = Scene::new(gpu, kind, &pattern, Affine3A::IDENTITY, COTTON)?;
    scene.cloth.set_environment(Environment::default().gravity(Vec3::ZERO))?;
    scene.garment().set_self_collision(true);
    let id = scene.id;
    scene.script = Box::new(move |batch, cloth, frame| {
        let time = frame as f32 * FRAME;
        for pin in pins() {
            let home = rest[pin as usize];
            let turned = Quat::from_rotation_y(home.y.signum() * time * TAU / 6.0) * home;
            cloth.garment_mut(id)?.set_pin(pin, turned.with_y(home.y * (1.0 - 0.15 * time)))?;
        }
        cloth.step(batch, FRAME)
    });
    Ok(scene)
}

/// A level sheet of 16 × 16 that falls from 0.3 m onto `colliders`.
///
/// # Errors
/// If a collider is not valid.
pub fn table(gpu: &Gpu, kind: Kind, colliders: &[Collider]) -> Result<Scene> {
    let pattern = kind.rectangle([16; 2], Vec2::ONE, &PatternOptions::default())?;
    let place = Affine3A::from_rotation_y(0.2) * level(0.3);
    let mut scene = Scene::new(gpu, kind, &pattern, place, COTTON)?;
    scene.garment().set_colliders(colliders)?;
    scene.garment().set_self_collision(true);
    Ok(scene)
}

/// A level sheet, three times as wide as a still mesh on a floor, that falls onto it from 10 cm above.
///
/// # Errors
/// If the device cannot hold them.
pub fn dropped_on(
    gpu: &Gpu,
    kind: Kind,
    side: u32,
    (positions, indices): (&[Vec3], &[u32]),
) -> Result<Scene> {
    let bound =
        |pick: fn(Vec3, Vec3) -> Vec3| positions.iter().copied().reduce(pick).unwrap_or_default();
    let (low, high) = (bound(Vec3::min), bound(Vec3::max));
    let size = Vec2::splat(3.0 * (high - low).max_element());
    let pattern = kind.rectangle([side; 2], size, &PatternOptions::default())?;
    let place = Affine3A::from_translation(low.midpoint(high).with_y(high.y)) * level(0.1);
    let mut scene = Scene::new(gpu, kind, &pattern, place, COTTON)?;
    scene.garment().set_self_collision(true);
    scene.garment().set_colliders(&[Collider::plane(low, Vec3::Y)])?;
    scene.cloth.add_body(
        &BodyMesh::new(positions, indices, &BodyOptions::default())?,
        Affine3A::IDENTITY,
    )?;
    Ok(scene)
}

/// Four garments that fall a short way onto a floor, each turned a little from the last.
///
/// # Errors
/// If the device cannot hold them.
pub fn layers(gpu: &Gpu, kind: Kind, side: u32, thickness: f32) -> Result<Scene> {
    let pattern = kind.rectangle([side; 2], Vec2::ONE, &PatternOptions::default())?;
    let place = |index: f32| Affine3A::from_rotation_y(0.1 * index) * level(0.01 * (index + 1.0));
    let fabric = COTTON.thickness(thickness);
    let mut scene = Scene::new(gpu, kind, &pattern, place(0.0), fabric)?;
    let mut ids = vec![scene.id];
    for index in [1.0, 2.0, 3.0] {
        ids.push(scene.cloth.add(&pattern, place(index))?);
    }
    for id in ids {
        let garment = scene.cloth.garment_mut(id)?;
        garment.set_fabric(fabric)?;
        garment.set_colliders(&[FLOOR()])?;
        garment.set_layer(Some(0));
    }
    Ok(scene)
}

/// Rings of `around` vertices about the y axis, from the top down, each with its height and radius.
/// The triangles face out, and a radius of zero closes an end.
pub fn tube(around: u32, rings: &[Vec2]) -> Mesh {
    let ring = |&Vec2 { x: height, y: radius }| {
        let turn = move |at| Quat::from_rotation_y(TAU * at as f32 / around as f32);
        (0..around).map(move |at| turn(at) * Vec3::new(0.0, height, radius))
    };
    let positions: Vec<_> = rings.iter().flat_map(ring).collect();
    let cells = (0..).take(positions.len() - around as usize).flat_map(|top: u32| {
        let next = top - top % around + (top + 1) % around;
        [top, top + around, next, next, top + around, next + around]
    });
    (positions.clone(), cells.collect())
}

/// A flared skirt of `around` vertices a ring, bound to a closed body whose hips it rests on. The body
/// speeds up along x for a second and then keeps 10 m/s. Also returns the body's mesh.
///
/// # Errors
/// If the device cannot hold them.
pub fn carried(gpu: &Gpu, around: u32) -> Result<(Scene, Mesh)> {
    let profile = [(0.1, 0.0), (0.1, 0.1), (0.0, 0.11), (-0.15, 0.16), (-0.6, 0.1), (-0.6, 0.0)];
    let body = tube(16, &profile.map(Vec2::from));
    let rows = around / 3;
    let down = |row| row as f32 / rows as f32;
    let rings: Vec<_> =
        (0..=rows).map(|row| Vec2::new(-0.4 * down(row), 0.12 + 0.18 * down(row))).collect();
    let (positions, indices) = tube(around, &rings);
    let skirt = Pattern::mesh(&positions, &indices, &PatternOptions::default().pins(0..around))?;

    let mut scene = Scene::new(gpu, Kind::Mesh, &skirt, Affine3A::IDENTITY, COTTON.damping(0.0))?;
    scene.garment().set_self_collision(true);
    let mesh = BodyMesh::new(&body.0, &body.1, &BodyOptions::default())?;
    let id = scene.cloth.add_body(&mesh, Affine3A::IDENTITY)?;
    scene.cloth.bind(scene.id, id)?;
    scene.script = Box::new(move |batch, cloth, frame| {
        cloth.body_mut(id)?.set_transform(Affine3A::from_translation(carried_to(frame)))?;
        cloth.step(batch, FRAME)
    });
    Ok((scene, body))
}

/// Where the body of [`carried`] is after a frame, counted from 1.
pub fn carried_to(frame: u32) -> Vec3 {
    let time = (frame - 1) as f32 * FRAME;
    Vec3::X * 10.0 * if time < 1.0 { time * time / 2.0 } else { time - 0.5 }
}
