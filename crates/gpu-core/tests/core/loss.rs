//! A lost device.

use gpu_core::{Buffer, Error, Gpu, Kernel, Result, Shader, wgpu};
use test_support::{FutureExt, fresh_gpu};

use crate::{append_digit, contents, encoder, words};

type Call = fn(&Gpu, &Kernel, &Buffer<u32>) -> Result<()>;

const CALLS: [(&str, Call); 10] = [
    ("a read", |_, _, values| values.read(..).block_on().map(drop)),
    ("a run", |_, kernel, values| kernel.run(1, &[("values", values), ("digit", &1_u32)])),
    ("a dispatch in the caller's encoder", |gpu, kernel, values| {
        let mut encoder = encoder(gpu);
        kernel.dispatch(&mut gpu.batch(&mut encoder), 1, &[("values", values), ("digit", &1_u32)])
    }),
    ("a small upload", |gpu, _, values| values.upload(&mut gpu.batch(&mut encoder(gpu)), 0, &[1])),
    ("a large upload", |gpu, _, values| {
        values.upload(&mut gpu.batch(&mut encoder(gpu)), 0, &[1; 5000])
    }),
    ("a clear", |gpu, _, values| gpu.submit(|batch| values.clear(batch, ..))),
    ("idle", |gpu, _, _| gpu.idle().block_on()),
    ("a warm-up", |gpu, _, _| gpu.warm_up().block_on()),
    ("a buffer", |gpu, _, _| Buffer::from_slice(gpu, "late", &[0_u32]).map(drop)),
    ("a kernel", |gpu, _, _| {
        Kernel::new(gpu, &Shader::new("late", "fn main(thread: Thread) {}")).map(drop)
    }),
];

#[test]
fn every_call_fails_once_the_device_is_lost() {
    let gpu = fresh_gpu(true);
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[0; 5000]));
    // This fills the pools and caches, so that the calls have nothing left to create.
    for (name, call) in CALLS {
        assert_eq!(call(&gpu, &kernel, &values), Ok(()), "{name}");
    }
    gpu.device().destroy();
    // wgpu frees a lost device's buffers at the next poll, after which its errors differ.
    for _ in 0..2 {
        for (name, call) in CALLS.into_iter().rev() {
            assert_eq!(call(&gpu, &kernel, &values), Err(Error::DeviceLost), "{name}");
        }
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
}

#[test]
fn work_that_was_recorded_before_the_loss_fails() {
    let gpu = fresh_gpu(true);
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[1]));
    let arrived = gpu.submit(|batch| values.record_read(batch, ..)).unwrap();
    assert_eq!(contents(&values), [1]);

    let mut encoder = encoder(&gpu);
    let mut batch = gpu.batch(&mut encoder);
    kernel.dispatch(&mut batch, 1, &[("values", &values), ("digit", &2_u32)]).unwrap();
    let (read, submission) = (values.record_read(&mut batch, ..).unwrap(), batch.submission());
    gpu.device().destroy();
    batch.finish();
    gpu.queue().submit([encoder.finish()]);
    assert_eq!(read.try_get(), Err(Error::DeviceLost));
    assert_eq!(arrived.try_get(), Ok(Some(vec![1])));
    assert_eq!(submission.wait().block_on(), Err(Error::DeviceLost));
    // That wait has polled the device, which frees the memory of the read.
    assert_eq!(arrived.wait().block_on(), Err(Error::DeviceLost));
}

#[test]
fn the_callers_handlers_are_left_in_place_and_hear_only_of_the_loss() {
    let gpu = fresh_gpu(true);
    let (errors, heard) = std::sync::mpsc::channel();
    let losses = errors.clone();
    let report = move |error: wgpu::Error| errors.send(error.to_string()).unwrap();
    gpu.device().on_uncaptured_error(std::sync::Arc::new(report));
    gpu.device().set_device_lost_callback(move |_, _| losses.send("lost".to_owned()).unwrap());
    let gpu = Gpu::from_wgpu(gpu.device().clone(), gpu.queue().clone()).unwrap();
    assert_eq!(contents(&words(&gpu, &[1])), [1]);
    gpu.device().destroy();
    assert_eq!(gpu.idle().block_on(), Err(Error::DeviceLost));
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(Vec::from_iter(heard.try_iter()), ["lost"]);
}
