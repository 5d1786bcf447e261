//! The cloth scene. It only records and never waits, so a window or a browser can drive it.

mod body;
mod character;
mod generated;
mod look;
mod props;
mod shortfall;
mod subject;
mod wearer;

use std::time::Duration;

use cloth::{Attribute, Cloth, Collider, Environment, Fabric, GarmentId, Pose, StepOptions};
use glam::Vec3;
use gpu_core::{Batch, Buffer, Error, Gpu, Readback, RenderTarget, Result};
use mesh_normals::{Weighting, vertex_normals};
use web_time::Instant;

use crate::scenes::orbit::Orbit;
use crate::scenes::shading::Geometry;
use crate::scenes::studio::{Dye, LitMesh, Stage, Studio, StudioDraw, Viewpoint};

pub(crate) use body::Body;
pub(crate) use generated::SceneKind;
use props::Props;
pub(crate) use shortfall::shortfalls;
pub(crate) use subject::{Hold, Subject, portrait};
use wearer::Wearer;

const GUST_STRENGTH: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Preset {
    #[default]
    Cotton,
    Silk,
    Denim,
    Leather,
    Jersey,
}

impl Preset {
    fn fabric(self) -> Fabric {
        match self {
            Self::Cotton => Fabric::COTTON,
            Self::Silk => Fabric::SILK,
            Self::Denim => Fabric::DENIM,
            Self::Leather => Fabric::LEATHER,
            Self::Jersey => Fabric::JERSEY,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum NormalsOn {
    /// Where the positions are.
    #[default]
    Gpu,
    /// The slow way round: read the positions back, compute, upload.
    Cpu,
}

/// What can change from one frame to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Controls {
    pub(crate) fabric: Preset,
    /// In m/s.
    pub(crate) wind: f32,
    /// The centre and the radius of the sphere that the cloth collides with.
    pub(crate) sphere: Option<(Vec3, f32)>,
    pub(crate) self_collision: bool,
    pub(crate) normals: NormalsOn,
}

/// What the last frame's normals cost outside the GPU.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traffic {
    /// The bytes read back and uploaded.
    pub(crate) bytes: u64,
    /// The time spent computing and uploading, without the wait for the positions.
    pub(crate) time: Duration,
}

pub(crate) struct Scene {
    pub(crate) controls: Controls,
    cloth: Cloth,
    garments: Vec<GarmentId>,
    wearer: Option<Wearer>,
    /// The shape that the first garment starts in, and that its pins keep.
    pose: Option<Buffer<f32>>,
    subject: Subject,
    /// Positions on their way to the CPU.
    reading: Option<Readback<Vec<f32>>>,
    traffic: Traffic,
    studio: Studio,
    props: Props,
    /// `Piece::warp` of every garment, in the order of the cloth's vertices.
    warp: Buffer<f32>,
}

impl Scene {
    pub(crate) fn new(gpu: &Gpu, target: RenderTarget, subject: &Subject) -> Result<Self> {
        let mut cloth = Cloth::new(gpu, &subject.options)?;
        let mut garments = Vec::new();
        for (at, piece) in subject.pieces.iter().enumerate() {
            let id = *garments.push_mut(cloth.add(&piece.pattern, piece.place)?);
            let too_many = |_| Error::invalid("the garments", "there are more than 65,536 layers");
            let layer = if subject.layered { u16::try_from(at).map_err(too_many)? } else { 0 };
            // Setting a layer turns on contact between garments, which a lone garment does not
            // need.
            cloth.garment_mut(id)?.set_layer((subject.pieces.len() > 1).then_some(layer));
        }
        let held = garments.iter().zip(&subject.pieces).filter(|(_, piece)| piece.is_held);
        let held: Vec<_> = held.map(|(&id, _)| id).collect();
        let wearer = subject.body.clone().map(|body| Wearer::new(gpu, &mut cloth, body, held));
        let points =
            |label, points: &[Vec3]| Buffer::from_slice(gpu, label, bytemuck::cast_slice(points));
        let warp: Vec<_> = subject.pieces.iter().flat_map(|piece| &piece.warp).copied().collect();
        Ok(Self {
            controls: subject.controls(),
            garments,
            wearer: wearer.transpose()?,
            cloth,
            pose: subject.pose.as_ref().map(|pose| points("pose", pose)).transpose()?,
            subject: subject.clone(),
            reading: None,
            traffic: Traffic::default(),
            studio: Studio::new(gpu, target)?,
            props: Props::new(gpu, subject)?,
            warp: Buffer::from_slice(gpu, "warp", &warp)?,
        })
    }

    pub(crate) fn cloth(&self) -> &Cloth {
        &self.cloth
    }

    pub(crate) fn cloth_mut(&mut self) -> &mut Cloth {
        &mut self.cloth
    }

    pub(crate) fn subject(&self) -> &Subject {
        &self.subject
    }

    /// Where the vertices of the body's mesh are, if there is a body.
    pub(crate) fn body_positions(&self) -> Option<&[Vec3]> {
        self.wearer.as_ref().map(Wearer::positions)
    }

    pub(crate) fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Puts the garments, the body and the sphere back where they started.
    pub(crate) fn reset(&mut self) -> Result<()> {
        self.controls.sphere = self.subject.sphere;
        for &id in &self.garments {
            self.cloth.garment_mut(id)?.reset();
        }
        self.wearer.as_mut().map_or(Ok(()), |wearer| wearer.restart(&mut self.cloth))
    }

