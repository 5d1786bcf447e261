//! Hangs a banner in the wind, and saves a picture of it every half second.

use cloth::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use cloth::glam::{Affine3A, Vec3, vec2, vec3};
use cloth::gpu_core::{Canvas, Gpu};
use cloth::{Cloth, Environment, MeshRenderer, Pattern, PatternOptions};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new().await?;
    let top_corners = PatternOptions::default().pins([0, 31]);
    let mut cloth = Cloth::new(&gpu, &Default::default())?;
    cloth.add(&Pattern::sheet([32, 32], vec2(1.0, 1.0), &top_corners)?, Affine3A::IDENTITY)?;
    cloth.set_environment(Environment::default().wind(vec3(2.5, 0.0, 1.5)))?;

    let canvas = Canvas::new(&gpu, Canvas::RGBA8, [512, 512])?;
    let renderer = MeshRenderer::new(&gpu, Canvas::RGBA8)?;
    let view = look_at_mat4(vec3(0.6, 0.4, 2.6), Vec3::ZERO, Vec3::Y);
    for picture in 1..=4 {
        gpu.submit(|batch| {
            (0..30).try_for_each(|_| cloth.step(batch, 1.0 / 60.0).map(drop))?;
            let projection = perspective(0.6, 1.0, 0.1, 10.0);
            let mesh = renderer.prepare(batch, &cloth.mesh(), view, projection)?;
            canvas.render_pass(batch, |pass| mesh.draw(pass))
        })?;
        let (path, pixels) = (format!("cloth-{picture}.png"), canvas.read().await?);
        image::save_buffer(path, &pixels, 512, 512, image::ColorType::Rgba8)?;
    }
    Ok(())
}
