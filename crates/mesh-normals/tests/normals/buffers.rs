//! The caller's buffers: every layout, changing from frame to frame, and misused.

use glam::Vec3;
use gpu_core::wgpu::{self, BufferUsages};
use gpu_core::{Buffer, Gpu};
use mesh_normals::{Attribute, Creases, Normals, Table, Tangents, Topology, Weighting, Weld};
use test_support::{FutureExt, assert_error, baseline_gpu, fresh_gpu, gpu};

use crate::{assert_within, corners, grid, kernels, on_both, upload, welded_soup};

fn raw_buffer(gpu: &Gpu, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    gpu.device().create_buffer(&descriptor)
}

#[test]
fn every_layout_gives_the_same_normals_and_leaves_other_bytes_alone() {
    let (points, topology) = grid(12, 9);
    let points = corners(&topology, &points);
    let (topology, n) = (welded_soup(&points), points.len());
    let [expected, _] = on_both(&topology, &points, Weighting::Area);
    let gpu = baseline_gpu();
    let (normals, table) = (kernels(&gpu, Weighting::Area), Table::new(&gpu, &topology).unwrap());
    // Offsets and strides in floats, and whether the two share a buffer.
    let layouts = [
        ([0, 4], [0, 4], false),
        ([1, 3], [65, 7], false),
        ([0, 8], [3, 8], true),
        ([8, 9], [5, 9], true),
        ([0, 3], [3 * n, 3], true),
        ([0, 6], [3, 12], true),
    ];
    for (from, to, shared) in layouts {
        let at = |[offset, stride]: [usize; 2], vertex| offset + vertex * stride..;
        let mut before = vec![-7.0_f32; at(from, n - 1).start.max(at(to, n - 1).start) + 3];
        (0..n).for_each(|vertex| points[vertex].write_to_slice(&mut before[at(from, vertex)]));
        let [input, output] =
            [(); 2].map(|()| Buffer::from_slice(&gpu, "vertices", &before).unwrap());
        let attribute = |buffer, [offset, stride]: [usize; 2]| {
            Attribute::wrap(Buffer::<f32>::raw(buffer), 4 * offset as u64, 4 * stride as u64)
        };
        let positions = attribute(if shared { &output } else { &input }, from);
        gpu.submit(|batch| normals.compute(batch, &table, positions, attribute(&output, to)))
            .unwrap();

        let after = output.read(..).block_on().unwrap();
        let results: Vec<_> =
            (0..n).map(|vertex| Vec3::from_slice(&after[at(to, vertex)])).collect();
        assert_within(&results, &expected, 0.001);
        (0..n).for_each(|vertex| results[vertex].write_to_slice(&mut before[at(to, vertex)]));
        assert!(before == after, "{from:?} to {to:?} wrote elsewhere");
    }
}

#[test]
fn frames_on_rotating_buffers_create_nothing_and_repeat_exactly() {
    let gpu = fresh_gpu(true);
    let (points, topology) = grid(40, 30);
    let (normals, table) = (kernels(&gpu, Weighting::Angle), Table::new(&gpu, &topology).unwrap());
    let mirrored: Vec<_> = points.iter().map(|point| point * Vec3::new(-1.0, 1.0, 1.0)).collect();
    let poses = [&points, &mirrored].map(|pose| (upload(&gpu, pose), upload(&gpu, pose)));
    let record = |batch: &mut gpu_core::Batch<'_>, frame: usize| {
        let (from, to) = &poses[frame % 2];
        to.clear(batch, ..)?;
        normals.compute(
            batch,
            &table,
            Attribute::new(from, 0, 12),
            Attribute::wrap(to.raw(), 0, 12),
        )
    };
    let run = |frame| {
        gpu.submit(|batch| record(batch, frame)).unwrap();
        poses[frame % 2].1.read(..).block_on().unwrap()
    };
    let mut dropped = gpu.device().create_command_encoder(&Default::default());
    record(&mut gpu.batch(&mut dropped), 0).unwrap();
    drop(dropped);

    let first = [run(0), run(1)];
    assert!(first[0][2] > 0.5 && first[1][2] < -0.5);
    let created = gpu.statistics().objects_created;
    (0..10).for_each(|frame| assert!(run(frame) == first[frame % 2]));
    assert_eq!(gpu.statistics().objects_created, created);
}

