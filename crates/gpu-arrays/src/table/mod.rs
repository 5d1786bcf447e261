//! The textures behind a set of arrays, whatever its kind.

mod splice;
mod texture;
mod transfer;

use std::fmt;

use gpu_core::slot::Binder;
use gpu_core::{Contents, Error, Gpu, History, Result, check_limit};

use crate::Bundle;
use crate::layout::{Layout, STRIPS, WIDTH};

use splice::Splicer;
pub(crate) use texture::ChannelTexture;

/// The state of an [`Arrays`](crate::Arrays), without its kind.
///
/// This type must stay private, or [`TransparentWrapper`](bytemuck::TransparentWrapper) would let
/// any crate change the kind of a set of arrays.
pub(crate) struct Table {
    pub(crate) gpu: Gpu,
    pub(crate) label: String,
    pub(crate) bundles: Vec<Bundle>,
    /// For each bundle, a texture for each channel.
    textures: Vec<Vec<ChannelTexture>>,
    pub(crate) storage: bool,
    pub(crate) count: u32,
    pub(crate) capacity: u32,
    /// Tracks whether the copies made by resizing were submitted.
    history: History,
    splicer: Splicer,
}

impl Table {
    pub(crate) fn new(
        gpu: &Gpu,
        label: &str,
        bundles: &[Bundle],
        capacity: u32,
        storage: bool,
    ) -> Result<Self> {
        Bundle::check_all(format_args!("arrays `{label}`"), bundles)?;
        let limits = gpu.limits();
        let what = format_args!("the texture width of arrays `{label}`");
        check_limit(
            what,
            WIDTH * STRIPS,
            "max_texture_dimension_2d",
            limits.max_texture_dimension_2d,
        )?;
        check_limit(
            format_args!("the capacity of arrays `{label}`"),
            capacity,
            "set by max_texture_array_layers and max_texture_dimension_2d",
            Self::max_capacity(gpu, bundles),
        )?;
        let textures_of = |bundle: &Bundle| {
            let layout = Layout::new(bundle.packing().texels(capacity), limits);
            let textures = bundle.channels().iter().map(|channel| {
                let label = format!("{label}: {}.{}", bundle.name(), channel.name());
                ChannelTexture::new(gpu, &label, channel, layout, storage)
            });
            textures.collect()
        };
        Ok(Self {
            gpu: gpu.clone(),
            label: label.to_owned(),
            bundles: bundles.to_vec(),
            textures: bundles.iter().map(textures_of).collect::<Result<_>>()?,
            storage,
            count: 0,
            capacity,
            history: History::default(),
            splicer: Splicer::new(gpu),
        })
    }

    pub(crate) fn max_capacity(gpu: &Gpu, bundles: &[Bundle]) -> u32 {
        let packing = bundles.iter().map(|bundle| bundle.packing().elements()).min().unwrap_or(1);
        u32::try_from(Layout::max_texels(gpu.limits()) * u64::from(packing)).unwrap_or(u32::MAX)
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.textures.iter().flatten().map(ChannelTexture::byte_len).sum()
    }

    /// Fails if the arrays belong to another `Gpu`, or lost their contents because the copy of a
    /// resize was never submitted.
    pub(crate) fn check_use(&self, gpu: &Gpu) -> Result<()> {
        gpu.check_same(self, &self.gpu)?;
        self.history.check(format_args!("the copy that kept the contents of {self} as they grew"))
    }

    /// The textures of the bundle `name`.
    fn bundle(&self, name: &str) -> Result<&[ChannelTexture]> {
        let Some(index) = self.bundles.iter().position(|bundle| bundle.name() == name) else {
            let names: Vec<_> = self.bundles.iter().map(Bundle::name).collect();
            let problem = format_args!("there is no bundle `{name}`, only {names:?}");
            return Err(Error::invalid(self, problem));
        };
        Ok(&self.textures[index])
    }

    fn channel(&self, bundle: &str, name: &str) -> Result<&ChannelTexture> {
        let textures = self.bundle(bundle)?;
        textures.iter().find(|texture| texture.channel.name() == name).ok_or_else(|| {
            let names: Vec<_> = textures.iter().map(|texture| texture.channel.name()).collect();
            let problem = format_args!("bundle `{bundle}` has no channel `{name}`, only {names:?}");
            Error::invalid(self, problem)
        })
    }

