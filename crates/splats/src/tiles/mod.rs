//! The renderer that blends splats tile by tile, in compute.

mod blend;
mod lists;
mod room;
mod target;
mod usage;

use glam::UVec2;
use gpu_core::{Batch, Buffer, Gpu, Readback, Result, check_limit};

use crate::project::Projection;
use crate::{Camera, Object, Pick, RenderOptions, Sorter};
use blend::Blender;
use lists::{Lists, Total};
use room::{Reports, Room};
pub use target::TileTarget;
pub use usage::TileUsage;

/// The side of a tile in pixels. A workgroup blends one.
const TILE: u32 = 16;

/// The bins of a picture, each of which gets a list. A bin is one tile, unless that would make more
/// than [`MAX_BINS`](Self::MAX_BINS) along a side.
#[derive(Clone, Copy, Debug)]
struct Grid {
    bins: UVec2,
    /// A bin is `1 << shift` tiles wide and high.
    shift: u32,
}

impl Grid {
    /// A box names its bins in a byte each, and a workgroup has a thread for each row or column.
    const MAX_BINS: u32 = 256;

    fn new(size: [u32; 2]) -> Self {
        let tiles = UVec2::from(size.map(|side| side.div_ceil(TILE)));
        let shift = tiles.max_element().div_ceil(Self::MAX_BINS).next_power_of_two().ilog2();
        Self { bins: tiles.map(|side| side.div_ceil(1 << shift)), shift }
    }

    /// The side of a bin in pixels.
    fn bin_size(&self) -> u32 {
        TILE << self.shift
    }

    fn bin_count(&self) -> u32 {
        self.bins.element_product()
    }
}

/// Renders splats into a texture with compute alone. It lists them by screen tile and blends each
/// tile from front to back, stopping where it is opaque.
///
/// Only the GPU knows how long the lists get. If they overflow, that frame lacks its farthest
/// splats. The renderer learns of it a frame or two later, from eight bytes that it reads without
/// waiting, and makes room; room that frames stop needing is given back.
/// [`record_usage`](Self::record_usage) tells you about any one frame, and
/// [`render_complete`](Self::render_complete) never leaves a picture incomplete.
#[derive(Debug)]
pub struct TileRenderer {
    gpu: Gpu,
    projection: Projection,
    lists: Lists,
    blender: Blender,
    fixed_capacity: bool,
    /// The capacity policy for the entries in bins, then for those in rows.
    rooms: [Room; 2],
    reports: Reports,
    /// The read, if one is under way, of how many entries recent frames needed.
    pending_need: Option<Readback<()>>,
}

impl TileRenderer {
    /// A renderer for pictures of any size. Its first frame with each kind of target compiles kernels,
    /// unless you [name that kind](Self::expect_target) and warm up.
    ///
    /// # Errors
    ///
    /// If an option is out of its range.
    pub fn new(gpu: &Gpu, options: &RenderOptions) -> Result<Self> {
        let projection = Projection::new(gpu, options, true)?;
        Ok(Self {
            gpu: gpu.clone(),
            lists: Lists::new(gpu, &projection)?,
            blender: Blender::new(gpu, &projection)?,
            projection,
            fixed_capacity: false,
            rooms: Default::default(),
            reports: Reports::default(),
            pending_need: None,
        })
    }

    /// Has [`Gpu::warm_up`] compile for targets with the formats and sample counts of `target`,
    /// whatever their size.
    ///
    /// # Errors
    ///
    /// If a texture has a format that [`TileTarget`] does not list.
    pub fn expect_target(&mut self, target: &TileTarget<'_>) -> Result<()> {
        self.blender.expect(target.check([0, 0])?);
        Ok(())
    }

    /// Records a whole frame of `objects`, sorted together. It writes every pixel of the camera's
    /// picture. One batch can hold any number of frames.
    ///
    /// # Errors
    ///
    /// If the camera or an object is invalid, a texture of `target` has the wrong format, usage or
    /// size, or the splats pass the budget or [the device's limit](crate::GpuScene::max_capacity).
    pub fn render(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
        target: &TileTarget<'_>,
    ) -> Result<()> {
        let layout = target.check(camera.size())?;
        let grid = Grid::new(camera.size());
        let splats = self.projection.record(batch, camera, objects, grid.bin_size().ilog2())?;
        if !self.fixed_capacity {
            self.make_room(splats, grid)?;
        }
        let jobs = self.lists.record(batch, &self.projection, splats, grid)?;
        batch.stage("blend", |batch| {
            let over_opaque = objects.iter().any(|object| object.scene.over_opaque);
            let frame = blend::Frame { camera, grid, jobs, target, layout, over_opaque };
            self.blender.record(batch, &self.projection, &self.lists, &frame)
        })?;
        if !self.fixed_capacity && self.pending_need.is_none() {
            let (most, reports) = (self.lists.record_most_needed(batch)?, self.reports.clone());
            self.pending_need = Some(most.map(move |needed| reports.add(needed)));
        }
        Ok(())
    }

