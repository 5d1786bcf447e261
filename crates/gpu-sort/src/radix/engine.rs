//! Recording a sort: the bookkeeping memory and the dispatches.

use gpu_core::{Arg, Batch, Buffer, Contents, Count, Kernel, Result, Size, Variants};

use super::digits::Digits;
use super::kernels::{GROUP, Kernels, Recipe, SHORT_ROWS, Variant, most_grouped_tiles};
use super::ranking::{RADIX, Side};
use crate::Key;
use crate::support::{spare_workgroups, striding_workgroups};

/// The most workgroups that count short chunks. Each ends with an atomic add for every digit of every
/// pass, which a small sort feels, and more of them do not copy faster.
const MOST_FOR_SHORT_CHUNKS: u32 = 256;

/// The validated arguments of one sort.
pub(super) struct Job<'a, K: Key> {
    pub(super) data: Side<'a, K>,
    pub(super) scratch: Side<'a, K>,
    pub(super) count: Count<'a>,
    pub(super) digits: Digits,
    pub(super) make_indices: bool,
    /// Whether the data is first copied to the scratch, so that an odd number of passes ends in `data`.
    pub(super) starts_in_scratch: bool,
}

#[derive(Debug)]
pub(super) struct Engine<K> {
    pub(super) recipe: Recipe<K>,
    find_starts: Kernel,
    kernels: Variants<Variant, Kernels>,
    /// The number of keys that `status` is sized for. It also decides the size of a tile.
    capacity: u32,
    /// How many keys have each digit, for each pass. Zero between sorts.
    totals: Buffer<u32>,
    /// The exclusive scan of `totals`: the first output index of each digit that is in use.
    starts: Buffer<u32>,
    /// A word for each digit of each tile, and of each group of tiles in each pass.
    status: Buffer<u32>,
}

impl<K: Key> Engine<K> {
    pub(super) fn new(recipe: Recipe<K>) -> Result<Self> {
        let own = recipe.clone();
        Ok(Self {
            find_starts: recipe.starts()?,
            kernels: Variants::new(&recipe.gpu, recipe.variants(), move |_, each| {
                own.kernels(each)
            }),
            capacity: 0,
            totals: Buffer::new(&recipe.gpu, "digit totals", Recipe::<K>::MAX_PASSES * RADIX)?,
            starts: Buffer::new(&recipe.gpu, "digit starts", Recipe::<K>::MAX_PASSES * RADIX)?,
            status: Buffer::new(&recipe.gpu, "tile status", 0)?,
            recipe,
        })
    }

    pub(super) fn keys_per_thread(&self) -> u32 {
        self.recipe.keys_per_thread(self.capacity)
    }

    /// The most tiles that `tiling.wgsl` cuts `count` keys or fewer into.
    fn most_tiles(&self, count: u32, keys_per_thread: u32) -> u32 {
        let short_tiles = count
            .min(self.recipe.most_for_short_tiles(keys_per_thread))
            .div_ceil(SHORT_ROWS * RADIX);
        count.div_ceil(keys_per_thread * RADIX).max(short_tiles)
    }

    fn status_words(&self, capacity: u32) -> u32 {
        let keys_per_thread = self.recipe.keys_per_thread(capacity);
        let tiles = self.most_tiles(capacity, keys_per_thread);
        let groups = tiles.min(most_grouped_tiles(keys_per_thread)).div_ceil(GROUP);
        // The first row holds the ticket counter.
        (1 + tiles + groups * Recipe::<K>::MAX_PASSES) * RADIX
    }

    /// The bytes of bookkeeping for `capacity` keys.
    pub(super) fn bytes_for(&self, capacity: u32) -> u64 {
        self.bytes() - self.status.byte_len() + 4 * u64::from(self.status_words(capacity))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.totals.byte_len() + self.starts.byte_len() + self.status.byte_len()
    }

