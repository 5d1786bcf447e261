//! Assembled WGSL that remembers where each part came from, so that errors point at users' lines.

use std::ops::Range;

use super::Source;
use crate::Error;

pub(super) struct Text<'a> {
    sources: &'a [Source],
    /// The slots' declarations and the entry point. It counts as one more source, after the user's.
    generated: String,
    pub(super) wgsl: String,
    /// Ranges of `wgsl`, each with its source and its offset in that source.
    origins: Vec<(Range<usize>, usize, usize)>,
}

impl<'a> Text<'a> {
    pub(super) fn new(sources: &'a [Source], generated: String) -> Self {
        Self { sources, generated, wgsl: String::new(), origins: Vec::new() }
    }

    pub(super) fn generated_source(&self) -> usize {
        self.sources.len()
    }

    pub(super) fn push_generated(&mut self, wgsl: &str) {
        self.wgsl.push_str(wgsl);
    }

    pub(super) fn push_source(&mut self, source: usize, bytes: Range<usize>) {
        if source == self.generated_source() {
            return self.wgsl.push_str(&self.generated[bytes]);
        }
        let start = self.wgsl.len();
        self.origins.push((start..start + bytes.len(), source, bytes.start));
        self.wgsl.push_str(&self.sources[source].text[bytes]);
    }

    /// An error at the first of these assembled offsets that a user wrote.
    pub(super) fn error(&self, offsets: &[usize], message: &str) -> Error {
        let origin = offsets.iter().find_map(|offset| {
            let (range, source, start) = self.origins.iter().find(|o| o.0.contains(offset))?;
            Some((*source, start + offset - range.start))
        });
        if let Some((source, offset)) = origin {
            return self.error_in(source, offset, message);
        }
        self.error_outside(offsets.first().map(|&offset| line_at(&self.wgsl, offset).0), message)
    }

    /// An error that lies in generated text, or has no place.
    fn error_outside(&self, line: Option<&str>, message: &str) -> Error {
        let message = match line {
            Some(line) => format!("{message}, in the generated `{line}`"),
            None => message.to_owned(),
        };
        Error::Wgsl { label: self.sources[0].label.clone(), line: 0, column: 0, message }
    }

    /// An error at a byte of one source.
    pub(super) fn error_in(&self, source: usize, offset: usize, message: &str) -> Error {
        let Some(Source { label, text }) = self.sources.get(source) else {
            return self.error_outside(Some(line_at(&self.generated, offset).0), message);
        };
        let (shown, column) = line_at(text, offset);
        let line = 1 + text[..offset].matches('\n').count();
        Error::Wgsl {
            label: label.clone(),
            line,
            column,
            message: format!("{message}, in `{shown}`"),
        }
    }
}

/// The trimmed line around `offset`, and the column of `offset`.
fn line_at(text: &str, offset: usize) -> (&str, usize) {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or("");
    (line.trim(), 1 + text[start..offset].chars().count())
}
