//! What a file stores about how its vertices move.

use glam::{DMat4, Vec3};

use super::animation::Animation;
use super::nodes::Node;

/// How the vertices of a [`Model`](crate::Model)'s mesh move.
///
/// The whole file has one list of joints: those of each skin, and one for each node that has a mesh
/// with no skin. So one formula poses every vertex: the sum over its four joints of
/// `weight * joint_matrix * bind_position`. The vertices are the mesh's, in order.
#[derive(Clone, Debug)]
pub struct Rig {
    /// In the stored pose.
    pub(super) nodes: Vec<Node>,
    pub(crate) joints: Vec<Joint>,
    /// In bind space, with no morph target applied.
    pub(crate) positions: Vec<Vec3>,
    pub(crate) vertex_joints: Vec<[u16; 4]>,
    pub(crate) vertex_weights: Vec<[f32; 4]>,
    pub(crate) morph_targets: Vec<MorphTarget>,
    /// In the stored pose.
    pub(crate) morph_weights: Vec<f32>,
    pub(crate) animations: Vec<Animation>,
}

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub(crate) node: usize,
    pub(crate) inverse_bind: DMat4,
}

#[derive(Clone, Debug)]
pub(crate) struct MorphTarget {
    /// The index of the morph weight that scales the offsets.
    pub(crate) weight: usize,
    /// The index and offset of each vertex that the target moves.
    pub(crate) offsets: Vec<(usize, Vec3)>,
}

impl Rig {
    pub(crate) fn new(nodes: Vec<Node>) -> Self {
        Self {
            nodes,
            joints: Vec::new(),
            positions: Vec::new(),
            vertex_joints: Vec::new(),
            vertex_weights: Vec::new(),
            morph_targets: Vec::new(),
            morph_weights: Vec::new(),
            animations: Vec::new(),
        }
    }

    /// The four joints of each vertex, as indices into [`Pose::joint_matrices`](crate::Pose::joint_matrices).
    /// All are in range.
    pub fn joints(&self) -> &[[u16; 4]] {
        &self.vertex_joints
    }

    /// The weights of each vertex's four [joints](Self::joints), which add up to 1.
    pub fn weights(&self) -> &[[f32; 4]] {
        &self.vertex_weights
    }

    /// The animations, in the file's order.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }
}
