//! This crate's kernels against known answers.

use gpu_core::self_test::{Check, expect_equal, scrambled};
use gpu_core::{Gpu, Kernel, Result, Shader};

use crate::{Arrays, Bundle, Column, ComputeWriter, Contents, Format, FragmentWriter, Packing};
use crate::{Plain, Reader, Storage, Store, WriteRange, Writer};

/// This crate's [self-test](gpu_core::self_test): transfers, both writers, a reader and a store.
pub const SELF_TEST: &[Check] = &[
    Check::new("transfers", |gpu| Box::pin(transfers(gpu))),
    Check::new("compute writer", |gpu| Box::pin(compute_writer(gpu))),
    Check::new("fragment writer", |gpu| Box::pin(fragment_writer(gpu))),
];

const COUNT: u32 = 5000;

fn packed() -> Bundle {
    Bundle::packed("packed", Packing::Four).channel("word", Format::Uint32)
}

fn outputs() -> Bundle {
    Bundle::new("out").channel("word", Format::Uint32).channel("bytes", Format::Unorm8x4)
}

fn words() -> Vec<u32> {
    (0..COUNT).map(scrambled).collect()
}

fn input(gpu: &Gpu) -> Result<Arrays<Plain>> {
    Arrays::from_columns(gpu, "input", &[packed()], &[Column::new("packed.word", &words())], Plain)
}

/// Grows the arrays, then copies and uploads ranges that start and end inside packed texels.
async fn transfers(gpu: &Gpu) -> Result<()> {
    let (mut arrays, other) = (input(gpu)?, input(gpu)?);
    gpu.submit(|batch| {
        arrays.ensure_capacity(3 * COUNT, Contents::Keep(batch))?;
        arrays.copy_from(batch, 3, &other, 101..108)?;
        arrays.upload(batch, "packed.word", 1001, &[1_u32, 2])
    })?;
    let mut expected = words();
    expected.copy_within(101..108, 3);
    expected[1001..1003].copy_from_slice(&[1, 2]);
    expect_equal("the words", &arrays.read("packed.word", ..COUNT).await?, &expected)
}

fn mixing_shader() -> Shader {
    let wgsl = "fn texels(index: u32) -> Texels {
        let word = input_load_word(index);
        return Texels(word ^ index, unpack4x8unorm(word));
    }";
    Shader::new("mix", wgsl).slot("input", Reader::new(&packed()))
}

async fn compute_writer(gpu: &Gpu) -> Result<()> {
    write_and_store(
        gpu,
        ComputeWriter::new(gpu, &[outputs()], &mixing_shader(), &Default::default())?,
    )
    .await
}

async fn fragment_writer(gpu: &Gpu) -> Result<()> {
    write_and_store(gpu, FragmentWriter::new(gpu, &[outputs()], &mixing_shader())?).await
}

async fn write_and_store(gpu: &Gpu, writer: impl Writer<Storage>) -> Result<()> {
    let wgsl = "fn main(thread: Thread) { if thread.index == 0u { out_store_word(4321u, 99u); } }";
    let store = Kernel::new(gpu, &Shader::new("store", wgsl).slot("out", Store::new(&outputs())))?;
    let input = input(gpu)?;
    let mut output = Arrays::new(gpu, "output", &[outputs()], COUNT, Storage)?;
    gpu.submit(|batch| {
        output.write(batch, &writer, WriteRange::new(0, COUNT), &[("input", &input)])?;
        store.dispatch(batch, 1, &[("out", &output.target("out"))])
    })?;
    let mut mixed: Vec<u32> = (0..COUNT).map(|index| scrambled(index) ^ index).collect();
    mixed[4321] = 99;
    expect_equal("the words", &output.read("out.word", ..).await?, &mixed)?;
    expect_equal("the bytes", &output.read("out.bytes", ..).await?, &words())
}
