//! Gathering a file's skins, morph targets and unskinned nodes into one [`Rig`].

use std::collections::HashMap;
use std::ops::Range;

use glam::{DMat4, DVec3};
use serde::Deserialize;

use super::accessor::as_index;
use super::animation;
use super::buffers::Buffers;
use super::geometry::Geometry;
use super::json::{self, item};
use super::scene::Scene;
use crate::error::{Result, bail, ensure};
use crate::rig::{Joint, MorphTarget, Rig, skinning_matrix};

/// Joints are numbered with 16 bits.
const MAX_JOINTS: usize = 1 << 16;

/// The limit on morph targets times vertices. A face with 300 targets on 100,000 vertices uses a
/// ninth of it.
const MAX_MORPH_OFFSETS: usize = 1 << 28;

/// The most `JOINTS_n` attributes, of four joints each, that a primitive may have.
const MAX_JOINT_SETS: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Skin {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

/// The vertices of a primitive in the stored pose, in the world.
pub(super) struct Posed {
    pub(super) positions: Vec<DVec3>,
    /// Whether the transform is a reflection, so that the triangles' winding must be reversed.
    pub(super) mirrored: bool,
}

/// Four joints of the rig, each with its weight.
type Influences = [(usize, f32); 4];

/// Builds the rig one primitive at a time, and gives each primitive's vertices in the stored pose.
pub(super) struct RigBuilder<'a> {
    scene: &'a Scene<'a>,
    buffers: &'a Buffers<'a>,
    /// Whether the file has skins, morph targets or animations. If not, no vertices are copied to
    /// the rig.
    can_move: bool,
    rig: Rig,
    /// The stored pose's matrix for each of the rig's joints.
    matrices: Vec<DMat4>,
    /// The range of the rig's joints for each skin read so far.
    skins: HashMap<usize, Range<usize>>,
    /// The joint made for each rig node that has a mesh with no skin.
    rigid: HashMap<usize, usize>,
    /// The range of the rig's morph weights for each rig node that has any.
    morph_weights: HashMap<usize, Range<usize>>,
    /// Morph targets times vertices so far.
    morph_offset_count: usize,
    /// How many vertices had more than four joints.
    trimmed_vertices: usize,
}

impl<'a> RigBuilder<'a> {
    pub(super) fn new(scene: &'a Scene<'a>, buffers: &'a Buffers<'a>) -> Self {
        let deforms = scene.instances.iter().any(|instance| {
            instance.node.is_some_and(|node| node.skin.is_some())
                || instance.mesh.primitives.iter().any(|primitive| primitive.targets.is_some())
        });
        Self {
            scene,
            buffers,
            can_move: deforms || !buffers.root.animations.is_empty(),
            rig: Rig::new(scene.nodes.clone()),
            matrices: Vec::new(),
            skins: HashMap::new(),
            rigid: HashMap::new(),
            morph_weights: HashMap::new(),
            morph_offset_count: 0,
            trimmed_vertices: 0,
        }
    }

    /// Adds the vertices of one of an instance's primitives.
    pub(super) fn add(&mut self, instance: usize, geometry: &Geometry<'_>) -> Result<Posed> {
        let positions = geometry.attribute("POSITION")?.unwrap_or_default();
        let mut positions: Vec<_> = positions.into_iter().map(DVec3::from).collect();
        let first = self.rig.positions.len();
        if self.can_move {
            self.rig.positions.extend(positions.iter().map(|position| position.as_vec3()));
        }
        self.add_morph_targets(instance, geometry, first, &mut positions)?;

        // A skinned mesh ignores the transform of its own node, as glTF specifies.
        let instance = &self.scene.instances[instance];
        let skin = instance.node.and_then(|node| node.skin);
        let skinned = match skin.filter(|_| geometry.primitive.attribute("JOINTS_0").is_some()) {
            Some(skin) => {
                self.influences(skin, geometry).map_err(|e| e.context(format!("skin {skin}")))?
            }
            None => Vec::new(),
        };
        let rigid = if skinned.is_empty() { self.rigid_joint(instance.rig_node) } else { 0 };
        let rigid = [(rigid, 1.0), (rigid, 0.0), (rigid, 0.0), (rigid, 0.0)];

        let mut mirrored = false;
        for (at, position) in positions.iter_mut().enumerate() {
            let influences = skinned.get(at).copied().unwrap_or(rigid);
            let matrix = skinning_matrix(&self.matrices, influences);
            *position = matrix.transform_point3(*position);
            mirrored |= at == 0 && matrix.determinant() < 0.0;
            if self.can_move {
                // If a joint's index overflows 16 bits, `finish` discards the rig, so the 0 is
                // never seen.
                self.rig
                    .vertex_joints
                    .push(influences.map(|(joint, _)| joint.try_into().unwrap_or(0)));
                self.rig.vertex_weights.push(influences.map(|(_, weight)| weight));
            }
        }
        Ok(Posed { positions, mirrored })
    }

