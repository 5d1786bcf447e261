//! Frame times, dropped encoders, the caller's buffers, and garments that come and go.

use cloth::glam::{Affine3A, Vec2, Vec3};
use cloth::gpu_core::Buffer;
use cloth::mesh_normals::{Weighting, vertex_normals};
use cloth::{Attribute, Cloth, ClothOptions, Collider, Environment, Fabric, Pattern, StepOptions};
use test_support::{FutureExt, assert_error};

use crate::rig::*;

fn patterns() -> [Pattern; 2] {
    mesh_and_sheet([9, 7], Vec2::ONE, &pinned([0, 8]))
}

fn windy(pattern: &Pattern) -> Rig {
    let mut rig = Rig::new(pattern, flat(0.0), Fabric::COTTON);
    rig.cloth.set_environment(Environment::default().wind(Vec3::new(2.0, 1.0, 3.0))).unwrap();
    rig.garment().set_colliders(&[Collider::sphere(Vec3::NEG_Y * 0.3, 0.28)]).unwrap();
    rig.garment().set_self_collision(true);
    rig
}

#[test]
fn every_frame_rate_gives_the_same_bits() {
    for pattern in patterns() {
        let expected = windy(&pattern).run(1);
        for (frames, rate) in [(6, 60.0), (13, 130.0), (150, 1500.0)] {
            let mut rig = windy(&pattern);
            assert_eq!((0..frames).map(|_| rig.step(1.0 / rate)).sum::<u32>(), 120);
            assert_eq!(rig.positions(), expected, "at {rate} frames a second");
        }
    }
}

#[test]
fn a_long_or_empty_frame_is_safe() {
    let [pattern, _] = patterns();
    let (mut rig, expected) = (windy(&pattern), windy(&pattern).run(1));
    assert_eq!([0.0, 3600.0, 0.0].map(|seconds| rig.step(seconds)), [0, 120, 0]);
    assert_eq!((rig.positions(), rig.cloth.time()), (expected, 0.1));
}

#[test]
fn the_topology_and_the_buffers_gain_a_garment_with_the_next_step() {
    let [_, sheet] = patterns();
    let mut rig = Rig::new(&sheet, flat(0.0), Fabric::COTTON);
    assert!(rig.cloth.topology().indices().is_empty() && rig.positions().is_empty());
    rig.step(0.0);
    assert_eq!(rig.cloth.topology().indices(), sheet.indices());
}

#[test]
fn a_dropped_step_has_not_happened() {
    let [mesh, sheet] = patterns();
    let [plain, dropping] = [false, true].map(|drops| {
        let mut rig = windy(&sheet);
        let step = |rig: &mut Rig| {
            for _ in 0..2 * u32::from(drops) {
                rig.drop_a_step(0.0125);
            }
            rig.step(0.0125);
        };
        step(&mut rig);
        rig.cloth.add(&mesh, flat(1.0)).unwrap();
        step(&mut rig);
        rig.garment().teleport(flat(0.1)).unwrap();
        rig.garment().set_pin(8, Vec3::splat(0.4)).unwrap();
        step(&mut rig);
        rig.positions()
    });
    assert_eq!(plain, dropping);
}

#[test]
fn garments_restart_if_their_first_step_is_dropped_after_a_later_one_ran() {
    let [_, sheet] = patterns();
    let mut rig = Rig::new(&sheet, flat(0.0), Fabric::COTTON);
    let mut encoder = rig.gpu.device().create_command_encoder(&Default::default());
    rig.cloth.step(&mut rig.gpu.batch(&mut encoder), FRAME).unwrap();
    rig.step(FRAME);
    drop(encoder);
    assert_eq!(rig.run(1), Rig::new(&sheet, flat(0.0), Fabric::COTTON).run(1));
}

#[test]
fn garments_move_together_as_they_do_alone() {
    let [mesh, sheet] = patterns();
    let ball = [Collider::sphere(Vec3::NEG_Y * 0.3, 0.28)];
    let outfits: [(_, _, &[_]); 4] = [
        (&mesh, Fabric::SILK, &[]),
        (&sheet, Fabric::DENIM, &ball),
        (&mesh, Fabric::LEATHER, &ball),
        (&sheet, Fabric::JERSEY, &[]),
    ];
    let dress = |rig: &mut Rig, index: usize| {
        let (pattern, fabric, colliders) = outfits[index];
        let id = rig.cloth.add(pattern, flat(0.0)).unwrap();
        let garment = rig.cloth.garment_mut(id).unwrap();
        garment.set_fabric(fabric).unwrap();
        garment.set_colliders(colliders).unwrap();
        garment.set_self_collision(index == 2);
        id
    };
    let mut rig = Rig::new(&square(5, &pinned([0])), flat(0.0), Fabric::COTTON);
    let early = [0, 1, 2].map(|index| dress(&mut rig, index));
    rig.run(1);
    rig.cloth.remove(rig.id).unwrap();
    assert_error(rig.cloth.garment(rig.id), &["removed"]);
    let late = dress(&mut rig, 3);
    let together = rig.run(1);
    let ranges =
        early.iter().chain([&late]).map(|&id| rig.cloth.garment(id).unwrap().vertex_range());
    for (index, range) in ranges.collect::<Vec<_>>().into_iter().enumerate() {
        let ids: Vec<_> = rig.cloth.garments().map(|garment| garment.id()).collect();
        ids.into_iter().for_each(|id| rig.cloth.remove(id).unwrap());
        assert_eq!(rig.run(1), []);
        dress(&mut rig, index);
        let alone = rig.run(if index < 3 { 2 } else { 1 });
        assert_eq!(together[range.start as usize..range.end as usize], alone, "garment {index}");
    }
}

