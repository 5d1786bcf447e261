//! The sort's kernels, and the numbers that tune them. None of those numbers changes a result.

use std::marker::PhantomData;

use gpu_core::{Error, Gpu, Kernel, Result, Shader, Tier, WorkgroupScan, wgpu};

use super::RadixSortOptions;
use super::digits::{DIGIT_BITS, DigitTable};
use super::ranking::{
    RADIX, has_ordered_atomics, has_room_for_stamps, moving_shader, resolve_tier, tile_shader,
    window,
};
use crate::Key;
use crate::look_back::LookBack;
use crate::order::Comparison;
use crate::support::{is_software, may_use_fxc, shader};

/// The largest capacities at which 8 and 16 keys a thread are the fastest.
const MOST_FOR_8: u32 = 1 << 17;
const MOST_FOR_16: u32 = 1 << 21;
/// Past this capacity a sort of pairs is bandwidth-bound, and its look-back reads one tile fewer at
/// once.
const MOST_FOR_USUAL_REACH: u32 = 1 << 25;
/// The rows of a short tile.
pub(super) const SHORT_ROWS: u32 = 8;
/// Keys that fill at most this many whole tiles leave a large GPU idle, and take short tiles instead.
const TOO_FEW_TILES: u32 = 128;
/// The start of a digit that no key has.
const UNUSED_DIGIT: u32 = u32::MAX;
/// The tiles in a group of `groups.wgsl`.
pub(super) const GROUP: u32 = 16;

/// The most tiles that are summed by groups: about as many as a large GPU starts at once. Only 16 keys
/// a thread gains: smaller tiles serve sorts with too few tiles, and larger ones sorts with too many.
pub(super) fn most_grouped_tiles(keys_per_thread: u32) -> u32 {
    if keys_per_thread == 16 { 17 * GROUP } else { 0 }
}

/// What a sorter's kernels are built from.
#[derive(Clone, Debug)]
pub(super) struct Recipe<K> {
    pub(super) gpu: Gpu,
    pub(super) tier: Tier,
    pub(super) look_back: LookBack,
    /// Whether tiles try `rank_atomic.wgsl` first, where it pays and its stamps fit.
    pub(super) tries_atomics: bool,
    /// Set if the options or the compiler fix the tile size.
    keys_per_thread: Option<u32>,
    key: PhantomData<K>,
}

/// What sets one set of [`Kernels`] apart from another of the same sorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) keys_per_thread: u32,
    pub(super) has_values: bool,
    /// How many tiles the look-back reads at once.
    reach: u32,
}

/// The kernels that read keys.
#[derive(Clone, Debug)]
pub(super) struct Kernels {
    pub(super) count: Kernel,
    /// `count` with shorter chunks, which spread a small live count over more workgroups, and copy
    /// faster.
    pub(super) count_short: Kernel,
    pub(super) scatter: Kernel,
}

impl<K: Key> Recipe<K> {
    pub(super) const MAX_PASSES: u32 = K::KEY_BITS / DIGIT_BITS;

    pub(super) fn new(gpu: &Gpu, options: &RadixSortOptions) -> Result<Self> {
        let keys_per_thread = options.keys_per_thread;
        if let Some(keys) = keys_per_thread.filter(|keys| ![8, 16, 32].contains(keys)) {
            let problem = format_args!("it must be 8, 16 or 32, not {keys}");
            return Err(Error::invalid("`keys_per_thread`", problem));
        }
        let keys_per_thread =
            if may_use_fxc(gpu) { Some(window::<K>(gpu, false)) } else { keys_per_thread };
        Ok(Self {
            gpu: gpu.clone(),
            tier: resolve_tier(gpu, options.tier)?,
            look_back: LookBack::new(gpu, RADIX),
            tries_atomics: has_ordered_atomics(gpu),
            keys_per_thread,
            key: PhantomData,
        })
    }

    /// A small sort needs small tiles to fill the device. A large one is bound by memory latency, so it
    /// gains from more keys in flight, if there are registers for them. The portable ranking and 64-bit
    /// keys need more registers, and integrated GPUs have fewer.
    pub(super) fn keys_per_thread(&self, capacity: u32) -> u32 {
        let has_registers = self.gpu.info().device_type == wgpu::DeviceType::DiscreteGpu
            && self.tier == Tier::Subgroup
            && K::KEY_BITS == u32::BITS;
        self.keys_per_thread.unwrap_or(match capacity {
            ..=MOST_FOR_8 => 8,
            _ if capacity <= MOST_FOR_16 || !has_registers => 16,
            _ => 32,
        })
    }

