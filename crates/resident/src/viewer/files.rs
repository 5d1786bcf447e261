//! Reading the files that the user opens, and writing those that they save. Both take long, so the
//! window runs them on a thread and the page in a worker.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mesh_files::Model;
use splats::{FileError, FileErrorKind, Format, Scene, SceneReader, SceneWriter};

use crate::scenes;

/// The extensions of companions: files that are only read because another file names them.
const COMPANIONS: &[&str] = &["bin", "jpeg", "jpg", "mtl", "png", "webp"];

/// What the user opened the files as.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Any,
    Garments,
    Body,
}

/// Where files come from. Each is read with the companions that it names.
pub(super) trait Source {
    fn bytes(&self, name: &str) -> Result<Vec<u8>>;

    fn splats<'a>(&'a self, name: &'a str, reader: SceneReader<'a>) -> Result<Scene, FileError>;

    fn model(&self, name: &str) -> Result<Model>;
}

pub(crate) enum Contents {
    /// Each with its file's name.
    Meshes(Vec<(String, Model)>),
    Splats(Scene),
    Streamed(Box<scenes::splats::Model>),
}

pub(super) struct Opened {
    pub(super) name: String,
    pub(super) contents: Contents,
    pub(super) warnings: Vec<String>,
}

impl Opened {
    pub(super) fn streamed(name: &str, model: scenes::splats::Model) -> Self {
        Self {
            name: name.to_owned(),
            contents: Contents::Streamed(model.into()),
            warnings: Vec::new(),
        }
    }
}

/// The files among `names` that are not just companions of the others.
pub(super) fn main_files(names: &[String]) -> Vec<&str> {
    let is_main = |name: &&str| !COMPANIONS.iter().any(|extension| has_extension(name, extension));
    names.iter().map(String::as_str).filter(is_main).collect()
}

/// Reads `names`, and calls `report` with the fraction done. Splats are joined into one scene. An
/// error names its file.
pub(super) fn read(source: &dyn Source, names: &[String], report: &dyn Fn(f32)) -> Result<Opened> {
    let files = main_files(names);
    let Some(first) = files.first() else {
        let name = names.first().map_or("", |name| short(name));
        bail!(
            "{name}: this is not a mesh or a splat file; if it belongs to a meta.json or a .gltf, open them together"
        );
    };
    let (mut meshes, mut splats, mut warnings) = (Vec::new(), None::<Scene>, Vec::new());
    for (index, &name) in files.iter().enumerate() {
        let report = |done| report((index as f32 + done) / files.len() as f32);
        let mut warn =
            |warning: &dyn std::fmt::Display| warnings.push(format!("{}: {warning}", short(name)));
        match read_one(source, name, &report)? {
            MeshOrSplats::Mesh(model) => {
                model.warnings.iter().for_each(|warning| warn(warning));
                meshes.push((name.to_owned(), *model));
            }
            MeshOrSplats::Splats(mut scene) => {
                ensure!(!scene.is_empty(), "{}: it holds no splats", short(name));
                scene.warnings().iter().for_each(|warning| warn(warning));
                if let Some(all) = &mut splats {
                    let known = all.warnings().len();
                    scene.convert_axes(all.axes());
                    all.append(&scene);
                    all.warnings()[known..].iter().for_each(|warning| warn(warning));
                }
                splats.get_or_insert(scene);
            }
        }
        ensure!(
            meshes.is_empty() || splats.is_none(),
            "{}: open meshes and splats separately",
            short(name)
        );
        report(1.0);
    }
    let name = match files.len() - 1 {
        0 => short(first).to_owned(),
        more => format!("{} and {more} more", short(first)),
    };
    Ok(Opened {
        name,
        contents: splats.map_or(Contents::Meshes(meshes), Contents::Splats),
        warnings,
    })
}

enum MeshOrSplats {
    Mesh(Box<Model>),
    Splats(Scene),
}

fn read_one(source: &dyn Source, name: &str, report: &dyn Fn(f32)) -> Result<MeshOrSplats> {
    let mesh = || Ok(MeshOrSplats::Mesh(source.model(name)?.into()));
    let is = |extension| has_extension(name, extension);
    if is("obj") || is("stl") || ((is("glb") || is("gltf")) && !has_splats(&source.bytes(name)?)) {
        return mesh();
    }
    match source.splats(name, SceneReader::new().on_progress(report)) {
        Ok(scene) => Ok(MeshOrSplats::Splats(scene)),
        // A PLY may hold splats or a mesh. The splat reader refuses a mesh from its header alone.
        Err(error) if error.kind() == FileErrorKind::Foreign => {
            mesh().map_err(|_: anyhow::Error| error.into())
        }
        Err(error) => Err(error.into()),
    }
}

fn has_extension(name: &str, extension: &str) -> bool {
    Path::new(name).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether a glTF file names the extension for splats.
fn has_splats(gltf: &[u8]) -> bool {
    const EXTENSION: &[u8] = b"\"KHR_gaussian_splatting\"";
    gltf.windows(EXTENSION.len()).any(|window| window == EXTENSION)
}

/// A file's name without its folder.
pub(super) fn short(name: &str) -> &str {
    Path::new(name).file_name().and_then(|name| name.to_str()).unwrap_or(name)
}

/// Puts `name` before `error`, unless it begins with it.
pub(super) fn named(name: &str, error: anyhow::Error) -> anyhow::Error {
    if error.to_string().starts_with(name) { error } else { error.context(name.to_owned()) }
}

/// Splats that the user wants as a file.
pub(crate) struct Export {
    /// The file's name, whose extension chooses the format.
    pub(super) name: String,
    pub(super) scene: Scene,
}

impl Export {
    /// The file's bytes, and what its format could not hold.
    pub(super) fn encode(self) -> Result<(Vec<u8>, Vec<String>)> {
        let Self { name, scene } = self;
        let endings = "it must end in .ply, .compressed.ply, .splat, .spz, .sog or .glb";
        let format = Format::for_output(&name).with_context(|| format!("{name}: {endings}"))?;
        let mut bytes = Vec::new();
        let warnings =
            SceneWriter::new(format).write(&scene, &mut bytes).with_context(|| name.clone())?;
        Ok((bytes, warnings.iter().map(|warning| format!("{name}: {warning}")).collect()))
    }
}
