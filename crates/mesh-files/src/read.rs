//! Opening a file: detecting its format and calling that format's reader.

use std::path::{Component, Path};
use std::{fs, io};

use crate::error::{Error, Result, bail, ensure};
use crate::model::Model;
use crate::{gltf, obj, ply, stl, text};

/// How many bytes at the start of a file are examined to detect its format.
const SNIFF_BYTES: usize = 4096;

const NOT_A_MESH: &str = "it is not a mesh in OBJ, PLY, STL or glTF format";

impl Model {
    /// Reads an OBJ, PLY, STL, glTF or GLB file. The format is detected from its contents.
    ///
    /// A glTF file's buffers may be in its folder or below it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is past a limit or has no triangles. The message
    /// names the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = fs::read(path).map_err(|error| Error::from(error).context(&name))?;
        Self::from_bytes_with(&name, &bytes, |name| read_relative_to(path, name))
    }

    /// Reads a file that is in memory. `name` appears in errors, and if it ends in `.stl`,
    /// identifies a binary STL whose length does not match its header.
    ///
    /// # Errors
    ///
    /// As [`Self::open`], and if it is a glTF file whose buffers are in other files.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let message = "it was not given with the file; save them as one .glb";
        Self::from_bytes_with(name, bytes, |_| {
            Err(io::Error::new(io::ErrorKind::NotFound, message))
        })
    }

    /// Like [`Self::from_bytes`], and gets the buffers that a glTF file names from `fetch`.
    ///
    /// The file chooses the names, so `fetch` must decide which paths it is willing to open.
    ///
    /// # Errors
    ///
    /// As [`Self::open`], and if `fetch` fails for a buffer that the mesh needs.
    pub fn from_bytes_with(
        name: &str,
        bytes: &[u8],
        mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        read(name, bytes, &mut fetch).map_err(|error| error.context(name))
    }
}

fn read(
    name: &str,
    bytes: &[u8],
    fetch: &mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<Model> {
    ensure!(!bytes.is_empty(), Foreign, "the file is empty");
    let head = text::decode(&bytes[..bytes.len().min(SNIFF_BYTES)]);
    // The header of a binary STL is free text, and often begins with "solid" as a text STL does.
    if stl::has_binary_length(bytes) {
        return stl::read_binary(bytes);
    } else if bytes.starts_with(b"glTF") {
        return gltf::read(bytes, fetch);
    } else if ply::is_ply(&head) {
        return ply::read(bytes);
    }
    let text = text::decode(bytes);
    let is_stl = head.starts_with("solid") || name.to_ascii_lowercase().ends_with(".stl");
    if text::is_binary(&text) {
        ensure!(is_stl, Foreign, "{NOT_A_MESH}, or it is damaged");
        ensure!(!stl::is_text(&head), Invalid, "it is damaged: there are zero bytes in its text");
        return stl::read_binary(bytes);
    }
    let after_brace = text.trim_start().strip_prefix('{').map(str::trim_start);
    if after_brace.is_some_and(|json| json.starts_with(['"', '}'])) {
        gltf::read(bytes, fetch)
    } else if stl::is_text(&head) {
        stl::read_text(&text)
    } else {
        match obj::read(&text)? {
            Some(model) => Ok(model),
            None if is_stl && text.contains('\0') => stl::read_binary(bytes),
            None => bail!(Foreign, "{NOT_A_MESH}: no vertices"),
        }
    }
}

/// Reads the file `name` from the folder of the model at `path`. A downloaded model must not be
/// able to read any file on the machine, so absolute paths, URLs and `..` are refused.
fn read_relative_to(path: &Path, name: &str) -> io::Result<Vec<u8>> {
    let refuse = |why| Err(io::Error::new(io::ErrorKind::InvalidInput, why));
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if name.contains(':') || !Path::new(name).components().all(stays_inside) {
        return refuse("it must be a relative path that does not lead outside the model's folder");
    }
    let path = path.with_file_name(name);
    if !fs::metadata(&path)?.is_file() {
        return refuse("it is not a file");
    }
    fs::read(path)
}
