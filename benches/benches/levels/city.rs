//! A streamed scene of many copies of one, whose chunks are made when they are asked for.
//!
//! It is laid out as `Levels` would lay out so many splats: leaves of 16,384, and chunks of up to
//! 65,536. No two copies share a splat, on the GPU or on the way there.

use std::collections::HashMap;
use std::io;

use anyhow::{Context, Result};
use glam::Vec3;
use pollster::block_on;
use serde_json::{Value, json};
use splats::{Format, Levels, Scene, SceneReader, SceneWriter, Source};

const CHUNK: usize = 1 << 16;
const LEAF: u64 = 1 << 14;

/// One copy, as it is published.
#[derive(Clone)]
pub(crate) struct Block {
    leaves: Vec<Value>,
    chunks: Vec<Scene>,
}

/// Where the copies stand: in rows that lead away from zero along z.
pub(crate) fn places(copies: u16) -> Vec<Vec3> {
    let width = copies.isqrt();
    let across = |copy| f32::from(copy % width) - f32::from(width - 1) / 2.0;
    (0..copies).map(|copy| 2.2 * Vec3::new(across(copy), 0.0, f32::from(copy / width))).collect()
}

impl Block {
    pub(crate) fn new(levels: &Levels) -> Result<Self> {
        let mut files = HashMap::new();
        SceneWriter::new(Format::Sog).write_levels(levels, |path, bytes| {
            files.insert(path.to_owned(), bytes.to_vec());
            Ok(())
        })?;
        let index: Value = serde_json::from_slice(&files["lod-meta.json"])?;
        let read = |name: &Value| {
            let name = name.as_str().context("a file has no name")?;
            let image = |image: &str| Ok(files[&name.replace("meta.json", image)].clone());
            Ok(SceneReader::new().companions(image).read_bytes(&files[name])?)
        };
        let chunks = list(&index["filenames"]).iter().map(read).collect::<Result<_>>()?;
        Ok(Self { leaves: large_leaves(&index["tree"]), chunks })
    }

    pub(crate) fn tiled(&self, places: Vec<Vec3>) -> Result<Levels> {
        // Small chunks hold several copies.
        let sharing: Vec<_> = self.chunks.iter().map(|chunk| CHUNK / chunk.len()).collect();
        let (mut names, mut leaves) = (Vec::new(), Vec::new());
        let mut numbers = vec![0; sharing.len()];
        for (copy, place) in places.iter().enumerate() {
            for file in (0..sharing.len()).filter(|&file| copy % sharing[file] == 0) {
                numbers[file] = names.len();
                names.push(format!("{file}-{copy}-{}", places.len().min(copy + sharing[file])));
            }
            for mut leaf in self.leaves.iter().cloned() {
                for end in ["min", "max"] {
                    let corner: [f32; 3] = serde_json::from_value(leaf["bound"][end].take())?;
                    leaf["bound"][end] = json!((Vec3::from(corner) + place).to_array());
                }
                for lod in leaf["lods"].as_object_mut().into_iter().flat_map(|map| map.values_mut())
                {
                    let file = usize::try_from(number(&lod["file"]))?;
                    let before = (copy % sharing[file] * self.chunks[file].len()) as u64;
                    lod["offset"] = json!(number(&lod["offset"]) + before);
                    lod["file"] = json!(numbers[file]);
                }
                leaves.push(leaf);
            }
        }
        let levels = self.leaves[0]["lods"].as_object().map(|lods| lods.len());
        let tree = json!({"bound": self.leaves[0]["bound"], "children": leaves});
        let index = json!({"lodLevels": levels, "filenames": names, "tree": tree}).to_string();
        let block = self.clone();
        let source = Source::new(move |path| {
            let is_index = path == "lod-meta.json";
            std::future::ready(if is_index {
                Ok(index.clone().into())
            } else {
                block.chunk(&path, &places)
            })
        });
        Ok(block_on(Levels::open(source, "lod-meta.json"))?)
    }

    /// A PLY of one of the block's chunks, for a range of the copies.
    fn chunk(&self, name: &str, places: &[Vec3]) -> io::Result<Vec<u8>> {
        let numbers: Vec<usize> = name.split('-').filter_map(|part| part.parse().ok()).collect();
        let (mut all, mut bytes) = (Scene::default(), Vec::new());
        for place in &places[numbers[1]..numbers[2]] {
            let mut copy = self.chunks[numbers[0]].clone();
            copy.translate(place.as_dvec3());
            all.append(&copy);
        }
        SceneWriter::new(Format::Ply).write(&all, &mut bytes).map_err(io::Error::other)?;
        Ok(bytes)
    }
}

/// The leaves below `node`, joined until they are as large as they may be.
fn large_leaves(node: &Value) -> Vec<Value> {
    let parts: Vec<_> = list(&node["children"]).iter().flat_map(large_leaves).collect();
    let count = |leaf: &Value, level: &str| number(&leaf["lods"][level]["count"]);
    let [first, second] = match &parts[..] {
        [] => return vec![node.clone()],
        [a, b] if count(a, "0") + count(b, "0") <= LEAF => [a, b],
        _ => return parts,
    };
    let mut lods = first["lods"].clone();
    for (level, lod) in lods.as_object_mut().into_iter().flatten() {
        let cost = |leaf: &Value| leaf["lods"][level]["mergeCost"].as_f64().unwrap_or(0.0);
        lod["count"] = json!(count(first, level) + count(second, level));
        lod["mergeCost"] = json!(cost(first) + cost(second));
    }
    vec![json!({"bound": node["bound"], "lods": lods})]
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}