    /// The texture that `bundle.channel` names.
    pub(crate) fn column(&self, path: &str) -> Result<&ChannelTexture> {
        let Some((bundle, channel)) = path.split_once('.') else {
            let problem = format_args!("name a column as `bundle.channel`, not as {path:?}");
            return Err(Error::invalid(self, problem));
        };
        self.channel(bundle, channel)
    }

    /// For each channel of `wanted`, its texture in the bundle `name`, or an error if that channel
    /// is missing or has another format or packing.
    pub(crate) fn matching_textures(
        &self,
        name: &str,
        wanted: &Bundle,
    ) -> impl Iterator<Item = Result<&ChannelTexture>> {
        wanted.channels().iter().map(move |wanted| {
            let texture = self.channel(name, wanted.name())?;
            let actual = &texture.channel;
            if actual != wanted {
                let problem = format_args!(
                    "`{name}.{}` is {:?} with a packing of {}, but {:?} with a packing of {} is \
                     expected",
                    actual.name(),
                    actual.format(),
                    actual.packing().elements(),
                    wanted.format(),
                    wanted.packing().elements(),
                );
                return Err(Error::invalid(self, problem));
            }
            Ok(texture)
        })
    }

    /// Binds the bundle `name` to a reader or store defined by `wanted`. `end` bounds the shader's
    /// accesses: it is the count for a reader, and the capacity for a store.
    pub(crate) fn bind(
        &self,
        binder: &mut Binder<'_>,
        name: &str,
        wanted: &Bundle,
        end: u32,
    ) -> Result<()> {
        self.check_use(binder.gpu())?;
        for texture in self.matching_textures(name, wanted) {
            binder.view(&texture?.view);
        }
        binder.param(&end)?;
        binder.param(&self.bundle(name)?[0].layout.strip_shift)
    }

    pub(crate) fn set_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        let batch = if let Contents::Keep(batch) = contents { Some(batch) } else { None };
        if let Some(batch) = &batch {
            self.check_use(batch.gpu())?;
        }
        if capacity == self.capacity {
            if batch.is_none() {
                self.count = 0;
                self.history.clear();
            }
            return Ok(());
        }
        let mut resized = Self::new(&self.gpu, &self.label, &self.bundles, capacity, self.storage)?;
        let kept = capacity.min(self.capacity);
        if let Some(batch) = batch.filter(|_| kept > 0) {
            for (to, from) in resized.textures.iter().flatten().zip(self.textures.iter().flatten())
            {
                if capacity > self.capacity {
                    // Elements past the old capacity are zero, so the last texel can be copied
                    // whole.
                    to.copy_texels(batch, 0, from, 0..from.channel.packing().texels(kept));
                } else {
                    to.copy(batch, &self.splicer, 0, from, 0..kept)?;
                }
            }
            resized.count = self.count.min(kept);
            resized.history = std::mem::take(&mut self.history);
            resized.history.depend_on(batch);
        }
        std::mem::swap(&mut resized.splicer, &mut self.splicer);
        *self = resized;
        Ok(())
    }

    pub(crate) fn swap(&mut self, other: &mut Self) -> Result<()> {
        self.gpu.check_same(&*other, &other.gpu)?;
        let same_bundles = self.bundles.len() == other.bundles.len()
            && self.bundles.iter().all(|bundle| other.bundles.contains(bundle));
        let difference = if self.storage != other.storage {
            "only one of the two has storage"
        } else if !same_bundles {
            "the two have different bundles"
        } else {
            std::mem::swap(self, other);
            return Ok(());
        };
        Err(Error::invalid(self, format_args!("they cannot swap with {other}: {difference}")))
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.textures.iter().flatten().for_each(|texture| self.gpu.forget_texture(&texture.raw));
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "arrays `{}`", self.label)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bundles: Vec<_> = self.bundles.iter().map(Bundle::name).collect();
        f.debug_struct("Arrays")
            .field("label", &self.label)
            .field("bundles", &bundles)
            .field("storage", &self.storage)
            .field("count", &self.count)
            .field("capacity", &self.capacity)
            .finish()
    }
}
