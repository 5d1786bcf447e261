//! The three views. Each puts controls around one of the program's scenes.

mod cloth;
mod crop;
mod drag;
mod normals;
mod splat_budget;
mod splat_detail;
mod splats;

use anyhow::Result;
use glam::Vec2;
use gpu_core::{Batch, Gpu, RenderTarget, wgpu};

use super::camera::{Camera, Ray};
use super::files::{Contents, Export, Role};
use super::panel::Panel;
use crate::scenes::cloth::SceneKind;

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
    /// Whether it should be quick rather than good.
    pub(crate) is_draft: bool,
}

impl Frame {
    fn aspect(self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

/// One or more files that the user has opened, decoded.
pub(crate) struct File {
    pub(super) name: String,
    pub(super) contents: Contents,
    pub(super) role: Role,
}

pub(crate) trait View: wgpu::WasmNotSendSync {
    fn tab(&self) -> Tab;

    fn camera(&mut self) -> &mut Camera;

    /// Lists the controls and readings, and applies the panel's input. On failure the scene is as it was.
    fn controls(&mut self, panel: &mut Panel) -> Result<()>;

    /// Shows `file` with the settings as they are. On failure the scene is as it was.
    fn open(&mut self, file: File) -> Result<()>;

    /// What the user has asked to save.
    fn take_export(&mut self) -> Option<Export> {
        None
    }

    /// What has gone wrong in the background since the last call.
    fn take_errors(&mut self) -> Vec<String> {
        Vec::new()
    }

    fn prepare(&mut self, batch: &mut Batch<'_>, frame: Frame) -> Result<()>;

    /// Draws what [`prepare`](Self::prepare) has just recorded.
    fn draw(&self, pass: &mut wgpu::RenderPass<'_>);

    /// Whether the picture changes even if the user does nothing.
    fn is_animated(&self) -> bool {
        false
    }

    /// Whether it needs more frames to finish a picture that stands still.
    fn is_settling(&self) -> bool {
        false
    }

    /// A press begins along this ray.
    fn grab(&mut self, _: Ray) {}

    /// Whether it is waiting to learn from the GPU what was pressed.
    fn is_picking(&self) -> bool {
        false
    }

    /// The pressed pointer has moved to this ray. Returns true if that drags something in the
    /// scene, and false to let it turn the camera.
    fn drag(&mut self, _: Ray) -> bool {
        false
    }

    fn release(&mut self) {}

    /// A double tap, in heights of the picture from its middle.
    fn focus(&mut self, _: Vec2) {}
}

/// A tab's view with the settings that suit `gpu`, of `file` or else of a generated scene.
pub(super) fn create(
    gpu: &Gpu,
    target: RenderTarget,
    tab: Tab,
    file: Option<File>,
) -> Result<Box<dyn View>> {
    let mut view: Box<dyn View> = match tab {
        Tab::Cloth => {
            // Contact takes a software adapter many seconds to compile.
            let kind = if gpu.info().device_type == wgpu::DeviceType::Cpu {
                SceneKind::Curtain
            } else {
                SceneKind::Character
            };
            let resolution = kind.usual_resolution(gpu);
            Box::new(ClothView::new(
                gpu,
                target,
                &kind.subject(gpu, resolution)?,
                Some((kind, resolution)),
            )?)
        }
        Tab::Normals => Box::new(NormalsView::new(gpu, target, None, Default::default())?),
        Tab::Splats => return Ok(Box::new(SplatsView::usual(gpu, target, file)?)),
    };
    file.map_or(Ok(()), |file| view.open(file))?;
    Ok(view)
}
