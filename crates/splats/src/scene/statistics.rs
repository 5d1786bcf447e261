//! Sampling and weighted quantiles, for estimates that outliers do not disturb.

/// Enough to place a 2nd percentile within about a tenth of a percent.
const SAMPLES: usize = 1 << 14;

/// All of a short list, or an evenly spaced sample of a long one.
pub(crate) fn sample<T>(items: &[T]) -> impl ExactSizeIterator<Item = &T> + Clone {
    // An odd step avoids aliasing with grids and blocks whose size is a power of two.
    items.iter().step_by((items.len() / SAMPLES) | 1)
}

/// The least value that has `share` of the weight at or below it, or 0 if there are none.
pub(crate) fn quantile(values_and_weights: impl Iterator<Item = (f32, f32)>, share: f32) -> f32 {
    let mut entries: Vec<_> = values_and_weights.collect();
    entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * entries.iter().map(|entry| entry.1).sum::<f32>();
    let found = entries.iter().find(|entry| {
        left -= entry.1;
        left <= 0.0
    });
    found.or(entries.last()).map_or(0.0, |entry| entry.0)
}
