//! Uploads to and reads from textures, in recorded order and without row padding.

use bytemuck::Pod;
use wgpu::{Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo, TextureUsages};

use super::Batch;
use crate::readback::Rows;
use crate::{Error, Gpu, Readback, Result, check_limit, check_range};

impl Gpu {
    /// Reads the first mip level of `texture` as it is after everything submitted so far, row by
    /// row with no padding. **Submits** the copy; [`Batch::record_read_texture`] only records it.
    ///
    /// # Errors
    ///
    /// If the texture has no `COPY_SRC` usage, is compressed or multisampled, or its bytes are no
    /// whole number of `T`s.
    pub async fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>> {
        let (from, size) = (texture.as_image_copy(), texture.size());
        self.submit(|batch| batch.record_read_texture(from, size))?.wait().await
    }
}

impl Batch<'_> {
    /// Records writing a box of `size` texels. `data` holds them row by row, with no padding.
    ///
    /// # Errors
    ///
    /// If the box does not lie within the texture or `data` does not fill it exactly, or the
    /// texture has no `COPY_DST` usage or is compressed, multisampled or a depth texture.
    pub fn upload_texture<T: Pod>(
        &mut self,
        to: TexelCopyTextureInfo<'_>,
        size: Extent3d,
        data: &[T],
    ) -> Result<()> {
        let rows = rows_of(&to, size, TextureUsages::COPY_DST)?;
        let data: &[u8] = bytemuck::cast_slice(data);
        if to.texture.format().has_depth_aspect() {
            return Err(Error::invalid("a texture upload", "depth cannot be uploaded; render it"));
        }
        if data.len() != rows.count * rows.bytes {
            let (given, needed) = (data.len(), rows.count * rows.bytes);
            let problem = format_args!("{size:?} takes {needed} bytes, but {given} were given");
            return Err(Error::invalid("a texture upload", problem));
        }
        if data.is_empty() {
            return Ok(());
        }
        let (buffer, offset) = if rows.bytes == rows.stride {
            self.stage_bytes(data)?
        } else {
            let mut padded = vec![0; rows.count * rows.stride];
            for (to, row) in padded.chunks_exact_mut(rows.stride).zip(data.chunks_exact(rows.bytes))
            {
                to[..rows.bytes].copy_from_slice(row);
            }
            self.stage_bytes(&padded)?
        };
        self.encoder().copy_buffer_to_texture(in_buffer(&buffer, offset, rows, size), to, size);
        Ok(())
    }

    /// Records reading a box of `size` texels. They arrive row by row, with no padding.
    ///
    /// # Errors
    ///
    /// If the box does not lie within the texture or is only part of a depth texture, or as
    /// [`Gpu::read_texture`].
    pub fn record_read_texture<T: Pod>(
        &mut self,
        from: TexelCopyTextureInfo<'_>,
        size: Extent3d,
    ) -> Result<Readback<Vec<T>>> {
        let rows = rows_of(&from, size, TextureUsages::COPY_SRC)?;
        let (total, element) = (rows.count * rows.bytes, size_of::<T>());
        if element == 0 || total % element != 0 {
            let problem =
                format_args!("{total} bytes are no whole number of {element}-byte values");
            return Err(Error::invalid("a texture read", problem));
        }
        Readback::record(self, rows, |encoder, staging| {
            encoder.copy_texture_to_buffer(from, in_buffer(staging, 0, rows, size), size);
        })
    }
}

/// Checks a copy, and lays out its rows as a buffer must hold them.
fn rows_of(place: &TexelCopyTextureInfo<'_>, size: Extent3d, usage: TextureUsages) -> Result<Rows> {
    let TexelCopyTextureInfo { texture, mip_level, origin, aspect } = *place;
    let format = texture.format();
    let what = format_args!("a copy of a {format:?} texture");
    if !texture.usage().contains(usage) {
        return Err(Error::invalid(what, format_args!("create the texture with {usage:?}")));
    }
    let plain = format.block_dimensions() == (1, 1) && texture.sample_count() == 1;
    let Some(texel) = format.block_copy_size(Some(aspect)).filter(|_| plain) else {
        return Err(Error::invalid(
            what,
            "it must be uncompressed, with one sample and one aspect",
        ));
    };
    check_range("the texture's mip levels", mip_level..=mip_level, texture.mip_level_count())?;
    let whole = texture.size().mip_level_size(mip_level, texture.dimension());
    for (side, start, len, most) in [
        ("the texture's width", origin.x, size.width, whole.width),
        ("the texture's height", origin.y, size.height, whole.height),
        ("the texture's layers", origin.z, size.depth_or_array_layers, whole.depth_or_array_layers),
    ] {
        check_range(side, u64::from(start)..u64::from(start) + u64::from(len), most)?;
    }
    if format.is_depth_stencil_format() && (size.width, size.height) != (whole.width, whole.height)
    {
        return Err(Error::invalid(what, "depth and stencil are copied whole"));
    }
    let bytes = size.width as usize * texel as usize;
    let stride = bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let count = u64::from(size.height) * u64::from(size.depth_or_array_layers);
    let padded = count * stride as u64;
    check_limit(
        format_args!("the size of {what}"),
        padded,
        "addressable memory",
        isize::MAX as u64,
    )?;
    Ok(Rows { count: usize::try_from(count).unwrap_or(usize::MAX), bytes, stride })
}

fn in_buffer(
    buffer: &wgpu::Buffer,
    offset: u64,
    rows: Rows,
    size: Extent3d,
) -> TexelCopyBufferInfo<'_> {
    let layout = wgpu::TexelCopyBufferLayout {
        offset,
        bytes_per_row: u32::try_from(rows.stride).ok(),
        rows_per_image: Some(size.height),
    };
    TexelCopyBufferInfo { buffer, layout }
}
