//! What the caller has done to single particles of a garment.

use std::collections::BTreeMap;

use glam::Vec3;

/// The latest value for each key, with the number of the edit that set it. Entries are never
/// removed, because a step that read them may yet be dropped. A step asks for those since the last
/// step that ran.
#[derive(Debug)]
pub(crate) struct Edits<T>(BTreeMap<u32, (u64, T)>);

/// The caller's override of whether a particle is pinned.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hold {
    /// It goes to this point in the world.
    Grabbed(Vec3),
    /// It stays where it is.
    Pinned,
    Released,
}

impl<T> Default for Edits<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> Edits<T> {
    /// Sets a value, and increments `count`, the garment's total of edits of any kind.
    pub(crate) fn set(&mut self, count: &mut u64, key: u32, value: T) {
        *count += 1;
        self.0.insert(key, (*count, value));
    }

    /// The entries set after edit number `count`, and any that `always` accepts, sorted by key.
    pub(crate) fn since(&self, count: u64, always: fn(&T) -> bool) -> Vec<(u32, T)> {
        let wanted = self.0.iter().filter(|(_, (edit, value))| *edit > count || always(value));
        wanted.map(|(&key, &(_, value))| (key, value)).collect()
    }
}