    /// Returns the rig, with the file's animations, if anything moves.
    pub(super) fn finish(mut self, warnings: &mut Vec<String>) -> Option<Rig> {
        if self.trimmed_vertices > 0 {
            let count = self.trimmed_vertices;
            warnings
                .push(format!("kept the four strongest joints of {count} vertices that have more"));
        }
        if !self.can_move {
            return None;
        }
        if self.rig.joints.len() > MAX_JOINTS {
            warnings.push(format!(
                "kept only its stored pose: it has over {MAX_JOINTS} joints and nodes with meshes"
            ));
            return None;
        }
        self.rig.animations =
            animation::read_all(self.scene, self.buffers, &self.morph_weights, warnings);
        Some(self.rig)
    }

    fn add_joint(&mut self, rig_node: usize, inverse_bind: DMat4) -> usize {
        self.matrices.push(self.scene.world[rig_node] * inverse_bind);
        self.rig.joints.push(Joint { node: rig_node, inverse_bind });
        self.rig.joints.len() - 1
    }

    fn rigid_joint(&mut self, rig_node: usize) -> usize {
        if !self.rigid.contains_key(&rig_node) {
            let joint = self.add_joint(rig_node, DMat4::IDENTITY);
            self.rigid.insert(rig_node, joint);
        }
        self.rigid[&rig_node]
    }

    fn skin_joints(&mut self, index: usize) -> Result<Range<usize>> {
        if let Some(joints) = self.skins.get(&index) {
            return Ok(joints.clone());
        }
        let (buffers, first) = (self.buffers, self.rig.joints.len());
        let skin: Skin = json::parse(item(&buffers.root.skins, "skin", index)?)?;
        let matrices =
            skin.inverse_bind_matrices.map(|accessor| buffers.accessor(accessor, 16..=16));
        let (matrices, count) = (matrices.transpose()?, skin.joints.len());
        ensure!(count > 0, Invalid, "it has no joints");
        let available = matrices.as_ref().map_or(count, |matrices| matrices.count());
        ensure!(
            available >= count,
            Invalid,
            "it has {count} joints and {available} inverse bind matrices"
        );
        for (at, &node) in skin.joints.iter().enumerate() {
            let matrix =
                matrices.as_ref().map(|matrices| DMat4::from_cols_array(&matrices.components(at)));
            self.add_joint(self.scene.rig_node(node)?, matrix.unwrap_or(DMat4::IDENTITY));
        }
        self.skins.insert(index, first..first + count);
        Ok(first..first + count)
    }

