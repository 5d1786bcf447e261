//! `resident normals`.

use std::path::PathBuf;

use anyhow::Result;
use mesh_files::PerCorner;

use super::{Device, mesh_output};
use crate::canvas;
use crate::mesh::{self, Measure, icosphere};
use crate::scenes::normals::{NormalsDraw, NormalsScene, Smoothing, Surface};
use crate::viewer::views::NormalsView;

#[derive(clap::Args)]
pub(super) struct Args {
    /// An OBJ, PLY, STL, glTF or GLB file. Without one, an icosahedron with its normals as lines.
    mesh: Option<PathBuf>,
    /// How much each triangle counts towards a vertex's normal.
    #[arg(long, value_enum, default_value_t = Weighting::Area)]
    weighting: Weighting,
    /// Keep edges hard where their faces are more than this far apart.
    #[arg(long, value_name = "DEGREES", value_parser = degrees)]
    crease: Option<f32>,
    /// Give vertices this near one normal, in the mesh's units. Equal ones always share theirs.
    #[arg(long, value_name = "DISTANCE", default_value_t = 0.0, value_parser = distance)]
    weld: f32,
    /// Keep every vertex apart, even from one at the same position.
    #[arg(long, conflicts_with = "weld")]
    no_weld: bool,
    /// Draw the normals as lines.
    #[arg(long)]
    lines: bool,
    /// Write a picture, or the mesh with its normals, instead of opening a window.
    #[arg(long, value_name = "F.png|F.obj|F.ply|F.stl|F.glb")]
    out: Option<PathBuf>,
    /// Write a PLY or an STL as text instead of binary.
    #[arg(long, requires = "out")]
    text: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Weighting {
    Area,
    Angle,
    Uniform,
}

impl Args {
    fn smoothing(&self) -> Smoothing {
        let weighting = match self.weighting {
            Weighting::Area => mesh_normals::Weighting::Area,
            Weighting::Angle => mesh_normals::Weighting::Angle,
            Weighting::Uniform => mesh_normals::Weighting::Uniform,
        };
        Smoothing { weighting, weld: (!self.no_weld).then_some(self.weld), crease: self.crease }
    }
}

pub(super) async fn run(args: Args, device: &Device) -> Result<()> {
    let format = mesh_output::format(args.out.as_deref(), args.text)?;
    let mut mesh = match &args.mesh {
        Some(path) => mesh::read(path)?.mesh,
        None => icosphere(0),
    };
    let view = |gpu: &_, target| {
        let file = args.mesh.is_some().then(|| mesh.clone());
        let mut view = NormalsView::new(gpu, target, file, args.smoothing())?;
        view.scene.show_lines |= args.lines;
        Ok(view)
    };
    let Some(out) = device.file_or_window(args.out.as_deref(), "normals.png", view)? else {
        return Ok(());
    };
    let gpu = device.open_untested().await?;

    if let Some(format) = format {
        let surface = Surface::new(&gpu, &mesh, args.smoothing())?;
        let normals = surface.normals.read(..).await?;
        let normals = bytemuck::cast_slice(&normals).to_vec();
        mesh.normals = PerCorner::new(normals, surface.topology.indices());
        mesh_output::write(&out, &mesh, format)?;
    } else {
        let mut scene = NormalsScene::new(&gpu, canvas::TARGET, &mesh, args.smoothing())?;
        scene.show_lines = args.lines || args.mesh.is_none();
        let camera = (&scene.framing(), canvas::ASPECT);
        canvas::save(&gpu, &out, |batch| scene.prepare(batch, camera), NormalsDraw::draw).await?;
    }
    let (vertices, triangles) = (mesh.vertex_count(), mesh.triangles().len());
    println!("{vertices} vertices, {triangles} triangles, area {}", seven_digits(mesh.area()));
    Ok(())
}

fn seven_digits(value: f64) -> f64 {
    format!("{value:.6e}").parse().unwrap_or(value)
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    let degrees = text.parse().ok().filter(|degrees| (0.0..=180.0).contains(degrees));
    degrees.ok_or("expected a number of degrees from 0 to 180")
}

fn distance(text: &str) -> Result<f32, &'static str> {
    let distance = text.parse().ok().filter(|distance| (0.0..f32::INFINITY).contains(distance));
    distance.ok_or("expected a distance of 0 or more")
}
