//! Saving a mesh: checking it and calling the chosen format's writer.

use std::io::{BufWriter, Write};
use std::path::Path;

use crate::error::Result;
use crate::mesh::Mesh;
use crate::{gltf, obj, ply, stl};

/// A format that a mesh can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Wavefront OBJ, which keeps all of a [`Mesh`].
    Obj,
    /// Little-endian PLY. Vertices on seams are copied, and names go in comments.
    Ply,
    /// PLY as text, with the same contents as [`Ply`](Self::Ply).
    PlyText,
    /// Binary STL, which keeps only the triangles.
    Stl,
    /// STL as text, with a solid for each object.
    StlText,
    /// Binary glTF 2, with a node for each object. Vertices on seams are copied.
    Glb,
}

impl Format {
    /// The format that a path's extension names, in upper or lower case. PLY and STL are binary.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "stl" => Some(Self::Stl),
            "glb" => Some(Self::Glb),
            _ => None,
        }
    }
}

impl Mesh {
    /// Writes the mesh, with positions that read back exactly. `out` needs no buffer of its own.
    ///
    /// # Errors
    ///
    /// If `out` fails. Or, with nothing written, if the mesh has no triangles, an index out of
    /// range, a value that is not finite or parts out of order, or is past a limit.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        self.check()?;
        buffered(out, |out| match format {
            Format::Obj => Ok(obj::write(self, out)?),
            Format::Ply => ply::write_binary(self, out),
            Format::PlyText => ply::write_text(self, out),
            Format::Stl => stl::write_binary(self, out),
            Format::StlText => Ok(stl::write_text(self, out)?),
            Format::Glb => gltf::write(self, out),
        })
    }
}

/// Writes several meshes as one OBJ file: for each an `o` with the name given, then all its
/// vertices in order, then its faces. A mesh's own objects become groups.
///
/// # Errors
///
/// As [`Mesh::write`].
pub fn write_obj_objects(objects: &[(&str, &Mesh)], out: impl Write) -> Result<()> {
    for (name, mesh) in objects {
        mesh.check().map_err(|error| error.context(name))?;
    }
    buffered(out, |out| Ok(obj::write_objects(objects, out)?))
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(out);
    write(&mut out)?;
    Ok(out.flush()?)
}
