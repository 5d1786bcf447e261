//! A cloth that starts with one garment, and the measurements that the tests share.

use cloth::glam::{Affine3A, Vec2, Vec3};
use cloth::gpu_core::{Gpu, wgpu};
use cloth::{
    BodyId, BodyMesh, BodyOptions, Cloth, ClothOptions, Collider, Environment, Fabric, Garment,
    GarmentId, Pattern, PatternOptions, StepOptions,
};
pub(crate) use cloth_scenes::{FRAME, level as flat};
use cloth_scenes::{crossing_edges, tube};
use test_support::FutureExt;

pub(crate) const G: f32 = 9.81;
/// Does not stretch, does not resist bending, and loses nothing to the air.
pub(crate) const IDEAL: Fabric = Fabric::COTTON
    .stretch_compliance(0.0)
    .shear_compliance(0.0)
    .bending_stiffness(0.0)
    .damping(0.0)
    .drag(0.0);

pub(crate) struct Rig {
    pub(crate) gpu: Gpu,
    pub(crate) cloth: Cloth,
    pub(crate) id: GarmentId,
}

impl Rig {
    /// At WebGPU's default limits, with twenty substeps in a frame.
    pub(crate) fn new(pattern: &Pattern, transform: Affine3A, fabric: Fabric) -> Self {
        Self::with(&ClothOptions::default(), pattern, transform, fabric)
    }

    pub(crate) fn with(
        options: &ClothOptions,
        pattern: &Pattern,
        transform: Affine3A,
        fabric: Fabric,
    ) -> Self {
        let gpu = test_support::baseline_gpu();
        let mut cloth = Cloth::new(&gpu, options).unwrap();
        let id = cloth.add(pattern, transform).unwrap();
        cloth.garment_mut(id).unwrap().set_fabric(fabric).unwrap();
        Self { gpu, cloth, id }
    }

    pub(crate) fn garment(&mut self) -> &mut Garment {
        self.cloth.garment_mut(self.id).unwrap()
    }

    pub(crate) fn edit(&mut self, id: GarmentId) -> &mut Garment {
        self.cloth.garment_mut(id).unwrap()
    }

    /// Adds another garment of the first one's fabric.
    pub(crate) fn add(&mut self, pattern: &Pattern, transform: Affine3A) -> GarmentId {
        let (id, fabric) = (self.cloth.add(pattern, transform).unwrap(), self.garment().fabric());
        self.edit(id).set_fabric(fabric).unwrap();
        id
    }

    pub(crate) fn add_body(&mut self, mesh: &Mesh, transform: Affine3A) -> BodyId {
        self.cloth.add_body(&mesh.body(&BodyOptions::default()), transform).unwrap()
    }

    pub(crate) fn set_gravity(&mut self, gravity: Vec3) {
        self.cloth.set_environment(Environment::default().gravity(gravity)).unwrap();
    }

    pub(crate) fn step(&mut self, seconds: f32) -> u32 {
        self.step_with(seconds, &StepOptions::default())
    }

    pub(crate) fn step_with(&mut self, seconds: f32, options: &StepOptions<'_>) -> u32 {
        self.gpu.submit(|batch| self.cloth.step_with(batch, seconds, options)).unwrap()
    }

    /// Simulates a multiple of a tenth of a second, and returns the positions.
    pub(crate) fn run(&mut self, tenths: u32) -> Vec<Vec3> {
        for _ in 0..tenths {
            self.step(0.1);
            self.gpu.idle().block_on().unwrap();
        }
        self.positions()
    }

    /// The positions of all the garments.
    pub(crate) fn positions(&self) -> Vec<Vec3> {
        points(&self.cloth.positions().read(..).block_on().unwrap())
    }

    pub(crate) fn positions_of(&self, id: GarmentId) -> Vec<Vec3> {
        let range = self.cloth.garment(id).unwrap().vertex_range();
        self.positions()[range.start as usize..range.end as usize].to_vec()
    }

    pub(crate) fn mesh_of(&self, id: GarmentId) -> Mesh {
        let indices = self.cloth.garment(id).unwrap().pattern().indices().to_vec();
        Mesh { positions: self.positions_of(id), indices }
    }

    /// Records a step, and drops its encoder without submitting it.
    pub(crate) fn drop_a_step(&mut self, seconds: f32) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.cloth.step(&mut self.gpu.batch(&mut encoder), seconds).unwrap();
    }

    pub(crate) fn overflows(&self) -> u32 {
        self.cloth.overflows().read(..).block_on().unwrap()[0]
    }

    /// Whether the adapter is a software one, on which long runs are cut short.
    pub(crate) fn is_software() -> bool {
        test_support::baseline_gpu().info().device_type == wgpu::DeviceType::Cpu
    }
}

/// A triangle list, to make a pattern or a body from, or to count crossings with.
#[derive(Clone, Default)]
pub(crate) struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) indices: Vec<u32>,
}

