//! Converting the errors of mesh-files, which parses glTF's container.

use mesh_files::ErrorKind;

use crate::files::{FileError, FileErrorKind};

/// Not a `From`, which would make mesh-files part of this crate's API.
pub(super) fn file_error(error: mesh_files::Error) -> FileError {
    match error.kind() {
        ErrorKind::Io(kind) => FileError::new(FileErrorKind::Io(kind), error),
        ErrorKind::Foreign => FileError::foreign(error),
        ErrorKind::Truncated => FileError::truncated(error),
        ErrorKind::Unsupported => FileError::unsupported(error),
        ErrorKind::TooLarge => FileError::new(FileErrorKind::TooLarge, error),
        _ => FileError::invalid(error),
    }
}
