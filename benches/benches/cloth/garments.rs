//! Many garments, adding and removing one, and building a pattern.

use std::time::Instant;

use anyhow::{Result, ensure};
use cloth::{Cloth, ClothOptions, Collider, Environment, Fabric, Pattern, PatternOptions};
use cloth_scenes::{Kind, Scene, Strain, garment, swing};
use glam::{Affine3A, Vec2, Vec3};
use pollster::block_on;
use resident_benches::{Record, Suite, test_data};

use crate::{note_strain, time_frames};

/// Skirts in the wind, each on two legs.
pub(crate) fn skirts(suite: &mut Suite, count: u32) -> Result<()> {
    let Some(path) = test_data("cloth-skirts", "meshes/garment_skirt.obj") else { return Ok(()) };
    let skirt = garment(&path)?;
    let top = skirt.positions().map(|position| position.y).fold(f32::MIN, f32::max);
    let mut scene =
        Scene::new(&suite.gpu(), Kind::Mesh, &skirt, Affine3A::IDENTITY, Fabric::COTTON)?;
    scene.cloth.set_environment(Environment::default().wind(Vec3::new(1.0, 0.0, 2.0)))?;
    for index in 0..count {
        let place = Vec3::new((index % 10) as f32, 0.0, (index / 10) as f32);
        let id = if index == 0 {
            scene.id
        } else {
            scene.cloth.add(&skirt, Affine3A::from_translation(place))?
        };
        let leg =
            |x| Collider::capsule(place + Vec3::new(x, top - 0.1, 0.0), place + Vec3::X * x, 0.06);
        scene.cloth.garment_mut(id)?.set_colliders(&[leg(-0.07), leg(0.07)])?;
    }
    let strain = scene.strain_over(120)?;
    note_strain(suite.add(time_frames(("cloth-skirts", "resident"), &mut scene, 120)?), &strain);
    Ok(())
}

/// The wall time of three kinds of frame of a swinging mesh, each waited for: one that adds a mesh
/// of 32² with its own pattern, one that changes nothing, and one that removes that garment again.
pub(crate) fn change(suite: &mut Suite, side: u32) -> Result<()> {
    let gpu = suite.gpu();
    let mut scene = swing(&gpu, Kind::Mesh, side, PatternOptions::default())?;
    let frame = |scene: &mut Scene| -> Result<f64> {
        let start = Instant::now();
        gpu.submit(|batch| scene.record(batch))?;
        block_on(gpu.idle())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    frame(&mut scene)?;
    let [mut add, mut steady, mut remove] = [const { Vec::new() }; 3];
    for _ in 0..21 {
        let small = Kind::Mesh.rectangle([32; 2], Vec2::ONE, &PatternOptions::default())?;
        let id = scene.cloth.add(&small, Affine3A::IDENTITY)?;
        add.push(frame(&mut scene)?);
        steady.push(frame(&mut scene)?);
        scene.cloth.remove(id)?;
        remove.push(frame(&mut scene)?);
    }
    ensure!(block_on(scene.cloth.indices().read(..))? == scene.garment().pattern().indices());
    for (name, times) in [("resident", steady), ("resident-add", add), ("resident-remove", remove)]
    {
        suite.add(Record::new("cloth-change", (side * side).into(), name, times));
    }
    Ok(())
}

/// From the triangles of a mesh, pinned at three places, to the end of its first step.
pub(crate) fn build(suite: &mut Suite, side: u32) -> Result<()> {
    let sheet = Pattern::sheet([side; 2], Vec2::splat(2.0), &PatternOptions::default())?;
    let positions: Vec<_> =
        sheet.positions().map(|point| point.with_z(0.1 * (9.0 * point.x).sin())).collect();
    let gpu = suite.gpu();
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    let start = Instant::now();
    let options = PatternOptions::default().pins([0, side / 2, side - 1]);
    let pattern = Pattern::mesh(&positions, sheet.indices(), &options)?;
    cloth.add(&pattern, Affine3A::IDENTITY)?;
    gpu.submit(|batch| cloth.step(batch, 0.0))?;
    block_on(gpu.idle())?;
    let time = start.elapsed().as_secs_f64() * 1e3;

    let mut strain = Strain::of_edges(&pattern);
    strain.add(bytemuck::cast_slice(&block_on(cloth.positions().read(..))?));
    ensure!(strain.largest() < 0.1, "the mesh is not at rest");
    suite.add(Record::new("cloth-build", sheet.indices().len() as u64 / 3, "resident", vec![time]));
    Ok(())
}
