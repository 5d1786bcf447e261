//! Building a tree: sort the items along a Hilbert curve, write them into the leaves, and refit.

use gpu_core::glam::UVec4;
use gpu_core::wgpu::BufferUsages;
use gpu_core::{Batch, Buffer, Contents, Error, Gpu, Kernel, Result, Shader};
use gpu_core::{check_limit, check_range};
use gpu_sort::key_functions;

use super::refit::Refit;
use super::shape::Shape;
use super::{Aabb, LAYOUT, Tree, box_bits, box_shader};
use crate::groups::{self, Groups};
use crate::sorter::{self, Sorter};

/// The Hilbert curve has 2^10 cells a side, so that an index along it fits a 32-bit key.
const AXIS_BITS: u32 = 10;
/// How many boxes a thread of `measure.wgsl` merges before it updates an extent with atomics.
const BOXES_PER_THREAD: u32 = 16;
/// The words in a group's extent: two corners of three coordinates.
const EXTENT_WORDS: u32 = 6;

/// The kernels and scratch buffers that build and refit [`Tree`]s. One builder serves any number of
/// trees.
///
/// The scratch grows to fit the largest build so far. Builds and refits that fit create no GPU
/// objects.
#[derive(Debug)]
pub struct TreeBuilder {
    measure: Kernel,
    curve: Kernel,
    regroup: Kernel,
    place: Kernel,
    refit: Refit,
    sorter: Sorter,
    /// For each group, the box around its items' centres.
    extents: Buffer<u32>,
}

