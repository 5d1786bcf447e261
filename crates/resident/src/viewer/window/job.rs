//! Opening and saving files on a thread, while the window keeps running.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Context, Result, anyhow};
use eframe::egui;
use mesh_files::Model;
use splats::{FileError, Scene, SceneReader};

use crate::viewer::files::{self, Export, Opened, Role, Source, short};
use crate::{output, scenes};

pub(super) enum Outcome {
    Opened(Box<Opened>, Role),
    /// Messages to show the user.
    Messages(Vec<String>),
}

/// The progress bar's text and fraction, once the user has chosen a file.
type Progress = Mutex<Option<(String, f32)>>;

/// A file operation on its own thread. Dropping this cancels it: the thread runs on, but saves
/// nothing and its result is discarded.
pub(super) struct Job {
    progress: Arc<Progress>,
    outcome: Receiver<Result<Outcome>>,
}

impl Job {
    /// Asks the user for files, and reads them.
    pub(super) fn choose(window: egui::Context, role: Role) -> Self {
        let dialog = rfd::AsyncFileDialog::new().pick_files();
        Self::open(
            window,
            async { dialog.await.into_iter().flatten().map(PathBuf::from).collect() },
            role,
        )
    }

    pub(super) fn open(
        window: egui::Context,
        paths: impl Future<Output = Vec<PathBuf>> + Send + 'static,
        role: Role,
    ) -> Self {
        Self::start(window.clone(), move |progress| {
            let paths = pollster::block_on(paths);
            let names: Vec<_> =
                paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
            let Some(first) =
                files::main_files(&names).first().copied().or(names.first().map(String::as_str))
            else {
                return Ok(Outcome::Messages(Vec::new()));
            };
            let report =
                |done| report(&window, progress, format!("Opening {}", short(first)), done);
            report(0.0);
            if let [path] = &paths[..]
                && let Some(model) =
                    pollster::block_on(scenes::splats::Model::open_streamed(path, None))?
            {
                return Ok(Outcome::Opened(Opened::streamed(short(first), model).into(), role));
            }
            Ok(Outcome::Opened(files::read(&Disk(&paths), &names, &report)?.into(), role))
        })
    }

    /// Asks the user where, and writes `export` there.
    pub(super) fn save(window: egui::Context, export: Export) -> Self {
        let dialog = rfd::AsyncFileDialog::new().set_file_name(&export.name).save_file();
        Self::start(window.clone(), move |progress| {
            let Some(path) = pollster::block_on(dialog).map(PathBuf::from) else {
                return Ok(Outcome::Messages(Vec::new()));
            };
            let name = short(&path.to_string_lossy()).to_owned();
            report(&window, progress, format!("Saving {name}"), 0.0);
            let (bytes, warnings) = Export { name: name.clone(), ..export }.encode()?;
            if progress.strong_count() > 0 {
                output::write(&path, |file| Ok(file.write_all(&bytes)?))?;
            }
            Ok(Outcome::Messages([vec![format!("Saved {name}")], warnings].concat()))
        })
    }

    fn start(
        window: egui::Context,
        work: impl FnOnce(&Weak<Progress>) -> Result<Outcome> + Send + 'static,
    ) -> Self {
        let (progress, (sender, outcome)) = (Arc::default(), channel());
        let shared = Arc::downgrade(&progress);
        std::thread::spawn(move || {
            // Nobody is listening if it has been cancelled.
            let _ = sender.send(work(&shared));
            window.request_repaint();
        });
        Self { progress, outcome }
    }

    pub(super) fn progress(&self) -> Option<(String, f32)> {
        self.progress.lock().ok()?.clone()
    }

    pub(super) fn outcome(&self) -> Option<Result<Outcome>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(anyhow!("the thread for files failed"))),
        }
    }
}

fn report(window: &egui::Context, progress: &Weak<Progress>, text: String, done: f32) {
    if let Some(progress) = progress.upgrade()
        && let Ok(mut progress) = progress.lock()
    {
        *progress = Some((text, done));
        window.request_repaint();
    }
}

struct Disk<'a>(&'a [PathBuf]);

impl Disk<'_> {
    /// The path that `name` was made from. Names are lossy where a path is not UTF-8.
    fn path(&self, name: &str) -> PathBuf {
        self.0
            .iter()
            .find(|path| path.to_string_lossy() == name)
            .map_or(name.into(), PathBuf::clone)
    }
}

impl Source for Disk<'_> {
    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        std::fs::read(self.path(name)).with_context(|| name.to_owned())
    }

    fn splats<'a>(&'a self, name: &'a str, reader: SceneReader<'a>) -> Result<Scene, FileError> {
        reader.open(self.path(name))
    }

    fn model(&self, name: &str) -> Result<Model> {
        Ok(Model::open(self.path(name))?)
    }
}

#[test]
fn files_go_by_their_contents_and_splats_are_joined() {
    use splats::{Format, SceneWriter, Splat};
    let folder = tempfile::tempdir().unwrap();
    let create = |name| std::fs::File::create(folder.path().join(name)).unwrap();
    let scene = Scene::new(vec![Splat::round(glam::Vec3::X, 1.0, glam::Vec3::ONE)]);
    crate::mesh::icosphere(0).write(mesh_files::Format::Ply, create("mesh.ply")).unwrap();
    crate::mesh::icosphere(0).write(mesh_files::Format::Glb, create("mesh.GLB")).unwrap();
    SceneWriter::new(Format::Ply).write(&scene, create("splats.ply")).unwrap();
    SceneWriter::new(Format::Gltf).write(&scene, create("splats.glb")).unwrap();
    let read = |names: &[&str]| {
        let names: Vec<_> =
            names.iter().map(|name| folder.path().join(name).display().to_string()).collect();
        match files::read(&Disk(&[]), &names, &drop).map(|opened| opened.contents) {
            Ok(files::Contents::Meshes(meshes)) => format!("{} meshes", meshes.len()),
            Ok(files::Contents::Splats(scene)) => format!("{} splats", scene.len()),
            Ok(files::Contents::Streamed(_)) => unreachable!(),
            Err(error) => error.to_string(),
        }
    };
    assert_eq!(read(&["mesh.ply", "skin.png", "mesh.GLB"]), "2 meshes");
    assert_eq!(read(&["splats.ply", "splats.glb"]), "2 splats");
    assert_eq!(read(&["splats.ply", "mesh.ply"]), "mesh.ply: open meshes and splats separately");
    assert!(read(&["sh0.webp"]).starts_with("sh0.webp: this is not a mesh or a splat file"));
}
