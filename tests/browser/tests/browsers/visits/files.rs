//! Opening files: by the chooser, by dropping them and by address.

use std::io::Cursor;
use std::path::PathBuf;

use ::splats::Format;
use ::splats::glam::Vec3;
use mesh_files::Mesh;
use serde_json::json;

use super::difference;
use super::splats::three;
use super::visitor::{MESH, Screen, Visitor};
use crate::built;

fn files_in(folder: PathBuf) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

/// The files of a SOG folder on the site.
fn sog_folder(visitor: &Visitor) -> Vec<PathBuf> {
    let folder = visitor.site.path().join("folder");
    zip::ZipArchive::new(Cursor::new(three(Format::Sog))).unwrap().extract(&folder).unwrap();
    files_in(folder)
}

/// A triangle as a .gltf and its .bin.
fn gltf_pair(visitor: &Visitor) -> [PathBuf; 2] {
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "sail%20data.bin", "byteLength": 36 }],
    });
    [
        visitor.write("sail data.bin", corners.as_flattened()),
        visitor.write("sail.gltf", gltf.to_string()),
    ]
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn files_open_together_and_bad_ones_change_nothing() {
    for screen in Screen::BOTH {
        let mut visitor = Visitor::arrive(screen, MESH);
        visitor.wait_for("Triangles", "== '3'");
        let square =
            Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::ONE, Vec3::Y], vec![0, 1, 2, 0, 2, 3]);
        for (name, format) in
            [("square.ply", mesh_files::Format::Ply), ("正方形.stl", mesh_files::Format::Stl)]
        {
            let mut bytes = Vec::new();
            square.write(format, &mut bytes).unwrap();
            visitor.choose("Open", &[visitor.write(name, bytes)]);
            visitor.wait_for("File", &format!("== '{name}'"));
            assert_eq!(visitor.reading("Triangles"), "2");
        }
        visitor.drop_files(&gltf_pair(&visitor));
        visitor.wait_for("Triangles", "== '1'");

        let before = visitor.picture("mesh");
        let name = format!("<b>{}.ply", "long".repeat(50));
        visitor.choose(
            "Open",
            &[visitor.write(&name, "ply\nformat binary_little_endian 1.0\nelement vertex 9")],
        );
        assert!(visitor.visible_text(".error").starts_with(&name));
        assert_eq!(difference(&before, &visitor.picture("error")), 0.0);
        visitor.press("Dismiss");

        let files = sog_folder(&visitor);
        visitor.choose("Open", &[visitor.site.path().join("folder/meta.json")]);
        assert!(visitor.visible_text(".error").contains("choose them all together"));
        visitor.choose("Open", &files);
        visitor.wait_for("Visible", "== '3'");
        visitor.leave();
    }
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn an_address_is_fetched_with_its_companions_and_stays_text() {
    let mut visitor = Visitor::new();
    sog_folder(&visitor);
    visitor.use_screen(Screen::Phone);
    visitor.go_to("?url=folder/meta.json");
    visitor.wait_for("Splats", "== '3'");
    visitor.go_to("?url=data:,<b>bold</b>");
    assert!(
        visitor.visible_text(".error").starts_with("data:,<b>bold</b>: this is not a web address")
    );
    assert_eq!(visitor.page.errors(), [""; 0]);

    visitor.page.expects_errors = true;
    visitor.use_screen(Screen::Desktop);
    visitor.go_to("?url=absent.ply");
    assert!(
        visitor
            .visible_text(".error")
            .starts_with("absent.ply: its server answered with status 404")
    );
}

/// The page's thread is timed by its own clock, which stands still while other programs run.
#[test]
#[ignore = "run by scripts/test-browser, with RESIDENT_TEST_DATA"]
fn playbot_decodes_off_the_pages_thread_and_can_be_cancelled() {
    let files = files_in(built("RESIDENT_TEST_DATA").join("splats/real/playbot-lod0"));
    let mut visitor = Visitor::arrive(Screen::Phone, MESH);
    visitor.wait_for("Triangles", "== '3'");
    for screen in Screen::BOTH {
        visitor.use_screen(screen);
        visitor.choose("Open", &files);
        assert_eq!(visitor.visible_text("#job p"), "Opening 8 files");
        visitor.page.wait_for("job.lastElementChild.value > 0");
        visitor.screenshot("opening");
        visitor.press("Cancel");
        visitor.page.wait_until("the job ends", |page| page.chromium().live_workers() == 1);
        assert_eq!(visitor.page.evaluate("job.hidden"), true);
        assert_eq!(visitor.reading("Triangles"), "3");
    }

    visitor.page.chromium().call("Performance.enable", json!({ "timeDomain": "threadTicks" }));
    let busy = |visitor: &mut Visitor| {
        let metrics = visitor.page.chromium().call("Performance.getMetrics", json!({}));
        let tasks =
            metrics["metrics"].as_array().unwrap().iter().find(|it| it["name"] == "TaskDuration");
        tasks.unwrap()["value"].as_f64().unwrap()
    };
    let mut totals = vec![busy(&mut visitor)];
    visitor.choose("Open", &files);
    while visitor.reading("Splats").is_empty() {
        assert!(totals.len() < 3000 && visitor.page.evaluate("notices.textContent") == "");
        totals.push(busy(&mut visitor));
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    totals.push(busy(&mut visitor));
    // All the tasks between two looks together, so no one of them is longer.
    let longest = totals.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    println!("no task took over {:.0} ms", 1e3 * longest);
    assert!(longest > 0.0 && longest < 0.1, "{longest} s");
    assert_eq!(visitor.reading("Splats"), "500,000");
    visitor.leave();
}
