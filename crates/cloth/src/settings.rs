//! What cloth is made of and what surrounds it, in metres, kilograms and seconds.

use std::fmt::Display;

use glam::Vec3;

use crate::{Error, Result};

/// Far above any real setting or coordinate, and low enough that products of them stay within `f32`.
pub(crate) const LARGEST: f32 = 1e9;

/// Fails, naming `what`, unless `value` lies from `least` to [`LARGEST`].
pub(crate) fn check_at_least(what: impl Display, value: f32, least: f32) -> Result<()> {
    if (least..=LARGEST).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(
        what,
        format_args!("it is {value}, but must be from {least} to {LARGEST:e}"),
    ))
}

/// Fails, naming `what`, unless every component is within [`LARGEST`] of zero.
pub(crate) fn check_vector(what: impl Display, value: Vec3) -> Result<()> {
    if value.abs().cmple(Vec3::splat(LARGEST)).all() {
        return Ok(());
    }
    Err(Error::invalid(
        what,
        format_args!("it is {value}, but must be finite, within ±{LARGEST:e}"),
    ))
}

macro_rules! builders {
    ($($field:ident: $ty:ty),*) => {$(
        #[doc = concat!("The same, with another `", stringify!($field), "`.")]
        #[must_use]
        pub const fn $field(self, $field: $ty) -> Self {
            Self { $field, ..self }
        }
    )*};
}

/// A garment's material. No value depends on the resolution of the mesh. The default is cotton.
///
/// The substep's duration limits how stiff a fabric can be.
/// [`Cloth::effective_fabric`](crate::Cloth::effective_fabric) says what a garment gets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fabric {
    /// Mass per unit area, in kg/m².
    pub density: f32,
    /// Strain per unit of tension, in m/N. At zero, edges are as stiff as the substeps allow.
    pub stretch_compliance: f32,
    /// The same for the diagonals of a sheet. A mesh has only its edges, and ignores this.
    pub shear_compliance: f32,
    /// Flexural rigidity: moment per unit of width and of curvature, in N·m. At zero, cloth folds
    /// freely.
    pub bending_stiffness: f32,
    /// How far the attachments let cloth stretch, as a fraction of its distance from the pins. A
    /// mesh's attachments also have a little slack, since its distances are not exact.
    pub max_stretch: f32,
    /// The rate at which velocity dies away, in 1/s.
    pub damping: f32,
    /// The drag coefficient of the cloth when it faces the wind. At zero, air has no effect.
    pub drag: f32,
    /// Coulomb's coefficient, against colliders, bodies and itself. Two garments use their mean.
    pub friction: f32,
    /// How far it stays from colliders, bodies and itself, in metres. Two garments use their mean.
    pub thickness: f32,
}

impl Fabric {
    /// Shirt and curtain weight.
    pub const COTTON: Self = Self {
        density: 0.2,
        stretch_compliance: 1e-4,
        shear_compliance: 5e-3,
        bending_stiffness: 2e-5,
        max_stretch: 0.0,
        damping: 0.3,
        drag: 1.2,
        friction: 0.4,
        thickness: 0.004,
    };
    /// Light and slippery, with fine folds.
    pub const SILK: Self =
        Self::COTTON.density(0.06).shear_compliance(2e-2).bending_stiffness(1e-6).friction(0.2);
    /// Heavy, with broad folds.
    pub const DENIM: Self =
        Self::COTTON.density(0.45).shear_compliance(1e-3).bending_stiffness(3e-4).friction(0.5);
    /// Heavy and stiff, and it does not shear.
    pub const LEATHER: Self =
        Self::COTTON.density(1.0).shear_compliance(1e-4).bending_stiffness(5e-3).friction(0.6);
    /// A knit that gives.
    pub const JERSEY: Self =
        Self::COTTON.stretch_compliance(1e-2).shear_compliance(4e-2).max_stretch(0.15);

    builders!(
        density: f32, stretch_compliance: f32, shear_compliance: f32, bending_stiffness: f32,
        max_stretch: f32, damping: f32, drag: f32, friction: f32, thickness: f32
    );

    pub(crate) fn check(&self) -> Result<()> {
        check_at_least("the fabric's `density`", self.density, 1e-6)?;
        [
            ("stretch_compliance", self.stretch_compliance),
            ("shear_compliance", self.shear_compliance),
            ("bending_stiffness", self.bending_stiffness),
            ("max_stretch", self.max_stretch),
            ("damping", self.damping),
            ("drag", self.drag),
            ("friction", self.friction),
            ("thickness", self.thickness),
        ]
        .into_iter()
        .try_for_each(|(name, value)| {
            check_at_least(format_args!("the fabric's `{name}`"), value, 0.0)
        })
    }
}

impl Default for Fabric {
    fn default() -> Self {
        Self::COTTON
    }
}

/// Gravity and air, which all the garments of a cloth share. The default is still air, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// In m/s².
    pub gravity: Vec3,
    /// The mean velocity of the air, in m/s.
    pub wind: Vec3,
    /// How far gusts take the wind above and below its mean, as a fraction of it.
    pub gust_strength: f32,
    /// The distance from one gust to the next, in metres. Gusts travel with the wind.
    pub gust_length: f32,
    /// In kg/m³. Zero is a vacuum.
    pub air_density: f32,
}

impl Environment {
    builders!(gravity: Vec3, wind: Vec3, gust_strength: f32, gust_length: f32, air_density: f32);

    pub(crate) fn check(&self) -> Result<()> {
        check_vector("the environment's `gravity`", self.gravity)?;
        check_vector("the environment's `wind`", self.wind)?;
        check_at_least("the environment's `gust_strength`", self.gust_strength, 0.0)?;
        check_at_least("the environment's `gust_length`", self.gust_length, 1e-3)?;
        check_at_least("the environment's `air_density`", self.air_density, 0.0)
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            wind: Vec3::ZERO,
            gust_strength: 0.5,
            gust_length: 1.5,
            air_density: 1.2,
        }
    }
}
