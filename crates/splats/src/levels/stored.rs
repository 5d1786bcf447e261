//! Where a chunk's splats are.

use std::borrow::Cow;
use std::time::Duration;

use crate::{FileError, Scene};

pub(crate) enum Stored {
    Held(Scene),
    #[cfg(feature = "sog")]
    File {
        source: crate::Source,
        path: String,
        /// The number of splats that the index refers to. The file may have more.
        count: u32,
    },
}

impl Stored {
    pub(crate) fn held(&self) -> Option<&Scene> {
        match self {
            Self::Held(scene) => Some(scene),
            #[cfg(feature = "sog")]
            Self::File { .. } => None,
        }
    }

    /// The chunk's name for errors, and how long it may load before it is late.
    pub(crate) fn name_and_deadline(&self) -> (String, Duration) {
        match self {
            Self::Held(_) => ("a chunk in memory".to_owned(), Duration::MAX),
            #[cfg(feature = "sog")]
            Self::File { source, path, .. } => (path.clone(), source.late_after),
        }
    }

    #[cfg_attr(not(feature = "sog"), allow(unused_variables, reason = "only files drop bands"))]
    pub(crate) async fn load(&self, max_sh_degree: u32) -> Result<Cow<'_, Scene>, FileError> {
        match self {
            Self::Held(scene) => Ok(Cow::Borrowed(scene)),
            #[cfg(feature = "sog")]
            Self::File { source, path, count } => {
                let scene = source.scene(path, max_sh_degree).await?;
                crate::files::sog::streamed::check_count(path, &scene, *count)?;
                Ok(Cow::Owned(scene))
            }
        }
    }
}
