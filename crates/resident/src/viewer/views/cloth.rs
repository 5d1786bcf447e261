//! The cloth view.

use anyhow::{Context, Result, bail, ensure};
use gpu_core::{Batch, Gpu, RenderTarget, wgpu};
use mesh_files::{Mesh, Model};

use super::drag::Drag;
use super::{File, Frame, Tab, View};
use crate::scenes::cloth::{Body, Controls, Hold, NormalsOn, Preset, Scene, SceneKind, Subject};
use crate::scenes::studio::{StudioDraw, Viewpoint};
use crate::viewer::camera::{Camera, Ray};
use crate::viewer::files::{Contents, Role, short};
use crate::viewer::panel::{Panel, Section, grouped};

/// Normals on the CPU need a step to read the positions, and another to upload them.
const SETTLING_STEPS: u32 = 2;
/// The top share of each opened garment that it hangs by.
const PINNED_FRACTION: f32 = 0.05;
/// In seconds. A device that cannot keep up slows the cloth down, instead of falling further behind.
const LONGEST_STEP: f32 = 1.0 / 30.0;

/// The files that the user has opened.
#[derive(Clone, Default)]
struct OpenedMeshes {
    garments: Vec<(String, Mesh)>,
    body: Option<(String, Model)>,
}

pub(crate) struct ClothView {
    pub(crate) scene: Scene,
    gpu: Gpu,
    target: RenderTarget,
    camera: Camera,
    /// The generated scene and its resolution, or `None` if files are shown.
    generated: Option<(SceneKind, u32)>,
    opened: OpenedMeshes,
    is_paused: bool,
    /// How many more steps to take for a change to show, even while paused.
    unsettled: u32,
    drag: Drag,
    prepared: Option<StudioDraw>,
}

impl ClothView {
    /// Shows `subject`, which was made from files unless `generated` says how.
    pub(crate) fn new(
        gpu: &Gpu,
        target: RenderTarget,
        subject: &Subject,
        generated: Option<(SceneKind, u32)>,
    ) -> Result<Self> {
        Ok(Self {
            scene: Scene::new(gpu, target, subject)?,
            gpu: gpu.clone(),
            target,
            camera: Camera::default(),
            generated,
            opened: OpenedMeshes::default(),
            is_paused: false,
            unsettled: SETTLING_STEPS,
            drag: Drag::Idle,
            prepared: None,
        })
    }

    /// Changes the subject, and keeps the settings.
    fn replace(&mut self, mut subject: Subject, generated: Option<(SceneKind, u32)>) -> Result<()> {
        subject.options = self.scene.subject().options;
        let mut scene = Scene::new(&self.gpu, self.target, &subject)?;
        let (own, kept) = (scene.controls, self.scene.controls);
        scene.controls = match (self.generated, generated) {
            (Some((was, _)), Some((kind, _))) if was == kind => {
                Controls { sphere: own.sphere, ..kept }
            }
            (_, Some(_)) => Controls { fabric: kept.fabric, normals: kept.normals, ..own },
            (_, None) => {
                let self_collision = own.self_collision || kept.self_collision;
                Controls { sphere: own.sphere, self_collision, ..kept }
            }
        };
        (self.scene, self.generated, self.drag) = (scene, generated, Drag::Idle);
        self.unsettled = SETTLING_STEPS;
        Ok(())
    }

    fn scene_controls(&mut self, panel: &mut Panel) -> Result<()> {
        let mut kind = self.generated.map(|(kind, _)| kind);
        let kinds = [
            (Some(SceneKind::Character), "Character"),
            (Some(SceneKind::Curtain), "Curtain"),
            (Some(SceneKind::Pile), "Pile"),
        ];
        if panel.section(Section::Quick).choice("Scene", &mut kind, &kinds)
            && let Some(kind) = kind
        {
            let resolution = kind.usual_resolution(&self.gpu);
            self.replace(kind.subject(&self.gpu, resolution)?, Some((kind, resolution)))?;
            self.opened = OpenedMeshes::default();
            self.camera.reset();
        }
        panel.section(Section::Controls);
        match panel.buttons("Playback", &[if self.is_paused { "Play" } else { "Pause" }, "Reset"]) {
            Some(0) => {
                self.is_paused = !self.is_paused;
                self.drag.let_go(&mut self.scene)?;
            }
            Some(_) => {
                self.drag = Drag::Idle;
                self.scene.reset()?;
                self.camera.reset();
            }
            None => {}
        }
        if let Some((kind, mut resolution)) = self.generated
            && panel.stepper(
                "Resolution",
                resolution.to_string(),
                &mut resolution,
                &kind.stops(&self.gpu),
            )
        {
            self.replace(kind.subject(&self.gpu, resolution)?, Some((kind, resolution)))?;
        }
        Ok(())
    }

