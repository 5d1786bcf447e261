//! Reading an OBJ file's vertices, faces and names. Every other line is ignored.

use glam::Vec2;

use crate::error::{Result, bail, ensure};
use crate::faces::{Corner, Faces};
use crate::mesh::{Mesh, Part, check_count};
use crate::model::Model;
use crate::text::{self, is_blank, quoted};

/// Returns `None` if the text has no vertices, and so is not an OBJ file.
pub(crate) fn read(text: &str) -> Result<Option<Model>> {
    let faces = Faces::new("line", 1);
    let mut parser = Parser { line: 0, mesh: Mesh::default(), faces, names: Part::default() };
    let ends_the_file =
        |word: &str| word.as_bytes().as_ptr_range().end == text.as_bytes().as_ptr_range().end;
    let mut lines = text::lines(text);
    let mut words = Vec::new();
    while let Some((line, text)) = lines.next() {
        words.clear();
        let mut continued = split(text, &mut words);
        let Some(keyword) = words.first() else { continue };
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        // Only these statements can be continued with a backslash. On other lines, a final
        // backslash may be the end of a Windows path.
        let statement = match () {
            () if is("v") => Parser::position,
            () if is("vt") => Parser::uv,
            () if is("f") || is("fo") => Parser::face,
            () => {
                parser.name(keyword, text);
                continue;
            }
        };
        while continued && let Some((_, text)) = lines.next() {
            continued = split(text, &mut words);
        }
        if !is_stray_text(&words[1..]) {
            parser.line = line;
            statement(&mut parser, &words[1..])
                .map_err(|e| e.context(format_args!("line {line}")))?;
        }
        // A file that ends in a corner with fewer indices than the face's first, as in
        // `f 1/1 2/2 3`, was cut short.
        if let [_, first, .., last] = words[..]
            && ends_the_file(last)
        {
            let parts = |word: &str| word.split('/').filter(|part| !part.is_empty()).count();
            let is_complete = parts(last) >= parts(first);
            ensure!(is_complete, Truncated, "line {line}: the file is cut short in a face");
        }
    }
    if parser.mesh.positions.is_empty() {
        return Ok(None);
    }
    parser.faces.finish(Model { mesh: parser.mesh, ..Model::default() }).map(Some)
}

/// Appends the words of `line`. Returns whether a backslash continues it on the next.
fn split<'a>(line: &'a str, words: &mut Vec<&'a str>) -> bool {
    let line = text::without_comment(line).trim_end_matches(is_blank);
    let continued = line.strip_suffix('\\');
    words.extend(text::words(continued.unwrap_or(line)));
    continued.is_some()
}

/// Whether a statement's arguments are all non-numeric words, as in `v x y z`. Such a line is a
/// remark that lacks its `#`, and is skipped.
fn is_stray_text(words: &[&str]) -> bool {
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && !word.to_ascii_lowercase().starts_with("nan")
            && text::number::<f32>(word).is_none()
    };
    !words.is_empty() && words.iter().all(is_word)
}

/// What the statements read so far have defined.
struct Parser {
    line: usize,
    mesh: Mesh,
    faces: Faces,
    /// The object, group and material of the next face.
    names: Part,
}

impl Parser {
    /// Reads a `v` statement. A weight or a colour after the coordinates is ignored.
    fn position(&mut self, words: &[&str]) -> Result<()> {
        self.mesh.positions.push(text::position(words)?);
        check_count(self.mesh.positions.len(), "vertices").map(drop)
    }

    /// Reads a `vt` statement. Exporters write NaN for corners that were never unwrapped, so NaN
    /// reads as 0.
    fn uv(&mut self, words: &[&str]) -> Result<()> {
        ensure!(!words.is_empty(), Invalid, "a texture coordinate needs a number");
        let value = |word: &&str| {
            if text::is_nan_spelling(word) { Ok(0.0) } else { text::coordinate(word) }
        };
        let uvs = &mut self.mesh.uvs.values;
        uvs.push(Vec2::new(value(&words[0])?, words.get(1).map_or(Ok(0.0), value)?));
        check_count(uvs.len(), "texture coordinates").map(drop)
    }

    /// Reads an `f` statement, whose corners are `position/uv/normal`. Normals are ignored.
    fn face(&mut self, words: &[&str]) -> Result<()> {
        let (positions, uvs) = (self.mesh.positions.len(), self.mesh.uvs.values.len());
        let corner = |word: &&str| {
            let mut parts = word.split('/');
            let (position, uv) = (parts.next().unwrap_or_default(), parts.next());
            Ok(Corner {
                position: index(position, positions, "vertex")?,
                uv: match uv.filter(|uv| !matches!(*uv, "" | "0")) {
                    Some(uv) if uvs == 0 && uv.starts_with('-') => None,
                    uv => uv.map(|uv| index(uv, uvs, "texture")).transpose()?,
                },
            })
        };
        self.faces.push(self.line, words.iter().map(corner))
    }

    /// Reads an `o`, `g`, `usemtl` or `mtllib` statement, and ignores any other.
    fn name(&mut self, keyword: &str, line: &str) {
        // 3ds Max calls its materials `Material #25`, so only a `#` on its own starts a comment.
        let name = || {
            let before_comment = line.split(" # ").next().unwrap_or_default();
            text::after_first_word(before_comment)
        };
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        if is("o") {
            (self.names.object, self.names.group) = (name().into(), "".into());
        } else if is("g") {
            self.names.group = name().into();
        } else if is("usemtl") {
            self.names.material = name().into();
        } else {
            self.mesh.material_libraries.extend(is("mtllib").then(|| name().to_owned()));
            return;
        }
        self.mesh.start_part(self.faces.triangle_count(), &self.names);
    }
}

/// Converts an OBJ index to one from 0. Positive indices count from 1, and negative ones back from
/// the last of the `defined` so far.
fn index(word: &str, defined: usize, what: &str) -> Result<u32> {
    let Ok(index) = word.parse::<i64>() else {
        bail!(Invalid, "{} is not a {what} index", quoted(word));
    };
    ensure!(index != 0, Invalid, "a face has the {what} index 0, but OBJ counts from 1");
    let from_zero =
        if index > 0 { index - 1 } else { index.saturating_add_unsigned(defined as u64) };
    let Ok(from_zero) = u32::try_from(from_zero) else {
        bail!(Invalid, "the {what} index {index} is out of range, with {defined} so far");
    };
    Ok(from_zero)
}
