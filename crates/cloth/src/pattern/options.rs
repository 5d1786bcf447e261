//! How a pattern's vertices are tied to the pose.

use glam::Vec4;
use mesh_normals::Weld;

use super::PatternData;
use super::tethers::MAX_TETHERS;
use crate::settings::check_at_least;
use crate::{Error, Result};

/// Joints and weights.
type Skin = (Vec<[u16; 4]>, Vec<[f32; 4]>);

/// A checked skin, as the shaders read it.
pub(super) struct SkinTables {
    /// How many joints it names.
    pub(super) joint_count: u32,
    pub(super) joints: Vec<[u32; 2]>,
    pub(super) weights: Vec<Vec4>,
}

/// The settings of a [`Pattern`](crate::Pattern). By default every vertex is free.
#[derive(Clone, Debug)]
#[must_use]
pub struct PatternOptions {
    pins: Vec<u32>,
    max_distances: Option<Vec<f32>>,
    skin: Option<Skin>,
    pub(super) attachments: u32,
    pub(super) weld: Option<Weld>,
}

impl Default for PatternOptions {
    fn default() -> Self {
        let attachments = MAX_TETHERS;
        Self { pins: Vec::new(), max_distances: None, skin: None, attachments, weld: None }
    }
}

impl PatternOptions {
    /// Pins these vertices: they go exactly where the garment's transform and pose put them.
    pub fn pins(self, vertices: impl IntoIterator<Item = u32>) -> Self {
        Self { pins: vertices.into_iter().collect(), ..self }
    }

    /// Says for every vertex how many metres it may stray from the pose. Zero pins it and infinity
    /// leaves it free. Welded vertices take the least of theirs.
    pub fn max_distances(self, distances: impl IntoIterator<Item = f32>) -> Self {
        Self { max_distances: Some(distances.into_iter().collect()), ..self }
    }

    /// Gives every vertex four joints and their weights, as in glTF, for
    /// [`Pose::joints`](crate::Pose::joints). Weights are scaled to add up to one.
    pub fn skin(self, joints: &[[u16; 4]], weights: &[[f32; 4]]) -> Self {
        Self { skin: Some((joints.to_vec(), weights.to_vec())), ..self }
    }

    /// Sets the number of long-range attachments (tethers) of each particle, from 0 to 3, the
    /// default. Each keeps the particle within its distance along the surface from one of the
    /// nearest groups of pins, however hard it is pulled. Pins that are joined by edges are one
    /// group.
    pub fn attachments(self, attachments: u32) -> Self {
        Self { attachments, ..self }
    }

    /// Says which vertices of a mesh are one particle. The default is [`Weld::exact`].
    pub fn weld(self, weld: Weld) -> Self {
        Self { weld: Some(weld), ..self }
    }

    /// How far each particle may be from the pose.
    pub(super) fn limits(&self, data: &PatternData) -> Result<Vec<f32>> {
        gpu_core::check_limit("`attachments`", self.attachments, "groups of pins", MAX_TETHERS)?;
        let vertices = data.vertex_count();
        let mut limits = vec![f32::INFINITY; data.particles.len()];
        if let Some(distances) = &self.max_distances {
            check_len("`max_distances`", distances.len(), vertices)?;
            for (&distance, vertex) in distances.iter().zip(0..) {
                if distance != f32::INFINITY {
                    check_at_least(format_args!("`max_distances[{vertex}]`"), distance, 0.0)?;
                    let limit = &mut limits[data.particle_of(vertex) as usize];
                    *limit = limit.min(distance);
                }
            }
        }
        for &pin in &self.pins {
            if pin as usize >= vertices {
                let problem = format_args!("the pattern has only {vertices} vertices");
                return Err(Error::invalid(format_args!("pin {pin}"), problem));
            }
            limits[data.particle_of(pin) as usize] = 0.0;
        }
        Ok(limits)
    }

    pub(super) fn checked_skin(&self, vertices: usize) -> Result<Option<SkinTables>> {
        let Some((joints, weights)) = &self.skin else { return Ok(None) };
        check_len("the skin's joints", joints.len(), vertices)?;
        check_len("the skin's weights", weights.len(), vertices)?;
        let mut skin = SkinTables { joint_count: 1, joints: Vec::new(), weights: Vec::new() };
        for (vertex, (joints, weights)) in joints.iter().zip(weights).enumerate() {
            let sum: f32 = weights.iter().sum();
            for &weight in weights {
                check_at_least(format_args!("a skin weight of vertex {vertex}"), weight, 0.0)?;
            }
            check_at_least(format_args!("the sum of vertex {vertex}'s skin weights"), sum, 1e-6)?;
            // Exporters leave anything in a joint that has no weight.
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|at| u32::from(joints[at]) * u32::from(weights[at] > 0.0));
            skin.joint_count = skin.joint_count.max(a.max(b).max(c).max(d) + 1);
            skin.joints.push([a | b << 16, c | d << 16]);
            skin.weights.push(Vec4::from(*weights) / sum);
        }
        Ok(Some(skin))
    }
}

pub(super) fn check_len(what: &str, len: usize, vertices: usize) -> Result<()> {
    if len == vertices {
        return Ok(());
    }
    Err(Error::invalid(
        what,
        format_args!("there are {len}, but the pattern has {vertices} vertices"),
    ))
}
