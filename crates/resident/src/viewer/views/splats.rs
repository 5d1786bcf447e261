//! The splats view.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use glam::{Affine3A, Vec2, Vec3};
use gpu_core::{Batch, Gpu, Readback, RenderTarget, Split, Timings, wgpu};
use splats::{Axes, Bounds, Pick, SortBits, StreamOptions};

use super::crop::Crop;
use super::splat_budget::FrameTime;
use super::splat_detail::Detail;
use super::{File, Frame, Tab, View};
use crate::scenes::orbit::Orbit;
use crate::scenes::shading::BACKGROUND;
use crate::scenes::splats::{Lens, Model, Painter, Renderer, SplatsScene, Style, island};
use crate::viewer::camera::Camera;
use crate::viewer::files::{Contents, Export};
use crate::viewer::panel::{Panel, Section, grouped};

/// How many frames are rendered after the camera stops. That lets the tile lists grow and streams
/// get their requests; after it, the last picture is reused.
const SETTLING_FRAMES: u32 = 4;
/// The endings of the files that it saves, and their buttons.
const FORMATS: [(&str, &str); 6] = [
    ("sog", "SOG"),
    ("spz", "SPZ"),
    ("glb", "GLB"),
    ("ply", "PLY"),
    ("compressed.ply", "Compressed PLY"),
    ("splat", ".splat"),
];

/// A double tap on its way to becoming the camera's target.
enum Focus {
    Asked(Vec2),
    /// The pick under way, and the pixel's ray: its change for each unit of z, and its origin.
    Picking(Readback<Option<Pick>>, Vec3, Vec3),
}

pub(crate) struct SplatsView {
    /// The view that it starts in.
    pub(crate) orbit: Orbit,
    pub(crate) lens: Lens,
    gpu: Gpu,
    scene: SplatsScene,
    detail: Detail,
    /// The name of the files that are shown, or `None` for the generated scene.
    name: Option<String>,
    camera: Camera,
    crop: Crop,
    focus: Option<Focus>,
    export: Option<Export>,
    /// Whether chunks of a streamed scene are on their way.
    is_loading: bool,
    /// The last camera, and how many more frames to render from it.
    settling: Option<(splats::Camera, u32)>,
    visible: Option<u32>,
    timings: Timings,
    /// The visible count and timings of an earlier frame, on their way back. No frame waits for them.
    pending: Option<(Readback<u32>, Option<Readback<Timings>>)>,
}

impl SplatsView {
    /// Shows `models` together. They have a name unless they were generated.
    pub(crate) fn new(
        gpu: &Gpu,
        target: RenderTarget,
        (name, models): (Option<String>, Arc<[Model]>),
        style: Style,
        pool: StreamOptions,
    ) -> Result<Self> {
        let (detail, world) = Detail::new(gpu, models, pool, style.options.budget)?;
        let options = style.options.max_sh_degree(style.options.max_sh_degree.min(3));
        let style = Style { background: Vec3::from(BACKGROUND).extend(1.0), options, ..style };
        Ok(Self {
            orbit: world.framing(1.0),
            lens: Lens::default(),
            gpu: gpu.clone(),
            scene: SplatsScene::new(gpu, target, world, style)?,
            detail,
            is_loading: false,
            name,
            camera: Camera::default(),
            crop: Crop::new(gpu, target)?,
            focus: None,
            export: None,
            settling: None,
            visible: None,
            timings: Timings::default(),
            pending: None,
        })
    }

    /// With the settings that suit `gpu`.
    pub(super) fn usual(gpu: &Gpu, target: RenderTarget, file: Option<File>) -> Result<Self> {
        let (name, model) = file.map_or_else(|| Ok((None, island().into())), splats_of)?;
        let mut style = Style { renderer: Renderer::fastest_on(gpu), ..Style::default() };
        style.options.sort_by = model.scene.sort_by();
        Self::new(gpu, target, (name, [model].into()), style, StreamOptions::default())
    }

    fn replace(&mut self, name: Option<String>, model: Model) -> Result<()> {
        let (sort_by, style) = (model.scene.sort_by(), self.scene.painter.style());
        let (mut detail, world) = Detail::new(&self.gpu, [model].into(), self.detail.pool, None)?;
        detail.budget.carry_over(&self.detail.budget);
        self.restyle(Style { options: style.options.sort_by(sort_by), ..style })?;
        (self.orbit, self.lens) = (world.framing(1.0), Lens::default());
        (self.scene.world, self.detail, self.name) = (world, detail, name);
        (self.settling, self.pending, self.visible, self.focus) = (None, None, None, None);
        self.camera.reset();
        self.crop.clear();
        Ok(())
    }

    fn restyle(&mut self, style: Style) -> Result<()> {
        if style != self.scene.painter.style() {
            self.scene.painter = Painter::new(&self.gpu, style)?;
        }
        Ok(())
    }

