use gpu_sort::gpu_core::{Buffer, Kernel, Shader};
use gpu_sort::{Compact, Count, Draw, DrawArguments, key_functions, sort_slice};
use test_support::{FutureExt, baseline_gpu};

use crate::{read, words};

/// Evaluates the WGSL `expression` of `value` for each of `values`.
fn evaluate(expression: &str, values: &[f32]) -> Vec<u32> {
    let gpu = baseline_gpu();
    let wgsl = format!(
        "fn main(thread: Thread) {{
            if thread.index < thread.count {{
                let value = bitcast<f32>(words[thread.index]);
                words[thread.index] = {expression};
            }}
        }}"
    );
    let shader = Shader::new("evaluate", wgsl).include(&key_functions()).write::<u32>("words");
    let buffer = Buffer::from_slice(&gpu, "words", values).unwrap().cast().unwrap();
    Kernel::new(&gpu, &shader).unwrap().run(buffer.capacity(), &[("words", &buffer)]).unwrap();
    read(&buffer)
}

#[test]
fn keys_rise_with_their_numbers() {
    let rising = [f32::MIN, -2.5, -1e-30, -0.0, 0.0, 1e-30, 1.0, 1.000_000_1, f32::MAX];
    assert!(evaluate("key_from_f32(value)", &rising).is_sorted_by(|a, b| a < b));
    let round_trip = evaluate("bitcast<u32>(key_to_f32(key_from_f32(value)))", &rising);
    assert_eq!(round_trip, rising.map(f32::to_bits));
    let integers = evaluate("key_from_i32(i32(value))", &[-2e9, -1.0, 0.0, 1.0, 2e9]);
    assert!(integers.is_sorted_by(|a, b| a < b));
}

#[test]
fn a_range_is_cut_into_even_steps_in_either_direction() {
    let values = [-9.0, 2.0, 2.9, 3.1, 5.1, 6.0, 99.0];
    assert_eq!(evaluate("key_from_range(value, 2.0, 6.0, 2u)", &values), [0, 0, 0, 1, 3, 3, 3]);
    assert_eq!(evaluate("key_from_range(value, 6.0, 2.0, 2u)", &values), [3, 3, 3, 2, 0, 0, 0]);
    let widest = evaluate("key_from_range(value, 0.0, 1.0, 24u)", &[0.0, 0.5, 1.0]);
    assert_eq!(widest, [0, 1 << 23, (1 << 24) - 1]);
}

#[test]
fn a_key_function_sees_the_invalid_key() {
    let gpu = baseline_gpu();
    let wgsl = "fn key(index: u32) -> u32 { return select(10u, params.invalid_key, index == 1u); }";
    let mut compact = Compact::new(&gpu, &Shader::new("key", wgsl), &Default::default()).unwrap();
    compact.set_invalid_key(7);
    let [keys, indices] = ["keys", "indices"].map(|label| words(&gpu, label, &[9; 3]));
    gpu.submit(|batch| compact.compact(batch, &keys, &indices, 3, &[])).unwrap();
    assert_eq!(read(&indices), [0, 2, 9]);
}

#[test]
fn counts_become_draw_arguments() {
    let gpu = baseline_gpu();
    let (arguments, counts) =
        (DrawArguments::new(&gpu).unwrap(), words(&gpu, "counts", &[0, 1025]));
    let on_gpu = |word, max| Count::on_gpu(&counts, word, max);
    for (count, draw, expected) in [
        (on_gpu(1, 5000), Draw::instances(6), [6, 1025]),
        (on_gpu(1, 5000), Draw::groups(6, 1024), [6144, 2]),
        (on_gpu(1, 1024), Draw::groups(6, 1024), [6144, 1]),
        (on_gpu(0, 5000), Draw::groups(6, 1024), [6144, 0]),
        (on_gpu(1, 5000), Draw::vertices(3), [3075, 1]),
        (Count::from(7), Draw::instances(4), [4, 7]),
    ] {
        gpu.submit(|batch| arguments.write(batch, count, draw)).unwrap();
        assert_eq!(read(arguments.buffer()), [expected[0], expected[1], 0, 0, 0], "{draw:?}");
    }
}

#[test]
fn one_call_sorts_a_slice() {
    let mut keys = [2, i32::MIN, -7, 0];
    sort_slice(&baseline_gpu(), &mut keys).block_on().unwrap();
    assert_eq!(keys, [i32::MIN, -7, 0, 2]);
    sort_slice::<f32>(&baseline_gpu(), &mut []).block_on().unwrap();
}
