//! Reading, posing and writing mesh files.

mod damaged;
mod gltf;
mod make;
mod obj;
mod ply;
mod real;
mod rig;
mod stl;
mod writing;

use mesh_files::glam::Vec3;
use mesh_files::{Format, Mesh, Model, Result};

const FORMATS: [Format; 6] =
    [Format::Obj, Format::Ply, Format::PlyText, Format::Stl, Format::StlText, Format::Glb];

fn read(bytes: impl AsRef<[u8]>) -> Result<Model> {
    Model::from_bytes("file", bytes.as_ref())
}

/// The mesh of a file that must give no warning.
#[track_caller]
fn mesh(bytes: impl AsRef<[u8]>) -> Mesh {
    let model = read(bytes).unwrap();
    assert_eq!(model.warnings, [""; 0]);
    model.mesh
}

fn written(mesh: &Mesh, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    mesh.write(format, &mut bytes).unwrap();
    bytes
}

/// Each triangle's normal, as long as its area.
fn area_normals(mesh: &Mesh) -> Vec<Vec3> {
    mesh.triangles().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

/// Each part's first triangle, object, group and material.
fn parts(mesh: &Mesh) -> Vec<(usize, &str, &str, &str)> {
    mesh.parts.iter().map(|p| (p.first_triangle, &*p.object, &*p.group, &*p.material)).collect()
}

#[track_caller]
fn assert_near(found: &[Vec3], expected: &[Vec3], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(found.abs_diff_eq(*expected, tolerance), "{at} is {found}, not {expected}");
    }
}

/// The text in the encodings, line endings, spacing and locales that editors and shells produce.
fn text_variants(text: &str) -> Vec<Vec<u8>> {
    let with = |from, to| text.replace(from, to).into_bytes();
    vec![
        format!("\u{feff}{text}").into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\n\n{text}\n\x1a").into_bytes(),
        text.trim_end().into(),
        with("\n", "\r\n"),
        with("\n", "\r"),
        with("\n", " \n\n  "),
        with(" ", "\t "),
        with(".", ","),
    ]
}
