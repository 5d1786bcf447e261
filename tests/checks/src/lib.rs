//! Runs every crate's self-test, natively and as a module for the browser, and what else needs a
//! browser to be tested: a warm-up and a lost device.

#![cfg(any(test, target_arch = "wasm32"))]

#[cfg(target_arch = "wasm32")]
mod device;
#[cfg(target_arch = "wasm32")]
mod streaming;

use anyhow::{Result, ensure};
use gpu_core::Gpu;
use gpu_core::self_test::{Check, Verdict};
use splats::{Scene, Splat, glam::Vec3};

const SELF_TESTS: [(&str, &[Check]); 7] = [
    ("gpu-core", gpu_core::SELF_TEST),
    ("gpu-arrays", gpu_arrays::SELF_TEST),
    ("gpu-sort", gpu_sort::SELF_TEST),
    ("gpu-spatial", gpu_spatial::SELF_TEST),
    ("mesh-normals", mesh_normals::SELF_TEST),
    ("cloth", cloth::SELF_TEST),
    ("splats", splats::SELF_TEST),
];

/// Returns the names of the crates, or the first failure.
async fn check_all(gpu: &Gpu) -> Result<Vec<String>> {
    for (owner, checks) in SELF_TESTS {
        for check in checks {
            let verdict = check.run(gpu).await;
            ensure!(verdict == Verdict::Passed, "{owner}, {}: {verdict:?}", check.name());
        }
    }
    let mut ply = Vec::new();
    Scene::new(vec![Splat::round(Vec3::X, 1.0, Vec3::Y)]).write_ply(&mut ply)?;
    let read = Scene::from_bytes("one.ply", &ply)?;
    ensure!(read.splats()[0].center == Vec3::X, "a splat file came back changed");
    Ok(SELF_TESTS.map(|(owner, _)| owner.to_owned()).into())
}

/// Runs the checks on a device with WebGPU's default limits, and returns the crates that passed.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn run() -> Result<Vec<String>, String> {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let all = async {
        let gpu = Gpu::request(&gpu_core::GpuOptions::default().baseline(true)).await?;
        let passed = check_all(&gpu).await?;
        device::warm_up(&gpu).await?;
        device::lose(&gpu).await?;
        anyhow::Ok(passed)
    };
    all.await.map_err(|error| format!("{error:#}"))
}

/// Streams the splats in the folder at `url`, and reports what was drawn and what failed.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn stream(url: String) -> Result<Vec<String>, String> {
    let report = async { streaming::stream(&Gpu::new().await?, &url).await };
    report.await.map_err(|error| format!("{error:#}"))
}

#[test]
fn the_checks_pass_natively() {
    test_support::block_on(check_all(&test_support::baseline_gpu())).unwrap();
}
