#![doc = include_str!("../README.md")]

// Lets `wgsl_struct!` name this crate the same way inside it as outside.
extern crate self as gpu_core;

mod batch;
mod bind_groups;
mod buffer;
mod buffer_slice;
mod canvas;
mod element;
mod error;
mod gpu;
mod health;
mod interface;
mod kernel;
mod lazy;
mod loop_limit;
#[cfg(target_arch = "wasm32")]
mod nudge;
mod pipelines;
mod pool;
mod readback;
mod render;
mod request;
mod scan;
pub mod self_test;
mod shader;
mod signal;
mod size;
pub mod slot;
mod submission;
mod timings;

pub use {bytemuck, glam, wgpu};

pub use batch::Batch;
pub use buffer::{Buffer, Contents};
pub use buffer_slice::BufferSlice;
pub use canvas::{Attachments, Canvas};
pub use element::{Element, WgslField, WgslType};
pub use error::{Error, Result, check_limit, check_range, checked_count};
pub use gpu::{Gpu, Statistics};
pub use kernel::Kernel;
pub use lazy::{Lazy, Variants};
pub use readback::Readback;
pub use render::{BoundPipeline, RenderPipeline, RenderState, RenderTarget};
pub use request::GpuOptions;
pub use scan::{Tier, WorkgroupScan};
pub use shader::{Constant, Shader};
pub use size::{Count, Size};
pub use slot::{Arg, Resource, Slot};
pub use submission::{History, Submission};
pub use timings::{Span, Split, Timings};

/// This crate's [self-test](self_test): recorded order, counts on the GPU, reads and the scan.
pub const SELF_TEST: &[self_test::Check] = self_test::CHECKS;

/// Locks a mutex whose data stays valid even if another thread panicked while holding it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
