//! What `--out` gets: the last frame as a picture or a mesh, or the frames before it as a sequence.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gpu_core::Gpu;
use mesh_files::{Format, write_obj_objects};

use super::animation::Animation;
use super::shapes::Shapes;
use super::{Args, point_cache};
use crate::cli::mesh_output;
use crate::cli::staging::{Target, names_folder};
use crate::scenes::cloth::{Scene, portrait};
use crate::scenes::orbit::Orbit;
use crate::scenes::studio::{StudioDraw, Viewpoint};
use crate::{canvas, mesh, output};

const ANIMATION_SIZE: [u32; 2] = [640, 480];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Picture,
    Mesh(Format),
    PointCache,
    Animation,
    Folder,
}

impl Kind {
    /// The kind of output that `args` ask for. Call it before simulating, so that a name that
    /// cannot be written fails at once.
    pub(super) fn of(args: &Args) -> Result<Self> {
        let Some(out) = &args.out else { return Ok(Self::Picture) };
        let kind = if names_folder(out) {
            Self::Folder
        } else {
            match output::kind(out, &[mesh_output::EXTENSIONS, &["pc2", "gif"]].concat())? {
                "pc2" => Self::PointCache,
                "gif" => Self::Animation,
                _ => {
                    return Ok(mesh_output::format(Some(out), args.text)?
                        .map_or(Self::Picture, Self::Mesh));
                }
            }
        };
        ensure!(!args.text, "{}: --text is for .ply and .stl", out.display());
        ensure!(args.frames > 0, "{}: a sequence needs --frames to be at least 1", out.display());
        Ok(kind)
    }

    pub(super) fn is_sequence(self) -> bool {
        matches!(self, Self::PointCache | Self::Animation | Self::Folder)
    }
}

enum Writer {
    Picture,
    Mesh(Format),
    // Fields drop in order, so the file is closed before the target removes its staging folder.
    PointCache(BufWriter<File>, Target),
    Animation(Animation<BufWriter<File>>, Target),
    Folder(Target),
}

/// The output of one run. Nothing appears under its final name before [`finish`](Self::finish).
pub(super) struct Destination<'a> {
    path: PathBuf,
    writer: Writer,
    shapes: Shapes<'a>,
    /// The size of a picture or an animation, in pixels.
    size: [u32; 2],
}

impl<'a> Destination<'a> {
    pub(super) fn new(kind: Kind, path: PathBuf, shapes: Shapes<'a>, args: &Args) -> Result<Self> {
        let size = args.size.unwrap_or(if kind == Kind::Animation {
            ANIMATION_SIZE
        } else {
            canvas::SIZE
        });
        let writer = match kind {
            Kind::Picture => Writer::Picture,
            Kind::Mesh(format) => Writer::Mesh(format),
            Kind::Folder => Writer::Folder(Target::folder(&path, "", "obj")?),
            Kind::Animation => {
                let target = Target::file(&path, "gif")?;
                let file = File::create(target.staged_path(0)).with_context(cannot_write(&path))?;
                let animation = Animation::new(BufWriter::new(file), size);
                Writer::Animation(animation.with_context(cannot_write(&path))?, target)
            }
            Kind::PointCache => {
                let target = Target::file(&path, "pc2")?;
                let file = File::create(target.staged_path(0)).with_context(cannot_write(&path))?;
                let mut file = BufWriter::new(file);
                let vertices = shapes.subject.pieces.iter().map(|it| it.pattern.vertex_count());
                point_cache::write_header(&mut file, vertices.sum(), args.frames)
                    .with_context(cannot_write(&path))?;
                Writer::PointCache(file, target)
            }
        };
        Ok(Self { path, writer, shapes, size })
    }

    /// Adds the scene as it now is, if this is a sequence.
    pub(super) async fn add_frame(&mut self, gpu: &Gpu, number: u32, scene: &Scene) -> Result<()> {
        let written = match &mut self.writer {
            Writer::Picture | Writer::Mesh(_) => Ok(()),
            Writer::PointCache(file, _) => {
                point_cache::write_frame(file, &self.shapes.garment_positions(scene).await?)
            }
            Writer::Animation(animation, _) if animation.keeps(number) => {
                let orbit = scene.subject().framing(&scene.controls, aspect(self.size));
                animation.add(number, &picture(gpu, scene, orbit, self.size).await?)
            }
            Writer::Animation(..) => Ok(()),
            Writer::Folder(target) => {
                let objects = self.shapes.read(scene).await?;
                let file = File::create(target.staged_path(number as usize));
                file.map_err(Into::into).and_then(|file| Ok(write_obj_objects(&objects, file)?))
            }
        };
        written.with_context(|| format!("cannot write frame {number} of {}", self.path.display()))
    }

    /// Writes the last frame's picture or mesh, or moves a finished sequence to its final name.
    pub(super) async fn finish(self, gpu: &Gpu, scene: &Scene) -> Result<()> {
        let Self { path, writer, mut shapes, size } = self;
        match writer {
            Writer::Picture => {
                let mut orbit = shapes.subject.framing(&scene.controls, aspect(size));
                // A body may have walked out of the view that it started in.
                if shapes.has_files && shapes.subject.body.is_some() {
                    let now = portrait(shapes.read(scene).await?.iter().map(|(_, mesh)| *mesh));
                    orbit = Orbit { yaw: orbit.yaw, ..now.fitted(1.0, aspect(size)) };
                }
                let pixels = picture(gpu, scene, orbit, size).await?;
                output::write_png(&path, size, image::ExtendedColorType::Rgba8, &pixels)
            }
            Writer::Mesh(format) => match &shapes.read(scene).await?[..] {
                [(_, mesh)] => mesh_output::write(&path, mesh, format),
                // Unlike `mesh::join`, this keeps vertices that no triangle uses in their own
                // object.
                objects if format == Format::Obj => {
                    output::write(&path, |out| Ok(write_obj_objects(objects, out)?))
                }
                objects => mesh_output::write(&path, &mesh::join(objects), format),
            },
            Writer::PointCache(mut file, target) => {
                file.flush().with_context(cannot_write(&path))?;
                drop(file);
                target.commit()
            }
            Writer::Animation(animation, target) => {
                animation.finish().with_context(cannot_write(&path))?;
                target.commit()
            }
            Writer::Folder(target) => target.commit(),
        }
    }
}

async fn picture(gpu: &Gpu, scene: &Scene, orbit: Orbit, size: [u32; 2]) -> Result<Vec<u8>> {
    let viewpoint = Viewpoint { orbit, aspect: aspect(size), is_draft: false };
    canvas::render(gpu, size, |batch| scene.prepare(batch, viewpoint), StudioDraw::draw).await
}

fn aspect([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}

fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    || format!("cannot write {}", path.display())
}
