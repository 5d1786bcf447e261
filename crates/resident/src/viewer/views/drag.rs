//! Dragging a vertex of the cloth, or the sphere, with the pointer.

use cloth::{GarmentId, Pick};
use glam::Vec3;
use gpu_core::{Batch, Readback, Result};

use crate::scenes::cloth::Scene;
use crate::viewer::camera::Ray;

/// A dragged object follows the pointer no faster than this, in m/s, however slow the frames are.
const MAX_SPEED: f32 = 7.0;

#[derive(Default)]
pub(super) enum Drag {
    #[default]
    Idle,
    /// A press waits for the GPU to find what its ray hits. The read starts in the next `update`.
    Picking(Ray, Option<Readback<Option<Pick>>>),
    Holding(Dragged),
}

/// What is being dragged, and where to.
pub(super) struct Dragged {
    /// The dragged vertex, or `None` for the sphere.
    pub(super) vertex: Option<(GarmentId, u32)>,
    /// The distance along the pointer's ray at which it was picked, and its offset from that point.
    anchor: (f32, Vec3),
    position: Vec3,
    goal: Vec3,
    /// The pointer is up. The object is freed only once it reaches `goal`, so that a flick between
    /// two frames still throws it.
    is_released: bool,
}

impl Drag {
    /// Moves the goal to follow `ray`. Returns whether anything is being dragged.
    pub(super) fn follow(&mut self, ray: Ray) -> bool {
        let Self::Holding(dragged) = self else { return false };
        if !dragged.is_released {
            dragged.goal = ray.at(dragged.anchor.0) + dragged.anchor.1;
        }
        !dragged.is_released
    }

    pub(super) fn release(&mut self) {
        match self {
            Self::Holding(dragged) => dragged.is_released = true,
            _ => *self = Self::Idle,
        }
    }

    /// Lets go at once.
    pub(super) fn let_go(&mut self, scene: &mut Scene) -> Result<()> {
        match std::mem::take(self) {
            Self::Holding(Dragged { vertex: Some((garment, vertex)), .. }) => {
                scene.cloth_mut().garment_mut(garment)?.release(vertex)
            }
            _ => Ok(()),
        }
    }

    /// Advances the pick or the drag. Call it before the cloth's step of `seconds`.
    pub(super) fn update(
        &mut self,
        batch: &mut Batch<'_>,
        scene: &mut Scene,
        seconds: f32,
    ) -> Result<()> {
        match self {
            Self::Idle => {}
            Self::Picking(ray, answer @ None) => {
                *answer = Some(scene.cloth_mut().pick(batch, ray.origin, ray.direction)?);
            }
            Self::Picking(ray, Some(answer)) => match answer.try_get() {
                Ok(None) => {}
                Ok(Some(pick)) => {
                    *self =
                        Dragged::nearest_hit(*ray, pick, scene).map_or(Self::Idle, Self::Holding)
                }
                // That frame was dropped.
                Err(_) => *self = Self::Idle,
            },
            Self::Holding(dragged) => {
                let goal = dragged.clamped_goal(scene);
                if dragged.is_released && dragged.position.abs_diff_eq(goal, 1e-3) {
                    return self.let_go(scene);
                }
                dragged.position = dragged.position.move_towards(goal, MAX_SPEED * seconds);
                match (dragged.vertex, &mut scene.controls.sphere) {
                    (Some((garment, vertex)), _) => {
                        scene.cloth_mut().garment_mut(garment)?.grab(vertex, dragged.position)?
                    }
                    (None, Some((centre, _))) => *centre = dragged.position,
                    (None, None) => {}
                }
            }
        }
        Ok(())
    }
}

impl Dragged {
    fn nearest_hit(ray: Ray, pick: Option<Pick>, scene: &Scene) -> Option<Self> {
        let sphere = scene.controls.sphere.and_then(|(centre, radius)| {
            let along = (centre - ray.origin).dot(ray.direction);
            let inside = radius.powi(2) - centre.distance_squared(ray.at(along));
            (along > 0.0 && inside > 0.0).then(|| (along - inside.sqrt(), centre, None))
        });
        let cloth =
            pick.map(|pick| (pick.distance, pick.position, Some((pick.garment, pick.vertex))));
        let (distance, position, vertex) =
            sphere.into_iter().chain(cloth).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let anchor = (distance, position - ray.at(distance));
        Some(Self { vertex, anchor, position, goal: position, is_released: false })
    }

    /// The goal, clamped to the stage and kept above the floor.
    fn clamped_goal(&self, scene: &Scene) -> Vec3 {
        let stage = scene.stage();
        let radius = scene
            .controls
            .sphere
            .filter(|_| self.vertex.is_none())
            .map_or(0.01, |(_, radius)| radius);
        let goal = stage.centre + (self.goal - stage.centre).clamp_length_max(stage.radius);
        goal.with_y(goal.y.max(stage.floor + radius))
    }
}
