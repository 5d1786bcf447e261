//! What the cloth scene shows: meshes that hang or fall, garments on a body, or a generated scene.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cloth::{ClothOptions, Pattern, PatternOptions};
use glam::{Affine3A, FloatExt, Vec3};

use super::{Body, Controls};
use crate::mesh::{Measure, Mesh, bounding_sphere};
use crate::scenes::orbit::Orbit;

/// The default direction of the wind: towards the curtain's sphere, and a little along its rail.
const DOWNWIND: Vec3 = Vec3::new(0.14, 0.0, 0.99);
/// With no body, meshes are simulated this many metres from their centre to their furthest point.
const MESH_RADIUS: f32 = 0.5;

/// How a mesh is held.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hold {
    /// By the vertices in this top fraction of its height.
    Top(f32),
    /// By these vertices, counted on from one mesh to the next.
    Vertices(Vec<u32>),
    /// Not at all: it falls onto a sphere and a floor.
    Dropped,
}

/// One garment.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    /// Its name in warnings and in written files.
    pub(crate) name: String,
    pub(crate) pattern: Pattern,
    /// How far it may hang down, in metres.
    pub(super) length: f32,
    /// Whether it has pins.
    pub(super) is_held: bool,
    /// Its transform at the start.
    pub(super) place: Affine3A,
    /// For each vertex, its distance from the hem along the warp threads, in metres. Shading takes
    /// the threads' direction and the trim's position from it.
    pub(super) warp: Vec<f32>,
    /// The colour of stripes along the hem.
    pub(super) trim: Option<Vec3>,
}

impl Piece {
    /// A garment with no trim or transform, whose warp threads run vertically.
    pub(super) fn new(name: &str, pattern: Pattern, length: f32, is_held: bool) -> Self {
        let hem = pattern.positions().map(|point| point.y).fold(f32::MAX, f32::min);
        let warp = pattern.positions().map(|point| point.y - hem).collect();
        Self {
            name: name.to_owned(),
            pattern,
            length,
            is_held,
            place: Affine3A::IDENTITY,
            warp,
            trim: None,
        }
    }
}

/// Garments with their surroundings, in metres. Making one needs no GPU.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    /// At least one.
    pub(crate) pieces: Vec<Piece>,
    pub(crate) body: Option<Arc<Body>>,
    /// Whether each garment is worn over those before it.
    pub(crate) layered: bool,
    pub(crate) options: ClothOptions,
    /// The shape that the first garment starts in and its pins keep, where that is not the pattern's.
    pub(super) pose: Option<Vec<Vec3>>,
    /// The centre and the radius of a sphere that the cloth collides with.
    pub(super) sphere: Option<(Vec3, f32)>,
    /// The middle of a rail along x, and half its length. It is only drawn.
    pub(super) rail: Option<(Vec3, f32)>,
    /// The floor's height.
    pub(super) floor: f32,
    /// Whether cloth lands on the floor, which is otherwise only drawn.
    pub(super) is_floor_solid: bool,
    pub(super) self_collision: bool,
    /// In m/s.
    pub(super) wind: f32,
    pub(super) downwind: Vec3,
    /// The default view, for a light wind.
    pub(crate) orbit: Orbit,
    /// The subject's width in that view, over the view's height.
    pub(super) width: f32,
    /// The centre and the radius of a sphere that holds the cloth in any wind, if the default view
    /// does not.
    pub(super) wind_bounds: Option<(Vec3, f32)>,
    /// Where the scene's origin is in the input's coordinates, and the input's units in a metre.
    pub(super) source: (Vec3, f32),
}

impl Subject {
    /// Named meshes with y up, scaled together to the size of a garment.
    pub(crate) fn meshes(meshes: &[(&str, &Mesh)], hold: &Hold) -> Result<Self> {
        let corners = || meshes.iter().flat_map(|(_, mesh)| mesh.triangles().flatten());
        let (centre, radius) = bounding_sphere(corners);
        ensure!(radius.is_normal(), "{}: its triangles have no area", meshes[0].0);
        let unit = radius / MESH_RADIUS;
        let orbit = Orbit::framing(Vec3::NEG_Y * 0.07, 1.15 * MESH_RADIUS);
        let pieces = pieces(meshes, hold, (centre, unit))?;
        let height = |corner: Vec3| (corner.y - centre.y) / unit;
        let bottom = corners().map(height).fold(f32::MAX, f32::min);
        let lowest_pin = match hold {
            Hold::Top(fraction) => {
                corners().map(height).fold(f32::MIN, f32::max).lerp(bottom, *fraction)
            }
            _ => bottom,
        };
        let hung = Self {
            wind: 0.8,
            wind_bounds: Some((Vec3::new(0.0, 0.1, 0.3), 1.7 * MESH_RADIUS)),
            source: (centre, unit),
            ..Self::new(pieces, orbit, (lowest_pin - 2.0 * MESH_RADIUS).min(bottom - 0.1))
        };
        if *hold != Hold::Dropped {
            return Ok(hung);
        }
        let (ball, floor) = (0.2, bottom - 0.45);
        Ok(Self {
            sphere: Some((Vec3::Y * (floor + ball), ball)),
            floor,
            is_floor_solid: true,
            wind_bounds: None,
            wind: 0.0,
            orbit: Orbit { pitch: 0.45, ..Orbit::framing(Vec3::Y * (floor + 0.12), 0.6) },
            ..hung
        })
    }

