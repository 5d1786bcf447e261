//! Loading elements in shaders.

use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Resource, Result, Slot, wgpu};

use crate::table::Table;
use crate::{Bundle, Channel, Packing, wgsl};

/// A slot that lets compute, vertex and fragment shaders load one bundle by index.
///
/// [`Arrays`](crate::Arrays) of any kind fill it with their bundle of the same name, and
/// [`Arrays::source`](crate::Arrays::source) with a bundle of another name. A slot named `old`
/// gives a shader these, for each channel such as `color`:
///
/// | | |
/// |---|---|
/// | `old_load_color(index)` | one element; zero at the count and past it |
/// | `old_load_texel_color(texel)` | all the elements of one texel; zero for those past the count |
/// | `params.old_count` | the count that the arrays had when the work was recorded |
///
/// Each channel takes one of the stage's sampled textures, of which the default limit is 16.
#[derive(Clone, Debug)]
pub struct Reader(Bundle);

impl Reader {
    /// A reader of the channels of `bundle`.
    pub fn new(bundle: &Bundle) -> Self {
        Self(bundle.clone())
    }
}

impl Slot for Reader {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        self.0.check()?;
        declaration.param::<u32>("SLOT_count")?;
        declaration.param::<u32>("SLOT_strip_shift_")?;
        declaration.wgsl(&wgsl::layout());
        for channel in self.0.channels() {
            let (name, format) = (channel.name(), channel.format());
            let binding = wgpu::BindingType::Texture {
                sample_type: format.sample_type(),
                view_dimension: wgpu::TextureViewDimension::D2Array,
                multisampled: false,
            };
            let variable = format!("var SLOT_{name}_: texture_2d_array<{}>", format.scalar());
            declaration.binding(binding, &variable);
            declaration.wgsl(&load_functions(channel));
        }
        Ok(())
    }

    fn expects(&self) -> String {
        format!("arrays with {}", self.0)
    }
}

/// The WGSL that loads `channel`. A load outside a texture is safe, so the functions always load
/// and then `select` zero. With no branch, the loads of several channels can be in flight together.
fn load_functions(channel: &Channel) -> String {
    let (name, packing) = (channel.name(), channel.packing().elements());
    let (element_type, texel_type) = (wgsl::element_type(channel), wgsl::texel_type(channel));
    let components = &"xyzw"[..channel.texel_components() as usize];
    let element = match (channel.packing(), channel.format().components()) {
        (Packing::One, _) => "value",
        (Packing::Two, 1) => "select(value.x, value.y, (index & 1u) != 0u)",
        (Packing::Two, _) => "select(value.xy, value.zw, (index & 1u) != 0u)",
        (Packing::Four, _) => "value[index & 3u]",
    };
    let remaining = wgsl::remaining_elements(channel, "params.SLOT_count", "texel");
    let texel = wgsl::zero_past(channel, &format!("SLOT_fetch_{name}_(texel)"), "remaining");
    format!(
        "fn SLOT_fetch_{name}_(texel: u32) -> {texel_type} {{
    let coordinates = arrays_locate_texel_(texel, params.SLOT_strip_shift_);
    return textureLoad(SLOT_{name}_, coordinates.xy, coordinates.z, 0).{components};
}}
fn SLOT_load_{name}(index: u32) -> {element_type} {{
    let value = SLOT_fetch_{name}_(index / {packing}u);
    return select({element_type}(), {element}, index < params.SLOT_count);
}}
fn SLOT_load_texel_{name}(texel: u32) -> {texel_type} {{
    let remaining = {remaining};
    return {texel};
}}"
    )
}

/// One bundle of some arrays as the argument of a [`Reader`], from
/// [`Arrays::source`](crate::Arrays::source).
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub(crate) table: &'a Table,
    /// The name of the bundle to read. `None` means the name in the reader's definition.
    pub(crate) bundle: Option<&'a str>,
}

impl Resource for Source<'_> {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let Some(Reader(wanted)) = binder.slot() else { return Err(binder.mismatch(self.table)) };
        let name = self.bundle.unwrap_or(wanted.name());
        self.table.bind(binder, name, wanted, self.table.count)
    }
}
