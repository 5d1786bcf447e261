//! A rig at one moment.

use glam::{DMat4, Mat4, Vec3};

use super::animation::{self, Target};
use super::nodes::{Node, Transform, skinning_matrix, world_matrices};
use super::skeleton::Rig;
use crate::error::{Result, bail, ensure};

/// Where a [`Rig`]'s nodes are, and how far its morph targets are applied.
#[derive(Clone, Debug)]
pub struct Pose<'a> {
    rig: &'a Rig,
    nodes: Vec<Node>,
    morph_weights: Vec<f32>,
}

impl Rig {
    /// The pose in which the file stores its nodes and morph weights.
    pub fn pose(&self) -> Pose<'_> {
        Pose { rig: self, nodes: self.nodes.clone(), morph_weights: self.morph_weights.clone() }
    }
}

impl Pose<'_> {
    /// This pose, moved by `amount` towards that of an animation at `time` seconds.
    ///
    /// An `amount` of 1 gives the animation's pose and 0 changes nothing. In between, each node's
    /// own translation, rotation and scale are blended, so limbs keep their length. Nodes that the
    /// animation does not target are unchanged. `time` is clamped to the keys' times: to loop,
    /// pass `time % duration`.
    ///
    /// # Errors
    ///
    /// If there is no such animation, `time` is NaN or `amount` is not from 0 to 1.
    pub fn animated(mut self, animation: usize, time: f32, amount: f32) -> Result<Self> {
        let all = &self.rig.animations;
        let Some(animation) = all.get(animation) else {
            bail!(Invalid, "there is no animation {animation}: the file has {}", all.len());
        };
        ensure!(!time.is_nan(), Invalid, "the time of a pose is NaN");
        ensure!((0.0..=1.0).contains(&amount), Invalid, "the amount {amount} is not from 0 to 1");
        let mut value = Vec::new();
        for channel in &animation.channels {
            channel.sample(time, &mut value);
            self.blend(&channel.target, &value, amount);
        }
        Ok(self)
    }

    fn blend(&mut self, target: &Target, value: &[f32], amount: f32) {
        let node = match target {
            Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) => *node,
            Target::MorphWeights(weights) => {
                for (weight, new) in self.morph_weights[weights.clone()].iter_mut().zip(value) {
                    *weight = (1.0 - amount) * *weight + amount * new;
                }
                return;
            }
        };
        let (mut scale, mut rotation, mut translation) = self.nodes[node].transform.parts();
        match target {
            Target::Rotation(_) => {
                rotation = rotation.slerp(animation::rotation(value), amount).normalize()
            }
            Target::Scale(_) => scale = scale.lerp(Vec3::from_slice(value), amount),
            _ => translation = translation.lerp(Vec3::from_slice(value).into(), amount.into()),
        }
        self.nodes[node].transform = Transform::Parts { scale, rotation, translation };
    }

    /// For each joint, the transform from bind space to the world, inverse bind matrix included.
    pub fn joint_matrices(&self) -> Vec<Mat4> {
        self.joint_matrices_f64().iter().map(|matrix| matrix.as_mat4()).collect()
    }

    /// The vertices before skinning, with this pose's morph targets applied. In a file that has
    /// none, they are the same in every pose.
    pub fn bind_positions(&self) -> Vec<Vec3> {
        let mut positions = self.rig.positions.clone();
        for target in &self.rig.morph_targets {
            let weight = self.morph_weights[target.weight];
            if weight != 0.0 {
                target.offsets.iter().for_each(|&(at, offset)| positions[at] += weight * offset);
            }
        }
        positions
    }

    /// The vertices in the world: morphed, and then skinned.
    pub fn positions(&self) -> Vec<Vec3> {
        let (matrices, mut positions) = (self.joint_matrices_f64(), self.bind_positions());
        let influences = self.rig.joints().iter().zip(self.rig.weights());
        for (position, (joints, weights)) in positions.iter_mut().zip(influences) {
            let influences = std::array::from_fn(|slot| (joints[slot].into(), weights[slot]));
            let matrix = skinning_matrix(&matrices, influences);
            *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
        }
        positions
    }

    fn joint_matrices_f64(&self) -> Vec<DMat4> {
        let world = world_matrices(&self.nodes);
        self.rig.joints.iter().map(|joint| world[joint.node] * joint.inverse_bind).collect()
    }
}
