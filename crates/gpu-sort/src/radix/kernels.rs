//! The sort's kernels, and the numbers that tune them. None of those numbers changes a result.

use gpu_core::{Error, Gpu, Kernel, Result, Shader, Tier, WorkgroupScan, wgpu};

use super::RadixSortOptions;
use super::order::MAX_PASSES;
use crate::ballot;

/// The values of a digit, and the threads of a workgroup.
pub(super) const RADIX: u32 = WorkgroupScan::THREADS;
/// Tiles whose status is read at once.
const LOOK_BACK: u32 = 4;
/// Reads that find a tile missing before it is recounted. Together they take longer than a recount.
const PATIENCE: u32 = 64;
/// Words of workgroup memory that a pass uses besides its cells, rounded up.
const OTHER_WORDS: u32 = 3 * RADIX;

const STATUS: &str = "
fn load_status(index: u32) -> u32 { return atomicLoad(&status[index]); }
fn store_status(index: u32, state: u32) { atomicStore(&status[index], state); }";
/// naga writes those two as plain HLSL loads and stores, which other workgroups may never see.
pub(super) const STATUS_FOR_HLSL: &str = "
fn load_status(index: u32) -> u32 { return atomicOr(&status[index], 0u); }
fn store_status(index: u32, state: u32) { atomicExchange(&status[index], state); }";

const VALUES: &str = "
fn load_value(index: u32) -> u32 { return values_in[index]; }
fn store_value(index: u32, value: u32) { values_out[index] = value; }";
const NO_VALUES: &str = "
fn load_value(index: u32) -> u32 { return 0u; }
fn store_value(index: u32, value: u32) {}";

/// What a sorter's kernels are built from.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub(super) gpu: Gpu,
    pub(super) tier: Tier,
    pub(super) keys_per_thread: u32,
    float_keys: bool,
    /// The WGSL that reads and writes a tile's status.
    pub(super) status: &'static str,
}

/// The kernels that move keys, either with values or without.
#[derive(Clone, Debug)]
pub(super) struct Movers {
    pub(super) scatter: Kernel,
    pub(super) copy: Kernel,
}

impl Recipe {
    pub(super) fn new(gpu: &Gpu, options: &RadixSortOptions, float_keys: bool) -> Result<Self> {
        let keys_per_thread = options.keys_per_thread.unwrap_or(16);
        if ![8, 16].contains(&keys_per_thread) {
            let problem = format_args!("it must be 8 or 16, not {keys_per_thread}");
            return Err(Error::invalid("`keys_per_thread`", problem));
        }
        let status =
            if gpu.info().backend == wgpu::Backend::Dx12 { STATUS_FOR_HLSL } else { STATUS };
        let tier = match options.tier {
            // Narrow subgroups must take turns at ranking, which the portable tier does not.
            Tier::Auto if gpu.info().subgroup_max_size < 32 => Tier::Portable,
            tier => tier.resolve(gpu)?,
        };
        Ok(Self { gpu: gpu.clone(), tier, keys_per_thread, float_keys, status })
    }

    /// The keys that one workgroup takes.
    pub(super) fn tile(&self) -> u32 {
        self.keys_per_thread * RADIX
    }

    /// Few enough that adding their counts together is cheap, and enough to fill the device.
    pub(super) fn counting_workgroups(&self) -> u32 {
        if self.gpu.info().device_type == wgpu::DeviceType::Cpu { 32 } else { 512 }
    }

    pub(super) fn count(&self) -> Result<Kernel> {
        let shader = self
            .shader("count digits", include_str!("count.wgsl"))
            .constant("MAX_PASSES", MAX_PASSES)
            .read::<u32>("keys")
            .atomic::<u32>("totals")
            .write::<u32>("status")
            .param::<u32>("passes")
            .param::<[[u32; 4]; MAX_PASSES as usize]>("digits");
        Kernel::new(&self.gpu, &shader)
    }

    pub(super) fn starts(&self) -> Result<Kernel> {
        let shader = self
            .shader("digit starts", include_str!("starts.wgsl"))
            .slot("scan", WorkgroupScan::new(self.tier))
            .write::<u32>("totals")
            .write::<u32>("starts")
            .write::<u32>("status");
        Kernel::new(&self.gpu, &shader)
    }

    pub(super) fn movers(&self, has_values: bool) -> Result<Movers> {
        let data = if has_values {
            Shader::new("values", VALUES).read::<u32>("values_in").write::<u32>("values_out")
        } else {
            Shader::new("no values", NO_VALUES)
        };
        let data = data.read::<u32>("keys_in").write::<u32>("keys_out");
        let copy = self.shader("copy back", include_str!("copy.wgsl")).include(&data);
        Ok(Movers {
            scatter: Kernel::new(&self.gpu, &self.scatter(has_values).include(&data))?,
            copy: Kernel::new(&self.gpu, &copy)?,
        })
    }

    fn scatter(&self, has_values: bool) -> Shader {
        // Counts for four pairs of teams; the portable tier adds masks for eight teams.
        let (ranking, ranking_rows) = match self.tier {
            Tier::Subgroup => {
                let wgsl = include_str!("rank_subgroup.wgsl");
                (Shader::new("rank_subgroup.wgsl", wgsl).include(&ballot(&self.gpu)), 4)
            }
            _ => (Shader::new("rank_portable.wgsl", include_str!("rank_portable.wgsl")), 12),
        };
        // A tile that does not fit in workgroup memory goes through it in two halves.
        let room = self.gpu.limits().max_compute_workgroup_storage_size / 4;
        let fits = self.tile() + OTHER_WORDS <= room;
        let window = self.keys_per_thread / if fits { 1 } else { 2 };
        self.shader("scatter", include_str!("scatter.wgsl"))
            .include(&ranking)
            .source("look_back.wgsl", include_str!("look_back.wgsl"))
            .source("status", self.status)
            .constant("HAS_VALUES", has_values)
            .constant("WINDOW", window)
            .constant("RANKING_ROWS", ranking_rows)
            .constant("CELL_ROWS", window.max(ranking_rows))
            .constant("LOOK_BACK", LOOK_BACK)
            .constant("PATIENCE", PATIENCE)
            .slot("scan", WorkgroupScan::new(self.tier))
            .atomic::<u32>("status")
            .read::<u32>("starts")
            .param::<u32>("stage")
            .param::<u32>("make_indices")
            .param::<[u32; 4]>("digit")
    }

    fn shader(&self, label: &str, wgsl: &'static str) -> Shader {
        Shader::new(label, wgsl)
            .source("digit.wgsl", include_str!("digit.wgsl"))
            .constant("KEYS", self.keys_per_thread)
            .constant("FLOAT_KEYS", self.float_keys)
            .workgroup_size([RADIX])
            .zero_workgroup_memory(false)
    }
}