#[test]
fn a_mesh_may_lie_past_the_binding_limit_of_a_large_buffer() {
    let gpu = baseline_gpu();
    let (points, topology) = grid(5, 4);
    let [expected, _] = on_both(&topology, &points, Weighting::Area);
    let (normals, table) = (kernels(&gpu, Weighting::Area), Table::new(&gpu, &topology).unwrap());
    let limit = gpu.limits().max_storage_buffer_binding_size;
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
    let slab = raw_buffer(&gpu, limit + 4096, usage);
    let floats = Buffer::<f32>::wrap(&gpu, "slab", &slab).unwrap();
    for (from, to) in
        [(0, 240), (limit - 100, limit + 1004), (limit + 2004, limit - 400), (8, limit + 3000)]
    {
        gpu.queue().write_buffer(&slab, from, bytemuck::cast_slice(&points));
        let [positions, results] = [from, to].map(|offset| Attribute::wrap(&slab, offset, 12));
        let computed = gpu.submit(|batch| normals.compute(batch, &table, positions, results));
        if from.abs_diff(to) > limit {
            assert_error(computed, &["max_storage_buffer_binding_size"]);
            continue;
        }
        computed.unwrap();
        let first = u32::try_from(to / 4).unwrap();
        let results = floats.read(first..first + 60).block_on().unwrap();
        assert_within(bytemuck::cast_slice(&results), &expected, 0.001);
    }
}

#[test]
fn misuse_is_an_error_that_says_what_to_change() {
    let (gpu, other) = (baseline_gpu(), gpu());
    let (points, topology) = grid(5, 4);
    let (normals, table) = (kernels(&gpu, Weighting::Area), Table::new(&gpu, &topology).unwrap());
    let (positions, roomy) =
        (upload(&gpu, &points), Buffer::<f32>::new(&gpu, "roomy", 999).unwrap());
    let packed = Attribute::new(&positions, 0, 12);
    let within = |offset, stride| Attribute::new(&roomy, offset, stride);
    let compute = |from, to| gpu.submit(|batch| normals.compute(batch, &table, from, to));

    assert_error(compute(packed, within(2, 12)), &["normals at offset 2", "multiples of 4"]);
    assert_error(compute(within(0, 14), packed), &["positions", "stride 14", "multiples of 4"]);
    assert_error(compute(packed, within(0, 8)), &["at least 12 bytes"]);
    assert_error(compute(packed, within(0, 0)), &["at least 12 bytes"]);
    assert_error(compute(packed, within(u64::MAX - 3, 12)), &["20 vertices need"]);
    assert_error(compute(packed, within(0, u64::MAX - 3)), &["stride"]);
    let short = Attribute::new(&positions, 4, 12);
    assert_error(compute(short, within(0, 12)), &["need 244 bytes", "holds 240"]);
    for (from, to) in
        [([0, 12], [0, 12]), ([0, 32], [8, 32]), ([0, 32], [24, 32]), ([0, 24], [12, 20])]
    {
        let overlap = compute(within(from[0], from[1]), within(to[0], to[1]));
        assert_error(overlap, &["overwrite the positions"]);
    }
    let vertex_only = raw_buffer(&gpu, 240, BufferUsages::VERTEX);
    assert_error(compute(packed, Attribute::wrap(&vertex_only, 0, 12)), &["normals", "STORAGE"]);
    let foreign = upload(&other, &points);
    assert_error(compute(Attribute::new(&foreign, 0, 12), packed), &["another `Gpu`"]);
    let table = Table::new(&other, &topology).unwrap();
    let foreign = gpu.submit(|batch| normals.compute(batch, &table, packed, within(0, 12)));
    assert_error(foreign, &["another `Gpu`"]);
}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Attribute<'_>, Creases, Normals, Table, Tangents, Topology, Weld)>();
};
