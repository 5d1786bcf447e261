//! STL.

use mesh_files::glam::Vec3;
use mesh_files::{Format, Model};
use test_support::assert_error;

use crate::{area_normals, mesh, parts, read, text_variants, written};

const SQUARE: &str = "solid lid\n\
    facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5e+00 0 0\nvertex 0 1 0\nendloop\nendfacet\n\
    facet normal nan nan nan\nouter loop\nvertex 1.5 -0 0\nvertex 1.5 1 0\nvertex 0 1 0\nendloop\n\
    endfacet\nendsolid lid\n";

fn binary_square(header: &str) -> Vec<u8> {
    let mut bytes = written(&mesh(SQUARE), Format::Stl);
    bytes[..80].copy_from_slice(format!("{header:80}").as_bytes());
    bytes
}

#[test]
fn equal_corners_of_a_solid_are_one_vertex() {
    let square = mesh(SQUARE);
    assert_eq!(square.indices, [0, 1, 2, 1, 3, 2]);
    assert_eq!(area_normals(&square), [Vec3::Z * 0.75; 2]);

    let two = mesh(format!("{SQUARE}{}", SQUARE.replace(" lid", " the vertex #2")));
    assert_eq!(two.positions.len(), 8);
    assert_eq!(parts(&two), [(0, "lid", "", ""), (2, "the vertex #2", "", "")]);
}

#[test]
fn a_resaved_file_reads_like_a_clean_one() {
    let others = [SQUARE.replace('\n', " "), SQUARE.to_uppercase().replace(" LID", " lid")];
    for variant in text_variants(SQUARE).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(mesh(&variant), mesh(SQUARE), "{}", variant.escape_ascii());
    }
}

#[test]
fn a_binary_header_may_say_anything() {
    for header in ["solid lid", "solid lid\nfacet normal", "ply\n", "glTF", "{\"", ""] {
        assert_eq!(area_normals(&mesh(binary_square(header))), [Vec3::Z * 0.75; 2], "{header}");
    }
}

#[test]
fn a_binary_count_that_is_wrong_is_corrected_or_reported() {
    let with_count = |count: u32, extra: &[u8]| {
        let mut bytes = [&binary_square(""), extra].concat();
        bytes[80..84].copy_from_slice(&count.to_le_bytes());
        Model::from_bytes("a.STL", &bytes)
            .map(|model| (model.mesh.triangles().len(), model.warnings))
    };
    assert_eq!(with_count(0, b"").unwrap(), (2, vec![]));
    assert_eq!(with_count(2, b"\r\n").unwrap(), (2, vec![]));
    assert!(with_count(1, b"").unwrap().1[0].contains("50 bytes"));
    assert_error(with_count(u32::MAX, b""), &["a.STL", "2 of the 4294967295 facets"]);
    assert_error(read(&binary_square("solid lid")[..150]), &["cut short"]);
}

#[test]
fn a_bad_text_names_the_cause() {
    assert_error(read(SQUARE.replace("1.5 1 0", "1.5 nan 0")), &["line 12", "finite"]);
    assert_error(read(SQUARE.replace("1.5 1 0", "1.5 1")), &["line 12", "three numbers"]);
    assert_error(read(&SQUARE[..SQUARE.rfind("vertex").unwrap()]), &["cut short"]);
    assert_error(read("solid\nendsolid\n"), &["no faces"]);
    let unended = read(SQUARE.replace("endsolid lid", "")).unwrap();
    assert!(unended.warnings[0].contains("may be cut short"));
}
