#![doc = include_str!("../README.md")]

// Lets `wgsl_struct!` name this crate the same way inside it as outside.
extern crate self as gpu_core;

mod batch;
mod bind_groups;
mod buffer;
mod element;
mod error;
mod gpu;
mod interface;
mod kernel;
mod pool;
mod readback;
mod render;
mod request;
mod scan;
mod shader;
mod signal;
mod size;
pub mod slot;
mod submission;
mod timings;

pub use {bytemuck, glam, wgpu};

pub use batch::Batch;
pub use buffer::{Buffer, Contents};
pub use element::{Element, WgslField, WgslType};
pub use error::{Error, Result, check_limit, check_range, checked_count};
pub use gpu::{Gpu, Statistics};
pub use kernel::Kernel;
pub use readback::Readback;
pub use render::{BoundPipeline, RenderPipeline, RenderState, RenderTarget};
pub use request::GpuOptions;
pub use scan::{Tier, WorkgroupScan};
pub use shader::{Constant, Shader};
pub use size::{Count, Size};
pub use slot::{Arg, Resource, Slot};
pub use submission::{History, Submission};
pub use timings::{Span, Split, Timings};

/// Locks a mutex whose data stays valid even if another thread panicked while holding it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
