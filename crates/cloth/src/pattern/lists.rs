//! Many short lists in one allocation, as in a compressed sparse row matrix.

use crate::word;

/// A list for each particle or node.
pub(super) struct Lists<T> {
    /// Where each list starts, and where the last one ends.
    pub(super) starts: Vec<u32>,
    pub(super) items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// No lists yet, for [`push`](Self::push).
    pub(super) fn empty() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }

    /// `count` lists, from entries that each name their list. The order within a list is kept.
    pub(super) fn new(count: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; count + 2];
        entries.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![T::default(); starts[count + 1] as usize];
        entries.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub(super) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(word(self.items.len()));
    }

    pub(super) fn count(&self) -> u32 {
        word(self.starts.len() - 1)
    }

    pub(super) fn of(&self, list: u32) -> &[T] {
        let at = list as usize;
        &self.items[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}
