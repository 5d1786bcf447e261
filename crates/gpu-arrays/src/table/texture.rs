//! One channel's texture, and uploads, reads and copies of its elements.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Pod;
use gpu_core::wgpu::{self, TextureUsages, TextureViewDimension};
use gpu_core::{Batch, Gpu, Readback, Result};

use super::Splicer;
use crate::Channel;
use crate::layout::{Layout, Rect};

/// The texture of one channel. Callers check every range against the capacity first.
pub(crate) struct ChannelTexture {
    pub(crate) channel: Channel,
    pub(crate) layout: Layout,
    pub(crate) raw: wgpu::Texture,
    pub(crate) view: wgpu::TextureView,
    /// A view of each layer, made when a fragment writer first needs it.
    attachments: Vec<OnceLock<wgpu::TextureView>>,
}

impl ChannelTexture {
    pub(super) fn new(
        gpu: &Gpu,
        label: &str,
        channel: &Channel,
        layout: Layout,
        storage: bool,
    ) -> Result<Self> {
        let mut usage =
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, storage && channel.is_storable());
        usage.set(TextureUsages::RENDER_ATTACHMENT, channel.is_renderable());
        let (raw, view) = gpu.create(label, |device| {
            let raw = device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size: layout.size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: channel.texel_format(),
                usage,
                view_formats: &[],
            });
            let view = raw.create_view(&wgpu::TextureViewDescriptor {
                label: Some(label),
                dimension: Some(TextureViewDimension::D2Array),
                ..Default::default()
            });
            (raw, view)
        })?;
        let attachments = vec![OnceLock::new(); layout.size.depth_or_array_layers as usize];
        Ok(Self { channel: channel.clone(), layout, raw, view, attachments })
    }

    pub(super) fn byte_len(&self) -> u64 {
        let wgpu::Extent3d { width, height, depth_or_array_layers: layers } = self.layout.size;
        [width, height, layers, self.channel.texel_size()].into_iter().map(u64::from).product()
    }

    /// The view of one layer as a render target.
    pub(crate) fn attachment(&self, gpu: &Gpu, layer: u32) -> Result<&wgpu::TextureView> {
        let cell = &self.attachments[layer as usize];
        if let Some(view) = cell.get() {
            return Ok(view);
        }
        let descriptor = wgpu::TextureViewDescriptor {
            label: Some(self.channel.name()),
            dimension: Some(TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        };
        let view = gpu.create(self.channel.name(), |_| self.raw.create_view(&descriptor))?;
        Ok(cell.get_or_init(|| view))
    }

    pub(super) fn copy_info(&self, rect: Rect) -> wgpu::TexelCopyTextureInfo<'_> {
        wgpu::TexelCopyTextureInfo { origin: self.layout.origin(rect), ..self.raw.as_image_copy() }
    }

    /// Writes the first `elements` elements through the queue, padding the last texel with zeros.
    pub(super) fn initialize(&self, gpu: &Gpu, bytes: &[u8], elements: u32) -> Result<()> {
        let texel_size = self.channel.texel_size();
        let write = |(rect, bytes): (Rect, &[u8])| {
            let bytes_per_row = Some(rect.width * texel_size);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            gpu.enqueue(self.channel.name(), |queue| {
                queue.write_texture(self.copy_info(rect), bytes, layout, rect.extent());
            })
        };
        let whole_texels = elements / self.channel.packing().elements();
        let (body, tail) = bytes.split_at(whole_texels as usize * texel_size as usize);
        self.rects_with_bytes(0..whole_texels, body).try_for_each(write)?;
        if !tail.is_empty() {
            let mut texel = tail.to_vec();
            texel.resize(texel_size as usize, 0);
            self.rects_with_bytes(whole_texels..whole_texels + 1, &texel).try_for_each(write)?;
        }
        Ok(())
    }

    pub(super) fn upload(
        &self,
        batch: &mut Batch<'_>,
        splicer: &Splicer,
        range: Range<u32>,
        bytes: &[u8],
    ) -> Result<()> {
        let bytes_of = |part: &Range<u32>| {
            let offset = |element: u32| self.bytes_in(element - range.start);
            &bytes[offset(part.start)..offset(part.end)]
        };
        let [head, body, tail] = self.split_at_texels(range.clone());
        for (rect, bytes) in self.rects_with_bytes(self.texels(&body), bytes_of(&body)) {
            batch.upload_texture(self.copy_info(rect), rect.extent(), bytes)?;
        }
        for partial in [head, tail].into_iter().filter(|part| !part.is_empty()) {
            splicer.upload(batch, self, partial.clone(), bytes_of(&partial))?;
        }
        Ok(())
    }

    pub(super) fn read<T: Pod>(
        &self,
        batch: &mut Batch<'_>,
        range: Range<u32>,
    ) -> Result<Readback<Vec<T>>> {
        let rects = self.layout.rects(self.texels(&range));
        let parts =
            rects.map(|rect| batch.record_read_texture(self.copy_info(rect), rect.extent()));
        let skip = self.bytes_in(range.start % self.channel.packing().elements());
        let len = self.bytes_in(range.end - range.start) / size_of::<T>();
        // Whole texels are read, so `skip` drops the first one's elements before the range, and
        // `len` the last one's after it.
        let start = move || (bytemuck::zeroed_vec::<T>(len), skip, 0);
        let add = |(mut values, skip, filled): (Vec<T>, usize, usize), part: Vec<u8>| {
            let unfilled = &mut bytemuck::cast_slice_mut::<T, u8>(&mut values)[filled..];
            let taken = unfilled.len().min(part.len() - skip);
            unfilled[..taken].copy_from_slice(&part[skip..skip + taken]);
            (values, 0, filled + taken)
        };
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(Readback::fold(parts, start, add).map(|(values, ..)| values))
    }

    /// Copies the elements `range` of `source`, which has the same channel, to `at` onwards.
    pub(super) fn copy(
        &self,
        batch: &mut Batch<'_>,
        splicer: &Splicer,
        at: u32,
        source: &Self,
        range: Range<u32>,
    ) -> Result<()> {
        let packing = self.channel.packing().elements();
        // If the ranges start at different positions within a texel, no texel can be copied whole.
        if at % packing != range.start % packing {
            return splicer.copy(batch, self, at, source, range);
        }
        let target = |part: &Range<u32>| at + (part.start - range.start);
        let [head, body, tail] = self.split_at_texels(range.clone());
        self.copy_texels(batch, target(&body) / packing, source, self.texels(&body));
        splicer.copy(batch, self, target(&head), source, head)?;
        splicer.copy(batch, self, target(&tail), source, tail)
    }

    /// Copies whole texels. `at` and `texels` count texels, not elements.
    pub(super) fn copy_texels(
        &self,
        batch: &mut Batch<'_>,
        at: u32,
        source: &Self,
        texels: Range<u32>,
    ) {
        for (from, to) in self.layout.copy_rects(at, source.layout, texels) {
            batch.encoder().copy_texture_to_texture(
                source.copy_info(from),
                self.copy_info(to),
                to.extent(),
            );
        }
    }

    /// The texels that hold any of the elements `range`.
    pub(super) fn texels(&self, range: &Range<u32>) -> Range<u32> {
        let packing = self.channel.packing();
        if range.is_empty() {
            return 0..0;
        }
        range.start / packing.elements()..packing.texels(range.end)
    }

    fn bytes_in(&self, elements: u32) -> usize {
        elements as usize * self.channel.format().size() as usize
    }

    /// Splits `range` into a head in a partly covered texel, a body of whole texels, and a tail in
    /// a partly covered texel. Any of them may be empty.
    fn split_at_texels(&self, range: Range<u32>) -> [Range<u32>; 3] {
        let packing = self.channel.packing().elements();
        let start = range.start.checked_next_multiple_of(packing).unwrap_or(u32::MAX);
        let start = start.min(range.end);
        let end = (range.end - range.end % packing).max(start);
        [range.start..start, start..end, end..range.end]
    }

    /// Each rectangle of `texels` with its share of `bytes`.
    fn rects_with_bytes<'a>(
        &self,
        texels: Range<u32>,
        mut bytes: &'a [u8],
    ) -> impl Iterator<Item = (Rect, &'a [u8])> {
        self.layout.rects(texels).map(move |rect| {
            let len = rect.width * rect.rows * self.channel.texel_size();
            (rect, bytes.split_off(..len as usize).expect("there are bytes for every texel"))
        })
    }
}
