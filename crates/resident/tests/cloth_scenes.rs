//! The generated scenes of `resident cloth`, and how they are pictured.

mod common;

use common::{Scratch, words};
use image::RgbImage;

fn picture(flags: &str) -> RgbImage {
    let scratch = Scratch::new();
    scratch.succeeds(&words(&format!("cloth {flags} --size 200x150 --out a.png")));
    image::open(scratch.path("a.png")).unwrap().into_rgb8()
}

/// Whether a pixel is more colourful than the floor, the sphere and the background.
fn is_dyed(pixel: &image::Rgb<u8>) -> bool {
    pixel[0].abs_diff(pixel[2]) > 50
}

#[test]
fn a_gale_leaves_the_curtain_in_the_picture() {
    let picture = picture("--resolution 12 --wind 8 --frames 45");
    let dyed: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| is_dyed(pixel)).collect();
    assert!(dyed.len() > 500, "{} pixels", dyed.len());
    assert!(dyed.iter().all(|(x, y, _)| (2..198).contains(x) && (2..148).contains(y)));
}

#[test]
fn the_curtain_shades_the_floor_and_silk_shines_more_than_denim() {
    let [silk, denim] = ["silk", "denim"]
        .map(|fabric| picture(&format!("--resolution 40 --wind 0 --frames 0 --fabric {fabric}")));
    let shining =
        silk.pixels().zip(denim.pixels()).filter(|(a, b)| a[1].saturating_sub(b[1]) > 20).count();
    assert!(shining > 100, "{shining} pixels");
    // The floor's light is even about the middle of the picture, and the key light is on the left.
    let floor = |columns: std::ops::Range<u32>| -> u32 {
        columns.map(|x| u32::from(denim[(x, 112)][2])).sum()
    };
    assert!(
        floor(165..180) * 10 < floor(20..35) * 9,
        "{} beside {}",
        floor(165..180),
        floor(20..35)
    );
}

#[test]
fn the_character_and_the_pile_are_written_with_their_names() {
    let scratch = Scratch::new();
    for (scene, names) in
        [("character", ["skirt", "cape", "body"]), ("pile", ["scarf_1", "scarf_2", "scarf_3"])]
    {
        scratch.succeeds(&words(&format!(
            "cloth --scene {scene} --resolution 6 --substeps 4 --frames 1 --out a.obj"
        )));
        let obj = std::fs::read_to_string(scratch.path("a.obj")).unwrap();
        assert_eq!(Vec::from_iter(obj.lines().filter_map(|line| line.strip_prefix("o "))), names);
    }
    scratch.exits_with(2, &words("cloth a.obj --scene pile"));
}

#[test]
fn an_animation_keeps_time_and_ends_like_a_picture_of_its_last_frame() {
    let scratch = Scratch::new();
    let flags = "--resolution 12 --wind 3";
    scratch.succeeds(&words(&format!(
        "cloth {flags} --skip 10 --frames 11 --size 200x150 --out a.gif"
    )));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(std::fs::File::open(scratch.path("a.gif")).unwrap()).unwrap();
    let (mut shown, mut delays) = (RgbImage::new(200, 150), Vec::new());
    for frame in frames.into_iter().map(Result::unwrap) {
        delays.push(frame.delay);
        let pixels = shown.pixels_mut().zip(frame.buffer.as_chunks::<4>().0);
        pixels
            .filter(|(_, [.., alpha])| *alpha > 0)
            .for_each(|(pixel, &[r, g, b, _])| pixel.0 = [r, g, b]);
    }
    assert_eq!(delays, [3, 3, 4, 3, 3, 4]);
    let wrong = |frames| {
        let last = picture(&format!("{flags} --frames {frames}"));
        shown.iter().zip(last.iter()).filter(|(a, b)| a.abs_diff(**b) > 24).count()
    };
    assert!(wrong(20) < 200 && wrong(10) > 600, "{} and {}", wrong(20), wrong(10));
    scratch.fails(&words("cloth --size 70000x1 --out b.gif"), &["b.gif", "65,535"]);
}
