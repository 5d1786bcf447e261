//! Recording one dispatch, or the bindings of one draw.

use std::fmt::Display;

use super::{Batch, Grids, HEADER_BYTES};
use crate::bind_groups::Binding;
use crate::interface::Interface;
use crate::kernel::Pipeline;
use crate::pool::Lease;
use crate::size::Shape;
use crate::{Arg, Count, Error, Result, Size, check_limit, check_range};

/// A dispatch's size, checked and ready to record.
struct Launch<'a> {
    grid: Grid<'a>,
    count: CountSource,
    /// Items for each workgroup, or 0 where the grid was not made from the count.
    tile: u32,
}

enum Grid<'a> {
    Direct([u32; 3]),
    /// Arguments in the caller's buffer, at a byte offset.
    Indirect(&'a wgpu::Buffer, u64),
    /// Arguments in this record of the buffer of grids.
    Prepared(u32),
}

/// Where a kernel's `thread.count` comes from.
#[derive(Clone, Copy)]
enum CountSource {
    /// The number of threads in the grid that WGSL's `num_workgroups` gives.
    DirectGrid,
    /// This count, which the CPU knows.
    Cpu(u32),
    /// The count in this record of the buffer of grids.
    Gpu(u32),
    /// The number of threads in the grid in this record.
    IndirectGrid(u32),
}

impl CountSource {
    /// The first four members of `params`: `count_source_`, `count_`, `tile_` and `tiles_`. The
    /// first is one of the `FROM_` constants in `thread.wgsl`.
    fn header(self, tile: u32) -> [u32; 4] {
        match self {
            Self::DirectGrid => [0, 0, tile, 0],
            Self::Cpu(count) => [1, count, tile, count.div_ceil(tile.max(1))],
            Self::Gpu(record) => [2, record, tile, 0],
            Self::IndirectGrid(record) => [3, record, 0, 0],
        }
    }
}

