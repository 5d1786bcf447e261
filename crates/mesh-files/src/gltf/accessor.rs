//! Decoding the elements of a glTF accessor.

use std::collections::HashMap;
use std::fmt;
use std::ops::RangeInclusive;

use glam::Vec4;

use super::json::{self, Sparse};
use crate::error::{Result, bail, ensure};
use crate::text::quoted;

/// The values of an accessor's `type` that are supported, with their numbers of components.
const SHAPES: [(&str, usize); 5] =
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];

/// The elements of an accessor, decoded when asked for. All of them lie within their buffer.
pub struct Accessor<'a> {
    count: usize,
    width: usize,
    component: Component,
    normalized: bool,
    /// The elements in the accessor's buffer view. With no view, the elements are zeros.
    dense: Option<Elements<'a>>,
    /// The bytes of each element that a sparse accessor overrides, by the element's index.
    sparse: Option<HashMap<usize, &'a [u8]>>,
}

/// A buffer view.
pub(super) struct View<'a> {
    pub(super) index: usize,
    pub(super) bytes: &'a [u8],
    pub(super) stride: Option<usize>,
}

#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl<'a> Accessor<'a> {
    pub(super) fn new(
        stored: &json::Accessor,
        widths: RangeInclusive<usize>,
        view: &dyn Fn(usize) -> Result<View<'a>>,
    ) -> Result<Self> {
        let width = SHAPES.iter().find(|(name, _)| *name == stored.shape).map(|&(_, width)| width);
        let Some(width) = width.filter(|width| widths.contains(width)) else {
            let (least, shape) = (widths.start(), quoted(&stored.shape));
            bail!(Invalid, "its elements must be {least} numbers each, and cannot be a {shape}");
        };
        let component = Component::from_code(stored.component_type)?;
        let (count, size) = (to_usize(stored.count), width * component.size());
        let dense = |index| view(index)?.elements(stored.byte_offset, count, size);
        let mut accessor = Self {
            count,
            width,
            component,
            normalized: stored.normalized,
            dense: stored.buffer_view.map(dense).transpose()?,
            sparse: None,
        };
        if let Some(sparse) = &stored.sparse {
            accessor.sparse = Some(accessor.replacements(sparse, view)?);
        }
        Ok(accessor)
    }

    fn replacements(
        &self,
        Sparse { count, indices, values }: &Sparse,
        view: &dyn Fn(usize) -> Result<View<'a>>,
    ) -> Result<HashMap<usize, &'a [u8]>> {
        let (count, index_type) = (to_usize(*count), Component::from_code(indices.component_type)?);
        let elements = |run: &json::SparseRun, size| {
            view(run.buffer_view)?.elements(run.byte_offset, count, size)
        };
        let indices = elements(indices, index_type.size())?;
        let values = elements(values, self.width * self.component.size())?;
        let replacement = |at| {
            let index = as_index(index_type.read(indices.get(at)), self.count, "elements")?;
            Ok((index as usize, values.get(at)))
        };
        (0..count).map(replacement).collect()
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The first four components of an element. Missing components are 1.
    ///
    /// # Panics
    ///
    /// If `at` is not below [`Self::count`].
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "only 32-bit indices can lose precision")]
    pub fn get(&self, at: usize) -> Vec4 {
        Vec4::from(self.components(at).map(|value| value as f32))
    }

    /// The first component of an element as an index, with no rounding, or `None` if it is negative
    /// or not an integer.
    ///
    /// # Panics
    ///
    /// If `at` is not below [`Self::count`].
    #[expect(clippy::cast_possible_truncation, reason = "the result is compared with the value")]
    pub fn index(&self, at: usize) -> Option<usize> {
        let [value] = self.components(at);
        Some(value as usize).filter(|&index| index as f64 == value)
    }

    /// The first `N` components of an element, with no rounding. Missing components are 1.
    #[inline]
    pub(super) fn components<const N: usize>(&self, at: usize) -> [f64; N] {
        assert!(at < self.count, "element {at} of an accessor that has {}", self.count);
        let replaced = self.sparse.as_ref().and_then(|sparse| sparse.get(&at).copied());
        let bytes = replaced.or_else(|| self.dense.map(|dense| dense.get(at)));
        std::array::from_fn(|lane| match bytes {
            _ if lane >= self.width => 1.0,
            None => 0.0,
            Some(bytes) => {
                let value = self.component.read(&bytes[lane * self.component.size()..]);
                if self.normalized { self.component.normalize(value) } else { value }
            }
        })
    }

    /// Every element. The caller has checked [`Self::count`] against a limit.
    pub(super) fn iter<const N: usize>(&self) -> impl Iterator<Item = [f64; N]> {
        (0..self.count).map(|at| self.components(at))
    }
}

impl fmt::Debug for Accessor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Accessor").field("count", &self.count).finish_non_exhaustive()
    }
}

impl<'a> View<'a> {
    /// `count` elements of `size` bytes, from `offset` on.
    fn elements(&self, offset: u64, count: usize, size: usize) -> Result<Elements<'a>> {
        let stride = self.stride.filter(|&stride| stride != 0).unwrap_or(size);
        ensure!(stride >= size, Invalid, "its stride of {stride} bytes is less than an element");
        let bytes = self.bytes.get(to_usize(offset)..).unwrap_or_default();
        let needed =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        ensure!(
            needed <= bytes.len(),
            Invalid,
            "its {count} elements do not fit in buffer view {}, which may be cut short",
            self.index
        );
        Ok(Elements { bytes, stride })
    }
}

impl<'a> Elements<'a> {
    /// The bytes from the start of an element on.
    #[inline]
    fn get(self, at: usize) -> &'a [u8] {
        &self.bytes[at * self.stride..]
    }
}

impl Component {
    pub(super) fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            json::BYTE => Self::I8,
            json::UNSIGNED_BYTE => Self::U8,
            json::SHORT => Self::I16,
            json::UNSIGNED_SHORT => Self::U16,
            json::UNSIGNED_INT => Self::U32,
            json::FLOAT => Self::F32,
            _ => bail!(Invalid, "{code} is not a component type"),
        })
    }

    #[inline]
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    #[inline]
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            Self::U16 => u16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            Self::U32 => u32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            Self::F32 => f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
        }
    }

    /// Maps the range of a small integer type to 0 to 1, or to -1 to 1.
    #[inline]
    pub(super) fn normalize(self, value: f64) -> f64 {
        let one: f64 = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 | Self::F32 => return value,
        };
        (value / one).max(-1.0)
    }
}

/// `value` as an index below `len`, or an error in which `things` names what is indexed.
#[expect(clippy::cast_possible_truncation, reason = "it is whole and in range")]
pub(super) fn as_index(value: f64, len: usize, things: &str) -> Result<u32> {
    let valid = value.fract() == 0.0 && (0.0..len as f64).contains(&value);
    ensure!(valid, Invalid, "the index {value} is out of range for {len} {things}");
    Ok(value as u32)
}

/// Saturates, so that a size too large for this platform fails the bounds check that follows.
fn to_usize(size: u64) -> usize {
    usize::try_from(size).unwrap_or(usize::MAX)
}
