//! Collecting what a resource supplies to its slot.

use std::any::{Any, TypeId};
use std::fmt::{self, Display};

use super::{ParamPlace, Slot};
use crate::bind_groups::Binding;
use crate::{Element, Error, Gpu, Result, check_limit};

/// Where a [`Resource`](super::Resource) fills one slot.
pub struct Binder<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) shader: &'a str,
    pub(crate) name: &'a str,
    pub(crate) slot: &'a dyn Slot,
    /// The slot's parameters that are still to come.
    pub(crate) places: &'a [ParamPlace],
    pub(crate) params: &'a mut [u8],
    pub(crate) bindings: &'a mut Vec<Binding>,
}

impl<'a> Binder<'a> {
    /// The `Gpu` that the work is being recorded for.
    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The slot being filled, if it is an `S`.
    pub fn slot<S: Slot>(&self) -> Option<&'a S> {
        (self.slot as &dyn Any).downcast_ref()
    }

    /// The error for a resource that does not fit: it names the slot, what it expects, and `given`.
    pub fn mismatch(&self, given: impl Display) -> Error {
        let expected = self.slot.expects();
        Error::invalid(self, format_args!("it takes {expected}, but was given {given}"))
    }

    /// Supplies the next parameter.
    ///
    /// # Errors
    ///
    /// If the slot's next parameter is not a `T`, or it has none left.
    pub fn param<T: Element>(&mut self, value: &T) -> Result<()> {
        match self.places.split_first() {
            Some((place, rest)) if place.id == TypeId::of::<T>() || place.ty == T::WGSL => {
                self.params[place.offset..][..size_of::<T>()]
                    .copy_from_slice(bytemuck::bytes_of(value));
                self.places = rest;
                Ok(())
            }
            _ => Err(self.mismatch(format_args!("a value of type {}", T::WGSL))),
        }
    }

    /// Supplies the next binding: the first `bytes` of a storage buffer.
    ///
    /// # Errors
    ///
    /// If `bytes` is zero, more than the buffer holds, or past `max_storage_buffer_binding_size`.
    pub fn buffer(&mut self, buffer: &wgpu::Buffer, bytes: u64) -> Result<()> {
        self.buffer_at(buffer, 0, bytes)
    }

    /// Supplies the next binding: `bytes` of a storage buffer from `offset` on, which is a multiple
    /// of the device's `min_storage_buffer_offset_alignment`.
    ///
    /// # Errors
    ///
    /// If `offset` is not such a multiple, or as [`buffer`](Self::buffer).
    pub fn buffer_at(&mut self, buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> Result<()> {
        let alignment = self.gpu.limits().min_storage_buffer_offset_alignment;
        if !offset.is_multiple_of(alignment.into()) {
            let problem = format_args!(
                "the offset {offset} is not a multiple of {alignment} bytes \
                 (min_storage_buffer_offset_alignment)"
            );
            return Err(Error::invalid(self, problem));
        }
        let limit = self.gpu.limits().max_storage_buffer_binding_size;
        let what = format_args!("the size in bytes of the buffer in {self}");
        check_limit(what, bytes, "max_storage_buffer_binding_size", limit)?;
        let fits = offset.saturating_add(bytes) <= buffer.size();
        let Some(size) = wgpu::BufferSize::new(bytes).filter(|_| fits) else {
            return Err(self.mismatch(format_args!("a buffer of only {} bytes", buffer.size())));
        };
        self.bindings.push(Binding::Buffer(buffer.clone(), offset, size));
        Ok(())
    }

    /// Supplies the next binding: a texture view. Keep the view between frames, since bind groups
    /// are cached by its identity.
    pub fn view(&mut self, view: &wgpu::TextureView) {
        self.bindings.push(Binding::View(view.clone()));
    }

    /// Supplies the next binding: a sampler.
    pub fn sampler(&mut self, sampler: &wgpu::Sampler) {
        self.bindings.push(Binding::Sampler(sampler.clone()));
    }
}

/// Names the slot as error messages do.
impl Display for Binder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "slot `{}` of `{}`", self.name, self.shader)
    }
}

impl fmt::Debug for Binder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Binder({self})")
    }
}
