//! A cloth as a mesh to draw.

use crate::{Attribute, Cloth, Mesh};

/// The bytes from one vertex to the next in the cloth's own positions and normals.
const STRIDE: u64 = size_of::<[f32; 3]>() as u64;

impl Cloth {
    /// All the garments as the last step left them, for a [`MeshRenderer`](crate::MeshRenderer).
    /// Before the first step it is empty. Bodies and colliders are not part of it.
    ///
    /// To draw one garment, give [`Mesh::index_range`] its [range](crate::Garment::index_range). If
    /// your steps write their vertices into buffers of your own, give those to [`Mesh::new`] instead.
    pub fn mesh(&self) -> Mesh<'_> {
        let [positions, normals] =
            [self.positions(), self.normals()].map(|buffer| Attribute::new(buffer, 0, STRIDE));
        Mesh::new(self.positions().capacity() / 3, positions, normals, self.indices())
    }
}
