//! What we write, against PlayCanvas's splat-transform. `scripts/test-splat-transform` installs it
//! and runs these.

#[allow(dead_code, reason = "the `files` tests use the rest")]
#[path = "../files/compare.rs"]
mod compare;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use splats::glam::{Vec3, Vec4};
use splats::gpu_core::wgpu;
use splats::{
    Antialiasing, Axes, Cameras, Format, GpuScene, Levels, Object, RenderOptions, Scene,
    SceneWriter, TileRenderer, TileTarget,
};
use tempfile::TempDir;
use test_support::{block_on, data, gpu};

const ENDINGS: [&str; 5] = ["spz", "sog", "compressed.ply", "glb", "splat"];

fn splat_transform(input: &Path, output: &Path) {
    splat_transform_with(&[], input, output);
}

fn splat_transform_with(flags: &[&str], input: &Path, output: &Path) {
    let program = std::env::var_os("SPLAT_TRANSFORM").expect("run scripts/test-splat-transform");
    let mut command = Command::new(program);
    let run = command
        .args(["--quiet", "--overwrite", "--gpu", "cpu"])
        .args(flags)
        .args([input, output])
        .output()
        .unwrap();
    assert!(run.status.success(), "{}: {}", input.display(), String::from_utf8_lossy(&run.stderr));
}

fn write(scene: &Scene, folder: &TempDir, ending: &str, axes: Option<Axes>) -> PathBuf {
    let path = folder.path().join(format!("ours.{ending}"));
    let writer = SceneWriter::new(Format::for_output(&path).unwrap());
    axes.into_iter()
        .fold(writer, SceneWriter::axes)
        .write(scene, File::create(&path).unwrap())
        .unwrap();
    path
}

/// Returns the scene as splat-transform decodes it.
#[track_caller]
fn assert_decodes_alike(path: &Path) -> Scene {
    let decoded = path.with_file_name("decoded.ply");
    splat_transform(path, &decoded);
    let [mut ours, mut theirs] = [path, &decoded].map(|path| Scene::open(path).unwrap());
    // It turns glTF into a PLY's axes, and keeps the numbers of the rest.
    if Format::for_output(path) == Some(Format::Gltf) {
        ours.convert_axes(Axes::RDF);
    }
    let decoding = theirs.clone();
    for scene in [&mut ours, &mut theirs] {
        scene.splats_mut().iter_mut().for_each(|s| s.scale = s.scale.max(Vec3::splat(1e-8)));
    }
    println!("{}: {:?}", path.display(), compare::differences(&ours, &theirs));
    // We take byte 128 as the zero of a `.splat` rotation, and splat-transform takes 127.5.
    let rotation = if Format::for_output(path) == Some(Format::Splat) { 0.008 } else { 1e-5 };
    assert_eq!(ours.len(), theirs.len());
    compare::assert_within(&ours, &theirs, [1e-5, 1e-5, rotation, 1e-5, 1e-5, 1e-5]);
    assert_eq!(ours.antialiasing().is_on(), theirs.antialiasing().is_on());
    decoding
}

#[test]
#[ignore = "needs splat-transform"]
fn it_reads_every_level_of_our_streamed_sog() {
    let folder = TempDir::new().unwrap();
    let levels = Levels::new(&Scene::open(data("splats/real/train-1000.ply")).unwrap());
    let put = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes))
    };
    SceneWriter::new(Format::Sog).write_levels(&levels, put).unwrap();
    let (index, decoded) = (folder.path().join("lod-meta.json"), folder.path().join("level.ply"));
    for level in [0, 1, levels.counts().len() - 1] {
        splat_transform_with(&["--select-lod", &level.to_string()], &index, &decoded);
        let ours =
            if level == 0 { index.clone() } else { folder.path().join(format!("{level}_0")) };
        let [ours, theirs] = [&ours, &decoded].map(|path| Scene::open(path).unwrap());
        assert_eq!(theirs.len() as u64, levels.counts()[level]);
        compare::assert_within(&ours, &theirs, [1e-5; 6]);
    }
}