    /// Makes the bookkeeping fit exactly `capacity` keys.
    pub(super) fn set_capacity(&mut self, capacity: u32) -> Result<()> {
        self.status.set_capacity(self.status_words(capacity), Contents::Discard)?;
        self.capacity = capacity;
        Ok(())
    }

    pub(super) fn ensure_capacity(&mut self, capacity: u32) -> Result<()> {
        let capacity = capacity.max(self.capacity);
        self.status.ensure_capacity(self.status_words(capacity), Contents::Discard)?;
        self.capacity = capacity;
        Ok(())
    }

    pub(super) fn compile(&mut self, has_values: bool) -> Result<Kernels> {
        self.kernels.get(self.recipe.variant(self.capacity, has_values)).cloned()
    }

    pub(super) fn record(&mut self, batch: &mut Batch<'_>, job: &Job<'_, K>) -> Result<()> {
        let Kernels { count, count_short, scatter } = self.compile(job.data.values.is_some())?;
        let most_for_short_tiles = self.recipe.most_for_short_tiles(self.keys_per_thread());
        let may_be_few = job.count.word().is_some() || job.count.max() <= most_for_short_tiles;
        let striding = striding_workgroups(batch.gpu());
        let count = match may_be_few || job.starts_in_scratch {
            true => (&count_short, striding.min(MOST_FOR_SHORT_CHUNKS)),
            false => (&count, striding),
        };
        let most = self.most_tiles(job.count.max(), self.keys_per_thread());
        let (tiles, most_for_short_tiles) = if most <= spare_workgroups(batch.gpu()) {
            (Size::workgroups_over([most, 1, 1], job.count), most_for_short_tiles)
        } else {
            // An indirect dispatch launches one workgroup for each full-size tile, too few for short
            // tiles.
            (Size::tiles(job.count, self.keys_per_thread() * RADIX), 0)
        };
        let shared: &[Arg<'_>] =
            &[("most_for_short_tiles", &most_for_short_tiles), ("order", &job.digits.order)];
        batch.stage("count digits", |batch| self.count_digits(batch, count, job, shared))?;

        let (mut from, mut to) = match job.starts_in_scratch {
            true => (job.scratch, job.data),
            false => (job.data, job.scratch),
        };
        for (stage, digit) in (0..job.digits.passes).zip(&job.digits.each) {
            let args: &[Arg<'_>] = &[
                ("status_", &self.status),
                ("starts", &self.starts),
                ("stage", &stage),
                ("make_indices", &u32::from(job.make_indices && stage == 0)),
                ("zero", &0_u32),
                ("digit", digit),
            ];
            let args = from.moving_to(to, &[shared, args].concat());
            batch.stage("scatter", |batch| scatter.dispatch(batch, tiles, &args))?;
            (from, to) = (to, from);
        }
        Ok(())
    }

    fn count_digits(
        &self,
        batch: &mut Batch<'_>,
        (count, most_workgroups): (&Kernel, u32),
        job: &Job<'_, K>,
        shared: &[Arg<'_>],
    ) -> Result<()> {
        let Digits { passes, each, .. } = job.digits;
        let workgroups = job.count.max().div_ceil(SHORT_ROWS * RADIX).min(most_workgroups);
        let args: &[Arg<'_>] = &[
            ("totals", &self.totals),
            ("status", &self.status),
            ("passes", &passes),
            ("copy_keys", &u32::from(job.starts_in_scratch)),
            ("copy_values", &u32::from(job.starts_in_scratch && !job.make_indices)),
            ("digits", &each),
        ];
        let args = job.data.moving_to(job.scratch, &[shared, args].concat());
        count.dispatch(batch, Size::workgroups_over([workgroups, 1, 1], job.count), &args)?;
        let args: &[Arg<'_>] = &[("totals", &self.totals), ("starts", &self.starts)];
        self.find_starts.dispatch(batch, Size::workgroups([passes, 1, 1]), args)
    }
}
