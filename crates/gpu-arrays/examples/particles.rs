//! A fountain of particles. Each step reads one set of arrays, writes the other, and swaps them.

use gpu_arrays::gpu_core::{Gpu, Shader};
use gpu_arrays::{Arrays, Bundle, ComputeWriter, Format, Reader, Storage, WriteRange};

const PARTICLES: u32 = 10_000;
const STEPS: u32 = 60;
const STEP_SECONDS: f32 = 1.0 / 60.0;

const LAUNCH: &str = "
    fn texels(index: u32) -> Texels {
        let angle = f32(index) * 0.1;
        var out: Texels;
        out.particles_velocity = vec4f(cos(angle), 6.0, sin(angle), 0.0);
        out.particles_color = vec4f(1.0);
        return out;
    }";

const FALL: &str = "
    fn texels(index: u32) -> Texels {
        let before = old_load_velocity(index);
        let after = before - vec4f(0.0, 10.0 * params.seconds, 0.0, 0.0);
        var out: Texels;
        out.particles_position = old_load_position(index) + (before + after) * 0.5 * params.seconds;
        out.particles_velocity = after;
        out.particles_color = old_load_color(index) * vec4f(1.0, 0.99, 0.97, 1.0);
        return out;
    }";

#[tokio::main(flavor = "current_thread")]
async fn main() -> gpu_arrays::Result<()> {
    let gpu = Gpu::new().await?;
    let bundles = [Bundle::new("particles")
        .channel("position", Format::Float32x4)
        .channel("velocity", Format::Float32x4)
        .channel("color", Format::Unorm8x4)];
    let mut current = Arrays::new(&gpu, "ping", &bundles, PARTICLES, Storage)?;
    let mut next = Arrays::new(&gpu, "pong", &bundles, PARTICLES, Storage)?;

    let launch =
        ComputeWriter::new(&gpu, &bundles, &Shader::new("launch", LAUNCH), &Default::default())?;
    let fall =
        Shader::new("fall", FALL).slot("old", Reader::new(&bundles[0])).param::<f32>("seconds");
    let fall = ComputeWriter::new(&gpu, &bundles, &fall, &Default::default())?;

    let all = WriteRange::new(0, PARTICLES);
    gpu.submit(|batch| {
        current.write(batch, &launch, all, &[])?;
        for _ in 0..STEPS {
            next.write(batch, &fall, all, &[("old", &current), ("seconds", &STEP_SECONDS)])?;
            current.swap(&mut next)?;
        }
        Ok(())
    })?;

    // Thrown up at 6 m/s and out at 1 m/s, after a second all are 1 m up and 1 m out.
    let positions = current.read::<[f32; 4]>("particles.position", ..).await?;
    assert_eq!(positions.len(), PARTICLES as usize);
    for [x, y, z, _] in &positions {
        assert!((y - 1.0).abs() < 0.01 && (x.hypot(*z) - 1.0).abs() < 0.01, "{x} {y} {z}");
    }
    let color = current.read::<u8>("particles.color", ..1).await?;
    println!(
        "after {STEPS} steps, particle 0 is at {:.2?} with colour {color:?}",
        &positions[0][..3]
    );
    Ok(())
}
