//! Reading the vertices, faces and triangle strips of a PLY file. Other elements are ignored.

use glam::{DVec2, DVec3, Vec2};

use super::header::{Element, Encoding, Header};
use super::rows::{BinaryRows, Row, Rows, TextRows, exact_u32};
use crate::error::{Result, bail, ensure};
use crate::faces::{Corner, Faces};
use crate::mesh::{Mesh, PerCorner, check_count};
use crate::model::Model;
use crate::text;

/// In a list of strips, this index ends one and starts the next.
const RESTART: f64 = -1.0;

pub(crate) fn read(bytes: &[u8]) -> Result<Model> {
    // Some editors and shells save text as UTF-16, which puts a zero byte beside each letter of
    // "ply".
    let decoded = bytes.iter().take(4).any(|&byte| byte == 0).then(|| text::decode(bytes));
    let (header, body) = Header::parse(decoded.as_deref().map_or(bytes, str::as_bytes))?;
    match header.encoding {
        Some(Encoding::Text) => {
            let body = String::from_utf8_lossy(body);
            let lines = text::lines(&body)
                .map(|(line, text)| (header.line_count + line, text::without_comment(text)))
                .filter(|(_, text)| text::words(text).next().is_some_and(|word| word != "comment"));
            read_rows(&header, &mut TextRows { lines })
        }
        Some(order) => {
            let big_endian = order == Encoding::BigEndian;
            read_rows(&header, &mut BinaryRows { bytes: body, big_endian })
        }
        None => bail!(Invalid, "its header has no \"format\" line"),
    }
}

/// What an element's rows hold, with the indices of the properties that are read.
#[derive(Clone, Copy)]
enum Layout {
    Vertex { position: [usize; 3], uv: Option<[usize; 2]> },
    Face { indices: usize, uvs: Option<usize> },
    Strips { indices: usize },
    Other,
}

impl Layout {
    fn of(element: &Element) -> Result<Self> {
        let required = |names: &[&str], is_list| match element.find(names, is_list) {
            Some(property) => Ok(property),
            None => bail!(Foreign, "its {} element has no property {}", element.name, names[0]),
        };
        let indices = || required(&["vertex_indices", "vertex_index"], true);
        Ok(match element.name.as_str() {
            _ if element.count == 0 => Self::Other,
            "vertex" => {
                let [x, y, z] = ["x", "y", "z"].map(|name| required(&[name], false));
                let u = element.find(&["s", "u", "texture_u", "texture_s"], false);
                let v = element.find(&["t", "v", "texture_v", "texture_t"], false);
                Self::Vertex { position: [x?, y?, z?], uv: u.zip(v).map(Into::into) }
            }
            "face" => Self::Face { indices: indices()?, uvs: element.find(&["texcoord"], true) },
            "tristrips" => Self::Strips { indices: indices()? },
            _ => Self::Other,
        })
    }
}

fn read_rows(header: &Header, rows: &mut dyn Rows) -> Result<Model> {
    check_counts(header)?;
    let mut parser =
        Parser { mesh: Mesh::default(), vertex_uvs: Vec::new(), faces: Faces::new("face", 0) };
    let mut row = Row::default();
    for element in &header.elements {
        let layout = Layout::of(element)?;
        let count = if element.properties.is_empty() { 0 } else { element.count };
        for at in 0..count {
            let read = rows.read(element, &mut row).and_then(|()| parser.add(layout, at, &row));
            read.map_err(|error| error.context(format_args!("{} {at} of {count}", element.name)))?;
        }
    }
    let Parser { mut mesh, vertex_uvs, faces } = parser;
    if header.parts.is_sorted_by_key(|part| part.first_triangle) {
        header.parts.iter().for_each(|part| mesh.start_part(part.first_triangle, part));
    }
    let mut model = faces.finish(Model { mesh, ..Model::default() })?;
    if model.mesh.uvs.values.is_empty() && vertex_uvs.len() == model.mesh.positions.len() {
        model.mesh.uvs = PerCorner::new(vertex_uvs, &model.mesh.indices);
    }
    if rows.has_more() {
        model
            .warnings
            .push("ignored what follows the last row that its header declares".to_owned());
    }
    Ok(model)
}

/// Refuses point clouds and oversized meshes before their rows are read.
fn check_counts(header: &Header) -> Result<()> {
    let count = |name: &str| {
        let elements = header.elements.iter().filter(|element| element.name == name);
        elements.map(|element| element.count).fold(0, usize::saturating_add)
    };
    if count("face") == 0 && count("tristrips") == 0 {
        // Only splat files have these properties: the first is in plain ones, the second in
        // compressed ones.
        let has_splats = |element: &Element| element.find(&["rot_0", "packed_rotation"], false);
        let are_splats = header.elements.iter().find_map(has_splats).is_some();
        let what = if are_splats { "Gaussian splats" } else { "a point cloud" };
        bail!(Foreign, "it holds {what}, with {} vertices but no faces", count("vertex"));
    }
    check_count(count("vertex"), "vertices")?;
    check_count(count("face"), "triangles").map(drop)
}

/// What the rows read so far have defined.
struct Parser {
    /// The texture coordinates in here come from faces, and take precedence over `vertex_uvs`.
    mesh: Mesh,
    vertex_uvs: Vec<Vec2>,
    faces: Faces,
}

impl Parser {
    fn add(&mut self, layout: Layout, at: usize, row: &Row) -> Result<()> {
        let corner =
            |index, uv| Ok(Corner { position: exact_u32(index, "index of a vertex")?, uv });
        match layout {
            Layout::Vertex { position, uv } => {
                let position = DVec3::from(position.map(|axis| row.scalar(axis))).as_vec3();
                ensure!(position.is_finite(), Invalid, "its position is not finite");
                self.mesh.positions.push(position);
                self.vertex_uvs.extend(uv.map(|uv| finite_uv(uv.map(|axis| row.scalar(axis)))));
            }
            Layout::Face { indices, uvs } => {
                let indices = row.list(indices);
                let uvs = uvs.map(|uvs| row.list(uvs)).filter(|uvs| uvs.len() == 2 * indices.len());
                let values = &mut self.mesh.uvs.values;
                let first = check_count(values.len(), "texture coordinates")?;
                values.extend(uvs.unwrap_or_default().as_chunks().0.iter().copied().map(finite_uv));
                let end = check_count(values.len(), "texture coordinates")?;
                let mut uvs = first..end;
                self.faces.push(at, indices.iter().map(|&index| corner(index, uvs.next())))?;
            }
            Layout::Strips { indices } => {
                for strip in row.list(indices).split(|&index| index == RESTART) {
                    for (step, &[a, b, c]) in strip.array_windows().enumerate() {
                        let triangle = if step % 2 == 0 { [a, b, c] } else { [a, c, b] };
                        // Strips repeat a vertex to turn or to join, which gives degenerate
                        // triangles.
                        if a != b && b != c && c != a {
                            self.faces.push(at, triangle.into_iter().map(|i| corner(i, None)))?;
                        }
                    }
                }
            }
            Layout::Other => {}
        }
        Ok(())
    }
}

/// Replaces coordinates that are not finite with 0. Exporters write NaN for corners that were never
/// unwrapped.
fn finite_uv(uv: [f64; 2]) -> Vec2 {
    DVec2::from(uv).as_vec2().map(|value| if value.is_finite() { value } else { 0.0 })
}
