//! Reading and writing files.
//!
//! `reader` detects the format and calls its module with a `Job`, which holds the limits and
//! reports progress. `writer` converts the scene's axes and calls the format's module with a
//! `Losses`, which collects warnings. Formats depend on those two types and on `decode`, `encode`
//! and `text`, never on `reader`.
#![cfg_attr(
    not(feature = "files"),
    allow(unused, reason = "each format uses only some of what they share")
)]

#[cfg(feature = "cameras")]
mod cameras;
mod decode;
mod encode;
mod error;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
mod job;
mod losses;
#[cfg(feature = "ply")]
mod ply;
mod reader;
#[cfg(feature = "sog")]
pub(crate) mod sog;
#[cfg(feature = "splat")]
mod splat;
#[cfg(feature = "spz")]
mod spz;
mod text;
mod writer;

#[cfg(feature = "cameras")]
pub use cameras::Cameras;
pub use error::{FileError, FileErrorKind};
pub use format::Format;
pub use reader::SceneReader;
pub use writer::SceneWriter;

type Result<T, E = FileError> = std::result::Result<T, E>;
