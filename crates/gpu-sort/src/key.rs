//! The types that can be sorted, and WGSL that makes keys.

use gpu_core::{Element, Shader};

/// A type of sort key: `u32`, `i32`, or `f32` in the order of [`f32::total_cmp`].
pub trait Key: Element + sealed::Sealed {}

pub(crate) mod sealed {
    /// How a key's bits are to be read.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Encoding {
        Unsigned,
        Signed,
        Float,
    }

    pub trait Sealed {
        const ENCODING: Encoding;
    }
}

macro_rules! keys {
    ($($ty:ty => $encoding:ident),*) => {$(
        impl Key for $ty {}

        impl sealed::Sealed for $ty {
            const ENCODING: sealed::Encoding = sealed::Encoding::$encoding;
        }
    )*};
}

keys!(u32 => Unsigned, i32 => Signed, f32 => Float);

/// WGSL functions that turn numbers into `u32` keys of the same order, to
/// [`include`](Shader::include) in your shader. A [`Compact`](crate::Compact) has them already.
///
/// ```wgsl
#[doc = include_str!("key.wgsl")]
/// ```
pub fn key_functions() -> Shader {
    Shader::new("key functions", include_str!("key.wgsl"))
}
