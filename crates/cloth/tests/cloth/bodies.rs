//! Triangle meshes as colliders.

use cloth::glam::{Affine3A, Mat4, Quat, Vec3};
use cloth::gpu_core::Buffer;
use cloth::{Attribute, BodyOptions, Fabric, PatternOptions, Pose, StepOptions};

use crate::rig::*;

const THICKNESS: f32 = Fabric::COTTON.thickness;

/// Two triangles, level and facing up.
fn plate() -> Mesh {
    Mesh::of(&swatch(2, 0.8)).moved(flat(0.0))
}

fn inside_out(mut mesh: Mesh) -> Mesh {
    mesh.indices.reverse();
    mesh
}

/// No two triangles share a vertex, or even a position.
fn cracked(mesh: &Mesh) -> Mesh {
    let mut soup = mesh.unwelded();
    for corners in soup.positions.chunks_mut(3) {
        let middle = mean(corners);
        corners.iter_mut().for_each(|corner| *corner = corner.lerp(middle, 1e-3));
    }
    soup
}

#[test]
fn a_mesh_is_solid_if_it_is_nearly_closed() {
    let is_solid = |mesh: &Mesh| mesh.body(&BodyOptions::default()).is_solid();
    let bottle = Mesh::tube(8, &[(0.0, 0.05), (0.0, 0.4), (-0.3, 0.4), (-0.3, 0.0)]);
    assert!(is_solid(&Mesh::drum()) && is_solid(&Mesh::drum().unwelded()) && is_solid(&bottle));
    let both_sides = plate().joined(&inside_out(plate()));
    assert!(!is_solid(&plate()) && !is_solid(&both_sides) && !is_solid(&inside_out(Mesh::drum())));
    assert!(plate().body(&BodyOptions::default().solid(true)).is_solid());
    assert!(!Mesh::drum().body(&BodyOptions::default().solid(false)).is_solid());
}

#[test]
fn dropped_cloth_rests_at_its_thickness_on_any_kind_of_mesh() {
    let meshes = [
        ("closed", Mesh::drum()),
        ("unwelded", Mesh::drum().unwelded()),
        ("cracked", cracked(&Mesh::drum())),
        ("inside out", inside_out(Mesh::drum())),
        ("open", Mesh::tube(8, &[(0.0, 0.0), (0.0, 0.4), (-0.3, 0.4)])),
        ("one face", plate()),
        ("one face, from behind", inside_out(plate())),
        ("1 mm thick", Mesh::tube(8, &[(0.0, 0.0), (0.0, 0.4), (-0.001, 0.4), (-0.001, 0.0)])),
    ];
    let (sheet, place) = (swatch(5, 0.3), |at| shift(2.0 * at as f32, 0.0, 0.0));
    let mut rig = Rig::new(&swatch(1, 0.0), flat(9.0), Fabric::COTTON.drag(0.0));
    let ids: Vec<_> = (0..meshes.len()).map(|at| rig.add(&sheet, place(at) * flat(0.2))).collect();
    for (at, (_, mesh)) in meshes.iter().enumerate() {
        rig.add_body(mesh, place(at));
    }
    for frame in 1..=30 {
        rig.step(FRAME);
        for ((name, _), &id) in meshes.iter().zip(&ids) {
            for point in rig.positions_of(id) {
                let rests = (point.y / THICKNESS - 1.0).abs() < 0.25;
                assert!(point.y > 0.0 && (rests || frame < 30), "{name}, frame {frame}: {point}");
            }
        }
    }
    assert_eq!(rig.overflows(), 0);
}

#[test]
fn a_blade_and_a_spike_do_not_pass_between_particles() {
    // Both point up at a height of zero, and miss every particle. The spike misses the edges too.
    let blade = Mesh::of(&swatch(2, 1.0)).moved(shift(0.0, -0.5, 0.0));
    let spike =
        Mesh::tube(4, &[(0.0, 0.0), (-0.5, 0.01), (-0.5, 0.0)]).moved(shift(0.01, 0.0, 0.01));
    for mesh in [blade, spike] {
        let mut rig = Rig::new(&swatch(6, 0.5), flat(0.05), Fabric::DENIM.friction(1.0));
        rig.add_body(&mesh, Affine3A::IDENTITY);
        for frame in 0..20 {
            rig.step(FRAME);
            assert_eq!(rig.mesh_of(rig.id).crossings(&mesh), 0, "frame {frame}");
        }
        // The cell that landed on it is still there.
        assert_below(-mean(&[14, 15, 20, 21].map(|corner| rig.positions()[corner])).y, 0.04);
    }
}

