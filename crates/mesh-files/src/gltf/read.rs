//! Reading the triangles of a glTF scene as one mesh in its stored pose.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::animation;
use super::document::Document;
use super::geometry::Geometry;
use super::json::{self, Attributes, Compressed, Primitive, Root};
use super::scene::{Instance, Scene};
use super::skin::{Posed, RigBuilder};
use crate::error::{Result, ensure};
use crate::mesh::{Mesh, Part, check_count};
use crate::model::Model;

/// The most bytes that a file's buffers may hold together: 8 GiB.
const MAX_BUFFER_BYTES: u64 = 8 << 30;

const SPLATS: &str = "KHR_gaussian_splatting";

/// The required extensions that this reader accepts. Splats are point primitives, which are
/// skipped. [`Geometry`] refuses Draco if the feature is off.
const HANDLED_EXTENSIONS: [&str; 4] =
    [json::DRACO, animation::POINTER, SPLATS, "KHR_gaussian_splatting_compression_spz_2"];

/// A triangle primitive of one instance of a mesh.
struct InstancedPrimitive<'a> {
    primitive: &'a Primitive,
    vertex_count: usize,
    source: VertexSource<'a>,
}

/// Everything that determines a primitive's vertices. Primitives with equal sources share their
/// vertices, which are read once.
#[derive(Clone, PartialEq, Eq, Hash)]
struct VertexSource<'a> {
    instance: usize,
    /// The accessors of [`VertexSource::ATTRIBUTES`].
    accessors: [Option<usize>; 4],
    targets: &'a Option<Vec<Attributes>>,
    compressed: Option<Compressed>,
}

impl VertexSource<'_> {
    const ATTRIBUTES: [&'static str; 4] = ["POSITION", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"];
}

/// Where a primitive's vertices are in the mesh.
#[derive(Clone, Copy)]
struct AddedVertices {
    first_position: u32,
    first_uv: Option<u32>,
    mirrored: bool,
}

pub(crate) fn read(
    bytes: &[u8],
    fetch: &mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<Model> {
    let document = Document::parse(bytes)?;
    document.check_extensions(&HANDLED_EXTENSIONS)?;
    let (root, scene) = (&document.root, Scene::new(&document.root)?);
    let primitives = list_primitives(&document, &scene)?;
    let buffers = document.buffers(MAX_BUFFER_BYTES, fetch)?;

    let (mut mesh, mut rig) = (Mesh::default(), RigBuilder::new(&scene, &buffers));
    let (mut added, mut names) = (HashMap::new(), NameCache::default());
    for InstancedPrimitive { primitive, vertex_count, source } in primitives {
        let geometry =
            Geometry::new(primitive, vertex_count, source.compressed.as_ref(), &buffers)?;
        let instance = source.instance;
        let vertices = match added.get(&source) {
            Some(&vertices) => vertices,
            None => {
                check_count(mesh.positions.len() + geometry.vertex_count, "vertices")?;
                let posed = rig.add(instance, &geometry)?;
                *added.entry(source).or_insert(add_vertices(&mut mesh, &geometry, &posed)?)
            }
        };
        let triangles = geometry.triangles()?;
        if !triangles.is_empty() {
            mesh.start_part(mesh.indices.len() / 3, &names.part(root, &scene, instance, primitive));
        }
        add_triangles(&mut mesh, &triangles, vertices)?;
    }
    ensure!(!mesh.indices.is_empty(), Foreign, "its scene has no triangles");
    let mut warnings = Vec::new();
    Ok(Model { mesh, rig: rig.finish(&mut warnings), warnings })
}

/// Lists the scene's triangle primitives, and checks their declared totals against the limits
/// before any data is read, since instancing lets a small file claim any size.
fn list_primitives<'a>(
    document: &Document<'_>,
    scene: &Scene<'a>,
) -> Result<Vec<InstancedPrimitive<'a>>> {
    let (mut primitives, mut counted) = (Vec::new(), HashSet::new());
    let (mut vertices, mut triangles, mut has_splats) = (0_usize, 0_usize, false);
    for (instance, Instance { mesh, .. }) in scene.instances.iter().enumerate() {
        for primitive in &mesh.primitives {
            has_splats |= matches!(primitive.extension(SPLATS), Ok(Some(serde::de::IgnoredAny)));
            let Some(positions) = primitive.attribute("POSITION") else { continue };
            let corners = || document.count(primitive.indices.unwrap_or(positions));
            triangles = triangles.saturating_add(match primitive.mode.unwrap_or(json::TRIANGLES) {
                json::TRIANGLES => corners()? / 3,
                json::TRIANGLE_STRIP | json::TRIANGLE_FAN => corners()?.saturating_sub(2),
                _ => continue,
            });
            let source = VertexSource {
                instance,
                accessors: VertexSource::ATTRIBUTES.map(|name| primitive.attribute(name)),
                targets: &primitive.targets,
                compressed: Compressed::of(primitive, positions, &document.root)?,
            };
            let vertex_count = document.count(positions)?;
            if counted.insert(source.clone()) {
                vertices = vertices.saturating_add(vertex_count);
            }
            primitives.push(InstancedPrimitive { primitive, vertex_count, source });
        }
    }
    check_count(vertices, "vertices")?;
    check_count(triangles, "triangles")?;
    ensure!(triangles > 0 || !has_splats, Foreign, "it holds Gaussian splats, and no triangles");
    ensure!(triangles > 0, Foreign, "its scene has no triangles");
    Ok(primitives)
}

