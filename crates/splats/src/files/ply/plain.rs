//! Splats as trainers write them: one row each, with properties found by name.

use glam::{DVec3, Vec3};

use super::header::{Element, Header, Scalar};
use super::rows::{Body, Column, Layout};
use super::sh_columns;
use crate::files::decode::{color_from_dc, origin_near, quat_from_wxyz, scale_from_log, sigmoid};
use crate::files::job::{Job, blocks};
use crate::files::{FileError, Result};
use crate::{Scene, Splat};

pub(super) fn read(
    header: &Header,
    vertex: &Element,
    body: &mut Body,
    job: &mut Job,
) -> Result<Scene> {
    if !vertex.has("scale_0") && !vertex.has("rot_0") {
        let is_mesh = header.element("face").is_some_and(|faces| faces.count > 0);
        let what = if is_mesh { "mesh" } else { "point cloud" };
        return Err(FileError::foreign(format_args!(
            "this PLY is a {what}, not Gaussian splats: its vertices have no scale or rotation"
        )));
    }
    let layout = Layout::new(header, vertex);
    let columns = Columns::find(header, vertex, &layout)?;
    body.check_length(vertex.count)?;
    let count = job.check_size(vertex.count, columns.sh_degree)?;

    let position = header.elements.iter().take_while(|element| element.name != "vertex").count();
    header.elements[..position].iter().try_for_each(|element| body.skip(element))?;
    let scene = read_vertices(count, &layout, &columns, body, job)?;
    header.elements[position + 1..].iter().try_for_each(|element| body.skip(element))?;
    Ok(scene)
}

/// This thread reads each block while the others decode the one before, straight into the scene.
fn read_vertices(
    count: usize,
    layout: &Layout,
    columns: &Columns,
    body: &mut Body,
    job: &mut Job,
) -> Result<Scene> {
    let mut partial = job.allocate(count, columns.sh_degree)?;
    let (mut records, mut next_records) = (Vec::new(), Vec::new());
    let (all_f32_le, stride) = (columns.are_all_f32_le(), layout.stride);
    let (mut block, mut origin) = (0..0, DVec3::ZERO);
    for next in blocks(count).chain(std::iter::once(count..count)) {
        let record = |index: usize| &records[(index - block.start) * stride..][..stride];
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                partial.fill(block.clone(), |index, sh| {
                    let record = record(index);
                    if all_f32_le {
                        columns.decode(|column| column.get_f32_le(record), sh)
                    } else {
                        let center = (columns.center(record) - origin).as_vec3();
                        Splat { center, ..columns.decode(|column| column.get_f32(record), sh) }
                    }
                });
            });
            body.read(layout, next.len(), &mut next_records)
        })?;
        if block.is_empty() {
            origin = columns.origin(next_records.chunks_exact(stride));
        }
        job.progress(0.0..1.0, block.end, count);
        std::mem::swap(&mut records, &mut next_records);
        block = next;
    }
    let mut scene = partial.finish();
    scene.set_origin(origin);
    Ok(scene)
}

struct Columns {
    center: [Column; 3],
    color: [Column; 3],
    /// If colours are `red`, `green` and `blue` instead of SH band 0, the value of full intensity.
    white: Option<f32>,
    opacity: Column,
    opacity_is_linear: bool,
    /// A flat splat's third column repeats the first, and is not used.
    scale: [Column; 3],
    flat: bool,
    rotation: [Column; 4],
    sh: Vec<[Column; 3]>,
    sh_degree: u32,
}

impl Columns {
    fn find(header: &Header, vertex: &Element, layout: &Layout) -> Result<Self> {
        let flat = header.is_flat() || !vertex.has("scale_2");
        let opacity_is_linear = vertex.has("opacity_linear");
        let (sh_degree, sh) = sh_columns(vertex, layout)?;
        let red = vertex.properties.iter().find(|property| property.name == "red");
        let white = red.filter(|_| !vertex.has("f_dc_0")).map(|red| match red.scalar {
            Scalar::F32 | Scalar::F64 => 1.0,
            Scalar::U16 => u16::MAX.into(),
            _ => u8::MAX.into(),
        });
        let color = white.map_or(["f_dc_0", "f_dc_1", "f_dc_2"], |_| ["red", "green", "blue"]);
        Ok(Self {
            center: layout.columns(["x", "y", "z"])?,
            color: layout.columns(color)?,
            white,
            opacity: layout.column(if opacity_is_linear { "opacity_linear" } else { "opacity" })?,
            opacity_is_linear,
            scale: layout.columns([
                "scale_0",
                "scale_1",
                if flat { "scale_0" } else { "scale_2" },
            ])?,
            flat,
            rotation: layout.columns(["rot_0", "rot_1", "rot_2", "rot_3"])?,
            sh,
            sh_degree,
        })
    }

    fn center(&self, record: &[u8]) -> DVec3 {
        self.center.map(|column| column.get(record)).into()
    }

    /// The scene's origin: near the median of `records` if their positions are too far out for
    /// `f32`, and otherwise zero.
    fn origin<'a>(&self, records: impl Iterator<Item = &'a [u8]>) -> DVec3 {
        if !self.center.iter().any(|column| column.is_precise()) {
            return DVec3::ZERO;
        }
        let mut centers: Vec<_> =
            records.map(|r| self.center(r)).filter(|c| c.is_finite()).collect();
        let median = |axis: usize| {
            centers.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
            centers.get(centers.len() / 2).map_or(0.0, |center| center[axis])
        };
        origin_near([0, 1, 2].map(median).into())
    }

    fn are_all_f32_le(&self) -> bool {
        let vectors =
            [&self.center, &self.color, &self.scale].into_iter().chain(&self.sh).flatten();
        vectors.chain(&self.rotation).chain([&self.opacity]).all(|column| column.is_f32_le())
    }

    #[inline]
    fn decode(&self, get: impl Fn(Column) -> f32, sh: &mut [Vec3]) -> Splat {
        let vector = |&[x, y, z]: &[Column; 3]| Vec3::new(get(x), get(y), get(z));
        for (coefficient, columns) in sh.iter_mut().zip(&self.sh) {
            *coefficient = vector(columns);
        }
        let (scale, opacity) = (scale_from_log(vector(&self.scale)), get(self.opacity));
        let color = vector(&self.color);
        Splat {
            center: vector(&self.center),
            scale: if self.flat { scale.with_z(0.0) } else { scale },
            rotation: quat_from_wxyz(self.rotation.map(&get)),
            color: self.white.map_or_else(|| color_from_dc(color), |white| color / white),
            opacity: if self.opacity_is_linear { opacity } else { sigmoid(opacity) },
        }
    }
}
