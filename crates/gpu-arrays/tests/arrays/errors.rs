//! Misuse is an error that names its cause, and changes nothing.

use gpu_arrays::gpu_core::slot::Texture;
use gpu_arrays::gpu_core::{Batch, Kernel};
use gpu_arrays::{ComputeWriter, FragmentWriter, Reader, Result, Storage, Store};
use gpu_arrays::{Write, WriteRange, Writer};
use test_support::assert_error;

use crate::*;

/// Submits whatever `record` recorded, even if it then failed.
fn attempt<T>(record: impl FnOnce(&mut Batch<'_>) -> Result<T>) -> Result<T> {
    baseline_gpu().submit(|batch| Ok(record(batch)))?
}

#[track_caller]
fn assert_both_refuse(outputs: &[Bundle], shader: &Shader, words: &[&str]) {
    assert_error(ComputeWriter::new(&baseline_gpu(), outputs, shader, &Default::default()), words);
    assert_error(FragmentWriter::new(&baseline_gpu(), outputs, shader), words);
}

fn both_writers(outputs: &[Bundle], shader: &Shader) -> [Box<dyn Writer<Storage>>; 2] {
    [
        Box::new(
            ComputeWriter::new(&baseline_gpu(), outputs, shader, &Default::default()).unwrap(),
        ),
        Box::new(FragmentWriter::new(&baseline_gpu(), outputs, shader).unwrap()),
    ]
}

#[test]
fn bad_definitions() {
    let gpu = baseline_gpu();
    let refused = |bundles: &[Bundle], words: &[&str]| {
        assert_error(Arrays::new(&gpu, "bad", bundles, 1, Plain), words);
        assert_both_refuse(bundles, &texels(""), words);
    };
    refused(&[], &["at least one bundle"]);
    refused(&[Bundle::new("bare")], &["bundle `bare`", "no channels"]);
    refused(&[words(), words()], &["bundle `words`", "twice"]);
    refused(&[words().channel("value", Format::Uint8)], &["two channels", "`value`"]);
    refused(&[bundle_of(Packing::Four, &[Format::Float32x2])], &["packing of 4", "8 components"]);
    for name in ["", "1st", "a.b", "é", "x() {} fn y", "mySLOT"] {
        refused(&[words().renamed(name)], &[&format!("{name:?}")]);
        let bundle = words().channel(name, Format::Uint32);
        let shader = Shader::new("idle", "fn main(thread: Thread) {}");
        assert_error(Kernel::new(&gpu, &shader.clone().slot("s", Reader::new(&bundle))), &["name"]);
        assert_error(Kernel::new(&gpu, &shader.slot("s", Store::new(&bundle))), &["name"]);
    }
}

#[test]
fn outputs_that_a_writer_cannot_write() {
    let (gpu, shader) = (baseline_gpu(), texels(""));
    let five = ["a", "b", "c", "d", "e"].map(|name| words().renamed(name));
    assert_both_refuse(&five, &shader, &["output channels", "is 5", "limit of 4"]);
    let mixed = [words(), bundle_of(Packing::Two, &[Format::Uint32])];
    assert_both_refuse(&mixed, &shader, &["mixed packings", "`words`", "`all`"]);
    let clash = [
        Bundle::new("a_b").channel("c", Format::Uint32),
        Bundle::new("a").channel("b_c", Format::Uint32),
    ];
    assert_both_refuse(&clash, &shader, &["a_b_c"]);

    let one = |format| [bundle_of(Packing::One, &[format])];
    let narrow = ["compute shaders cannot write", "r16uint", "`Uint16`"];
    assert_error(
        ComputeWriter::new(&gpu, &one(Format::Uint16), &shader, &Default::default()),
        &narrow,
    );
    let store = Shader::new("idle", "fn main(thread: Thread) {}");
    assert_error(Kernel::new(&gpu, &store.slot("s", Store::new(&one(Format::Uint16)[0]))), &narrow);
    let snorm = FragmentWriter::new(&gpu, &one(Format::Snorm8x4), &shader);
    assert_error(snorm, &["`Snorm8x4`", "snorm8 is not renderable"]);
    let wide = bundle_of(Packing::One, &[Format::Uint8, Format::Uint32x4, Format::Float32x4]);
    let words = ["is 36", "limit of 32", "max_color_attachment_bytes_per_sample"];
    assert_error(FragmentWriter::new(&gpu, &[wide], &shader), &words);
}

#[test]
fn bad_wgsl_is_blamed_on_its_own_line() {
    let typo =
        Shader::new("mine", "fn texels(index: u32) -> Texels {\n    return Texels(indx);\n}");
    assert_both_refuse(&[words()], &typo, &["mine:2:19", "indx"]);
    let missing = Shader::new("mine", "fn other() {}");
    assert_both_refuse(&[words()], &missing, &["fn texels(index: u32) -> Texels"]);
}

#[test]
fn write_ranges() {
    let keys = [Bundle::packed("words", Packing::Four).channel("value", Format::Uint32)];
    let column = Column::new("words.value", &[9_u32; 10]);
    let mut arrays =
        Arrays::from_columns(&baseline_gpu(), "keys", &keys, &[column], Storage).unwrap();
    for writer in both_writers(&keys, &texels("vec4u(index)")) {
        for (range, words) in [
            (WriteRange::new(8, 4), ["8..12", "the capacity of arrays `keys`"]),
            (WriteRange::new(4, u32::MAX), ["4..4294967299", "holds 10"]),
            (WriteRange::new(2, 4), ["2..6", "starts off a packing boundary"]),
            (WriteRange::new(4, 3), ["4..7", "ends off a packing boundary"]),
            (WriteRange::new(0, 4).first(u32::MAX - 2), ["4294967296", "32-bit"]),
        ] {
            let writes =
                [WriteRange::new(0, 4), range].map(|range| Write::new(&*writer, range, &[]));
            assert_error(attempt(|batch| arrays.write_many(batch, &writes)), &words);
        }
    }
    assert_eq!(values(&arrays), [9; 10]);
}

#[test]
fn arrays_that_do_not_fit_a_writer_or_a_slot() {
    let gpu = baseline_gpu();
    let floats = [Bundle::new("words").channel("value", Format::Float32)];
    let mut floats = Arrays::new(&gpu, "floats", &floats, 1, Storage).unwrap();
    let mut other = Arrays::new(&gpu, "other", &[words().renamed("other")], 1, Storage).unwrap();
    let mut foreign = words_from(&test_support::gpu(), &[1], Storage);
    let (mut good, one) = (words_from(&gpu, &[1], Storage), WriteRange::new(0, 1));
    let shader = texels("input_load_value(index)").slot("input", Reader::new(&words()));
    for writer in both_writers(&[words()], &shader) {
        for (bad, words) in [
            (&mut floats, ["`words.value` is Float32", "Uint32"]),
            (&mut other, ["no bundle `words`", "\"other\""]),
            (&mut foreign, ["arrays `words`", "another `Gpu`"]),
        ] {
            assert_error(attempt(|b| bad.write(b, &*writer, one, &[("input", &good)])), &words);
            assert_error(attempt(|b| good.write(b, &*writer, one, &[("input", bad)])), &words);
        }
        assert_error(
            attempt(|b| good.write(b, &*writer, one, &[])),
            &["`input` was given nothing"],
        );
    }
    assert_eq!((floats.count(), other.count()), (0, 0));

    let shader = Shader::new("scatter", "fn main(thread: Thread) { out_store_value(0u, 1u); }");
    let kernel = Kernel::new(&gpu, &shader.slot("out", Store::new(&words()))).unwrap();
    assert_error(kernel.run(1, &[("out", &good)]), &["slot `out`", "arrays.target(\"words\")"]);
}

#[test]
fn reading_what_is_being_written() {
    let gpu = baseline_gpu();
    let mut arrays = words_from(&gpu, &[1], Storage);
    let wgsl = "fn main(thread: Thread) { out_store_value(0u, input_load_value(0u) + 1u); }";
    let shader = Shader::new("in place", wgsl).slot("input", Reader::new(&words()));
    let kernel = Kernel::new(&gpu, &shader.slot("out", Store::new(&words()))).unwrap();
    let result = kernel.run(1, &[("input", &arrays), ("out", &arrays.target("words"))]);
    assert_error(result, &["`out` writes", "`input`", "swap"]);

    // A raw view gets past the borrow checker.
    let view = arrays.raw("words.value").unwrap().create_view(&Default::default());
    let shader = texels("textureLoad(raw, vec2u(), 0).x + 1u");
    for writer in
        both_writers(&[words()], &shader.slot("raw", Texture::new(wgpu::TextureSampleType::Uint)))
    {
        let write =
            |b: &mut Batch<'_>| arrays.write(b, &*writer, WriteRange::new(0, 1), &[("raw", &view)]);
        assert_error(attempt(write), &["write words.value", "writes", "swap"]);
    }
    assert_eq!(values(&arrays), [1]);
}

#[test]
fn uploads_reads_and_copies() {
    let gpu = baseline_gpu();
    let (mut arrays, source) =
        (words_from(&gpu, &[1, 2, 3], Plain), words_from(&gpu, &[7, 8], Plain));
    let mut upload =
        |column, at, data: &[u8]| attempt(|batch| arrays.upload(batch, column, at, data));
    assert_error(upload("words.value", 2, &[0; 8]), &["2..4", "capacity", "holds 3"]);
    assert_error(upload("words.value", u32::MAX, &[0; 8]), &["4294967295..4294967297"]);
    assert_error(upload("words.value", 0, &[0; 5]), &["5 bytes", "4-byte Uint32"]);
    assert_error(upload("value", 0, &[]), &["`bundle.channel`"]);
    assert_error(upload("words.valeu", 0, &[]), &["no channel `valeu`", "\"value\""]);

    assert_error(arrays.read::<u32>("words.value", 1..4).block_on(), &["1..4", "capacity"]);
    assert_error(arrays.read::<u32>("words.value", 4..).block_on(), &["4..3", "count"]);
    assert_error(arrays.read::<u64>("words.value", ..2).block_on(), &["8-byte values"]);
    assert_error(arrays.read::<()>("words.value", ..).block_on(), &["0-byte values"]);
    assert_error(arrays.set_count(4), &["count of arrays `words` is 4", "capacity"]);

    assert_error(attempt(|batch| arrays.copy_from(batch, 2, &source, ..)), &["2..4", "holds 3"]);
    assert_error(attempt(|batch| arrays.copy_from(batch, 0, &source, ..3)), &["0..3", "holds 2"]);
    let mut other = Arrays::new(&gpu, "other", &[words().renamed("other")], 3, Plain).unwrap();
    assert_error(attempt(|batch| arrays.copy_from(batch, 0, &other, ..1)), &["share no bundle"]);
    assert_error(arrays.swap(&mut other), &["arrays `other`", "different bundles"]);
    assert_eq!(values(&arrays), [1, 2, 3]);
    let swapped = arrays.into_dynamic().swap(&mut words_from(&gpu, &[], true));
    assert_error(swapped, &["only one of the two has storage"]);
}

#[test]
fn columns_of_cpu_data() {
    let bundles = [words().channel("flag", Format::Uint8)];
    let build = |columns: &[Column<'_>]| {
        Arrays::from_columns(&baseline_gpu(), "data", &bundles, columns, Plain)
    };
    let value = Column::new("words.value", &[1_u32, 2]);
    assert_error(build(&[value, Column::new("words.flag", &[1_u8])]), &["`words.flag` has 1", "2"]);
    assert_error(build(&[value, value]), &["`words.value` is given twice"]);
    assert_eq!(build(&[value]).unwrap().read::<u8>("words.flag", ..).block_on().unwrap(), [0, 0]);
    assert_eq!(values(&build(&[]).unwrap()), []);
}

#[test]
fn literals_of_the_wrong_type_do_not_pass_for_more_elements() {
    let gpu = baseline_gpu();
    let bundles = [bundle_of(Packing::One, &[Format::Uint8, Format::Float32, Format::Float32x4])];
    let build = |column| Arrays::from_columns(&gpu, "data", &bundles, &[column], Plain);
    assert_error(build(Column::new("all.Uint8", &[3, 200])), &["1-byte Uint8", "`i32`"]);
    assert_error(build(Column::new("all.Float32", &[1.0, 2.0])), &["4-byte Float32", "`f64`"]);

    let mut arrays = build(Column::new("all.Float32x4", &[1.0_f32; 8])).unwrap();
    assert_error(attempt(|batch| arrays.upload(batch, "all.Float32x4", 0, &[2.0; 4])), &["`f64`"]);
    assert_error(arrays.read::<f64>("all.Float32x4", ..).block_on(), &["`f64`"]);
    assert_eq!(arrays.read("all.Float32x4", ..).block_on(), Ok(vec![[1.0_f32; 4]; 2]));
}
