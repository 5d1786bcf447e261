//! Bundles with one count and one capacity, and everything done to them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::{Pod, TransparentWrapper};
use gpu_core::slot::Binder;
use gpu_core::{Arg, Batch, Contents, Gpu, Readback, Resource, Result, check_limit, wgpu};

use crate::table::Table;
use crate::{Bundle, Column, Kind, Plain, Source, Storage, Target};
use crate::{Write, WriteRange, Writer, writer};

/// A table on the GPU: several [`Bundle`]s with one count and one capacity, zero when new.
///
/// `K` is its [`Kind`], which says whether compute shaders can write it. Methods name a column as
/// `"bundle.channel"`.
///
/// The count is how many elements a [`Reader`](crate::Reader) sees. It is kept on the CPU and
/// changes as work is recorded, so each dispatch or draw sees the count of its place in the batch.
/// Shaders meet arrays only then, so resizing or swapping them needs no rebinding.
#[derive(TransparentWrapper)]
#[repr(transparent)]
#[transparent(Table)]
pub struct Arrays<K: Kind = Plain> {
    table: Table,
    kind: PhantomData<K>,
}

impl<K: Kind> Arrays<K> {
    /// Allocates room for `capacity` elements, with a count of zero. `label` names the arrays in
    /// errors and debuggers; `kind` is [`Storage`], [`Plain`] or a `bool`.
    pub fn new(gpu: &Gpu, label: &str, bundles: &[Bundle], capacity: u32, kind: K) -> Result<Self> {
        Table::new(gpu, label, bundles, capacity, kind.is_storage()).map(Self::wrap)
    }

    /// Allocates a copy of `columns`, whose common length becomes the count and the capacity.
    /// Columns that are left out are zero. It goes through the queue, so it needs no batch.
    pub fn from_columns(
        gpu: &Gpu,
        label: &str,
        bundles: &[Bundle],
        columns: &[Column<'_>],
        kind: K,
    ) -> Result<Self> {
        Table::from_columns(gpu, label, bundles, columns, kind.is_storage()).map(Self::wrap)
    }

    /// How many elements readers see.
    pub fn count(&self) -> u32 {
        self.table.count
    }

    /// Sets the count, to at most the capacity. No element changes.
    pub fn set_count(&mut self, count: u32) -> Result<()> {
        check_limit(format_args!("the count of {self}"), count, "their capacity", self.capacity())?;
        self.table.count = count;
        Ok(())
    }

    /// How many elements there is room for.
    pub fn capacity(&self) -> u32 {
        self.table.capacity
    }

    /// The size of the textures in bytes, before any padding that the driver adds.
    pub fn byte_len(&self) -> u64 {
        self.table.byte_len()
    }

    /// The name that they were given.
    pub fn label(&self) -> &str {
        &self.table.label
    }

    /// The `Gpu` that they live on.
    pub fn gpu(&self) -> &Gpu {
        &self.table.gpu
    }

    /// Their bundles.
    pub fn bundles(&self) -> &[Bundle] {
        &self.table.bundles
    }

    /// The bundle with this name, if they have one.
    pub fn bundle(&self, name: &str) -> Option<&Bundle> {
        self.bundles().iter().find(|bundle| bundle.name() == name)
    }

    /// Whether they are storage arrays.
    pub fn has_storage(&self) -> bool {
        self.table.storage
    }

    /// The texture of a column, which resizing and swapping replace. Where an element lies in it
    /// is a matter of tuning and may change between versions; a [`Reader`](crate::Reader) knows.
    pub fn raw(&self, column: &str) -> Result<&wgpu::Texture> {
        self.table.check_use(self.gpu())?;
        Ok(&self.table.column(column)?.raw)
    }

    /// The bundle with this name, as the argument of a [`Reader`](crate::Reader). If the reader's
    /// own bundle has that name, the arrays themselves will do.
    pub fn source<'a>(&'a self, bundle: &'a str) -> Source<'a> {
        Source { table: &self.table, bundle: Some(bundle) }
    }

    /// Records writing `data` to a column from element `at` on, and raises the count to its end.
    ///
    /// `T` is an element or an equal part of one: `[f32; 4]`s and four times as many `f32`s both
    /// fill a `Float32x4` channel. Bytes are copied, never converted, so `f64`s are refused for a
    /// channel of floats. The range can start and end anywhere, even inside a packed texel.
    pub fn upload<T: Pod>(
        &mut self,
        batch: &mut Batch<'_>,
        column: &str,
        at: u32,
        data: &[T],
    ) -> Result<()> {
        self.table.upload(batch, Column::new(column, data), at)
    }

    /// Reads `range` of a column as it is after everything submitted so far. **Submits** the copy.
    ///
    /// An open end stops at the count, and a given one can reach the capacity. `T` is an element
    /// or an equal part of one, such as a component.
    pub async fn read<T: Pod>(&self, column: &str, range: impl RangeBounds<u32>) -> Result<Vec<T>> {
        self.gpu().submit(|batch| self.record_read(batch, column, range))?.wait().await
    }

    /// Records a [`read`](Self::read) at this point of the batch, to be picked up later.
    pub fn record_read<T: Pod>(
        &self,
        batch: &mut Batch<'_>,
        column: &str,
        range: impl RangeBounds<u32>,
    ) -> Result<Readback<Vec<T>>> {
        self.table.record_read(batch, column, range)
    }

    /// Records copying `range` of `source` to element `at` onwards, and raises the count to its end.
    ///
    /// Every bundle whose name both have is copied, and the rest are left alone. An open end stops
    /// at the count of `source`. Both ranges can start and end anywhere.
    pub fn copy_from(
        &mut self,
        batch: &mut Batch<'_>,
        at: u32,
        source: &Arrays<impl Kind>,
        range: impl RangeBounds<u32>,
    ) -> Result<()> {
        self.table.copy_from(batch, at, &source.table, range)
    }

    /// Records running `writer` over `range`, and raises the count to its end. `args` fill the
    /// slots of the writer's shader.
    ///
    /// A writer cannot read the arrays that it writes, and the borrow checker says so. Read other
    /// arrays, then [`swap`](Self::swap).
    ///
    /// ```compile_fail,E0502
    /// # use gpu_arrays::{Arrays, ComputeWriter, Result, Storage, WriteRange, gpu_core::Batch};
    /// fn step(batch: &mut Batch, mut arrays: Arrays<Storage>, writer: &ComputeWriter) -> Result<()> {
    ///     arrays.write(batch, writer, WriteRange::new(0, 100), &[("old", &arrays)])
    /// }
    /// ```
    pub fn write(
        &mut self,
        batch: &mut Batch<'_>,
        writer: &dyn Writer<K>,
        range: WriteRange,
        args: &[Arg<'_>],
    ) -> Result<()> {
        self.write_many(batch, &[Write::new(writer, range, args)])
    }

    /// Records several [`write`](Self::write)s in order, by writers of either kind. All their
    /// ranges and outputs are checked before any is recorded.
    pub fn write_many(&mut self, batch: &mut Batch<'_>, writes: &[Write<'_, K>]) -> Result<()> {
        writer::record_all(&mut self.table, batch, writes)
    }

    /// Makes the capacity exactly `capacity`. On failure the arrays are as they were.
    ///
    /// Keeping the contents keeps the count, as far as it fits. Discarding them makes it zero.
    pub fn set_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        self.table.set_capacity(capacity, contents)
    }

