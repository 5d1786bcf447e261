//! Triangles: their boxes, and the exact tests that follow a search.

use gpu_core::{Batch, Buffer, Gpu, Kernel, Result, Shader, check_range};

use crate::{Aabb, Positions, check_distance, positions};

/// WGSL for exact tests, to [`include`](Shader::include) in your shader. Every argument is a `vec3f`.
///
/// | Function | Returns |
/// |---|---|
/// | `closest_on_triangle(point, a, b, c)` | `TrianglePoint`: `position`, the corners' `weights`, and `distance` |
/// | `closest_on_segments(a, b, c, d)` | `SegmentPoints`: `first` on `ab`, `second` on `cd`, how far `along` each from 0 to 1, and `distance` |
/// | `ray_hits_triangle(origin, direction, a, b, c)` | `RayHit`: `hit`, `distance` in lengths of `direction`, and `weights` |
///
/// A triangle or a segment may be degenerate. A ray hits either side, and does not slip between
/// triangles that share an edge.
pub fn geometry_functions() -> Shader {
    Shader::new("geometry functions", include_str!("geometry.wgsl"))
}

/// Writes the box around each triangle of a mesh, for a [`Tree`](crate::Tree).
#[derive(Clone, Debug)]
pub struct TriangleBoxes {
    kernel: Kernel,
}

impl TriangleBoxes {
    /// Compiles the kernel.
    ///
    /// # Errors
    /// If the device is below WebGPU's default limits.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let shader = Shader::new("triangle boxes", include_str!("triangles.wgsl"))
            .source("coordinates.wgsl", crate::COORDINATES)
            .include(&positions::shader())
            .read::<u32>("indices")
            .write::<Aabb>("boxes")
            .param::<u32>("vertex_count")
            .param::<f32>("margin");
        Ok(Self { kernel: Kernel::new(gpu, &shader)? })
    }

    /// Records writing the boxes of the first `count` triangles, grown by `margin` on every side.
    /// A triangle with a NaN, or with an index past the positions, gets an empty box.
    ///
    /// # Errors
    /// If `indices` or `boxes` is too short, `margin` is negative or not finite, or a buffer
    /// belongs to another device.
    pub fn write(
        &self,
        batch: &mut Batch<'_>,
        positions: &Positions,
        indices: &Buffer<u32>,
        boxes: &Buffer<Aabb>,
        count: u32,
        margin: f32,
    ) -> Result<()> {
        check_range(indices, ..3 * u64::from(count), indices.capacity())?;
        check_range(boxes, ..count, boxes.capacity())?;
        check_distance("margin", margin)?;
        let [words, offset_and_stride] = positions.args();
        self.kernel.dispatch(
            batch,
            count,
            &[
                words,
                offset_and_stride,
                ("vertex_count", &positions.count()),
                ("indices", indices),
                ("boxes", boxes),
                ("margin", &margin),
            ],
        )
    }
}
