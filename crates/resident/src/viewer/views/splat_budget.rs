//! The splats view's budget: its controls, and the feedback loop that adjusts it to hold the frame
//! rate.

use crate::viewer::panel::{Panel, grouped};

/// The target for the splats' GPU time, which leaves room for other work at 60 frames a second.
const GPU_SECONDS: f32 = 0.012;
/// Without timestamps only the time between frames is known, and vsync hides any spare time. So the
/// budget creeps up while frames are quicker than the first of these, and is cut when they are
/// slower than the second.
const SMOOTH_SECONDS: f32 = 1.0 / 55.0;
const SLOW_SECONDS: f32 = 1.0 / 45.0;
/// A decision takes the median of this many frames.
const FRAMES: usize = 15;
/// The lowest automatic budget. Below it, quality falls much and little time is saved.
const LEAST: u32 = 250_000;
/// The initial budget of a scene that has levels of detail.
const FIRST: u32 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Auto,
    Fixed,
    Off,
}

/// How long a frame took.
#[derive(Clone, Copy, Debug)]
pub(super) enum FrameTime {
    OnGpu(f32),
    BetweenFrames(f32),
}

#[derive(Debug)]
pub(super) struct Budget {
    mode: Mode,
    splats: u32,
    /// The highest useful budget: the scene's count, or the device's limit if that is less.
    most: u32,
    /// What each recent frame would multiply the budget by.
    factors: Vec<f32>,
}

impl Budget {
    pub(super) fn new(fixed: Option<u32>, most: u32, has_levels: bool) -> Self {
        let mode = if fixed.is_some() { Mode::Fixed } else { Mode::Auto };
        let splats = fixed.unwrap_or(if has_levels { FIRST } else { most }).min(most);
        Self { mode, splats, most, factors: Vec::new() }
    }

    /// Keeps what the user chose for another scene, as far as this one allows.
    pub(super) fn carry_over(&mut self, other: &Self) {
        self.mode = other.mode;
        if let (Mode::Fixed, Some(splats)) = (other.mode, other.splats()) {
            self.splats = splats.min(self.most);
        }
    }

    /// `None` if all splats are drawn.
    pub(super) fn splats(&self) -> Option<u32> {
        (self.mode != Mode::Off && self.splats < self.most).then_some(self.splats)
    }

    pub(super) fn observe(&mut self, time: FrameTime) {
        if self.mode != Mode::Auto {
            return;
        }
        self.factors.push(match time {
            // A dead band around the target keeps the detail from oscillating.
            FrameTime::OnGpu(seconds) if (0.75..1.1).contains(&(seconds / GPU_SECONDS)) => 1.0,
            FrameTime::OnGpu(seconds) => (GPU_SECONDS / seconds).clamp(0.5, 1.25),
            FrameTime::BetweenFrames(..SMOOTH_SECONDS) => 1.03,
            FrameTime::BetweenFrames(..SLOW_SECONDS) => 1.0,
            FrameTime::BetweenFrames(_) => 0.75,
        });
        if self.factors.len() == FRAMES {
            self.factors.sort_by(f32::total_cmp);
            let splats = whole(f64::from(self.splats) * f64::from(self.factors[FRAMES / 2]));
            self.splats = splats.max(LEAST).min(self.most);
            self.factors.clear();
        }
    }

    pub(super) fn controls(&mut self, panel: &mut Panel) {
        let modes = [(Mode::Auto, "Auto"), (Mode::Fixed, "Fixed"), (Mode::Off, "Off")];
        panel.choice("Budget", &mut self.mode, &modes);
        if self.mode == Mode::Fixed {
            let [mut digits, most] = [self.splats, self.most].map(|count| (count as f32).log10());
            let range = (most - 1.0).clamp(0.0, 3.0)..=most;
            if panel.slider(
                "Most splats",
                grouped(self.splats),
                std::slice::from_mut(&mut digits),
                range,
            ) {
                self.splats = if digits > most - 1e-4 {
                    self.most
                } else {
                    whole(10_f64.powf(digits.into()))
                };
            }
        }
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
fn whole(splats: f64) -> u32 {
    splats.round() as u32
}

#[test]
fn it_settles_where_the_frame_rate_holds() {
    // A GPU that draws this many splats in a sixtieth of a second.
    let settle = |affordable: f32, has_timestamps: bool| {
        let mut budget = Budget::new(None, 6_000_000, false);
        for _ in 0..2000 {
            let seconds = budget.splats as f32 / affordable / 60.0;
            let between = FrameTime::BetweenFrames(seconds.max(1.0 / 60.0));
            budget.observe(if has_timestamps { FrameTime::OnGpu(seconds) } else { between });
        }
        budget.splats()
    };
    for has_timestamps in [true, false] {
        assert!((500_000..1_350_000).contains(&settle(1e6, has_timestamps).unwrap()));
        assert_eq!(settle(1e4, has_timestamps), Some(LEAST));
        assert_eq!(settle(1e8, has_timestamps), None);
    }
}
