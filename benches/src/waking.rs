//! Bringing a GPU up to speed before anything is timed.

use std::time::{Duration, Instant};

use anyhow::Result;
use gpu_core::{Batch, Gpu};
use pollster::block_on;

/// An NVIDIA card that has idled runs Vulkan work several times slower until it has been busy again
/// for about this long. CUDA and OpenCL show no such lag.
const WAKING: Duration = Duration::from_millis(1500);

/// Keeps `gpu` busy with `work` until it runs at full speed.
///
/// # Errors
///
/// If `work` fails.
pub fn wake(gpu: &Gpu, mut work: impl FnMut(&mut Batch<'_>) -> gpu_core::Result<()>) -> Result<()> {
    // The next runs are recorded while the last ones are under way, so that the GPU never waits.
    let mut submit =
        || gpu.submit(|batch| (0..8).try_for_each(|_| work(batch)).map(|()| batch.submission()));
    let mut running = submit()?;
    // Only now, since the first run may compile kernels.
    let start = Instant::now();
    while start.elapsed() < WAKING {
        block_on(std::mem::replace(&mut running, submit()?).wait())?;
    }
    Ok(block_on(running.wait())?)
}
