//! Writing GLB: a node for each object, and a primitive for each run of one material.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};

use super::document::{CHUNK_HEADER, GLB_HEADER};
use super::json::{FLOAT, UNSIGNED_INT};
use crate::error::{Result, bail};
use crate::mesh::{Mesh, Run, corners_of};
use crate::vertices::Vertices;

// The codes of a buffer view's `target`.
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Every chunk is a multiple of this many bytes.
const ALIGNMENT: usize = 4;

pub(crate) fn write(mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
    let mut glb = GlbBuilder::default();
    for runs in mesh.runs().chunk_by(|(a, _), (b, _)| a.name() == b.name()) {
        glb.add_object(mesh, runs)?;
    }
    let mut json = glb.json().to_string().into_bytes();
    json.resize(json.len().next_multiple_of(ALIGNMENT), b' ');
    let length = |length: usize| match u32::try_from(length) {
        Ok(length) => Ok(length.to_le_bytes()),
        Err(_) => bail!(TooLarge, "it would take {length} bytes, and a GLB holds at most 4 GiB"),
    };
    let total = length(GLB_HEADER + 2 * CHUNK_HEADER + json.len() + glb.buffer.len())?;
    out.write_all([*b"glTF", 2_u32.to_le_bytes(), total].as_flattened())?;
    for (kind, chunk) in [(b"JSON", &json), (b"BIN\0", &glb.buffer)] {
        out.write_all([length(chunk.len())?, *kind].as_flattened())?;
        out.write_all(chunk)?;
    }
    Ok(())
}

/// The JSON and the buffer of the file being written. Accessor `i` covers all of buffer view `i`,
/// and node `i` has mesh `i`.
#[derive(Default)]
struct GlbBuilder {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
    material_indices: HashMap<Arc<str>, usize>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
}

impl GlbBuilder {
    fn add_object(&mut self, mesh: &Mesh, runs: &[Run]) -> Result<()> {
        let corners = corners_of(runs);
        let vertices = Vertices::new(mesh, corners.clone())?;
        let attributes = self.add_attributes(&vertices);
        let mut primitives = Vec::new();
        for runs in runs.chunk_by(|(a, _), (b, _)| a.material == b.material) {
            let run_corners = corners_of(runs);
            let indices = &vertices.indices
                [run_corners.start - corners.start..run_corners.end - corners.start];
            let accessor = json!({"type": "SCALAR", "componentType": UNSIGNED_INT});
            let words = indices.iter().map(|index| [index.to_le_bytes()]);
            let indices = self.add_accessor(accessor, ELEMENT_ARRAY_BUFFER, words);
            let mut primitive = json!({"attributes": attributes, "indices": indices});
            if !runs[0].0.material.is_empty() {
                primitive["material"] = self.material(&runs[0].0.material).into();
            }
            primitives.push(primitive);
        }
        let named = |mut item: Value| {
            if !runs[0].0.name().is_empty() {
                item["name"] = runs[0].0.name().into();
            }
            item
        };
        self.nodes.push(named(json!({"mesh": self.meshes.len()})));
        self.meshes.push(named(json!({"primitives": primitives})));
        Ok(())
    }

    fn add_attributes(&mut self, vertices: &Vertices) -> Value {
        let positions = || vertices.list.iter().map(|vertex| vertex.position);
        let position = self.add_floats("VEC3", positions().map(<[f32; 3]>::from));
        for (bound, pick) in [("min", Vec3::min as fn(Vec3, Vec3) -> Vec3), ("max", Vec3::max)] {
            let corner = positions().reduce(pick).unwrap_or_default();
            self.accessors[position][bound] = json!(corner.to_array());
        }
        let mut attributes = json!({"POSITION": position});
        if vertices.has_normals {
            // glTF requires unit normals, so a zero normal is replaced by an arbitrary one.
            let normals = vertices.list.iter().map(|vertex| vertex.normal.normalize_or(Vec3::Y));
            attributes["NORMAL"] = self.add_floats("VEC3", normals.map(<[f32; 3]>::from)).into();
        }
        if vertices.has_uvs {
            let uvs = vertices.list.iter().map(|vertex| [vertex.uv.x, 1.0 - vertex.uv.y]);
            attributes["TEXCOORD_0"] = self.add_floats("VEC2", uvs).into();
        }
        attributes
    }

    fn add_floats<const N: usize>(
        &mut self,
        shape: &str,
        elements: impl ExactSizeIterator<Item = [f32; N]>,
    ) -> usize {
        let words = elements.map(|element| element.map(f32::to_le_bytes));
        self.add_accessor(json!({"type": shape, "componentType": FLOAT}), ARRAY_BUFFER, words)
    }

    fn add_accessor<const N: usize>(
        &mut self,
        mut accessor: Value,
        target: u32,
        elements: impl ExactSizeIterator<Item = [[u8; 4]; N]>,
    ) -> usize {
        let (index, start) = (self.accessors.len(), self.buffer.len());
        accessor["bufferView"] = index.into();
        accessor["count"] = elements.len().into();
        self.accessors.push(accessor);
        elements.for_each(|element| self.buffer.extend_from_slice(element.as_flattened()));
        let length = self.buffer.len() - start;
        self.views.push(
            json!({"buffer": 0, "byteOffset": start, "byteLength": length, "target": target}),
        );
        index
    }

    fn material(&mut self, name: &Arc<str>) -> usize {
        *self.material_indices.entry(name.clone()).or_insert_with(|| {
            // Materials are metallic by default, and so render black without an environment map.
            self.materials
                .push(json!({"name": **name, "pbrMetallicRoughness": {"metallicFactor": 0}}));
            self.materials.len() - 1
        })
    }

    fn json(&self) -> Value {
        let mut root = json!({
            "asset": {"version": "2.0", "generator": "mesh-files"},
            "scene": 0,
            "scenes": [{"nodes": (0..self.nodes.len()).collect::<Vec<_>>()}],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": self.buffer.len()}],
        });
        // glTF allows no empty list.
        if !self.materials.is_empty() {
            root["materials"] = json!(self.materials);
        }
        root
    }
}
