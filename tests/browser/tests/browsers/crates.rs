//! The crates in a browser, at WebGPU's default limits.

use serde_json::json;
use splats::{Format, Levels, Scene, SceneWriter, Splat, glam::Vec3};

use crate::built;
use crate::page::{ONLY_COMPATIBILITY_MODE, Page};

const RUN: &str =
    "import('/checks.js').then(async checks => { await checks.default(); return checks.run(); })";

#[test]
#[ignore = "run by scripts/test-browser"]
fn every_crate_runs_and_matches_its_cpu_reference() {
    let mut page = Page::open(&built("RESIDENT_CHECKS"), true);
    page.evaluate(
        "{ const submit = GPUQueue.prototype.submit;
           window.nudges = 0;
           GPUQueue.prototype.submit = function (work) { nudges += !work.length; submit.call(this, work); }; 0 }",
    );
    let passed = page.evaluate(RUN);
    assert_eq!(
        passed,
        json!([
            "gpu-core",
            "gpu-arrays",
            "gpu-sort",
            "gpu-spatial",
            "mesh-normals",
            "cloth",
            "splats"
        ])
    );
    assert_eq!(page.errors(), [""; 0]);
    assert_ne!(
        page.evaluate("nudges"),
        0,
        "without empty submissions, a read takes Firefox 100 ms"
    );
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn compatibility_mode_is_refused_by_name() {
    let mut page = Page::open(&built("RESIDENT_CHECKS"), true);
    let error = page.evaluate(&format!("{ONLY_COMPATIBILITY_MODE} {RUN}.catch(String)"));
    assert!(error.as_str().is_some_and(|text| text.contains("compatibility mode")), "{error}");
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn planted_errors_are_noticed() {
    let mut page = Page::open(&built("RESIDENT_CHECKS"), true);
    page.evaluate(
        "navigator.gpu.requestAdapter().then(adapter => adapter.requestDevice()).then(device => {
            window.device = device;
            console.error('planted');
            device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.STORAGE });
            return device.queue.onSubmittedWorkDone();
        }).then(() => new Promise(done => setTimeout(done, 1000)))",
    );
    let errors = page.errors().concat();
    assert!(errors.contains("planted") && errors.to_lowercase().contains("usage"), "{errors}");
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn splats_stream_over_http_and_survive_a_missing_file() {
    let folder = built("RESIDENT_CHECKS");
    let ball = |step: u8| Splat::round(Vec3::X * f32::from(step) / 64.0, 0.1, Vec3::ONE);
    let levels = Levels::new(&Scene::new((0..64).map(ball).collect()));
    let put = |name: &str, bytes: &[u8]| {
        let path = folder.join("row").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes))
    };
    SceneWriter::new(Format::Sog).write_levels(&levels, put).unwrap();
    std::fs::remove_file(folder.join("row/0_0/sh0.webp")).unwrap();
    let report = Page::open(&folder, true).evaluate(
        "import('./checks.js').then(async checks => { await checks.default(); return checks.stream('row'); })",
    );
    assert_eq!(report, json!(["1", "32", "0_0/meta.json: sh0.webp: the server answered 404"]));
}

/// naga accepts WGSL that browsers refuse, above all barriers in non-uniform control flow.
#[test]
#[ignore = "run by scripts/test-browser"]
fn every_shader_of_the_native_tests_compiles() {
    let mut page = Page::open(&built("RESIDENT_CHECKS"), true);
    page.evaluate("navigator.gpu.requestAdapter().then(a => a.requestDevice()).then(d => { window.device = d; })");
    let shaders: Vec<_> = std::fs::read_dir(built("RESIDENT_SHADERS"))
        .unwrap()
        .map(|file| file.unwrap().path())
        // wgpu offers no subgroups in a browser.
        .filter(|path| !path.to_string_lossy().ends_with(".subgroups.wgsl"))
        .collect();
    assert!(shaders.len() > 50, "the native tests left only {} shaders", shaders.len());
    let mut refused = Vec::new();
    for shader in &shaders {
        let code = json!(std::fs::read_to_string(shader).unwrap());
        let messages = page.evaluate(&format!(
            "device.createShaderModule({{ code: {code} }}).getCompilationInfo().then(info =>
                info.messages.filter(m => m.type == 'error').map(m => `${{m.lineNum}}: ${{m.message}}`))"
        ));
        if messages != json!([]) {
            refused.push(format!("{}: {messages}", shader.display()));
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}
