//! The slots of [`Element`]s: a storage buffer of them, or one as a parameter.

use std::any::TypeId;

use super::{Binder, Declaration, Resource, Slot};
use crate::{Element, Error, Result, WgslType};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    Atomic,
}

pub(crate) struct Storage {
    id: TypeId,
    ty: WgslType,
    access: Access,
}

impl Storage {
    pub(crate) fn new<T: Element>(access: Access) -> Self {
        Self { id: TypeId::of::<T>(), ty: T::WGSL, access }
    }

    /// Different Rust types with one WGSL type, like `Vec4` and `[f32; 4]`, are interchangeable.
    pub(crate) fn holds<T: Element>(&self) -> bool {
        self.id == TypeId::of::<T>() || self.ty == T::WGSL
    }
}

impl Slot for Storage {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        let ty = self.ty;
        ty.check_as_element()?;
        declaration.declared.add_type(&ty)?;
        let variable = match self.access {
            Access::Read => format!("var<storage, read> SLOT: array<{ty}>"),
            Access::Write => format!("var<storage, read_write> SLOT: array<{ty}>"),
            Access::Atomic if self.holds::<u32>() || self.holds::<i32>() => {
                format!("var<storage, read_write> SLOT: array<atomic<{ty}>>")
            }
            Access::Atomic => {
                let what = format_args!("slot `{}`", declaration.name());
                return Err(Error::invalid(what, format_args!("atomics are u32 or i32, not {ty}")));
            }
        };
        let binding = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: self.access == Access::Read },
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(ty.size() as u64),
        };
        declaration.binding(binding, &variable);
        Ok(())
    }

    fn expects(&self) -> String {
        format!("a buffer of {}", self.ty)
    }
}

pub(crate) struct Param {
    id: TypeId,
    ty: WgslType,
}

impl Param {
    pub(crate) fn new<T: Element>() -> Self {
        Self { id: TypeId::of::<T>(), ty: T::WGSL }
    }
}

impl Slot for Param {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        declaration.place_param("SLOT", self.id, self.ty)
    }

    fn expects(&self) -> String {
        format!("a value of type {}", self.ty)
    }
}

impl<T: Element> Resource for T {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        binder.param(self)
    }
}
