//! The segmented sort's kernels, and the lengths at which each takes over.

use gpu_core::{Gpu, Kernel, Result, Shader, Tier, WorkgroupScan};

use crate::Key;
use crate::order::Comparison;
use crate::radix::digits::DigitTable;
use crate::radix::ranking::{RADIX, tile_shader, window};
use crate::support::{THREADS, may_use_fxc, shader};

/// The longest list that is sorted by counting, a thread for each item.
pub(super) const SHORT: u32 = THREADS;
/// The lists that one workgroup of `short.wgsl` takes.
pub(super) const LISTS: u32 = 64;
/// A piece's rows are a multiple of this.
const ROW_BLOCK: u32 = 2;
/// How many sorted runs each level merges into one.
pub(super) const WAYS: u32 = 4;

/// The most items that one workgroup sorts: as many as fit in its memory at once.
pub(super) fn piece_length<K: Key>(gpu: &Gpu) -> u32 {
    window::<K>(gpu, !may_use_fxc(gpu)) * RADIX
}

gpu_core::wgsl_struct! {
    /// Up to [`piece_length`] items of a list.
    #[derive(Debug)]
    pub(super) struct Piece {
        list_start: u32,
        list_end: u32,
        start: u32,
    }
}

const VALUES: &str = "
fn load_value(index: u32) -> u32 { return data_values[index]; }
fn store_value(index: u32, value: u32) { data_values[index] = value; }";
const SCRATCH_VALUES: &str = "
fn load_scratch_value(index: u32) -> u32 { return scratch_values[index]; }
fn store_scratch_value(index: u32, value: u32) { scratch_values[index] = value; }";
const NO_VALUES: &str = "
fn load_value(index: u32) -> u32 { return 0u; }
fn store_value(index: u32, value: u32) {}
fn load_scratch_value(index: u32) -> u32 { return 0u; }
fn store_scratch_value(index: u32, value: u32) {}";

#[derive(Clone, Debug)]
pub(super) struct Kernels {
    pub(super) short: Kernel,
    pub(super) pieces: Kernel,
    pub(super) merge: Kernel,
}

impl Kernels {
    pub(super) fn new<K: Key>(gpu: &Gpu, tier: Tier, has_values: bool) -> Result<Self> {
        let piece = piece_length::<K>(gpu);
        let values = |wgsl, slot| match has_values {
            true => Shader::new(slot, wgsl).write::<u32>(slot),
            false => Shader::new("no values", NO_VALUES),
        };
        let data = Shader::new("lists.wgsl", include_str!("lists.wgsl"))
            .include(&Comparison::shader::<K>())
            .include(&values(VALUES, "data_values"))
            .constant("SHORT", SHORT)
            .constant("PIECE", piece)
            .constant("WAYS", WAYS)
            .write::<K::Bits>("data_keys");
        let sides = Shader::new("sides.wgsl", include_str!("sides.wgsl"))
            .include(&data)
            .include(&values(SCRATCH_VALUES, "scratch_values"))
            .write::<K::Bits>("scratch_keys");

        let short = shader("sort short lists", include_str!("short.wgsl"))
            .include(&data)
            .constant("LISTS", LISTS)
            .constant("LISTS_LOG2", LISTS.ilog2())
            .slot("scan", WorkgroupScan::new(tier))
            .read::<u32>("offsets")
            .atomic::<u32>("tallies")
            .write::<Piece>("pieces")
            .write::<Piece>("merged_pieces")
            .param::<u32>("capacity");
        let pieces = shader("sort pieces", include_str!("pieces.wgsl"))
            .include(&sides)
            .include(&tile_shader(gpu, tier, piece / RADIX, false))
            .constant("RADIX", RADIX)
            .constant("KEYS", piece / RADIX)
            .constant("ROW_BLOCK", ROW_BLOCK)
            .constant("HAS_VALUES", has_values)
            .read::<Piece>("pieces")
            .param::<u32>("passes")
            .param::<DigitTable>("digits");
        let merge = shader("merge pieces", include_str!("merge.wgsl"))
            .include(&sides)
            .read::<u32>("tallies")
            .read::<Piece>("merged_pieces")
            .param::<u32>("level")
            .param::<u32>("run");
        Ok(Self {
            short: Kernel::new(gpu, &short)?,
            pieces: Kernel::new(gpu, &pieces)?,
            merge: Kernel::new(gpu, &merge)?,
        })
    }
}
