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
        /// How many splats the index counts on.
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

    /// What errors call it, and how long it may take to load.
    pub(crate) fn name_and_patience(&self) -> (String, Duration) {
        match self {
            Self::Held(_) => ("a chunk in memory".to_owned(), Duration::MAX),
            #[cfg(feature = "sog")]
            Self::File { source, path, .. } => (path.clone(), source.patience),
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
