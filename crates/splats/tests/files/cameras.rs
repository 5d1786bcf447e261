//! Cameras files.

use serde_json::{Value, json};
use splats::glam::{Vec2, Vec3, vec2, vec3};
use splats::{Cameras, FileError};
use test_support::assert_error;

fn views() -> Value {
    json!([
        {"id": 0, "img_name": "east", "width": 640, "height": 480, "fx": 600.0, "fy": 610.0,
         "position": [1, 2, 3], "rotation": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]},
        {"width": 320.0, "height": 240, "fx": 200, "fy": 200, "cx": 150, "cy": 125,
         "position": [5, 2, 3], "rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1]},
    ])
}

fn read(text: impl ToString) -> Result<Cameras, FileError> {
    Cameras::from_bytes("c.json", text.to_string().as_bytes())
}

#[test]
fn rotations_are_rows_of_camera_to_world() {
    let cameras = read(views()).unwrap();
    let &[first, second] = cameras.views() else { panic!("{cameras:?}") };
    assert_eq!((first.position(), first.rotation().z_axis), (vec3(1.0, 2.0, 3.0), Vec3::X));
    assert_eq!((first.focal(), first.principal_point()), (vec2(600.0, 610.0), vec2(320.0, 240.0)));
    assert_eq!((second.size(), second.principal_point()), ([320, 240], vec2(150.0, 125.0)));
    assert_eq!(cameras.names(), ["east", ""]);
}

#[test]
fn a_file_reads_however_it_was_saved() {
    let (expected, text) = (read(views()).unwrap(), format!("\u{feff}{:#}\n", views()));
    assert_eq!(read(text.replace('\n', "\r\n").replace("600.0", "\"600\"")).unwrap(), expected);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Cameras::from_bytes("c.json", &utf16).unwrap(), expected);
    assert_eq!(read(&views()[1]).unwrap().views(), &expected.views()[1..]);
}

#[test]
fn mistakes_are_named() {
    let with = |key: &str, value: Value| {
        let mut views = views();
        views[1][key] = value;
        read(views)
    };
    assert_error(with("width", json!(1.5)), &["c.json: view 1", "`width` is 1.5"]);
    assert_error(with("height", json!(0)), &["view 1", "empty"]);
    assert_error(with("fx", json!(-1)), &["view 1", "positive"]);
    assert_error(with("position", json!([1, 2])), &["`position` is [1,2]", "3 numbers"]);
    assert_error(with("rotation", json!([-1, 0, 0, 0, 1, 0, 0, 0, 1])), &["mirrors"]);
    assert_error(read("[{}]"), &["view 0", "no `width`"]);
    assert_error(read("[{\n\"fx\": NaN}]"), &["\"NaN}]\" is not JSON", "line 2"]);
    assert_error(read("[]"), &["no cameras"]);
    assert_error(read(&views().to_string()[..50]), &["truncated"]);
    assert_error(read(r#"{"frames": []}"#), &["NeRF transforms"]);
    assert_error(read("ply\n"), &["not a cameras file"]);
}

#[test]
fn a_glide_passes_through_the_views_at_one_size() {
    let cameras = read(views()).unwrap();
    let [start, middle, end] = [0.0, 0.5, 1.0].map(|fraction| cameras.glide(fraction));
    assert!(start.view().abs_diff_eq(cameras.views()[0].view(), 1e-5));
    assert!(end.view().abs_diff_eq(cameras.views()[1].view(), 1e-5));
    assert_eq!((end.size(), end.focal()), ([640, 480], Vec2::splat(400.0)));
    assert!(middle.position().abs_diff_eq(vec3(3.0, 2.0, 3.0), 1e-5));
    assert!(middle.rotation().z_axis.abs_diff_eq(vec3(1.0, 0.0, 1.0).normalize(), 1e-5));
}