    /// Named garments that were modelled on `body`, in metres.
    pub(crate) fn worn(meshes: &[(&str, &Mesh)], hold: &Hold, body: Body) -> Result<Self> {
        let orbit = portrait(meshes.iter().map(|(_, mesh)| *mesh).chain([body.mesh()]));
        let pieces = pieces(meshes, hold, (Vec3::ZERO, 1.0))?;
        let corners =
            meshes.iter().map(|(_, mesh)| *mesh).chain([body.mesh()]).flat_map(Mesh::triangles);
        let floor = corners.flatten().map(|corner| corner.y).fold(f32::MAX, f32::min);
        Ok(Self { body: Some(Arc::new(body)), width: 0.7, ..Self::new(pieces, orbit, floor) })
    }

    /// In still air, with nothing around but a floor at this height.
    pub(super) fn new(pieces: Vec<Piece>, orbit: Orbit, floor: f32) -> Self {
        Self {
            pieces,
            body: None,
            layered: false,
            options: ClothOptions::default(),
            pose: None,
            sphere: None,
            rail: None,
            floor,
            is_floor_solid: false,
            self_collision: false,
            wind: 0.0,
            downwind: DOWNWIND,
            orbit,
            width: 1.0,
            wind_bounds: None,
            source: (Vec3::ZERO, 1.0),
        }
    }

    /// The controls' initial values for this subject.
    pub(crate) fn controls(&self) -> Controls {
        Controls {
            fabric: Default::default(),
            wind: self.wind,
            sphere: self.sphere,
            self_collision: self.self_collision || self.body.is_some(),
            normals: Default::default(),
        }
    }

    /// A view that holds the cloth in the wind of `controls`, in a picture of this aspect ratio.
    pub(crate) fn framing(&self, controls: &Controls, aspect: f32) -> Orbit {
        let Some((centre, radius)) = self.wind_bounds else {
            return self.orbit.fitted(self.width, aspect);
        };
        // The wind's force over the cloth's weight. At about 1 the cloth flies out level.
        let lift = 0.03 * controls.wind.powi(2) / controls.fabric.fabric().density;
        let amount = ((lift - 0.2) / 0.8).clamp(0.0, 1.0);
        let wide = Orbit::framing(centre, radius);
        let (target, distance) = (
            self.orbit.target.lerp(centre, amount),
            self.orbit.distance.lerp(wide.distance, amount),
        );
        Orbit { target, distance, ..self.orbit }.fitted(self.width.lerp(1.0, amount), aspect)
    }

    /// The number of triangles in all the garments.
    pub(crate) fn triangle_count(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.pattern.indices().len() as u64 / 3).sum()
    }

    /// Takes a point of the scene back to the input's place and units.
    pub(crate) fn to_source(&self, point: Vec3) -> Vec3 {
        self.source.0 + point * self.source.1
    }
}

/// A view of a dressed body from the front and well to one side, so that what it wears behind shows.
pub(crate) fn portrait<'a>(meshes: impl Iterator<Item = &'a Mesh> + Clone) -> Orbit {
    let (centre, radius) = bounding_sphere(|| meshes.clone().flat_map(Mesh::triangles).flatten());
    Orbit { yaw: 1.0, pitch: 0.12, ..Orbit::framing(centre, 1.06 * radius) }
}

/// Prepares `meshes`, in which a metre is `unit` long and the scene's origin is at `origin`.
fn pieces(
    meshes: &[(&str, &Mesh)],
    hold: &Hold,
    (origin, unit): (Vec3, f32),
) -> Result<Vec<Piece>> {
    if let Hold::Vertices(pins) = hold {
        let count: u64 = meshes.iter().map(|(_, mesh)| u64::from(mesh.vertex_count())).sum();
        if let Some(pin) = pins.iter().find(|&&pin| u64::from(pin) >= count) {
            let names: Vec<_> = meshes.iter().map(|&(name, _)| name).collect();
            bail!("pin {pin} is not among the {count} vertices of {}", names.join(" and "));
        }
    }
    let mut first_vertex = 0_u32;
    let piece = |&(name, mesh): &(&str, &Mesh)| {
        // A vertex on no triangle may lie anywhere; it is not drawn.
        let scaled = |&position: &Vec3| ((position - origin) / unit).clamp_length_max(1e8);
        let positions: Vec<_> = mesh.positions.iter().map(scaled).collect();
        let height = |vertex: &u32| positions[*vertex as usize].y;
        let top = mesh.indices.iter().map(height).fold(f32::MIN, f32::max);
        let bottom = mesh.indices.iter().map(height).fold(f32::MAX, f32::min);
        let pins: Vec<_> = match hold {
            Hold::Top(fraction) => {
                let lowest = top - fraction * (top - bottom);
                (0..mesh.vertex_count()).filter(|vertex| height(vertex) >= lowest).collect()
            }
            Hold::Vertices(vertices) => {
                let counted = vertices.iter().filter_map(|pin| pin.checked_sub(first_vertex));
                counted.filter(|&pin| pin < mesh.vertex_count()).collect()
            }
            Hold::Dropped => Vec::new(),
        };
        first_vertex = first_vertex.saturating_add(mesh.vertex_count());
        let is_held = !pins.is_empty();
        let pattern =
            Pattern::mesh(&positions, &mesh.indices, &PatternOptions::default().pins(pins))
                .with_context(|| name.to_owned())?;
        Ok(Piece::new(name, pattern, mesh.size() / unit, is_held))
    };
    meshes.iter().map(piece).collect()
}
