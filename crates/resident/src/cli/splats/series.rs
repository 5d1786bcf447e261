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
use super::png;
use crate::cli::progress_bar;
use crate::scenes::splats::{Painter, Picture, World};

/// The most pixels that are rendered but not yet saved: 32 pictures of 1080p, or 8 of 4K.
const PIXELS_IN_FLIGHT: u64 = 1 << 26;

/// One picture to render, and the number in its file's name.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) number: usize,
    pub(super) camera: Camera,
}

pub(super) struct SeriesRenderer {
    pub(super) gpu: Gpu,
    pub(super) world: World,
    pub(super) painter: Painter,
    pub(super) depth_scale: f32,
    /// Whether the user has been warned that a stream's pool is too small.
    pub(super) warned_of_pool: bool,
}

enum Outcome {
    /// The picture was saved. This many of its depths were too great for 16 bits.
    Written(usize),
    /// The tile lists overflowed, so nothing was written.
    Incomplete(Frame),
}

impl SeriesRenderer {
    /// Renders and saves `frames`, and returns how many depths were too great for 16 bits.
    pub(super) async fn render_all(
        mut self,
        frames: &[Frame],
        destination: &Destination,
    ) -> Result<usize> {
        let mut tasks = JoinSet::new();
        let result = self.run_pipeline(&mut tasks, frames, destination).await;
        // After a failure, no thread may still be writing when its folder is removed.
        tasks.shutdown().await;
        result
    }

    async fn run_pipeline(
        &mut self,
        tasks: &mut JoinSet<Result<Outcome>>,
        frames: &[Frame],
        destination: &Destination,
    ) -> Result<usize> {
        let (bar, in_flight) = (progress_bar("rendering", frames.len() as u64), in_flight(frames));
        let (mut waiting, mut clipped) = (frames.iter(), 0);
        loop {
            while tasks.len() < in_flight
                && let Some(&frame) = waiting.next()
            {
                self.load_for(&frame.camera).await?;
                let pending = self.gpu.clone().submit(|batch| {
                    let picture = self.painter.paint(batch, &frame.camera, &self.world)?;
                    self.record_readback(batch, frame, &picture, destination)
                })?;
                tasks.spawn_blocking(|| Handle::current().block_on(pending.save()));
            }
            let Some(outcome) = tasks.join_next().await else { return Ok(clipped) };
            match outcome?? {
                Outcome::Written(count) => {
                    clipped += count;
                    bar.inc(1);
                }
                Outcome::Incomplete(frame) => {
                    self.load_for(&frame.camera).await?;
                    let picture = self.painter.paint_complete(&frame.camera, &self.world).await?;
                    let pending = self.gpu.submit(|batch| {
                        self.record_readback(batch, frame, &picture, destination)
                    })?;
                    tasks.spawn_blocking(|| Handle::current().block_on(pending.save()));
                }
            }
        }
    }

    /// Waits until the streams have loaded what `camera` needs, and warns of chunks that fail or do
    /// not fit.
    async fn load_for(&mut self, camera: &Camera) -> Result<()> {
        if self.world.streams().next().is_none() {
            return Ok(());
        }
        // The update clears the last picture's requests, and a frame that is not saved makes this
        // camera's.
        self.gpu.clone().submit(|batch| {
            self.world.streams().try_for_each(|stream| stream.update(batch))?;
            self.painter.paint(batch, camera, &self.world)
        })?;
        for stream in self.world.streams() {
            stream.finish_loading().await?;
            for error in stream.take_errors() {
                eprintln!("warning: {error}; coarser splats stand in");
            }
            if stream.is_full() && !std::mem::replace(&mut self.warned_of_pool, true) {
                eprintln!("warning: the pool is too small for the budget's detail; raise --pool");
            }
        }
        Ok(())
    }

    /// Records reading back the picture that was rendered last.
    fn record_readback(
        &self,
        batch: &mut Batch<'_>,
        frame: Frame,
        picture: &Picture,
        destination: &Destination,
    ) -> gpu_core::Result<PendingPicture> {
        let depth = picture.depth.as_ref().map(|view| read(batch, view)).transpose()?;
        let depth_path = destination.depth.as_ref().map(|target| target.staged_path(frame.number));
        Ok(PendingPicture {
            frame,
            usage: self.painter.record_usage(batch)?,
            color: (read(batch, &picture.color)?, destination.color.staged_path(frame.number)),
            transparent: self.painter.style().background.w < 1.0,
            depth: depth.zip(depth_path),
            depth_scale: self.depth_scale,
        })
    }
}

/// How many pictures may be in flight: one for each thread and two for the GPU, as memory allows.
fn in_flight(frames: &[Frame]) -> usize {
    let pixels = frames.iter().map(|frame| frame.camera.size().map(u64::from).iter().product());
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
struct PendingPicture {
    frame: Frame,
    usage: Option<Readback<TileUsage>>,
    color: (Readback<Vec<u32>>, PathBuf),
    transparent: bool,
    depth: Option<(Readback<Vec<f32>>, PathBuf)>,
    depth_scale: f32,
}

impl PendingPicture {
    async fn save(self) -> Result<Outcome> {
        if let Some(usage) = self.usage
            && usage.wait().await?.overflowed()
        {
            return Ok(Outcome::Incomplete(self.frame));
        }
        let (size, (pixels, path)) = (self.frame.camera.size(), self.color);
        png::write_color(&path, size, pixels.wait().await?, self.transparent)?;
        let Some((depths, path)) = self.depth else { return Ok(Outcome::Written(0)) };
        png::write_depth(&path, size, &depths.wait().await?, self.depth_scale).map(Outcome::Written)
    }
}
