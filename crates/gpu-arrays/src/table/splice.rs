//! Uploads and copies that change only some of the elements in a packed texel.
//!
//! Texture copies move whole texels, and most formats cannot be written by a shader. So the
//! affected rows are copied to a buffer, a kernel replaces the bytes there, and the rows are copied
//! back.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use gpu_core::{Batch, Buffer, Contents, Gpu, Kernel, Lazy, Result, Shader, wgpu};

use super::ChannelTexture;
use crate::layout::{Rect, WIDTH};

/// The most elements that one dispatch splices, which keeps the scratch buffers to a few megabytes.
const CHUNK_ELEMENTS: usize = 1 << 18;

/// The 32-bit words in the largest texel.
const MAX_TEXEL_WORDS: u32 = 4;

/// The kernel and scratch buffers for splicing. They are created when a range first starts or ends
/// inside a texel, or when the `Gpu` is warmed up.
pub(super) struct Splicer(Lazy<Mutex<Scratch>>);

struct Scratch {
    kernel: Kernel,
    /// The new bytes.
    source: Buffer<u32>,
    /// The target's rows, into which the kernel writes the new bytes.
    merged: Buffer<u32>,
}

impl Splicer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self(Lazy::new(gpu, |gpu| Scratch::new(gpu).map(Mutex::new)))
    }

    /// Writes `bytes` to the elements `range` of `to`, which lie within one texel.
    pub(super) fn upload(
        &self,
        batch: &mut Batch<'_>,
        to: &ChannelTexture,
        range: Range<u32>,
        bytes: &[u8],
    ) -> Result<()> {
        let mut texel = [0_u32; MAX_TEXEL_WORDS as usize];
        bytemuck::bytes_of_mut(&mut texel)[..bytes.len()].copy_from_slice(bytes);
        self.with_scratch(batch, |batch, scratch| {
            scratch.source.upload(batch, 0, &texel)?;
            scratch.merge(batch, &Rows::of(to, range), 0)
        })
    }

    /// Copies the elements `range` of `from` to `at` onwards.
    pub(super) fn copy(
        &self,
        batch: &mut Batch<'_>,
        to: &ChannelTexture,
        at: u32,
        from: &ChannelTexture,
        range: Range<u32>,
    ) -> Result<()> {
        let mut starts = range.clone().step_by(CHUNK_ELEMENTS).peekable();
        while let Some(start) = starts.next() {
            let end = starts.peek().copied().unwrap_or(range.end);
            let source = Rows::of(from, start..end);
            let target = Rows::of(to, at + (start - range.start)..at + (end - range.start));
            self.with_scratch(batch, |batch, scratch| {
                source.copy_to_buffer(batch, &mut scratch.source)?;
                scratch.merge(batch, &target, source.bytes.start)
            })?;
        }
        Ok(())
    }

    fn with_scratch(
        &self,
        batch: &mut Batch<'_>,
        record: impl FnOnce(&mut Batch<'_>, &mut Scratch) -> Result<()>,
    ) -> Result<()> {
        record(batch, &mut self.0.get()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Scratch {
    fn new(gpu: &Gpu) -> Result<Self> {
        let shader = Shader::new("splice texels", include_str!("splice.wgsl"))
            .read::<u32>("source")
            .write::<u32>("merged")
            .param::<u32>("source_start")
            .param::<[u32; 2]>("bytes")
            .param::<u32>("row_size")
            .param::<u32>("row_stride");
        Ok(Self {
            kernel: Kernel::new(gpu, &shader)?,
            source: Buffer::new(gpu, "spliced source", MAX_TEXEL_WORDS)?,
            merged: Buffer::new(gpu, "spliced rows", 0)?,
        })
    }

    /// Replaces the elements that `rows` was made for with the bytes of the `source` buffer, from
    /// byte `source_start` on.
    fn merge(&mut self, batch: &mut Batch<'_>, rows: &Rows<'_>, source_start: u32) -> Result<()> {
        rows.copy_to_buffer(batch, &mut self.merged)?;
        let Range { start, end } = rows.bytes;
        self.kernel.dispatch(
            batch,
            end.div_ceil(4) - start / 4,
            &[
                ("source", &self.source),
                ("merged", &self.merged),
                ("source_start", &source_start),
                ("bytes", &[start, end]),
                ("row_size", &rows.size),
                ("row_stride", &rows.stride),
            ],
        )?;
        for (rect, buffer) in rows.copy_regions(&self.merged) {
            batch.encoder().copy_buffer_to_texture(
                buffer,
                rows.texture.copy_info(rect),
                rect.extent(),
            );
        }
        Ok(())
    }
}

/// The whole texture rows that contain a range of elements, and their layout in a scratch buffer.
struct Rows<'a> {
    texture: &'a ChannelTexture,
    rows: Range<u32>,
    /// The bytes of the elements, counted from the start of the first row as if rows had no
    /// padding.
    bytes: Range<u32>,
    /// The bytes in a row, without padding.
    size: u32,
    /// The bytes from one row to the next in the buffer.
    stride: u32,
}

impl<'a> Rows<'a> {
    fn of(texture: &'a ChannelTexture, elements: Range<u32>) -> Self {
        let (channel, texels) = (&texture.channel, texture.texels(&elements));
        let rows = texels.start / WIDTH..texels.end.div_ceil(WIDTH);
        let first = rows.start * WIDTH * channel.packing().elements();
        let byte = |element: u32| (element - first) * channel.format().size();
        let size = WIDTH * channel.texel_size();
        let stride = size.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        Self { texture, rows, bytes: byte(elements.start)..byte(elements.end), size, stride }
    }

    fn copy_to_buffer(&self, batch: &mut Batch<'_>, scratch: &mut Buffer<u32>) -> Result<()> {
        let words = (self.rows.end - self.rows.start) * self.stride / 4;
        scratch.ensure_capacity(words, Contents::Discard)?;
        for (rect, buffer) in self.copy_regions(scratch) {
            batch.encoder().copy_texture_to_buffer(
                self.texture.copy_info(rect),
                buffer,
                rect.extent(),
            );
        }
        Ok(())
    }

    /// Each rectangle of the rows, with its location in `scratch`.
    fn copy_regions<'b>(
        &self,
        scratch: &'b Buffer<u32>,
    ) -> impl Iterator<Item = (Rect, wgpu::TexelCopyBufferInfo<'b>)> {
        let (layout, Range { start, end }) = (self.texture.layout, self.rows.clone());
        layout.rects(start * WIDTH..(end - 1) * WIDTH + layout.size.width.min(WIDTH)).map(
            move |rect| {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: ((rect.row - start) * self.stride).into(),
                    bytes_per_row: Some(self.stride),
                    rows_per_image: None,
                };
                (rect, wgpu::TexelCopyBufferInfo { buffer: scratch.raw(), layout })
            },
        )
    }
}
