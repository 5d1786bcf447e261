//! [`Arrays`], the public handle to a table on the GPU.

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
/// changes as work is recorded, so each dispatch or draw sees the count as it was when that
/// dispatch or draw was recorded. Arrays are bound at that moment too, so resizing or swapping them
/// needs no rebinding.
///
/// Besides the errors that each method lists, any use of the contents fails if the batch belongs to
/// another [`Gpu`], or with [`Error::Dropped`](crate::Error::Dropped) if the copy of an earlier
/// resize was never submitted. Resizing with [`Contents::Discard`] clears the latter.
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
    ///
    /// # Errors
    /// If `bundles` is empty, has two of one name or has an [invalid](Bundle) one, or `capacity` is
    /// past [`max_capacity`](Arrays::max_capacity).
    pub fn new(gpu: &Gpu, label: &str, bundles: &[Bundle], capacity: u32, kind: K) -> Result<Self> {
        Table::new(gpu, label, bundles, capacity, kind.is_storage()).map(Self::wrap)
    }

    /// Allocates a copy of `columns`, whose common length becomes the count and the capacity.
    /// Columns that are left out are zero. The upload goes through the queue and needs no batch.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if a column is unknown, is given twice, differs in length from
    /// the others, or has data that [`upload`](Self::upload) would refuse.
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
    ///
    /// # Errors
    /// If `count` is past the capacity.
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

    /// The name of the arrays in errors and debuggers.
    pub fn label(&self) -> &str {
        &self.table.label
    }

    /// The `Gpu` that holds the textures.
    pub fn gpu(&self) -> &Gpu {
        &self.table.gpu
    }

    /// The bundles that the arrays were created with.
    pub fn bundles(&self) -> &[Bundle] {
        &self.table.bundles
    }

    /// The bundle with this name, if there is one.
    pub fn bundle(&self, name: &str) -> Option<&Bundle> {
        self.bundles().iter().find(|bundle| bundle.name() == name)
    }

    /// Whether these are [`Storage`] arrays, which compute shaders can write.
    pub fn has_storage(&self) -> bool {
        self.table.storage
    }

    /// The texture of a column. Resizing and swapping replace it. The layout of its elements may
    /// change between versions, so load them through a [`Reader`](crate::Reader).
    ///
    /// # Errors
    /// If there is no such column.
    pub fn raw(&self, column: &str) -> Result<&wgpu::Texture> {
        self.table.check_use(self.gpu())?;
        Ok(&self.table.column(column)?.raw)
    }

    /// The bundle with this name, as the argument of a [`Reader`](crate::Reader). If the reader was
    /// defined with a bundle of the same name, you can pass the arrays themselves instead.
    pub fn source<'a>(&'a self, bundle: &'a str) -> Source<'a> {
        Source { table: &self.table, bundle: Some(bundle) }
    }

    /// Records writing `data` to a column from element `at` on, and raises the count to cover it.
    ///
    /// `T` is an element or an equal part of one: `[f32; 4]`s and four times as many `f32`s both
    /// fill a `Float32x4` channel. Bytes are copied, never converted, so `f64`s are refused for a
    /// channel of floats. The range can start and end anywhere, even inside a packed texel.
    ///
    /// # Errors
    /// If there is no such column, `data` is not a whole number of its elements, `T` is not an
    /// element or an equal part of one, or the range ends past the capacity.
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
    /// A range with no end stops at the count; an explicit end can reach the capacity. `T` is an
    /// element or an equal part of one, such as a component.
    ///
    /// # Errors
    /// If there is no such column, `T` is not an element or an equal part of one, or `range` is out
    /// of those bounds.
    pub async fn read<T: Pod>(&self, column: &str, range: impl RangeBounds<u32>) -> Result<Vec<T>> {
        self.gpu().submit(|batch| self.record_read(batch, column, range))?.wait().await
    }

    /// Records a [`read`](Self::read) at this point of the batch, to be picked up later.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn record_read<T: Pod>(
        &self,
        batch: &mut Batch<'_>,
        column: &str,
        range: impl RangeBounds<u32>,
    ) -> Result<Readback<Vec<T>>> {
        self.table.record_read(batch, column, range)
    }

    /// Records copying `range` of `source` to element `at` onwards, and raises the count to cover
    /// the copy.
    ///
    /// Each bundle is copied from the bundle of the same name in `source`, and is left alone if
    /// there is none. A range with no end stops at the count of `source`. Both ranges can start and
    /// end anywhere.
    ///
    /// # Errors
    /// If either range is out of bounds, the two share no bundle's name, or a shared bundle of
    /// `source` lacks a channel or has it in another format or packing.
    pub fn copy_from(
        &mut self,
        batch: &mut Batch<'_>,
        at: u32,
        source: &Arrays<impl Kind>,
        range: impl RangeBounds<u32>,
    ) -> Result<()> {
        self.table.copy_from(batch, at, &source.table, range)
    }

    /// Records running `writer` over `range`, and raises the count to cover it. `args` fill the
    /// slots of the writer's shader.
    ///
    /// A writer cannot read the arrays that it writes, which the borrow checker enforces. Read a
    /// second set of arrays, then [`swap`](Self::swap) the two.
    ///
    /// ```compile_fail,E0502
    /// # use gpu_arrays::{Arrays, ComputeWriter, Result, Storage, WriteRange, gpu_core::Batch};
    /// fn step(batch: &mut Batch, mut arrays: Arrays<Storage>, writer: &ComputeWriter) -> Result<()> {
    ///     arrays.write(batch, writer, WriteRange::new(0, 100), &[("old", &arrays)])
    /// }
    /// ```
    ///
    /// # Errors
    /// If the arrays lack one of the writer's output channels in its format and packing, `range`
    /// ends past the capacity or breaks the [rules for packed outputs](WriteRange), its last index
    /// overflows a `u32`, or `args` do not fit the shader's slots.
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
    ///
    /// # Errors
    /// As [`write`](Self::write). Wrong `args` are found only when their own write is recorded, so
    /// the writes before it stay in the batch.
    pub fn write_many(&mut self, batch: &mut Batch<'_>, writes: &[Write<'_, K>]) -> Result<()> {
        writer::record_all(&mut self.table, batch, writes)
    }

    /// Makes the capacity exactly `capacity`.
    ///
    /// Keeping the contents keeps the count, as far as it fits. Discarding them makes it zero.
    ///
    /// # Errors
    /// If `capacity` is past [`max_capacity`](Arrays::max_capacity). On any failure the arrays are
    /// unchanged.
    pub fn set_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        self.table.set_capacity(capacity, contents)
    }

    /// Makes room for at least `capacity` elements, treating the contents as
    /// [`set_capacity`](Self::set_capacity) does. Growth at least doubles the capacity, up to
    /// [`max_capacity`](Arrays::max_capacity).
    ///
    /// # Errors
    /// As [`set_capacity`](Self::set_capacity).
    pub fn ensure_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        if capacity <= self.capacity() {
            return self.set_capacity(self.capacity(), contents);
        }
        let limit = Arrays::max_capacity(self.gpu(), self.bundles());
        self.set_capacity(capacity.max(self.capacity().saturating_mul(2).min(limit)), contents)
    }

    /// Exchanges textures, count, capacity and label with `other`, at no cost on the GPU.
    ///
    /// # Errors
    /// If the two differ in their bundles, their kind or their `Gpu`.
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
    /// The arrays as [`Storage`] arrays, or `None` if they are plain.
    pub fn as_storage(&self) -> Option<&Arrays<Storage>> {
        self.has_storage().then(|| Arrays::wrap_ref(&self.table))
    }

    /// Like [`as_storage`](Self::as_storage), with mutable access.
    pub fn as_storage_mut(&mut self) -> Option<&mut Arrays<Storage>> {
        self.has_storage().then(|| Arrays::wrap_mut(&mut self.table))
    }

    /// Converts the arrays to [`Storage`] arrays.
    ///
    /// # Errors
    /// If they were created without storage, gives them back as [`Plain`] arrays.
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
