//! Finding the vertices that are one point of the surface.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;

use glam::{DVec3, Vec3};
use gpu_core::checked_count;

use crate::{Error, Result};

/// The width of a cell of the hash grid in [`Weld::within`], in welding distances. Most searches then
/// stay in one or two cells. A cell holds a bounded number of groups, since their first vertices
/// are more than that distance apart.
const CELL_WIDTH: f64 = 8.0;

/// Groups of vertices that count as one, such as the copies on either side of a UV seam.
///
/// Groups are numbered in the order of their first vertices. Pass a weld to
/// [`Topology::welded`](crate::Topology::welded), or merge the vertices yourself:
///
/// ```
/// # use mesh_normals::Weld;
/// let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let weld = Weld::exact(&positions)?;
/// let merged: Vec<_> = weld.firsts().iter().map(|&vertex| positions[vertex as usize]).collect();
/// let indices = [2, 1, 3].map(|vertex| weld.groups()[vertex]);
/// assert_eq!((merged.len(), indices), (3, [0, 1, 2]));
/// # Ok::<(), mesh_normals::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Weld {
    groups: Vec<u32>,
    firsts: Vec<u32>,
}

impl Weld {
    /// Groups equal positions. Zero equals minus zero.
    ///
    /// # Errors
    ///
    /// If there are 2³² positions or more.
    pub fn exact<P: Copy + Into<Vec3>>(positions: &[P]) -> Result<Self> {
        Self::by_key(positions.iter().map(|&position| bits(position.into().to_array())))
    }

    /// Groups each vertex with the earliest group whose first vertex is within `distance` of it.
    /// So a long row of close vertices does not merge into one group.
    ///
    /// # Errors
    ///
    /// If `distance` is negative or not finite, or there are 2³² positions or more.
    pub fn within<P: Copy + Into<Vec3>>(positions: &[P], distance: f32) -> Result<Self> {
        if !(0.0..f32::INFINITY).contains(&distance) {
            let what = format_args!("the welding distance {distance}");
            return Err(Error::invalid(what, "it must be finite and not negative"));
        }
        if distance == 0.0 {
            return Self::exact(positions);
        }
        let count = checked_count("the number of vertices", positions.len())?;
        let point = |vertex: u32| positions[vertex as usize].into().as_dvec3();
        let distance = f64::from(distance);
        let cell = |point: DVec3| (point / (CELL_WIDTH * distance) + 0.5).floor();
        let key = |cell: DVec3| cell.to_array().map(f64::to_bits);
        let mut newest_in_cell = HashMap::new();
        let mut older_in_cell: Vec<Option<u32>> = Vec::new();
        let mut weld = Self { groups: Vec::with_capacity(positions.len()), firsts: Vec::new() };
        for vertex in 0..count {
            let here = point(vertex);
            let (low, high) = (cell(here - distance), cell(here + distance));
            let spans = low.cmplt(high).bitmask();
            let near = (0..8)
                .filter(|corner| corner & !spans == 0)
                .map(|corner| glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0))
                .map(|corner| newest_in_cell.get(&key(DVec3::select(corner, high, low))).copied())
                .flat_map(|newest| std::iter::successors(newest, |&g| older_in_cell[g as usize]))
                .filter(|&group| point(weld.firsts[group as usize]).distance(here) <= distance)
                .min();
            let group = near.unwrap_or_else(|| {
                let group = weld.start_group(vertex);
                let older = here.is_finite().then(|| newest_in_cell.insert(key(cell(here)), group));
                older_in_cell.push(older.flatten());
                group
            });
            weld.groups.push(group);
        }
        Ok(weld)
    }

    /// Groups vertices with equal keys, one key for each vertex: an OBJ file's position index, say,
    /// or a position's bits with a bone's number.
    ///
    /// # Errors
    ///
    /// If there are 2³² keys or more.
    pub fn by_key<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Result<Self> {
        let mut known = HashMap::new();
        let mut weld = Self { groups: Vec::new(), firsts: Vec::new() };
        for key in keys {
            let vertex = checked_count("the number of vertices", weld.groups.len() + 1)? - 1;
            let group = *known.entry(key).or_insert_with(|| weld.start_group(vertex));
            weld.groups.push(group);
        }
        Ok(weld)
    }

    /// Splits the groups wherever `values`, one for each vertex, differ. Split by texture
    /// coordinates, a weld suits tangents.
    ///
    /// # Errors
    ///
    /// Unless there is one value for each vertex.
    pub fn split_by<const N: usize>(&self, values: &[[f32; N]]) -> Result<Self> {
        if values.len() != self.groups.len() {
            let (given, own) = (values.len(), self.groups.len());
            let problem = format_args!("{given} vertices, but the weld has {own}");
            return Err(Error::invalid("the values to split by", problem));
        }
        Self::by_key(self.groups.iter().zip(values).map(|(&group, &value)| (group, bits(value))))
    }

    /// The group of each vertex.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// The first vertex of each group, in rising order.
    pub fn firsts(&self) -> &[u32] {
        &self.firsts
    }

    #[expect(clippy::cast_possible_truncation, reason = "there are no more groups than vertices")]
    fn start_group(&mut self, vertex: u32) -> u32 {
        self.firsts.push(vertex);
        self.firsts.len() as u32 - 1
    }
}

/// The bits of `value`, as a key to hash. Adding zero turns minus zero into zero.
fn bits<const N: usize>(value: [f32; N]) -> [u32; N] {
    value.map(|x| (x + 0.0).to_bits())
}

impl fmt::Debug for Weld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Weld({} vertices in {} groups)", self.groups.len(), self.firsts.len())
    }
}
