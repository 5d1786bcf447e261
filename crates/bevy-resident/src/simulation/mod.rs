//! Cloth: the plug-in, its components and its resources.
//!
//! The main world turns meshes into patterns (`prepare`). Each frame is described to the render
//! world (`extract`), which steps one cloth for all of them (`step`) and fills Bevy's vertex
//! buffers (`vertices`).

mod extract;
mod mesh;
mod placement;
mod prepare;
mod step;
mod vertices;

use bevy::core_pipeline::schedule::camera_driver;
use bevy::prelude::*;
use bevy::render::renderer::RenderGraphSystems;
use bevy::render::{RenderApp, RenderStartup};
use cloth::{ClothOptions, Environment, Fabric};

use crate::RenderGpu;
use crate::gpu::add_gpu_plugin;

/// Simulates the entities that have a [`Cloth`], on virtual time.
#[derive(Debug, Default)]
pub struct ClothPlugin {
    /// The substeps, and the kind of contact.
    pub options: ClothOptions,
}

/// Makes this entity's `Mesh3d` a piece of cloth, in metres. Its material, lights and shadows stay
/// Bevy's; a material with `double_sided: true` and `cull_mode: None` shows both sides.
///
/// The entity gets a copy of its mesh, whose vertices on the GPU are the simulation's, and is never
/// culled. Removing this component gives it the original back. Changing the mesh, the pins or
/// the scale restarts the simulation from rest.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Default)]
#[require(Transform)]
pub struct Cloth {
    /// What it is made of.
    #[reflect(ignore, clone)]
    pub fabric: Fabric,
    /// The vertices that follow the entity's transform, its `SkinnedMesh`, or the body that wears it.
    pub pins: Pins,
    /// An entity with [`ClothCollider::Mesh`], whose nearest surface the pins follow. It takes no
    /// skin weights: place the two entities so that their meshes fit as they were modelled.
    #[entities]
    pub worn_by: Option<Entity>,
    /// Whether it collides with itself.
    pub self_collision: bool,
    /// Pieces that have a layer collide with each other, and a higher layer is worn over a lower.
    pub layer: Option<u16>,
}

/// The vertices that a [`Cloth`] hangs by.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Default)]
pub enum Pins {
    /// It falls freely.
    #[default]
    None,
    /// The vertices in this top fraction of the mesh's height in the world, when the simulation starts.
    Top(f32),
    /// These vertices of its mesh.
    Vertices(Vec<u32>),
}

/// Makes this entity push all cloth. Shapes are centred on its transform, and scale with it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Default)]
#[require(Transform)]
pub enum ClothCollider {
    /// The triangles of its `Mesh3d`, posed by its `SkinnedMesh` if it has one.
    #[default]
    Mesh,
    /// A ball.
    Sphere(Sphere),
    /// A capsule along its y axis.
    Capsule(Capsule3d),
    /// A box.
    Cuboid(Cuboid),
    /// The half-space below the plane of its x and z axes.
    Floor,
}

/// The air that all cloth moves in. The default is still.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Default)]
pub struct Wind {
    /// Its mean velocity, in m/s.
    pub velocity: Vec3,
    /// How far gusts take it above and below its mean, as a fraction of that.
    pub gust_strength: f32,
    /// The distance from one gust to the next, in metres.
    pub gust_length: f32,
}

impl Default for Wind {
    fn default() -> Self {
        let Environment { wind, gust_strength, gust_length, .. } = Environment::default();
        Self { velocity: wind, gust_strength, gust_length }
    }
}

/// The acceleration of gravity for all cloth, in m/s².
#[derive(Resource, Clone, Copy, Debug, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Resource, Clone, Default)]
pub struct ClothGravity(pub Vec3);

impl Default for ClothGravity {
    fn default() -> Self {
        Self(Environment::default().gravity)
    }
}

impl Plugin for ClothPlugin {
    fn build(&self, app: &mut App) {
        add_gpu_plugin(app);
        // A mesh is swapped early in a frame, so that all of Bevy's systems see the same one.
        app.init_resource::<Wind>().init_resource::<ClothGravity>().add_systems(
            PreUpdate,
            (prepare::restore_meshes, prepare::prepare_garments, prepare::prepare_bodies),
        );
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app
            .insert_resource(step::Options(self.options))
            .init_resource::<extract::Frame>()
            .add_systems(RenderStartup, step::start.after(RenderGpu::init))
            .add_systems(ExtractSchedule, extract::extract_frame)
            .add_systems(
                RenderGraph,
                step::step.in_set(RenderGraphSystems::Render).before(camera_driver),
            );
    }

    fn finish(&self, app: &mut App) {
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            vertices::make_meshes_writable(render_app.world_mut());
        }
    }
}