impl Batch<'_> {
    pub(crate) fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        size: Size<'_>,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let Pipeline { raw, interface, .. } = pipeline;
        let launch = self.plan(pipeline, size)?;
        // Bound even if nothing will run, so that a wrong argument is reported at a count of 0 too.
        let (resources, offset) = self.bind(interface, args)?;
        if let Grid::Indirect(arguments, _) = launch.grid {
            interface.check_not_written(&self.bindings, arguments)?;
        }
        if matches!(launch.grid, Grid::Direct(grid) if grid.contains(&0)) {
            return Ok(());
        }
        self.grids.forget_written(interface.written(&self.bindings));

        let header = launch.count.header(launch.tile);
        self.staged.bytes[offset as usize..][..HEADER_BYTES]
            .copy_from_slice(bytemuck::bytes_of(&header));

        let span = self.begin_kernel_span();
        self.open_pass(interface.label());
        if let Some(pass) = &mut self.pass {
            let (chunk, _) = self.staged.chunk();
            pass.set_pipeline(raw);
            let on_gpu = matches!(launch.count, CountSource::Gpu(_) | CountSource::IndirectGrid(_));
            pass.set_bind_group(
                0,
                if on_gpu { &chunk.with_grids } else { &chunk.without_grids },
                &[offset],
            );
            pass.set_bind_group(1, &resources, &[]);
            match launch.grid {
                Grid::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
                Grid::Indirect(arguments, at) => pass.dispatch_workgroups_indirect(arguments, at),
                Grid::Prepared(record) => {
                    let at = u64::from(record) * Grids::RECORD_BYTES;
                    pass.dispatch_workgroups_indirect(&self.gpu.0.grids, at);
                }
            }
        }
        self.end_span(span, interface.label());
        Ok(())
    }

    /// Binds for a draw. Returns both bind groups, the parameters' offset, and their lease.
    pub(crate) fn bind_for_draw(
        &mut self,
        interface: &Interface,
        args: &[Arg<'_>],
    ) -> Result<([wgpu::BindGroup; 2], u32, Lease)> {
        let (resources, offset) = self.bind(interface, args)?;
        let (chunk, lease) = self.staged.chunk();
        Ok(([chunk.without_grids.clone(), resources], offset, lease.clone()))
    }

    /// The texture views among the arguments that were bound last.
    pub(crate) fn bound_views(&self) -> impl Iterator<Item = &wgpu::TextureView> {
        self.bindings.iter().filter_map(|binding| match binding {
            Binding::View(view) => Some(view),
            _ => None,
        })
    }

    /// Stages the parameters in `args`, and returns the resources' bind group and the
    /// parameters' offset in their chunk.
    fn bind(&mut self, interface: &Interface, args: &[Arg<'_>]) -> Result<(wgpu::BindGroup, u32)> {
        let offset = self.reserve(interface.params_bytes())?;
        let params = &mut self.staged.bytes[offset as usize..];
        let group = interface.bind(&self.gpu, args, params, &mut self.bindings, self.now)?;
        Ok((group, offset))
    }

    fn plan<'a>(&mut self, pipeline: &Pipeline, size: Size<'a>) -> Result<Launch<'a>> {
        let kernel = format_args!("kernel `{}`", pipeline.interface.label());
        let most = self.gpu.limits().max_compute_workgroups_per_dimension;
        match size.0 {
            Shape::Linear(count, tile) => {
                let tile = tile.unwrap_or(pipeline.threads);
                if tile == 0 {
                    return Err(Error::invalid(kernel, "a tile must hold at least one item"));
                }
                let grid = fold(count.max().div_ceil(tile), most);
                check_threads(kernel, grid, pipeline.threads)?;
                let count = self.resolve(count, Some(tile))?;
                let grid = match count {
                    CountSource::Gpu(record) => Grid::Prepared(record),
                    _ => Grid::Direct(grid),
                };
                Ok(Launch { grid, count, tile })
            }
            Shape::Workgroups(grid, count) => {
                let what = format_args!("a dimension of the grid of {kernel}");
                for side in grid {
                    check_limit(what, side, "max_compute_workgroups_per_dimension", most)?;
                }
                check_threads(kernel, grid, pipeline.threads)?;
                let count = count.map(|count| self.resolve(count, None)).transpose()?;
                let count = count.unwrap_or(CountSource::DirectGrid);
                Ok(Launch { grid: Grid::Direct(grid), count, tile: 0 })
            }
            Shape::Indirect(arguments, word) => {
                arguments.check_use(&self.gpu, wgpu::BufferUsages::INDIRECT)?;
                let first = u64::from(word);
                check_range(arguments, first..first + 3, arguments.capacity())?;
                // Without a record, the kernel falls back on WGSL's `num_workgroups`.
                let record = self.copy_grid(arguments, word)?;
                let count = record.map_or(CountSource::DirectGrid, CountSource::IndirectGrid);
                Ok(Launch { grid: Grid::Indirect(arguments.raw(), first * 4), count, tile: 0 })
            }
        }
    }

    fn resolve(&mut self, count: Count<'_>, tile: Option<u32>) -> Result<CountSource> {
        Ok(match count.word() {
            None => CountSource::Cpu(count.max()),
            Some((buffer, word)) => {
                CountSource::Gpu(self.prepare_grid(buffer, word, count.max(), tile)?)
            }
        })
    }
}

/// A grid of at least `workgroups` in the fewest rows of at most `most`. `grid.wgsl` does the same.
fn fold(workgroups: u32, most: u32) -> [u32; 3] {
    let rows = workgroups.div_ceil(most).max(1);
    [workgroups.div_ceil(rows), rows, 1]
}

/// `thread.index` must not wrap around, or spare threads would get the first threads' indices.
fn check_threads(kernel: impl Display, grid: [u32; 3], threads: u32) -> Result<()> {
    let total = grid.into_iter().map(u64::from).fold(u64::from(threads), u64::saturating_mul);
    let what = format_args!("the number of threads that {kernel} would start");
    check_limit(what, total, "32-bit thread indices", u32::MAX)
}
