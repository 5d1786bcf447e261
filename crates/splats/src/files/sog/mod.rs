//! PlayCanvas's SOG: a `meta.json`, and WebP images with one pixel for each splat.

mod cluster;
mod image;
mod meta;
mod prefix_code;
pub(crate) mod streamed;
mod webp;
pub(super) mod write;
mod write_streamed;

use std::f32::consts::{FRAC_PI_2, SQRT_2};
use std::io::Read;

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;
use zip::ZipArchive;
use zip::result::ZipError;

use self::image::{Encoded, Image};
use self::meta::{Meta, Values};
use super::decode::{
    bytes_to_vec3, color_from_dc, quat_from_wxyz, sh_degree_of, sigmoid, with_omitted,
};
use super::job::{Input, Job, SizeLimit};
use super::{FileError, Result, text};
use crate::scene::sh_count;
use crate::{Scene, Splat};

/// Palette entries in a row of its image.
const PALETTE_ROW: usize = 64;
/// Version 3 stores the square root of the opacity, scaled so that this byte means 1.
const OPAQUE_BYTE: f32 = 204.0;
/// Version 2 stores this plus the index of a quaternion's omitted component.
const FIRST_OMITTED: u8 = 252;
/// The fraction of the progress bar given to decoding the images.
const UNPACKING: f32 = 0.8;

pub(super) fn read(input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    if input.peek(2)? == b"PK" {
        return decode(read_archive(input, job.limit)?, job);
    }
    let json = job.limit.read_all(input)?;
    if streamed::is_index(&json) {
        streamed::read_finest(&json, job)
    } else {
        read_set(&json, "", job)
    }
}

/// Reads a set, which is one `meta.json` and its images. `path` is that of the `meta.json`,
/// relative to the folder of the file that was opened.
fn read_set(json: &[u8], path: &str, job: &mut Job) -> Result<Scene> {
    let meta: Meta = text::parse_json(json)?;
    let folder = path.trim_end_matches(|c| c != '/');
    let files = meta.open_images(|name| job.companion(&format!("{folder}{name}")))?;
    decode((meta, files), job)
}

fn decode((meta, files): (Meta, Vec<Encoded>), job: &mut Job) -> Result<Scene> {
    let sh_degree = files.get(Meta::PALETTE).map_or(Ok(0), palette_degree)?;
    check_sizes(&meta, &files, sh_degree)?;
    let count = job.check_size(meta.count()?, sh_degree)?;

    let wanted = if job.max_sh_degree == 0 { &files[..Meta::PALETTE] } else { &files };
    let (mut images, limit) = (Vec::new(), job.limit);
    for group in wanted.chunks(rayon::current_num_threads()) {
        let decoded: Result<Vec<_>> = group.par_iter().map(|file| file.decode(limit)).collect();
        images.extend(decoded?);
        job.progress(0.0..UNPACKING, images.len(), wanted.len());
    }
    let decoder = Decoder::new(&meta, &images, count, sh_degree)?;
    let mut scene = job.build(UNPACKING..1.0, (count, sh_degree), |i, sh| decoder.decode(i, sh))?;
    scene.set_antialiasing(meta.antialiasing());
    Ok(scene)
}

/// The set may lie in a folder of the archive, as it does when a folder is zipped by hand.
fn read_archive(input: &mut dyn Input, limit: SizeLimit) -> Result<(Meta, Vec<Encoded>)> {
    let mut archive = ZipArchive::new(input).map_err(|error| match error {
        ZipError::InvalidArchive(_) => {
            FileError::truncated("its ZIP directory is missing or damaged")
        }
        error => zip_error(error),
    })?;
    let folders = archive.file_names().flatten().filter_map(|name| {
        let folder = name.strip_suffix("meta.json")?;
        (folder.is_empty() || folder.ends_with(['/', '\\'])).then(|| folder.to_owned())
    });
    let Some(folder) = folders.min_by_key(String::len) else {
        return Err(FileError::foreign("this ZIP is not a SOG: it holds no meta.json"));
    };
    let mut unpack = |name: &str| {
        let entry = archive.by_name(&format!("{folder}{name}")).map_err(zip_error)?;
        let size = entry.size();
        limit.check("it", size)?;
        // The ZIP reader verifies the checksum only when it is asked to read past the end.
        limit.read_all(entry.take(size.saturating_add(1)))
    };
    let meta = unpack("meta.json").and_then(|json| text::parse_json::<Meta>(&json));
    let meta = meta.map_err(|error| error.within("meta.json"))?;
    let files = meta.open_images(|name| unpack(name).map_err(|error| error.within(name)))?;
    Ok((meta, files))
}

fn zip_error(error: ZipError) -> FileError {
    match error {
        ZipError::Io(error) => error.into(),
        error => FileError::invalid(error),
    }
}

fn palette_degree(palette: &Encoded) -> Result<u32> {
    let degree = sh_degree_of(palette.width / PALETTE_ROW);
    degree.filter(|&degree| degree > 0 && palette.width.is_multiple_of(PALETTE_ROW)).ok_or_else(
        || {
            let message = format!("it is {} pixels wide, not 192, 512, 960 or 1536", palette.width);
            FileError::invalid(message).within(&palette.name)
        },
    )
}

