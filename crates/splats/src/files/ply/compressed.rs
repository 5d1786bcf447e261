//! PlayCanvas's compressed PLY: four words a splat, within ranges that 256 splats share.

use std::f32::consts::SQRT_2;

use glam::{DVec3, UVec3};

use super::header::{Element, Header};
use super::rows::{Body, Column, Layout};
use super::sh_columns;
use crate::files::decode::{quat_from_wxyz, scale_from_log, with_omitted};
use crate::files::job::Job;
use crate::files::{FileError, Result};
use crate::{Scene, Splat};

/// The number of splats that share quantisation ranges.
pub(super) const CHUNK: usize = 256;
/// The fraction of the progress bar given to reading the rows. Decoding gets the rest.
const READING: f32 = 0.2;

pub(super) fn read(
    header: &Header,
    vertex: &Element,
    body: &mut Body,
    job: &mut Job,
) -> Result<Scene> {
    let (chunk_count, sh) = (vertex.count.div_ceil(CHUNK as u64), header.element("sh"));
    let chunk = header.element("chunk").filter(|chunk| chunk.count >= chunk_count);
    let Some(chunk) = chunk.filter(|_| sh.is_none_or(|sh| sh.count == vertex.count)) else {
        return Err(FileError::invalid(format_args!(
            "{} compressed splats need {chunk_count} `chunk` rows, and one `sh` row each or none",
            vertex.count
        )));
    };
    let [mut chunks, mut vertices] = [chunk, vertex].map(|element| Table::new(header, element));
    let mut harmonics = sh.map(|element| Table::new(header, element));
    let ranges = RangeColumns::find(chunk, &chunks.layout)?;
    let words = ["position", "rotation", "scale", "color"].map(|name| format!("packed_{name}"));
    let words = vertices.layout.columns(words)?;
    let sh_columns = sh.zip(harmonics.as_ref()).map(|(sh, table)| sh_columns(sh, &table.layout));
    let (sh_degree, sh_columns) = sh_columns.transpose()?.unwrap_or_default();
    body.check_length(vertex.count)?;
    let count = job.check_size(vertex.count, sh_degree)?;

    for element in &header.elements {
        match (element.name.as_str(), &mut harmonics) {
            ("chunk", _) => chunks.read(element, body, job)?,
            ("vertex", _) => vertices.read(element, body, job)?,
            ("sh", Some(table)) => table.read(element, body, job)?,
            _ => body.skip(element)?,
        }
    }
    let ranges: Vec<_> = (0..count.div_ceil(CHUNK)).map(|i| ranges.get(chunks.row(i))).collect();
    let flat = header.is_flat();
    job.build(READING..1.0, (count, sh_degree), |index, sh| {
        let row = harmonics.as_ref().map_or(&[][..], |table| table.row(index));
        for (coefficient, columns) in sh.iter_mut().zip(&sh_columns) {
            *coefficient = columns.map(|column| sh_value(column.get_f32(row))).into();
        }
        let splat =
            decode(words.map(|word| word.get_u32(vertices.row(index))), &ranges[index / CHUNK]);
        Splat { scale: if flat { splat.scale.with_z(0.0) } else { splat.scale }, ..splat }
    })
}

/// All the rows of an element.
struct Table<'a> {
    layout: Layout<'a>,
    records: Vec<u8>,
}

impl<'a> Table<'a> {
    fn new(header: &Header, element: &'a Element) -> Self {
        Self { layout: Layout::new(header, element), records: Vec::new() }
    }

    fn read(&mut self, element: &Element, body: &mut Body, job: &Job) -> Result<()> {
        let stride = self.layout.stride.max(1);
        let size = job.limit.check("its rows", element.count.saturating_mul(stride as u64))?;
        body.read(&self.layout, size / stride, &mut self.records)
    }

    fn row(&self, index: usize) -> &[u8] {
        &self.records[index * self.layout.stride..][..self.layout.stride]
    }
}

/// The least and greatest centre, log scale and base colour in a chunk.
type Ranges = [[DVec3; 2]; 3];

struct RangeColumns {
    center: [[Column; 3]; 2],
    scale: [[Column; 3]; 2],
    color: Option<[[Column; 3]; 2]>,
}

impl RangeColumns {
    fn find(chunk: &Element, layout: &Layout) -> Result<Self> {
        let range = |names: [&str; 3]| -> Result<_> {
            let end = |end| layout.columns(names.map(|name| format!("{end}_{name}")));
            Ok([end("min")?, end("max")?])
        };
        Ok(Self {
            center: range(["x", "y", "z"])?,
            scale: range(["scale_x", "scale_y", "scale_z"])?,
            color: chunk.has("min_r").then(|| range(["r", "g", "b"])).transpose()?,
        })
    }

    fn get(&self, row: &[u8]) -> Ranges {
        let range = |ends: [[Column; 3]; 2]| ends.map(|end| end.map(|c| c.get(row)).into());
        [range(self.center), range(self.scale), self.color.map_or([DVec3::ZERO, DVec3::ONE], range)]
    }
}

fn decode([position, rotation, scale, color]: [u32; 4], ranges: &Ranges) -> Splat {
    let within = |[min, max]: [DVec3; 2], t: DVec3| (min + t * (max - min)).as_vec3();
    let others = (fields(rotation, [10, 10, 10]).as_vec3() - 0.5) * SQRT_2;
    Splat {
        center: within(ranges[0], fields(position, [11, 10, 11])),
        scale: scale_from_log(within(ranges[1], fields(scale, [11, 10, 11]))),
        rotation: quat_from_wxyz(with_omitted(others, (rotation >> 30) as usize)),
        color: within(ranges[2], fields(color >> 8, [8, 8, 8])),
        opacity: (color & 255) as f32 / 255.0,
    }
}

/// Unpacks three unorm fields of these bit widths from the low end of `word`, highest first.
fn fields(word: u32, [x, y, z]: [u32; 3]) -> DVec3 {
    let most = (UVec3::ONE << UVec3::new(x, y, z)) - 1;
    (UVec3::new(word >> (y + z), word >> z, word) & most).as_dvec3() / most.as_dvec3()
}

/// Decodes a byte to the middle of its step in −4 to 4, except that 0 and 255 give the ends.
fn sh_value(byte: f32) -> f32 {
    match byte {
        0.0 => -4.0,
        255.0 => 4.0,
        _ => (byte + 0.5) / 32.0 - 4.0,
    }
}
