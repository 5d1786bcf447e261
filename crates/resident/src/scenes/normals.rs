//! The normals scene: a shaded mesh, with its normals as orange lines.

use glam::{Mat4, Vec3};
use gpu_core::{Batch, BoundPipeline, Buffer, Gpu, RenderPipeline, RenderState, RenderTarget};
use gpu_core::{Result, Shader, wgpu};
use mesh_normals::{Attribute, Creases, Normals, NormalsOptions, Table, Topology, Weighting, Weld};

use crate::mesh::{Measure, Mesh};
use crate::scenes::orbit::Orbit;
use crate::scenes::shading::{Geometry, Material, MeshDraw, Shading};

const STRIDE: u64 = size_of::<Vec3>() as u64;

/// How a mesh gets its normals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Smoothing {
    pub(crate) weighting: Weighting,
    /// Vertices this near share a normal. With `None`, not even equal ones do.
    pub(crate) weld: Option<f32>,
    /// Edges sharper than this many degrees stay hard.
    pub(crate) crease: Option<f32>,
}

impl Default for Smoothing {
    fn default() -> Self {
        Self { weighting: Weighting::Area, weld: Some(0.0), crease: None }
    }
}

/// A mesh and its normals on the GPU.
#[derive(Debug)]
pub(crate) struct Surface {
    /// The mesh's topology, with vertices split at creases.
    pub(crate) topology: Topology,
    pub(crate) normals: Buffer<f32>,
    positions: Buffer<f32>,
}

impl Surface {
    /// Uploads `mesh` and **submits** the computing of its normals.
    pub(crate) fn new(gpu: &Gpu, mesh: &Mesh, smoothing: Smoothing) -> Result<Self> {
        let mut topology = Topology::new(mesh.vertex_count(), &mesh.indices)?;
        if let Some(distance) = smoothing.weld {
            topology = topology.welded(Weld::within(&mesh.positions, distance)?)?;
        }
        let mut points = mesh.positions.clone();
        if let Some(degrees) = smoothing.crease {
            let creases = Creases::new(&topology, &points, degrees.to_radians())?;
            (points, topology) = (creases.split(&points)?, creases.topology().clone());
        }
        let positions = Buffer::from_slice(gpu, "positions", bytemuck::cast_slice(&points))?;
        let normals = Buffer::new(gpu, "normals", positions.capacity())?;

        let table = Table::new(gpu, &topology)?;
        let kernels = Normals::new(gpu, &NormalsOptions::default().weighting(smoothing.weighting))?;
        let [from, to] = [&positions, &normals].map(|buffer| Attribute::new(buffer, 0, STRIDE));
        gpu.submit(|batch| kernels.compute(batch, &table, from, to))?;
        Ok(Self { topology, normals, positions })
    }
}

#[derive(Debug)]
pub(crate) struct NormalsScene {
    /// Whether the normals are drawn.
    pub(crate) show_lines: bool,
    /// Whether each triangle is lit by its own plane instead.
    pub(crate) facets: bool,
    surface: Surface,
    indices: Buffer<u32>,
    shading: Shading,
    lines: RenderPipeline,
    line_length: f32,
    framing: Orbit,
}

impl NormalsScene {
    /// Builds the scene for passes on `target`. **Submits** the computing of the normals.
    pub(crate) fn new(
        gpu: &Gpu,
        target: RenderTarget,
        mesh: &Mesh,
        smoothing: Smoothing,
    ) -> Result<Self> {
        let surface = Surface::new(gpu, mesh, smoothing)?;
        let (center, radius) = mesh.bounding_sphere();
        // About an edge long, so that a dense mesh does not vanish under its lines.
        #[expect(clippy::cast_possible_truncation, reason = "it is held to the radius below")]
        let edge = (2.0 * mesh.area() / mesh.triangles().len() as f64).sqrt() as f32;
        let line_length = edge.max(0.01 * radius).min(0.35 * radius);
        Ok(Self {
            show_lines: false,
            facets: false,
            indices: Buffer::from_slice(gpu, "indices", surface.topology.indices())?,
            surface,
            shading: Shading::new(gpu, target, [STRIDE; 2])?,
            lines: line_pipeline(gpu, target)?,
            line_length,
            framing: Orbit::framing(center, radius + line_length),
        })
    }

    /// A view of the whole mesh.
    pub(crate) fn framing(&self) -> Orbit {
        self.framing
    }

    pub(crate) fn prepare(
        &self,
        batch: &mut Batch<'_>,
        (orbit, aspect): (&Orbit, f32),
    ) -> Result<NormalsDraw> {
        let Surface { topology, positions, normals } = &self.surface;
        let geometry = Geometry::new(positions, normals, &self.indices);
        let material = Material { facets: self.facets, ..Material::CLAY };
        let lines = self.show_lines.then(|| {
            self.lines.bind(
                batch,
                &[
                    ("view", &orbit.view()),
                    ("projection", &orbit.projection(aspect)),
                    ("length", &self.line_length),
                ],
            )
        });
        Ok(NormalsDraw {
            lines: lines.transpose()?,
            mesh: self.shading.prepare(batch, (orbit, aspect), geometry, material)?,
            vertices: [positions.raw().clone(), normals.raw().clone()],
            vertex_count: topology.vertex_count(),
        })
    }
}

fn line_pipeline(gpu: &Gpu, target: RenderTarget) -> Result<RenderPipeline> {
    let shader = Shader::new("normal lines", include_str!("normals.wgsl"))
        .constant("LINEAR_TARGET", target.color.is_srgb())
        .param::<Mat4>("view")
        .param::<Mat4>("projection")
        .param::<f32>("length");
    let attributes =
        [wgpu::vertex_attr_array![0 => Float32x3], wgpu::vertex_attr_array![1 => Float32x3]];
    let layout = |buffer: usize| wgpu::VertexBufferLayout {
        array_stride: STRIDE,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &attributes[buffer],
    };
    let topology = wgpu::PrimitiveTopology::TriangleStrip;
    let state = RenderState::new(target)
        .primitive(wgpu::PrimitiveState { topology, ..Default::default() })
        .vertex_buffer(layout(0))
        .vertex_buffer(layout(1));
    RenderPipeline::new(gpu, &shader, &state)
}

/// The scene, ready for a render pass. It borrows nothing.
#[derive(Clone, Debug)]
pub(crate) struct NormalsDraw {
    mesh: MeshDraw,
    lines: Option<BoundPipeline>,
    vertices: [wgpu::Buffer; 2],
    vertex_count: u32,
}

impl NormalsDraw {
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.mesh.draw(pass);
        if let Some(lines) = &self.lines {
            lines.set(pass);
            pass.set_vertex_buffer(0, self.vertices[0].slice(..));
            pass.set_vertex_buffer(1, self.vertices[1].slice(..));
            pass.draw(0..4, 0..self.vertex_count);
        }
    }
}

/// The program's other tests run it as a process, whose shaders other platforms' compilers never get.
#[test]
fn the_programs_own_shaders_compile() {
    let gpu = test_support::baseline_gpu();
    for format in [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb] {
        let target = RenderTarget::new(format).depth(wgpu::TextureFormat::Depth32Float);
        line_pipeline(&gpu, target).unwrap();
        Shading::new(&gpu, target, [STRIDE; 2]).unwrap();
    }
}
