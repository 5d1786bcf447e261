//! Writing a scene in any format.

use std::borrow::Cow;
use std::io::{BufWriter, Write};

use rayon::prelude::*;

use super::losses::Losses;
use super::{FileError, Format, Result};
use crate::{Axes, Scene, Warning};

/// Writes a [`Scene`] in any [`Format`]. SOG is written as a ZIP, and glTF as GLB.
///
/// ```
/// use splats::{Format, Scene, SceneWriter, Splat, glam::Vec3};
///
/// let scene = Scene::new(vec![Splat::round(Vec3::ZERO, 0.1, Vec3::ONE)]);
/// let mut bytes = Vec::new();
/// for warning in SceneWriter::new(Format::Sog).write(&scene, &mut bytes)? {
///     eprintln!("warning: {warning}");
/// }
/// # Ok::<(), splats::FileError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SceneWriter {
    pub(super) format: Format,
    axes: Option<Axes>,
}

impl SceneWriter {
    /// A writer that turns scenes into the format's [usual axes](Format::default_axes), except that
    /// plain PLY keeps each scene's own.
    pub fn new(format: Format) -> Self {
        Self { format, axes: None }
    }

    /// Turns scenes into these axes instead.
    pub fn axes(self, axes: Axes) -> Self {
        Self { axes: Some(axes), ..self }
    }

    /// The axes that `scene` will be written in. A scene in others is copied first, which
    /// [`Scene::convert_axes`] avoids.
    pub fn axes_for(&self, scene: &Scene) -> Axes {
        let usual =
            if self.format == Format::Ply { scene.axes() } else { self.format.default_axes() };
        self.axes.unwrap_or(usual)
    }

    /// Writes `scene`, and returns what the format could not hold. `writer` needs no buffer of its
    /// own. Compressed PLY and SOG reorder the splats.
    ///
    /// # Errors
    ///
    /// If `writer` fails, or the format's cargo feature is off. With
    /// [`Unrepresentable`](crate::FileErrorKind::Unrepresentable), before anything is written, if
    /// the format's range would ruin most of the splats. All formats but plain PLY also refuse a
    /// scene that is empty or not finite.
    pub fn write(&self, scene: &Scene, writer: impl Write) -> Result<Vec<Warning>> {
        if self.format != Format::Ply {
            check_values(scene)?;
        }
        let (axes, mut scene) = (self.axes_for(scene), Cow::Borrowed(scene));
        if axes != scene.axes() {
            scene.to_mut().convert_axes(axes);
        }
        let mut losses = Losses::new(&scene, self.format);
        // If the caller chose the axes, warn only where the format cannot record them.
        let states_axes = matches!(self.format, Format::Ply | Format::CompressedPly | Format::Spz);
        if self.axes.is_none() || !states_axes {
            losses.drop_axes();
        }
        let mut writer = BufWriter::new(writer);
        encode(self.format, &scene, &mut writer, &mut losses)?;
        writer.flush()?;
        Ok(losses.warnings)
    }
}

pub(super) fn check_values(scene: &Scene) -> Result<()> {
    if scene.is_empty() {
        return Err(FileError::unrepresentable("the scene has no splats"));
    }
    let is_broken = |&index: &usize| {
        // Without an early exit, this check becomes vector code.
        let values: &[f32] = bytemuck::cast_slice(scene.sh(index));
        !values.iter().fold(scene.splats()[index].is_finite(), |all, v| all & v.is_finite())
    };
    (0..scene.len()).into_par_iter().find_first(is_broken).map_or(Ok(()), |index| {
        Err(FileError::unrepresentable(format_args!("splat {index} has an infinite or NaN value")))
    })
}

fn encode(format: Format, scene: &Scene, out: &mut dyn Write, losses: &mut Losses) -> Result<()> {
    match format {
        #[cfg(feature = "compressed-ply")]
        Format::CompressedPly => super::ply::write_compressed::write(scene, out, losses),
        #[cfg(feature = "gltf")]
        Format::Gltf => super::gltf::write::write(scene, out, losses),
        #[cfg(feature = "ply")]
        Format::Ply => Ok(scene.write_ply(out)?),
        #[cfg(feature = "sog")]
        Format::Sog => super::sog::write::write(scene, out, losses),
        #[cfg(feature = "splat")]
        Format::Splat => super::splat::write(scene, out, losses),
        #[cfg(feature = "spz-write")]
        Format::Spz => super::spz::write::write(scene, out, losses),
        #[cfg(not(feature = "spz-write"))]
        Format::Spz => Err(FileError::missing_feature("writing SPZ", "spz-write")),
        #[allow(unreachable_patterns, reason = "with every feature on, no format is left")]
        _ => Err(format.missing_feature()),
    }
}
