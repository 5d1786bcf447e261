//! The error type of every GPU operation in the workspace, and the checks that produce it.

use std::fmt::Display;
use std::ops::{Bound, Range, RangeBounds};

/// The result of a GPU operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to change.
///
/// Any call that uses the device can fail with [`DeviceLost`](Self::DeviceLost), or with
/// [`Refused`](Self::Refused) if memory runs out. One that is given an object of another
/// [`Gpu`](crate::Gpu) fails with [`Invalid`](Self::Invalid). The `# Errors` sections of these crates
/// list what else can go wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter fits the request, or the adapter gave no device.
    #[error("no usable GPU: {reason}")]
    #[non_exhaustive]
    NoDevice {
        /// Why not, with the remedy.
        reason: String,
    },
    /// The device lacks a capability.
    #[error("{what} needs {needs}, which this device does not have enabled")]
    #[non_exhaustive]
    Unsupported {
        /// What was asked for.
        what: String,
        /// The missing capability.
        needs: String,
    },
    /// A value is past a limit of the device or of the library.
    #[error("{what} is {value}, past the limit of {limit} ({limit_name})")]
    #[non_exhaustive]
    Limit {
        /// What was measured.
        what: String,
        /// The value asked for.
        value: u64,
        /// The limit's name; for a device limit, its field in [`wgpu::Limits`].
        limit_name: &'static str,
        /// The largest value allowed.
        limit: u64,
    },
    /// A range is reversed or reaches past the end.
    #[error("the range {start}..{end} does not lie within {what}, which holds {len}")]
    #[non_exhaustive]
    OutOfRange {
        /// What was indexed.
        what: String,
        /// The first index asked for.
        start: u64,
        /// One past the last index asked for.
        end: u64,
        /// How many elements there are.
        len: u64,
    },
    /// An argument cannot be used as it is.
    #[error("{what}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The thing at fault.
        what: String,
        /// What is wrong with it.
        problem: String,
    },
    /// WGSL does not compile.
    #[error("{label}{}: {message}", place(*line, *column))]
    #[non_exhaustive]
    Wgsl {
        /// The label of the source text at fault.
        label: String,
        /// The line in that text, from 1; 0 if the fault is in no one line of it.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
        /// The compiler's message, and the line itself.
        message: String,
    },
    /// Work that something depends on was recorded into an encoder that was never submitted.
    #[error("{what} was recorded into an encoder that was dropped without being submitted")]
    #[non_exhaustive]
    Dropped {
        /// The work that never ran.
        what: String,
    },
    /// The device was lost, so no result will arrive.
    #[error("the GPU device was lost; create a new one and rebuild what lived on it")]
    DeviceLost,
    /// A check of a [self-test](crate::self_test) got another answer than the known one.
    #[error("wrong answer: {problem}")]
    #[non_exhaustive]
    WrongAnswer {
        /// What differed.
        problem: String,
    },
    /// wgpu refused to create an object, for lack of memory or for a reason of its own.
    #[error("the device refused to create `{label}`: {message}")]
    #[non_exhaustive]
    Refused {
        /// The object's label.
        label: String,
        /// wgpu's message.
        message: String,
    },
}

fn place(line: usize, column: usize) -> String {
    if line == 0 { String::new() } else { format!(":{line}:{column}") }
}

impl Error {
    /// An [`Error::Invalid`]: `what` is the thing at fault, and `problem` says what to change.
    pub fn invalid(what: impl Display, problem: impl Display) -> Self {
        Self::Invalid { what: what.to_string(), problem: problem.to_string() }
    }

    /// An [`Error::Unsupported`]: `what` cannot work without `needs`.
    pub fn unsupported(what: impl Display, needs: impl Display) -> Self {
        Self::Unsupported { what: what.to_string(), needs: needs.to_string() }
    }
}

/// Checks `value` against the limit `limit_name`.
///
/// `what` is formatted only on failure, so `format_args!` costs nothing otherwise.
///
/// # Errors
///
/// [`Error::Limit`] if `value` is above `limit`.
pub fn check_limit(
    what: impl Display,
    value: impl Into<u64>,
    limit_name: &'static str,
    limit: impl Into<u64>,
) -> Result<()> {
    let (value, limit) = (value.into(), limit.into());
    if value > limit {
        return Err(Error::Limit { what: what.to_string(), value, limit_name, limit });
    }
    Ok(())
}

/// Resolves `range` against `len` elements.
///
/// The bounds may be `u64`, so that an `offset + count` can be checked without overflowing.
///
/// # Errors
///
/// [`Error::OutOfRange`] if the range is reversed or ends past `len`.
pub fn check_range<I: Into<u64> + Copy>(
    what: impl Display,
    range: impl RangeBounds<I>,
    len: u32,
) -> Result<Range<u32>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start.into(),
        Bound::Excluded(&start) => start.into().saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.into().saturating_add(1),
        Bound::Excluded(&end) => end.into(),
        Bound::Unbounded => len.into(),
    };
    match (u32::try_from(start), u32::try_from(end)) {
        (Ok(start), Ok(end)) if start <= end && end <= len => Ok(start..end),
        _ => Err(Error::OutOfRange { what: what.to_string(), start, end, len: len.into() }),
    }
}

/// Turns a slice's length into the `u32` that WGSL counts in.
///
/// # Errors
///
/// [`Error::Limit`] if `len` is above `u32::MAX`.
pub fn checked_count(what: impl Display, len: usize) -> Result<u32> {
    u32::try_from(len).map_err(|_| Error::Limit {
        what: what.to_string(),
        value: len as u64,
        limit_name: "32-bit indices",
        limit: u32::MAX.into(),
    })
}
