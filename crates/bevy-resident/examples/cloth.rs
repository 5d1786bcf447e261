//! A curtain in the wind, and a ball that swings through it.

use bevy::prelude::*;
use bevy_resident::{Cloth, ClothCollider, ClothPlugin, Fabric, Pins, Wind};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, ClothPlugin::default()))
        .insert_resource(Wind { velocity: Vec3::new(0.3, 0.0, 0.6), ..default() })
        .add_systems(Startup, set_up)
        .add_systems(Update, swing)
        .run()
}

#[derive(Component)]
struct Ball;

fn set_up(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let both_sides = StandardMaterial {
        base_color: Color::srgb(0.7, 0.1, 0.15),
        double_sided: true,
        cull_mode: None,
        ..default()
    };
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::splat(0.75)).mesh().subdivisions(62))),
        MeshMaterial3d(materials.add(both_sides)),
        Transform::from_xyz(0.0, 1.0, 0.0),
        Cloth { fabric: Fabric::SILK, pins: Pins::Top(0.0), ..default() },
    ));

    let (ball, white) = (Sphere::new(0.25), MeshMaterial3d(materials.add(Color::WHITE)));
    commands.spawn((Mesh3d(meshes.add(ball)), white.clone(), ClothCollider::Sphere(ball), Ball));
    let floor = Plane3d::new(Vec3::Y, Vec2::splat(4.0));
    commands.spawn((Mesh3d(meshes.add(floor)), white, ClothCollider::Floor));

    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, illuminance: 4000.0, ..default() },
        Transform::from_xyz(2.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(-1.8, 1.5, 2.8).looking_at(Vec3::Y * 0.8, Vec3::Y),
    ));
}

fn swing(time: Res<Time>, mut ball: Single<&mut Transform, With<Ball>>) {
    ball.translation = Vec3::new(0.0, 0.7, 0.8 * time.elapsed_secs().cos());
}
