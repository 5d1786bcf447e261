//! The cloth view.

use anyhow::{Context, Result, bail, ensure};
use gpu_core::{Batch, Gpu, RenderTarget, wgpu};
use mesh_files::{Mesh, Model};

use super::grip::Grip;
use super::{File, Frame, Tab, View};
use crate::scenes::cloth::{Body, Controls, Hold, NormalsOn, Preset, Scene, Show, Subject};
use crate::scenes::studio::{Shot, StudioDraw};
use crate::viewer::camera::{Camera, Ray};
use crate::viewer::files::{Contents, Role, short};
use crate::viewer::panel::{Panel, Section, grouped};

/// Normals on the CPU need a step to read the positions, and another to upload them.
const SETTLING_STEPS: u32 = 2;
/// The top share of each opened garment that it hangs by.
const HELD: f32 = 0.05;

/// The files that the user has opened.
#[derive(Clone, Default)]
struct Wardrobe {
    garments: Vec<(String, Mesh)>,
    body: Option<(String, Model)>,
}

pub(crate) struct ClothView {
    pub(crate) scene: Scene,
    gpu: Gpu,
    target: RenderTarget,
    camera: Camera,
    /// With its resolution, unless files are shown.
    generated: Option<(Show, u32)>,
    wardrobe: Wardrobe,
    is_paused: bool,
    /// The steps that a change still needs, even while paused.
    unsettled: u32,
    grip: Grip,
    prepared: Option<StudioDraw>,
}

impl ClothView {
    /// Shows `subject`, which was made from files unless `generated` says how.
    pub(crate) fn new(
        gpu: &Gpu,
        target: RenderTarget,
        subject: &Subject,
        generated: Option<(Show, u32)>,
    ) -> Result<Self> {
        Ok(Self {
            scene: Scene::new(gpu, target, subject)?,
            gpu: gpu.clone(),
            target,
            camera: Camera::default(),
            generated,
            wardrobe: Wardrobe::default(),
            is_paused: false,
            unsettled: SETTLING_STEPS,
            grip: Grip::Empty,
            prepared: None,
        })
    }

    /// Changes the subject, and keeps the settings.
    fn replace(&mut self, mut subject: Subject, generated: Option<(Show, u32)>) -> Result<()> {
        subject.options = self.scene.subject().options;
        let mut scene = Scene::new(&self.gpu, self.target, &subject)?;
        let (own, kept) = (scene.controls, self.scene.controls);
        scene.controls = match (self.generated, generated) {
            (Some((was, _)), Some((show, _))) if was == show => {
                Controls { sphere: own.sphere, ..kept }
            }
            (_, Some(_)) => Controls { fabric: kept.fabric, normals: kept.normals, ..own },
            (_, None) => {
                let self_collision = own.self_collision || kept.self_collision;
                Controls { sphere: own.sphere, self_collision, ..kept }
            }
        };
        (self.scene, self.generated, self.grip) = (scene, generated, Grip::Empty);
        self.unsettled = SETTLING_STEPS;
        Ok(())
    }

    fn scene_controls(&mut self, panel: &mut Panel) -> Result<()> {
        let mut show = self.generated.map(|(show, _)| show);
        let shows = [
            (Some(Show::Character), "Character"),
            (Some(Show::Curtain), "Curtain"),
            (Some(Show::Pile), "Pile"),
        ];
        if panel.section(Section::Quick).choice("Scene", &mut show, &shows)
            && let Some(show) = show
        {
            let resolution = show.usual_resolution(&self.gpu);
            self.replace(show.subject(&self.gpu, resolution)?, Some((show, resolution)))?;
            self.wardrobe = Wardrobe::default();
            self.camera.reset();
        }
        panel.section(Section::Controls);
        match panel.buttons("Playback", &[if self.is_paused { "Play" } else { "Pause" }, "Reset"]) {
            Some(0) => {
                self.is_paused = !self.is_paused;
                self.grip.drop_from(&mut self.scene)?;
            }
            Some(_) => {
                self.grip = Grip::Empty;
                self.scene.reset()?;
                self.camera.reset();
            }
            None => {}
        }
        if let Some((show, mut resolution)) = self.generated
            && panel.stepper(
                "Resolution",
                resolution.to_string(),
                &mut resolution,
                &show.stops(&self.gpu),
            )
        {
            self.replace(show.subject(&self.gpu, resolution)?, Some((show, resolution)))?;
        }
        Ok(())
    }

    fn readings(&self, panel: &mut Panel) {
        let Wardrobe { garments, body } = &self.wardrobe;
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
        let held = match &self.grip {
            Grip::Holding(hand) => {
                hand.vertex.map_or("the sphere".into(), |(_, vertex)| format!("vertex {vertex}"))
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
        let (mut wardrobe, body) = match role {
            Role::Garments => (self.wardrobe.clone(), None),
            Role::Body => (self.wardrobe.clone(), Some(0)),
            // Of several files, one that moves wears the others.
            Role::Any => (
                Wardrobe::default(),
                models.iter().position(|(_, model)| models.len() > 1 && is_animated(model)),
            ),
        };
        wardrobe.body = body.map(|index| models.remove(index)).or(wardrobe.body);
        if !models.is_empty() {
            wardrobe.garments =
                models.into_iter().map(|(name, model)| (name, model.mesh)).collect();
        }

        let garments: Vec<_> =
            wardrobe.garments.iter().map(|(name, mesh)| (name.as_str(), mesh)).collect();
        let body = wardrobe
            .body
            .clone()
            .map(|(name, model)| Body::new(model).context(name))
            .transpose()?;
        if !garments.is_empty() {
            let subject = match body {
                Some(body) => Subject::worn(&garments, &Hold::Top(HELD), body)?,
                None => Subject::meshes(&garments, &Hold::Top(HELD))?,
            };
            self.replace(subject, None)?;
            self.camera.reset();
        }
        self.wardrobe = wardrobe;
        Ok(())
    }

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()> {
        // A device that cannot keep up slows the cloth down, and does not fall further behind.
        let seconds = if self.is_paused { 0.0 } else { frame.seconds.min(1.0 / 30.0) };
        self.grip
            .update(batch, &mut self.scene, seconds)
            .inspect_err(|_| self.grip = Grip::Empty)?;
        if self.scene.advance(batch, seconds)? {
            self.unsettled = self.unsettled.saturating_sub(1);
        }
        let aspect = frame.aspect();
        let orbit = self.camera.advance(self.scene.framing(aspect), frame.seconds);
        self.prepared =
            Some(self.scene.prepare(batch, Shot { orbit, aspect, is_draft: frame.is_draft })?);
        Ok(())
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.prepared.iter().for_each(|prepared| prepared.draw(pass));
    }

    fn is_animated(&self) -> bool {
        !self.is_paused || self.unsettled > 0
    }

    fn grab(&mut self, ray: Ray) {
        if !self.is_paused && self.grip.drop_from(&mut self.scene).is_ok() {
            self.grip = Grip::Reaching(ray, None);
        }
    }

    fn is_picking(&self) -> bool {
        matches!(self.grip, Grip::Reaching(..))
    }

    fn drag(&mut self, ray: Ray) -> bool {
        self.grip.drag(ray)
    }

    fn release(&mut self) {
        self.grip.release();
    }
}
