//! The demo in any browser, with a mouse. `visits` has all that only Chromium can be made to do.

use serde_json::json;

use crate::built;
use crate::page::{Mouse, ONLY_COMPATIBILITY_MODE, Page};

const STATUS: &str = "document.getElementById('status')?.textContent";

fn reading(label: &str) -> String {
    format!("document.querySelector('[data-reading={label:?}]')?.textContent")
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn the_curtain_is_drawn_and_dropped_splats_follow_the_mouse() {
    let mut page = Page::open(&built("RESIDENT_DEMO"), true);
    page.wait_for("document.getElementById('cover').hidden");
    let blue = page
        .screenshot("curtain")
        .pixels()
        .filter(|pixel| pixel[2] > pixel[0].saturating_add(70))
        .count();
    assert!(blue > 50_000, "{blue} pixels");

    // One opaque green .splat record: centre, scale, colour and opacity, rotation.
    let floats = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(f32::to_le_bytes);
    let splat = [floats.as_flattened(), &[0, 255, 0, 255, 255, 128, 128, 128]].concat();
    page.evaluate(&format!(
        "{{ const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array({splat:?})], 'green.splat'));
            dispatchEvent(new DragEvent('drop', {{ dataTransfer }})); }}"
    ));
    page.wait_for(&format!("{} == '1'", reading("Visible")));
    let steps = [
        (Mouse::Hover, 200.0),
        (Mouse::Press, 200.0),
        (Mouse::Drag, 300.0),
        (Mouse::Release, 300.0),
    ];
    for steps in [&steps[..], &[(Mouse::Scroll, 300.0)]] {
        let eye = page.evaluate(&reading("Eye"));
        steps.iter().for_each(|&(action, x)| page.mouse(action, [x, 300.0]));
        page.wait_for(&format!(
            "{} != {eye} && {} == 'still'",
            reading("Eye"),
            reading("Frames a second")
        ));
    }
    let green =
        page.screenshot("splat").pixels().filter(|pixel| pixel[1] > 200 && pixel[0] < 50).count();
    assert!(green > 100, "{green} pixels");
    assert_eq!(page.errors(), [""; 0]);
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn a_browser_without_webgpu_is_told_so() {
    Page::open(&built("RESIDENT_DEMO"), false)
        .wait_for(&format!("{STATUS}.includes('needs WebGPU')"));
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn a_device_with_only_compatibility_mode_is_told_so() {
    let mut page = Page::open(&built("RESIDENT_DEMO"), false);
    let prelude = json!(format!("<script>{ONLY_COMPATIBILITY_MODE}</script>"));
    page.evaluate(&format!(
        "fetch('/').then(response => response.text()).then(html => {{
            document.body.appendChild(document.createElement('iframe')).srcdoc = {prelude} + html;
        }})"
    ));
    page.wait_for(&format!("frames[0].{STATUS}.includes('compatibility mode')"));
}
