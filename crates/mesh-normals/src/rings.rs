//! Building the table that `ring.wgsl` walks, which also describes the format.

use std::hash::BuildHasher;

use gpu_core::checked_count;
use rustc_hash::FxBuildHasher;

use crate::{Result, Topology};

/// Entries that every ring has, and that the kernels load with no loop: the usual valence.
const HEAD: usize = 6;
/// Rings remembered for sharing. More would leave the CPU's cache and slow the build.
const REMEMBERED: usize = 1 << 12;
const NONE: u32 = u32::MAX;

pub(crate) struct Rings {
    pub(crate) headers: Vec<u32>,
    pub(crate) entries: Vec<u32>,
}

impl Rings {
    pub(crate) fn new(topology: &Topology) -> Result<Self> {
        let vertices = topology.vertex_count();
        let (mut headers, rims) = rims_by_vertex(topology);
        let mut chainer = Chainer::new(vertices);
        let mut entries = Vec::new();
        let mut remembered = vec![0; REMEMBERED];
        let mut ring = Vec::new();
        let mut start = 0;
        for (vertex, header) in (0..vertices).zip(&mut headers) {
            let end = *header as usize;
            chainer.chain(vertex, &rims[start..end], &mut ring);
            start = end;
            let has_tail = encode(vertex, &mut ring)?;

            #[expect(clippy::cast_possible_truncation, reason = "any bits of a hash will do")]
            let at = &mut remembered[FxBuildHasher.hash_one(&ring) as usize % REMEMBERED];
            if !entries[*at..].starts_with(&ring) {
                *at = entries.len();
                entries.extend_from_slice(&ring);
            }
            *header = checked_count("the size of the table in words", *at)? | u32::from(has_tail);
        }
        Ok(Self { headers, entries })
    }
}

/// The side of each triangle that faces a vertex, from corner to corner in winding order, sorted by
/// that vertex. Also where each vertex's run of them ends.
fn rims_by_vertex(topology: &Topology) -> (Vec<u32>, Vec<[u32; 2]>) {
    let mut cursors = vec![0_u32; topology.vertex_count() as usize];
    for vertex in topology.triangles().flatten() {
        cursors[vertex as usize] += 1;
    }
    let mut total = 0;
    for cursor in &mut cursors {
        total += std::mem::replace(cursor, total);
    }
    let mut rims = vec![[0; 2]; total as usize];
    for [a, b, c] in topology.triangles() {
        for (vertex, rim) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
            let cursor = &mut cursors[vertex as usize];
            rims[*cursor as usize] = rim;
            *cursor += 1;
        }
    }
    (cursors, rims)
}

/// Turns a ring of vertices into its entries in the table. Returns whether it has a tail.
fn encode(vertex: u32, ring: &mut Vec<u32>) -> Result<bool> {
    for neighbour in ring.iter_mut() {
        *neighbour = neighbour.wrapping_sub(vertex);
    }
    let last = ring.last().copied().unwrap_or(0);
    if ring.len() <= HEAD {
        ring.resize(HEAD, last);
        return Ok(false);
    }
    ring.insert(HEAD, checked_count("the length of a ring", (ring.len() - HEAD) / 2)?);
    ring.resize(ring.len().next_multiple_of(2), last);
    Ok(true)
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
                self.follow(vertex, from, rims, ring);
            }
        }
        for &[from, _] in rims {
            if self.ends[from as usize].first_leaving != NONE {
                self.follow(vertex, from, rims, ring);
            }
        }
        // The cycle closes a single closed fan by itself.
        if ring.len() == rims.len() + 2 && ring[0] == ring[rims.len()] {
            ring.truncate(rims.len());
        }
    }

    /// Appends the fan that starts at `from`, then `vertex` to end it.
    fn follow(&mut self, vertex: u32, mut from: u32, rims: &[[u32; 2]], ring: &mut Vec<u32>) {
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
