//! This crate's own checks.

use super::{Check, expect, expect_equal, scrambled};
use crate::{Buffer, Contents, Count, Error, Gpu, Kernel, Result, Shader, WorkgroupScan};

pub(crate) const CHECKS: &[Check] = &[
    Check::new("order and counts", |gpu| Box::pin(order_and_counts(gpu))),
    Check::new("workgroup scan", |gpu| Box::pin(scan(gpu))),
];

/// Dispatches, growth and an upload in one batch, the last dispatch sized on the GPU.
async fn order_and_counts(gpu: &Gpu) -> Result<()> {
    let wgsl = "fn main(thread: Thread) {
        if thread.index < thread.count {
            values[thread.index] = values[thread.index] * 10u + params.digit;
        }
    }";
    let shader = Shader::new("append a digit", wgsl).write::<u32>("values").param::<u32>("digit");
    let append = Kernel::new(gpu, &shader)?;
    let mut values = Buffer::from_slice(gpu, "values", &[7_u32; 300])?;
    let count = Buffer::<u32>::new(gpu, "count", 1)?;
    gpu.submit(|batch| {
        append.dispatch(batch, 300, &[("values", &values), ("digit", &1_u32)])?;
        values.set_capacity(600, Contents::Keep(batch))?;
        count.upload(batch, 0, &[500])?;
        let count = Count::on_gpu(&count, 0, 600);
        append.dispatch(batch, count, &[("values", &values), ("digit", &2_u32)])
    })?;
    let known = [&[712; 300][..], &[2; 200], &[0; 100]].concat();
    // The second read reuses the first one's staging buffer.
    for _ in 0..2 {
        expect_equal("the values", &values.read(..).await?, &known)?;
    }

    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let read = values.record_read(&mut gpu.batch(&mut encoder), ..)?;
    drop(encoder);
    let noticed = matches!(read.wait().await, Err(Error::Dropped { .. }));
    expect(noticed, || "a read that was never submitted did not fail".into())
}

async fn scan(gpu: &Gpu) -> Result<()> {
    const GROUPS: u32 = 64;
    let wgsl = "fn main(thread: Thread, group: Workgroup) {
        let item = group.index * 256u + scan_rank(thread);
        let scan = scan_exclusive(thread, values[item]);
        sums[item] = vec2u(scan.prefix, scan.total);
    }";
    let shader = Shader::new("scan", wgsl)
        .workgroup_size([WorkgroupScan::THREADS])
        .slot("scan", WorkgroupScan::default())
        .read::<u32>("values")
        .write::<glam::UVec2>("sums");
    let words: Vec<u32> = (0..GROUPS * WorkgroupScan::THREADS).map(scrambled).collect();
    let values = Buffer::from_slice(gpu, "values", &words)?;
    let sums = Buffer::<glam::UVec2>::new(gpu, "sums", values.capacity())?;
    Kernel::new(gpu, &shader)?.run(values.capacity(), &[("values", &values), ("sums", &sums)])?;

    let mut known = Vec::new();
    for group in words.chunks(WorkgroupScan::THREADS as usize) {
        let (mut prefix, total) = (0, group.iter().copied().fold(0, u32::wrapping_add));
        for &word in group {
            known.push(glam::UVec2::new(prefix, total));
            prefix = word.wrapping_add(prefix);
        }
    }
    expect_equal("the prefixes and totals", &sums.read(..).await?, &known)
}
