//! What the sort and the segmented sort share: their tier, their data, and `tile.wgsl`.

use gpu_core::{Arg, Buffer, Gpu, Result, Shader, Tier, WorkgroupScan};

use super::digits::DIGIT_BITS;
use crate::Key;
use crate::support::{THREADS, ballot, may_use_fxc};

/// The number of values of a digit, which is also the number of threads in a workgroup.
pub(super) const RADIX: u32 = THREADS;
/// A logical warp: the threads that rank consecutive keys together.
const WARP: u32 = 32;
/// The rows of the ordered tile that fit in workgroup memory on any device, at 1 KiB a word.
const SMALL_WINDOW: u32 = 8;
/// The workgroup memory that a kernel needs, in all, with a window twice that size.
const LARGE_WINDOW_BYTES: u32 = 20 << 10;

/// The code path for ranking, never [`Tier::Auto`].
pub(super) fn resolve_tier(gpu: &Gpu, tier: Tier) -> Result<Tier> {
    match tier {
        // Narrow subgroups must take turns at ranking, which the portable tier does not. Where a
        // device has several sizes, its driver may pick the narrowest.
        Tier::Auto if gpu.info().subgroup_min_size < WARP => Ok(Tier::Portable),
        tier => tier.resolve(gpu),
    }
}

/// The rows of the ordered tile that are in workgroup memory at once.
pub(super) fn window<K: Key>(gpu: &Gpu, wants_large: bool) -> u32 {
    let has_room = gpu.limits().max_compute_workgroup_storage_size >= LARGE_WINDOW_BYTES;
    let words = if wants_large && has_room { 2 * SMALL_WINDOW } else { SMALL_WINDOW };
    words / (K::KEY_BITS / u32::BITS)
}

/// Whether this vendor's GPUs have been seen to serve atomics in lane order, which makes
/// `rank_atomic.wgsl` pay. It is left out for FXC, which compiles slowly.
pub(super) fn has_ordered_atomics(gpu: &Gpu) -> bool {
    const NVIDIA: u32 = 0x10de;
    gpu.info().vendor == NVIDIA && !may_use_fxc(gpu)
}

/// Whether the stamps of `rank_atomic.wgsl` fit in the workgroup memory that a tile takes anyway.
pub(super) fn has_room_for_stamps<K: Key>(tier: Tier, window: u32) -> bool {
    tier == Tier::Portable || window * (K::KEY_BITS / u32::BITS) > SMALL_WINDOW
}

/// `tile.wgsl` with a ranking for `tier`. The kernel declares `KEYS`, `ROW_BLOCK` and `RADIX`.
pub(super) fn tile_shader(gpu: &Gpu, tier: Tier, window: u32, tries_atomics: bool) -> Shader {
    const NO_ATOMIC_RANKING: &str = "
        fn note_contention(tid: u32, earlier: u32) {}
        fn try_atomic_ranking(tid: u32, rows: u32, field: vec4u, start: u32) -> bool {
            workgroupBarrier();
            return false;
        }";
    let ranking = match tier {
        Tier::Subgroup => Shader::new("rank_subgroup.wgsl", include_str!("rank_subgroup.wgsl"))
            .include(&ballot(gpu))
            .constant("DIGIT_BITS", DIGIT_BITS)
            .constant("LANE_BITS", gpu.info().subgroup_min_size.clamp(4, WARP).ilog2()),
        _ => Shader::new("rank_portable.wgsl", include_str!("rank_portable.wgsl")),
    };
    Shader::new("tile.wgsl", include_str!("tile.wgsl"))
        .include(&ranking)
        .source(
            "rank_atomic.wgsl",
            if tries_atomics { include_str!("rank_atomic.wgsl") } else { NO_ATOMIC_RANKING },
        )
        .constant("WINDOW", window)
        .slot("scan", WorkgroupScan::new(tier))
        .param::<u32>("zero")
}

/// Declares the slots of a kernel that moves keys from one [`Side`] to another, and the functions
/// `load_value` and `store_value`, which do nothing where there are no values.
pub(super) fn moving_shader<K: Key>(has_values: bool) -> Shader {
    const VALUES: &str = "
        fn load_value(index: u32) -> u32 { return values_in[index]; }
        fn store_value(index: u32, value: u32) { values_out[index] = value; }";
    const NO_VALUES: &str = "
        fn load_value(index: u32) -> u32 { return 0u; }
        fn store_value(index: u32, value: u32) {}";
    let values = match has_values {
        true => Shader::new("values", VALUES).read::<u32>("values_in").write::<u32>("values_out"),
        false => Shader::new("no values", NO_VALUES),
    };
    values.read::<K::Bits>("keys_in").write::<K::Bits>("keys_out")
}

/// Keys and perhaps values: the caller's, or the scratch that they alternate with.
#[derive(Clone, Copy)]
pub(super) struct Side<'a, K: Key> {
    pub(super) keys: &'a Buffer<K::Bits>,
    pub(super) values: Option<&'a Buffer<u32>>,
}

impl<'a, K: Key> Side<'a, K> {
    /// The arguments for the slots of [`moving_shader`], followed by `others`.
    pub(super) fn moving_to(self, to: Self, others: &[Arg<'a>]) -> Vec<Arg<'a>> {
        let mut args: Vec<Arg<'a>> = vec![("keys_in", self.keys), ("keys_out", to.keys)];
        if let (Some(from), Some(to)) = (self.values, to.values) {
            args.extend::<[Arg<'a>; _]>([("values_in", from), ("values_out", to)]);
        }
        args.extend(others);
        args
    }
}
