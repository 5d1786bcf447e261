//! Where a mesh is in the world, split into the scale that its pattern is built at and the rigid
//! motion that the cloth takes.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::prepare::Garment;

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) rigid: Affine3A,
    pub(super) scale: Vec3,
}

impl From<Affine3A> for Placement {
    fn from(transform: Affine3A) -> Self {
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        let rigid = Affine3A::from_rotation_translation(rotation.normalize(), translation);
        Self { rigid, scale }
    }
}

#[derive(SystemParam)]
pub(super) struct Placements<'w, 's> {
    transforms: Query<'w, 's, &'static GlobalTransform>,
    skins: Query<'w, 's, AnyOf<(&'static SkinnedMesh, &'static Garment)>>,
    bind_poses: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
}

impl Placements<'_, '_> {
    /// Where `entity` is. A skinned mesh is placed by its first joint, and a garment by the first
    /// joint of its `wearer`. Without a skin, the entity's own transform places it.
    pub(super) fn of(&self, entity: Entity, wearer: Option<Entity>) -> Placement {
        let leader = wearer.unwrap_or(entity);
        let own = self.transform(entity);
        match self.joints(leader).next() {
            Some(root) if leader == entity => root.into(),
            Some(root) => (root * self.transform(leader).inverse() * own).into(),
            None => own.into(),
        }
    }

    /// Each joint's skinning transform, from the mesh's space to the world. The list ends at the
    /// first joint whose entity is missing.
    pub(super) fn joints(&self, entity: Entity) -> impl Iterator<Item = Affine3A> {
        let skin = self.skins.get(entity).ok();
        let skin = skin.and_then(|(own, garment)| own.or_else(|| garment?.skin.as_ref()));
        let joints = skin.and_then(|skin| {
            Some(skin.joints.iter().zip(self.bind_poses.get(&skin.inverse_bindposes)?.iter()))
        });
        joints.into_iter().flatten().map_while(|(&joint, &from_mesh)| {
            Some(self.transforms.get(joint).ok()?.affine() * Affine3A::from_mat4(from_mesh))
        })
    }

    pub(super) fn transform(&self, entity: Entity) -> Affine3A {
        self.transforms.get(entity).map_or(Affine3A::IDENTITY, GlobalTransform::affine)
    }
}
