//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::leftovers;

/// Which of `extensions` `path` has, in any case. Call it before the work, so that a name that
/// cannot be written fails at once.
pub(crate) fn kind<'a>(path: &Path, extensions: &[&'a str]) -> Result<&'a str> {
    let name = path.display();
    let has = |wanted: &&&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    let Some(extension) = extensions.iter().find(has) else {
        bail!("{name}: the output's name must end in .{}", extensions.join(" or ."));
    };
    ensure!(folder(path).is_dir(), "{name}: there is no folder {}", folder(path).display());
    ensure!(!path.is_dir(), "{name}: it is a folder");
    Ok(extension)
}

/// Calls `contents` to write a temporary file, which replaces `path` only once it is complete.
pub(crate) fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let write = || {
        // Write through a symbolic link, not over it.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut leftovers = leftovers::lock();
        let file = tempfile::Builder::new()
            .prefix(".resident")
            .make_in(folder(&path), |path| File::create_new(path))?;
        leftovers.add_file(file.path());
        drop(leftovers);
        if let Ok(replaced) = fs::metadata(&path) {
            file.as_file().set_permissions(replaced.permissions())?;
        }
        let mut writer = BufWriter::new(file);
        contents(&mut writer)?;
        let file = writer.into_inner().map_err(|error| error.into_error())?;
        let mut leftovers = leftovers::lock();
        leftovers.forget(file.path());
        file.persist(&path).map_err(|failure| failure.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes rows of pixels as a PNG. Samples of 16 bits are in the machine's byte order.
pub(crate) fn write_png(
    path: &Path,
    [width, height]: [u32; 2],
    color: ExtendedColorType,
    pixels: &[u8],
) -> Result<()> {
    write(path, |writer| {
        // Trying every filter on each row takes longer, and makes rendered pictures no smaller.
        let encoder =
            PngEncoder::new_with_quality(writer, CompressionType::Fast, FilterType::Paeth);
        Ok(encoder.write_image(pixels, width, height, color)?)
    })
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.obj");
        write(&path, |writer| Ok(writer.write_all(b"old")?)).unwrap();
        let failed = write(&path, |writer| {
            writer.write_all(&[0; 100_000])?;
            bail!("the disk is full")
        });
        assert!(format!("{:#}", failed.unwrap_err()).ends_with("a.obj: the disk is full"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn names_are_checked_before_the_work() {
        let kind = |path: &str| kind(Path::new(path), &["png", "obj"]).map_err(|e| e.to_string());
        assert_eq!(kind("A.OBJ"), Ok("obj"));
        assert_eq!(kind("a.jpg").unwrap_err(), "a.jpg: the output's name must end in .png or .obj");
        assert_eq!(kind("nowhere/a.png").unwrap_err(), "nowhere/a.png: there is no folder nowhere");
    }
}
