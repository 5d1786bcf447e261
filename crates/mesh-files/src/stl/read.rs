//! Reading STL. It stores each corner on its own, so equal corners of a solid become one vertex.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::Vec3;

use super::{FACET_BYTES, HEADER_BYTES};
use crate::error::{Result, bail, ensure};
use crate::faces::{Corner, Faces};
use crate::mesh::{Mesh, Part, check_count};
use crate::model::Model;
use crate::text;

/// Whether the file is exactly as long as a binary STL with its count of facets.
pub(crate) fn has_binary_length(bytes: &[u8]) -> bool {
    split_binary(bytes)
        .is_some_and(|(count, body)| count.checked_mul(FACET_BYTES) == Some(body.len()))
}

/// Whether a file that starts with `head` is a text STL.
pub(crate) fn is_text(head: &str) -> bool {
    let phrases = [&["facet", "normal"][..], &["outer", "loop"], &["endsolid"]];
    let is_statement = |words: &[&str]| phrases.iter().any(|phrase| starts_with(words, phrase));
    text::lines(head).any(|(_, line)| {
        let words: Vec<_> = text::words(line).collect();
        // Some files have no line breaks, so on a `solid` line a statement may start at any word.
        let starts = if starts_with(&words, &["solid"]) { words.len() } else { 1 };
        (0..starts).any(|at| is_statement(&words[at..]))
    })
}

/// The count of facets that a binary file declares, and the bytes after it.
fn split_binary(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (count, body) = bytes.get(HEADER_BYTES..)?.split_first_chunk()?;
    Some((u32::from_le_bytes(*count) as usize, body))
}

pub(crate) fn read_binary(bytes: &[u8]) -> Result<Model> {
    let Some((declared, body)) = split_binary(bytes) else {
        bail!(Truncated, "it is cut short in its header");
    };
    let (facets, rest) = body.as_chunks::<FACET_BYTES>();
    // Writers that stream their output never go back to fill in the count.
    let count = if declared == 0 && rest.is_empty() { facets.len() } else { declared };
    ensure!(count > 0, Foreign, "it has no triangles");
    ensure!(
        count <= facets.len(),
        Truncated,
        "it is cut short, or not an STL: it has {} of the {count} facets that it declares",
        facets.len()
    );
    check_count(count, "triangles")?;

    let (mut model, mut welder) = (Model::default(), Welder::default());
    for (at, facet) in facets[..count].iter().enumerate() {
        let (vectors, _) = facet.as_chunks::<4>().0.as_chunks::<3>();
        // The first vector is the facet's normal.
        for corner in &vectors[1..] {
            let position = Vec3::from(corner.map(f32::from_le_bytes));
            ensure!(position.is_finite(), Invalid, "facet {at} has a corner that is not finite");
            let vertex = welder.vertex(&mut model.mesh, position)?;
            model.mesh.indices.push(vertex);
        }
    }
    let unread = body.len() - count * FACET_BYTES;
    if unread >= FACET_BYTES {
        model.warnings.push(format!("ignored {unread} bytes after the {count} facets it declares"));
    }
    Ok(model)
}

pub(crate) fn read_text(text: &str) -> Result<Model> {
    let mut parser = TextParser {
        model: Model::default(),
        welder: Welder::default(),
        faces: Faces::new("line", 0),
        corners: Vec::new(),
        in_facet: false,
        ended: false,
    };
    let mut words = Vec::new();
    for (line, text) in text::lines(text) {
        words.clear();
        words.extend(text::words(text));
        parser.line(line, &words).map_err(|error| error.context(format_args!("line {line}")))?;
    }
    ensure!(!parser.in_facet, Truncated, "it is cut short in a facet");
    if !parser.ended {
        parser.model.warnings.push("it has no last \"endsolid\", and may be cut short".to_owned());
    }
    parser.faces.finish(parser.model)
}

/// What the statements read so far have defined.
struct TextParser {
    model: Model,
    welder: Welder,
    faces: Faces,
    /// The corners of the facet that is being read.
    corners: Vec<Corner>,
    in_facet: bool,
    /// Whether the last solid has had its `endsolid`.
    ended: bool,
}

impl TextParser {
    /// Reads the statements on one line, of which there may be any number.
    fn line(&mut self, line: usize, mut words: &[&str]) -> Result<()> {
        while let [keyword, rest @ ..] = words {
            words = rest;
            let is = |name: &str| keyword.eq_ignore_ascii_case(name);
            if is("vertex") {
                let position = self.welder.vertex(&mut self.model.mesh, text::position(words)?)?;
                self.corners.push(Corner { position, uv: None });
                (words, self.in_facet) = (&words[3..], true);
            } else if is("facet") || is("endloop") || is("endfacet") {
                if !self.corners.is_empty() {
                    self.faces.push(line, self.corners.drain(..).map(Ok))?;
                }
                self.in_facet = is("facet");
                self.ended &= !self.in_facet;
            } else if is("solid") || is("endsolid") {
                let ends_name = |at: &usize| starts_with(&words[*at..], &["facet", "normal"]);
                let name;
                (name, words) =
                    words.split_at((0..words.len()).find(ends_name).unwrap_or(words.len()));
                self.ended = is("endsolid");
                if !self.ended {
                    self.start_solid(&name.join(" "));
                }
            } else if keyword.starts_with('#') {
                break;
            }
        }
        Ok(())
    }

    fn start_solid(&mut self, name: &str) {
        self.welder = Welder::default();
        let names = Part { object: name.into(), ..Part::default() };
        self.model.mesh.start_part(self.faces.triangle_count(), &names);
    }
}

fn starts_with(words: &[&str], phrase: &[&str]) -> bool {
    words.len() >= phrase.len() && words.iter().zip(phrase).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// Merges corners at exactly the same position, by mapping the position's bits to its vertex.
#[derive(Default)]
struct Welder(HashMap<[u32; 3], u32>);

impl Welder {
    fn vertex(&mut self, mesh: &mut Mesh, position: Vec3) -> Result<u32> {
        // Adding zero turns -0 into 0.
        match self.0.entry((position + 0.0).to_array().map(f32::to_bits)) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => {
                mesh.positions.push(position);
                Ok(*new.insert(check_count(mesh.positions.len(), "vertices")? - 1))
            }
        }
    }
}
