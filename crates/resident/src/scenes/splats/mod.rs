//! The splats scene: any number of files in one picture, by either renderer.

mod island;
mod lens;
mod model;
mod painter;

use glam::{Affine3A, DVec3, Vec3};
use gpu_core::{Batch, Gpu, RenderTarget, Result, wgpu};
use splats::{Axes, Bounds, Camera, ColorSpace, Compositor, GpuScene, Object, Scene};
use splats::{Stream, StreamOptions};

use crate::scenes::orbit::Orbit;
pub(crate) use island::island;
pub(crate) use lens::Lens;
pub(crate) use model::Model;
pub(crate) use painter::{Painter, Picture, Renderer, Style};

/// Scenes on the GPU, each turned into the axes of one world.
#[derive(Debug)]
pub(crate) struct World {
    parts: Vec<(Part, Affine3A)>,
    bounds: Bounds,
    /// Only splats in this box of the world are drawn.
    pub(crate) clip: Option<Bounds>,
}

#[derive(Debug)]
enum Part {
    Whole(Box<GpuScene>),
    Streamed(Box<Stream>),
}

impl Part {
    fn scene(&self) -> &GpuScene {
        match self {
            Self::Whole(scene) => scene,
            Self::Streamed(stream) => stream.scene(),
        }
    }
}

impl World {
    /// An [`Orbit`] needs [`Axes::RUB`]; a cameras file needs the axes of its scene. The world's zero
    /// is the first scene's origin. Models that have levels share the pool by their sizes.
    pub(crate) fn new(
        gpu: &Gpu,
        models: &[Model],
        axes: Axes,
        pool: StreamOptions,
    ) -> Result<Self> {
        let origin = |scene: &Scene| scene.axes().to(axes).as_dmat3() * scene.origin();
        let zero = models.first().map_or(DVec3::ZERO, |model| origin(&model.scene));
        let place = |Model { scene, .. }: &Model| {
            Affine3A::from_mat3_translation(scene.axes().to(axes), (origin(scene) - zero).as_vec3())
        };
        // A small scene's pool is mostly padding, so count each as at least one full chunk.
        let size = |model: &Model| model.levels.as_ref().map_or(0, |_| model.count().max(1 << 16));
        let all: u64 = models.iter().map(size).sum();
        let part = |model: &Model| -> Result<_> {
            let Some(levels) = &model.levels else {
                return Ok(Part::Whole(GpuScene::new(gpu, &model.scene)?.into()));
            };
            let share = u128::from(pool.pool_bytes) * u128::from(size(model)) / u128::from(all);
            let options = pool.pool_bytes(u64::try_from(share).unwrap_or(u64::MAX));
            Ok(Part::Streamed(Stream::new(gpu, levels, &options)?.into()))
        };
        let parts = models.iter().map(|model| Ok((part(model)?, place(model))));
        let bounds =
            models.iter().filter_map(|model| Some(model.bounds()?.transformed(place(model))));
        let bounds = bounds.reduce(|all, next| all.union(&next));
        Ok(Self {
            parts: parts.collect::<Result<_>>()?,
            bounds: bounds.unwrap_or(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }),
            clip: None,
        })
    }

    pub(crate) fn objects(&self) -> Vec<Object<'_>> {
        let objects = self.parts.iter().map(|(part, place)| {
            let clip = self.clip.map(|clip| clip.transformed(place.inverse()));
            clip.into_iter().fold(Object::new(part.scene()).transform(*place), Object::clip)
        });
        objects.collect()
    }

    pub(crate) fn count(&self) -> u64 {
        self.parts.iter().map(|(part, _)| u64::from(part.scene().count())).sum()
    }

    pub(crate) fn streams(&mut self) -> impl Iterator<Item = &mut Stream> {
        self.parts.iter_mut().filter_map(|(part, _)| match part {
            Part::Whole(_) => None,
            Part::Streamed(stream) => Some(&mut **stream),
        })
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// A view of the bulk of the splats, for a picture whose width over its height is `aspect`.
    pub(crate) fn framing(&self, aspect: f32) -> Orbit {
        // The sphere around a box leaves a margin at its sides. A long box reaches the sphere at
        // its ends, so add one there.
        let Bounds { min, max } = self.bounds;
        let radius = self.bounds.radius().max(0.62 * (max - min).max_element());
        Orbit::framing(self.bounds.center(), radius / aspect.min(1.0))
    }
}

/// Draws a [`World`] within a host's frame loop and render pass. `world` and `painter` may be
/// replaced at any time.
#[derive(Debug)]
pub(crate) struct SplatsScene {
    pub(crate) world: World,
    pub(crate) painter: Painter,
    compositor: Compositor,
}

impl SplatsScene {
    pub(crate) fn new(gpu: &Gpu, target: RenderTarget, world: World, style: Style) -> Result<Self> {
        let space = if target.color.is_srgb() { ColorSpace::Linear } else { ColorSpace::Encoded };
        let compositor = Compositor::new(gpu, target, space)?;
        Ok(Self { world, painter: Painter::new(gpu, style)?, compositor })
    }

    /// Records the whole picture, off screen.
    pub(crate) fn prepare(&mut self, batch: &mut Batch<'_>, camera: &Camera) -> Result<()> {
        self.world.streams().try_for_each(|stream| stream.update(batch))?;
        let picture = self.painter.paint(batch, camera, &self.world)?;
        self.compositor.prepare(batch, &picture.color)
    }

    /// Lays the picture over the pass.
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.compositor.draw(pass);
    }
}

#[cfg(test)]
mod tests {
    use splats::Splat;
    use test_support::{baseline_gpu, block_on};

    use super::*;
    use crate::canvas;

    #[test]
    fn either_renderer_draws_into_a_viewport_of_a_hosts_pass() {
        let (gpu, folder) = (baseline_gpu(), tempfile::tempdir().unwrap());
        let path = folder.path().join("a.png");
        let scenes = [Scene::new(vec![Splat::round(Vec3::ZERO, 1.0, Vec3::X)]).into()];
        for renderer in [Renderer::Tiles, Renderer::Quads] {
            let world = World::new(&gpu, &scenes, Axes::RUB, Default::default()).unwrap();
            let camera = Lens::default().camera(&world.framing(1.0), [101, 101]);
            let style = Style { renderer, ..Style::default() };
            let mut scene = SplatsScene::new(&gpu, canvas::TARGET, world, style).unwrap();
            let prepare =
                move |batch: &mut Batch<'_>| scene.prepare(batch, &camera).map(|()| scene);
            let draw = |scene: &SplatsScene, pass: &mut wgpu::RenderPass<'_>| {
                pass.set_viewport(300.0, 200.0, 101.0, 101.0, 0.0, 1.0);
                scene.draw(pass);
            };
            block_on(canvas::save(&gpu, &path, prepare, draw)).unwrap();
            let picture = image::open(&path).unwrap().into_rgb8();
            assert_eq!(picture[(350, 250)].0, [255, 0, 0]);
            assert!(picture[(300, 200)][0] < 80 && picture[(300, 200)][2] == 0);
        }
    }
}
