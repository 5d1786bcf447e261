//! Tint, Chromium's compiler, with subgroups. naga does not check that barriers are uniform.

use std::process::{Command, Stdio};

use crate::shaders::{self, Shader, assert_none};
use crate::tool;

/// Each shader's errors, or an empty string.
fn compile(shaders: &[Shader]) -> Vec<String> {
    let with_directive = |shader: &Shader| {
        // Tint requires it and naga refuses it. On the same line, it leaves line numbers alone.
        let directive = if shader.uses_subgroups() { "enable subgroups; " } else { "" };
        format!("{directive}{}", shader.wgsl)
    };
    let mut node = Command::new("node")
        .arg(tool("tint.mjs"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node.js is installed");
    let texts: Vec<_> = shaders.iter().map(with_directive).collect();
    serde_json::to_writer(std::io::BufWriter::new(node.stdin.take().unwrap()), &texts).unwrap();
    let output = node.wait_with_output().unwrap();
    let errors: Vec<String> = serde_json::from_slice(&output.stdout).expect("Tint answers");
    assert_eq!(errors.len(), shaders.len());
    errors
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn tint_compiles_every_shader() {
    let names = shaders::all().iter().map(|shader| shader.name.as_str());
    assert_none(names.zip(compile(shaders::all())).filter(|(_, errors)| !errors.is_empty()));
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn tint_refuses_a_planted_barrier_under_a_branch_on_the_lane() {
    let wgsl = "@compute @workgroup_size(64)
        fn main(@builtin(subgroup_size) lanes: u32, @builtin(subgroup_invocation_id) lane: u32) {
            if lane + 1u == lanes { workgroupBarrier(); }
        }";
    let errors = compile(&[Shader::new("planted", wgsl)]).concat();
    assert!(errors.contains("uniform control flow"), "{errors}");
}
