//! Compaction against a filter, and compact-then-sort against sorting everything.

use gpu_core::{Gpu, Shader, Tier};
use gpu_sort::{Compact, CompactOptions, Order, RadixSort, RadixSortOptions};
use proptest::sample::select;

use crate::inputs::Pattern;
use crate::prefix_sum::scan_sizes;
use crate::{Counted, assert_same, devices, read, runner, upload};

fn compactor(gpu: &Gpu, tier: Tier) -> Compact {
    let key = Shader::new("key", "fn key(index: u32) -> u32 { return source[index]; }")
        .read::<u32>("source");
    Compact::new(gpu, &key, &CompactOptions::default().tier(tier)).unwrap()
}

/// `keys` with about `eighths` of every eight replaced by `invalid`.
fn with_holes(mut keys: Vec<u32>, eighths: u32, invalid: u32) -> Vec<u32> {
    let dice = Pattern::Random.keys(keys.len().try_into().unwrap(), eighths);
    keys.iter_mut()
        .zip(dice)
        .filter(|(_, die)| die >> 29 < eighths)
        .for_each(|(key, _)| *key = invalid);
    keys
}

#[test]
fn valid_keys_are_kept_in_order() {
    for (gpu, tier) in devices() {
        let mut compact = compactor(&gpu, tier);
        assert_eq!(compact.invalid_key(), u32::MAX);
        for (case, count) in (0..).zip(scan_sizes(4096).into_iter().rev()) {
            let invalid = [u32::MAX, 0, 0xff_ffff][case as usize % 3];
            let source = with_holes(Pattern::Extremes.keys(count + 5, case), case * 4 % 9, invalid);
            let (mut keys, mut indices) = (vec![9; source.len()], vec![9; source.len()]);
            let buffers = [&keys, &indices, &source].map(|words| upload(&gpu, words));
            let counted = Counted::new(&gpu, count, case % 2 == 0);
            compact.set_invalid_key(invalid);
            let [gpu_keys, gpu_indices, gpu_source] = &buffers;
            gpu.submit(|batch| {
                compact.compact(
                    batch,
                    gpu_keys,
                    gpu_indices,
                    counted.count(),
                    &[("source", gpu_source)],
                )
            })
            .unwrap();

            let mut kept = 0;
            for (index, &key) in (0..count).zip(&source).filter(|&(_, &key)| key != invalid) {
                (keys[kept], indices[kept]) = (key, index);
                kept += 1;
            }
            assert_eq!(read(compact.count())[0] as usize, kept, "of {count}");
            assert_same(&read(gpu_keys), &keys, ("keys", tier, count));
            assert_same(&read(gpu_indices), &indices, ("indices", tier, count));

            let alone = upload(&gpu, &vec![9; source.len()]);
            gpu.submit(|batch| {
                compact.compact_keys(batch, &alone, counted.count(), &[("source", gpu_source)])
            })
            .unwrap();
            assert_same(&read(&alone), &keys, ("keys alone", tier, count));
        }
    }
}

#[test]
fn compacting_then_sorting_matches_sorting_everything() {
    const INVALID: u32 = 0xff_ffff;
    for (gpu, tier) in devices() {
        let mut compact = compactor(&gpu, tier);
        compact.set_invalid_key(INVALID);
        let sort = RadixSort::new(&gpu, &RadixSortOptions::default().tier(tier)).unwrap();
        let sort = std::cell::RefCell::new(sort);
        let order = Order::ascending().bits(24);
        let test = |(count, pattern, eighths): (u32, Pattern, u32)| {
            let source = pattern.keys(count, count).iter().map(|key| key >> 8).collect();
            let source = with_holes(source, eighths, INVALID);
            let [all_keys, all_indices, mut keys, mut indices] =
                [(); 4].map(|()| upload(&gpu, &source));
            gpu.submit(|batch| {
                let sort = &mut *sort.borrow_mut();
                let kept =
                    compact.compact(batch, &keys, &indices, count, &[("source", &all_keys)])?;
                sort.sort_pairs_swapping(batch, &mut keys, &mut indices, kept, order)?;
                sort.argsort(batch, &all_keys, &all_indices, count, order)
            })
            .unwrap();

            let mut expected: Vec<u32> = (0..count).collect();
            expected.sort_by_key(|&index| source[index as usize]);
            assert_same(&read(&all_indices), &expected, "sorting everything");
            let kept = source.iter().filter(|&&key| key != INVALID).count();
            assert_eq!(read(compact.count())[0] as usize, kept);
            assert_same(&read(&indices)[..kept], &expected[..kept], "indices");
            assert_same(&read(&keys)[..kept], &read(&all_keys)[..kept], "keys");
            Ok(())
        };
        runner(12).run(&(0..30_000_u32, select(&Pattern::ALL), 0..=8_u32), test).unwrap();
    }
}
