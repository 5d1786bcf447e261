//! Drawing splats among an engine's meshes: the tile renderer fills textures, which two draws then
//! blend into the engine's render pass.

use glam::{UVec2, Vec2};
use gpu_core::slot::StorageTexture;
use gpu_core::wgpu::{self, TextureFormat, TextureView};
use gpu_core::{Arg, Batch, BoundPipeline, Error, Gpu, Kernel, RenderPipeline, RenderState};
use gpu_core::{RenderTarget, Result, Shader, Size, check_limit};

use crate::composite::{screen_shader, unfiltered};
use crate::{Camera, ColorSpace, Object, RenderOptions, TileRenderer, TileTarget};

/// The width and height of a workgroup of `behind.wgsl`.
const SIDE: u32 = 8;

/// Draws splats into a render pass that already has your opaque meshes.
///
/// Meshes hide the splats behind them, with antialiased edges if the pass is multisampled. Splats mix
/// with what is behind them in sRGB-encoded values, as they were trained to, in any colour space. Where
/// splats cover at least half of a pixel they write their mean depth, and so hide what you draw later.
/// It holds one view at a time.
#[derive(Debug)]
pub struct Layer {
    renderer: TileRenderer,
    target: RenderTarget,
    copy: Kernel,
    /// For the pixels that write depth, and for those that do not.
    pipelines: [RenderPipeline; 2],
    textures: Option<Textures>,
    prepared: Option<[BoundPipeline; 2]>,
}

/// The textures between the renderer and the pass, all of the camera's size.
#[derive(Debug)]
struct Textures {
    picture: TextureView,
    distances: TextureView,
    occluder: TextureView,
    background: TextureView,
}

impl Layer {
    /// A layer for passes like `target`, whose colours are in `space`.
    ///
    /// # Errors
    ///
    /// If `target` has no depth or cannot be blended into, or an option is out of its range.
    pub fn new(
        gpu: &Gpu,
        target: RenderTarget,
        space: ColorSpace,
        options: &RenderOptions,
    ) -> Result<Self> {
        if target.depth.is_none() {
            let problem = "it has no depth; without meshes, use a `Compositor`";
            return Err(Error::invalid("the target of a layer of splats", problem));
        }
        let copy = Shader::new("copy behind splats", include_str!("behind.wgsl"))
            .constant("SAMPLES", target.samples)
            .constant("REVERSE_Z", target.reverse_z)
            .slot("depth", unfiltered().multisampled(target.samples > 1))
            .slot("color", unfiltered())
            .slot("background", StorageTexture::new(TextureFormat::Rgba16Float))
            .slot("occluder", StorageTexture::new(TextureFormat::R32Float))
            .param::<UVec2>("origin")
            .workgroup_size([SIDE, SIDE]);
        let pipeline = |solid: bool| {
            let shader = screen_shader("splat layer", include_str!("layer.wgsl"), space)
                .constant("SOLID", solid)
                .slot("distances", unfiltered())
                .slot("background", unfiltered())
                .param::<Vec2>("depth_terms")
                .param::<u32>("orthographic");
            let state = RenderState::new(target)
                .blend(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)
                .depth_write(solid);
            RenderPipeline::new(gpu, &shader, &state)
        };
        let mut renderer = TileRenderer::new(gpu, options)?;
        let Textures { picture, distances, occluder, .. } = &Textures::new(gpu, [1, 1])?;
        renderer.expect_target(&TileTarget::new(picture).depth(distances).occluder(occluder))?;
        Ok(Self {
            renderer,
            target,
            copy: Kernel::new(gpu, &copy)?,
            pipelines: [pipeline(true)?, pipeline(false)?],
            textures: None,
            prepared: None,
        })
    }

    /// Records rendering `objects`, after your opaque meshes have written `color` and `depth`. The camera's
    /// picture is the pass's viewport, whose top left pixel is `origin`.
    ///
    /// Both need `TEXTURE_BINDING`. Of a multisampled pass, `color` is the resolved picture. If `depth`
    /// has stencil, view the depth alone.
    ///
    /// # Errors
    ///
    /// If the viewport does not fit the textures, the camera's [direction](Camera::reverse_z) is not the
    /// target's, or the renderer refuses the frame. Nothing is then drawn.
    pub fn prepare(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
        [color, depth]: [&TextureView; 2],
        origin: [u32; 2],
    ) -> Result<()> {
        self.prepared = None;
        camera.check()?;
        camera.check_direction(self.target)?;
        let size = camera.size();
        for whole in [color.texture().size(), depth.texture().size()] {
            for (axis, length) in [whole.width, whole.height].into_iter().enumerate() {
                let end = u64::from(origin[axis]) + u64::from(size[axis]);
                check_limit("the end of the viewport", end, "the size of its texture", length)?;
            }
        }
        let kept = self.textures.take().filter(|textures| textures.size() == size);
        let textures = kept.map_or_else(|| Textures::new(batch.gpu(), size), Ok)?;
        let Textures { picture, distances, occluder, background } =
            &*self.textures.insert(textures);

        let args: [Arg<'_>; 5] = [
            ("color", color),
            ("background", background),
            ("depth", depth),
            ("occluder", occluder),
            ("origin", &UVec2::from(origin)),
        ];
        self.copy.dispatch(
            batch,
            Size::workgroups([size[0].div_ceil(SIDE), size[1].div_ceil(SIDE), 1]),
            &args,
        )?;
        let target = TileTarget::new(picture).depth(distances).occluder(occluder);
        self.renderer.render(batch, camera, objects, &target)?;
        let args: [Arg<'_>; 5] = [
            ("background", background),
            ("picture", picture),
            ("distances", distances),
            ("depth_terms", &camera.depth_terms()),
            ("orthographic", &u32::from(camera.is_orthographic())),
        ];
        let [solid, thin] = &self.pipelines;
        self.prepared = Some([solid.bind(batch, &args)?, thin.bind(batch, &args)?]);
        Ok(())
    }

    /// Draws what was last prepared into the pass's viewport. It sets the pass's pipeline, and bind
    /// groups 0 and 1.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        for bound in self.prepared.iter().flatten() {
            bound.set(pass);
            pass.draw(0..3, 0..1);
        }
    }

    /// The renderer inside, to pick from or to give a budget.
    pub fn renderer(&mut self) -> &mut TileRenderer {
        &mut self.renderer
    }
}

impl Textures {
    fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
        let texture = |label, format| gpu.texture_2d(label, size, format, usage);
        Ok(Self {
            picture: texture("splat picture", TextureFormat::Rgba16Float)?,
            distances: texture("splat distances", TextureFormat::R32Float)?,
            background: texture("splat background", TextureFormat::Rgba16Float)?,
            occluder: texture("splat occluder", TextureFormat::R32Float)?,
        })
    }

    fn size(&self) -> [u32; 2] {
        [self.picture.texture().width(), self.picture.texture().height()]
    }
}
