//! gpu-arrays: both writers, a reader, a store, and transfers that split a packed texel.

use anyhow::{Result, ensure};
use gpu_arrays::{Arrays, Bundle, Column, ComputeWriter, Contents, Format, FragmentWriter};
use gpu_arrays::{Packing, Plain, Reader, Storage, Store, WriteRange, Writer};
use gpu_core::{Gpu, Kernel, Shader};

use crate::scrambled;

const COUNT: u32 = 5000;

pub(crate) async fn check(gpu: &Gpu) -> Result<()> {
    let words: Vec<u32> = (0..COUNT).map(scrambled).collect();
    let packed = [Bundle::packed("packed", Packing::Four).channel("word", Format::Uint32)];
    let mut input =
        Arrays::from_columns(gpu, "input", &packed, &[Column::new("packed.word", &words)], Plain)?;
    let mut expected = words.clone();
    expected[3..10].copy_from_slice(&words[101..108]);
    let other =
        Arrays::from_columns(gpu, "other", &packed, &[Column::new("packed.word", &words)], Plain)?;
    gpu.submit(|batch| {
        input.ensure_capacity(3 * COUNT, Contents::Keep(batch))?;
        input.copy_from(batch, 3, &other, 101..108)?;
        input.upload(batch, "packed.word", 1001, &[1_u32, 2])
    })?;
    expected[1001..1003].copy_from_slice(&[1, 2]);
    ensure!(input.read::<u32>("packed.word", ..COUNT).await? == expected, "the transfers differ");

    let outputs =
        [Bundle::new("out").channel("word", Format::Uint32).channel("bytes", Format::Unorm8x4)];
    let wgsl = "fn texels(index: u32) -> Texels {
        let word = input_load_word(index);
        return Texels(word ^ index, unpack4x8unorm(word));
    }";
    let shader = Shader::new("mix", wgsl).slot("input", Reader::new(&packed[0]));
    let writers: [&dyn Writer<Storage>; 2] = [
        &ComputeWriter::new(gpu, &outputs, &shader, &Default::default())?,
        &FragmentWriter::new(gpu, &outputs, &shader)?,
    ];
    let wgsl = "fn main(thread: Thread) { if thread.index == 0u { out_store_word(4321u, 99u); } }";
    let scatter =
        Kernel::new(gpu, &Shader::new("scatter", wgsl).slot("out", Store::new(&outputs[0])))?;
    let mut mixed: Vec<u32> = (0..).zip(&expected).map(|(index, word)| word ^ index).collect();
    mixed[4321] = 99;
    for writer in writers {
        let mut output = Arrays::new(gpu, "output", &outputs, COUNT, Storage)?;
        gpu.submit(|batch| {
            output.write(batch, writer, WriteRange::new(0, COUNT), &[("input", &input)])
        })?;
        scatter.run(1, &[("out", &output.target("out"))])?;
        ensure!(output.read::<u32>("out.word", ..).await? == mixed, "{writer:?} wrote other words");
        ensure!(
            output.read::<u32>("out.bytes", ..).await? == expected,
            "{writer:?} wrote other bytes"
        );
    }
    Ok(())
}
