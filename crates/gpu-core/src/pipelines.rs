//! Sharing compiled kernels, and counting what compiling costs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use crate::{Result, lock};

/// All that a compute pipeline is made from.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub(crate) label: String,
    pub(crate) wgsl: String,
    pub(crate) bindings: Vec<wgpu::BindingType>,
    pub(crate) zero_workgroup_memory: bool,
}

#[derive(Default)]
pub(crate) struct Pipelines {
    /// The pipelines that some kernel still holds, for equal kernels to share. Many objects own a
    /// sorter each, and its kernels are slow to compile.
    alive: Mutex<HashMap<Recipe, Weak<wgpu::ComputePipeline>>>,
    /// How many pipelines were built, and the time that took.
    built: Mutex<(u64, Duration)>,
}

impl Pipelines {
    /// The pipeline for `recipe`, from `create` unless one is alive.
    pub(crate) fn share(
        &self,
        recipe: Recipe,
        create: impl FnOnce(&Recipe) -> Result<wgpu::ComputePipeline>,
    ) -> Result<Arc<wgpu::ComputePipeline>> {
        if let Some(known) = lock(&self.alive).get(&recipe).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let created = Arc::new(create(&recipe)?);
        let mut alive = lock(&self.alive);
        alive.retain(|_, pipeline| pipeline.strong_count() > 0);
        alive.insert(recipe, Arc::downgrade(&created));
        Ok(created)
    }

    /// Calls `build`, and counts it and its time.
    pub(crate) fn count<T>(&self, build: impl FnOnce() -> T) -> T {
        // The standard library has no clock in a browser.
        let start = cfg!(not(target_arch = "wasm32")).then(Instant::now);
        let pipeline = build();
        let (count, time) = &mut *lock(&self.built);
        *count += 1;
        *time += start.map_or(Duration::ZERO, |start| start.elapsed());
        pipeline
    }

    /// How many were built so far, and in what time.
    pub(crate) fn built(&self) -> (u64, Duration) {
        *lock(&self.built)
    }
}
