//! What all formats share: detection, axes, progress and the size limit.

use std::io::{Cursor, Seek, SeekFrom};

use splats::{Axes, FileErrorKind, Format, Scene, SceneReader};
use test_support::assert_error;

use crate::make::{self, Ply, Spz, read_files};

#[test]
fn contents_count_for_more_than_names() {
    for mut files in make::samples().into_iter().filter(|files| files[0].0 != "a.splat") {
        let expected = read_files(SceneReader::new(), &files).unwrap();
        for name in ["", "scene.ply"] {
            files[0].0 = name.into();
            assert_eq!(read_files(SceneReader::new(), &files).unwrap(), expected);
        }
    }
}

#[test]
fn dot_splat_needs_its_name_or_the_format() {
    let mut bytes = make::dot_splat(&make::scene(2, 0));
    bytes[0] = b'{';
    assert_eq!(Scene::from_bytes("a.splat", &bytes).unwrap().len(), 2);
    assert_eq!(SceneReader::new().format(Format::Splat).read_bytes(&bytes).unwrap().len(), 2);
    assert_eq!(Scene::from_bytes("a.bin", &bytes).unwrap_err().kind(), FileErrorKind::Foreign);
}

#[test]
fn foreign_files_are_named_for_what_they_are() {
    let other_zip = make::zip(&vec![("a.txt".into(), vec![1])], "", zip::CompressionMethod::Stored);
    for (name, bytes, words) in [
        ("a.ply", &b""[..], "empty"),
        ("a.obj", b"v 0 0 0\n", "not a splat file"),
        ("a.splat", b"<!DOCTYPE html><title>Not found</title>", "web page"),
        ("a.splat", &[b'x'; 64], "not those of a .splat"),
        ("a.splat", &make::noise(3200), "not those of a .splat"),
        ("a.ply", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.png", b"\x89PNG\r\n", "picture"),
        ("a.ksplat", &[0, 1, 0, 0], "convert it"),
        ("a.ply.gz", &make::gzip(&Ply::of(&make::scene(1, 0)).binary()), "unpack it"),
        ("a.zip", &other_zip, "no meta.json"),
        ("lod-meta.json", br#"{"lodLevels": 3}"#, "streamed SOG"),
    ] {
        assert_error(Scene::from_bytes(name, bytes), &[&format!("{name}: "), words]);
    }
    let folder = tempfile::tempdir().unwrap();
    assert_error(Scene::open(folder.path()), &["folder", "meta.json"]);
    let missing = Scene::open(folder.path().join("a.ply")).unwrap_err();
    assert_eq!(missing.kind(), FileErrorKind::Io(std::io::ErrorKind::NotFound));
}

#[test]
fn each_format_has_its_axes_and_an_override() {
    for files in make::samples() {
        let expected = match files[0].0.rsplit('.').next().unwrap() {
            "spz" => Axes::RUB,
            "glb" | "gltf" => Axes::LUF,
            _ => Axes::RDF,
        };
        let scene = read_files(SceneReader::new(), &files).unwrap();
        let overridden = read_files(SceneReader::new().axes(Axes::RFU), &files).unwrap();
        assert_eq!((scene.axes(), overridden.axes()), (expected, Axes::RFU), "{}", files[0].0);
        assert_eq!(scene.splats(), overridden.splats());
    }
}

#[test]
fn progress_rises_to_one() {
    let large = vec![("large.ply".to_owned(), Ply::of(&make::scene(50_000, 0)).binary())];
    for files in make::samples().into_iter().chain([large]) {
        let mut reports = Vec::new();
        let scene = read_files(SceneReader::new().on_progress(|done| reports.push(done)), &files);
        assert!(
            reports.is_sorted() && reports[0] >= 0.0 && reports.last() == Some(&1.0),
            "{reports:?}"
        );
        assert!(reports.len() > scene.unwrap().len() / 15_000, "{reports:?}");
    }
}

#[test]
fn every_format_keeps_to_the_size_limit_and_drops_bands() {
    for files in make::samples() {
        let error = read_files(SceneReader::new().size_limit(300), &files).unwrap_err();
        assert_eq!(error.kind(), FileErrorKind::TooLarge, "{error}");
        let whole = read_files(SceneReader::new(), &files).unwrap();
        let base = read_files(SceneReader::new().max_sh_degree(0), &files).unwrap();
        assert_eq!((base.sh_degree(), base.splats()), (0, whole.splats()));
    }
}

#[test]
fn unpacking_stops_at_the_size_limit() {
    let padded = make::gzip(&[Spz::new(3).joined(), vec![0; 1 << 21]].concat());
    let mut files = make::sog(2, |_| ());
    files[0].1.resize(1 << 21, b' ');
    for bytes in [padded, make::zip(&files, "", zip::CompressionMethod::Deflated)] {
        assert!(SceneReader::new().read_bytes(&bytes).is_ok());
        assert_error(
            SceneReader::new().size_limit(1 << 20).read_bytes(&bytes),
            &["limit of 1048576"],
        );
    }
}

#[test]
fn a_reader_is_read_from_where_it_stands() {
    for files in make::samples().into_iter().filter(|files| files.len() == 1) {
        let (name, bytes) = &files[0];
        let mut reader = Cursor::new([&[0; 100], &bytes[..]].concat());
        reader.seek(SeekFrom::Start(100)).unwrap();
        let scene = SceneReader::new().name(name).read(reader).unwrap();
        assert_eq!(scene, Scene::from_bytes(name, bytes).unwrap());
    }
}
