//! Lighting that shows the folds of cloth: soft shadows, ambient occlusion, a floor and a sheen.

mod maps;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use gpu_core::slot::{Sampler, Texture};
use gpu_core::{Arg, Batch, BoundPipeline, Buffer, Gpu, RenderPipeline, RenderState};
use gpu_core::{RenderTarget, Result, Shader, wgpu};

use super::orbit::Orbit;
use super::shading::{BACKGROUND, Geometry, MeshDraw};
use maps::{DEPTH_RANGE, DepthMap};

/// The directions to the key and rim lights, for a camera on the +z side. They turn with the
/// camera. The key light comes from the side, so that hanging folds cast shadows.
const KEY: Vec3 = Vec3::new(-0.7, 0.6, 0.387);
const RIM: Vec3 = Vec3::new(0.85, 0.35, -0.394);
/// The radius of the floor's pool of light, in radii of the stage.
const FLOOR_RADIUS: f32 = 2.6;
/// The samples of each depth map for a pixel, in a draft and otherwise.
const DRAFT_TAPS: u32 = 4;
const TAPS: u32 = 16;

/// The colours of a surface, sRGB-encoded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dye {
    pub(crate) front: Vec3,
    pub(crate) back: Vec3,
    /// The colour of two stripes along the hem.
    pub(crate) trim: Option<Vec3>,
}

/// How a surface shines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finish {
    /// The strength of the highlight.
    pub(crate) gloss: f32,
    /// The highlight's spread along the warp threads and across them.
    pub(crate) roughness: [f32; 2],
    /// The strength of the glow at grazing angles.
    pub(crate) sheen: f32,
}

/// A mesh and its material. Positions and normals are tightly packed.
#[derive(Clone, Debug)]
pub(crate) struct LitMesh<'a> {
    pub(crate) geometry: Geometry<'a>,
    /// For each vertex of a fabric, the metres along its warp from the hem.
    pub(crate) warp: Option<&'a Buffer<f32>>,
    pub(crate) dye: Dye,
    pub(crate) finish: Finish,
}

/// The sphere in which things cast shadows, and the floor under it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stage {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
    pub(crate) floor: f32,
    /// How far the floor has slid along −z, under someone who walks on the spot.
    pub(crate) travel: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub(crate) orbit: Orbit,
    pub(crate) aspect: f32,
    /// Takes fewer samples of the shadows, which makes them grainy.
    pub(crate) is_draft: bool,
}

#[derive(Debug)]
pub(crate) struct Studio {
    surface: RenderPipeline,
    floor: RenderPipeline,
    key_map: DepthMap,
    front_map: DepthMap,
    shadow_sampler: wgpu::Sampler,
}

