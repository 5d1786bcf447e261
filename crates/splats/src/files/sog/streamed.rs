//! Streamed SOG: a `lod-meta.json` beside many SOG sets, one for each chunk. Its tree gives each
//! level of each leaf as a range of splats in one chunk.
//!
//! Two keys are our own, and other readers skip them: a leaf's `core`, and each level's `mergeCost`.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::meta::Meta;
use crate::files::job::Job;
use crate::files::{FileError, Result, text};
use crate::levels::index::{Chunk, Index, Leaf, MAX_LEVELS, Run};
use crate::{Bounds, Scene};

/// Where a file has no `mergeCost`, each halving of a leaf's splats is assumed to add this fraction
/// of the leaf's area as error.
const HALVING_COST: f32 = 0.03;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct LodMeta {
    version: Option<u32>,
    #[serde(skip_deserializing)]
    count: u64,
    #[serde(skip_deserializing)]
    counts: Vec<u64>,
    lod_levels: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<String>,
    filenames: Vec<String>,
    tree: Node,
}

#[derive(Deserialize, Serialize)]
struct Node {
    bound: Corners,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<Node>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    lods: BTreeMap<u32, Lod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<[f32; 4]>,
}

/// JavaScript writes an infinite or NaN number as `null`.
#[derive(Deserialize, Serialize)]
struct Corners {
    min: [Option<f32>; 3],
    max: [Option<f32>; 3],
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Lod {
    file: u32,
    offset: u32,
    count: u32,
    merge_cost: Option<f32>,
}

/// A parsed `lod-meta.json`. Paths are relative to its folder.
pub(crate) struct Manifest {
    pub(crate) index: Index,
    /// The file of each chunk.
    pub(crate) names: Vec<String>,
    /// The file of a background, such as a sky, which has no levels of detail.
    pub(crate) environment: Option<String>,
}

impl Manifest {
    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        let meta = text::parse_json::<LodMeta>(json).and_then(Self::of);
        meta.map_err(|error| error.within("the index of a streamed SOG"))
    }

    fn of(meta: LodMeta) -> Result<Self> {
        if let Some(version @ (0 | 2..)) = meta.version {
            return Err(FileError::unsupported(format_args!("version {version} is not 1")));
        }
        if !(1..=MAX_LEVELS).contains(&meta.lod_levels) {
            let message = format!("it has {} levels, not 1 to {MAX_LEVELS}", meta.lod_levels);
            return Err(FileError::invalid(message));
        }
        let chunks = vec![Chunk::default(); meta.filenames.len()];
        let (mut index, mut nodes) = (Index { leaves: Vec::new(), chunks }, vec![meta.tree]);
        while let Some(mut node) = nodes.pop() {
            nodes.extend(node.children.drain(..).rev());
            let leaf = node.into_leaf(meta.lod_levels, &mut index.chunks)?;
            index.leaves.extend(leaf);
        }
        if index.leaves.is_empty() {
            return Err(FileError::invalid("its tree holds no splats"));
        }
        Ok(Self { index, names: meta.filenames, environment: meta.environment })
    }

    /// `turn` takes the index's axes to those of the files.
    pub(in crate::files) fn to_json(&self, turn: Affine3A) -> Vec<u8> {
        let counts = self.index.counts();
        let meta = LodMeta {
            version: Some(1),
            count: counts.iter().sum(),
            lod_levels: self.index.coarsest() + 1,
            counts,
            environment: None,
            filenames: self.names.clone(),
            tree: self.node(&self.index.leaves, turn).0,
        };
        serde_json::to_vec(&meta).expect("every key is a string or a number")
    }

    /// The subtree over `leaves`, which is not empty. Leaves are in k-d tree order, so splitting at
    /// a power of two gives compact boxes.
    fn node(&self, leaves: &[Leaf], turn: Affine3A) -> (Node, Bounds) {
        let node = |bounds: Bounds, children, lods, core| {
            let [min, max] = [bounds.min, bounds.max].map(|end| end.to_array().map(Some));
            (Node { bound: Corners { min, max }, children, lods, core }, bounds)
        };
        if let [leaf] = leaves {
            let lod = |&Run { chunk, offset, count, error }: &Run| {
                let lod = Lod { file: chunk, offset, count, merge_cost: Some(error) };
                (self.index.chunks[chunk as usize].level, lod)
            };
            let core = turn.transform_point3(leaf.core.truncate()).extend(leaf.core.w);
            let lods = leaf.runs.iter().map(lod).collect();
            return node(leaf.bounds.transformed(turn), Vec::new(), lods, Some(core.into()));
        }
        let (low, high) = leaves.split_at(leaves.len().next_power_of_two() / 2);
        let [low, high] = [low, high].map(|half| self.node(half, turn));
        node(low.1.union(&high.1), vec![low.0, high.0], BTreeMap::new(), None)
    }
}

