//! STL, binary and text.

mod read;
mod write;

pub(crate) use read::{has_binary_length, is_text, read_binary, read_text};
pub(crate) use write::{write_binary, write_text};

/// The bytes of free text that a binary file starts with. The number of facets follows.
const HEADER_BYTES: usize = 80;

/// The bytes of a binary facet: a normal, three corners and two attribute bytes, which are not
/// used.
const FACET_BYTES: usize = 50;