impl Studio {
    pub(crate) fn new(gpu: &Gpu, target: RenderTarget) -> Result<Self> {
        let map = Texture::new(wgpu::TextureSampleType::Depth);
        let lit = |label, wgsl| {
            Shader::new(label, wgsl)
                .source("light", include_str!("light.wgsl"))
                .constant("LINEAR_TARGET", target.color.is_srgb())
                .constant("DEPTH_RANGE", DEPTH_RANGE)
                .slot("key_map", map)
                .slot("front_map", map)
                .slot("shadow_sampler", Sampler::new(wgpu::SamplerBindingType::Comparison))
                .param::<Mat4>("to_clip")
                .param::<Mat4>("to_key_map")
                .param::<Mat4>("to_front_map")
                .param::<u32>("taps")
        };
        let surface = lit("lit surface", include_str!("surface.wgsl"))
            .param::<Mat4>("transform")
            .param::<Vec3>("eye")
            .param::<Vec3>("to_key")
            .param::<Vec3>("to_rim")
            .param::<Vec3>("front")
            .param::<Vec3>("back")
            .param::<Vec4>("trim")
            .param::<Vec2>("roughness")
            .param::<f32>("gloss")
            .param::<f32>("sheen");
        let [position, normal, warp] =
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32]
                .map(|attribute| [wgpu::VertexAttribute { offset: 0, ..attribute }]);
        let meshes = RenderState::new(target)
            .vertex_buffer(packed_layout(&position))
            .vertex_buffer(packed_layout(&normal))
            .vertex_buffer(packed_layout(&warp));
        let floor = lit("floor", include_str!("floor.wgsl"))
            .param::<Vec3>("centre")
            .param::<f32>("radius")
            .param::<Vec3>("background")
            .param::<f32>("travel");
        let square = RenderState::new(target).primitive(wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            cull_mode: Some(wgpu::Face::Back),
            ..Default::default()
        });
        let shadow_sampler = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        };
        Ok(Self {
            surface: RenderPipeline::new(gpu, &surface, &meshes)?,
            floor: RenderPipeline::new(gpu, &floor, &square)?,
            key_map: DepthMap::new(gpu)?,
            front_map: DepthMap::new(gpu)?,
            shadow_sampler: gpu
                .create("shadow sampler", |device| device.create_sampler(&shadow_sampler))?,
        })
    }

    /// Records the depth maps, and returns what to draw.
    pub(crate) fn prepare(
        &self,
        batch: &mut Batch<'_>,
        Viewpoint { orbit, aspect, is_draft }: Viewpoint,
        stage: &Stage,
        lit_meshes: &[LitMesh<'_>],
    ) -> Result<StudioDraw> {
        let [to_key, to_rim] = [KEY, RIM].map(|light| Quat::from_rotation_y(orbit.yaw) * light);
        let shared: [Arg<'_>; 7] = [
            ("key_map", &self.key_map.view),
            ("front_map", &self.front_map.view),
            ("shadow_sampler", &self.shadow_sampler),
            ("to_clip", &(orbit.projection(aspect) * orbit.view())),
            ("to_key_map", &self.key_map.draw(batch, stage, to_key.normalize(), lit_meshes)?),
            (
                "to_front_map",
                &self.front_map.draw(batch, stage, orbit.rotation() * Vec3::Z, lit_meshes)?,
            ),
            ("taps", if is_draft { &DRAFT_TAPS } else { &TAPS }),
        ];
        let bind = |LitMesh { geometry, warp, dye, finish }: &LitMesh<'_>| {
            let own: [Arg<'_>; 10] = [
                ("transform", &geometry.transform),
                ("eye", &orbit.eye()),
                ("to_key", &to_key),
                ("to_rim", &to_rim),
                ("front", &dye.front),
                ("back", &dye.back),
                ("trim", &dye.trim.map_or(Vec4::ZERO, |trim| trim.extend(1.0))),
                ("roughness", &Vec2::from(finish.roughness)),
                ("gloss", &finish.gloss),
                ("sheen", &finish.sheen),
            ];
            let pipeline = self.surface.bind(batch, &[&shared[..], &own].concat())?;
            // A solid has no trim and a round highlight, so any numbers will do for its warp.
            let warp = warp.map_or(geometry.positions, Buffer::raw);
            Ok((MeshDraw::new(pipeline, geometry), warp.clone()))
        };
        let meshes = lit_meshes.iter().map(bind).collect::<Result<_>>()?;
        let own: [Arg<'_>; 4] = [
            ("centre", &stage.centre.with_y(stage.floor)),
            ("radius", &(FLOOR_RADIUS * stage.radius)),
            ("background", &Vec3::from(BACKGROUND)),
            ("travel", &stage.travel),
        ];
        Ok(StudioDraw { meshes, floor: self.floor.bind(batch, &[&shared[..], &own].concat())? })
    }
}

/// A vertex buffer that holds one attribute, packed.
fn packed_layout(attribute: &[wgpu::VertexAttribute; 1]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout {
        array_stride: attribute[0].format.size(),
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: attribute,
    }
}

/// A lit scene, ready for a render pass. It borrows nothing.
#[derive(Clone, Debug)]
pub(crate) struct StudioDraw {
    /// Each mesh's draw, and the vertex buffer of its warp distances.
    meshes: Vec<(MeshDraw, wgpu::Buffer)>,
    floor: BoundPipeline,
}

impl StudioDraw {
    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        for (mesh, warp) in &self.meshes {
            pass.set_vertex_buffer(2, warp.slice(..));
            mesh.draw(pass);
        }
        self.floor.set(pass);
        pass.draw(0..4, 0..1);
    }
}
