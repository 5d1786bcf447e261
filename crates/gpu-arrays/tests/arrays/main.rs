//! gpu-arrays, used as a caller would.

mod capacity;
mod errors;
mod model;
mod numbers;
mod readers;
mod stores;
mod writers;

use gpu_arrays::gpu_core::{Gpu, Shader, wgpu};
use gpu_arrays::{Arrays, Bundle, Channel, Column, Format, Kind, Packing, Plain};
use proptest::test_runner::{Config, TestRunner};
use test_support::{FutureExt, SharedGpu, baseline_gpu};

const PACKINGS: [Packing; 3] = [Packing::One, Packing::Two, Packing::Four];

/// The width and height of a layer on [`small_gpu`].
const SIDE: u32 = 128;
/// The texels in a row, a strip and a layer on that device. Ranges are split at these boundaries.
const ROW: u32 = 16;
const STRIP: u32 = ROW * SIDE;
const LAYER: u32 = SIDE * SIDE;

/// A device with small textures, so that small arrays have several layers.
fn small_gpu() -> Gpu {
    static GPU: SharedGpu = SharedGpu::new(|| {
        test_support::gpu_with_limits(wgpu::Limits {
            max_texture_dimension_2d: SIDE,
            max_texture_array_layers: 8,
            ..Default::default()
        })
    });
    GPU.get()
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    })
}

fn words() -> Bundle {
    Bundle::new("words").channel("value", Format::Uint32)
}

fn words_from<K: Kind>(gpu: &Gpu, values: &[u32], kind: K) -> Arrays<K> {
    Arrays::from_columns(gpu, "words", &[words()], &[Column::new("words.value", values)], kind)
        .unwrap()
}

fn values(arrays: &Arrays<impl Kind>) -> Vec<u32> {
    arrays.read("words.value", ..).block_on().unwrap()
}

/// A writer's shader that returns `Texels(expression)`.
fn texels(expression: &str) -> Shader {
    Shader::new(
        "test",
        format!("fn texels(index: u32) -> Texels {{ return Texels({expression}); }}"),
    )
}

/// The bundle `all`, with a channel for each of `formats`.
fn bundle_of(packing: Packing, formats: &[Format]) -> Bundle {
    let add = |bundle: Bundle, &format| bundle.channel(&format!("{format:?}"), format);
    formats.iter().fold(Bundle::packed("all", packing), add)
}

/// Every format that `packing` allows and that `wanted` accepts.
fn formats(packing: Packing, wanted: impl Fn(&Channel) -> bool) -> Vec<Format> {
    let fits = Format::ALL.iter().filter(|format| format.components() * packing.elements() <= 4);
    fits.copied().filter(|&format| wanted(&bundle_of(packing, &[format]).channels()[0])).collect()
}

fn path(channel: &Channel) -> String {
    format!("all.{}", channel.name())
}

/// The bytes of every channel of the bundle `all`, up to the capacity.
fn all_bytes(arrays: &Arrays<impl Kind>) -> Vec<Vec<u8>> {
    let channels = arrays.bundles()[0].channels().iter();
    let reads: Vec<_> = (arrays.gpu())
        .submit(|batch| {
            channels.map(|c| arrays.record_read(batch, &path(c), ..arrays.capacity())).collect()
        })
        .unwrap();
    reads.into_iter().map(|read| read.wait().block_on().unwrap()).collect()
}

fn from_bytes<K: Kind>(gpu: &Gpu, bundle: &Bundle, bytes: &[Vec<u8>], kind: K) -> Arrays<K> {
    let paths: Vec<_> = bundle.channels().iter().map(path).collect();
    let columns: Vec<_> = paths.iter().zip(bytes).map(|(p, bytes)| Column::new(p, bytes)).collect();
    Arrays::from_columns(gpu, "test", std::slice::from_ref(bundle), &columns, kind).unwrap()
}

/// `count` elements of noise for every channel.
fn noise(bundle: &Bundle, count: u32, mut seed: u64) -> Vec<Vec<u8>> {
    let column = |channel: &Channel| {
        let mut bytes = vec![0; (count * channel.format().size()) as usize];
        bytes.fill_with(|| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            seed.to_be_bytes()[0]
        });
        bytes
    };
    bundle.channels().iter().map(column).collect()
}

/// Compares long columns without printing them.
#[track_caller]
fn assert_same(channel: &Channel, actual: &[u8], expected: &[u8]) {
    assert_eq!(actual.len(), expected.len(), "the length of {channel:?}");
    let size = channel.format().size() as usize;
    let differs = || actual.iter().zip(expected).position(|(a, b)| a != b).map(|byte| byte / size);
    assert!(actual == expected, "{channel:?} differs at element {:?}", differs());
}
