//! Writing the pixels that were read from the GPU as PNG files.

use std::path::Path;

use anyhow::Result;
use glam::Vec4;
use half::f16;
use image::ExtendedColorType::{L16, Rgb8, Rgba8};

use crate::output::write_png;

/// Writes RGBA if `transparent`, and otherwise RGB. `words` hold premultiplied pixels: one word
/// each in RGBA8, or two in half floats.
pub(super) fn write_color(
    path: &Path,
    size: [u32; 2],
    mut words: Vec<u32>,
    transparent: bool,
) -> Result<()> {
    let count = size[0] as usize * size[1] as usize;
    if words.len() > count {
        words = bytemuck::cast_slice(&words)
            .iter()
            .map(|&pixel| unpremultiply(pixel, transparent))
            .collect();
    }
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    if transparent {
        return write_png(path, size, Rgba8, bytes);
    }
    write_png(path, size, Rgb8, drop_alpha(bytes))
}

/// Packs the colours of RGBA pixels at the start of `bytes`, and returns them.
fn drop_alpha(bytes: &mut [u8]) -> &[u8] {
    let count = bytes.len() / 4;
    // Four pixels at a time are three times as fast as one.
    for four in 0..count / 4 {
        let pixels: [u8; 16] = bytes.as_chunks().0[four];
        let packed = &mut bytes[12 * four..][..13];
        for (index, pixel) in pixels.as_chunks::<4>().0.iter().enumerate() {
            packed[3 * index..][..4].copy_from_slice(pixel);
        }
    }
    for index in count / 4 * 4..count {
        bytes.copy_within(4 * index..4 * index + 3, 3 * index);
    }
    &bytes[..3 * count]
}

/// Converts a premultiplied pixel to RGBA8 with straight alpha, as PNG needs.
fn unpremultiply(pixel: [f16; 4], transparent: bool) -> u32 {
    let mut color = Vec4::from(pixel.map(f16::to_f32));
    if transparent && color.w > 0.0 {
        color = (color / color.w).with_w(color.w);
    }
    u32::from_ne_bytes((color * 255.0 + 0.5).as_u8vec4().to_array())
}

/// Writes `depths` times `scale` as 16-bit grey. Returns how many were too great for that.
pub(super) fn write_depth(
    path: &Path,
    size: [u32; 2],
    depths: &[f32],
    scale: f32,
) -> Result<usize> {
    #[expect(clippy::cast_possible_truncation, reason = "those that saturate are counted")]
    let values: Vec<u16> = depths.iter().map(|depth| (depth * scale + 0.5) as u16).collect();
    write_png(path, size, L16, bytemuck::cast_slice(&values))?;
    Ok(depths.iter().filter(|&depth| depth * scale > f32::from(u16::MAX)).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alpha_is_dropped_from_any_number_of_pixels() {
        for count in 0..=13 {
            let mut bytes = Vec::from_iter(0..4 * count);
            let colors = Vec::from_iter((0..4 * count).filter(|byte| byte % 4 != 3));
            assert_eq!(drop_alpha(&mut bytes), colors);
        }
    }
}
