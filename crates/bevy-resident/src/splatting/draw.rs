//! Drawing each camera's splats, between its opaque and its transparent meshes.

use std::any::TypeId;

use bevy::camera::visibility::VisibleEntities;
use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{RenderPassDescriptor, StoreOp, TextureUsages};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::RenderEntity;
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use gpu_core::RenderTarget;
use splats::{ColorSpace, Layer, RenderOptions};

use super::upload::UploadedScene;
use super::{SplatScene, SplatSettings, Splats3d};
use crate::RenderGpu;
use crate::problems::Problems;

/// What each active 3D camera sees, by its entity in the render world.
#[derive(Resource, Default, Deref)]
pub(super) struct Views(EntityHashMap<View>);

pub(super) struct View {
    camera: Entity,
    pub(super) settings: SplatSettings,
    pub(super) objects: Vec<(AssetId<SplatScene>, Affine3A)>,
}

/// For each camera, the target that its layer was made for, and the layer unless that failed.
#[derive(Resource, Default)]
pub(super) struct Layers(EntityHashMap<(RenderTarget, Option<Layer>)>);

pub(super) fn extract_views(
    mut views: ResMut<Views>,
    cameras: Extract<
        Query<
            (Entity, RenderEntity, &Camera, &VisibleEntities, Option<&SplatSettings>),
            With<Camera3d>,
        >,
    >,
    splats: Extract<Query<(&Splats3d, &GlobalTransform)>>,
    mut problems: Local<Problems>,
) {
    views.0.clear();
    for (camera, view, _, visible, settings) in cameras.iter().filter(|each| each.2.is_active) {
        let objects = visible.iter(TypeId::of::<Splats3d>()).filter_map(|&entity| {
            let (scene, transform) = splats.get(entity).ok()?;
            let transform = transform.affine();
            let finite = transform.is_finite().then_some(()).ok_or("its transform is not finite");
            problems.check(entity, "the splats", finite)?;
            // A scale of zero is a common way to hide something.
            transform.inverse().is_finite().then(|| (scene.id(), transform))
        });
        let settings = settings.copied().unwrap_or_default();
        views.0.insert(view, View { camera, settings, objects: objects.collect() });
    }
}

pub(super) fn make_depth_readable(views: Res<Views>, mut cameras: Query<(Entity, &mut Camera3d)>) {
    for (entity, mut camera) in &mut cameras {
        if views.get(&entity).is_some_and(|view| !view.objects.is_empty()) {
            camera.depth_texture_usages.0 |= TextureUsages::TEXTURE_BINDING.bits();
        }
    }
}

pub(super) fn drop_unused_layers(views: Res<Views>, mut layers: ResMut<Layers>) {
    layers.0.retain(|view, _| views.contains_key(view));
}

pub(super) fn draw_splats(
    view: ViewQuery<(
        &ExtractedCamera,
        &ExtractedView,
        &ViewTarget,
        &ViewDepthStencilTexture,
        Option<&MainPassResolutionOverride>,
    )>,
    gpu: If<Res<RenderGpu>>,
    views: Res<Views>,
    scenes: Res<RenderAssets<UploadedScene>>,
    mut layers: ResMut<Layers>,
    mut problems: Local<Problems>,
    mut context: RenderContext,
) {
    let entity = view.entity();
    let Some(View { camera: main_entity, settings, objects }) = views.get(&entity) else { return };
    let (camera, view, color, depth, resolution) = view.into_inner();
    let objects = objects.iter().filter_map(|&(id, transform)| {
        scenes.get(id)?.object(transform, settings.budget.is_some())
    });
    let objects: Vec<_> = objects.collect();
    let viewport = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution);
    let (origin, size) = match &viewport {
        Some(viewport) => (viewport.physical_position, viewport.physical_size),
        None => (view.viewport.xy(), view.viewport.zw()),
    };
    let Some(depth_view) = depth.attachment.depth_stencil_views().depth_only_view() else { return };
    if objects.is_empty() || size.min_element() == 0 {
        return;
    }

    let target = RenderTarget::new(color.main_texture_format())
        .depth(depth.texture().format())
        .samples(depth.texture().sample_count())
        .reverse_z(true);
    if layers.0.get(&entity).is_none_or(|(made_for, _)| *made_for != target) {
        let layer = Layer::new(&gpu, target, ColorSpace::Linear, &RenderOptions::default());
        layers.0.insert(entity, (target, problems.check(*main_entity, "the splat pass", layer)));
    }
    let Some((_, Some(layer))) = layers.0.get_mut(&entity) else { return };
    layer.renderer().set_budget(settings.budget);
    let encoder = context.command_encoder();
    let prepared = splat_camera(view, size).and_then(|camera| {
        let behind = [&**color.main_texture_view(), &**depth_view];
        layer.prepare(&mut gpu.batch(encoder), &camera, &objects, behind, origin.into())
    });
    if problems.check(*main_entity, "the splats in the view", prepared).is_none() {
        return;
    }

    let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
        label: Some("splats"),
        color_attachments: &[Some(color.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    let (origin, size) = (origin.as_vec2(), size.as_vec2());
    let depths = viewport.map_or(0.0..1.0, |viewport| viewport.depth);
    pass.set_viewport(origin.x, origin.y, size.x, size.y, depths.start, depths.end);
    layer.draw(&mut pass);
}

fn splat_camera(view: &ExtractedView, size: UVec2) -> splats::Result<splats::Camera> {
    let (view, projection) = (view.world_from_view.to_matrix().inverse(), view.clip_from_view);
    if projection.z_axis.w == 0.0 {
        return splats::Camera::from_orthographic_matrices(size.into(), view, projection);
    }
    splats::Camera::from_matrices(size.into(), view, projection)
}
