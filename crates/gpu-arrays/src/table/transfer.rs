//! Checking uploads, reads and copies, and handing them to the textures.

use std::ops::{Range, RangeBounds};

use bytemuck::Pod;
use gpu_core::{Batch, Error, Gpu, Readback, Result, check_limit, check_range};

use super::Table;
use crate::column::ValueType;
use crate::{Bundle, Column};

impl Table {
    pub(crate) fn from_columns(
        gpu: &Gpu,
        label: &str,
        bundles: &[Bundle],
        columns: &[Column<'_>],
        storage: bool,
    ) -> Result<Self> {
        // The capacity depends on the columns' formats. An empty table validates the bundles and
        // looks those formats up.
        let empty = Self::new(gpu, label, bundles, 0, storage)?;
        let mut count = None;
        for (index, column @ &Column { path, .. }) in columns.iter().enumerate() {
            let len = column.count(&empty, empty.column(path)?.channel.format())?;
            let (first, expected) = (columns[0].path, *count.get_or_insert(len));
            if len != expected {
                let problem = format_args!("`{path}` has {len} elements but `{first}` {expected}");
                return Err(Error::invalid(&empty, problem));
            }
            if columns[..index].iter().any(|earlier| earlier.path == path) {
                return Err(Error::invalid(&empty, format_args!("`{path}` is given twice")));
            }
        }
        let mut table = Self::new(gpu, label, bundles, count.unwrap_or(0), storage)?;
        table.count = table.capacity;
        for column in columns {
            table.column(column.path)?.initialize(gpu, column.bytes, table.count)?;
        }
        Ok(table)
    }

    pub(crate) fn upload(
        &mut self,
        batch: &mut Batch<'_>,
        column: Column<'_>,
        at: u32,
    ) -> Result<()> {
        self.check_use(batch.gpu())?;
        let texture = self.column(column.path)?;
        let range = self.range_in_capacity(at, column.count(&*self, texture.channel.format())?)?;
        texture.upload(batch, &self.splicer, range.clone(), column.bytes)?;
        self.raise_count(range);
        Ok(())
    }

    pub(crate) fn record_read<T: Pod>(
        &self,
        batch: &mut Batch<'_>,
        path: &str,
        range: impl RangeBounds<u32>,
    ) -> Result<Readback<Vec<T>>> {
        self.check_use(batch.gpu())?;
        let (texture, range) = (self.column(path)?, self.resolve_range(range)?);
        let format = texture.channel.format();
        ValueType::of::<T>().check(self, path, format)?;
        let bytes = u64::from(range.end - range.start) * u64::from(format.size());
        let what = format_args!("the size in bytes of a read of {self}");
        check_limit(what, bytes, "addressable memory", isize::MAX as u64)?;
        texture.read(batch, range)
    }

    pub(crate) fn copy_from(
        &mut self,
        batch: &mut Batch<'_>,
        at: u32,
        source: &Self,
        range: impl RangeBounds<u32>,
    ) -> Result<()> {
        self.check_use(batch.gpu())?;
        source.check_use(batch.gpu())?;
        let range = source.resolve_range(range)?;
        let target = self.range_in_capacity(at, range.end - range.start)?;
        let mut pairs = Vec::new();
        for (bundle, textures) in self.bundles.iter().zip(&self.textures) {
            if source.bundles.iter().any(|theirs| theirs.name() == bundle.name()) {
                for (to, from) in
                    textures.iter().zip(source.matching_textures(bundle.name(), bundle))
                {
                    pairs.push((to, from?));
                }
            }
        }
        if pairs.is_empty() {
            let problem =
                format_args!("they share no bundle with {source}, so nothing can be copied");
            return Err(Error::invalid(self, problem));
        }
        for (to, from) in pairs {
            to.copy(batch, &self.splicer, at, from, range.clone())?;
        }
        self.raise_count(target);
        Ok(())
    }

    /// The `count` elements from `at` on, if they lie within the capacity.
    pub(crate) fn range_in_capacity(&self, at: u32, count: u32) -> Result<Range<u32>> {
        let what = format_args!("the capacity of {self}");
        check_range(what, u64::from(at)..u64::from(at) + u64::from(count), self.capacity)
    }

    /// Raises the count to the end of a range that was written. An empty range changes nothing.
    pub(crate) fn raise_count(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.count = self.count.max(range.end);
        }
    }

    /// Checks a range to read. With no end it stops at the count; an explicit end may reach the
    /// capacity.
    fn resolve_range(&self, range: impl RangeBounds<u32>) -> Result<Range<u32>> {
        if range.end_bound() == std::ops::Bound::Unbounded {
            return check_range(format_args!("the count of {self}"), range, self.count);
        }
        check_range(format_args!("the capacity of {self}"), range, self.capacity)
    }
}
