//! The interactive demo. [`Demo`] holds all of it except the surface and the widgets: [`window`]
//! supplies those with egui, and `page` with a canvas and HTML.

mod camera;
mod files;
mod gestures;
#[cfg(target_arch = "wasm32")]
pub(crate) mod page;
mod panel;
pub(crate) mod views;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod window;

use anyhow::Result;
use gpu_core::{Batch, Gpu, RenderTarget, wgpu};

use files::{Contents, Export, Opened, Role};
use gestures::{Gesture, Gestures};
use panel::{Input, Panel, Row, Section};
use views::{Frame, Tab, View};

/// How often the frame rate is brought up to date, in seconds.
const RATE_INTERVAL: f32 = 0.5;

/// The passes that views are drawn in.
#[derive(Clone, Copy, Debug)]
struct Targets {
    meshes: RenderTarget,
    splats: RenderTarget,
}

/// Something to tell the user once.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
struct Notice {
    text: String,
    is_error: bool,
}

struct Demo {
    gpu: Gpu,
    targets: Targets,
    shown: Box<dyn View>,
    /// The other tabs that have been opened, as they were left.
    hidden: Vec<Box<dyn View>>,
    gestures: Gestures,
    /// Messages that the window or the page has not shown yet.
    notices: Vec<Notice>,
    export: Option<Export>,
    /// Whether the picture that is shown is out of date, or only a draft.
    is_stale: bool,
    /// Whether the last frame failed. The next is tried when the user does something.
    has_failed: bool,
    /// The frames drawn and the seconds passed since `rate` was last computed.
    counted: (f32, f32),
    rate: Option<f32>,
}

impl Demo {
    fn new(gpu: Gpu, targets: Targets, shown: Box<dyn View>) -> Self {
        Self {
            gpu,
            targets,
            shown,
            hidden: Vec::new(),
            gestures: Gestures::default(),
            notices: Vec::new(),
            export: None,
            is_stale: true,
            has_failed: false,
            counted: (0.0, 0.0),
            rate: None,
        }
    }

    /// Runs `change`, and keeps any failure as a notice.
    fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = change(self) {
            self.notices.push(Notice { text: format!("{error:#}"), is_error: true });
        }
    }

    /// Applies what the user did to a control. If that fails, nothing has changed.
    fn input(&mut self, input: Input) {
        self.wake();
        self.attempt(|demo| demo.lay_out(&mut Panel::new(Some(input))));
    }

    fn gesture(&mut self, gesture: Gesture) {
        self.wake();
        self.gestures.push(gesture);
    }

    fn wake(&mut self) {
        (self.is_stale, self.has_failed) = (true, false);
    }

    /// The current rows of the panel.
    fn rows(&mut self) -> Vec<Row> {
        let mut panel = Panel::new(None);
        self.attempt(|demo| demo.lay_out(&mut panel));
        panel.rows
    }

    /// Adds every row to `panel`. This is an immediate-mode UI, so that also applies the panel's
    /// input.
    fn lay_out(&mut self, panel: &mut Panel) -> Result<()> {
        let mut tab = self.shown.tab();
        let tabs = [(Tab::Cloth, "Cloth"), (Tab::Splats, "Splats"), (Tab::Normals, "Normals")];
        if panel.section(Section::Tabs).choice("View", &mut tab, &tabs) {
            return self.show(tab, None);
        }
        self.shown.controls(panel)?;
        self.export = self.export.take().or(self.shown.take_export());

        let rate = self.rate.filter(|_| self.is_animated());
        let rate =
            rate.map_or("still".into(), |rate| format!("{rate:.*}", usize::from(rate < 9.95)));
        panel.section(Section::Readings).reading("Frames a second", rate);
        let (orbit, name) = (self.shown.camera().orbit(), &self.gpu.info().name);
        panel.section(Section::Details);
        for (label, point) in [("Eye", orbit.eye()), ("Target", orbit.target)] {
            panel.reading(label, format!("{:.2}, {:.2}, {:.2}", point.x, point.y, point.z));
        }
        let unnamed = if self.is_software() { "software" } else { "WebGPU" };
        panel.reading("Adapter", if name.is_empty() { unnamed } else { name }.to_owned());
        Ok(())
    }

    /// Shows files that have been read. If that fails, nothing has changed.
    fn open(&mut self, opened: Opened, role: Role) {
        self.wake();
        let Opened { name, contents, warnings } = opened;
        let tab = match &contents {
            Contents::Meshes(_) if role != Role::Any || self.shown.tab() == Tab::Cloth => {
                Tab::Cloth
            }
            Contents::Meshes(_) => Tab::Normals,
            Contents::Splats(_) | Contents::Streamed(_) => Tab::Splats,
        };
        self.notices.extend(warnings.into_iter().map(|text| Notice { text, is_error: false }));
        let file = views::File { name: name.clone(), contents, role };
        self.attempt(|demo| demo.show(tab, Some(file)).map_err(|error| files::named(&name, error)));
    }

    fn show(&mut self, tab: Tab, file: Option<views::File>) -> Result<()> {
        if tab == self.shown.tab() {
            return file.map_or(Ok(()), |file| self.shown.open(file));
        }
        let view = match self.hidden.iter().position(|view| view.tab() == tab) {
            Some(index) => {
                file.map_or(Ok(()), |file| self.hidden[index].open(file))?;
                self.hidden.swap_remove(index)
            }
            None => views::create(&self.gpu, self.target(tab), tab, file)?,
        };
        self.shown.release();
        self.gestures = Gestures::default();
        self.hidden.push(std::mem::replace(&mut self.shown, view));
        Ok(())
    }

    fn target(&self, tab: Tab) -> RenderTarget {
        if tab == Tab::Splats { self.targets.splats } else { self.targets.meshes }
    }

    fn is_software(&self) -> bool {
        self.gpu.info().device_type == wgpu::DeviceType::Cpu
    }

    fn is_animated(&mut self) -> bool {
        self.shown.is_animated() || self.shown.camera().is_moving() || self.gestures.is_active()
    }

    /// Whether the next picture should be quick rather than good.
    fn is_draft(&mut self) -> bool {
        self.is_software() && self.is_animated()
    }

    fn wants_frame(&mut self) -> bool {
        !self.has_failed && (self.is_stale || self.is_animated() || self.shown.is_settling())
    }

    /// Records a frame of `size` pixels, `seconds` after the last.
    fn prepare(&mut self, batch: &mut Batch<'_>, size: [u32; 2], seconds: f32) {
        let frame = Frame { size, seconds, is_draft: self.is_draft() };
        if self.is_animated() {
            self.counted = (self.counted.0 + 1.0, self.counted.1 + seconds);
        }
        if self.counted.1 >= RATE_INTERVAL {
            let (frames, seconds) = std::mem::take(&mut self.counted);
            self.rate = Some(frames / seconds);
        }
        self.gestures.apply(&mut *self.shown, seconds);
        self.is_stale = frame.is_draft;
        self.notices.extend(
            self.shown.take_errors().into_iter().map(|text| Notice { text, is_error: true }),
        );
        let had_failed = std::mem::replace(&mut self.has_failed, true);
        if !had_failed {
            self.attempt(|demo| demo.shown.prepare(batch, frame).map(|()| demo.has_failed = false));
        }
    }

    /// Draws what [`prepare`](Self::prepare) has just recorded.
    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if !self.has_failed {
            self.shown.draw(pass);
        }
    }
}
