//! What can be wrong with a file.

use std::fmt::{self, Display};
use std::io;

/// Why a file was not read. Its message is one line, with the file's name where that is known.
#[derive(Debug)]
pub struct FileError {
    kind: FileErrorKind,
    message: String,
}

/// The class of a [`FileError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The file, or one that it names, could not be opened or read.
    Io(io::ErrorKind),
    /// It holds something else, such as a point cloud or a mesh.
    Foreign,
    /// It ends before its header says that it should.
    Truncated,
    /// It breaks the rules of its format.
    Invalid,
    /// It needs a version, an extension or a cargo feature that this build lacks.
    Unsupported,
    /// It would take more memory than the limit, or than there is.
    TooLarge,
}

impl FileError {
    /// The class of the error.
    pub fn kind(&self) -> FileErrorKind {
        self.kind
    }

    pub(super) fn new(kind: FileErrorKind, message: impl Display) -> Self {
        // Messages quote the file, which may hold line breaks and terminal escapes.
        Self { kind, message: message.to_string().replace(char::is_control, " ") }
    }

    pub(super) fn foreign(message: impl Display) -> Self {
        Self::new(FileErrorKind::Foreign, message)
    }

    pub(super) fn truncated(detail: impl Display) -> Self {
        Self::new(FileErrorKind::Truncated, format_args!("the file is truncated: {detail}"))
    }

    pub(super) fn invalid(message: impl Display) -> Self {
        Self::new(FileErrorKind::Invalid, message)
    }

    pub(super) fn unsupported(message: impl Display) -> Self {
        Self::new(FileErrorKind::Unsupported, message)
    }

    /// Says which file, or which part of one, the error is about.
    pub(super) fn within(self, place: impl Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.message))
    }
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::truncated("it ends in the middle of its data"),
            io::ErrorKind::InvalidData => Self::invalid(error),
            kind => Self::new(FileErrorKind::Io(kind), error),
        }
    }
}

impl Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for FileError {}

/// Something amiss in a file that was read all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// This many splats held an infinite or NaN value, and were dropped.
    NonFinite(usize),
    /// This many bytes follow the last row that the header declares, and were not read.
    TrailingBytes(u64),
    /// The splats were trained to blend in linear light. Their colours were converted to sRGB.
    LinearColor,
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NonFinite(1) => write!(f, "dropped 1 splat with an infinite or NaN value"),
            Self::NonFinite(count) => {
                write!(f, "dropped {count} splats with infinite or NaN values")
            }
            Self::TrailingBytes(count) => {
                write!(f, "ignored {count} bytes after the last row that the header declares")
            }
            Self::LinearColor => {
                write!(f, "converted linear colours to sRGB, so overlaps blend a little darker")
            }
        }
    }
}
