//! The demo in a browser. It runs in workers, so the page's own thread has only the controls:
//! `web/stage.js` drives a [`Stage`], and `web/job.js` calls [`jobs`].

#![allow(unreachable_pub, missing_debug_implementations, reason = "only JavaScript uses these")]

mod jobs;
mod parcel;

use anyhow::{Context, Result, bail};
use gpu_core::{Attachments, Gpu, RenderTarget, wgpu};
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

use super::files::{Opened, Role};
use super::views::{self, Tab};
use super::{Demo, Targets};
use crate::scenes::shading::clear_color;
use crate::scenes::splats::Model;
use jobs::Files;

/// The most pixels in a draft, and in any picture.
const DRAFT_PIXELS: f32 = 0.34e6;
const MOST_PIXELS: f32 = 4e6;
/// The highest device pixel ratio that is used. Phones have more, which would cost much and show
/// little.
const MAX_PIXEL_RATIO: f32 = 2.0;

#[wasm_bindgen]
extern "C" {
    /// Raises the worker's `error` event, which the page shows.
    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: JsError);
}

/// Runs in each worker as its module starts.
pub(crate) fn start() {
    std::panic::set_hook(Box::new(|panic| report_error(JsError::new(&panic.to_string()))));
}

fn for_javascript(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}

/// A streamed scene whose index has been fetched.
#[wasm_bindgen]
pub struct Streamed(Opened);

#[wasm_bindgen]
impl Streamed {
    /// `index` is the name of a file in the folder at the address `folder`.
    pub async fn fetch(folder: String, index: String) -> Result<Streamed, JsError> {
        let levels = splats::Levels::open(splats::Source::http(&folder), &index).await;
        let (levels, mut scene) = (levels.map_err(for_javascript)?, splats::Scene::default());
        scene.set_axes(levels.axes());
        Ok(Self(Opened::streamed(&index, Model { scene, levels: Some(levels) })))
    }
}

/// The demo on a canvas, in the rendering worker. Values other than numbers and bytes cross to
/// JavaScript as JSON.
#[wasm_bindgen]
pub struct Stage {
    demo: Demo,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    /// For the target and the size of the last frame.
    attachments: Option<(RenderTarget, [u32; 2], Attachments)>,
}

#[wasm_bindgen]
impl Stage {
    /// With `awaits_file`, a file is about to replace the first view, so it starts with the
    /// cheapest one.
    pub async fn create(canvas: OffscreenCanvas, awaits_file: bool) -> Result<Stage, JsError> {
        Self::on(canvas, if awaits_file { Tab::Normals } else { Tab::Cloth })
            .await
            .map_err(for_javascript)
    }

    pub fn input(&mut self, input: &str) -> Result<(), JsError> {
        self.demo.input(serde_json::from_str(input)?);
        Ok(())
    }

    pub fn gesture(&mut self, gesture: &str) -> Result<(), JsError> {
        self.demo.gesture(serde_json::from_str(gesture)?);
        Ok(())
    }

    /// Shows what [`jobs::decode`] made of the files that `read` reads.
    pub fn open(&mut self, parcel: Vec<u8>, role: &str, read: Function) -> Result<(), JsError> {
        let role = serde_json::from_value(role.into())?;
        self.demo.attempt(|demo| {
            parcel::unpack_opened(parcel, &Files(read)).map(|opened| demo.open(opened, role))
        });
        Ok(())
    }

    pub fn stream(&mut self, scene: Streamed) {
        self.demo.open(scene.0, Role::Any);
    }

    /// The rows of the panel, the new notices, and the name of a file that is to be saved.
    pub fn report(&mut self) -> String {
        let (rows, notices) = (self.demo.rows(), std::mem::take(&mut self.demo.notices));
        let export = self.demo.export.as_ref().map(|export| &export.name);
        serde_json::json!({ "rows": rows, "notices": notices, "saving": export }).to_string()
    }

