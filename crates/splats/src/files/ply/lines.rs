//! The text of a PLY file, line by line.

use std::io::{BufRead, Read};

use crate::files::job::Input;
use crate::files::{FileError, Result, text};

/// A row of degree 4 is about 2 kB of text.
const LONGEST_LINE: u64 = 1 << 20;

pub(super) struct Lines<'a> {
    pub(super) input: &'a mut dyn Input,
    terminator: u8,
    /// The number of the last line read, from 1.
    number: u64,
    line: String,
    terminated: bool,
}

impl<'a> Lines<'a> {
    pub(super) fn new(input: &'a mut dyn Input) -> Result<Self> {
        let start = input.peek(32)?;
        if start.starts_with(text::UTF8_MARK) {
            input.read_exact(&mut [0; 3])?;
        }
        let terminator =
            if start.contains(&b'\r') && !start.contains(&b'\n') { b'\r' } else { b'\n' };
        Ok(Self { input, terminator, number: 0, line: String::new(), terminated: true })
    }

    /// Moves to the next line that is not blank. Returns false at the end of the file.
    pub(super) fn advance(&mut self) -> Result<bool> {
        loop {
            let mut bytes = std::mem::take(&mut self.line).into_bytes();
            bytes.clear();
            if self.input.take(LONGEST_LINE).read_until(self.terminator, &mut bytes)? == 0 {
                return Ok(false);
            }
            self.number += 1;
            self.terminated = bytes.last() == Some(&self.terminator);
            if !self.terminated && bytes.len() as u64 == LONGEST_LINE {
                return Err(self.invalid(format_args!("it is over {LONGEST_LINE} bytes long")));
            }
            self.line = String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            if !self.line().is_empty() {
                return Ok(true);
            }
        }
    }

    pub(super) fn line(&self) -> &str {
        self.line.trim()
    }

    /// An error about the current line. If the file ends in the middle of that line, it is reported
    /// as truncated.
    pub(super) fn invalid(&self, problem: impl std::fmt::Display) -> FileError {
        let message = format!("line {}: {problem}", self.number);
        let cut_short = !self.terminated && !self.line.is_empty();
        if cut_short { FileError::truncated(message) } else { FileError::invalid(message) }
    }
}
