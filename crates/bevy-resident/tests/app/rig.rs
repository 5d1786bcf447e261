//! An app that draws into an image.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::tracing::{Event, Level, Subscriber, field::Field};
use bevy::log::tracing_subscriber::layer::{Context, SubscriberExt};
use bevy::log::tracing_subscriber::util::SubscriberInitExt;
use bevy::log::{LogPlugin, tracing_subscriber};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_resident::{ClothPlugin, SplatsPlugin};
use image::RgbaImage;
use tempfile::TempDir;

pub(crate) const SIDE: u32 = 128;
pub(crate) const FRAME_RATE: u32 = 20;

/// The log is the process's, so one app runs at a time.
static TURN: Mutex<()> = Mutex::new(());
static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct ErrorLog;

impl<S: Subscriber> tracing_subscriber::Layer<S> for ErrorLog {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() == Level::ERROR {
            let mut text = String::new();
            event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
                text += &format!("{value:?} ")
            });
            eprintln!("logged: {text}");
            ERRORS.lock().unwrap().push(text);
        }
    }
}

pub(crate) struct Rig {
    pub(crate) app: App,
    assets: TempDir,
    image: Handle<Image>,
    _turn: MutexGuard<'static, ()>,
}

impl Rig {
    /// The app's time advances only in [`Self::run`].
    pub(crate) fn new() -> Self {
        static LOG: Once = Once::new();
        LOG.call_once(|| tracing_subscriber::registry().with(ErrorLog).init());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut app, assets) = (App::new(), tempfile::tempdir().unwrap());
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path: assets.path().to_str().unwrap().into(), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>();
        app.add_plugins((plugins, SplatsPlugin, ClothPlugin::default()))
            .insert_resource(ClearColor(Color::BLACK))
            .insert_resource(TimeUpdateStrategy::ManualDuration(
                Duration::from_secs(1) / FRAME_RATE,
            ));
        app.finish();
        app.cleanup();
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        let mut image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let image = app.world_mut().add_asset(image);
        // Drivers that do not suit this machine complain while the adapter is chosen.
        ERRORS.lock().unwrap().clear();
        Self { app, assets, image, _turn: turn }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.assets.path()
    }

    pub(crate) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub(crate) fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub(crate) fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.app.world_mut().add_asset(asset)
    }

    /// Four metres along z, looking at the origin, and with colours as they are.
    pub(crate) fn camera(&mut self) -> Entity {
        let target = RenderTarget::Image(self.image.clone().into());
        let plain = (Tonemapping::None, DebandDither::Disabled, Msaa::Off);
        self.spawn((Camera3d::default(), target, plain, Transform::from_xyz(0.0, 0.0, 4.0)))
    }

    /// A material of one colour, on both sides and in any light.
    pub(crate) fn unlit(&mut self, color: Color) -> MeshMaterial3d<StandardMaterial> {
        MeshMaterial3d(self.add(StandardMaterial { unlit: true, cull_mode: None, ..color.into() }))
    }

    pub(crate) fn run(&mut self, frames: u32) {
        self.app.world_mut().resource_mut::<Time<Virtual>>().unpause();
        (0..frames).for_each(|_| self.app.update());
        self.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    }

    /// Runs frames until some background work has finished.
    pub(crate) fn wait(&mut self, mut has_happened: impl FnMut(&mut Self) -> bool) {
        for _ in 0..2000 {
            self.app.update();
            if has_happened(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("it never happened");
    }

    /// The picture, once changes have reached it. `RESIDENT_PICTURES` names a folder to keep it in.
    pub(crate) fn picture(&mut self, name: &str) -> Picture {
        (0..4).for_each(|_| self.app.update());
        let read = Arc::new(Mutex::new(None));
        let (reader, written) = (self.spawn(Readback::texture(self.image.clone())), read.clone());
        self.edit(reader).observe(move |done: On<ReadbackComplete>| {
            *written.lock().unwrap() = RgbaImage::from_raw(SIDE, SIDE, done.data.clone());
        });
        self.wait(|_| read.lock().unwrap().is_some());
        self.edit(reader).despawn();
        let picture = read.lock().unwrap().take().unwrap();
        if let Some(folder) = std::env::var_os("RESIDENT_PICTURES") {
            picture.save(Path::new(&folder).join(format!("{name}.png"))).unwrap();
        }
        Picture(picture)
    }

    /// Checks that exactly these errors were logged since the last check, in any order.
    #[track_caller]
    pub(crate) fn assert_logged(&mut self, expected: &[&str]) {
        let errors = std::mem::take(&mut *ERRORS.lock().unwrap());
        let is_there = |text: &&str| errors.iter().any(|error| error.contains(text));
        assert!(errors.len() == expected.len() && expected.iter().all(is_there), "{errors:#?}");
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_logged(&[]);
        }
    }
}

/// Shows four metres each way.
pub(crate) fn orthographic() -> Projection {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 4.0 };
    OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into()
}

#[derive(PartialEq)]
pub(crate) struct Picture(pub(crate) RgbaImage);

impl Picture {
    /// Encoded, and from 0 to 1.
    pub(crate) fn pixel(&self, x: u32, y: u32) -> Vec3 {
        Vec3::from_slice(&self.0.get_pixel(x, y).0.map(f32::from)) / 255.0
    }

    /// Each pixel's place in metres in an [`orthographic`] view, and its colour.
    pub(crate) fn points(&self) -> impl Iterator<Item = (Vec2, Vec3)> {
        self.0.enumerate_pixels().map(|(x, y, _)| {
            let across = (UVec2::new(x, y).as_vec2() + 0.5) / SIDE as f32;
            (Vec2::new(4.0, -4.0) * (across - 0.5), self.pixel(x, y))
        })
    }

    /// The box, in metres, around the pixels that are near `color`.
    pub(crate) fn extent(&self, color: Vec3) -> Option<Rect> {
        let found = self.points().filter(|point| point.1.distance(color) < 0.3);
        found.map(|(at, _)| Rect::from_corners(at, at)).reduce(|one, other| one.union(other))
    }

    pub(crate) fn psnr(&self, other: &Self) -> f32 {
        let squares = self.points().zip(other.points()).map(|(a, b)| a.1.distance_squared(b.1));
        -10.0 * (squares.sum::<f32>() / (3 * SIDE * SIDE) as f32).log10()
    }
}

#[track_caller]
pub(crate) fn assert_color(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 0.04, "{found} is not {expected}");
}
