//! PLY meshes.

use mesh_files::ErrorKind;
use mesh_files::glam::{Vec2, Vec3, vec2};
use test_support::assert_error;

use crate::{area_normals, mesh, read, text_variants};

/// A square of side 1.5 as one quad, among properties and an element that mean nothing here.
const SQUARE: &str = "ply\nformat ascii 1.0\nmade by an old exporter\n\
    element vertex 4\nproperty uchar red\nproperty double x\nproperty float y\nproperty short z\n\
    element edge 1\nproperty list uchar int ends\n\
    element face 1\nproperty uchar flags\nproperty list ushort uint vertex_index\nend_header\n\
    10 0 0 -2\n10 1.5 0 -2\n10 1.5 1.5 -2\n10 0 1.5 -2\n2 0 1\n7 4 0 1 2 3\n";

const CORNERS: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\n\
    property float y\nproperty float z\nproperty float texture_u\nproperty float texture_v\n";

fn square_with(element: &str, rows: &str) -> String {
    format!(
        "{CORNERS}{element}\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n1 1 0 nan 1\n{rows}\n"
    )
}

/// [`SQUARE`] in binary. Its first byte of data is a line feed.
fn binary_square(big_endian: bool, line_end: &str) -> Vec<u8> {
    let format = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let header = &SQUARE[..SQUARE.find("10 0").unwrap()];
    let mut bytes = header.replace("ascii", format).replace('\n', line_end).into_bytes();
    let mut push = |value: &[u8]| {
        if big_endian { bytes.extend(value.iter().rev()) } else { bytes.extend(value) }
    };
    for (x, y) in [(0.0_f64, 0.0_f32), (1.5, 0.0), (1.5, 1.5), (0.0, 1.5)] {
        push(&[10]);
        push(&x.to_le_bytes());
        push(&y.to_le_bytes());
        push(&(-2_i16).to_le_bytes());
    }
    push(&[2]);
    (0..2_i32).for_each(|end| push(&end.to_le_bytes()));
    push(&[7]);
    push(&4_u16.to_le_bytes());
    (0..4_u32).for_each(|corner| push(&corner.to_le_bytes()));
    bytes
}

#[test]
fn text_and_both_byte_orders_read_alike() {
    let square = mesh(SQUARE);
    assert_eq!(square.positions[2], Vec3::new(1.5, 1.5, -2.0));
    assert_eq!(area_normals(&square), [Vec3::Z * 1.125; 2]);
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(mesh(binary_square(false, line_end)), square);
        assert_eq!(mesh(binary_square(true, line_end)), square);
    }
}

#[test]
fn a_resaved_file_reads_like_a_clean_one() {
    for variant in text_variants(SQUARE).into_iter().chain([SQUARE.to_uppercase().into()]) {
        assert_eq!(mesh(&variant), mesh(SQUARE), "{}", variant.escape_ascii());
    }
}

#[test]
fn texture_coordinates_are_on_vertices_or_on_faces() {
    let uvs = |element, rows| {
        let mesh = mesh(square_with(element, rows));
        [0, 1, 2].map(|corner| mesh.uvs.get(corner).unwrap())
    };
    let face = "element face 1\nproperty list uchar int vertex_indices";
    assert_eq!(uvs(face, "3 1 3 2"), [Vec2::X, Vec2::Y, Vec2::Y]);
    let textured = format!("{face}\nproperty list uchar float texcoord");
    assert_eq!(uvs(&textured, "3 1 3 2 6 1 2 3 4 5 6"), [vec2(1., 2.), vec2(3., 4.), vec2(5., 6.)]);
}

#[test]
fn strips_keep_their_winding_across_restarts() {
    let strips = "element tristrips 1\nproperty list int int vertex_indices";
    let mesh = mesh(square_with(strips, "9 0 1 2 3 3 -1 2 1 0"));
    assert_eq!(area_normals(&mesh), [0.5, 0.5, -0.5].map(|area| Vec3::Z * area));
}

#[test]
fn rows_past_the_count_are_warned_of() {
    let model = read(format!("{SQUARE}7 3 0 1 2\n")).unwrap();
    assert!(model.warnings[0].contains("follows the last row"), "{:?}", model.warnings);
}

#[test]
fn a_bad_file_names_the_cause() {
    for (from, to, words) in [
        ("ascii", "ebcdic", &["line 2", "ebcdic"][..]),
        ("double", "quad", &["line 6", "quad"]),
        ("vertex 4", "vertex many", &["many", "not a count"]),
        ("vertex 4", "vertex 5", &["vertex 4 of 5", "line 19", "fewer numbers"]),
        ("vertex 4", "vertex 3", &["edge 0", "line 18"]),
        ("vertex 4", "vertex 4000000000", &["limit"]),
        ("face 1", "face 2", &["face 1 of 2", "cut short"]),
        ("float y", "float why", &["no property y"]),
        ("1.5 1.5", "1.5 inf", &["vertex 2", "not finite"]),
        ("1.5 1.5", "1.5 wide", &["line 17", "wide"]),
        ("0 1 2 3", "0 1 2 4", &["face 0", "vertex 4"]),
        ("0 1 2 3", "0 1 2 -1", &["face 0", "-1"]),
        ("0 1 2 3", "0 1 2 3 0", &["line 20", "more numbers"]),
        ("end_header", "", &["end_header"]),
    ] {
        assert_error(read(SQUARE.replace(from, to)), words);
    }
}

#[test]
fn point_clouds_and_splats_are_refused_as_such() {
    let cloud = SQUARE.replace("face 1", "face 0");
    assert_eq!(read(&cloud).unwrap_err().kind(), ErrorKind::Foreign);
    assert_error(read(&cloud), &["a point cloud", "4 vertices"]);
    assert_error(read(cloud.replace("red", "rot_0")), &["Gaussian splats"]);
}
