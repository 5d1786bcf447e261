//! Reading a scene in any format.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Component, Path};

use super::job::{Input, Job, SizeLimit};
use super::{FileError, Format, Result};
use crate::{Axes, Scene};

/// Reads a [`Scene`] with other settings than [`Scene::open`] has.
///
/// ```no_run
/// use splats::{Axes, SceneReader};
///
/// let scene = SceneReader::new()
///     .axes(Axes::RDF)
///     .on_progress(|done| eprint!("\r{:.0}%", 100.0 * done))
///     .open("garden.spz")?;
/// for warning in scene.warnings() {
///     eprintln!("warning: {warning}");
/// }
/// # Ok::<(), splats::FileError>(())
/// ```
#[must_use]
pub struct SceneReader<'a> {
    name: String,
    format: Option<Format>,
    axes: Option<Axes>,
    job: Job<'a>,
}

impl<'a> SceneReader<'a> {
    /// 8 GiB: 35 million splats of SH degree 3, or 134 million of degree 0.
    pub const DEFAULT_SIZE_LIMIT: u64 = 8 << 30;

    /// A reader that detects the format and keeps every SH band.
    pub fn new() -> Self {
        let job = Job {
            limit: SizeLimit(Self::DEFAULT_SIZE_LIMIT),
            max_sh_degree: Scene::MAX_SH_DEGREE,
            on_progress: None,
            companions: None,
            span: 0.0..1.0,
            stated_axes: None,
        };
        Self { name: String::new(), format: None, axes: None, job }
    }

    /// Names the bytes or reader that follow, for errors and to recognise a `.splat` file.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Reads the file as this format, without detection.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Says where the file's axes point. This overrides both the file and [`Format::default_axes`].
    pub fn axes(self, axes: Axes) -> Self {
        Self { axes: Some(axes), ..self }
    }

    /// Leaves out the SH bands above `degree`, which saves memory.
    pub fn max_sh_degree(mut self, degree: u32) -> Self {
        self.job.max_sh_degree = degree;
        self
    }

    /// Refuses a file whose scene, or any one part that is unpacked for it, would take more bytes
    /// than this. The default is [`Self::DEFAULT_SIZE_LIMIT`].
    pub fn size_limit(mut self, bytes: u64) -> Self {
        self.job.limit = SizeLimit(bytes);
        self
    }

    /// Calls `report` on the calling thread with the fraction done, which rises to 1.
    pub fn on_progress(mut self, report: impl FnMut(f32) + 'a) -> Self {
        self.job.on_progress = Some(Box::new(report));
        self
    }

    /// Gets the files that a `meta.json` or a `.gltf` names from `fetch`. Without this,
    /// [`Self::open`] looks in the file's folder and below it.
    pub fn companions(mut self, fetch: impl FnMut(&str) -> io::Result<Vec<u8>> + 'a) -> Self {
        self.job.companions = Some(Box::new(fetch));
        self
    }

    /// Reads a file, or a SOG folder. A browser has no files: use [`Self::read_bytes`] there.
    ///
    /// # Errors
    ///
    /// As [`read_bytes`](Self::read_bytes), and if the file cannot be read or the folder holds no
    /// SOG.
    pub fn open(mut self, path: impl AsRef<Path>) -> Result<Scene> {
        let mut path = path.as_ref().to_owned();
        self.name = path.display().to_string();
        if path.is_dir() {
            let is_streamed = !path.join("meta.json").exists();
            path.push(if is_streamed { "lod-meta.json" } else { "meta.json" });
            if !path.exists() {
                let error = FileError::foreign("this is a folder, without the meta.json of a SOG");
                return Err(error.within(self.name));
            }
        }
        let name = self.name.clone();
        let named = |error: FileError| error.within(&name);
        let mut file = File::open(&path).map_err(|error| named(error.into()))?;
        self.job.companions.get_or_insert_with(|| Box::new(move |name| read_beside(&path, name)));
        if file.stream_position().is_ok() {
            return self.read(file);
        }
        // A pipe cannot seek.
        let bytes = self.job.limit.read_all(file).map_err(named)?;
        self.read_bytes(&bytes)
    }

    /// Reads a file that is in memory.
    ///
    /// # Errors
    ///
    /// If the file holds no splat format, is damaged, needs a version or a cargo feature that this
    /// build lacks, exceeds the [size limit](Self::size_limit), or names a file that cannot be
    /// fetched. [`FileError::kind`] says which.
    pub fn read_bytes(self, bytes: &[u8]) -> Result<Scene> {
        self.read_input(&mut Cursor::new(bytes))
    }

    /// Reads from the current position to the end. `reader` needs no buffer of its own.
    ///
    /// Seeking gives the length, which headers are checked against before anything is allocated.
    ///
    /// # Errors
    ///
    /// As [`read_bytes`](Self::read_bytes), and if `reader` fails.
    pub fn read(self, reader: impl Read + Seek) -> Result<Scene> {
        self.read_input(&mut BufReader::new(reader))
    }

    fn read_input(mut self, input: &mut dyn Input) -> Result<Scene> {
        self.decode(input).map_err(|e| if self.name.is_empty() { e } else { e.within(&self.name) })
    }

    fn decode(&mut self, input: &mut dyn Input) -> Result<Scene> {
        let format =
            self.format.map_or_else(|| Format::detect(input, &self.name, self.job.limit), Ok)?;
        let job = &mut self.job;
        let mut scene = decode_as(format, input, job)?;
        scene.set_axes(self.axes.or(job.stated_axes).unwrap_or(format.default_axes()));
        job.progress(1.0..1.0, 1, 1);
        Ok(scene)
    }
}

fn decode_as(format: Format, input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    match format {
        #[cfg(feature = "gltf")]
        Format::Gltf => super::gltf::read(input, job),
        #[cfg(feature = "ply")]
        Format::Ply | Format::CompressedPly => super::ply::read(input, job),
        #[cfg(feature = "sog")]
        Format::Sog => super::sog::read(input, job),
        #[cfg(feature = "splat")]
        Format::Splat => super::splat::read(input, job),
        #[cfg(feature = "spz")]
        Format::Spz => super::spz::read(input, job),
        #[allow(unreachable_patterns, reason = "with every feature on, no format is left")]
        _ => Err(format.missing_feature()),
    }
}

/// Reads `name` from the folder of `path`. Absolute names and `..` are refused, so that a
/// downloaded scene cannot name any file on the machine.
fn read_beside(path: &Path, name: &str) -> io::Result<Vec<u8>> {
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(name).components().all(stays_inside) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "it is outside the scene's folder",
        ));
    }
    std::fs::read(path.with_file_name(name))
}

impl Default for SceneReader<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for SceneReader<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SceneReader")
            .field("name", &self.name)
            .field("format", &self.format)
            .field("axes", &self.axes)
            .finish_non_exhaustive()
    }
}

impl Scene {
    /// Reads a file in any [`Format`], or a SOG folder. [`SceneReader`] has more settings.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not in a supported splat format, or exceeds
    /// [`SceneReader::DEFAULT_SIZE_LIMIT`]. [`FileError::kind`] says which.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        SceneReader::new().open(path)
    }

    /// Reads a file that is in memory. `name` goes in errors, and tells a `.splat` file apart.
    ///
    /// # Errors
    ///
    /// If the file is damaged, is not in a supported splat format, exceeds
    /// [`SceneReader::DEFAULT_SIZE_LIMIT`], or names other files, which need
    /// [`SceneReader::companions`].
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        SceneReader::new().name(name).read_bytes(bytes)
    }
}
