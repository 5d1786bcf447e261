//! The radix sort.

mod digits;
mod engine;
mod kernels;
mod ranking;
mod segmented;
#[cfg(test)]
mod tests;

use gpu_core::{Batch, Buffer, Contents, Count, Error, Gpu, Result, Tier};

use crate::order::Comparison;
use crate::support::{Roles, check_count, fit, grow};
use crate::{Key, Order};
use digits::Digits;
use engine::{Engine, Job};
use kernels::Recipe;
use ranking::Side;
pub use segmented::SegmentedSort;

/// How a [`RadixSort`] is built. Every choice gives the same results.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct RadixSortOptions {
    tier: Tier,
    keys_per_thread: Option<u32>,
}

impl RadixSortOptions {
    /// Picks the code path. [`Tier::Auto`] takes subgroups only where all have 32 lanes or more.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.tier = tier;
        self
    }

    /// Gives each thread up to 8, 16 or 32 keys, all of which fit every device. By default the number
    /// rises with the capacity of the scratch. In a browser, and on DirectX 12 or a software adapter
    /// without subgroups, it is always 8, or 4 for 64-bit keys: FXC is too slow to compile more.
    pub fn keys_per_thread(mut self, keys: u32) -> Self {
        self.keys_per_thread = Some(keys);
        self
    }
}

/// A stable radix sort of the first `count` keys in a buffer, in place, with or without values.
///
/// One sorter serves any number of buffers and sizes, as often as you like in one batch. It owns
/// scratch as large as the data, which grows when a sort needs more, or can be
/// [reserved](Self::set_pair_capacity).
///
/// A count that the GPU wrote sizes the work there, and is clamped to its [`max`](Count::max) and to the
/// capacity of the buffers. Elements past the count are untouched, except by the swapping forms.
///
/// # Swapping
///
/// Passes alternate between your buffers and the scratch, so an odd number of them, as for up to 8
/// bits or 17 to 24, takes a copy too. The `_swapping` forms [swap](Buffer::swap) your buffers with
/// the scratch in place of that copy. They take only buffers that own their memory, and after a swap:
///
/// - elements past the count are unspecified, as is everything if the batch is never submitted;
/// - [`raw`](Buffer::raw) and the label have changed, and the capacity is at least what it was.
#[derive(Debug)]
pub struct RadixSort<K: Key = u32> {
    engine: Engine<K>,
    keys: Buffer<K>,
    values: Buffer<u32>,
}

/// What moves with the keys.
#[derive(Clone, Copy)]
enum Values<'a> {
    None,
    Given(&'a Buffer<u32>),
    Indices(&'a Buffer<u32>),
}

/// What to do about an odd number of passes, which would end in the scratch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Copy,
    Swap,
}

impl<K: Key> RadixSort<K> {
    /// A sorter with no scratch yet.
    ///
    /// # Errors
    ///
    /// If the options ask for subgroups and the device has none, or for other than 8, 16 or 32 keys a
    /// thread.
    pub fn new(gpu: &Gpu, options: &RadixSortOptions) -> Result<Self> {
        Ok(Self {
            engine: Engine::new(Recipe::new(gpu, options)?)?,
            keys: Buffer::new(gpu, "sort keys", 0)?,
            values: Buffer::new(gpu, "sort values", 0)?,
        })
    }

