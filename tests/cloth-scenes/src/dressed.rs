//! Walking characters, each in a skirt and a cape.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use cloth::glam::{Affine3A, Mat4, Vec3};
use cloth::gpu_core::{Buffer, Gpu};
use cloth::{BodyMesh, BodyOptions, Fabric, Pattern, PatternOptions, Pose, StepOptions};
use mesh_files::{Model, Rig};

use crate::strain::edges;
use crate::{FRAME, Kind, Scene, Strain, crossing_edges};

/// The top fraction of each garment's height that is pinned.
const PINNED_HEIGHT: f32 = 0.05;

/// How many characters walk, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    /// How many there are, each at its own point of the walk.
    pub characters: u16,
    /// The frame after which they ease back into the stored pose.
    pub until: u32,
}

impl Walk {
    /// The frames that easing into the walk takes, or out of it.
    pub const EASE: u32 = 30;

    fn pose(self, rig: &Rig, character: u16, frame: u32) -> mesh_files::Pose<'_> {
        let amount = frame.saturating_sub(1).min((self.until + Self::EASE).saturating_sub(frame));
        let amount = (amount as f32 / Self::EASE as f32).min(1.0);
        let duration = rig.animations()[0].duration();
        let time =
            frame as f32 * FRAME + duration * f32::from(character) / f32::from(self.characters);
        let pose = rig.pose().animated(0, time % duration, amount * amount * (3.0 - 2.0 * amount));
        pose.expect("the animation was there when the scene was made")
    }
}

/// Measurements of the first character's garments over a run.
#[derive(Clone, Debug)]
pub struct Worn {
    /// How many edges they have.
    pub edges: usize,
    /// The most edges that crossed the body in one frame.
    pub body_crossings: usize,
    /// The most edges that crossed cloth in one frame.
    pub cloth_crossings: usize,
    /// The highest speed of a vertex over one frame, in metres a second.
    pub top_speed: f32,
    /// Of both garments.
    pub strain: Strain,
    /// After the last frame.
    pub positions: Vec<Vec3>,
}

/// The scene, with what it takes to check it. The first character stands at the origin.
#[derive(Debug)]
pub struct Dressed {
    /// Its garments are each character's skirt and cape in turn.
    pub scene: Scene,
    /// The body's triangles.
    pub body_indices: Vec<u32>,
    rig: Rc<Rig>,
    walk: Walk,
}

impl Dressed {
    /// From `cesium-man.glb`, `skirt.obj` and `cape.obj` in `folder`. All contact is on.
    ///
    /// # Errors
    /// If a file cannot be read, or the device cannot hold them.
    pub fn new(gpu: &Gpu, folder: &Path, walk: Walk) -> Result<Self> {
        let Model { mesh, rig, .. } = Model::open(folder.join("cesium-man.glb"))?;
        let rig =
            Rc::new(rig.filter(|rig| !rig.animations().is_empty()).context("a body that walks")?);
        let options = BodyOptions::default().skin(rig.joints(), rig.weights());
        let body = BodyMesh::new(&rig.pose().bind_positions(), &mesh.indices, &options)?;
        let patterns = [garment(&folder.join("skirt.obj"))?, garment(&folder.join("cape.obj"))?];

        let mut scene =
            Scene::new(gpu, Kind::Mesh, &patterns[0], Affine3A::IDENTITY, Fabric::COTTON)?;
        let (cloth, mut bodies) = (&mut scene.cloth, Vec::new());
        for character in 0..walk.characters {
            let place = Vec3::new((character % 10).into(), 0.0, (character / 10).into());
            let place = Affine3A::from_translation(2.0 * place);
            let body = *bodies.push_mut(cloth.add_body(&body, place)?);
            let skirt = if character == 0 { scene.id } else { cloth.add(&patterns[0], place)? };
            for (id, layer) in [(skirt, 0), (cloth.add(&patterns[1], place)?, 1)] {
                cloth.bind(id, body)?;
                cloth.garment_mut(id)?.set_self_collision(true);
                cloth.garment_mut(id)?.set_layer(Some(layer));
            }
        }

        let joints = u32::try_from(rig.pose().joint_matrices().len())?;
        let matrices = Buffer::<Mat4>::new(gpu, "joints", joints * u32::from(walk.characters))?;
        let shared = rig.clone();
        scene.script = Box::new(move |batch, cloth, frame| {
            let each =
                (0..walk.characters).flat_map(|at| walk.pose(&shared, at, frame).joint_matrices());
            matrices.upload(batch, 0, &each.collect::<Vec<_>>())?;
            let poses =
                bodies.iter().zip(0..).map(|(&id, at)| (id, Pose::joints(&matrices, at * joints)));
            let poses: Vec<_> = poses.collect();
            cloth.step_with(batch, FRAME, &StepOptions::default().body_poses(&poses))
        });
        Ok(Self { scene, body_indices: mesh.indices, rig, walk })
    }

    /// Runs some frames, and measures the first character's garments after each.
    ///
    /// # Errors
    /// If a step fails.
    pub fn watch(&mut self, frames: u32) -> cloth::Result<Worn> {
        let (mut rest, mut indices) = (Vec::new(), Vec::new());
        for garment in self.scene.cloth.garments().take(2) {
            rest.extend(garment.pattern().positions());
            indices.extend(
                garment
                    .pattern()
                    .indices()
                    .iter()
                    .map(|index| index + garment.vertex_range().start),
            );
        }
        let mut worn = Worn {
            edges: edges(&indices).len(),
            body_crossings: 0,
            cloth_crossings: 0,
            top_speed: 0.0,
            strain: Strain::of_mesh(&rest, &indices, |_| true),
            positions: Vec::new(),
        };
        for _ in 0..frames {
            let mut positions = self.scene.run(1)?;
            positions.truncate(rest.len());
            let crossings = |other| crossing_edges((&positions, &indices), other).len();
            let body = self.body_positions();
            worn.body_crossings = worn.body_crossings.max(crossings((&body, &self.body_indices)));
            worn.cloth_crossings = worn.cloth_crossings.max(crossings((&positions, &indices)));
            let speeds =
                positions.iter().zip(&worn.positions).map(|(to, from)| to.distance(*from) / FRAME);
            worn.top_speed = speeds.fold(worn.top_speed, f32::max);
            worn.strain.add(&positions);
            worn.positions = positions;
        }
        Ok(worn)
    }

    /// The first character's body after the last frame.
    pub fn body_positions(&self) -> Vec<Vec3> {
        self.walk.pose(&self.rig, 0, self.scene.frames).positions()
    }
}

/// The garment in a file, pinned by its top.
///
/// # Errors
/// If the file cannot be read.
pub fn garment(path: &Path) -> Result<Pattern> {
    let mesh = Model::open(path)?.mesh;
    let heights = || mesh.positions.iter().map(|position| position.y);
    let (bottom, top) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
    let pinned = (0..).zip(heights()).filter(|&(_, y)| y >= top - PINNED_HEIGHT * (top - bottom));
    let options = PatternOptions::default().pins(pinned.map(|(vertex, _)| vertex));
    Ok(Pattern::mesh(&mesh.positions, &mesh.indices, &options)?)
}
