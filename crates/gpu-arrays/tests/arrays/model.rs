//! Random operations on two sets of arrays, against plain vectors of bytes.

use std::ops::Range;

use gpu_arrays::gpu_core::Readback;
use gpu_arrays::gpu_core::{Batch, Gpu};
use gpu_arrays::{Arrays, Bundle, Contents, Packing, Result};
use proptest::prelude::*;
use test_support::FutureExt;

use crate::*;

#[derive(Clone, Debug)]
enum Operation {
    Upload { at: u32, count: u32 },
    Read { at: u32, count: u32 },
    Copy { at: u32, from: u32, count: u32 },
    Swap,
    SetCount(u32),
    SetCapacity { capacity: u32, keep: bool },
    EnsureCapacity { capacity: u32, keep: bool },
}

/// Numbers of elements: within a few texels, around the end of a row, strip or layer, or any.
pub(crate) fn elements(packing: Packing) -> impl Strategy<Value = u32> + Clone {
    let [row, strip, layer] = [ROW, STRIP, LAYER].map(|texels| texels * packing.elements());
    let near =
        |unit: u32, most: u32| (1..=most, 0..9_u32).prop_map(move |(n, by)| n * unit + by - 4);
    prop_oneof![0..12_u32, near(row, 3), near(strip, 3), near(layer, 2), 0..layer * 3]
}

/// Capacities, most of which take several layers.
pub(crate) fn capacities(packing: Packing) -> impl Strategy<Value = u32> + Clone {
    let layer = LAYER * packing.elements();
    prop_oneof![elements(packing), layer..layer * 3]
}

/// A range of up to `count` elements within `capacity`, starting at `at` wrapped to fit.
pub(crate) fn fit(at: u32, count: u32, capacity: u32) -> Range<u32> {
    let at = at % (capacity + 1);
    at..(at + count).min(capacity)
}

fn operations(packing: Packing) -> impl Strategy<Value = Vec<Operation>> {
    use Operation::*;
    let (n, resize) = (|| elements(packing), || (capacities(packing), prop::bool::weighted(0.8)));
    let operation = prop_oneof![
        3 => (n(), n()).prop_map(|(at, count)| Upload { at, count }),
        2 => (n(), n()).prop_map(|(at, count)| Read { at, count }),
        4 => (n(), n(), n()).prop_map(|(at, from, count)| Copy { at, from, count }),
        2 => Just(Swap),
        1 => n().prop_map(SetCount),
        1 => resize().prop_map(|(capacity, keep)| SetCapacity { capacity, keep }),
        1 => resize().prop_map(|(capacity, keep)| EnsureCapacity { capacity, keep }),
    ];
    prop::collection::vec(operation, 8..16)
}

/// Arrays, with a CPU model of what they should hold.
struct Modelled {
    arrays: Arrays<bool>,
    bundle: Bundle,
    columns: Vec<Vec<u8>>,
    count: u32,
    capacity: u32,
}

/// A recorded read of each channel, with the bytes that it should bring.
type Reads = Vec<(Channel, Readback<Vec<u8>>, Vec<u8>)>;

fn bytes(channel: &Channel, range: &Range<u32>) -> Range<usize> {
    let size = channel.format().size() as usize;
    range.start as usize * size..range.end as usize * size
}

impl Modelled {
    fn new(gpu: &Gpu, bundle: &Bundle, count: u32, storage: bool) -> Self {
        let columns = noise(bundle, count, count.into());
        let arrays = from_bytes(gpu, bundle, &columns, storage);
        Self { arrays, bundle: bundle.clone(), columns, count, capacity: count }
    }

    fn overwrite(&mut self, range: Range<u32>, data: &[Vec<u8>], from: u32) {
        for ((channel, column), data) in
            self.bundle.channels().iter().zip(&mut self.columns).zip(data)
        {
            let source = bytes(channel, &(from..from + (range.end - range.start)));
            column[bytes(channel, &range)].copy_from_slice(&data[source]);
        }
        if !range.is_empty() {
            self.count = self.count.max(range.end);
        }
    }

    fn resize(&mut self, capacity: u32, keep: bool) {
        for (channel, column) in self.bundle.channels().iter().zip(&mut self.columns) {
            if !keep && capacity != self.capacity {
                column.clear();
            }
            column.resize(bytes(channel, &(0..capacity)).end, 0);
        }
        self.count = if keep { self.count.min(capacity) } else { 0 };
        self.capacity = capacity;
    }

    fn read(&self, batch: &mut Batch<'_>, range: Range<u32>, reads: &mut Reads) -> Result<()> {
        for (channel, column) in self.bundle.channels().iter().zip(&self.columns) {
            let read = self.arrays.record_read(batch, &path(channel), range.clone())?;
            reads.push((channel.clone(), read, column[bytes(channel, &range)].to_vec()));
        }
        Ok(())
    }

