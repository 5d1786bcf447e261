//! Copying a 32-byte bundle with each writer, beside a kernel that copies a buffer of the same size.

use anyhow::{Result, ensure};
use gpu_arrays::{Arrays, Bundle, Format, Reader, Storage};
use gpu_arrays::{ComputeWriter, FragmentWriter, WriteRange, Writer};
use gpu_core::{Buffer, Gpu, Kernel, Shader};
use pollster::block_on;
use resident_benches::{Record, Suite};

const CASE: &str = "arrays-copy";
const ELEMENTS: u32 = 1 << 24;

/// Noise, so that a GPU that compresses its textures gains nothing by it.
const NOISE: &str = "
    fn noise(index: u32) -> vec4u {
        let word = (index * 4u + vec4u(1u, 2u, 3u, 4u)) * 0x9e3779b9u;
        return (word ^ (word >> vec4u(15u))) * 0x85ebca6bu;
    }";

/// Word `word` of the whole table, as `noise` gives it.
fn noise(word: u32) -> u32 {
    let word = (word + 1).wrapping_mul(0x9e37_79b9);
    (word ^ (word >> 15)).wrapping_mul(0x85eb_ca6b)
}

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    if suite.wants(CASE) {
        let gpu = suite.gpu();
        let count = ELEMENTS.min(Buffer::<[u32; 4]>::max_capacity(&gpu) / 2);
        let buffer_ms = buffer_copy(&mut suite, &gpu, count)?;
        writers(&mut suite, &gpu, count, buffer_ms)?;
    }
    suite.finish()
}

fn buffer_copy(suite: &mut Suite, gpu: &Gpu, count: u32) -> Result<f64> {
    let kernel = |label, value| {
        let wgsl = format!(
            "fn main(thread: Thread) {{
                if thread.index < thread.count {{ output[thread.index] = {value}; }}
            }}"
        );
        Shader::new(label, wgsl).write::<[u32; 4]>("output").workgroup_size([256])
    };
    let fill = Kernel::new(gpu, &kernel("fill", "noise(thread.index)").source("noise", NOISE))?;
    let copy = Kernel::new(gpu, &kernel("copy", "input[thread.index]").read::<[u32; 4]>("input"))?;
    let input = Buffer::<[u32; 4]>::new(gpu, "input", 2 * count)?;
    let output = Buffer::<[u32; 4]>::new(gpu, "output", 2 * count)?;
    fill.run(2 * count, &[("output", &input)])?;
    let args = [("output", &output as _), ("input", &input as _)];
    copy.run(2 * count, &args)?;
    for at in samples(count) {
        let words = block_on(output.read(2 * at..2 * (at + SAMPLE)))?.into_iter().flatten();
        ensure!(words.eq((8 * at..8 * (at + SAMPLE)).map(noise)), "the buffer copy is wrong");
    }
    let id = (CASE, count.into(), "buffer-kernel");
    let record =
        suite.time_gpu(id, gpu, |_| Ok(()), |batch| copy.dispatch(batch, 2 * count, &args))?;
    Ok(note_bandwidth(record).median_ms)
}

fn writers(suite: &mut Suite, gpu: &Gpu, count: u32, buffer_ms: f64) -> Result<()> {
    let bundles =
        [Bundle::new("wide").channel("a", Format::Uint32x4).channel("b", Format::Uint32x4)];
    let all = WriteRange::new(0, count);
    let fill = "fn texels(i: u32) -> Texels { return Texels(noise(2u * i), noise(2u * i + 1u)); }";
    let fill = ComputeWriter::new(
        gpu,
        &bundles,
        &Shader::new("fill", fill).source("noise", NOISE),
        &Default::default(),
    )?;
    let mut input = Arrays::new(gpu, "input", &bundles, count, Storage)?;
    gpu.submit(|batch| input.write(batch, &fill, all, &[]))?;

    let copy = "fn texels(i: u32) -> Texels { return Texels(input_load_a(i), input_load_b(i)); }";
    let copy = Shader::new("copy", copy).slot("input", Reader::new(&bundles[0]));
    let writers: [(_, &dyn Writer<Storage>); 2] = [
        ("resident", &ComputeWriter::new(gpu, &bundles, &copy, &Default::default())?),
        ("resident-fragment", &FragmentWriter::new(gpu, &bundles, &copy)?),
    ];
    for (name, writer) in writers {
        let mut output = Arrays::new(gpu, "output", &bundles, count, Storage)?;
        gpu.submit(|batch| output.write(batch, writer, all, &[("input", &input)]))?;
        for (at, (column, half)) in
            samples(count).zip([("wide.a", 0), ("wide.b", 4)].iter().cycle())
        {
            let words = block_on(output.read::<u32>(column, at..at + SAMPLE))?;
            let expected =
                (at..at + SAMPLE).flat_map(|i| 8 * i + half..8 * i + half + 4).map(noise);
            ensure!(words.into_iter().eq(expected), "the copy by {name} is wrong");
        }
        let record = suite.time_gpu(
            (CASE, count.into(), name),
            gpu,
            |_| Ok(()),
            |batch| output.write(batch, writer, all, &[("input", &input)]),
        )?;
        let share = 100.0 * buffer_ms / record.median_ms;
        note_bandwidth(record).note("percent_of_buffer_kernel", share);
    }
    Ok(())
}

/// Elements in each run that is checked.
const SAMPLE: u32 = 10_000;

/// The starts of runs spread from the first element to the last.
fn samples(count: u32) -> impl Iterator<Item = u32> {
    (0..16).map(move |step| (count - SAMPLE) - (count - SAMPLE) / 15 * step)
}

/// Adds the bytes read and written each second.
fn note_bandwidth(record: &mut Record) -> &mut Record {
    let gigabytes = 64.0 * record.size as f64 / 1e9;
    record.note("gb_per_s", gigabytes / (record.median_ms / 1e3))
}
