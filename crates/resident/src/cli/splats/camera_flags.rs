//! The flags that place the camera where there is no cameras file.

use anyhow::{Result, ensure};
use glam::{DVec3, Vec3};
use splats::{Axes, Scene};

use super::values::{field_of_view, positive, vector};
use crate::scenes::orbit::Orbit;
use crate::scenes::splats::Lens;

#[derive(clap::Args)]
#[command(next_help_heading = "Camera, in the first file's axes and after any edits")]
pub(super) struct CameraFlags {
    /// Where the camera is. By default it stands back to frame the scene.
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true, conflicts_with = "cameras")]
    eye: Option<DVec3>,
    /// What it looks at. By default, the middle of the scene.
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true, conflicts_with = "cameras")]
    target: Option<DVec3>,
    /// Its vertical field of view. The default is 40.
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view, allow_hyphen_values = true, conflicts_with = "cameras")]
    fov: Option<f32>,
    /// Look along parallel rays, for a plan or an elevation. What lies behind --eye is cut away.
    #[arg(long, conflicts_with_all = ["cameras", "fov"])]
    orthographic: bool,
    /// How many of the scene's units an orthographic picture is high. By default it frames the scene.
    #[arg(long, value_name = "UNITS", value_parser = positive, requires = "orthographic")]
    height: Option<f32>,
}

/// The first scene's axes and origin, in which `--eye` and `--target` are given.
#[derive(Clone, Copy)]
pub(super) struct FileSpace {
    axes: Axes,
    origin: DVec3,
}

impl FileSpace {
    pub(super) fn of(scene: &Scene) -> Self {
        Self { axes: scene.axes(), origin: scene.origin() }
    }

    /// Converts a point from the file's coordinates to the y-up world.
    fn upright(self, point: DVec3) -> Vec3 {
        self.axes.to_y_up() * (point - self.origin).as_vec3()
    }
}

impl CameraFlags {
    /// The first of these flags that was given, for a usage error to name.
    pub(super) fn flag(&self) -> Option<&'static str> {
        let flags = [
            ("--eye", self.eye.is_some()),
            ("--target", self.target.is_some()),
            ("--fov", self.fov.is_some()),
            ("--orthographic", self.orthographic),
        ];
        flags.into_iter().find_map(|(flag, given)| given.then_some(flag))
    }

    /// Adjusts `framing`, the default view of the scene, as the flags ask.
    pub(super) fn apply(&self, framing: Orbit, space: FileSpace) -> Result<(Orbit, Lens)> {
        let radius = framing.distance * (Orbit::FOV / 2.0).sin();
        let fov = self.fov.map_or(Orbit::FOV, f32::to_radians);
        let target = self.target.map_or(framing.target, |target| space.upright(target));
        let mut orbit = Orbit { target, ..framing };
        if self.fov.is_some() {
            orbit.distance = radius / (fov / 2.0).sin();
        }
        if let Some(eye) = self.eye {
            let back = space.upright(eye) - target;
            ensure!(
                back.length().is_normal(),
                "--eye must lie apart from the point that it looks at"
            );
            // Seen from straight above, forward is at the top of the picture. Adding 0 turns -0 to 0.
            let yaw = f32::atan2(back.x + 0.0, back.z + 0.0);
            let pitch = f32::atan2(back.y, back.x.hypot(back.z));
            orbit = Orbit { target, distance: back.length(), yaw, pitch };
        }
        let lens = if self.orthographic {
            Lens::Orthographic { height: self.height.unwrap_or(2.0 * radius) / orbit.distance }
        } else {
            // The near plane scales with the distance to the target. Cap it, so that a far target
            // does not clip what is close to the eye.
            Lens::Perspective { fov, near: Lens::NEAR * (radius / orbit.distance).min(1.0) }
        };
        Ok((orbit, if self.flag().is_some() { lens } else { Lens::default() }))
    }
}
