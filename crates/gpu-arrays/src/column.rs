//! A column's data on the CPU, and which Rust types may stand for its elements.

use std::any::{TypeId, type_name};
use std::fmt;

use bytemuck::Pod;
use gpu_core::{Error, Result, checked_count};

use crate::Format;

/// The CPU data of one column, for [`Arrays::from_columns`](crate::Arrays::from_columns).
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub(crate) path: &'a str,
    pub(crate) bytes: &'a [u8],
    values: ValueType,
}

impl<'a> Column<'a> {
    /// The elements of the column `"bundle.channel"`, laid out as for
    /// [`Arrays::upload`](crate::Arrays::upload).
    pub fn new<T: Pod>(column: &'a str, data: &'a [T]) -> Self {
        Self { path: column, bytes: bytemuck::cast_slice(data), values: ValueType::of::<T>() }
    }

    /// How many elements of `format` the data holds. `arrays` is the subject of any error.
    pub(crate) fn count(&self, arrays: impl fmt::Display, format: Format) -> Result<u32> {
        let (path, bytes, size) = (self.path, self.bytes.len(), format.size() as usize);
        self.values.check(&arrays, path, format)?;
        if !bytes.is_multiple_of(size) {
            let problem = format_args!(
                "{bytes} bytes are no whole number of the {size}-byte {format:?} elements of `{path}`"
            );
            return Err(Error::invalid(arrays, problem));
        }
        checked_count(format_args!("the length of `{path}`"), bytes / size)
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Column({:?}, {} bytes)", self.path, self.bytes.len())
    }
}

/// The Rust type of the values that are uploaded or read.
#[derive(Clone, Copy)]
pub(crate) struct ValueType {
    name: &'static str,
    size: usize,
    is_f64: bool,
}

impl ValueType {
    pub(crate) fn of<T: Pod>() -> Self {
        let doubles = [TypeId::of::<f64>(), TypeId::of::<[f64; 2]>()];
        let is_f64 = doubles.contains(&TypeId::of::<T>());
        Self { name: type_name::<T>(), size: size_of::<T>(), is_f64 }
    }

    /// Fails unless the type is an element of `format` or an equal part of one. This catches
    /// literals without a suffix: they are `i32` or `f64`, and their bytes would otherwise be taken
    /// for a larger number of narrower values.
    pub(crate) fn check(self, arrays: impl fmt::Display, path: &str, format: Format) -> Result<()> {
        let (Self { name, size, is_f64 }, element) = (self, format.size() as usize);
        if element.checked_rem(size) == Some(0) && !(is_f64 && format.scalar() == "f32") {
            return Ok(());
        }
        let problem = format_args!(
            "the {element}-byte {format:?} elements of `{path}` are not made of {size}-byte \
             values of type `{name}`"
        );
        Err(Error::invalid(arrays, problem))
    }
}
