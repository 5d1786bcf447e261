//! Groups of items, to which a search can be restricted.

use gpu_core::wgpu::BufferUsages;
use gpu_core::{Arg, Buffer, Element, Error, Gpu, Result, Shader, check_limit, check_range};

/// Which group each item is in: a garment, say, or a character.
///
/// A search that is restricted to some groups skips the others, even where they occupy the same
/// space.
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a> {
    item_groups: Option<&'a Buffer<u32>>,
    count: u32,
}

impl<'a> Groups<'a> {
    /// Every item is in group 0.
    pub const NONE: Self = Self { item_groups: None, count: 1 };

    /// The largest number of groups.
    pub const MAX_COUNT: u32 = 1 << 20;

    /// Item `i` is in group `item_groups[i]`, of `count` groups. Items may come in any order, and a
    /// group may be empty. The CPU cannot check the buffer, so any number past the last group is
    /// clamped to the last.
    pub fn new(item_groups: &'a Buffer<u32>, count: u32) -> Self {
        Self { item_groups: Some(item_groups), count }
    }

    pub(crate) fn count(&self) -> u32 {
        self.count.max(1)
    }

    pub(crate) fn check(&self, gpu: &Gpu, items: u32) -> Result<()> {
        let Some(item_groups) = self.item_groups else { return Ok(()) };
        if self.count == 0 && items > 0 {
            return Err(Error::invalid("the number of groups", "it must be at least 1"));
        }
        check_limit("the number of groups", self.count, "Groups::MAX_COUNT", Self::MAX_COUNT)?;
        item_groups.check_use(gpu, BufferUsages::STORAGE)?;
        check_range(item_groups, ..items, item_groups.capacity()).map(drop)
    }

    /// The argument for the slot `groups`. Without groups the shader never reads that slot, but
    /// something must be bound, so `input` is: any buffer that the kernel only reads.
    pub(crate) fn buffer_or<T: Element>(&self, input: &Buffer<T>) -> Result<Buffer<u32>> {
        self.item_groups.map_or_else(|| input.cast(), Buffer::cast)
    }
}

/// Declares `group_of`, and the slots that [`args`] fills.
pub(crate) fn shader() -> Shader {
    let wgsl = "
        fn group_of(item: u32) -> u32 {
            if params.group_count == 1u { return 0u; }
            return min(groups[item], params.group_count - 1u);
        }";
    Shader::new("groups", wgsl).read::<u32>("groups").param::<u32>("group_count")
}

pub(crate) fn args<'a>(item_groups: &'a Buffer<u32>, count: &'a u32) -> [Arg<'a>; 2] {
    [("groups", item_groups), ("group_count", count)]
}
