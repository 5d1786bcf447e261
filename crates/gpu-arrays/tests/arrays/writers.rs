//! The compute and fragment writers, against a known pattern and each other.

use gpu_arrays::gpu_core::Split;
use gpu_arrays::{ComputeWriter, ComputeWriterOptions, FragmentWriter};
use gpu_arrays::{Storage, Write, WriteRange, Writer};
use half::f16;
use proptest::prelude::*;

use crate::model::{capacities, elements, fit};
use crate::numbers::{Number, assert_pattern, decode, pattern_wgsl};
use crate::*;

fn pattern(bundle: &Bundle) -> Shader {
    let texel = |channel| pattern_wgsl(channel, bundle.packing().elements());
    texels(&bundle.channels().iter().map(texel).collect::<Vec<_>>().join(", "))
}

/// lavapipe takes the f16 texels around a draw through f32 and back, which sets a NaN's quiet bit.
fn noise_with_quiet_nans(bundle: &Bundle, count: u32, seed: u64) -> Vec<Vec<u8>> {
    let mut columns = noise(bundle, count, seed);
    for (channel, bytes) in bundle.channels().iter().zip(&mut columns) {
        if Number::of(channel.format()) == Number::Half {
            let halves = bytes.as_chunks_mut().0.iter_mut();
            halves.filter(|half| f16::from_le_bytes(**half).is_nan()).for_each(|nan| nan[1] |= 2);
        }
    }
    columns
}

