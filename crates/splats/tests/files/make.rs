//! Small valid files of every format.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use splats::glam::{Quat, Vec3};
use splats::{FileError, Scene, SceneReader, Splat};

/// Files by name. The first is the one to open.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

pub(crate) fn read_files(reader: SceneReader, files: &Files) -> Result<Scene, FileError> {
    let fetch = |name: &str| {
        let found = files.iter().find(|file| file.0 == name);
        found.map(|file| file.1.clone()).ok_or(std::io::ErrorKind::NotFound.into())
    };
    reader.name(&files[0].0).companions(fetch).read_bytes(&files[0].1)
}

/// Bytes with no pattern.
pub(crate) fn noise(len: usize) -> Vec<u8> {
    let states = std::iter::successors(Some(0x9e37_79b9u32), |s| {
        Some(s.wrapping_mul(747_796_405).wrapping_add(1))
    });
    states.map(|state| state.to_be_bytes()[0]).take(len).collect()
}

/// A scene in which no two values are alike.
pub(crate) fn scene(count: usize, sh_degree: u32) -> Scene {
    let mut angle = 0.0f64;
    let mut vector = || {
        angle += 1.0;
        splats::glam::DVec3::new(1.3, 2.9, 4.7).map(|speed| (speed * angle).sin()).as_vec3()
    };
    let splats = (0..count).map(|_| Splat {
        center: 5.0 * vector(),
        scale: (2.0 * vector() - 3.0).exp(),
        rotation: Quat::from_scaled_axis(2.0 * vector()),
        color: 0.5 + vector(),
        opacity: 0.5 + 0.49 * vector().x,
    });
    let splats = splats.collect();
    let coefficients = count * (sh_degree * (sh_degree + 2)) as usize;
    Scene::with_sh(splats, sh_degree, (0..coefficients).map(|_| vector()).collect()).unwrap()
}

/// A PLY file with one `vertex` element, as columns to rearrange.
#[derive(Clone)]
pub(crate) struct Ply {
    pub(crate) comments: Vec<&'static str>,
    /// Each property's type, name and values.
    pub(crate) columns: Vec<(&'static str, String, Vec<f32>)>,
}

impl Ply {
    pub(crate) fn of(scene: &Scene) -> Self {
        let mut ply = Self { comments: Vec::new(), columns: Vec::new() };
        let mut add = |name: String, value: &dyn Fn(&Splat, &[Vec3]) -> f32| {
            let values = scene.splats().iter().enumerate().map(|(i, s)| value(s, scene.sh(i)));
            ply.columns.push(("float", name, values.collect()));
        };
        let count = (scene.sh_degree() * (scene.sh_degree() + 2)) as usize;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            add(name.into(), &|s, _| s.center[axis]);
            add(format!("scale_{axis}"), &|s, _| s.scale[axis].ln());
            add(format!("f_dc_{axis}"), &|s, _| (s.color[axis] - 0.5) * 3.544_907_7);
            // Trainers do not keep quaternions at unit length.
            add(format!("rot_{}", axis + 1), &|s, _| 1.3 * s.rotation.xyz()[axis]);
            (0..count)
                .for_each(|k| add(format!("f_rest_{}", axis * count + k), &|_, sh| sh[k][axis]));
        }
        add("rot_0".into(), &|s, _| 1.3 * s.rotation.w);
        add("opacity".into(), &|s, _| (s.opacity / (1.0 - s.opacity)).ln());
        ply
    }

    pub(crate) fn column(&mut self, name: &str) -> &mut Vec<f32> {
        &mut self.columns.iter_mut().find(|column| column.1 == name).unwrap().2
    }

    pub(crate) fn without(mut self, prefix: &str) -> Self {
        self.columns.retain(|column| !column.1.starts_with(prefix));
        self
    }

