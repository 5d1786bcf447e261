//! The formats, and telling them apart.

use std::fmt;
use std::path::Path;

use super::job::{Input, SizeLimit};
use super::{FileError, Result, text};
use crate::Axes;

/// A file format for scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// PLY as trainers write it. Reading it also takes compressed PLY.
    Ply,
    /// Bare 32-byte records. They have no signature, so only a name tells them apart.
    Splat,
    /// Niantic's SPZ, versions 1 to 4.
    Spz,
    /// PlayCanvas's SOG, versions 1 to 3: a ZIP, or a `meta.json` beside its images. The
    /// `lod-meta.json` of a streamed one reads as its finest level.
    Sog,
    /// glTF or GLB with `KHR_gaussian_splatting`.
    Gltf,
    /// PlayCanvas's compressed PLY.
    CompressedPly,
}

impl Format {
    /// The axes of a file in this format that does not state its own.
    pub fn default_axes(self) -> Axes {
        match self {
            Self::Ply | Self::CompressedPly | Self::Splat | Self::Sog => Axes::RDF,
            Self::Spz => Axes::RUB,
            Self::Gltf => Axes::LUF,
        }
    }

    /// The format that a file of this name should be written in: `.ply`, `.compressed.ply`,
    /// `.splat`, `.spz`, `.sog` or `.glb`, in any case.
    pub fn for_output(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let endings = [
            (".compressed.ply", Self::CompressedPly),
            (".ply", Self::Ply),
            (".splat", Self::Splat),
            (".spz", Self::Spz),
            (".sog", Self::Sog),
            (".glb", Self::Gltf),
        ];
        endings.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format))
    }

    /// The error for a build that lacks the cargo feature of this format.
    pub(super) fn missing_feature(self) -> FileError {
        FileError::missing_feature(self, &self.to_string().to_lowercase().replace(' ', "-"))
    }

    /// The format of a file, from its contents and, where those do not tell, from its name.
    pub(super) fn detect(input: &mut dyn Input, name: &str, limit: SizeLimit) -> Result<Self> {
        let start = input.peek(64)?;
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        match Signature::of(&start) {
            _ if start.is_empty() => Err(FileError::truncated("it is empty")),
            Signature::Format(format) => Ok(format),
            Signature::Other(what) => Err(FileError::foreign(format_args!("this is {what}"))),
            // The first coordinate of a .splat file can begin with a brace.
            _ if extension == "splat" => Ok(Self::Splat),
            _ if extension == "ksplat" => {
                Err(FileError::unsupported(".ksplat is not read; convert it to PLY, SPZ or SOG"))
            }
            Signature::Json if extension == "gltf" => Ok(Self::Gltf),
            Signature::Json if Path::new(name).ends_with("meta.json") => Ok(Self::Sog),
            Signature::Json => Self::of_json(&text::to_utf8(&input.peek(limit.0)?)),
            Signature::None => Err(FileError::foreign(
                "this is not a splat file: it is not PLY, SPZ, SOG or glTF, and is not named .splat",
            )),
        }
    }

    /// Tells glTF from SOG by keys that only one of them has.
    fn of_json(json: &[u8]) -> Result<Self> {
        let has = |key: &str| json.windows(key.len()).any(|window| window == key.as_bytes());
        if has("\"accessors\"") {
            Ok(Self::Gltf)
        } else if has("\"means\"") || has("\"lodLevels\"") {
            Ok(Self::Sog)
        } else {
            Err(FileError::foreign("this JSON is neither a SOG meta.json nor glTF with splats"))
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ply => "PLY",
            Self::Splat => "splat",
            Self::Spz => "SPZ",
            Self::Sog => "SOG",
            Self::Gltf => "glTF",
            Self::CompressedPly => "compressed PLY",
        })
    }
}

/// What the first bytes of a file say.
enum Signature {
    Format(Format),
    Json,
    /// A known kind of file that holds no splats.
    Other(&'static str),
    None,
}

impl Signature {
    fn of(start: &[u8]) -> Self {
        let text = text::to_utf8(start).to_ascii_lowercase();
        match (start, text.trim_ascii_start()) {
            ([0x1f, 0x8b, 8, ..] | [b'N', b'G', b'S', b'P', ..], _) => Self::Format(Format::Spz),
            ([b'P', b'K', 3, 4, ..], _) => Self::Format(Format::Sog),
            ([b'g', b'l', b'T', b'F', ..], _) => Self::Format(Format::Gltf),
            ([0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, 0xe0 | 0xe1, ..], _) => {
                Self::Other("a picture")
            }
            ([b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..], _) => {
                Self::Other("a WebP image; for a SOG scene, open the meta.json beside it")
            }
            (_, [b'p', b'l', b'y', end, ..]) if end.is_ascii_whitespace() => {
                Self::Format(Format::Ply)
            }
            (_, text) if text.starts_with(b"<!doctype") || text.starts_with(b"<html") => {
                Self::Other("a web page, perhaps from a failed download")
            }
            (_, text) if text.starts_with(b"version https://git-lfs") => {
                Self::Other("a Git LFS pointer; fetch the file with `git lfs pull`")
            }
            (_, [b'{', ..]) => Self::Json,
            _ => Self::None,
        }
    }
}
