//! The paths of the sort that a software adapter would not take by itself.

use test_support::{FutureExt, gpus};

use super::*;
use crate::look_back::{LookBack, faults};

/// Corrupts a tile's inclusive prefix if the stale status that it first overwrote looked ready in this
/// pass. Without this, such a bug shows only when tiles race.
const STRICT_STATUS: &str = "
    var<private> looked_ready: bool;
    var<private> has_stored: bool;
    fn load_status_(index: u32) -> u32 { return atomicLoad(&status_[index]); }
    fn store_status_(index: u32, state: u32) {
        let old = atomicExchange(&status_[index], state + u32(looked_ready));
        // Later stores find the thread's own, and are repeated while it waits for a late tile.
        if !has_stored { looked_ready = (old & PARITY_) == parity_(); }
        has_stored = true;
    }";

/// Keys for each thread, and tiles: with no groups, and with two whole groups and part of a third.
const UNGROUPED: (u32, u32) = (8, 7);
const GROUPED: (u32, u32) = (16, 2 * kernels::GROUP + 11);

/// A sorter whose kernels are built from a recipe that `edit` has changed.
fn sorter_with(
    gpu: &Gpu,
    options: &RadixSortOptions,
    edit: impl FnOnce(&mut Recipe<u32>),
) -> RadixSort {
    let mut sort = RadixSort::new(gpu, options).unwrap();
    let mut recipe = sort.engine.recipe.clone();
    edit(&mut recipe);
    sort.engine = Engine::new(recipe).unwrap();
    sort
}

fn check_with(gpu: &Gpu, look_back: LookBack, (rows, tiles): (u32, u32), widths: &[u32]) {
    let options =
        RadixSortOptions::default().keys_per_thread(rows).tier(Tier::Auto.resolve(gpu).unwrap());
    let mut sort = sorter_with(gpu, &options, |recipe| recipe.look_back = look_back);
    let count = tiles * rows * ranking::RADIX + 5;
    let keys: Vec<u32> = (0..count).map(|i| (i % 9973).wrapping_mul(0x9e37_79b1)).collect();
    for &bits in widths {
        let order = Order::ascending().bits(bits);
        let gpu_keys = Buffer::from_slice(gpu, "keys", &keys).unwrap();
        let indices = Buffer::new(gpu, "indices", count).unwrap();
        gpu.submit(|batch| sort.argsort(batch, &gpu_keys, &indices, count, order)).unwrap();

        let mut expected: Vec<u32> = (0..count).collect();
        expected.sort_by_key(|&index| keys[index as usize] << (32 - bits));
        let status = look_back.status;
        assert!(indices.read(..).block_on().unwrap() == expected, "{bits} bits with {status}");
    }
}

#[test]
fn late_tiles_and_long_searches_give_the_same_order() {
    for gpu in gpus() {
        for look_back in faults::all(LookBack::new(&gpu, ranking::RADIX)) {
            check_with(&gpu, look_back, UNGROUPED, &[32, 13]);
        }
    }
}

#[test]
fn late_tiles_and_late_groups_give_the_same_order() {
    let gpu = test_support::gpu();
    let [lossy, ..] = faults::all(LookBack::new(&gpu, ranking::RADIX));
    check_with(&gpu, lossy, GROUPED, &[32, 13]);
}

#[test]
fn no_status_from_an_earlier_pass_or_sort_looks_ready() {
    let gpu = test_support::gpu();
    let mut look_back = LookBack::new(&gpu, ranking::RADIX);
    look_back.status = STRICT_STATUS;
    check_with(&gpu, look_back, UNGROUPED, &[8, 13, 24, 17, 31, 9]);
}

/// The smallest tile, which a software adapter compiles soonest.
const TILE: u32 = 8 * ranking::RADIX;

fn random(index: u32) -> u32 {
    (0..3).fold(index, |word, _| (word ^ word >> 15).wrapping_add(1).wrapping_mul(0x9e37_79b1))
}

/// Keys whose rows have few equal digits, none, all equal, and a skew towards zero.
const DISTRIBUTIONS: [fn(u32) -> u32; 4] =
    [random, |i| i % 256 * 0x0101_0101, |_| 0x1234_5678, |i| random(i) & random(!i)];

/// Sorts `count` pairs by their low `bits`, descending, and checks them and the pair after them.
fn check_pairs(sort: &mut RadixSort, key: fn(u32) -> u32, count: u32, bits: u32) {
    let gpu = sort.keys.gpu().clone();
    let keys_of = |indices: &[u32]| indices.iter().copied().map(key).collect::<Vec<_>>();
    let mut indices: Vec<u32> = (0..=count).collect();
    let keys = Buffer::from_slice(&gpu, "keys", &keys_of(&indices)).unwrap();
    let values = Buffer::from_slice(&gpu, "values", &indices).unwrap();
    let order = Order::descending().bits(bits);
    gpu.submit(|batch| sort.sort_pairs(batch, &keys, &values, count, order)).unwrap();

    indices[..count as usize].sort_by_cached_key(|&index| !key(index) << (32 - bits));
    assert!(values.read(..).block_on().unwrap() == indices, "{count} values by {bits} bits");
    assert!(keys.read(..).block_on().unwrap() == keys_of(&indices), "{count} keys by {bits} bits");
}

/// A software adapter runs a warp's subgroups one after another, so random keys make it fall back.
#[test]
fn atomic_ranking_and_its_fallback_give_the_same_order() {
    let options = RadixSortOptions::default().keys_per_thread(8).tier(Tier::Portable);
    let mut sort =
        sorter_with(&test_support::gpu(), &options, |recipe| recipe.tries_atomics = true);
    for key in DISTRIBUTIONS {
        for (count, bits) in [(1, 32), (5 * TILE, 32), (7 * TILE + 5, 13)] {
            check_pairs(&mut sort, key, count, bits);
        }
    }
}
