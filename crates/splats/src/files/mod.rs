//! Reading and writing files.
//!
//! `reader` picks a format and hands it a `Job`. A format knows that job, the errors and the helpers
//! in `decode` and `text`, and never the reader. Likewise `writer` hands a format a scene that suits
//! it, and the `Losses` in which to note what it cannot hold.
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
