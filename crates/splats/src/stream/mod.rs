//! Keeping on the GPU the part of a scene that frames ask for.

mod pool;
#[cfg(feature = "sog")]
mod source;
pub(crate) mod task;
#[cfg(target_arch = "wasm32")]
mod web;

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

use gpu_core::{Batch, Gpu, Readback, Result, Submission, check_limit};

use crate::budget::tables::{PAGE, Tables, chunk_pages};
use crate::bundles::pack;
use crate::levels::Stored;
use crate::{FileError, GpuScene, Levels, Scene};
use pool::Pool;
#[cfg(feature = "sog")]
pub use source::Source;
use task::{Progress, Task};

/// The most loads in flight that are not late. This bounds the main memory that a stream takes.
const LOADS: usize = 4;
/// The most loads in flight, late ones included.
const MOST_LOADS: usize = 16;
/// An update stops uploading chunks once it has reached this many pages.
const PAGES_PER_UPDATE: usize = 128;

/// A chunk in the GPU's layout: the name and the words of each column.
type Packed = Vec<(String, Vec<u32>)>;

/// How a [`Stream`] is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct StreamOptions {
    /// The most GPU memory that it holds. The default is 1 GiB; a smaller scene takes what it needs.
    pub pool_bytes: u64,
    /// Bands of view-dependent colour above this degree are not loaded. The default keeps all.
    pub max_sh_degree: u32,
}

impl Default for StreamOptions {
    fn default() -> Self {
        Self { pool_bytes: 1 << 30, max_sh_degree: Scene::MAX_SH_DEGREE }
    }
}

impl StreamOptions {
    /// Sets [`pool_bytes`](Self#structfield.pool_bytes).
    pub fn pool_bytes(self, pool_bytes: u64) -> Self {
        Self { pool_bytes, ..self }
    }

    /// Sets [`max_sh_degree`](Self#structfield.max_sh_degree).
    pub fn max_sh_degree(self, max_sh_degree: u32) -> Self {
        Self { max_sh_degree, ..self }
    }
}

/// A scene of any size in a fixed pool of GPU memory.
///
/// Draw its [`scene`](Self::scene) like any other, and call [`update`](Self::update) once a frame.
/// Frames note which chunks they want, and draw coarser ones until those arrive.
///
/// ```no_run
/// # use splats::{gpu_core::Gpu, *};
/// # #[cfg(feature = "sog")]
/// # async fn run(gpu: &Gpu, camera: &Camera, target: &TileTarget<'_>) -> Result<(), Box<dyn std::error::Error>> {
/// let levels = Levels::open(Source::folder("city"), "lod-meta.json").await?;
/// let mut city = Stream::new(gpu, &levels, &StreamOptions::default())?;
/// let mut renderer = TileRenderer::new(gpu, &RenderOptions::default().budget(2_000_000))?;
/// loop {
///     gpu.submit(|batch| {
///         city.update(batch)?;
///         renderer.render(batch, camera, &[Object::new(city.scene())], target)
///     })?;
///     city.take_errors().iter().for_each(|error| eprintln!("{error}"));
/// }
/// # }
/// ```
pub struct Stream {
    scene: GpuScene,
    stored: Arc<[Stored]>,
    pool: Pool,
    loads: Vec<Load>,
    /// Batches that changed the page table and have not run yet, each with any chunk that it
    /// uploaded. If the caller drops one unsubmitted, `undo_dropped` repairs the pool.
    changes: Vec<(Submission, Option<usize>)>,
    /// The read of the frames' chunk requests that is under way.
    requests: Option<Readback<Vec<u32>>>,
    errors: Vec<FileError>,
}

struct Load {
    chunk: usize,
    task: Task<Packed>,
    is_late: bool,
    arrived: Option<Packed>,
}

