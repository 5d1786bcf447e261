//! What both renderers are given: their options, and the objects to draw.

use glam::{Affine3A, Vec3};
use gpu_core::{Error, Result};

use crate::{Bounds, GpuScene, Scene, SortBits, SortBy};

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
    /// The most splats in a frame, over all objects. Scenes that have [levels](crate::Levels) get
    /// the detail that shows most. Other scenes count in full unless they are out of view, and
    /// are an error if they do not fit. The default is no budget.
    pub budget: Option<u32>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            sort_by: SortBy::default(),
            sort_bits: SortBits::default(),
            max_sh_degree: Scene::MAX_SH_DEGREE,
            min_alpha: 1.0 / 255.0,
            budget: None,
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

    /// Sets [`budget`](Self#structfield.budget). A renderer's `set_budget` changes it between frames.
    pub fn budget(self, budget: impl Into<Option<u32>>) -> Self {
        Self { budget: budget.into(), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if (1e-6..1.0).contains(&self.min_alpha) {
            return Ok(());
        }
        let problem = format_args!("it is {}, but must be from 1e-6 to below 1", self.min_alpha);
        Err(Error::invalid("the option `min_alpha`", problem))
    }
}

/// A scene, its place in the world and its look there. One scene can stand in any number of places,
/// and none of this uploads anything.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Object<'a> {
    pub(crate) scene: &'a GpuScene,
    pub(crate) transform: Affine3A,
    pub(crate) tint: Vec3,
    pub(crate) opacity: f32,
    pub(crate) clip: Option<Bounds>,
}

impl<'a> Object<'a> {
    /// A scene whose axes are the world's.
    pub fn new(scene: &'a GpuScene) -> Self {
        Self { scene, transform: Affine3A::IDENTITY, tint: Vec3::ONE, opacity: 1.0, clip: None }
    }

    /// Sets the transform from the scene to the world. It may scale, shear and mirror, and
    /// view-dependent colour turns with it.
    pub fn transform(self, transform: Affine3A) -> Self {
        Self { transform, ..self }
    }

    /// Multiplies every splat's sRGB-encoded colour by `tint`, which is not negative.
    pub fn tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    /// Multiplies every splat's opacity by `opacity`, from 0 to 1.
    pub fn opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// Draws only the splats whose centres lie in this box, in the scene's own axes. These are the
    /// ones that [`Scene::crop`] would keep.
    pub fn clip(self, clip: Bounds) -> Self {
        Self { clip: Some(clip), ..self }
    }
}

impl<'a> From<&'a GpuScene> for Object<'a> {
    fn from(scene: &'a GpuScene) -> Self {
        Self::new(scene)
    }
}