    /// The four strongest joints of each vertex, with weights that add up to 1.
    fn influences(&mut self, skin: usize, geometry: &Geometry<'_>) -> Result<Vec<Influences>> {
        let joints = self.skin_joints(skin)?;
        let mut sets = Vec::new();
        while let Some(indices) = geometry.attribute::<4>(&format!("JOINTS_{}", sets.len()))? {
            let set = sets.len();
            ensure!(set < MAX_JOINT_SETS, TooLarge, "JOINTS_{set} is past the limit of sets");
            let Some(weights) = geometry.attribute::<4>(&format!("WEIGHTS_{set}"))? else {
                bail!(Invalid, "a primitive has JOINTS_{set} but no WEIGHTS_{set}");
            };
            sets.push((indices, weights));
        }
        let (mut all, mut nonzero) = (Vec::new(), Vec::new());
        for at in 0..geometry.vertex_count {
            nonzero.clear();
            let pairs =
                sets.iter().flat_map(|(indices, weights)| indices[at].into_iter().zip(weights[at]));
            // Exporters leave arbitrary joint indices beside zero weights, so those are not
            // checked.
            for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
                nonzero.push((
                    joints.start + as_index(joint, joints.len(), "joints")? as usize,
                    weight,
                ));
            }
            if nonzero.len() > 4 {
                nonzero.sort_by(|(_, a), (_, b)| b.total_cmp(a));
                nonzero.truncate(4);
                self.trimmed_vertices += 1;
            } else if nonzero.is_empty() {
                nonzero.push((joints.start, 1.0));
            }
            let sum: f64 = nonzero.iter().map(|(_, weight)| weight).sum();
            #[expect(
                clippy::cast_possible_truncation,
                reason = "weights are `f32` in the file too"
            )]
            all.push(std::array::from_fn(|slot| match nonzero.get(slot) {
                Some(&(joint, weight)) => (joint, (weight / sum) as f32),
                None => (nonzero[0].0, 0.0),
            }));
        }
        Ok(all)
    }

    /// Adds a primitive's morph targets to the rig, and applies their stored weights to
    /// `positions`, which start at the rig's vertex `first`.
    fn add_morph_targets(
        &mut self,
        instance: usize,
        geometry: &Geometry<'_>,
        first: usize,
        positions: &mut [DVec3],
    ) -> Result<()> {
        let Some(targets) = &geometry.primitive.targets else { return Ok(()) };
        self.morph_offset_count = self
            .morph_offset_count
            .saturating_add(targets.len().saturating_mul(positions.len().max(1)));
        ensure!(
            self.morph_offset_count <= MAX_MORPH_OFFSETS,
            TooLarge,
            "its morph targets times their vertices are past the limit of {MAX_MORPH_OFFSETS}"
        );
        for (target, weight) in targets.iter().zip(self.instance_weights(instance)) {
            let Some(&accessor) = target.get("POSITION") else { continue };
            let stored = f64::from(self.rig.morph_weights[weight]);
            let mut offsets = Vec::new();
            let read = geometry.per_vertex(accessor).map_err(|e| e.context("a morph target"))?;
            for (at, offset) in read.into_iter().map(DVec3::from).enumerate() {
                if offset != DVec3::ZERO && offset.is_finite() {
                    positions[at] += stored * offset;
                    offsets.push((first + at, offset.as_vec3()));
                }
            }
            self.rig.morph_targets.push(MorphTarget { weight, offsets });
        }
        Ok(())
    }

    /// The rig's morph weights for an instance, which all its primitives share.
    fn instance_weights(&mut self, instance: usize) -> Range<usize> {
        let (instance, all) = (&self.scene.instances[instance], &mut self.rig.morph_weights);
        let mut add = || {
            let counts = instance.mesh.primitives.iter().flat_map(|p| &p.targets).map(Vec::len);
            let weights = all.len()..all.len() + counts.max().unwrap_or(0);
            let of_node = instance.node.and_then(|node| node.weights.as_ref());
            all.extend(
                of_node
                    .or(instance.mesh.weights.as_ref())
                    .into_iter()
                    .flatten()
                    .take(weights.len()),
            );
            all.resize(weights.end, 0.0);
            weights
        };
        match instance.node {
            Some(_) => self.morph_weights.entry(instance.rig_node).or_insert_with(add).clone(),
            // Meshes with no node all have the root as their rig node, and cannot be animated, so
            // they are not recorded.
            None => add(),
        }
    }
}
