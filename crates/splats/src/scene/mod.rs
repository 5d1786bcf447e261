//! A decoded scene in main memory.

mod axes;
mod bounds;
mod decimate;
mod floaters;
mod harmonics;
pub(crate) mod merge;
mod splat;
pub(crate) mod statistics;
mod training;
mod transform;
pub(crate) mod tree;
mod warning;

pub use axes::Axes;
pub use bounds::Bounds;
pub use splat::Splat;
pub use training::{Antialiasing, SortBy};
pub use warning::Warning;

use std::ops::Range;

use glam::{DVec3, Vec3};
use gpu_core::{Error, Result};
use rayon::prelude::*;

/// Splats in main memory, in the order and axes of the file that they came from.
///
/// ```
/// use splats::{Scene, Splat, glam::Vec3};
///
/// let row = (0..10).map(|i| Splat::round(Vec3::X * i as f32, 0.2, Vec3::ONE));
/// let scene = Scene::new(row.collect());
/// assert_eq!((scene.len(), scene.sh_degree()), (10, 0));
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Scene {
    pub(crate) splats: Vec<Splat>,
    pub(crate) sh: Vec<Vec3>,
    pub(crate) sh_degree: u32,
    axes: Axes,
    origin: DVec3,
    antialiasing: Antialiasing,
    sort_by: SortBy,
    pub(crate) warnings: Vec<Warning>,
}

impl Scene {
    /// The highest degree of spherical harmonics that a scene holds.
    pub const MAX_SH_DEGREE: u32 = 4;

    /// A scene with no view-dependent colour, in [`Axes::RUB`].
    pub fn new(splats: Vec<Splat>) -> Self {
        Self { splats, ..Self::default() }
    }

    /// A scene with spherical harmonics, in [`Axes::RUB`].
    ///
    /// `sh` holds `(degree + 1)² − 1` RGB coefficients for the first splat, then for the second,
    /// and so on. Band 0 is not among them: it is [`Splat::color`].
    ///
    /// # Errors
    ///
    /// If `degree` is over [`Self::MAX_SH_DEGREE`], or `sh` has another length.
    pub fn with_sh(splats: Vec<Splat>, degree: u32, sh: Vec<Vec3>) -> Result<Self> {
        if degree > Self::MAX_SH_DEGREE {
            let reason = format!("SH degree {degree} is over {}", Self::MAX_SH_DEGREE);
            return Err(Error::invalid("scene", reason));
        }
        let (count, found) = (splats.len(), sh.len());
        let needed = count * sh_count(degree);
        if found != needed {
            let reason = format!(
                "{count} splats of SH degree {degree} need {needed} coefficients, not {found}"
            );
            return Err(Error::invalid("scene", reason));
        }
        Ok(Self { splats, sh, sh_degree: degree, ..Self::default() })
    }

    /// A scene with this one's degree and settings, and `count` splats that are all zeros.
    pub(crate) fn blank(&self, count: usize) -> Self {
        Self {
            splats: bytemuck::zeroed_vec(count),
            sh: bytemuck::zeroed_vec(count * sh_count(self.sh_degree)),
            warnings: Vec::new(),
            ..*self
        }
    }

    /// The number of splats.
    pub fn len(&self) -> usize {
        self.splats.len()
    }

    /// Whether there are no splats.
    pub fn is_empty(&self) -> bool {
        self.splats.is_empty()
    }

    /// The splats.
    pub fn splats(&self) -> &[Splat] {
        &self.splats
    }

    /// The splats, to edit.
    pub fn splats_mut(&mut self) -> &mut [Splat] {
        &mut self.splats
    }

    /// The degree of the spherical harmonics, from 0 to [`Self::MAX_SH_DEGREE`].
    pub fn sh_degree(&self) -> u32 {
        self.sh_degree
    }

    /// The RGB coefficients of splat `index`: 3 of band 1, then 5 of band 2, and so on.
    ///
    /// # Panics
    ///
    /// If the scene has spherical harmonics and `index` is out of range.
    pub fn sh(&self, index: usize) -> &[Vec3] {
        let count = sh_count(self.sh_degree);
        &self.sh[index * count..][..count]
    }

    /// The coefficients of splat `index`, to edit. Panics as [`Self::sh`] does.
    pub fn sh_mut(&mut self, index: usize) -> &mut [Vec3] {
        let count = sh_count(self.sh_degree);
        &mut self.sh[index * count..][..count]
    }

    /// Where the scene's axes point. [`Axes::to_y_up`] stands it upright.
    pub fn axes(&self) -> Axes {
        self.axes
    }

    /// Says where the scene's axes point. No splat moves.
    pub fn set_axes(&mut self, axes: Axes) {
        self.axes = axes;
    }

    /// The point that the centres are measured from. It is zero unless the scene lies too far out
    /// for `f32`, as a georeferenced one does. Renderers know nothing of it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Says which point the centres are measured from. They keep their values.
    pub fn set_origin(&mut self, origin: DVec3) {
        self.origin = origin;
    }

    /// Whether the splats are discs, as in 2D Gaussian splatting: every `scale.z` is zero.
    pub fn is_flat(&self) -> bool {
        !self.is_empty() && self.splats.iter().all(|splat| splat.scale.z == 0.0)
    }

