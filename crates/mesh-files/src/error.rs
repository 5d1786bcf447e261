//! What can go wrong with a file.

use std::fmt::{self, Display};
use std::io;

/// The result of reading, posing or writing a mesh.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a mesh was not read, posed or written. Its message is one line.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file, or one that it names, could not be read or written.
    Io(io::ErrorKind),
    /// The file is not a triangle mesh: it is of an unknown format, or holds only points, splats or
    /// nothing.
    Foreign,
    /// The file ends before its data does.
    Truncated,
    /// The file breaks the rules of its format, or an argument is out of range.
    Invalid,
    /// The file needs a version, an extension or a cargo feature that this build lacks.
    Unsupported,
    /// The file is past a limit.
    TooLarge,
}

impl Error {
    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        // Messages quote the file, which may hold line breaks and terminal escapes.
        Self { kind, message: message.to_string().replace(char::is_control, " ") }
    }

    /// Prefixes the message with the file, or the part of it, that the error is about.
    pub(crate) fn context(self, location: impl Display) -> Self {
        Self::new(self.kind, format_args!("{location}: {self}"))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns an error of the given [`ErrorKind`], with a formatted message.
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($message)+)))
    };
}

/// [`bail!`]s unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, ensure};