impl Mesh {
    pub(crate) fn of(pattern: &Pattern) -> Self {
        Self { positions: pattern.positions().collect(), indices: pattern.indices().to_vec() }
    }

    /// Rings about the y axis, from the top down, each with its height and radius.
    pub(crate) fn tube(around: u32, rings: &[(f32, f32)]) -> Self {
        let (positions, indices) =
            tube(around, &rings.iter().copied().map(Vec2::from).collect::<Vec<_>>());
        Self { positions, indices }
    }

    /// A closed cylinder 0.8 m across, whose top is at a height of zero.
    pub(crate) fn drum() -> Self {
        Self::tube(8, &[(0.0, 0.0), (0.0, 0.4), (-0.3, 0.4), (-0.3, 0.0)])
    }

    pub(crate) fn moved(&self, transform: Affine3A) -> Self {
        let positions = self.positions.iter().map(|&point| transform.transform_point3(point));
        Self { positions: positions.collect(), indices: self.indices.clone() }
    }

    pub(crate) fn joined(mut self, other: &Self) -> Self {
        let first = u32::try_from(self.positions.len()).unwrap();
        self.positions.extend(&other.positions);
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self
    }

    /// With three vertices of its own for each triangle.
    pub(crate) fn unwelded(&self) -> Self {
        let positions = self.indices.iter().map(|&vertex| self.positions[vertex as usize]);
        Self { positions: positions.collect(), indices: (0..).take(self.indices.len()).collect() }
    }

    pub(crate) fn pattern(&self, options: &PatternOptions) -> Pattern {
        Pattern::mesh(&self.positions, &self.indices, options).unwrap()
    }

    pub(crate) fn body(&self, options: &BodyOptions) -> BodyMesh {
        BodyMesh::new(&self.positions, &self.indices, options).unwrap()
    }

    /// The number of edges of either mesh that pass through the other.
    pub(crate) fn crossings(&self, other: &Self) -> usize {
        let [one, other] = [self, other].map(|mesh| (&mesh.positions[..], &mesh.indices[..]));
        crossing_edges(one, other).len() + crossing_edges(other, one).len()
    }
}

pub(crate) fn floor() -> Collider {
    Collider::plane(Vec3::ZERO, Vec3::Y)
}

pub(crate) fn shift(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// A square sheet with no pins, `width` metres across.
pub(crate) fn swatch(side: u32, width: f32) -> Pattern {
    Pattern::sheet([side; 2], Vec2::splat(width), &PatternOptions::default()).unwrap()
}

pub(crate) fn points(floats: &[f32]) -> Vec<Vec3> {
    floats.chunks(3).map(Vec3::from_slice).collect()
}

pub(crate) fn pinned(pins: impl IntoIterator<Item = u32>) -> PatternOptions {
    PatternOptions::default().pins(pins)
}

/// A square sheet of one metre.
pub(crate) fn square(side: u32, options: &PatternOptions) -> Pattern {
    Pattern::sheet([side; 2], Vec2::ONE, options).unwrap()
}

/// The same rectangle as a mesh and as a sheet, which run different kernels.
pub(crate) fn mesh_and_sheet(
    particles: [u32; 2],
    size: Vec2,
    options: &PatternOptions,
) -> [Pattern; 2] {
    let sheet = Pattern::sheet(particles, size, options).unwrap();
    let positions: Vec<_> = sheet.positions().collect();
    [Pattern::mesh(&positions, sheet.indices(), options).unwrap(), sheet]
}

pub(crate) fn mean(points: &[Vec3]) -> Vec3 {
    (points.iter().map(|point| point.as_dvec3()).sum::<cloth::glam::DVec3>() / points.len() as f64)
        .as_vec3()
}

/// The greatest absolute value, or NaN if there is one.
pub(crate) fn max_abs(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap()
}

pub(crate) fn furthest_apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    max_abs(a.iter().zip(b).map(|(a, b)| a.distance(*b)))
}

/// The strain of each side of each triangle.
pub(crate) fn strains(pattern: &Pattern, positions: &[Vec3]) -> Vec<f32> {
    let rest: Vec<_> = pattern.positions().collect();
    let sides =
        pattern.indices().chunks(3).flat_map(|t| [[t[0], t[1]], [t[1], t[2]], [t[2], t[0]]]);
    let length =
        |points: &[Vec3], [a, b]: [u32; 2]| points[a as usize].distance(points[b as usize]);
    let sides = sides.filter(|&side| length(&rest, side) > 0.0);
    sides.map(|side| length(positions, side) / length(&rest, side) - 1.0).collect()
}

#[track_caller]
pub(crate) fn assert_near(value: f32, expected: f32, tolerance: f32) {
    println!("{value} against {expected}");
    assert!(
        (value - expected).abs() <= tolerance * expected.abs(),
        "{value} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub(crate) fn assert_below(value: f32, limit: f32) {
    println!("{value} below {limit}");
    assert!(value < limit, "{value} is not below {limit}");
}
