//! Which particles follow the pose, and what ties the others to them.

use super::tables::Follower;
use super::tethers::{self, NO_TETHER, Surface};
use super::{PatternData, PatternOptions};
use crate::{NONE, Result, word};

impl PatternData {
    /// Adds the targets, the tethers and the skin. A loose particle, which is on no triangle, is
    /// pinned to the pose but anchors no tether.
    pub(super) fn add_pins(
        &mut self,
        surface: &impl Surface,
        is_loose: impl Fn(u32) -> bool,
        options: &PatternOptions,
    ) -> Result<()> {
        let mut limits = options.limits(self)?;
        let pinned: Vec<bool> = limits.iter().map(|&limit| limit == 0.0).collect();
        let particles = 0..word(limits.len());
        particles.clone().filter(|&at| is_loose(at)).for_each(|at| limits[at as usize] = 0.0);

        let tethers = tethers::find(surface, &pinned, options.attachments);
        let mut target_of = vec![NONE; limits.len()];
        let followers = particles.filter(|&at| limits[at as usize].is_finite());
        for particle in tethers.anchors.iter().copied().chain(followers) {
            if target_of[particle as usize] == NONE {
                target_of[particle as usize] = word(self.targets.len());
                self.targets.push(particle);
            }
        }
        self.by_particle =
            self.targets.iter().zip(0..).map(|(&particle, at)| [particle, at]).collect();
        self.by_particle.sort_unstable();

        let mut layers = tethers.layers.into_iter();
        let nearest = layers.next().unwrap_or_default();
        for (at, particle) in self.particles.iter_mut().enumerate() {
            particle.link = nearest.get(at).copied().unwrap_or(NO_TETHER);
            if limits[at] == 0.0 {
                (particle.area, particle.link) = (-particle.area, target_of[at]);
            }
        }
        self.tether_unit = tethers.unit;
        self.tables.more_tethers = word(layers.len());
        self.tables.tethers = self.heap.add(&layers.flatten().collect::<Vec<_>>());
        if limits.iter().any(|&limit| limit > 0.0 && limit.is_finite()) {
            self.tables.target_of = self.heap.add(&target_of);
        }
        let followers = self.targets.iter().map(|&particle| Follower {
            rest_position: self.position(particle),
            max_distance: limits[particle as usize],
            particle,
            ..bytemuck::Zeroable::zeroed()
        });
        self.tables.followers = self.heap.add(&followers.collect::<Vec<_>>());
        if let Some(skin) = options.checked_skin(self.vertex_count())? {
            self.joints = skin.joint_count;
            self.tables.joints = self.heap.add(&skin.joints);
            self.tables.weights = self.heap.add(&skin.weights);
        }
        Ok(())
    }
}
