//! The flags of `resident cloth`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use cloth::{ClothOptions, Contact};

use super::FRAME_RATE;
use crate::cli::splats::size;
use crate::scenes::cloth::{Controls, Hold, NormalsOn, Preset, SceneKind, Subject};

#[derive(Clone, Copy, clap::ValueEnum)]
enum ContactKind {
    /// Vertices meet triangles and edges meet edges. Layers rest at the fabric's thickness.
    Surfaces,
    /// Only particles touch, which costs less. Layers rest about an edge's length apart.
    Particles,
}

#[derive(Parser)]
pub(crate) struct Args {
    /// OBJ, PLY, STL or glTF files with y up, in one space. Without any, a scene is generated.
    pub(super) mesh: Vec<PathBuf>,
    /// A mesh that wears the others, and plays its first animation. They were modelled on its stored
    /// pose, and all are in metres.
    #[arg(long, value_name = "MESH", requires = "mesh", conflicts_with = "drop")]
    pub(super) body: Option<PathBuf>,
    /// Each mesh is worn over those before it, and comes back out if it is pushed through them.
    #[arg(long, requires = "mesh")]
    layered: bool,
    /// The scene to generate.
    #[arg(long, value_enum, default_value_t)]
    #[arg(conflicts_with_all = ["mesh", "body", "layered", "pin_top", "pins", "drop"])]
    pub(super) scene: SceneKind,
    /// Particles a side of the curtain or a scarf, or to the metre of the character's garments. The
    /// default suits the adapter: 708 for the curtain on a discrete GPU.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=4096))]
    // clap stops requiring a mesh once something conflicts with it, so its flags are named too.
    #[arg(conflicts_with_all = ["mesh", "body", "layered", "pin_top", "pins", "drop"])]
    pub(super) resolution: Option<u32>,
    /// How many frames of 1/60 s to simulate before writing the output, or to write to a sequence.
    #[arg(long, value_name = "N", default_value_t = 240)]
    pub(super) frames: u32,
    /// Simulate this many frames first, and count from there.
    #[arg(long, value_name = "N", default_value_t = 0, requires = "out")]
    pub(super) skip: u32,
    /// The pixels of a picture, 1280x960 by default, or of an animation, 640x480 by default.
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(super) size: Option<[u32; 2]>,
    /// Where the normals are computed.
    #[arg(long, value_enum, default_value_t)]
    pub(super) normals: NormalsOn,
    /// What the cloth is made of.
    #[arg(long, value_enum, default_value_t)]
    fabric: Preset,
    /// The speed of the wind in m/s. By default it suits the scene.
    #[arg(long, value_name = "SPEED")]
    pub(super) wind: Option<f32>,
    /// Hang each mesh by the vertices in this percentage of its height, from the top.
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, requires = "mesh")]
    pin_top: f32,
    /// Hang the meshes by these vertices instead, counted from 0 and on from one mesh to the next.
    #[arg(
        long,
        value_name = "I,J,...",
        value_delimiter = ',',
        requires = "mesh",
        conflicts_with = "pin_top"
    )]
    pins: Vec<u32>,
    /// Drop the meshes onto a sphere and a floor, instead of hanging them.
    #[arg(long, requires = "mesh", conflicts_with_all = ["pins", "pin_top"])]
    drop: bool,
    /// Keep the cloth from passing through itself. On a body it always is.
    #[arg(long)]
    self_collision: bool,
    /// How cloth meets itself, the sphere and the floor. Bodies and other meshes meet it as surfaces.
    #[arg(long, value_enum, default_value = "surfaces")]
    contact: ContactKind,
    /// Substeps in a frame, 20 by default. More of them cost more, and reach stiffer fabrics.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    substeps: Option<u32>,
    /// Take the camera this far round the scene, counter-clockwise from above.
    #[arg(long, value_name = "DEGREES", default_value_t = 0, allow_negative_numbers = true)]
    turn: i16,
    /// Write a picture (.png), an animation (.gif), the draped meshes (.obj, .ply, .stl, .glb), a
    /// point cache (.pc2) or a folder with an OBJ for each frame, and open no window.
    #[arg(long, value_name = "FILE|FOLDER/")]
    pub(super) out: Option<PathBuf>,
    /// Write a PLY or an STL as text instead of binary.
    #[arg(long, requires = "out")]
    pub(super) text: bool,
}

impl Default for Args {
    fn default() -> Self {
        Self::parse_from(["cloth"])
    }
}

impl Args {
    pub(super) fn hold(&self) -> Result<Hold> {
        let percent = self.pin_top;
        ensure!(
            (0.0..=100.0).contains(&percent),
            "--pin-top is {percent}, but must be from 0 to 100"
        );
        Ok(match (self.drop, self.pins.is_empty()) {
            (true, _) => Hold::Dropped,
            (false, true) => Hold::Top(percent / 100.0),
            (false, false) => Hold::Vertices(self.pins.clone()),
        })
    }

    pub(super) fn apply(&self, controls: &mut Controls) {
        controls.fabric = self.fabric;
        controls.normals = self.normals;
        controls.self_collision |= self.self_collision;
        controls.wind = self.wind.unwrap_or(controls.wind);
    }

    /// Applies the flags that cannot change once the cloth is created.
    pub(super) fn configure(&self, mut subject: Subject) -> Subject {
        subject.layered |= self.layered;
        subject.orbit.yaw += f32::from(self.turn).to_radians();
        subject.options = ClothOptions::default().contact(match self.contact {
            ContactKind::Surfaces => Contact::Surfaces,
            ContactKind::Particles => Contact::Particles,
        });
        if let Some(substeps) = self.substeps {
            subject.options = subject.options.substep_rate(substeps * u32::from(FRAME_RATE));
        }
        subject
    }
}
