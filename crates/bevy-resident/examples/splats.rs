//! A splat file among meshes: `cargo run --example splats -- SCENE.ply`.

use std::path::absolute;

use bevy::asset::UnapprovedPathMode;
use bevy::prelude::*;
use bevy_resident::{SplatScene, SplatSettings, Splats3d, SplatsPlugin};

fn main() -> Result<AppExit> {
    let path = absolute(std::env::args_os().nth(1).ok_or("name a splat file")?)?;
    // A game keeps its files in `assets/`, and needs no such setting.
    let anywhere = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    let spawn_splats = move |mut commands: Commands, assets: Res<AssetServer>| {
        commands.spawn((Splats3d(assets.load(path.clone())), Transform::default()));
    };
    Ok(App::new()
        .add_plugins((DefaultPlugins.set(anywhere), SplatsPlugin))
        .add_systems(Startup, (spawn_splats, set_up))
        .add_systems(Update, (frame, orbit))
        .run())
}

fn set_up(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((Camera3d::default(), SplatSettings { budget: Some(2_000_000) }));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Torus::new(0.9, 1.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.9, 0.5, 0.1))),
        Transform::from_rotation(Quat::from_rotation_z(0.3)),
    ));
}

/// Once the scene has loaded, scales and centres it to fit inside the torus.
fn frame(scenes: Res<Assets<SplatScene>>, splats: Single<(&Splats3d, &mut Transform)>) {
    let (handle, mut transform) = splats.into_inner();
    let Some(scene) = scenes.get(&handle.0).filter(|_| scenes.is_changed()) else { return };
    let Some(bounds) = scene.bounds() else { return };
    let (scale, center) = (1.5 / bounds.radius(), scene.axes().to_y_up() * bounds.center());
    *transform = Transform::from_translation(-scale * center).with_scale(Vec3::splat(scale));
}

fn orbit(time: Res<Time>, mut camera: Single<&mut Transform, With<Camera>>) {
    let eye = Quat::from_rotation_y(0.2 * time.elapsed_secs()) * Vec3::new(0.0, 1.2, 4.0);
    **camera = Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y);
}
