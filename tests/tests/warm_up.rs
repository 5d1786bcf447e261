//! After `Gpu::warm_up`, no frame of any type compiles anything, whatever the frame is given.
//!
//! The frames are recorded and never submitted, since recording is where the crates compile.

use cloth::{BodyMesh, Cloth, ClothOptions, Collider, Contact, Pattern, PatternOptions};
use glam::{Affine3A, Vec2, Vec3};
use gpu_arrays::{Arrays, Bundle, Format, Packing, Plain};
use gpu_core::wgpu::{TextureFormat, TextureUsages};
use gpu_core::{Batch, Buffer, Count, Gpu, RenderTarget, Result, Tier};
use gpu_sort::{Order, RadixSort, SegmentedSort, TopK};
use gpu_spatial::{Grid, GridBuilder, Groups, Positions, Tree, TreeBuilder};
use splats::{Camera, GpuScene, Object, QuadRenderer, Scene, Splat, TileRenderer, TileTarget};
use splats::{ColorSpace, Layer, Levels};
use test_support::{FutureExt, fresh_gpu};

#[track_caller]
fn assert_warm(gpu: &Gpu, frames: impl FnOnce(&mut Batch<'_>) -> Result<()>) {
    // Other tests hand these kernels to the other platforms' compilers, in far fewer combinations.
    gpu.inspect_shaders(|_, _| {});
    let cold = gpu.statistics().pipelines_built;
    gpu.warm_up().block_on().unwrap();
    assert!(gpu.statistics().pipelines_built > cold, "nothing had been put off");
    gpu.inspect_shaders(|label, _| panic!("a frame compiled `{label}`"));
    frames(&mut gpu.batch(&mut gpu.device().create_command_encoder(&Default::default()))).unwrap();
}

#[test]
fn sorts_and_searches_of_any_size() -> Result<()> {
    let gpu = &fresh_gpu(false);
    let mut sort = RadixSort::<u32>::new(gpu, &Default::default())?;
    let (mut lists, mut top) = (SegmentedSort::<u32>::new(gpu, Tier::Auto)?, TopK::new(gpu, 1)?);
    let (mut trees, mut grids) = (TreeBuilder::new(gpu)?, GridBuilder::new(gpu)?);
    let (mut tree, mut grid) = (Tree::new(gpu)?, Grid::new(gpu)?);
    assert_warm(gpu, |batch| {
        let order = Order::ascending();
        for count in [10, 200_000, 2_200_000] {
            let words = || Buffer::<u32>::new(gpu, "words", count);
            let (keys, values, third) = (words()?, words()?, words()?);
            sort.sort_keys(batch, &keys, Count::on_gpu(&third, 0, count), order)?;
            sort.sort_pairs(batch, &keys, &values, count, order)?;
            lists.sort_keys(batch, &keys, &third, 1, order)?;
            lists.sort_pairs(batch, &keys, &values, &third, 1, order)?;
            top.set_k(count)?;
            top.select(batch, &keys, (&values, &third), count, order)?;
            trees.build(
                batch,
                &mut tree,
                &Buffer::new(gpu, "boxes", count / 4)?,
                count / 4,
                Groups::NONE,
            )?;
            grids.build(
                batch,
                &mut grid,
                &Positions::new(&keys, 0, 12, count / 4)?,
                1.0,
                Groups::NONE,
            )?;
        }
        Ok(())
    });
    Ok(())
}

#[test]
fn arrays_that_grow_and_have_a_texel_cut() -> Result<()> {
    let gpu = &fresh_gpu(true);
    let packed = [Bundle::packed("packed", Packing::Four).channel("word", Format::Uint32)];
    let mut arrays = Arrays::new(gpu, "arrays", &packed, 8, Plain)?;
    assert_warm(gpu, |batch| {
        arrays.ensure_capacity(100, gpu_core::Contents::Keep(batch))?;
        arrays.upload(batch, "packed.word", 1, &[1_u32, 2])
    });
    Ok(())
}

#[test]
fn cloth_whose_garments_and_bodies_come_and_go() -> Result<()> {
    let gpu = &fresh_gpu(true);
    let sheet = Pattern::sheet([24, 24], Vec2::ONE, &PatternOptions::default().pins([0]))?;
    let points = Vec::from_iter(sheet.positions());
    let mesh = Pattern::mesh(&points, sheet.indices(), &Default::default())?;
    let body = BodyMesh::new(&points, sheet.indices(), &Default::default())?;
    let options = ClothOptions::default().substep_rate(240).contact(Contact::Particles);
    let mut cloth = Cloth::new(gpu, &options)?;
    assert_warm(gpu, |batch| {
        for _ in 0..2 {
            let first = cloth.add(&sheet, Affine3A::IDENTITY)?;
            let second = cloth.add(&mesh, Affine3A::IDENTITY)?;
            let body = cloth.add_body(&body, Affine3A::IDENTITY)?;
            cloth.bind(first, body)?;
            let garment = cloth.garment_mut(second)?;
            garment.set_self_collision(true);
            garment.set_colliders(&[Collider::sphere(Vec3::Y, 0.01)])?;
            garment.grab(3, Vec3::ONE)?;
            cloth.step(batch, 1.0 / 60.0)?;
            drop(cloth.pick(batch, Vec3::Z, Vec3::NEG_Z)?);
            cloth.remove(first)?;
            cloth.remove_body(body)?;
            cloth.step(batch, 1.0 / 60.0)?;
            cloth.remove(second)?;
            cloth.step(batch, 1.0 / 60.0)?;
        }
        Ok(())
    });
    Ok(())
}

#[test]
fn splats_of_any_degree_look_and_camera() -> Result<()> {
    let gpu = &fresh_gpu(true);
    let texture = |format, usage| gpu.texture_2d("picture", [16; 2], format, usage).unwrap();
    let color = texture(
        TextureFormat::Rgba16Float,
        TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
    );
    let occluder = texture(TextureFormat::Depth32Float, TextureUsages::TEXTURE_BINDING);
    let target = TileTarget::new(&color).occluder(&occluder);
    let mut tiles = TileRenderer::new(gpu, &Default::default())?;
    tiles.expect_target(&target)?;
    let pass = RenderTarget::new(TextureFormat::Rgba16Float);
    let with_depth = pass.depth(TextureFormat::Depth32Float);
    let mut layer = Layer::new(gpu, with_depth, ColorSpace::Encoded, &Default::default())?;
    let mut quads = QuadRenderer::new(gpu, pass, &Default::default())?;

    let scene = |degree: u32| {
        let splat =
            Splat { opacity: 0.5 * degree as f32, ..Splat::round(Vec3::ZERO, 1.0, Vec3::X) };
        let sh = vec![Vec3::ZERO; (degree * (degree + 2)) as usize];
        let scene = Scene::with_sh(vec![splat], degree, sh).unwrap();
        Ok([GpuScene::new(gpu, &scene)?, GpuScene::from_levels(gpu, &Levels::new(&scene))?])
    };
    let scenes = (0..=Scene::MAX_SH_DEGREE).map(scene).collect::<Result<Vec<_>>>()?;
    assert_warm(gpu, |batch| {
        for camera in [Camera::look_at, Camera::orthographic] {
            let camera = camera([16, 16], 1.0, Vec3::Z, Vec3::ZERO, Vec3::Y);
            for scene in scenes.iter().flatten() {
                let objects = [Object::new(scene), Object::new(scene).tint(Vec3::Y)];
                tiles.render(batch, &camera, &objects, &target)?;
                quads.prepare(batch, &camera, &objects)?;
                layer.prepare(batch, &camera, &objects, [&color, &occluder], [0, 0])?;
            }
        }
        drop((tiles.record_pick(batch, [0, 0])?, quads.record_pick(batch, [0, 0])?));
        Ok(())
    });
    Ok(())
}
