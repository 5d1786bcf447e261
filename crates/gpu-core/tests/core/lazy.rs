//! Compiling that is put off, and warming it up.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use gpu_core::{Count, Error, Gpu, Kernel, Lazy, Shader, Variants};
use test_support::{FutureExt, assert_error, fresh_gpu};

use crate::{append_digit, contents, words};

fn fill_with(value: u32) -> Shader {
    let wgsl = "fn main(thread: Thread) { if thread.index < thread.count { values[0] = VALUE; } }";
    Shader::new("fill", wgsl).constant("VALUE", value).write::<u32>("values")
}

fn built(gpu: &Gpu) -> u64 {
    gpu.statistics().pipelines_built
}

#[test]
fn a_warm_up_builds_what_is_alive_and_expected_and_then_nothing_compiles() {
    let gpu = fresh_gpu(true);
    let nested = Lazy::new(&gpu, |gpu| Ok(Lazy::kernel(gpu, fill_with(1))));
    let mut variants = Variants::new(&gpu, [2], |gpu, value| Kernel::new(gpu, &fill_with(value)));
    variants.expect(3);
    for _ in 0..100 {
        drop(Lazy::kernel(&gpu, fill_with(4)));
    }
    assert_eq!(built(&gpu), 0);
    // On another thread, so the future is `Send`.
    let warm_up = gpu.warm_up();
    std::thread::scope(|scope| scope.spawn(|| warm_up.block_on()).join().unwrap()).unwrap();
    assert_eq!(built(&gpu), 4, "those three, and the one for counts on the GPU");

    let (values, one) = (words(&gpu, &[0]), words(&gpu, &[1]));
    let run = |kernel: &Kernel| {
        kernel.run(Count::on_gpu(&one, 0, 1), &[("values", &values)]).unwrap();
        contents(&values)[0]
    };
    assert_eq!(run(nested.get().unwrap().get().unwrap()), 1);
    assert_eq!([2, 3].map(|key| run(variants.get(key).unwrap())), [2, 3]);
    assert_eq!(built(&gpu), 4);
    assert_eq!(run(variants.get(5).unwrap()), 5);
    gpu.warm_up().block_on().unwrap();
    assert_eq!(built(&gpu), 5);
}

#[test]
fn threads_that_race_build_a_value_once() {
    let (gpu, builds) = (fresh_gpu(true), Arc::new(AtomicU32::new(0)));
    let lazy = Lazy::new(&gpu, move |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        Ok(builds.fetch_add(1, Ordering::Relaxed))
    });
    assert_eq!(lazy.used(), None);
    std::thread::scope(|scope| {
        scope.spawn(|| gpu.warm_up().block_on().unwrap());
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(lazy.get(), Ok(&0)));
        }
    });
    assert_eq!(lazy.used(), Some(&0));
}

#[test]
fn a_failure_is_reported_by_the_warm_up_and_by_every_use() {
    let gpu = fresh_gpu(true);
    let good = Lazy::kernel(&gpu, fill_with(1));
    let bad = Lazy::kernel(&gpu, Shader::new("bad", "fn main(thread: Thread) { oops(); }"));
    assert_error(gpu.warm_up().block_on(), &["bad:1", "oops"]);
    gpu.warm_up().block_on().unwrap();
    let before = built(&gpu);
    good.get().unwrap();
    assert_eq!(built(&gpu), before);
    assert!(matches!(bad.get(), Err(Error::Wgsl { .. })));
}

#[test]
fn equal_kernels_share_a_pipeline_while_one_lives() {
    let gpu = fresh_gpu(true);
    let counted = || {
        let before = gpu.statistics().objects_created;
        (append_digit(&gpu), gpu.statistics().objects_created - before)
    };
    let ((first, alone), (second, shared)) = (counted(), counted());
    assert!(shared < alone, "{shared} objects against {alone}");
    drop(first);
    let values = words(&gpu, &[1]);
    second.run(1, &[("values", &values), ("digit", &2_u32)]).unwrap();
    assert_eq!(contents(&values), [12]);
    drop(second);
    assert_eq!(counted().1, alone);
}
