//! Decoding text and splitting it into lines, words and numbers, with the quirks of real editors
//! and exporters.

use std::borrow::Cow;
use std::str::FromStr;

use glam::Vec3;

use crate::error::{Result, bail};

/// The most characters of a file that a message quotes.
const MAX_QUOTED_CHARS: usize = 40;

/// Decodes UTF-16 or UTF-8, and drops any byte-order mark. Other 8-bit encodings are read as UTF-8,
/// which spoils only the non-ASCII letters in names and comments.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // With no mark, UTF-16 shows as ASCII letters that alternate with zeros.
        [1..=127, 0, 1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    }
}

/// Whether the text has a NUL anywhere but in the padding at the end of a line. Such a file is not
/// read as text: the NULs may have overwritten vertices, which would shift every later index.
pub(crate) fn is_binary(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']);
    text.contains('\0') && lines.any(|line| line.trim_end_matches(is_blank).contains('\0'))
}

/// Lines that end in LF, CRLF or CR, numbered from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines)
}

/// `line` up to its `#`, unless that is part of a number.
pub(crate) fn without_comment(line: &str) -> &str {
    // Microsoft's C library prints numbers that are not finite as `1.#IND`, `1.#INF` or `1.#QNAN`.
    let is_number = |before: &str, after: &str| {
        before.ends_with("1.") && ["IN", "QN", "SN"].iter().any(|name| after.starts_with(name))
    };
    match line.split_once('#') {
        Some((before, after)) if !is_number(before, after) => before,
        _ => line,
    }
}

pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_blank).filter(|word| !word.is_empty())
}

/// What follows the first word of `line`, without the blanks around it.
pub(crate) fn after_first_word(line: &str) -> &str {
    let rest = line.trim_start_matches(is_blank).split_once(is_blank);
    rest.map_or("", |(_, rest)| rest.trim_matches(is_blank))
}

/// `name` with line breaks and other control characters replaced by spaces.
pub(crate) fn on_one_line(name: &str) -> String {
    name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// Whether `c` separates words. Concatenated files have byte-order marks in the middle, and pasted
/// text has zero-width spaces, so both count.
pub(crate) fn is_blank(c: char) -> bool {
    c <= ' ' || c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// Parses a number. It may have a decimal comma, as exporters print in many locales, a trailing
/// comma, or a Unicode minus sign.
pub(crate) fn number<T: FromStr>(word: &str) -> Option<T> {
    let respelled = || word.trim_end_matches(',').replace(',', ".").replace('\u{2212}', "-");
    word.parse().or_else(|_| respelled().parse()).ok()
}

pub(crate) fn coordinate(word: &str) -> Result<f32> {
    match number::<f32>(word) {
        Some(value) if value.is_finite() => Ok(value),
        _ => bail!(Invalid, "{} is not a finite number", quoted(word)),
    }
}

/// The point that the first three `words` give.
pub(crate) fn position(words: &[&str]) -> Result<Vec3> {
    let [x, y, z, ..] = words else {
        bail!(Invalid, "a vertex needs three numbers, and this one has {}", words.len());
    };
    Ok(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?))
}

/// Whether `word` is a NaN as any C library prints it, or one of Microsoft's forms such as
/// `1.#INF`.
pub(crate) fn is_nan_spelling(word: &str) -> bool {
    word.contains(".#") || word.as_bytes().windows(3).any(|part| part.eq_ignore_ascii_case(b"nan"))
}

/// The start of `word`, safe to put in a one-line message.
pub(crate) fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(MAX_QUOTED_CHARS).collect::<String>())
}
