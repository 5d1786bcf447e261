//! The sorter on its own.

use splats::gpu_arrays::{Arrays, Bundle, Column, Format, Plain};
use splats::gpu_core::Gpu;
use splats::{SortBits, Sorter, bundles};
use test_support::{assert_error, block_on, gpu, gpus};

use crate::frames::Random;

fn arrays(gpu: &Gpu, depths: &[f32]) -> Arrays {
    let bundles = [Bundle::new("sprites").channel("tint", Format::Unorm8x4), bundles::sort_keys()];
    Arrays::from_columns(gpu, "sprites", &bundles, &[Column::new("sort_keys.depth", depths)], Plain)
        .unwrap()
}

fn sorted(sorter: &mut Sorter, arrays: &Arrays, count: u32, bits: SortBits) -> Vec<u32> {
    arrays.gpu().submit(|batch| sorter.sort(batch, arrays, count, bits)).unwrap();
    let visible = block_on(sorter.read_count()).unwrap();
    assert_eq!(
        block_on(sorter.draw_arguments().read(..)).unwrap(),
        [6144, visible.div_ceil(1024), 0, 0, 0]
    );
    block_on(sorter.indices().read(..visible)).unwrap()
}

#[test]
fn visible_splats_come_back_to_front_at_each_width() {
    let mut random = Random(3);
    let hidden = [0.0, -0.0, -2.0, f32::INFINITY, f32::NAN];
    let depth = |index: usize| match index % 1000 {
        1 => 1e9,
        2 | 3 => 4.0,
        _ if index.is_multiple_of(4) => hidden[index % 5],
        _ => random.within(-5.0..5.0).exp(),
    };
    let depths: Vec<_> = (0..9000).map(depth).collect();
    for gpu in gpus() {
        let (arrays, mut sorter) = (arrays(&gpu, &depths), Sorter::new(&gpu).unwrap());
        for (bits, mantissa) in
            [(SortBits::TwentyFour, 18), (SortBits::Sixteen, 10), (SortBits::ThirtyTwo, 23)]
        {
            for count in [0, 1, 2, 1366, 1367, 9000, 100] {
                let depth = |index: &u32| depths[*index as usize];
                let mut expected: Vec<_> =
                    (0..count).filter(|i| depth(i) > 0.0 && depth(i).is_finite()).collect();
                expected.sort_by_key(|index| {
                    std::cmp::Reverse(depth(index).to_bits() >> (23 - mantissa))
                });
                assert_eq!(
                    sorted(&mut sorter, &arrays, count, bits),
                    expected,
                    "{bits:?}, {count}"
                );
            }
        }
    }
}

#[test]
fn depths_outside_the_range_of_short_keys_go_to_the_ends() {
    let (arrays, mut sorter) =
        (arrays(&gpu(), &[1e-30, 1.0, f32::MAX, 2.0]), Sorter::new(&gpu()).unwrap());
    assert_eq!(sorted(&mut sorter, &arrays, 4, SortBits::default()), [2, 3, 1, 0]);
}

#[test]
fn three_passes_end_in_a_swap() {
    let (arrays, mut sorter) = (arrays(&gpu(), &[1.0, 2.0]), Sorter::new(&gpu()).unwrap());
    sorter.set_capacity(2).unwrap();
    let before = sorter.indices().raw().clone();
    assert_eq!(sorted(&mut sorter, &arrays, 2, SortBits::TwentyFour), [1, 0]);
    assert_ne!(&before, sorter.indices().raw());
}

#[test]
fn a_long_count_and_missing_keys_are_refused() {
    let gpu = gpu();
    let (short, mut sorter) = (arrays(&gpu, &[1.0; 3]), Sorter::new(&gpu).unwrap());
    let keyless = Arrays::new(&gpu, "keyless", &[bundles::splats()], 3, Plain).unwrap();
    assert_error(
        gpu.submit(|batch| sorter.sort(batch, &short, 4, SortBits::default())),
        &["0..4", "sprites"],
    );
    assert_error(
        gpu.submit(|batch| sorter.sort(batch, &keyless, 0, SortBits::default())),
        &["sort_keys"],
    );
}
