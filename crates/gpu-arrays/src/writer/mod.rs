//! Writers: a WGSL function from an index to texels, run over a range.

mod compute;
mod fragment;
mod outputs;

use std::fmt;

use gpu_core::{Arg, Batch, Error, Result, check_limit};

use crate::table::Table;
use crate::{Kind, Storage};

pub use compute::{ComputeWriter, ComputeWriterOptions};
pub use fragment::FragmentWriter;
use outputs::Outputs;

/// The most channels that one writer can write: WebGPU's default number of storage textures.
pub const MAX_OUTPUT_CHANNELS: u32 = 4;

/// Something that can [write](crate::Arrays::write) arrays of kind `K`: a [`ComputeWriter`] for
/// storage arrays, or a [`FragmentWriter`] for any.
///
/// Both are built from a list of output bundles and a shader, and where both can write a format
/// they give the same texels. There must be at least one bundle, all with distinct names and the
/// same packing, and at most [`MAX_OUTPUT_CHANNELS`] channels in total. The shader defines this
/// function:
///
/// ```wgsl
/// fn texels(index: u32) -> Texels {
///     var out: Texels;
///     out.points_position = vec4f(f32(index), 0.0, 0.0, 1.0);
///     out.points_color = vec4f(1.0);
///     return out;
/// }
/// ```
///
/// The writer declares `Texels`, with a member `bundle_channel` for each output channel, in order.
/// With packed outputs the function runs once for each texel: `index` is that of the texel's first
/// element, and a member holds all its elements. The shader can have any slots, such as
/// [`Reader`](crate::Reader)s and parameters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot write `Arrays<{K}>`",
    note = "a `ComputeWriter` needs `Arrays<Storage>`; a `FragmentWriter` takes any arrays"
)]
#[expect(private_bounds, reason = "only this crate has writers")]
pub trait Writer<K: Kind>: Record + fmt::Debug {}

impl Writer<Storage> for ComputeWriter {}
impl<K: Kind> Writer<K> for FragmentWriter {}

/// The methods behind [`Writer`]. Being private, this also keeps other crates from implementing it.
trait Record {
    fn outputs(&self) -> &Outputs;

    /// Records a write whose range and outputs have been checked against `table`.
    fn record(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        range: WriteRange,
        args: &[Arg<'_>],
    ) -> Result<()>;
}

/// The elements that a writer writes, and the indices that its function sees.
///
/// Writers write whole texels. With packed outputs `at` must be a multiple of the packing, and so
/// must `count`, unless the range reaches the count of the arrays: then the spare elements of its
/// last texel become zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct WriteRange {
    /// The first element written.
    pub at: u32,
    /// How many elements are written.
    pub count: u32,
    /// The index that the function sees at `at`.
    pub first: u32,
}

impl WriteRange {
    /// `count` elements from `at` on, where the function sees each element's own index.
    pub const fn new(at: u32, count: u32) -> Self {
        Self { at, count, first: at }
    }

    /// Passes the function the index `first` for the element `at`, counting up from there.
    pub const fn first(self, first: u32) -> Self {
        Self { first, ..self }
    }

    /// Checks the range against `table` and returns its end. `count` is the table's count after the
    /// writes that come before this one.
    fn check(self, table: &Table, count: u32, outputs: &Outputs) -> Result<u32> {
        let (at, end) = (self.at, table.range_in_capacity(self.at, self.count)?.end);
        let last = (u64::from(self.first) + u64::from(self.count)).saturating_sub(1);
        let what = format_args!("the last index that {outputs} would see");
        check_limit(what, last, "32-bit indices", u32::MAX)?;
        let packing = outputs.packing().elements();
        let problem = if at % packing != 0 {
            "starts off a packing boundary"
        } else if end % packing != 0 && end < count {
            "ends off a packing boundary, and before the count"
        } else {
            return Ok(end);
        };
        let what = format_args!("the range {at}..{end} of {table}");
        let problem = format_args!("it {problem}; {outputs} writes {packing} elements at a time");
        Err(Error::invalid(what, problem))
    }
}

/// One entry of [`Arrays::write_many`](crate::Arrays::write_many).
#[derive(Clone, Copy)]
pub struct Write<'a, K: Kind> {
    writer: &'a dyn Writer<K>,
    range: WriteRange,
    args: &'a [Arg<'a>],
}

impl<'a, K: Kind> Write<'a, K> {
    /// A run of `writer` over `range`, where `args` fill the slots of its shader.
    pub fn new(writer: &'a dyn Writer<K>, range: WriteRange, args: &'a [Arg<'a>]) -> Self {
        Self { writer, range, args }
    }
}

impl<K: Kind> fmt::Debug for Write<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Write").field(&self.writer).field(&self.range).finish()
    }
}

/// Checks the outputs and range of every write, and only then records them.
pub(crate) fn record_all<K: Kind>(
    table: &mut Table,
    batch: &mut Batch<'_>,
    writes: &[Write<'_, K>],
) -> Result<()> {
    table.check_use(batch.gpu())?;
    let mut count = table.count;
    for Write { writer, range, .. } in writes {
        writer.outputs().textures(table)?;
        let end = range.check(table, count, writer.outputs())?;
        if range.count > 0 {
            count = count.max(end);
        }
    }
    for &Write { writer, range, args } in writes {
        writer.record(batch, table, range, args)?;
        table.raise_count(range.at..range.at + range.count);
    }
    Ok(())
}
