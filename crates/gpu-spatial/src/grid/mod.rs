//! The hash grid, and the slot through which kernels search it.

mod builder;

use gpu_core::glam::UVec4;
use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Buffer, Gpu, History, Resource, Result, Slot};

use crate::vectors;
pub use builder::GridBuilder;

const CELLS: &str = include_str!("cells.wgsl");
/// The least `group_stride`. A search splits a row of cells into runs no longer than the stride, so
/// a small one would slow it down.
const MIN_GROUP_STRIDE: u32 = 16;

gpu_core::wgsl_struct! {
    /// The parameters of a grid that its shaders need. `cells.wgsl` describes the layout.
    #[derive(Debug)]
    struct GridShape_ {
        count: u32,
        /// The size of the hash table, a power of two.
        key_count: u32,
        group_count: u32,
        /// How far apart the keys of one cell are in consecutive groups.
        group_stride: u32,
        /// The reciprocal of the cell size.
        cells_per_unit: f32,
    }
}

use GridShape_ as Shape;

impl Shape {
    fn new(count: u32, group_count: u32, cell_size: f32) -> Self {
        let padded_groups = group_count.next_power_of_two();
        let key_count = count.next_power_of_two().max(MIN_GROUP_STRIDE * padded_groups);
        let (group_stride, cells_per_unit) = (key_count / padded_groups, cell_size.recip());
        Self { count, key_count, group_count, group_stride, cells_per_unit }
    }

    /// The length of the table, in `vec4u`s: an entry for each key, and one more that ends the
    /// last.
    fn table_vectors(&self) -> u32 {
        self.key_count / 4 + 1
    }

    /// The length of the grid's buffer, in `vec4u`s.
    fn vectors(&self) -> u32 {
        self.count + self.table_vectors()
    }
}

/// A hash grid of points, unbounded in space. A [`GridBuilder`] builds it, and shaders search it
/// through a [`GridSlot`].
///
/// It keeps a copy of the positions, so searches see them as they were at the latest build.
#[derive(Debug)]
pub struct Grid {
    vectors: Buffer<UVec4>,
    shape: Shape,
    history: History,
}

impl Grid {
    /// The most points in a grid. At WebGPU's default limits a buffer holds only 6.29 million.
    pub const MAX_COUNT: u32 = 1 << 28;

    /// The initial `search.budget`: how many runs of cells and points a search may examine.
    pub const DEFAULT_BUDGET: u32 = 1 << 14;

    /// A grid of no points.
    ///
    /// # Errors
    /// If the device has no memory left.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let shape = Shape::new(0, 1, 1.0);
        let vectors = Buffer::new(gpu, "grid", shape.vectors())?;
        Ok(Self { vectors, shape, history: History::default() })
    }

    /// The number of points in the latest build.
    pub fn count(&self) -> u32 {
        self.shape.count
    }

    /// The bytes of GPU memory in the grid's buffer.
    pub fn byte_len(&self) -> u64 {
        self.vectors.byte_len()
    }
}

/// Lets a shader search a [`Grid`], through one read-only storage binding.
///
/// A slot named `grid` declares:
///
/// | WGSL | |
/// |---|---|
/// | `grid_within(center, radius) -> GridSearch` | starts a search for the points no farther than `radius` |
/// | `grid_only_groups(&search, first, end)` | starts it again, over the groups from `first` up to but not including `end` |
/// | `grid_next(&search) -> bool` | sets `search.item` and `search.position` to another point, or returns false |
/// | `grid_cut_short(search) -> bool` | after the loop: whether points may have been missed |
/// | `grid_count() -> u32` | the number of points |
/// | `grid_item(rank) -> u32` | the points in the grid's order, in which those of a cell are together |
///
/// A search reports each point once, in the same order on every run.
///
/// Each row of cells and each point that a search examines takes one from `search.budget`, which
/// you may change. If the budget runs out, `grid_next` sets `search.cut_short` and returns false;
/// raise the budget and clear the flag to go on. **Check `grid_cut_short` after the loop.** It
/// reports both a spent budget and a search ended by a driver's [limit on
/// loops](Gpu::max_loop_iterations).
#[derive(Clone, Copy, Debug, Default)]
pub struct GridSlot;

impl Slot for GridSlot {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        vectors::declare(declaration, "SLOT_vectors_");
        declaration.param::<Shape>("SLOT_shape_")?;
        declaration.wgsl(&format!("const GRID_BUDGET_ = {}u;", Grid::DEFAULT_BUDGET));
        crate::loop_limit::declare(declaration);
        declaration.wgsl(crate::COORDINATES);
        declaration.wgsl(CELLS);
        declaration.wgsl(include_str!("search.wgsl"));
        declaration.wgsl(include_str!("slot.wgsl"));
        Ok(())
    }

    fn expects(&self) -> String {
        "a grid".to_owned()
    }
}

impl Resource for Grid {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        if binder.slot::<GridSlot>().is_none() {
            return Err(binder.mismatch("a grid"));
        }
        self.history.check("the grid's latest build")?;
        vectors::bind(binder, &self.vectors)?;
        binder.param(&self.shape)
    }
}
