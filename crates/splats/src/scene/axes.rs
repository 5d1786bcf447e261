//! Which way a scene's axes point.

use std::fmt;
use std::str::FromStr;

use glam::{Mat3, Vec3};
use gpu_core::Error;

/// Where +x, +y and +z point, as three letters: **R**ight or **L**eft, **U**p or **D**own,
/// **F**orward or **B**ack.
///
/// ```
/// use splats::{Axes, glam::Vec3};
///
/// let z_up: Axes = "RFU".parse()?;
/// assert_eq!(z_up.to_y_up() * Vec3::Z, Vec3::Y);
/// # Ok::<(), splats::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Axes([u8; 3]);

impl Axes {
    /// y down, z forward: COLMAP, and so most trained scenes.
    pub const RDF: Self = Self(*b"RDF");
    /// y up, z back: OpenGL, three.js, Bevy and SPZ.
    pub const RUB: Self = Self(*b"RUB");
    /// y up, z forward: glTF.
    pub const LUF: Self = Self(*b"LUF");
    /// z up, y forward: Blender and surveys.
    pub const RFU: Self = Self(*b"RFU");

    /// The matrix from these axes to [`Self::RUB`]. It mirrors if they are left-handed.
    pub fn to_y_up(self) -> Mat3 {
        let [x, y, z] = self.0.map(direction);
        Mat3::from_cols(x, y, z)
    }

    /// The matrix from these axes to `other`.
    pub fn to(self, other: Self) -> Mat3 {
        other.to_y_up().transpose() * self.to_y_up()
    }
}

fn direction(letter: u8) -> Vec3 {
    match letter {
        b'R' => Vec3::X,
        b'L' => Vec3::NEG_X,
        b'U' => Vec3::Y,
        b'D' => Vec3::NEG_Y,
        b'B' => Vec3::Z,
        b'F' => Vec3::NEG_Z,
        _ => Vec3::ZERO,
    }
}

impl Default for Axes {
    fn default() -> Self {
        Self::RUB
    }
}

impl FromStr for Axes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let letters = text.trim().to_ascii_uppercase();
        let axes = letters.as_bytes().try_into().map(Self).ok();
        axes.filter(|axes| axes.to_y_up().determinant() != 0.0).ok_or_else(|| {
            let reason = format!(
                "{text:?} is not one each of R or L, U or D, and F or B, in x y z order, like RDF"
            );
            Error::invalid("axes", reason)
        })
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.escape_ascii())
    }
}

impl fmt::Debug for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
