//! Tests of the public API, on real shaders.

mod soups;

use glam::Vec3;
use gpu_core::{Buffer, Gpu};
use mesh_normals::{Attribute, Normals, NormalsOptions, Table, Topology, Weighting};
use test_support::FutureExt;

const WEIGHTINGS: [Weighting; 3] = [Weighting::Area, Weighting::Angle, Weighting::Uniform];

fn kernels(gpu: &Gpu, weighting: Weighting) -> Normals {
    Normals::new(gpu, &NormalsOptions::default().weighting(weighting)).unwrap()
}

fn upload(gpu: &Gpu, positions: &[Vec3]) -> Buffer<f32> {
    Buffer::from_slice(gpu, "positions", bytemuck::cast_slice(positions)).unwrap()
}

/// Runs on packed buffers. The results start as NaN, so that one left unwritten shows.
fn on_gpu(gpu: &Gpu, normals: &Normals, topology: &Topology, positions: &[Vec3]) -> Vec<Vec3> {
    let table = Table::new(gpu, topology).unwrap();
    let (input, output) = (upload(gpu, positions), upload(gpu, &vec![Vec3::NAN; positions.len()]));
    let [from, to] = [&input, &output].map(|buffer| Attribute::new(buffer, 0, 12));
    gpu.submit(|batch| normals.compute(batch, &table, from, to)).unwrap();
    bytemuck::cast_slice(&output.read(..).block_on().unwrap()).to_vec()
}

fn count<T>(items: &[T]) -> u32 {
    items.len().try_into().unwrap()
}
