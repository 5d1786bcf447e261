//! The projected splats of a frame.
//!
//! Renderers fetch them at random, so each lies in 32 adjoining bytes of a buffer. WebGPU's default
//! limit would hold only four million, so a device with a low limit gets a second buffer.

use glam::UVec4;
use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Buffer, Contents, Gpu, Resource, Result, Slot, check_limit, wgpu};

/// The bytes of a `Projected`, which `projected.wgsl` declares.
type Record = [UVec4; 2];

/// A second buffer costs a branch at every fetch, so it is left out where one holds this many records:
/// more than any frame that can be drawn in real time.
const ENOUGH_FOR_ONE_PAGE: u32 = 30_000_000;

#[derive(Debug)]
pub(crate) struct Records {
    pages: Vec<Buffer<Record>>,
    page_len: u32,
}

fn page_len(gpu: &Gpu) -> u32 {
    Buffer::<Record>::max_capacity(gpu).min(gpu_sort::MAX_COUNT)
}

fn page_count(gpu: &Gpu) -> u32 {
    if page_len(gpu) < ENOUGH_FOR_ONE_PAGE { 2 } else { 1 }
}

impl Records {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let pages = (0..page_count(gpu)).map(|_| Buffer::new(gpu, "projected splats", 0));
        Ok(Self { pages: pages.collect::<Result<_>>()?, page_len: page_len(gpu) })
    }

    pub(crate) fn max_capacity(gpu: &Gpu) -> u32 {
        page_len(gpu) * page_count(gpu)
    }

    pub(crate) fn check_capacity(gpu: &Gpu, splats: u64) -> Result<u32> {
        let limit = if gpu.limits().max_buffer_size < gpu.limits().max_storage_buffer_binding_size {
            "max_buffer_size"
        } else {
            "max_storage_buffer_binding_size"
        };
        check_limit("the number of splats", splats, limit, Self::max_capacity(gpu))?;
        Ok(u32::try_from(splats).expect("the limit is a u32"))
    }

    pub(super) fn set_capacity(&mut self, mut splats: u32) -> Result<()> {
        for page in &mut self.pages {
            page.set_capacity(splats.min(self.page_len), Contents::Discard)?;
            splats -= page.capacity();
        }
        Ok(())
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.pages.iter().map(Buffer::byte_len).sum()
    }
}

impl Resource for Records {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let least = size_of::<Record>() as u64;
        self.pages.iter().try_for_each(|page| binder.buffer(page.raw(), page.byte_len().max(least)))
    }
}

/// Declares `SLOT_load(index)`, or `SLOT_store(index, splat)`.
pub(crate) enum RecordSlot {
    Load,
    Store,
}

impl Slot for RecordSlot {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        let gpu = declaration.gpu();
        let (access, signature, [before, after]) = match self {
            Self::Load => {
                ("read", "load(index: u32) -> Projected", ["return unpack_projected(", ");"])
            }
            Self::Store => (
                "read_write",
                "store(index: u32, splat: Projected)",
                ["", " = pack_projected(splat);"],
            ),
        };
        for page in 0..page_count(gpu) {
            let binding = wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: matches!(self, Self::Load) },
                has_dynamic_offset: false,
                min_binding_size: wgpu::BufferSize::new(size_of::<Record>() as u64),
            };
            let variable = format!("var<storage, {access}> SLOT_{page}: array<array<vec4u, 2>>");
            declaration.binding(binding, &variable);
        }
        let mut body = format!("{before}SLOT_0[index]{after}");
        if page_count(gpu) == 2 {
            let len = page_len(gpu);
            let second = format!("{before}SLOT_1[index - {len}u]{after}");
            body = format!("if index < {len}u {{ {body} }} else {{ {second} }}");
        }
        declaration.wgsl(&format!("fn SLOT_{signature} {{ {body} }}"));
        Ok(())
    }

    fn expects(&self) -> String {
        "projected splats".to_owned()
    }
}
