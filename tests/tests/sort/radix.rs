//! The radix sort against the CPU's stable sort, keys and values both.

use std::cell::RefCell;

use gpu_core::{Gpu, Tier, wgpu};
use gpu_sort::{Key, RadixSort, RadixSortOptions};
use proptest::prelude::*;
use proptest::sample::select;
use test_support::{baseline_gpu, gpu};

use crate::inputs::{Pattern, sizes_around};
use crate::orders::{By, Compare};
use crate::{Counted, assert_same, devices, read, runner, subgroup_tier, upload};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Keys,
    Pairs,
    Argsort,
}

#[derive(Clone, Copy, Debug)]
struct Case {
    count: u32,
    /// Elements past the count.
    spare: u32,
    pattern: Pattern,
    seed: u32,
    by: By,
    form: Form,
    count_on_gpu: bool,
    swapping: bool,
}

const PLAIN: Case = Case {
    count: 0,
    spare: 3,
    pattern: Pattern::Random,
    seed: 1,
    by: By::All { descending: false },
    form: Form::Pairs,
    count_on_gpu: false,
    swapping: false,
};

fn check<K: Compare>(gpu: &Gpu, sort: &mut RadixSort<K>, case: Case) {
    let Case { count, by, form, .. } = case;
    let keys = K::keys(case.pattern, count + case.spare, case.seed);
    let values = Pattern::Random.keys(count + case.spare, !case.seed);
    let mut gpu_keys = upload(gpu, &keys);
    let mut gpu_values = upload(gpu, &values);
    let counted = Counted::new(gpu, count, case.count_on_gpu);
    let order = by.order();
    gpu.submit(|batch| {
        let (keys, values, count) = (&mut gpu_keys, &mut gpu_values, counted.count());
        match (form, case.swapping) {
            (Form::Keys, false) => sort.sort_keys(batch, keys, count, order),
            (Form::Keys, true) => sort.sort_keys_swapping(batch, keys, count, order),
            (Form::Pairs, false) => sort.sort_pairs(batch, keys, values, count, order),
            (Form::Pairs, true) => sort.sort_pairs_swapping(batch, keys, values, count, order),
            (Form::Argsort, false) => sort.argsort(batch, keys, values, count, order),
            (Form::Argsort, true) => sort.argsort_swapping(batch, keys, values, count, order),
        }
    })
    .unwrap();

    let (mut expected_keys, mut expected_values) = (keys.clone(), values.clone());
    for (at, from) in by.argsort(&keys, 0..count).into_iter().enumerate() {
        expected_keys[at] = keys[from as usize];
        match form {
            Form::Keys => {}
            Form::Pairs => expected_values[at] = values[from as usize],
            Form::Argsort => expected_values[at] = from,
        }
    }
    assert!(gpu_keys.capacity().min(gpu_values.capacity()) >= count + case.spare, "{case:?}");
    let defined = if case.swapping { count } else { count + case.spare } as usize;
    let what = (sort.tier(), sort.keys_per_thread(), case);
    let found_keys = read(&gpu_keys);
    assert_same(
        &K::bits(&found_keys[..defined]),
        &K::bits(&expected_keys[..defined]),
        ("keys", what),
    );
    assert_same(&read(&gpu_values)[..defined], &expected_values[..defined], ("values", what));
}

fn sorter<K: Key>(gpu: &Gpu, tier: Tier, keys_per_thread: u32) -> RadixSort<K> {
    RadixSort::new(gpu, &RadixSortOptions::default().tier(tier).keys_per_thread(keys_per_thread))
        .unwrap()
}

/// Random cases through one sorter, which therefore meets sizes in no particular order.
fn check_random_cases<K: Compare>(
    gpu: &Gpu,
    sort: RadixSort<K>,
    forms: &'static [Form],
    cases: u32,
) {
    let strategy = (
        (prop_oneof![0..300_u32, 0..30_000_u32], 0..5000_u32, select(&Pattern::ALL), any::<u32>()),
        (By::any::<K>(), select(forms), any::<[bool; 2]>()),
    );
    let sort = RefCell::new(sort);
    let test = |((count, spare, pattern, seed), (by, form, flags))| {
        let [count_on_gpu, swapping]: [bool; 2] = flags;
        let case = Case { count, spare, pattern, seed, by, form, count_on_gpu, swapping };
        check(gpu, &mut sort.borrow_mut(), case);
        Ok(())
    };
    runner(cases).run(&strategy, test).unwrap();
}

/// Sizes, patterns and then every option at random, for one way of building the sorter.
fn check_sorter(gpu: &Gpu, tier: Tier, keys_per_thread: u32, forms: &'static [Form]) {
    let mut sort = sorter::<u32>(gpu, tier, keys_per_thread);
    // A row, a warp's part of a tile, a window, tiles, and the tiles of one look back.
    let tile = 256 * keys_per_thread;
    let boundaries = [32, 256, tile / 8, 2048, tile / 2, tile, 2 * tile, 4 * tile];
    for (count, count_on_gpu) in
        sizes_around(&boundaries).into_iter().zip([false, true].into_iter().cycle())
    {
        check(gpu, &mut sort, Case { count, count_on_gpu, seed: count, ..PLAIN });
    }
    for pattern in Pattern::ALL {
        check(gpu, &mut sort, Case { count: 2 * tile + 77, pattern, ..PLAIN });
    }
    check_random_cases(gpu, sort, forms, 48);
}

