//! The demo in a window. eframe owns the device, the encoder and the render pass here.

mod app;
mod controls;
mod job;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail};
use eframe::egui;
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use gpu_core::{Gpu, RenderTarget, wgpu};

use super::views::View;
use app::App;

const DEPTH_BITS: u8 = 32;
const SAMPLES: u16 = 4;

/// Builds the view that the demo starts on.
pub(crate) type FirstView<'a> = &'a dyn Fn(&Gpu, RenderTarget) -> Result<Box<dyn View>>;

/// Runs the demo until its window closes. The outer error says why no window opened, and the inner
/// one why an open window failed.
///
/// `adapter` and `baseline` mean what they do in [`gpu_core::GpuOptions`].
pub(crate) fn open(
    adapter: Option<&str>,
    baseline: bool,
    first: FirstView<'_>,
) -> Result<Result<()>> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux")
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        bail!("there is no display");
    }
    let mut options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1280.0, 800.0]),
        depth_buffer: DEPTH_BITS,
        multisampling: SAMPLES,
        ..Default::default()
    };
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(setup(adapter, baseline));

    let (mut opened, loss) = (false, Arc::<OnceLock<String>>::default());
    let create: eframe::AppCreator<'_> = Box::new(|context| {
        opened = true;
        Ok(Box::new(App::new(context, first, loss.clone())?))
    });
    // winit panics where one of the system's libraries is missing.
    let result =
        match catch_unwind(AssertUnwindSafe(|| eframe::run_native("Resident", options, create))) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(eframe::Error::AppCreation(error))) => Err(anyhow!("{error:#}")),
            Ok(Err(error)) => Err(anyhow!("{error}")),
            Err(_) => Err(anyhow!("the window's code panicked")),
        };
    if let Some(reason) = loss.get() {
        return Ok(Err(anyhow!("the GPU device was lost ({reason}); start the program again")));
    }
    if opened { Ok(result) } else { result.map(Ok) }
}

fn setup(adapter: Option<&str>, baseline: bool) -> WgpuSetupCreateNew {
    let mut setup = WgpuSetupCreateNew::without_display_handle();
    setup.instance_descriptor.backends =
        wgpu::Backends::from_env().unwrap_or(wgpu::Backends::PRIMARY);
    if !baseline {
        setup.device_descriptor = Arc::new(Gpu::device_descriptor);
    }
    if let Some(name) = adapter.map(str::to_lowercase) {
        setup.native_adapter_selector = Some(Arc::new(move |adapters, surface| {
            let named = adapters
                .iter()
                .filter(|adapter| adapter.get_info().name.to_lowercase().contains(&name));
            let mut usable =
                named.filter(|adapter| surface.is_none_or(|s| adapter.is_surface_supported(s)));
            usable
                .next()
                .cloned()
                .ok_or_else(|| format!("no adapter named `{name}` can draw to this display"))
        }));
    }
    setup
}