    /// The kernels for a scratch of `capacity`.
    pub(super) fn variant(&self, capacity: u32, has_values: bool) -> Variant {
        let keys_per_thread = self.keys_per_thread(capacity);
        let reach = match keys_per_thread {
            32 if has_values && capacity > MOST_FOR_USUAL_REACH => self.look_back.reach - 1,
            _ => self.look_back.reach,
        };
        Variant { keys_per_thread, has_values, reach }
    }

    /// Every variant that some sort would use.
    pub(super) fn variants(&self) -> impl Iterator<Item = Variant> {
        let capacities = [MOST_FOR_8, MOST_FOR_16, MOST_FOR_USUAL_REACH, u32::MAX];
        let both = |most| [false, true].map(|has_values| self.variant(most, has_values));
        capacities.map(both).into_iter().flatten()
    }

    /// The most keys that take short tiles in place of those of `keys_per_thread`.
    pub(super) fn most_for_short_tiles(&self, keys_per_thread: u32) -> u32 {
        match is_software(&self.gpu) {
            true => 2 * SHORT_ROWS * RADIX,
            false => TOO_FEW_TILES * keys_per_thread * RADIX,
        }
    }

    pub(super) fn starts(&self) -> Result<Kernel> {
        let shader = shader("digit starts", include_str!("starts.wgsl"))
            .constant("UNUSED_DIGIT", UNUSED_DIGIT)
            .slot("scan", WorkgroupScan::new(self.tier))
            .write::<u32>("totals")
            .write::<u32>("starts");
        Kernel::new(&self.gpu, &shader)
    }

    pub(super) fn kernels(&self, variant: Variant) -> Result<Kernels> {
        let kernel = |shader: Shader| {
            let shader = shader
                .source("tiling.wgsl", include_str!("tiling.wgsl"))
                .include(&Comparison::shader::<K>())
                .include(&moving_shader::<K>(variant.has_values))
                .constant("RADIX", RADIX)
                .constant("KEYS", variant.keys_per_thread)
                .constant("SHORT_ROWS", SHORT_ROWS)
                .constant("MAX_PASSES", Self::MAX_PASSES)
                .constant("GROUP", GROUP)
                .constant("MOST_GROUPED_TILES", most_grouped_tiles(variant.keys_per_thread))
                .param::<u32>("most_for_short_tiles");
            Kernel::new(&self.gpu, &shader)
        };
        let count = shader("count digits", include_str!("count.wgsl"))
            .atomic::<u32>("totals")
            .write::<u32>("status")
            .param::<u32>("passes")
            .param::<u32>("copy_keys")
            .param::<u32>("copy_values")
            .param::<DigitTable>("digits");
        let count_by = |rows: u32| kernel(count.clone().constant("COUNTED_ROWS", rows));
        let count = count_by(variant.keys_per_thread.min(16))?;
        let count_short = match variant.keys_per_thread {
            32 if variant.has_values => count_by(SHORT_ROWS)?,
            _ => count.clone(),
        };
        let is_large = variant.keys_per_thread * K::KEY_BITS >= 32 * u32::BITS;
        let window = window::<K>(&self.gpu, is_large);
        // In larger tiles of 32-bit pairs it gains little on random keys, and loses on skewed ones.
        let pays = !variant.has_values || variant.keys_per_thread == 8 || K::KEY_BITS > u32::BITS;
        let tries_atomics =
            self.tries_atomics && pays && has_room_for_stamps::<K>(self.tier, window);
        let mut look_back = self.look_back;
        look_back.reach = variant.reach;
        let scatter = shader("scatter", include_str!("scatter.wgsl"))
            .include(&tile_shader(&self.gpu, self.tier, window, tries_atomics))
            .include(&look_back.shader())
            .source("groups.wgsl", include_str!("groups.wgsl"))
            .constant("HAS_VALUES", variant.has_values)
            .constant("ROW_BLOCK", 1_u32)
            .constant("UNUSED_DIGIT", UNUSED_DIGIT)
            .read::<u32>("starts")
            .param::<u32>("stage")
            .param::<u32>("make_indices")
            .param::<[u32; 4]>("digit");
        Ok(Kernels { count, count_short, scatter: kernel(scatter)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A hardware GPU at default limits can use these tiles, but a software adapter never picks them.
    #[test]
    fn the_largest_tiles_fit_default_limits() {
        let gpu = test_support::fresh_gpu(true);
        // No device with FXC uses them, so keep them out of the shaders saved for the FXC check.
        gpu.inspect_shaders(|_, _| {});
        let options = RadixSortOptions::default();
        let largest = Variant { keys_per_thread: 32, has_values: false, reach: 3 };
        Recipe::<u32>::new(&gpu, &options).unwrap().kernels(largest).unwrap();
        Recipe::<u64>::new(&gpu, &options).unwrap().kernels(largest).unwrap();
    }
}