const ALL_FORMS: &[Form] = &[Form::Keys, Form::Pairs, Form::Argsort];
const WITH_VALUES: &[Form] = &[Form::Pairs, Form::Argsort];

#[test]
fn the_subgroup_tier_with_16_keys_a_thread() {
    check_sorter(&gpu(), subgroup_tier(), 16, ALL_FORMS);
}

#[test]
fn the_subgroup_tier_with_8_keys_a_thread() {
    check_sorter(&gpu(), subgroup_tier(), 8, WITH_VALUES);
}

#[test]
fn the_subgroup_tier_with_32_keys_a_thread() {
    check_sorter(&gpu(), subgroup_tier(), 32, WITH_VALUES);
}

#[test]
fn the_portable_tier_with_32_keys_a_thread() {
    check_random_cases(&gpu(), sorter::<u32>(&gpu(), Tier::Portable, 32), &[Form::Keys], 12);
}

#[test]
fn the_portable_tier_with_16_keys_a_thread() {
    check_sorter(&gpu(), Tier::Portable, 16, WITH_VALUES);
}

#[test]
fn default_limits_with_8_keys_a_thread() {
    check_sorter(&baseline_gpu(), Tier::Auto, 8, ALL_FORMS);
}

#[test]
fn signed_keys() {
    check_random_cases(&gpu(), sorter::<i32>(&gpu(), Tier::Auto, 8), WITH_VALUES, 48);
}

#[test]
fn float_keys_in_total_order() {
    let gpu = baseline_gpu();
    check_random_cases(&gpu, sorter::<f32>(&gpu, Tier::Auto, 8), WITH_VALUES, 64);
}

#[test]
fn keys_of_64_bits() {
    check_random_cases(&gpu(), sorter::<u64>(&gpu(), subgroup_tier(), 16), WITH_VALUES, 48);
    check_random_cases(
        &baseline_gpu(),
        sorter::<i64>(&baseline_gpu(), Tier::Auto, 8),
        ALL_FORMS,
        48,
    );
}

/// Enough tiles that recounting half of them would pass lavapipe's limit on a shader's iterations.
#[test]
fn two_to_the_24_pairs() {
    let gpu = baseline_gpu();
    let by = By::Width { descending: false, bits: 8 };
    check(&gpu, &mut sorter::<u32>(&gpu, Tier::Auto, 8), Case { count: 1 << 24, by, ..PLAIN });
}

#[test]
fn every_width_ignores_the_junk_above_it() {
    let gpu = gpu();
    let mut sort = sorter::<u32>(&gpu, Tier::Auto, 8);
    for bits in 0..=32 {
        let by = By::Width { descending: bits % 3 == 0, bits };
        check(&gpu, &mut sort, Case { count: 3000, by, ..PLAIN });
    }
}

#[test]
fn more_tiles_than_counting_workgroups() {
    for (gpu, tier) in devices() {
        let workgroups = if gpu.info().device_type == wgpu::DeviceType::Cpu { 32 } else { 512 };
        let mut sort = sorter::<u32>(&gpu, tier, 16);
        for count in [workgroups * 4096, workgroups * 4096 + 1] {
            check(&gpu, &mut sort, Case { count, ..PLAIN });
        }
    }
}

#[test]
fn the_default_tile_follows_the_capacity() {
    let gpu = gpu();
    let mut sort = RadixSort::<u32>::new(&gpu, &Default::default()).unwrap();
    let mut sizes = Vec::new();
    for count in [1 << 17, (1 << 17) + 1, 5000] {
        check(&gpu, &mut sort, Case { count, count_on_gpu: true, spare: 0, ..PLAIN });
        sizes.push(sort.keys_per_thread());
    }
    sort.set_pair_capacity(5000).unwrap();
    check(&gpu, &mut sort, Case { count: 5000, ..PLAIN });
    sizes.push(sort.keys_per_thread());
    assert_eq!(sizes, [8, 16, 16, 8]);

    if gpu.info().device_type != wgpu::DeviceType::Cpu {
        // Past the size for 16 keys, and past the tiles that are dispatched directly.
        for (count, form) in [((1 << 21) + 1, Form::Keys), ((1 << 25) + 1, Form::Argsort)] {
            check(&gpu, &mut sort, Case { count, form, count_on_gpu: true, ..PLAIN });
        }
    }
}

#[test]
#[ignore = "needs a hardware GPU with 3 GiB; run it with --include-ignored"]
fn past_two_to_the_27_pairs() {
    let gpu = gpu();
    assert_ne!(gpu.info().device_type, wgpu::DeviceType::Cpu, "this needs a hardware GPU");
    // With 8 keys a thread, these are also more tiles than one row of workgroups holds.
    let case = Case { count: (1 << 27) + 12_345, count_on_gpu: true, ..PLAIN };
    check(&gpu, &mut sorter::<u32>(&gpu, Tier::Auto, 8), case);
}
