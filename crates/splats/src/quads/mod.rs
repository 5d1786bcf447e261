//! The renderer that draws splats as blended quads, in the caller's render pass.

use glam::Vec2;
use gpu_core::{Batch, BoundPipeline, Buffer, Gpu, Readback, RenderPipeline, RenderState};
use gpu_core::{Lazy, RenderTarget, Result, Shader, wgpu};

use crate::camera::pixels;
use crate::project::Projection;
use crate::{Camera, Object, Pick, RenderOptions, Sorter};

/// Draws splats back to front into your render pass. They are tested against its depth, and write
/// none, so draw them after opaque meshes.
///
/// Splats blend right in sRGB-encoded values, and best in `Rgba16Float`. If your pass holds linear
/// light, or has an sRGB format, draw them in a pass of their own and use a
/// [`Compositor`](crate::Compositor).
///
/// It holds one view at a time. For several, either draw each before preparing the next, in the same
/// encoder if you like, or give each view a renderer.
#[derive(Debug)]
pub struct QuadRenderer {
    projection: Projection,
    target: RenderTarget,
    perspective: RenderPipeline,
    orthographic: Lazy<RenderPipeline>,
    corners: Buffer<u32>,
    prepared: Option<BoundPipeline>,
}

impl QuadRenderer {
    /// A renderer for passes like `target`.
    ///
    /// # Errors
    ///
    /// If an option is out of its range, or the device cannot render to `target` or blend in its
    /// colour format.
    pub fn new(gpu: &Gpu, target: RenderTarget, options: &RenderOptions) -> Result<Self> {
        let projection = Projection::new(gpu, options, false)?;
        let corners: Vec<u32> = (0..Sorter::QUADS_PER_INSTANCE)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner))
            .collect();
        let shader = Shader::new("splat quads", include_str!("quads.wgsl"))
            .include(&projection.record_reader());
        Ok(Self {
            perspective: pipeline(gpu, shader.clone(), target, false)?,
            orthographic: Lazy::new(gpu, move |gpu| pipeline(gpu, shader.clone(), target, true)),
            projection,
            target,
            corners: Buffer::from_slice(gpu, "splat quad corners", &corners)?,
            prepared: None,
        })
    }

    /// Records projecting and sorting `objects`, all together, for a viewport of the camera's size.
    ///
    /// # Errors
    ///
    /// If the camera or an object has an invalid value, the splats exceed the budget or
    /// [`GpuScene::max_capacity`](crate::GpuScene::max_capacity), or the target has depth and the
    /// camera's [direction](Camera::reverse_z) is not the target's. Nothing is then drawn.
    pub fn prepare(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
    ) -> Result<()> {
        self.prepared = None;
        camera.check_direction(self.target)?;
        self.projection.record(batch, camera, objects, 0)?;
        let sorter = self.projection.sorter();
        let pipeline =
            if camera.is_orthographic() { self.orthographic.get()? } else { &self.perspective };
        let bound = pipeline.bind(
            batch,
            &[
                ("projected", self.projection.records()),
                ("order", sorter.indices()),
                ("visible", sorter.count()),
                ("size", &pixels(camera.size())),
                ("depth_terms", &camera.depth_terms()),
            ],
        )?;
        self.prepared = Some(bound);
        Ok(())
    }

    /// Draws what was last prepared, with one indirect draw. It sets the pass's pipeline, its index
    /// buffer, and bind groups 0 and 1.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(bound) = &self.prepared {
            bound.set(pass);
            pass.set_index_buffer(self.corners.raw().slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed_indirect(self.sorter().draw_arguments().raw(), 0);
        }
    }

    /// Records finding the splat that adds most to `pixel`, from the top left, in the frame that was
    /// prepared last. The answer is `None` where there is no splat. Meshes hide nothing from it:
    /// compare [`Pick::z`] with your own depth.
    ///
    /// # Errors
    ///
    /// If there is no such frame, or the pixel is outside its picture.
    pub fn record_pick(
        &mut self,
        batch: &mut Batch<'_>,
        pixel: [u32; 2],
    ) -> Result<Readback<Option<Pick>>> {
        self.projection.record_pick(batch, pixel)
    }

    /// The sorter, which has the visible count. Its indices run through the objects in turn,
    /// if the frame has no budget and no levels of detail, and all its objects fit the device.
    pub fn sorter(&self) -> &Sorter {
        self.projection.sorter()
    }

    /// Changes the [budget](RenderOptions#structfield.budget) of the frames that follow.
    pub fn set_budget(&mut self, budget: Option<u32>) {
        self.projection.set_budget(budget);
    }

    /// Makes room for exactly `splats` in a frame. Without this, room grows as it is needed.
    ///
    /// # Errors
    ///
    /// If `splats` is over [`GpuScene::max_capacity`](crate::GpuScene::max_capacity).
    pub fn set_capacity(&mut self, splats: u32) -> Result<()> {
        self.prepared = None;
        self.projection.set_capacity(splats)
    }

    /// The GPU memory that it holds, in bytes.
    pub fn byte_len(&self) -> u64 {
        self.projection.byte_len() + self.corners.byte_len()
    }
}

fn pipeline(
    gpu: &Gpu,
    shader: Shader,
    target: RenderTarget,
    orthographic: bool,
) -> Result<RenderPipeline> {
    let shader = shader
        .constant("QUADS_PER_INSTANCE", Sorter::QUADS_PER_INSTANCE)
        .constant("ORTHOGRAPHIC", orthographic)
        .read::<u32>("order")
        .read::<u32>("visible")
        .param::<Vec2>("size")
        .param::<Vec2>("depth_terms");
    let state = RenderState::new(target)
        .blend(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)
        .depth_write(false);
    RenderPipeline::new(gpu, &shader, &state)
}
