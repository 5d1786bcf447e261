//! The vertices and triangles of one primitive, from its accessors or from compressed data.

use super::accessor::as_index;
use super::buffers::Buffers;
use super::json::{self, Compressed, Primitive};
use crate::error::{Result, ensure};
use crate::mesh::check_count;

pub(super) struct Geometry<'a> {
    pub(super) primitive: &'a Primitive,
    pub(super) vertex_count: usize,
    buffers: &'a Buffers<'a>,
    #[cfg(feature = "draco")]
    decoded: Option<super::draco::Decoded>,
}

impl<'a> Geometry<'a> {
    /// `vertex_count` is the declared count of the `POSITION` accessor, which the caller has
    /// checked against the limit. Draco data overrides it with its own.
    pub(super) fn new(
        primitive: &'a Primitive,
        vertex_count: usize,
        compressed: Option<&Compressed>,
        buffers: &'a Buffers<'a>,
    ) -> Result<Self> {
        #[cfg(feature = "draco")]
        {
            let decode = |compressed| super::draco::Decoded::new(compressed, buffers);
            let decoded = compressed.map(decode).transpose()?;
            let vertex_count = decoded.as_ref().map_or(vertex_count, |mesh| mesh.vertex_count());
            Ok(Self { primitive, vertex_count, buffers, decoded })
        }
        #[cfg(not(feature = "draco"))]
        {
            let message = "needs the mesh-files crate's `draco` feature";
            ensure!(compressed.is_none(), Unsupported, "{} {message}", json::DRACO);
            Ok(Self { primitive, vertex_count, buffers })
        }
    }

    /// An attribute's `N` components for each vertex, if the primitive has it.
    pub(super) fn attribute<const N: usize>(&self, name: &str) -> Result<Option<Vec<[f64; N]>>> {
        let Some(accessor) = self.primitive.attribute(name) else { return Ok(None) };
        #[cfg(feature = "draco")]
        if let Some(decoded) = &self.decoded {
            let stored = json::item(&self.buffers.root.accessors, "accessor", accessor)?;
            if let Some(values) = decoded.attribute(name, stored)? {
                return Ok(Some(values));
            }
        }
        self.per_vertex(accessor).map(Some).map_err(|error| error.context(name))
    }

    /// The elements of an accessor that must have one for each vertex.
    pub(super) fn per_vertex<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>> {
        let accessor = self.buffers.accessor_or_zeros(index, N..=N)?;
        let (count, vertices) = (accessor.count(), self.vertex_count);
        ensure!(
            count == vertices,
            Invalid,
            "accessor {index} has {count} elements, for {vertices} vertices"
        );
        Ok(accessor.iter().collect())
    }

    /// The triangles, whose corners count from the primitive's first vertex.
    pub(super) fn triangles(&self) -> Result<Vec<[u32; 3]>> {
        #[cfg(feature = "draco")]
        if let Some(decoded) = &self.decoded {
            return decoded.triangles();
        }
        let corners: Vec<u32> = match self.primitive.indices {
            Some(indices) => {
                let indices = self.buffers.accessor_or_zeros(indices, 1..=1)?;
                let vertex = |[index]: [f64; 1]| as_index(index, self.vertex_count, "vertices");
                indices.iter().map(vertex).collect::<Result<_>>()?
            }
            None => (0..check_count(self.vertex_count, "vertices")?).collect(),
        };
        let windows = corners.array_windows();
        Ok(match self.primitive.mode {
            Some(json::TRIANGLE_STRIP) => windows
                .enumerate()
                .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
            Some(json::TRIANGLE_FAN) => windows.map(|&[_, b, c]| [b, c, corners[0]]).collect(),
            _ => {
                let (triangles, rest) = corners.as_chunks();
                ensure!(
                    rest.is_empty(),
                    Invalid,
                    "{} corners are not whole triangles",
                    corners.len()
                );
                triangles.to_vec()
            }
        })
    }
}
