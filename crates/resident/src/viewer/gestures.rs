//! Turning mouse, touch and key events into camera moves and drags of the scene.

use std::collections::{BTreeMap, VecDeque};

use glam::{Vec2, Vec3};

use super::views::View;

/// A press that moves less than this, in heights of the picture, is a tap.
const TAP_REACH: f32 = 0.04;
/// The most seconds from one tap of a double tap to the other.
const DOUBLE_TAP: f64 = 0.45;
/// How fast the keys move the camera, in distances to its target a second.
const KEY_SPEED: f32 = 0.8;

/// Points are in heights of the picture, from its middle, with y up.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Gesture {
    Down {
        id: i64,
        at: [f32; 2],
        pans: bool,
    },
    Move {
        id: i64,
        at: [f32; 2],
    },
    /// `time` is in seconds.
    Up {
        id: i64,
        time: f64,
    },
    Zoom {
        factor: f32,
    },
    /// The keys that are held, as a direction in the camera's axes.
    Keys {
        direction: [f32; 3],
    },
}

#[derive(Default)]
pub(super) struct Gestures {
    /// Events wait here while the view's GPU pick finds out what a press hit.
    queue: VecDeque<Gesture>,
    pointers: BTreeMap<i64, Vec2>,
    pans: bool,
    /// Where the press began, while it may still be a tap.
    press: Option<Vec2>,
    last_tap: Option<(Vec2, f64)>,
    direction: Vec3,
}

impl Gestures {
    pub(super) fn push(&mut self, gesture: Gesture) {
        self.queue.push_back(gesture);
    }

    pub(super) fn is_active(&self) -> bool {
        !self.queue.is_empty() || !self.pointers.is_empty() || self.direction != Vec3::ZERO
    }

    pub(super) fn apply(&mut self, view: &mut dyn View, seconds: f32) {
        view.camera().shift(self.direction * KEY_SPEED * seconds.min(0.25));
        while let Some(gesture) = self.queue.pop_front_if(|_| !view.is_picking()) {
            match gesture {
                Gesture::Down { id, at, pans } => self.down(view, id, at.into(), pans),
                Gesture::Move { id, at } => self.moved(view, id, at.into()),
                Gesture::Up { id, time } => self.up(view, id, time),
                Gesture::Zoom { factor } => view.camera().zoom(factor),
                Gesture::Keys { direction } => self.direction = direction.into(),
            }
        }
    }

    fn down(&mut self, view: &mut dyn View, id: i64, at: Vec2, pans: bool) {
        self.pointers.insert(id, at);
        (self.pans, self.press) = (pans, (self.pointers.len() == 1 && !pans).then_some(at));
        view.release();
        if self.press.is_some() {
            let ray = view.camera().ray(at);
            view.grab(ray);
        }
    }

    fn moved(&mut self, view: &mut dyn View, id: i64, at: Vec2) {
        let Some(was) = self.pointers.get_mut(&id).map(|known| std::mem::replace(known, at)) else {
            return;
        };
        self.press.take_if(|press| press.distance(at) > TAP_REACH);
        let ray = view.camera().ray(at);
        match self.pointers.iter().find(|(other, _)| **other != id) {
            Some((_, &other)) => {
                view.camera().pan((at - was) / self.pointers.len() as f32);
                view.camera().zoom(at.distance(other).max(0.01) / was.distance(other).max(0.01));
            }
            None if self.pans => view.camera().pan(at - was),
            None if view.drag(ray) => {}
            None => view.camera().turn(at - was),
        }
    }

    fn up(&mut self, view: &mut dyn View, id: i64, time: f64) {
        if self.pointers.remove(&id).is_none() {
            return;
        }
        view.release();
        let earlier = std::mem::replace(&mut self.last_tap, self.press.take().map(|at| (at, time)));
        if let Some(((first, then), (second, _))) = earlier.zip(self.last_tap)
            && time - then < DOUBLE_TAP
            && first.distance(second) < 2.0 * TAP_REACH
        {
            self.last_tap = None;
            view.focus(second);
        }
    }
}
