//! Primitives that are compressed with Draco.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::{Component, as_index};
use super::buffers::Buffers;
use super::json::{self, Attributes, Compressed};
use crate::error::{Result, bail, ensure};
use crate::mesh::{MAX_ELEMENTS, check_count};

pub(super) struct Decoded {
    mesh: draco_core::Mesh,
    /// The Draco id of each compressed attribute, by its glTF name.
    ids: Attributes,
}

impl Decoded {
    pub(super) fn new(compressed: &Compressed, buffers: &Buffers<'_>) -> Result<Self> {
        let limit = MAX_ELEMENTS as u64;
        let limits = DecodeLimits::default().with_max_points(limit).with_max_faces(limit);
        let mut input =
            DecoderBuffer::new(buffers.view(compressed.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        if let Err(error) = MeshDecoder::new().decode(&mut input, &mut mesh) {
            bail!(Invalid, "its Draco data cannot be decoded: {error}");
        }
        check_count(mesh.num_points(), "vertices")?;
        Ok(Self { mesh, ids: compressed.attributes.clone() })
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    /// An attribute, if it is among those compressed. `stored` says whether it is normalised.
    pub(super) fn attribute<const N: usize>(
        &self,
        name: &str,
        stored: &json::Accessor,
    ) -> Result<Option<Vec<[f64; N]>>> {
        let Some(&id) = self.ids.get(name) else { return Ok(None) };
        let attribute = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let Some(attribute) = attribute else { bail!(Invalid, "its Draco data has no {name}") };
        let width = usize::from(attribute.num_components());
        ensure!(
            width == N,
            Invalid,
            "its Draco data has {width} numbers for {name}, and needs {N}"
        );

        let component = Component::from_code(stored.component_type)?;
        let decode = |value: f32| {
            if stored.normalized { component.normalize(value.into()) } else { value.into() }
        };
        let values = attribute.read_f32s(self.vertex_count(), N);
        Ok(Some(values.as_chunks().0.iter().map(|element| element.map(decode)).collect()))
    }

    pub(super) fn triangles(&self) -> Result<Vec<[u32; 3]>> {
        let vertex = |index: u32| as_index(index.into(), self.vertex_count(), "vertices");
        let faces = self.mesh.faces().iter();
        faces.map(|[a, b, c]| Ok([vertex(a.0)?, vertex(b.0)?, vertex(c.0)?])).collect()
    }
}
