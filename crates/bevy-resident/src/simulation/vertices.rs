//! Writing positions, normals and tangents into the buffers that Bevy draws meshes from.

use bevy::prelude::*;
use bevy::render::mesh::allocator::{MeshAllocator, MeshAllocatorSettings};
use bevy::render::render_resource::BufferUsages;
use bevy::render::renderer::RenderDevice;
use cloth::mesh_normals::{Normals, NormalsOptions, Table, Tangents, TangentsOptions};
use cloth::{Attribute, GarmentId};
use gpu_core::{Batch, Gpu, Result};

use super::extract::GarmentFrame;
use super::mesh::GarmentMesh;

/// Bevy packs meshes into large buffers. A kernel must be able to bind each of those whole.
pub(super) fn make_meshes_writable(render_world: &mut World) {
    let Some(device) = render_world.get_resource::<RenderDevice>() else { return };
    let largest = device.limits().max_storage_buffer_binding_size;
    let mut settings = render_world.resource_mut::<MeshAllocatorSettings>();
    settings.extra_buffer_usages |= BufferUsages::STORAGE;
    settings.max_slab_size = settings.max_slab_size.min(largest);
    settings.large_threshold = settings.large_threshold.min(largest / 2);
}

pub(super) struct VertexWriter {
    normals: Normals,
    tangents: Tangents,
}

/// A garment's tables of neighbours: welded for its normals, and unwelded for its tangents.
pub(super) struct Tables {
    normals: Table,
    tangents: Option<Table>,
}

impl Tables {
    pub(super) fn new(gpu: &Gpu, mesh: &GarmentMesh) -> Result<Self> {
        let tangents = mesh.layout.tangent.map(|_| Table::new(gpu, &mesh.topology));
        Ok(Self { normals: Table::new(gpu, &mesh.welded)?, tangents: tangents.transpose()? })
    }
}

impl VertexWriter {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            normals: Normals::new(gpu, &NormalsOptions::default())?,
            // Bevy's normal maps follow glTF's convention.
            tangents: Tangents::new(gpu, &TangentsOptions::default().flip_v(true))?,
        })
    }

    /// Does nothing until Bevy has uploaded the garment's mesh.
    pub(super) fn write(
        &self,
        batch: &mut Batch<'_>,
        (cloth, id): (&mut cloth::Cloth, GarmentId),
        garment: &GarmentFrame,
        tables: &Tables,
        meshes: &MeshAllocator,
    ) -> Result<()> {
        let Some(slice) = meshes.mesh_vertex_slice(&garment.drawn) else { return Ok(()) };
        let layout = &garment.mesh.layout;
        let first = u64::from(slice.range.start) * layout.stride;
        let attribute = |offset| Attribute::wrap(slice.buffer, first + offset, layout.stride);
        let (positions, normals) = (attribute(layout.position), attribute(layout.normal));
        cloth.write_positions(batch, id, positions, garment.to_local)?;
        self.normals.compute(batch, &tables.normals, positions, normals)?;
        let Some((table, offsets)) = tables.tangents.as_ref().zip(layout.tangent) else {
            return Ok(());
        };
        let [uvs, tangents] = offsets.map(attribute);
        self.tangents.compute(batch, table, positions, normals, uvs, tangents)
    }
}
