//! The segmented sort.

mod kernels;

use gpu_core::{Arg, Batch, Buffer, Contents, Count, Gpu, Result, Size, Tier, Variants};

use super::check_roles;
use super::digits::Digits;
use super::ranking::resolve_tier;
use crate::order::Comparison;
use crate::support::{check_count, fit_offsets};
use crate::{Key, Order};
use kernels::{Kernels, LISTS, Piece, SHORT, WAYS, piece_length};

/// The workgroups that stride over the pieces at each level of merging.
const MERGING_WORKGROUPS: u32 = 1024;

/// Sorts each of many lists in one buffer, stably and in place, with or without values.
///
/// List `i` is the elements `offsets[i]..offsets[i + 1]`, and the lists may have any mix of lengths.
/// Elements outside every list are untouched. Only the GPU sees the offsets, so it clamps them to the
/// capacity of the buffers; if they ever decrease, lists that overlap get unspecified contents.
///
/// It owns scratch as large as the buffers being sorted, which grows when a sort needs more, or can be
/// [reserved](Self::set_pair_capacity). A long list is merged from pieces of at most 4,096 items,
/// so for a few very long lists a [`RadixSort`](crate::RadixSort) is faster.
#[derive(Debug)]
pub struct SegmentedSort<K: Key = u32> {
    /// Without and with values.
    kernels: Variants<bool, Kernels>,
    keys: Buffer<K::Bits>,
    values: Buffer<u32>,
    /// How many of `pieces` and of `merged_pieces` are in use.
    tallies: Buffer<u32>,
    pieces: Buffer<Piece>,
    merged_pieces: Buffer<Piece>,
}

impl<K: Key> SegmentedSort<K> {
    /// A sorter with no scratch yet. It picks its code path as a [`RadixSort`](crate::RadixSort) does.
    ///
    /// # Errors
    ///
    /// If `tier` asks for subgroups and the device has none.
    pub fn new(gpu: &Gpu, tier: Tier) -> Result<Self> {
        let tier = resolve_tier(gpu, tier)?;
        let build = move |gpu: &Gpu, has_values| Kernels::new::<K>(gpu, tier, has_values);
        Ok(Self {
            kernels: Variants::new(gpu, [false, true], build),
            keys: Buffer::new(gpu, "segmented sort keys", 0)?,
            values: Buffer::new(gpu, "segmented sort values", 0)?,
            tallies: Buffer::new(gpu, "piece tallies", 2)?,
            pieces: Buffer::new(gpu, "pieces", 0)?,
            merged_pieces: Buffer::new(gpu, "merged pieces", 0)?,
        })
    }

