//! Finding the cloth under a pointer.

use glam::Vec3;
use gpu_core::{Arg, Batch, Buffer, Gpu, Readback};
use gpu_spatial::geometry_functions;

use super::shaders::{Lazy, job_shader, with_connectivity};
use super::storage::Storage;
use crate::particle::PackedParticle;
use crate::{GarmentId, NONE, Result};

/// Where a ray meets cloth, from [`Cloth::pick`](crate::Cloth::pick).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The first garment that the ray hits.
    pub garment: GarmentId,
    /// The corner of the hit triangle that is nearest the hit, as a vertex of the garment's
    /// pattern.
    pub vertex: u32,
    /// The hit point, in the world.
    pub position: Vec3,
    /// From the ray's origin, in metres.
    pub distance: f32,
}

pub(super) struct Picker {
    kernel: Lazy,
    /// The nearest hit: the bits of its distance, its garment's index, and its vertex.
    result: Buffer<u32>,
}

impl Picker {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let shader = with_connectivity(job_shader("cloth pick", include_str!("pick.wgsl")))
            .include(&geometry_functions())
            .read::<PackedParticle>("particles")
            .atomic::<u32>("result")
            .param::<Vec3>("origin")
            .param::<Vec3>("direction")
            .param::<u32>("round");
        Ok(Self { kernel: Lazy::kernel(gpu, shader), result: Buffer::new(gpu, "cloth pick", 3)? })
    }

    /// `direction` has unit length.
    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        origin: Vec3,
        direction: Vec3,
    ) -> Result<Readback<Option<Pick>>> {
        self.result.upload(batch, 0, &[NONE; 3])?;
        for round in 0..self.result.capacity() {
            let args: [Arg<'_>; 6] = [
                ("particles", &*storage.particles),
                ("sides", &*storage.sides),
                ("result", &self.result),
                ("origin", &origin),
                ("direction", &direction),
                ("round", &round),
            ];
            storage.dispatch(batch, &self.kernel, storage.jobs.triangles, &args)?;
        }
        let ids: Vec<_> = storage.places.iter().map(|place| place.id).collect();
        Ok(self.result.record_read(batch, ..)?.map(move |result| {
            let (distance, &garment) = (f32::from_bits(result[0]), ids.get(result[1] as usize)?);
            Some(Pick {
                garment,
                vertex: result[2],
                position: origin + distance * direction,
                distance,
            })
        }))
    }
}
