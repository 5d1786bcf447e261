//! The baseline for sheets: a dispatch for integration, for each colour and for attachments.

use cloth::{Attribute, Pattern};
use glam::{Vec2, Vec3, Vec4};
use gpu_core::{Batch, Buffer, Gpu, Kernel, Result, Shader};
use mesh_normals::{Normals, NormalsOptions, Table, Topology};

use crate::sheets::{FABRIC, SIZE, SPHERE, environment};

const SUBSTEPS: u32 = 20;
const SUBSTEP: f32 = crate::FRAME / SUBSTEPS as f32;

pub(crate) struct PerColour {
    stages: Vec<Kernel>,
    pub(crate) positions: Buffer<f32>,
    previous: Buffer<f32>,
    attachments: Buffer<Vec4>,
    normals: (Normals, Table, Buffer<f32>),
    substeps: u32,
}

impl PerColour {
    pub(crate) fn new(gpu: &Gpu, sheet: &Pattern, side: u32) -> Result<Self> {
        let stage = |stage: u32| {
            let shader = Shader::new("per colour", include_str!("per_colour.wgsl"))
                .workgroup_size([256])
                .constant("STAGE", stage)
                .constant("SIDE", side)
                .constant("SPACING", SIZE / (side - 1) as f32)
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
        let rest: Vec<_> = sheet.positions().collect();
        let pins = rest[..side as usize].iter().cycle();
        let attachments: Vec<_> =
            pins.zip(&rest).map(|(pin, &point)| pin.extend(pin.distance(point))).collect();
        let points = |label| Buffer::from_slice(gpu, label, bytemuck::cast_slice(&rest));
        let table = Table::new(gpu, &Topology::new(side * side, sheet.indices())?)?;
        Ok(Self {
            stages: (0..10).map(stage).collect::<Result<_>>()?,
            positions: points("positions")?,
            previous: points("previous")?,
            attachments: Buffer::from_slice(gpu, "attachments", &attachments)?,
            normals: (Normals::new(gpu, &NormalsOptions::default())?, table, points("normals")?),
            substeps: 0,
        })
    }

    pub(crate) fn step(&mut self, batch: &mut Batch<'_>) -> Result<()> {
        let air = environment();
        let drag = 0.5 * air.air_density * FABRIC.drag / FABRIC.density;
        for _ in 0..SUBSTEPS {
            for (index, stage) in self.stages.iter().enumerate() {
                stage.dispatch(
                    batch,
                    self.attachments.capacity(),
                    &[
                        ("positions", &self.positions),
                        ("other", &self.previous),
                        ("attachments", &self.attachments),
                        ("gravity", &(air.gravity * SUBSTEP * SUBSTEP)),
                        ("wind", &(air.wind * SUBSTEP)),
                        ("blown", &(air.wind * SUBSTEP * self.substeps as f32)),
                        ("gusts", &Vec2::new(air.gust_strength, air.gust_length)),
                        ("losses", &Vec2::new(drag, (-FABRIC.damping * SUBSTEP).exp())),
                        ("sphere", &SPHERE),
                    ],
                )?;
                if index == 0 {
                    self.positions.swap(&mut self.previous)?;
                }
            }
            self.substeps += 1;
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
