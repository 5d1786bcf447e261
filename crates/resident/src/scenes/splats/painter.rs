//! One interface to both splat renderers, and the textures that they render into.

use glam::Vec4;
use gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Attachments, Batch, Error, Gpu, Readback, RenderTarget, Result};
use splats::{
    Camera, Pick, QuadRenderer, RenderOptions, Sorter, TileRenderer, TileTarget, TileUsage,
};

use super::World;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Renderer {
    /// Blend screen tiles in a compute shader.
    #[default]
    Tiles,
    /// Draw a quad for each splat, and let the hardware blend.
    Quads,
}

impl Renderer {
    /// The one that is quicker on `gpu`.
    pub(crate) fn fastest_on(gpu: &Gpu) -> Self {
        if gpu.info().device_type == wgpu::DeviceType::Cpu { Self::Quads } else { Self::Tiles }
    }
}

/// How a picture is made. A change needs a new [`Painter`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub(crate) renderer: Renderer,
    pub(crate) options: RenderOptions,
    /// Premultiplied and sRGB-encoded.
    pub(crate) background: Vec4,
    /// Whether to make a depth picture too, which only tiles can.
    pub(crate) depth: bool,
}

impl Default for Style {
    fn default() -> Self {
        let (renderer, options) = Default::default();
        Self { renderer, options, background: Vec4::W, depth: false }
    }
}

impl Style {
    /// The picture's format. Eight bits suffice only for opaque tiles: quads blend in the target,
    /// and a transparent picture is divided by its alpha later.
    fn format(&self) -> TextureFormat {
        let finished = self.renderer == Renderer::Tiles && self.background.w == 1.0;
        if finished { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba16Float }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    /// Premultiplied and sRGB-encoded, in `Rgba8Unorm` or `Rgba16Float`.
    pub(crate) color: TextureView,
    /// The camera's z, in `R32Float`.
    pub(crate) depth: Option<TextureView>,
    pub(crate) size: [u32; 2],
}

impl Picture {
    fn new(gpu: &Gpu, size: [u32; 2], style: &Style) -> Result<Self> {
        let written = match style.renderer {
            Renderer::Tiles => TextureUsages::STORAGE_BINDING,
            Renderer::Quads => TextureUsages::RENDER_ATTACHMENT,
        };
        let usage = written | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        let create = |format| gpu.texture_2d("splat picture", size, format, usage);
        let depth = style.depth.then(|| create(TextureFormat::R32Float)).transpose()?;
        Ok(Self { color: create(style.format())?, depth, size })
    }

    fn tile_target(&self, background: Vec4) -> TileTarget<'_> {
        let target = TileTarget::new(&self.color).background(background);
        self.depth.as_ref().map_or(target, |depth| target.depth(depth))
    }
}

#[derive(Debug)]
enum Engine {
    Tiles(Box<TileRenderer>),
    Quads(Box<QuadRenderer>),
}

/// Renders a [`World`] into textures of its own, which it resizes to match the camera.
#[derive(Debug)]
pub(crate) struct Painter {
    gpu: Gpu,
    style: Style,
    engine: Engine,
    picture: Picture,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu, style: Style) -> Result<Self> {
        let engine = match style.renderer {
            Renderer::Tiles => Engine::Tiles(TileRenderer::new(gpu, &style.options)?.into()),
            Renderer::Quads if style.depth => {
                return Err(Error::unsupported("a depth picture", "the tile renderer"));
            }
            Renderer::Quads => {
                let target = RenderTarget::new(style.format());
                Engine::Quads(QuadRenderer::new(gpu, target, &style.options)?.into())
            }
        };
        Ok(Self { gpu: gpu.clone(), style, engine, picture: Picture::new(gpu, [1, 1], &style)? })
    }

    pub(crate) fn style(&self) -> Style {
        self.style
    }

    pub(crate) fn set_budget(&mut self, budget: Option<u32>) {
        self.style.options.budget = budget;
        match &mut self.engine {
            Engine::Tiles(tiles) => tiles.set_budget(budget),
            Engine::Quads(quads) => quads.set_budget(budget),
        }
    }

    /// The sorter, which has the visible count.
    pub(crate) fn sorter(&self) -> &Sorter {
        match &self.engine {
            Engine::Tiles(tiles) => tiles.sorter(),
            Engine::Quads(quads) => quads.sorter(),
        }
    }

    /// Records a frame. If the tile lists overflow, it lacks its farthest splats; a later one will not.
    pub(crate) fn paint(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        world: &World,
    ) -> Result<Picture> {
        let (picture, background) = (self.picture_for(camera)?, self.style.background);
        match &mut self.engine {
            Engine::Tiles(tiles) => {
                tiles.render(batch, camera, &world.objects(), &picture.tile_target(background))?;
            }
            Engine::Quads(quads) => {
                quads.prepare(batch, camera, &world.objects())?;
                draw_quads(batch, quads, &picture.color, background)?;
            }
        }
        Ok(picture)
    }

    /// Records finding out whether the last frame overflowed. Quads never do.
    pub(crate) fn record_usage(
        &self,
        batch: &mut Batch<'_>,
    ) -> Result<Option<Readback<TileUsage>>> {
        match &self.engine {
            Engine::Tiles(tiles) => tiles.record_usage(batch).map(Some),
            Engine::Quads(_) => Ok(None),
        }
    }

    /// Records finding the splat that shows most at a pixel of the last frame.
    pub(crate) fn record_pick(
        &mut self,
        batch: &mut Batch<'_>,
        pixel: [u32; 2],
    ) -> Result<Readback<Option<Pick>>> {
        match &mut self.engine {
            Engine::Tiles(tiles) => tiles.record_pick(batch, pixel),
            Engine::Quads(quads) => quads.record_pick(batch, pixel),
        }
    }

    /// **Submits** frames until one is complete.
    pub(crate) async fn paint_complete(
        &mut self,
        camera: &Camera,
        world: &World,
    ) -> Result<Picture> {
        let picture = self.picture_for(camera)?;
        let Engine::Tiles(tiles) = &mut self.engine else {
            return self.gpu.clone().submit(|batch| self.paint(batch, camera, world));
        };
        let target = picture.tile_target(self.style.background);
        tiles.render_complete(camera, &world.objects(), &target).await?;
        Ok(picture)
    }

    fn picture_for(&mut self, camera: &Camera) -> Result<Picture> {
        // A camera with no pixels gets its error from the renderer.
        let size = camera.size().map(|side| side.max(1));
        if self.picture.size != size {
            self.picture = Picture::new(&self.gpu, size, &self.style)?;
        }
        Ok(self.picture.clone())
    }
}

fn draw_quads(
    batch: &mut Batch<'_>,
    quads: &QuadRenderer,
    view: &TextureView,
    background: Vec4,
) -> Result<()> {
    let [r, g, b, a] = background.as_dvec4().to_array();
    let color = wgpu::Color { r, g, b, a };
    batch.stage("draw", |batch| {
        Attachments::default()
            .render_pass(batch, "splat quads", view, color, |pass| quads.draw(pass))
    })
}
