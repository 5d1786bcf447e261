//! The splats view.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use glam::Vec3;
use gpu_core::{Batch, Gpu, Readback, RenderTarget, Split, Timings, wgpu};
use splats::{Axes, Camera, GpuScene, SortBits, StreamOptions};

use super::splat_budget::{Budget, Pace};
use super::{Frame, Tab, View};
use crate::scenes::orbit::Orbit;
use crate::scenes::shading::BACKGROUND;
use crate::scenes::splats::{Lens, Model, Painter, Renderer, SplatsScene, Style, World, island};
use crate::viewer::panel::{Panel, grouped};

/// A still picture is kept, not rendered again, once the tile lists have had time to grow.
const SETTLING_FRAMES: u32 = 4;

/// Levels of detail are built only once a budget needs them.
enum Detail {
    Whole(Arc<[Model]>),
    Building(Mutex<Receiver<Arc<[Model]>>>),
    /// The GPU had no room for them.
    Failed,
    Leveled,
}

pub(crate) struct SplatsView {
    scene: SplatsScene,
    pub(crate) orbit: Orbit,
    pub(crate) lens: Lens,
    is_generated: bool,
    budget: Budget,
    pool: StreamOptions,
    detail: Detail,
    /// The last camera, and how many more frames to render from it.
    settling: Option<(Camera, u32)>,
    visible: Option<u32>,
    timings: Timings,
    /// The visible count and timings of an earlier frame, on their way back. No frame waits for them.
    pending: Option<(Readback<u32>, Option<Readback<Timings>>)>,
}

impl SplatsView {
    /// Shows `models` together, or a generated scene if there are none.
    pub(crate) fn new(
        gpu: &Gpu,
        target: RenderTarget,
        models: Option<Arc<[Model]>>,
        style: Style,
        pool: StreamOptions,
    ) -> Result<Self> {
        let is_generated = models.is_none();
        let mut models = models.unwrap_or_else(|| [island().into()].into());
        let (count, limit) = (models.iter().map(Model::count).sum(), GpuScene::max_capacity(gpu));
        if u64::from(limit) < count {
            models = with_levels(&models);
        }
        let most = u32::try_from(count).unwrap_or(limit).min(limit);
        let has_levels = models.iter().all(|model| model.levels.is_some());
        let world = World::new(gpu, &models, Axes::RUB, pool)?;
        let options = style.options.max_sh_degree(style.options.max_sh_degree.min(3));
        let style = Style { background: Vec3::from(BACKGROUND).extend(1.0), options, ..style };
        Ok(Self {
            orbit: world.framing(1.0),
            lens: Lens::default(),
            scene: SplatsScene::new(gpu, target, world, style)?,
            is_generated,
            budget: Budget::new(style.options.budget, most, has_levels),
            pool,
            detail: if has_levels { Detail::Leveled } else { Detail::Whole(models) },
            settling: None,
            visible: None,
            timings: Timings::default(),
            pending: None,
        })
    }

    /// Hands the budget to the renderer, once there are levels to keep it with.
    fn apply_budget(&mut self, gpu: &Gpu) -> Result<()> {
        if let (Detail::Whole(models), Some(_)) = (&self.detail, self.budget.splats()) {
            let (models, (sender, receiver)) = (models.clone(), channel());
            let build = move || drop(sender.send(with_levels(&models)));
            // A page has one thread.
            if cfg!(target_arch = "wasm32") {
                build()
            } else {
                drop(std::thread::spawn(build))
            }
            self.detail = Detail::Building(receiver.into());
        }
        if let Detail::Building(receiver) = &mut self.detail
            && let Some(models) = receiver.get_mut().ok().and_then(|built| built.try_recv().ok())
        {
            self.detail = Detail::Failed;
            self.scene.world = World::new(gpu, &models, Axes::RUB, self.pool)?;
            self.detail = Detail::Leveled;
        }
        let budget = self.budget.splats().filter(|_| matches!(self.detail, Detail::Leveled));
        if budget != self.scene.painter.style().options.budget {
            self.scene.painter.set_budget(budget);
            self.settling = None;
        }
        Ok(())
    }

