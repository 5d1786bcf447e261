//! Cloth in Bevy's own meshes. Views are orthographic, so pictures can be measured in metres.

use std::f32::consts::FRAC_PI_2;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_resident::{Cloth, ClothCollider, ClothGravity, Fabric, Pins, Wind};

use crate::rig::{FRAME_RATE, Picture, Rig, orthographic};

const RED: Color = Color::srgb(1.0, 0.0, 0.0);
const GREEN: Color = Color::srgb(0.0, 1.0, 0.0);

fn rig() -> (Rig, Entity) {
    let mut rig = Rig::new();
    let camera = rig.camera();
    rig.edit(camera).insert(orthographic());
    (rig, camera)
}

/// Of 1 m, and facing along `normal`.
fn square(normal: Vec3) -> Mesh {
    Plane3d::new(normal, Vec2::splat(0.5)).mesh().subdivisions(10).into()
}

fn hanging() -> Cloth {
    Cloth { pins: Pins::Top(0.0), ..default() }
}

#[track_caller]
fn assert_extent(picture: &Picture, color: Color, expected: Rect, tolerance: f32) {
    let found = picture.extent(color.to_srgba().to_vec3()).expect("it is not in the picture");
    let error = (found.min - expected.min).abs().max((found.max - expected.max).abs());
    assert!(error.max_element() <= tolerance, "{found:?} is not {expected:?}");
}

#[test]
fn two_entities_with_one_mesh_each_go_their_own_way() {
    let (mut rig, _) = rig();
    let (mesh, red, green) = (Mesh3d(rig.add(square(Vec3::Z))), rig.unlit(RED), rig.unlit(GREEN));
    let wide = Transform::from_xyz(-1.0, 1.0, 0.0).with_scale(Vec3::new(1.5, 1.0, 1.0));
    let pinned = rig.spawn((mesh.clone(), red, wide, hanging()));
    let fabric = Fabric::COTTON.drag(0.0).damping(0.0);
    let free = (Transform::from_xyz(1.0, 1.0, 0.0), Cloth { fabric, ..default() });
    let free = rig.spawn((mesh.clone(), green, free));
    rig.picture("at-rest");
    rig.run(FRAME_RATE / 2);
    let (picture, fall) = (rig.picture("falling"), 9.81 / 8.0);
    assert_extent(&picture, RED, Rect::new(-1.75, 0.5, -0.25, 1.5), 0.05);
    assert_extent(&picture, GREEN, Rect::new(0.5, 0.5 - fall, 1.5, 1.5 - fall), 0.05);

    // A long move in one frame is a teleport, which keeps the cloth's shape.
    rig.edit(pinned).insert(wide.with_translation(Vec3::new(-1.0, -1.2, 0.0)));
    rig.edit(free).remove::<Cloth>();
    let picture = rig.picture("restored");
    assert_extent(&picture, RED, Rect::new(-1.75, -1.7, -0.25, -0.7), 0.05);
    assert_extent(&picture, GREEN, Rect::new(0.5, 0.5, 1.5, 1.5), 0.05);
    assert!(rig.edit(free).get() == Some(&mesh) && !rig.edit(free).contains::<NoFrustumCulling>());

    let mut meshes = rig.app.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.get_mut(&mesh).unwrap().scale_by(Vec3::splat(0.5));
    assert_extent(&rig.picture("reloaded"), RED, Rect::new(-1.38, -1.45, -0.62, -0.95), 0.05);
    rig.edit(pinned).despawn();
    assert_eq!(rig.picture("despawned").extent(Vec3::X), None);
}

