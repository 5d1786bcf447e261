//! Scenes on the GPU, with levels of detail once a budget needs them.

use std::sync::Arc;

use bevy::ecs::system::SystemParamItem;
use bevy::ecs::system::lifetimeless::SRes;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::render_asset::{PrepareAssetError, RenderAsset, RenderAssets};
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use splats::{GpuScene, Levels, Object, Scene};

use super::SplatScene;
use super::draw::Views;
use crate::RenderGpu;

pub(super) struct UploadedScene {
    source: Arc<Scene>,
    /// Absent if the device refused it.
    uploaded: Option<GpuScene>,
    detail: Detail,
}

/// How far building a scene's levels of detail has come.
enum Detail {
    /// No camera with a budget has seen the scene, so it has only its original splats.
    Finest,
    Building(Task<Levels>),
    /// The levels are in `uploaded`, unless the device refused them.
    Built,
}

impl UploadedScene {
    /// The scene upright at `transform`, if it is ready for a camera with or without a budget.
    pub(super) fn object(&self, transform: Affine3A, has_budget: bool) -> Option<Object<'_>> {
        let is_ready = !has_budget || matches!(self.detail, Detail::Built);
        let upright = Affine3A::from_mat3(self.source.axes().to_y_up());
        let uploaded = self.uploaded.as_ref().filter(|_| is_ready)?;
        Some(Object::new(uploaded).transform(transform * upright))
    }
}

impl RenderAsset for UploadedScene {
    type SourceAsset = SplatScene;
    type Param = Option<SRes<RenderGpu>>;

    fn byte_len(scene: &SplatScene) -> Option<usize> {
        scene.byte_len().try_into().ok()
    }

    fn prepare_asset(
        SplatScene(source): SplatScene,
        id: AssetId<SplatScene>,
        gpu: &mut SystemParamItem<Self::Param>,
        _: Option<&Self>,
    ) -> Result<Self, PrepareAssetError<SplatScene>> {
        let uploaded = gpu.as_ref().and_then(|gpu| logged(id, GpuScene::new(gpu, &source)));
        Ok(Self { source, uploaded, detail: Detail::Finest })
    }
}

/// Starts building levels for the scenes that cameras with a budget see, and uploads finished ones.
pub(super) fn build_levels(
    gpu: If<Res<RenderGpu>>,
    views: Res<Views>,
    mut scenes: ResMut<RenderAssets<UploadedScene>>,
) {
    let budgeted = views.values().filter(|view| view.settings.budget.is_some());
    for &(id, _) in budgeted.flat_map(|view| &view.objects) {
        let Some(scene) = scenes.get_mut(id) else { continue };
        match &mut scene.detail {
            Detail::Finest => {
                let source = scene.source.clone();
                let task = AsyncComputeTaskPool::get().spawn(async move { Levels::new(&source) });
                scene.detail = Detail::Building(task);
            }
            Detail::Building(task) => {
                let Some(levels) = check_ready(task) else { continue };
                let with_levels = logged(id, GpuScene::from_levels(&gpu, &levels));
                scene.uploaded = with_levels.or(scene.uploaded.take());
                scene.detail = Detail::Built;
            }
            Detail::Built => {}
        }
    }
}

fn logged(id: AssetId<SplatScene>, uploaded: splats::Result<GpuScene>) -> Option<GpuScene> {
    uploaded.inspect_err(|error| error!("uploading {id}: {error}")).ok()
}