    /// Returns whether the timings of another frame have come.
    fn collect_readings(&mut self) -> bool {
        let Some((visible, timings)) = &self.pending else { return false };
        let timings = timings.as_ref().map_or(Ok(Some(Timings::default())), Readback::try_get);
        match (visible.try_get(), timings) {
            (Ok(Some(visible)), Ok(Some(timings))) => {
                (self.visible, self.timings) = (Some(visible), timings)
            }
            (Ok(_), Ok(_)) => return false,
            // eframe dropped that frame. The next one asks again.
            _ => {}
        }
        self.pending = None;
        !self.timings.spans().is_empty()
    }

    /// Only frames of a moving camera count: they follow each other with no pause.
    fn time_frame(&mut self, has_timings: bool, frame: Frame) {
        if matches!(self.detail, Detail::Building(_)) {
            return;
        }
        if has_timings {
            let stages = self.timings.spans().iter().filter(|span| span.depth == 0);
            self.budget.observe(Pace::OnGpu(stages.map(|span| span.duration.as_secs_f32()).sum()));
        } else if self.timings.spans().is_empty() {
            self.budget.observe(Pace::BetweenFrames(frame.seconds));
        }
    }
}

fn with_levels(models: &[Model]) -> Arc<[Model]> {
    models.iter().map(Model::with_levels).collect()
}

impl View for SplatsView {
    fn tab(&self) -> Tab {
        Tab::Splats
    }

    fn orbit(&mut self) -> &mut Orbit {
        &mut self.orbit
    }

    fn controls(&mut self, panel: &mut Panel<'_>, gpu: &Gpu, target: RenderTarget) -> Result<()> {
        let mut style = self.scene.painter.style();
        if !self.is_generated && panel.button_row(&["Back to the generated scene"], None).is_some()
        {
            *self = Self::new(gpu, target, None, style, self.pool)?;
        }
        panel.choice(
            "Renderer",
            &mut style.renderer,
            &[(Renderer::Tiles, "Tiles"), (Renderer::Quads, "Quads")],
        );
        let bits =
            [(SortBits::Sixteen, "16"), (SortBits::TwentyFour, "24"), (SortBits::ThirtyTwo, "32")];
        panel.choice("Sort bits", &mut style.options.sort_bits, &bits);
        let degrees = [(0, "0"), (1, "1"), (2, "2"), (3, "3")];
        panel.choice("Highest SH degree", &mut style.options.max_sh_degree, &degrees);
        if style != self.scene.painter.style() {
            self.scene.painter = Painter::new(gpu, style)?;
            self.settling = None;
        }
        self.budget.controls(panel);
        let error = self.scene.world.streams().flat_map(|stream| stream.take_errors()).last();
        error.map_or(Ok(()), |error| Err(error.into()))
    }

    fn readings(&self, panel: &mut Panel<'_>) {
        panel.reading("Splats", grouped(self.scene.world.count()));
        let budget = match (&self.detail, self.scene.painter.style().options.budget) {
            (Detail::Building(_), _) => "building levels".to_owned(),
            (_, budget) => budget.map_or_else(|| "all".to_owned(), grouped),
        };
        panel.reading("Budget", budget);
        panel.reading("Visible", self.visible.map_or_else(String::new, grouped));
        for span in self.timings.spans().iter().filter(|span| span.depth == 0) {
            panel.reading(
                &format!("GPU: {}", span.label),
                format!("{:.2} ms", span.duration.as_secs_f64() * 1e3),
            );
        }
    }

    fn hint(&self) -> &'static str {
        "Drop a PLY, SPZ, SOG, .splat or GLB file here to open it."
    }

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()> {
        let has_timings = self.collect_readings();
        let camera = self.lens.camera(&self.orbit, frame.size);
        if self.settling.is_some_and(|(last, _)| last != camera) {
            self.time_frame(has_timings, frame);
        }
        self.apply_budget(batch.gpu())?;
        if self.scene.world.streams().any(|stream| stream.is_loading()) {
            self.settling = Some((camera, SETTLING_FRAMES));
        }
        let left = self
            .settling
            .filter(|(last, _)| *last == camera)
            .map_or(SETTLING_FRAMES, |(_, left)| left);
        if left == 0 {
            return Ok(());
        }
        // Only frames that the GPU has caught up with count, since the lists grow from its reports.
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

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.scene.draw(pass);
    }

    fn is_moving(&self) -> bool {
        let is_building = matches!(self.detail, Detail::Building(_));
        is_building || self.pending.is_some() || self.settling.is_none_or(|(_, left)| left > 0)
    }
}
