//! Writing SPZ version 4.

use std::f32::consts::SQRT_2;
use std::io::Write;

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use structured_zstd::encoding::{CompressionLevel, compress_slice_to_vec};

use super::{
    ANTIALIASED, AXES_EXTENSION, AXES_NAMES, DC_SCALE, HAS_EXTENSIONS, Header, LEAST_LOG_SCALE,
    LOG_SCALE_STEPS,
};
use crate::files::decode::color_from_dc;
use crate::files::encode::{byte, bytes, dc_from_color, log_scale, omit_largest, write_rows, xyzw};
use crate::files::losses::Losses;
use crate::files::{FileError, Result};
use crate::{Format, Scene, Splat};

const HEADER_SIZE: usize = 32;
const USUAL_FRACTION_BITS: u8 = 12;
/// Readers shift a 32-bit integer by the fraction bits.
const MOST_FRACTION_BITS: u8 = 24;
/// The greatest value of a 24-bit coordinate.
const MOST_STEPS: i32 = (1 << 23) - 1;
/// Positions get more fraction bits until a typical splat is this many steps in size.
const STEPS_PER_SIZE: f32 = 4.0;
/// SH bytes are rounded to multiples of these, in band 1 and above it, so that they compress
/// better. That keeps 5 and 4 bits, as Niantic's writer does.
const SH_STEPS: [u8; 2] = [8, 16];
/// Higher levels take twice as long, and save only another 1%.
const ZSTD_LEVEL: i32 = 9;

pub(in crate::files) fn write(
    scene: &Scene,
    out: &mut dyn Write,
    losses: &mut Losses,
) -> Result<()> {
    let count = u32::try_from(scene.len())
        .map_err(|_| FileError::unrepresentable("SPZ holds under 2³² splats"))?;
    let fraction_bits = fraction_bits(scene, losses)?;
    let size = |byte: f32| (byte / LOG_SCALE_STEPS + LEAST_LOG_SCALE).exp();
    losses.clamp_sizes(size(-0.5)..=size(255.5))?;
    let color = |end: f32| color_from_dc(Vec3::splat(end / DC_SCALE)).x;
    losses.clamp_colors(color(-0.5)..=color(0.5));
    losses.clamp_opacities(1.0);
    losses.clamp_harmonics(1.0);
    losses.drop_origin();
    let extensions = axes_extension(scene, losses);
    let flags = if losses.antialiasing_flag() { ANTIALIASED } else { 0 }
        | if extensions.is_empty() { 0 } else { HAS_EXTENSIONS };
    let sh_degree = scene.sh_degree();
    let streams = if sh_degree == 0 { 5 } else { 6 };
    let header =
        Header { version: 4, count: scene.len(), sh_degree, fraction_bits, flags, streams };

    let pack = |column: usize| {
        let (width, mut plain) = (header.widths()[column], Vec::new());
        plain.reserve_exact(width * scene.len());
        write_rows(&mut plain, scene.len(), width, |index, row| {
            header.encode(column, &scene.splats()[index], scene.sh(index), row);
        })?;
        Ok((compress_slice_to_vec(&plain, CompressionLevel::Level(ZSTD_LEVEL)), plain.len()))
    };
    let columns = (0..usize::from(streams)).into_par_iter().with_max_len(1).map(pack);
    let columns: Vec<_> = columns.collect::<Result<_>>()?;

    let table_offset = u32::try_from(HEADER_SIZE + extensions.len()).expect("one short record");
    let [degree, ..] = sh_degree.to_le_bytes();
    let words = [
        *b"NGSP",
        header.version.to_le_bytes(),
        count.to_le_bytes(),
        [degree, fraction_bits, flags, streams],
        table_offset.to_le_bytes(),
    ];
    let mut start = words.as_flattened().to_vec();
    start.resize(HEADER_SIZE, 0);
    start.extend(extensions);
    let sizes = columns.iter().flat_map(|(packed, plain_len)| [packed.len(), *plain_len]);
    start.extend(sizes.flat_map(|size| (size as u64).to_le_bytes()));
    out.write_all(&start)?;
    Ok(columns.iter().try_for_each(|(packed, _)| out.write_all(packed))?)
}

