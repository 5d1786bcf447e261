//! Particles and triangles from a triangle list.

use glam::Vec3;
use gpu_core::check_limit;
use mesh_normals::{Topology, Weld};

use super::levels::{self, Matrix};
use super::options::check_len;
use super::triangles::Triangles;
use super::{MAX_VERTICES, PatternData, PatternOptions, quantile};
use crate::particle::Particle;
use crate::settings::check_vector;
use crate::{Error, Result, word};

/// The most triangles at one particle. Preparing a particle takes time in the square of their
/// number.
const MAX_VALENCE: u32 = 1024;
/// The least area of a particle, as a fraction of the mean. Slivers would weigh nothing.
const MIN_AREA: f32 = 0.02;

/// A checked triangle list, with the vertices of each group of `weld` as one particle.
pub(super) struct Welded {
    pub(super) positions: Vec<Vec3>,
    /// The triangles whose corners are three different particles.
    pub(super) triangles: Vec<[u32; 3]>,
    indices: Vec<u32>,
    weld: Weld,
}

impl Welded {
    pub(super) fn new<P: Copy + Into<Vec3>, I: Copy + Into<u32>>(
        vertices: &[P],
        indices: &[I],
        weld: Option<&Weld>,
    ) -> Result<Self> {
        let (vertex_count, triangle_count) = (vertices.len() as u64, indices.len() as u64 / 3);
        check_limit("the number of vertices", vertex_count, "vertices of a pattern", MAX_VERTICES)?;
        let most = 2 * MAX_VERTICES;
        check_limit("the number of triangles", triangle_count, "triangles of a pattern", most)?;
        let vertices: Vec<Vec3> = vertices.iter().map(|&position| position.into()).collect();
        for (vertex, &position) in vertices.iter().enumerate() {
            check_vector(format_args!("the position of vertex {vertex}"), position)?;
        }
        let indices = Topology::new(word(vertices.len()), indices)?.indices().to_vec();
        let weld = weld.cloned().map_or_else(|| Weld::exact(&vertices), Ok)?;
        check_len("the weld's vertices", weld.groups().len(), vertices.len())?;
        let positions = weld.firsts().iter().map(|&vertex| vertices[vertex as usize]).collect();
        let triangles = (indices.as_chunks().0.iter())
            .map(|corners: &[u32; 3]| corners.map(|vertex| weld.groups()[vertex as usize]))
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();
        Ok(Self { positions, triangles, indices, weld })
    }

    /// Each particle's lumped area: a third of each triangle around it.
    fn areas(&self) -> Result<Vec<f32>> {
        let mut areas = vec![0.0; self.positions.len()];
        let mut valences = vec![0_u32; self.positions.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
            for &corner in corners {
                areas[corner as usize] += (b - a).cross(c - a).length() / 6.0;
                valences[corner as usize] += 1;
            }
        }
        for (&valence, vertex) in valences.iter().zip(self.weld.firsts()) {
            let what = format_args!("the number of triangles at vertex {vertex}");
            check_limit(what, valence, "triangles at one particle", MAX_VALENCE)?;
        }
        let used = valences.iter().filter(|&&valence| valence > 0).count();
        #[expect(clippy::cast_possible_truncation, reason = "a mean of `f32`s")]
        let mean = (areas.iter().copied().map(f64::from).sum::<f64>() / used.max(1) as f64) as f32;
        if !(1e-12..1e12).contains(&mean) {
            let problem =
                format_args!("its area is {mean} m² a particle, but must be from 1e-12 to 1e12");
            return Err(Error::invalid("a cloth's mesh", problem));
        }
        areas.iter_mut().for_each(|area| *area = area.max(MIN_AREA * mean));
        Ok(areas)
    }

    /// The tables that describe the surface, with particles of these areas.
    pub(super) fn data(&self, mesh: &Triangles<'_>, areas: &[f32]) -> PatternData {
        let particles = self.positions.iter().zip(areas);
        let real_sides = &mesh.sides[..3 * self.triangles.len()];
        let mut lengths: Vec<_> = real_sides.iter().map(|side| side.length).collect();
        let mut data = PatternData {
            particles: particles.map(|(&at, &area)| Particle::at_rest(at, area)).collect(),
            indices: self.indices.clone(),
            triangles: word(self.triangles.len()),
            sides: mesh.sides.clone(),
            spacing: quantile(&mut lengths, 0.5),
            longest_edge: quantile(&mut lengths, 1.0),
            ..PatternData::new()
        };
        data.tables.corners = data.heap.add_lists(&mesh.corners);
        if self.positions.len() < self.weld.groups().len() {
            data.tables.particle_of = data.heap.add(self.weld.groups());
            data.tables.vertex_of = data.heap.add(self.weld.firsts());
            data.weld = Some(self.weld.clone());
        }
        data
    }
}

pub(super) fn build(welded: &Welded, options: &PatternOptions) -> Result<PatternData> {
    let mut areas = welded.areas()?;
    let mesh = Triangles::new(&welded.positions, &welded.triangles);
    let (matrix, thin_height) = Matrix::of_mesh(&mesh);
    matrix.scale_outlier_masses(&mut areas);

    let mut data = PatternData { thin_height, ..welded.data(&mesh, &areas) };
    data.levels = levels::of_mesh(matrix, &mesh, areas, &mut data.heap);
    let is_loose = |particle| mesh.corners.of(particle).is_empty();
    data.add_pins(&mesh.paths(), is_loose, options)?;
    Ok(data)
}
