//! Storing elements from kernels.

use gpu_arrays::gpu_core::{Buffer, Kernel};
use gpu_arrays::{Contents, Reader, Storage, Store};

use crate::numbers::{assert_pattern, pattern_wgsl};
use crate::*;

/// Stores the pattern at each of `indices`: elements if unpacked, and otherwise texels.
fn scatter(gpu: &Gpu, bundle: &Bundle) -> Kernel {
    let packing = bundle.packing().elements();
    let function = if packing == 1 { "store" } else { "store_texel" };
    let store = |channel: &Channel| {
        format!("out_{function}_{}(at, {});", channel.name(), pattern_wgsl(channel, packing))
    };
    let stores: Vec<_> = bundle.channels().iter().map(store).collect();
    let wgsl = format!(
        "fn main(thread: Thread) {{
            if thread.index >= thread.count {{ return; }}
            let at = indices[thread.index];
            let index = at * {packing}u;
            {}
        }}",
        stores.join("\n")
    );
    let shader =
        Shader::new("scatter", wgsl).read::<u32>("indices").slot("out", Store::new(bundle));
    Kernel::new(gpu, &shader).unwrap()
}

#[test]
fn one_kernel_scatters_into_arrays_of_any_size_and_never_past_the_capacity() {
    let gpu = small_gpu();
    for packing in PACKINGS {
        for formats in formats(packing, Channel::is_storable).chunks(4) {
            let bundle = bundle_of(packing, formats);
            let (kernel, per_texel) = (scatter(&gpu, &bundle), packing.elements());
            for texels in [1, 7, LAYER + 5] {
                let capacity = (texels - 1) * per_texel + 1;
                let past = (texels - 1..texels + LAYER).chain([1 << 30, 1 << 31, u32::MAX]);
                let indices: Vec<_> = (0..texels - 1).step_by(3).rev().chain(past).collect();
                let input = Buffer::from_slice(&gpu, "indices", &indices).unwrap();
                let before = noise(&bundle, capacity, 3);
                let mut arrays = from_bytes(&gpu, &bundle, &before, Storage);
                arrays.set_count(0).unwrap();
                let args = [("indices", &input as _), ("out", &arrays.target("all") as _)];
                kernel.run(input.capacity(), &args).unwrap();
                assert_eq!(arrays.count(), 0);

                // Growth would expose anything stored past the capacity in the last texel.
                gpu.submit(|batch| arrays.set_capacity(capacity + 9, Contents::Keep(batch)))
                    .unwrap();
                for ((after, before), &format) in
                    all_bytes(&arrays).iter().zip(&before).zip(formats)
                {
                    let (after, grown) = after.split_at(before.len());
                    assert!(grown.iter().all(|&byte| byte == 0), "{format:?}: {grown:?}");
                    let size = (format.size() * per_texel) as usize;
                    for (texel, (after, before)) in
                        (0..).zip(after.chunks(size).zip(before.chunks(size)))
                    {
                        if texel % 3 == 0 || texel == texels - 1 {
                            assert_pattern(format, after, texel * per_texel);
                        } else {
                            assert_eq!(after, before, "{format:?} at texel {texel}");
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn a_kernel_can_read_one_channel_and_store_another_of_the_same_arrays() {
    let gpu = baseline_gpu();
    let levels = Bundle::new("mixed").channel("level", Format::Uint8);
    let column = Column::new("mixed.level", &[1_u8, 2, 3]);
    let mixed = [levels.clone().channel("value", Format::Uint32)];
    let arrays = Arrays::from_columns(&gpu, "mixed", &mixed, &[column], Storage).unwrap();
    let wgsl = "fn main(thread: Thread) {
        out_store_value(params.out_capacity - 1u - thread.index, input_load_level(thread.index));
    }";
    let shader = Shader::new("reverse", wgsl).slot("input", Reader::new(&levels));
    let kernel = Kernel::new(&gpu, &shader.slot("out", Store::new(&words()))).unwrap();
    kernel.run(3, &[("input", &arrays), ("out", &arrays.target("mixed"))]).unwrap();
    assert_eq!(arrays.read::<u32>("mixed.value", ..).block_on().unwrap(), [3, 2, 1]);
}

#[test]
fn the_storable_texels_are_the_32_bit_ones_and_three_narrow_rgba_formats() {
    for packing in PACKINGS {
        for channel in bundle_of(packing, &formats(packing, |_| true)).channels() {
            let texel = format!("{:?}", channel.texel_format());
            let listed = texel.contains("32")
                || ["Rgba8Unorm", "Rgba8Snorm", "Rgba16Float"].contains(&&*texel);
            assert_eq!(channel.is_storable(), listed, "{channel:?}");
        }
    }
}
