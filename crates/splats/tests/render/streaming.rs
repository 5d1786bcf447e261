//! Streams: from memory, from files that we write, and from PlayCanvas's.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use splats::glam::{Vec3, Vec4};
use splats::gpu_core::Gpu;
use splats::{Axes, Camera, FileError, FileErrorKind, Format, GpuScene, Levels, Object, Scene};
use splats::{SceneReader, SceneWriter, Source, Stream, StreamOptions, TileRenderer};
use test_support::{assert_error, baseline_gpu, block_on, data, data_test, gpu};

use crate::budget::{draw, tiles, wall};
use crate::frames::{camera, cloud, psnr};

type Files = HashMap<String, Vec<u8>>;

fn files_of(scene: &Scene) -> Files {
    let mut files = Files::new();
    let put = |path: &str, bytes: &[u8]| {
        files.insert(path.to_owned(), bytes.to_vec());
        Ok(())
    };
    SceneWriter::new(Format::Sog).write_levels(&Levels::new(scene), put).unwrap();
    files
}

/// A wall of 2,304 splats.
static WALL: LazyLock<Files> = LazyLock::new(|| files_of(&wall(48)));

fn fetch(files: &Files, path: &str) -> io::Result<Vec<u8>> {
    files.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
}

fn open(files: Files) -> Result<Levels, FileError> {
    let source = Source::new(move |path| std::future::ready(fetch(&files, &path)));
    block_on(Levels::open(source, "lod-meta.json"))
}

fn stream(gpu: &Gpu, levels: &Levels) -> Stream {
    Stream::new(gpu, levels, &StreamOptions::default()).unwrap()
}

/// The picture once the stream has what it needs, and how many splats it shows.
fn settled(renderer: &mut TileRenderer, camera: &Camera, stream: &mut Stream) -> (Vec<Vec4>, u32) {
    let gpu = stream.scene().arrays().gpu().clone();
    loop {
        let frame = draw(&gpu, renderer, camera, &[Object::new(stream.scene())]);
        if !block_on(stream.finish_loading()).unwrap() {
            return frame;
        }
    }
}

fn edit_index(files: &mut Files, edit: impl FnOnce(&mut Value)) {
    let mut index = serde_json::from_slice(&files["lod-meta.json"]).unwrap();
    edit(&mut index);
    files.insert("lod-meta.json".to_owned(), index.to_string().into_bytes());
}

#[test]
fn a_live_stream_starts_coarse_and_ends_as_if_all_were_resident() {
    let (gpu, camera) = (baseline_gpu(), camera([64, 48]));
    let levels = Levels::new(&cloud(3000, 2, -4.0..-2.5));
    let (mut renderer, mut stream) = (tiles(&gpu, 2000), stream(&gpu, &levels));
    let resident = GpuScene::from_levels(&gpu, &levels).unwrap();
    let expected = draw(&gpu, &mut renderer, &camera, &[Object::new(&resident)]);
    let mut counts = Vec::new();
    for frame in 0.. {
        let found = draw(&gpu, &mut renderer, &camera, &[Object::new(stream.scene())]);
        counts.push(found.1);
        if found == expected {
            break;
        }
        assert!(frame < 2000, "{counts:?}");
        // A host may drop an encoder unsubmitted. Here two frames in three lose their uploads that
        // way.
        for is_dropped in [true, true, false] {
            std::thread::sleep(Duration::from_millis(2));
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            stream.update(&mut gpu.batch(&mut encoder)).unwrap();
            if !is_dropped {
                gpu.queue().submit([encoder.finish()]);
                std::thread::sleep(Duration::from_millis(5));
                gpu.submit(|batch| stream.update(batch)).unwrap();
            }
        }
    }
    assert!((1..20).contains(&counts[0]) && stream.take_errors().is_empty(), "{counts:?}");
}

