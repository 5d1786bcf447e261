use std::cell::Cell;

use gpu_core::{Gpu, GpuOptions, Readback, wgpu};
use test_support::{FutureExt, assert_error, fresh_gpu, gpu};

use crate::{contents, encoder, words};

/// The read cannot finish until the other task submits, so one that held the thread would hang.
#[tokio::test(flavor = "current_thread")]
async fn an_awaited_read_lets_other_tasks_run() {
    let gpu = gpu();
    let values = words(&gpu, &[1, 2, 3]);
    let mut encoder = encoder(&gpu);
    let read = values.record_read(&mut gpu.batch(&mut encoder), 1..).unwrap();
    let submitted = Cell::new(false);
    let reader = async { (read.wait().await, submitted.get()) };
    let submitter = async {
        tokio::task::yield_now().await;
        submitted.set(true);
        gpu.queue().submit([encoder.finish()]);
    };
    assert_eq!(tokio::join!(biased; reader, submitter).0, (Ok(vec![2, 3]), true));
    assert_eq!(tokio::spawn(async move { values.read(..1).await }).await.unwrap(), Ok(vec![1]));
}

#[test]
fn a_frame_loop_picks_a_read_up_later() {
    let gpu = gpu();
    let values = words(&gpu, &[4, 5]);
    let mut encoder = encoder(&gpu);
    let read = values.record_read(&mut gpu.batch(&mut encoder), ..).unwrap();
    assert_eq!(read.try_get(), Ok(None));
    gpu.queue().submit([encoder.finish()]);
    let arrived = std::iter::repeat_with(|| read.try_get().unwrap()).flatten().next();
    assert_eq!(arrived, Some(vec![4, 5]));
}

#[test]
fn joined_reads_arrive_in_order_once_all_have_run_and_fail_if_one_is_dropped() {
    let gpu = gpu();
    let values = words(&gpu, &[4, 5, 6]);
    for submit in [true, false] {
        let mut late = encoder(&gpu);
        let parts = [
            gpu.submit(|batch| values.record_read(batch, 2..)),
            values.record_read(&mut gpu.batch(&mut late), ..1),
            gpu.submit(|batch| values.record_read(batch, 1..2)),
        ];
        let digits = parts.map(|part| part.unwrap().map(|words| words[0]));
        let number = Readback::fold(digits, || 9, |number, digit| number * 10 + digit);
        gpu.idle().block_on().unwrap();
        assert_eq!(number.try_get(), Ok(None));
        if submit {
            gpu.queue().submit([late.finish()]);
            gpu.idle().block_on().unwrap();
            assert_eq!(number.try_get(), Ok(Some(9645)));
            assert_eq!(number.wait().block_on(), Ok(9645));
        } else {
            drop(late);
            assert_error(number.try_get(), &["dropped"]);
            assert_error(number.wait().block_on(), &["dropped"]);
        }
    }
}

#[test]
fn an_abandoned_read_does_not_spoil_the_next() {
    let gpu = fresh_gpu(true);
    let values = words(&gpu, &[6]);
    for _ in 0..20 {
        drop(gpu.submit(|batch| values.record_read(batch, ..)).unwrap());
        assert_eq!(contents(&values), [6]);
    }
}

#[test]
fn a_device_without_compute_is_refused() {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = instance.request_adapter(&Default::default()).block_on().unwrap();
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = adapter.request_device(&descriptor).block_on().unwrap();
    assert!(!Gpu::has_compute(&device) && Gpu::has_compute(gpu().device()));
    assert_error(Gpu::from_wgpu(device, queue), &["compute shaders"]);
}

#[test]
fn an_adapter_is_picked_by_name() {
    let name = gpu().info().name.clone();
    let request = |name: &str| Gpu::request(&GpuOptions::default().adapter(name)).block_on();
    assert_eq!(request(&name.to_uppercase()).unwrap().info().name, name);
    assert_error(request("abacus"), &["`abacus`", &name]);
}
