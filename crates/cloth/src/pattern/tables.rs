//! The tables that shaders read about a pattern.
//!
//! A kernel can bind only eight buffers, so the tables share one. Each is a run of rows of one
//! type, and `solver/tables.wgsl` has the function that reads a row of each.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, Vec3, Vec4};
use gpu_core::{Element, WgslType};

use super::lists::Lists;
use crate::{NONE, word};

/// Where a table with rows of type `T` starts, counted in 32-bit words.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Table<T>(u32, PhantomData<T>);

impl<T> Table<T> {
    pub(crate) const ABSENT: Self = Self(NONE, PhantomData);

    pub(crate) fn start(&self) -> u32 {
        self.0
    }
}

impl<T: Element> Element for Table<T> {
    const WGSL: WgslType = u32::WGSL;
}

/// Tables one after another. Each starts on a whole vector.
#[derive(Default)]
pub(crate) struct Heap(pub(crate) Vec<UVec4>);

impl Heap {
    pub(crate) fn add<T: Pod>(&mut self, rows: &[T]) -> Table<T> {
        let (start, bytes) = (self.0.len(), bytemuck::cast_slice::<T, u8>(rows));
        self.0.resize(start + bytes.len().div_ceil(size_of::<UVec4>()), UVec4::ZERO);
        bytemuck::cast_slice_mut(&mut self.0[start..])[..bytes.len()].copy_from_slice(bytes);
        Table(word(4 * start), PhantomData)
    }

    pub(super) fn add_lists(&mut self, lists: &Lists<u32>) -> ListTable {
        ListTable { starts: self.add(&lists.starts), items: self.add(&lists.items) }
    }
}

gpu_core::wgsl_struct! {
    /// A list of words for each particle or node.
    pub(crate) struct ListTable {
        starts: Table<u32>,
        items: Table<u32>,
    }

    /// The constant data of a target: the particle that follows it, and how far that may stray.
    pub(crate) struct Follower {
        pub(super) rest_position: Vec3,
        pub(super) max_distance: f32,
        pub(super) particle: u32,
        pub(super) padding: u32,
        pub(super) more_padding: [u32; 2],
    }

    pub(crate) struct Tables {
        /// Each vertex's particle, and each particle's first vertex. Absent where nothing is
        /// welded.
        pub(super) particle_of: Table<u32>,
        pub(super) vertex_of: Table<u32>,
        /// For each particle of a mesh, the sides that start at it.
        pub(super) corners: ListTable,
        /// For each vertex, four 16-bit joints and their weights.
        pub(super) joints: Table<[u32; 2]>,
        pub(super) weights: Table<Vec4>,
        /// For each target.
        pub(super) followers: Table<Follower>,
        /// For each particle, its target or `NONE`. Absent unless a free particle has a maximum
        /// distance.
        pub(super) target_of: Table<u32>,
        /// Every particle's second tether, then every particle's third. The first is
        /// `Particle::link`.
        pub(super) tethers: Table<u32>,
        /// How many tethers each particle has in that table.
        pub(super) more_tethers: u32,
    }
}

impl ListTable {
    pub(super) const ABSENT: Self = Self { starts: Table::ABSENT, items: Table::ABSENT };
}

impl Default for Tables {
    fn default() -> Self {
        let absent = bytemuck::cast([NONE; size_of::<Self>() / 4]);
        Self { more_tethers: 0, ..absent }
    }
}
