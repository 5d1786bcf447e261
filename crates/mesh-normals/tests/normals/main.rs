//! Tests of the public API, on real shaders.

mod buffers;
mod creases;
#[cfg(feature = "draw")]
mod drawing;
mod files;
mod shapes;
mod soups;
mod tangents;
mod welds;

use std::sync::LazyLock;

use glam::Vec3;
use gpu_core::{Buffer, Gpu};
use mesh_normals::{Attribute, Normals, NormalsOptions, Table, Topology, Weighting};
use mesh_normals::{Weld, vertex_normals};
use test_support::{FutureExt, baseline_gpu};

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

/// The normals of the CPU, then those of the GPU.
fn on_both(topology: &Topology, positions: &[Vec3], weighting: Weighting) -> [Vec<Vec3>; 2] {
    static KERNELS: LazyLock<[Normals; 3]> =
        LazyLock::new(|| WEIGHTINGS.map(|weighting| kernels(&baseline_gpu(), weighting)));
    let kernels = &KERNELS[WEIGHTINGS.iter().position(|&other| other == weighting).unwrap()];
    let cpu = vertex_normals(topology, positions, weighting).unwrap();
    [cpu, on_gpu(&baseline_gpu(), kernels, topology, positions)]
}

/// Asserts that the normals are unit vectors within `degrees` of those expected, or zero like them.
#[track_caller]
fn assert_within(normals: &[Vec3], expected: &[Vec3], degrees: f32) {
    assert_eq!(normals.len(), expected.len());
    for (vertex, (&normal, &expected)) in normals.iter().zip(expected).enumerate() {
        let near = normal.is_normalized() && normal.distance(expected) <= degrees.to_radians();
        let zero = normal == Vec3::ZERO && expected == Vec3::ZERO;
        assert!(near || zero, "vertex {vertex} has {normal}, not {expected}");
    }
}

/// A bumpy sheet in the xy plane, facing +z, with one unit between its vertices.
fn grid(columns: u32, rows: u32) -> (Vec<Vec3>, Topology) {
    let point = |vertex: u32| {
        let (x, y) = ((vertex % columns) as f32, (vertex / columns) as f32);
        Vec3::new(x, y, 0.4 * (0.9 * x).sin() * (0.7 * y).cos())
    };
    let cells = (0..columns * (rows - 1)).filter(|a| a % columns != columns - 1);
    let indices: Vec<_> =
        cells.flat_map(|a| [a, a + 1, a + columns, a + 1, a + columns + 1, a + columns]).collect();
    ((0..columns * rows).map(point).collect(), Topology::new(columns * rows, &indices).unwrap())
}

/// A cube of eight vertices around the origin, two triangles to a face.
fn cube() -> (Vec<Vec3>, Topology) {
    let corner =
        |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let indices = faces.map(|[a, b, c, d]: [u16; 4]| [a, b, c, a, c, d]);
    ((0..8).map(corner).collect(), Topology::new(8, indices.as_flattened()).unwrap())
}

/// The values of each corner in turn, as in a mesh without indices.
fn corners<T: Copy>(topology: &Topology, values: &[T]) -> Vec<T> {
    topology.indices().iter().map(|&vertex| values[vertex as usize]).collect()
}

/// `points` as a mesh without indices, welded where they are equal.
fn welded_soup(points: &[Vec3]) -> Topology {
    Topology::unindexed(count(points)).unwrap().welded(Weld::exact(points).unwrap()).unwrap()
}
