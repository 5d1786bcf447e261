//! What every format's reader works with: the input, the limits and the scene being filled.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;

use glam::Vec3;

use super::{FileError, FileErrorKind, Result};
use crate::scene::sh_count;
use crate::{Axes, Scene, Splat, Warning};

/// The number of splats decoded between two reports of progress.
pub(super) const BLOCK: usize = 1 << 14;

pub(super) trait Input: BufRead + Seek {
    /// The number of bytes from the current position to the end.
    fn remaining(&mut self) -> io::Result<u64> {
        let here = self.stream_position()?;
        let end = self.seek(SeekFrom::End(0))?;
        self.seek(SeekFrom::Start(here))?;
        Ok(end.saturating_sub(here))
    }

    /// Reads up to `count` bytes, and seeks back.
    fn peek(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let (here, mut bytes) = (self.stream_position()?, Vec::new());
        self.take(count).read_to_end(&mut bytes)?;
        self.seek(SeekFrom::Start(here))?;
        Ok(bytes)
    }
}

impl<T: BufRead + Seek> Input for T {}

/// Fails as truncated if `found` bytes are fewer than the `needed` for `claim`, such as "9 splats".
pub(super) fn check_length(claim: impl std::fmt::Display, needed: u64, found: u64) -> Result<()> {
    if needed <= found {
        return Ok(());
    }
    Err(FileError::truncated(format_args!(
        "{needed} bytes are needed for {claim}, and it has {found}"
    )))
}

/// The most bytes that the scene, or anything unpacked on the way to it, may take.
#[derive(Clone, Copy, Debug)]
pub(super) struct SizeLimit(pub(super) u64);

impl SizeLimit {
    pub(super) fn check(self, what: impl std::fmt::Display, bytes: u64) -> Result<usize> {
        let limit = self.0.min(isize::MAX as u64);
        usize::try_from(bytes).ok().filter(|_| bytes <= limit).ok_or_else(|| {
            let message =
                format!("{what} would take {bytes} bytes, over the size limit of {limit}");
            FileError::new(FileErrorKind::TooLarge, message)
        })
    }

    /// Reads all of `input`. Memory grows with what arrives, not with what a header promised.
    pub(super) fn read_all(self, input: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        input.take(self.0.saturating_add(1)).read_to_end(&mut bytes)?;
        self.check("its contents", bytes.len() as u64)?;
        Ok(bytes)
    }
}

/// Zeroed memory, whose pages cost nothing until they are written.
pub(super) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let message = format!("there is no memory for {} bytes", len * size_of::<T>());
        FileError::new(FileErrorKind::TooLarge, message)
    })
}

pub(super) type Companions<'a> = Box<dyn FnMut(&str) -> io::Result<Vec<u8>> + 'a>;

/// The settings and state of reading one file, which every format's reader is given.
pub(super) struct Job<'a> {
    pub(super) limit: SizeLimit,
    pub(super) max_sh_degree: u32,
    pub(super) on_progress: Option<Box<dyn FnMut(f32) + 'a>>,
    pub(super) companions: Option<Companions<'a>>,
    /// The range of overall progress that [`Self::progress`] maps to. A file of several parts
    /// narrows it for each.
    pub(super) span: Range<f32>,
    /// The axes, if the file states them.
    pub(super) stated_axes: Option<Axes>,
}

impl Job<'_> {
    /// Reports `done` of `total` steps, for a stage that covers the fraction `stage` of `span`.
    pub(super) fn progress(&mut self, stage: Range<f32>, done: usize, total: usize) {
        let mix = |range: &Range<f32>, t: f32| {
            (range.start + (range.end - range.start) * t).min(range.end)
        };
        if let Some(report) = &mut self.on_progress {
            report(mix(&self.span, mix(&stage, done as f32 / total.max(1) as f32)));
        }
    }

    /// Fetches a file that the one being read names, such as a SOG's image.
    pub(super) fn companion(&mut self, name: &str) -> Result<Vec<u8>> {
        let Some(fetch) = &mut self.companions else {
            let message = format!("it needs the file {name}, which was not given with it");
            return Err(FileError::new(FileErrorKind::Io(io::ErrorKind::NotFound), message));
        };
        fetch(name).map_err(|error| FileError::from(error).within(name))
    }

    /// Checks a scene against the size limit, without allocating it.
    pub(super) fn check_size(&self, count: u64, sh_degree: u32) -> Result<usize> {
        let coefficients = sh_count(sh_degree.min(self.max_sh_degree));
        let each = size_of::<Splat>() + coefficients * size_of::<Vec3>();
        let bytes = count.saturating_mul(each as u64);
        Ok(self.limit.check(format_args!("{count} splats"), bytes)? / each)
    }

    /// Allocates `count` zeroed splats, with the bands of `sh_degree` up to `max_sh_degree`.
    pub(super) fn allocate(&self, count: usize, sh_degree: u32) -> Result<PartialScene> {
        self.check_size(count as u64, sh_degree)?;
        let mut scene = Scene::new(zeroed(count)?);
        scene.sh_degree = sh_degree.min(self.max_sh_degree);
        scene.sh = zeroed(count * sh_count(scene.sh_degree))?;
        Ok(PartialScene { scene, non_finite: 0 })
    }

    /// Builds a scene by calling `decode` on all threads, with each splat's index and its SH
    /// coefficients to fill in.
    pub(super) fn build(
        &mut self,
        stage: Range<f32>,
        (count, sh_degree): (usize, u32),
        decode: impl Fn(usize, &mut [Vec3]) -> Splat + Sync,
    ) -> Result<Scene> {
        let mut partial = self.allocate(count, sh_degree)?;
        for block in blocks(count) {
            partial.fill(block.clone(), &decode);
            self.progress(stage.clone(), block.end, count);
        }
        Ok(partial.finish())
    }
}

pub(super) fn blocks(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(BLOCK).map(move |start| start..count.min(start + BLOCK))
}

/// A scene that is being filled.
pub(super) struct PartialScene {
    scene: Scene,
    non_finite: usize,
}

impl PartialScene {
    /// Decodes the splats of `range` on all threads. One that is not finite gets a NaN opacity, by
    /// which `finish` drops it.
    pub(super) fn fill(
        &mut self,
        range: Range<usize>,
        decode: impl Fn(usize, &mut [Vec3]) -> Splat + Sync,
    ) {
        self.non_finite += self.scene.edit_in_parallel(range, |index, splat, sh| {
            *splat = decode(index, sh);
            // Without an early exit, this check becomes vector code.
            let values: &[f32] = bytemuck::cast_slice(sh);
            let finite = values.iter().fold(splat.is_finite(), |all, v| all & v.is_finite());
            if !finite {
                splat.opacity = f32::NAN;
            }
            !finite
        });
    }

    pub(super) fn finish(self) -> Scene {
        let Self { mut scene, non_finite } = self;
        if non_finite > 0 {
            scene.retain(|splat| !splat.opacity.is_nan());
            scene.warnings.push(Warning::NonFinite(non_finite));
        }
        scene
    }
}
