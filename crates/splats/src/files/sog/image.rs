//! The WebP images of a SOG.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use crate::files::decode::array_at;
use crate::files::job::{SizeLimit, check_length, zeroed};
use crate::files::{FileError, Result};

/// Straight RGBA pixels, row by row.
pub(super) type Image = Vec<[u8; 4]>;

/// An image whose header has been checked.
pub(super) struct Encoded {
    pub(super) name: String,
    pub(super) width: usize,
    pub(super) height: usize,
    bytes: Vec<u8>,
}

impl Encoded {
    pub(super) fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let (width, height) = open(&bytes).map_err(|error| error.within(name))?.dimensions();
        Ok(Self { name: name.to_owned(), width: width as usize, height: height as usize, bytes })
    }

    pub(super) fn decode(&self, limit: SizeLimit) -> Result<Image> {
        self.pixels(limit).map_err(|error| error.within(&self.name))
    }

    fn pixels(&self, limit: SizeLimit) -> Result<Image> {
        let count = limit.check("its pixels", 4 * self.width as u64 * self.height as u64)? / 4;
        let mut decoder = open(&self.bytes)?;
        let mut pixels: Image = zeroed(count)?;
        let channels = if decoder.has_alpha() { 4 } else { 3 };
        let bytes = pixels.as_flattened_mut();
        decoder.read_image(&mut bytes[..channels * count]).map_err(damaged)?;
        if channels == 3 {
            for index in (0..count).rev() {
                bytes.copy_within(3 * index..3 * index + 3, 4 * index);
                bytes[4 * index + 3] = 255;
            }
        }
        Ok(pixels)
    }
}

fn open(bytes: &[u8]) -> Result<WebPDecoder<Cursor<&[u8]>>> {
    check_length("a WebP header", 12, bytes.len() as u64)?;
    if !bytes.starts_with(b"RIFF") {
        return Err(FileError::unsupported("it is not a WebP image"));
    }
    let size = 8 + u64::from(u32::from_le_bytes(array_at(bytes, 4)));
    check_length("the image", size, bytes.len() as u64)?;
    let decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    if decoder.is_animated() {
        return Err(FileError::invalid("it is an animation"));
    }
    Ok(decoder)
}

fn damaged(error: DecodingError) -> FileError {
    FileError::invalid(format_args!("the image is damaged: {error}"))
}