#[test]
fn wind_lifts_cloth_and_its_light_and_shadow_follow() {
    let (mut rig, camera) = rig();
    let from_above = Transform::from_xyz(0.0, 4.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
    rig.edit(camera).insert(from_above);
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
    rig.spawn((sun, Transform::from_xyz(-1.0, 1.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y)));
    rig.app.insert_resource(bevy::light::DirectionalLightShadowMap { size: 512 });
    rig.app.insert_resource(GlobalAmbientLight::NONE);
    let matte = |color: Color| StandardMaterial {
        double_sided: true,
        cull_mode: None,
        reflectance: 0.0,
        ..color.into()
    };
    let floor = Mesh3d(rig.add(Plane3d::new(Vec3::Y, Vec2::splat(3.0))));
    let green = MeshMaterial3d::<StandardMaterial>(rig.add(matte(GREEN)));
    rig.spawn((floor, green));
    // A normal map that leans halfway to the tangent, which is along x. That is away from the sun.
    let (dimension, format) = (TextureDimension::D2, TextureFormat::Rgba8Unorm);
    let leaning =
        Image::new_fill(Extent3d::default(), dimension, &[218, 128, 218, 255], format, default());
    let leaning = StandardMaterial { normal_map_texture: Some(rig.add(leaning)), ..matte(RED) };
    let [plain, leaning] =
        [matte(RED), leaning].map(|each| MeshMaterial3d::<StandardMaterial>(rig.add(each)));
    let flag = square(Vec3::Z);
    let tangents = vec![Vec4::Y; flag.count_vertices()];
    let flag = Mesh3d(rig.add(flag.with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, tangents)));
    let flag = rig.spawn((flag, plain, Transform::from_xyz(-1.0, 1.0, 0.0), hanging()));

    // The lit cloth, and the floor's shadow, in square metres.
    let areas = |picture: Picture| {
        let area = |is_in: fn(Vec3) -> bool| {
            picture.points().filter(|at| is_in(at.1)).count() as f32 / 1024.0
        };
        [area(|color| color.x > 0.6), area(|color| color.max_element() < 0.3)]
    };
    let [lit, shadow] = areas(rig.picture("still-air"));
    assert!(lit < 0.05 && shadow < 0.1, "{lit} m² lit, {shadow} m² of shadow");
    rig.app.insert_resource(ClothGravity(Vec3::NEG_Y));
    rig.app.insert_resource(Wind { velocity: Vec3::Z * 8.0, gust_strength: 0.0, ..default() });
    rig.run(2 * FRAME_RATE);
    let picture = rig.picture("wind");
    assert!(picture.points().filter(|at| at.1.x > 0.6).all(|at| at.0.y < 0.05), "it is downwind");
    let [lit, shadow] = areas(picture);
    assert!(lit > 0.8 && (0.7..1.2).contains(&shadow), "{lit} m² lit, {shadow} m² of shadow");
    rig.edit(flag).insert(leaning);
    let [lit, _] = areas(rig.picture("normal-map"));
    assert!(lit < 0.05, "{lit} m² lit");
}

#[test]
fn cloth_rests_on_each_kind_of_collider_until_it_is_removed() {
    let (mut rig, camera) = rig();
    // From a little above, so that level cloth shows.
    rig.edit(camera).insert(Transform::from_xyz(0.0, 0.6, 4.0).looking_at(Vec3::ZERO, Vec3::Y));
    let floor = rig.spawn((ClothCollider::Floor, Transform::from_xyz(0.0, -1.0, 0.0)));
    let on_side = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let halved = Transform::from_scale(Vec3::splat(0.5));
    let colliders = [
        (ClothCollider::Sphere(Sphere::new(0.4)), halved),
        (ClothCollider::Capsule(Capsule3d::new(0.2, 0.2)), on_side),
        (ClothCollider::Cuboid(Cuboid::from_length(0.8)), halved),
        (ClothCollider::Mesh, halved),
    ];
    let (sheet, cube) =
        (rig.add(square(Vec3::Y).scaled_by(Vec3::splat(0.6))), rig.add(Cuboid::from_length(0.8)));
    let (red, places) = (rig.unlit(RED), [-1.5, -0.5, 0.5, 1.5]);
    let mut entities = Vec::new();
    for ((collider, transform), x) in colliders.into_iter().zip(places) {
        entities.push(rig.spawn((
            collider,
            Mesh3d(cube.clone()),
            transform.with_translation(Vec3::X * x),
        )));
        let cloth = Cloth { fabric: Fabric::COTTON.friction(1.0), ..default() };
        rig.spawn((Mesh3d(sheet.clone()), red.clone(), Transform::from_xyz(x, 0.3, 0.0), cloth));
    }
    let assert_tops = |rig: &mut Rig, name, expected: [f32; 4]| {
        let picture = rig.picture(name);
        for (x, expected) in places.into_iter().zip(expected) {
            let near = picture.points().filter(|at| at.1.x > 0.5 && (at.0.x - x).abs() < 0.5);
            let top = near.map(|at| at.0.y).fold(-1.0, f32::max);
            assert!((top - expected).abs() < 0.12, "{name}: {top} m at {x} m");
        }
    };
    rig.picture("over-colliders");
    rig.run(FRAME_RATE / 2);
    assert_tops(&mut rig, "on-colliders", [0.2; 4]);
    // The shapes after the first must not sweep into its place.
    rig.edit(entities[0]).despawn();
    rig.edit(entities[3]).remove::<ClothCollider>();
    rig.edit(floor).insert(Transform::from_xyz(0.0, -0.3, 0.0));
    rig.run(FRAME_RATE);
    assert_tops(&mut rig, "two-removed", [-0.15, 0.2, 0.2, -0.25]);
}

/// A mesh in centimetres, whose part below its middle follows the second of two joints.
fn skinned(mesh: Mesh, joints: [Entity; 2], rig: &mut Rig) -> impl Bundle + use<> {
    let mesh = mesh.scaled_by(Vec3::splat(100.0));
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let indices = positions.iter().map(|at| [u16::from(at[1] < 0.0), 0, 0, 0]).collect();
    let weights = vec![Vec4::X; positions.len()];
    let mesh = mesh
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(indices),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
    let from_mesh = vec![Mat4::from_scale(Vec3::splat(0.01)); 2];
    let inverse_bindposes = rig.add::<SkinnedMeshInverseBindposes>(from_mesh);
    (
        Mesh3d(rig.add(mesh)),
        SkinnedMesh { inverse_bindposes, joints: joints.into() },
        NoFrustumCulling,
    )
}

