//! Positions in the caller's buffers.

use gpu_core::{Arg, Buffer, Element, Error, Result, Shader};

/// Three `f32`s.
const POSITION_BYTES: u64 = 12;

/// A view of positions, three `f32`s each, in a buffer of any vertex layout. Creating one allocates
/// nothing on the GPU.
#[derive(Debug)]
pub struct Positions {
    pub(crate) words: Buffer<u32>,
    /// The offset and the stride, in words.
    offset_and_stride: [u32; 2],
    count: u32,
}

impl Positions {
    /// `count` positions: the first `offset` bytes into `buffer`, and each `stride` bytes after the
    /// one before. A buffer of `Vec4` has a stride of 16.
    ///
    /// # Errors
    /// If `offset` or `stride` is not a multiple of 4, `stride` is under 12, or the last position
    /// ends past the buffer.
    pub fn new<T: Element>(
        buffer: &Buffer<T>,
        offset: u64,
        stride: u64,
        count: u32,
    ) -> Result<Self> {
        let invalid = |problem: &str| {
            Error::invalid(
                format_args!("positions at offset {offset} and stride {stride}"),
                problem,
            )
        };
        if !offset.is_multiple_of(4) || !stride.is_multiple_of(4) || stride < POSITION_BYTES {
            return Err(invalid("both must be multiples of 4 bytes, and the stride at least 12"));
        }
        let (Ok(first), Ok(step)) = (u32::try_from(offset / 4), u32::try_from(stride / 4)) else {
            return Err(invalid("both must be under 16 GiB"));
        };
        let needed = count.checked_sub(1).map_or(0, |last| {
            stride.saturating_mul(last.into()).saturating_add(offset + POSITION_BYTES)
        });
        let available = buffer.byte_len();
        if needed > available {
            return Err(invalid(&format!(
                "{count} need {needed} bytes, but {buffer} holds {available}"
            )));
        }
        Ok(Self { words: buffer.cast()?, offset_and_stride: [first, step], count })
    }

    /// The number of positions.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The arguments for the slots that [`shader`] declares.
    pub(crate) fn args(&self) -> [Arg<'_>; 2] {
        [("positions", &self.words), ("offset_and_stride", &self.offset_and_stride)]
    }
}

/// Declares `position_bits`, and the slots that [`Positions::args`] fills.
pub(crate) fn shader() -> Shader {
    let wgsl = "
        fn position_bits(index: u32) -> vec3u {
            let at = params.offset_and_stride.x + index * params.offset_and_stride.y;
            return vec3u(positions[at], positions[at + 1u], positions[at + 2u]);
        }";
    Shader::new("positions", wgsl).read::<u32>("positions").param::<[u32; 2]>("offset_and_stride")
}
