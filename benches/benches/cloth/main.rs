//! Cloth, in frames of 1/60 s with normals, at default settings.

mod contact;
mod garments;
mod per_colour;
mod sheets;

use anyhow::{Result, ensure};
use cloth::PatternOptions;
use cloth_scenes::{Kind, Scene, Strain, swing};
use gpu_core::{Batch, Gpu, Split, wgpu};
use pollster::block_on;
use resident_benches::{Record, Suite, wake};

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    let software = is_software(&suite.gpu());
    if software {
        println!("skipped the large cloths: this is a software adapter");
    }
    let scaled = |side| if software { 16 } else { side };
    for side in if software { vec![16] } else { vec![64, 256, 708] } {
        if suite.wants(&format!("cloth-swing/{side}")) {
            sheets::swing(&mut suite, side, side == scaled(708))?;
        }
        if suite.wants(&format!("cloth-change/{side}")) {
            garments::change(&mut suite, side)?;
        }
    }
    type Case = fn(&mut Suite, u32) -> Result<()>;
    let cases: [(&str, Case, u32); 8] = [
        ("cloth-sheet", sheets::curtain, scaled(708)),
        ("cloth-round-trip", sheets::round_trip, scaled(708)),
        ("cloth-skirts", garments::skirts, if software { 1 } else { 100 }),
        ("cloth-build", garments::build, scaled(709)),
        ("cloth-pile", contact::pile, scaled(224)),
        ("cloth-twist", contact::twist, scaled(410)),
        ("cloth-dressed", contact::dressed, 1),
        ("cloth-crowd", contact::dressed, 50),
    ];
    for (name, case, size) in cases {
        let is_too_slow = software && ["cloth-dressed", "cloth-crowd"].contains(&name);
        if suite.wants(name) && !is_too_slow {
            case(&mut suite, size)?;
        }
    }
    suite.finish()
}

fn is_software(gpu: &Gpu) -> bool {
    gpu.info().device_type == wgpu::DeviceType::Cpu
}

/// Times each of the next `frames` of a scene, since their cost changes as it goes on.
fn time_frames(
    (case, implementation): (&str, &str),
    scene: &mut Scene,
    frames: u32,
) -> Result<Record> {
    const FRAMES_PER_SUBMIT: u32 = 10;
    let gpu = scene.gpu.clone();
    // The first frame compiles the kernels. Another cloth then brings the GPU's clocks up, without
    // advancing this scene.
    scene.run(1)?;
    if !is_software(&gpu) {
        let mut other = swing(&gpu, Kind::Sheet, 512, PatternOptions::default())?;
        wake(&gpu, |batch| other.record(batch))?;
    }
    let mut record_frames = |batch: &mut Batch<'_>| {
        (0..FRAMES_PER_SUBMIT).try_for_each(|_| batch.stage("frame", |batch| scene.record(batch)))
    };
    let submit = |_| gpu.submit(|batch| batch.time(Split::OuterStages, &mut record_frames));
    let submits: Vec<_> = (0..frames / FRAMES_PER_SUBMIT).map(submit).collect::<Result<_, _>>()?;
    let mut times = Vec::new();
    for timings in submits {
        times.extend(
            block_on(timings.wait())?.spans().iter().map(|span| span.duration.as_secs_f64() * 1e3),
        );
    }
    ensure!(block_on(scene.cloth.overflows().read(..))? == [0], "{case} has missed contacts");

    let particles: u32 =
        scene.cloth.garments().map(|garment| garment.pattern().particle_count()).sum();
    let slowest = times.iter().copied().fold(0.0, f64::max);
    let mut record = Record::new(case, particles.into(), implementation, times);
    record.note("slowest_ms", slowest);
    record.note("bytes_per_particle", scene.cloth.byte_len() as f64 / f64::from(particles));
    Ok(record)
}

fn note_strain<'r>(record: &'r mut Record, strain: &Strain) -> &'r mut Record {
    record
        .note("mean_strain_percent", strain.mean())
        .note("p99.9_strain_percent", strain.percentile())
}
