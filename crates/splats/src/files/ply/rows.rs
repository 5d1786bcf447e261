//! The rows of a PLY file, in any encoding, as records of a fixed size.

use std::io::{self, Read};

use super::header::{Element, Encoding, Header, Scalar};
use super::lines::Lines;
use crate::Warning;
use crate::files::decode::array_at;
use crate::files::job::check_length;
use crate::files::text::quote;
use crate::files::{FileError, Result};

/// Where a property lies in a record.
#[derive(Clone, Copy)]
pub(super) struct Column {
    offset: usize,
    scalar: Scalar,
    big_endian: bool,
}

impl Column {
    pub(super) fn get(self, record: &[u8]) -> f64 {
        match self.scalar {
            Scalar::I8 => i8::from_le_bytes(self.bytes(record)).into(),
            Scalar::U8 => u8::from_le_bytes(self.bytes(record)).into(),
            Scalar::I16 => i16::from_le_bytes(self.bytes(record)).into(),
            Scalar::U16 => u16::from_le_bytes(self.bytes(record)).into(),
            Scalar::I32 => i32::from_le_bytes(self.bytes(record)).into(),
            Scalar::U32 => u32::from_le_bytes(self.bytes(record)).into(),
            Scalar::F32 => f32::from_le_bytes(self.bytes(record)).into(),
            Scalar::F64 => f64::from_le_bytes(self.bytes(record)),
        }
    }

    #[expect(clippy::cast_possible_truncation, reason = "scenes are f32")]
    pub(super) fn get_f32(self, record: &[u8]) -> f32 {
        self.get(record) as f32
    }

    #[expect(clippy::cast_possible_truncation, reason = "integers are exact in an f64")]
    pub(super) fn get_u32(self, record: &[u8]) -> u32 {
        self.get(record) as i64 as u32
    }

    /// Whether it can hold more digits than an `f32`, as doubles and text do.
    pub(super) fn is_precise(self) -> bool {
        self.scalar == Scalar::F64
    }

    /// Whether the column is a little-endian `f32`, as [`Self::get_f32_le`] requires.
    pub(super) fn is_f32_le(self) -> bool {
        self.scalar == Scalar::F32 && !self.big_endian
    }

    /// Reads a little-endian float, which is all that most files hold, with no branch on the type.
    #[inline]
    pub(super) fn get_f32_le(self, record: &[u8]) -> f32 {
        f32::from_le_bytes(array_at(record, self.offset))
    }

    fn bytes<const N: usize>(self, record: &[u8]) -> [u8; N] {
        let mut bytes = array_at(record, self.offset);
        if self.big_endian {
            bytes.reverse();
        }
        bytes
    }
}

/// The record that [`Body::read`] makes of each row: binary values as they are, text as `f64`,
/// and lists left out.
pub(super) struct Layout<'a> {
    pub(super) stride: usize,
    element: &'a Element,
    columns: Vec<(&'a str, Column)>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(header: &Header, element: &'a Element) -> Self {
        let (mut stride, mut columns) = (0, Vec::new());
        let big_endian = header.encoding == Encoding::BigEndian;
        for property in element.properties.iter().filter(|property| property.list.is_none()) {
            let scalar =
                if header.encoding == Encoding::Ascii { Scalar::F64 } else { property.scalar };
            columns.push((&*property.name, Column { offset: stride, scalar, big_endian }));
            stride += scalar.size();
        }
        Self { stride, element, columns }
    }

    pub(super) fn column(&self, name: &str) -> Result<Column> {
        let found = self.columns.iter().find(|column| column.0 == name);
        found.map(|column| column.1).ok_or_else(|| {
            let element = &self.element.name;
            FileError::invalid(format_args!("its `{element}` element has no property `{name}`"))
        })
    }

    pub(super) fn columns<const N: usize>(
        &self,
        names: [impl AsRef<str>; N],
    ) -> Result<[Column; N]> {
        let mut columns = [Column { offset: 0, scalar: Scalar::U8, big_endian: false }; N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name.as_ref())?;
        }
        Ok(columns)
    }
}

/// What follows the header. Its elements must be read or skipped in their order.
pub(super) struct Body<'a> {
    lines: Lines<'a>,
    header: &'a Header,
}

impl<'a> Body<'a> {
    pub(super) fn new(lines: Lines<'a>, header: &'a Header) -> Self {
        Self { lines, header }
    }