impl Stream {
    /// Allocates the pool, and **submits** an upload of the coarsest chunks that `levels` has in memory.
    ///
    /// # Errors
    ///
    /// If [`pool_bytes`](StreamOptions#structfield.pool_bytes) is too small for the coarsest level.
    pub fn new(gpu: &Gpu, levels: &Levels, options: &StreamOptions) -> Result<Self> {
        let (index, degree) = (&levels.index, levels.sh_degree().min(options.max_sh_degree));
        let (tables, addresses) = (Tables::new(gpu, index, false)?, chunk_pages(index)?);
        let pages_from = |level| {
            let chunks = index.chunks.iter().filter(|chunk| chunk.level >= level);
            chunks.map(|chunk| chunk.count.div_ceil(PAGE)).sum::<u32>()
        };
        let room = options.pool_bytes.saturating_sub(tables.byte_len());
        let pages = (GpuScene::capacity_within(gpu, room, degree) / PAGE).min(pages_from(0));
        let least = pages_from(index.coarsest()) * PAGE;
        let what = "the coarsest level's number of splats, with padding,";
        check_limit(what, least, "the pool's capacity, set by its size in bytes", pages * PAGE)?;

        let chunk_levels = index.chunks.iter().map(|chunk| chunk.level);
        let mut stream = Self {
            scene: GpuScene::pool(gpu, levels, tables, pages * PAGE, degree)?,
            stored: levels.stored.clone(),
            pool: Pool::new(pages, addresses.into_iter().zip(chunk_levels)),
            loads: Vec::new(),
            changes: Vec::new(),
            requests: None,
            errors: levels.errors.clone(),
        };
        for (id, (chunk, stored)) in index.chunks.iter().zip(&*levels.stored).enumerate() {
            if let Some(held) = stored.held().filter(|_| chunk.level == index.coarsest()) {
                gpu.submit(|batch| stream.upload(batch, id, &pack::columns(held, degree)))?;
            }
        }
        Ok(stream)
    }

    /// What to make an [`Object`](crate::Object) of. Any number of objects and cameras can share it.
    pub fn scene(&self) -> &GpuScene {
        &self.scene
    }

    /// Records uploading chunks that have arrived, and starts loading those that earlier frames
    /// wanted. It never waits.
    ///
    /// # Errors
    ///
    /// Only if the GPU fails. For chunks that fail, see [`take_errors`](Self::take_errors).
    pub fn update(&mut self, batch: &mut Batch<'_>) -> Result<()> {
        match self.requests.as_ref().map_or(Ok(Some(Vec::new())), Readback::try_get) {
            Ok(None) => {}
            // A read fails if its encoder was dropped. Treat that as no requests, and read again.
            requests => {
                self.pool.report(&requests.ok().flatten().unwrap_or_default());
                self.requests = Some(self.record_requests(batch)?);
            }
        }
        self.poll_loads(Waker::noop());
        self.upload_arrivals(batch)?;
        self.start_loads();
        Ok(())
    }

