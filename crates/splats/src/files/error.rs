//! What can be wrong with a file.

use std::fmt::{self, Display};
use std::io;

/// Why a file was not read or written. Its message is one line, with the file's name where that is known.
#[derive(Clone, Debug)]
pub struct FileError {
    kind: FileErrorKind,
    message: String,
}

/// The class of a [`FileError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The file, or one that it names, could not be opened, read or written.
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
    /// The format that was to be written cannot hold the scene without ruining it.
    Unrepresentable,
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

    pub(super) fn unrepresentable(message: impl Display) -> Self {
        Self::new(FileErrorKind::Unrepresentable, message)
    }

    pub(super) fn missing_feature(what: impl Display, feature: &str) -> Self {
        Self::unsupported(format_args!("{what} needs the splats crate's `{feature}` feature"))
    }

    /// Prefixes the message with `place`: a file, or a part of one.
    pub(crate) fn within(self, place: impl Display) -> Self {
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
