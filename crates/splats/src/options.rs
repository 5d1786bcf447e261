//! What both renderers are given: their options, and the objects to draw.

use glam::Affine3A;
use gpu_core::{Error, Result};

use crate::{GpuScene, Scene, SortBits};

/// What splats are put in order by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SortBy {
    /// The depth along the camera's axis, as trainers do.
    #[default]
    Z,
    /// The distance from the camera. The order then holds still while the camera turns.
    Distance,
}

/// How splats are drawn. The defaults give the picture that gsplat gives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct RenderOptions {
    /// What splats are put in order by.
    pub sort_by: SortBy,
    /// How finely they are put in order.
    pub sort_bits: SortBits,
    /// Bands of view-dependent colour above this degree are left out. The default keeps all.
    pub max_sh_degree: u32,
    /// A splat ends where its alpha falls below this. The default is 1/255; more is faster, and
    /// loses the faint edges.
    pub min_alpha: f32,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            sort_by: SortBy::default(),
            sort_bits: SortBits::default(),
            max_sh_degree: Scene::MAX_SH_DEGREE,
            min_alpha: 1.0 / 255.0,
        }
    }
}

impl RenderOptions {
    /// Sets [`sort_by`](Self#structfield.sort_by).
    pub fn sort_by(self, sort_by: SortBy) -> Self {
        Self { sort_by, ..self }
    }

    /// Sets [`sort_bits`](Self#structfield.sort_bits).
    pub fn sort_bits(self, sort_bits: SortBits) -> Self {
        Self { sort_bits, ..self }
    }

    /// Sets [`max_sh_degree`](Self#structfield.max_sh_degree).
    pub fn max_sh_degree(self, max_sh_degree: u32) -> Self {
        Self { max_sh_degree, ..self }
    }

    /// Sets [`min_alpha`](Self#structfield.min_alpha).
    pub fn min_alpha(self, min_alpha: f32) -> Self {
        Self { min_alpha, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if (1e-6..1.0).contains(&self.min_alpha) {
            return Ok(());
        }
        let problem = format_args!("it is {}, but must be from 1e-6 to below 1", self.min_alpha);
        Err(Error::invalid("the option `min_alpha`", problem))
    }
}

/// A scene and its place in the world. One scene can stand in any number of places.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Object<'a> {
    pub(crate) scene: &'a GpuScene,
    pub(crate) transform: Affine3A,
}

impl<'a> Object<'a> {
    /// A scene whose axes are the world's.
    pub fn new(scene: &'a GpuScene) -> Self {
        Self { scene, transform: Affine3A::IDENTITY }
    }

    /// Sets the transform from the scene to the world. It may scale, shear and mirror, and
    /// view-dependent colour turns with it.
    pub fn transform(self, transform: Affine3A) -> Self {
        Self { transform, ..self }
    }
}

impl<'a> From<&'a GpuScene> for Object<'a> {
    fn from(scene: &'a GpuScene) -> Self {
        Self::new(scene)
    }
}
