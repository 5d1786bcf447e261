//! glTF's buffers, and checked views of them.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::{fmt, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::accessor::{Accessor, View};
use super::json::{Root, item};
use crate::error::{Error, ErrorKind, Result, bail, ensure};

/// The data of a [`Document`](super::Document).
pub struct Buffers<'a> {
    pub(super) root: &'a Root,
    /// Each buffer's bytes, or why it could not be loaded, which is reported only if it is used.
    contents: Vec<Result<Cow<'a, [u8]>>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn load(
        root: &'a Root,
        mut binary: Option<&'a [u8]>,
        byte_limit: u64,
        fetch: &mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let (mut contents, mut total) = (Vec::new(), 0);
        for (index, buffer) in root.buffers.iter().enumerate() {
            let bytes = match (&buffer.uri, binary) {
                (Some(uri), _) => load_uri(uri, fetch).map(Cow::Owned),
                (None, Some(chunk)) => {
                    binary = None;
                    Ok(Cow::Borrowed(chunk))
                }
                (None, None) => {
                    Err(Error::new(ErrorKind::Truncated, format!("buffer {index} has no data")))
                }
            };
            total += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
            ensure!(
                total <= byte_limit,
                TooLarge,
                "its buffers would take {total} bytes, over the size limit of {byte_limit}"
            );
            contents.push(bytes);
        }
        Ok(Self { root, contents })
    }

    /// The bytes of a buffer view.
    ///
    /// # Errors
    ///
    /// If there is no such view, or its buffer is missing or too short.
    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, "buffer view", index)?;
        let buffer = item(&self.contents, "buffer", view.buffer)?.as_ref().map_err(Error::clone)?;
        let end = view.byte_offset.saturating_add(view.byte_length);
        let range = usize::try_from(view.byte_offset).ok().zip(usize::try_from(end).ok());
        let Some(bytes) = range.and_then(|(start, end)| buffer.get(start..end)) else {
            let available = buffer.len();
            bail!(
                Truncated,
                "its buffer is cut short: {available} bytes, where view {index} needs {end}"
            );
        };
        Ok(bytes)
    }

    /// An accessor whose elements have a number of `components` in this range.
    ///
    /// # Errors
    ///
    /// If there is no such accessor, it is of another shape, or it has no data or too little.
    pub fn accessor(
        &self,
        index: usize,
        components: RangeInclusive<usize>,
    ) -> Result<Accessor<'_>> {
        let stored = item(&self.root.accessors, "accessor", index)?;
        let has_data = stored.buffer_view.is_some() || stored.sparse.is_some();
        ensure!(has_data, Unsupported, "accessor {index} has no buffer view");
        self.accessor_or_zeros(index, components)
    }

    /// Like [`accessor`](Self::accessor), but one with no data reads as zeros, as glTF specifies.
    /// Its count is then not bounded by any buffer, so the caller must check it.
    pub(super) fn accessor_or_zeros(
        &self,
        index: usize,
        components: RangeInclusive<usize>,
    ) -> Result<Accessor<'_>> {
        let view = |index| {
            let bytes = self.view(index)?;
            Ok(View { index, bytes, stride: self.root.buffer_views[index].byte_stride })
        };
        Accessor::new(item(&self.root.accessors, "accessor", index)?, components, &view)
            .map_err(|error| error.context(format_args!("accessor {index}")))
    }
}

impl fmt::Debug for Buffers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffers").field("count", &self.contents.len()).finish_non_exhaustive()
    }
}

fn load_uri(uri: &str, fetch: &mut dyn FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Vec<u8>> {
    let Some(data) = uri.strip_prefix("data:") else {
        let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let named = |error| Error::from(error).context(format_args!("its buffer {name:?}"));
        return fetch(&name).map_err(named);
    };
    // Writers differ in whether they pad the text and break it into lines.
    let decoded = data.split_once(";base64,").and_then(|(_, data)| {
        let digits: Vec<_> = data.bytes().filter(|&byte| byte > b' ' && byte != b'=').collect();
        STANDARD_NO_PAD.decode(digits).ok()
    });
    let Some(bytes) = decoded else { bail!(Invalid, "the data URI of a buffer is not base64") };
    Ok(bytes)
}