#[test]
fn a_body_that_is_moved_skinned_or_posed_carries_cloth() {
    // It rises, slides and turns, more gently than friction allows.
    let motion = |time: f32| {
        let turn = Quat::from_rotation_y(time * time);
        Affine3A::from_rotation_translation(turn, Vec3::new(1.0, 2.0, 0.0) * time * time)
    };
    let (drum, sheet) = (Mesh::drum(), swatch(4, 0.3));
    let count = drum.positions.len();
    let skin =
        BodyOptions::default().skin(&vec![[0, 1, 0, 0]; count], &vec![[0.5, 0.5, 0.0, 0.0]; count]);
    let places = [0.0, 3.0, 6.0].map(|z| shift(0.0, 0.0, z));
    let mut rig = Rig::new(&sheet, flat(THICKNESS), IDEAL.friction(1.0));
    let ids = [
        rig.id,
        rig.add(&sheet, places[1] * flat(THICKNESS)),
        rig.add(&sheet, places[2] * flat(THICKNESS)),
    ];
    let [moved, skinned, posed] =
        places.map(|place| rig.cloth.add_body(&drum.body(&skin), place).unwrap());

    for frame in 0..=30 {
        let now = motion(frame as f32 * FRAME);
        rig.cloth.body_mut(moved).unwrap().set_transform(now).unwrap();
        // Only the mean of the two joints is right.
        let joints =
            [Mat4::NAN, (shift(0.0, 1.0, 0.0) * now).into(), (shift(0.0, -1.0, 0.0) * now).into()];
        let joints = Buffer::from_slice(&rig.gpu, "joints", &joints).unwrap();
        let padded: Vec<_> =
            drum.moved(now).positions.iter().map(|point| point.extend(f32::NAN)).collect();
        let vertices = Buffer::from_slice(&rig.gpu, "vertices", &padded).unwrap();
        let poses = [
            (skinned, Pose::joints(&joints, 1)),
            (posed, Pose::vertices(Attribute::new(&vertices, 0, 16))),
        ];
        rig.step_with(FRAME, &StepOptions::default().body_poses(&poses));
        for (id, place) in ids.into_iter().zip(places) {
            let expected = Mesh::of(&sheet).moved(place * now * flat(THICKNESS));
            assert_below(furthest_apart(&rig.positions_of(id), &expected.positions), 0.004);
        }
    }
}

#[test]
fn a_fast_thin_body_sweeps_cloth_up_with_either_side() {
    for way in [1.0, -1.0] {
        let mut rig = Rig::new(&swatch(5, 0.3), flat(0.0), Fabric::COTTON);
        rig.set_gravity(Vec3::ZERO);
        let height = |frame: u32| way * (5.0 * FRAME * frame as f32 - 0.2);
        let body = rig.add_body(&plate(), shift(0.0, height(0), 0.0));
        for frame in 0..8 {
            rig.cloth
                .body_mut(body)
                .unwrap()
                .set_transform(shift(0.0, height(frame), 0.0))
                .unwrap();
            rig.step(FRAME);
            assert!(
                rig.positions().iter().all(|point| way * (point.y - height(frame)) > 0.0),
                "frame {frame}"
            );
        }
    }
}

#[test]
fn a_garment_that_starts_a_centimetre_inside_a_body_comes_out_calmly() {
    let trunk = Mesh::tube(24, &[(0.3, 0.0), (0.3, 0.1), (-0.3, 0.1), (-0.3, 0.0)]);
    let rings: Vec<_> = (0..8).map(|row| (0.1 - 0.03 * row as f32, 0.12)).collect();
    let sleeve = Mesh::tube(24, &rings).pattern(&PatternOptions::default());
    let scenes = [
        (&sleeve, shift(0.03, 0.0, 0.0), trunk, 0.0),
        (&swatch(12, 0.3), flat(-0.01), Mesh::drum(), G),
    ];
    for (pattern, place, body, gravity) in scenes {
        let mut rig = Rig::new(pattern, place, Fabric::COTTON);
        rig.set_gravity(Vec3::NEG_Y * gravity);
        rig.add_body(&body, Affine3A::IDENTITY);
        let mut before = Mesh::of(pattern).moved(place).positions;
        for _ in 0..30 {
            rig.step(FRAME);
            let positions = rig.positions();
            assert_below(furthest_apart(&before, &positions) / FRAME, 1.0);
            assert_below(max_abs(strains(pattern, &positions)), 0.1);
            before = positions;
        }
        let is_outside = |point: &Vec3| {
            if gravity > 0.0 { point.y > 0.0 } else { point.with_y(0.0).length() > 0.1 }
        };
        assert!(before.iter().all(is_outside));
        assert_eq!(rig.mesh_of(rig.id).crossings(&body), 0);
    }
}

#[test]
fn cloth_jumps_with_a_teleported_body_and_falls_from_a_removed_one() {
    let mut rig = Rig::new(&swatch(4, 0.3), flat(THICKNESS), IDEAL);
    let body = rig.add_body(&Mesh::drum(), Affine3A::IDENTITY);
    rig.run(1);
    let jump = shift(100.0, 7.0, 0.0) * Affine3A::from_rotation_y(1.0);
    let expected = rig.mesh_of(rig.id).moved(jump).positions;
    rig.cloth.body_mut(body).unwrap().teleport(jump).unwrap();
    rig.garment().teleport(jump * flat(THICKNESS)).unwrap();
    assert_below(furthest_apart(&rig.run(2), &expected), 1e-3);

    rig.cloth.remove_body(body).unwrap();
    assert_near(mean(&expected).y - mean(&rig.run(2)).y, G * 0.04 / 2.0, 0.02);
}
