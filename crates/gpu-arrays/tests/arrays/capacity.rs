//! Sizes, memory, and what a frame loop does to arrays.

use gpu_arrays::{ComputeWriter, Contents, FragmentWriter, Reader, Storage, WriteRange};
use test_support::{assert_error, fresh_gpu};

use crate::*;

#[test]
fn one_channel_outgrows_a_storage_binding_at_default_limits() {
    let gpu = baseline_gpu();
    let count = (1 << 23) + 12_345;
    let wide = [Bundle::new("wide").channel("value", Format::Uint32x4)];
    let mut arrays = Arrays::new(&gpu, "large", &wide, count, Storage).unwrap();
    assert!(u64::from(count) * 16 > gpu.limits().max_storage_buffer_binding_size);
    let fill = ComputeWriter::new(
        &gpu,
        &wide,
        &texels("vec4u(index, ~index, 1u, 2u)"),
        &Default::default(),
    )
    .unwrap();
    let shader = texels("large_load_value(index * 1000u).x").slot("large", Reader::new(&wide[0]));
    let sample = ComputeWriter::new(&gpu, &[words()], &shader, &Default::default()).unwrap();
    let mut samples = Arrays::new(&gpu, "samples", &[words()], count / 1000 + 1, Storage).unwrap();
    gpu.submit(|batch| {
        arrays.write(batch, &fill, WriteRange::new(0, count - 1), &[])?;
        arrays.upload(batch, "wide.value", count - 1, &[count - 1, !(count - 1), 1, 2])?;
        samples.write(batch, &sample, WriteRange::new(0, samples.capacity()), &[("large", &arrays)])
    })
    .unwrap();
    assert!(values(&samples).into_iter().eq((0..count).step_by(1000)));
    let all = arrays.read::<[u32; 4]>("wide.value", ..).block_on().unwrap();
    assert!(all.into_iter().eq((0..count).map(|index| [index, !index, 1, 2])));
}

#[test]
fn textures_are_little_larger_than_their_elements() {
    let (gpu, bytes) = (baseline_gpu(), [bundle_of(Packing::One, &[Format::Uint8])]);
    for capacity in [0, 1, 10, 1000, 8193, 65_537, 1_000_000, (1 << 23) + 1, 10_000_000] {
        let held = Arrays::new(&gpu, "bytes", &bytes, capacity, Plain).unwrap().byte_len();
        let spare = if capacity <= 1000 { ROW } else { capacity.min(1 << 16).max(capacity / 16) };
        assert!(
            (capacity.into()..=(capacity + spare).into()).contains(&held),
            "{capacity}: {held}"
        );
    }
}

#[test]
fn growth_doubles_up_to_the_limit_and_a_refusal_loses_nothing() {
    let gpu = small_gpu();
    let most = Arrays::max_capacity(&gpu, &[words()]);
    assert_eq!(most, LAYER * gpu.limits().max_texture_array_layers);
    let mut arrays = words_from(&gpu, &[1, 2, 3], Plain);
    for (asked, given) in [(2, 3), (4, 6), (100, 100), (most - 9, most - 9), (most - 8, most)] {
        gpu.submit(|batch| arrays.ensure_capacity(asked, Contents::Keep(batch))).unwrap();
        assert_eq!(arrays.capacity(), given);
    }
    let too_many = arrays.ensure_capacity(most + 1, Contents::Discard);
    assert_error(
        too_many,
        &["capacity of arrays `words`", "max_texture_array_layers", &most.to_string()],
    );
    assert_eq!(values(&arrays), [1, 2, 3]);
    gpu.submit(|batch| arrays.upload(batch, "words.value", most - 1, &[7_u32])).unwrap();
    assert_eq!(values(&arrays).last(), Some(&7));
}

#[test]
fn growth_in_a_dropped_encoder_is_reported_until_the_contents_are_discarded() {
    let gpu = baseline_gpu();
    let mut arrays = words_from(&gpu, &[1, 2, 3], Plain);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    arrays.ensure_capacity(50, Contents::Keep(&mut gpu.batch(&mut encoder))).unwrap();
    drop(encoder);
    let dropped = &["arrays `words`", "dropped"];
    assert_error(arrays.read::<u32>("words.value", ..).block_on(), dropped);
    assert_error(gpu.submit(|batch| arrays.ensure_capacity(1, Contents::Keep(batch))), dropped);
    let shader = texels("input_load_value(index)").slot("input", Reader::new(&words()));
    let copy = FragmentWriter::new(&gpu, &[words()], &shader).unwrap();
    let (mut other, one) = (words_from(&gpu, &[0], Plain), WriteRange::new(0, 1));
    assert_error(
        gpu.submit(|batch| other.write(batch, &copy, one, &[("input", &arrays)])),
        dropped,
    );

    arrays.ensure_capacity(1, Contents::Discard).unwrap();
    gpu.submit(|batch| arrays.upload(batch, "words.value", 0, &[4_u32])).unwrap();
    assert_eq!(values(&arrays), [4]);
}

#[test]
fn a_steady_frame_creates_nothing_and_dropped_arrays_leave_the_cache() {
    let gpu = fresh_gpu(true);
    let keys = [Bundle::packed("words", Packing::Four).channel("value", Format::Uint32)];
    let shader = texels("old_load_texel_value(index / 4u) + 1u").slot("old", Reader::new(&keys[0]));
    let compute = ComputeWriter::new(&gpu, &keys, &shader, &Default::default()).unwrap();
    let fragment = FragmentWriter::new(&gpu, &keys, &shader).unwrap();
    let [mut a, mut b] =
        ["a", "b"].map(|label| Arrays::new(&gpu, label, &keys, 5000, Storage).unwrap());
    let mut frame = || {
        let read = gpu.submit(|batch| {
            a.upload(batch, "words.value", 1, &[10_u32; 4999])?;
            b.write(batch, &compute, WriteRange::new(0, 5000), &[("old", &a)])?;
            a.write(batch, &fragment, WriteRange::new(0, 5000), &[("old", &b)])?;
            b.copy_from(batch, 0, &a, 1..)?;
            a.swap(&mut b)?;
            a.record_read::<u32>(batch, "words.value", ..4999)
        });
        assert_eq!(read.unwrap().wait().block_on().unwrap(), [12; 4999]);
        gpu.idle().block_on().unwrap();
    };
    (0..4).for_each(|_| frame());
    let warm = gpu.statistics();
    (0..6).for_each(|_| frame());
    assert_eq!(gpu.statistics(), warm);
    drop((a, b));
    assert_eq!(gpu.statistics().bind_groups, 0);
}

#[test]
fn public_types_can_cross_threads() {
    fn check<T: Send + Sync>(_: Option<T>) {}
    check(None::<(Arrays<bool>, ComputeWriter, FragmentWriter)>);
    let arrays = words_from(&baseline_gpu(), &[1, 2], Storage);
    assert_eq!(std::thread::spawn(move || values(&arrays)).join().unwrap(), [1, 2]);
}
