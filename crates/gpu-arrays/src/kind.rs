//! Whether compute shaders can write a set of arrays, as part of its type.

/// The kind of [`Arrays`](crate::Arrays): [`Storage`], [`Plain`], or a `bool` where the choice is
/// made at run time (`true` for storage).
pub trait Kind: sealed::Kind + Copy + Send + Sync + 'static {}

/// Arrays that compute writers and stores can write. They also do all that [`Plain`] arrays do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Storage;

/// Arrays that only uploads, copies and fragment writers can write.
///
/// A store cannot target them:
///
/// ```compile_fail,E0599
/// # use gpu_arrays::{Arrays, Plain, Target};
/// fn target(arrays: &Arrays<Plain>) -> Target<'_> {
///     arrays.target("points")
/// }
/// ```
///
/// Nor can a compute writer write them:
///
/// ```compile_fail,E0277
/// # use gpu_arrays::{Arrays, ComputeWriter, Plain, Result, WriteRange, gpu_core::Batch};
/// fn fill(batch: &mut Batch, arrays: &mut Arrays<Plain>, writer: &ComputeWriter) -> Result<()> {
///     arrays.write(batch, writer, WriteRange::new(0, 100), &[])
/// }
/// ```
///
/// Nor can they be swapped with storage arrays:
///
/// ```compile_fail,E0308
/// # use gpu_arrays::{Arrays, Plain, Result, Storage};
/// fn swap(a: &mut Arrays<Plain>, b: &mut Arrays<Storage>) -> Result<()> {
///     a.swap(b)
/// }
/// ```
///
/// With [`Storage`] in its place, all three compile:
///
/// ```
/// # use gpu_arrays::{Arrays, ComputeWriter, Result, Storage, Target, WriteRange, gpu_core::Batch};
/// fn target(arrays: &Arrays<Storage>) -> Target<'_> {
///     arrays.target("points")
/// }
/// fn fill(batch: &mut Batch, arrays: &mut Arrays<Storage>, writer: &ComputeWriter) -> Result<()> {
///     arrays.write(batch, writer, WriteRange::new(0, 100), &[])
/// }
/// fn swap(a: &mut Arrays<Storage>, b: &mut Arrays<Storage>) -> Result<()> {
///     a.swap(b)
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plain;

impl Kind for Storage {}
impl Kind for Plain {}
impl Kind for bool {}

mod sealed {
    pub trait Kind {
        fn is_storage(&self) -> bool;
    }

    impl Kind for super::Storage {
        fn is_storage(&self) -> bool {
            true
        }
    }

    impl Kind for super::Plain {
        fn is_storage(&self) -> bool {
            false
        }
    }

    impl Kind for bool {
        fn is_storage(&self) -> bool {
            *self
        }
    }
}

/// Other crates cannot change the kind of arrays by unwrapping and rewrapping them:
///
/// ```compile_fail
/// use gpu_arrays::{Arrays, Plain, Storage, gpu_core::bytemuck::TransparentWrapper};
/// fn change_kind(arrays: Arrays<Plain>) -> Arrays<Storage> {
///     Arrays::wrap(Arrays::peel(arrays))
/// }
/// ```
#[cfg(doctest)]
struct KindCannotBeChanged;
