//! Storing elements from kernels.

use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Error, Resource, Result, Slot, wgpu};

use crate::table::Table;
use crate::{Bundle, Channel, Packing, wgsl};

/// A slot that lets a kernel write one bundle of storage arrays at any index.
///
/// Its argument is [`Arrays::target`](crate::Arrays::target). The WGSL depends only on the bundle's
/// definition, so each dispatch can target different arrays. A slot named `out` gives a kernel
/// these, for each channel such as `color`:
///
/// | | |
/// |---|---|
/// | `out_store_color(index, value)` | writes one element; only in an unpacked bundle |
/// | `out_store_texel_color(texel, value)` | writes all the elements of one texel |
/// | `params.out_capacity` | the capacity; a store at it or past it writes nothing |
///
/// A store leaves the count alone: call [`Arrays::set_count`](crate::Arrays::set_count). Every
/// channel must be [storable](Channel::is_storable), and takes one of the kernel's storage
/// textures, of which the default limit is 4. A kernel cannot also read a channel that it stores.
#[derive(Clone, Debug)]
pub struct Store(Bundle);

impl Store {
    /// A store to the channels of `bundle`.
    pub fn new(bundle: &Bundle) -> Self {
        Self(bundle.clone())
    }
}

impl Slot for Store {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        self.0.check()?;
        declaration.param::<u32>("SLOT_capacity")?;
        declaration.param::<u32>("SLOT_strip_shift_")?;
        declaration.wgsl(&wgsl::layout());
        for channel in self.0.channels() {
            let (name, format) = (channel.name(), channel.texel_format());
            let texel = format!("{format:?}").to_lowercase();
            if !channel.is_storable() {
                let problem = format_args!(
                    "compute shaders cannot write the {texel} texels of channel `{name}`, only \
                     32-bit formats, rgba8unorm, rgba8snorm and rgba16float"
                );
                return Err(Error::invalid(&self.0, problem));
            }
            let binding = wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension: wgpu::TextureViewDimension::D2Array,
            };
            let variable = format!("var SLOT_{name}_: texture_storage_2d_array<{texel}, write>");
            declaration.binding(binding, &variable);
            declaration.wgsl(&store_functions(channel));
        }
        Ok(())
    }

    fn expects(&self) -> String {
        format!("`arrays.target({:?})` of storage arrays", self.0.name())
    }
}

/// The WGSL that stores to `channel`.
fn store_functions(channel: &Channel) -> String {
    let (name, ty, scalar) = (channel.name(), wgsl::texel_type(channel), channel.format().scalar());
    let remaining = wgsl::remaining_elements(channel, "params.SLOT_capacity", "texel");
    // Elements past the capacity in the last texel must stay zero, since growth copies that texel
    // whole.
    let kept = wgsl::zero_past(channel, "value", "remaining");
    // `textureStore` takes four components, whatever the format.
    let widened = if channel.texel_components() == 2 { "kept, kept" } else { "kept" };
    let mut functions = format!(
        "fn SLOT_store_texel_{name}(texel: u32, value: {ty}) {{
    let remaining = {remaining};
    if remaining > 0u {{
        let coordinates = arrays_locate_texel_(texel, params.SLOT_strip_shift_);
        let kept = {kept};
        textureStore(SLOT_{name}_, coordinates.xy, coordinates.z, vec4<{scalar}>({widened}));
    }}
}}"
    );
    if channel.packing() == Packing::One {
        functions += &format!(
            "\nfn SLOT_store_{name}(index: u32, value: {ty}) {{ SLOT_store_texel_{name}(index, value); }}"
        );
    }
    functions
}

/// One bundle of storage arrays as the argument of a [`Store`], from
/// [`Arrays::target`](crate::Arrays::target).
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub(crate) table: &'a Table,
    pub(crate) bundle: &'a str,
}

impl Resource for Target<'_> {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let Some(Store(wanted)) = binder.slot() else {
            return Err(binder.mismatch(format_args!("a store's target in {}", self.table)));
        };
        self.table.bind(binder, self.bundle, wanted, self.table.capacity)
    }
}
