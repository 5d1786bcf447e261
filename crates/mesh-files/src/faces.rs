//! Collecting the polygons of an OBJ, PLY or STL file, then checking and triangulating them.

use crate::error::{Result, bail, ensure};
use crate::mesh::check_count;
use crate::model::Model;
use crate::polygon;

/// A corner of a face, as indices from 0 into the mesh's positions and texture coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub(crate) position: u32,
    pub(crate) uv: Option<u32>,
}

#[derive(Clone, Copy)]
struct Face {
    /// The face's line or row in the file, for messages.
    location: usize,
    corners: usize,
}

/// The faces read so far. They may come before their vertices in a file, so their indices are
/// checked only in [`finish`](Self::finish).
pub(crate) struct Faces {
    /// What a face's location is counted in, such as "line".
    unit: &'static str,
    /// The index of the first vertex in this format, so that messages quote indices as the file has
    /// them.
    first_index: u64,
    corners: Vec<Corner>,
    faces: Vec<Face>,
    /// The first face with fewer than three corners, and the number of such faces.
    skipped: Option<(Face, usize)>,
}

impl Faces {
    pub(crate) fn new(unit: &'static str, first_index: u64) -> Self {
        Self { unit, first_index, corners: Vec::new(), faces: Vec::new(), skipped: None }
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.faces.len()
    }

    pub(crate) fn push(
        &mut self,
        location: usize,
        corners: impl ExactSizeIterator<Item = Result<Corner>>,
    ) -> Result<()> {
        let (count, limit) = (corners.len(), polygon::MAX_CORNERS);
        ensure!(count <= limit, TooLarge, "a face has {count} corners, past the limit of {limit}");
        let face = Face { location, corners: count };
        if count < 3 {
            self.skipped.get_or_insert((face, 0)).1 += 1;
            return Ok(());
        }
        for corner in corners {
            self.corners.push(corner?);
        }
        self.faces.push(face);
        check_count(self.triangle_count(), "triangles").map(drop)
    }

    /// Triangulates the faces into `model`, which already has all its positions and texture
    /// coordinates.
    pub(crate) fn finish(self, mut model: Model) -> Result<Model> {
        let (unit, mesh, triangle_count) = (self.unit, &mut model.mesh, self.triangle_count());
        match self.skipped {
            None if self.faces.is_empty() => {
                bail!(Foreign, "it has {} vertices but no faces", mesh.positions.len())
            }
            Some((Face { location, corners }, _)) if self.faces.is_empty() => {
                bail!(Invalid, "{unit} {location}: a face needs three corners, and has {corners}")
            }
            Some((Face { location, .. }, count)) => model.warnings.push(match count {
                1 => format!("{unit} {location}: skipped a face with fewer than three corners"),
                _ => format!(
                    "skipped {count} faces with fewer than three corners, from {unit} {location} on"
                ),
            }),
            None => {}
        }
        mesh.parts.retain(|part| part.first_triangle < triangle_count);
        mesh.indices.reserve(3 * triangle_count);

        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        let mut rest = &self.corners[..];
        // Files whose texture coordinates were removed often still have indices to them, which are
        // ignored.
        let textured = !mesh.uvs.values.is_empty();
        for Face { location, corners } in self.faces {
            let face;
            (face, rest) = rest.split_at(corners);
            let check = |index: u32, len: usize, what: &str| {
                let file_index = u64::from(index) + self.first_index;
                ensure!(
                    (index as usize) < len,
                    Invalid,
                    "{unit} {location}: a face names {what} {file_index}, but the file has {len}"
                );
                Ok(())
            };
            points.clear();
            for corner in face {
                check(corner.position, mesh.positions.len(), "vertex")?;
                if let Some(uv) = corner.uv.filter(|_| textured) {
                    check(uv, mesh.uvs.values.len(), "texture coordinate")?;
                }
                points.push(mesh.positions[corner.position as usize].as_dvec3());
            }
            polygon::triangulate(&points, &mut triangles);
            for corner in triangles.drain(..).flatten().map(|corner| face[corner]) {
                mesh.indices.push(corner.position);
                mesh.uvs.indices.extend(textured.then_some(corner.uv));
            }
        }
        Ok(model)
    }
}