#[test]
fn a_step_fills_an_interleaved_buffer() {
    let [_, sheet] = patterns();
    let mut rig = windy(&sheet);
    let positions = rig.run(1);
    let expected = vertex_normals(rig.cloth.topology(), &positions, Weighting::Area).unwrap();
    let normals = points(&rig.cloth.normals().read(..).block_on().unwrap());
    assert_below(furthest_apart(&normals, &expected), 1e-4);

    let vertices = Buffer::from_slice(&rig.gpu, "vertices", &[7.0_f32; 63 * 8]).unwrap();
    let options = StepOptions::default()
        .positions(Attribute::wrap(vertices.raw(), 4, 32))
        .normals(Attribute::wrap(vertices.raw(), 20, 32));
    rig.step_with(0.0, &options);
    for (at, vertex) in vertices.read(..).block_on().unwrap().chunks(8).enumerate() {
        assert_eq!(
            (vertex[0], vertex[4], Vec3::from_slice(&vertex[1..])),
            (7.0, 7.0, positions[at])
        );
        assert!(Vec3::from_slice(&vertex[5..]).distance(normals[at]) < 1e-5);
    }
    let short = options.normals(Attribute::wrap(vertices.raw(), 24, 32));
    assert_error(
        rig.gpu.submit(|batch| rig.cloth.step_with(batch, FRAME, &short)),
        &["normals", "63 vertices"],
    );
}

#[test]
fn a_steady_frame_creates_nothing() {
    let gpu = test_support::fresh_gpu(false);
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default()).unwrap();
    let ids = patterns().map(|pattern| cloth.add(&pattern, Affine3A::IDENTITY).unwrap());
    let mut created = Vec::new();
    for frame in 0..12 {
        let garment = cloth.garment_mut(ids[frame % 2]).unwrap();
        garment.set_self_collision(true);
        garment.set_pin(0, Vec3::Z * 0.01 * frame as f32).unwrap();
        garment.set_colliders(&[Collider::sphere(Vec3::Z * frame as f32, 0.2)]).unwrap();
        gpu.submit(|batch| cloth.step(batch, 0.0075)).unwrap();
        gpu.idle().block_on().unwrap();
        created.push(gpu.statistics().objects_created);
    }
    assert_eq!(created[5], created[11]);
}

/// Edges of 2 mm that collide with themselves split each substep into four.
#[test]
fn splitting_the_substeps_in_mid_fall_keeps_the_speed_and_the_time() {
    let mut rig = Rig::new(&swatch(4, 0.006), flat(0.0), IDEAL);
    for (tenths, collides) in [(1.0, false), (2.0, true), (3.0, false)] {
        rig.garment().set_self_collision(collides);
        assert_eq!(rig.step(0.1), 120);
        let fallen = G * 0.005 * tenths * tenths;
        assert_near(-mean(&rig.positions()).y / fallen, 1.0, 0.01);
    }
}

#[test]
fn one_garment_is_written_in_a_space_of_its_own() {
    let mut rig = windy(&swatch(3, 1.0));
    let seamed = Mesh::of(&patterns()[0]).unwelded().pattern(&pinned([0]));
    let (id, count) = (rig.add(&seamed, flat(2.0)), seamed.vertex_count());
    let output =
        Buffer::<f32>::from_slice(&rig.gpu, "mesh", &vec![7.0; 3 + 6 * count as usize]).unwrap();
    let space = Affine3A::from_scale(Vec3::new(1.0, 2.0, -3.0)) * flat(0.5);
    let write = |rig: &mut Rig, offset| {
        let output = Attribute::new(&output, offset, 24);
        rig.gpu.submit(|batch| rig.cloth.write_positions(batch, id, output, space))
    };
    assert_error(write(&mut rig, 12), &["no step"]);
    rig.run(1);
    assert_error(write(&mut rig, 28), &["bytes"]);
    write(&mut rig, 12).unwrap();

    let written = points(&output.read(..).block_on().unwrap());
    assert!(written.iter().step_by(2).all(|&between| between == Vec3::splat(7.0)));
    let found: Vec<_> = written.into_iter().skip(1).step_by(2).collect();
    let expected: Vec<_> =
        rig.positions_of(id).iter().map(|&at| space.transform_point3(at)).collect();
    assert_below(furthest_apart(&found, &expected), 1e-5);
}
