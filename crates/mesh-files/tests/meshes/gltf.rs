//! glTF's containers, scenes, buffers and extensions.

use mesh_files::glam::Vec3;
use mesh_files::{ErrorKind, Model};
use serde_json::json;
use test_support::assert_error;

use crate::make::Gltf;
use crate::{area_normals, mesh, parts, read};

#[test]
fn empty_scenes_and_flawed_materials_do_no_harm() {
    for scenes in [json!([{"nodes": [0]}, {"name": "empty"}]), json!([{}, {"nodes": [0]}])] {
        let mut gltf = Gltf::triangle();
        gltf.json["scenes"] = scenes;
        gltf.json["materials"] = json!([{"name": 5, "pbrMetallicRoughness": []}]);
        assert_eq!(area_normals(&mesh(gltf.text())), [Vec3::Z / 2.0]);
    }
}

#[test]
fn objects_are_named_by_their_nodes_or_else_their_meshes() {
    let mut gltf = Gltf::triangle();
    let with = |material| json!({"attributes": {"POSITION": 0}, "material": material});
    gltf.json["meshes"] = json!([{"name": "sail", "primitives": [with(0), with(1)]}]);
    gltf.json["materials"] = json!([{"name": "canvas"}, {}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "name": "jib", "children": [1]}, {"mesh": 0}]);
    let mesh = mesh(gltf.text());
    let (named, unnamed) = ("canvas", "material_1");
    assert_eq!(
        parts(&mesh),
        [
            (0, "jib", "", named),
            (1, "jib", "", unnamed),
            (2, "sail", "", named),
            (3, "sail", "", unnamed)
        ]
    );
    assert_eq!(mesh.positions.len(), 6, "primitives that share an accessor share their vertices");
}

#[test]
fn other_versions_are_named() {
    for text in [
        r#"{"asset": {"version": "1.0"}, "meshes": {"box": {}}}"#,
        r#"{"asset": {"version": 1.0}}"#,
    ] {
        assert_error(read(text), &["it is glTF 1.0", "only glTF 2"]);
    }
    assert_error(read(b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0"), &["it is glTF 1.0"]);
}

#[test]
fn a_buffer_may_be_below_the_files_folder_and_nowhere_else() {
    let folder = tempfile::tempdir().unwrap();
    let mut gltf = Gltf::triangle();
    std::fs::create_dir_all(folder.path().join("model/my data")).unwrap();
    let outside = folder.path().join("outside.bin");
    for path in [&outside, &folder.path().join("model/my data/a.bin")] {
        std::fs::write(path, &gltf.buffer).unwrap();
    }
    let mut open = |uri: &str| {
        gltf.json["buffers"] = json!([{"uri": uri}, {"uri": "absent and unused.bin"}]);
        let path = folder.path().join("model/a.gltf");
        std::fs::write(&path, gltf.json.to_string()).unwrap();
        Model::open(path)
    };
    for uri in ["my%20data/a.bin", "./my data\\a.bin"] {
        assert_eq!(open(uri).unwrap().mesh.positions[1], Vec3::X);
    }
    for uri in
        ["../outside.bin", "..\\outside.bin", "%2E%2E/outside.bin", outside.to_str().unwrap()]
    {
        assert_error(open(uri), &["a.gltf", "outside.bin", "outside the model's folder"]);
    }
    assert_eq!(open("b.bin").unwrap_err().kind(), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert_error(read(gltf.json.to_string()), &["b.bin", "one .glb"]);
}

#[test]
fn a_required_extension_is_refused_unless_it_changes_only_the_look() {
    let requiring = |name: &str, users: &[&str]| {
        let mut gltf = Gltf::triangle();
        gltf.json["extensionsRequired"] = json!([name]);
        gltf.json["materials"] = json!([{}]);
        for user in users {
            gltf.json.pointer_mut(user).unwrap()["extensions"] = json!({name: {}});
        }
        read(gltf.text())
    };
    assert!(requiring("KHR_materials_unlit", &[]).is_ok());
    assert!(requiring("KHR_lights_punctual", &["/nodes/0"]).is_ok());
    assert!(requiring("ACME_paint", &["/materials/0"]).is_ok());
    for users in [&[][..], &["/meshes/0/primitives/0"], &["/materials/0", "/bufferViews/0"]] {
        assert_error(requiring("ACME_packing", users), &["needs the extension \"ACME_packing\""]);
    }
}

#[test]
fn claims_past_the_limits_are_refused_before_anything_is_read() {
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0] = json!({"type": "VEC3", "componentType": 5126, "count": 3 << 24});
    gltf.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0}]);
    assert_eq!(read(gltf.text()).unwrap_err().kind(), ErrorKind::TooLarge);
}

/// A rectangle of 2 by 3 with texture coordinates, as Google's encoder compresses it.
#[cfg(feature = "draco")]
mod draco {
    use base64::Engine;

    use super::*;

    const EDGEBREAKER: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQMJAgEAAAEACQMAAQIAAAAAAAAAAAAAgD8AAIA/\
        AACAPwAAAAAAAAAAAACAPwEBAQAPAwEwLwEQAwAkglpVBQAAQAAAAAAA/z8AAAAAAAAAAAAAAAAAAAAAQEAO";
    const SEQUENTIAL: &str = "RFJBQ08CAgEAAAACBAEAAQIBAwIBAgMJAgEAAAkDAAEAAgAAAAAAAIA/AACAPwAAgD8AAAAAAAAAAAAAgD8A\
        AAAAAAEBAA8DARAvATADAFCCWFUBAACAVQ0AAIBVFQAAAAAAAAAA/z8AAAAAAAAAAAAAAAAAAAAAQEAO";

    fn rectangle(data: &[u8]) -> String {
        let mut gltf = Gltf::triangle();
        let view = gltf.add(json!({}), data);
        let accessor = |shape| json!({"type": shape, "componentType": 5126, "count": 4});
        let indices = json!({"type": "SCALAR", "componentType": 5123, "count": 6});
        gltf.json["accessors"] = json!([accessor("VEC3"), accessor("VEC2"), indices]);
        gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        let compressed =
            json!({"bufferView": view, "attributes": {"POSITION": 1, "TEXCOORD_0": 0}});
        *gltf.primitive() = json!({
            "attributes": {"POSITION": 0, "TEXCOORD_0": 1},
            "indices": 2,
            "extensions": {"KHR_draco_mesh_compression": compressed},
        });
        gltf.text()
    }

    #[test]
    fn compressed_meshes_are_decoded_and_damaged_ones_refused() {
        for data in [EDGEBREAKER, SEQUENTIAL] {
            let data = base64::prelude::BASE64_STANDARD.decode(data).unwrap();
            let mesh = mesh(rectangle(&data));
            crate::assert_near(&area_normals(&mesh), &[Vec3::Z * 3.0; 2], 1e-3);
            for (corner, position) in mesh.triangles().flatten().enumerate() {
                let uv = mesh.uvs.get(corner).unwrap();
                assert!(position.abs_diff_eq(Vec3::new(2.0 * uv.x, 3.0 * uv.y, 0.0), 1e-3));
            }
            for length in 0..data.len() {
                assert_error(read(rectangle(&data[..length])), &["Draco"]);
            }
        }
    }
}
