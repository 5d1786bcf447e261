//! Bevy's device and queue as a `gpu_core::Gpu`.

use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{RenderApp, RenderStartup};
use gpu_core::Gpu;

/// Puts a [`RenderGpu`] in the render world. The other plug-ins add it themselves.
#[derive(Debug, Default)]
pub struct GpuPlugin;

/// Bevy's device and queue, for gpu-sort, gpu-spatial or kernels of your own.
///
/// It is a resource of the render world, made in [`RenderStartup`]; order your own set-up after
/// [`RenderGpu::init`]. It is absent if the device has no compute shaders.
#[derive(Resource, Clone, Debug, Deref)]
pub struct RenderGpu(Gpu);

impl RenderGpu {
    /// The system that makes the resource.
    pub fn init(mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
        match Gpu::from_wgpu(device.wgpu_device().clone(), (**queue).clone()) {
            Ok(gpu) => commands.insert_resource(Self(gpu)),
            Err(error) => error!("splats and cloth are off: {error}"),
        }
    }
}

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app.add_systems(RenderStartup, RenderGpu::init);
        }
    }
}

pub(crate) fn add_gpu_plugin(app: &mut App) {
    if !app.is_plugin_added::<GpuPlugin>() {
        app.add_plugins(GpuPlugin);
    }
}
