//! Picking up the cloth or the sphere, and throwing it.

use cloth::{GarmentId, Pick};
use glam::Vec3;
use gpu_core::{Batch, Readback, Result};

use crate::scenes::cloth::Scene;
use crate::viewer::camera::Ray;

/// A hand follows the pointer no faster than this, in m/s, however slow the frames are.
const FASTEST: f32 = 7.0;

#[derive(Default)]
pub(super) enum Grip {
    #[default]
    Empty,
    /// The GPU is asked what lies along the ray.
    Reaching(Ray, Option<Readback<Option<Pick>>>),
    Holding(Hand),
}

pub(super) struct Hand {
    /// A vertex, or else the sphere.
    pub(super) vertex: Option<(GarmentId, u32)>,
    /// How far along the pointer's ray it is, and where what it holds is from there.
    reach: (f32, Vec3),
    position: Vec3,
    goal: Vec3,
    /// It lets go once it has got to its goal, so that a flick between two frames still throws.
    is_opening: bool,
}

impl Grip {
    /// Returns whether it holds anything.
    pub(super) fn drag(&mut self, ray: Ray) -> bool {
        let Self::Holding(hand) = self else { return false };
        if !hand.is_opening {
            hand.goal = ray.at(hand.reach.0) + hand.reach.1;
        }
        !hand.is_opening
    }

    pub(super) fn release(&mut self) {
        match self {
            Self::Holding(hand) => hand.is_opening = true,
            _ => *self = Self::Empty,
        }
    }

    /// Lets go at once.
    pub(super) fn drop_from(&mut self, scene: &mut Scene) -> Result<()> {
        match std::mem::take(self) {
            Self::Holding(Hand { vertex: Some((garment, vertex)), .. }) => {
                scene.cloth_mut().garment_mut(garment)?.release(vertex)
            }
            _ => Ok(()),
        }
    }

    /// Call it before the step of `seconds`.
    pub(super) fn update(
        &mut self,
        batch: &mut Batch<'_>,
        scene: &mut Scene,
        seconds: f32,
    ) -> Result<()> {
        match self {
            Self::Empty => {}
            Self::Reaching(ray, answer @ None) => {
                *answer = Some(scene.cloth_mut().pick(batch, ray.origin, ray.direction)?);
            }
            Self::Reaching(ray, Some(answer)) => match answer.try_get() {
                Ok(None) => {}
                Ok(Some(pick)) => {
                    *self = Hand::on_nearest(*ray, pick, scene).map_or(Self::Empty, Self::Holding)
                }
                // That frame was dropped.
                Err(_) => *self = Self::Empty,
            },
            Self::Holding(hand) => {
                let goal = hand.within_reach(scene);
                if hand.is_opening && hand.position.abs_diff_eq(goal, 1e-3) {
                    return self.drop_from(scene);
                }
                hand.position = hand.position.move_towards(goal, FASTEST * seconds);
                match (hand.vertex, &mut scene.controls.sphere) {
                    (Some((garment, vertex)), _) => {
                        scene.cloth_mut().garment_mut(garment)?.grab(vertex, hand.position)?
                    }
                    (None, Some((centre, _))) => *centre = hand.position,
                    (None, None) => {}
                }
            }
        }
        Ok(())
    }
}

impl Hand {
    fn on_nearest(ray: Ray, pick: Option<Pick>, scene: &Scene) -> Option<Self> {
        let sphere = scene.controls.sphere.and_then(|(centre, radius)| {
            let along = (centre - ray.origin).dot(ray.direction);
            let inside = radius.powi(2) - centre.distance_squared(ray.at(along));
            (along > 0.0 && inside > 0.0).then(|| (along - inside.sqrt(), centre, None))
        });
        let cloth =
            pick.map(|pick| (pick.distance, pick.position, Some((pick.garment, pick.vertex))));
        let (distance, position, vertex) =
            sphere.into_iter().chain(cloth).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let reach = (distance, position - ray.at(distance));
        Some(Self { vertex, reach, position, goal: position, is_opening: false })
    }

    /// Its goal, held to the stage and above the floor.
    fn within_reach(&self, scene: &Scene) -> Vec3 {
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
