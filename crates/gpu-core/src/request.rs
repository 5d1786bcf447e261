//! Choosing an adapter and asking it for a device.

use crate::{Error, Gpu, Result};

/// How [`Gpu::request`] picks an adapter and what it asks of it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GpuOptions {
    adapter: Option<String>,
    baseline: bool,
}

impl GpuOptions {
    /// Picks the first adapter whose name contains `name`, ignoring case, instead of the fastest.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.adapter = Some(name.into());
        self
    }

    /// Asks for WebGPU's default limits and no features, as a browser or eframe gives by default.
    pub fn baseline(mut self, baseline: bool) -> Self {
        self.baseline = baseline;
        self
    }
}

impl Gpu {
    /// Opens the fastest adapter with [`device_descriptor`](Self::device_descriptor).
    ///
    /// wgpu's environment variables, such as `WGPU_BACKEND`, apply.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`], with the remedy, if there is no adapter or it gives no device.
    pub async fn new() -> Result<Self> {
        Self::request(&GpuOptions::default()).await
    }

    /// Opens a device as `options` say.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), or if no adapter has the name asked for.
    pub async fn request(options: &GpuOptions) -> Result<Self> {
        let adapter = find_adapter(options.adapter.as_deref()).await?;
        let descriptor = if options.baseline {
            wgpu::DeviceDescriptor::default()
        } else {
            Self::device_descriptor(&adapter)
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            no_device(format!("{} gave no device: {error}", adapter.get_info().name))
        })?;
        Self::from_wgpu(device, queue)
    }

    /// The features and limits of `adapter` that make these crates faster or let them hold more.
    ///
    /// Merge them into your own request if you create the device. None is required: subgroups and
    /// more workgroup memory speed up the sort, timestamps allow [`Batch::time`](crate::Batch::time),
    /// and the rest raises the size of the largest buffer and texture.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let wanted = wgpu::Features::SUBGROUP | wgpu::Features::TIMESTAMP_QUERY;
        let most = adapter.limits();
        wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: wgpu::Limits {
                max_buffer_size: most.max_buffer_size,
                max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
                max_texture_dimension_2d: most.max_texture_dimension_2d,
                max_texture_array_layers: most.max_texture_array_layers,
                max_compute_workgroup_storage_size: most.max_compute_workgroup_storage_size,
                max_compute_invocations_per_workgroup: most.max_compute_invocations_per_workgroup,
                max_compute_workgroup_size_x: most.max_compute_workgroup_size_x,
                max_compute_workgroup_size_y: most.max_compute_workgroup_size_y,
                ..wgpu::Limits::default().or_worse_values_from(&most)
            },
            ..Default::default()
        }
    }
}

async fn find_adapter(name: Option<&str>) -> Result<wgpu::Adapter> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(no_device("no wgpu backend is compiled in; enable the `backends` feature"));
    }
    let descriptor = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(descriptor.with_env());
    let Some(name) = name else {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        return instance.request_adapter(&options).await.map_err(|_| no_device(NO_ADAPTER));
    };
    let mut others = Vec::new();
    for adapter in instance.enumerate_adapters(wgpu::Backends::all()).await {
        let found = adapter.get_info().name;
        if found.to_lowercase().contains(&name.to_lowercase()) {
            return Ok(adapter);
        }
        others.push(found);
    }
    if others.is_empty() {
        return Err(no_device(NO_ADAPTER));
    }
    Err(no_device(format!("no adapter is named `{name}`; choose from: {}", others.join("; "))))
}

const NO_ADAPTER: &str = if cfg!(target_arch = "wasm32") {
    "this browser does not offer WebGPU, or only its compatibility mode, which is not supported"
} else {
    "found no Vulkan, Metal or DirectX 12 adapter; install your GPU's driver, or on Linux the \
     software driver lavapipe (Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)"
};

fn no_device(reason: impl Into<String>) -> Error {
    Error::NoDevice { reason: reason.into() }
}
