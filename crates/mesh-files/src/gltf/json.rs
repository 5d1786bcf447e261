//! The parts of glTF's JSON that describe geometry.
//!
//! The `gltf` crate cannot stand in for this: it drops attributes that extensions define, such as
//! those of splats, and refuses a whole file for an empty scene or a flaw in a material.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Result, bail};

// The codes of an accessor's `componentType`.
pub(super) const BYTE: u32 = 5120;
pub(super) const UNSIGNED_BYTE: u32 = 5121;
pub(super) const SHORT: u32 = 5122;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;

// The codes of a primitive's `mode`. The others are points and lines.
pub(super) const TRIANGLES: u32 = 4;
pub(super) const TRIANGLE_STRIP: u32 = 5;
pub(super) const TRIANGLE_FAN: u32 = 6;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

/// The top level of the JSON. Materials, skins and animations stay untyped until they are needed,
/// so that an error in one does not fail the whole file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub(super) asset: Value,
    pub(super) extensions_required: Vec<String>,
    pub(super) scene: Option<usize>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<BufferView>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) materials: Value,
    pub(super) skins: Vec<Value>,
    pub(super) animations: Vec<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<usize>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Value,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) children: Option<Vec<usize>>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f32; 4]>,
    pub(super) scale: Option<[f32; 3]>,
    pub(super) weights: Option<Vec<f32>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub(super) name: Value,
    pub(super) primitives: Vec<Primitive>,
    pub(super) weights: Option<Vec<f32>>,
}

/// Attributes by name, each the index of an accessor.
pub(super) type Attributes = BTreeMap<String, usize>;

/// A set of vertices, and how to draw them.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<usize>,
    pub(super) mode: Option<u32>,
    pub(super) material: Option<usize>,
    pub(super) targets: Option<Vec<Attributes>>,
    extensions: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<usize>,
    pub(super) byte_offset: u64,
    pub(super) component_type: u32,
    pub(super) normalized: bool,
    pub(super) count: u64,
    #[serde(rename = "type")]
    pub(super) shape: String,
    pub(super) sparse: Option<Sparse>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Sparse {
    pub(super) count: u64,
    pub(super) indices: SparseRun,
    pub(super) values: SparseRun,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseRun {
    pub(super) buffer_view: usize,
    #[serde(default)]
    pub(super) byte_offset: u64,
    /// Present for the indices only; the values have their accessor's type.
    #[serde(default)]
    pub(super) component_type: u32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct BufferView {
    pub(super) buffer: usize,
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    pub(super) byte_stride: Option<usize>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
}

/// A primitive's entry for [`DRACO`].
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub(super) buffer_view: usize,
    /// The id that each attribute has in the compressed data.
    pub(super) attributes: Attributes,
}

impl Primitive {
    /// The accessor of the attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<usize> {
        self.attributes.get(name).copied()
    }

    /// The accessor of the indices.
    pub fn indices(&self) -> Option<usize> {
        self.indices
    }

    /// The primitive's entry for the extension with this name, if it has one.
    ///
    /// # Errors
    ///
    /// If the entry is not a `T`.
    pub fn extension<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        parse(&self.extensions[name]).map_err(|error| error.context(name))
    }
}

impl Compressed {
    /// The primitive's Draco data, or `None` if it has none, or has an uncompressed fallback and
    /// the file does not require Draco.
    pub(super) fn of(primitive: &Primitive, positions: usize, root: &Root) -> Result<Option<Self>> {
        let is_required = root.extensions_required.iter().any(|name| name == DRACO);
        let is_plain = item(&root.accessors, "accessor", positions)?.buffer_view.is_some();
        if is_plain && !is_required { Ok(None) } else { primitive.extension(DRACO) }
    }
}

impl Node {
    pub(super) fn children(&self) -> &[usize] {
        self.children.as_deref().unwrap_or_default()
    }
}

pub(super) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).or_else(|error| bail!(Invalid, "{error}"))
}

/// `items[index]`, or an error in which `what` names the kind of item.
pub(super) fn item<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    let Some(item) = items.get(index) else {
        bail!(Invalid, "it refers to {what} {index}, and has only {}", items.len());
    };
    Ok(item)
}
