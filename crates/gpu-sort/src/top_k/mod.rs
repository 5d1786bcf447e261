//! The first k keys of an order, by radix selection.

mod levels;

use gpu_core::{
    Arg, Batch, Buffer, Contents, Count, Gpu, Kernel, Result, Shader, Size, Tier, WorkgroupScan,
    check_range,
};

use crate::compact::Filter;
use crate::histogram::{LOCAL_BINS, counting_shader, counting_size};
use crate::order::Comparison;
use crate::support::{Roles, check_count, fit, shader};
use crate::{Order, RadixSort, RadixSortOptions, Scalar};
use levels::{Level, SLACK, Selection, levels};

/// Finds the keys that a stable sort would put first, and their indices, without sorting the rest.
///
/// Histograms of the keys' leading digits narrow the search to little more than k candidates, and only
/// those are sorted. The input is read twice if its keys are well spread, and at most six times. The
/// scratch follows k, not the count.
#[derive(Debug)]
pub struct TopK<K: Scalar = u32> {
    k: u32,
    count_digits: Kernel,
    pick: Kernel,
    filter: Filter,
    sort: RadixSort<K>,
    take: Kernel,
    /// Zero between calls.
    bins: Buffer<u32>,
    selection: Buffer<Selection>,
    candidate_keys: Buffer<u32>,
    candidate_indices: Buffer<u32>,
    found: Buffer<u32>,
}

impl<K: Scalar> TopK<K> {
    /// Compiles the kernels, and allocates the scratch for finding `k` keys.
    ///
    /// # Errors
    ///
    /// If `k` is too large for a buffer of this device.
    pub fn new(gpu: &Gpu, k: u32) -> Result<Self> {
        let ranks = Comparison::shader::<K>()
            .source("selection.wgsl", include_str!("selection.wgsl"))
            .read::<u32>("keys")
            .read::<Selection>("selection");
        let count_digits = counting_shader("count leading digits")
            .source("count.wgsl", include_str!("count.wgsl"))
            .include(&ranks)
            .param::<Level>("level");
        let pick = shader("pick a digit", include_str!("pick.wgsl"))
            .constant("BINS", LOCAL_BINS)
            .slot("scan", WorkgroupScan::new(Tier::Auto))
            .write::<u32>("bins")
            .write::<Selection>("selection")
            .param::<Level>("level")
            .param::<[u32; 2]>("possible")
            .param::<u32>("k")
            .param::<u32>("room");
        let filter = Filter::new(gpu, Tier::Auto, "keep candidates", |shader| {
            let shader = shader.source("candidates.wgsl", include_str!("candidates.wgsl"));
            let shader = shader.write::<u32>("candidate_keys").write::<u32>("candidate_indices");
            Kernel::new(gpu, &shader.include(&ranks))
        })?;
        let take = shader("take the first", include_str!("take.wgsl")).param::<u32>("k");
        let take = ["candidate_count", "candidate_keys", "candidate_indices"]
            .into_iter()
            .fold(take, Shader::read::<u32>);
        let take =
            ["top_keys", "top_indices", "top_count"].into_iter().fold(take, Shader::write::<u32>);
        let mut top = Self {
            k,
            count_digits: Kernel::new(gpu, &count_digits)?,
            pick: Kernel::new(gpu, &pick)?,
            filter,
            sort: RadixSort::new(gpu, &RadixSortOptions::default())?,
            take: Kernel::new(gpu, &take)?,
            bins: Buffer::new(gpu, "digit counts", LOCAL_BINS)?,
            selection: Buffer::new(gpu, "selection", 1)?,
            candidate_keys: Buffer::new(gpu, "candidate keys", 0)?,
            candidate_indices: Buffer::new(gpu, "candidate indices", 0)?,
            found: Buffer::new(gpu, "top count", 1)?,
        };
        top.set_k(k)?;
        Ok(top)
    }

    /// How many keys it finds.
    pub fn k(&self) -> u32 {
        self.k
    }

    /// Changes that number for the calls recorded from now on. The scratch grows if it has to.
    ///
    /// # Errors
    ///
    /// If `k` is too large for a buffer of this device.
    pub fn set_k(&mut self, k: u32) -> Result<()> {
        check_count(k.into())?;
        // There are never more candidates than keys in a buffer.
        let most = Buffer::<u32>::max_capacity(self.bins.gpu()).min(crate::MAX_COUNT);
        let room = (k + SLACK).min(most).max(k);
        if room > self.candidate_indices.capacity() {
            self.candidate_keys.set_capacity(room, Contents::Discard)?;
            self.sort.set_pair_capacity(room)?;
            self.candidate_indices.set_capacity(room, Contents::Discard)?;
        }
        self.k = k;
        Ok(())
    }