    /// What [`jobs::encode`] needs for that file.
    pub fn take_export(&mut self) -> Option<Vec<u8>> {
        self.demo.export.take().as_ref().map(parcel::pack_export)
    }

    pub fn wake(&mut self) {
        self.demo.wake();
    }

    pub fn wants_frame(&mut self) -> bool {
        self.demo.wants_frame()
    }

    pub fn is_software(&self) -> bool {
        self.demo.is_software()
    }

    /// Draws a frame for a canvas of this size in CSS pixels, where `density` is the device pixel
    /// ratio. The promise resolves when the GPU has finished the frame.
    pub fn frame(
        &mut self,
        width: f32,
        height: f32,
        density: f32,
        seconds: f32,
    ) -> Result<Promise, JsError> {
        let points = glam::Vec2::new(width, height).max(glam::Vec2::ONE);
        let pixels = if self.demo.is_draft() { DRAFT_PIXELS } else { MOST_PIXELS };
        let longest = self.demo.gpu.limits().max_texture_dimension_2d as f32;
        let scale = density
            .min(MAX_PIXEL_RATIO)
            .min((pixels / points.element_product()).sqrt())
            .min(longest / points.max_element());
        let size = (points * scale).round().as_uvec2().max(glam::UVec2::ONE);
        let submission = self.draw(size.into(), seconds).map_err(for_javascript)?;
        Ok(wasm_bindgen_futures::future_to_promise(async move {
            submission
                .wait()
                .await
                .map(|()| JsValue::UNDEFINED)
                .map_err(|error| for_javascript(error).into())
        }))
    }
}

impl Stage {
    async fn on(canvas: OffscreenCanvas, tab: Tab) -> Result<Self> {
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas));
        let surface = surface
            .ok()
            .context("it needs WebGPU in a worker, which this browser does not offer")?;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await;
        let adapter =
            adapter.ok().context("it needs WebGPU, and this browser offers no adapter")?;
        let request = adapter.request_device(&Gpu::device_descriptor(&adapter)).await;
        let (device, queue) = request.ok().context("the browser refused it a GPU device")?;
        device.set_device_lost_callback(|_, reason| {
            report_error(JsError::new(&format!("the GPU device was lost. {reason}")))
        });
        let gpu = Gpu::from_wgpu(device, queue)?;

        let configuration =
            surface.get_default_config(&adapter, 1, 1).context("the canvas has no format")?;
        let splats = RenderTarget::new(configuration.format);
        let meshes = splats.depth(wgpu::TextureFormat::Depth32Float).samples(4);
        let view = views::create(&gpu, meshes, tab, None)?;
        Ok(Self {
            demo: Demo::new(gpu, Targets { meshes, splats }, view),
            surface,
            configuration,
            attachments: None,
        })
    }

    fn draw(&mut self, size: [u32; 2], seconds: f32) -> Result<gpu_core::Submission> {
        let Self { demo, surface, configuration, .. } = self;
        let (gpu, target) = (demo.gpu.clone(), demo.target(demo.shown.tab()));
        let attachments = match self.attachments.take() {
            Some((for_target, for_size, attachments))
                if (for_target, for_size) == (target, size) =>
            {
                attachments
            }
            _ => {
                [configuration.width, configuration.height] = size;
                surface.configure(gpu.device(), configuration);
                Attachments::new(&gpu, target, size)?
            }
        };
        let (.., attachments) = self.attachments.insert((target, size, attachments));
        let wgpu::CurrentSurfaceTexture::Success(picture) = surface.get_current_texture() else {
            bail!("the canvas was lost");
        };
        let submission = gpu.submit(|batch| {
            demo.prepare(batch, size, seconds);
            let view = picture.texture.create_view(&Default::default());
            attachments
                .render_pass(batch, "picture", &view, clear_color(), |pass| demo.draw(pass))?;
            Ok(batch.submission())
        })?;
        gpu.queue().present(picture);
        Ok(submission)
    }
}
