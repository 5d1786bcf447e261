//! Writing SOG: version 2, which most viewers read, unless the scene needs version 3.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::io::{Cursor, Write};

use glam::{DVec3, U16Vec3, Vec3, Vec4};
use rayon::prelude::*;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::cluster::Palette;
use super::image::Image;
use super::{FIRST_OMITTED, OPAQUE_BYTE, PALETTE_ROW, webp, zip_error};
use crate::files::encode::{
    byte, bytes, dc_from_color, omit_largest, spatial_order, visible_log_scale, wxyz, xyzw,
};
use crate::files::losses::Losses;
use crate::files::{FileError, Result};
use crate::scene::sh_count;
use crate::{Scene, Splat};

/// The most palette entries, since version 2's labels have 16 bits.
const MAX_PALETTE: usize = 1 << 16;
const CODEBOOK: usize = 256;
/// Images are a multiple of this wide and high.
const ALIGNMENT: usize = 4;
const MAX_OPACITY: f32 = (255.0 / OPAQUE_BYTE) * (255.0 / OPAQUE_BYTE);

pub(in crate::files) fn write(
    scene: &Scene,
    out: &mut dyn Write,
    losses: &mut Losses,
) -> Result<()> {
    let files = files(scene, &spatial_order(scene), scene.len(), losses)?;
    // Some readers take a file's size from its local header, which only a writer that can seek
    // fills in. So build the archive in memory.
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in files {
        archive.start_file(name, options).map_err(zip_error)?;
        archive.write_all(&bytes)?;
    }
    Ok(out.write_all(archive.finish().map_err(zip_error)?.get_ref())?)
}

/// The names and bytes of the files of a set that holds every splat of `scene`, in `order`. Its
/// harmonics get a palette of up to `palette` entries.
pub(super) fn files(
    scene: &Scene,
    order: &[usize],
    palette: usize,
    losses: &mut Losses,
) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let splats: Vec<Splat> = order.par_iter().map(|&index| scene.splats()[index]).collect();
    let width = splats.len().isqrt().next_multiple_of(ALIGNMENT);
    let height = splats.len().div_ceil(width).next_multiple_of(ALIGNMENT);
    if width.max(height) > webp::MAX_SIDE {
        return Err(FileError::unrepresentable("a SOG holds about 268 million splats at most"));
    }
    let most_opaque = splats.iter().map(|splat| splat.opacity).fold(0.0, f32::max);
    let version = if most_opaque > 1.0 || scene.sh_degree() > 3 { 3 } else { 2 };
    losses.clamp_opacities(MAX_OPACITY);
    losses.drop_origin();

    let (range, [low, high]) = positions(&splats, losses)?;
    let weights: Vec<_> =
        splats.par_iter().map(|splat| weight(splat, losses.typical_size)).collect();
    let quantize = |value: fn(&Splat) -> Vec3| {
        let values: Vec<_> = splats.par_iter().map(value).collect();
        quantize(bytemuck::cast_slice(&values), |index| weights[index / 3])
    };
    let (((scale_book, scales), (color_book, mut colors)), harmonics) = rayon::join(
        || rayon::join(|| quantize(visible_log_scale), || quantize(|s| dc_from_color(s.color))),
        || harmonics(scene, order, &weights, palette),
    );
    for (pixel, splat) in colors.iter_mut().zip(&splats) {
        pixel[3] = opacity_byte(splat.opacity, version);
    }
    let rotations = splats.par_iter().map(|splat| rotation(splat, version)).collect();

    let mut meta = json!({
        "version": version,
        "asset": {"generator": concat!("splats ", env!("CARGO_PKG_VERSION"))},
        "count": splats.len(),
        "means": {"mins": range[0].to_array(), "maxs": range[1].to_array(),
                  "files": ["means_l.webp", "means_u.webp"]},
        "scales": {"codebook": scale_book, "files": ["scales.webp"]},
        "quats": {"files": ["quats.webp"]},
        "sh0": {"codebook": color_book, "files": ["sh0.webp"]},
    });
    if losses.antialiasing_flag() {
        meta["model"] = "antialiased".into();
    } else if scene.is_flat() {
        meta["model"] = "2dgs".into();
    }
    if most_opaque > 1.0 {
        let root = f32::from(opacity_byte(most_opaque, version)) / OPAQUE_BYTE;
        meta["opacity"] = json!({"max": root * root});
    }
    let mut images = vec![
        ("means_l.webp", low, [width, height]),
        ("means_u.webp", high, [width, height]),
        ("quats.webp", rotations, [width, height]),
        ("scales.webp", scales, [width, height]),
        ("sh0.webp", colors, [width, height]),
    ];
    if let Some(Harmonics { codebook, entries, labels }) = harmonics {
        let coefficients = sh_count(scene.sh_degree());
        let count = entries.len() / coefficients;
        meta["shN"] = json!({"count": count, "bands": scene.sh_degree(), "codebook": codebook,
                             "files": ["shN_centroids.webp", "shN_labels.webp"]});
        let size = [PALETTE_ROW * coefficients, count.div_ceil(PALETTE_ROW)];
        images.push(("shN_centroids.webp", entries, size));
        images.push(("shN_labels.webp", labels, [width, height]));
    }
    let encode = |(name, mut pixels, [width, height]): (_, Image, [usize; 2])| {
        pixels.resize(width * height, pixels[pixels.len() - 1]);
        (name, webp::encode(&pixels, width))
    };
    let mut files: Vec<_> = images.into_par_iter().with_max_len(1).map(encode).collect();
    files.push(("meta.json", meta.to_string().into_bytes()));
    Ok(files)
}

