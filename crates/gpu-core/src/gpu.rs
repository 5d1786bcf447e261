//! The device handle, and the state that everything built on it shares.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use crate::batch::{Chunk, Grids, marker_kernel};
use crate::bind_groups::{BindGroups, Binding};
use crate::health::ErrorScopes;
use crate::kernel::Pipeline;
use crate::lazy::Backlog;
use crate::pipelines::Pipelines;
use crate::pool::Pool;
use crate::signal::Poller;
use crate::submission::Clock;
use crate::{Batch, Error, Result, lock};

/// A device and its queue, with the pools and caches that make a steady frame cheap.
///
/// Cloning is cheap. Make one per device and clone it: objects built on one `Gpu` are refused by
/// another, even on the same device.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    features: wgpu::Features,
    info: wgpu::AdapterInfo,
    inspector: Mutex<Option<Inspector>>,
    editor: Mutex<Option<Editor>>,
    /// How many objects [`Gpu::create`] has made.
    pub(crate) created: AtomicU64,
    /// Whether a self-test has failed with subgroups and passed without.
    pub(crate) avoids_subgroups: AtomicBool,
    pub(crate) error_scopes: ErrorScopes,
    pub(crate) backlog: Backlog,
    pub(crate) pipelines: Pipelines,
    pub(crate) clock: Clock,
    pub(crate) poller: Poller,
    pub(crate) bind_groups: Mutex<BindGroups>,
    pub(crate) params_layout: wgpu::BindGroupLayout,
    /// The records of dispatch sizes that only the GPU knows; see `batch/grid.rs`.
    pub(crate) grids: wgpu::Buffer,
    pub(crate) grid_pipeline: OnceLock<Result<Pipeline>>,
    pub(crate) marker_kernel: Option<wgpu::ComputePipeline>,
    pub(crate) chunks: Pool<Chunk>,
    pub(crate) uploads: Pool<wgpu::Buffer>,
    pub(crate) downloads: Pool<wgpu::Buffer>,
    pub(crate) queries: Pool<(wgpu::QuerySet, wgpu::Buffer)>,
}

type Inspector = Arc<dyn Fn(&str, &str) + Send + Sync>;
type Editor = Arc<dyn Fn(&str, &mut String) + Send + Sync>;

/// What a [`Gpu`] has created and what it holds on to. In a steady frame loop none of it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Buffers, textures, bind groups and pipelines made through [`Gpu::create`] so far.
    pub objects_created: u64,
    /// Kernels and render pipelines built so far.
    pub pipelines_built: u64,
    /// How long that took. In a browser, which compiles in another process, it stays zero.
    pub compile_time: Duration,
    /// Bind groups in the cache.
    pub bind_groups: usize,
    /// Bytes of pooled memory for parameters, uploads, reads and timestamps.
    pub pooled_bytes: u64,
}