    /// Renders a frame, **submits** it and waits; if its lists overflowed, it does so again with room.
    ///
    /// # Errors
    ///
    /// As [`render`](Self::render), or if the lists need more than the device, or a fixed capacity,
    /// allows.
    pub async fn render_complete(
        &mut self,
        camera: &Camera,
        objects: &[Object<'_>],
        target: &TileTarget<'_>,
    ) -> Result<TileUsage> {
        loop {
            let pending = self.gpu.clone().submit(|batch| {
                self.render(batch, camera, objects, target)?;
                self.record_usage(batch)
            })?;
            let usage = pending.wait().await?;
            if !usage.overflowed() {
                return Ok(usage);
            }
            let (name, limit) = if self.fixed_capacity {
                ("set_entry_capacity", usage.capacity)
            } else {
                ("max_storage_buffer_binding_size", self.max_entries())
            };
            check_limit("the number of entries in the tile lists", usage.entries, name, limit)?;
        }
    }

    /// Records reading how full the lists were in the frame that was recorded last. Once you have
    /// the answer, so has the renderer, whose next frame makes room.
    ///
    /// # Errors
    ///
    /// If `batch` is for another device.
    pub fn record_usage(&self, batch: &mut Batch<'_>) -> Result<Readback<TileUsage>> {
        let (capacity, reports) = (self.lists.capacity(), self.reports.clone());
        Ok(self.lists.record_read(batch, Total::Needed)?.map(move |needed| {
            reports.add(needed);
            TileUsage::new(needed, capacity)
        }))
    }

    /// Records finding the splat that adds most to `pixel`, from the top left, in the frame that was
    /// recorded last. The answer is `None` where there is no splat. Meshes hide nothing from it:
    /// compare [`Pick::z`] with your own depth.
    ///
    /// # Errors
    ///
    /// If there is no such frame, or the pixel is outside its picture.
    pub fn record_pick(
        &mut self,
        batch: &mut Batch<'_>,
        pixel: [u32; 2],
    ) -> Result<Readback<Option<Pick>>> {
        self.projection.record_pick(batch, pixel)
    }

    /// The sorter, which has the visible count. Its indices run through the objects in turn,
    /// if the frame has no budget and no levels of detail, and all its objects fit the device.
    pub fn sorter(&self) -> &Sorter {
        self.projection.sorter()
    }

    /// Changes the [budget](RenderOptions#structfield.budget) of the frames that follow.
    pub fn set_budget(&mut self, budget: Option<u32>) {
        self.projection.set_budget(budget);
    }

    /// Makes room for exactly `splats` in a frame. Without this, room grows as it is needed.
    ///
    /// # Errors
    ///
    /// If `splats` passes [the device's limit](crate::GpuScene::max_capacity).
    pub fn set_capacity(&mut self, splats: u32) -> Result<()> {
        self.projection.set_capacity(splats)
    }

    /// Fixes the lists at exactly this many entries, of 12 bytes each. The renderer then reads nothing
    /// back. `None`, the default, lets them follow the frames.
    ///
    /// # Errors
    ///
    /// If the lists would pass the device's limit on a buffer.
    pub fn set_entry_capacity(&mut self, entries: Option<u32>) -> Result<()> {
        if let Some(entries) = entries {
            // No row has more entries than its bins together.
            self.resize([entries; 2])?;
        }
        self.fixed_capacity = entries.is_some();
        (self.rooms, self.reports) = Default::default();
        self.pending_need = None;
        Ok(())
    }

    /// The GPU memory that it holds, in bytes.
    pub fn byte_len(&self) -> u64 {
        self.projection.byte_len() + self.lists.byte_len() + self.blender.byte_len()
    }

    fn max_entries(&self) -> u32 {
        Buffer::<u32>::max_capacity(&self.gpu).min(gpu_sort::MAX_COUNT)
    }

    fn make_room(&mut self, splats: u32, grid: Grid) -> Result<()> {
        // A read whose encoder was dropped fails, and makes way for the next like one that arrived.
        self.pending_need.take_if(|pending_need| !matches!(pending_need.try_get(), Ok(None)));
        let guesses = room::guess(splats, grid);
        let (capacity, needed, most) =
            (self.lists.capacity(), self.reports.take(), self.max_entries());
        let chosen = [0, 1].map(|kind| {
            let needed = needed.map(|needed| needed[kind]);
            let chosen = self.rooms[kind].choose(capacity[kind], guesses[kind], needed);
            u32::try_from(chosen).map_or(most, |chosen| chosen.min(most))
        });
        if chosen == capacity { Ok(()) } else { self.resize(chosen) }
    }

    fn resize(&mut self, capacity: [u32; 2]) -> Result<()> {
        self.lists.set_capacity(capacity)?;
        self.blender.release()
    }
}