    fn export(&self, ending: &str) -> Result<Export> {
        let name = self.name.as_deref().unwrap_or("island");
        let stem =
            name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim_end_matches(".compressed");
        let mut scene = self.detail.joined();
        let Some(crop) = self.crop.bounds(self.scene.world.bounds()) else {
            return Ok(Export { name: format!("{stem}.{ending}"), scene });
        };
        let Bounds { min, max } = crop.transformed(Affine3A::from_mat3(Axes::RUB.to(scene.axes())));
        scene.crop(scene.origin() + min.as_dvec3(), scene.origin() + max.as_dvec3());
        ensure!(!scene.is_empty(), "the box holds no splats to save");
        Ok(Export { name: format!("{stem}-cropped.{ending}"), scene })
    }

    fn details(&mut self, panel: &mut Panel) -> Result<()> {
        let mut style = self.scene.painter.style();
        panel.section(Section::Details).choice(
            "Renderer",
            &mut style.renderer,
            &[(Renderer::Tiles, "Tiles"), (Renderer::Quads, "Quads")],
        );
        let bits =
            [(SortBits::Sixteen, "16"), (SortBits::TwentyFour, "24"), (SortBits::ThirtyTwo, "32")];
        panel.choice("Sort bits", &mut style.options.sort_bits, &bits);
        let degrees = [(0, "0"), (1, "1"), (2, "2"), (3, "3")];
        panel.choice("Highest SH degree", &mut style.options.max_sh_degree, &degrees);
        for span in self.timings.spans().iter().filter(|span| span.depth == 0) {
            panel.reading(
                &format!("GPU: {}", span.label),
                format!("{:.2} ms", span.duration.as_secs_f64() * 1e3),
            );
        }
        self.restyle(style)
    }

    /// Takes the visible count and the timings if their read has finished. Returns whether there
    /// are new timings.
    fn collect_readings(&mut self) -> bool {
        let Some((visible, timings)) = &self.pending else { return false };
        let timings = timings.as_ref().map_or(Ok(Some(Timings::default())), Readback::try_get);
        match (visible.try_get(), timings) {
            (Ok(Some(visible)), Ok(Some(timings))) => {
                (self.visible, self.timings) = (Some(visible), timings)
            }
            (Ok(_), Ok(_)) => return false,
            // That frame was dropped. The next one asks again.
            _ => {}
        }
        self.pending = None;
        !self.timings.spans().is_empty()
    }

    /// Adjusts the budget and passes it to the renderer. Only frames of a moving camera are timed,
    /// since only those follow each other without a pause.
    fn follow_budget(&mut self, has_timings: bool, seconds: f32) -> Result<()> {
        if self.camera.is_moving() && !self.detail.is_building() {
            if has_timings {
                let stages = self.timings.spans().iter().filter(|span| span.depth == 0);
                self.detail.budget.observe(FrameTime::OnGpu(
                    stages.map(|span| span.duration.as_secs_f32()).sum(),
                ));
            } else if self.timings.spans().is_empty() {
                self.detail.budget.observe(FrameTime::BetweenFrames(seconds));
            }
        }
        let budget = self.detail.update(&self.gpu, &mut self.scene.world)?;
        if self.is_loading || budget != self.scene.painter.style().options.budget {
            self.scene.painter.set_budget(budget);
            self.settling = None;
        }
        Ok(())
    }

    fn render(&mut self, batch: &mut Batch<'_>, camera: splats::Camera) -> Result<()> {
        let is_final = self.scene.painter.style().renderer == Renderer::Quads
            && self.scene.world.streams().next().is_none();
        let frames = if is_final { 1 } else { SETTLING_FRAMES };
        let left =
            self.settling.filter(|(last, _)| *last == camera).map_or(frames, |(_, left)| left);
        if left == 0 {
            return Ok(());
        }
        // Count a frame only once the last one's results are back, since the tile lists grow from
        // those.
        self.settling = Some((camera, left - u32::from(self.pending.is_none())));
        let mut record = |batch: &mut Batch<'_>| self.scene.prepare(batch, &camera);
        if self.pending.is_some() {
            return Ok(record(batch)?);
        }
        let timings = if batch.gpu().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            Some(batch.time(Split::OuterStages, record)?)
        } else {
            record(batch).map(|()| None)?
        };
        let visible = self.scene.painter.sorter().count().record_read(batch, ..1)?;
        self.pending = Some((visible.map(|count| count[0]), timings));
        Ok(())
    }

    /// Starts or finishes the pick for a double tap. Call it after the frame has been recorded.
    fn follow_focus(&mut self, batch: &mut Batch<'_>, camera: &splats::Camera) -> Result<()> {
        match self.focus.take() {
            Some(Focus::Asked(point)) => {
                let size = glam::UVec2::from(camera.size());
                let offset = point * Vec2::new(1.0, -1.0) * size.y as f32;
                let pixel = (size.as_vec2() / 2.0 + offset).as_uvec2().min(size - 1);
                let (across, turn) = ((offset / camera.focal()).extend(0.0), camera.rotation());
                let (step, eye) = match camera.is_orthographic() {
                    true => (turn.z_axis, camera.position() + turn * across),
                    false => (turn * across.with_z(1.0), camera.position()),
                };
                self.focus = Some(Focus::Picking(
                    self.scene.painter.record_pick(batch, pixel.into())?,
                    step,
                    eye,
                ));
            }
            Some(Focus::Picking(answer, step, eye)) => match answer.try_get() {
                Ok(None) => self.focus = Some(Focus::Picking(answer, step, eye)),
                Ok(Some(Some(pick))) => self.camera.focus(eye + step * pick.z),
                Ok(Some(None)) | Err(_) => {}
            },
            None => {}
        }
        Ok(())
    }
}

