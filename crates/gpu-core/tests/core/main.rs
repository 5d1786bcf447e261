//! gpu-core, used as a caller would.

mod batches;
mod buffers;
mod canvas;
mod dispatch;
mod lazy;
mod loss;
mod reads;
mod render;
mod scan;
mod self_test;
mod shaders;
mod slices;

use gpu_core::{Buffer, Gpu, Kernel, Shader};
use test_support::FutureExt;

/// `values[i] = values[i] * 10 + digit`, so that a result spells out the order of its dispatches.
fn append_digit(gpu: &Gpu) -> Kernel {
    let wgsl = "fn main(thread: Thread) {
        if thread.index < thread.count {
            values[thread.index] = values[thread.index] * 10u + params.digit;
        }
    }";
    let shader = Shader::new("append", wgsl).write::<u32>("values").param::<u32>("digit");
    Kernel::new(gpu, &shader).unwrap()
}

fn words(gpu: &Gpu, data: &[u32]) -> Buffer<u32> {
    Buffer::from_slice(gpu, "words", data).unwrap()
}

fn contents<T: gpu_core::Element>(buffer: &Buffer<T>) -> Vec<T> {
    buffer.read(..).block_on().unwrap()
}

fn encoder(gpu: &Gpu) -> gpu_core::wgpu::CommandEncoder {
    gpu.device().create_command_encoder(&Default::default())
}
