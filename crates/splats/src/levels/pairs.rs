//! Finding the pairs of clusters that cost least to merge.
//!
//! A merge costs its change of colour, plus its change of shape (Runnalls's bound, as in
//! `scene::merge`) times the local contrast. Only clusters that are near each other in the list are
//! compared, which avoids a spatial search. Costs are computed four pairs at a time, in SIMD lanes.

use glam::{IVec4, Vec3A, Vec4};

use super::cluster::Cluster;

/// A cluster may merge with any of this many that follow it in the list.
const WINDOW: usize = 16;
/// Contrast is measured within groups of this many consecutive clusters.
const SURROUNDINGS: usize = 128;
/// A floor on the contrast, since a change of shape shows at the silhouette even of a plain
/// surface.
const LEAST_CONTRAST: f32 = 0.0005;
/// A pair's key is the bits of its cost, with these low ones replaced by the pair's distance in the
/// list. One integer minimum then finds both.
const OFFSET_MASK: i32 = 0xff;
const LANES: usize = 4;
/// Indices into `Matcher::columns`. The first twelve are the centre, colour, variance and
/// off-diagonal covariance, with three columns each.
const WEIGHT: usize = 12;
const CONTRAST: usize = 13;
const LOG_VOLUME: usize = 14;
const FIELDS: usize = 15;

/// Two places in the list, the lower first, and what merging them costs.
pub(super) type Pair = (usize, usize, f32);

/// Finds cheap pairs. Its fields are scratch memory, reused from round to round.
#[derive(Default)]
pub(super) struct Matcher {
    columns: [Vec<f32>; FIELDS],
    /// For each cluster, the key of its cheapest pair with a later cluster, and with an earlier
    /// one.
    best: [Vec<i32>; 2],
    /// Candidate pairs, as a key and the index of the earlier cluster.
    candidates: Vec<(i32, u32)>,
}

impl Matcher {
    /// Greedily takes between one and `most` disjoint pairs, from two clusters or more.
    pub(super) fn cheapest(&mut self, clusters: &[Cluster], most: usize) -> Vec<Pair> {
        self.compute_costs(clusters);
        let [after, before] = &self.best;
        self.candidates.clear();
        for (place, (&after, &before)) in (0..).zip(after.iter().zip(before)).take(clusters.len()) {
            self.candidates.extend((after != i32::MAX).then_some((after, place)));
            if before != i32::MAX {
                let first = place - (before & OFFSET_MASK).cast_unsigned();
                let is_new = self.best[0][first as usize] != before;
                self.candidates.extend(is_new.then_some((before, first)));
            }
        }
        self.candidates.sort_unstable_by_key(|candidate| candidate.0);

        let mut taken = vec![false; clusters.len()];
        let pairs = self.candidates.iter().filter_map(|&(key, first)| {
            let (a, b) = (first as usize, first as usize + (key & OFFSET_MASK) as usize);
            let is_free = !taken[a] && !taken[b];
            is_free.then(|| {
                (taken[a], taken[b]) = (true, true);
                (a, b, f32::from_bits((key & !OFFSET_MASK).cast_unsigned()))
            })
        });
        pairs.take(most).collect()
    }

    /// Fills `columns` and `best`.
    fn compute_costs(&mut self, clusters: &[Cluster]) {
        let len = clusters.len();
        self.columns.iter_mut().for_each(|column| column.resize(len + LANES, 0.0));
        for (first, group) in (0..).step_by(SURROUNDINGS).zip(clusters.chunks(SURROUNDINGS)) {
            let total: f32 = group.iter().map(|cluster| cluster.weight).sum();
            let shares = || group.iter().map(|cluster| (cluster.color, cluster.weight / total));
            let mean: Vec3A = shares().map(|(color, share)| color * share).sum();
            let color_variance: f32 =
                shares().map(|(color, share)| color.distance_squared(mean) * share).sum();
            for (place, cluster) in (first..).zip(group) {
                let vectors =
                    [cluster.center, cluster.color, cluster.blurred(), cluster.off_diagonal]
                        .map(<[f32; 3]>::from);
                for (column, &value) in self.columns.iter_mut().zip(vectors.as_flattened()) {
                    column[place] = value;
                }
                self.columns[WEIGHT][place] = cluster.weight;
                self.columns[CONTRAST][place] = 1.1 * cluster.color.distance_squared(mean)
                    + 1.65 * color_variance
                    + LEAST_CONTRAST;
            }
        }
        for place in (0..len).step_by(LANES) {
            let own = Lanes::load(&self.columns, place);
            log_volume(own.variance, own.off_diagonal)
                .write_to_slice(&mut self.columns[LOG_VOLUME][place..]);
        }
        for best in &mut self.best {
            best.clear();
            best.resize(len + LANES, i32::MAX);
        }
        let [after, before] = &mut self.best;
        for (offset, tag) in (1..len.min(WINDOW + 1)).zip(1..) {
            let pairs = len - offset;
            for place in (0..pairs).step_by(LANES) {
                let other = Lanes::load(&self.columns, place + offset);
                let cost = Lanes::load(&self.columns, place).cost(&other);
                // Floats that are not negative sort as their bits do.
                let mut keys = bytemuck::cast::<_, IVec4>(cost) & !OFFSET_MASK | tag;
                if pairs - place < LANES {
                    (pairs - place..LANES).for_each(|lane| keys[lane] = i32::MAX);
                }
                for best in [&mut after[place..], &mut before[place + offset..]] {
                    IVec4::from_slice(best).min(keys).write_to_slice(best);
                }
            }
        }
    }
}