impl Gpu {
    /// Works on a device that you created. Installs no handler on it and changes none of its state.
    ///
    /// # Errors
    ///
    /// If the device cannot run compute shaders, as under WebGL2.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        if !Self::has_compute(&device) {
            return Err(Error::unsupported("gpu-core", "compute shaders (WebGL2 has none)"));
        }
        Ok(Self(Arc::new(Shared {
            limits: device.limits(),
            features: device.features(),
            info: device.adapter_info(),
            inspector: Mutex::default(),
            editor: Mutex::default(),
            created: AtomicU64::default(),
            avoids_subgroups: AtomicBool::default(),
            error_scopes: ErrorScopes::default(),
            backlog: Backlog::default(),
            pipelines: Pipelines::default(),
            clock: Clock::default(),
            poller: Poller::new(device.clone(), &queue),
            bind_groups: Mutex::default(),
            params_layout: Chunk::layout(&device),
            grids: Grids::create_buffer(&device),
            grid_pipeline: OnceLock::new(),
            marker_kernel: marker_kernel(&device),
            chunks: Pool::default(),
            uploads: Pool::default(),
            downloads: Pool::default(),
            queries: Pool::default(),
            device,
            queue,
        })))
    }

    /// Whether `device` can run compute shaders, which [`from_wgpu`](Self::from_wgpu) requires.
    pub fn has_compute(device: &wgpu::Device) -> bool {
        let limits = device.limits();
        limits.max_compute_workgroups_per_dimension > 0
            && limits.max_storage_buffers_per_shader_stage > 0
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The wgpu queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// The limits that the device was created with.
    pub fn limits(&self) -> &wgpu::Limits {
        &self.0.limits
    }

    /// The features that the device has enabled.
    pub fn features(&self) -> wgpu::Features {
        self.0.features
    }

    /// The adapter's name, kind and driver.
    pub fn info(&self) -> &wgpu::AdapterInfo {
        &self.0.info
    }

    /// Starts recording into your encoder. [Finish](Batch::finish) the batch, then submit as usual.
    pub fn batch<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> Batch<'e> {
        Batch::new(self.clone(), encoder)
    }

    /// Records into a new encoder and **submits** it. If `record` fails, nothing is submitted.
    ///
    /// # Errors
    ///
    /// If `record` fails, or the device is lost or out of memory.
    pub fn submit<T>(&self, record: impl FnOnce(&mut Batch<'_>) -> Result<T>) -> Result<T> {
        let create = |_: &_| self.device().create_command_encoder(&Default::default());
        let mut encoder = self.catch_out_of_memory("an encoder", create)?;
        let value = record(&mut self.batch(&mut encoder))?;
        self.enqueue("a submission", |queue| queue.submit([encoder.finish()]))?;
        Ok(value)
    }

    /// Waits until everything submitted so far has run. **Submits** an empty batch.
    ///
    /// # Errors
    ///
    /// If the device is lost.
    pub async fn idle(&self) -> Result<()> {
        self.submit(|batch| Ok(batch.submission()))?.wait().await
    }

    /// Drops the cached bind groups that use `texture`, so that dropping it frees its memory now.
    ///
    /// Without this call they leave the cache once they have gone unused for about 64 frames.
    pub fn forget_texture(&self, texture: &wgpu::Texture) {
        lock(&self.0.bind_groups)
            .forget(|binding| matches!(binding, Binding::View(view) if view.texture() == texture));
    }

    /// As [`forget_texture`](Self::forget_texture), for a buffer that you wrapped.
    pub fn forget_buffer(&self, buffer: &wgpu::Buffer) {
        lock(&self.0.bind_groups).forget(|binding| binding.is(buffer));
    }

    /// Calls `inspect` with the label and the complete WGSL of every shader built from now on.
    pub fn inspect_shaders(&self, inspect: impl Fn(&str, &str) + Send + Sync + 'static) {
        *lock(&self.0.inspector) = Some(Arc::new(inspect));
    }

    /// Lets `edit` change the checked WGSL of every shader built from now on. Tests plant faults
    /// with it.
    #[doc(hidden)]
    pub fn edit_shaders(&self, edit: impl Fn(&str, &mut String) + Send + Sync + 'static) {
        *lock(&self.0.editor) = Some(Arc::new(edit));
    }

    /// Counts of what has been created and what is cached.
    pub fn statistics(&self) -> Statistics {
        let Shared { chunks, uploads, downloads, queries, .. } = &*self.0;
        let (pipelines_built, compile_time) = self.0.pipelines.built();
        Statistics {
            pipelines_built,
            compile_time,
            objects_created: self.0.created.load(Ordering::Relaxed),
            bind_groups: lock(&self.0.bind_groups).len(),
            pooled_bytes: chunks.bytes() + uploads.bytes() + downloads.bytes() + queries.bytes(),
        }
    }

    /// Checks `owner`, the `Gpu` that `what` was built on.
    ///
    /// # Errors
    ///
    /// Unless `owner` is this `Gpu` or a clone of it.
    pub fn check_same(&self, what: impl fmt::Display, owner: &Self) -> Result<()> {
        if Arc::ptr_eq(&self.0, &owner.0) {
            return Ok(());
        }
        Err(Error::invalid(what, "it was built on another `Gpu`; make one and share it by cloning"))
    }

    pub(crate) fn create_buffer(
        &self,
        label: &str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.create(label, |device| device.create_buffer(&descriptor))
    }

    pub(crate) fn create_module(&self, label: &str, wgsl: &str) -> Result<wgpu::ShaderModule> {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
        self.create(label, |device| device.create_shader_module(descriptor))
    }

    /// Passes `wgsl` to the callbacks of `edit_shaders` and `inspect_shaders`, in that order.
    pub(crate) fn inspect(&self, label: &str, wgsl: &mut String) {
        let editor = lock(&self.0.editor).clone();
        if let Some(edit) = editor {
            edit(label, wgsl);
        }
        let inspector = lock(&self.0.inspector).clone();
        if let Some(inspect) = inspector {
            inspect(label, wgsl);
        }
    }

    /// Drops the cached and pooled objects that were last used before the tick `oldest`.
    pub(crate) fn evict(&self, oldest: u64) {
        lock(&self.0.bind_groups).evict(oldest);
        self.0.chunks.evict(oldest);
        self.0.uploads.evict(oldest);
        self.0.downloads.evict(oldest);
        self.0.queries.evict(oldest);
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.0.info.name).finish()
    }
}
