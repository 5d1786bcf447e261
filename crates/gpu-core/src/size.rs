//! How much work a dispatch does.

use crate::Buffer;

/// A number of items: a `u32` that the CPU knows, or a word that the GPU wrote.
#[derive(Clone, Copy, Debug)]
pub struct Count<'a> {
    max: u32,
    word: Option<(&'a Buffer<u32>, u32)>,
}

impl<'a> Count<'a> {
    /// Element `word` of `buffer`, as it is when the work runs. Nothing is read back.
    ///
    /// The CPU cannot check that value, so one above `max` counts as `max`.
    pub fn on_gpu(buffer: &'a Buffer<u32>, word: u32, max: u32) -> Self {
        Self { max, word: Some((buffer, word)) }
    }

    /// The most that it can be; for a count that the CPU knows, the count itself.
    pub fn max(&self) -> u32 {
        self.max
    }

    /// The buffer and the element that hold it, if only the GPU knows it.
    pub fn word(&self) -> Option<(&'a Buffer<u32>, u32)> {
        self.word
    }
}

impl From<u32> for Count<'_> {
    fn from(count: u32) -> Self {
        Self { max: count, word: None }
    }
}

/// The size of a dispatch. A `u32` or a [`Count`] converts into that many threads.
///
/// A count is rounded up to whole workgroups, and past the device's limit for one dimension the
/// grid folds into two, with `thread.index` and `group.index` still linear. Both can leave spare
/// threads and workgroups, so a kernel checks its own bounds. A count of zero runs nothing.
#[derive(Clone, Copy, Debug)]
pub struct Size<'a>(pub(crate) Shape<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape<'a> {
    /// A count, and the items that a workgroup takes if that is not one for each thread.
    Linear(Count<'a>, Option<u32>),
    Workgroups([u32; 3], Option<Count<'a>>),
    Indirect(&'a Buffer<u32>, u32),
}

impl<'a> Size<'a> {
    /// One workgroup for every `tile` items. The kernel sees the items as `thread.count` and the
    /// tiles as `group.count`.
    pub fn tiles(count: impl Into<Count<'a>>, tile: u32) -> Self {
        Self(Shape::Linear(count.into(), Some(tile)))
    }

    /// Exactly this grid of workgroups. `thread.count` is the number of threads in it.
    pub fn workgroups(grid: [u32; 3]) -> Self {
        Self(Shape::Workgroups(grid, None))
    }

    /// Exactly this grid of workgroups, whatever `count` is, with that count as `thread.count`.
    pub fn workgroups_over(grid: [u32; 3], count: impl Into<Count<'a>>) -> Self {
        Self(Shape::Workgroups(grid, Some(count.into())))
    }

    /// The grid in the three elements of `arguments` from `word` on, as the GPU wrote them.
    ///
    /// WebGPU skips a dispatch whose grid is past the device's limit. A [`Count`] has no such limit.
    ///
    /// If you wrap a buffer for this, create it with `STORAGE` as well as `INDIRECT`. Otherwise, on
    /// DirectX 12, the kernel's indices are right only under `InstanceFlags::VALIDATION_INDIRECT_CALL`.
    pub fn indirect(arguments: &'a Buffer<u32>, word: u32) -> Self {
        Self(Shape::Indirect(arguments, word))
    }
}

impl<'a> From<Count<'a>> for Size<'a> {
    fn from(threads: Count<'a>) -> Self {
        Self(Shape::Linear(threads, None))
    }
}

impl From<u32> for Size<'_> {
    fn from(threads: u32) -> Self {
        Count::from(threads).into()
    }
}
