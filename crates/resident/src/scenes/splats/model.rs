//! One file's splats, before they go to the GPU.

use std::path::Path;

use anyhow::{Context, Result};
use splats::{Axes, Bounds, Levels, Scene, Source};

const INDEX: &str = "lod-meta.json";

#[derive(Debug)]
pub(crate) struct Model {
    /// The splats. If there are `levels`, this is empty, and carries only the axes, origin and sort
    /// order.
    pub(crate) scene: Scene,
    pub(crate) levels: Option<Levels>,
}

impl From<Scene> for Model {
    fn from(scene: Scene) -> Self {
        Self { scene, levels: None }
    }
}

impl Model {
    /// Whether `path` names the index of a streamed SOG, which need not exist.
    pub(crate) fn is_index(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(INDEX))
    }

    /// Opens a streamed SOG by its index or its folder. `None` if `path` is neither.
    pub(crate) async fn open_streamed(path: &Path, axes: Option<Axes>) -> Result<Option<Self>> {
        let (folder, name) = match path.parent().zip(path.file_name()) {
            Some((folder, name)) if Self::is_index(path) => (folder, name.to_string_lossy()),
            _ if path.join(INDEX).is_file() => (path, INDEX.into()),
            _ => return Ok(None),
        };
        let levels = Levels::open(Source::folder(folder), &name).await;
        let levels = levels.with_context(|| path.display().to_string())?;
        let mut scene = Scene::default();
        scene.set_axes(axes.unwrap_or(levels.axes()));
        Ok(Some(Self { scene, levels: Some(levels) }))
    }

    /// The same model with levels of detail, which are built if it has none.
    pub(crate) fn with_levels(&self) -> Self {
        let mut scene = Scene::default();
        scene.set_axes(self.scene.axes());
        scene.set_origin(self.scene.origin());
        scene.set_sort_by(self.scene.sort_by());
        Self {
            scene,
            levels: Some(self.levels.clone().unwrap_or_else(|| Levels::new(&self.scene))),
        }
    }

    /// The splats at full detail.
    pub(crate) fn count(&self) -> u64 {
        self.levels.as_ref().map_or(self.scene.len() as u64, |levels| levels.counts()[0])
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.levels.as_ref().map_or_else(|| self.scene.bounds(), Levels::bounds)
    }
}
