//! GPU times, as they come back from [`Batch::time`](crate::Batch::time).

use std::ops::Range;
use std::time::Duration;

/// What gets a span of its own when a batch is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// Each stage that is inside no other. The work within runs as it would untimed.
    OuterStages,
    /// Every stage, nested ones too.
    Stages,
    /// Every dispatch and render pass, by its label.
    Kernels,
}

/// A span as it is recorded: a run of timed passes.
#[derive(Debug)]
pub(crate) struct PassSpan {
    pub(crate) label: String,
    pub(crate) depth: u32,
    pub(crate) passes: Range<u32>,
}

/// How long the GPU spent on one stage or kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The stage's or the kernel's label.
    pub label: String,
    /// How many timed stages lie around it.
    pub depth: u32,
    /// The time from its start to its end.
    pub duration: Duration,
}

/// The spans of a timed batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timings(Vec<Span>);

impl Timings {
    pub(crate) fn new(spans: &[PassSpan], stamps: &[[u64; 2]], nanoseconds_per_tick: f32) -> Self {
        let span = |PassSpan { label, depth, passes }: &PassSpan| {
            let [start, _] = stamps[passes.start as usize];
            let [_, end] = stamps[passes.end as usize - 1];
            // Some drivers leave an empty pass's timestamps at zero.
            let ticks = if start == 0 { 0 } else { end.saturating_sub(start) };
            let seconds = ticks as f64 * f64::from(nanoseconds_per_tick) * 1e-9;
            Span { label: label.clone(), depth: *depth, duration: Duration::from_secs_f64(seconds) }
        };
        Self(spans.iter().map(span).collect())
    }

    /// Every span, in the order that they began.
    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    /// The sum of the spans with each label, in order of first appearance.
    pub fn by_label(&self) -> Vec<(&str, Duration)> {
        let mut sums = Vec::<(&str, Duration)>::new();
        for span in &self.0 {
            match sums.iter_mut().find(|(label, _)| *label == span.label) {
                Some((_, sum)) => *sum += span.duration,
                None => sums.push((&span.label, span.duration)),
            }
        }
        sums
    }

    /// The sum of the spans that lie inside no other.
    pub fn total(&self) -> Duration {
        self.0.iter().filter(|span| span.depth == 0).map(|span| span.duration).sum()
    }
}
