//! What it costs to change a running cloth, and what a change leaves alone.

use cloth::glam::{Affine3A, Mat4, Vec2, Vec3};
use cloth::gpu_core::{Buffer, Gpu};
use cloth::{BodyOptions, Cloth, ClothOptions, Collider, Fabric, Pose, StepOptions};
use test_support::{FutureExt, fresh_gpu};

use crate::rig::*;

/// The bytes that a step of no time sends through the queue, where the backend lists its memory.
fn uploaded(gpu: &Gpu, cloth: &mut Cloth) -> Option<u64> {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    cloth.step(&mut gpu.batch(&mut encoder), 0.0).unwrap();
    let report = gpu.device().generate_allocator_report();
    gpu.queue().submit([encoder.finish()]);
    gpu.idle().block_on().unwrap();
    let staging = report?.allocations.into_iter().filter(|block| block.name.contains("Staging"));
    Some(staging.map(|block| block.size).sum())
}

#[test]
fn adding_or_removing_a_garment_uploads_no_more_than_that_garment() {
    let gpu = fresh_gpu(true);
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default()).unwrap();
    let first = cloth.add(&swatch(4, 1.0), Affine3A::IDENTITY).unwrap();
    for large in mesh_and_sheet([100, 100], Vec2::ONE, &pinned(0..100)) {
        cloth.add(&large, Affine3A::IDENTITY).unwrap();
    }
    let Some(whole) = uploaded(&gpu, &mut cloth) else {
        return println!("skipped: this backend does not list its memory");
    };
    // Together they outgrow the room that the buffers have to spare.
    for _ in 0..16 {
        let [small, _] = mesh_and_sheet([14, 14], Vec2::ONE, &pinned(0..14));
        cloth.add(&small, Affine3A::IDENTITY).unwrap();
        assert_below(uploaded(&gpu, &mut cloth).unwrap() as f32, 0.05 * whole as f32);
    }
    cloth.remove(first).unwrap();
    assert_below(uploaded(&gpu, &mut cloth).unwrap() as f32, 0.03 * whole as f32);
}

#[test]
fn garments_and_bodies_that_come_and_go_leave_the_others_alone() {
    let [alone, among_others] = [false, true].map(|has_visitors| {
        let [mesh, sheet] = mesh_and_sheet([12, 12], Vec2::splat(0.3), &pinned([0, 11]));
        let mut rig = Rig::new(&swatch(3, 1.0), flat(9.0), Fabric::COTTON);
        let kept = [&mesh, &sheet].map(|pattern| rig.add(pattern, flat(0.0)));
        rig.step(0.0425);
        let visitors = has_visitors.then(|| {
            (
                rig.add(&swatch(30, 1.0), flat(5.0)),
                rig.add_body(&Mesh::drum(), shift(9.0, 0.0, 0.0)),
            )
        });
        rig.step(0.0425);
        if let Some((garment, body)) = visitors {
            rig.cloth.remove(garment).unwrap();
            rig.cloth.remove(rig.id).unwrap();
            rig.cloth.remove_body(body).unwrap();
        }
        rig.step(0.0425);
        let indices = rig.cloth.indices().read(..).block_on().unwrap();
        assert_eq!(indices, rig.cloth.topology().indices());
        kept.map(|id| rig.positions_of(id))
    });
    assert_eq!(alone, among_others);
}

#[test]
fn a_steady_frame_with_bodies_layers_and_holds_creates_nothing() {
    let gpu = fresh_gpu(true);
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default().measure_loads(true)).unwrap();
    let drum = Mesh::drum();
    let count = drum.positions.len();
    let skin = BodyOptions::default().skin(&vec![[0; 4]; count], &vec![[0.25; 4]; count]);
    let body = cloth.add_body(&drum.body(&skin), Affine3A::IDENTITY).unwrap();
    let joints = Buffer::<Mat4>::new(&gpu, "joints", 1).unwrap();
    let (mut ids, mut created) = (Vec::new(), Vec::new());
    for (pattern, layer) in mesh_and_sheet([8, 8], Vec2::splat(0.2), &pinned([0])).iter().zip(1..) {
        let id = *ids.push_mut(cloth.add(pattern, flat(0.005 * f32::from(layer))).unwrap());
        cloth.bind(id, body).unwrap();
        cloth.garment_mut(id).unwrap().set_layer(Some(layer));
        cloth.garment_mut(id).unwrap().set_self_collision(true);
    }
    for frame in 0..16 {
        let lift = Vec3::Y * 0.001 * frame as f32;
        let garment = cloth.garment_mut(ids[1]).unwrap();
        garment.set_colliders(&[Collider::sphere(Vec3::Y + lift, 0.01)]).unwrap();
        match frame % 3 {
            0 => garment.grab(63, Vec3::new(0.1, 0.02, 0.1) + lift).unwrap(),
            1 => garment.pin(63).unwrap(),
            _ => garment.release(63).unwrap(),
        }
        let (pick, loads) = gpu
            .submit(|batch| {
                joints.upload(batch, 0, &[Mat4::from_translation(lift)])?;
                let poses = [(body, Pose::joints(&joints, 0))];
                cloth.step_with(batch, FRAME, &StepOptions::default().body_poses(&poses))?;
                Ok((cloth.pick(batch, Vec3::Y, Vec3::NEG_Y)?, cloth.read_loads(batch)?))
            })
            .unwrap();
        assert_eq!(pick.wait().block_on().unwrap().map(|pick| pick.garment), Some(ids[1]));
        loads.wait().block_on().unwrap();
        gpu.idle().block_on().unwrap();
        created.push(gpu.statistics().objects_created);
    }
    assert_eq!(created[5], created[15]);
}
