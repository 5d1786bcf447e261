//! The CUDA, Slang and OpenCL rows, which run as programs on meshes saved in folders.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use resident_benches::peer::{build_cuda, has_toolchain, run};

const CUDA: &str = include_str!("../../peers/gather.cu");

/// Prepares a peer in a folder and returns its command, or says that its toolchain is missing.
type Build = fn(&Path) -> Result<Option<Command>>;

pub(crate) const PEERS: [(&str, Build); 3] = [("cuda", cuda), ("opencl", opencl), ("slang", slang)];

fn cuda(folder: &Path) -> Result<Option<Command>> {
    has_toolchain("cuda", "nvcc").then(|| build_cuda(folder, "gather", CUDA, &[])).transpose()
}

fn slang(folder: &Path) -> Result<Option<Command>> {
    if !has_toolchain("slang", "slangc") || !has_toolchain("slang", "nvcc") {
        return Ok(None);
    }
    fs::write(folder.join("gather.slang"), include_str!("../../peers/gather.slang"))?;
    let arguments =
        ["gather.slang", "-target", "cuda", "-entry", "gather", "-o", "gather_slang.cu"];
    run(Command::new("slangc").args(arguments).current_dir(folder))?;
    build_cuda(folder, "slang_host", CUDA, &["-DSLANG"]).map(Some)
}

fn opencl(folder: &Path) -> Result<Option<Command>> {
    if !has_toolchain("opencl", "python3") {
        return Ok(None);
    }
    let (host, kernel) = (folder.join("gather_opencl.py"), folder.join("gather.cl"));
    fs::write(&host, include_str!("../../peers/gather_opencl.py"))?;
    fs::write(&kernel, include_str!("../../peers/gather.cl"))?;
    let mut command = Command::new("python3");
    command.args([host, kernel]);
    Ok(Some(command))
}

/// Reads and removes an array that a peer left, so that the next peer cannot pass with it.
pub(crate) fn take_floats(path: &Path) -> Result<Vec<f32>> {
    let floats = bytemuck::pod_collect_to_vec(&fs::read(path)?);
    fs::remove_file(path)?;
    Ok(floats)
}
