//! Finding the splat under a pixel.

use glam::Vec2;
use gpu_core::{Arg, Batch, Buffer, Error, Gpu, Kernel, Readback, Result, Shader};

use super::records::{RecordSlot, Records};
use crate::Sorter;
use crate::budget::{Plan, Planner};
use crate::camera::pixels;

/// The sorted splats are cut into this many segments, a thread each, which the CPU then joins.
const SEGMENTS: u32 = 4096;
const THREADS: u32 = 64;

/// The splat that adds most to a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// Its object's place in the list that was drawn.
    pub object: usize,
    /// Its index in that object's scene. With levels of detail, that counts through all the levels.
    pub splat: u32,
    /// The z of its centre, in the camera's axes.
    pub z: f32,
    /// Its share of the pixel, from 0 to 1: its alpha there, times the light that reaches it.
    pub weight: f32,
}

gpu_core::wgsl_struct! {
    struct Segment {
        /// The share of light that passes the whole segment.
        transmittance: f32,
        /// This and the fields below describe the splat that adds most within the segment.
        weight: f32,
        z: f32,
        leaf: u32,
        number: u32,
    }
}

#[derive(Debug)]
pub(super) struct Picker {
    kernel: Kernel,
    segments: Buffer<Segment>,
}

impl Picker {
    /// `shader` is `pick.wgsl`, with `projected.wgsl`.
    pub(super) fn new(gpu: &Gpu, shader: Shader) -> Result<Self> {
        let shader = shader
            .slot("projected", RecordSlot::Load)
            .include(&Planner::identity_shader())
            .constant("SEGMENTS", SEGMENTS)
            .read::<u32>("order")
            .read::<u32>("visible")
            .write::<Segment>("segments")
            .param::<Vec2>("point")
            .workgroup_size([THREADS]);
        let segments = Buffer::new(gpu, "picked splats", SEGMENTS)?;
        Ok(Self { kernel: Kernel::new(gpu, &shader)?, segments })
    }

    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        records: &Records,
        sorter: &Sorter,
        (planner, plan): (&Planner, &Plan),
        pixel: [u32; 2],
    ) -> Result<Readback<Option<Pick>>> {
        let (mut args, point) = (planner.identity_args(plan), pixels(pixel) + 0.5);
        args.extend::<[Arg<'_>; _]>([
            ("projected", records),
            ("order", sorter.indices()),
            ("visible", sorter.count()),
            ("segments", &self.segments),
            ("point", &point),
        ]);
        self.kernel.dispatch(batch, SEGMENTS, &args)?;
        let plan = plan.clone();
        Ok(self.segments.record_read(batch, ..)?.map(move |segments| join(&segments, &plan)))
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.segments.byte_len()
    }
}

fn join(segments: &[Segment], plan: &Plan) -> Option<Pick> {
    let mut transmittance = 1.0;
    let shaded = segments.iter().map(|segment| {
        let weight = transmittance * segment.weight;
        transmittance *= segment.transmittance;
        (weight, segment)
    });
    let (weight, best) =
        shaded.filter(|&(weight, _)| weight > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (object, splat) = plan.owner([best.leaf, best.number])?;
    Some(Pick { object, splat, z: best.z, weight })
}

/// `size` is that of the last frame, if there is one.
pub(super) fn check_pixel([x, y]: [u32; 2], size: Option<[u32; 2]>) -> Result<()> {
    let problem = match size {
        Some([width, height]) if x < width && y < height => return Ok(()),
        Some([width, height]) => format!("({x}, {y}) is outside the picture of {width}×{height}"),
        None => "there is no frame to pick from; record one first".to_owned(),
    };
    Err(Error::invalid("the pixel to pick", problem))
}
