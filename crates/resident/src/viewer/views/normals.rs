//! The normals view.

use anyhow::{Result, bail};
use gpu_core::{Batch, Gpu, RenderTarget, wgpu};
use mesh_normals::Weighting;

use super::{File, Frame, Tab, View};
use crate::mesh::{Measure, Mesh, icosphere, join};
use crate::scenes::normals::{NormalsDraw, NormalsScene, Smoothing};
use crate::viewer::camera::Camera;
use crate::viewer::files::Contents;
use crate::viewer::panel::{Panel, Section, grouped};

/// The end of the crease angle's slider, in degrees.
const NO_CREASES: f32 = 180.0;
/// A mesh with fewer triangles is rebuilt while a slider moves, and a larger one on release.
const LIVE_REBUILD_TRIANGLES: usize = 50_000;

pub(crate) struct NormalsView {
    pub(crate) scene: NormalsScene,
    gpu: Gpu,
    target: RenderTarget,
    camera: Camera,
    prepared: Option<NormalsDraw>,
    mesh: Mesh,
    /// How often the icosahedron is subdivided, or `None` if the mesh came from a file.
    subdivisions: Option<u32>,
    name: Option<String>,
    /// Whether the user has toggled the lines. Until then, only the icosahedron shows them.
    has_chosen_lines: bool,
    built: Smoothing,
    /// Differs from `built` while a slider is held over a large mesh.
    wanted: Smoothing,
}

impl NormalsView {
    /// Shows `mesh`, or else the icosahedron with its normals as lines.
    pub(crate) fn new(
        gpu: &Gpu,
        target: RenderTarget,
        mesh: Option<Mesh>,
        smoothing: Smoothing,
    ) -> Result<Self> {
        let subdivisions = mesh.is_none().then_some(0);
        let mesh = mesh.unwrap_or_else(|| icosphere(0));
        let mut scene = NormalsScene::new(gpu, target, &mesh, smoothing)?;
        scene.show_lines = subdivisions.is_some();
        Ok(Self {
            scene,
            gpu: gpu.clone(),
            target,
            camera: Camera::default(),
            prepared: None,
            mesh,
            subdivisions,
            name: None,
            has_chosen_lines: false,
            built: smoothing,
            wanted: smoothing,
        })
    }

    /// Rebuilds the scene with the `wanted` smoothing, and with `mesh` if one is given.
    fn rebuild(&mut self, mesh: Option<Mesh>) -> Result<()> {
        let scene = NormalsScene::new(
            &self.gpu,
            self.target,
            mesh.as_ref().unwrap_or(&self.mesh),
            self.wanted,
        );
        let mut scene = scene.inspect_err(|_| self.wanted = self.built)?;
        (scene.show_lines, scene.facets) = (self.scene.show_lines, self.scene.facets);
        (self.scene, self.built) = (scene, self.wanted);
        if let Some(mesh) = mesh {
            self.mesh = mesh;
        }
        Ok(())
    }
}

impl View for NormalsView {
    fn tab(&self) -> Tab {
        Tab::Normals
    }

    fn camera(&mut self) -> &mut Camera {
        &mut self.camera
    }

    fn controls(&mut self, panel: &mut Panel) -> Result<()> {
        panel.section(Section::Quick).choice(
            "Shading",
            &mut self.scene.facets,
            &[(false, "Smooth"), (true, "Flat")],
        );
        let buttons = &["Reset", "Icosahedron"][..if self.subdivisions.is_some() { 1 } else { 2 }];
        let pressed = panel.section(Section::Controls).buttons("Scene", buttons);
        if pressed.is_some() {
            self.camera.reset();
        }
        let mut level = self.subdivisions.unwrap_or(0);
        let stepped = self.subdivisions.is_some()
            && panel.stepper("Subdivision", level.to_string(), &mut level, &[0, 1, 2, 3, 4, 5, 6]);
        if stepped || pressed == Some(1) {
            self.rebuild(Some(icosphere(level)))?;
            (self.subdivisions, self.name) = (Some(level), None);
        }
        let weightings = [
            (Weighting::Area, "Area"),
            (Weighting::Angle, "Angle"),
            (Weighting::Uniform, "Uniform"),
        ];
        panel.choice("Weighting", &mut self.wanted.weighting, &weightings);
        let mut degrees = [self.wanted.crease.unwrap_or(NO_CREASES)];
        let text = self.wanted.crease.map_or("none".to_owned(), |degrees| format!("{degrees:.0}°"));
        if panel.slider("Crease angle", text, &mut degrees, 0.0..=NO_CREASES) {
            self.wanted.crease = (degrees[0] < NO_CREASES).then_some(degrees[0]);
        }
        self.has_chosen_lines |= panel.toggle("Show the normals", &mut self.scene.show_lines);
        let is_quick = self.mesh.triangles().len() < LIVE_REBUILD_TRIANGLES;
        if self.wanted != self.built && panel.has_input() && (is_quick || !panel.is_held()) {
            self.rebuild(None)?;
        }

        if let Some(name) = &self.name {
            panel.reading("File", name.clone());
        }
        panel
            .section(Section::Readings)
            .reading("Triangles", grouped(self.mesh.triangles().len() as u64));
        panel.reading("Vertices", grouped(self.mesh.vertex_count()));
        panel.section(Section::Hint).note("Open an OBJ, PLY, STL or glTF mesh to see its normals.");
        Ok(())
    }

    fn open(&mut self, File { name, contents, .. }: File) -> Result<()> {
        let Contents::Meshes(models) = contents else { bail!("it holds splats, not a mesh") };
        let meshes: Vec<_> =
            models.iter().map(|(name, model)| (name.as_str(), &model.mesh)).collect();
        self.rebuild(Some(join(&meshes)))?;
        (self.subdivisions, self.name) = (None, Some(name));
        self.scene.show_lines &= self.has_chosen_lines;
        self.camera.reset();
        Ok(())
    }

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()> {
        let orbit =
            self.camera.advance(self.scene.framing().fitted(1.0, frame.aspect()), frame.seconds);
        self.prepared = Some(self.scene.prepare(batch, (&orbit, frame.aspect()))?);
        Ok(())
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.prepared.iter().for_each(|prepared| prepared.draw(pass));
    }
}
