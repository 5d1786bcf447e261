//! The command line. Each command reads its input first and opens the GPU afterwards, so that a bad
//! file costs one line of error and nothing else.

mod check;
mod cloth;
mod info;
mod interrupt;
mod mesh_output;
mod normals;
mod splats;
mod staging;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use gpu_core::{Gpu, GpuOptions, RenderTarget, wgpu};
use indicatif::{ProgressBar, ProgressStyle};

use crate::leftovers;
use crate::viewer::{self, views::View};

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
    /// Run every crate's kernels against known answers, and print a table for a bug report.
    Check,
    /// Hang a curtain in the wind, hang or drop meshes, or dress a body, and show it or write it.
    Cloth(cloth::Args),
    /// Compute the normals of a mesh, and show it or write it with them.
    Normals(normals::Args),
    /// Show Gaussian splat files, render them to pictures, or edit and convert them.
    Splats(Box<splats::Args>),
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
    /// Opens the device, names its adapter on standard error, and turns subgroups off if they fail
    /// a self-test.
    async fn open(&self) -> Result<Gpu> {
        let gpu = self.open_untested().await?;
        verify_subgroups(&gpu).await;
        Ok(gpu)
    }

    async fn open_untested(&self) -> Result<Gpu> {
        let mut options = GpuOptions::default().baseline(self.baseline);
        if let Some(name) = &self.adapter {
            options = options.adapter(name);
        }
        let gpu = Gpu::request(&options).await?;
        announce(gpu.info());
        Ok(gpu)
    }

    /// Returns `out` if there is one. Otherwise it shows `view` in a window, and returns `None`
    /// once the user closes it, or `fallback` if no window can open.
    fn file_or_window<V: View + 'static>(
        &self,
        out: Option<&Path>,
        fallback: &str,
        view: impl Fn(&Gpu, RenderTarget) -> Result<V>,
    ) -> Result<Option<PathBuf>> {
        if let Some(out) = out {
            return Ok(Some(out.to_owned()));
        }
        let first = |gpu: &Gpu, target| -> Result<Box<dyn View>> {
            announce(gpu.info());
            pollster::block_on(verify_subgroups(gpu));
            Ok(Box::new(view(gpu, target)?))
        };
        match viewer::window::open(self.adapter.as_deref(), self.baseline, &first) {
            Ok(shown) => shown.map(|()| None),
            Err(reason) => {
                eprintln!("no window opened ({reason}), so the picture goes to {fallback}");
                Ok(Some(fallback.into()))
            }
        }
    }
}

fn announce(adapter: &wgpu::AdapterInfo) {
    eprintln!("adapter: {} ({})", adapter.name, adapter.backend);
    if adapter.device_type == wgpu::DeviceType::Cpu {
        eprintln!("warning: this is a software adapter, far slower than any GPU");
    }
}

async fn verify_subgroups(gpu: &Gpu) {
    if let Some(warning) = check::subgroup_warning(gpu).await {
        eprintln!("warning: {warning}");
    }
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn main() -> ExitCode {
    let result = run(Cli::parse()).await;
    // A signal's clean-up can make `run` fail by removing its folder. The handler then holds this
    // lock until it exits, so the user sees the interruption and not that error.
    let _guard = leftovers::lock();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", format!("{error:#}").replace(['\n', '\r'], " "));
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { command, device }: Cli) -> Result<()> {
    interrupt::watch()?;
    match command {
        Some(Command::Info) => info::run(&device).await,
        Some(Command::Check) => check::run(&device).await,
        Some(Command::Cloth(args)) => cloth::run(args, &device).await,
        None => cloth::run(cloth::Args::default(), &device).await,
        Some(Command::Normals(args)) => normals::run(args, &device).await,
        Some(Command::Splats(args)) => splats::run(*args, &device).await,
    }
}

/// A bar on standard error, hidden where that is not a terminal.
fn progress_bar(what: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    ProgressBar::new(steps)
        .with_message(what)
        .with_style(style.expect("the template is valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}
