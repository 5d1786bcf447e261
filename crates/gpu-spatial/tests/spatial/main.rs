//! Every search against brute force, at default limits. Every case is seeded, so a failure repeats.

mod geometry;
mod grid;
mod misuse;
mod pairs;
mod searches;
mod tree;

use gpu_spatial::gpu_core::glam::Vec3;
use gpu_spatial::gpu_core::{Buffer, Element};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use test_support::{FutureExt, baseline_gpu};

/// Runs `test` on `cases` values of `strategy`.
fn check<S: Strategy>(cases: u32, strategy: S, test: impl FnMut(S::Value)) {
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 64, ..Config::default() };
    let test = std::cell::RefCell::new(test);
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
        .run(&strategy, |value| {
            test.borrow_mut()(value);
            Ok(())
        })
        .unwrap();
}

fn upload<T: Element>(data: &[T]) -> Buffer<T> {
    Buffer::from_slice(&baseline_gpu(), "data", data).unwrap()
}

fn zeroed<T: Element>(capacity: u32) -> Buffer<T> {
    Buffer::new(&baseline_gpu(), "output", capacity).unwrap()
}

fn read<T: Element>(buffer: &Buffer<T>) -> Vec<T> {
    buffer.read(..).block_on().unwrap()
}

fn len<T>(items: &[T]) -> u32 {
    items.len().try_into().unwrap()
}

/// Points whose coordinates are multiples of 1/4. Their sums and squares are exact, and distances
/// often tie.
fn lattice(quarters: std::ops::RangeInclusive<i16>) -> impl Strategy<Value = Vec3> + Clone {
    [quarters.clone(), quarters.clone(), quarters].prop_map(|v| Vec3::from(v.map(f32::from)) / 4.0)
}

/// A well-mixed word for each index.
fn scrambled(index: u32) -> u32 {
    let mixed = index.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    mixed ^ (mixed >> 13)
}

/// A pseudo-random point for each index, at multiples of 1/4 in a cube of `side` at the origin.
fn scattered(index: u32, side: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| (scrambled(3 * index + axis) % (4 * side)) as f32 / 4.0))
}
