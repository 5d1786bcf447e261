//! Types that Rust and WGSL share, and the check that both lay them out alike.

use std::fmt::{self, Display, Write};

use crate::{Error, Result};

/// A type that WGSL also has: an element of a [`Buffer`](crate::Buffer), or a shader's parameter.
///
/// | Rust | WGSL |
/// |---|---|
/// | `u32`, `i32`, `f32` | the same |
/// | arrays of 2, 3 or 4 of those; glam's vectors and `Quat` | `vec2`, `vec3`, `vec4` |
/// | `u64`, `i64` | `vec2u`: the low word, then the high one |
/// | any other `[T; N]` | `array<T, N>` |
/// | glam's `Mat2` and `Mat4` | `mat2x2f`, `mat4x4f` |
/// | a struct in [`wgsl_struct!`](crate::wgsl_struct) | a struct of the same name |
///
/// WGSL aligns a `vec3` to 16 bytes, so a buffer of `Vec3` is refused: use `Vec4`, or plain `f32`s.
pub trait Element: bytemuck::Pod + Send + Sync {
    /// The WGSL type, with the layout that Rust gave it.
    const WGSL: WgslType;
}

/// Describes an [`Element`] to WGSL. Displays as the type's WGSL name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WgslType {
    shape: Shape,
    rust_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Scalar(&'static str),
    Vector(&'static str, usize),
    Matrix(usize),
    Array(&'static WgslType, usize),
    Struct(&'static str, &'static [WgslField]),
}

/// One field of a struct's [`WgslType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WgslField {
    name: &'static str,
    ty: &'static WgslType,
    rust_offset: usize,
}

impl WgslField {
    /// The field `name`, of type `T`, that Rust stores `rust_offset` bytes into its struct.
    pub const fn new<T: Element>(name: &'static str, rust_offset: usize) -> Self {
        Self { name, ty: &T::WGSL, rust_offset }
    }
}

impl WgslType {
    /// Describes the struct `T`. [`wgsl_struct!`](crate::wgsl_struct) calls this for you; call it
    /// yourself to implement [`Element`] for a `Pod` struct that is declared elsewhere.
    pub const fn structure<T>(name: &'static str, fields: &'static [WgslField]) -> Self {
        Self::of::<T>(Shape::Struct(name, fields))
    }

    const fn of<T>(shape: Shape) -> Self {
        Self { shape, rust_size: size_of::<T>() }
    }

    /// The size in bytes, once [`check`](Self::check) has shown that both languages agree on it.
    pub(crate) fn size(&self) -> usize {
        self.rust_size
    }

    pub(crate) fn align(&self) -> usize {
        match self.shape {
            Shape::Scalar(_) => 4,
            Shape::Vector(_, n) | Shape::Matrix(n) => 4 * n.next_power_of_two(),
            Shape::Array(element, _) => element.align(),
            Shape::Struct(_, fields) => fields.iter().map(|f| f.ty.align()).max().unwrap_or(4),
        }
    }

    pub(crate) fn is_composite(&self) -> bool {
        matches!(self.shape, Shape::Array(..) | Shape::Struct(..))
    }

    /// Fails unless Rust and WGSL put every byte of this type in the same place.
    pub(crate) fn check(&self) -> Result<()> {
        if self.rust_size == 0 {
            return Err(Error::invalid(format_args!("`{self}`"), "WGSL has no empty types"));
        }
        match self.shape {
            Shape::Array(element, _) => element.check_as_element(),
            Shape::Struct(_, fields) => self.check_fields(fields),
            _ => Ok(()),
        }
    }

    /// As [`check`](Self::check), and both languages must give an array of it the same stride.
    pub(crate) fn check_as_element(&self) -> Result<()> {
        self.check()?;
        let stride = self.rust_size.next_multiple_of(self.align());
        if stride != self.rust_size {
            return Err(self.disagreement("the array stride", self.rust_size, stride));
        }
        Ok(())
    }

    fn check_fields(&self, fields: &[WgslField]) -> Result<()> {
        let mut end = 0_usize;
        for field in fields {
            field.ty.check()?;
            let offset = end.next_multiple_of(field.ty.align());
            if offset != field.rust_offset {
                let what = format!("the offset of `{}`", field.name);
                return Err(self.disagreement(&what, field.rust_offset, offset));
            }
            end = offset + field.ty.rust_size;
        }
        let size = end.next_multiple_of(self.align());
        if size != self.rust_size {
            return Err(self.disagreement("the size", self.rust_size, size));
        }
        Ok(())
    }

    fn disagreement(&self, what: &str, rust: usize, wgsl: usize) -> Error {
        Error::invalid(
            format_args!("the layout of `{self}`"),
            format_args!(
                "{what} is {rust} bytes in Rust but {wgsl} in WGSL, which aligns vec2 to 8 bytes \
                 and vec3 and vec4 to 16; reorder the fields, add padding, or use a vec4 or plain \
                 scalars"
            ),
        )
    }

    /// Appends the WGSL declaration of every struct in this type.
    pub(crate) fn declarations(&self, out: &mut Vec<String>) {
        match self.shape {
            Shape::Array(element, _) => element.declarations(out),
            Shape::Struct(name, fields) => {
                let mut text = format!("struct {name} {{");
                for field in fields {
                    field.ty.declarations(out);
                    let _ = write!(text, " {}: {},", field.name, field.ty);
                }
                out.push(text + " }");
            }
            _ => {}
        }
    }
}

impl Display for WgslType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Scalar(name) | Shape::Struct(name, _) => f.write_str(name),
            Shape::Vector(scalar, n) => write!(f, "vec{n}<{scalar}>"),
            Shape::Matrix(n) => write!(f, "mat{n}x{n}<f32>"),
            Shape::Array(element, n) => write!(f, "array<{element}, {n}>"),
        }
    }
}