/// The fraction bits of positions: the usual 12, more if the splats are tiny, or fewer if the scene
/// would not fit in 24 bits.
fn fraction_bits(scene: &Scene, losses: &mut Losses) -> Result<u8> {
    let splats = scene.splats().par_iter();
    let reach =
        splats.clone().map(|splat| splat.center.abs().max_element()).reduce(|| 0.0, f32::max);
    let is_fine = |&bits: &u8| losses.typical_size * steps_per_unit(bits) >= STEPS_PER_SIZE;
    let wanted =
        (USUAL_FRACTION_BITS..MOST_FRACTION_BITS).find(is_fine).unwrap_or(MOST_FRACTION_BITS);
    let Some(bits) = (0..=wanted).rfind(|&bits| reach * steps_per_unit(bits) <= MOST_STEPS as f32)
    else {
        return Err(FileError::unrepresentable(format_args!(
            "SPZ cannot hold a coordinate of {reach}, which is over {MOST_STEPS}; move or crop the scene"
        )));
    };
    let stored = |splat: &Splat| position(splat, bits).as_vec3() / steps_per_unit(bits);
    losses
        .note_displaced(splats.filter(|splat| losses.is_displaced(splat, stored(splat))).count())?;
    Ok(bits)
}

fn steps_per_unit(fraction_bits: u8) -> f32 {
    (1u32 << fraction_bits) as f32
}

fn position(splat: &Splat, fraction_bits: u8) -> IVec3 {
    (splat.center * steps_per_unit(fraction_bits)).round().as_ivec3()
}

/// The extension record that names the axes. It is empty for the default axes, and for those that
/// SPZ has no code for.
fn axes_extension(scene: &Scene, losses: &mut Losses) -> Vec<u8> {
    if scene.axes() == Format::Spz.default_axes() {
        return Vec::new();
    }
    let own = scene.axes().to_string();
    let Some((number, _)) = (1..).zip(AXES_NAMES.split(' ')).find(|&(_, name)| name == own) else {
        losses.drop_axes();
        return Vec::new();
    };
    [AXES_EXTENSION, 4, number].map(u32::to_le_bytes).as_flattened().to_vec()
}

impl Header {
    /// Fills a splat's `row` of a column.
    fn encode(&self, column: usize, splat: &Splat, sh: &[Vec3], row: &mut [u8]) {
        let mut put = |values: Vec3| row.copy_from_slice(&bytes(values.extend(0.0))[..3]);
        match column {
            0 => {
                let steps = position(splat, self.fraction_bits).to_array();
                for (bytes, steps) in row.chunks_exact_mut(3).zip(steps) {
                    bytes.copy_from_slice(&steps.to_le_bytes()[..3]);
                }
            }
            1 => row[0] = byte(255.0 * splat.opacity),
            2 => put((dc_from_color(splat.color) * DC_SCALE + 0.5) * 255.0),
            3 => put((log_scale(splat) - LEAST_LOG_SCALE) * LOG_SCALE_STEPS),
            4 => row.copy_from_slice(&encode_rotation(splat).to_le_bytes()),
            _ => {
                let values: &[f32] = bytemuck::cast_slice(sh);
                let (first_band, higher_bands) = row.split_at_mut(9);
                encode_sh(values, SH_STEPS[0], first_band);
                encode_sh(&values[9..], SH_STEPS[1], higher_bands);
            }
        }
    }
}

fn encode_sh(values: &[f32], step: u8, row: &mut [u8]) {
    let steps = 128.0 / f32::from(step);
    for (stored, value) in row.iter_mut().zip(values) {
        *stored = byte((value + 1.0) * steps).saturating_mul(step);
    }
}

fn encode_rotation(splat: &Splat) -> u32 {
    let (omitted, others) = omit_largest(xyzw(splat));
    let magnitudes = (others.abs() * SQRT_2 * 511.0 + 0.5).as_uvec3();
    (0..3).fold(omitted.into(), |word, i| {
        word << 10 | u32::from(others[i] < 0.0) << 9 | magnitudes[i].min(511)
    })
}
