//! The look-back through which the sort, the prefix sum and compaction each take a single pass.

mod chain;

use gpu_core::{Gpu, Shader, wgpu};

use crate::support::{THREADS, is_software};
pub(crate) use chain::Chain;

/// How often a status is polled before its tile is recounted. That many polls outlast a recount.
const MAX_SPINS: u32 = 64;

const STATUS: &str = "
fn load_status_(index: u32) -> u32 { return atomicLoad(&status_[index]); }
fn store_status_(index: u32, state: u32) { atomicStore(&status_[index], state); }";
/// naga turns atomic loads and stores into plain HLSL ones, which other workgroups may never see.
const STATUS_FOR_HLSL: &str = "
fn load_status_(index: u32) -> u32 { return atomicOr(&status_[index], 0u); }
fn store_status_(index: u32, state: u32) { atomicExchange(&status_[index], state); }";

/// The configuration of a decoupled look-back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LookBack {
    /// The counts that a tile has: a power of two, up to [`THREADS`].
    channels: u32,
    /// How many tiles are read at once.
    pub(crate) reach: u32,
    /// Whether workgroups take tiles in the order in which they start.
    ///
    /// A software adapter gives each CPU thread a long range of workgroups. Without tickets, all but
    /// the first would recount every earlier tile, and Debian's lavapipe silently ends loops that long.
    /// GPUs start workgroups nearly in order, so they skip the ticket's atomic.
    pub(crate) tickets: bool,
    /// The WGSL that reads and writes a tile's status.
    pub(crate) status: &'static str,
}

impl LookBack {
    pub(crate) fn new(gpu: &Gpu, channels: u32) -> Self {
        let is_hlsl = gpu.info().backend == wgpu::Backend::Dx12;
        let status = if is_hlsl { STATUS_FOR_HLSL } else { STATUS };
        let reach = if channels == THREADS { 3 } else { 32 };
        Self { channels, reach, tickets: is_software(gpu), status }
    }

    /// `look_back.wgsl` with the search that suits the channels, and the slot `status_`.
    pub(crate) fn shader(&self) -> Shader {
        let search = match self.channels {
            THREADS => include_str!("search_alone.wgsl"),
            _ => include_str!("search_together.wgsl"),
        };
        Shader::new("look_back.wgsl", include_str!("look_back.wgsl"))
            .source("search", search)
            .source("status", self.status)
            .constant("CHANNELS_", self.channels)
            .constant("REACH_", self.reach)
            .constant("MAX_SPINS_", MAX_SPINS)
            .constant("TICKETS_", self.tickets)
            .atomic::<u32>("status_")
    }
}

/// Ways of reading a status that put the look-back on its rare paths, whatever the adapter.
#[cfg(test)]
pub(crate) mod faults {
    use super::{LookBack, STATUS_FOR_HLSL};

    /// Every other tile looks unfinished for ever in some channels, and the third in all of them.
    const LOSSY: &str = "
        fn load_status_(index: u32) -> u32 {
            let row = index / (status_index_(1u, 0u) - status_index_(0u, 0u));
            if row == 3u || (row % 2u == 0u && index % 3u == row / 2u % 3u) {
                return parity_() ^ PARITY_;
            }
            return atomicLoad(&status_[index]);
        }
        fn store_status_(index: u32, state: u32) { atomicStore(&status_[index], state); }";

    /// No tile ever publishes a running total, so every search goes back to the first tile.
    const NEVER_INCLUSIVE: &str = "
        fn load_status_(index: u32) -> u32 { return atomicLoad(&status_[index]); }
        fn store_status_(index: u32, state: u32) {
            if (state & INCLUSIVE_) == 0u { atomicStore(&status_[index], state); }
        }";

    /// `look_back` with each of those, and as it is on DirectX. None has tickets, as on a GPU.
    pub(crate) fn all(look_back: LookBack) -> [LookBack; 3] {
        [LOSSY, NEVER_INCLUSIVE, STATUS_FOR_HLSL].map(|status| LookBack {
            status,
            tickets: false,
            ..look_back
        })
    }
}
