//! The header of a PLY file.

use super::lines::Lines;
use crate::files::text::quote;
use crate::files::{FileError, Result};

/// A splat file's header has about 70 lines.
const MOST_LINES: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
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
    F32,
    F64,
}

impl Scalar {
    fn parse(name: &str) -> Result<Self, String> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(format!("{} is not a PLY type", quote(name))),
        })
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

pub(super) struct Property {
    pub(super) name: String,
    pub(super) scalar: Scalar,
    /// The type of the length, if this is a list.
    pub(super) list: Option<Scalar>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

impl Element {
    pub(super) fn has(&self, name: &str) -> bool {
        self.properties.iter().any(|property| property.name == name)
    }
}

/// A parsed header, with all names and comments in lower case.
pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
    comments: Vec<String>,
}

impl Header {
    pub(super) fn read(lines: &mut Lines) -> Result<Self> {
        if !(lines.advance()? && lines.line().eq_ignore_ascii_case("ply")) {
            return Err(FileError::foreign("this is not PLY: its first line is not `ply`"));
        }
        let mut header =
            Self { encoding: Encoding::Ascii, elements: Vec::new(), comments: Vec::new() };
        let mut encoding = None;
        for _ in 0..MOST_LINES {
            if !lines.advance()? {
                return Err(FileError::truncated("its header has no `end_header`"));
            }
            let line = lines.line().to_lowercase();
            match *line.split_whitespace().collect::<Vec<_>>() {
                ["format", "ascii", ..] => encoding = Some(Encoding::Ascii),
                ["format", "binary_little_endian", ..] => encoding = Some(Encoding::LittleEndian),
                ["format", "binary_big_endian", ..] => encoding = Some(Encoding::BigEndian),
                ["end_header"] => {
                    let no_format = || lines.invalid("the header ends without a `format` line");
                    header.encoding = encoding.ok_or_else(no_format)?;
                    return Ok(header);
                }
                ref words => header.declare(words).map_err(|problem| lines.invalid(problem))?,
            }
        }
        Err(FileError::invalid(format_args!("its header has over {MOST_LINES} lines")))
    }

    fn declare(&mut self, words: &[&str]) -> Result<(), String> {
        match *words {
            ["comment" | "obj_info", ref text @ ..] => self.comments.push(text.join(" ")),
            ["element", name, count] => {
                let count =
                    count.parse().map_err(|_| format!("{} is not a count", quote(count)))?;
                if self.element(name).is_some() {
                    return Err(format!("the element {} is declared twice", quote(name)));
                }
                self.elements.push(Element {
                    name: name.to_owned(),
                    count,
                    properties: Vec::new(),
                });
            }
            ["property", "list", length, scalar, name] => {
                self.add_property(name, Scalar::parse(scalar)?, Some(Scalar::parse(length)?))?;
            }
            ["property", scalar, name] => self.add_property(name, Scalar::parse(scalar)?, None)?,
            _ => return Err(format!("{} is not a PLY header line", quote(&words.join(" ")))),
        }
        Ok(())
    }

    fn add_property(
        &mut self,
        name: &str,
        scalar: Scalar,
        list: Option<Scalar>,
    ) -> Result<(), String> {
        let element = self.elements.last_mut().ok_or("a property comes before any element")?;
        if name.contains(char::is_control) {
            return Err(format!("the name {} has a control character", quote(name)));
        }
        if element.has(name) {
            return Err(format!("the property {} is declared twice", quote(name)));
        }
        element.properties.push(Property { name: name.to_owned(), scalar, list });
        Ok(())
    }

    pub(super) fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|element| element.name == name)
    }

    /// The value in a comment of the form `key: value` or `key=value`.
    pub(super) fn setting(&self, key: &str) -> Option<&str> {
        let pairs = self.comments.iter().filter_map(|comment| comment.split_once([':', '=']));
        pairs.filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim()).next_back()
    }

    /// Whether the splats are discs, whatever their third scale says.
    pub(super) fn is_flat(&self) -> bool {
        self.setting("splatrendermode") == Some("2dgs")
    }
}
