//! Building the table of neighbours that `ring.wgsl` walks. That file describes the format.
//!
//! A triangle's *rim* is its side opposite the vertex. Rims that join end to end form a *fan*.

use gpu_core::checked_count;

use crate::{Result, Topology};

/// Entries that every ring has, and that the kernels load with no loop: the usual valence.
const HEAD: usize = 6;
/// The slots of the hash table that finds equal rings. A larger one would not fit the CPU's cache.
const RECENT_RINGS: usize = 1 << 12;
/// 2^64 over the golden ratio, the usual multiplier of a multiplicative hash.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const NONE: u32 = u32::MAX;

pub(crate) struct Rings {
    pub(crate) headers: Vec<u32>,
    pub(crate) entries: Vec<u32>,
    /// How many entries the two longest rings have, the longer first.
    pub(crate) longest: [usize; 2],
}

impl Rings {
    pub(crate) fn new(topology: &Topology) -> Result<Self> {
        let leaders = topology.leader_indices();
        let vertices = topology.vertex_count();
        // `headers` first holds where each vertex's corners end, and is overwritten in place.
        let (mut headers, corners) = corners_by_vertex(&leaders, vertices);
        let mut chainer = Chainer::new(vertices);
        let mut store = Store { entries: Vec::new(), recent: vec![(0, 0); RECENT_RINGS] };
        let (mut rims, mut ring) = (Vec::new(), Vec::new());
        let (mut start, mut longest) = (0, [0; 2]);
        for (vertex, header) in (0..vertices).zip(&mut headers) {
            let own = &corners[start..*header as usize];
            start += own.len();
            if let Some(ring) = ring_of_six(&leaders, own, vertex) {
                *header = store.add(&ring)?;
                continue;
            }
            rims.clear();
            rims.extend(own.iter().map(|&corner| rim(&leaders, corner)));
            // A triangle that names a vertex twice never has an area.
            rims.retain(|&[from, to]| from != to && from != vertex && to != vertex);
            chainer.chain(vertex, &rims, &mut ring);
            longest = [longest[0].max(ring.len()), longest[1].max(longest[0].min(ring.len()))];
            encode(vertex, &mut ring)?;
            *header = store.add(&ring)?;
        }
        Ok(Self { headers, entries: store.entries, longest })
    }
}

/// The entries so far, and where recent rings are among them.
struct Store {
    entries: Vec<u32>,
    /// By hash: the upper half of a ring's hash, and where it starts.
    recent: Vec<(u32, u32)>,
}

impl Store {
    /// Stores `ring` unless a recent one equals it, and returns the header.
    #[inline(always)]
    fn add(&mut self, ring: &[u32]) -> Result<u32> {
        let mix = |hash: u64, &entry: &u32| (hash ^ u64::from(entry)).wrapping_mul(HASH_MULTIPLIER);
        let hash = (ring.iter().fold(0, mix) >> 32) as u32;
        let (known, start) = &mut self.recent[(hash >> 16) as usize % RECENT_RINGS];
        if *known != hash || !self.entries[*start as usize..].starts_with(ring) {
            (*known, *start) = (hash, checked_count("the size of the table", self.entries.len())?);
            self.entries.extend_from_slice(ring);
        }
        Ok(*start | u32::from(ring.len() > HEAD))
    }
}

/// The entries of a closed fan of six triangles. Most vertices have one, and arrays of a fixed size
/// find it several times faster than a [`Chainer`].
fn ring_of_six(indices: &[u32], corners: &[u32], vertex: u32) -> Option<[u32; HEAD]> {
    let corners: &[u32; HEAD] = corners.try_into().ok()?;
    // Eight lanes, so that the comparisons fill vector registers. A rim with no successor
    // leads to lane 7, which fails the final check.
    let (mut froms, mut tos, mut successors) = ([0; 8], [NONE; 8], [7; 8]);
    for at in 0..HEAD {
        [froms[at], tos[at]] = rim(indices, corners[at]);
    }
    for (at, &from) in (0_u32..).zip(&froms[..HEAD]) {
        for (successor, &to) in successors.iter_mut().zip(&tos) {
            *successor = if to == from { at } else { *successor };
        }
    }
    let (mut ring, mut visited, mut at) = ([0; HEAD], 0, 0);
    for entry in &mut ring {
        *entry = froms[at].wrapping_sub(vertex);
        visited |= 1 << at;
        at = successors[at] as usize % 8;
    }
    (at == 0 && visited == (1 << HEAD) - 1).then_some(ring)
}

