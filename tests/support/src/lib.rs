//! Devices and data for the workspace's tests.
//!
//! Tests run real shaders, so without an adapter they fail and say what to install. Every shader
//! built on a device from here is also translated to MSL and HLSL.

mod shared;
mod translate;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use gpu_core::{Gpu, GpuOptions, wgpu};

pub use data_test::data_test;
pub use pollster::{FutureExt, block_on};
pub use shared::SharedGpu;

/// The process's shared device, with the adapter's limits and every feature that makes the crates faster.
pub fn gpu() -> Gpu {
    static GPU: SharedGpu = SharedGpu::new(|| fresh_gpu(false));
    GPU.get()
}

/// The process's shared device at WebGPU's default limits, with no features.
pub fn baseline_gpu() -> Gpu {
    static GPU: SharedGpu = SharedGpu::new(|| fresh_gpu(true));
    GPU.get()
}

/// Both shared devices.
pub fn gpus() -> [Gpu; 2] {
    [gpu(), baseline_gpu()]
}

/// A device of the caller's own, for a test that counts its objects or destroys it.
pub fn fresh_gpu(baseline: bool) -> Gpu {
    open(|| block_on(Gpu::request(&GpuOptions::default().baseline(baseline))))
}

/// A device with no features and `limits` at or below the defaults, so that small tests reach them.
pub fn gpu_with_limits(required_limits: wgpu::Limits) -> Gpu {
    let info = baseline_gpu().info().clone();
    open(|| {
        let backends = info.backend.into();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
        });
        let mut adapters = block_on(instance.enumerate_adapters(backends)).into_iter();
        let adapter = adapters.find(|adapter| adapter.get_info().name == info.name);
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let request = adapter.expect("the shared devices' adapter").request_device(&descriptor);
        let (device, queue) = block_on(request).expect("a device with lower limits");
        Gpu::from_wgpu(device, queue)
    })
}

fn open(request: impl FnOnce() -> gpu_core::Result<Gpu>) -> Gpu {
    // Drivers are not all safe to open from several threads at once.
    static OPENING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = OPENING.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let gpu = request().unwrap_or_else(|error| panic!("{error}"));
    let subgroups = gpu.features().contains(wgpu::Features::SUBGROUP);
    gpu.inspect_shaders(move |label, wgsl| {
        translate::to_msl_and_hlsl(label, wgsl);
        keep_for_other_compilers(label, wgsl, subgroups);
    });
    gpu
}

/// Saves a shader in the folder `RESIDENT_SHADERS`, if that is set, for other compilers to check.
///
/// The file's name says whether the device has `subgroups`. FXC and browsers are given only the
/// shaders of devices without them.
fn keep_for_other_compilers(label: &str, wgsl: &str, subgroups: bool) {
    let Some(folder) = std::env::var_os("RESIDENT_SHADERS") else { return };
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(wgsl);
    let name = label.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let device = if subgroups { ".subgroups" } else { "" };
    let path = PathBuf::from(folder).join(format!("{name:.60}-{hash:016x}{device}.wgsl"));
    std::fs::write(path, wgsl).expect("RESIDENT_SHADERS is a folder");
}

/// A file in the folder that `RESIDENT_TEST_DATA` names, for a [`macro@data_test`].
pub fn data(path: &str) -> PathBuf {
    let folder = std::env::var_os("RESIDENT_TEST_DATA").expect("RESIDENT_TEST_DATA is set");
    PathBuf::from(folder).join(path)
}

/// Asserts that `result` is an error whose message has every one of `words`.
#[track_caller]
pub fn assert_error<T, E: std::fmt::Display>(result: Result<T, E>, words: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {words:?}") };
    let message = error.to_string();
    for word in words {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}
