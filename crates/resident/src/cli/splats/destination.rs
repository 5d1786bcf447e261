//! The files or folders that colour and depth pictures are written to.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::cli::staging::Target;
pub(super) use crate::cli::staging::names_folder;

pub(super) struct Destination {
    // Declared first so that it drops first: its folder may lie inside the colour pictures' folder.
    pub(super) depth: Option<Target>,
    pub(super) color: Target,
}

impl Destination {
    pub(super) fn new(color: &Path, depth: Option<&Path>, is_folder: bool) -> Result<Self> {
        let target = |path, prefix| {
            if is_folder { Target::folder(path, prefix, "png") } else { Target::file(path, "png") }
        };
        let color = target(color, "")?;
        let depth = depth.map(|path| target(path, "depth-")).transpose()?;
        if let Some(depth) = depth.as_ref().filter(|_| !is_folder) {
            ensure!(
                depth.final_path(0) != color.final_path(0),
                "--depth and --out name the same file"
            );
        }
        Ok(Self { depth, color })
    }

    /// Moves every picture into its place.
    pub(super) fn commit(self) -> Result<()> {
        Target::commit_all([&self.color].into_iter().chain(&self.depth))
    }
}
