//! In the main world: making a pattern or a body for each entity, and again when it changes.

use std::collections::HashSet;
use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

use super::mesh::{self, ColliderMesh, GarmentMesh};
use super::placement::Placements;
use super::{Cloth, ClothCollider, Pins};
use crate::problems::Problems;

/// A mesh is prepared again once its scale has changed by this fraction.
const SCALE_TOLERANCE: f32 = 0.02;

/// The pattern of an entity with a [`Cloth`], with the mesh, pins and scale that it was built from.
#[derive(Component)]
pub(super) struct Garment {
    source: Handle<Mesh>,
    pins: Pins,
    pub(super) scale: Vec3,
    /// Absent if the mesh or the pins were refused. The entity then shows `source`.
    pub(super) mesh: Option<Arc<GarmentMesh>>,
    pub(super) drawn: Handle<Mesh>,
    /// The skin that was removed from the entity, so that Bevy does not skin the simulated vertices.
    pub(super) skin: Option<SkinnedMesh>,
    /// Whether the entity had frustum culling, which is turned off while it is cloth.
    was_culled: bool,
}

/// The body of an entity with a [`ClothCollider::Mesh`], with the mesh and scale that it was built
/// from.
#[derive(Component)]
pub(super) struct Body {
    source: AssetId<Mesh>,
    pub(super) scale: Vec3,
    pub(super) mesh: Option<Arc<ColliderMesh>>,
}

pub(super) fn prepare_garments(
    mut commands: Commands,
    entities: Query<(
        Entity,
        &Cloth,
        &Mesh3d,
        Option<&Garment>,
        Option<&SkinnedMesh>,
        Has<NoFrustumCulling>,
    )>,
    placements: Placements,
    mut meshes: ResMut<Assets<Mesh>>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut problems: Local<Problems>,
) {
    let modified = modified(&mut events);
    for (entity, cloth, Mesh3d(shown), old, skin, is_unculled) in &entities {
        let placement = placements.of(entity, cloth.worn_by);
        let current = old.filter(|old| old.drawn == *shown);
        let source = current.map_or(shown, |old| &old.source).clone();
        let is_up_to_date = |old: &Garment| {
            old.pins == cloth.pins
                && is_same_scale(old.scale, placement.scale)
                && !modified.contains(&source.id())
        };
        let Some(mesh) = meshes.get(&source).filter(|_| !current.is_some_and(is_up_to_date)) else {
            continue;
        };
        let made = mesh::garment(mesh, &cloth.pins, &placement);
        let mut garment = Garment {
            drawn: source.clone(),
            source,
            pins: cloth.pins.clone(),
            scale: placement.scale,
            mesh: None,
            skin: skin.or(old.and_then(|old| old.skin.as_ref())).cloned(),
            was_culled: !is_unculled || old.is_some_and(|old| old.was_culled),
        };
        let mut commands = commands.entity(entity);
        match problems.check(entity, "the cloth", made) {
            Some((mesh, drawn)) => {
                (garment.mesh, garment.drawn) = (Some(Arc::new(mesh)), meshes.add(drawn));
                commands.try_remove::<(SkinnedMesh, Aabb)>();
                commands.try_insert((Mesh3d(garment.drawn.clone()), NoFrustumCulling));
            }
            None => garment.restore(&mut commands, Some(&garment.drawn)),
        }
        commands.try_insert(garment);
    }
}

/// Gives entities that are no longer cloth their own meshes back.
pub(super) fn restore_meshes(
    mut commands: Commands,
    entities: Query<(Entity, &Garment, Option<&Mesh3d>), Or<(Without<Cloth>, Without<Mesh3d>)>>,
) {
    for (entity, garment, shown) in &entities {
        garment.restore(commands.entity(entity).try_remove::<Garment>(), shown.map(|mesh| &mesh.0));
    }
}

impl Garment {
    /// Gives an entity back its mesh, skin and culling. If the application has set another mesh
    /// since, that mesh stays.
    fn restore(&self, entity: &mut EntityCommands<'_>, shown: Option<&Handle<Mesh>>) {
        if shown == Some(&self.drawn) {
            entity.try_insert(Mesh3d(self.source.clone()));
            if let Some(skin) = &self.skin {
                entity.try_insert(skin.clone());
            }
        }
        if self.was_culled {
            entity.try_remove::<NoFrustumCulling>();
        }
    }
}

pub(super) fn prepare_bodies(
    mut commands: Commands,
    entities: Query<(Entity, &ClothCollider, Option<&Mesh3d>, Option<&Body>)>,
    stale: Query<Entity, (With<Body>, Without<ClothCollider>)>,
    placements: Placements,
    meshes: Res<Assets<Mesh>>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut problems: Local<Problems>,
) {
    let modified = modified(&mut events);
    for (entity, _, shown, old) in entities.iter().filter(|each| *each.1 == ClothCollider::Mesh) {
        let shown = shown.ok_or("`ClothCollider::Mesh` needs a `Mesh3d` on the same entity");
        let Some(source) = problems.check(entity, "the collider's mesh", shown) else {
            commands.entity(entity).try_remove::<Body>();
            continue;
        };
        let (source, scale) = (source.id(), placements.of(entity, None).scale);
        // A skinned body takes its scale from its joints, so a new scale needs no rebuild.
        let is_skinned = placements.joints(entity).next().is_some();
        let is_up_to_date = |old: &Body| {
            old.source == source
                && (is_same_scale(old.scale, scale) || is_skinned && old.mesh.is_some())
                && !modified.contains(&source)
        };
        let Some(mesh) = meshes.get(source).filter(|_| !old.is_some_and(is_up_to_date)) else {
            continue;
        };
        let mesh = problems.check(entity, "the collider", mesh::collider(mesh, scale));
        commands.entity(entity).try_insert(Body { source, scale, mesh: mesh.map(Arc::new) });
    }
    for entity in &stale {
        commands.entity(entity).try_remove::<Body>();
    }
}

fn modified(events: &mut MessageReader<AssetEvent<Mesh>>) -> HashSet<AssetId<Mesh>> {
    let ids = events.read().filter_map(|event| match event {
        AssetEvent::Modified { id } => Some(*id),
        _ => None,
    });
    ids.collect()
}

fn is_same_scale(one: Vec3, other: Vec3) -> bool {
    (one - other).abs().cmple(SCALE_TOLERANCE * one.abs()).all()
}
