use gpu_core::{Error, Kernel, Shader};
use test_support::{assert_error, baseline_gpu};

use crate::{contents, words};

const EMPTY: &str = "fn main(thread: Thread) {}";

fn build(shader: &Shader) -> gpu_core::Result<Kernel> {
    Kernel::new(&baseline_gpu(), shader)
}

#[track_caller]
fn place(shader: Shader) -> (String, usize) {
    match build(&shader.write::<u32>("out")) {
        Err(Error::Wgsl { label, line, .. }) => (label, line),
        other => panic!("expected a WGSL error, got {other:?}"),
    }
}

#[test]
fn habits_from_plain_wgsl_get_advice() {
    let wgsl = "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {}";
    assert_error(build(&Shader::new("mine", wgsl)), &["leave out `@compute`"]);
    let store = Shader::new("mine", "fn main(thread: Thread) { input[0] = 1u; }");
    assert_error(build(&store.read::<u32>("input")), &["declare it with `write`"]);
}

#[test]
fn errors_carry_the_users_own_lines() {
    for (wgsl, line) in [
        ("fn main(thread: Thread) {\n  out[0] = 1u\n  out[1] = 2u;\n}", 3),
        ("// é\r\nfn main(thread: Thread) {\r\n\r\n  out[0] = missing;\r\n}", 4),
        ("fn main(thread: Thread) {\n  let x = 1.5f;\n  out[0] = thread.index + x;\n}", 3),
        (
            "fn main(thread: Thread) {\n  @unroll for (var i = 0u; i < 9u; i++) {\n out[i] = 1u;\n }\n  oops();\n}",
            5,
        ),
        (
            "fn main(thread: Thread) {\n  @unroll for (var i = 0u; i < 9u; i++) {\n out[i] = oops;\n }\n}",
            3,
        ),
        ("fn main(thread: Thread) {}\nstruct Thread { x: u32 }", 2),
        ("fn main(thread: Thread) {\n  out[0] = 1u;\n", 2),
        ("\nfn main(thread: Thread {\n}", 2),
    ] {
        assert_eq!(place(Shader::new("mine", wgsl)), ("mine".to_owned(), line), "{wgsl}");
    }
    let library = Shader::new("library", "fn main(thread: Thread) { out[0] = key(); }");
    let user = Shader::new("user", "fn key() -> u32 {\n  return nothing;\n}");
    assert_eq!(place(library.include(&user)), ("user".to_owned(), 2));
}

#[test]
fn a_fault_in_generated_text_names_no_line() {
    assert_error(build(&Shader::new("mine", EMPTY).read::<u32>("target")), &["mine: ", "reserved"]);
}

#[test]
fn unrolled_loops_run_as_written() {
    let wgsl = "diagnostic(off, derivative_uniformity);
    const HALF = (N + 2u) / 2u - 1u;
    fn main(thread: Thread) {
        var at = 0u;
        /* @unroll /* nested */ for */ // @unroll
        @unroll for (var i = 1u; i < HALF + 1u; i++) {
            @unroll for (var j = 0; j < i * 2u; j += STEP) {
                loop { break; }
                switch j { default: { break; } }
                out[at] = i * 10u + j; // }
                at++;
            }
        }
        @unroll for (var i = 0u; i < 0u; i++) { out[0] = 99u; }
        out[at] = u32(f32(SHIFT) * SCALE) * u32(ON);
    }";
    let shader = Shader::new("unroll", wgsl)
        .workgroup_size([1])
        .constant("N", 6_u32)
        .constant("STEP", 2_u32)
        .constant("SHIFT", -4)
        .constant("SCALE", -2.0)
        .constant("ON", true);
    let out = words(&baseline_gpu(), &[0; 7]);
    build(&shader.write::<u32>("out")).unwrap().run(1, &[("out", &out)]).unwrap();
    assert_eq!(contents(&out), [10, 20, 22, 30, 32, 34, 8]);
}

#[test]
fn loops_that_cannot_be_unrolled_are_refused() {
    for (body, words) in [
        ("@unroll for (var i = 0u; i < 4u; i++) { if i == 1u { break; } }", "`break`"),
        (
            "@unroll for (var i = 0u; i < 4u; i++) { switch i { default: { continue; } } }",
            "`continue`",
        ),
        ("@unroll for (var i = 0u; i < thread.count; i++) {}", "bounds"),
        ("@unroll for (var i = 0u; i < CYCLE; i++) {}", "bounds"),
        ("@unroll for (var i = 0u; i < 4u; i += 0u) {}", "positive"),
        ("@unroll for (var i = 0u; i < 4000000000u; i++) {}", "4 MiB"),
        ("@unroll for (var i = 4u; i > 0u; i--) {}", "takes `for"),
        ("@unroll while true {}", "takes `for"),
    ] {
        let wgsl = format!("const CYCLE = CYCLE;\nfn main(thread: Thread) {{ {body} }}");
        assert_error(build(&Shader::new("bad", wgsl)), &["bad:2:", words]);
    }
}

#[test]
fn names_stay_names_and_labels_stay_out_of_the_text() {
    assert_error(build(&Shader::new("k", EMPTY).read::<u32>("a: u32; //")), &["ASCII letter"]);
    assert_error(build(&Shader::new("k", EMPTY).constant("A = 1; const B", 1)), &["ASCII letter"]);
    assert_error(build(&Shader::new("k", EMPTY).read::<u32>("loop")), &["`loop`"]);
    assert_error(
        build(&Shader::new("k", EMPTY).read::<u32>("a").param::<u32>("a")),
        &["two slots", "`a`"],
    );
    assert_eq!(build(&Shader::new("*/ }\n@", EMPTY)).unwrap().label(), "*/ }\n@");
    assert_error(build(&Shader::new("k", "fn other() {}")), &["fn main(thread: Thread)"]);
}

#[test]
fn device_limits_are_named() {
    let memory = |words| {
        let wgsl = format!(
            "var<workgroup> sh: array<u32, {words}>; fn main(thread: Thread) {{ sh[0] = 1u; }}"
        );
        build(&Shader::new("memory", wgsl))
    };
    assert!(memory(4096).is_ok());
    assert_error(memory(4097), &["16400", "max_compute_workgroup_storage_size"]);
    let empty = || Shader::new("k", EMPTY);
    assert_error(
        build(&empty().workgroup_size([32, 16])),
        &["512", "max_compute_invocations_per_workgroup"],
    );
    assert_error(build(&empty().workgroup_size([0])), &["at least 1"]);
    assert_error(build(&empty().subgroups()), &["SUBGROUP"]);
    assert_error(build(&empty().param::<[[f32; 4]; 256]>("big")), &["`big`", "4080"]);
    let nine = (0..9).fold(empty(), |shader, i| shader.read::<u32>(&format!("b{i}")));
    assert_error(build(&nine), &["9", "max_storage_buffers_per_shader_stage"]);
}
