//! The radix sort and its buffers, which the tree and grid builders each own.

use gpu_core::{Batch, Buffer, Contents, Gpu, Result, Shader};
use gpu_sort::{Order, RadixSort, RadixSortOptions};

#[derive(Debug)]
pub(crate) struct Sorter {
    sort: RadixSort,
    pub(crate) keys: Buffer<u32>,
    /// The item that each sorted key belongs to.
    pub(crate) order: Buffer<u32>,
}

impl Sorter {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            sort: RadixSort::new(gpu, &RadixSortOptions::default())?,
            keys: Buffer::new(gpu, "spatial keys", 0)?,
            order: Buffer::new(gpu, "spatial order", 0)?,
        })
    }

    pub(crate) fn ensure_capacity(&mut self, count: u32) -> Result<()> {
        self.keys.ensure_capacity(count, Contents::Discard)?;
        self.order.ensure_capacity(count, Contents::Discard)
    }

    /// Records sorting `keys`, where key `i` is that of item `i`, and writing the sorted items to
    /// `order`.
    pub(crate) fn sort(&mut self, batch: &mut Batch<'_>, count: u32, bits: u32) -> Result<()> {
        let Self { sort, keys, order } = self;
        sort.argsort(batch, keys, order, count, Order::ascending().bits(bits))
    }

    /// Records a stable sort of `order` by new `keys`, where key `i` is that of the item
    /// `order[i]`.
    pub(crate) fn sort_again(
        &mut self,
        batch: &mut Batch<'_>,
        count: u32,
        bits: u32,
    ) -> Result<()> {
        let Self { sort, keys, order } = self;
        sort.sort_pairs(batch, keys, order, count, Order::ascending().bits(bits))
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.sort.byte_len() + self.keys.byte_len() + self.order.byte_len()
    }
}

/// Declares the slots `keys` and `order`, and `keys_below`.
pub(crate) fn shader() -> Shader {
    Shader::new("sorted.wgsl", include_str!("sorted.wgsl")).read::<u32>("keys").read::<u32>("order")
}
