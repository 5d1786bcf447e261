//! The cache policy of a stream: which chunks should be on the GPU, and which pages of the pool
//! they get.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use crate::budget::tables::ABSENT;

/// The coarse levels that fit in one part in this many of the pool are never evicted, so that there
/// is something to draw when the camera turns.
const BASE_DIVISOR: usize = 8;
/// Added to the priority of a loaded chunk, so that two of nearly equal priority do not keep
/// evicting each other.
const HYSTERESIS: u32 = 32;

#[derive(Debug, Default)]
struct Chunk {
    /// Its entries in the page table.
    addresses: Range<u32>,
    level: u32,
    /// Whether it is in one of the coarse levels that are never evicted.
    is_base: bool,
    /// The pages that hold it, or none.
    pages: Vec<u32>,
    /// The priority at which the last report requested it, or 0.
    priority: u32,
    /// The number of the last report that requested it.
    last_requested: u64,
    /// Whether it is requested, and fits in the pool beside all chunks of higher priority.
    is_selected: bool,
    has_failed: bool,
}

#[derive(Debug)]
pub(super) struct Pool {
    chunks: Vec<Chunk>,
    capacity: usize,
    free: BTreeSet<u32>,
    /// The selected chunks, highest priority first.
    selected: Vec<usize>,
    reports: u64,
    is_full: bool,
}

impl Pool {
    /// `chunks` gives each one's entries in the page table, and its level.
    pub(super) fn new(pages: u32, chunks: impl Iterator<Item = (Range<u32>, u32)>) -> Self {
        let chunk = |(addresses, level)| Chunk { addresses, level, ..Chunk::default() };
        let (mut chunks, capacity) = (Vec::from_iter(chunks.map(chunk)), pages as usize);
        let coarsest = chunks.iter().map(|chunk| chunk.level).max().unwrap_or(0);
        let fits = |&least: &u32| {
            let base = chunks.iter().filter(|chunk| chunk.level >= least);
            base.map(|chunk| chunk.addresses.len()).sum::<usize>() <= capacity / BASE_DIVISOR
        };
        let least = (0..coarsest).find(fits).unwrap_or(coarsest);
        chunks.iter_mut().for_each(|chunk| chunk.is_base = chunk.level >= least);
        let free = (0..pages).collect();
        let mut pool =
            Self { chunks, capacity, free, selected: Vec::new(), reports: 0, is_full: false };
        pool.select();
        pool
    }

    /// Takes the priority at which frames requested each chunk. All zeros may only mean that no
    /// frame was drawn, so they change nothing.
    pub(super) fn report(&mut self, requests: &[u32]) {
        if requests.iter().all(|&priority| priority == 0) {
            return;
        }
        self.reports += 1;
        for (chunk, &priority) in self.chunks.iter_mut().zip(requests) {
            chunk.priority = priority;
            chunk.last_requested = if priority > 0 { self.reports } else { chunk.last_requested };
        }
        self.select();
    }

    /// Marks a chunk as failed, so that it is never loaded again.
    pub(super) fn mark_failed(&mut self, chunk: usize) {
        self.chunks[chunk].has_failed = true;
        self.select();
    }

    /// Selects the chunks that should be loaded, by priority, until the pool is full.
    fn select(&mut self) {
        let is_wanted = |chunk: &Chunk| {
            (chunk.is_base || chunk.priority > 0)
                && !chunk.has_failed
                && !chunk.addresses.is_empty()
        };
        self.selected = (0..self.chunks.len()).filter(|&id| is_wanted(&self.chunks[id])).collect();
        self.selected.sort_by_key(|&id| {
            let Chunk { is_base, priority, pages, level, .. } = &self.chunks[id];
            Reverse((*is_base, priority + if pages.is_empty() { 0 } else { HYSTERESIS }, *level))
        });
        self.chunks.iter_mut().for_each(|chunk| chunk.is_selected = false);
        let (wanted, mut left) = (self.selected.len(), self.capacity);
        self.selected.retain(|&id| {
            let chunk = &mut self.chunks[id];
            chunk.is_selected = chunk.addresses.len() <= left;
            left -= if chunk.is_selected { chunk.addresses.len() } else { 0 };
            chunk.is_selected
        });
        self.is_full = self.selected.len() < wanted;
    }

    /// The selected chunks that are not loaded, highest priority first.
    pub(super) fn missing(&self) -> impl Iterator<Item = usize> {
        self.selected.iter().copied().filter(|&id| self.chunks[id].pages.is_empty())
    }

    /// Whether some requested chunk does not fit.
    pub(super) fn is_full(&self) -> bool {
        self.is_full
    }

    /// Allocates a chunk's pages, evicting the least recently requested chunks as needed, and
    /// returns those. A chunk that was deselected while it loaded may not evict, and gets `None` if
    /// it does not fit.
    pub(super) fn admit(&mut self, id: usize) -> Option<Vec<usize>> {
        let (needed, mut evicted) = (self.chunks[id].addresses.len(), Vec::new());
        while self.free.len() < needed {
            let is_spare = |(_, other): &(usize, &Chunk)| {
                self.chunks[id].is_selected && !other.is_selected && !other.pages.is_empty()
            };
            let spare = self.chunks.iter().enumerate().filter(is_spare);
            let (oldest, _) = spare.min_by_key(|(_, other)| (other.last_requested, other.level))?;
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
    let mut load = |requests: [u32; 4]| {
        pool.report(&requests);
        let missing = Vec::from_iter(pool.missing());
        let evicted = missing.iter().flat_map(|&id| pool.admit(id).unwrap()).collect::<Vec<_>>();
        (missing, evicted, pool.is_full())
    };
    assert_eq!(load([0, 100, 200, 50]), (vec![0, 2, 1], vec![], true));
    assert_eq!(load([0, 100, 200, 110]), (vec![], vec![], true));
    assert_eq!(load([0, 100, 0, 0]), (vec![], vec![], false));
    assert_eq!(load([0, 0, 0, 100]), (vec![3], vec![2], false));
    assert_eq!(pool.table(), [0, 3, 4, ABSENT, ABSENT, 1, 2]);
}
