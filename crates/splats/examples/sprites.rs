//! Uses the sorter alone: a writer gives sprites their depths, and the sorter orders the visible ones.

use splats::glam::Vec3;
use splats::gpu_arrays::{Arrays, ComputeWriter, Storage, WriteRange};
use splats::gpu_core::{Gpu, Shader};
use splats::{SortBits, Sorter, bundles};

const COUNT: u32 = 5000;

/// Sprites stand a step apart along x. Those behind the eye get a negative depth, which hides them.
const DEPTHS: &str = "
fn texels(index: u32) -> Texels {
    return Texels(dot(vec3f(f32(index), 0.0, 0.0) - params.eye, params.forward));
}";

#[tokio::main(flavor = "current_thread")]
async fn main() -> splats::Result<()> {
    let gpu = Gpu::new().await?;
    let keys = [bundles::sort_keys()];
    let mut sprites = Arrays::new(&gpu, "sprites", &keys, COUNT, Storage)?;
    let depths = Shader::new("depths", DEPTHS).param::<Vec3>("eye").param::<Vec3>("forward");
    let depths = ComputeWriter::new(&gpu, &keys, &depths, &Default::default())?;
    let mut sorter = Sorter::new(&gpu)?;

    let (eye, forward) = (Vec3::X * 1999.5, Vec3::X);
    gpu.submit(|batch| {
        sprites.write(
            batch,
            &depths,
            WriteRange::new(0, COUNT),
            &[("eye", &eye), ("forward", &forward)],
        )?;
        sorter.sort(batch, &sprites, COUNT, SortBits::default())
    })?;

    // A renderer would bind these buffers and read nothing.
    let visible = sorter.read_count().await?;
    println!("{visible} sprites are drawn with {:?}", sorter.draw_arguments().read(..).await?);
    assert!(sorter.indices().read(..visible).await?.into_iter().eq((2000..COUNT).rev()));
    Ok(())
}
