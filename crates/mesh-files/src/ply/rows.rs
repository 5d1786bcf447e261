//! The rows after a PLY header, as numbers. `f64` holds every type that a mesh needs.

use super::header::{Element, Scalar};
use crate::error::{Result, bail};
use crate::text::{self, quoted};

const CUT_SHORT: &str = "the file is cut short";

/// The values of one row, property after property.
#[derive(Default)]
pub(super) struct Row {
    values: Vec<f64>,
    /// Where each property's values start, and where the last one's end.
    starts: Vec<usize>,
}

impl Row {
    pub(super) fn scalar(&self, property: usize) -> f64 {
        self.values[self.starts[property]]
    }

    pub(super) fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    /// Reads a row of `element`, taking each number from `next`. Nothing is reserved for the length
    /// that a list claims, so a damaged length cannot exhaust memory.
    fn fill(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Result<f64>,
    ) -> Result<()> {
        self.values.clear();
        self.starts.clear();
        for property in &element.properties {
            self.starts.push(self.values.len());
            let length = match property.length {
                Some(scalar) => exact_u32(next(scalar)?, "length of a list")?,
                None => 1,
            };
            for _ in 0..length {
                self.values.push(next(property.scalar)?);
            }
        }
        self.starts.push(self.values.len());
        Ok(())
    }
}

/// `value` as a `u32`, if it is one exactly. `what` names it in the error.
#[expect(clippy::cast_possible_truncation, reason = "the result is compared with the value")]
pub(super) fn exact_u32(value: f64, what: &str) -> Result<u32> {
    match value as u32 {
        integer if f64::from(integer) == value => Ok(integer),
        _ => bail!(Invalid, "{value} cannot be the {what}"),
    }
}

/// The body of a PLY file, text or binary.
pub(super) trait Rows {
    fn read(&mut self, element: &Element, row: &mut Row) -> Result<()>;

    /// Whether anything but blanks is left.
    fn has_more(&mut self) -> bool;
}

/// A text body, with one row on each line. `lines` gives each line with its number, and skips blank
/// ones.
pub(super) struct TextRows<I> {
    pub(super) lines: I,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Rows for TextRows<I> {
    fn read(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        let Some((line, text)) = self.lines.next() else { bail!(Truncated, "{CUT_SHORT}") };
        let mut words = text::words(text);
        row.fill(element, |scalar| {
            let Some(word) = words.next() else {
                bail!(Invalid, "line {line} has fewer numbers than the header declares");
            };
            // Rounding twice, by way of `f64`, could change the last bit.
            let number = match scalar {
                Scalar::F32 => text::number::<f32>(word).map(f64::from),
                _ => text::number(word),
            };
            match number {
                Some(number) => Ok(number),
                None if text::is_nan_spelling(word) => Ok(f64::NAN),
                None => bail!(Invalid, "line {line}: {} is not a number", quoted(word)),
            }
        })?;
        // Extra numbers usually mean that a count in the header is wrong, and that this row belongs
        // to another element.
        if words.next().is_some() {
            bail!(Invalid, "line {line} has more numbers than the header declares");
        }
        Ok(())
    }

    fn has_more(&mut self) -> bool {
        self.lines.next().is_some()
    }
}

pub(super) struct BinaryRows<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) big_endian: bool,
}

impl BinaryRows<'_> {
    /// The next value's bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let Some((&(mut value), rest)) = self.bytes.split_first_chunk::<N>() else {
            bail!(Truncated, "{CUT_SHORT}");
        };
        self.bytes = rest;
        if self.big_endian {
            value.reverse();
        }
        Ok(value)
    }
}

impl Rows for BinaryRows<'_> {
    fn read(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        row.fill(element, |scalar| {
            Ok(match scalar {
                Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
                Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
                Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
                Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
                Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
                Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
                Scalar::I64 => i64::from_le_bytes(self.take()?) as f64,
                Scalar::U64 => u64::from_le_bytes(self.take()?) as f64,
                Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
                Scalar::F64 => f64::from_le_bytes(self.take()?),
            })
        })
    }

    fn has_more(&mut self) -> bool {
        !self.bytes.trim_ascii().is_empty()
    }
}