    /// Records sorting the first `lists` lists of `keys`.
    ///
    /// # Errors
    ///
    /// If `offsets` has no more elements than `lists`, a buffer is given twice, or the order names bits
    /// that a key lacks. A count of lists that the GPU wrote is clamped to what `offsets` has room for.
    pub fn sort_keys<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        offsets: &Buffer<u32>,
        lists: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        self.record(batch, keys, None, offsets, lists.into(), order)
    }

    /// Records sorting the first `lists` lists of `keys`, and moving `values` with them.
    ///
    /// # Errors
    ///
    /// As for [`sort_keys`](Self::sort_keys).
    pub fn sort_pairs<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        values: &Buffer<u32>,
        offsets: &Buffer<u32>,
        lists: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        self.record(batch, keys, Some(values), offsets, lists.into(), order)
    }

    /// Makes the scratch fit buffers of exactly `capacity` pairs, and compiles the kernels for pairs.
    ///
    /// # Errors
    ///
    /// If no buffer of this device can be that large.
    pub fn set_pair_capacity(&mut self, capacity: u32) -> Result<()> {
        self.reserve(capacity, capacity)?;
        self.kernels.get(true).map(drop)
    }

    /// As [`set_pair_capacity`](Self::set_pair_capacity), for keys without values.
    ///
    /// # Errors
    ///
    /// If no buffer of this device can be that large.
    pub fn set_key_capacity(&mut self, capacity: u32) -> Result<()> {
        self.reserve(capacity, 0)?;
        self.kernels.get(false).map(drop)
    }

    /// The bytes of GPU memory that it holds now.
    pub fn byte_len(&self) -> u64 {
        let tables =
            self.tallies.byte_len() + self.pieces.byte_len() + self.merged_pieces.byte_len();
        self.keys.byte_len() + self.values.byte_len() + tables
    }

    fn reserve(&mut self, keys: u32, values: u32) -> Result<()> {
        check_count(keys.into())?;
        self.keys.set_capacity(keys, Contents::Discard)?;
        self.values.set_capacity(values, Contents::Discard)?;
        // The most pieces come from lists that are just too long to be short, or to be one piece.
        self.pieces.set_capacity(keys / SHORT, Contents::Discard)?;
        let piece = piece_length::<K>(self.keys.gpu());
        self.merged_pieces.set_capacity(2 * (keys / piece), Contents::Discard)
    }

    fn record(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        values: Option<&Buffer<u32>>,
        offsets: &Buffer<u32>,
        lists: Count<'_>,
        order: Order,
    ) -> Result<()> {
        batch.gpu().check_same("the sorter", self.keys.gpu())?;
        let digits = Digits::new(&Comparison::new::<K>(order)?);
        let lists = fit_offsets(lists, offsets)?;
        check_count(lists)?;
        check_roles(batch, keys, values)?.apart_from(lists)?.add("the offsets", offsets)?;
        let capacity = keys.capacity().min(values.map_or(u32::MAX, Buffer::capacity));
        let value_capacity = if values.is_some() { capacity } else { 0 };
        self.reserve(
            capacity.max(self.keys.capacity()),
            value_capacity.max(self.values.capacity()),
        )?;
        let kernels = self.kernels.get(values.is_some())?.clone();

        let keys = keys.cast::<K::Bits>()?;
        let mut data: Vec<Arg<'_>> = vec![("data_keys", &keys), ("order", &digits.order)];
        let mut scratch: Vec<Arg<'_>> = vec![("scratch_keys", &self.keys)];
        if let Some(values) = values {
            data.push(("data_values", values));
            scratch.push(("scratch_values", &self.values));
        }
        let sides = [&data[..], &scratch].concat();
        batch.stage("segmented sort", |batch| {
            self.tallies.clear(batch, ..)?;
            let args: &[Arg<'_>] = &[
                ("offsets", offsets),
                ("tallies", &self.tallies),
                ("pieces", &self.pieces),
                ("merged_pieces", &self.merged_pieces),
                ("capacity", &capacity),
            ];
            kernels.short.dispatch(batch, Size::tiles(lists, LISTS), &[&data, args].concat())?;

            let args: &[Arg<'_>] = &[
                ("pieces", &self.pieces),
                ("passes", &digits.passes),
                ("digits", &digits.each),
                ("zero", &0_u32),
            ];
            let pieces = Size::tiles(Count::on_gpu(&self.tallies, 0, capacity / SHORT), 1);
            kernels.pieces.dispatch(batch, pieces, &[&sides, args].concat())?;
            self.merge(batch, &kernels, capacity, &sides)
        })
    }

    /// Records as many levels as one list of `capacity` items would take.
    fn merge(
        &self,
        batch: &mut Batch<'_>,
        kernels: &Kernels,
        capacity: u32,
        sides: &[Arg<'_>],
    ) -> Result<()> {
        let piece = piece_length::<K>(batch.gpu());
        let size = Size::workgroups([(2 * (capacity / piece)).min(MERGING_WORKGROUPS), 1, 1]);
        let runs = std::iter::successors(Some(piece), |run| run.checked_mul(WAYS));
        for (level, run) in (0_u32..).zip(runs.take_while(|&run| run < capacity)) {
            let args: &[Arg<'_>] = &[
                ("tallies", &self.tallies),
                ("merged_pieces", &self.merged_pieces),
                ("level", &level),
                ("run", &run),
            ];
            kernels.merge.dispatch(batch, size, &[sides, args].concat())?;
        }
        Ok(())
    }
}