    fn apply(
        &mut self,
        batch: &mut Batch<'_>,
        other: &mut Self,
        operation: &Operation,
        reads: &mut Reads,
    ) -> Result<()> {
        match *operation {
            Operation::Upload { at, count } => {
                let range = fit(at, count, self.capacity);
                let data = noise(&self.bundle, range.end - range.start, u64::from(at ^ !count));
                for (channel, data) in self.bundle.channels().iter().zip(&data) {
                    self.arrays.upload(batch, &path(channel), range.start, data)?;
                }
                self.overwrite(range, &data, 0);
            }
            Operation::Read { at, count } => {
                self.read(batch, fit(at, count, self.capacity), reads)?
            }
            Operation::Copy { at, from, count } => {
                let source = fit(from, count, other.capacity);
                let target = fit(at, source.end - source.start, self.capacity);
                let source = source.start..source.start + (target.end - target.start);
                self.arrays.copy_from(batch, target.start, &other.arrays, source.clone())?;
                self.overwrite(target, &other.columns, source.start);
            }
            Operation::Swap => {
                self.arrays.swap(&mut other.arrays)?;
                std::mem::swap(&mut self.columns, &mut other.columns);
                std::mem::swap(&mut self.count, &mut other.count);
                std::mem::swap(&mut self.capacity, &mut other.capacity);
            }
            Operation::SetCount(count) => {
                self.count = count.min(self.capacity);
                self.arrays.set_count(self.count)?;
            }
            Operation::SetCapacity { capacity, keep } => {
                let contents = if keep { Contents::Keep(batch) } else { Contents::Discard };
                self.arrays.set_capacity(capacity, contents)?;
                self.resize(capacity, keep);
            }
            Operation::EnsureCapacity { capacity, keep } => {
                let contents = if keep { Contents::Keep(batch) } else { Contents::Discard };
                self.arrays.ensure_capacity(capacity, contents)?;
                let grown = capacity.max(2 * self.capacity);
                self.resize(if capacity > self.capacity { grown } else { self.capacity }, keep);
            }
        }
        assert_eq!((self.arrays.count(), self.arrays.capacity()), (self.count, self.capacity));
        Ok(())
    }
}

fn agrees_with_a_cpu_table(packing: Packing, formats: &[Format], cases: u32) {
    let (gpu, bundle) = (small_gpu(), bundle_of(packing, formats));
    let case = (capacities(packing), capacities(packing), any::<bool>(), operations(packing));
    let result = runner(cases).run(&case, |(first, second, storage, operations)| {
        let [mut a, mut b] =
            [first, second].map(|count| Modelled::new(&gpu, &bundle, count, storage));
        let mut reads = Reads::new();
        gpu.submit(|batch| {
            for operation in &operations {
                a.apply(batch, &mut b, operation, &mut reads)?;
            }
            [&a, &b]
                .iter()
                .try_for_each(|modelled| modelled.read(batch, 0..modelled.capacity, &mut reads))
        })?;
        for (channel, read, expected) in reads {
            assert_same(&channel, &read.wait().block_on()?, &expected);
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn every_format_and_packing_agrees_with_a_cpu_table() {
    for packing in PACKINGS {
        agrees_with_a_cpu_table(packing, &formats(packing, |_| true), 6);
    }
}

/// Only the size of an element changes how it moves, so a few formats get many more cases.
#[test]
fn many_sequences_agree_with_a_cpu_table() {
    for packing in PACKINGS {
        agrees_with_a_cpu_table(packing, &[Format::Uint8, Format::Uint32], 32);
    }
}

#[test]
fn a_copy_between_different_offsets_in_a_texel_can_take_several_chunks() {
    let (gpu, bundle) = (baseline_gpu(), bundle_of(Packing::Four, &[Format::Uint8]));
    let data = noise(&bundle, 600_001, 1);
    let source = from_bytes(&gpu, &bundle, &data, Plain);
    let mut target = Arrays::new(&gpu, "target", source.bundles(), 600_002, Plain).unwrap();
    gpu.submit(|batch| target.copy_from(batch, 2, &source, 1..)).unwrap();
    assert_same(&bundle.channels()[0], &all_bytes(&target)[0], &[&[0, 0], &data[0][1..]].concat());
}

#[test]
fn a_copy_crosses_between_strips_of_different_heights() {
    let (gpu, bundle) = (baseline_gpu(), bundle_of(Packing::One, &[Format::Uint8]));
    let (short, tall) = (noise(&bundle, 70_000, 1), noise(&bundle, 2_200_000, 2));
    let [mut a, mut b] = [&short, &tall].map(|data| from_bytes(&gpu, &bundle, data, Plain));
    assert!(a.raw("all.Uint8").unwrap().height() < b.raw("all.Uint8").unwrap().height());
    gpu.submit(|batch| {
        b.copy_from(batch, 2_100_003, &a, 10..)?;
        a.copy_from(batch, 0, &b, 1_000_007..1_070_007)
    })
    .unwrap();
    let expected = [&tall[0][..2_100_003], &short[0][10..], &tall[0][2_169_993..]].concat();
    assert_same(&bundle.channels()[0], &all_bytes(&b)[0], &expected);
    assert_same(&bundle.channels()[0], &all_bytes(&a)[0], &tall[0][1_000_007..1_070_007]);
}

#[test]
fn a_copy_moves_the_bundles_that_both_have() {
    let gpu = baseline_gpu();
    let columns =
        [Column::new("words.value", &[1_u32, 2]), Column::new("other.value", &[3_u32, 4])];
    let bundles = [words().renamed("other"), words()];
    let mut target = Arrays::from_columns(&gpu, "target", &bundles, &columns, Plain).unwrap();
    gpu.submit(|batch| target.copy_from(batch, 1, &words_from(&gpu, &[9], true), ..)).unwrap();
    assert_eq!(values(&target), [1, 9]);
    assert_eq!(target.read::<u32>("other.value", ..).block_on().unwrap(), [3, 4]);
}

#[test]
fn a_read_can_be_picked_up_later() {
    let gpu = baseline_gpu();
    let data: Vec<u32> = (0..4 * ROW).collect();
    let arrays = words_from(&gpu, &data, Plain);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let read = arrays.record_read::<u32>(&mut gpu.batch(&mut encoder), "words.value", 5..).unwrap();
    assert_eq!(read.try_get().unwrap(), None);
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    gpu.idle().block_on().unwrap();
    assert_eq!(read.try_get().unwrap().as_deref(), Some(&data[5..]));
}
