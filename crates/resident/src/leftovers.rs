//! A list of the temporary files and folders that exist now, for the signal handler to remove.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const REMOVAL_RETRIES: u32 = 100;

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers(Vec::new()));

/// The paths in order of creation, each with the function that removes it. One that has gone
/// already does no harm.
pub(crate) struct Leftovers(Vec<(PathBuf, Removal)>);

type Removal = fn(&Path) -> std::io::Result<()>;

/// Locks the list, which holds back the signal handler. Hold it while creating and listing a
/// temporary path, and while moving files into place.
pub(crate) fn lock() -> MutexGuard<'static, Leftovers> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every listed path, newest first. Keep the returned guard, so that no thread creates
/// another.
pub(crate) fn remove_all() -> MutexGuard<'static, Leftovers> {
    let leftovers = lock();
    for (path, remove) in leftovers.0.iter().rev() {
        let _ = remove(path);
    }
    leftovers
}

impl Leftovers {
    pub(crate) fn add_file(&mut self, path: &Path) {
        self.0.push((path.to_owned(), |path| fs::remove_file(path)));
    }

    /// Lists a folder to remove with all its contents.
    pub(crate) fn add_folder(&mut self, path: &Path) {
        self.0.push((path.to_owned(), |path| {
            // Retry, since an attempt fails if another thread creates a file in the folder
            // meanwhile.
            (0..REMOVAL_RETRIES).fold(fs::remove_dir_all(path), |done, _| {
                done.or_else(|_| fs::remove_dir_all(path))
            })
        }));
    }

    /// Lists a folder to remove only if it is empty.
    pub(crate) fn add_parent(&mut self, path: &Path) {
        self.0.push((path.to_owned(), |path| fs::remove_dir(path)));
    }

    pub(crate) fn forget(&mut self, path: &Path) {
        self.0.retain(|(known, _)| known != path);
    }
}
