//! Splat files as assets.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use splats::{Scene, SceneReader};

/// A scene of Gaussian splats, from the asset server or from a [`splats::Scene`] of your own.
///
/// Files may be PLY, compressed PLY, .splat, SPZ, SOG, a SOG folder's `meta.json`, or glTF.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct SplatScene(#[deref(forward)] pub(super) Arc<Scene>);

impl From<Scene> for SplatScene {
    fn from(scene: Scene) -> Self {
        Self(Arc::new(scene))
    }
}

#[derive(TypePath)]
pub(super) struct SplatLoader;

impl AssetLoader for SplatLoader {
    type Asset = SplatScene;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<SplatScene> {
        let (mut bytes, mut companions) = (Vec::new(), HashMap::<String, Vec<u8>>::new());
        reader.read_to_end(&mut bytes).await?;
        // A file may name others, which the decoder asks for synchronously. So decoding fails at the
        // first one that has not been read yet, and is retried once that one has.
        let scene = loop {
            let mut missing = None;
            let fetch = |name: &str| {
                companions.get(name).cloned().ok_or_else(|| {
                    missing = Some(name.to_owned());
                    io::ErrorKind::WouldBlock.into()
                })
            };
            let name = context.path().to_string();
            let decoded = SceneReader::new().name(name).companions(fetch).read_bytes(&bytes);
            let Some(name) = missing else { break decoded? };
            let path = context.path().resolve_embed_str(&name)?;
            companions.insert(name, context.read_asset_bytes(path).await?);
        };
        for warning in scene.warnings() {
            warn!("{}: {warning}", context.path());
        }
        Ok(scene.into())
    }

    /// `glb`, `gltf` and `json` are left to Bevy's own loaders. Such a file still reaches this one
    /// when it is loaded as a `SplatScene`.
    fn extensions(&self) -> &[&str] {
        &["ply", "sog", "splat", "spz"]
    }
}
