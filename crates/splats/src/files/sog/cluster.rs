//! Vector quantisation: choosing a palette for weighted vectors by recursive bisection.
//!
//! Each split is across the principal axis, improved by a step of 2-means, and the entries are shared
//! between the halves by the error that each has. That takes `n log k` steps, where k-means takes
//! `n k` for every round.

use std::hash::{Hash, Hasher};

use glam::Vec4;
use rustc_hash::FxHashMap;

/// Steps of the power iteration that finds a principal axis.
const POWER_STEPS: usize = 2;
/// From this depth of recursion on, groups are cut in the middle of their list, which bounds the
/// stack. Only values that span many powers of ten get there.
const DEEPEST: u32 = 48;
/// Groups with fewer members are not worth sharing among threads.
const PARALLEL: usize = 1 << 11;

pub(super) struct Palette<const D: usize> {
    pub(super) entries: Vec<[f32; D]>,
    /// The entry of each vector.
    pub(super) labels: Vec<u32>,
}

/// A distinct vector, with the weight of all its copies.
#[derive(Clone, Copy)]
struct Member<const D: usize> {
    vector: [f32; D],
    weight: f32,
    id: u32,
}

/// Compares vectors by their bits.
struct Key<'a, const D: usize>(&'a [f32; D]);

impl<const D: usize> Key<'_, D> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.0)
    }
}

impl<const D: usize> Hash for Key<'_, D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.bytes());
    }
}

impl<const D: usize> PartialEq for Key<'_, D> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl<const D: usize> Eq for Key<'_, D> {}

impl<const D: usize> Palette<D> {
    /// At most `size` entries, with a small weighted squared error. It is exact if there are no more
    /// distinct vectors than that. Weights are positive.
    pub(super) fn new<'a>(vectors: impl Iterator<Item = (&'a [f32; D], f32)>, size: usize) -> Self {
        let (mut members, mut known) = (Vec::new(), FxHashMap::default());
        let identify = |(vector, weight)| {
            let id = *known.entry(Key(vector)).or_insert_with(|| {
                let id =
                    u32::try_from(members.len()).expect("a SOG has under 2³⁰ values of a kind");
                members.push(Member { vector: *vector, weight: 0.0, id });
                id
            });
            members[id as usize].weight += weight;
            id
        };
        let mut labels: Vec<_> = vectors.map(identify).collect();
        drop(known);

        let whole = Spread::of(&members);
        let groups = divide(&mut members, &whole, size, 0);
        let mut label_of = vec![0; members.len()];
        let mut members = members.iter();
        for (label, &(_, len)) in (0..).zip(&groups) {
            members.by_ref().take(len).for_each(|member| label_of[member.id as usize] = label);
        }
        labels.iter_mut().for_each(|id| *id = label_of[*id as usize]);
        Self { entries: groups.into_iter().map(|(mean, _)| mean).collect(), labels }
    }
}

/// Sorts `members` into at most `size` groups, and returns the mean and the length of each.
fn divide<const D: usize>(
    members: &mut [Member<D>],
    spread: &Spread<D>,
    size: usize,
    depth: u32,
) -> Vec<([f32; D], usize)> {
    if members.len() <= size {
        return members.iter().map(|member| (member.vector, 1)).collect();
    }
    if size == 1 {
        return vec![(spread.mean, members.len())];
    }
    let cut = if depth < DEEPEST { bisect(members, spread) } else { 0 };
    let cut = if cut == 0 || cut == members.len() { members.len() / 2 } else { cut };
    let is_large = members.len() >= PARALLEL;
    let (low, high) = members.split_at_mut(cut);
    let spreads = [Spread::of(low), Spread::of(high)];

    // With k entries in D dimensions the error falls as k^(-2/D), so the sum is least at this share.
    let [a, b] = spreads.each_ref().map(|spread| spread.error.powf(D as f64 / (D as f64 + 2.0)));
    #[expect(clippy::cast_possible_truncation, reason = "it is clamped next")]
    let share = (size as f64 * a / (a + b)).round() as usize;
    let share = share.clamp(size.saturating_sub(high.len()).max(1), low.len().min(size - 1));
    let mut first = || divide(low, &spreads[0], share, depth + 1);
    let mut second = || divide(high, &spreads[1], size - share, depth + 1);
    let (mut groups, more) =
        if is_large { rayon::join(first, second) } else { (first(), second()) };
    groups.extend(more);
    groups
}

/// Splits `members` in two across their principal axis. Moves one side to the front, and returns
/// its length.
fn bisect<const D: usize>(members: &mut [Member<D>], spread: &Spread<D>) -> usize {
    let mut axis = difference(&spread.farthest, &spread.mean);
    for _ in 0..POWER_STEPS {
        let mut next = [0.0; D];
        for member in &*members {
            let offset = difference(&member.vector, &spread.mean);
            add_scaled(&mut next, &offset, member.weight * dot(&offset, &axis));
        }
        let longest = next.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most));
        axis = next.map(|value| value / longest);
    }
    let cut = partition(members, &axis, dot(&spread.mean, &axis));
    if cut == 0 || cut == members.len() {
        return cut;
    }
    let (low, high) = (mean(&members[..cut]), mean(&members[cut..]));
    let axis = difference(&high, &low);
    partition(members, &axis, dot(&low, &axis).midpoint(dot(&high, &axis)))
}

fn partition<const D: usize>(members: &mut [Member<D>], axis: &[f32; D], limit: f32) -> usize {
    let (mut cut, mut end) = (0, members.len());
    let is_low = |member: &Member<D>| dot(&member.vector, axis) < limit;
    while cut < end {
        if is_low(&members[cut]) {
            cut += 1;
        } else if is_low(&members[end - 1]) {
            members.swap(cut, end - 1);
            (cut, end) = (cut + 1, end - 1);
        } else {
            end -= 1;
        }
    }
    cut
}

struct Spread<const D: usize> {
    mean: [f32; D],
    /// The weighted sum of squared distances from the mean.
    error: f64,
    /// The member that adds most to `error`, which starts the power iteration.
    farthest: [f32; D],
}

impl<const D: usize> Spread<D> {
    fn of(members: &[Member<D>]) -> Self {
        let mean = mean(members);
        let (mut error, mut most, mut farthest) = (0.0, 0.0, &mean);
        for member in members {
            let offset = difference(&member.vector, &mean);
            let own = member.weight * dot(&offset, &offset);
            error += f64::from(own);
            if own > most {
                (most, farthest) = (own, &member.vector);
            }
        }
        Self { mean, error, farthest: *farthest }
    }
}

fn mean<const D: usize>(members: &[Member<D>]) -> [f32; D] {
    // Sums of offsets from a member stay precise where the members are close together.
    let first = members.first().map_or([0.0; D], |member| member.vector);
    let (mut sum, mut weight) = ([0.0; D], 0.0);
    for member in members {
        add_scaled(&mut sum, &difference(&member.vector, &first), member.weight);
        weight += member.weight;
    }
    std::array::from_fn(|i| first[i] + sum[i] / weight)
}

fn difference<const D: usize>(a: &[f32; D], b: &[f32; D]) -> [f32; D] {
    std::array::from_fn(|i| a[i] - b[i])
}

fn add_scaled<const D: usize>(sum: &mut [f32; D], vector: &[f32; D], factor: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

fn dot<const D: usize>(a: &[f32; D], b: &[f32; D]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let fours: Vec4 = a.iter().zip(b).map(|(&a, &b)| Vec4::from(a) * Vec4::from(b)).sum();
    a_rest.iter().zip(b_rest).fold(fours.element_sum(), |sum, (a, b)| sum + a * b)
}
