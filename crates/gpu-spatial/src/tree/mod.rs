//! The bounding-volume tree, and the slot through which kernels search it.

mod builder;
mod refit;
mod shape;

use gpu_core::glam::{UVec4, Vec3, Vec4};
use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Buffer, Gpu, History, Resource, Result, Shader, Slot};

use crate::vectors;
pub use builder::TreeBuilder;
use shape::Shape;

gpu_core::wgsl_struct! {
    /// An axis-aligned box, which includes its boundary. Each `w` is ignored, and free for your own
    /// use.
    ///
    /// One with a NaN, or with `low` above `high` on any axis, is empty: no search finds it.
    #[derive(Debug, PartialEq)]
    pub struct Aabb {
        /// The least coordinates.
        pub low: Vec4,
        /// The greatest coordinates.
        pub high: Vec4,
    }
}

impl Aabb {
    /// The box between two corners.
    pub fn new(low: Vec3, high: Vec3) -> Self {
        Self { low: low.extend(0.0), high: high.extend(0.0) }
    }
}

/// A bounding-volume hierarchy over boxes. A [`TreeBuilder`] builds it, and shaders search it
/// through a [`TreeSlot`].
///
/// It keeps a copy of the boxes, so searches see them as they were at the latest build or refit.
#[derive(Debug)]
pub struct Tree {
    nodes: Buffer<UVec4>,
    bounds: Buffer<Aabb>,
    shape: Shape,
    built: bool,
    /// Tracks whether the latest build was submitted.
    history: History,
}

impl Tree {
    /// The most items in a tree. At WebGPU's default limits a buffer holds only 4.19 million.
    pub const MAX_COUNT: u32 = shape::WIDTH.pow(shape::LEVELS);

    /// A tree of no items.
    ///
    /// # Errors
    /// If the device has no memory left.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let shape = Shape::new(0, 1);
        let empty = Aabb::new(Vec3::MAX, Vec3::MIN);
        Ok(Self {
            nodes: Buffer::new(gpu, "tree nodes", shape.vectors())?,
            bounds: Buffer::from_slice(gpu, "tree bounds", &[empty])?,
            shape,
            built: false,
            history: History::default(),
        })
    }

    /// The number of items in the latest build.
    pub fn count(&self) -> u32 {
        self.shape.count
    }

    /// A buffer of one element: the box around all the items, as of the latest build or refit.
    pub fn bounds(&self) -> &Buffer<Aabb> {
        &self.bounds
    }

    /// The bytes of GPU memory in the tree's buffers.
    pub fn byte_len(&self) -> u64 {
        self.nodes.byte_len() + self.bounds.byte_len()
    }

    fn check_build_submitted(&self) -> Result<()> {
        self.history.check("the tree's latest build")
    }
}

/// Lets a shader search a [`Tree`], through one read-only storage binding.
///
/// A slot named `tree` declares:
///
/// | WGSL | |
/// |---|---|
/// | `tree_overlapping(low, high) -> TreeSearch` | starts a search for the boxes that touch this one |
/// | `tree_nearest(point, reach) -> TreeSearch` | for those within `reach` of a point |
/// | `tree_along_ray(origin, direction, reach) -> TreeSearch` | for those that `origin + t * direction` meets, for `t` from 0 to `reach` |
/// | `tree_only_groups(&search, first, end)` | starts it again, over the groups from `first` up to but not including `end` |
/// | `tree_next(&search) -> bool` | sets `search.item` to the index of another box, or returns false |
/// | `tree_cut_short(search) -> bool` | after the loop: whether the driver ended it early |
/// | `tree_count() -> u32` | the number of items |
/// | `tree_item(rank) -> u32` | the items in the tree's order, in which neighbours are close in space |
///
/// Searches from a point or along a ray visit the nearest child of each node first. Lower
/// `search.reach` as you find hits, and the search skips whatever lies beyond it.
///
/// Only a driver with a [limit on loops](Gpu::max_loop_iterations) cuts a search short. Items are
/// then missing, and the last one may be wrong. On other drivers `tree_cut_short` is always false.
#[derive(Clone, Copy, Debug, Default)]
pub struct TreeSlot;

impl Slot for TreeSlot {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        vectors::declare(declaration, "SLOT_nodes_");
        declaration.param::<Shape>("SLOT_shape_")?;
        crate::loop_limit::declare(declaration);
        declaration.wgsl(crate::COORDINATES);
        declaration.wgsl(LAYOUT);
        declaration.wgsl(include_str!("search.wgsl"));
        declaration.wgsl(include_str!("child_tests.wgsl"));
        declaration.wgsl(include_str!("slot.wgsl"));
        Ok(())
    }

    fn expects(&self) -> String {
        "a tree".to_owned()
    }
}

impl Resource for Tree {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        if binder.slot::<TreeSlot>().is_none() {
            return Err(binder.mismatch("a tree"));
        }
        self.check_build_submitted()?;
        vectors::bind(binder, &self.nodes)?;
        binder.param(&self.shape)
    }
}

pub(crate) const BOX: &str = include_str!("box.wgsl");
const LAYOUT: &str = include_str!("layout.wgsl");

/// A shader that reads the slot `boxes` through `box.wgsl`.
fn box_shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .source("coordinates.wgsl", crate::COORDINATES)
        .source("box.wgsl", BOX)
        .read::<UVec4>("boxes")
}

/// `boxes` as raw bits, which is how `box.wgsl` reads them.
pub(crate) fn box_bits(boxes: &Buffer<Aabb>) -> Result<Buffer<UVec4>> {
    boxes.cast()
}
