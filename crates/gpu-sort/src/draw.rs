//! From a count to the arguments of an indirect draw.

use gpu_core::{
    Batch, Buffer, Count, Error, Gpu, Kernel, Result, Shader, check_limit, check_range,
};

/// How a number of items becomes vertices and instances. In an indexed draw, read "indices" for
/// "vertices".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Draw {
    vertices_per_item: u32,
    /// `None` puts every item in one instance.
    items_per_instance: Option<u32>,
}

impl Draw {
    /// An instance for each item.
    pub const fn instances(vertices_per_item: u32) -> Self {
        Self::groups(vertices_per_item, 1)
    }

    /// An instance for every `items_per_instance` items, which is faster when an item has few
    /// vertices. The last instance is drawn whole, so the vertex shader discards items past the count.
    pub const fn groups(vertices_per_item: u32, items_per_instance: u32) -> Self {
        Self { vertices_per_item, items_per_instance: Some(items_per_instance) }
    }

    /// One instance, with the vertices of every item.
    pub const fn vertices(vertices_per_item: u32) -> Self {
        Self { vertices_per_item, items_per_instance: None }
    }
}

/// The arguments of one indirect draw, written on the GPU from a [`Count`].
///
/// They are `[vertices, instances, 0, 0, 0]`, which suits both `draw_indirect` and
/// `draw_indexed_indirect` at offset 0 of [`buffer`](Self::buffer).
#[derive(Debug)]
pub struct DrawArguments {
    kernel: Kernel,
    arguments: Buffer<u32>,
    /// Stands in for the buffer of a count that the CPU knows.
    no_counts: Buffer<u32>,
}

impl DrawArguments {
    /// Arguments that draw nothing until they are written.
    ///
    /// # Errors
    ///
    /// If the device refuses the kernel or its buffers.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let shader = Shader::new("draw arguments", include_str!("draw.wgsl"))
            .workgroup_size([1])
            .read::<u32>("counts")
            .write::<u32>("arguments")
            .param::<u32>("word")
            .param::<[u32; 2]>("count_range")
            .param::<u32>("vertices_per_item")
            .param::<u32>("items_per_instance");
        Ok(Self {
            kernel: Kernel::new(gpu, &shader)?,
            arguments: Buffer::new(gpu, "draw arguments", 5)?,
            no_counts: Buffer::new(gpu, "no counts", 1)?,
        })
    }

    /// Records writing the arguments that draw `count` items.
    ///
    /// # Errors
    ///
    /// If `draw` has no items in an instance, an instance could have more than `u32::MAX` vertices, or
    /// the count's word lies outside its buffer.
    pub fn write<'c>(
        &self,
        batch: &mut Batch<'_>,
        count: impl Into<Count<'c>>,
        draw: Draw,
    ) -> Result<()> {
        let count = count.into();
        if draw.items_per_instance == Some(0) {
            return Err(Error::invalid("a draw", "an instance must hold at least one item"));
        }
        let items = draw.items_per_instance.unwrap_or(count.max());
        let vertices = u64::from(items) * u64::from(draw.vertices_per_item);
        check_limit("the number of vertices in an instance", vertices, "32-bit indices", u32::MAX)?;
        let (counts, word, least) = match count.word() {
            Some((counts, word)) => (counts, word, 0),
            None => (&self.no_counts, 0, count.max()),
        };
        check_range(counts, word..=word, counts.capacity())?;
        self.kernel.dispatch(
            batch,
            1,
            &[
                ("counts", counts),
                ("arguments", &self.arguments),
                ("word", &word),
                ("count_range", &[least, count.max()]),
                ("vertices_per_item", &draw.vertices_per_item),
                ("items_per_instance", &draw.items_per_instance.unwrap_or(0)),
            ],
        )
    }

    /// The five words. Pass its [`raw`](Buffer::raw) buffer to the draw.
    pub fn buffer(&self) -> &Buffer<u32> {
        &self.arguments
    }
}
