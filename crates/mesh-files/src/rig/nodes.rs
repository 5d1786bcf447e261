//! A tree of transforms. Products are in `f64`, since a node may be far from the origin.

use glam::{DMat4, DVec3, Quat, Vec3};

/// In a list of nodes, the first is the root, and every other comes after its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) parent: usize,
    pub(crate) transform: Transform,
}

/// The transform from a node's space to its parent's. Translations are `f64` for georeferenced
/// files.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Transform {
    Matrix(DMat4),
    Parts { scale: Vec3, rotation: Quat, translation: DVec3 },
}

impl Transform {
    pub(crate) const IDENTITY: Self = Self::Matrix(DMat4::IDENTITY);

    /// The scale, rotation and translation. A matrix is decomposed: glTF forbids animating a node
    /// that has one, but some files do.
    pub(super) fn parts(self) -> (Vec3, Quat, DVec3) {
        match self {
            Self::Parts { scale, rotation, translation } => (scale, rotation, translation),
            Self::Matrix(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                let rotation =
                    if rotation.is_finite() { rotation.as_quat() } else { Quat::IDENTITY };
                (scale.as_vec3(), rotation, translation)
            }
        }
    }

    fn matrix(self) -> DMat4 {
        match self {
            Self::Matrix(matrix) => matrix,
            Self::Parts { scale, rotation, translation } => {
                let rotation = rotation.as_dquat().normalize();
                DMat4::from_scale_rotation_translation(scale.into(), rotation, translation)
            }
        }
    }
}

/// The transform from each node to the world.
pub(crate) fn world_matrices(nodes: &[Node]) -> Vec<DMat4> {
    let mut world: Vec<DMat4> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let parent = world.get(node.parent).copied().unwrap_or(DMat4::IDENTITY);
        world.push(parent * node.transform.matrix());
    }
    world
}

/// The weighted sum of four of the `joints`.
pub(crate) fn skinning_matrix(joints: &[DMat4], influences: [(usize, f32); 4]) -> DMat4 {
    let used = influences.into_iter().filter(|&(_, weight)| weight != 0.0);
    used.map(|(joint, weight)| joints[joint] * f64::from(weight)).sum()
}
