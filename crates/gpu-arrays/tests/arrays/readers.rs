//! Loading elements from compute, vertex and fragment shaders.

use std::fmt::Write;

use gpu_arrays::gpu_core::{Buffer, Kernel, RenderPipeline, RenderState, RenderTarget};
use gpu_arrays::{FragmentWriter, Reader, WriteRange};

use crate::numbers::{Number, decode};
use crate::*;

/// Loads every channel at indices on both sides of the count, by element and by texel, and compares
/// the results with the uploaded bytes.
fn check_loads(bundle: &Bundle) {
    let (gpu, packing) = (small_gpu(), bundle.packing().elements());
    let capacity = (LAYER + 3) * packing;
    let count = capacity - packing - 1;
    let mut data = noise(bundle, capacity, 7);
    for (channel, bytes) in bundle.channels().iter().zip(&mut data) {
        if matches!(Number::of(channel.format()), Number::Half | Number::Float) {
            // No infinities, NaNs or subnormals, which a GPU is free to change.
            bytes.iter_mut().for_each(|byte| *byte = *byte & !0x40 | 0x10);
        }
    }
    let mut arrays = from_bytes(&gpu, bundle, &data, Plain);
    arrays.set_count(count).unwrap();
    let past = [1 << 30, 1 << 31, u32::MAX];
    let indices: Vec<_> =
        (0..9).chain((0..count).step_by(97)).chain(count - 9..capacity + 9).chain(past).collect();

    let mut body = String::new();
    for (n, channel) in bundle.channels().iter().enumerate() {
        let (name, format) = (channel.name(), channel.format());
        let element = format!("table_load_{name}(index)");
        let texel = format!("table_load_texel_{name}(index)");
        for (k, (call, elements)) in [(element, 1), (texel, packing)].into_iter().enumerate() {
            let swizzle = if format.components() * elements == 2 { ".xyxy" } else { "" };
            let widened = format!("vec4<{}>({call}{swizzle})", Number::of(format).wgsl());
            let at = format!("{}u * thread.count + thread.index", 2 * n + k);
            writeln!(body, "out[{at}] = bitcast<vec4u>({widened});").unwrap();
        }
    }
    let wgsl = format!(
        "fn main(thread: Thread) {{
            if thread.index >= thread.count {{ return; }}
            let index = indices[thread.index];
            {body}
        }}"
    );
    let shader = Shader::new("loads", wgsl).read::<u32>("indices").write::<[u32; 4]>("out");
    let kernel = Kernel::new(&gpu, &shader.slot("table", Reader::new(bundle))).unwrap();
    let input = Buffer::from_slice(&gpu, "indices", &indices).unwrap();
    let columns = u32::try_from(2 * bundle.channels().len()).unwrap();
    let out = Buffer::<[u32; 4]>::new(&gpu, "out", columns * input.capacity()).unwrap();
    kernel
        .run(input.capacity(), &[("indices", &input), ("out", &out), ("table", &arrays)])
        .unwrap();

    let out = out.read(..).block_on().unwrap();
    let mut columns = out.chunks(indices.len());
    for (channel, bytes) in bundle.channels().iter().zip(&data) {
        let (format, number) = (channel.format(), Number::of(channel.format()));
        let counted = decode(format, &bytes[..(count * format.size()) as usize]);
        for elements in [1, packing] {
            let components = (format.components() * elements) as usize;
            for (&index, words) in indices.iter().zip(columns.next().unwrap()) {
                for (component, &word) in words[..components].iter().enumerate() {
                    let expected =
                        counted.get(index as usize * components + component).unwrap_or(&0.0);
                    let (actual, tolerance) = match number {
                        Number::Unsigned => (word.into(), 0.0),
                        Number::Signed => (word.cast_signed().into(), 0.0),
                        Number::Half | Number::Float => (f64::from(f32::from_bits(word)), 0.0),
                        Number::Unorm | Number::Snorm => (f32::from_bits(word).into(), 1e-4),
                    };
                    let place = format_args!("{channel:?} at {index}, {elements} at a time");
                    assert!(
                        (actual - expected).abs() <= tolerance,
                        "{place}: {actual}, not {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn kernels_load_every_format_and_packing_and_get_zero_past_the_count() {
    for packing in PACKINGS {
        for formats in formats(packing, |_| true).chunks(10) {
            check_loads(&bundle_of(packing, formats));
        }
    }
}

#[test]
fn vertex_and_fragment_shaders_load_too() {
    let gpu = baseline_gpu();
    let mut arrays = words_from(&gpu, &[1, 2, 3, 4], Plain);
    arrays.set_count(3).unwrap();
    let wgsl = "
        struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: u32 }
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> Point {
            return Point(vec4f((f32(i) + 0.5) / 2.0 - 1.0, 0.0, 0.0, 1.0), table_load_value(i));
        }
        @fragment fn fragment(point: Point) -> @location(0) u32 {
            return 100u * params.table_count + 10u * point.value + table_load_value(3u - u32(point.at.x));
        }";
    let shader = Shader::new("points", wgsl).slot("table", Reader::new(&words()));
    let topology = wgpu::PrimitiveTopology::PointList;
    let state = RenderState::new(RenderTarget::new(wgpu::TextureFormat::R32Uint))
        .primitive(wgpu::PrimitiveState { topology, ..Default::default() });
    let pipeline = RenderPipeline::new(&gpu, &shader, &state).unwrap();

    let picture = words_from(&gpu, &[0; 4], Plain);
    let view = picture.raw("words.value").unwrap().create_view(&Default::default());
    let attachments = [Some(wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    })];
    gpu.submit(|batch| {
        let bound = pipeline.bind(batch, &[("table", &arrays)])?;
        let pass =
            wgpu::RenderPassDescriptor { color_attachments: &attachments, ..Default::default() };
        batch.render_pass(&pass, |pass| {
            bound.set(pass);
            pass.draw(0..4, 0..1);
        });
        Ok(())
    })
    .unwrap();
    assert_eq!(values(&picture), [310, 323, 332, 301]);
}

#[test]
fn a_reader_fits_part_of_a_bundle_of_another_name_and_sees_the_count_as_recorded() {
    let gpu = baseline_gpu();
    let wider =
        [Bundle::new("wider").channel("extra", Format::Snorm8).channel("value", Format::Uint32)];
    let column = Column::new("wider.value", &[5_u32, 6]);
    let mut input = Arrays::from_columns(&gpu, "input", &wider, &[column], Plain).unwrap();
    let shader = texels("input_load_value(index)").slot("input", Reader::new(&words()));
    let copy = FragmentWriter::new(&gpu, &[words()], &shader).unwrap();
    let mut output = words_from(&gpu, &[9; 4], Plain);
    gpu.submit(|batch| {
        output.write(batch, &copy, WriteRange::new(0, 2), &[("input", &input.source("wider"))])?;
        input.set_count(1)?;
        let range = WriteRange::new(2, 2).first(0);
        output.write(batch, &copy, range, &[("input", &input.source("wider"))])
    })
    .unwrap();
    assert_eq!(values(&output), [5, 6, 5, 0]);
}
