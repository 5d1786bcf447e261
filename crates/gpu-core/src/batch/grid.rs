//! Dispatch sizes that only the GPU knows.
//!
//! A one-thread kernel turns the count into a record in the buffer of grids, which the dispatch
//! then uses as both its indirect arguments and a uniform. Records are written and read in the order
//! of the GPU's own timeline, so one buffer serves every batch.

use wgpu::BufferUsages;

use super::Batch;
use crate::bind_groups::Binding;
use crate::kernel::Pipeline;
use crate::slot::{Binder, Resource};
use crate::{Arg, Buffer, Gpu, Result, Shader, Size, check_range};

/// The length of `grids_` in `thread.wgsl`.
const RECORDS: u32 = 16;

/// The records whose counts nothing can have overwritten since they were prepared. Dispatches in a
/// row that use one count share its record.
#[derive(Default)]
pub(crate) struct Grids {
    valid: Vec<Record>,
    /// Records are reused in rotation; this counts those prepared so far.
    next: u32,
}

/// What the record at `index` was prepared from.
struct Record {
    source: wgpu::Buffer,
    word: u32,
    max: u32,
    tile: u32,
    index: u32,
}

impl Grids {
    pub(super) const RECORD_BYTES: u64 = 16;
    pub(super) const BYTES: u64 = RECORDS as u64 * Self::RECORD_BYTES;

    pub(crate) fn create_buffer(device: &wgpu::Device) -> wgpu::Buffer {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("grids"),
            size: Self::BYTES,
            usage: BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::INDIRECT,
            mapped_at_creation: false,
        })
    }

    pub(super) fn forget_all(&mut self) {
        self.valid.clear();
    }

    pub(super) fn forget_written<'a>(&mut self, written: impl Iterator<Item = &'a Binding>) {
        if !self.valid.is_empty() {
            for binding in written {
                self.valid.retain(|record| !binding.is(&record.source));
            }
        }
    }
}

impl Batch<'_> {
    /// Copies the grid in `arguments` to a record, and returns the record's index. Returns `None` if
    /// a kernel cannot bind that buffer.
    pub(super) fn copy_grid(&mut self, arguments: &Buffer<u32>, word: u32) -> Result<Option<u32>> {
        let readable = arguments.raw().usage().contains(BufferUsages::STORAGE)
            && arguments.byte_len() <= self.gpu.limits().max_storage_buffer_binding_size;
        readable.then(|| self.prepare_grid(arguments, word, 0, Some(0))).transpose()
    }

    /// Returns the index of a record for the count in `counts[word]`, and records the dispatch that
    /// fills it if none is valid. `tile` is `None` where only the record's count will be read.
    pub(super) fn prepare_grid(
        &mut self,
        counts: &Buffer<u32>,
        word: u32,
        max: u32,
        tile: Option<u32>,
    ) -> Result<u32> {
        counts.check_use(&self.gpu, BufferUsages::STORAGE)?;
        check_range(counts, word..=word, counts.capacity())?;
        let known = self.grids.valid.iter().find(|record| {
            (&record.source, record.word, record.max) == (counts.raw(), word, max)
                && tile.is_none_or(|tile| tile == record.tile)
        });
        if let Some(record) = known {
            return Ok(record.index);
        }

        let gpu = self.gpu.clone();
        let pipeline = gpu.grid_pipeline()?;
        let (tile, index) = (tile.unwrap_or(u32::MAX), self.grids.next % RECORDS);
        let args: &[Arg<'_>] = &[
            ("counts", counts),
            ("grids", &GridBuffer),
            ("word", &word),
            ("max_count", &max),
            ("tile", &tile),
            ("record", &index),
        ];
        self.dispatch(pipeline, Size::from(1), args)?;
        self.grids.next = self.grids.next.wrapping_add(1);
        self.grids.valid.retain(|record| record.index != index);
        self.grids.valid.push(Record { source: counts.raw().clone(), word, max, tile, index });
        Ok(index)
    }
}

/// Binds the `Gpu`'s buffer of grids, which cannot be a `Buffer`: that would own the `Gpu` in turn.
struct GridBuffer;

impl Resource for GridBuffer {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let grids = &binder.gpu().0.grids;
        binder.buffer(grids, grids.size())
    }
}

impl Gpu {
    pub(crate) fn grid_pipeline(&self) -> Result<&Pipeline> {
        self.0.grid_pipeline.get_or_init(|| grid_pipeline(self)).as_ref().map_err(Clone::clone)
    }
}

fn grid_pipeline(gpu: &Gpu) -> Result<Pipeline> {
    let shader = Shader::new("count to grid", include_str!("grid.wgsl"))
        .constant("MAX_WORKGROUPS", gpu.limits().max_compute_workgroups_per_dimension)
        .workgroup_size([1])
        .read::<u32>("counts")
        .write::<[u32; 4]>("grids")
        .param::<u32>("word")
        .param::<u32>("max_count")
        .param::<u32>("tile")
        .param::<u32>("record");
    Pipeline::new(gpu, &shader)
}