/// Four clusters, one in each SIMD lane, with their covariances blurred.
struct Lanes {
    center: [Vec4; 3],
    color: [Vec4; 3],
    variance: [Vec4; 3],
    off_diagonal: [Vec4; 3],
    weight: Vec4,
    contrast: Vec4,
    log_volume: Vec4,
}

impl Lanes {
    #[inline(always)]
    fn load(columns: &[Vec<f32>; FIELDS], place: usize) -> Self {
        let one = |field: usize| Vec4::from_slice(&columns[field][place..place + LANES]);
        let three = |field| [one(field), one(field + 1), one(field + 2)];
        Self {
            center: three(0),
            color: three(3),
            variance: three(6),
            off_diagonal: three(9),
            weight: one(WEIGHT),
            contrast: one(CONTRAST),
            log_volume: one(LOG_VOLUME),
        }
    }

    /// The cost of merging each lane with the same lane of `other`. It is never negative or NaN.
    #[inline(always)]
    fn cost(&self, other: &Self) -> Vec4 {
        let total = self.weight + other.weight;
        let share = other.weight / total;
        let spread = share * (1.0 - share);
        let mix = |own: Vec4, others: Vec4| own + (others - own) * share;
        let apart = each(|axis| other.center[axis] - self.center[axis]);
        let pull = each(|axis| apart[axis] * spread);
        let variance = each(|i| mix(self.variance[i], other.variance[i]) + pull[i] * apart[i]);
        let off_diagonal = each(|i| {
            mix(self.off_diagonal[i], other.off_diagonal[i]) + pull[i] * apart[(i + 1) % 3]
        });
        let growth = log_volume(variance, off_diagonal) - mix(self.log_volume, other.log_volume);
        // Slight changes of shape show even less than their bound says.
        let growth = growth.max(Vec4::ZERO);
        let growth = growth * growth / (growth + 0.1);
        let [red, green, blue] = each(|channel| other.color[channel] - self.color[channel]);
        let recolored = spread * (red * red + green * green + blue * blue);
        let cost = total * (growth * mix(self.contrast, other.contrast) + recolored);
        Vec4::select(cost.cmplt(Vec4::MAX), cost.abs(), Vec4::MAX)
    }
}

#[inline(always)]
fn each(value: impl Fn(usize) -> Vec4) -> [Vec4; 3] {
    [value(0), value(1), value(2)]
}

/// The logarithm of the volume of a Gaussian. Dividing by the trace keeps it within `f32`.
#[inline(always)]
fn log_volume(variance: [Vec4; 3], off_diagonal: [Vec4; 3]) -> Vec4 {
    let trace = variance[0] + variance[1] + variance[2];
    let shrink = 1.0 / trace;
    let ([xx, yy, zz], [xy, yz, zx]) =
        (each(|i| variance[i] * shrink), each(|i| off_diagonal[i] * shrink));
    let determinant = xx * (yy * zz - yz * yz) + xy * (2.0 * yz * zx - xy * zz) - yy * zx * zx;
    1.5 * ln(trace) + 0.5 * ln(determinant.max(Vec4::splat(1e-12)))
}

/// The natural logarithm of positive numbers, within 0.001: the exponent, and a cubic for the rest.
#[inline(always)]
fn ln(value: Vec4) -> Vec4 {
    const MANTISSA: i32 = (1 << 23) - 1;
    let bits = bytemuck::cast::<_, IVec4>(value);
    let exponent = ((bits >> 23_i32) - 127).as_vec4();
    let t = (bits & MANTISSA).as_vec4() / (MANTISSA + 1) as f32;
    std::f32::consts::LN_2 * (exponent + t + t * (1.0 - t) * (0.4229 - 0.1592 * t))
}

#[test]
fn the_quick_logarithm_is_close() {
    for value in (-3000..3000).map(|step| 1.02_f32.powi(step)) {
        assert!((ln(Vec4::splat(value)).x - value.ln()).abs() < 0.001, "{value}");
    }
}
