//! Writing OBJ, with numbers that read back exactly.

use std::collections::HashSet;
use std::io::{Result, Write};
use std::ops::Range;

use crate::mesh::{Mesh, Part, PerCorner, Run, corners_of};
use crate::text;

/// A number of positions, of texture coordinates and of normals.
type Counts = [usize; 3];

/// Writes the mesh with its vertices in their original order. After each `o` come the vertices that
/// the object's faces need and that are not yet written, and the last object takes all the rest.
pub(crate) fn write(mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
    let mut writer = Writer::new([mesh], out)?;
    let mut written = Counts::default();
    for runs in mesh.runs().chunk_by(|(a, _), (b, _)| a.object == b.object) {
        let corners = corners_of(runs);
        let is_last = corners.end == mesh.indices.len();
        let needed = if is_last { counts(mesh) } else { counts_used(mesh, corners) };
        let needed = std::array::from_fn(|kind| needed[kind].max(written[kind]));
        if runs[0].0.object != writer.names.object {
            writer.object(&runs[0].0.object)?;
        }
        writer.vertices(mesh, written, needed)?;
        writer.faces(mesh, runs, Counts::default())?;
        written = needed;
    }
    Ok(())
}

pub(crate) fn write_objects(objects: &[(&str, &Mesh)], out: &mut dyn Write) -> Result<()> {
    let mut writer = Writer::new(objects.iter().map(|(_, mesh)| *mesh), out)?;
    let mut earlier = Counts::default();
    for (name, mesh) in objects {
        let mut runs = mesh.runs();
        for (part, _) in runs.iter_mut().filter(|(part, _)| part.group.is_empty()) {
            part.group = part.object.clone();
        }
        writer.object(name)?;
        writer.vertices(mesh, Counts::default(), counts(mesh))?;
        writer.faces(mesh, &runs, earlier)?;
        earlier = std::array::from_fn(|kind| earlier[kind] + counts(mesh)[kind]);
    }
    Ok(())
}

fn counts(mesh: &Mesh) -> Counts {
    [mesh.positions.len(), mesh.uvs.values.len(), mesh.normals.values.len()]
}

/// How many positions, texture coordinates and normals must be written before the faces of
/// `corners` can refer to them.
fn counts_used(mesh: &Mesh, corners: Range<usize>) -> Counts {
    let count = |index: &dyn Fn(usize) -> Option<u32>| {
        corners.clone().filter_map(index).max().map_or(0, |highest| highest as usize + 1)
    };
    [
        count(&|corner| Some(mesh.indices[corner])),
        count(&|corner| mesh.uvs.index(corner)),
        count(&|corner| mesh.normals.index(corner)),
    ]
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The names that are in force.
    names: Part,
}

impl<'a> Writer<'a> {
    /// Starts the file with the material libraries of `meshes`, each once.
    fn new<'m>(meshes: impl IntoIterator<Item = &'m Mesh>, out: &'a mut dyn Write) -> Result<Self> {
        let (mut writer, mut seen) = (Self { out, names: Part::default() }, HashSet::new());
        for library in meshes.into_iter().flat_map(|mesh| &mesh.material_libraries) {
            if seen.insert(library) {
                writer.name("mtllib", library)?;
            }
        }
        Ok(writer)
    }

    fn name(&mut self, keyword: &str, name: &str) -> Result<()> {
        // A `#` on its own would start a comment, and a last backslash would join the next line.
        let line = format!("{keyword} {}", text::on_one_line(name)).replace(" # ", " #_");
        writeln!(self.out, "{}", line.trim_end_matches([' ', '\\']))
    }

    fn object(&mut self, name: &str) -> Result<()> {
        (self.names.object, self.names.group) = (name.into(), "".into());
        self.name("o", name)
    }

    fn vertices(&mut self, mesh: &Mesh, from: Counts, to: Counts) -> Result<()> {
        for position in &mesh.positions[from[0]..to[0]] {
            writeln!(self.out, "v {} {} {}", position.x, position.y, position.z)?;
        }
        for uv in &mesh.uvs.values[from[1]..to[1]] {
            writeln!(self.out, "vt {} {}", uv.x, uv.y)?;
        }
        for normal in &mesh.normals.values[from[2]..to[2]] {
            writeln!(self.out, "vn {} {} {}", normal.x, normal.y, normal.z)?;
        }
        Ok(())
    }

    /// Writes the faces of `runs`. Their indices are offset by `earlier`, the counts of the meshes
    /// already in the file.
    fn faces(&mut self, mesh: &Mesh, runs: &[Run], earlier: Counts) -> Result<()> {
        let file_index = |kind: usize, index: u32| earlier[kind] + index as usize + 1;
        for (part, corners) in runs {
            if part.group != self.names.group {
                self.name("g", &part.group)?;
            }
            if part.material != self.names.material {
                self.name("usemtl", &part.material)?;
            }
            (self.names.group, self.names.material) = (part.group.clone(), part.material.clone());
            for first in corners.clone().step_by(3) {
                let uvs = triangle_indices(&mesh.uvs, first);
                let normals = triangle_indices(&mesh.normals, first);
                write!(self.out, "f")?;
                for corner in 0..3 {
                    write!(self.out, " {}", file_index(0, mesh.indices[first + corner]))?;
                    let uv = uvs.map(|uvs| file_index(1, uvs[corner]));
                    match (uv, normals.map(|normals| file_index(2, normals[corner]))) {
                        (Some(uv), Some(normal)) => write!(self.out, "/{uv}/{normal}")?,
                        (Some(uv), None) => write!(self.out, "/{uv}")?,
                        (None, Some(normal)) => write!(self.out, "//{normal}")?,
                        (None, None) => {}
                    }
                }
                writeln!(self.out)?;
            }
        }
        Ok(())
    }
}

/// The indices of a triangle's three values, or `None` unless it has all three: OBJ does not allow
/// a face to have only some.
fn triangle_indices<T: Copy>(values: &PerCorner<T>, first: usize) -> Option<[u32; 3]> {
    Some([values.index(first)?, values.index(first + 1)?, values.index(first + 2)?])
}
