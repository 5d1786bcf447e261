//! Describing one frame of all the cloth to the render world.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::Extract;
use cloth::{Collider, Environment, Fabric};

use super::mesh::{ColliderMesh, GarmentMesh};
use super::placement::{Placement, Placements};
use super::prepare::{Body, Garment};
use super::{Cloth, ClothCollider, ClothGravity, Wind};
use crate::problems::Problems;

/// One frame's input to the simulation. The keys are entities of the main world.
#[derive(Resource, Default)]
pub(super) struct Frame {
    pub(super) seconds: f32,
    pub(super) environment: Environment,
    pub(super) garments: BTreeMap<Entity, GarmentFrame>,
    pub(super) bodies: BTreeMap<Entity, BodyFrame>,
    pub(super) shapes: BTreeMap<Entity, Collider>,
}

pub(super) struct GarmentFrame {
    pub(super) mesh: Arc<GarmentMesh>,
    pub(super) pose: Pose,
    pub(super) fabric: Fabric,
    pub(super) self_collision: bool,
    pub(super) layer: Option<u16>,
    /// One of the frame's bodies.
    pub(super) worn_by: Option<Entity>,
    /// The mesh whose vertex buffer receives the simulated vertices.
    pub(super) drawn: AssetId<Mesh>,
    /// Takes the world to the space that Bevy draws the mesh in.
    pub(super) to_local: Affine3A,
}

pub(super) struct BodyFrame {
    pub(super) mesh: Arc<ColliderMesh>,
    pub(super) pose: Pose,
}

pub(super) struct Pose {
    pub(super) transform: Affine3A,
    /// The skinning matrices, relative to `transform`. Each is the identity in the bind pose. Empty
    /// without a skin.
    pub(super) joints: Vec<Mat4>,
}

pub(super) fn extract_frame(
    mut frame: ResMut<Frame>,
    garments: Extract<Query<(Entity, &Cloth, &Garment)>>,
    colliders: Extract<Query<(Entity, &ClothCollider, Option<&Body>)>>,
    placements: Extract<Placements>,
    surroundings: Extract<(Res<Time<Virtual>>, Res<Wind>, Res<ClothGravity>)>,
    mut problems: Local<Problems>,
) {
    let (time, wind, gravity) = &*surroundings;
    let environment = Environment::default()
        .gravity(gravity.0)
        .wind(wind.velocity)
        .gust_strength(wind.gust_strength)
        .gust_length(wind.gust_length);
    *frame = Frame { seconds: time.delta_secs(), environment, ..default() };
    if garments.is_empty() {
        return;
    }
    let pose = |entity, wearer: Option<Entity>, scale: Vec3, joints: usize| {
        let transform = placements.of(entity, wearer).rigid;
        let within = |joint| transform.inverse() * joint * Affine3A::from_scale(scale.recip());
        let found = placements.joints(entity).take(if wearer.is_some() { 0 } else { joints });
        let found: Vec<Mat4> = found.map(|joint| within(joint).into()).collect();
        if (1..joints).contains(&found.len()) {
            return Err(format!("its mesh names {joints} joints, but it has {}", found.len()));
        }
        if !(transform.is_finite() && found.iter().all(Mat4::is_finite)) {
            return Err("its transform or a joint's is not finite, or has a scale of zero".into());
        }
        Ok(Pose { transform, joints: found })
    };

    for (entity, collider, body) in &colliders {
        if let Some(shape) = shape(collider, placements.transform(entity).into()) {
            let shape = problems.check(entity, "the collider", shape.check().map(|()| shape));
            frame.shapes.extend(shape.map(|shape| (entity, shape)));
        } else if let Some(Body { mesh: Some(mesh), scale, .. }) = body {
            let pose =
                problems.check(entity, "the collider", pose(entity, None, *scale, mesh.joints));
            frame.bodies.extend(pose.map(|pose| (entity, BodyFrame { mesh: mesh.clone(), pose })));
        }
    }
    for (entity, cloth, garment) in &garments {
        let Some(mesh) = garment.mesh.clone() else { continue };
        let &Cloth { fabric, self_collision, layer, worn_by, .. } = cloth;
        if let Some(wearer) = worn_by {
            let is_body = matches!(colliders.get(wearer), Ok((_, ClothCollider::Mesh, _)));
            let is_body = is_body.then_some(()).ok_or("it must have a `ClothCollider::Mesh`");
            problems.check(entity, "the wearer", is_body);
            if !frame.bodies.contains_key(&wearer) {
                continue;
            }
        }
        let pose = pose(entity, worn_by, garment.scale, mesh.joints);
        let Some(pose) = problems.check(entity, "the cloth", pose) else { continue };
        let (drawn, to_local) = (garment.drawn.id(), placements.transform(entity).inverse());
        let garment =
            GarmentFrame { mesh, pose, fabric, self_collision, layer, worn_by, drawn, to_local };
        frame.garments.insert(entity, garment);
    }
}

/// The collider in the world, unless it is a mesh.
fn shape(collider: &ClothCollider, Placement { rigid, scale }: Placement) -> Option<Collider> {
    let (center, up, scale) = (rigid.translation.into(), rigid.y_axis.into(), scale.abs());
    Some(match collider {
        ClothCollider::Mesh => return None,
        ClothCollider::Sphere(sphere) => {
            Collider::sphere(center, sphere.radius * scale.max_element())
        }
        ClothCollider::Capsule(capsule) => {
            let half = up * capsule.half_length * scale.y;
            Collider::capsule(center - half, center + half, capsule.radius * scale.x.max(scale.z))
        }
        ClothCollider::Cuboid(cuboid) => {
            Collider::cuboid(center, Quat::from_mat3a(&rigid.matrix3), cuboid.half_size * scale)
        }
        ClothCollider::Floor => Collider::plane(center, up),
    })
}
