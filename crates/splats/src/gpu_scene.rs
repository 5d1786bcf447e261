//! A scene on the GPU.

use gpu_arrays::{Arrays, Bundle, Column, Storage};
use gpu_core::{Batch, Error, Gpu, Result, check_limit, check_range};

use crate::budget::tables::{PAGE, Tables};
use crate::bundles::{self, Band, pack};
use crate::project::Records;
use crate::{Antialiasing, Bounds, Levels, Scene};

/// Splats on the GPU: storage arrays with the [`bundles`] of the splats and of each band.
///
/// A splat takes 32 bytes, and 52, 84, 132 or 188 with spherical harmonics of degree 1 to 4. The
/// textures are padded, by up to 65,536 splats or a sixteenth, whichever is more.
#[derive(Debug)]
pub struct GpuScene {
    arrays: Arrays<Storage>,
    antialiasing: Antialiasing,
    /// Whether some opacity may be over 1, which costs the tile renderer a clamp at every pixel.
    pub(crate) over_opaque: bool,
    /// A box outside which the scene draws nothing, for culling. `None` once shaders may have
    /// written its splats.
    extent: Option<Bounds>,
    /// The tables of its levels of detail, if it has any.
    tables: Option<Tables>,
}

impl GpuScene {
    /// Uploads `scene`, in its own order and axes. It goes through the queue, so it needs no batch.
    ///
    /// # Errors
    ///
    /// If `scene` has more splats than [`max_capacity`](Self::max_capacity).
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        Records::check_capacity(gpu, scene.len() as u64)?;
        let packed = pack::columns(scene, scene.sh_degree());
        let columns: Vec<_> = packed.iter().map(|(name, words)| Column::new(name, words)).collect();
        let arrays =
            Arrays::from_columns(gpu, "splats", &bundles_of(scene.sh_degree()), &columns, Storage)?;
        Ok(Self {
            arrays,
            antialiasing: scene.antialiasing(),
            over_opaque: is_over_opaque(scene),
            extent: Some(Bounds::covering(scene.splats())),
            tables: None,
        })
    }

    /// Uploads every level, for a [budget](crate::RenderOptions#structfield.budget) to choose from.
    /// It goes through the queue, so it needs no batch.
    ///
    /// Its arrays hold the levels one after another, finest first, and may have more splats than
    /// [`max_capacity`](Self::max_capacity).
    ///
    /// # Errors
    ///
    /// If the levels exceed the device's limits, or came from `Levels::open`, which leaves them in
    /// their files.
    pub fn from_levels(gpu: &Gpu, levels: &Levels) -> Result<Self> {
        let Some(chunks) = levels.held_chunks() else {
            return Err(Error::invalid(
                "the levels",
                "they are in files, so draw them with a `Stream`",
            ));
        };
        let degree = levels.sh_degree();
        let tables = Tables::new(gpu, &levels.index, true)?;
        let mut packed = pack::columns(&levels.settings, degree);
        for (chunk, listed) in chunks.iter().zip(&levels.index.chunks) {
            let room = listed.count.next_multiple_of(PAGE) as usize;
            for ((_, all), (_, mut words)) in packed.iter_mut().zip(pack::columns(chunk, degree)) {
                words.resize(words.len() / chunk.len() * room, 0);
                all.append(&mut words);
            }
        }
        let columns: Vec<_> = packed.iter().map(|(name, words)| Column::new(name, words)).collect();
        Ok(Self {
            arrays: Arrays::from_columns(gpu, "splats", &bundles_of(degree), &columns, Storage)?,
            antialiasing: levels.settings.antialiasing(),
            over_opaque: chunks.into_iter().any(is_over_opaque),
            extent: tables.bounds,
            tables: Some(tables),
        })
    }

    /// An empty scene with room for `capacity` splats, for uploads or your own writers to fill.
    ///
    /// # Errors
    ///
    /// If `capacity` is over [`max_capacity`](Self::max_capacity), or `sh_degree` over
    /// [`Scene::MAX_SH_DEGREE`].
    pub fn with_capacity(gpu: &Gpu, capacity: u32, sh_degree: u32) -> Result<Self> {
        check_limit("the SH degree", sh_degree, "Scene::MAX_SH_DEGREE", Scene::MAX_SH_DEGREE)?;
        Records::check_capacity(gpu, capacity.into())?;
        let arrays = Arrays::new(gpu, "splats", &bundles_of(sh_degree), capacity, Storage)?;
        let (antialiasing, extent) = (Antialiasing::default(), Some(Bounds::covering(&[])));
        Ok(Self { arrays, antialiasing, over_opaque: false, extent, tables: None })
    }

    /// The most splats that `gpu` can draw in one frame: 8,388,608 at WebGPU's default limits.
    pub fn max_capacity(gpu: &Gpu) -> u32 {
        Records::max_capacity(gpu)
    }

    /// Records writing `scene` from splat `at` on, and raises the count to its end. SH bands that
    /// `scene` lacks become zero.
    ///
    /// # Errors
    ///
    /// If `scene` has a higher SH degree than this one, or would end past the capacity.
    pub fn upload(&mut self, batch: &mut Batch<'_>, at: u32, scene: &Scene) -> Result<()> {
        let degree = self.sh_degree();
        check_limit(
            "the SH degree of the upload",
            scene.sh_degree(),
            "the scene's degree",
            degree,
        )?;
        let range = u64::from(at)..u64::from(at) + scene.len() as u64;
        check_range("the scene's capacity", range, self.arrays.capacity())?;
        self.over_opaque |= is_over_opaque(scene);
        self.extent = self.extent.map(|old| old.union(&Bounds::covering(scene.splats())));
        let columns = pack::columns(scene, degree);
        columns.iter().try_for_each(|(name, words)| self.arrays.upload(batch, name, at, words))
    }

    /// How many splats are drawn. With levels of detail, how many the finest has.
    pub fn count(&self) -> u32 {
        self.tables.as_ref().map_or(self.arrays.count(), |tables| tables.finest)
    }

    /// The degree of its spherical harmonics.
    pub fn sh_degree(&self) -> u32 {
        let held = |band: &Band| self.arrays.bundle(band.name()).is_some();
        Band::up_to(Scene::MAX_SH_DEGREE).take_while(held).last().map_or(0, |band| band as u32)
    }

    /// The screen-space filter that it is drawn with.
    pub fn antialiasing(&self) -> Antialiasing {
        self.antialiasing
    }

    /// Changes that filter.
    pub fn set_antialiasing(&mut self, antialiasing: Antialiasing) {
        self.antialiasing = antialiasing;
    }

    /// Its arrays, to read in a shader or copy from.
    pub fn arrays(&self) -> &Arrays<Storage> {
        &self.arrays
    }

    /// Its arrays, to write, resize or swap.
    pub fn arrays_mut(&mut self) -> &mut Arrays<Storage> {
        (self.over_opaque, self.extent) = (true, None);
        &mut self.arrays
    }

    /// The GPU memory that it holds, in bytes.
    pub fn byte_len(&self) -> u64 {
        self.arrays.byte_len() + self.tables.as_ref().map_or(0, Tables::byte_len)
    }

    /// A stream's pool: room for `capacity` splats of `levels`, addressed through the page table in
    /// `tables`.
    pub(crate) fn pool(
        gpu: &Gpu,
        levels: &Levels,
        tables: Tables,
        capacity: u32,
        sh_degree: u32,
    ) -> Result<Self> {
        let mut arrays = Arrays::new(gpu, "splat pool", &bundles_of(sh_degree), capacity, Storage)?;
        arrays.set_count(capacity)?;
        let (antialiasing, extent) = (levels.settings.antialiasing(), tables.bounds);
        Ok(Self { arrays, antialiasing, over_opaque: true, extent, tables: Some(tables) })
    }

    /// A capacity whose textures take no more than `bytes`, padding included.
    pub(crate) fn capacity_within(gpu: &Gpu, bytes: u64, sh_degree: u32) -> u32 {
        let bundles = bundles_of(sh_degree);
        let channels = bundles.iter().flat_map(Bundle::channels);
        let each: u64 = channels.map(|channel| u64::from(channel.format().size())).sum();
        let most = Arrays::max_capacity(gpu, &bundles).min(1 << 31);
        let fitting = u32::try_from(bytes / each).unwrap_or(most).min(most);
        // gpu-arrays pads its textures up to multiples of these, so round down to one.
        let step = match fitting {
            ..8192 => 16,
            8192..65_536 => 8192,
            _ => (fitting.next_power_of_two() / 32).max(65_536),
        };
        fitting - fitting % step
    }

    /// Records writing `columns`, from `pack::columns`, to these `pages` of a pool. It stops where
    /// either runs out.
    pub(crate) fn upload_pages(
        &mut self,
        batch: &mut Batch<'_>,
        pages: &[u32],
        columns: &[(String, Vec<u32>)],
    ) -> Result<()> {
        // The first column has four words for each splat.
        let count = columns[0].1.len() / 4;
        for (name, words) in columns {
            let (page_len, mut left) = (words.len() / count * PAGE as usize, &words[..]);
            for run in pages.chunk_by(|page, next| page + 1 == *next) {
                let (words, rest) = left.split_at(left.len().min(run.len() * page_len));
                self.arrays.upload(batch, name, run[0] * PAGE, words)?;
                left = rest;
            }
        }
        Ok(())
    }

    pub(crate) fn extent(&self) -> Option<Bounds> {
        self.extent
    }

    pub(crate) fn tables(&self) -> Option<&Tables> {
        self.tables.as_ref()
    }
}

fn is_over_opaque(scene: &Scene) -> bool {
    scene.splats().iter().any(|splat| splat.opacity > 1.0)
}

fn bundles_of(sh_degree: u32) -> Vec<Bundle> {
    [bundles::splats()].into_iter().chain(Band::up_to(sh_degree).map(Band::bundle)).collect()
}
