//! Taking numbers from JSON, with errors that name the key.

use serde_json::Value;

use super::view::View;
use crate::files::{FileError, Result, text};

pub(super) fn each_view(
    entries: &[Value],
    view: impl Fn(&Value) -> Result<View>,
) -> Result<Vec<View>> {
    let numbered = entries.iter().enumerate();
    numbered.map(|(i, entry)| view(entry).map_err(|e| e.within(format_args!("view {i}")))).collect()
}

/// Accepts `640.0` too, which is how Python writes a size that has been divided.
pub(super) fn pixel_count(entry: &Value, key: &str) -> Result<u32> {
    let value = number(entry, key)?;
    value.to_string().parse().map_err(|_| {
        FileError::invalid(format_args!(
            "`{key}` is {value}, which is not a whole number of pixels"
        ))
    })
}

pub(super) fn number(entry: &Value, key: &str) -> Result<f64> {
    numbers(entry, key).map(|[value]| value)
}

/// `None` where the key is missing or null.
pub(super) fn optional_number(entry: &Value, key: &str) -> Result<Option<f64>> {
    (!entry[key].is_null()).then(|| number(entry, key)).transpose()
}

/// The `N` numbers under `key`, however they are nested in arrays.
pub(super) fn numbers<const N: usize>(entry: &Value, key: &str) -> Result<[f64; N]> {
    fn flatten(value: &Value) -> Option<Vec<f64>> {
        let text = match value {
            Value::Array(items) => {
                return Some(items.iter().map(flatten).collect::<Option<Vec<_>>>()?.concat());
            }
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        text.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| vec![number])
    }
    let value =
        entry.get(key).ok_or_else(|| FileError::invalid(format_args!("it has no `{key}`")))?;
    flatten(value).and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        let wanted = if N == 1 { "a number".to_owned() } else { format!("{N} numbers") };
        let found = text::shorten(&value.to_string());
        FileError::invalid(format_args!("`{key}` is {found}, which is not {wanted}"))
    })
}
