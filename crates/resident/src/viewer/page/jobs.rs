//! Decoding and encoding files, in a worker that the page ends if the user cancels.

use std::io;

use anyhow::{Context, Result};
use js_sys::{Array, Function, Uint8Array};
use mesh_files::Model;
use splats::{FileError, Scene, SceneReader};
use wasm_bindgen::prelude::*;

use super::{for_javascript, parcel};
use crate::viewer::files::{self, Source};

/// Decodes the files called `names` into a [parcel] for the rendering worker, and calls `report`
/// with the fraction done.
#[wasm_bindgen]
pub fn decode(names: Vec<String>, read: Function, report: &Function) -> Result<Vec<u8>, JsError> {
    let report = |done: f32| _ = report.call1(&JsValue::NULL, &done.into());
    Ok(parcel::pack_opened(&files::read(&Files(read), &names, &report).map_err(for_javascript)?))
}

/// Encodes the scene in a [parcel] as a file. Returns an array of the file's bytes, followed by any
/// warnings.
#[wasm_bindgen]
pub fn encode(parcel: Vec<u8>) -> Result<Array, JsError> {
    let (bytes, warnings) =
        parcel::unpack_export(parcel).and_then(files::Export::encode).map_err(for_javascript)?;
    Ok([Uint8Array::from(&bytes[..]).into()]
        .into_iter()
        .chain(warnings.into_iter().map(JsValue::from))
        .collect())
}

/// A JavaScript function from a file's name to its bytes.
pub(super) struct Files(pub(super) Function);

impl Files {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match self.0.call1(&JsValue::NULL, &name.into()) {
            Ok(bytes) => Ok(bytes.unchecked_into::<Uint8Array>().to_vec()),
            Err(error) => Err(io::Error::other(String::from(
                error.unchecked_into::<js_sys::Error>().message(),
            ))),
        }
    }
}

impl Source for Files {
    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.read(name).with_context(|| name.to_owned())
    }

    fn splats<'a>(&'a self, name: &'a str, reader: SceneReader<'a>) -> Result<Scene, FileError> {
        let bytes =
            self.read(name).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        reader.name(name).companions(|name| self.read(name)).read_bytes(&bytes)
    }

    fn model(&self, name: &str) -> Result<Model> {
        Ok(Model::from_bytes_with(name, &self.bytes(name)?, |name| self.read(name))?)
    }
}
