//! 2D textures, and render passes that clear them and draw into them.

use wgpu::{Color, LoadOp, StoreOp, TextureFormat, TextureUsages, TextureView};

use crate::{Batch, Error, Gpu, RenderTarget, Result, check_limit};

impl Gpu {
    /// Creates a zeroed 2D texture with one mip level and one sample, and returns a view of it.
    /// [`TextureView::texture`] gives the texture itself.
    ///
    /// # Errors
    ///
    /// If a side is zero or past `max_texture_dimension_2d`, or `format` does not allow `usage`.
    pub fn texture_2d(
        &self,
        label: &str,
        size: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Result<TextureView> {
        self.texture_with_samples(label, size, format, usage, 1)
    }

    fn texture_with_samples(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
        sample_count: u32,
    ) -> Result<TextureView> {
        if width == 0 || height == 0 {
            let problem = format_args!("it is {width}x{height}, and each side must be at least 1");
            return Err(Error::invalid(format_args!("texture `{label}`"), problem));
        }
        let what = format_args!("the longer side of texture `{label}`");
        let limit = self.limits().max_texture_dimension_2d;
        check_limit(what, width.max(height), "max_texture_dimension_2d", limit)?;
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        self.create(label, |device| {
            device.create_texture(&descriptor).create_view(&Default::default())
        })
    }
}

/// An attachment with one sample can also be bound to a shader and read back.
const READABLE_ATTACHMENT: TextureUsages = TextureUsages::RENDER_ATTACHMENT
    .union(TextureUsages::TEXTURE_BINDING)
    .union(TextureUsages::COPY_SRC);

/// The depth and multisampled textures that a [`RenderTarget`] needs, for drawing into a picture
/// that you supply, such as a window's. A [`Canvas`] has its own picture too.
///
/// The default has neither texture, and so draws straight into a picture of any size and format.
#[derive(Debug, Default)]
pub struct Attachments {
    multisampled: Option<TextureView>,
    depth: Option<TextureView>,
    reverse_z: bool,
}

impl Attachments {
    /// Creates the textures for pictures of `size` pixels.
    ///
    /// # Errors
    ///
    /// As [`Gpu::texture_2d`], or if the device cannot draw with those formats and samples.
    pub fn new(gpu: &Gpu, target: RenderTarget, size: [u32; 2]) -> Result<Self> {
        let RenderTarget { color, depth, reverse_z, samples } = target;
        if let Some(format) = depth.filter(|format| !format.has_depth_aspect()) {
            return Err(Error::invalid(
                "a depth attachment",
                format_args!("{format:?} has no depth"),
            ));
        }
        let usage =
            if samples == 1 { READABLE_ATTACHMENT } else { TextureUsages::RENDER_ATTACHMENT };
        let create = |label, format| gpu.texture_with_samples(label, size, format, usage, samples);
        Ok(Self {
            multisampled: (samples != 1).then(|| create("color samples", color)).transpose()?,
            depth: depth.map(|format| create("depth", format)).transpose()?,
            reverse_z,
        })
    }

    /// The depth of the last pass, if the target has depth and one sample. Multisampled depth is
    /// discarded when its pass ends.
    pub fn depth(&self) -> Option<&TextureView> {
        self.depth.as_ref().filter(|_| self.multisampled.is_none())
    }

    /// Records a render pass that clears `picture` to `background` and the depth to the farthest
    /// value, then calls `draw`. `picture` is a view of a whole texture.
    ///
    /// # Errors
    ///
    /// Unless `picture` has `RENDER_ATTACHMENT` usage and one sample, and fits the size and format
    /// of these textures.
    pub fn render_pass<T>(
        &self,
        batch: &mut Batch<'_>,
        label: &str,
        picture: &TextureView,
        background: Color,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>) -> T,
    ) -> Result<T> {
        self.check_picture(label, picture.texture())?;
        // Only the resolved picture outlives a multisampled pass.
        let store = if self.multisampled.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let color = wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(picture),
            depth_slice: None,
            resolve_target: self.multisampled.as_ref().map(|_| picture),
            ops: wgpu::Operations { load: LoadOp::Clear(background), store },
        };
        let farthest = if self.reverse_z { 0.0 } else { 1.0 };
        let depth = self.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: LoadOp::Clear(farthest), store }),
            stencil_ops: None,
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth,
            ..Default::default()
        };
        Ok(batch.render_pass(&descriptor, draw))
    }

    fn check_picture(&self, label: &str, picture: &wgpu::Texture) -> Result<()> {
        let invalid = |problem: std::fmt::Arguments<'_>| {
            Err(Error::invalid(format_args!("the picture of pass `{label}`"), problem))
        };
        if !picture.usage().contains(TextureUsages::RENDER_ATTACHMENT) || picture.sample_count() > 1
        {
            return invalid(format_args!("create it with RENDER_ATTACHMENT and one sample"));
        }
        let size = |texture: &wgpu::Texture| [texture.width(), texture.height()];
        if let Some(own) = self.multisampled.as_ref().or(self.depth.as_ref())
            && let (given, needed) = (size(picture), size(own.texture()))
            && given != needed
        {
            return invalid(format_args!("it is {given:?}, but the attachments are {needed:?}"));
        }
        // A view may differ from its texture in being sRGB.
        if let Some(own) = &self.multisampled
            && let (given, needed) = (picture.format(), own.texture().format())
            && given.remove_srgb_suffix() != needed.remove_srgb_suffix()
        {
            return invalid(format_args!("it is {given:?}, but the attachments are {needed:?}"));
        }
        Ok(())
    }
}

/// A picture to draw into and read back, with no window.
#[derive(Debug)]
pub struct Canvas {
    gpu: Gpu,
    picture: TextureView,
    attachments: Attachments,
    background: Color,
}

impl Canvas {
    /// A target that suits most pictures of meshes: 8-bit RGBA with depth and four samples.
    pub const RGBA8: RenderTarget =
        RenderTarget::new(TextureFormat::Rgba8Unorm).depth(TextureFormat::Depth32Float).samples(4);

    /// A picture of `size` pixels, with the attachments of `target` and an opaque black background.
    ///
    /// # Errors
    ///
    /// As [`Attachments::new`].
    pub fn new(gpu: &Gpu, target: RenderTarget, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            picture: gpu.texture_2d("picture", size, target.color, READABLE_ATTACHMENT)?,
            attachments: Attachments::new(gpu, target, size)?,
            background: Color::BLACK,
        })
    }

    /// Sets the colour that each pass starts from.
    #[must_use]
    pub fn background(self, background: Color) -> Self {
        Self { background, ..self }
    }

    /// The picture. It can be bound to a shader, copied from, and drawn into.
    pub fn picture(&self) -> &TextureView {
        &self.picture
    }

    /// As [`Attachments::depth`].
    pub fn depth(&self) -> Option<&TextureView> {
        self.attachments.depth()
    }

    /// Records a render pass that clears the picture and its depth, then calls `draw`.
    ///
    /// # Errors
    ///
    /// If `batch` is of another `Gpu`.
    pub fn render_pass<T>(
        &self,
        batch: &mut Batch<'_>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>) -> T,
    ) -> Result<T> {
        batch.gpu().check_same("the canvas", &self.gpu)?;
        self.attachments.render_pass(batch, "picture", &self.picture, self.background, draw)
    }

    /// Reads the picture's bytes, row by row from the top with no padding. **Submits** the copy.
    ///
    /// # Errors
    ///
    /// If the picture is larger than `max_buffer_size`.
    pub async fn read(&self) -> Result<Vec<u8>> {
        self.gpu.read_texture(self.picture.texture()).await
    }
}