    /// Waits for the chunks that the frames submitted since the last call or update wanted, and
    /// **submits** them. Returns whether any came, and so whether to render those frames again.
    ///
    /// It does not wait for chunks that are late, have failed or do not fit.
    ///
    /// # Errors
    ///
    /// Only if the GPU fails.
    pub async fn finish_loading(&mut self) -> Result<bool> {
        let gpu = self.scene.arrays().gpu().clone();
        self.requests = None;
        let requests = gpu.submit(|batch| self.record_requests(batch))?.wait().await?;
        self.pool.report(&requests);
        self.poll_loads(Waker::noop());
        let mut has_changed = false;
        loop {
            let (uploaded, batch) =
                gpu.submit(|batch| Ok((self.upload_arrivals(batch)?, batch.submission())))?;
            has_changed |= uploaded;
            self.start_loads();
            // Wait, or the staging memory of all the uploads would be held at once.
            batch.wait().await?;
            if !self.is_loading() {
                return Ok(has_changed);
            }
            poll_fn(|context| {
                let has_progress = self.poll_loads(context.waker());
                if has_progress { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
        }
    }

    /// Whether chunks are on their way, not counting late ones. Keep rendering while they are.
    pub fn is_loading(&self) -> bool {
        self.loads.iter().any(|load| !load.is_late || load.arrived.is_some())
    }

    /// Whether the latest frames wanted more than the pool holds, and so have less detail than
    /// their budget allows.
    pub fn is_full(&self) -> bool {
        self.pool.is_full()
    }

    /// The chunks that have turned out missing, damaged or late since the last call. Each is
    /// reported once, and asked for once.
    pub fn take_errors(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.errors)
    }

    fn tables(&self) -> &Tables {
        self.scene.tables().expect("a pool has tables")
    }

    fn record_requests(&self, batch: &mut Batch<'_>) -> Result<Readback<Vec<u32>>> {
        let requests = self.tables().requests.record_read(batch, ..)?;
        self.tables().requests.clear(batch, ..)?;
        Ok(requests)
    }

    fn start_loads(&mut self) {
        for chunk in self.pool.missing() {
            let timely = self.loads.iter().filter(|load| !load.is_late).count();
            if timely == LOADS || self.loads.len() == MOST_LOADS {
                return;
            }
            if self.loads.iter().all(|load| load.chunk != chunk) {
                let (stored, degree) = (self.stored.clone(), self.scene.sh_degree());
                let (name, late_after) = stored[chunk].name_and_deadline();
                let load =
                    async move || Ok(pack::columns(&*stored[chunk].load(degree).await?, degree));
                let task = Task::start(name, late_after, load);
                self.loads.push(Load { chunk, task, is_late: false, arrived: None });
            }
        }
    }

    /// Returns whether there is anything to upload, or any load has ended or become late.
    fn poll_loads(&mut self, waker: &Waker) -> bool {
        let mut has_progress = false;
        self.loads.retain_mut(|load| {
            let progress = load.task.poll(waker);
            has_progress |= load.arrived.is_some() || !matches!(progress, Progress::Running);
            match progress {
                Progress::Running => {}
                Progress::Late(error) => {
                    self.errors.push(error);
                    load.is_late = true;
                }
                Progress::Done(Ok(packed)) => load.arrived = Some(packed),
                Progress::Done(Err(error)) => {
                    self.errors.extend((!load.is_late).then_some(error));
                    self.pool.mark_failed(load.chunk);
                    return false;
                }
            }
            true
        });
        has_progress
    }

    /// Records uploading the chunks that have arrived, and returns whether there were any.
    fn upload_arrivals(&mut self, batch: &mut Batch<'_>) -> Result<bool> {
        self.undo_dropped(batch)?;
        let mut pages = 0;
        while pages < PAGES_PER_UPDATE
            && let Some(place) = self.loads.iter().position(|load| load.arrived.is_some())
        {
            let Load { chunk, arrived, .. } = self.loads.remove(place);
            pages += self.upload(batch, chunk, &arrived.unwrap_or_default())?;
        }
        Ok(pages > 0)
    }

    /// Records uploading `chunk` and updating the page table. Returns how many pages it filled,
    /// which is 0 if the pool has no room for it.
    fn upload(&mut self, batch: &mut Batch<'_>, chunk: usize, packed: &Packed) -> Result<usize> {
        let Some(evicted) = self.pool.admit(chunk) else { return Ok(0) };
        self.changes.push((batch.submission(), Some(chunk)));
        for id in evicted.into_iter().chain([chunk]) {
            let (first, entries) = self.pool.entries(id);
            self.tables().pages.upload(batch, first, &entries)?;
        }
        let (_, pages) = self.pool.entries(chunk);
        self.scene.upload_pages(batch, &pages, packed)?;
        Ok(pages.len())
    }

    /// Forgets the chunks whose uploads never ran, so that they are loaded again.
    fn undo_dropped(&mut self, batch: &mut Batch<'_>) -> Result<()> {
        self.changes.retain(|(submission, _)| !submission.is_done());
        let dropped = Vec::from_iter(self.changes.extract_if(.., |change| change.0.is_dropped()));
        if dropped.is_empty() {
            return Ok(());
        }
        dropped.into_iter().filter_map(|(_, chunk)| chunk).for_each(|id| self.pool.evict(id));
        self.changes.push((batch.submission(), None));
        self.tables().pages.upload(batch, 0, &self.pool.table())
    }
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream")
            .field("scene", &self.scene)
            .field("loads", &self.loads.len())
            .finish_non_exhaustive()
    }
}
