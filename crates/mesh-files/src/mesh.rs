//! The triangle mesh, with its per-corner attributes and named parts.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::error::{Result, bail, ensure};

/// The most vertices, and the most triangles, that a mesh may have.
pub(crate) const MAX_ELEMENTS: usize = 1 << 26;

/// Triangles, in the units and axes of their file.
///
/// A mesh that was read has at least one triangle, finite positions and indices in range.
/// [`Mesh::write`] checks one that was built or changed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices in the file's order, including those that no triangle uses.
    pub positions: Vec<Vec3>,
    /// An index into `positions` for each corner: three for each triangle, counter-clockwise.
    pub indices: Vec<u32>,
    /// Texture coordinates, with v up as in OBJ.
    pub uvs: PerCorner<Vec2>,
    /// Normals to write. Reading leaves them empty.
    pub normals: PerCorner<Vec3>,
    /// The names of consecutive triangles, in order. Triangles before the first part have no names.
    pub parts: Vec<Part>,
    /// The file names on the `mtllib` lines of an OBJ file. Those files are not opened.
    pub material_libraries: Vec<String>,
}

/// Values that belong to the corners of triangles, so that a vertex on a seam can have several.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PerCorner<T> {
    /// The values, in any order.
    pub values: Vec<T>,
    /// An index into `values` for each corner, in the order of [`Mesh::indices`]. Corners past the
    /// end of this list have no value.
    pub indices: Vec<Option<u32>>,
}

/// The names of the triangles from `first_triangle` up to the next part. An absent name is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The first triangle that has these names.
    pub first_triangle: usize,
    /// An OBJ's `o`, an STL's `solid`, or the name of a glTF node or else of its mesh.
    pub object: Arc<str>,
    /// An OBJ's `g`.
    pub group: Arc<str>,
    /// An OBJ's `usemtl`, or the name of a glTF material.
    pub material: Arc<str>,
}

/// A part, and the range of [`Mesh::indices`] that it covers.
pub(crate) type Run = (Part, Range<usize>);

impl Mesh {
    /// Triangles with no names, texture coordinates or normals.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// The corners of each triangle.
    ///
    /// # Panics
    ///
    /// If an index is out of range.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        let triangles = self.indices.as_chunks().0.iter();
        triangles.map(|triangle| triangle.map(|vertex| self.positions[vertex as usize]))
    }

    /// Starts a part with `names` at `first_triangle`. It replaces a last part that would be empty,
    /// and is not added if the names are already in force.
    pub(crate) fn start_part(&mut self, first_triangle: usize, names: &Part) {
        self.parts.pop_if(|last| last.first_triangle == first_triangle);
        let last = self.parts.last().map_or(["", "", ""], Part::names);
        if last != names.names() {
            self.parts.push(Part { first_triangle, ..names.clone() });
        }
    }

    /// The runs that cover all the triangles, including any unnamed ones at the start. None is
    /// empty.
    pub(crate) fn runs(&self) -> Vec<Run> {
        let parts = std::iter::once(Part::default()).chain(self.parts.iter().cloned());
        let ends = self.parts.iter().map(|next| 3 * next.first_triangle);
        let runs = parts.zip(ends.chain([self.indices.len()])).map(|(part, end)| {
            let corners = 3 * part.first_triangle..end;
            (part, corners)
        });
        runs.filter(|(_, corners)| !corners.is_empty()).collect()
    }

    /// Checks everything that the writers assume: the limits, indices in range, finite values and
    /// parts in order.
    pub(crate) fn check(&self) -> Result<()> {
        let (vertices, corners) = (self.positions.len(), self.indices.len());
        check_count(vertices, "vertices")?;
        check_count(corners / 3, "triangles")?;
        ensure!(corners > 0, Invalid, "the mesh has no triangles");
        ensure!(corners % 3 == 0, Invalid, "{corners} indices are not whole triangles");
        let indices = self.indices.iter().copied();
        check_values("position", &self.positions, indices, Vec3::is_finite)?;
        check_values("texture coordinate", &self.uvs.values, self.uvs.used(), Vec2::is_finite)?;
        check_values("normal", &self.normals.values, self.normals.used(), Vec3::is_finite)?;
        let firsts = self.parts.iter().map(|part| part.first_triangle);
        ensure!(
            firsts.chain([corners / 3]).is_sorted(),
            Invalid,
            "the parts must be in order, and within the mesh's {} triangles",
            corners / 3
        );
        Ok(())
    }
}

impl<T: Copy> PerCorner<T> {
    /// Gives corner `i` the value `values[indices[i]]`. For one value per vertex, pass the mesh's
    /// own indices.
    pub fn new(values: Vec<T>, indices: &[u32]) -> Self {
        Self { values, indices: indices.iter().copied().map(Some).collect() }
    }

    /// The value of a corner, if it has one.
    pub fn get(&self, corner: usize) -> Option<T> {
        self.values.get(self.index(corner)? as usize).copied()
    }

    pub(crate) fn index(&self, corner: usize) -> Option<u32> {
        self.indices.get(corner).copied().flatten()
    }

    fn used(&self) -> impl Iterator<Item = u32> {
        self.indices.iter().flatten().copied()
    }
}

impl Part {
    /// The object's name or else the group's, for formats that store only one name.
    pub(crate) fn name(&self) -> &str {
        if self.object.is_empty() { &self.group } else { &self.object }
    }

    pub(crate) fn names(&self) -> [&str; 3] {
        [&self.object, &self.group, &self.material]
    }
}

/// The range of corners that consecutive runs cover. `runs` must not be empty.
pub(crate) fn corners_of(runs: &[Run]) -> Range<usize> {
    runs[0].1.start..runs[runs.len() - 1].1.end
}

/// Returns `count` as a `u32`, or fails if it is past [`MAX_ELEMENTS`]. `what` names the things
/// counted.
pub(crate) fn check_count(count: usize, what: &str) -> Result<u32> {
    match u32::try_from(count) {
        Ok(index) if count <= MAX_ELEMENTS => Ok(index),
        _ => bail!(TooLarge, "it has more than the limit of {MAX_ELEMENTS} {what}"),
    }
}

fn check_values<T: Copy>(
    what: &str,
    values: &[T],
    indices: impl Iterator<Item = u32>,
    is_finite: fn(T) -> bool,
) -> Result<()> {
    let len = values.len();
    for index in indices {
        ensure!((index as usize) < len, Invalid, "a corner names {what} {index}, of only {len}");
    }
    for (at, &value) in values.iter().enumerate() {
        ensure!(is_finite(value), Invalid, "{what} {at} is not finite");
    }
    Ok(())
}
