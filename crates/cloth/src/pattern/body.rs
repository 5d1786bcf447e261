//! Triangle meshes for cloth to collide with. To the solver, a body is a garment that is all pins.

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3};

use super::lists::Lists;
use super::mesh::Welded;
use super::triangles::Triangles;
use super::{Kind, Level, Pattern, PatternOptions};
use crate::{Error, Result, word};

/// A mesh counts as closed if a circle as long as all its open edges has at most this fraction of
/// its area.
const MAX_HOLE_AREA: f32 = 0.15;
/// Its volume must also be at least this much of its area to the power 1.5, which a two-sided
/// sheet's is not.
const MIN_VOLUME: f32 = 1e-3;

/// The settings of a [`BodyMesh`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BodyOptions {
    pattern: PatternOptions,
    solid: Option<bool>,
}

impl BodyOptions {
    /// Gives every vertex four joints and their weights, as [`PatternOptions::skin`] does.
    pub fn skin(self, joints: &[[u16; 4]], weights: &[[f32; 4]]) -> Self {
        Self { pattern: self.pattern.skin(joints, weights), ..self }
    }

    /// Says whether it has an inside, behind its counter-clockwise triangles, that cloth is pushed
    /// out of. Otherwise both sides are alike. By default it has one if it is nearly closed.
    pub fn solid(self, solid: bool) -> Self {
        Self { solid: Some(solid), ..self }
    }
}

/// A triangle mesh, prepared for [`Cloth::add_body`](crate::Cloth::add_body). Clones are cheap, and
/// the bodies of one mesh share its tables.
#[derive(Clone, Debug)]
pub struct BodyMesh(pub(crate) Pattern);

impl BodyMesh {
    /// Any triangle list, in metres. It may be open, thin or unwelded, and may pass through itself.
    /// Vertices at one position move as the first of them does.
    ///
    /// # Errors
    /// If it has no triangle with three distinct corners, or more than 2²⁴ vertices or 2²⁵
    /// triangles; if a position is not finite, or the indices are not whole triangles of its
    /// vertices; or if the skin is not valid for them.
    pub fn new<P: Copy + Into<Vec3>, I: Copy + Into<u32>>(
        positions: &[P],
        indices: &[I],
        options: &BodyOptions,
    ) -> Result<Self> {
        let welded = Welded::new(positions, indices, None)?;
        if welded.triangles.is_empty() {
            return Err(Error::invalid("a body's mesh", "it has no triangle with three corners"));
        }
        let mesh = Triangles::new(&welded.positions, &welded.triangles);
        let mut data = welded.data(&mesh, &vec![1.0; welded.positions.len()]);
        let solid = options.solid.unwrap_or_else(|| is_closed(&welded));
        data.kind = if solid { Kind::SolidBody } else { Kind::ThinBody };
        data.levels = vec![Level::new(UVec2::new(word(welded.positions.len()), 1), Vec2::ZERO)];
        data.add_pins(&Lists::empty(), |_| true, &options.pattern)?;
        Ok(Self(data.finish()))
    }

    /// Whether it has an inside; see [`BodyOptions::solid`].
    pub fn is_solid(&self) -> bool {
        self.0.0.kind == Kind::SolidBody
    }
}

/// Whether it nearly encloses a volume, with its triangles facing out.
fn is_closed(Welded { positions, triangles, .. }: &Welded) -> bool {
    let mut sides: Vec<_> =
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    sides.sort_unstable();
    let open = sides.iter().filter(|&&[from, to]| sides.binary_search(&[to, from]).is_err());
    let point = |particle: u32| positions[particle as usize].as_dvec3();
    let border: f64 = open.map(|&[from, to]| point(from).distance(point(to))).sum();
    let (mut area, mut volume) = (0.0, 0.0);
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| point(corner) - point(0));
        area += (b - a).cross(c - a).length() / 2.0;
        volume += a.dot(b.cross(c)) / 6.0;
    }
    border * border < f64::from(4.0 * PI * MAX_HOLE_AREA) * area
        && volume > f64::from(MIN_VOLUME) * area.powf(1.5)
}
