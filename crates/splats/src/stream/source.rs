//! Where the files of a streamed scene come from.

use std::collections::HashMap;
use std::future::poll_fn;
use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use gpu_core::wgpu::WasmNotSendSync;

use crate::files::sog::streamed::{image_names, resolve_beside};
use crate::{FileError, Scene, SceneReader};

type Fetching = Pin<Box<dyn Future<Output = io::Result<Vec<u8>>>>>;

trait Fetch: Fn(String) -> Fetching + WasmNotSendSync {}

impl<F: Fn(String) -> Fetching + WasmNotSendSync> Fetch for F {}

/// Gets the files of a streamed scene, for [`Levels::open`](crate::Levels::open).
#[derive(Clone)]
#[must_use]
pub struct Source {
    fetch: Arc<dyn Fetch>,
    pub(crate) late_after: Duration,
}

impl Source {
    /// Calls `fetch` with paths such as `0_3/meta.json`, none of which leads out of the folder.
    ///
    /// Natively each load has a thread of its own, so the future may block. That thread is not on
    /// your async runtime: spawn work that needs the runtime there, and await its handle. In a
    /// browser the future runs on the calling thread.
    pub fn new<F>(fetch: impl Fn(String) -> F + WasmNotSendSync + 'static) -> Self
    where
        F: Future<Output = io::Result<Vec<u8>>> + 'static,
    {
        let fetch = Arc::new(move |path| Box::pin(fetch(path)) as Fetching);
        Self { fetch, late_after: Duration::from_secs(30) }
    }

    /// Reads from a folder. A browser has none.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self::new(move |path| std::future::ready(std::fs::read(folder.join(path))))
    }

    /// Fetches from the folder at `url`, which may be relative to the page.
    #[cfg(target_arch = "wasm32")]
    pub fn http(url: &str) -> Self {
        let folder = if url.is_empty() { "." } else { url.trim_end_matches('/') }.to_owned();
        Self::new(move |path| super::web::fetch(folder.clone(), path))
    }

    /// Sets how long a chunk may take to arrive and be decoded before it is reported as late. It is
    /// still used if it comes after that. The default is 30 seconds.
    pub fn late_after(self, late_after: Duration) -> Self {
        Self { late_after, ..self }
    }

    pub(crate) async fn bytes(&self, path: &str) -> Result<Vec<u8>, FileError> {
        (self.fetch)(path.to_owned()).await.map_err(|error| FileError::from(error).within(path))
    }

    /// Fetches and decodes a SOG set, or any scene that is one file.
    pub(crate) async fn scene(&self, path: &str, max_sh_degree: u32) -> Result<Scene, FileError> {
        let bytes = self.bytes(path).await?;
        let is_set = path.ends_with(".json");
        let names = if is_set { image_names(&bytes) } else { Ok(Vec::new()) };
        let names = names.map_err(|error| error.within(path))?;
        let paths = names.iter().map(|name| resolve_beside(path, name).map_err(|e| e.within(path)));
        let fetches =
            paths.map(|path| Ok((self.fetch)(path?))).collect::<Result<_, FileError>>()?;
        let mut images: HashMap<_, _> = names.into_iter().zip(join_all(fetches).await).collect();
        SceneReader::new()
            .name(path)
            .max_sh_degree(max_sh_degree)
            .companions(|name| images.remove(name).unwrap_or(Err(io::ErrorKind::NotFound.into())))
            .read_bytes(&bytes)
    }
}

/// Awaits all at once, so that a set costs one round trip for its images and not seven.
async fn join_all(mut fetches: Vec<Fetching>) -> Vec<io::Result<Vec<u8>>> {
    let mut results: Vec<_> = fetches.iter().map(|_| None).collect();
    poll_fn(|context| {
        for (fetch, result) in fetches.iter_mut().zip(&mut results) {
            if result.is_none()
                && let Poll::Ready(bytes) = fetch.as_mut().poll(context)
            {
                *result = Some(bytes);
            }
        }
        if results.iter().all(Option::is_some) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    results.into_iter().flatten().collect()
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("late_after", &self.late_after).finish_non_exhaustive()
    }
}
