//! Reading the simulated scene back as meshes. Those that came from files keep their vertex order,
//! texture coordinates, names and units.

use std::collections::HashSet;

use anyhow::Result;
use glam::Vec3;
use mesh_files::PerCorner;
use mesh_normals::{Weighting, vertex_normals};

use super::Args;
use crate::mesh::Mesh;
use crate::scenes::cloth::{Scene, Subject};

/// The garments in order, and then any body.
pub(super) struct Shapes<'a> {
    pub(super) subject: &'a Subject,
    /// Whether the meshes came from files, instead of being generated.
    pub(super) has_files: bool,
    names: Vec<String>,
    meshes: Vec<Mesh>,
}

impl<'a> Shapes<'a> {
    /// `meshes` are those of the files in `args`. With none, `subject` is generated.
    pub(super) fn new(subject: &'a Subject, mut meshes: Vec<Mesh>, args: &Args) -> Self {
        let body = subject.body.as_ref().map(|body| body.mesh().clone());
        if meshes.is_empty() {
            let garments = subject.pieces.iter().map(|piece| {
                (piece.name.clone(), Mesh::new(Vec::new(), piece.pattern.indices().to_vec()))
            });
            let (names, meshes) =
                garments.chain(body.map(|body| ("body".to_owned(), body))).unzip();
            return Self { subject, has_files: false, names, meshes };
        }
        meshes.extend(body);
        // Importers merge objects of the same name, so number any repeats.
        let mut taken = HashSet::new();
        let names = args.mesh.iter().chain(&args.body).map(|path| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let (mut name, mut number) = (stem.to_string(), 1);
            while !taken.insert(name.clone()) {
                number += 1;
                name = format!("{stem}_{number}");
            }
            name
        });
        Self { subject, has_files: true, names: names.collect(), meshes }
    }

    /// Where the vertices of all the garments now are.
    pub(super) async fn garment_positions(&self, scene: &Scene) -> Result<Vec<Vec3>> {
        let floats = scene.cloth().positions().read(..).await?;
        let positions = bytemuck::cast_slice::<f32, Vec3>(&floats).iter();
        Ok(positions.map(|&position| self.subject.to_source(position)).collect())
    }

    /// Each mesh as it now is, named after its file.
    pub(super) async fn read(&mut self, scene: &Scene) -> Result<Vec<(&str, &Mesh)>> {
        let positions = self.garment_positions(scene).await?;
        let normals = scene.cloth().normals().read(..).await?;
        let normals: &[Vec3] = bytemuck::cast_slice(&normals);
        for (mesh, garment) in self.meshes.iter_mut().zip(scene.cloth().garments()) {
            let own = garment.vertex_range().start as usize..garment.vertex_range().end as usize;
            mesh.positions = positions[own.clone()].to_vec();
            mesh.normals = PerCorner::new(normals[own].to_vec(), &mesh.indices);
        }
        if let (Some(body), Some(positions), Some(mesh)) =
            (&self.subject.body, scene.body_positions(), self.meshes.last_mut())
        {
            let (topology, points) = (body.creases.topology(), body.creases.split(positions)?);
            let normals = vertex_normals(topology, &points, Weighting::Area)?;
            mesh.positions = positions.to_vec();
            mesh.normals = PerCorner::new(normals, topology.indices());
        }
        Ok(self.names.iter().map(String::as_str).zip(&self.meshes).collect())
    }
}
