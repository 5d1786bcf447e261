//! What a file holds.

use crate::mesh::Mesh;
use crate::rig::Rig;

/// The contents of a mesh file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// All its triangles. Those of a glTF file are in the stored pose, in world space.
    pub mesh: Mesh,
    /// How the mesh's vertices move, if it is a glTF file with a skin, morph targets or animations.
    pub rig: Option<Rig>,
    /// Problems in the file that did not stop it from being read, one line each, to show to the
    /// user.
    pub warnings: Vec<String>,
}
