//! Rendering a series of pictures to disk. While the GPU renders one, the CPU's other threads read
//! back and encode those before it.

use std::path::PathBuf;

use anyhow::Result;
use gpu_core::wgpu::TextureView;
use gpu_core::{Batch, Gpu, Readback};
use splats::{Camera, TileUsage};
use tokio::runtime::Handle;
use tokio::task::JoinSet;

use super::destination::Destination;
use super::develop;
use crate::cli::progress_bar;
use crate::scenes::splats::{Painter, Picture, World};

/// The most pixels between the GPU and the disk: 32 pictures of 1080p, or 8 of 4K.
const PIXELS_IN_FLIGHT: u64 = 1 << 26;

#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub(super) number: usize,
    pub(super) camera: Camera,
}

pub(super) struct Film {
    pub(super) gpu: Gpu,
    pub(super) world: World,
    pub(super) painter: Painter,
    pub(super) depth_scale: f32,
    /// Whether a stream has been short of room.
    pub(super) was_full: bool,
}

enum Outcome {
    /// With this many depths too great for 16 bits.
    Written(usize),
    /// The tile lists overflowed, so nothing was written.
    Incomplete(Shot),
}

impl Film {
    /// Writes every shot, and returns how many depths were too great for 16 bits.
    pub(super) async fn shoot(
        mut self,
        shots: &[Shot],
        destination: &Destination,
    ) -> Result<usize> {
        let mut tasks = JoinSet::new();
        let result = self.feed(&mut tasks, shots, destination).await;
        // After a failure, no thread may still be writing when its folder is removed.
        tasks.shutdown().await;
        result
    }

    async fn feed(
        &mut self,
        tasks: &mut JoinSet<Result<Outcome>>,
        shots: &[Shot],
        destination: &Destination,
    ) -> Result<usize> {
        let (bar, in_flight) = (progress_bar("rendering", shots.len() as u64), in_flight(shots));
        let (mut waiting, mut clipped) = (shots.iter(), 0);
        loop {
            while tasks.len() < in_flight
                && let Some(&shot) = waiting.next()
            {
                self.load_for(&shot.camera).await?;
                let exposure = self.gpu.clone().submit(|batch| {
                    let picture = self.painter.paint(batch, &shot.camera, &self.world)?;
                    self.expose(batch, shot, &picture, destination)
                })?;
                tasks.spawn_blocking(|| Handle::current().block_on(exposure.save()));
            }
            let Some(outcome) = tasks.join_next().await else { return Ok(clipped) };
            match outcome?? {
                Outcome::Written(count) => {
                    clipped += count;
                    bar.inc(1);
                }
                Outcome::Incomplete(shot) => {
                    self.load_for(&shot.camera).await?;
                    let picture = self.painter.paint_complete(&shot.camera, &self.world).await?;
                    let exposure =
                        self.gpu.submit(|batch| self.expose(batch, shot, &picture, destination))?;
                    tasks.spawn_blocking(|| Handle::current().block_on(exposure.save()));
                }
            }
        }
    }

    /// Waits until the streams hold what `camera` needs, and warns of what they cannot.
    async fn load_for(&mut self, camera: &Camera) -> Result<()> {
        if self.world.streams().next().is_none() {
            return Ok(());
        }
        // The update takes away what the last picture wanted.
        self.gpu.clone().submit(|batch| {
            self.world.streams().try_for_each(|stream| stream.update(batch))?;
            self.painter.paint(batch, camera, &self.world)
        })?;
        for stream in self.world.streams() {
            stream.finish_loading().await?;
            for error in stream.take_errors() {
                eprintln!("warning: {error}; coarser splats stand in");
            }
            if stream.is_full() && !std::mem::replace(&mut self.was_full, true) {
                eprintln!("warning: the pool is too small for the budget's detail; raise --pool");
            }
        }
        Ok(())
    }

    /// Records reading the picture that was painted last.
    fn expose(
        &self,
        batch: &mut Batch<'_>,
        shot: Shot,
        picture: &Picture,
        destination: &Destination,
    ) -> gpu_core::Result<Exposure> {
        let depth = picture.depth.as_ref().map(|view| read(batch, view)).transpose()?;
        let depth_path = destination.depth.as_ref().map(|target| target.staged_path(shot.number));
        Ok(Exposure {
            shot,
            usage: self.painter.record_usage(batch)?,
            color: (read(batch, &picture.color)?, destination.color.staged_path(shot.number)),
            transparent: self.painter.style().background.w < 1.0,
            depth: depth.zip(depth_path),
            depth_scale: self.depth_scale,
        })
    }
}

/// One picture for each thread and two for the GPU, as far as memory allows.
fn in_flight(shots: &[Shot]) -> usize {
    let pixels = shots.iter().map(|shot| shot.camera.size().map(u64::from).iter().product());
    let fitting = PIXELS_IN_FLIGHT / pixels.max().unwrap_or(1u64).max(1);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    usize::try_from(fitting).unwrap_or(usize::MAX).clamp(1, threads + 2)
}

fn read<T: bytemuck::Pod>(
    batch: &mut Batch<'_>,
    view: &TextureView,
) -> gpu_core::Result<Readback<Vec<T>>> {
    batch.record_read_texture(view.texture().as_image_copy(), view.texture().size())
}

/// A picture on its way from the GPU.
struct Exposure {
    shot: Shot,
    usage: Option<Readback<TileUsage>>,
    color: (Readback<Vec<u32>>, PathBuf),
    transparent: bool,
    depth: Option<(Readback<Vec<f32>>, PathBuf)>,
    depth_scale: f32,
}

impl Exposure {
    async fn save(self) -> Result<Outcome> {
        if let Some(usage) = self.usage
            && usage.wait().await?.overflowed()
        {
            return Ok(Outcome::Incomplete(self.shot));
        }
        let (size, (pixels, path)) = (self.shot.camera.size(), self.color);
        develop::color(&path, size, pixels.wait().await?, self.transparent)?;
        let Some((depths, path)) = self.depth else { return Ok(Outcome::Written(0)) };
        develop::depth(&path, size, &depths.wait().await?, self.depth_scale).map(Outcome::Written)
    }
}
