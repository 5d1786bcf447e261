//! Long-range attachments, or tethers (Kim, Chentanez and Müller 2012): each particle's geodesic
//! distance to the nearest pin, its *anchor*, in each of the nearest groups of pins.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{NONE, word};

pub(super) const MAX_TETHERS: u32 = 3;
/// A tether is one word: its anchor in these low bits, and its length in the others.
pub(crate) const ANCHOR_BITS: u32 = 12;
pub(crate) const NO_TETHER: u32 = NONE;
const MAX_ANCHORS: usize = 1 << ANCHOR_BITS;
/// The stored length of the longest tether. It leaves room to round up, and for `NO_TETHER`.
const LONGEST: u32 = (NONE >> ANCHOR_BITS) - 2;

pub(super) trait Surface {
    /// Calls `visit` with each neighbour of `from`, and an upper bound on that neighbour's geodesic
    /// distance from `anchor`. `distance` is that of `from`.
    fn for_each_neighbour(
        &self,
        from: u32,
        anchor: u32,
        distance: f32,
        visit: impl FnMut(u32, f32),
    );
}

#[derive(Default)]
pub(super) struct Tethers {
    /// The pins that tethers end at.
    pub(super) anchors: Vec<u32>,
    /// Every particle's nearest tether, then every particle's next.
    pub(super) layers: Vec<Vec<u32>>,
    /// The unit of a tether's stored length, in metres.
    pub(super) unit: f32,
}

#[derive(Clone, Copy)]
struct Path {
    distance: f32,
    anchor: u16,
    group: u16,
}

impl Path {
    const UNKNOWN: Self = Self { distance: f32::INFINITY, anchor: u16::MAX, group: u16::MAX };
}

/// Each particle's tethers to the `most` groups that are nearest to it.
pub(super) fn find(surface: &impl Surface, pinned: &[bool], most: u32) -> Tethers {
    let (anchors, groups) = anchors(surface, pinned);
    let group_count = groups.last().map_or(0, |&last| u32::from(last) + 1);
    let count = group_count.min(most) as usize;
    if count == 0 {
        return Tethers::default();
    }
    let mut paths = vec![Path::UNKNOWN; count * pinned.len()];
    let starts =
        groups.iter().zip(0..).map(|(&group, anchor)| Path { distance: 0.0, anchor, group });
    // If every group is kept, each gets its own search, whose smaller front fits the CPU's cache.
    for starts in
        starts.collect::<Vec<_>>().chunk_by(|a, b| a.group == b.group || group_count > most)
    {
        search(surface, &anchors, starts, &mut paths, count);
    }

    let distances = paths.iter().filter(|path| path.distance.is_finite()).map(|path| path.distance);
    let unit = distances.fold(1e-6, f32::max) / LONGEST as f32;
    #[expect(clippy::cast_possible_truncation, reason = "at most `LONGEST` and one more")]
    let pack = |path: &Path| match path.anchor {
        u16::MAX => NO_TETHER,
        anchor => ((path.distance / unit).ceil() as u32) << ANCHOR_BITS | u32::from(anchor),
    };
    let layers = (0..count).map(|layer| paths[layer..].iter().step_by(count).map(pack).collect());
    Tethers { anchors, layers: layers.collect(), unit }
}

/// Dijkstra's search from all of `starts` at once, with `count` of the `paths` for each particle.
fn search(
    surface: &impl Surface,
    anchors: &[u32],
    starts: &[Path],
    paths: &mut [Path],
    count: usize,
) {
    // Distances are not negative, so their bits sort as they do.
    let entry = |distance: f32, particle: u32| {
        Reverse(u64::from(distance.to_bits()) << 32 | u64::from(particle))
    };
    let mut queue = BinaryHeap::new();
    for &start in starts {
        let particle = anchors[start.anchor as usize];
        insert_if_shorter(&mut paths[count * particle as usize..][..count], start);
        queue.push(entry(0.0, particle));
    }
    while let Some(Reverse(next)) = queue.pop() {
        let [from, bits] =
            [next & u64::from(NONE), next >> 32].map(|half| u32::try_from(half).unwrap_or(NONE));
        for slot in count * from as usize..count * (from as usize + 1) {
            let Path { distance, anchor, group } = paths[slot];
            if distance.to_bits() != bits {
                continue;
            }
            surface.for_each_neighbour(from, anchors[anchor as usize], distance, |to, distance| {
                let known = &mut paths[count * to as usize..][..count];
                if insert_if_shorter(known, Path { distance, anchor, group }) {
                    queue.push(entry(distance, to));
                }
            });
        }
    }
}

/// Inserts `path` if it is among the shortest, and returns whether it did. `known` stays sorted,
/// with at most one path to each group.
fn insert_if_shorter(known: &mut [Path], path: Path) -> bool {
    let same_group = known.iter().position(|old| old.group == path.group);
    let mut at = same_group.unwrap_or(known.len() - 1);
    if path.distance >= known[at].distance {
        return false;
    }
    while at > 0 && known[at - 1].distance > path.distance {
        known[at] = known[at - 1];
        at -= 1;
    }
    known[at] = path;
    true
}

/// The pins that have a free neighbour, and the group of each, numbered in order. Past
/// `MAX_ANCHORS` they are thinned evenly, which lengthens some tethers and shortens none.
fn anchors(surface: &impl Surface, pinned: &[bool]) -> (Vec<u32>, Vec<u16>) {
    let (mut found, mut visited) = (Vec::new(), vec![false; pinned.len()]);
    for seed in (0..word(pinned.len())).filter(|&particle| pinned[particle as usize]) {
        let mut stack = vec![seed];
        while let Some(pin) = stack.pop() {
            if std::mem::replace(&mut visited[pin as usize], true) {
                continue;
            }
            let mut has_free_neighbour = false;
            surface.for_each_neighbour(pin, pin, 0.0, |next, _| match pinned[next as usize] {
                true => stack.push(next),
                false => has_free_neighbour = true,
            });
            if has_free_neighbour {
                found.push((pin, seed));
            }
        }
    }
    let kept: Vec<_> = found.iter().step_by(found.len().div_ceil(MAX_ANCHORS).max(1)).collect();
    let groups = kept.chunk_by(|a, b| a.1 == b.1).zip(0..);
    groups.flat_map(|(pins, group)| pins.iter().map(move |pin| (pin.0, group))).unzip()
}
