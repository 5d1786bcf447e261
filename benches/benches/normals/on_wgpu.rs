//! The two rows that run on wgpu: the plain gather in WGSL, and mesh-normals.

use anyhow::Result;
use gpu_core::{Arg, Batch, Buffer, Gpu, Kernel, Shader, Split, wgpu};
use mesh_normals::{Attribute, Normals, NormalsOptions, Table, Topology, Weighting};
use pollster::block_on;
use resident_benches::wake;

use crate::RUNS;
use crate::meshes::Mesh;

const WARM_UP_RUNS: usize = 20;
/// A software adapter would take minutes over the full number.
const SOFTWARE_RUNS: usize = 10;

/// One mesh on the GPU, with a buffer for each row's normals.
pub(crate) struct Uploaded {
    positions: Buffer<f32>,
    indices: Buffer<u32>,
    starts: Buffer<u32>,
    triangles: Buffer<u32>,
    pub(crate) table: Table,
    pub(crate) gather_normals: Buffer<f32>,
    pub(crate) resident_normals: Buffer<f32>,
}

impl Uploaded {
    pub(crate) fn new(gpu: &Gpu, mesh: &Mesh, [starts, triangles]: &[Vec<u32>; 2]) -> Result<Self> {
        let floats = 3 * mesh.vertex_count();
        Ok(Self {
            positions: Buffer::from_slice(gpu, "positions", bytemuck::cast_slice(&mesh.positions))?,
            indices: Buffer::from_slice(gpu, "indices", &mesh.indices)?,
            starts: Buffer::from_slice(gpu, "starts", starts)?,
            triangles: Buffer::from_slice(gpu, "triangles", triangles)?,
            table: Table::new(gpu, &Topology::new(mesh.vertex_count(), &mesh.indices)?)?,
            gather_normals: Buffer::new(gpu, "normals", floats)?,
            resident_normals: Buffer::new(gpu, "normals", floats)?,
        })
    }
}

/// The milliseconds of each run on one mesh.
pub(crate) struct Times {
    pub(crate) gather: Vec<f64>,
    pub(crate) area: Vec<f64>,
    pub(crate) angle: Vec<f64>,
    pub(crate) uniform: Vec<f64>,
}

/// Times all meshes in one stretch, so that the GPU stays awake. Leaves area-weighted normals.
pub(crate) fn time(gpu: &Gpu, meshes: &[&Uploaded]) -> Result<Vec<Times>> {
    let shader = Shader::new("gather", include_str!("../../peers/gather.wgsl"))
        .read::<f32>("positions")
        .read::<u32>("indices")
        .read::<u32>("starts")
        .read::<u32>("triangles")
        .write::<f32>("normals");
    let kernel = Kernel::new(gpu, &shader.workgroup_size([256]))?;
    let gather = |batch: &mut Batch<'_>, mesh: &Uploaded| {
        let args: [Arg<'_>; 5] = [
            ("positions", &mesh.positions),
            ("indices", &mesh.indices),
            ("starts", &mesh.starts),
            ("triangles", &mesh.triangles),
            ("normals", &mesh.gather_normals),
        ];
        kernel.dispatch(batch, mesh.table.vertex_count(), &args)
    };
    let kernels = |weighting| Normals::new(gpu, &NormalsOptions::default().weighting(weighting));
    let (area, angle) = (kernels(Weighting::Area)?, kernels(Weighting::Angle)?);
    let uniform = kernels(Weighting::Uniform)?;
    let resident = |normals: &Normals, mesh: &Uploaded| {
        let [from, to] =
            [&mesh.positions, &mesh.resident_normals].map(|b| Attribute::new(b, 0, 12));
        gpu.submit(|batch| mesh.resident_normals.clear(batch, ..))?;
        time_runs(gpu, |batch| normals.compute(batch, &mesh.table, from, to))
    };

    if let Some(largest) = meshes.iter().max_by_key(|mesh| mesh.table.vertex_count()) {
        wake(gpu, |batch| gather(batch, largest))?;
    }
    let time = |&mesh: &&Uploaded| {
        Ok(Times {
            gather: time_runs(gpu, |batch| gather(batch, mesh))?,
            angle: resident(&angle, mesh)?,
            uniform: resident(&uniform, mesh)?,
            area: resident(&area, mesh)?,
        })
    };
    meshes.iter().map(time).collect()
}

fn time_runs(gpu: &Gpu, run: impl Fn(&mut Batch<'_>) -> gpu_core::Result<()>) -> Result<Vec<f64>> {
    let software = gpu.info().device_type == wgpu::DeviceType::Cpu;
    let (warm_up, runs) = if software { (1, SOFTWARE_RUNS) } else { (WARM_UP_RUNS, RUNS) };
    let pending = gpu.submit(|batch| {
        batch.time(Split::OuterStages, |batch| {
            (0..warm_up + runs).try_for_each(|_| batch.stage("run", &run))
        })
    })?;
    let timings = block_on(pending.wait())?;
    let runs = &timings.spans()[warm_up..];
    Ok(runs.iter().map(|run| run.duration.as_secs_f64() * 1e3).collect())
}
