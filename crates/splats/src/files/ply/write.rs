//! Writing plain binary PLY.

use std::io::{self, BufWriter, Write};

use glam::DVec3;

use crate::files::encode::{dc_from_color, log_scale};
use crate::scene::sh_count;
use crate::{Antialiasing, Axes, Format, Scene};

/// Logits are clamped to this, whose opacity rounds to 1. Many readers reject infinity.
const OPAQUE_LOGIT: f32 = 20.0;

impl Scene {
    /// Writes the scene as binary PLY in the trainers' layout, in its own order and axes.
    /// `writer` needs no buffer of its own.
    ///
    /// Comments record antialiasing and unusual axes. If any opacity is over 1, which a logit
    /// cannot say, an `opacity_linear` property is added. A [flat](Self::is_flat) scene has no
    /// `scale_2`, and one with an [origin](Self::origin) has its positions as doubles.
    ///
    /// # Errors
    ///
    /// If `writer` fails.
    pub fn write_ply(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::with_capacity(1 << 20, writer);
        let shape = Shape {
            doubles: self.origin() != DVec3::ZERO,
            scales: if self.is_flat() { 2 } else { 3 },
            linear_opacity: self.splats().iter().any(|splat| splat.opacity > 1.0),
        };
        write_header(self, &mut writer, &shape)?;
        let mut row: Vec<[u8; 4]> = Vec::new();
        for (index, splat) in self.splats().iter().enumerate() {
            let opacity = splat.opacity.clamp(0.0, 1.0);
            let logit = (opacity / (1.0 - opacity)).ln().clamp(-OPAQUE_LOGIT, OPAQUE_LOGIT);
            let [x, y, z, w] = splat.rotation.to_array();

            row.clear();
            let mut put = |values: &[f32]| row.extend(values.iter().map(|v| v.to_le_bytes()));
            if shape.doubles {
                let center = self.origin() + splat.center.as_dvec3();
                writer.write_all(center.to_array().map(f64::to_le_bytes).as_flattened())?;
            } else {
                put(splat.center.as_ref());
            }
            put(&[0.0; 3]);
            put(dc_from_color(splat.color).as_ref());
            for channel in 0..3 {
                self.sh(index).iter().for_each(|coefficient| put(&[coefficient[channel]]));
            }
            put(&[logit]);
            put(&log_scale(splat).as_ref()[..shape.scales]);
            put(&[w, x, y, z]);
            put(shape.linear_opacity.then_some(splat.opacity).as_slice());
            writer.write_all(row.as_flattened())?;
        }
        writer.flush()
    }
}

/// How a file's rows differ from a trainer's.
struct Shape {
    doubles: bool,
    scales: usize,
    linear_opacity: bool,
}

fn write_header(scene: &Scene, out: &mut impl Write, shape: &Shape) -> io::Result<()> {
    write_preamble(scene, out)?;
    writeln!(out, "element vertex {}", scene.len())?;
    let position = if shape.doubles { "double" } else { "float" };
    "xyz".chars().try_for_each(|name| writeln!(out, "property {position} {name}"))?;
    let numbered = |stem, count| (0..count).map(move |i| format!("{stem}_{i}"));
    (["nx", "ny", "nz"].map(String::from).into_iter())
        .chain(numbered("f_dc", 3))
        .chain(numbered("f_rest", 3 * sh_count(scene.sh_degree())))
        .chain(["opacity".to_owned()])
        .chain(numbered("scale", shape.scales))
        .chain(numbered("rot", 4))
        .chain(shape.linear_opacity.then(|| "opacity_linear".to_owned()))
        .try_for_each(|name| writeln!(out, "property float {name}"))?;
    writeln!(out, "end_header")
}

/// The lines of a header before its first element.
pub(super) fn write_preamble(scene: &Scene, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    if let Antialiasing::On { dilation } = scene.antialiasing() {
        writeln!(out, "comment SplatRenderMode: mip\ncomment Dilation: {dilation}")?;
    } else if scene.is_flat() {
        writeln!(out, "comment SplatRenderMode: 2dgs")?;
    }
    if scene.axes() != Format::Ply.default_axes() {
        writeln!(out, "comment Axes: {}", scene.axes())?;
    }
    if scene.axes() == Axes::RFU {
        writeln!(out, "comment Vertical Axis: z")?;
    }
    Ok(())
}
