//! Patterns and bodies from Bevy's meshes.

use bevy::mesh::{MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use cloth::mesh_normals::Topology;
use cloth::{BodyMesh, BodyOptions, Pattern, PatternOptions, Weld};

use super::Pins;
use super::placement::Placement;

/// The fraction of its height by which a mesh's top edge may be uneven and still be pinned whole. An
/// edge that was rotated upright is level only to a rounding error.
const LEVEL_TOLERANCE: f32 = 1e-5;

/// These errors are only logged, so any type with a message will do.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The parts of a garment that do not change from frame to frame.
pub(super) struct GarmentMesh {
    pub(super) pattern: Pattern,
    /// How many joints its skin names.
    pub(super) joints: usize,
    pub(super) topology: Topology,
    /// `topology` with equal positions welded, so that normals are smooth across seams.
    pub(super) welded: Topology,
    pub(super) layout: VertexLayout,
}

pub(super) struct ColliderMesh {
    pub(super) body: BodyMesh,
    /// How many joints its skin names.
    pub(super) joints: usize,
}

/// The stride and the attributes' offsets, in bytes, in the vertex buffer of the mesh that is drawn.
pub(super) struct VertexLayout {
    pub(super) stride: u64,
    pub(super) position: u64,
    pub(super) normal: u64,
    /// The UV and the tangent, if it has both.
    pub(super) tangent: Option<[u64; 2]>,
}

/// A mesh's triangles and skin, at the scale that it has in the world.
struct Surface<'a> {
    positions: Vec<Vec3>,
    topology: Topology,
    skin: Option<(&'a [[u16; 4]], &'a [[f32; 4]])>,
}

impl<'a> Surface<'a> {
    fn new(mesh: &'a Mesh, scale: Vec3) -> Result<Self> {
        let positions = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(
            |_| "its mesh has left the main world; give it `RenderAssetUsages::MAIN_WORLD`",
        )?;
        let positions = positions
            .and_then(VertexAttributeValues::as_float3)
            .ok_or("its mesh needs positions, without compression")?;
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err("its mesh must be a `TriangleList`".into());
        }
        let count = positions.len().try_into()?;
        let topology = match mesh.indices() {
            Some(indices) => {
                let indices = indices.iter().map(u32::try_from);
                Topology::new(count, &indices.collect::<std::result::Result<Vec<_>, _>>()?)?
            }
            None => Topology::unindexed(count)?,
        };
        let skin = match [Mesh::ATTRIBUTE_JOINT_INDEX, Mesh::ATTRIBUTE_JOINT_WEIGHT]
            .map(|attribute| mesh.attribute(attribute))
        {
            [
                Some(VertexAttributeValues::Uint16x4(joints)),
                Some(VertexAttributeValues::Float32x4(weights)),
            ] => Some((&joints[..], &weights[..])),
            [Some(_), Some(_)] => return Err("its mesh needs a skin without compression".into()),
            _ => None,
        };
        let positions = positions.iter().map(|&position| Vec3::from(position) * scale).collect();
        Ok(Self { positions, topology, skin })
    }

    fn joint_count(&self) -> usize {
        let (joints, weights) = self.skin.unwrap_or_default();
        let used = joints.as_flattened().iter().zip(weights.as_flattened());
        let used = used.filter(|(_, weight)| **weight > 0.0);
        used.map(|(&joint, _)| usize::from(joint) + 1).max().unwrap_or(0)
    }

    /// The indices, with the winding reversed if `scale` mirrors, so that triangles still face out.
    fn outward_indices(&self, scale: Vec3) -> Vec<u32> {
        let mut indices = self.topology.indices().to_vec();
        if scale.element_product() < 0.0 {
            indices.reverse();
        }
        indices
    }

    fn pinned(&self, pins: &Pins, placement: &Placement) -> Result<Vec<u32>> {
        let fraction = match *pins {
            Pins::None => return Ok(Vec::new()),
            Pins::Vertices(ref vertices) => return Ok(vertices.clone()),
            Pins::Top(fraction) if (0.0..=1.0).contains(&fraction) => fraction,
            Pins::Top(other) => {
                return Err(format!("`Pins::Top({other})` is not from 0 to 1").into());
            }
        };
        let heights = self.positions.iter().map(|&at| placement.rigid.transform_vector3(at).y);
        let (bottom, top) =
            (heights.clone().fold(f32::MAX, f32::min), heights.clone().fold(f32::MIN, f32::max));
        let lowest = top - (fraction + LEVEL_TOLERANCE) * (top - bottom);
        Ok(heights.zip(0..).filter(|&(height, _)| height >= lowest).map(|(_, at)| at).collect())
    }
}

