//! Triangle meshes on the CPU: generating, joining and measuring them. mesh-files reads and writes them.

mod icosphere;
mod join;

use glam::Vec3;
use mesh_files::Model;

pub(crate) use icosphere::icosphere;
pub(crate) use join::join;
pub(crate) use mesh_files::Mesh;

/// Reads a mesh file and prints its warnings. Errors name it.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn read(path: &std::path::Path) -> anyhow::Result<Model> {
    let model = Model::open(path)?;
    for warning in &model.warnings {
        eprintln!("warning: {}: {warning}", path.display());
    }
    Ok(model)
}

/// The sizes of a mesh.
pub(crate) trait Measure {
    fn vertex_count(&self) -> u32;

    fn area(&self) -> f64;

    /// The longest side of the box around the triangles.
    fn size(&self) -> f32;

    /// The centre and the radius of a sphere around the triangles.
    fn bounding_sphere(&self) -> (Vec3, f32);
}

impl Measure for Mesh {
    fn vertex_count(&self) -> u32 {
        u32::try_from(self.positions.len()).expect("readers and generators stay below the limit")
    }

    fn area(&self) -> f64 {
        let triangles = self.triangles().map(|triangle| triangle.map(|point| point.as_dvec3()));
        triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    }

    fn size(&self) -> f32 {
        let (low, high) = bounds(self.triangles().flatten());
        (high - low).max_element()
    }

    fn bounding_sphere(&self) -> (Vec3, f32) {
        bounding_sphere(|| self.triangles().flatten())
    }
}

/// The centre and the radius of a sphere around some points.
pub(crate) fn bounding_sphere<I: Iterator<Item = Vec3>>(points: impl Fn() -> I) -> (Vec3, f32) {
    let (low, high) = bounds(points());
    let center = low / 2.0 + high / 2.0;
    // Measured in units of the box, since the square of a distance may not fit in `f32`.
    let unit = (high - center).max_element().max(f32::MIN_POSITIVE);
    let radius = points().map(|point| ((point - center) / unit).length()).fold(0.0, f32::max);
    (center, radius * unit)
}

/// The lowest and the highest corner of the box around some points.
fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    let boxes = points.map(|point| (point, point));
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}
