//! Writing plain binary PLY.

use std::io::{self, BufWriter, Write};

use glam::Vec3;

use crate::files::decode::SH_C0;
use crate::scene::sh_count;
use crate::{Antialiasing, Format, Scene};

/// The logit of an opacity that rounds to 1. Many readers cannot take an infinite one.
const OPAQUE_LOGIT: f32 = 20.0;

impl Scene {
    /// Writes the scene as binary PLY in the trainers' layout, in its own order and axes.
    /// `writer` needs no buffer of its own.
    ///
    /// Comments record antialiasing and unusual axes. If any opacity is over 1, which a logit
    /// cannot say, an `opacity_linear` property is added.
    pub fn write_ply(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::with_capacity(1 << 20, writer);
        let linear_opacity = self.splats().iter().any(|splat| splat.opacity > 1.0);
        self.write_header(&mut writer, linear_opacity)?;
        let mut row: Vec<[u8; 4]> = Vec::new();
        for (index, splat) in self.splats().iter().enumerate() {
            let opacity = splat.opacity.clamp(0.0, 1.0);
            let logit = (opacity / (1.0 - opacity)).ln().clamp(-OPAQUE_LOGIT, OPAQUE_LOGIT);
            let log_scale = splat.scale.abs().max(Vec3::splat(f32::MIN_POSITIVE)).map(f32::ln);
            let [x, y, z, w] = splat.rotation.to_array();

            row.clear();
            let mut put = |values: &[f32]| row.extend(values.iter().map(|v| v.to_le_bytes()));
            put(splat.center.as_ref());
            put(&[0.0; 3]);
            put(((splat.color - 0.5) / SH_C0).as_ref());
            for channel in 0..3 {
                self.sh(index).iter().for_each(|coefficient| put(&[coefficient[channel]]));
            }
            put(&[logit, log_scale.x, log_scale.y, log_scale.z, w, x, y, z]);
            put(linear_opacity.then_some(splat.opacity).as_slice());
            writer.write_all(row.as_flattened())?;
        }
        writer.flush()
    }

    fn write_header(&self, out: &mut impl Write, linear_opacity: bool) -> io::Result<()> {
        writeln!(out, "ply\nformat binary_little_endian 1.0")?;
        if let Antialiasing::On { dilation } = self.antialiasing() {
            writeln!(out, "comment SplatRenderMode: mip\ncomment Dilation: {dilation}")?;
        }
        if self.axes() != Format::Ply.default_axes() {
            writeln!(out, "comment Axes: {}", self.axes())?;
        }
        writeln!(out, "element vertex {}", self.len())?;
        let numbered = |stem, count| (0..count).map(move |i| format!("{stem}_{i}"));
        (["x", "y", "z", "nx", "ny", "nz"].map(String::from).into_iter())
            .chain(numbered("f_dc", 3))
            .chain(numbered("f_rest", 3 * sh_count(self.sh_degree())))
            .chain(["opacity".to_owned()])
            .chain(numbered("scale", 3))
            .chain(numbered("rot", 4))
            .chain(linear_opacity.then(|| "opacity_linear".to_owned()))
            .try_for_each(|name| writeln!(out, "property float {name}"))?;
        writeln!(out, "end_header")
    }
}