    fn readings(&self, panel: &mut Panel) {
        let OpenedMeshes { garments, body } = &self.opened;
        if let Some((name, _)) = body {
            panel.reading("Body", name.clone());
        }
        if !garments.is_empty() {
            let names: Vec<_> = garments.iter().map(|(name, _)| name.as_str()).collect();
            panel.reading("Garments", names.join(", "));
        }
        let traffic = self.scene.traffic();
        panel
            .section(Section::Readings)
            .reading("Triangles", grouped(self.scene.subject().triangle_count()));
        panel.reading("Bytes moved", grouped(traffic.bytes));
        panel
            .section(Section::Details)
            .reading("Normals, CPU time", format!("{:.2} ms", traffic.time.as_secs_f64() * 1e3));
        let held = match &self.drag {
            Drag::Holding(dragged) => {
                dragged.vertex.map_or("the sphere".into(), |(_, vertex)| format!("vertex {vertex}"))
            }
            _ => "nothing".into(),
        };
        panel.reading("Holding", held);
        panel.section(Section::Hint).note(match (body, &garments[..]) {
            (Some(_), []) => "Now open garments that were modelled on the body.",
            _ => "Grab the cloth and throw it. Drag beside it to look around.",
        });
    }
}

impl View for ClothView {
    fn tab(&self) -> Tab {
        Tab::Cloth
    }

    fn camera(&mut self) -> &mut Camera {
        &mut self.camera
    }

    fn controls(&mut self, panel: &mut Panel) -> Result<()> {
        if panel.has_input() {
            self.unsettled = SETTLING_STEPS;
        }
        self.scene_controls(panel)?;
        let Controls { fabric, wind, self_collision, normals, .. } = &mut self.scene.controls;
        let fabrics = [
            (Preset::Cotton, "Cotton"),
            (Preset::Silk, "Silk"),
            (Preset::Jersey, "Jersey"),
            (Preset::Denim, "Denim"),
            (Preset::Leather, "Leather"),
        ];
        panel.choice("Fabric", fabric, &fabrics);
        panel.slider("Wind", format!("{wind:.1} m/s"), std::slice::from_mut(wind), 0.0..=10.0);
        panel.toggle("Self-collision", self_collision);
        panel.choice(
            "Normals on the",
            normals,
            &[(NormalsOn::Gpu, "GPU"), (NormalsOn::Cpu, "CPU")],
        );
        panel.files("Your own", &[("Garments…", Role::Garments), ("Body…", Role::Body)]);
        self.readings(panel);
        Ok(())
    }

    fn open(&mut self, File { contents, role, .. }: File) -> Result<()> {
        let Contents::Meshes(mut models) = contents else { bail!("it holds splats, not a mesh") };
        ensure!(role != Role::Body || models.len() == 1, "a body is one file");
        models.iter_mut().for_each(|(name, _)| *name = short(name).to_owned());
        let is_animated =
            |model: &Model| model.rig.as_ref().is_some_and(|rig| !rig.animations().is_empty());
        let (mut opened, body) = match role {
            Role::Garments => (self.opened.clone(), None),
            Role::Body => (self.opened.clone(), Some(0)),
            // Among several files, an animated one is taken as the body.
            Role::Any => (
                OpenedMeshes::default(),
                models.iter().position(|(_, model)| models.len() > 1 && is_animated(model)),
            ),
        };
        opened.body = body.map(|index| models.remove(index)).or(opened.body);
        if !models.is_empty() {
            opened.garments = models.into_iter().map(|(name, model)| (name, model.mesh)).collect();
        }

        let garments: Vec<_> =
            opened.garments.iter().map(|(name, mesh)| (name.as_str(), mesh)).collect();
        let body =
            opened.body.clone().map(|(name, model)| Body::new(model).context(name)).transpose()?;
        if !garments.is_empty() {
            let subject = match body {
                Some(body) => Subject::worn(&garments, &Hold::Top(PINNED_FRACTION), body)?,
                None => Subject::meshes(&garments, &Hold::Top(PINNED_FRACTION))?,
            };
            self.replace(subject, None)?;
            self.camera.reset();
        }
        self.opened = opened;
        Ok(())
    }

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()> {
        let seconds = if self.is_paused { 0.0 } else { frame.seconds.min(LONGEST_STEP) };
        self.drag
            .update(batch, &mut self.scene, seconds)
            .inspect_err(|_| self.drag = Drag::Idle)?;
        if self.scene.advance(batch, seconds)? {
            self.unsettled = self.unsettled.saturating_sub(1);
        }
        let aspect = frame.aspect();
        let orbit = self.camera.advance(self.scene.framing(aspect), frame.seconds);
        self.prepared =
            Some(self.scene.prepare(batch, Viewpoint { orbit, aspect, is_draft: frame.is_draft })?);
        Ok(())
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.prepared.iter().for_each(|prepared| prepared.draw(pass));
    }

    fn is_animated(&self) -> bool {
        !self.is_paused || self.unsettled > 0
    }

    fn grab(&mut self, ray: Ray) {
        if !self.is_paused && self.drag.let_go(&mut self.scene).is_ok() {
            self.drag = Drag::Picking(ray, None);
        }
    }

    fn is_picking(&self) -> bool {
        matches!(self.drag, Drag::Picking(..))
    }

    fn drag(&mut self, ray: Ray) -> bool {
        self.drag.follow(ray)
    }

    fn release(&mut self) {
        self.drag.release();
    }
}
