//! Which chunks should be on the GPU, and which of the pool's pages they have.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use crate::budget::tables::ABSENT;

/// The coarse levels that fit this share of the pool stay in it, for when the camera turns.
const BASE_SHARE: usize = 8;
/// A chunk that is there keeps its place against one that is wanted only this much more.
const INCUMBENCY: u32 = 32;

#[derive(Debug, Default)]
struct Chunk {
    /// Its entries in the page table.
    addresses: Range<u32>,
    level: u32,
    is_base: bool,
    /// The pages that hold it, or none.
    pages: Vec<u32>,
    want: u32,
    /// The number of the last report in which it was wanted.
    last_wanted: u64,
    /// It is wanted, and there is room for it beside all that are wanted more.
    is_due: bool,
    has_failed: bool,
}

#[derive(Debug)]
pub(super) struct Pool {
    chunks: Vec<Chunk>,
    capacity: usize,
    free: BTreeSet<u32>,
    /// The chunks that are due, most wanted first.
    due: Vec<usize>,
    reports: u64,
    is_short: bool,
}

impl Pool {
    /// `chunks` gives each one's entries in the page table, and its level.
    pub(super) fn new(pages: u32, chunks: impl Iterator<Item = (Range<u32>, u32)>) -> Self {
        let chunk = |(addresses, level)| Chunk { addresses, level, ..Chunk::default() };
        let (mut chunks, capacity) = (Vec::from_iter(chunks.map(chunk)), pages as usize);
        let coarsest = chunks.iter().map(|chunk| chunk.level).max().unwrap_or(0);
        let fits = |&least: &u32| {
            let base = chunks.iter().filter(|chunk| chunk.level >= least);
            base.map(|chunk| chunk.addresses.len()).sum::<usize>() <= capacity / BASE_SHARE
        };
        let least = (0..coarsest).find(fits).unwrap_or(coarsest);
        chunks.iter_mut().for_each(|chunk| chunk.is_base = chunk.level >= least);
        let free = (0..pages).collect();
        let mut pool =
            Self { chunks, capacity, free, due: Vec::new(), reports: 0, is_short: false };
        pool.rank();
        pool
    }

    /// Takes in how much frames wanted each chunk. A report of nothing at all changes nothing.
    pub(super) fn report(&mut self, wants: &[u32]) {
        if wants.iter().all(|&want| want == 0) {
            return;
        }
        self.reports += 1;
        for (chunk, &want) in self.chunks.iter_mut().zip(wants) {
            chunk.want = want;
            chunk.last_wanted = if want > 0 { self.reports } else { chunk.last_wanted };
        }
        self.rank();
    }

    /// The chunk will not be asked for again.
    pub(super) fn give_up(&mut self, chunk: usize) {
        self.chunks[chunk].has_failed = true;
        self.rank();
    }

    fn rank(&mut self) {
        let is_wanted = |chunk: &Chunk| {
            (chunk.is_base || chunk.want > 0) && !chunk.has_failed && !chunk.addresses.is_empty()
        };
        self.due = (0..self.chunks.len()).filter(|&id| is_wanted(&self.chunks[id])).collect();
        self.due.sort_by_key(|&id| {
            let Chunk { is_base, want, pages, level, .. } = &self.chunks[id];
            Reverse((*is_base, want + if pages.is_empty() { 0 } else { INCUMBENCY }, *level))
        });
        self.chunks.iter_mut().for_each(|chunk| chunk.is_due = false);
        let (wanted, mut left) = (self.due.len(), self.capacity);
        self.due.retain(|&id| {
            let chunk = &mut self.chunks[id];
            chunk.is_due = chunk.addresses.len() <= left;
            left -= if chunk.is_due { chunk.addresses.len() } else { 0 };
            chunk.is_due
        });
        self.is_short = self.due.len() < wanted;
    }

    /// The chunks that are due and not there, most wanted first.
    pub(super) fn missing(&self) -> impl Iterator<Item = usize> {
        self.due.iter().copied().filter(|&id| self.chunks[id].pages.is_empty())
    }

    /// Whether some chunk is wanted that there is no room for.
    pub(super) fn is_short(&self) -> bool {
        self.is_short
    }

    /// Gives a chunk its pages, and returns those that were evicted for it, least lately wanted
    /// first. One that is no longer due evicts none, and gets `None` if it would have to.
    pub(super) fn admit(&mut self, id: usize) -> Option<Vec<usize>> {
        let (needed, mut evicted) = (self.chunks[id].addresses.len(), Vec::new());
        while self.free.len() < needed {
            let is_spare = |(_, other): &(usize, &Chunk)| {
                self.chunks[id].is_due && !other.is_due && !other.pages.is_empty()
            };
            let spare = self.chunks.iter().enumerate().filter(is_spare);
            let (oldest, _) = spare.min_by_key(|(_, other)| (other.last_wanted, other.level))?;
            self.evict(oldest);
            evicted.push(oldest);
        }
        self.chunks[id].pages = (0..needed).filter_map(|_| self.free.pop_first()).collect();
        Some(evicted)
    }

    pub(super) fn evict(&mut self, id: usize) {
        self.free.extend(std::mem::take(&mut self.chunks[id].pages));
    }

    /// Where a chunk's entries start in the page table, and what they should be.
    pub(super) fn entries(&self, id: usize) -> (u32, Vec<u32>) {
        let Chunk { addresses, pages, .. } = &self.chunks[id];
        let entry = |page| pages.get(page).copied().unwrap_or(ABSENT);
        (addresses.start, (0..addresses.len()).map(entry).collect())
    }

    /// The whole page table.
    pub(super) fn table(&self) -> Vec<u32> {
        (0..self.chunks.len()).flat_map(|id| self.entries(id).1).collect()
    }
}

#[test]
fn the_most_wanted_are_loaded_and_the_longest_unwanted_evicted() {
    let chunks = [(0..1, 1), (1..3, 0), (3..5, 0), (5..7, 0)];
    let mut pool = Pool::new(5, chunks.into_iter());
    let mut load = |wants: [u32; 4]| {
        pool.report(&wants);
        let missing = Vec::from_iter(pool.missing());
        let evicted = missing.iter().flat_map(|&id| pool.admit(id).unwrap()).collect::<Vec<_>>();
        (missing, evicted, pool.is_short())
    };
    assert_eq!(load([0, 100, 200, 50]), (vec![0, 2, 1], vec![], true));
    assert_eq!(load([0, 100, 200, 110]), (vec![], vec![], true));
    assert_eq!(load([0, 100, 0, 0]), (vec![], vec![], false));
    assert_eq!(load([0, 0, 0, 100]), (vec![3], vec![2], false));
    assert_eq!(pool.table(), [0, 3, 4, ABSENT, ABSENT, 1, 2]);
}
