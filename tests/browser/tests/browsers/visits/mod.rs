//! The demo as a visitor uses it: with a mouse on a wide screen, and with fingers on a phone.
//! These tests need Chromium.

mod cloth;
mod failures;
mod files;
mod splats;
mod visitor;

use image::RgbImage;

/// The share of pixels that clearly differ.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    let differs =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|c| a[c].abs_diff(b[c]) > 8);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

/// The left, top, right and bottom of the pixels of a colour.
fn extent(picture: &RgbImage, has: fn([f32; 3]) -> bool) -> Option<[f64; 4]> {
    let pixels = picture.enumerate_pixels().filter(|(.., pixel)| has(pixel.0.map(f32::from)));
    let boxes = pixels.map(|(x, y, _)| [x, y, x, y].map(f64::from));
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

fn middle([left, top, right, bottom]: [f64; 4]) -> [f64; 2] {
    [(left + right) / 2.0, (top + bottom) / 2.0]
}
