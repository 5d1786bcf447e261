//! Known answers for gravity, stretch, bending and air.

use cloth::glam::{Affine3A, Vec2, Vec3};
use cloth::{ClothOptions, Environment, Fabric, Pattern, PatternOptions};

use crate::rig::*;

/// At 100 substeps a frame, one substep of gravity is about one ulp of the larger cloth's
/// coordinates.
#[test]
fn free_fall_is_a_parabola_without_strain() {
    for (substeps, size) in [(20, 1.0), (100, 1.3), (100, 5.0)] {
        let patterns = mesh_and_sheet([4, 4], Vec2::splat(size), &PatternOptions::default());
        for (kind, pattern) in ["mesh", "sheet"].into_iter().zip(patterns) {
            println!("a {kind} of {size} m at {substeps} substeps");
            let options = ClothOptions::default().substep_rate(60 * substeps);
            let positions = Rig::with(&options, &pattern, Affine3A::IDENTITY, IDEAL).run(20);
            assert_near(-mean(&positions).y, G * 2.0, 0.005);
            assert_below(max_abs(strains(&pattern, &positions)), 1e-4);
        }
    }
}

/// At this spacing cotton bends as stiffly as a substep allows, as in a curtain of a million
/// triangles.
#[test]
fn a_fine_sheet_stays_calm_at_any_bending() {
    let sheet = Pattern::sheet([24, 24], Vec2::splat(0.07), &pinned(0..24)).unwrap();
    for bending in [Fabric::COTTON.bending_stiffness, 2e-7, 1e-7, 0.0] {
        let positions =
            Rig::new(&sheet, flat(0.0), Fabric::COTTON.bending_stiffness(bending)).run(4);
        assert!(positions.iter().all(|position| position.is_finite()));
        assert_below(max_abs(strains(&sheet, &positions)), 0.05);
    }
}

#[test]
fn a_strip_hangs_as_a_catenary() {
    for (particles, size) in [([33, 1], Vec2::new(1.25, 0.0)), ([1, 33], Vec2::new(0.0, 1.25))] {
        let strip = Pattern::sheet(particles, size, &pinned([0, 32])).unwrap();
        let mut rig = Rig::new(&strip, flat(0.0), IDEAL.damping(6.0));
        let half_span = (size / 2.5 * Vec2::new(1.0, -1.0)).extend(0.0);
        rig.garment().set_pin(0, -half_span).unwrap();
        rig.garment().set_pin(32, half_span).unwrap();
        assert_near(-rig.run(20)[16].y, 0.3318, 0.02);
    }
}

/// How far below the pins the hem of a one-metre sheet settles. Only attachments keep it from stretching.
fn hem(side: u32, attachments: u32, tenths: u32) -> f32 {
    let sheet = square(side, &pinned(0..side).attachments(attachments));
    let fabric = IDEAL.stretch_compliance(0.05).damping(10.0);
    let positions = Rig::new(&sheet, Affine3A::IDENTITY, fabric).run(tenths);
    0.5 - mean(&positions[positions.len() - side as usize..]).y
}

#[test]
fn attachments_hold_the_hem_at_every_resolution() {
    let (sides, tenths): (&[u32], _) =
        if Rig::is_software() { (&[128], 2) } else { (&[128, 708], 30) };
    let coarse = hem(32, 1, tenths);
    assert_near(coarse, 1.0, 0.01);
    sides.iter().for_each(|&side| assert_near(hem(side, 1, tenths), coarse, 0.01));
    assert_below(1.02, hem(32, 0, tenths));
}

#[test]
fn damped_cloth_comes_to_rest() {
    let side = if Rig::is_software() { 16 } else { 64 };
    let sheet = square(side, &pinned([0, side - 1]));
    let mut rig = Rig::new(&sheet, flat(0.0), Fabric::COTTON.damping(1.0));
    let before = rig.run(200);
    assert_below(mean(&before).y, -0.4);
    rig.step(1.0 / 1200.0);
    assert_below(furthest_apart(&before, &rig.positions()) * 1200.0, 0.005);
}

#[test]
fn the_drape_is_the_same_a_kilometre_away() {
    let far = Vec3::new(1000.0, 1000.0, -1000.0);
    for pattern in mesh_and_sheet([9, 9], Vec2::ONE, &pinned(0..9)) {
        let here = Rig::new(&pattern, flat(0.0), Fabric::COTTON).run(5);
        let there =
            Rig::new(&pattern, Affine3A::from_translation(far) * flat(0.0), Fabric::COTTON).run(5);
        let there: Vec<_> = there.iter().map(|point| point - far).collect();
        assert_below(mean(&here).y, -0.1);
        assert_below(furthest_apart(&here, &there), 2e-4);
    }
}

