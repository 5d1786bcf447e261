//! Writing the boxes of every node from the leaves up. No workgroup waits for another, so each
//! dispatch writes as many levels as one workgroup can.

use gpu_core::glam::UVec4;
use gpu_core::{Batch, Buffer, Contents, Gpu, Kernel, Result, Size};

use super::shape::{Shape, WIDTH};
use super::{Aabb, LAYOUT, Tree, box_bits, box_shader};

/// The levels that each workgroup writes while there are too many boxes for one. A workgroup's
/// boxes are a tile, and small tiles give enough workgroups to fill the GPU.
const TILE_LEVELS: u32 = 3;
const TILE_BOXES: u32 = WIDTH.pow(TILE_LEVELS);
/// The levels that the single workgroup of the last dispatch writes: as many as fit workgroup
/// memory.
const TOP_LEVELS: u32 = 4;
const TOP_BOXES: u32 = WIDTH.pow(TOP_LEVELS);
/// WebGPU's default limit on the threads in a workgroup.
const MAX_THREADS: u32 = 256;

#[derive(Debug)]
pub(super) struct Refit {
    tile: Kernel,
    top: Kernel,
    /// The box around each tile of the first dispatch, and of the second. Each is the next
    /// dispatch's input.
    tiles: [Buffer<Aabb>; 2],
}

impl Refit {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let kernel = |label, levels: u32| {
            let nodes = WIDTH.pow(levels - 1);
            let threads = nodes.min(MAX_THREADS);
            let shader = box_shader(label, include_str!("refit.wgsl"))
                .source("layout.wgsl", LAYOUT)
                .workgroup_size([threads])
                .zero_workgroup_memory(false)
                .constant("LEVELS", levels)
                .constant("BASE_NODES", nodes)
                .constant("THREADS", threads)
                .write::<UVec4>("nodes")
                .write::<Aabb>("tiles")
                .param::<Shape>("shape")
                .param::<u32>("level")
                .param::<u32>("count");
            Kernel::new(gpu, &shader)
        };
        let tiles = || Buffer::new(gpu, "tree tiles", 0);
        Ok(Self {
            tile: kernel("refit tiles", TILE_LEVELS)?,
            top: kernel("refit top", TOP_LEVELS)?,
            tiles: [tiles()?, tiles()?],
        })
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.tiles.iter().map(Buffer::byte_len).sum()
    }

    pub(super) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        tree: &Tree,
        boxes: &Buffer<Aabb>,
    ) -> Result<()> {
        let mut pass =
            |kernel: &Kernel, workgroups, level: u32, count: u32, from, to: &Buffer<_>| {
                kernel.dispatch(
                    batch,
                    Size::workgroups([workgroups, 1, 1]),
                    &[
                        ("boxes", &box_bits(from)?),
                        ("nodes", &tree.nodes),
                        ("tiles", to),
                        ("shape", &tree.shape),
                        ("level", &level),
                        ("count", &count),
                    ],
                )
            };
        let (mut boxes, mut level, mut count) = (boxes, 0, tree.count());
        for tiles in &mut self.tiles {
            if count > TOP_BOXES {
                let tile_count = count.div_ceil(TILE_BOXES);
                tiles.ensure_capacity(tile_count, Contents::Discard)?;
                pass(&self.tile, tile_count, level, count, boxes, tiles)?;
                (boxes, level, count) = (tiles, level + TILE_LEVELS, tile_count);
            }
        }
        pass(&self.top, 1, level, count, boxes, &tree.bounds)
    }
}
