//! Mistakes with bodies, holds, rays and loads are errors that name them, and change nothing.

use cloth::glam::{Affine3A, Mat4, Vec2, Vec3};
use cloth::gpu_core::{Buffer, wgpu};
use cloth::{Attribute, BodyMesh, BodyOptions, Cloth, ClothOptions, Fabric, Pose, StepOptions};
use test_support::{assert_error, baseline_gpu, gpu_with_limits};

use crate::rig::*;

fn hanging() -> Rig {
    Rig::new(&square(3, &pinned([0])), flat(0.0), Fabric::COTTON)
}

#[test]
fn bad_holds_rays_and_reads_are_refused() {
    let mut rig = hanging();
    assert_error(rig.garment().grab(9, Vec3::ZERO), &["vertex 9", "only 9 vertices"]);
    assert_error(rig.garment().grab(1, Vec3::NAN), &["position of vertex 1"]);
    assert_error(rig.garment().pin(9), &["vertex 9"]);
    assert_error(rig.garment().release(u32::MAX), &["vertex 4294967295"]);
    let mut pick = |origin, way| rig.gpu.submit(|batch| rig.cloth.pick(batch, origin, way));
    assert_error(pick(Vec3::INFINITY, Vec3::X), &["origin"]);
    assert_error(pick(Vec3::ZERO, Vec3::ZERO), &["direction"]);
    assert_error(pick(Vec3::ZERO, Vec3::NAN), &["direction"]);
    assert_error(rig.gpu.submit(|batch| rig.cloth.read_loads(batch)), &["measure_loads"]);
    assert_eq!(rig.run(1), hanging().run(1));

    let mut cloth = Cloth::new(&rig.gpu, &ClothOptions::default().measure_loads(true)).unwrap();
    let other = test_support::gpu();
    assert_error(other.submit(|batch| cloth.pick(batch, Vec3::ZERO, Vec3::X)), &["the cloth"]);
    assert_error(other.submit(|batch| cloth.read_loads(batch)), &["the cloth"]);
    assert_error(cloth.effective_fabric(rig.id), &["another cloth"]);
}

#[test]
fn bad_meshes_for_bodies_are_refused() {
    let (corners, plain) = ([Vec3::ZERO, Vec3::X, Vec3::Y], BodyOptions::default());
    assert_error(BodyMesh::new(&corners, &[0_u16; 0], &plain), &["no triangle"]);
    assert_error(BodyMesh::new(&corners, &[0_u16, 1, 1], &plain), &["no triangle"]);
    assert_error(BodyMesh::new(&corners, &[0_u16, 1, 3], &plain), &["3"]);
    assert_error(BodyMesh::new(&corners, &[0_u16, 1], &plain), &["2"]);
    assert_error(
        BodyMesh::new(&[Vec3::ZERO, Vec3::NAN, Vec3::Y], &[0_u16, 1, 2], &plain),
        &["vertex 1"],
    );
    let short = plain.skin(&[[0; 4]; 2], &[[0.25; 4]; 2]);
    assert_error(BodyMesh::new(&corners, &[0_u16, 1, 2], &short), &["joints", "3 vertices"]);
}

#[test]
fn bad_places_poses_and_ids_of_bodies_are_refused() {
    let mut rig = hanging();
    let (place, scaled) = (shift(9.0, 0.0, 0.0), Affine3A::from_scale(Vec3::splat(2.0)));
    let mesh = Mesh::drum().body(&BodyOptions::default());
    assert_error(rig.cloth.add_body(&mesh, scaled), &["a body's transform", "not a rotation"]);
    let [body, gone] = [(); 2].map(|()| rig.cloth.add_body(&mesh, place).unwrap());
    rig.cloth.remove_body(gone).unwrap();
    let kept = rig.cloth.body_mut(body).unwrap();
    assert_error(kept.set_transform(scaled), &["a body's transform"]);
    assert_error(kept.teleport(shift(f32::NAN, 0.0, 0.0)), &["a body's transform"]);
    assert_eq!(kept.transform(), place);

    assert_error(rig.cloth.remove_body(gone), &[&format!("{gone:?}"), "removed"]);
    assert_error(rig.cloth.body_mut(gone), &["removed"]);
    assert_error(rig.cloth.bind(rig.id, gone), &["removed"]);
    assert_error(hanging().cloth.body_mut(body), &["another cloth"]);
    let unpinned = rig.add(&swatch(2, 1.0), Affine3A::IDENTITY);
    assert_error(rig.cloth.bind(unpinned, body), &["nothing to hang by"]);
    rig.cloth.remove(unpinned).unwrap();
    assert_error(rig.cloth.bind(unpinned, body), &["removed"]);

    let matrices = Buffer::<Mat4>::new(&rig.gpu, "matrices", 6).unwrap();
    let vertices = |stride| Pose::vertices(Attribute::new(&matrices, 0, stride));
    let mut step = |poses: &[_]| {
        let options = StepOptions::default().body_poses(poses);
        rig.gpu.submit(|batch| rig.cloth.step_with(batch, FRAME, &options))
    };
    assert_error(step(&[(body, Pose::joints(&matrices, 0))]), &["no skin"]);
    assert_error(step(&[(body, vertices(16))]), &["pose", "32 vertices"]);
    assert_error(step(&[(body, vertices(12)); 2]), &[&format!("{body:?}"), "two poses"]);
    assert_error(step(&[(gone, vertices(12))]), &["removed"]);
    assert_eq!(rig.run(1), hanging().run(1));
}

#[test]
fn room_for_contacts_that_the_device_lacks_is_refused_at_once() {
    let with_room = |room| Cloth::new(&baseline_gpu(), &ClothOptions::default().max_contacts(room));
    assert_error(with_room(0), &["max_contacts"]);
    assert_error(with_room(1 << 22), &["max_contacts", "4194303"]);
}

#[test]
fn a_garment_that_does_not_fit_is_refused_and_the_rest_carry_on() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 18, ..Default::default() };
    let gpu = gpu_with_limits(limits);
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default()).unwrap();
    // Each is a pattern of its own, with tables of its own.
    let refusal = (0..100).find_map(|_| {
        let [mesh, _] = mesh_and_sheet([20, 20], Vec2::splat(0.2), &pinned([0]));
        cloth.add(&mesh, Affine3A::IDENTITY).err()
    });
    assert!(refusal.unwrap().to_string().contains("max_storage_buffer_binding_size"));
    assert_eq!(gpu.submit(|batch| cloth.step(batch, 0.001)).unwrap(), 1);
}

#[test]
fn a_step_that_cannot_write_its_output_has_not_happened() {
    let mut rig = hanging();
    let vertices = Buffer::<f32>::new(&rig.gpu, "vertices", 9 * 6).unwrap();
    let at = |offset| Attribute::new(&vertices, offset, 24);
    let overlapping = StepOptions::default().positions(at(0)).normals(at(8));
    // The caller goes on to submit the encoder.
    let mut encoder = rig.gpu.device().create_command_encoder(&Default::default());
    let step = rig.cloth.step_with(&mut rig.gpu.batch(&mut encoder), FRAME, &overlapping);
    assert_error(step, &["normals", "overwrite"]);
    rig.gpu.queue().submit([encoder.finish()]);
    assert_eq!(rig.cloth.time(), 0.0);
    assert_eq!(rig.run(1), hanging().run(1));
}
