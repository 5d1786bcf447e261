//! Outputs that take a while to write. They wait in a hidden folder until all are written, so that
//! a run that fails leaves nothing and damages nothing.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::leftovers::{self, Leftovers};
use crate::output;

/// Whether `--out` means a folder: one that exists, or a name with a final slash or no extension.
pub(crate) fn names_folder(path: &Path) -> bool {
    let has_slash = path.to_string_lossy().ends_with(std::path::is_separator);
    let is_file_name = path.extension().is_some() && !has_slash;
    !is_file_name
        || (path.is_dir() && !path.extension().is_some_and(|e| e.eq_ignore_ascii_case("png")))
}

/// An output that is being written in a hidden staging folder: one file, a numbered series, or an
/// index with its folders.
pub(crate) struct Target {
    staging: TempDir,
    folder: Folder,
    names: Names,
}

enum Names {
    One(PathBuf),
    Numbered { prefix: &'static str, extension: &'static str },
}

impl Target {
    pub(crate) fn file(path: &Path, extension: &str) -> Result<Self> {
        output::kind(path, &[extension])?;
        // Write through a symbolic link, not over it.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (folder, name) =
            path.parent().zip(path.file_name()).context("the output has no name")?;
        Self::new(&fs::canonicalize(folder)?, Names::One(name.into()))
    }

    /// A target for the file `index` and for folders beside it. Its own folder is created if need
    /// be.
    pub(crate) fn tree(index: &Path) -> Result<Self> {
        let index = std::path::absolute(index)?;
        let (folder, name) =
            index.parent().zip(index.file_name()).context("the output has no name")?;
        Self::new(folder, Names::One(name.into()))
    }

    pub(crate) fn folder(
        path: &Path,
        prefix: &'static str,
        extension: &'static str,
    ) -> Result<Self> {
        ensure!(names_folder(path) && !path.is_file(), "{}: it must name a folder", path.display());
        Self::new(path, Names::Numbered { prefix, extension })
    }

    fn new(path: &Path, names: Names) -> Result<Self> {
        let cannot = || format!("cannot write in {}", path.display());
        let mut leftovers = leftovers::lock();
        let folder = Folder::create(path, &mut leftovers).with_context(cannot)?;
        let staging =
            tempfile::Builder::new().prefix(".resident").tempdir_in(path).with_context(cannot)?;
        leftovers.add_folder(staging.path());
        Ok(Self { staging, folder, names })
    }

    fn name(&self, number: usize) -> PathBuf {
        match &self.names {
            Names::One(name) => name.clone(),
            Names::Numbered { prefix, extension } => {
                format!("{prefix}{number:05}.{extension}").into()
            }
        }
    }

    pub(crate) fn final_path(&self, number: usize) -> PathBuf {
        self.folder.path.join(self.name(number))
    }

    /// Where to write file `number` for now.
    pub(crate) fn staged_path(&self, number: usize) -> PathBuf {
        self.staging.path().join(self.name(number))
    }

    /// Stages the file `name` of a folder beside the index.
    pub(crate) fn write_below(&self, folder: &str, name: &str, bytes: &[u8]) -> io::Result<()> {
        let folder = self.staging.path().join(folder);
        if !folder.is_dir() {
            fs::create_dir(&folder)?;
        }
        fs::write(folder.join(name), bytes)
    }

    /// The staged files, relative to the staging folder. Those in subfolders come first, so that an
    /// index is moved after the files that it names.
    fn staged_files(&self) -> io::Result<Vec<PathBuf>> {
        let (mut below, mut files) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(&self.staging)? {
            let entry = entry?;
            let name = PathBuf::from(entry.file_name());
            if entry.file_type()?.is_dir() {
                for file in fs::read_dir(entry.path())? {
                    below.push(name.join(file?.file_name()));
                }
            } else {
                files.push(name);
            }
        }
        Ok([below, files].concat())
    }

    /// Moves every file into its place.
    pub(crate) fn commit(&self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Commits several targets together. A signal is handled before all the moves or after them.
    pub(crate) fn commit_all<'a>(targets: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let _guard = leftovers::lock();
        targets.into_iter().try_for_each(Self::move_files)
    }

    fn move_files(&self) -> Result<()> {
        let staged = self.staged_files()?;
        for name in &staged {
            let path = self.folder.path.join(name);
            ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
            let in_the_way = path.parent().filter(|folder| folder.is_file());
            ensure!(in_the_way.is_none(), "cannot write {}: its folder is a file", path.display());
        }
        for name in &staged {
            let (from, path) = (self.staging.path().join(name), self.folder.path.join(name));
            if let Ok(replaced) = fs::metadata(&path) {
                fs::set_permissions(&from, replaced.permissions())?;
            }
            let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
            folder
                .and_then(|()| fs::rename(from, &path))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        // A video encoder that reads the numbered files would go on into those of an earlier,
        // longer run.
        let next = self.final_path(staged.len());
        if matches!(self.names, Names::Numbered { .. }) && staged.len() > 1 && next.exists() {
            eprintln!("warning: {} and any after it are from an earlier run", next.display());
        }
        Ok(())
    }
}

/// A folder that, if it had to be created and is still empty, is removed again.
struct Folder {
    path: PathBuf,
    created: Vec<PathBuf>,
}

impl Folder {
    fn create(path: &Path, leftovers: &mut Leftovers) -> std::io::Result<Self> {
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        let folder = Self { path: path.to_owned(), created: missing.map(Path::to_owned).collect() };
        folder.created.iter().rev().for_each(|path| leftovers.add_parent(path));
        fs::create_dir_all(path).map(|()| folder)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // This fails, as it should, at the first folder that holds anything.
        let _ = self.created.iter().try_for_each(fs::remove_dir);
    }
}
