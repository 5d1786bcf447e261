//! Peers in other languages. Their sources are embedded in the benchmark and built where it runs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::Record;

/// Whether `program` can be run. If not, says aloud that `peer` is skipped.
pub fn has_toolchain(peer: &str, program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        println!("skipped {peer}: `{program}` is not on the PATH");
    }
    found
}

/// Compiles one CUDA source for this machine's GPU, and returns the command that runs it.
///
/// # Errors
///
/// If the source cannot be written to `folder`, or `nvcc` is missing or fails.
pub fn build_cuda(folder: &Path, name: &str, source: &str, flags: &[&str]) -> Result<Command> {
    let (file, program) = (folder.join(format!("{name}.cu")), folder.join(name));
    std::fs::write(&file, source)?;
    let mut nvcc = Command::new("nvcc");
    nvcc.args(["-O3", "-std=c++17", "-arch=native", "-o"]).args([&program, &file]).args(flags);
    run(&mut nvcc)?;
    Ok(Command::new(program))
}

/// Runs a peer that prints one [`Record`] a line, as JSON. Its other lines are passed on.
///
/// # Errors
///
/// As [`run`], and if a line that starts with `{` is not a record.
pub fn records(command: &mut Command) -> Result<Vec<Record>> {
    let output = run(command)?;
    let (records, remarks): (Vec<_>, Vec<_>) =
        output.lines().partition(|line| line.starts_with('{'));
    remarks.iter().for_each(|remark| println!("{remark}"));
    records
        .iter()
        .map(|line| serde_json::from_str(line).with_context(|| line.to_string()))
        .collect()
}

/// Runs `command` and returns its standard output.
///
/// # Errors
///
/// If it cannot start or exits with a failure. The error then includes its standard error.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("running {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