/// A garment, and the mesh to draw it with.
pub(super) fn garment(
    mesh: &Mesh,
    pins: &Pins,
    placement: &Placement,
) -> Result<(GarmentMesh, Mesh)> {
    let surface = Surface::new(mesh, placement.scale)?;
    let weld = Weld::exact(&surface.positions)?;
    let mut options =
        PatternOptions::default().pins(surface.pinned(pins, placement)?).weld(weld.clone());
    if let Some((joints, weights)) = surface.skin {
        options = options.skin(joints, weights);
    }
    let indices = surface.outward_indices(placement.scale);
    let pattern = Pattern::mesh(&surface.positions, &indices, &options)?;
    let drawn = drawn_copy(mesh, surface.positions.len())?;
    let garment = GarmentMesh {
        pattern,
        joints: surface.joint_count(),
        welded: surface.topology.clone().welded(weld)?,
        topology: surface.topology,
        layout: VertexLayout::of(&drawn),
    };
    Ok((garment, drawn))
}

pub(super) fn collider(mesh: &Mesh, scale: Vec3) -> Result<ColliderMesh> {
    let surface = Surface::new(mesh, scale)?;
    let options = match surface.skin {
        Some((joints, weights)) => BodyOptions::default().skin(joints, weights),
        None => BodyOptions::default(),
    };
    let body = BodyMesh::new(&surface.positions, &surface.outward_indices(scale), &options)?;
    Ok(ColliderMesh { body, joints: surface.joint_count() })
}

/// The mesh with normals, and without the skin and morph targets that would move it a second time.
fn drawn_copy(mesh: &Mesh, vertices: usize) -> Result<Mesh> {
    let skin = [Mesh::ATTRIBUTE_JOINT_INDEX.id, Mesh::ATTRIBUTE_JOINT_WEIGHT.id];
    let plain = [
        Mesh::ATTRIBUTE_NORMAL,
        Mesh::ATTRIBUTE_TANGENT,
        Mesh::ATTRIBUTE_UV_0,
        Mesh::ATTRIBUTE_UV_1,
    ];
    let mut copy = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; vertices]);
    for (attribute, values) in mesh.attributes().filter(|each| !skin.contains(&each.0.id)) {
        if plain.iter().any(|plain| plain.id == attribute.id && plain.format != attribute.format) {
            return Err(format!("its mesh needs {} without compression", attribute.name).into());
        }
        if values.len() != vertices {
            let (name, count) = (attribute.name, values.len());
            return Err(format!("its mesh has {vertices} positions, but {count} of {name}").into());
        }
        copy.try_insert_attribute(*attribute, values.clone())?;
    }
    Ok(mesh.indices().into_iter().cloned().fold(copy, Mesh::with_inserted_indices))
}

impl VertexLayout {
    /// Bevy packs a vertex's attributes in the order of their ids.
    fn of(mesh: &Mesh) -> Self {
        let offset = |wanted: MeshVertexAttribute| {
            let before = mesh.attributes().filter(|each| each.0.id < wanted.id);
            before.map(|each| each.0.format.size()).sum()
        };
        let mapped = [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_TANGENT];
        let has_tangents = mapped.iter().all(|attribute| mesh.contains_attribute(attribute.id));
        Self {
            stride: mesh.get_vertex_size(),
            position: offset(Mesh::ATTRIBUTE_POSITION),
            normal: offset(Mesh::ATTRIBUTE_NORMAL),
            tangent: has_tangents.then(|| mapped.map(offset)),
        }
    }
}
