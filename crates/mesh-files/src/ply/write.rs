//! Writing PLY, with normals and texture coordinates on the vertices, where most programs look.

use std::io::Write;

use super::names;
use crate::error::Result;
use crate::mesh::Mesh;
use crate::vertices::{Vertex, Vertices};

pub(crate) fn write_binary(mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
    let vertices = write_header(mesh, "binary_little_endian", out)?;
    for vertex in &vertices.list {
        numbers(vertex, &vertices).try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
    }
    for triangle in vertices.indices.as_chunks::<3>().0 {
        // The length of the list of indices.
        out.write_all(&[3])?;
        out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}

pub(crate) fn write_text(mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
    let vertices = write_header(mesh, "ascii", out)?;
    for vertex in &vertices.list {
        for (at, number) in numbers(vertex, &vertices).enumerate() {
            write!(out, "{}{number}", if at == 0 { "" } else { " " })?;
        }
        writeln!(out)?;
    }
    for [a, b, c] in vertices.indices.as_chunks().0 {
        writeln!(out, "3 {a} {b} {c}")?;
    }
    Ok(())
}

/// Writes the header, and returns the vertices that it declares, with seams split.
fn write_header(mesh: &Mesh, format: &str, out: &mut dyn Write) -> Result<Vertices> {
    let vertices = Vertices::new(mesh, 0..mesh.indices.len())?;
    writeln!(out, "ply\nformat {format} 1.0")?;
    for part in &mesh.parts {
        writeln!(out, "{}", names::comment(part))?;
    }
    writeln!(out, "element vertex {}", vertices.list.len())?;
    for name in columns(&vertices, ["x", "y", "z"], ["nx", "ny", "nz"], ["s", "t"]) {
        writeln!(out, "property float {name}")?;
    }
    writeln!(out, "element face {}", mesh.triangles().len())?;
    writeln!(out, "property list uchar int vertex_indices\nend_header")?;
    Ok(vertices)
}

fn numbers(vertex: &Vertex, vertices: &Vertices) -> impl Iterator<Item = f32> {
    columns(vertices, vertex.position.into(), vertex.normal.into(), vertex.uv.into())
}

/// The columns of a vertex row: the position, and the normal and texture coordinate if the mesh has
/// them.
fn columns<T>(
    vertices: &Vertices,
    position: [T; 3],
    normal: [T; 3],
    uv: [T; 2],
) -> impl Iterator<Item = T> {
    let normal = vertices.has_normals.then_some(normal).into_iter().flatten();
    position.into_iter().chain(normal).chain(vertices.has_uvs.then_some(uv).into_iter().flatten())
}
