use gpu_core::{Buffer, Count, Gpu, Kernel, Shader, Size};
use test_support::{assert_error, baseline_gpu, gpus};

use crate::{append_digit, contents, words};

/// What a dispatch saw: `[threads below the count, thread.count, group.count, threads started]`.
fn census(gpu: &Gpu, size: Size<'_>) -> Vec<u32> {
    let wgsl = "fn main(thread: Thread, group: Workgroup) {
        atomicAdd(&seen[0], u32(thread.index < thread.count));
        atomicMax(&seen[1], group.items);
        atomicMax(&seen[2], group.count);
        atomicAdd(&seen[3], 1u);
    }";
    let shader = Shader::new("census", wgsl).atomic::<u32>("seen").workgroup_size([4, 2]);
    let seen = words(gpu, &[0; 4]);
    Kernel::new(gpu, &shader).unwrap().run(size, &[("seen", &seen)]).unwrap();
    contents(&seen)
}

#[test]
fn every_kind_of_size_starts_the_right_threads() {
    for gpu in gpus() {
        let counts = words(&gpu, &[0, 21, 3, 2, 1]);
        let on_gpu = |word, max| Count::on_gpu(&counts, word, max);
        for (size, expected) in [
            (Size::from(0), [0; 4]),
            (Size::from(21), [21, 21, 3, 24]),
            (Size::tiles(21, 100), [8, 21, 1, 8]),
            (Size::workgroups([3, 2, 1]), [48, 48, 6, 48]),
            (Size::workgroups([3, 0, 1]), [0; 4]),
            (Size::workgroups_over([2, 1, 1], 5), [5, 5, 2, 16]),
            (Size::workgroups_over([2, 1, 1], on_gpu(0, 9)), [0, 0, 2, 16]),
            (Size::workgroups_over([2, 1, 1], on_gpu(2, 9)), [3, 3, 2, 16]),
            (Size::indirect(&counts, 2), [48, 48, 6, 48]),
            (on_gpu(0, 100).into(), [0; 4]),
            (on_gpu(1, 100).into(), [21, 21, 3, 24]),
            (on_gpu(1, 9).into(), [9, 9, 2, 16]),
            (Size::tiles(on_gpu(1, 100), 5), [21, 21, 5, 40]),
        ] {
            assert_eq!(census(&gpu, size), expected, "{size:?}");
        }
    }
}

/// DirectX 12 can leave `num_workgroups` at zero in an indirect dispatch.
#[test]
fn an_indirect_dispatch_knows_its_grid_without_num_workgroups() {
    let gpu = baseline_gpu();
    let wgsl = "fn main(thread: Thread) { seen[0] = vec4u(grid_(vec3u()), 0u); }";
    let kernel = Kernel::new(&gpu, &Shader::new("grid", wgsl).write::<[u32; 4]>("seen")).unwrap();
    let counts = words(&gpu, &[65_537, 3, 2, 4]);
    for (size, grid) in [
        (Size::indirect(&counts, 1), [3, 2, 4, 0]),
        (Count::on_gpu(&counts, 0, 200).into(), [4, 1, 1, 0]),
        (Size::tiles(Count::on_gpu(&counts, 0, u32::MAX >> 8), 1), [32_769, 2, 1, 0]),
    ] {
        let seen = Buffer::<[u32; 4]>::new(&gpu, "seen", 1).unwrap();
        kernel.run(size, &[("seen", &seen)]).unwrap();
        assert_eq!(contents(&seen), [grid], "{size:?}");
    }
}

#[test]
fn indirect_arguments_that_no_kernel_can_read_still_dispatch() {
    use gpu_core::wgpu::{BufferUsages, util::BufferInitDescriptor, util::DeviceExt};
    let gpu = baseline_gpu();
    let raw = gpu.device().create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[3_u32, 2, 1]),
        usage: BufferUsages::INDIRECT,
    });
    let arguments = Buffer::wrap(&gpu, "arguments", &raw).unwrap();
    assert_eq!(census(&gpu, Size::indirect(&arguments, 0)), [48, 48, 6, 48]);
}

#[test]
fn ids_agree_with_each_other_in_three_dimensions() {
    let gpu = baseline_gpu();
    let wgsl = "fn main(thread: Thread, group: Workgroup) {
        let id = thread.global_id;
        let agree = all(id == group.id * vec3u(2u, 3u, 4u) + thread.local_id)
            && all(group.grid == vec3u(3u, 2u, 2u))
            && thread.index == group.index * 24u + thread.local_index;
        cells[id.x + 6u * (id.y + 6u * id.z)] = select(0u, thread.index + 1u, agree);
    }";
    let shader = Shader::new("ids", wgsl).write::<u32>("cells").workgroup_size([2, 3, 4]);
    let cells = words(&gpu, &[0; 288]);
    Kernel::new(&gpu, &shader)
        .unwrap()
        .run(Size::workgroups([3, 2, 2]), &[("cells", &cells)])
        .unwrap();
    let mut indices = contents(&cells);
    indices.sort_unstable();
    assert_eq!(indices, (1..=288).collect::<Vec<_>>());
}

