//! The temporary files and folders that exist now, for a signal to clear away.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers(Vec::new()));

/// In the order of their making. A path that has gone since does no harm.
pub(crate) struct Leftovers(Vec<(PathBuf, Removal)>);

type Removal = fn(&Path) -> std::io::Result<()>;

/// A signal waits while this is held. So hold it to create a temporary path and note it, and to move
/// files into place.
pub(crate) fn hold() -> MutexGuard<'static, Leftovers> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes them all, last first. No thread makes another while the result lives.
pub(crate) fn remove_all() -> MutexGuard<'static, Leftovers> {
    let leftovers = hold();
    for (path, remove) in leftovers.0.iter().rev() {
        let _ = remove(path);
    }
    leftovers
}

impl Leftovers {
    pub(crate) fn add_file(&mut self, path: &Path) {
        self.0.push((path.to_owned(), |path| fs::remove_file(path)));
    }

    /// A folder that goes with all that it holds.
    pub(crate) fn add_folder(&mut self, path: &Path) {
        self.0.push((path.to_owned(), |path| {
            // A file that another thread creates meanwhile makes an attempt fail.
            (0..100).fold(fs::remove_dir_all(path), |done, _| {
                done.or_else(|_| fs::remove_dir_all(path))
            })
        }));
    }

    /// A folder that goes only if it is empty.
    pub(crate) fn add_parent(&mut self, path: &Path) {
        self.0.push((path.to_owned(), |path| fs::remove_dir(path)));
    }

    pub(crate) fn forget(&mut self, path: &Path) {
        self.0.retain(|(known, _)| known != path);
    }
}
