//! Putting the visible splats in order, back to front.

use gpu_arrays::{Arrays, Kind, Reader};
use gpu_core::{Batch, Buffer, Contents, Gpu, Result, Shader, check_range};
use gpu_sort::{Compact, Draw, DrawArguments, Order, RadixSort, RadixSortOptions};

use crate::bundles;

/// The width of the sort's keys. Every 8 bits cost a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SortBits {
    /// Tells apart depths that differ by 1 part in 1,024.
    Sixteen = 16,
    /// Tells apart depths that differ by 1 part in 262,144.
    #[default]
    TwentyFour = 24,
    /// Tells apart any two depths.
    ThirtyTwo = 32,
}

/// Drops the invisible splats, sorts the rest back to front, and writes the arguments of their draw.
/// Nothing is read back.
///
/// Both renderers hold one. Use it alone to draw splats, or any blended sprites, in your own way.
#[derive(Debug)]
pub struct Sorter {
    compact: Compact,
    sort: RadixSort,
    arguments: DrawArguments,
    keys: Buffer<u32>,
    indices: Buffer<u32>,
}

impl Sorter {
    /// The quads in each instance of the draw.
    pub const QUADS_PER_INSTANCE: u32 = 1024;

    /// A sorter with no memory yet.
    ///
    /// # Errors
    ///
    /// If the device cannot compile its kernels.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let key = Shader::new("splat sort key", include_str!("key.wgsl"))
            .slot("depths", Reader::new(&bundles::sort_keys()))
            .param::<u32>("bits");
        Ok(Self {
            compact: Compact::new(gpu, &key, &Default::default())?,
            sort: radix_sort(gpu)?,
            arguments: DrawArguments::new(gpu)?,
            keys: Buffer::new(gpu, "splat keys", 0)?,
            indices: Buffer::new(gpu, "sorted splats", 0)?,
        })
    }

    /// Records sorting the first `count` elements of any arrays with the [`sort_keys`] bundle.
    ///
    /// Elements whose keys are equal keep their order. Keys of under 32 bits tell depths apart from
    /// 2⁻²⁴ to 2⁴⁰.
    ///
    /// [`sort_keys`]: bundles::sort_keys
    ///
    /// # Errors
    ///
    /// If `arrays` lacks that bundle, has fewer than `count` elements, or is from another device.
    pub fn sort(
        &mut self,
        batch: &mut Batch<'_>,
        arrays: &Arrays<impl Kind>,
        count: u32,
        bits: SortBits,
    ) -> Result<()> {
        check_range(format_args!("the count of {arrays}"), ..count, arrays.count())?;
        let Self { compact, sort, arguments, keys, indices } = self;
        keys.ensure_capacity(count, Contents::Discard)?;
        indices.ensure_capacity(count, Contents::Discard)?;
        let bits = bits as u32;
        let visible =
            compact.compact(batch, keys, indices, count, &[("depths", arrays), ("bits", &bits)])?;
        batch.stage("sort by depth", |batch| {
            sort.sort_pairs_swapping(
                batch,
                keys,
                indices,
                visible,
                Order::descending().bits(bits),
            )?;
            arguments.write(batch, visible, Draw::groups(6, Self::QUADS_PER_INSTANCE))
        })
    }

    /// The visible splats, farthest first; the elements after them are unspecified. A sort may swap
    /// this buffer for another, so ask again after each.
    pub fn indices(&self) -> &Buffer<u32> {
        &self.indices
    }

    /// One element: how many splats are visible.
    pub fn count(&self) -> &Buffer<u32> {
        self.compact.count()
    }

    /// Reads that count as it is after everything submitted so far. **Submits** the copy.
    ///
    /// # Errors
    ///
    /// If the device is lost.
    pub async fn read_count(&self) -> Result<u32> {
        Ok(self.count().read(..1).await?[0])
    }

    /// `[6 × 1024, ceil(visible / 1024), 0, 0, 0]`, for `draw_indexed_indirect`. The vertex shader
    /// drops the last instance's quads past the count.
    pub fn draw_arguments(&self) -> &Buffer<u32> {
        self.arguments.buffer()
    }

    /// Makes room for exactly `splats`, and loses the last order. Without this, room grows as it is
    /// needed.
    ///
    /// # Errors
    ///
    /// If that many keys pass the device's limit on a buffer.
    pub fn set_capacity(&mut self, splats: u32) -> Result<()> {
        self.keys.set_capacity(splats, Contents::Discard)?;
        self.indices.set_capacity(splats, Contents::Discard)?;
        self.sort.set_pair_capacity(splats)
    }

    /// The GPU memory that it holds, in bytes.
    pub fn byte_len(&self) -> u64 {
        self.keys.byte_len() + self.indices.byte_len() + self.sort.byte_len()
    }
}

/// A frame's sorts are short and seldom fill their capacity, so they gain nothing from larger tiles.
pub(crate) fn radix_sort(gpu: &Gpu) -> Result<RadixSort> {
    RadixSort::new(gpu, &RadixSortOptions::default().keys_per_thread(16))
}
