//! gpu-sort in a render system: it sorts a million keys in Bevy's own frame, and prints the least.

use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, RenderGraphSystems};
use bevy::render::{RenderApp, RenderStartup};
use bevy_resident::gpu_core::{Buffer, Readback};
use bevy_resident::{GpuPlugin, RenderGpu};
use gpu_sort::{Order, RadixSort};

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, GpuPlugin));
    app.world_mut().spawn(Camera3d::default());
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, set_up.after(RenderGpu::init))
        .add_systems(RenderGraph, sort.in_set(RenderGraphSystems::Begin));
    app.run()
}

#[derive(Resource)]
struct Sorting {
    sort: RadixSort,
    keys: Buffer<u32>,
    least: Option<Readback<Vec<u32>>>,
}

fn set_up(mut commands: Commands, gpu: Res<RenderGpu>) -> Result {
    let keys: Vec<_> = (1..=1_000_000_u32).map(|key| key.wrapping_mul(0x9e37_79b9)).collect();
    let keys = Buffer::from_slice(&gpu, "keys", &keys)?;
    commands.insert_resource(Sorting {
        sort: RadixSort::new(&gpu, &default())?,
        keys,
        least: None,
    });
    Ok(())
}

fn sort(gpu: Res<RenderGpu>, mut sorting: ResMut<Sorting>, mut context: RenderContext) -> Result {
    let Sorting { sort, keys, least } = &mut *sorting;
    match least {
        None => {
            let mut batch = gpu.batch(context.command_encoder());
            sort.sort_keys(&mut batch, keys, keys.capacity(), Order::ascending())?;
            *least = Some(keys.record_read(&mut batch, ..4)?);
        }
        // A read never waits. It arrives in a later frame.
        Some(read) => {
            if let Some(keys) = read.try_get()? {
                info_once!("the least keys are {keys:?}");
            }
        }
    }
    Ok(())
}
