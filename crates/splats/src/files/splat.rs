//! The `.splat` format of antimatter15's viewer: 32 bytes a splat and no header.

use std::io::Write;

use glam::{Vec3, Vec4};

use super::decode::{array_at, bytes_to_vec3, quat_from_wxyz};
use super::encode::{bytes, write_rows, wxyz};
use super::job::{Input, Job, blocks};
use super::losses::Losses;
use super::{FileError, Result};
use crate::{Scene, Splat};

/// A splat's bytes: centre and scale as six `f32`, then RGBA and a w x y z rotation as bytes.
const RECORD: usize = 32;

pub(super) fn read(input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    let length = input.remaining()?;
    if length % RECORD as u64 != 0 {
        let detail = format!("its {length} bytes are not a whole number of {RECORD}-byte splats");
        return Err(FileError::truncated(detail));
    }
    check_plausible(&input.peek(256 * RECORD as u64)?)?;
    let count = job.check_size(length / RECORD as u64, 0)?;
    let mut partial = job.allocate(count, 0)?;
    let mut bytes = Vec::new();
    for block in blocks(count) {
        bytes.resize(block.len() * RECORD, 0);
        input.read_exact(&mut bytes)?;
        let records = bytes.as_chunks().0;
        partial.fill(block.clone(), |index, _| decode(&records[index - block.start]));
        job.progress(0.0..1.0, block.end, count);
    }
    Ok(partial.finish())
}

/// The format has no signature, so refuse a file that starts as text, or whose first scales are
/// mostly negative.
fn check_plausible(start: &[u8]) -> Result<()> {
    let records = start.as_chunks().0;
    let negative = records.iter().filter(|r| decode(r).scale.min_element() < 0.0).count();
    let is_text = start.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    if 2 * negative > records.len() || (is_text && !start.is_empty()) {
        return Err(FileError::foreign("its contents are not those of a .splat file"));
    }
    Ok(())
}

fn decode(record: &[u8; RECORD]) -> Splat {
    let vector =
        |at: usize| Vec3::from([0, 4, 8].map(|i| f32::from_le_bytes(array_at(record, at + i))));
    Splat {
        center: vector(0),
        scale: vector(12),
        color: bytes_to_vec3(&record[24..]) / 255.0,
        opacity: f32::from(record[27]) / 255.0,
        rotation: quat_from_wxyz(array_at(record, 28).map(|byte| f32::from(byte) - 128.0)),
    }
}

pub(super) fn write(scene: &Scene, out: &mut dyn Write, losses: &mut Losses) -> Result<()> {
    losses.keep_bands(0);
    losses.drop_antialiasing();
    losses.drop_origin();
    losses.clamp_colors(0.0..=1.0);
    losses.clamp_opacities(1.0);
    Ok(write_rows(out, scene.len(), RECORD, |index, record| {
        let splat = &scene.splats()[index];
        let floats = [splat.center, splat.scale.abs()].map(|v| v.to_array().map(f32::to_le_bytes));
        record[..24].copy_from_slice(floats.as_flattened().as_flattened());
        record[24..28].copy_from_slice(&bytes(splat.color.extend(splat.opacity) * 255.0));
        record[28..].copy_from_slice(&bytes(Vec4::from(wxyz(splat)) * 128.0 + 128.0));
    })?)
}
