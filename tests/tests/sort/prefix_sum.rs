//! Prefix sums against a running total.

use gpu_core::Gpu;
use gpu_sort::{PrefixSum, PrefixSumOptions};
use proptest::prelude::*;

use crate::inputs::{Pattern, sizes_around};
use crate::{Counted, assert_same, devices, read, runner, upload};

/// Either side of a word of flags, a row, a tile, and the tiles that one look back reaches.
pub(crate) fn scan_sizes(tile: u32) -> Vec<u32> {
    sizes_around(&[32, 256, tile, 2 * tile, 65 * tile])
}

fn check(gpu: &Gpu, sum: &PrefixSum, count: u32, options: [bool; 3]) {
    let [inclusive, in_place, count_on_gpu] = options;
    // Random words overflow at once, so every case also shows that sums wrap around.
    let amounts = Pattern::Random.keys(count + 5, count);
    let mut expected = if in_place { amounts.clone() } else { vec![9; amounts.len()] };
    let (input, other) = (upload(gpu, &amounts), upload(gpu, &expected));
    let output = if in_place { &input } else { &other };
    let counted = Counted::new(gpu, count, count_on_gpu);
    let scan = if inclusive { PrefixSum::inclusive } else { PrefixSum::exclusive };
    gpu.submit(|batch| scan(sum, batch, &input, output, counted.count())).unwrap();

    let mut total = 0_u32;
    for (expected, &amount) in expected.iter_mut().zip(&amounts[..count as usize]) {
        let before = total;
        total = total.wrapping_add(amount);
        *expected = if inclusive { total } else { before };
    }
    assert_same(&read(output), &expected, (count, options));
    assert_eq!(read(sum.total()), [total], "the total of {count} with {options:?}");
}

#[test]
fn sums_match_at_every_boundary_and_at_random() {
    for ((gpu, tier), tile) in devices().into_iter().zip([5376, 3584]) {
        let sum = PrefixSum::new(&gpu, &PrefixSumOptions::default().tier(tier)).unwrap();
        for (case, count) in scan_sizes(tile).into_iter().rev().enumerate() {
            check(&gpu, &sum, count, [1, 2, 4].map(|bit| case & bit != 0));
        }
        let test = |(count, options)| {
            check(&gpu, &sum, count, options);
            Ok(())
        };
        runner(24).run(&(0..300_000_u32, any::<[bool; 3]>()), test).unwrap();
    }
}