    /// Records writing the first k of `count` keys, in `order`, to `top_keys`, and where each came from
    /// to `top_indices`. Returns how many there are: k, or the count if that is smaller.
    ///
    /// [`Order::descending`] gives the largest keys. `keys` is not changed, nor are the outputs past
    /// what was found. A count that the GPU wrote is clamped to the capacity of `keys`.
    ///
    /// # Errors
    ///
    /// If `keys` is too short for the count, an output is too short for what can be found, a buffer is
    /// given twice, or the order names bits that a key lacks.
    pub fn select<'c>(
        &mut self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        (top_keys, top_indices): (&Buffer<K>, &Buffer<u32>),
        count: impl Into<Count<'c>>,
        order: Order,
    ) -> Result<Count<'_>> {
        let (count, comparison) = (fit(count.into(), keys)?, Comparison::new::<K>(order)?);
        check_count(count)?;
        let k = self.k.min(count.max());
        check_range(top_keys, ..k, top_keys.capacity())?;
        check_range(top_indices, ..k, top_indices.capacity())?;
        Roles::new(batch.gpu())
            .add("the keys", keys)?
            .add("the top keys", top_keys)?
            .add("their indices", top_indices)?;

        batch.stage("top-k", |batch| {
            self.find_candidates(batch, &keys.cast()?, count, &comparison)?;
            let candidates = Count::on_gpu(self.filter.kept(), 0, count.max());
            let (keys, indices) = (&self.candidate_keys, &self.candidate_indices);
            self.sort.sort_pairs(batch, &keys.cast()?, indices, candidates, order)?;
            let args: &[Arg<'_>] = &[
                ("k", &k),
                ("candidate_count", self.filter.kept()),
                ("candidate_keys", keys),
                ("candidate_indices", indices),
                ("top_keys", &top_keys.cast::<u32>()?),
                ("top_indices", top_indices),
                ("top_count", &self.found),
            ];
            self.take.dispatch(batch, k.max(1), args)
        })?;
        Ok(Count::on_gpu(&self.found, 0, k))
    }

    /// One element: how many keys the latest call found.
    pub fn count(&self) -> &Buffer<u32> {
        &self.found
    }

    /// The bytes of GPU memory that it holds now.
    pub fn byte_len(&self) -> u64 {
        let words = [&self.bins, &self.candidate_keys, &self.candidate_indices, &self.found];
        let others = self.selection.byte_len() + self.filter.byte_len() + self.sort.byte_len();
        words.into_iter().map(Buffer::byte_len).sum::<u64>() + others
    }

    /// Fills the candidates with the first k items and at most [`SLACK`] others, in the input's order.
    fn find_candidates(
        &self,
        batch: &mut Batch<'_>,
        keys: &Buffer<u32>,
        count: Count<'_>,
        comparison: &Comparison,
    ) -> Result<()> {
        let order = comparison.param();
        let ranks: &[Arg<'_>] =
            &[("keys", keys), ("selection", &self.selection), ("order", &order)];
        let (levels, possible) = levels(comparison.bits.clone(), count.max());
        // Selection searches for the k-th item, so it needs a k of at least 1.
        let k = self.k.max(1);
        for level in &levels {
            let args: &[Arg<'_>] =
                &[("level", level), ("bins_", &self.bins), ("bin_count_", &LOCAL_BINS)];
            let size = counting_size(batch.gpu(), count);
            self.count_digits.dispatch(batch, size, &[ranks, args].concat())?;
            let args: &[Arg<'_>] = &[
                ("bins", &self.bins),
                ("selection", &self.selection),
                ("level", level),
                ("possible", &possible),
                ("k", &k),
                ("room", &(self.k + SLACK)),
            ];
            self.pick.dispatch(batch, Size::workgroups_over([1; 3], count), args)?;
        }
        let outputs: &[Arg<'_>] = &[
            ("candidate_keys", &self.candidate_keys),
            ("candidate_indices", &self.candidate_indices),
        ];
        self.filter.record(batch, count, 0, &[ranks, outputs].concat())
    }
}