    /// Records sorting `keys`.
    ///
    /// # Errors
    ///
    /// If the count is past [`MAX_COUNT`](crate::MAX_COUNT), a buffer is too short for a count that the
    /// CPU knows or holds the count itself, or the order names bits that a key lacks.
    pub fn sort_keys<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        self.record(batch, keys, Values::None, count.into(), order, Ending::Copy).map(drop)
    }

    /// Records sorting `keys`, and moving `values` with them. [Cast](Buffer::cast) other 4-byte values.
    ///
    /// # Errors
    ///
    /// As for [`sort_keys`](Self::sort_keys), or if `keys` and `values` are the same buffer.
    pub fn sort_pairs<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        values: &Buffer<u32>,
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        self.record(batch, keys, Values::Given(values), count.into(), order, Ending::Copy).map(drop)
    }

    /// Records sorting `keys`, and writing where each came from to `indices`, which is not read.
    ///
    /// # Errors
    ///
    /// As for [`sort_pairs`](Self::sort_pairs).
    pub fn argsort<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        indices: &Buffer<u32>,
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        self.record(batch, keys, Values::Indices(indices), count.into(), order, Ending::Copy)
            .map(drop)
    }

    /// [`sort_keys`](Self::sort_keys), [swapping](Self#swapping) where that would copy.
    ///
    /// # Errors
    ///
    /// As for [`sort_keys`](Self::sort_keys), or if a buffer is [wrapped](Buffer::wrap).
    pub fn sort_keys_swapping<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &mut Buffer<K>,
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        if self.record(batch, keys, Values::None, count.into(), order, Ending::Swap)? {
            keys.swap(&mut self.keys)?;
        }
        Ok(())
    }

    /// [`sort_pairs`](Self::sort_pairs), [swapping](Self#swapping) where that would copy.
    ///
    /// # Errors
    ///
    /// As for [`sort_pairs`](Self::sort_pairs), or if a buffer is [wrapped](Buffer::wrap).
    pub fn sort_pairs_swapping<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &mut Buffer<K>,
        values: &mut Buffer<u32>,
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        if self.record(batch, keys, Values::Given(values), count.into(), order, Ending::Swap)? {
            keys.swap(&mut self.keys)?;
            values.swap(&mut self.values)?;
        }
        Ok(())
    }

    /// [`argsort`](Self::argsort), [swapping](Self#swapping) where that would copy.
    ///
    /// # Errors
    ///
    /// As for [`argsort`](Self::argsort), or if a buffer is [wrapped](Buffer::wrap).
    pub fn argsort_swapping<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &mut Buffer<K>,
        indices: &mut Buffer<u32>,
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<()> {
        if self.record(batch, keys, Values::Indices(indices), count.into(), order, Ending::Swap)? {
            keys.swap(&mut self.keys)?;
            indices.swap(&mut self.values)?;
        }
        Ok(())
    }

    /// Makes the scratch fit exactly `capacity` pairs, larger or smaller than before, and compiles
    /// the kernels for pairs. For a swapping sort, reserve the capacity of its buffers.
    ///
    /// # Errors
    ///
    /// If `capacity` is past [`MAX_COUNT`](crate::MAX_COUNT), or too large for a buffer of this device.
    pub fn set_pair_capacity(&mut self, capacity: u32) -> Result<()> {
        self.reserve(capacity, true)
    }

    /// As [`set_pair_capacity`](Self::set_pair_capacity), for keys without values.
    ///
    /// # Errors
    ///
    /// If `capacity` is past [`MAX_COUNT`](crate::MAX_COUNT), or too large for a buffer of this device.
    pub fn set_key_capacity(&mut self, capacity: u32) -> Result<()> {
        self.reserve(capacity, false)
    }

    /// The bytes of GPU memory that it holds now.
    pub fn byte_len(&self) -> u64 {
        self.keys.byte_len() + self.values.byte_len() + self.engine.bytes()
    }

    /// The bytes that it would hold after [`set_pair_capacity`](Self::set_pair_capacity).
    pub fn byte_len_for_pairs(&self, capacity: u32) -> u64 {
        self.byte_len_for_keys(capacity) + 4 * u64::from(capacity)
    }

    /// The bytes that it would hold after [`set_key_capacity`](Self::set_key_capacity).
    pub fn byte_len_for_keys(&self, capacity: u32) -> u64 {
        u64::from(K::KEY_BITS / 8) * u64::from(capacity) + self.engine.bytes_for(capacity)
    }

    /// The code path in use, never [`Tier::Auto`].
    pub fn tier(&self) -> Tier {
        self.engine.recipe.tier
    }

    /// The most keys that a thread takes, at the capacity that the scratch has now.
    pub fn keys_per_thread(&self) -> u32 {
        self.engine.keys_per_thread()
    }

    fn reserve(&mut self, capacity: u32, has_values: bool) -> Result<()> {
        check_count(capacity.into())?;
        self.keys.set_capacity(capacity, Contents::Discard)?;
        self.values.set_capacity(if has_values { capacity } else { 0 }, Contents::Discard)?;
        self.engine.set_capacity(capacity)?;
        self.engine.compile(has_values).map(drop)
    }

    /// Returns whether the result is left in the scratch, for the caller to swap.
    fn record(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        values: Values<'_>,
        count: Count<'_>,
        order: Order,
        ending: Ending,
    ) -> Result<bool> {
        batch.gpu().check_same("the sorter", self.keys.gpu())?;
        let digits = Digits::new(&Comparison::new::<K>(order)?);
        let (values, make_indices) = match values {
            Values::None => (None, false),
            Values::Given(values) => (Some(values), false),
            Values::Indices(indices) => (Some(indices), true),
        };
        let count = values.into_iter().try_fold(fit(count, keys)?, fit)?;
        check_count(count)?;
        check_roles(batch, keys, values)?.apart_from(count)?;
        if ending == Ending::Swap {
            check_owned(keys)?;
            values.map_or(Ok(()), check_owned)?;
        }
        if count.max() == 0 {
            return Ok(false);
        }

        // A swap must not leave the caller with less room than before.
        let is_odd = digits.passes % 2 == 1;
        let swaps = ending == Ending::Swap && is_odd;
        let room = |capacity: u32| if swaps { capacity } else { count.max() };
        grow(&mut self.keys, room(keys.capacity()), keys.capacity())?;
        if let Some(values) = values {
            grow(&mut self.values, room(values.capacity()), values.capacity())?;
        }
        self.engine.ensure_capacity(count.max())?;

        let data = Side { keys: &keys.cast()?, values };
        let scratch = Side { keys: &self.keys.cast()?, values: values.map(|_| &self.values) };
        let job =
            Job { data, scratch, count, digits, make_indices, starts_in_scratch: is_odd && !swaps };
        batch.stage("sort", |batch| self.engine.record(batch, &job))?;
        Ok(swaps)
    }
}

