//! Staging memory for a batch's parameters and uploads.
//!
//! `queue.write_buffer` runs ahead of a whole submit, so two uses of one address would both see the
//! later value. Every use therefore gets an address of its own, in a chunk that is leased until the
//! batch has run.

use wgpu::BufferUsages;

use super::{Batch, Grids};
use crate::pool::Lease;
use crate::{Gpu, Result, check_limit};

/// The words ahead of a shader's own parameters; `dispatch.rs` fills them and `thread.wgsl` reads them.
pub(crate) const HEADER_BYTES: usize = 16;
/// The size of the uniform binding, and so the most that one shader's parameters can take.
pub(crate) const MAX_PARAMS_BYTES: usize = 4096;
const CHUNK_BYTES: usize = 64 << 10;
/// Suits both dynamic uniform offsets and texture copies on every device.
const ALIGNMENT: usize = 256;

/// A uniform buffer, bound as group 0: the parameters, then the buffer of grids.
#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    buffer: wgpu::Buffer,
    /// Binds the chunk itself in place of the buffer of grids. The kernel that writes that buffer
    /// may not also have it bound as a uniform.
    pub(crate) without_grids: wgpu::BindGroup,
    pub(crate) with_grids: wgpu::BindGroup,
}

impl Chunk {
    pub(crate) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let entry = |binding, visibility, size| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: binding == 0,
                min_binding_size: wgpu::BufferSize::new(size),
            },
            count: None,
        };
        let compute = wgpu::ShaderStages::COMPUTE;
        let all = compute | wgpu::ShaderStages::VERTEX_FRAGMENT;
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("parameters"),
            entries: &[entry(0, all, MAX_PARAMS_BYTES as u64), entry(1, compute, Grids::BYTES)],
        })
    }

    fn new(gpu: &Gpu, bytes: u64) -> Result<Self> {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = gpu.create_buffer("parameters", bytes, usage)?;
        let entry = |binding, buffer, size| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: wgpu::BufferSize::new(size),
            }),
        };
        let group = |grids| {
            gpu.create("parameters", |device| {
                device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: Some("parameters"),
                    layout: &gpu.0.params_layout,
                    entries: &[
                        entry(0, &buffer, MAX_PARAMS_BYTES as u64),
                        entry(1, grids, Grids::BYTES),
                    ],
                })
            })
        };
        let (without_grids, with_grids) = (group(&buffer)?, group(&gpu.0.grids)?);
        Ok(Self { buffer, without_grids, with_grids })
    }
}

/// The chunk being filled, and its bytes so far.
#[derive(Default)]
pub(super) struct Staged {
    chunk: Option<(Chunk, Lease)>,
    pub(super) bytes: Vec<u8>,
}

impl Staged {
    /// The chunk that the last [`Batch::reserve`] pointed into.
    pub(super) fn chunk(&self) -> &(Chunk, Lease) {
        self.chunk.as_ref().expect("bytes are reserved before their chunk is asked for")
    }

    pub(super) fn flush(&mut self, gpu: &Gpu) {
        if let Some((chunk, _)) = self.chunk.take() {
            let write = |queue: &wgpu::Queue| queue.write_buffer(&chunk.buffer, 0, &self.bytes);
            // A failure here loses the device, which the next call reports.
            let _ = gpu.catch_out_of_memory("parameters", write);
            self.bytes.clear();
        }
    }
}

impl Batch<'_> {
    /// Appends `len` zero bytes to the staged ones, and returns their offset.
    pub(super) fn reserve(&mut self, len: usize) -> Result<u32> {
        let mut offset = self.staged.bytes.len().next_multiple_of(ALIGNMENT);
        if self.staged.chunk.is_none() || offset + MAX_PARAMS_BYTES > CHUNK_BYTES {
            self.gpu.check_device()?;
            let create = |bytes| Chunk::new(&self.gpu, bytes);
            let (chunk, lease) = self.gpu.0.chunks.lease(CHUNK_BYTES as u64, self.now, create)?;
            self.staged.flush(&self.gpu);
            self.leases.push(lease.clone());
            self.staged.chunk = Some((chunk, lease));
            offset = 0;
        }
        self.staged.bytes.resize(offset + len.next_multiple_of(4), 0);
        Ok(u32::try_from(offset).expect("a chunk is far below 4 GiB"))
    }

    /// Stages `bytes`, whose length is a multiple of 4. Returns the buffer and the offset to copy
    /// them from in this batch.
    pub(crate) fn stage_bytes(&mut self, bytes: &[u8]) -> Result<(wgpu::Buffer, u64)> {
        if bytes.len() <= MAX_PARAMS_BYTES {
            let offset = self.reserve(bytes.len())?;
            self.staged.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            return Ok((self.staged.chunk().0.buffer.clone(), offset.into()));
        }
        let (size, limit) = (bytes.len() as u64, self.gpu.limits().max_buffer_size);
        check_limit("the size of an upload", size, "max_buffer_size", limit)?;
        let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let create = |size| self.gpu.create_buffer("upload", size, usage);
        let (buffer, lease) = self.gpu.0.uploads.lease(size, self.now, create)?;
        self.leases.push(lease);
        self.gpu.enqueue("upload", |queue| queue.write_buffer(&buffer, 0, bytes))?;
        Ok((buffer, 0))
    }
}
