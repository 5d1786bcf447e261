//! Which vertices form triangles, and which count as one.

use std::borrow::Cow;
use std::fmt;

use gpu_core::{check_limit, checked_count};

use crate::{Error, Result, Weld};

/// Keeps every count of corners and of table entries within 32 bits.
const MAX_INDICES: u32 = 1 << 30;

/// The triangles of a mesh, checked: the part that stays the same while the vertices move.
///
/// Triangles are counter-clockwise seen from the side that the normals point to.
#[derive(Clone, PartialEq, Eq)]
pub struct Topology {
    vertex_count: u32,
    indices: Vec<u32>,
    weld: Option<Weld>,
}

impl Topology {
    /// A triangle list of `u16` or `u32` indices.
    ///
    /// # Errors
    ///
    /// If an index is out of range, the indices are no whole number of triangles, or there are more
    /// than 2³⁰ of them or of the vertices.
    pub fn new<I: Copy + Into<u32>>(vertex_count: u32, indices: &[I]) -> Result<Self> {
        check_counts(vertex_count, checked_count("the number of indices", indices.len())?)?;
        let indices: Vec<u32> = indices.iter().map(|&index| index.into()).collect();
        if let Some(at) = indices.iter().position(|&index| index >= vertex_count) {
            return Err(Error::invalid(
                format_args!("index {} at position {at} (triangle {})", indices[at], at / 3),
                format_args!("it is out of range for a mesh of {vertex_count} vertices"),
            ));
        }
        Ok(Self { vertex_count, indices, weld: None })
    }

    /// A mesh without indices, where every three vertices are a triangle. Its normals are flat
    /// unless it is [`welded`](Self::welded).
    ///
    /// # Errors
    ///
    /// If `vertex_count` is no multiple of 3, or is above 2³⁰.
    pub fn unindexed(vertex_count: u32) -> Result<Self> {
        check_counts(vertex_count, vertex_count)?;
        Ok(Self { vertex_count, indices: (0..vertex_count).collect(), weld: None })
    }

    /// Gives all the vertices in a group of `weld` one result, from the triangles of them all.
    /// It replaces any earlier weld.
    ///
    /// Only the first vertex of a group is read, so a group must move as one.
    ///
    /// # Errors
    ///
    /// If `weld` is for another number of vertices.
    pub fn welded(self, weld: Weld) -> Result<Self> {
        self.check_len("the weld", weld.groups().len())?;
        Ok(Self { weld: Some(weld), ..self })
    }

    /// How many vertices there are, referenced or not.
    pub fn vertex_count(&self) -> u32 {
        self.vertex_count
    }

    /// Three indices for each triangle, as they were given.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Its weld, if it has one.
    pub fn weld(&self) -> Option<&Weld> {
        self.weld.as_ref()
    }

    /// The vertex that stands for `vertex`: the first of its group.
    pub(crate) fn leader(&self, vertex: u32) -> u32 {
        self.weld.as_ref().map_or(vertex, |w| w.firsts()[w.groups()[vertex as usize] as usize])
    }

    /// The indices, with each vertex replaced by its leader.
    pub(crate) fn leader_indices(&self) -> Cow<'_, [u32]> {
        match self.weld {
            Some(_) => self.indices.iter().map(|&vertex| self.leader(vertex)).collect(),
            None => Cow::Borrowed(&self.indices),
        }
    }

    /// Each welded vertex that does not lead its group, with its leader.
    pub(crate) fn followers(&self) -> impl Iterator<Item = [u32; 2]> {
        let welded = if self.weld.is_some() { self.vertex_count } else { 0 };
        (0..welded).map(|vertex| [vertex, self.leader(vertex)]).filter(|[v, leader]| v != leader)
    }

    pub(crate) fn check_len(&self, what: &str, len: usize) -> Result<()> {
        if len == self.vertex_count as usize {
            return Ok(());
        }
        let problem = format_args!("{len} vertices, but the topology has {}", self.vertex_count);
        Err(Error::invalid(what, problem))
    }
}

fn check_counts(vertices: u32, indices: u32) -> Result<()> {
    check_limit("the number of vertices", vertices, "vertices of one mesh", MAX_INDICES)?;
    check_limit("the number of indices", indices, "indices of one mesh", MAX_INDICES)?;
    if !indices.is_multiple_of(3) {
        let problem = format_args!("its {indices} corners are not a whole number of triangles");
        return Err(Error::invalid("the triangle list", problem));
    }
    Ok(())
}

impl fmt::Debug for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Topology")
            .field("vertices", &self.vertex_count)
            .field("triangles", &(self.indices.len() / 3))
            .field("weld", &self.weld)
            .finish()
    }
}
