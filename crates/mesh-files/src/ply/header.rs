//! The header of a PLY file: its encoding, and the layout of its rows.

use super::names;
use crate::error::{Result, bail, ensure};
use crate::mesh::Part;
use crate::text::{self, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

pub(super) struct Property {
    pub(super) name: String,
    /// The type of the list's length, if the property is a list.
    pub(super) length: Option<Scalar>,
    pub(super) scalar: Scalar,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) properties: Vec<Property>,
}

#[derive(Default)]
pub(super) struct Header {
    pub(super) encoding: Option<Encoding>,
    pub(super) elements: Vec<Element>,
    pub(super) parts: Vec<Part>,
    pub(super) line_count: usize,
}

/// Whether a file that starts with `head` is a PLY.
pub(crate) fn is_ply(head: &str) -> bool {
    text::words(head).next().is_some_and(|word| word.eq_ignore_ascii_case("ply"))
}

impl Header {
    /// Returns the header and the bytes after it.
    pub(super) fn parse(mut bytes: &[u8]) -> Result<(Self, &[u8])> {
        let mut header = Self::default();
        let mut after_lone_cr = false;
        loop {
            let Some(end) = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
                bail!(Truncated, "it is cut short: its header has no \"end_header\"");
            };
            let line = String::from_utf8_lossy(&bytes[..end]);
            // In a file whose lines end in CR alone, an LF after `end_header` is the first byte of
            // the binary data.
            let is_crlf = bytes[end..].starts_with(b"\r\n") && !after_lone_cr;
            after_lone_cr = bytes[end] == b'\r' && !is_crlf;
            bytes = &bytes[end + 1 + usize::from(is_crlf)..];
            header.line_count += 1;

            let words: Vec<_> = text::words(&line).collect();
            let [keyword, words @ ..] = &words[..] else { continue };
            if keyword.eq_ignore_ascii_case("end_header") {
                return Ok((header, bytes));
            }
            let line = header.line_count;
            header.statement(keyword, words).map_err(|e| e.context(format_args!("line {line}")))?;
        }
    }

    /// Reads one line of the header. Unknown keywords are ignored, since old versions of Blender
    /// wrote comments without `comment`.
    fn statement(&mut self, keyword: &str, words: &[&str]) -> Result<()> {
        match (keyword.to_ascii_lowercase().as_str(), words) {
            ("format", [name, ..]) => self.encoding = Some(Encoding::parse(name)?),
            ("comment", _) => self.parts.extend(names::parse(words)),
            ("element", [name, count, ..]) => {
                let Ok(count) = count.parse() else {
                    bail!(Invalid, "{} is not a count", quoted(count));
                };
                let name = name.to_ascii_lowercase();
                self.elements.push(Element { name, count, properties: Vec::new() });
            }
            ("property", [list, length, scalar, name, ..]) if list.eq_ignore_ascii_case("list") => {
                self.add_property(name, Some(Scalar::parse(length)?), Scalar::parse(scalar)?)?;
            }
            ("property", [scalar, name, ..]) => {
                self.add_property(name, None, Scalar::parse(scalar)?)?;
            }
            (keyword, _) => {
                let known = matches!(keyword, "format" | "element" | "property");
                ensure!(!known, Invalid, "a word is missing after {keyword:?}");
            }
        }
        Ok(())
    }

    fn add_property(&mut self, name: &str, length: Option<Scalar>, scalar: Scalar) -> Result<()> {
        let Some(element) = self.elements.last_mut() else {
            bail!(Invalid, "a property comes before any element");
        };
        element.properties.push(Property { name: name.to_ascii_lowercase(), length, scalar });
        Ok(())
    }
}

impl Element {
    /// The index of the list or scalar property with one of `names`, which are in order of
    /// preference.
    pub(super) fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        names.iter().find_map(|&name| {
            self.properties.iter().position(|p| p.name == name && p.length.is_some() == is_list)
        })
    }
}

impl Encoding {
    fn parse(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "ascii" => Self::Text,
            "binary_little_endian" => Self::LittleEndian,
            "binary_big_endian" => Self::BigEndian,
            _ => bail!(Unsupported, "{} is not a format of PLY", quoted(name)),
        })
    }
}

impl Scalar {
    fn parse(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => bail!(Invalid, "{} is not a type of PLY", quoted(name)),
        })
    }
}
