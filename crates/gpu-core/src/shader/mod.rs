//! Describing a shader: WGSL, constants and slots.

mod assemble;
mod text;
mod tokens;
mod unroll;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::slot::{Access, Param, Storage};
use crate::{Element, Slot, WgslType};

pub(crate) use assemble::Assembled;

/// WGSL with named slots, from which a [`Kernel`](crate::Kernel) or a
/// [`RenderPipeline`](crate::RenderPipeline) is built.
///
/// The text declares no bindings. Each slot declares its own under the name given here, and every
/// parameter is a member of `params`. Nothing is checked until the shader is built; errors then
/// point at your own lines. Names that end in an underscore are reserved.
///
/// # Unrolling
///
/// wgpu adds a counter to every loop, after which drivers do not unroll it, and local arrays
/// that it indexes move from registers to memory. `@unroll` repeats the body in the text instead:
///
/// ```wgsl
/// @unroll for (var i = 0u; i < KEYS; i++) {
///     keys[i] = input[first + i];
/// }
/// ```
///
/// In each copy `i` is a `u32` constant. The bounds, and the step of `i += STEP`, are made of
/// integers, module constants, outer unrolled counters, `+ - * /` and parentheses. The body cannot
/// `break` or `continue`.
#[derive(Clone)]
#[must_use]
pub struct Shader {
    label: String,
    sources: Vec<Source>,
    constants: Vec<(String, Constant)>,
    types: Vec<WgslType>,
    slots: Vec<(String, Arc<dyn Slot>)>,
    subgroups: bool,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) zero_workgroup_memory: bool,
}

#[derive(Clone, PartialEq)]
struct Source {
    label: String,
    text: Cow<'static, str>,
}

/// A value for [`Shader::constant`]: a `u32`, an `i32`, an `f32` or a `bool`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant(String);

macro_rules! constants {
    ($($ty:ty => $format:literal),*) => {
        $(impl From<$ty> for Constant {
            fn from(value: $ty) -> Self {
                Self(format!($format, value))
            }
        })*
    };
}

constants!(u32 => "{}u", i32 => "i32({})", f32 => "f32({:?})", bool => "{}");

impl Shader {
    /// Starts from WGSL text. `label` names the shader in errors, timings and debuggers.
    pub fn new(label: &str, wgsl: impl Into<Cow<'static, str>>) -> Self {
        let empty = Self {
            label: label.to_owned(),
            sources: Vec::new(),
            constants: Vec::new(),
            types: Vec::new(),
            slots: Vec::new(),
            subgroups: false,
            workgroup_size: [64, 1, 1],
            zero_workgroup_memory: true,
        };
        empty.source(label, wgsl)
    }

    /// The name that it was given.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Adds more WGSL, which errors call `label`. The same text is added only once.
    pub fn source(mut self, label: &str, wgsl: impl Into<Cow<'static, str>>) -> Self {
        let text = wgsl.into();
        if !self.sources.iter().any(|source| source.text == text) {
            self.sources.push(Source { label: label.to_owned(), text });
        }
        self
    }

    /// Adds the text, constants and slots of `other`. This is how a library calls a user's function.
    pub fn include(mut self, other: &Self) -> Self {
        for source in &other.sources {
            self = self.source(&source.label, source.text.clone());
        }
        for (name, value) in &other.constants {
            self = self.constant(name, value.clone());
        }
        self.types.extend(&other.types);
        self.slots.extend(other.slots.iter().cloned());
        self.subgroups |= other.subgroups;
        self
    }

    /// Declares `const name = value;`.
    pub fn constant(mut self, name: &str, value: impl Into<Constant>) -> Self {
        let constant = (name.to_owned(), value.into());
        if !self.constants.contains(&constant) {
            self.constants.push(constant);
        }
        self
    }

    /// Declares the WGSL struct of `T`. A slot of that type does so by itself.
    pub fn structure<T: Element>(mut self) -> Self {
        self.types.push(T::WGSL);
        self
    }

    /// Declares `name: array<T>`, read-only. A [`Buffer<T>`](crate::Buffer) fills it.
    pub fn read<T: Element>(self, name: &str) -> Self {
        self.slot(name, Storage::new::<T>(Access::Read))
    }

    /// Declares `name: array<T>`, to read and write. A [`Buffer<T>`](crate::Buffer) fills it.
    pub fn write<T: Element>(self, name: &str) -> Self {
        self.slot(name, Storage::new::<T>(Access::Write))
    }

    /// Declares `name: array<atomic<T>>`, of `u32` or `i32`. A [`Buffer<T>`](crate::Buffer) fills it.
    pub fn atomic<T: Element>(self, name: &str) -> Self {
        self.slot(name, Storage::new::<T>(Access::Atomic))
    }

    /// Declares `params.name`. A `T` fills it. One shader's parameters take at most 4,080 bytes.
    pub fn param<T: Element>(self, name: &str) -> Self {
        self.slot(name, Param::new::<T>())
    }

    /// Adds any other kind of slot.
    pub fn slot(mut self, name: &str, slot: impl Slot) -> Self {
        self.slots.push((name.to_owned(), Arc::new(slot)));
        self
    }

    /// Sets a kernel's threads per workgroup in one, two or three dimensions. The default is `[64]`.
    pub fn workgroup_size<const N: usize>(mut self, size: [u32; N]) -> Self {
        const { assert!(1 <= N && N <= 3, "a workgroup has one, two or three dimensions") };
        self.workgroup_size = [1; 3];
        self.workgroup_size[..N].copy_from_slice(&size);
        self
    }

    /// Says whether a kernel's workgroup memory starts as zero, which is the default. A kernel that
    /// writes before it reads is faster without.
    pub fn zero_workgroup_memory(mut self, zero: bool) -> Self {
        self.zero_workgroup_memory = zero;
        self
    }

    /// Lets a kernel use subgroup operations, on a device with [`wgpu::Features::SUBGROUP`].
    ///
    /// It also sees `subgroup.index` and `subgroup.count` within its workgroup, and `subgroup.lane`
    /// and `subgroup.size` within its subgroup. Its workgroup must have one dimension.
    pub fn subgroups(mut self) -> Self {
        self.subgroups = true;
        self
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slots: Vec<_> = self.slots.iter().map(|(name, _)| name).collect();
        f.debug_struct("Shader").field("label", &self.label).field("slots", &slots).finish()
    }
}
