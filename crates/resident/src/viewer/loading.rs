//! Reading a dropped file while the demo keeps running.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use anyhow::{Result, anyhow};
use eframe::egui;
use splats::{FileError, FileErrorKind, Scene, SceneReader};

use crate::mesh::{self, Mesh};
use crate::scenes::splats::Model;

pub(super) enum Loaded {
    Mesh(Mesh),
    Splats(Model),
}

pub(super) struct Loading {
    name: String,
    /// The bits of the fraction done.
    progress: Arc<AtomicU32>,
    result: Receiver<Result<Loaded>>,
}

impl Loading {
    pub(super) fn start(file: egui::DroppedFileHandle, egui: egui::Context) -> Self {
        let name = file.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let progress = Arc::<AtomicU32>::default();
        let (sender, result) = channel();
        let shared = progress.clone();
        let report = move |fraction: f32| shared.store(fraction.to_bits(), Ordering::Relaxed);
        let deliver = move |loaded| {
            // Nobody is listening if another file has been dropped since.
            let _ = sender.send(loaded);
            egui.request_repaint();
        };
        #[cfg(not(target_arch = "wasm32"))]
        std::thread::spawn(move || deliver(read(file.path(), report)));
        #[cfg(target_arch = "wasm32")]
        wasm_bindgen_futures::spawn_local(async move { deliver(read(file, report).await) });
        Self { name, progress, result }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn fraction(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    /// An error names the file.
    pub(super) fn finished(&self) -> Option<Result<Loaded>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err(anyhow!("{}: its reader failed", self.name)))
            }
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn read(path: &Path, report: impl FnMut(f32)) -> Result<Loaded> {
    let mesh = || Ok(Loaded::Mesh(mesh::read(path)?.mesh));
    if is_mesh(path, || std::fs::read(path).is_ok_and(|bytes| has_splats(&bytes))) {
        return mesh();
    }
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    if let Some(model) = runtime.block_on(Model::open_streamed(path, None))? {
        return Ok(Loaded::Splats(model));
    }
    splats_or_mesh(SceneReader::new().on_progress(report).open(path), mesh)
}

#[cfg(target_arch = "wasm32")]
async fn read(file: egui::DroppedFileHandle, mut report: impl FnMut(f32)) -> Result<Loaded> {
    let name = file.path().display().to_string();
    let bytes = file.bytes_async().await.map_err(|error| anyhow!("{name}: {error}"))?;
    // A page has one thread, and decoding holds it. Let the bar be drawn first.
    report(0.5);
    super::web::two_frames().await;
    let mesh = || {
        let model = mesh_files::Model::from_bytes(&name, &bytes)?;
        Ok(Loaded::Mesh(mesh::reported(&name, model).mesh))
    };
    if is_mesh(file.path(), || has_splats(&bytes)) {
        return mesh();
    }
    splats_or_mesh(SceneReader::new().name(&name).read_bytes(&bytes), mesh)
}

/// A PLY holds either. The reader of splats knows a mesh by its header.
fn splats_or_mesh(
    splats: Result<Scene, FileError>,
    mesh: impl FnOnce() -> Result<Loaded>,
) -> Result<Loaded> {
    match splats {
        Ok(scene) => Ok(Loaded::Splats(scene.into())),
        Err(error) if error.kind() == FileErrorKind::Foreign => mesh().map_err(|_| error.into()),
        Err(error) => Err(error.into()),
    }
}

fn is_mesh(path: &Path, has_splats: impl FnOnce() -> bool) -> bool {
    let is =
        |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    is("obj") || is("stl") || ((is("glb") || is("gltf")) && !has_splats())
}

/// Whether a glTF file names the extension for splats.
fn has_splats(gltf: &[u8]) -> bool {
    const EXTENSION: &[u8] = b"\"KHR_gaussian_splatting\"";
    gltf.windows(EXTENSION.len()).any(|window| window == EXTENSION)
}

#[test]
fn gltf_files_go_by_their_contents_and_others_by_their_names() {
    let splats = br#"{"extensionsUsed": ["KHR_gaussian_splatting"]}"#;
    let is_mesh = |name, bytes: &[u8]| is_mesh(Path::new(name), || has_splats(bytes));
    assert!(is_mesh("a.OBJ", b"") && is_mesh("a.stl", b"") && is_mesh("a.glb", b"{}"));
    assert!(!is_mesh("a.gltf", splats) && !is_mesh("a.ply", b"") && !is_mesh("a", b""));
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn a_ply_with_faces_is_a_mesh() {
    let file = tempfile::Builder::new().suffix(".ply").tempfile().unwrap();
    mesh::icosphere(0).write(mesh_files::Format::Ply, &file).unwrap();
    assert!(matches!(read(file.path(), drop), Ok(Loaded::Mesh(mesh)) if mesh.indices.len() == 60));
}