    /// Makes room for at least `capacity` elements, treating the contents as
    /// [`set_capacity`](Self::set_capacity) does. Growth doubles, but never past the limit.
    pub fn ensure_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        if capacity <= self.capacity() {
            return self.set_capacity(self.capacity(), contents);
        }
        let most = Arrays::max_capacity(self.gpu(), self.bundles());
        self.set_capacity(capacity.max(self.capacity().saturating_mul(2).min(most)), contents)
    }

    /// Trades textures, count, capacity and label with `other`, at no cost on the GPU. Both must
    /// have the same bundles and the same kind.
    pub fn swap(&mut self, other: &mut Self) -> Result<()> {
        self.table.swap(&mut other.table)
    }

    /// The same arrays with their kind known only at run time.
    pub fn into_dynamic(self) -> Arrays<bool> {
        Arrays::wrap(self.table)
    }
}

impl Arrays {
    /// The largest capacity that the texture limits of `gpu` allow for arrays of any kind with
    /// these bundles. Memory may run out first.
    pub fn max_capacity(gpu: &Gpu, bundles: &[Bundle]) -> u32 {
        Table::max_capacity(gpu, bundles)
    }
}

impl Arrays<Storage> {
    /// The bundle with this name, as the argument of a [`Store`](crate::Store).
    pub fn target<'a>(&'a self, bundle: &'a str) -> Target<'a> {
        Target { table: &self.table, bundle }
    }
}

/// Narrowing arrays whose kind was chosen at run time.
impl Arrays<bool> {
    /// These as storage arrays, if they are.
    pub fn as_storage(&self) -> Option<&Arrays<Storage>> {
        self.has_storage().then(|| Arrays::wrap_ref(&self.table))
    }

    /// These as storage arrays that can be written, if they are.
    pub fn as_storage_mut(&mut self) -> Option<&mut Arrays<Storage>> {
        self.has_storage().then(|| Arrays::wrap_mut(&mut self.table))
    }

    /// Storage arrays if these are, and otherwise plain ones.
    #[expect(clippy::result_large_err, reason = "both sides hold the same arrays")]
    pub fn into_storage(self) -> Result<Arrays<Storage>, Arrays<Plain>> {
        if self.has_storage() {
            Ok(Arrays::wrap(self.table))
        } else {
            Err(Arrays::wrap(self.table))
        }
    }
}

impl<K: Kind> Resource for Arrays<K> {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        Source { table: &self.table, bundle: None }.bind(binder)
    }
}

/// Names the arrays as error messages do: ``arrays `label` ``.
impl<K: Kind> fmt::Display for Arrays<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.table, f)
    }
}

impl<K: Kind> fmt::Debug for Arrays<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.table, f)
    }
}
