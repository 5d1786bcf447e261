//! Sorting points into a grid's cells.

use std::ops::RangeInclusive;

use gpu_core::glam::UVec4;
use gpu_core::{Batch, Contents, Error, Gpu, Kernel, Result, Shader, check_limit};

use super::{CELLS, Grid, Shape};
use crate::sorter::{self, Sorter};
use crate::{Groups, Positions, groups, positions};

/// The cell sizes for which dividing a clamped coordinate cannot overflow.
const CELL_SIZES: RangeInclusive<f32> = 1e-18..=1e18;

/// The kernels and scratch buffers that build [`Grid`]s. One builder serves any number of grids.
///
/// The scratch grows to fit the largest build so far. Builds that fit create no GPU objects.
#[derive(Debug)]
pub struct GridBuilder {
    hash: Kernel,
    fill: Kernel,
    sorter: Sorter,
}

impl GridBuilder {
    /// Compiles the kernels, except the sort's, which the first build compiles.
    ///
    /// # Errors
    /// If the device is below WebGPU's default limits.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let point_shader = |label, wgsl| {
            Shader::new(label, wgsl)
                .source("coordinates.wgsl", crate::COORDINATES)
                .include(&positions::shader())
                .param::<Shape>("shape")
        };
        let hash = point_shader("hash points", include_str!("hash.wgsl"))
            .source("cells.wgsl", CELLS)
            .include(&groups::shader())
            .write::<u32>("keys");
        let fill = point_shader("fill grid", include_str!("fill.wgsl"))
            .include(&sorter::shader())
            .write::<UVec4>("vectors");
        Ok(Self {
            hash: Kernel::new(gpu, &hash)?,
            fill: Kernel::new(gpu, &fill)?,
            sorter: Sorter::new(gpu)?,
        })
    }

    /// Records building `grid` over `positions`. An item is the index of its position, and no search
    /// finds one with a NaN.
    ///
    /// A search may have any radius, but is fastest where `cell_size` is one or two times that radius.
    ///
    /// # Errors
    /// If `cell_size` is not between 10⁻¹⁸ and 10¹⁸, a buffer is too short or of another device, or the
    /// grid would be past [`Grid::MAX_COUNT`] or the size of a buffer. The grid is then as it was.
    pub fn build(
        &mut self,
        batch: &mut Batch<'_>,
        grid: &mut Grid,
        positions: &Positions,
        cell_size: f32,
        groups: Groups<'_>,
    ) -> Result<()> {
        let count = positions.count();
        check_limit("the number of points in a grid", count, "Grid::MAX_COUNT", Grid::MAX_COUNT)?;
        if !CELL_SIZES.contains(&cell_size) {
            let what = format_args!("the cell size {cell_size}");
            return Err(Error::invalid(what, format_args!("it must be in {CELL_SIZES:?}")));
        }
        batch.gpu().check_same("the grid builder", self.sorter.keys.gpu())?;
        batch.gpu().check_same("the grid", grid.vectors.gpu())?;
        groups.check(batch.gpu(), count)?;
        let shape = Shape::new(count, groups.count(), cell_size);
        self.sorter.ensure_capacity(count)?;

        let item_groups = groups.buffer_or(&positions.words)?;
        let [item_groups, group_count] = groups::args(&item_groups, &shape.group_count);
        let [words, offset_and_stride] = positions.args();
        batch.stage("build grid", |batch| {
            self.hash.dispatch(
                batch,
                count,
                &[
                    words,
                    offset_and_stride,
                    item_groups,
                    group_count,
                    ("shape", &shape),
                    ("keys", &self.sorter.keys),
                ],
            )?;
            self.sorter.sort(batch, count, shape.key_count.ilog2())?;
            grid.vectors.ensure_capacity(shape.vectors(), Contents::Discard)?;
            grid.shape = shape;
            grid.history.clear();
            grid.history.depend_on(batch);
            self.fill.dispatch(
                batch,
                count.max(shape.table_vectors()),
                &[
                    words,
                    offset_and_stride,
                    ("shape", &shape),
                    ("keys", &self.sorter.keys),
                    ("order", &self.sorter.order),
                    ("vectors", &grid.vectors),
                ],
            )
        })
    }

    /// The bytes of GPU memory in the builder's scratch buffers.
    pub fn byte_len(&self) -> u64 {
        self.sorter.byte_len()
    }
}