#[test]
fn cloth_follows_a_skinned_character() {
    let (mut rig, _) = rig();
    let root = rig.spawn(Transform::from_xyz(-1.0, 0.5, 0.0));
    // The character is already out of the pose that it was modelled in.
    let hips = rig.spawn((Transform::from_xyz(0.3, 0.0, 0.0), ChildOf(root)));
    let centimetres = Transform::from_scale(Vec3::splat(0.01));
    let body = Cylinder::new(0.15, 1.2).mesh().resolution(10).segments(5);
    let body = (skinned(body.into(), [root, hips], &mut rig), rig.unlit(Color::WHITE));
    let body = rig.spawn((body, centimetres, ClothCollider::Mesh));

    // A skirt with no skin of its own, around the part that the hips move.
    let skirt = Cylinder::new(0.18, 0.6).mesh().resolution(16).segments(6).without_caps();
    let skirt = (Mesh3d(rig.add(skirt)), rig.unlit(RED), Transform::from_xyz(0.0, -0.6, 0.0));
    rig.spawn((skirt, Cloth { worn_by: Some(body), ..hanging() }));
    // A banner beside it, which has a skin, and whose top follows the root.
    let banner =
        square(Vec3::Z).scaled_by(Vec3::splat(0.5)).translated_by(Vec3::new(-0.6, 0.8, 0.0));
    let banner = (skinned(banner, [root, hips], &mut rig), rig.unlit(GREEN));
    rig.spawn((banner, centimetres, hanging()));

    let assert_worn = |rig: &mut Rig, name, root: f32, hips: f32| {
        let picture = rig.picture(name);
        assert_extent(&picture, RED, Rect::new(hips - 0.18, -0.4, hips + 0.18, 0.2), 0.08);
        assert_extent(&picture, GREEN, Rect::new(root - 0.85, 1.05, root - 0.35, 1.55), 0.06);
        let legs = |at: &(Vec2, Vec3)| at.1.z > 0.5 && at.0.y < 0.15;
        assert_eq!(picture.points().filter(legs).count(), 0, "{name}: the body shows through");
    };
    rig.picture("undressed");
    rig.run(3 * FRAME_RATE / 2);
    assert_worn(&mut rig, "dressed", -1.0, -0.7);
    for frame in 1..=FRAME_RATE {
        let share = (FRAC_PI_2 * frame as f32 / FRAME_RATE as f32).sin().powi(2);
        rig.edit(root).insert(Transform::from_xyz(-1.0 + 1.5 * share, 0.5, 0.0));
        rig.edit(hips).insert(Transform::from_xyz(0.3 - 0.5 * share, 0.0, 0.0));
        rig.run(1);
    }
    rig.run(3 * FRAME_RATE / 2);
    assert_worn(&mut rig, "walked", 0.5, 0.3);
}

#[test]
fn a_bad_setting_is_logged_once_and_other_cloth_goes_on() {
    let (mut rig, _) = rig();
    let (mesh, red) = (Mesh3d(rig.add(square(Vec3::Z))), rig.unlit(RED));
    let lines = Mesh::new(PrimitiveTopology::LineList, default());
    let lines =
        rig.add(lines.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 2]));
    let bare = rig.spawn(ClothCollider::Mesh);
    let nobody = rig.spawn(Transform::default());
    rig.spawn(ClothCollider::Sphere(Sphere::new(-1.0)));
    rig.spawn((Mesh3d(lines), hanging()));
    rig.spawn((mesh.clone(), Cloth { pins: Pins::Top(5.0), ..default() }));
    rig.spawn((mesh.clone(), Cloth { fabric: Fabric::COTTON.density(0.0), ..default() }));
    rig.spawn((mesh.clone(), Cloth { worn_by: Some(nobody), ..hanging() }));
    rig.spawn((mesh.clone(), Cloth { worn_by: Some(bare), ..hanging() }));
    let fixed = rig.spawn((mesh.clone(), Cloth { pins: Pins::Vertices(vec![999]), ..default() }));
    rig.app.insert_resource(Wind { velocity: Vec3::NAN, ..default() });
    rig.spawn((mesh, red, Cloth::default()));
    rig.picture("bad-settings");
    rig.run(FRAME_RATE / 2);
    assert!(rig.picture("bad-settings").extent(Vec3::X).unwrap().max.y < -0.4, "it has fallen");
    let expected =
        ["a `Mesh3d`", "radius", "TriangleList", "Top(5)", "density", "wearer", "pin 999", "wind"];
    rig.assert_logged(&expected);

    let green = rig.unlit(GREEN);
    rig.edit(fixed).insert((Cloth::default(), green));
    rig.picture("fixed");
    rig.run(FRAME_RATE / 2);
    assert!(rig.picture("fixed").extent(Vec3::Y).unwrap().max.y < -0.4, "it has fallen");
}