fn add_vertices(mesh: &mut Mesh, geometry: &Geometry<'_>, posed: &Posed) -> Result<AddedVertices> {
    let first_position = check_count(mesh.positions.len(), "vertices")?;
    for position in posed.positions.iter().map(|position| position.as_vec3()) {
        ensure!(position.is_finite(), Invalid, "vertex {} is not finite", mesh.positions.len());
        mesh.positions.push(position);
    }
    let mut first_uv = None;
    if let Some(uvs) = geometry.attribute("TEXCOORD_0")? {
        first_uv = Some(check_count(mesh.uvs.values.len(), "texture coordinates")?);
        // glTF's v points down, and `Mesh`'s up.
        let v_up = uvs.into_iter().map(|[u, v]| DVec2::new(u, 1.0 - v).as_vec2());
        mesh.uvs.values.extend(v_up.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO }));
    }
    Ok(AddedVertices { first_position, first_uv, mirrored: posed.mirrored })
}

fn add_triangles(mesh: &mut Mesh, triangles: &[[u32; 3]], vertices: AddedVertices) -> Result<()> {
    check_count(mesh.indices.len() / 3 + triangles.len(), "triangles")?;
    if vertices.first_uv.is_some() {
        mesh.uvs.indices.resize(mesh.indices.len(), None);
    }
    for &[a, b, c] in triangles {
        for corner in if vertices.mirrored { [a, c, b] } else { [a, b, c] } {
            mesh.indices.push(vertices.first_position + corner);
            mesh.uvs.indices.extend(vertices.first_uv.map(|first| Some(first + corner)));
        }
    }
    Ok(())
}

/// Interns names, so that each is allocated once however many primitives have it.
#[derive(Default)]
struct NameCache<'a> {
    objects: HashMap<&'a str, Arc<str>>,
    materials: HashMap<usize, Arc<str>>,
}

impl<'a> NameCache<'a> {
    fn part(
        &mut self,
        root: &Root,
        scene: &Scene<'a>,
        instance: usize,
        primitive: &Primitive,
    ) -> Part {
        let instance = &scene.instances[instance];
        let of_node =
            instance.node.and_then(|node| node.name.as_str()).filter(|name| !name.is_empty());
        let object = of_node.or(instance.mesh.name.as_str()).unwrap_or_default();
        let material = primitive.material.map(|index| {
            // glTF materials may be unnamed, but other formats identify materials only by name.
            let name = || match root.materials[index]["name"].as_str() {
                None | Some("") => format!("material_{index}").into(),
                Some(name) => name.into(),
            };
            self.materials.entry(index).or_insert_with(name).clone()
        });
        Part {
            object: self.objects.entry(object).or_insert_with(|| object.into()).clone(),
            material: material.unwrap_or_default(),
            ..Part::default()
        }
    }
}