fn check_roles<'a, K: Key>(
    batch: &'a Batch<'_>,
    keys: &'a Buffer<K>,
    values: Option<&'a Buffer<u32>>,
) -> Result<Roles<'a>> {
    let mut roles = Roles::new(batch.gpu());
    roles.add("the keys", keys)?;
    if let Some(values) = values {
        roles.add("the values", values)?;
    }
    Ok(roles)
}

fn check_owned<T: Key>(buffer: &Buffer<T>) -> Result<()> {
    if buffer.is_wrapped() {
        let problem = "it wraps memory that it does not own, so it cannot be swapped; use the form that copies";
        return Err(Error::invalid(buffer, problem));
    }
    Ok(())
}

/// Sorts `keys` on the GPU, ascending. It **submits**, and builds a sorter each time, so it is for a
/// first try: in a frame loop, keep a [`RadixSort`] and leave the data on the GPU.
///
/// # Errors
///
/// If there are more keys than [`MAX_COUNT`](crate::MAX_COUNT), or than a buffer of this device can
/// hold.
pub async fn sort_slice<K: Key>(gpu: &Gpu, keys: &mut [K]) -> Result<()> {
    let buffer = Buffer::from_slice(gpu, "keys", keys)?;
    let mut sort = RadixSort::new(gpu, &RadixSortOptions::default())?;
    gpu.submit(|batch| sort.sort_keys(batch, &buffer, buffer.capacity(), Order::ascending()))?;
    keys.copy_from_slice(&buffer.read(..).await?);
    Ok(())
}