    /// Fails if the file is too short for the header's counts, even if every list is empty and
    /// every number in text has one digit.
    pub(super) fn check_length(&mut self, splats: u64) -> Result<()> {
        let ascii = self.header.encoding == Encoding::Ascii;
        let least = self.header.elements.iter().fold(0, |sum: u64, element| {
            let sizes = element.properties.iter().map(|p| p.list.unwrap_or(p.scalar).size() as u64);
            let row = sizes.map(|size| if ascii { 2 } else { size }).sum();
            sum.saturating_add(element.count.saturating_mul(row))
        });
        let needed = least.saturating_sub(ascii.into());
        check_length(format_args!("{splats} splats"), needed, self.lines.input.remaining()?)
    }

    /// Replaces `records` with the next `count` rows.
    pub(super) fn read(
        &mut self,
        layout: &Layout,
        count: usize,
        records: &mut Vec<u8>,
    ) -> Result<()> {
        let has_lists = layout.columns.len() < layout.element.properties.len();
        if self.header.encoding != Encoding::Ascii && !has_lists {
            records.resize(count * layout.stride, 0);
            return Ok(self.lines.input.read_exact(records)?);
        }
        records.clear();
        (0..count).try_for_each(|_| self.read_row(layout.element, records))
    }

    pub(super) fn skip(&mut self, element: &Element) -> Result<()> {
        let mut record = Vec::new();
        let rows = if element.properties.is_empty() { 0 } else { element.count };
        (0..rows).try_for_each(|_| {
            record.clear();
            self.read_row(element, &mut record)
        })
    }

    /// Warns of anything but white space after the last element.
    pub(super) fn finish(self) -> Result<Option<Warning>> {
        let input = self.lines.input;
        let blank = input.peek(4096)?.trim_ascii().is_empty();
        Ok((!blank).then_some(Warning::TrailingBytes(input.remaining()?)))
    }

    fn read_row(&mut self, element: &Element, records: &mut Vec<u8>) -> Result<()> {
        if self.header.encoding != Encoding::Ascii {
            return Ok(self.read_binary_row(element, records)?);
        }
        if !self.lines.advance()? {
            let Element { name, count, .. } = element;
            let detail = format!("it has fewer than the {count} `{name}` rows in its header");
            return Err(FileError::truncated(detail));
        }
        parse_row(self.lines.line(), element, records)
            .map_err(|problem| self.lines.invalid(problem))
    }

    fn read_binary_row(&mut self, element: &Element, records: &mut Vec<u8>) -> io::Result<()> {
        let (input, big_endian) =
            (&mut self.lines.input, self.header.encoding == Encoding::BigEndian);
        for property in &element.properties {
            let scalar = property.list.unwrap_or(property.scalar);
            let value = &mut [0; 8][..scalar.size()];
            input.read_exact(value)?;
            if property.list.is_none() {
                records.extend_from_slice(value);
                continue;
            }
            let length = Column { offset: 0, scalar, big_endian }.get_u32(value);
            let size = u64::from(length) * property.scalar.size() as u64;
            if io::copy(&mut input.take(size), &mut io::sink())? < size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(())
    }
}

/// A row must fill its line exactly: a value missing from one would shift all that follow.
fn parse_row(line: &str, element: &Element, records: &mut Vec<u8>) -> Result<(), String> {
    let miscounted = || {
        let (found, needed) = (line.split_whitespace().count(), element.properties.len());
        format!("it has {found} values, and the header declares {needed} properties")
    };
    let mut words = line.split_whitespace();
    for property in &element.properties {
        let word = words.next().ok_or_else(miscounted)?;
        let not_a = |what| {
            let hint = if word.contains(',') { "; PLY uses decimal points and spaces" } else { "" };
            format!("`{}` is {}, which is not a {what}{hint}", property.name, quote(word))
        };
        if property.list.is_some() {
            let length = word.parse().map_err(|_| not_a("length"))?;
            if words.by_ref().take(length).count() < length {
                return Err(format!("the list `{}` is shorter than {length}", property.name));
            }
        } else {
            records.extend(parse_number(word).ok_or_else(|| not_a("number"))?.to_le_bytes());
        }
    }
    words.next().map_or(Ok(()), |_| Err(miscounted()))
}

/// Also takes the ways that Microsoft's C library and .NET print infinity and NaN.
fn parse_number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        let sign = if word.starts_with('-') { -1.0 } else { 1.0 };
        let word = word.trim_start_matches(['-', '+']).to_lowercase();
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|p| word.starts_with(p));
        if starts_with(&["1.#inf", "∞"]) {
            return Some(sign * f64::INFINITY);
        }
        starts_with(&["nan(", "1.#ind", "1.#qnan", "1.#snan"]).then_some(f64::NAN)
    })
}
