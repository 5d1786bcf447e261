//! Opening levels whose chunks stay in their files.

use std::cmp::Reverse;

use super::index::{Chunk, Leaf, Run};
use super::{Levels, Stored};
use crate::files::sog::streamed::{Manifest, resolve_beside};
use crate::stream::task::Task;
use crate::{FileError, Scene, Source, Splat};

/// How many chunks `open` tries to read before it fails.
const TRIES: usize = 4;

impl Levels {
    /// Opens a streamed SOG, whose index is at `path` in `source` and is usually `lod-meta.json`.
    /// It loads that, any environment and one coarse chunk; a [`Stream`](crate::Stream) loads the rest.
    ///
    /// # Errors
    ///
    /// If the index is missing, damaged or [late](Source::late_after), or names a file outside its
    /// folder; or if none of the four coarsest chunks can be read.
    pub async fn open(source: Source, path: &str) -> Result<Self, FileError> {
        let (own_source, own_path) = (source.clone(), path.to_owned());
        let read = async move || {
            let json = own_source.bytes(&own_path).await?;
            Manifest::parse(&json).map_err(|error| error.within(own_path))
        };
        let Manifest { mut index, names, environment } =
            Task::start(path.to_owned(), source.late_after, read).wait().await?;
        let file = |name: &str, count| {
            let path = resolve_beside(path, name).map_err(|error| error.within(path))?;
            Ok::<_, FileError>(Stored::File { source: source.clone(), path, count })
        };
        let files = names.iter().zip(&index.chunks).map(|(name, chunk)| file(name, chunk.count));
        let mut stored = files.collect::<Result<Vec<_>, _>>()?;

        // The index has no SH degree or antialiasing, so read those from one chunk, coarsest first.
        let mut order = Vec::from_iter((0..names.len()).filter(|&id| index.chunks[id].count > 0));
        order.sort_by_key(|&id| Reverse(index.chunks[id].level));
        let mut first_error = None;
        let mut tries = order.into_iter().take(TRIES);
        let (id, sample) = loop {
            let Some(id) = tries.next() else {
                return Err(first_error.expect("an index has a chunk that holds splats"));
            };
            match load(file(&names[id], index.chunks[id].count)?).await {
                Ok(sample) => break (id, sample),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        };
        let Chunk { level, count } = index.chunks[id];
        let bounds = if index.counts()[level as usize] == u64::from(count) {
            sample.bounds()
        } else {
            let ball =
                |leaf: &Leaf| Splat::round(leaf.core.truncate(), leaf.core.w, leaf.bounds.min);
            Scene::new(index.leaves.iter().map(ball).collect()).bounds()
        };
        let settings = sample.blank(0);
        stored[id] = Stored::Held(sample);

        let mut errors = Vec::new();
        if let Some(name) = environment {
            match load(file(&name, 1)?).await {
                Ok(sky) => {
                    let [chunk, count] =
                        [stored.len(), sky.len()].map(|n| u32::try_from(n).unwrap_or(u32::MAX));
                    let run = Run { chunk, offset: 0, count, error: f32::MAX };
                    index.leaves.push(Leaf::around(sky.splats(), vec![run]));
                    index.chunks.push(Chunk { level: index.coarsest(), count });
                    stored.push(Stored::Held(sky));
                }
                Err(error) => errors.push(error),
            }
        }
        Ok(Self { index, stored: stored.into(), settings, bounds, errors })
    }
}

async fn load(file: Stored) -> Result<Scene, FileError> {
    let (name, late_after) = file.name_and_deadline();
    let load = async move || Ok(file.load(Scene::MAX_SH_DEGREE).await?.into_owned());
    Task::start(name, late_after, load).wait().await
}