fn splats_of(File { name, contents, .. }: File) -> Result<(Option<String>, Model)> {
    match contents {
        Contents::Splats(scene) => Ok((Some(name), scene.into())),
        Contents::Streamed(model) => Ok((Some(name), *model)),
        Contents::Meshes(_) => bail!("it holds a mesh, not splats"),
    }
}

impl View for SplatsView {
    fn tab(&self) -> Tab {
        Tab::Splats
    }

    fn camera(&mut self) -> &mut Camera {
        &mut self.camera
    }

    fn controls(&mut self, panel: &mut Panel) -> Result<()> {
        if panel.has_input() {
            self.settling = None;
        }
        panel.section(Section::Quick).choice(
            "Camera",
            &mut self.camera.flies,
            &[(false, "Orbit"), (true, "Fly")],
        );
        let buttons = &["Reset", "Island"][..if self.name.is_some() { 2 } else { 1 }];
        match panel.section(Section::Controls).buttons("Scene", buttons) {
            Some(0) => self.camera.reset(),
            Some(_) => self.replace(None, island().into())?,
            None => {}
        }
        if let Some(name) = &self.name {
            panel.reading("File", name.clone());
        }
        self.detail.budget.controls(panel);
        self.crop.controls(panel);
        if self.detail.is_whole()
            && let Some(index) = panel.buttons("Save as", &FORMATS.map(|(_, name)| name))
            && let Some((ending, _)) = FORMATS.get(index)
        {
            self.export = Some(self.export(ending)?);
        }
        panel.section(Section::Readings).reading("Splats", grouped(self.scene.world.count()));
        panel.reading("Visible", self.visible.map_or_else(|| "…".to_owned(), grouped));
        let budget =
            self.scene.painter.style().options.budget.map_or_else(|| "all".to_owned(), grouped);
        panel.section(Section::Details).reading(
            "Budget",
            if self.detail.is_building() { "building levels".to_owned() } else { budget },
        );
        panel.section(Section::Hint).note(match self.camera.flies {
            true => "Drag to look. Pinch, scroll or use W, A, S and D to move.",
            false => "Double-tap to focus. Open a PLY, SPZ, SOG or .splat file.",
        });
        self.details(panel)
    }

    fn open(&mut self, file: File) -> Result<()> {
        let (name, model) = splats_of(file)?;
        self.replace(name, model)
    }

    fn take_errors(&mut self) -> Vec<String> {
        let errors = self.scene.world.streams().flat_map(|stream| stream.take_errors());
        errors.map(|error| error.to_string()).collect()
    }

    fn take_export(&mut self) -> Option<Export> {
        self.export.take()
    }

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()> {
        let has_timings = self.collect_readings();
        self.follow_budget(has_timings, frame.seconds)?;
        let orbit = self.camera.advance(self.orbit.fitted(0.85, frame.aspect()), frame.seconds);
        let (camera, bulk) = (self.lens.camera(&orbit, frame.size), self.scene.world.bounds());
        self.scene.world.clip = self.crop.bounds(bulk);
        self.crop.prepare(batch, bulk, camera.projection() * camera.view(), frame.aspect())?;
        self.render(batch, camera)?;
        self.is_loading = self.scene.world.streams().any(|stream| stream.is_loading());
        self.follow_focus(batch, &camera)
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.scene.draw(pass);
        self.crop.draw(pass);
    }

    fn is_settling(&self) -> bool {
        self.pending.is_some()
            || self.is_loading
            || self.detail.is_building()
            || self.focus.is_some()
            || self.settling.is_none_or(|(_, left)| left > 0)
    }

    fn focus(&mut self, point: Vec2) {
        self.focus = Some(Focus::Asked(point));
    }
}
