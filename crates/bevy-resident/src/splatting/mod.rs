//! Gaussian splats: the plug-in and its components.

mod asset;
mod draw;
mod upload;

use bevy::camera::visibility::{VisibilityClass, add_visibility_class};
use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssetPlugin;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

use crate::gpu::add_gpu_plugin;

pub use asset::SplatScene;

/// Loads [`SplatScene`]s, and draws the entities that have a [`Splats3d`] for every 3D camera.
#[derive(Debug, Default)]
pub struct SplatsPlugin;

/// Draws a scene of splats, upright, at this entity's `Transform`. Any number of entities can share
/// a scene. `Visibility` and `RenderLayers` work as they do for a mesh.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Default)]
#[require(Transform, Visibility, VisibilityClass)]
#[component(on_add = add_visibility_class::<Self>)]
pub struct Splats3d(pub Handle<SplatScene>);

/// How one camera draws splats. A camera without this has the defaults.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Default)]
pub struct SplatSettings {
    /// The most splats that it draws in a frame, spent where they show most. The default is all.
    ///
    /// A scene's levels of detail are built in the background when a camera with a budget first
    /// sees it. Until then that camera leaves it out.
    pub budget: Option<u32>,
}

impl Plugin for SplatsPlugin {
    fn build(&self, app: &mut App) {
        add_gpu_plugin(app);
        app.init_asset::<SplatScene>()
            .register_asset_loader(asset::SplatLoader)
            .add_plugins(RenderAssetPlugin::<upload::UploadedScene>::default());
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app
            .init_resource::<draw::Views>()
            .init_gpu_resource::<draw::Layers>()
            .add_systems(ExtractSchedule, draw::extract_views)
            .add_systems(
                Render,
                (draw::make_depth_readable, upload::build_levels, draw::drop_unused_layers)
                    .in_set(RenderSystems::PrepareViews),
            )
            .add_systems(
                Core3d,
                draw::draw_splats
                    .in_set(Core3dSystems::MainPass)
                    .after(main_opaque_pass_3d)
                    .before(main_transparent_pass_3d),
            );
    }
}
