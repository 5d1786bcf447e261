//! lampshade's sorts, on the same device and input.

use anyhow::Result;
use gpu_core::{Batch, Buffer, Error, wgpu};
use lampshade::{KeyValueSoaSorter, Sorter};
use resident_benches::Suite;

use crate::input::Input;

/// `sort-pairs` or `sort-keys`, each on the path that lampshade picks for this adapter.
pub(crate) fn time(suite: &mut Suite, case: &str, input: &Input) -> Result<()> {
    let Input { gpu, keys, values, .. } = input;
    let (device, queue, size) = (gpu.device(), gpu.queue(), input.size());
    if case == "sort-keys" {
        let mut sorter = Sorter::new_for_adapter(device, queue, gpu.info());
        let output = Buffer::new(gpu, "sorted", size)?;
        return check_and_time(suite, case, input, (&output, None), |encoder| {
            sorter.record_sort(encoder, keys.raw(), output.raw(), size)
        });
    }
    let mut sorter = KeyValueSoaSorter::new(device, queue);
    if !sorter.is_accelerated() {
        println!("lampshade has no fast path for this adapter");
    }
    check_and_time(suite, case, input, (keys, Some(values)), |encoder| {
        sorter.record_sort(encoder, keys.raw(), values.raw(), size)
    })
}

fn check_and_time(
    suite: &mut Suite,
    case: &str,
    input: &Input,
    (keys, values): (&Buffer<u32>, Option<&Buffer<u32>>),
    mut record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<(), lampshade::Error>,
) -> Result<()> {
    let mut work = |batch: &mut Batch<'_>| {
        record(batch.encoder()).map_err(|error| Error::invalid("lampshade", error))
    };
    input.gpu.submit(|batch| input.restore(batch).and_then(|()| work(batch)))?;
    input.check(keys, values, input.size(), 32)?;
    let id = (case, input.size().into(), "lampshade");
    suite.time_gpu(id, &input.gpu, |batch| input.restore(batch), work).map(drop)
}