    /// Records `seconds` of motion, where zero pauses, and returns whether it took the step. With
    /// normals on the CPU it takes none until the last step's positions have arrived, and the
    /// normals lag a frame.
    pub(crate) fn advance(&mut self, batch: &mut Batch<'_>, seconds: f32) -> Result<bool> {
        match self.reading.as_ref().map(Readback::try_get) {
            Some(Ok(None)) => return Ok(false),
            Some(Ok(Some(positions))) => self.upload_normals(batch, &positions)?,
            None | Some(Err(Error::Dropped { .. })) => {}
            Some(Err(error)) => return Err(error),
        }
        self.reading = None;

        let Controls { fabric, wind, sphere, self_collision, normals } = self.controls;
        let environment =
            Environment::default().wind(self.subject.downwind * wind).gust_strength(GUST_STRENGTH);
        self.cloth.set_environment(environment)?;
        let sphere = sphere.map(|(centre, radius)| Collider::sphere(centre, radius));
        let floor = Collider::plane(Vec3::Y * self.subject.floor, Vec3::Y);
        let floor = self.subject.is_floor_solid.then_some(floor);
        let colliders: Vec<_> = sphere.into_iter().chain(floor).collect();
        for &id in &self.garments {
            let garment = self.cloth.garment_mut(id)?;
            garment.set_fabric(fabric.fabric())?;
            garment.set_self_collision(self_collision);
            garment.set_colliders(&colliders)?;
        }

        let pose = (self.pose.as_ref())
            .map(|pose| (self.garments[0], Pose::vertices(Attribute::new(pose, 0, 12))));
        let body_pose = (self.wearer.as_mut())
            .map(|wearer| wearer.advance(batch, &mut self.cloth, seconds))
            .transpose()?;
        let options = StepOptions::default()
            .poses(pose.as_slice())
            .body_poses(body_pose.as_slice())
            // Until the CPU's first normals arrive, there would be none to draw with.
            .skip_normals(normals == NormalsOn::Cpu && self.traffic.bytes > 0);
        self.cloth.step_with(batch, seconds, &options)?;
        match normals {
            NormalsOn::Gpu => self.traffic = Traffic::default(),
            NormalsOn::Cpu => self.reading = Some(self.cloth.positions().record_read(batch, ..)?),
        }
        Ok(true)
    }

    /// Waits for normals on the CPU to catch up with the last submitted frame. **Submits** them.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) async fn finish_frame(&mut self, gpu: &Gpu) -> Result<()> {
        let Some(reading) = self.reading.take() else { return Ok(()) };
        let positions = reading.wait().await?;
        gpu.submit(|batch| self.upload_normals(batch, &positions))
    }

    fn upload_normals(&mut self, batch: &mut Batch<'_>, positions: &[f32]) -> Result<()> {
        let start = Instant::now();
        let positions: &[Vec3] = bytemuck::cast_slice(positions);
        let normals = vertex_normals(self.cloth.topology(), positions, Weighting::Area)?;
        self.cloth.normals().upload(batch, 0, bytemuck::cast_slice(&normals))?;
        self.traffic = Traffic { bytes: 2 * size_of_val(positions) as u64, time: start.elapsed() };
        Ok(())
    }

    /// A view that holds the cloth at the current wind speed, and follows a body that travels.
    pub(crate) fn framing(&self, aspect: f32) -> Orbit {
        let view = self.subject.framing(&self.controls, aspect);
        Orbit {
            target: view.target + self.wearer.as_ref().map_or(Vec3::ZERO, Wearer::displacement),
            ..view
        }
    }

    /// The region that gets shadows, and within which the user can drag things.
    pub(crate) fn stage(&self) -> Stage {
        let view = self.framing(1.0);
        Stage {
            centre: view.target,
            radius: 1.3 * view.radius(),
            floor: self.subject.floor,
            travel: self.wearer.as_ref().map_or(0.0, Wearer::travel),
        }
    }

    /// Records the shadow maps, and returns the draws of the scene as the last
    /// [`advance`](Self::advance) left it.
    pub(crate) fn prepare(
        &self,
        batch: &mut Batch<'_>,
        viewpoint: Viewpoint,
    ) -> Result<StudioDraw> {
        let cloth = &self.cloth;
        let all = Geometry::new(cloth.positions(), cloth.normals(), cloth.indices());
        let dyed = cloth.garments().zip(&self.subject.pieces).zip(look::DYES.into_iter().cycle());
        let garments = dyed.map(|((garment, piece), dye)| LitMesh {
            geometry: Geometry { range: garment.index_range(), ..all.clone() },
            warp: Some(&self.warp),
            dye: Dye { trim: piece.trim, ..dye },
            finish: look::finish(self.controls.fabric),
        });
        let body = self.wearer.as_ref().map(|wearer| (wearer.geometry(), look::PORCELAIN));
        let sphere =
            self.controls.sphere.map(|sphere| (self.props.sphere(sphere), look::PORCELAIN));
        let rail = self.props.rail().map(|rail| (rail, look::BRASS));
        let solids = [body, sphere, rail].into_iter().flatten();
        let solids =
            solids.map(|(geometry, (dye, finish))| LitMesh { geometry, warp: None, dye, finish });
        self.studio.prepare(
            batch,
            viewpoint,
            &self.stage(),
            &garments.chain(solids).collect::<Vec<_>>(),
        )
    }
}
