//! The command line. Each command reads its input first and opens the GPU afterwards, so that a bad
//! file costs one line of error and nothing else.

mod cloth;
mod info;
mod normals;
mod splats;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use gpu_core::{Gpu, GpuOptions, wgpu};
use indicatif::{ProgressBar, ProgressStyle};

/// Cloth, mesh normals and Gaussian splats that stay on the GPU from compute to draw.
#[derive(Parser)]
#[command(name = "resident", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    device: Device,
}

#[derive(Subcommand)]
enum Command {
    /// Show the adapter, its features and limits, and the code paths chosen.
    Info,
    /// Hang a curtain in the wind, or hang or drop a mesh, and show it or write it.
    Cloth(cloth::Args),
    /// Compute the normals of a mesh, and show it or write it with them.
    Normals(normals::Args),
    /// Show Gaussian splat files, render them to pictures, or convert them to PLY.
    Splats(splats::Args),
}

/// The flags that choose a device, which every command takes.
#[derive(clap::Args)]
struct Device {
    /// Use the adapter whose name contains this text, instead of the fastest.
    #[arg(long, global = true, value_name = "NAME")]
    adapter: Option<String>,
    /// Keep to WebGPU's default limits and no features, as a browser does.
    #[arg(long, global = true)]
    baseline: bool,
}

impl Device {
    /// Opens the device and names its adapter on standard error.
    async fn open(&self) -> Result<Gpu> {
        let mut options = GpuOptions::default().baseline(self.baseline);
        if let Some(name) = &self.adapter {
            options = options.adapter(name);
        }
        let gpu = Gpu::request(&options).await?;
        announce(gpu.info());
        Ok(gpu)
    }
}

fn announce(adapter: &wgpu::AdapterInfo) {
    eprintln!("adapter: {} ({})", adapter.name, adapter.backend);
    if adapter.device_type == wgpu::DeviceType::Cpu {
        eprintln!("warning: this is a software adapter, far slower than any GPU");
    }
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn main() -> ExitCode {
    let Cli { command, device } = Cli::parse();
    let result = match command {
        Some(Command::Info) => info::run(&device).await,
        Some(Command::Cloth(args)) => cloth::run(args, &device).await,
        None => cloth::run(cloth::Args::default(), &device).await,
        Some(Command::Normals(args)) => normals::run(args, &device).await,
        Some(Command::Splats(args)) => splats::run(args, &device).await,
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", format!("{error:#}").replace(['\n', '\r'], " "));
            ExitCode::FAILURE
        }
    }
}

/// Where a command without `--out` puts its picture when no window opens. Says so.
fn fallback_picture(name: &str) -> PathBuf {
    eprintln!("there is no display to open a window on, so the picture goes to {name}");
    name.into()
}

/// A bar on standard error, hidden where that is not a terminal.
fn progress_bar(what: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    ProgressBar::new(steps)
        .with_message(what)
        .with_style(style.expect("the template is valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}
