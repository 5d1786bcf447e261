//! glTF's buffers, and checked views of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use glam::Vec4;

use super::document::{Document, item};
use crate::files::decode::array_at;
use crate::files::job::{Job, check_length};
use crate::files::text::quote;
use crate::files::{FileError, Result};

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    contents: Vec<Vec<u8>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn load(
        document: &'a Document,
        mut binary: Option<Vec<u8>>,
        job: &mut Job,
    ) -> Result<Self> {
        let changes_data = |name: &&String| {
            ["meshopt", "draco", "instancing"].iter().any(|part| name.contains(part))
        };
        if let Some(name) = document.extensions_required.iter().find(changes_data) {
            return Err(FileError::unsupported(format_args!(
                "it needs the extension {}",
                quote(name)
            )));
        }
        let (mut contents, mut total) = (Vec::new(), 0);
        for buffer in &document.buffers {
            let bytes = match buffer.uri.as_deref() {
                None => binary.take().unwrap_or_default(),
                Some(uri) if uri.starts_with("data:") => decode_data_uri(uri)?,
                Some(uri) => job.companion(&decode_percents(uri))?,
            };
            total += bytes.len() as u64;
            job.limit.check("its buffers", total)?;
            contents.push(bytes);
        }
        Ok(Self { document, contents })
    }

    pub(super) fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        let buffer = item(&self.contents, "buffer", view.buffer)?;
        let end = view.byte_offset.saturating_add(view.byte_length);
        check_length(format_args!("buffer view {index}"), end as u64, buffer.len() as u64)?;
        Ok(&buffer[view.byte_offset..end])
    }

    /// An accessor that has at least `least` components.
    pub(super) fn accessor(&self, index: usize, least: usize) -> Result<Values<'_>> {
        let accessor = item(&self.document.accessors, "accessor", index)?;
        let Some(view) = accessor.buffer_view.filter(|_| accessor.sparse.is_none()) else {
            return Err(FileError::unsupported("its accessor is sparse, or has no buffer view"));
        };
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|&s| s == accessor.shape);
        let width = shape.map(|position| position + 1).filter(|&width| width >= least);
        let Some((width, component)) = width.zip(Component::from_code(accessor.component_type))
        else {
            let (shape, code) = (quote(&accessor.shape), accessor.component_type);
            return Err(FileError::invalid(format_args!("it cannot be a {shape} of type {code}")));
        };
        let bytes = self.view(view)?.get(accessor.byte_offset..).unwrap_or_default();
        let size = width * component.size();
        let stride =
            self.document.buffer_views[view].byte_stride.filter(|&s| s != 0).unwrap_or(size);
        let (count, normalized) = (accessor.count, accessor.normalized);
        let end =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        if stride < size || end > bytes.len() {
            let message = format!("its {count} elements do not fit in buffer view {view}");
            return Err(FileError::invalid(message));
        }
        Ok(Values { count, bytes, stride, width, component, normalized })
    }
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Option<Self> {
        Some(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::F32 => 4,
        }
    }
}

/// The elements of an accessor, all of which lie within its bytes.
pub(super) struct Values<'a> {
    pub(super) count: usize,
    bytes: &'a [u8],
    stride: usize,
    width: usize,
    component: Component,
    normalized: bool,
}

impl Values<'_> {
    /// Components that the accessor lacks are 1.
    pub(super) fn get(&self, index: usize) -> Vec4 {
        let mut element = [1.0; 4];
        for (lane, value) in element[..self.width].iter_mut().enumerate() {
            let (bytes, at) = (self.bytes, index * self.stride + lane * self.component.size());
            let scaled =
                |raw: f32, most: f32| if self.normalized { (raw / most).max(-1.0) } else { raw };
            *value = match self.component {
                Component::I8 => scaled(bytes[at].cast_signed().into(), 127.0),
                Component::U8 => scaled(bytes[at].into(), 255.0),
                Component::I16 => scaled(i16::from_le_bytes(array_at(bytes, at)).into(), 32767.0),
                Component::U16 => scaled(u16::from_le_bytes(array_at(bytes, at)).into(), 65535.0),
                Component::F32 => f32::from_le_bytes(array_at(bytes, at)),
            };
        }
        element.into()
    }
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let data =
        uri.split_once(";base64,").and_then(|(_, data)| STANDARD_PAD_INDIFFERENT.decode(data).ok());
    data.ok_or_else(|| FileError::invalid("the data URI of a buffer is not base64"))
}

/// A percent sign that starts no escape stays, since some writers do not escape names.
fn decode_percents(uri: &str) -> String {
    let mut pieces = uri.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escape = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escape.unwrap_or(b'%'));
        bytes.extend(piece[if escape.is_some() { 2 } else { 0 }..].bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
