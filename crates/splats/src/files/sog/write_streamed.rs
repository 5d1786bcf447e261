//! Writing levels of detail as a streamed SOG.

use std::borrow::Cow;
use std::io;

use glam::Affine3A;

use super::streamed::Manifest;
use crate::files::losses::Losses;
use crate::files::writer::check_values;
use crate::files::{FileError, Format, Result};
use crate::{Levels, SceneWriter, Warning};

/// A chunk's palette of harmonics has one entry for this many splats.
const SPLATS_PER_ENTRY: usize = 4;

impl SceneWriter {
    /// Writes `levels` as a streamed SOG, and returns what that could not hold. `put` gets each
    /// file's relative path, such as `0_3/meta.json`, and its bytes, and must create any folder.
    /// The index, `lod-meta.json`, comes last.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), and if the format is not [`Format::Sog`], the levels were not
    /// built by [`Levels::new`], or `put` fails.
    pub fn write_levels(
        &self,
        levels: &Levels,
        mut put: impl FnMut(&str, &[u8]) -> io::Result<()>,
    ) -> Result<Vec<Warning>> {
        let chunks = levels.held_chunks().filter(|_| self.format == Format::Sog);
        let chunks = chunks.ok_or_else(|| {
            FileError::unsupported("only levels that are in memory can be written, and only as SOG")
        })?;
        if chunks.is_empty() {
            check_values(&levels.settings)?;
        }
        let mut put = |path: &str, bytes: &[u8]| {
            put(path, bytes).map_err(|error| FileError::from(error).within(path))
        };
        let (axes, index) = (self.axes_for(&levels.settings), &levels.index);
        let (mut names, mut warnings) = (Vec::new(), Vec::new());
        for (id, (chunk, scene)) in index.chunks.iter().zip(chunks).enumerate() {
            check_values(scene)?;
            let mut scene = Cow::Borrowed(scene);
            if axes != scene.axes() {
                scene.to_mut().convert_axes(axes);
            }
            let mut losses = Losses::new(&scene, Format::Sog);
            losses.drop_axes();
            let number = id - index.chunks.partition_point(|other| other.level < chunk.level);
            let folder = format!("{}_{number}", chunk.level);
            let (order, palette) = (Vec::from_iter(0..scene.len()), scene.len() / SPLATS_PER_ENTRY);
            for (name, bytes) in super::write::files(&scene, &order, palette, &mut losses)? {
                put(&format!("{folder}/{name}"), &bytes)?;
            }
            names.push(format!("{folder}/meta.json"));
            if chunk.level == 0 {
                losses.warnings.into_iter().for_each(|warning| add(&mut warnings, warning));
            }
        }
        let manifest = Manifest { index: index.clone(), names, environment: None };
        put("lod-meta.json", &manifest.to_json(Affine3A::from_mat3(levels.axes().to(axes))))?;
        Ok(warnings)
    }
}

/// Adds up the counts of warnings of one kind.
fn add(warnings: &mut Vec<Warning>, new: Warning) {
    for old in &mut *warnings {
        match (old, &new) {
            (Warning::Displaced(all), Warning::Displaced(more)) => return *all += more,
            (
                Warning::Clamped { value, splats },
                Warning::Clamped { value: same, splats: more },
            ) if value == same => {
                return *splats += more;
            }
            (old, new) if old == new => return,
            _ => {}
        }
    }
    warnings.push(new);
}