    pub(crate) fn encode(&self, format: &str) -> Vec<u8> {
        let count = self.columns[0].2.len();
        let mut out = format!("ply\nformat {format} 1.0\n").into_bytes();
        self.comments.iter().for_each(|comment| writeln!(out, "comment {comment}").unwrap());
        writeln!(out, "element vertex {count}").unwrap();
        self.columns
            .iter()
            .for_each(|(kind, name, _)| writeln!(out, "property {kind} {name}").unwrap());
        out.extend(b"end_header\n");
        for row in 0..count {
            let cells = self.columns.iter().map(|(kind, _, values)| (*kind, values[row]));
            if format == "ascii" {
                let words: Vec<_> = cells.map(|(_, value)| value.to_string()).collect();
                writeln!(out, "{}", words.join(" ")).unwrap();
                continue;
            }
            for (kind, value) in cells {
                let mut bytes = match kind {
                    "double" => f64::from(value).to_le_bytes().to_vec(),
                    "uchar" => vec![value.to_string().parse().unwrap()],
                    "int16" => value.to_string().parse::<i16>().unwrap().to_le_bytes().to_vec(),
                    _ => value.to_le_bytes().to_vec(),
                };
                if format == "binary_big_endian" {
                    bytes.reverse();
                }
                out.extend(bytes);
            }
        }
        out
    }

    pub(crate) fn binary(&self) -> Vec<u8> {
        self.encode("binary_little_endian")
    }

    pub(crate) fn ascii(&self) -> String {
        String::from_utf8(self.encode("ascii")).unwrap()
    }
}

