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
    count: Option<Counted>,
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

enum Counted {
    Here(u32),
    /// In this record of the buffer of grids.
    OnGpu(u32),
    /// Every thread of the grid in this record.
    WholeGrid(u32),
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
        // Bound even if nothing will run, so that a wrong argument does not hide behind a zero.
        let (resources, offset) = self.bind(interface, args)?;
        if let Grid::Indirect(arguments, _) = launch.grid {
            interface.check_not_written(&self.bindings, arguments)?;
        }
        if matches!(launch.grid, Grid::Direct(grid) if grid.contains(&0)) {
            return Ok(());
        }
        self.grids.forget_written(interface.written(&self.bindings));

        let header = match launch.count {
            None => [0, 0, launch.tile, 0],
            Some(Counted::Here(count)) => {
                [1, count, launch.tile, count.div_ceil(launch.tile.max(1))]
            }
            Some(Counted::OnGpu(record)) => [2, record, launch.tile, 0],
            Some(Counted::WholeGrid(record)) => [3, record, 0, 0],
        };
        self.staged.bytes[offset as usize..][..HEADER_BYTES]
            .copy_from_slice(bytemuck::bytes_of(&header));

        let span = self.begin_kernel_span();
        self.open_pass(interface.label());
        if let Some(pass) = &mut self.pass {
            let (chunk, _) = self.staged.chunk();
            pass.set_pipeline(raw);
            let on_gpu = matches!(launch.count, Some(Counted::OnGpu(_) | Counted::WholeGrid(_)));
            pass.set_bind_group(
                0,
                if on_gpu { &chunk.with_grids } else { &chunk.alone },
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
        Ok(([chunk.alone.clone(), resources], offset, lease.clone()))
    }

    /// The texture views among the arguments that were bound last.
    pub(crate) fn bound_views(&self) -> impl Iterator<Item = &wgpu::TextureView> {
        self.bindings.iter().filter_map(|binding| match binding {
            Binding::View(view) => Some(view),
            _ => None,
        })
    }

    /// Stages the parameters in `args`, and returns the resources' bind group and that offset.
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
                let counted = self.resolve(count, Some(tile))?;
                let grid = match counted {
                    Counted::Here(_) => Grid::Direct(grid),
                    Counted::OnGpu(record) | Counted::WholeGrid(record) => Grid::Prepared(record),
                };
                Ok(Launch { grid, count: Some(counted), tile })
            }
            Shape::Workgroups(grid, count) => {
                let what = format_args!("a dimension of the grid of {kernel}");
                for side in grid {
                    check_limit(what, side, "max_compute_workgroups_per_dimension", most)?;
                }
                check_threads(kernel, grid, pipeline.threads)?;
                let count = count.map(|count| self.resolve(count, None)).transpose()?;
                Ok(Launch { grid: Grid::Direct(grid), count, tile: 0 })
            }
            Shape::Indirect(arguments, word) => {
                arguments.check_use(&self.gpu, wgpu::BufferUsages::INDIRECT)?;
                let first = u64::from(word);
                check_range(arguments, first..first + 3, arguments.capacity())?;
                let count = self.copy_grid(arguments, word)?.map(Counted::WholeGrid);
                Ok(Launch { grid: Grid::Indirect(arguments.raw(), first * 4), count, tile: 0 })
            }
        }
    }

    fn resolve(&mut self, count: Count<'_>, tile: Option<u32>) -> Result<Counted> {
        Ok(match count.word() {
            None => Counted::Here(count.max()),
            Some((buffer, word)) => {
                Counted::OnGpu(self.prepare_grid(buffer, word, count.max(), tile)?)
            }
        })
    }
}

/// The flattest grid of at least `workgroups` with no side above `most`; `grid.wgsl` does the same.
fn fold(workgroups: u32, most: u32) -> [u32; 3] {
    let rows = workgroups.div_ceil(most).max(1);
    [workgroups.div_ceil(rows), rows, 1]
}

/// `thread.index` must not wrap around, or spare threads would pass for the first ones.
fn check_threads(kernel: impl Display, grid: [u32; 3], threads: u32) -> Result<()> {
    let total = grid.into_iter().map(u64::from).fold(u64::from(threads), u64::saturating_mul);
    let what = format_args!("the number of threads that {kernel} would start");
    check_limit(what, total, "32-bit thread indices", u32::MAX)
}
