//! gpu-core: recorded order, counts on the GPU, the scan, reads and errors.

use anyhow::{Result, ensure};
use gpu_core::{Buffer, Contents, Count, Error, Gpu, Kernel, Shader, WorkgroupScan};

pub(crate) async fn check(gpu: &Gpu) -> Result<()> {
    let wgsl = "fn main(thread: Thread, group: Workgroup) {
        if group.index >= group.count { return; }
        let item = group.index * 256u + scan_rank(thread);
        let scan = scan_exclusive(thread, params.step);
        if item < thread.count { values[item] += scan.prefix; }
    }";
    let shader = Shader::new("ramp", wgsl)
        .workgroup_size([WorkgroupScan::THREADS])
        .slot("scan", WorkgroupScan::default())
        .write::<u32>("values")
        .param::<u32>("step");
    let ramp = Kernel::new(gpu, &shader)?;
    let mut values = Buffer::from_slice(gpu, "values", &[7_u32; 300])?;
    let count = Buffer::<u32>::new(gpu, "count", 1)?;
    gpu.submit(|batch| {
        ramp.dispatch(batch, 300, &[("values", &values), ("step", &1_u32)])?;
        values.set_capacity(600, Contents::Keep(batch))?;
        count.upload(batch, 0, &[500])?;
        ramp.dispatch(
            batch,
            Count::on_gpu(&count, 0, 600),
            &[("values", &values), ("step", &10_u32)],
        )
    })?;
    let expected =
        |i: u32| u32::from(i < 300) * (7 + i % 256) + u32::from(i < 500) * 10 * (i % 256);
    // The second read reuses the first one's staging buffer.
    for _ in 0..2 {
        ensure!(values.read(..).await?.into_iter().eq((0..600).map(expected)), "the ramps differ");
    }

    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let read = values.record_read(&mut gpu.batch(&mut encoder), ..)?;
    drop(encoder);
    ensure!(
        matches!(read.wait().await, Err(Error::Dropped { .. })),
        "a dropped read went unnoticed"
    );

    let bad = Kernel::new(gpu, &Shader::new("bad", "fn main(thread: Thread) {\n oops(); }"));
    ensure!(matches!(bad, Err(Error::Wgsl { line: 2, .. })), "bad WGSL gave {bad:?}");
    Ok(gpu.idle().await?)
}
