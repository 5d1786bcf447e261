//! Wavefront OBJ.

use mesh_files::glam::{Vec2, Vec3};
use test_support::assert_error;

use crate::make::SHIRT_AND_HAT;
use crate::{area_normals, mesh, parts, read, text_variants};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn vertices_texture_coordinates_and_names_are_read() {
    let mesh = mesh(SHIRT_AND_HAT);
    assert_eq!((mesh.positions.len(), mesh.positions[3]), (8, Vec3::splat(9.0)));
    assert_eq!(mesh.indices, [0, 1, 2, 0, 4, 1, 5, 6, 7]);
    assert_eq!([0, 3].map(|corner| mesh.uvs.get(corner)), [Vec2::ZERO, Vec2::Y / 2.0].map(Some));
    assert_eq!(
        parts(&mesh),
        [
            (0, "Shirt é", "", "Material #25"),
            (1, "Shirt é", "", "100% silk"),
            (2, "Hat", "", "felt")
        ]
    );
    assert_eq!(mesh.material_libraries, ["my clothes.mtl"]);
}

#[test]
fn names_count_triangles_and_leave_no_empty_part() {
    let text = "o unused\no\nf 1 2 3 4\ng left arm # a remark\nusemtl a\nusemtl b\nf 1 2 3\n\
                usemtl b\nf 1 2 3\no next\nf 1 2 3\no last\n";
    let mesh = mesh(format!("{CORNERS}v -1 1 0\n{text}"));
    assert_eq!(parts(&mesh), [(2, "", "left arm", "b"), (4, "next", "", "b")]);
}

#[test]
fn a_resaved_file_reads_like_a_clean_one() {
    let text = "o a\nv 0 0 0\nv 1.5 0 0\nv 0 1 0\nvt 0.5 0\nusemtl b\nf 1/1 2/1 3/1\n";
    for variant in text_variants(text) {
        assert_eq!(mesh(&variant), mesh(text), "{}", variant.escape_ascii());
    }
}

#[test]
fn a_face_of_two_corners_is_skipped_with_a_warning() {
    let model = read(format!("{CORNERS}f 1 2 3\nf 1 2\nf 3 2 1\n")).unwrap();
    assert_eq!(area_normals(&model.mesh), [Vec3::Z / 2.0, Vec3::Z / -2.0]);
    assert_eq!(model.warnings, ["line 5: skipped a face with fewer than three corners"]);

    let model = read(format!("{CORNERS}f 1\nf 1 2 3\nf 1 2")).unwrap();
    assert_eq!(model.warnings, ["skipped 2 faces with fewer than three corners, from line 4 on"]);
    assert_error(read(format!("{CORNERS}f 1 2\n")), &["line 4", "three corners"]);
}
