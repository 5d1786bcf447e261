//! Decoding text that may have a byte order mark or be UTF-16, and quoting it in errors.

use std::borrow::Cow;

pub(super) const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// How to read a code unit, if `bytes` start with a UTF-16 byte order mark.
pub(super) fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Removes a byte order mark, and converts from UTF-16 where the mark says so.
pub(super) fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some(unit) = utf16_order(bytes) else {
        return bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes).into();
    };
    let units = bytes[2..].as_chunks().0.iter().copied().map(unit);
    let chars = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
    chars.collect::<String>().into_bytes().into()
}

/// A piece of a file for a message, cut short if it is long.
pub(super) fn shorten(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

pub(super) fn quote(text: &str) -> String {
    format!("{:?}", shorten(text))
}

#[cfg(any(feature = "cameras", feature = "sog"))]
pub(super) fn parse_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> super::Result<T> {
    use super::FileError;

    let bytes = to_utf8(bytes);
    // A name in a legacy code page is no reason to refuse the numbers.
    let text = String::from_utf8_lossy(&bytes);
    serde_json::from_str(&text).map_err(|error| {
        if error.is_eof() {
            return FileError::truncated(format_args!("its JSON stops at line {}", error.line()));
        }
        let line = text.lines().nth(error.line().saturating_sub(1));
        let found = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
        match found.filter(|_| error.is_syntax()) {
            Some(found) => {
                FileError::invalid(format_args!("{} is not JSON: {error}", quote(found)))
            }
            None => FileError::invalid(error),
        }
    })
}
