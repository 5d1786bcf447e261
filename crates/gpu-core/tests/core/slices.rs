//! Binding part of a buffer.

use gpu_core::{Buffer, Kernel, Shader};
use test_support::{assert_error, baseline_gpu};

use crate::{append_digit, contents, words};

#[test]
fn a_kernel_sees_only_its_slices() {
    let gpu = baseline_gpu();
    let wgsl = "fn main(thread: Thread) {
        if thread.index < arrayLength(&sums) { sums[thread.index] = a[thread.index] + b[thread.index]; }
    }";
    let shader = Shader::new("add", wgsl).read::<u32>("a").read::<u32>("b").write::<u32>("sums");
    let add = Kernel::new(&gpu, &shader).unwrap();
    let (input, output) = (words(&gpu, &Vec::from_iter(0..200)), words(&gpu, &[0; 70]));
    let (a, b) = (input.slice(..3).unwrap(), input.slice(128..).unwrap());
    for range in [0..2, 64..67] {
        add.run(64, &[("a", &a), ("b", &b), ("sums", &output.slice(range).unwrap())]).unwrap();
    }
    assert_eq!(contents(&output), [&[128, 130][..], &[0; 62], &[128, 130, 132], &[0; 3]].concat());
    assert_eq!(input.slice(3..5).unwrap().raw(), input.raw().slice(12..20));
}

#[test]
fn slices_that_cannot_be_bound_are_errors() {
    let gpu = baseline_gpu();
    let (append, values) = (append_digit(&gpu), words(&gpu, &[0; 100]));
    assert_error(values.slice(90..101), &["90..101", "`words`"]);
    assert_error(values.slice(100..), &["`words`", "at least one"]);
    let unaligned = values.slice(1..).unwrap();
    assert_error(append.run(1, &[("values", &unaligned), ("digit", &1_u32)]), &["offset 4", "256"]);
    let floats = Buffer::<f32>::new(&gpu, "floats", 4).unwrap();
    let mistyped = floats.slice(..).unwrap();
    assert_error(append.run(1, &[("values", &mistyped), ("digit", &1_u32)]), &["u32", "f32"]);
}
