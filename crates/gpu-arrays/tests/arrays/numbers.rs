//! Decoding each format on the CPU, and a test pattern that the CPU and WGSL both compute.

use gpu_arrays::{Channel, Format};
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Unsigned,
    Signed,
    Unorm,
    Snorm,
    Half,
    Float,
}

use Number::{Float, Half, Signed, Snorm, Unorm, Unsigned};

impl Number {
    pub(crate) fn of(format: Format) -> Self {
        let name = format!("{format:?}");
        let kinds = [
            ("Uint", Unsigned),
            ("Sint", Signed),
            ("Unorm", Unorm),
            ("Snorm", Snorm),
            ("Float16", Half),
            ("Float32", Float),
        ];
        kinds.iter().find(|(prefix, _)| name.starts_with(prefix)).unwrap().1
    }

    pub(crate) fn wgsl(self) -> &'static str {
        match self {
            Unsigned => "u32",
            Signed => "i32",
            _ => "f32",
        }
    }

    /// The most that storing `value` can change it: one step of the format.
    pub(crate) fn step(self, value: f64) -> f64 {
        match self {
            Unsigned | Signed | Float => 0.0,
            Unorm => 1.000_001 / 255.0,
            Snorm => 1.000_001 / 127.0,
            Half => value.abs().log2().floor().max(-14.0).exp2() / 1024.0,
        }
    }
}

fn bits(format: Format) -> u32 {
    8 * format.size() / format.components()
}

/// The components in `bytes`.
pub(crate) fn decode(format: Format, bytes: &[u8]) -> Vec<f64> {
    let (number, unused_bits) = (Number::of(format), 32 - bits(format));
    let component = |bytes: &[u8]| {
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let signed = f64::from((word << unused_bits).cast_signed() >> unused_bits);
        match number {
            Unsigned => word.into(),
            Signed => signed,
            Unorm => f64::from(word) / 255.0,
            Snorm => (signed / 127.0).max(-1.0),
            Half => f16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Float => f32::from_bits(word).into(),
        }
    };
    bytes.chunks(bits(format) as usize / 8).map(component).collect()
}

/// The value that [`pattern_wgsl`] gives one component of element `index`.
pub(crate) fn pattern(format: Format, index: u32, component: u32) -> f64 {
    let hash = index.wrapping_mul(4).wrapping_add(component + 1).wrapping_mul(0x9e37_79b9);
    let (unit, unused_bits) = (f64::from(hash >> 8) / f64::from(1 << 24), 32 - bits(format));
    match Number::of(format) {
        Unsigned => (hash >> unused_bits).into(),
        Signed => (hash.cast_signed() >> unused_bits).into(),
        Unorm => unit,
        Snorm => unit * 2.0 - 1.0,
        Half | Float => unit * 1024.0 - 512.0,
    }
}

/// WGSL for the pattern's texel of `elements` elements, of which the first is the shader's `index`.
pub(crate) fn pattern_wgsl(channel: &Channel, elements: u32) -> String {
    let format = channel.format();
    let (number, unused_bits) = (Number::of(format), 32 - bits(format));
    let component = |n| {
        let (element, component) = (n / format.components(), n % format.components());
        let hash = format!("(((index + {element}u) * 4u + {}u) * 0x9e3779b9u)", component + 1);
        match number {
            Unsigned => format!("({hash} >> {unused_bits}u)"),
            Signed => format!("(bitcast<i32>({hash}) >> {unused_bits}u)"),
            Unorm => format!("f32({hash} >> 8u) / 16777216.0"),
            Snorm => format!("f32({hash} >> 8u) / 8388608.0 - 1.0"),
            Half | Float => format!("f32({hash} >> 8u) / 16384.0 - 512.0"),
        }
    };
    let components: Vec<_> = (0..format.components() * elements).map(component).collect();
    match components.as_slice() {
        [one] => one.clone(),
        _ => format!("vec{}({})", components.len(), components.join(", ")),
    }
}

/// Asserts that `bytes` hold the pattern from index `first` on, within one step.
#[track_caller]
pub(crate) fn assert_pattern(format: Format, bytes: &[u8], first: u32) {
    let number = Number::of(format);
    for (n, actual) in (0..).zip(decode(format, bytes)) {
        let (index, component) = (first + n / format.components(), n % format.components());
        let expected = pattern(format, index, component);
        let close = (actual - expected).abs() <= number.step(expected);
        assert!(close, "{format:?} at index {index}: {actual} is not {expected}");
    }
}