impl<T: Element, const N: usize> Element for [T; N] {
    const WGSL: WgslType = WgslType::of::<Self>(match T::WGSL.shape {
        Shape::Scalar(scalar) if 2 <= N && N <= 4 => Shape::Vector(scalar, N),
        _ => Shape::Array(&T::WGSL, N),
    });
}

macro_rules! elements {
    ($($rust:ty => $shape:expr,)*) => {
        $(impl Element for $rust {
            const WGSL: WgslType = WgslType::of::<Self>($shape);
        })*
    };
}

elements! {
    u32 => Shape::Scalar("u32"),
    i32 => Shape::Scalar("i32"),
    f32 => Shape::Scalar("f32"),
    u64 => Shape::Vector("u32", 2),
    i64 => Shape::Vector("u32", 2),
    glam::UVec2 => Shape::Vector("u32", 2),
    glam::UVec3 => Shape::Vector("u32", 3),
    glam::UVec4 => Shape::Vector("u32", 4),
    glam::IVec2 => Shape::Vector("i32", 2),
    glam::IVec3 => Shape::Vector("i32", 3),
    glam::IVec4 => Shape::Vector("i32", 4),
    glam::Vec2 => Shape::Vector("f32", 2),
    glam::Vec3 => Shape::Vector("f32", 3),
    glam::Vec4 => Shape::Vector("f32", 4),
    glam::Quat => Shape::Vector("f32", 4),
    glam::Mat2 => Shape::Matrix(2),
    glam::Mat4 => Shape::Matrix(4),
}

/// Declares a struct for both Rust and WGSL.
///
/// The struct becomes `repr(C)`, `Copy`, `Pod` and an [`Element`]. A shader with a slot of this
/// type sees a WGSL struct with the same name and fields. Creating a buffer or a slot compares the
/// two layouts field by field, and a difference is an error that names the field.
///
/// The name `gpu_core` must be in scope: with one of the other crates as your only dependency,
/// import its re-export (`use gpu_sort::gpu_core;`).
///
/// ```
/// use gpu_core::glam::Vec3;
///
/// gpu_core::wgsl_struct! {
///     #[derive(Debug, PartialEq)]
///     pub struct Particle {
///         pub position: Vec3,
///         pub mass: f32,
///     }
/// }
/// ```
#[macro_export]
macro_rules! wgsl_struct {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $ty:ty),+ $(,)?
        }
    )+) => {$(
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, $crate::bytemuck::Pod, $crate::bytemuck::Zeroable)]
        #[bytemuck(crate = "gpu_core::bytemuck")]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $ty,)+
        }

        impl $crate::Element for $name {
            const WGSL: $crate::WgslType = $crate::WgslType::structure::<Self>(
                stringify!($name),
                &[$($crate::WgslField::new::<$ty>(
                    stringify!($field),
                    ::core::mem::offset_of!($name, $field),
                )),+],
            );
        }
    )+};
}