/// A splat's weight in clustering: how much an error in its colour or scale shows. It grows with
/// the splat's width, not its area, since large splats are mostly far away.
fn weight(splat: &Splat, typical_size: f32) -> f32 {
    let size = splat.area().sqrt() / typical_size.max(f32::MIN_POSITIVE);
    splat.opacity.clamp(0.01, 1.0) * size.clamp(0.01, 100.0)
}

/// The range of the centres' signed logarithms, and the low and high bytes of each within it.
fn positions(splats: &[Splat], losses: &mut Losses) -> Result<([DVec3; 2], [Image; 2])> {
    let log = |center: Vec3| center.as_dvec3().map(|x| x.abs().ln_1p().copysign(x));
    let min = log(splats.iter().fold(Vec3::MAX, |min, splat| min.min(splat.center)));
    let max = log(splats.iter().fold(Vec3::MIN, |max, splat| max.max(splat.center)));
    let step = (max - min) / f64::from(u16::MAX);
    // Where the range is empty this is NaN, which the cast makes 0.
    let steps =
        splats.par_iter().map(|splat| ((log(splat.center) - min) / step + 0.5).as_u16vec3());
    let steps: Vec<U16Vec3> = steps.collect();
    let is_displaced = |&(splat, steps): &(&Splat, &U16Vec3)| {
        let stored = (min + step * steps.as_dvec3()).map(|n| n.abs().exp_m1().copysign(n));
        losses.is_displaced(splat, stored.as_vec3())
    };
    losses.note_displaced(splats.par_iter().zip(&steps).filter(is_displaced).count())?;
    let image = |part: usize| {
        let pixel =
            |steps: &U16Vec3| steps.extend(u16::MAX).to_array().map(|v| v.to_le_bytes()[part]);
        steps.iter().map(pixel).collect()
    };
    Ok(([min, max], [image(0), image(1)]))
}

/// A codebook for `values`, in rising order, and an opaque pixel for every three of them.
fn quantize(values: &[f32], weight: impl Fn(usize) -> f32) -> (Value, Image) {
    let weighted =
        values.iter().enumerate().map(|(i, value)| (std::array::from_ref(value), weight(i)));
    let Palette { entries, labels } = Palette::new(weighted, CODEBOOK);
    let mut codebook = entries.as_flattened().to_vec();
    codebook.sort_unstable_by(f32::total_cmp);
    let rank = |&[entry]: &[f32; 1]| byte(codebook.partition_point(|&other| other < entry) as f32);
    let ranks: Vec<_> = entries.iter().map(rank).collect();
    let pixel = |labels: &[u32; 3]| {
        let [red, green, blue] = labels.map(|label| ranks[label as usize]);
        [red, green, blue, u8::MAX]
    };
    let pixels = labels.as_chunks().0.iter().map(pixel).collect();
    codebook.resize(CODEBOOK, codebook[codebook.len() - 1]);
    // As a JSON value, an f32 would be widened and printed with twice the digits.
    let number = |value: &f32| value.to_string().parse::<f64>().ok();
    (codebook.iter().map(number).collect(), pixels)
}

struct Harmonics {
    codebook: Value,
    /// A pixel for each coefficient of each entry.
    entries: Image,
    labels: Image,
}

fn harmonics(scene: &Scene, order: &[usize], weights: &[f32], most: usize) -> Option<Harmonics> {
    let size = (1 << most.max(1).ilog2()).clamp(PALETTE_ROW, MAX_PALETTE);
    match scene.sh_degree() {
        0 => None,
        1 => Some(Harmonics::new::<{ 3 * sh_count(1) }>(scene, order, weights, size)),
        2 => Some(Harmonics::new::<{ 3 * sh_count(2) }>(scene, order, weights, size)),
        3 => Some(Harmonics::new::<{ 3 * sh_count(3) }>(scene, order, weights, size)),
        _ => Some(Harmonics::new::<{ 3 * sh_count(4) }>(scene, order, weights, size)),
    }
}

impl Harmonics {
    /// `D` is the number of values that a splat has.
    fn new<const D: usize>(scene: &Scene, order: &[usize], weights: &[f32], size: usize) -> Self {
        let vectors = bytemuck::cast_slice::<_, f32>(&scene.sh).as_chunks::<D>().0;
        let weighted = order.iter().zip(weights).map(|(&index, &weight)| (&vectors[index], weight));
        let palette = Palette::new(weighted, size);
        let mut entry_weights = vec![0.0; palette.entries.len()];
        for (&label, weight) in palette.labels.iter().zip(weights) {
            entry_weights[label as usize] += weight;
        }
        let (codebook, entries) =
            quantize(palette.entries.as_flattened(), |i| entry_weights[i / D]);
        let opaque = u32::from(u8::MAX) << 24;
        let labels = palette.labels.iter().map(|label| (label | opaque).to_le_bytes()).collect();
        Self { codebook, entries, labels }
    }
}

fn opacity_byte(opacity: f32, version: u32) -> u8 {
    byte(if version == 2 { 255.0 * opacity } else { OPAQUE_BYTE * opacity.max(0.0).sqrt() })
}

fn rotation(splat: &Splat, version: u32) -> [u8; 4] {
    if version == 2 {
        let (omitted, others) = omit_largest(wxyz(splat));
        return bytes(
            ((others * FRAC_1_SQRT_2 + 0.5) * 255.0).extend((FIRST_OMITTED + omitted).into()),
        );
    }
    let quat = Vec4::from(xyzw(splat));
    let axis = quat.truncate() * quat.w.signum();
    let turn = axis.normalize_or_zero() * axis.length().atan2(quat.w.abs()) / FRAC_PI_2;
    bytes((turn * 127.0 + 128.0).extend(255.0))
}