#[test]
fn past_65535_workgroups_the_index_stays_linear() {
    let gpu = baseline_gpu();
    let kernel = append_digit(&gpu);
    let n = 65_535 * 64 + 65;
    let (values, count) = (Buffer::<u32>::new(&gpu, "values", n + 200).unwrap(), words(&gpu, &[n]));
    kernel.run(n, &[("values", &values), ("digit", &1_u32)]).unwrap();
    kernel
        .run(Count::on_gpu(&count, 0, n + 200), &[("values", &values), ("digit", &2_u32)])
        .unwrap();
    let values = contents(&values);
    assert!(values[..n as usize].iter().all(|&value| value == 12));
    assert_eq!(values[n as usize..], [0; 200]);
}

#[test]
fn a_count_is_read_again_after_anything_may_have_changed_it() {
    let gpu = baseline_gpu();
    let (kernel, values, count) = (append_digit(&gpu), words(&gpu, &[0; 12]), words(&gpu, &[1]));
    let live = Count::on_gpu(&count, 0, 12);
    gpu.submit(|batch| {
        kernel.dispatch(batch, live, &[("values", &values), ("digit", &1_u32)])?;
        // The kernel rewrites the very count that sizes it, from 1 to 10.
        kernel.dispatch(batch, live, &[("values", &count), ("digit", &0_u32)])?;
        kernel.dispatch(batch, live, &[("values", &values), ("digit", &2_u32)])?;
        // More different counts than there are records, which must not disturb the first.
        for max in 20..60 {
            let size = Size::workgroups_over([0; 3], Count::on_gpu(&values, 11, max));
            kernel.dispatch(batch, size, &[("values", &values), ("digit", &9_u32)])?;
        }
        kernel.dispatch(batch, live, &[("values", &values), ("digit", &3_u32)])?;
        count.upload(batch, 0, &[2])?;
        kernel.dispatch(batch, live, &[("values", &values), ("digit", &4_u32)])
    })
    .unwrap();
    assert_eq!(contents(&values), [1234, 234, 23, 23, 23, 23, 23, 23, 23, 23, 0, 0]);
}

#[test]
fn impossible_sizes_are_errors() {
    let gpu = baseline_gpu();
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[1; 4]));
    let run = |size: Size<'_>| kernel.run(size, &[("values", &values), ("digit", &1_u32)]);
    assert_error(run(Size::workgroups([65_536, 1, 1])), &["max_compute_workgroups_per_dimension"]);
    assert_error(run(u32::MAX.into()), &["32-bit thread indices"]);
    assert_error(run(Size::tiles(1, 0)), &["tile"]);
    assert_error(run(Count::on_gpu(&values, 4, 1).into()), &["4..5"]);
    assert_error(run(Size::indirect(&values, 2)), &["2..5"]);
    assert_error(run(Size::indirect(&values, 0)), &["indirect arguments", "writes"]);
}

#[test]
fn wrong_arguments_say_what_to_change() {
    let gpu = baseline_gpu();
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[1]));
    let floats = values.cast::<f32>().unwrap();
    assert_error(kernel.run(0, &[("values", &values)]), &["`append`", "`digit`", "u32"]);
    assert_error(
        kernel.run(1, &[("valves", &values), ("digit", &1_u32)]),
        &["no slot `valves`", "values"],
    );
    assert_error(
        kernel.run(1, &[("values", &floats), ("digit", &1_u32)]),
        &["buffer of u32", "of f32"],
    );
    assert_error(
        kernel.run(1, &[("values", &values), ("digit", &1_i32)]),
        &["type u32", "type i32"],
    );
    assert_error(
        kernel.run(1, &[("values", &1_u32), ("digit", &values)]),
        &["`values`", "a buffer"],
    );
    let twice = kernel.run(1, &[("values", &values), ("digit", &1_u32), ("digit", &2_u32)]);
    assert_error(twice, &["`digit`", "more than once"]);

    let shader = Shader::new("copy", "fn main(thread: Thread) { b[0] = a[0]; }");
    let copy = Kernel::new(&gpu, &shader.read::<u32>("a").write::<u32>("b")).unwrap();
    assert_error(copy.run(1, &[("a", &values), ("b", &values)]), &["`a`", "`b`", "bind it once"]);
}
