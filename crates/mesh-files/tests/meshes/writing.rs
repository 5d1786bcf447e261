//! What survives in each format that is written.

use mesh_files::glam::{Vec2, Vec3};
use mesh_files::{ErrorKind, Format, Mesh, Part, PerCorner, write_obj_objects};
use proptest::prelude::*;
use test_support::assert_error;

use crate::make::SHIRT_AND_HAT;
use crate::{FORMATS, mesh, parts, written};

fn uvs(mesh: &Mesh) -> Vec<Option<Vec2>> {
    (0..mesh.indices.len()).map(|corner| mesh.uvs.get(corner)).collect()
}

#[test]
fn texture_coordinates_and_names_survive() {
    let clothes = mesh(SHIRT_AND_HAT);
    assert_eq!(mesh(written(&clothes, Format::Obj)), clothes);
    for format in [Format::Ply, Format::PlyText, Format::Glb] {
        let back = mesh(written(&clothes, format));
        assert_eq!((uvs(&back), parts(&back)), (uvs(&clothes), parts(&clothes)), "{format:?}");
    }
    let back = mesh(written(&clothes, Format::StlText));
    assert_eq!(parts(&back), [(0, "Shirt é", "", ""), (2, "Hat", "", "")]);
}

#[test]
fn a_ply_keeps_the_vertices_in_order_and_adds_copies_for_seams_and_creases() {
    let mut clothes = mesh(SHIRT_AND_HAT);
    let back = mesh(written(&clothes, Format::Ply));
    assert_eq!(back.positions[..8], clothes.positions);
    assert_eq!(back.indices, [0, 1, 2, 8, 4, 9, 5, 6, 7]);

    clothes.uvs = PerCorner::default();
    clothes.normals = PerCorner::new(vec![Vec3::Z, Vec3::Y, Vec3::Z], &[0, 0, 0, 2, 1, 1, 0, 0, 0]);
    let text = String::from_utf8(written(&clothes, Format::PlyText)).unwrap();
    assert!(text.ends_with("\n1.5 0 0 0 1 0\n3 0 1 2\n3 0 4 8\n3 5 6 7\n"), "{text}");
}

#[test]
fn each_object_of_an_obj_has_all_its_vertices_in_order() {
    let mut flag =
        mesh("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 7 7 7\nvt 1 1\no own\nusemtl red\nf 3/1 1/1 2/1");
    flag.normals = PerCorner::new(vec![Vec3::Z], &[0; 3]);
    let body = Mesh::new(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![0, 1, 2]);
    let mut text = Vec::new();
    write_obj_objects(&[("flag", &flag), ("body", &body), ("flag", &flag)], &mut text).unwrap();
    let flag = "o flag\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 7 7 7\nvt 1 1\nvn 0 0 1\ng own\nusemtl red\n";
    let body = "o body\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl\nf 5 6 7\n";
    let expected = format!("{flag}f 3/1/1 1/1/1 2/1/1\n{body}{flag}f 10/2/2 8/2/2 9/2/2\n");
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}

#[test]
fn a_name_cannot_add_geometry() {
    let mut named = mesh(SHIRT_AND_HAT);
    named.parts[0].object = "a\nv 1 2 3\rf 1 2 3\nend_header\nfacet normal vertex 1 2 3 \\".into();
    for format in FORMATS {
        let back = mesh(written(&named, format));
        assert!(back.triangles().eq(named.triangles()), "{format:?}");
    }
}

#[test]
fn a_bad_mesh_is_refused_with_nothing_written() {
    type Edit = fn(&mut Mesh);
    let edits: [(Edit, &str); 6] = [
        (|mesh| mesh.indices.clear(), "no triangles"),
        (|mesh| mesh.indices.push(0), "whole triangles"),
        (|mesh| mesh.indices[0] = 8, "position 8"),
        (|mesh| mesh.positions[2].x = f32::NAN, "position 2 is not finite"),
        (|mesh| mesh.normals = PerCorner::new(vec![], &[0]), "normal 0"),
        (|mesh| mesh.parts.push(Part::default()), "in order"),
    ];
    for (edit, word) in edits {
        let (mut bad, mut bytes) = (mesh(SHIRT_AND_HAT), Vec::new());
        edit(&mut bad);
        FORMATS.into_iter().for_each(|format| assert_error(bad.write(format, &mut bytes), &[word]));
        assert_error(write_obj_objects(&[("cape", &bad)], &mut bytes), &["cape", word]);
        assert!(bytes.is_empty());
    }
}

#[test]
fn a_full_disk_is_an_error() {
    for format in FORMATS {
        let error = mesh(SHIRT_AND_HAT).write(format, &mut [0; 20][..]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io(std::io::ErrorKind::WriteZero));
    }
}

proptest! {
    #[test]
    fn triangles_read_back_exactly(
        positions in prop::collection::vec(any::<[f32; 3]>(), 8),
        triangles in prop::collection::vec([0..8_u32, 0..8, 0..8], 1..12),
    ) {
        let soup = Mesh::new(positions.into_iter().map(Vec3::from).collect(), triangles.concat());
        for format in FORMATS {
            prop_assert!(mesh(written(&soup, format)).triangles().eq(soup.triangles()), "{format:?}");
        }
    }
}