    /// The order that the scene's file asks for. Pass it to
    /// [`RenderOptions::sort_by`](crate::RenderOptions::sort_by()).
    pub fn sort_by(&self) -> SortBy {
        self.sort_by
    }

    /// Says which order the scene should be drawn in.
    pub fn set_sort_by(&mut self, sort_by: SortBy) {
        self.sort_by = sort_by;
    }

    /// The filter that the scene was trained with.
    pub fn antialiasing(&self) -> Antialiasing {
        self.antialiasing
    }

    /// Says which filter the scene was trained with.
    pub fn set_antialiasing(&mut self, antialiasing: Antialiasing) {
        self.antialiasing = antialiasing;
    }

    /// What was wrong with the file that the scene was read from, and what [`Self::append`] lost.
    /// Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Adds a warning, unless it is there already.
    pub(crate) fn warn(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Keeps the splats for which `keep` returns true, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(&Splat) -> bool) {
        let count = sh_count(self.sh_degree);
        let mut kept = 0;
        for index in 0..self.len() {
            if keep(&self.splats[index]) {
                self.splats[kept] = self.splats[index];
                self.sh.copy_within(index * count..(index + 1) * count, kept * count);
                kept += 1;
            }
        }
        self.splats.truncate(kept);
        self.sh.truncate(kept * count);
    }

    /// Keeps the splats whose centres lie in a box. Its corners count from zero, as the file's
    /// numbers do, and not from [`Self::origin`].
    pub fn crop(&mut self, corner: DVec3, opposite: DVec3) {
        // Rounding the corners as the centres were keeps those that lie on a face.
        let [a, b] = [corner, opposite].map(|corner| (corner - self.origin).as_vec3());
        let (min, max) = (a.min(b), a.max(b));
        self.retain(|splat| splat.center.cmpge(min).all() && splat.center.cmple(max).all());
    }

    /// Adds the splats of `other`, measured from this scene's origin. The scene of lower SH degree
    /// gets zeros in the bands that it lacks. Axes are not converted: if they differ, call
    /// [`Self::convert_axes`] on `other` first.
    ///
    /// This scene's antialiasing stays. If the other's differs, [`Warning::MixedAntialiasing`] is
    /// added to [`Self::warnings`].
    pub fn append(&mut self, other: &Self) {
        if self.is_empty() {
            self.origin = other.origin;
        }
        if other.antialiasing != self.antialiasing && !other.is_empty() {
            self.warn(Warning::MixedAntialiasing);
        }
        if other.sh_degree > self.sh_degree {
            self.sh = self.padded_sh(other.sh_degree).collect();
            self.sh_degree = other.sh_degree;
        }
        self.sh.reserve(other.len() * sh_count(self.sh_degree));
        self.sh.extend(other.padded_sh(self.sh_degree));
        let shift = other.origin - self.origin;
        self.splats.extend(
            other.splats.iter().map(|splat| Splat {
                center: (splat.center.as_dvec3() + shift).as_vec3(),
                ..*splat
            }),
        );
    }

    fn padded_sh(&self, degree: u32) -> impl Iterator<Item = Vec3> {
        let zeros = std::iter::repeat_n(Vec3::ZERO, sh_count(degree) - sh_count(self.sh_degree));
        (0..self.len()).flat_map(move |index| self.sh(index).iter().copied().chain(zeros.clone()))
    }

    /// Calls `edit` on all threads with the index, splat and coefficients of each of `range`, and
    /// counts the calls that return true.
    pub(crate) fn edit_in_parallel(
        &mut self,
        range: Range<usize>,
        edit: impl Fn(usize, &mut Splat, &mut [Vec3]) -> bool + Sync,
    ) -> usize {
        const TASK: usize = 1024;
        let count = sh_count(self.sh_degree);
        let mut sh = self.sh[range.start * count..].chunks_mut((TASK * count).max(1));
        let tasks: Vec<_> = (self.splats[range.clone()].chunks_mut(TASK).zip(range.step_by(TASK)))
            .map(|(splats, first)| (first, splats, sh.next().unwrap_or_default()))
            .collect();
        let run = |(first, splats, sh): (usize, &mut [Splat], &mut [Vec3])| {
            (0..splats.len())
                .filter(|&i| edit(first + i, &mut splats[i], &mut sh[i * count..][..count]))
                .count()
        };
        tasks.into_par_iter().map(run).sum()
    }

    /// A box around the subject of the scene, in its own axes and from its origin, or `None` if it
    /// is empty.
    ///
    /// It leaves out a capture's strays, haze and distant sky. It is estimated from a sample, and
    /// takes the same time for any large scene.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of_subject(&self.splats)
    }

    /// The bytes of main memory that the splats and their coefficients take.
    pub fn byte_len(&self) -> u64 {
        (size_of_val(&*self.splats) + size_of_val(&*self.sh)) as u64
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene")
            .field("len", &self.len())
            .field("sh_degree", &self.sh_degree)
            .field("axes", &self.axes)
            .field("origin", &self.origin)
            .field("antialiasing", &self.antialiasing)
            .finish()
    }
}

/// The RGB coefficients of one splat above band 0.
pub(crate) const fn sh_count(degree: u32) -> usize {
    ((degree + 1) * (degree + 1) - 1) as usize
}
