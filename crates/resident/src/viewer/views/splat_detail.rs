//! The splats in main memory, and their levels of detail, which are built only once a budget needs them.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use gpu_core::{Gpu, Result};
use splats::{Axes, GpuScene, Scene, StreamOptions};

use super::splat_budget::Budget;
use crate::scenes::splats::{Model, World};

enum Levels {
    Unbuilt,
    Building(Mutex<Receiver<Vec<Model>>>),
    /// The GPU had no room for them.
    Failed,
    Shown,
}

pub(super) struct Detail {
    pub(super) budget: Budget,
    /// The models as they were opened, without any levels that are built here.
    pub(super) models: Arc<[Model]>,
    pub(super) pool: StreamOptions,
    levels: Levels,
}

impl Detail {
    /// Also uploads `models`. The budget is `fixed`, or else follows the frame rate.
    pub(super) fn new(
        gpu: &Gpu,
        models: Arc<[Model]>,
        pool: StreamOptions,
        fixed: Option<u32>,
    ) -> Result<(Self, World)> {
        let (count, limit) = (models.iter().map(Model::count).sum(), GpuScene::max_capacity(gpu));
        let leveled = (u64::from(limit) < count).then(|| with_levels(&models));
        let shown = leveled.as_deref().unwrap_or(&models);
        let has_levels = shown.iter().all(|model| model.levels.is_some());
        let world = World::new(gpu, shown, Axes::RUB, pool)?;
        let budget =
            Budget::new(fixed, u32::try_from(count).unwrap_or(limit).min(limit), has_levels);
        Ok((
            Self {
                budget,
                models,
                pool,
                levels: if has_levels { Levels::Shown } else { Levels::Unbuilt },
            },
            world,
        ))
    }

    /// Starts building levels when the budget first needs them, and swaps them into `world` when
    /// they are ready. Returns the budget to render with, which is `None` until then.
    pub(super) fn update(&mut self, gpu: &Gpu, world: &mut World) -> Result<Option<u32>> {
        if let (Levels::Unbuilt, Some(_)) = (&self.levels, self.budget.splats()) {
            let (models, (sender, receiver)) = (self.models.clone(), channel());
            let build = move || drop(sender.send(with_levels(&models)));
            #[cfg(not(target_arch = "wasm32"))]
            std::thread::spawn(build);
            // A worker has one thread.
            #[cfg(target_arch = "wasm32")]
            build();
            self.levels = Levels::Building(receiver.into());
        }
        if let Levels::Building(receiver) = &mut self.levels
            && let Some(models) = receiver.get_mut().ok().and_then(|built| built.try_recv().ok())
        {
            self.levels = Levels::Failed;
            *world = World::new(gpu, &models, Axes::RUB, self.pool)?;
            self.levels = Levels::Shown;
        }
        Ok(self.budget.splats().filter(|_| matches!(self.levels, Levels::Shown)))
    }

    pub(super) fn is_building(&self) -> bool {
        matches!(self.levels, Levels::Building(_))
    }

    /// Whether every splat is in main memory, which is not so for a streamed scene.
    pub(super) fn is_whole(&self) -> bool {
        self.models.iter().all(|model| model.levels.is_none())
    }

    /// A copy of all the models as one scene, in the axes of the first.
    pub(super) fn joined(&self) -> Scene {
        let scenes = self.models.iter().map(|model| model.scene.clone());
        let all = scenes.reduce(|mut all, mut next| {
            next.convert_axes(all.axes());
            all.append(&next);
            all
        });
        all.unwrap_or_default()
    }
}

fn with_levels(models: &[Model]) -> Vec<Model> {
    models.iter().map(Model::with_levels).collect()
}
