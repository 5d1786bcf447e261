//! The baseline for sheets: a dispatch for integration, for each colour and for attachments.

use anyhow::Result;
use cloth::{Attribute, Environment, Fabric};
use cloth_scenes::{FRAME, Scene, Strain};
use glam::{Vec2, Vec3, Vec4};
use gpu_core::{Batch, Buffer, Gpu, Kernel, Shader};
use mesh_normals::{Normals, NormalsOptions, Table, Topology};
use pollster::block_on;

/// It has no bending and no friction, and its edges are as stiff as its substeps make them.
pub(crate) struct PerColour {
    gpu: Gpu,
    stages: Vec<Kernel>,
    positions: Buffer<f32>,
    previous: Buffer<f32>,
    attachments: Buffer<Vec4>,
    normals: (Normals, Table, Buffer<f32>),
    air: Environment,
    fabric: Fabric,
    sphere: Vec4,
    strain: Strain,
    /// The substeps in a frame, and those run so far.
    substeps: u32,
    elapsed: u32,
}

impl PerColour {
    /// Starts as `scene` does: a square sheet that is pinned by its first row, beside `sphere`.
    pub(crate) fn new(scene: &mut Scene, sphere: Vec4, substeps: u32) -> Result<Self> {
        let (gpu, air, strain) = (&scene.gpu.clone(), scene.cloth.environment(), scene.strain());
        let garment = scene.garment();
        let (sheet, place) = (garment.pattern(), garment.transform());
        let rest: Vec<_> = sheet.positions().map(|point| place.transform_point3(point)).collect();
        let side = sheet.particle_count().isqrt();
        let stage = |stage: u32| {
            let shader = Shader::new("per colour", include_str!("per_colour.wgsl"))
                .workgroup_size([256])
                .constant("STAGE", stage)
                .constant("SIDE", side)
                .constant("SPACING", rest[0].distance(rest[side as usize - 1]) / (side - 1) as f32)
                .write::<f32>("positions")
                .write::<f32>("other")
                .read::<Vec4>("attachments")
                .param::<Vec3>("gravity")
                .param::<Vec3>("wind")
                .param::<Vec3>("blown")
                .param::<Vec2>("gusts")
                .param::<Vec2>("losses")
                .param::<Vec4>("sphere");
            Kernel::new(gpu, &shader)
        };
        let pins = rest[..side as usize].iter().cycle();
        let attachments: Vec<_> =
            pins.zip(&rest).map(|(pin, &point)| pin.extend(pin.distance(point))).collect();
        let points = |label| Buffer::from_slice(gpu, label, bytemuck::cast_slice(&rest));
        let table = Table::new(gpu, &Topology::new(side * side, sheet.indices())?)?;
        Ok(Self {
            gpu: gpu.clone(),
            stages: (0..10).map(stage).collect::<gpu_core::Result<_>>()?,
            positions: points("positions")?,
            previous: points("previous")?,
            attachments: Buffer::from_slice(gpu, "attachments", &attachments)?,
            normals: (Normals::new(gpu, &NormalsOptions::default())?, table, points("normals")?),
            air,
            fabric: garment.fabric(),
            sphere,
            strain,
            substeps,
            elapsed: 0,
        })
    }

    /// As [`Scene::strain_over`].
    pub(crate) fn strain_over(&mut self, frames: u32) -> Result<Strain> {
        let (gpu, mut strain) = (self.gpu.clone(), self.strain.clone());
        for frame in 1..=frames {
            gpu.submit(|batch| self.step(batch))?;
            if frame % 10 == 0 {
                strain.add(bytemuck::cast_slice(&block_on(self.positions.read(..))?));
            }
        }
        Ok(strain)
    }

    pub(crate) fn step(&mut self, batch: &mut Batch<'_>) -> gpu_core::Result<()> {
        let (air, fabric, seconds) = (self.air, self.fabric, FRAME / self.substeps as f32);
        let drag = 0.5 * air.air_density * fabric.drag / fabric.density;
        for _ in 0..self.substeps {
            for (index, stage) in self.stages.iter().enumerate() {
                stage.dispatch(
                    batch,
                    self.attachments.capacity(),
                    &[
                        ("positions", &self.positions),
                        ("other", &self.previous),
                        ("attachments", &self.attachments),
                        ("gravity", &(air.gravity * seconds * seconds)),
                        ("wind", &(air.wind * seconds)),
                        ("blown", &(air.wind * seconds * self.elapsed as f32)),
                        ("gusts", &Vec2::new(air.gust_strength, air.gust_length)),
                        ("losses", &Vec2::new(drag, (-fabric.damping * seconds).exp())),
                        ("sphere", &self.sphere),
                    ],
                )?;
                if index == 0 {
                    self.positions.swap(&mut self.previous)?;
                }
            }
            self.elapsed += 1;
        }
        let (kernels, table, normals) = &self.normals;
        kernels.compute(
            batch,
            table,
            Attribute::new(&self.positions, 0, 12),
            Attribute::new(normals, 0, 12),
        )
    }
}
