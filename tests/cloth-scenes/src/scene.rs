//! A cloth, and whatever moves its pins and bodies.

use cloth::glam::{Affine3A, Vec3};
use cloth::gpu_core::{Batch, Gpu};
use cloth::{Cloth, ClothOptions, Fabric, Garment, GarmentId, Pattern, Result};
use pollster::block_on;

use crate::{Kind, Strain};

/// In seconds.
pub const FRAME: f32 = 1.0 / 60.0;

/// Records the frame with this number, counted from 1.
type Script = Box<dyn FnMut(&mut Batch<'_>, &mut Cloth, u32) -> Result<u32>>;

/// A cloth that runs a frame at a time.
pub struct Scene {
    /// Its device.
    pub gpu: Gpu,
    /// The cloth itself.
    pub cloth: Cloth,
    /// Its first garment.
    pub id: GarmentId,
    /// The frames so far.
    pub frames: u32,
    pub(crate) kind: Kind,
    pub(crate) script: Script,
}

impl Scene {
    /// One garment in a cloth with default options.
    ///
    /// # Errors
    /// If the cloth refuses any of these.
    pub fn new(
        gpu: &Gpu,
        kind: Kind,
        pattern: &Pattern,
        place: Affine3A,
        fabric: Fabric,
    ) -> Result<Self> {
        Self::with(Cloth::new(gpu, &ClothOptions::default())?, gpu, kind, pattern, place, fabric)
    }

    /// One garment, added to `cloth`.
    ///
    /// # Errors
    /// If the cloth refuses any of these.
    pub fn with(
        mut cloth: Cloth,
        gpu: &Gpu,
        kind: Kind,
        pattern: &Pattern,
        place: Affine3A,
        fabric: Fabric,
    ) -> Result<Self> {
        let id = cloth.add(pattern, place)?;
        cloth.garment_mut(id)?.set_fabric(fabric)?;
        let script: Script = Box::new(|batch, cloth, _| cloth.step(batch, FRAME));
        Ok(Self { gpu: gpu.clone(), cloth, id, frames: 0, kind, script })
    }

    /// Its first garment.
    pub fn garment(&mut self) -> &mut Garment {
        self.cloth.garment_mut(self.id).expect("a scene keeps its first garment")
    }

    /// Records the next frame.
    ///
    /// # Errors
    /// If the step fails.
    pub fn record(&mut self, batch: &mut Batch<'_>) -> Result<()> {
        self.frames += 1;
        (self.script)(batch, &mut self.cloth, self.frames).map(drop)
    }

    /// Runs some frames, and returns the positions after the last.
    ///
    /// # Errors
    /// If a step or the read fails.
    pub fn run(&mut self, frames: u32) -> Result<Vec<Vec3>> {
        let gpu = self.gpu.clone();
        (0..frames).try_for_each(|_| gpu.submit(|batch| self.record(batch)))?;
        Ok(bytemuck::cast_slice(&block_on(self.cloth.positions().read(..))?).to_vec())
    }

    /// An empty [`Strain`] for the first garment: of a sheet's rows and columns, or all of a mesh's
    /// edges.
    pub fn strain(&mut self) -> Strain {
        let measure = if self.kind == Kind::Sheet { Strain::of_threads } else { Strain::of_edges };
        measure(self.garment().pattern())
    }

    /// Runs some frames, and measures every tenth.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn strain_over(&mut self, frames: u32) -> Result<Strain> {
        let mut strain = self.strain();
        (0..frames / 10).try_for_each(|_| self.run(10).map(|positions| strain.add(&positions)))?;
        Ok(strain)
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("cloth", &self.cloth).finish_non_exhaustive()
    }
}