impl TreeBuilder {
    /// Compiles the kernels, except the sort's, which the first build compiles.
    ///
    /// # Errors
    /// If the device is below WebGPU's default limits.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let by_group = |label, wgsl| {
            box_shader(label, wgsl)
                .constant("EXTENT_WORDS", EXTENT_WORDS)
                .include(&groups::shader())
                .include(&key_functions())
        };
        let measure = by_group("measure groups", include_str!("measure.wgsl"))
            .constant("BOXES_PER_THREAD", BOXES_PER_THREAD)
            .atomic::<u32>("extents")
            .param::<u32>("count");
        let curve = by_group("hilbert keys", include_str!("curve.wgsl"))
            .source("hilbert.wgsl", include_str!("hilbert.wgsl"))
            .constant("AXIS_BITS", AXIS_BITS)
            .read::<u32>("extents")
            .write::<u32>("keys");
        let regroup = Shader::new("group keys", include_str!("regroup.wgsl"))
            .include(&groups::shader())
            .read::<u32>("order")
            .write::<u32>("keys");
        let place = Shader::new("place items", include_str!("place.wgsl"))
            .source("layout.wgsl", LAYOUT)
            .include(&sorter::shader())
            .write::<UVec4>("nodes")
            .param::<Shape>("shape");
        Ok(Self {
            measure: Kernel::new(gpu, &measure)?,
            curve: Kernel::new(gpu, &curve)?,
            regroup: Kernel::new(gpu, &regroup)?,
            place: Kernel::new(gpu, &place)?,
            refit: Refit::new(gpu)?,
            sorter: Sorter::new(gpu)?,
            extents: Buffer::new(gpu, "tree extents", 0)?,
        })
    }

    /// Records building `tree` over the first `count` of `boxes`. An item is the index of its box.
    ///
    /// # Errors
    /// If a buffer is shorter than `count` or of another device, or the tree would be past
    /// [`Tree::MAX_COUNT`] or the size of a buffer. The tree is then as it was.
    pub fn build(
        &mut self,
        batch: &mut Batch<'_>,
        tree: &mut Tree,
        boxes: &Buffer<Aabb>,
        count: u32,
        groups: Groups<'_>,
    ) -> Result<()> {
        check_limit("the number of items in a tree", count, "Tree::MAX_COUNT", Tree::MAX_COUNT)?;
        self.check(batch, tree, boxes, count)?;
        groups.check(batch.gpu(), count)?;
        let shape = Shape::new(count, groups.count());
        self.sorter.ensure_capacity(count)?;
        self.extents.ensure_capacity(EXTENT_WORDS * groups.count(), Contents::Discard)?;
        batch.stage("build tree", |batch| {
            self.sort(batch, boxes, count, groups)?;
            tree.nodes.ensure_capacity(shape.vectors(), Contents::Discard)?;
            (tree.shape, tree.built) = (shape, true);
            tree.history.clear();
            tree.history.depend_on(batch);
            self.place.dispatch(
                batch,
                count.max(groups.count() + 1).div_ceil(4),
                &[
                    ("keys", &self.sorter.keys),
                    ("order", &self.sorter.order),
                    ("nodes", &tree.nodes),
                    ("shape", &shape),
                ],
            )?;
            self.refit.record(batch, tree, boxes)
        })
    }

    /// Records updating the boxes of `tree` from `boxes`, keeping the items' order and groups.
    ///
    /// It takes one dispatch for up to 4,096 items, two for up to 2²¹, and three beyond. Searches
    /// stay exact however far the boxes move, but slow down as items that were neighbours at the
    /// build move apart.
    ///
    /// # Errors
    /// If the tree has not been built or its build was never submitted, `boxes` has fewer elements
    /// than the tree has items, or an argument belongs to another device.
    pub fn refit(
        &mut self,
        batch: &mut Batch<'_>,
        tree: &Tree,
        boxes: &Buffer<Aabb>,
    ) -> Result<()> {
        if !tree.built {
            return Err(Error::invalid("the tree", "build it before you refit it"));
        }
        tree.check_build_submitted()?;
        self.check(batch, tree, boxes, tree.count())?;
        batch.stage("refit tree", |batch| self.refit.record(batch, tree, boxes))
    }

    /// The bytes of GPU memory in the builder's scratch buffers.
    pub fn byte_len(&self) -> u64 {
        self.sorter.byte_len() + self.extents.byte_len() + self.refit.byte_len()
    }

    fn check(
        &self,
        batch: &Batch<'_>,
        tree: &Tree,
        boxes: &Buffer<Aabb>,
        count: u32,
    ) -> Result<()> {
        batch.gpu().check_same("the tree builder", self.extents.gpu())?;
        batch.gpu().check_same("the tree", tree.nodes.gpu())?;
        boxes.check_use(batch.gpu(), BufferUsages::STORAGE)?;
        check_range(boxes, ..count, boxes.capacity()).map(drop)
    }

    /// Sorts the items along the curve and then, stably, by group. A single sort would have to give
    /// some of the key's bits to the group, and so coarsen the curve.
    fn sort(
        &mut self,
        batch: &mut Batch<'_>,
        boxes: &Buffer<Aabb>,
        count: u32,
        groups: Groups<'_>,
    ) -> Result<()> {
        let (boxes, group_count) = (box_bits(boxes)?, groups.count());
        let item_groups = groups.buffer_or(&boxes)?;
        let [item_groups, group_count_arg] = groups::args(&item_groups, &group_count);
        self.extents.clear(batch, ..EXTENT_WORDS * group_count)?;
        let (boxes, extents) = (("boxes", &boxes as _), ("extents", &self.extents as _));
        self.measure.dispatch(
            batch,
            count.div_ceil(BOXES_PER_THREAD),
            &[boxes, item_groups, group_count_arg, extents, ("count", &count)],
        )?;
        self.curve.dispatch(
            batch,
            count,
            &[boxes, item_groups, group_count_arg, extents, ("keys", &self.sorter.keys)],
        )?;
        self.sorter.sort(batch, count, 3 * AXIS_BITS)?;
        if group_count > 1 {
            let Sorter { keys, order, .. } = &self.sorter;
            let args = [item_groups, group_count_arg, ("order", order), ("keys", keys)];
            self.regroup.dispatch(batch, count, &args)?;
            self.sorter.sort_again(batch, count, group_count.next_power_of_two().ilog2())?;
        }
        Ok(())
    }
}
