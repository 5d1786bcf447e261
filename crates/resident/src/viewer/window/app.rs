//! The demo among egui's widgets: recorded into its encoder, and drawn in its render pass.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use eframe::egui::{self, Color32, Event, Key, PointerButton};
use eframe::egui_wgpu::{
    Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor,
};
use gpu_core::{Gpu, RenderTarget, wgpu};

use super::controls::{self, Action};
use super::job::{Job, Outcome};
use super::{DEPTH_BITS, FirstView, SAMPLES};
use crate::scenes::shading::BACKGROUND;
use crate::viewer::files::Role;
use crate::viewer::gestures::Gesture;
use crate::viewer::{Demo, Notice, Targets};

/// The id of the mouse among the pointers. Fingers count from zero.
const MOUSE: i64 = -1;

/// The [`Demo`] itself lives among egui's callback resources, where the callback can reach it too.
pub(super) struct App {
    egui: RenderState,
    job: Option<Job>,
    direction: [f32; 3],
}

impl App {
    /// If the device is lost, this closes the window and leaves the reason in `loss`.
    pub(super) fn new(
        context: &eframe::CreationContext<'_>,
        first: FirstView<'_>,
        loss: Arc<OnceLock<String>>,
    ) -> Result<Self> {
        let egui = context.wgpu_render_state.clone().context("eframe is not drawing with wgpu")?;
        let window = context.egui_ctx.clone();
        egui.device.set_device_lost_callback(move |reason, message| {
            if reason == wgpu::DeviceLostReason::Unknown {
                loss.get_or_init(|| message);
                window.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        });
        let gpu = Gpu::from_wgpu(egui.device.clone(), egui.queue.clone())?;
        let mut target = RenderTarget::new(egui.target_format).samples(SAMPLES.into());
        target.depth = eframe::egui_wgpu::depth_format_from_bits(DEPTH_BITS, 0);
        let view = first(&gpu, target)?;
        let demo = Demo::new(gpu, Targets { meshes: target, splats: target }, view);
        egui.renderer.write().callback_resources.insert(demo);
        controls::set_style(&context.egui_ctx);
        Ok(Self { egui, job: None, direction: [0.0; 3] })
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let mut renderer = self.egui.renderer.write();
        let Some(demo) = renderer.callback_resources.get_mut::<Demo>() else { return };
        let window = ui.ctx().clone();

        let dropped: Vec<_> = ui.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        if !dropped.is_empty() {
            self.job = Some(Job::open(window.clone(), async { dropped }, Role::Any));
        }
        if let Some(outcome) = self.job.as_ref().and_then(Job::outcome) {
            self.job = None;
            demo.attempt(|demo| {
                match outcome? {
                    Outcome::Opened(opened, role) => {
                        demo.notices.clear();
                        demo.open(*opened, role);
                    }
                    Outcome::Messages(lines) => demo
                        .notices
                        .extend(lines.into_iter().map(|text| Notice { text, is_error: false })),
                }
                Ok(())
            });
        }

        let rows = demo.rows();
        match controls::show(ui, &rows, &demo.notices, self.job.as_ref()) {
            Some(Action::Input(input)) => demo.input(input),
            Some(Action::Open(role)) => self.job = Some(Job::choose(window.clone(), role)),
            Some(Action::Dismiss(index)) => drop(demo.notices.remove(index)),
            Some(Action::Cancel) => self.job = None,
            None => {}
        }
        if let Some(export) = demo.export.take() {
            self.job = Some(Job::save(window.clone(), export));
        }

        egui::CentralPanel::no_frame().show(ui, |ui| {
            let response = ui.allocate_response(ui.available_size(), egui::Sense::drag());
            gestures(&response, &mut self.direction)
                .into_iter()
                .for_each(|gesture| demo.gesture(gesture));
            let (rect, seconds) = (response.rect, ui.input(|input| input.stable_dt));
            ui.painter().add(Callback::new_paint_callback(rect, Paint { rect, seconds, window }));
            if ui.input(|input| !input.raw.hovered_files.is_empty()) {
                ui.painter().rect_filled(rect, 0, Color32::from_black_alpha(150));
                let font = egui::FontId::proportional(24.0);
                ui.painter().text(
                    rect.center(),
                    egui::Align2::CENTER_CENTER,
                    "Drop to open",
                    font,
                    Color32::WHITE,
                );
            }
        });
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        let [r, g, b] = BACKGROUND;
        [r, g, b, 1.0]
    }
}

/// What the user did to the picture in this frame. `direction` is that of the keys held before.
fn gestures(picture: &egui::Response, direction: &mut [f32; 3]) -> Vec<Gesture> {
    let (rect, is_hovered) = (picture.rect, picture.contains_pointer());
    let place = |point: egui::Pos2| {
        [point.x - rect.center().x, rect.center().y - point.y].map(|x| x / rect.height().max(1.0))
    };
    picture.ctx.input(|input| {
        let time = input.time;
        // egui also reports the first finger as the mouse.
        let is_touch = input.events.iter().any(|event| matches!(event, Event::Touch { .. }));
        let gesture = |event: &Event| match *event {
            Event::Touch { id, phase, pos, .. } => Some(match (phase, id.0.cast_signed()) {
                (egui::TouchPhase::Start, id) if rect.contains(pos) => {
                    Gesture::Down { id, at: place(pos), pans: false }
                }
                (egui::TouchPhase::Move, id) => Gesture::Move { id, at: place(pos) },
                (_, id) => Gesture::Up { id, time },
            }),
            _ if is_touch => None,
            Event::PointerButton { pos, button, pressed: true, modifiers } if is_hovered => {
                Some(Gesture::Down {
                    id: MOUSE,
                    at: place(pos),
                    pans: button != PointerButton::Primary || modifiers.shift,
                })
            }
            Event::PointerButton { pressed: false, .. } => Some(Gesture::Up { id: MOUSE, time }),
            Event::PointerMoved(pos)
                if input.pointer.any_down() || input.pointer.any_released() =>
            {
                Some(Gesture::Move { id: MOUSE, at: place(pos) })
            }
            _ => None,
        };
        let mut gestures: Vec<_> = input.events.iter().filter_map(gesture).collect();
        let factor = (input.smooth_scroll_delta.y / 400.0).exp() * input.zoom_delta();
        if is_hovered && factor != 1.0 && !input.any_touches() {
            gestures.push(Gesture::Zoom { factor });
        }
        let held = [(Key::D, Key::A), (Key::E, Key::Q), (Key::S, Key::W)]
            .map(|(more, less)| f32::from(input.key_down(more)) - f32::from(input.key_down(less)));
        if std::mem::replace(direction, held) != held {
            gestures.push(Gesture::Keys { direction: held });
        }
        gestures
    })
}

struct Paint {
    rect: egui::Rect,
    seconds: f32,
    window: egui::Context,
}

impl CallbackTrait for Paint {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let viewport = egui::PaintCallbackInfo {
            viewport: self.rect,
            clip_rect: self.rect,
            pixels_per_point: screen.pixels_per_point,
            screen_size_px: screen.size_in_pixels,
        }
        .viewport_in_pixels();
        // A minimised window has no pixels.
        let size = [viewport.width_px, viewport.height_px].map(|side| side.max(1).unsigned_abs());
        if let Some(demo) = resources.get_mut::<Demo>() {
            // One frame more than the demo asks for, so that the panel shows its last readings.
            let wanted = demo.wants_frame();
            demo.prepare(&mut demo.gpu.batch(encoder), size, self.seconds);
            if wanted || demo.wants_frame() {
                self.window.request_repaint();
            }
        }
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(demo) = resources.get::<Demo>() {
            demo.draw(pass);
        }
    }
}
