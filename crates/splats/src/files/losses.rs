//! What a format cannot hold of a scene: a warning, or an error if the scene would be ruined.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::decode::USUAL_DILATION;
use super::{FileError, Format, Result};
use crate::scene::statistics::{quantile, sample};
use crate::{Antialiasing, Scene, Splat, Warning};

/// A value may exceed its range by this much, about one step of a byte, without a warning.
const SLACK: f32 = 0.004;
/// Warn if quantising displaces more than one splat in this many.
const DISPLACED_ONE_IN: usize = 1000;

/// Collects the warnings of writing one scene. A writer calls the `drop_*` and `clamp_*` methods to
/// declare what its format loses. They only warn, and never change the scene.
pub(super) struct Losses<'a> {
    scene: &'a Scene,
    format: Format,
    /// The median of the splats' longest axes.
    pub(super) typical_size: f32,
    pub(super) warnings: Vec<Warning>,
}

impl<'a> Losses<'a> {
    pub(super) fn new(scene: &'a Scene, format: Format) -> Self {
        let sizes = sample(scene.splats()).map(|splat| (splat.size(), 1.0));
        Self { scene, format, typical_size: quantile(sizes, 0.5), warnings: Vec::new() }
    }

    /// Returns the SH degree to write in a format that holds up to `most`, and warns if bands are
    /// lost.
    pub(super) fn keep_bands(&mut self, most: u32) -> u32 {
        if self.scene.sh_degree() > most {
            self.warnings.push(Warning::BandsDropped(most));
        }
        self.scene.sh_degree().min(most)
    }

    pub(super) fn drop_antialiasing(&mut self) {
        if self.scene.antialiasing().is_on() {
            self.warnings.push(Warning::AntialiasingDropped);
        }
    }

    /// Whether to set a format's antialiasing flag. Warns if the dilation is not the one that
    /// readers assume for that flag.
    pub(super) fn antialiasing_flag(&mut self) -> bool {
        let Antialiasing::On { dilation } = self.scene.antialiasing() else { return false };
        if dilation != USUAL_DILATION {
            self.warnings.push(Warning::DilationDropped);
        }
        true
    }

    pub(super) fn drop_origin(&mut self) {
        if self.scene.origin() != DVec3::ZERO {
            self.warnings.push(Warning::OriginDropped);
        }
    }

    /// Warns if the scene's axes are not those that readers of the format assume.
    pub(super) fn drop_axes(&mut self) {
        let (written, usual) = (self.scene.axes(), self.format.default_axes());
        if written != usual {
            self.warnings.push(Warning::UnusualAxes { written, usual });
        }
    }

    pub(super) fn clamp_colors(&mut self, range: RangeInclusive<f32>) {
        self.clamp("colour", |splat, _| any_outside(&[splat.color], &range));
    }

    pub(super) fn clamp_opacities(&mut self, most: f32) {
        self.clamp("opacity", |splat, _| splat.opacity > most + SLACK);
    }

    pub(super) fn clamp_harmonics(&mut self, most: f32) {
        self.clamp("view-dependent colour", |_, sh| any_outside(sh, &(-most..=most)));
    }

    /// Only the longest axis counts: a thin one that gets a little thicker looks the same.
    pub(super) fn clamp_sizes(&mut self, range: RangeInclusive<f32>) -> Result<()> {
        let count = self.clamp("size", |splat, _| !range.contains(&splat.size()));
        let (least, most) = range.into_inner();
        self.fail_if_most(
            count,
            format_args!("lie outside its sizes of {least:.1e} to {most:.0}; scale the scene"),
        )
    }

    /// Whether quantising a splat's centre to `stored` moves it by more than both its own size and
    /// the typical size.
    pub(super) fn is_displaced(&self, splat: &Splat, stored: Vec3) -> bool {
        splat.center.distance(stored) > splat.size().max(self.typical_size)
    }

    /// Takes the number of splats for which [`Self::is_displaced`] holds. Fails if that is most of
    /// them.
    pub(super) fn note_displaced(&mut self, count: usize) -> Result<()> {
        if count > self.scene.len() / DISPLACED_ONE_IN {
            self.warnings.push(Warning::Displaced(count));
        }
        self.fail_if_most(count, "would move by more than their size; crop away what lies far out")
    }

    /// Counts the splats for which `is_outside` holds, and warns of any.
    fn clamp(
        &mut self,
        value: &'static str,
        is_outside: impl Fn(&Splat, &[Vec3]) -> bool + Sync,
    ) -> usize {
        let scene = self.scene;
        let all = scene.splats().par_iter().enumerate();
        let splats = all.filter(|&(index, splat)| is_outside(splat, scene.sh(index))).count();
        if splats > 0 {
            self.warnings.push(Warning::Clamped { value, splats });
        }
        splats
    }

    fn fail_if_most(&self, count: usize, problem: impl std::fmt::Display) -> Result<()> {
        let (format, all) = (self.format, self.scene.len());
        if count <= all / 2 {
            return Ok(());
        }
        Err(FileError::unrepresentable(format_args!(
            "{format} cannot hold this scene: {count} of its {all} splats {problem}"
        )))
    }
}

fn any_outside(values: &[Vec3], range: &RangeInclusive<f32>) -> bool {
    let (least, most) = (range.start() - SLACK, range.end() + SLACK);
    // Without an early exit, this check becomes vector code.
    let values: &[f32] = bytemuck::cast_slice(values);
    values.iter().fold(false, |any, &value| any | (value < least) | (value > most))
}