#[test]
fn compliance_is_strain_for_each_unit_of_tension() {
    // The mean tension is half the weight of a metre, so the stretch is ρ·g·compliance / 2.
    let fabric = IDEAL.stretch_compliance(0.05).shear_compliance(1e3).damping(20.0);
    for side in [5, 17] {
        let sheet = square(side, &pinned(0..side).attachments(0));
        let positions = Rig::new(&sheet, Affine3A::IDENTITY, fabric).run(8);
        let hem = mean(&positions[positions.len() - side as usize..]).y;
        assert_near(-0.5 - hem, fabric.density * G * 0.05 / 2.0, 0.03);
    }
}

#[test]
fn tiles_leave_no_seams() {
    // Every column of a uniform sheet swings alike, wherever the tiles' borders fall.
    let sheet = Pattern::sheet([67, 61], Vec2::ONE, &pinned(0..67)).unwrap();
    let positions = Rig::new(&sheet, flat(0.0), Fabric::COTTON).run(1);
    assert_below(positions[67 * 60].y, -0.03);
    for row in positions.chunks(67) {
        assert_below(max_abs(row[20..46].iter().zip(&row[22..]).map(|(a, b)| a.y - b.y)), 2e-5);
    }
}

#[test]
fn a_cantilever_droops_alike_at_every_resolution() {
    for segments in [8, 16] {
        // The metre starts midway between the two pinned rows.
        let spacing = 1.0 / (segments as f32 + 0.5);
        let size = Vec2::new(2.0, segments as f32 + 1.0) * spacing;
        for strip in mesh_and_sheet([3, segments + 2], size, &pinned(0..6)) {
            let fabric = IDEAL.bending_stiffness(IDEAL.density * G / 8.0).damping(8.0);
            let options = ClothOptions::default().substep_rate(3000);
            let positions = Rig::with(&options, &strip, flat(0.0), fabric).run(15);
            let chord = mean(&positions[positions.len() - 3..]) - mean(&positions[..6]);
            assert_near((-chord.y).atan2(chord.z).to_degrees(), 41.5, 6.0 / 41.5);
        }
    }
}

#[test]
fn a_flat_sheet_falls_at_its_terminal_speed() {
    for pattern in mesh_and_sheet([6, 6], Vec2::ONE, &PatternOptions::default()) {
        let mut rig = Rig::new(&pattern, flat(0.0), IDEAL.drag(1.2));
        let (early, late) = (mean(&rig.run(7)), mean(&rig.run(1)));
        let air = Environment::default().air_density;
        assert_near((early.y - late.y) / 0.1, (2.0 * IDEAL.density * G / (air * 1.2)).sqrt(), 0.05);

        let mut edge_on = Rig::new(&pattern, Affine3A::IDENTITY, IDEAL.drag(1.2));
        assert_near(-mean(&edge_on.run(3)).y, G * 0.09 / 2.0, 0.05);
    }
}

#[test]
fn gusts_travel_with_the_wind() {
    let pushed = |gust_strength| {
        let rope =
            Pattern::sheet([30, 2], Vec2::new(3.0, 0.1), &PatternOptions::default()).unwrap();
        let mut rig = Rig::new(
            &rope,
            Affine3A::IDENTITY,
            IDEAL.drag(0.01).stretch_compliance(1e3).shear_compliance(1e3),
        );
        let air = Environment::default().gravity(Vec3::ZERO).wind(Vec3::Z * 4.0);
        rig.cloth.set_environment(air.gust_strength(gust_strength)).unwrap();
        let frames: Vec<_> = (0..5).map(|_| rig.run(1)).collect();
        let acceleration =
            |t: usize, i: usize| frames[t][i].z - 2.0 * frames[t + 1][i].z + frames[t + 2][i].z;
        let along = max_abs((1..30).map(|i| acceleration(0, i) / acceleration(0, 0) - 1.0));
        (along, max_abs((0..30).map(|i| acceleration(2, i) / acceleration(0, i) - 1.0)))
    };
    let (steady, gusty) = (pushed(0.0), pushed(0.5));
    assert_below(steady.0.max(steady.1), 0.1);
    assert_below(0.3, gusty.0.min(gusty.1));
}

#[test]
fn a_sheet_takes_at_most_140_bytes_a_particle() {
    let sheet = square(256, &pinned([0, 128, 255, 256 * 255]));
    let mut rig = Rig::new(&sheet, Affine3A::IDENTITY, Fabric::COTTON);
    rig.step(0.0);
    assert_below(rig.cloth.byte_len() as f32 / 65536.0, 140.0);
}