/// Checks the images' headers against the count, before any is decoded.
fn check_sizes(meta: &Meta, files: &[Encoded], sh_degree: u32) -> Result<()> {
    let count = meta.count()?;
    for (index, file) in files.iter().enumerate() {
        let pixels = file.width as u64 * file.height as u64;
        let (least, each) =
            if index == Meta::PALETTE { (0, sh_count(sh_degree)) } else { (count, 1) };
        // Refuse images far larger than the count needs. Writers pad to a square or a power of two,
        // and may fill a whole 16-bit palette, so allow some slack.
        let most = count.max(1 << 20).saturating_mul(4 * each as u64);
        if !(least..=most).contains(&pixels) {
            let message = format!("it has {pixels} pixels, and meta.json has {count} splats");
            return Err(FileError::invalid(message).within(&file.name));
        }
    }
    Ok(())
}

struct Decoder<'a> {
    version: u32,
    flat: bool,
    means: [&'a Image; 2],
    mean_range: [DVec3; 2],
    quats: &'a Image,
    scales: (&'a Image, Values),
    colors: (&'a Image, Values),
    opacities: [f32; 256],
    sh: Option<Palette<'a>>,
}

struct Palette<'a> {
    entries: &'a Image,
    values: Values,
    labels: &'a Image,
    /// The number of coefficients in an entry, which take a pixel each.
    width: usize,
}

impl<'a> Decoder<'a> {
    fn new(meta: &Meta, images: &'a [Image], count: usize, sh_degree: u32) -> Result<Self> {
        let sh = match (&images[Meta::PALETTE..], &meta.sh_n) {
            ([entries, labels], Some(sh_n)) => {
                let values = sh_n.values("shN")?;
                Some(Palette { entries, values, labels, width: sh_count(sh_degree) })
            }
            _ => None,
        };
        let decoder = Self {
            version: meta.version,
            flat: meta.is_flat(),
            means: [&images[0], &images[1]],
            mean_range: meta.means.range("means")?,
            quats: &images[2],
            scales: (&images[3], meta.scales.values("scales")?.map(f32::exp)),
            colors: (&images[4], meta.sh0.values("sh0")?),
            opacities: match meta.version {
                1 => meta.sh0.channel("sh0", 3)?.map(sigmoid),
                2 => std::array::from_fn(|byte| byte as f32 / 255.0),
                _ => std::array::from_fn(|byte| (byte as f32 / OPAQUE_BYTE).powi(2)),
            },
            sh,
        };
        if let Some(palette) = &decoder.sh {
            let entries = palette.entries.len() / palette.width;
            let labels = (0..count).map(|index| decoder.label(palette, index));
            if let Some(label) = labels.max().filter(|&label| label >= entries) {
                let message = format!("a splat names SH entry {label} of a palette of {entries}");
                return Err(FileError::invalid(message));
            }
        }
        Ok(decoder)
    }

    fn label(&self, palette: &Palette, index: usize) -> usize {
        let [low, middle, high, _] = palette.labels[index];
        u32::from_le_bytes([low, middle, if self.version < 3 { 0 } else { high }, 0]) as usize
    }

    fn decode(&self, index: usize, sh: &mut [Vec3]) -> Splat {
        if let Some(palette) = &self.sh {
            let entry = &palette.entries[self.label(palette, index) * palette.width..];
            for (coefficient, &pixel) in sh.iter_mut().zip(entry) {
                *coefficient = palette.values.get(pixel);
            }
        }
        let [low, high] = self.means.map(|image| bytes_to_vec3(&image[index]).as_dvec3());
        let [min, max] = self.mean_range;
        let log_center = min + (max - min) * (low + 256.0 * high) / 65535.0;
        let (scale, color) = (self.scales.1.get(self.scales.0[index]), self.colors.0[index]);
        Splat {
            center: log_center.map(|n| n.abs().exp_m1().copysign(n)).as_vec3(),
            scale: if self.flat { scale.with_z(0.0) } else { scale },
            rotation: self.rotation(self.quats[index]),
            color: color_from_dc(self.colors.1.get(color)),
            opacity: self.opacities[usize::from(color[3])],
        }
    }

    fn rotation(&self, pixel: [u8; 4]) -> Quat {
        if self.version == 3 {
            let axis = (bytes_to_vec3(&pixel) - 128.0) / 127.0;
            let (sin, cos) = (FRAC_PI_2 * axis.length()).sin_cos();
            return Quat::from_vec4((sin * axis.normalize_or_zero()).extend(cos));
        }
        let others = (bytes_to_vec3(&pixel) / 255.0 - 0.5) * SQRT_2;
        // Any other alpha names no rotation, so the splat is dropped and counted.
        let omitted = pixel[3].checked_sub(FIRST_OMITTED);
        omitted.map_or(Quat::NAN, |omitted| quat_from_wxyz(with_omitted(others, omitted.into())))
    }
}
