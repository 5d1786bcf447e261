//! Building the small files that the tests read.

use base64::Engine;
use serde_json::{Value, json};

/// Two objects, three materials, a seam in the texture and a vertex that no face uses.
pub(crate) const SHIRT_AND_HAT: &str = "mtllib my clothes.mtl\n\
    o Shirt é\nv 0 0 0\nv 1.5 0 0\nv 0 1 0\nv 9 9 9\nv 0 0 -0.1\nvt 0 0\nvt 1 0\nvt 0 0.5\n\
    usemtl Material #25\nf 1/1 2/2 3/3\nusemtl 100% silk\nf 1/3 5/2 2/1\n\
    o Hat\nv 0 2 0\nv 1 2 0\nv 0 3 0\nusemtl felt\nf 6/1 7/2 8/3\n";

/// A glTF file to edit before it is encoded.
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, whose corners are the origin, (1, 0, 0) and (0, 1, 0).
    pub(crate) fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats("VEC3", &[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]]);
        gltf
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn floats<const N: usize>(&mut self, shape: &str, elements: &[[f32; N]]) -> usize {
        let accessor = json!({"type": shape, "componentType": 5126, "count": elements.len()});
        self.add(accessor, bytemuck::cast_slice(elements.as_flattened()))
    }

    pub(crate) fn bytes<const N: usize>(&mut self, shape: &str, elements: &[[u8; N]]) -> usize {
        let accessor = json!({"type": shape, "componentType": 5121, "count": elements.len()});
        self.add(accessor, elements.as_flattened())
    }

    /// Adds an accessor and a buffer view, and returns the index of both.
    pub(crate) fn add(&mut self, mut accessor: Value, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let index = views.len();
        views
            .push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}));
        self.buffer.extend(bytes);
        accessor["bufferView"] = index.into();
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        index
    }

    /// Adds an animation of one channel.
    pub(crate) fn animate(
        &mut self,
        target: Value,
        interpolation: &str,
        times: &[f32],
        output: usize,
    ) {
        let input = self.floats::<1>("SCALAR", times.as_chunks().0);
        let animation = json!({
            "channels": [{"sampler": 0, "target": target}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        });
        let mut all = self.json["animations"].as_array().cloned().unwrap_or_default();
        all.push(animation);
        self.json["animations"] = all.into();
    }

    /// The file as text, with its buffer in a data URI.
    pub(crate) fn text(&self) -> String {
        let data = base64::prelude::BASE64_STANDARD.encode(&self.buffer);
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
        json.to_string()
    }

    /// Node 0 shows the triangle, far away, skinned to a hip at the origin and a knee at x = 1.
    /// The corner on x follows the knee, and the one on y follows both alike.
    pub(crate) fn leg() -> Self {
        let mut gltf = Self::triangle();
        let joints = gltf.bytes("VEC4", &[[0, 9, 9, 9], [1, 0, 0, 0], [0, 1, 0, 0]]);
        let weights = gltf.floats("VEC4", &[[1., 0., 0., 0.], [1., 0., 0., 0.], [2., 2., 0., 0.]]);
        gltf.primitive()["attributes"]["JOINTS_0"] = joints.into();
        gltf.primitive()["attributes"]["WEIGHTS_0"] = weights.into();
        let inverse_bind =
            |x: f32| mesh_files::glam::Mat4::from_translation([-x, 0., 0.].into()).to_cols_array();
        let inverse_binds = gltf.floats("MAT4", &[inverse_bind(0.0), inverse_bind(1.0)]);
        gltf.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": inverse_binds}]);
        gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
        gltf.json["nodes"] = json!([
            {"mesh": 0, "skin": 0, "translation": [100, 0, 0], "scale": [-1, 1, 1]},
            {"children": [2]},
            {"translation": [1, 0, 0]},
        ]);
        gltf
    }
}