#[test]
fn a_small_pool_follows_the_camera() {
    // Two chunks at the finest level, of which the pool has room for one.
    let (gpu, levels) = (gpu(), Levels::new(&wall(362)));
    let options = StreamOptions::default().pool_bytes(8_500_000);
    let mut stream = Stream::new(&gpu, &levels, &options).unwrap();
    let resident = GpuScene::from_levels(&gpu, &levels).unwrap();
    assert!(stream.scene().byte_len() <= 8_500_000 && resident.byte_len() > 10_000_000);
    let mut renderer = tiles(&gpu, 5000);
    for side in [0.8, -0.8, 0.8] {
        let spot = Vec3::new(side, side, 0.0);
        let camera = Camera::look_at([48, 48], 0.8, spot + Vec3::Z * 0.1, spot, Vec3::Y);
        gpu.submit(|batch| stream.update(batch)).unwrap();
        let (found, count) = settled(&mut renderer, &camera, &mut stream);
        let expected = draw(&gpu, &mut renderer, &camera, &[Object::new(&resident)]);
        assert!(count == expected.1 && found == expected.0, "{side}: {count}, not {}", expected.1);
    }
    renderer.set_budget(None);
    let (picture, count) = settled(&mut renderer, &camera([48, 48]), &mut stream);
    assert!(stream.is_full() && count < 362 * 362 && picture[24 * 48 + 24].w > 0.99);
    let tiny = Stream::new(&gpu, &levels, &options.pool_bytes(20_000));
    assert_error(tiny, &["coarsest level", "the pool's"]);
}

#[test]
fn written_levels_stream_and_read_back_upright() {
    let (gpu, camera, scene) = (gpu(), camera([64, 48]), cloud(1500, 1, -3.5..-2.5));
    let files = files_of(&scene);
    let reader = SceneReader::new().name("lod-meta.json").companions(|path| fetch(&files, path));
    let finest = reader.read_bytes(&files["lod-meta.json"]).unwrap();
    assert_eq!((finest.len(), finest.sh_degree(), finest.axes()), (1500, 1, Axes::RDF));

    let levels = open(files).unwrap();
    assert_eq!(levels.counts(), Levels::new(&scene).counts());
    assert_error(GpuScene::from_levels(&gpu, &levels), &["in files", "Stream"]);
    let mut turned = scene.clone();
    turned.convert_axes(Axes::RDF);
    let built = GpuScene::from_levels(&gpu, &Levels::new(&turned)).unwrap();
    let whole = GpuScene::new(&gpu, &finest).unwrap();
    let (mut renderer, mut stream) = (tiles(&gpu, None), stream(&gpu, &levels));
    // From inside, bounds that had not turned with the splats would cull the wrong leaves.
    let inside = Camera::look_at([64, 48], 0.5, Vec3::ONE * 0.3, Vec3::ONE, Vec3::Y);
    for camera in [camera, inside] {
        let (found, count) = settled(&mut renderer, &camera, &mut stream);
        let [read, original] =
            [&whole, &built].map(|scene| draw(&gpu, &mut renderer, &camera, &[scene.into()]));
        assert!(count == read.1 && psnr(&found, &read.0) > 60.0);
        assert!(psnr(&found, &original.0) > 22.0);
    }
}

#[test]
fn a_bad_chunk_leaves_the_coarse_level_and_is_reported_once() {
    let (gpu, camera) = (gpu(), camera([48, 32]));
    let mut renderer = tiles(&gpu, None);
    let damages: [(fn(&mut Files), _); 4] = [
        (|files| drop(files.remove("0_0/meta.json")), "0_0/meta.json"),
        (|files| drop(files.remove("0_0/sh0.webp")), "sh0.webp"),
        (|files| files.get_mut("0_0/means_l.webp").unwrap().truncate(100), "means_l.webp"),
        (|files| edit_index(files, |index| index["filenames"][0] = "3_0/meta.json".into()), "2304"),
    ];
    for (damage, word) in damages {
        let mut files = WALL.clone();
        damage(&mut files);
        let mut stream = stream(&gpu, &open(files).unwrap());
        for reports in [1, 0] {
            assert_eq!(settled(&mut renderer, &camera, &mut stream).1, 2304 / 2);
            let errors = stream.take_errors();
            assert!(errors.len() == reports && errors.iter().all(|e| e.to_string().contains(word)));
        }
    }
}

