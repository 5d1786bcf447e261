//! DirectX 12's compilers: FXC, which wgpu uses unless DXC is shipped with the program, and DXC.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use naga::back::hlsl::{self, ShaderModel};

use crate::queue::{self, Verdict};
use crate::shaders::{self, Shader};
use crate::tool;

/// The CPU time that FXC may take over a shader, on a machine that compiles the yardstick in
/// [`YARDSTICK_TIME`] or less. A slower machine gets more in proportion.
const FXC_LIMIT: Duration = Duration::from_secs(5);
const YARDSTICK_TIME: Duration = Duration::from_millis(450);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Fxc,
    Dxc,
}

/// One entry point, as wgpu would hand it to the compiler.
#[derive(Hash)]
struct Source {
    profile: String,
    entry_point: String,
    hlsl: String,
}

fn translate(shader: &Shader, kind: Kind) -> Vec<Source> {
    let options = hlsl::Options {
        shader_model: if kind == Kind::Fxc { ShaderModel::V5_1 } else { ShaderModel::V6_0 },
        zero_initialize_workgroup_memory: shader.zeroes_workgroup_memory(),
        // Where `num_workgroups` and the first instance come from.
        special_constants_binding: Some(hlsl::BindTarget { space: 8, ..Default::default() }),
        ..Default::default()
    };
    let source = |entry: &naga::EntryPoint| {
        let (module, info) = naga::back::pipeline_constants::process_overrides(
            &shader.module,
            &shader.info,
            Some((entry.stage, &entry.name)),
            &Default::default(),
        )
        .unwrap();
        let only = hlsl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())) };
        let mut hlsl = String::new();
        let mut written = hlsl::Writer::new(&mut hlsl, &options, &only)
            .write(&module, &info, None)
            .unwrap_or_else(|error| panic!("{} does not translate to HLSL: {error}", shader.name));
        let stage = hlsl::shader_stage_to_hlsl_str(entry.stage);
        let profile = format!("{stage}_{}", options.shader_model.to_str());
        Source { profile, entry_point: written.entry_point_names.remove(0).unwrap(), hlsl }
    };
    shader.module.entry_points.iter().map(source).collect()
}

/// A running `direct3d.exe`, whose source describes the requests and answers.
struct Compiler {
    kind: Kind,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Compiler {
    fn start(kind: Kind) -> Self {
        let mut process = Command::new("wine")
            .arg(tool("direct3d.exe"))
            .arg(format!("{kind:?}").to_lowercase())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Wine is installed");
        Self { kind, answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// The time in the verdict is CPU time.
    fn compile(&mut self, source: &Source) -> Verdict {
        let Source { profile, entry_point, hlsl } = source;
        let requests = self.process.stdin.as_mut().unwrap();
        write!(requests, "{profile} {entry_point} {}\n{hlsl}", hlsl.len()).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let Some((milliseconds, bytes)) = line.trim().split_once(' ') else {
            *self = Self::start(self.kind);
            return Err("the compiler crashed, or was stopped after 30 s of CPU time".to_owned());
        };
        let mut message = vec![0; bytes.parse().unwrap()];
        self.answers.read_exact(&mut message).unwrap();
        if message.is_empty() {
            return Ok(Duration::from_millis(milliseconds.parse().unwrap()));
        }
        let message = String::from_utf8_lossy(&message);
        let errors: Vec<_> = message.lines().filter(|line| !line.contains(": warning ")).collect();
        Err(errors.join("\n"))
    }

    /// As `compile`, but over `limit` is an error. Even CPU time varies with the machine and its
    /// load, so a shader that is over gets a second try, beside the yardstick.
    fn compile_within(&mut self, source: &Source, limit: Duration) -> Verdict {
        let first = self.compile(source)?;
        if first <= limit {
            return Ok(first);
        }
        let slowness = self.compile(&yardstick())?.div_duration_f64(YARDSTICK_TIME).max(1.0);
        let mut time = first.div_f64(slowness);
        if time > limit && time < 2 * limit {
            time = time.min(self.compile(source)?.div_f64(slowness));
        }
        if time > limit {
            return Err(format!(
                "it takes {time:.1?}, past the limit of {limit:?} \
                 (times divided by {slowness:.2} for this machine)"
            ));
        }
        Ok(time)
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

/// A fixed piece of work for FXC, by which machines are compared.
fn yardstick() -> Source {
    let step = |i| format!("if (x & {i}u) {{ x = x * 3u + data.Load(x & 1020u); }}\n");
    let steps: String = (1..=400).map(step).collect();
    let hlsl = format!(
        "RWByteAddressBuffer data : register(u0);
        [numthreads(64, 1, 1)] void main(uint x : SV_GroupIndex) {{\n{steps} data.Store(x, x); }}"
    );
    Source { profile: "cs_5_1".to_owned(), entry_point: "main".to_owned(), hlsl }
}

fn compile_all(kind: Kind, limit: Duration) {
    // wgpu offers subgroups only with DXC.
    let shaders = shaders::all().iter().filter(|s| kind == Kind::Dxc || s.is_for_any_device());
    let jobs = shaders.flat_map(|shader| {
        translate(shader, kind).into_iter().map(move |source| (shader, (source, limit)))
    });
    queue::compile_all(jobs, || {
        let mut compiler = Compiler::start(kind);
        move |shader: &Shader, (source, limit): &(Source, Duration)| {
            compiler.compile_within(source, *limit).inspect_err(|_| {
                let path = tool("refused").join(format!("{}.{}.hlsl", shader.name, source.profile));
                std::fs::write(path, &source.hlsl).unwrap();
            })
        }
    });
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn fxc_compiles_every_shader_in_five_seconds() {
    compile_all(Kind::Fxc, FXC_LIMIT);
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn dxc_compiles_every_shader() {
    compile_all(Kind::Dxc, Duration::MAX);
}

fn errors_in(shader: &Shader, kind: Kind) -> String {
    Compiler::start(kind).compile(&translate(shader, kind)[0]).unwrap_err()
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn fxc_refuses_a_planted_barrier_after_a_varying_return() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> words: array<u32, 64>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) index: u32) {
            if data[index] == 0u { return; }
            words[index] = data[index];
            workgroupBarrier();
            data[index] = words[63u - index];
        }";
    let errors = errors_in(&Shader::new("planted", wgsl), Kind::Fxc);
    assert!(errors.contains("thread sync operation"), "{errors}");
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn fxc_refuses_a_planted_shader_that_is_over_the_time_limit() {
    let mut fxc = Compiler::start(Kind::Fxc);
    println!("the yardstick takes {:?}", fxc.compile(&yardstick()).unwrap());
    let errors = fxc.compile_within(&yardstick(), YARDSTICK_TIME / 50).unwrap_err();
    assert!(errors.contains("past the limit"), "{errors}");
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn dxc_refuses_a_planted_excess_of_workgroup_memory() {
    let errors = errors_in(&shaders::with_too_much_workgroup_memory(), Kind::Dxc);
    assert!(errors.contains("Shared Memory"), "{errors}");
}
