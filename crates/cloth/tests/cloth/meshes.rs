//! Meshes as they come: seams, slivers, loose pieces; and what they conserve.

use cloth::glam::{Affine3A, Quat, Vec2, Vec3};
use cloth::gpu_core::Buffer;
use cloth::{Attribute, Environment, Fabric, Pattern, PatternOptions, Pose, StepOptions};
use proptest::prelude::*;
use test_support::FutureExt;

use crate::rig::*;

/// The area that each vertex stands for.
fn areas(pattern: &Pattern, is_sheet: bool) -> Vec<f32> {
    let rest: Vec<_> = pattern.positions().collect();
    let mut areas = vec![0.0; rest.len()];
    for triangle in pattern.indices().chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| rest[triangle[corner] as usize]);
        for (corner, legs) in
            triangle.iter().zip([(b - a).dot(c - a), (a - b).dot(c - b), (a - c).dot(b - c)])
        {
            // A sheet shares each cell out equally, which gives a right angle half its triangle.
            let share = if !is_sheet {
                1.0 / 3.0
            } else if legs == 0.0 {
                0.5
            } else {
                0.25
            };
            areas[*corner as usize] += share * (b - a).cross(c - a).length() / 2.0;
        }
    }
    areas
}

/// Stirs a pattern with a gale for a tenth of a second, then leaves it in empty space.
fn stirred(pattern: &Pattern) -> Rig {
    let mut rig = Rig::new(pattern, Affine3A::IDENTITY, Fabric::DENIM.damping(0.0));
    let space = Environment::default().gravity(Vec3::ZERO);
    rig.cloth.set_environment(space.wind(Vec3::Z * 3.0).gust_strength(1.0)).unwrap();
    rig.run(1);
    rig.cloth.set_environment(space.air_density(0.0)).unwrap();
    rig.run(1);
    rig
}

/// The linear momentum, and the angular momentum about `pivot`.
fn momenta(rig: &mut Rig, areas: &[f32], pivot: Vec3) -> (Vec3, Vec3) {
    let before = rig.positions();
    rig.step(0.005);
    let moves = before.iter().zip(rig.positions()).zip(areas);
    let each = moves.map(|((&from, to), area)| (from - pivot, (to - from) * area / 0.005));
    each.fold((Vec3::ZERO, Vec3::ZERO), |sum, (arm, push)| (sum.0 + push, sum.1 + arm.cross(push)))
}

#[test]
fn momentum_is_kept() {
    // Large enough for several patches and tiles.
    let patterns = mesh_and_sheet([33, 20], Vec2::new(1.0, 0.6), &PatternOptions::default());
    for (pattern, is_sheet) in patterns.iter().zip([false, true]) {
        let (mut rig, areas) = (stirred(pattern), areas(pattern, is_sheet));
        let early = momenta(&mut rig, &areas, Vec3::ONE);
        rig.run(3);
        let late = momenta(&mut rig, &areas, Vec3::ONE);
        assert_below(late.0.distance(early.0), 0.002 * early.0.length());
        assert_below(late.1.distance(early.1), 0.01 * early.1.length());
    }
}

#[test]
fn cloth_pinned_at_a_corner_does_not_spin_up() {
    for (pattern, is_sheet) in
        mesh_and_sheet([10, 10], Vec2::ONE, &pinned([0])).iter().zip([false, true])
    {
        let (mut rig, areas) = (stirred(pattern), areas(pattern, is_sheet));
        let pin = rig.positions()[0];
        let early = momenta(&mut rig, &areas, pin).1;
        rig.run(if Rig::is_software() { 15 } else { 200 });
        assert_below(momenta(&mut rig, &areas, pin).1.length(), 1.01 * early.length());
    }
}

