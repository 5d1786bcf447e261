//! Splitting a `.gltf` or `.glb` file into its JSON and binary chunk, and parsing the JSON.

use std::borrow::Cow;
use std::io;

use glam::DAffine3;
use serde_json::Value;

use super::buffers::Buffers;
use super::json::{Primitive, Root, item};
use super::{extensions, scene};
use crate::error::{Result, bail, ensure};
use crate::text::{self, quoted};

/// The bytes of a GLB's header: its signature, version and length.
pub(super) const GLB_HEADER: usize = 12;

/// The bytes before a chunk's data: its length and its kind.
pub(super) const CHUNK_HEADER: usize = 8;

const ONLY_VERSION_2: &str = "and only glTF 2 is read; export it again as that";

/// A glTF 2 file whose JSON has been parsed. It borrows the binary chunk of a GLB.
#[derive(Debug)]
pub struct Document<'a> {
    pub(super) root: Root,
    json: Cow<'a, str>,
    binary: Option<&'a [u8]>,
}

impl<'a> Document<'a> {
    /// Parses a `.gltf` or a `.glb`.
    ///
    /// # Errors
    ///
    /// If the file is cut short, is of another version, or is not glTF.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let json = text::decode(json);
        Ok(Self { root: parse_json(unpadded(&json))?, json, binary })
    }

    /// Checks that the geometry needs no extension but those that the caller has `handled`.
    ///
    /// Quantised attributes are accepted, and so are extensions that affect only appearance.
    ///
    /// # Errors
    ///
    /// If `extensionsRequired` has any other entry. The message names the first.
    pub fn check_extensions(&self, handled: &[&str]) -> Result<()> {
        extensions::check(&self.root.extensions_required, handled, unpadded(&self.json))
    }

    /// The primitives of the default scene in the order of its tree, each with its node's
    /// transform to the world.
    ///
    /// # Errors
    ///
    /// If the nodes are not a tree, refer to a node or mesh that does not exist, or instance more
    /// than 2²² primitives.
    pub fn primitives(&self) -> Result<Vec<(&Primitive, DAffine3)>> {
        let scene = scene::Scene::new(&self.root)?;
        let placed = scene.instances.iter().flat_map(|instance| {
            let transform = DAffine3::from_mat4(scene.world[instance.rig_node]);
            instance.mesh.primitives.iter().map(move |primitive| (primitive, transform))
        });
        Ok(placed.collect())
    }

    /// An accessor's declared number of elements, not yet checked against its buffer.
    ///
    /// # Errors
    ///
    /// If there is no such accessor.
    pub fn count(&self, accessor: usize) -> Result<usize> {
        let count = item(&self.root.accessors, "accessor", accessor)?.count;
        Ok(usize::try_from(count).unwrap_or(usize::MAX))
    }

    /// Loads the buffers. `fetch` is called with the percent-decoded URI of each one that is in
    /// another file. The file chooses those names, so `fetch` must decide which paths it is willing
    /// to open.
    ///
    /// # Errors
    ///
    /// If the buffers total more than `byte_limit` bytes. A buffer that cannot be loaded is an
    /// error only once it is used.
    pub fn buffers(
        &self,
        byte_limit: u64,
        mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Buffers<'_>> {
        Buffers::load(&self.root, self.binary, byte_limit, &mut fetch)
    }
}

/// Some writers pad the JSON chunk with zeros, where it should be spaces.
fn unpadded(json: &str) -> &str {
    json.trim_end_matches('\0')
}

/// The JSON chunk, and the binary one if there is one.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let [_, version, length, ..] = bytes.as_chunks().0 else {
        bail!(Truncated, "it is cut short in its header");
    };
    let (version, length) = (u32::from_le_bytes(*version), u32::from_le_bytes(*length) as usize);
    ensure!(version == 2, Unsupported, "it is glTF {version}.0, {ONLY_VERSION_2}");
    ensure!(length <= bytes.len(), Truncated, "it is cut short: {} of {length} bytes", bytes.len());
    let mut rest = &bytes[GLB_HEADER..];
    let Some(json) = take_chunk(&mut rest, b"JSON")? else {
        bail!(Invalid, "the GLB does not begin with its JSON");
    };
    Ok((json, take_chunk(&mut rest, b"BIN\0")?))
}

fn take_chunk<'a>(bytes: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>> {
    let [length, found, ..] = bytes.as_chunks().0 else { return Ok(None) };
    if found != kind {
        return Ok(None);
    }
    let (length, available) = (u32::from_le_bytes(*length) as usize, &bytes[CHUNK_HEADER..]);
    let Some((chunk, rest)) = available.split_at_checked(length) else {
        bail!(Truncated, "a chunk is cut short: {} of {length} bytes", available.len());
    };
    *bytes = rest;
    Ok(Some(chunk))
}

fn parse_json(json: &str) -> Result<Root> {
    match serde_json::from_str::<Root>(json) {
        Ok(root) => check_version(&root.asset).map(|()| root),
        Err(error) if error.is_eof() => {
            bail!(Truncated, "it is not a whole glTF: its JSON stops at line {}", error.line())
        }
        Err(error) if error.is_syntax() => bail!(Invalid, "it is not JSON: {error}"),
        Err(error) => {
            // glTF 1 has objects where glTF 2 has arrays.
            check_version(&serde_json::from_str::<Value>(json).unwrap_or_default()["asset"])?;
            bail!(Invalid, "it is not valid glTF 2: {error}")
        }
    }
}

fn check_version(asset: &Value) -> Result<()> {
    let version = match &asset["version"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        _ => return Ok(()),
    };
    let is_2 = version.split('.').next() == Some("2");
    let version = quoted(&version);
    ensure!(is_2, Unsupported, "it is glTF {}, {ONLY_VERSION_2}", version.trim_matches('"'));
    Ok(())
}