#[test]
fn a_late_chunk_holds_nothing_up_and_is_used_when_it_comes() {
    let (gpu, camera, gate) = (gpu(), camera([48, 32]), Arc::new(Mutex::new(())));
    let (closed, shared) = (gate.lock().unwrap(), gate.clone());
    LazyLock::force(&WALL);
    let source = Source::new(move |path: String| {
        drop((path == "0_0/meta.json").then(|| shared.lock()));
        std::future::ready(fetch(&WALL, &path))
    });
    let source = source.late_after(Duration::from_secs(3));
    let mut stream = stream(&gpu, &block_on(Levels::open(source, "lod-meta.json")).unwrap());
    let mut renderer = tiles(&gpu, None);
    assert_eq!(settled(&mut renderer, &camera, &mut stream).1, 2304 / 2);
    let kinds = Vec::from_iter(stream.take_errors().iter().map(FileError::kind));
    assert_eq!(kinds, [FileErrorKind::Io(io::ErrorKind::TimedOut)]);
    drop(closed);
    let arrives = (0..2000).any(|_| {
        std::thread::sleep(Duration::from_millis(5));
        gpu.submit(|batch| stream.update(batch)).unwrap();
        draw(&gpu, &mut renderer, &camera, &[Object::new(stream.scene())]).1 == 2304
    });
    assert!(arrives && stream.take_errors().is_empty());
}

#[test]
fn the_environment_is_always_drawn() {
    let (gpu, camera, mut files) = (gpu(), camera([48, 32]), WALL.clone());
    edit_index(&mut files, |index| index["environment"] = "5_0/meta.json".into());
    let mut stream = stream(&gpu, &open(files.clone()).unwrap());
    assert_eq!(settled(&mut tiles(&gpu, None), &camera, &mut stream).1, 2304 + 72);
    assert!((72..=90).contains(&settled(&mut tiles(&gpu, 90), &camera, &mut stream).1));
    let reader = SceneReader::new().companions(|path| fetch(&files, path));
    assert_eq!(reader.read_bytes(&files["lod-meta.json"]).unwrap().len(), 2304 + 72);
}

#[test]
fn a_bad_index_is_refused_by_name() {
    let leaf = |lod| json!({"bound": {"min": [0, 0, 0], "max": [1, 1, null]}, "lods": lod});
    for (key, value, words) in [
        ("version", json!(2), "version 2"),
        ("lodLevels", json!(0), "0 levels"),
        ("filenames", json!(["0_0/meta.json"]), "1 files"),
        ("environment", json!("../sky/meta.json"), "outside"),
        ("environment", json!("/sky/meta.json"), "outside"),
        ("tree", leaf(json!({})), "no splats"),
        ("tree", leaf(json!({"0": {"file": 0, "offset": u32::MAX, "count": 9}})), "9 splats"),
        ("tree", leaf(json!({"0": {"file": 0, "offset": 0, "count": 9000}})), "needs 9000"),
    ] {
        let mut files = WALL.clone();
        edit_index(&mut files, |index| index[key] = value);
        assert_error(open(files), &["meta.json", words]);
    }
    assert_error(open(Files::new()), &["lod-meta.json", "not found"]);
}

#[data_test]
fn playcanvass_own_levels_stream() {
    let (gpu, folder) = (gpu(), data("splats/real/playbot-streamed"));
    let levels = block_on(Levels::open(Source::folder(&folder), "lod-meta.json")).unwrap();
    assert_eq!((levels.counts(), levels.sh_degree()), (vec![8406, 3000, 1873], 2));
    let camera = Camera::look_at([96, 64], 0.8, Vec3::new(1.3, -1.1, -1.6), Vec3::ZERO, -Vec3::Y);
    let whole = GpuScene::new(&gpu, &Scene::open(&folder).unwrap()).unwrap();
    let (mut renderer, mut stream) = (tiles(&gpu, None), stream(&gpu, &levels));
    let (expected, _) = draw(&gpu, &mut renderer, &camera, &[Object::new(&whole)]);
    assert!(psnr(&settled(&mut renderer, &camera, &mut stream).0, &expected) > 60.0);
    renderer.set_budget(Some(3000));
    let (picture, count) = settled(&mut renderer, &camera, &mut stream);
    assert!((2000..=3000).contains(&count) && psnr(&picture, &expected) > 22.0, "{count}");
}
