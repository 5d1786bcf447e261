//! The flags that change the splats.

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use glam::{Affine3A, DMat3, DVec3, EulerRot};
use splats::Scene;

use super::values::{corners, factor, opacity, vector};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Edits, applied in this order, in the first file's axes")]
pub(super) struct Edits {
    /// Move the splats.
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    translate: Option<DVec3>,
    /// Turn them by these degrees about the x axis, then y, then z.
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    rotate: Option<DVec3>,
    /// Scale them about zero.
    #[arg(long, value_name = "S", value_parser = factor, allow_hyphen_values = true)]
    scale: Option<f64>,
    /// Keep those whose centres lie in the box with these two corners.
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = corners, allow_hyphen_values = true)]
    crop: Option<[DVec3; 2]>,
    /// Drop those whose opacity, from 0 to 1, is below this.
    #[arg(long, value_name = "A", value_parser = opacity, allow_hyphen_values = true)]
    min_opacity: Option<f32>,
    /// Drop lone splats and small clumps that touch nothing else.
    #[arg(long)]
    remove_floaters: bool,
    /// Merge neighbours until this many splats are left.
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    decimate: Option<usize>,
}

impl Edits {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Says on standard error how many splats each edit leaves, and fails if one leaves none.
    pub(super) fn apply(&self, scene: &mut Scene) -> Result<()> {
        if let Some(offset) = self.translate {
            scene.translate(offset);
        }
        let DVec3 { x, y, z } = self.rotate.unwrap_or_default().map(f64::to_radians);
        let linear = DMat3::from_euler(EulerRot::ZYX, z, y, x) * self.scale.unwrap_or(1.0);
        // Transform the origin apart, in doubles: an `f32` matrix would move a georeferenced one by
        // centimetres.
        let origin = linear * scene.origin();
        scene.set_origin(DVec3::ZERO);
        scene.transform(Affine3A::from_mat3(linear.as_mat3()));
        scene.translate(origin);
        ensure!(
            scene.splats().iter().all(|splat| splat.is_finite()),
            "--scale takes the splats past the greatest number that they can hold"
        );
        if let Some([corner, opposite]) = self.crop {
            let (origin, bounds) = (scene.origin(), scene.bounds());
            reduce(scene, "--crop", |scene| scene.crop(corner, opposite)).map_err(|error| {
                let Some(bounds) = bounds else { return error };
                let [min, max] = [bounds.min, bounds.max].map(|end| origin + end.as_dvec3());
                anyhow::anyhow!("{error}; most lie between {min:.3} and {max:.3}")
            })?;
        }
        if let Some(least) = self.min_opacity {
            reduce(scene, "--min-opacity", |scene| scene.retain(|splat| splat.opacity >= least))?;
        }
        if self.remove_floaters {
            reduce(scene, "--remove-floaters", |scene| _ = scene.remove_floaters())?;
        }
        if let Some(count) = self.decimate {
            reduce(scene, "--decimate", |scene| scene.decimate(count))?;
        }
        Ok(())
    }
}

/// Applies an edit that removes splats, and reports how many are left under the name `flag`.
fn reduce(scene: &mut Scene, flag: &str, edit: impl FnOnce(&mut Scene)) -> Result<()> {
    let before = scene.len();
    edit(scene);
    ensure!(!scene.is_empty(), "{flag} leaves none of the {before} splats");
    eprintln!("{flag} leaves {} of {before} splats", scene.len());
    Ok(())
}
