//! The two halves of a binding: a [`Slot`] in a shader, and the [`Resource`] that fills it.
//!
//! [`Shader`](crate::Shader) has shorthands for buffers and parameters, so most code needs this
//! module only for textures. Implement the two traits to give shaders a new kind of resource.

mod binder;
mod declaration;
mod texture;
mod value;

use std::any::Any;

use crate::Result;

pub use binder::Binder;
pub use declaration::Declaration;
pub(crate) use declaration::{Declared, ParamPlace, check_identifier};
pub use texture::{Sampler, StorageTexture, Texture};
pub(crate) use value::{Access, Param, Storage};

/// A named part of a shader that brings its own WGSL, bindings and parameters.
///
/// A slot describes; it owns no resource. One that declares no binding and no parameter, like
/// [`WorkgroupScan`](crate::WorkgroupScan), takes no argument.
pub trait Slot: Any + Send + Sync {
    /// Adds this slot to a shader.
    ///
    /// # Errors
    ///
    /// If the slot cannot work in this shader or on this device. Building the shader then fails.
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()>;

    /// What fills it, for error messages: "a buffer of f32".
    fn expects(&self) -> String;
}

/// Something that fills a [`Slot`] when work is recorded.
pub trait Resource {
    /// Checks that [`Binder::slot`] is one that it fits, then supplies that slot's bindings and
    /// parameters, each in the order declared.
    ///
    /// # Errors
    ///
    /// If it does not fit the slot; [`Binder::mismatch`] makes that error.
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;
}

/// The name of a slot and what fills it. Arguments may come in any order.
pub type Arg<'a> = (&'a str, &'a dyn Resource);
