//! The sort's cases.

use std::cell::RefCell;

use anyhow::Result;
use gpu_core::{Batch, Buffer, Count, Gpu};
use gpu_sort::{Order, RadixSort, RadixSortOptions};
use resident_benches::{Record, Suite};

use crate::input::{Input, random};

type Keys = fn(u32) -> u32;

const SKEWED: [(&str, Keys); 4] = [
    ("sort-skewed-equal", |_| 0x1234_5678),
    ("sort-skewed-few", |index| random(random(index) % 16)),
    ("sort-skewed-sorted", |index| index),
    // Each bit is set one time in eight.
    ("sort-skewed-sparse", |index| random(index) & random(!index) & random(random(index))),
];

#[derive(Clone, Copy)]
enum Form {
    Keys,
    Pairs,
    Argsort,
}

/// One sorter, with its name in the results.
struct Contender {
    name: &'static str,
    gpu: Gpu,
    sort: RadixSort,
}

impl Contender {
    fn new(name: &'static str, gpu: Gpu, options: RadixSortOptions) -> Result<Self> {
        Ok(Self { name, sort: RadixSort::new(&gpu, &options)?, gpu })
    }

    /// Checks and then times sorting the first `live` items of `input`.
    fn time<'s>(
        &mut self,
        suite: &'s mut Suite,
        (case, input): (&str, &Input),
        form: Form,
        (count, live): (Count<'_>, u32),
        bits: u32,
    ) -> Result<&'s mut Record> {
        let Self { name, sort, .. } = self;
        let (Input { gpu, keys, values, .. }, order) = (input, Order::ascending().bits(bits));
        let values_to_check = (!matches!(form, Form::Keys)).then_some(values);
        match values_to_check {
            Some(_) => sort.set_pair_capacity(input.size())?,
            None => sort.set_key_capacity(input.size())?,
        }
        let data_bytes = keys.byte_len() + values_to_check.map_or(0, Buffer::byte_len);
        let scratch = sort.byte_len() as f64 / data_bytes as f64;
        let mut work = |batch: &mut Batch<'_>| match form {
            Form::Keys => sort.sort_keys(batch, keys, count, order),
            Form::Pairs => sort.sort_pairs(batch, keys, values, count, order),
            Form::Argsort => sort.argsort(batch, keys, values, count, order),
        };
        gpu.submit(|batch| input.restore(batch).and_then(|()| work(batch)))?;
        input.check(keys, values_to_check, live, bits)?;
        let record =
            suite.time_gpu((case, live.into(), name), gpu, |batch| input.restore(batch), work)?;
        Ok(record.note("scratch_over_data", scratch))
    }

    /// Pairs by 24 bits, in the form that swaps buffers and so needs no copy.
    fn time_swapping(&mut self, suite: &mut Suite, input: Input) -> Result<()> {
        const BITS: u32 = 24;
        let (size, input) = (input.size(), RefCell::new(input));
        let restore = |batch: &mut Batch<'_>| input.borrow().restore(batch);
        let work = |batch: &mut Batch<'_>| {
            let Input { keys, values, .. } = &mut *input.borrow_mut();
            self.sort.sort_pairs_swapping(batch, keys, values, size, Order::ascending().bits(BITS))
        };
        let id = ("sort-24-bits", size.into(), "resident-swapping");
        suite.time_gpu(id, &self.gpu, restore, work)?;
        let input = input.into_inner();
        input.check(&input.keys, Some(&input.values), size, BITS)
    }

    fn time_all(&mut self, suite: &mut Suite, case: &str, input: &Input, form: Form) -> Result<()> {
        self.time(suite, (case, input), form, (input.size().into(), input.size()), 32).map(drop)
    }
}

/// The default sorter on the full device, and at default limits with no features.
pub(crate) struct Sorts([Contender; 2]);

impl Sorts {
    pub(crate) fn new(suite: &Suite) -> Result<Self> {
        let options = RadixSortOptions::default();
        Ok(Self([
            Contender::new("resident", suite.gpu(), options)?,
            Contender::new("resident-portable", suite.baseline_gpu()?, options)?,
        ]))
    }

    /// `sort-pairs` or `sort-keys`.
    pub(crate) fn random(&mut self, suite: &mut Suite, case: &str, size: u32) -> Result<()> {
        let form = if case == "sort-keys" { Form::Keys } else { Form::Pairs };
        for contender in &mut self.0 {
            if size > Buffer::<u32>::max_capacity(&contender.gpu) {
                println!("skipped {} at {size}: no buffer can be that large", contender.name);
                continue;
            }
            let input = Input::new(&contender.gpu, size, random)?;
            contender.time_all(suite, case, &input, form)?;
            #[cfg(feature = "peers")]
            if contender.name == "resident" {
                crate::lampshade::time(suite, case, &input)?;
            }
        }
        Ok(())
    }

    /// What `top-k` is measured against: sorting all of its keys.
    pub(crate) fn keys_for_top_k(suite: &mut Suite, size: u32) -> Result<()> {
        let mut sort = Contender::new("resident-sort", suite.gpu(), RadixSortOptions::default())?;
        let input = Input::new(&sort.gpu, size, random)?;
        sort.time_all(suite, "top-k", &input, Form::Keys)
    }

    /// The cases that no peer runs.
    pub(crate) fn variants(&mut self, suite: &mut Suite, size: u32) -> Result<()> {
        for (case, keys) in SKEWED {
            for contender in self.0.iter_mut().filter(|_| suite.wants(case)).collect::<Vec<_>>() {
                let input = Input::new(&contender.gpu, size, keys)?;
                contender.time_all(suite, case, &input, Form::Pairs)?;
            }
        }

        let [full, portable] = &mut self.0;
        let input = Input::new(&full.gpu, size, random)?;
        if suite.wants("sort-indices") {
            full.time_all(suite, "sort-indices", &input, Form::Argsort)?;
        }
        if suite.wants("sort-8-keys-a-thread") {
            let options = RadixSortOptions::default().keys_per_thread(8);
            for Contender { name, gpu, .. } in [&*full, &*portable] {
                let mut eight = Contender::new(name, gpu.clone(), options)?;
                let input = Input::new(gpu, size, random)?;
                eight.time_all(suite, "sort-8-keys-a-thread", &input, Form::Pairs)?;
            }
        }
        for (case, bits) in [("sort-16-bits", 16), ("sort-24-bits", 24)] {
            if suite.wants(case) {
                full.time(suite, (case, &input), Form::Pairs, (size.into(), size), bits)?;
            }
        }
        if suite.wants("sort-gpu-count") {
            for live in [size / 256, size / 16, size] {
                let counts = Buffer::from_slice(&full.gpu, "count", &[live])?;
                let count = (Count::on_gpu(&counts, 0, size), live);
                full.time(suite, ("sort-gpu-count", &input), Form::Pairs, count, 32)?
                    .note("capacity", size.into());
            }
        }
        if suite.wants("sort-24-bits") {
            full.time_swapping(suite, input)?;
        }
        Ok(())
    }
}
