//! Reading the values of flags.

use glam::{DVec3, Vec3, Vec4};

pub(crate) fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×', ',']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    sides.ok_or("expected a width and a height, such as 1920x1080")
}

pub(super) fn background(text: &str) -> Result<Vec4, &'static str> {
    let text = text.to_lowercase();
    let digits = match text.trim_start_matches('#') {
        "transparent" | "none" => return Ok(Vec4::ZERO),
        "black" => "000000".to_owned(),
        "white" => "ffffff".to_owned(),
        short if short.len() == 3 => short.chars().flat_map(|digit| [digit; 2]).collect(),
        digits => digits.to_owned(),
    };
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let value = u32::from_str_radix(&digits, 16).ok().filter(|_| is_hex);
    let [_, rgb @ ..] =
        value.ok_or("expected black, white, transparent or six hex digits")?.to_be_bytes();
    Ok((Vec3::from(rgb.map(f32::from)) / 255.0).extend(1.0))
}

pub(super) fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value: &f32| value.is_normal() && *value > 0.0)
        .ok_or("expected a positive number")
}

/// A positive number within the range of `f32`, parsed at the precision of `f64`.
pub(super) fn factor(text: &str) -> Result<f64, &'static str> {
    positive(text).map(|rounded| text.parse().unwrap_or(rounded.into()))
}

pub(super) fn opacity(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1")
}

pub(super) fn field_of_view(text: &str) -> Result<f32, &'static str> {
    positive(text)
        .ok()
        .filter(|&degrees| degrees < 180.0)
        .ok_or("expected degrees between 0 and 180")
}

pub(super) fn vector(text: &str) -> Result<DVec3, &'static str> {
    numbers(text).map(DVec3::from_array).ok_or("expected three numbers, such as 0,-1.5,2")
}

pub(super) fn corners(text: &str) -> Result<[DVec3; 2], &'static str> {
    let numbers: [_; 6] = numbers(text).ok_or("expected six numbers, such as -1,-1,-1,1,1,1")?;
    Ok([DVec3::from_slice(&numbers[..3]), DVec3::from_slice(&numbers[3..])])
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let number = |word: &str| word.trim().parse().ok().filter(|value: &f64| value.is_finite());
    text.split(',').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}