/// A counting sort of the corners, which are places in `indices`, by their vertex. Returns where
/// each vertex's corners end, and the sorted corners.
fn corners_by_vertex(indices: &[u32], vertices: u32) -> (Vec<u32>, Vec<u32>) {
    let mut cursors = vec![0_u32; vertices as usize];
    for &vertex in indices {
        cursors[vertex as usize] += 1;
    }
    let mut total = 0;
    for cursor in &mut cursors {
        total += std::mem::replace(cursor, total);
    }
    let mut corners = vec![0; indices.len()];
    for (corner, &vertex) in (0..).zip(indices) {
        let cursor = &mut cursors[vertex as usize];
        corners[*cursor as usize] = corner;
        *cursor += 1;
    }
    (cursors, corners)
}

/// The ends of the side of a triangle that faces its `corner`, in winding order.
fn rim(indices: &[u32], corner: u32) -> [u32; 2] {
    let triangle: &[u32; 3] = &indices.as_chunks().0[corner as usize / 3];
    let [from, to] = [[1, 2], [2, 0], [0, 1]][corner as usize % 3];
    [triangle[from], triangle[to]]
}

/// Turns a ring of vertices into its entries in the table.
fn encode(vertex: u32, ring: &mut Vec<u32>) -> Result<()> {
    for neighbour in ring.iter_mut() {
        *neighbour = neighbour.wrapping_sub(vertex);
    }
    let last = ring.last().copied().unwrap_or(0);
    if ring.len() > HEAD {
        ring.insert(HEAD, checked_count("the length of a ring", (ring.len() - HEAD) / 2)?);
    }
    ring.resize(ring.len().next_multiple_of(2).max(HEAD), last);
    Ok(())
}

/// Joins rims end to end, in time proportional to their number.
struct Chainer {
    /// For every vertex of the mesh. All are unused between calls.
    ends: Vec<End>,
    /// For each rim, the next one that leaves the same vertex.
    siblings: Vec<u32>,
}

/// The rims that meet at one neighbour and are not in the ring yet.
#[derive(Clone, Copy)]
struct End {
    first_leaving: u32,
    /// How many more leave than arrive, which is how many open fans must start here.
    surplus: i32,
}

impl Chainer {
    fn new(vertices: u32) -> Self {
        let unused = End { first_leaving: NONE, surplus: 0 };
        Self { ends: vec![unused; vertices as usize], siblings: Vec::new() }
    }

    /// Makes `ring` a cycle in which two entries in a row are a rim unless one is `vertex`.
    fn chain(&mut self, vertex: u32, rims: &[[u32; 2]], ring: &mut Vec<u32>) {
        ring.clear();
        self.siblings.clear();
        for (rim, &[from, to]) in (0..).zip(rims) {
            let end = &mut self.ends[from as usize];
            self.siblings.push(std::mem::replace(&mut end.first_leaving, rim));
            end.surplus += 1;
            self.ends[to as usize].surplus -= 1;
        }
        // Open fans go first, since one entered in the middle would come out in pieces.
        for &[from, _] in rims {
            while self.ends[from as usize].surplus > 0 {
                self.append_fan(vertex, from, rims, ring);
            }
        }
        for &[from, _] in rims {
            if self.ends[from as usize].first_leaving != NONE {
                self.append_fan(vertex, from, rims, ring);
            }
        }
        // A ring wraps around, so a single closed fan needs neither its repeated start nor an end.
        if ring.len() == rims.len() + 2 && ring[0] == ring[rims.len()] {
            ring.truncate(rims.len());
        }
    }

    /// Appends the fan that starts at `from`, then `vertex` to end it.
    fn append_fan(&mut self, vertex: u32, mut from: u32, rims: &[[u32; 2]], ring: &mut Vec<u32>) {
        self.ends[from as usize].surplus -= 1;
        loop {
            ring.push(from);
            let end = &mut self.ends[from as usize];
            if end.first_leaving == NONE {
                end.surplus += 1;
                break;
            }
            let rim = end.first_leaving as usize;
            end.first_leaving = self.siblings[rim];
            from = rims[rim][1];
        }
        ring.push(vertex);
    }
}