#[test]
fn bending_returns_to_the_angles_at_rest() {
    let sheet = Pattern::sheet([3, 9], Vec2::new(0.1, 0.4), &PatternOptions::default()).unwrap();
    let level: Vec<_> = sheet.positions().collect();
    let curled: Vec<_> = level
        .iter()
        .map(|p| Vec3::new(p.x, (8.0 * p.y).sin() / 8.0, (8.0 * p.y).cos() / 8.0))
        .collect();
    // Winding plays no part, so every third triangle is turned over.
    let mut indices = sheet.indices().to_vec();
    indices.chunks_mut(9).for_each(|triangles| triangles.swap(0, 1));
    let shell = Pattern::mesh(&curled, &indices, &PatternOptions::default()).unwrap();
    let mut rig = Rig::new(&shell, Affine3A::IDENTITY, IDEAL.bending_stiffness(0.01).damping(20.0));
    rig.cloth.set_environment(Environment::default().gravity(Vec3::ZERO)).unwrap();
    let pose = Buffer::<f32>::from_slice(&rig.gpu, "flat", bytemuck::cast_slice(&level)).unwrap();
    rig.step_with(
        0.0,
        &StepOptions::default().poses(&[(rig.id, Pose::vertices(Attribute::new(&pose, 0, 12)))]),
    );
    assert_below(furthest_apart(&rig.positions(), &level), 1e-6);
    let positions = rig.run(10);
    assert_near(positions[1].distance(positions[25]), curled[1].distance(curled[25]), 0.01);
}

#[test]
fn seams_are_welded_and_keep_their_vertices() {
    let sheet = square(30, &PatternOptions::default());
    let soup = Mesh::of(&sheet).unwelded();
    let pins = soup.indices.iter().copied().filter(|&corner| sheet.indices()[corner as usize] < 30);
    let pattern = soup.pattern(&pinned(pins));
    assert_eq!((pattern.particle_count(), pattern.vertex_count()), (900, 29 * 29 * 6));

    let mut rig = Rig::new(&pattern, flat(0.0), Fabric::COTTON);
    let positions = rig.run(3);
    let normals = points(&rig.cloth.normals().read(..).block_on().unwrap());
    let mut seen = std::collections::HashMap::new();
    for (corner, vertex) in sheet.indices().iter().enumerate() {
        let own = (positions[corner], normals[corner]);
        assert_eq!(*seen.entry(vertex).or_insert(own), own);
    }
    assert_below(mean(&positions).y, -0.1);
    assert_below(max_abs(strains(&pattern, &positions)), 0.03);
}

#[test]
fn fins_slivers_fans_and_loose_pieces_hold_together() {
    let mut positions =
        vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_Z, Vec3::X / 2.0, Vec3::splat(9.0)];
    // Three triangles on one edge, one of them twice, one with no area and one with a corner twice.
    let mut indices = vec![0_u32, 1, 2, 0, 1, 3, 1, 0, 4, 2, 1, 0, 0, 5, 1, 3, 3, 4];
    positions.push(Vec3::X * 5.0);
    for spoke in 0..100 {
        positions.push(Vec3::X * 5.0 + Quat::from_rotation_y(spoke as f32 * 0.0628) * Vec3::X);
        indices.extend([7, 8 + spoke, 8 + (spoke + 1) % 100]);
    }
    let pattern = Pattern::mesh(&positions, &indices, &pinned([0])).unwrap();
    let after = Rig::new(&pattern, Affine3A::IDENTITY, IDEAL.bending_stiffness(1e-3)).run(3);
    assert_eq!(after[6], positions[6], "a vertex on no triangle stays");
    assert_near(-after[7].y, G * 0.09 / 2.0, 0.01);
    indices.truncate(indices.len() - 300);
    indices.drain(15..);
    let fins = Pattern::mesh(&positions, &indices, &PatternOptions::default()).unwrap();
    assert_below(max_abs(strains(&fins, &after)), 0.01);
}

#[test]
fn any_soup_of_triangles_stays_finite() {
    let rig = std::cell::RefCell::new(Rig::new(&square(2, &pinned([0])), flat(0.0), IDEAL));
    let point = proptest::array::uniform3(-2_i8..3)
        .prop_map(|point| Vec3::from(point.map(f32::from)) / 4.0);
    let soup = (
        proptest::collection::vec(point, 12),
        proptest::collection::vec([0..12_u32, 0..12, 0..12], 1..40),
        0..4_u32,
    );
    proptest!(ProptestConfig { cases: 24, failure_persistence: None, ..Default::default() }, |((positions, triangles, pins) in soup)| {
        let pattern = Pattern::mesh(&positions, triangles.as_flattened(), &pinned(0..pins));
        prop_assume!(pattern.is_ok());
        let rig = &mut *rig.borrow_mut();
        rig.cloth.remove(rig.id).unwrap();
        rig.id = rig.cloth.add(&pattern.unwrap(), flat(0.0)).unwrap();
        rig.garment().set_fabric(Fabric::LEATHER).unwrap();
        prop_assert!(rig.run(1).iter().all(|point| point.length() < 2.0));
    });
}
