//! The parts of glTF's JSON that lead to splats.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::files::decode::unit_quat;
use crate::files::{FileError, Result};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    scene: Option<usize>,
    scenes: Vec<Roots>,
    nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<BufferView>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Roots {
    nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    mesh: Option<usize>,
    children: Vec<usize>,
    matrix: Option<[f32; 16]>,
    translation: [f32; 3],
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub(super) primitives: Vec<Primitive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub(super) attributes: BTreeMap<String, usize>,
    pub(super) indices: Option<usize>,
    extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
struct PrimitiveExtensions {
    #[serde(rename = "KHR_gaussian_splatting")]
    splatting: Option<Splatting>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Splatting {
    pub(super) kernel: Option<String>,
    color_space: Option<String>,
    pub(super) extensions: SplattingExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct SplattingExtensions {
    #[serde(rename = "KHR_gaussian_splatting_compression_spz_2")]
    pub(super) spz: Option<Embedded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Embedded {
    pub(super) buffer_view: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<usize>,
    pub(super) byte_offset: usize,
    pub(super) component_type: u32,
    pub(super) normalized: bool,
    pub(super) count: usize,
    #[serde(rename = "type")]
    pub(super) shape: String,
    pub(super) sparse: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct BufferView {
    pub(super) buffer: usize,
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    pub(super) byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
}

pub(super) fn item<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    let missing = || format!("it refers to {what} {index}, and has only {}", items.len());
    items.get(index).ok_or_else(|| FileError::invalid(missing()))
}

impl Document {
    /// The meshes of the default scene with their transforms, in the order of its tree.
    pub(super) fn placed_meshes(&self) -> Result<Vec<(usize, Affine3A)>> {
        if self.scenes.is_empty() {
            return Ok((0..self.meshes.len()).map(|mesh| (mesh, Affine3A::IDENTITY)).collect());
        }
        let roots = &item(&self.scenes, "scene", self.scene.unwrap_or(0))?.nodes;
        let mut pending: Vec<_> = roots.iter().rev().map(|&n| (n, Affine3A::IDENTITY)).collect();
        let (mut placed, mut visited) = (Vec::new(), vec![false; self.nodes.len()]);
        while let Some((index, parent)) = pending.pop() {
            let node = item(&self.nodes, "node", index)?;
            if std::mem::replace(&mut visited[index], true) {
                let message = format!("node {index} is in its scene twice, or in a cycle");
                return Err(FileError::invalid(message));
            }
            let transform = parent * node.transform();
            placed.extend(node.mesh.map(|mesh| (mesh, transform)));
            pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
        }
        Ok(placed)
    }
}

impl Node {
    fn transform(&self) -> Affine3A {
        match &self.matrix {
            Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(matrix)),
            None => Affine3A::from_scale_rotation_translation(
                self.scale.map_or(Vec3::ONE, Vec3::from),
                self.rotation.map_or(Quat::IDENTITY, unit_quat),
                self.translation.into(),
            ),
        }
    }
}

impl Primitive {
    pub(super) fn splatting(&self) -> Option<&Splatting> {
        self.extensions.splatting.as_ref()
    }

    pub(super) fn is_linear(&self) -> bool {
        self.splatting().and_then(|s| s.color_space.as_deref()) == Some("lin_rec709_display")
    }
}
