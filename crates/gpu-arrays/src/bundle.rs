//! Definitions: channels, and the bundles that group them.

use std::fmt;
use std::sync::Arc;

use gpu_core::wgpu::TextureFormat;
use gpu_core::{Error, Result};

use crate::Format;

/// How many elements share a texel. Packing lets narrow elements move in wide loads and stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// Unpacked: each element has a texel to itself.
    #[default]
    One,
    /// Two elements of one or two components.
    Two,
    /// Four elements of one component.
    Four,
}

impl Packing {
    /// The elements in a texel.
    pub const fn elements(self) -> u32 {
        match self {
            Self::One => 1,
            Self::Two => 2,
            Self::Four => 4,
        }
    }

    /// How many texels it takes to hold this many elements.
    pub const fn texels(self, elements: u32) -> u32 {
        elements.div_ceil(self.elements())
    }
}

/// One column of a [`Bundle`]. In [`Arrays`](crate::Arrays) it is one 2D array texture.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    name: Arc<str>,
    format: Format,
    packing: Packing,
}

impl Channel {
    /// The channel's name within its bundle.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The format of one element.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The format of a texel, which holds as many elements as the bundle's packing says.
    pub fn texel_format(&self) -> TextureFormat {
        self.format.texture_format(self.texel_components())
    }

    /// Whether compute shaders can write the channel, which they can if its texels have 32-bit
    /// components or are `rgba8unorm`, `rgba8snorm` or `rgba16float`.
    pub fn is_storable(&self) -> bool {
        use TextureFormat::{Rgba8Snorm, Rgba8Unorm, Rgba16Float};
        self.format.size() == 4 * self.format.components()
            || matches!(self.texel_format(), Rgba8Unorm | Rgba8Snorm | Rgba16Float)
    }

    /// Whether a [`FragmentWriter`](crate::FragmentWriter) can write the channel, which it can in
    /// every format but snorm8.
    pub fn is_renderable(&self) -> bool {
        !matches!(self.format, Format::Snorm8 | Format::Snorm8x2 | Format::Snorm8x4)
    }

    pub(crate) fn packing(&self) -> Packing {
        self.packing
    }

    pub(crate) fn texel_components(&self) -> u32 {
        self.format.components() * self.packing.elements()
    }

    pub(crate) fn texel_size(&self) -> u32 {
        self.format.size() * self.packing.elements()
    }
}

/// A named group of channels with one packing. It is only a definition, and cheap to clone.
///
/// It is validated when arrays or a shader are built from it. It needs at least one channel, no two
/// channels of one name, and at most four components in a texel. Names become parts of WGSL names,
/// so each is an ASCII letter followed by letters, digits and underscores, and does not contain
/// `SLOT`.
///
/// A reader, a store or a writer fits any bundle that has its channels and its packing. To use
/// only some channels, give it a definition with only those.
///
/// ```
/// use gpu_arrays::{Bundle, Format, Packing};
///
/// let points = Bundle::new("points")
///     .channel("position", Format::Float32x4)
///     .channel("color", Format::Unorm8x4);
/// assert_eq!(points.element_size(), 20);
///
/// let depths = Bundle::packed("depths", Packing::Four).channel("z", Format::Float16);
/// assert!(depths.channels()[0].is_storable());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Bundle {
    name: Arc<str>,
    packing: Packing,
    channels: Arc<Vec<Channel>>,
}

impl Bundle {
    /// Starts an unpacked bundle.
    pub fn new(name: &str) -> Self {
        Self::packed(name, Packing::One)
    }

    /// Starts a bundle with several elements in each texel. A texel has at most four components.
    pub fn packed(name: &str, packing: Packing) -> Self {
        Self { name: name.into(), packing, channels: Arc::default() }
    }

    /// Adds a channel whose elements have this format.
    pub fn channel(mut self, name: &str, format: Format) -> Self {
        let channel = Channel { name: name.into(), format, packing: self.packing };
        Arc::make_mut(&mut self.channels).push(channel);
        self
    }

    /// The same channels under another name, so that one set of arrays can hold them twice.
    pub fn renamed(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The bundle's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many elements share a texel.
    pub fn packing(&self) -> Packing {
        self.packing
    }

    /// The channels, in the order that they were added.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The bytes that one element takes, over all channels.
    pub fn element_size(&self) -> u32 {
        self.channels.iter().map(|channel| channel.format.size()).sum()
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_name(&self.name)?;
        if self.channels.is_empty() {
            return Err(Error::invalid(self, "it has no channels; add one"));
        }
        for (index, channel) in self.channels.iter().enumerate() {
            let Channel { name, format, .. } = channel;
            check_name(name)?;
            if self.channels[..index].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::invalid(self, format_args!("two channels are named `{name}`")));
            }
            if channel.texel_components() > 4 {
                let elements = self.packing.elements();
                let problem = format_args!(
                    "a packing of {elements} gives the {format:?} channel `{name}` {} components \
                     a texel, and a texel has at most 4",
                    channel.texel_components()
                );
                return Err(Error::invalid(self, problem));
            }
        }
        Ok(())
    }

    /// Checks the bundles of one set of arrays or one writer. Errors name `owner`.
    pub(crate) fn check_all(owner: impl fmt::Display, bundles: &[Self]) -> Result<()> {
        if bundles.is_empty() {
            return Err(Error::invalid(owner, "at least one bundle is needed"));
        }
        for (index, bundle) in bundles.iter().enumerate() {
            bundle.check()?;
            if bundles[..index].iter().any(|earlier| earlier.name == bundle.name) {
                let problem = format_args!("{bundle} is given twice; use `Bundle::renamed`");
                return Err(Error::invalid(owner, problem));
            }
        }
        Ok(())
    }
}

/// Names the bundle as error messages do: ``bundle `name` ``.
impl fmt::Display for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bundle `{}`", self.name)
    }
}

/// Names go into shader text, so each must be one identifier and nothing more.
fn check_name(name: &str) -> Result<()> {
    let starts_with_letter = name.starts_with(|c: char| c.is_ascii_alphabetic());
    let problem =
        if !starts_with_letter || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            "it must be an ASCII letter followed by letters, digits and underscores"
        } else if name.contains("SLOT") {
            "`SLOT` is reserved, since it stands for a slot's name in shader text"
        } else {
            return Ok(());
        };
    Err(Error::invalid(format_args!("the name {name:?}"), problem))
}
