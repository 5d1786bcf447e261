//! PLY has no place for names, so each part is a comment, with its names percent-encoded:
//!
//! ```text
//! comment part 120 object=Shirt group= material=Blue%20cotton
//! ```

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::mesh::Part;

/// The characters that would end a word or a line, and the escape character itself.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

pub(super) fn comment(part: &Part) -> String {
    // Some readers stop at `end_header` anywhere in a line, so a name must not contain it.
    let [object, group, material] = part.names().map(|name| {
        utf8_percent_encode(name, ESCAPED).to_string().replace("end_header", "end%5Fheader")
    });
    let first = part.first_triangle;
    format!("comment part {first} object={object} group={group} material={material}")
}

/// The part that the words after `comment` describe, if they do.
pub(super) fn parse(words: &[&str]) -> Option<Part> {
    let ["part", first, object, group, material] = words else { return None };
    let name = |word: &str, key: &str| {
        Some(percent_decode_str(word.strip_prefix(key)?).decode_utf8_lossy().into())
    };
    Some(Part {
        first_triangle: first.parse().ok()?,
        object: name(object, "object=")?,
        group: name(group, "group=")?,
        material: name(material, "material=")?,
    })
}
