//! Drops a sheet, and sorts its particles by height.

use cloth::glam::{Affine3A, Vec2};
use cloth::gpu_core::Gpu;
use cloth::{Cloth, Pattern};

async fn run() -> cloth::Result<()> {
    let gpu = Gpu::new().await?;
    let mut cloth = Cloth::new(&gpu, &Default::default())?;
    cloth.add(&Pattern::sheet([4, 4], Vec2::ONE, &Default::default())?, Affine3A::IDENTITY)?;
    gpu.submit(|batch| cloth.step(batch, 1.0 / 30.0))?;

    let mut heights: Vec<f32> =
        cloth.positions().read(..).await?.into_iter().skip(1).step_by(3).collect();
    gpu_sort::sort_slice(&gpu, &mut heights).await?;
    assert!(heights.is_sorted() && heights[0] < -0.5, "{heights:?}");
    Ok(())
}

fn main() -> cloth::Result<()> {
    pollster::block_on(run())
}
