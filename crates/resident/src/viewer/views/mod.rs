//! The three views. Each puts controls around one of the program's scenes.

mod cloth;
mod normals;
mod splat_budget;
mod splats;

use ::splats::RenderOptions;
use anyhow::Result;
use glam::Vec3;
use gpu_core::{Batch, Gpu, RenderTarget, wgpu};

use super::loading::Loaded;
use super::panel::Panel;
use crate::scenes::cloth::{Hold, Subject};
use crate::scenes::orbit::Orbit;
use crate::scenes::splats::Style;

pub(crate) use self::{cloth::ClothView, normals::NormalsView, splats::SplatsView};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tab {
    Cloth,
    Normals,
    Splats,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// In pixels, never zero.
    pub(crate) size: [u32; 2],
    /// Since the last frame.
    pub(crate) seconds: f32,
}

impl Frame {
    fn aspect(self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

/// From the eye through the pointer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
}

impl Ray {
    fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

pub(crate) trait View: wgpu::WasmNotSendSync {
    fn tab(&self) -> Tab;

    fn orbit(&mut self) -> &mut Orbit;

    /// Lays out the controls and applies what the user changed. On failure the scene is as it was.
    fn controls(&mut self, panel: &mut Panel<'_>, gpu: &Gpu, target: RenderTarget) -> Result<()>;

    fn readings(&self, panel: &mut Panel<'_>);

    /// A sentence on what else the user can do here.
    fn hint(&self) -> &'static str;

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()>;

    /// Draws what [`prepare`](Self::prepare) has just recorded.
    fn draw(&self, pass: &mut wgpu::RenderPass<'_>);

    /// Whether it wants the next frame even if the user does nothing.
    fn is_moving(&self) -> bool {
        false
    }

    /// A drag begins along this ray.
    fn grab(&mut self, _: Ray) {}

    /// The drag goes on, or there is none. Returns whether it moves something other than the camera.
    fn drag(&mut self, _: Option<Ray>) -> bool {
        false
    }
}

/// The view that a tab shows until a file is dropped.
pub(super) fn generated(gpu: &Gpu, target: RenderTarget, tab: Tab) -> Result<Box<dyn View>> {
    Ok(match tab {
        Tab::Cloth => Box::new(ClothView::curtain(gpu, target, None, Default::default())?),
        Tab::Normals => Box::new(NormalsView::new(gpu, target, None, Default::default())?),
        Tab::Splats => {
            Box::new(SplatsView::new(gpu, target, None, Default::default(), Default::default())?)
        }
    })
}

/// The view of a file that was dropped on `tab`.
pub(super) fn of_file(
    gpu: &Gpu,
    target: RenderTarget,
    tab: Tab,
    file: Loaded,
) -> Result<Box<dyn View>> {
    Ok(match file {
        Loaded::Mesh(mesh) if tab == Tab::Cloth => {
            let subject = Subject::meshes(&[("the mesh", &mesh)], &Hold::Top(0.05))?;
            Box::new(ClothView::new(gpu, target, &subject, None)?)
        }
        Loaded::Mesh(mesh) => {
            Box::new(NormalsView::new(gpu, target, Some(mesh), Default::default())?)
        }
        Loaded::Splats(model) => {
            let options = RenderOptions::default().sort_by(model.scene.sort_by());
            let style = Style { options, ..Default::default() };
            Box::new(SplatsView::new(gpu, target, Some([model].into()), style, Default::default())?)
        }
    })
}