impl Node {
    /// The leaf that this node describes, or `None` if it has no splats of its own. Raises the
    /// counts of `chunks` to cover the ranges that it uses.
    fn into_leaf(self, levels: u32, chunks: &mut [Chunk]) -> Result<Option<Leaf>> {
        let [a, b] = [(self.bound.min, f32::MIN), (self.bound.max, f32::MAX)]
            .map(|(end, farthest)| Vec3::from(end.map(|value| value.unwrap_or(farthest))));
        let bounds = Bounds { min: a.min(b), max: a.max(b) }.clamped();
        let size = (bounds.max - bounds.min).min(Vec3::splat(1e15));
        let area = (size * Vec3::new(size.y, size.z, size.x)).max_element();
        let Some(finest) = self.lods.values().map(|lod| lod.count).find(|&count| count > 0) else {
            return Ok(None);
        };
        let guess =
            |count: u32| HALVING_COST * area * (finest as f32 / (count as f32 + 0.5)).log2();

        let mut runs = Vec::new();
        for (&level, &Lod { file, offset, count, merge_cost }) in &self.lods {
            let chunk = chunks.get_mut(file as usize).filter(|_| level < levels);
            let Some((chunk, end)) = chunk.zip(offset.checked_add(count)) else {
                return Err(FileError::invalid(format_args!(
                    "a leaf's level {level} names {count} splats from {offset} on in file {file}, \
                     and there are {levels} levels and {} files",
                    chunks.len()
                )));
            };
            if count > 0 {
                *chunk = Chunk { level: chunk.level.max(level), count: chunk.count.max(end) };
                let error = merge_cost.unwrap_or_else(|| guess(count));
                runs.push(Run { chunk: file, offset, count, error });
            }
        }
        // A sparse leaf has no splats in the coarsest level. Give it an empty one, so that a frame
        // may choose to draw nothing there.
        if self.lods.get(&(levels - 1)).is_none_or(|lod| lod.count == 0) {
            let last = runs[runs.len() - 1];
            runs.push(Run { count: 0, error: last.error + guess(0) - guess(last.count), ..last });
        }
        let around = bounds.center().extend(size.length() / 2.0);
        let core = self.core.map(Vec4::from).filter(|core| core.is_finite()).unwrap_or(around);
        Ok(Some(Leaf { bounds, core, runs }))
    }
}

/// Whether `json` is a streamed SOG's index, and not the `meta.json` of one set.
pub(in crate::files) fn is_index(json: &[u8]) -> bool {
    const KEY: &[u8] = b"\"lodLevels\"";
    text::to_utf8(json).windows(KEY.len()).any(|window| window == KEY)
}

/// Resolves `name` against the folder of the file at `path`. Fails if it leads out of that folder.
pub(crate) fn resolve_beside(path: &str, name: &str) -> Result<String> {
    if name.contains(['\\', ':']) || name.split('/').any(|part| part.is_empty() || part == "..") {
        let message = format!("{} is outside the scene's folder", text::quote(name));
        return Err(FileError::invalid(message));
    }
    Ok(format!("{}{name}", path.trim_end_matches(|c| c != '/')))
}

/// The images that a set's `meta.json` names.
pub(crate) fn image_names(json: &[u8]) -> Result<Vec<String>> {
    Ok(text::parse_json::<Meta>(json)?.image_names()?.into_iter().map(str::to_owned).collect())
}

/// The finest level of every leaf and the environment, as one scene.
pub(super) fn read_finest(json: &[u8], job: &mut Job) -> Result<Scene> {
    let Manifest { index, names, environment } = Manifest::parse(json)?;
    let mut parts = BTreeMap::<&str, Vec<Run>>::new();
    for &run in index.leaves.iter().map(|leaf| &leaf.runs[0]) {
        parts.entry(&names[run.chunk as usize]).or_default().push(run);
    }
    let total = parts.values().flatten().map(|run| u64::from(run.count)).sum();
    parts.extend(environment.as_deref().map(|name| (name, Vec::new())));
    let (mut all, count) = (Scene::default(), parts.len() as f32);
    for (done, (name, runs)) in parts.into_iter().enumerate() {
        job.span = done as f32 / count..(done + 1) as f32 / count;
        let json = job.companion(&resolve_beside("", name)?)?;
        let mut set = super::read_set(&json, name, job).map_err(|error| error.within(name))?;
        job.check_size(total, set.sh_degree())?;
        let mut wanted = vec![runs.is_empty(); set.len()];
        for Run { offset, count, .. } in runs {
            check_count(name, &set, offset + count)?;
            wanted[offset as usize..][..count as usize].fill(true);
        }
        let mut wanted = wanted.into_iter();
        set.retain(|_| wanted.next() == Some(true));
        if all.is_empty() {
            all = set;
        } else {
            all.append(&set);
        }
    }
    Ok(all)
}

/// Fails if `chunk` has fewer than the `count` splats that the index refers to.
pub(crate) fn check_count(name: &str, chunk: &Scene, count: u32) -> Result<()> {
    if chunk.len() >= count as usize {
        return Ok(());
    }
    let message = format!("it has {} usable splats, and the index needs {count}", chunk.len());
    Err(FileError::invalid(message).within(name))
}
