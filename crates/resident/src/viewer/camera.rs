//! The camera that the user moves. Input changes its goal, and the view that is shown eases towards
//! that.

use glam::{FloatExt, Vec2, Vec3};

use crate::scenes::orbit::Orbit;

/// The time constant of that easing, in seconds.
const EASING_TIME: f32 = 0.07;

/// How far a drag of one picture height orbits the camera, in radians.
const ORBIT_SPEED: f32 = 4.0;
/// Just short of straight up or down, in radians.
const MAX_PITCH: f32 = 1.55;

/// A ray from the eye through the pointer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
}

impl Ray {
    pub(super) fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// Points in the picture are measured from its middle, with y up, in units of its height.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    /// If true, it turns about the eye and zooming moves it forward. Otherwise it orbits its
    /// target.
    pub(super) flies: bool,
    shown: Orbit,
    goal: Orbit,
    /// The view that the scene last asked for.
    framing: Option<Orbit>,
}

impl Default for Camera {
    fn default() -> Self {
        let orbit = Orbit::framing(Vec3::ZERO, 1.0);
        Self { flies: false, shown: orbit, goal: orbit, framing: None }
    }
}

impl Camera {
    pub(super) fn orbit(&self) -> Orbit {
        self.shown
    }

    pub(super) fn is_moving(&self) -> bool {
        self.shown != self.goal
    }

    /// Makes the next `advance` jump to its `framing`, which discards the user's moves.
    pub(super) fn reset(&mut self) {
        self.framing = None;
    }

    /// Eases towards the goal for `seconds`. A change in `framing`, the scene's default view, is
    /// added to the user's own moves.
    pub(super) fn advance(&mut self, framing: Orbit, seconds: f32) -> Orbit {
        let Self { shown, goal, .. } = self;
        match self.framing.replace(framing) {
            None => (*shown, *goal) = (framing, framing),
            Some(last) => {
                goal.target += framing.target - last.target;
                goal.distance *= framing.distance / last.distance;
            }
        }
        let amount = 1.0 - (-seconds / EASING_TIME).exp();
        let next = Orbit {
            target: shown.target.lerp(goal.target, amount),
            distance: shown.distance.lerp(goal.distance, amount),
            yaw: shown.yaw.lerp(goal.yaw, amount),
            pitch: shown.pitch.lerp(goal.pitch, amount),
        };
        let left = next.eye().distance(goal.eye()) + next.target.distance(goal.target);
        // Far from the origin, rounding can stop it short.
        let has_arrived = left < 3e-4 * goal.distance || (next == *shown && seconds > 0.0);
        *shown = if has_arrived { *goal } else { next };
        *shown
    }

    pub(super) fn ray(&self, point: Vec2) -> Ray {
        let direction = self.shown.rotation() * ((point * picture_height()).extend(0.0) - Vec3::Z);
        Ray { origin: self.shown.eye(), direction: direction.normalize() }
    }

    pub(super) fn turn(&mut self, moved: Vec2) {
        let eye = self.goal.eye();
        let goal = &mut self.goal;
        let turn = moved * if self.flies { -2.0 * picture_height() } else { ORBIT_SPEED };
        goal.yaw -= turn.x;
        goal.pitch = (goal.pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH);
        if self.flies {
            goal.target += eye - goal.eye();
        }
    }

    pub(super) fn pan(&mut self, moved: Vec2) {
        self.shift(-moved.extend(0.0) * picture_height());
    }

    /// Magnifies the target by `factor`.
    pub(super) fn zoom(&mut self, factor: f32) {
        match self.flies {
            true => self.shift(Vec3::NEG_Z * factor.ln()),
            false => self.goal.distance = (self.goal.distance / factor).clamp(1e-15, 1e15),
        }
    }

    /// Moves along its own axes, in units of the distance to its target.
    pub(super) fn shift(&mut self, by: Vec3) {
        self.goal.target += self.goal.rotation() * by * self.goal.distance;
    }

    /// Makes `point` the target, and moves part of the way towards it.
    pub(super) fn focus(&mut self, point: Vec3) {
        self.goal.distance = (0.7 * self.shown.eye().distance(point)).max(1e-15);
        self.goal.target = point;
    }
}

/// The height of the picture in world units, at a distance of 1.
fn picture_height() -> f32 {
    2.0 * (Orbit::FOV / 2.0).tan()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(flies: bool, change: impl FnOnce(&mut Camera)) -> (Orbit, Camera) {
        let framing = Orbit::framing(Vec3::new(1.0, 2.0, 3.0), 5.0);
        let mut camera = Camera { flies, ..Camera::default() };
        camera.advance(framing, 0.0);
        change(&mut camera);
        (0..60).for_each(|_| _ = camera.advance(framing, 1.0 / 60.0));
        assert!(!camera.is_moving());
        (framing, camera)
    }

    #[test]
    fn panning_keeps_the_target_under_the_pointer() {
        let moved = Vec2::new(0.2, -0.1);
        let (before, camera) = after(false, |camera| camera.pan(moved));
        let ray = camera.ray(moved);
        assert!((before.target - ray.origin).normalize().abs_diff_eq(ray.direction, 1e-5));
    }

    #[test]
    fn a_flying_camera_turns_about_its_eye() {
        let (before, camera) = after(true, |camera| camera.turn(Vec2::new(0.3, 0.1)));
        assert!(camera.orbit().eye().abs_diff_eq(before.eye(), 1e-4));
        assert!(camera.orbit().target.distance(before.target) > 1.0);
    }
}