#[test]
#[ignore = "needs splat-transform"]
fn it_decodes_every_format_as_we_do() {
    let (folder, train) =
        (TempDir::new().unwrap(), Scene::open(data("splats/real/train-1000.ply")).unwrap());
    // This scene needs SOG's version 3, and sets every flag.
    let sh = (0..train.len()).flat_map(|index| [train.sh(index), &train.sh(index)[..9]].concat());
    let mut unusual = Scene::with_sh(train.splats().to_vec(), 4, sh.collect()).unwrap();
    unusual.splats_mut()[0].opacity = 1.3;
    unusual.set_antialiasing(Antialiasing::On { dilation: 0.1 });
    let flat = Scene::open(data("splats/awkward/flat.ply")).unwrap();
    for ending in ENDINGS {
        assert_decodes_alike(&write(&train, &folder, ending, None));
        assert_decodes_alike(&write(
            &unusual,
            &folder,
            ending,
            Some(Axes::RDF).filter(|_| ending == "spz"),
        ));
    }
    for ending in ["ply", "compressed.ply", "sog"] {
        assert!(assert_decodes_alike(&write(&flat, &folder, ending, None)).is_flat(), "{ending}");
    }
}

/// The views of a scene that is in a PLY's axes, at half their size.
fn pictures(scene: &Scene, cameras: &Cameras, renderer: &mut TileRenderer) -> Vec<Vec3> {
    let gpu = gpu();
    let uploaded = GpuScene::new(&gpu, scene).unwrap();
    let picture = |camera: &splats::Camera| {
        let camera = camera.with_size(camera.size().map(|side| side / 2));
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
        let view = gpu
            .texture_2d("picture", camera.size(), wgpu::TextureFormat::Rgba32Float, usage)
            .unwrap();
        block_on(renderer.render_complete(
            &camera,
            &[Object::new(&uploaded)],
            &TileTarget::new(&view),
        ))
        .unwrap();
        block_on(gpu.read_texture::<Vec4>(view.texture())).unwrap()
    };
    cameras.views().iter().flat_map(picture).map(|pixel| pixel.truncate().min(Vec3::ONE)).collect()
}

/// Both programs write the scene in each format. `published` stands in for its SOG.
fn compare_files(scene: &Scene, name: &str, published: Option<&Path>) {
    let folder = TempDir::new().unwrap();
    let cameras = Cameras::open(data(&format!("splats/pictures/{name}.cameras.json"))).unwrap();
    let mut renderer = TileRenderer::new(&gpu(), &RenderOptions::default()).unwrap();
    let expected = pictures(scene, &cameras, &mut renderer);
    let mut psnr = |scene: &Scene| {
        let found = pictures(scene, &cameras, &mut renderer);
        let error: f64 =
            found.iter().zip(&expected).map(|(a, b)| f64::from(a.distance_squared(*b))).sum();
        // Past this, pictures differ only by the rounding of floats.
        (-10.0 * (error / (3 * found.len()) as f64).log10()).min(70.0)
    };
    let size = |path: &Path| match fs::read_dir(path) {
        Ok(files) => files.map(|file| file.unwrap().metadata().unwrap().len()).sum(),
        Err(_) => fs::metadata(path).unwrap().len(),
    };
    let plain = write(scene, &folder, "ply", None);
    // splat-transform writes no .splat.
    for ending in &ENDINGS[..4] {
        let ours = write(scene, &folder, ending, None);
        let mut theirs = folder.path().join(format!("theirs.{ending}"));
        match published.filter(|_| *ending == "sog") {
            Some(published) => theirs = published.to_owned(),
            None => splat_transform(&plain, &theirs),
        }
        let [mut our_scene, mut their_scene] =
            [&ours, &theirs].map(|path| Scene::open(path).unwrap());
        // Its SPZ keeps the PLY's numbers.
        if *ending == "spz" {
            their_scene.set_axes(Axes::RDF);
        }
        [&mut our_scene, &mut their_scene].into_iter().for_each(|s| s.convert_axes(Axes::RDF));
        let (sizes, decibels) =
            ([size(&ours), size(&theirs)], [psnr(&our_scene), psnr(&their_scene)]);
        println!("{name}.{ending}, ours and theirs: {sizes:?} bytes, {decibels:.2?} dB");
        assert!(sizes[0] as f64 <= 1.05 * sizes[1] as f64 && decibels[0] >= decibels[1] - 0.5);
        if published.is_some() && *ending == "sog" {
            // Only a large scene has images of several blocks, and a full palette.
            assert_decodes_alike(&ours);
        }
    }
}

#[test]
#[ignore = "needs splat-transform"]
fn train_is_as_small_and_as_good() {
    compare_files(&Scene::open(data("splats/real/train-1000.ply")).unwrap(), "train-1000", None);
}

/// splat-transform needs hours to cluster this scene without a GPU, so the SOG that an older version
/// of it wrote stands in.
#[test]
#[ignore = "needs splat-transform"]
fn playbot_is_as_small_and_as_good() {
    let published = data("splats/real/playbot-lod0");
    compare_files(&Scene::open(&published).unwrap(), "playbot", Some(&published));
}
