//! The segmented sort against a stable sort of each list.

use std::cell::RefCell;

use gpu_core::{Gpu, Tier};
use gpu_sort::SegmentedSort;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use test_support::{baseline_gpu, gpu};

use crate::inputs::{Pattern, sizes_around};
use crate::orders::{By, Compare};
use crate::{Counted, assert_same, read, runner, subgroup_tier, upload};

const ASCENDING: By = By::All { descending: false };

/// The lists lie between a few elements that belong to none, and the last offset is not in use.
fn check<K: Compare>(
    (gpu, sort): (&Gpu, &mut SegmentedSort<K>),
    lengths: &[u32],
    (pattern, by): (Pattern, By),
    has_values: bool,
) {
    let mut offsets = vec![3];
    for length in lengths.iter().chain(&[5]) {
        offsets.push(offsets[offsets.len() - 1] + length);
    }
    let capacity = offsets[offsets.len() - 1];
    let keys = K::keys(pattern, capacity, capacity);
    let mut order: Vec<u32> = (0..capacity).collect();
    let (gpu_keys, values, gpu_offsets) =
        (upload(gpu, &keys), upload(gpu, &order), upload(gpu, &offsets));
    let lists = Counted::new(gpu, lengths.len().try_into().unwrap(), capacity % 2 == 0);
    gpu.submit(|batch| match has_values {
        true => sort.sort_pairs(batch, &gpu_keys, &values, &gpu_offsets, lists.count(), by.order()),
        false => sort.sort_keys(batch, &gpu_keys, &gpu_offsets, lists.count(), by.order()),
    })
    .unwrap();

    for list in offsets.windows(2).take(lengths.len()) {
        order[list[0] as usize..list[1] as usize]
            .copy_from_slice(&by.argsort(&keys, list[0]..list[1]));
    }
    let sorted: Vec<K> = order.iter().map(|&index| keys[index as usize]).collect();
    assert_same(&K::bits(&read(&gpu_keys)), &K::bits(&sorted), ("keys", pattern, by, lengths));
    if has_values {
        assert_same(&read(&values), &order, ("values", pattern, by, lengths));
    }
}

fn check_random_cases<K: Compare>(gpu: &Gpu, sort: SegmentedSort<K>, has_values: bool) {
    let length =
        prop_oneof![40 => 0..12_u32, 8 => 0..300_u32, 2 => 0..5000_u32, 1 => 0..20_000_u32];
    let sort = RefCell::new(sort);
    let test = |(lengths, pattern, by): (Vec<u32>, _, _)| {
        check((gpu, &mut *sort.borrow_mut()), &lengths, (pattern, by), has_values);
        Ok(())
    };
    runner(16).run(&(vec(length, 0..150), select(&Pattern::ALL), By::any::<K>()), test).unwrap();
}

fn check_tier(gpu: &Gpu, tier: Tier, piece: u32) {
    let mut sort = SegmentedSort::<u32>::new(gpu, tier).unwrap();
    // A short list, a block of rows, a piece, and one and two levels of merging.
    let lengths = sizes_around(&[256, 512, piece, 4 * piece, 16 * piece]);
    for pattern in [Pattern::Random, Pattern::FewDistinct] {
        check((gpu, &mut sort), &lengths, (pattern, ASCENDING), true);
    }
    // No lists, rounds that end with a list, and the lengths that make the most pieces.
    for lengths in [&[][..], &[64; 65], &[256; 9], &[257; 40], &[piece + 1; 5]] {
        check((gpu, &mut sort), lengths, (Pattern::Random, ASCENDING), true);
    }
    check_random_cases(gpu, sort, true);
}

#[test]
fn the_subgroup_tier() {
    check_tier(&gpu(), subgroup_tier(), 4096);
}

#[test]
fn default_limits() {
    check_tier(&baseline_gpu(), Tier::Auto, 2048);
}

#[test]
fn other_keys() {
    let gpu = baseline_gpu();
    check_random_cases(&gpu, SegmentedSort::<f32>::new(&gpu, Tier::Auto).unwrap(), false);
    check_random_cases(&gpu, SegmentedSort::<i64>::new(&gpu, Tier::Auto).unwrap(), true);
}