/// Replaces the first `old` in `bytes`.
#[track_caller]
pub(crate) fn replace(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

/// Compressed PLY of the older kind, with no colour ranges. Centres span -1 to 3 and log scales
/// -4 to 0. `sh` has nine bytes a splat.
pub(crate) fn compressed_ply(words: &[[u32; 4]], sh: &[u8]) -> Vec<u8> {
    let (count, chunks) = (words.len(), words.len().div_ceil(256));
    let mut out = format!("ply\nformat binary_little_endian 1.0\nelement chunk {chunks}\n");
    for stem in ["min", "max", "min_scale", "max_scale"] {
        out.extend(["x", "y", "z"].map(|axis| format!("property float {stem}_{axis}\n")));
    }
    out += &format!("element vertex {count}\n");
    out.extend(
        ["position", "rotation", "scale", "color"].map(|n| format!("property uint packed_{n}\n")),
    );
    out += &format!("element sh {count}\n");
    out.extend((0..9).map(|index| format!("property uchar f_rest_{index}\n")));
    let ranges = [[-1.0f32; 3], [3.0; 3], [-4.0; 3], [0.0; 3]].repeat(chunks);
    [
        out.as_bytes(),
        b"end_header\n",
        bytemuck::cast_slice(&ranges),
        bytemuck::cast_slice(words),
        sh,
    ]
    .concat()
}

pub(crate) fn dot_splat(scene: &Scene) -> Vec<u8> {
    let record = |splat: &Splat| {
        let floats = [splat.center, splat.scale];
        [bytemuck::cast_slice(&floats), &[255, 51, 0, 102, 192, 128, 64, 128][..]].concat()
    };
    scene.splats().iter().flat_map(record).collect()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// An SPZ file of degree 1, whose splats are all alike.
#[derive(Clone, Default)]
pub(crate) struct Spz {
    pub(crate) version: u32,
    pub(crate) count: u32,
    pub(crate) flags: u8,
    pub(crate) extensions: Vec<u32>,
}

impl Spz {
    pub(crate) fn new(version: u32) -> Self {
        Self { version, count: 5, ..Self::default() }
    }

    fn header(&self, streams: u8) -> Vec<u8> {
        let numbers = [self.version, self.count];
        [b"NGSP", bytemuck::cast_slice(&numbers), &[1, 12, self.flags, streams]].concat()
    }

    /// The centre is (1.5, -2, 0.25), and the rotation about (0.6, 0, 0, 0.8).
    fn columns(&self) -> [Vec<u8>; 6] {
        let center: &[u8] = match self.version {
            1 => &[0x00, 0x3e, 0x00, 0xc0, 0x00, 0x34],
            _ => &[0x00, 0x18, 0x00, 0x00, 0xe0, 0xff, 0x00, 0x04, 0x00],
        };
        let smallest_three = ((3u32 << 30) | (434 << 20)).to_le_bytes();
        let rotation: &[u8] = if self.version < 3 { &[204, 128, 128] } else { &smallest_three };
        let sh = [0, 128, 192, 128, 128, 128, 128, 128, 160];
        [center, &[51], &[0, 255, 255], &[160, 144, 0], rotation, &sh]
            .map(|b| b.repeat(self.count as usize))
    }

    /// The layout of versions 1 to 3, before gzip.
    pub(crate) fn joined(&self) -> Vec<u8> {
        [&self.header(0), &self.columns().concat(), bytemuck::cast_slice(&self.extensions)].concat()
    }

    /// The layout of version 4.
    pub(crate) fn streams(&self) -> Vec<u8> {
        let table_offset = 32 + 4 * u32::try_from(self.extensions.len()).unwrap();
        let (mut table, mut streams) = (Vec::new(), Vec::new());
        for column in self.columns() {
            let level = ruzstd::encoding::CompressionLevel::Fastest;
            let packed = ruzstd::encoding::compress_to_vec(&column[..], level);
            table.extend([packed.len() as u64, column.len() as u64]);
            streams.extend(packed);
        }
        let words = [&[table_offset, 0, 0, 0], &self.extensions[..]].concat();
        [&self.header(6), bytemuck::cast_slice(&words), bytemuck::cast_slice(&table), &streams]
            .concat()
    }
}

pub(crate) fn webp([width, height]: [u32; 2], pixels: &[u8]) -> Vec<u8> {
    use image_webp::{ColorType, WebPEncoder};
    let rgb = pixels.len() == (3 * width * height) as usize;
    let mut out = Vec::new();
    let color = if rgb { ColorType::Rgb8 } else { ColorType::Rgba8 };
    WebPEncoder::new(&mut out).encode(pixels, width, height, color).unwrap();
    out
}

/// An unzipped SOG of 14 splats of degree 1, whose `meta.json` is first passed to `edit`.
pub(crate) fn sog(version: u32, edit: impl FnOnce(&mut Value)) -> Files {
    let values = |files: &[&str]| match version {
        1 => json!({"files": files, "mins": -2.0, "maxs": 0.55}),
        _ => {
            json!({"files": files, "codebook": Vec::from_iter((-200..56).map(|i| f64::from(i) / 100.0))})
        }
    };
    let mut meta = json!({
        "means": {"files": ["l.webp", "u.webp"], "shape": [14, 3], "mins": [-1, -1, -1], "maxs": [1, 2, 3]},
        "quats": {"files": ["q.webp"]},
        "scales": values(&["s.webp"]),
        "sh0": values(&["c.webp"]),
        "shN": values(&["palette.webp", "labels.webp"]),
    });
    if version > 1 {
        (meta["version"], meta["count"]) = (version.into(), 14.into());
    }
    edit(&mut meta);
    let image = |name: &str, pixels: &[u8]| (format!("{name}.webp"), webp([4, 4], pixels));
    vec![
        ("meta.json".to_owned(), meta.to_string().into_bytes()),
        image("l", &noise(48)),
        image("u", &noise(64)),
        image("q", &[128, 200, 128, 252].repeat(16)),
        image("s", &noise(48)),
        image("c", &[200, 100, 0, 255].repeat(16)),
        ("palette.webp".to_owned(), webp([192, 1], &noise(3 * 192))),
        image("labels", &[7, 0, 0].repeat(16)),
    ]
}

pub(crate) fn zip(files: &Files, folder: &str, method: zip::CompressionMethod) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(method);
    for (name, bytes) in files {
        writer.start_file(format!("{folder}{name}"), options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A glTF file with one primitive, to edit before it is encoded.
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Gltf {
    pub(crate) fn of(scene: &Scene) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [
                {"mode": 0, "extensions": {"KHR_gaussian_splatting": {"kernel": "ellipse"}}}
            ]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        let mut add = |name: &str, shape, value: &dyn Fn(&Splat, &[Vec3]) -> Vec<f32>| {
            let values = scene.splats().iter().enumerate().flat_map(|(i, s)| value(s, scene.sh(i)));
            let accessor = json!({"type": shape, "componentType": 5126, "count": scene.len()});
            gltf.set(name, accessor, bytemuck::cast_slice(&values.collect::<Vec<_>>()));
        };
        let named = |name: &str| format!("KHR_gaussian_splatting:{name}");
        add("POSITION", "VEC3", &|s, _| s.center.to_array().into());
        add(&named("ROTATION"), "VEC4", &|s, _| s.rotation.to_array().into());
        add(&named("SCALE"), "VEC3", &|s, _| s.scale.to_array().into());
        add(&named("OPACITY"), "SCALAR", &|s, _| vec![s.opacity]);
        add(&named("SH_DEGREE_0_COEF_0"), "VEC3", &|s, _| {
            ((s.color - 0.5) * 3.544_907_7).to_array().into()
        });
        let coefficients = (1..=scene.sh_degree()).flat_map(|l| (0..=2 * l).map(move |n| (l, n)));
        for (k, (l, n)) in coefficients.enumerate() {
            add(&named(&format!("SH_DEGREE_{l}_COEF_{n}")), "VEC3", &|_, sh| {
                sh[k].to_array().into()
            });
        }
        gltf
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Points an attribute at a new accessor and buffer view, and returns the index of both.
    pub(crate) fn set(&mut self, name: &str, mut accessor: Value, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let index = views.len();
        views
            .push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}));
        self.buffer.extend(bytes);
        accessor["bufferView"] = index.into();
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.primitive()["attributes"][name] = index.into();
        index
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let json = self.json.to_string();
        let size = |len: usize| u32::try_from(len).unwrap().to_le_bytes();
        let header = [*b"glTF", size(2), size(28 + json.len() + self.buffer.len())].concat();
        let json_chunk = [&size(json.len()), b"JSON", json.as_bytes()].concat();
        [&header[..], &json_chunk, &size(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// The JSON, and the buffer in a file beside it.
    pub(crate) fn separate(mut self) -> Files {
        self.json["buffers"][0]["uri"] = "my%20scene.bin".into();
        vec![("a.gltf".into(), self.json.to_string().into()), ("my scene.bin".into(), self.buffer)]
    }
}

/// A valid sample of each format, version and container.
pub(crate) fn samples() -> Vec<Files> {
    let scene = scene(6, 1);
    let words = bytemuck::pod_collect_to_vec(&noise(16 * 300));
    let single = [
        ("little.ply", Ply::of(&scene).binary()),
        ("big.ply", Ply::of(&scene).encode("binary_big_endian")),
        ("ascii.ply", Ply::of(&scene).encode("ascii")),
        ("compressed.ply", compressed_ply(&words, &noise(9 * 300))),
        ("a.splat", dot_splat(&scene)),
        ("v1.spz", Spz::new(1).joined()),
        ("v2.spz", gzip(&Spz::new(2).joined())),
        ("v3.spz", Spz::new(3).joined()),
        ("v4.spz", Spz::new(4).streams()),
        ("stored.sog", zip(&sog(2, |_| ()), "", zip::CompressionMethod::Stored)),
        ("deflated.sog", zip(&sog(3, |_| ()), "", zip::CompressionMethod::Deflated)),
        ("a.glb", Gltf::of(&scene).glb()),
    ];
    let single = single.into_iter().map(|(name, bytes)| vec![(name.to_owned(), bytes)]);
    single.chain([1, 2, 3].map(|v| sog(v, |_| ()))).chain([Gltf::of(&scene).separate()]).collect()
}
