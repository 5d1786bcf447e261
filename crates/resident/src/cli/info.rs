//! `resident info`.

use std::io::Write;

use anyhow::Result;
use gpu_core::{Gpu, Tier, wgpu};
use gpu_sort::RadixSort;

use super::Device;

pub(super) async fn run(device: &Device) -> Result<()> {
    let gpu = device.open().await?;
    let limits = gpu.limits();
    let timed = gpu.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let mebibytes = |bytes: u64| format!("{} MiB", bytes >> 20);
    let (side, layers) = (limits.max_texture_dimension_2d, limits.max_texture_array_layers);
    let sort = RadixSort::<u32>::new(&gpu, &Default::default())?;
    let rows = [
        ("largest buffer", mebibytes(limits.max_buffer_size)),
        ("largest storage binding", mebibytes(limits.max_storage_buffer_binding_size)),
        ("largest texture", format!("{side} x {side} x {layers}")),
        ("workgroup memory", format!("{} bytes", limits.max_compute_workgroup_storage_size)),
        ("workgroup threads", limits.max_compute_invocations_per_workgroup.to_string()),
        ("scan tier", format!("{:?}", Tier::Auto.resolve(&gpu)?).to_lowercase()),
        ("sort", format!("{:?} tier", sort.tier()).to_lowercase()),
        ("GPU timings", if timed { "available" } else { "unavailable" }.to_owned()),
    ];
    let rows = adapter_rows(&gpu).into_iter().chain(rows);
    let text: String = rows.map(|(name, value)| format!("{name:<24} {value}\n")).collect();
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// What tells one adapter and driver from another.
pub(super) fn adapter_rows(gpu: &Gpu) -> [(&'static str, String); 5] {
    let info = gpu.info();
    let features: Vec<_> = gpu.features().iter_names().map(|(name, _)| name).collect();
    [
        ("adapter", format!("{} ({:?})", info.name, info.device_type)),
        ("backend", info.backend.to_string()),
        ("driver", format!("{} {}", info.driver, info.driver_info)),
        ("features", if features.is_empty() { "none".to_owned() } else { features.join(", ") }),
        ("subgroup size", format!("{} to {}", info.subgroup_min_size, info.subgroup_max_size)),
    ]
}
