//! Recording a sort of untyped words: the checks, the bookkeeping memory and the dispatches.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gpu_core::{Arg, Batch, Buffer, Contents, Count, Error, Kernel, Result, Size, wgpu};

use super::kernels::{Kernels, RADIX, Recipe, Variant};
use super::order::{Digits, MAX_PASSES};
use crate::{check_count, fit};

/// Keys and perhaps values: the caller's, or the scratch that they alternate with.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) keys: &'a Buffer<u32>,
    pub(super) values: Option<&'a Buffer<u32>>,
}

impl Side<'_> {
    /// Checks everything up front, so that a refused sort records nothing. Returns the count to use.
    pub(super) fn check<'c>(&self, batch: &Batch<'_>, mut count: Count<'c>) -> Result<Count<'c>> {
        if self.values.is_some_and(|values| values.raw() == self.keys.raw()) {
            return Err(Error::invalid(self.keys, "it cannot hold both the keys and the values"));
        }
        for buffer in [self.keys].into_iter().chain(self.values) {
            buffer.check_use(batch.gpu(), wgpu::BufferUsages::STORAGE)?;
            count = fit(count, buffer)?;
            if count.word().is_some_and(|(counts, _)| counts.raw() == buffer.raw()) {
                return Err(Error::invalid(
                    buffer,
                    "it is being sorted, so it cannot hold the count",
                ));
            }
        }
        check_count(count).map(|()| count)
    }
}

/// One sort, checked.
pub(super) struct Job<'a> {
    pub(super) data: Side<'a>,
    pub(super) scratch: Side<'a>,
    pub(super) count: Count<'a>,
    pub(super) digits: Digits,
    pub(super) make_indices: bool,
    /// Whether a result that ends in the scratch is copied back.
    pub(super) copy_back: bool,
}

#[derive(Debug)]
pub(super) struct Engine {
    pub(super) recipe: Recipe,
    find_starts: Kernel,
    /// Each is compiled when it is first needed.
    kernels: HashMap<Variant, Kernels>,
    /// The most keys that it has been readied for, which sets the size of a tile.
    capacity: u32,
    /// How many keys have each digit, for each pass. Zero between sorts.
    totals: Buffer<u32>,
    /// Where those keys start.
    starts: Buffer<u32>,
    /// A word for each tile and digit.
    status: Buffer<u32>,
}

impl Engine {
    pub(super) fn new(recipe: Recipe) -> Result<Self> {
        Ok(Self {
            find_starts: recipe.starts()?,
            kernels: HashMap::new(),
            capacity: 0,
            totals: Buffer::new(&recipe.gpu, "digit totals", MAX_PASSES * RADIX)?,
            starts: Buffer::new(&recipe.gpu, "digit starts", MAX_PASSES * RADIX)?,
            status: Buffer::new(&recipe.gpu, "tile status", 0)?,
            recipe,
        })
    }

    pub(super) fn keys_per_thread(&self) -> u32 {
        self.recipe.keys_per_thread(self.capacity)
    }

    /// The keys that one workgroup takes.
    pub(super) fn tile(&self) -> u32 {
        self.keys_per_thread() * RADIX
    }

    fn status_words(&self, capacity: u32) -> u32 {
        capacity.div_ceil(self.recipe.keys_per_thread(capacity) * RADIX) * RADIX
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
        let variant = Variant { keys_per_thread: self.keys_per_thread(), has_values };
        Ok(match self.kernels.entry(variant) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(self.recipe.kernels(variant)?).clone(),
        })
    }

    pub(super) fn record(&mut self, batch: &mut Batch<'_>, job: &Job<'_>) -> Result<()> {
        let Kernels { count, scatter, copy } = self.compile(job.data.values.is_some())?;
        let most = job.count.max().div_ceil(self.tile());
        batch.stage("count digits", |batch| self.count_digits(batch, &count, job, most))?;

        let tiles = if most <= self.recipe.spare_workgroups() {
            Size::workgroups_over([most, 1, 1], job.count)
        } else {
            Size::tiles(job.count, self.tile())
        };
        let (mut from, mut to) = (job.data, job.scratch);
        for (stage, digit) in (0..job.digits.passes).zip(&job.digits.each) {
            let make_indices = u32::from(job.make_indices && stage == 0);
            let mut args = moving(from, to);
            args.extend::<[Arg<'_>; _]>([
                ("status", &self.status),
                ("starts", &self.starts),
                ("stage", &stage),
                ("make_indices", &make_indices),
                ("zero", &0_u32),
                ("digit", digit),
            ]);
            batch.stage("scatter", |batch| scatter.dispatch(batch, tiles, &args))?;
            (from, to) = (to, from);
        }
        if job.copy_back && job.digits.passes % 2 == 1 {
            batch.stage("copy back", |batch| copy.dispatch(batch, tiles, &moving(from, to)))?;
        }
        Ok(())
    }

    fn count_digits(
        &self,
        batch: &mut Batch<'_>,
        count: &Kernel,
        job: &Job<'_>,
        tiles: u32,
    ) -> Result<()> {
        let Digits { passes, each } = job.digits;
        let grid = [tiles.min(self.recipe.counting_workgroups()), 1, 1];
        count.dispatch(
            batch,
            Size::workgroups_over(grid, job.count),
            &[
                ("keys", job.data.keys),
                ("totals", &self.totals),
                ("status", &self.status),
                ("passes", &passes),
                ("digits", &each),
            ],
        )?;
        let args: &[Arg<'_>] = &[("totals", &self.totals), ("starts", &self.starts)];
        self.find_starts.dispatch(batch, Size::workgroups([passes, 1, 1]), args)
    }
}

/// The arguments that the scatter and the copy both take.
fn moving<'a>(from: Side<'a>, to: Side<'a>) -> Vec<Arg<'a>> {
    let mut args: Vec<Arg<'a>> = vec![("keys_in", from.keys), ("keys_out", to.keys)];
    if let (Some(from), Some(to)) = (from.values, to.values) {
        args.extend::<[Arg<'a>; _]>([("values_in", from), ("values_out", to)]);
    }
    args
}