/// Writes random ranges over noise with each of `writers`. Inside the range they must match the
/// pattern and each other, and outside it nothing may change.
fn check_writers(bundle: &Bundle, writers: &[&dyn Writer<Storage>]) {
    let (gpu, packing) = (small_gpu(), bundle.packing());
    let case = (capacities(packing), elements(packing), elements(packing), 0..u32::MAX - (1 << 24));
    let result = runner(6).run(&case, |(capacity, at, count, first)| {
        let boundary = |element| element - element % packing.elements();
        let range = fit(at, count, capacity);
        let end = if range.end == capacity { capacity } else { boundary(range.end) };
        let at = boundary(range.start);
        let before = noise_with_quiet_nans(bundle, capacity, first.into());
        let mut results = Vec::new();
        for &writer in writers {
            let mut arrays = from_bytes(&gpu, bundle, &before, Storage);
            let range = WriteRange::new(at, end - at).first(first);
            gpu.submit(|batch| arrays.write(batch, writer, range, &[]))?;
            results.push(all_bytes(&arrays));
        }
        for (n, channel) in bundle.channels().iter().enumerate() {
            let format = channel.format();
            let [at, end] = [at, end].map(|element| (element * format.size()) as usize);
            let first_writer = decode(format, &results[0][n][at..end]);
            for after in results.iter().map(|result| &result[n]) {
                assert_same(channel, &after[..at], &before[n][..at]);
                assert_same(channel, &after[end..], &before[n][end..]);
                assert_pattern(format, &after[at..end], first);
                let number = Number::of(format);
                for (a, b) in decode(format, &after[at..end]).iter().zip(&first_writer) {
                    prop_assert!((a - b).abs() <= number.step(*b), "{format:?}: {a} and {b}");
                }
                if number.step(1.0) == 0.0 {
                    assert_same(channel, after, &results[0][n]);
                }
            }
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn both_writers_give_the_same_texels_and_touch_nothing_else() {
    for packing in PACKINGS {
        for formats in formats(packing, |c| c.is_storable() && c.is_renderable()).chunks(2) {
            let outputs = [bundle_of(packing, formats)];
            let compute = ComputeWriter::new(
                &small_gpu(),
                &outputs,
                &pattern(&outputs[0]),
                &Default::default(),
            );
            let fragment = FragmentWriter::new(&small_gpu(), &outputs, &pattern(&outputs[0]));
            check_writers(&outputs[0], &[&compute.unwrap(), &fragment.unwrap()]);
        }
    }
}

#[test]
fn each_writer_writes_the_formats_that_the_other_cannot() {
    for packing in PACKINGS {
        for formats in formats(packing, |c| !c.is_storable() && c.is_renderable()).chunks(4) {
            let outputs = [bundle_of(packing, formats)];
            let fragment = FragmentWriter::new(&small_gpu(), &outputs, &pattern(&outputs[0]));
            check_writers(&outputs[0], &[&fragment.unwrap()]);
        }
        let outputs =
            [bundle_of(packing, &formats(packing, |c| c.is_storable() && !c.is_renderable()))];
        let compute =
            ComputeWriter::new(&small_gpu(), &outputs, &pattern(&outputs[0]), &Default::default());
        check_writers(&outputs[0], &[&compute.unwrap()]);
    }
}

#[test]
fn a_compute_writer_has_no_limit_on_bytes() {
    let wide =
        ["a", "b", "c", "d"].map(|name| bundle_of(Packing::One, &[Format::Uint32x4]).renamed(name));
    let gpu = baseline_gpu();
    let shader = texels("vec4u(index), vec4u(1u), vec4u(2u), vec4u(index + 3u)");
    let writer = ComputeWriter::new(&gpu, &wide, &shader, &Default::default()).unwrap();
    let mut arrays = Arrays::new(&gpu, "wide", &wide, 2, Storage).unwrap();
    gpu.submit(|batch| arrays.write(batch, &writer, WriteRange::new(1, 1), &[])).unwrap();
    assert_eq!(arrays.read::<[u32; 4]>("d.Uint32x4", ..).block_on().unwrap(), [[0; 4], [4; 4]]);
}

#[test]
fn a_batch_mixes_both_kinds_in_order_and_raises_the_count() {
    for gpu in test_support::gpus() {
        let shader = texels("params.base + index").param::<u32>("base");
        let compute = ComputeWriter::new(&gpu, &[words()], &shader, &Default::default()).unwrap();
        let fragment = FragmentWriter::new(&gpu, &[words()], &shader).unwrap();
        let mut arrays = Arrays::new(&gpu, "mixed", &[words()], 20, Storage).unwrap();
        let writes = [
            Write::new(&compute, WriteRange::new(0, 4), &[("base", &100_u32)]),
            Write::new(&fragment, WriteRange::new(3, 2).first(0), &[("base", &200_u32)]),
            Write::new(&fragment, WriteRange::new(7, 1), &[("base", &300_u32)]),
            Write::new(&compute, WriteRange::new(4, 1).first(9), &[("base", &400_u32)]),
            Write::new(&compute, WriteRange::new(15, 0), &[("base", &500_u32)]),
            Write::new(&fragment, WriteRange::new(20, 0), &[("base", &600_u32)]),
        ];
        gpu.submit(|batch| arrays.write_many(batch, &writes)).unwrap();
        assert_eq!(values(&arrays), [100, 101, 102, 200, 409, 0, 0, 307]);
    }
}

#[test]
fn a_packed_range_that_reaches_the_count_zeroes_the_rest_of_its_texel() {
    let (gpu, outputs) =
        (baseline_gpu(), [Bundle::packed("words", Packing::Four).channel("value", Format::Uint32)]);
    let shader = texels("index + vec4u(0u, 1u, 2u, 3u)");
    let compute = ComputeWriter::new(&gpu, &outputs, &shader, &Default::default()).unwrap();
    let fragment = FragmentWriter::new(&gpu, &outputs, &shader).unwrap();
    for writer in [&compute as &dyn Writer<Storage>, &fragment] {
        let column = Column::new("words.value", &[9_u32; 10]);
        let mut arrays = Arrays::from_columns(&gpu, "keys", &outputs, &[column], Storage).unwrap();
        arrays.set_count(6).unwrap();
        let range = WriteRange::new(0, 6).first(1);
        gpu.submit(|batch| arrays.write(batch, writer, range, &[])).unwrap();
        let all = arrays.read::<u32>("words.value", ..10).block_on().unwrap();
        assert_eq!((arrays.count(), all), (6, vec![1, 2, 3, 4, 5, 6, 0, 0, 9, 9]));
    }
}

#[test]
fn a_compute_writer_exposes_a_kernel_with_its_label_and_workgroup_size() {
    let (gpu, outputs) = (baseline_gpu(), [words().channel("more", Format::Float32)]);
    let shader = texels("index, 0.0");
    let plain = ComputeWriter::new(&gpu, &outputs, &shader, &Default::default()).unwrap();
    assert_eq!(plain.kernel().label(), "write words.value, words.more");
    assert_eq!(plain.kernel().workgroup_size(), [64, 1, 1]);

    let options = ComputeWriterOptions::default().workgroup_size(7).label("count\n// up");
    let own = ComputeWriter::new(&gpu, &outputs, &shader, &options).unwrap();
    assert_eq!((own.kernel().label(), own.kernel().workgroup_size()), ("count\n// up", [7, 1, 1]));
    let mut arrays = Arrays::new(&gpu, "counts", &outputs, 30, Storage).unwrap();
    gpu.submit(|batch| arrays.write(batch, &own, WriteRange::new(0, 20), &[])).unwrap();
    assert_eq!(values(&arrays), (0..20).collect::<Vec<_>>());
}

#[test]
fn a_range_across_layers_is_one_dispatch() {
    let gpu = test_support::gpu();
    let count = 200_001;
    let mut arrays = Arrays::new(&gpu, "tall", &[words()], count, Storage).unwrap();
    assert!(arrays.raw("words.value").unwrap().depth_or_array_layers() > 1);
    let writer =
        ComputeWriter::new(&gpu, &[words()], &texels("index"), &Default::default()).unwrap();
    let write = |batch: &mut gpu_arrays::gpu_core::Batch<'_>| {
        batch.time(Split::Kernels, |batch| {
            arrays.write(batch, &writer, WriteRange::new(0, count), &[])
        })
    };
    assert_eq!(gpu.submit(write).unwrap().wait().block_on().unwrap().spans().len(), 1);
    assert!(values(&arrays).into_iter().eq(0..count));
}

#[test]
fn arrays_of_a_kind_chosen_at_run_time_can_be_narrowed() {
    let gpu = baseline_gpu();
    let writer = ComputeWriter::new(&gpu, &[words()], &texels("7u"), &Default::default()).unwrap();
    let (mut with, mut without) = (words_from(&gpu, &[1], true), words_from(&gpu, &[2], false));
    assert!(without.as_storage().is_none() && without.as_storage_mut().is_none());
    let narrowed = with.as_storage_mut().unwrap();
    gpu.submit(|batch| narrowed.write(batch, &writer, WriteRange::new(0, 1), &[])).unwrap();
    assert_eq!(values(with.as_storage().unwrap()), [7]);
    assert!(with.into_storage().unwrap().into_dynamic().has_storage());
    assert_eq!(values(&without.into_storage().unwrap_err()), [2]);
}
