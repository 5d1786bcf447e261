//! Writing STL. Each facet gets the normal of its own plane.

use std::io::{self, Write};

use glam::Vec3;

use super::{FACET_BYTES, HEADER_BYTES};
use crate::error::Result;
use crate::mesh::{Mesh, check_count, corners_of};
use crate::text;

pub(crate) fn write_binary(mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
    // Many readers take a file that begins with "solid" for text.
    write!(out, "{:HEADER_BYTES$}", "binary STL")?;
    out.write_all(&check_count(mesh.triangles().len(), "triangles")?.to_le_bytes())?;
    for triangle @ [a, b, c] in mesh.triangles() {
        let mut facet = [0; FACET_BYTES];
        let numbers = [normal(triangle), a, b, c].into_iter().flat_map(|vector| vector.to_array());
        for (bytes, number) in facet.as_chunks_mut().0.iter_mut().zip(numbers) {
            *bytes = number.to_le_bytes();
        }
        out.write_all(&facet)?;
    }
    Ok(())
}

pub(crate) fn write_text(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    let mut triangles = mesh.triangles();
    for runs in mesh.runs().chunk_by(|(a, _), (b, _)| a.name() == b.name()) {
        // "facet normal" would end the name, since some files have no line breaks.
        let name = text::words(&text::on_one_line(runs[0].0.name()))
            .map(|word| if word.eq_ignore_ascii_case("facet") { "facet_" } else { word })
            .collect::<Vec<_>>()
            .join(" ");
        writeln!(out, "solid {name}")?;
        for triangle in triangles.by_ref().take(corners_of(runs).len() / 3) {
            let Vec3 { x, y, z } = normal(triangle);
            writeln!(out, "facet normal {x:e} {y:e} {z:e}\n  outer loop")?;
            for Vec3 { x, y, z } in triangle {
                writeln!(out, "    vertex {x:e} {y:e} {z:e}")?;
            }
            writeln!(out, "  endloop\nendfacet")?;
        }
        writeln!(out, "endsolid {name}")?;
    }
    Ok(())
}

fn normal(triangle: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    (b - a).cross(c - a).normalize_or_zero().as_vec3()
}
