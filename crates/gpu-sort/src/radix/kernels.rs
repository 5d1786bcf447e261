//! The sort's kernels, and the numbers that tune them. None of those numbers changes a result.

use gpu_core::{Error, Gpu, Kernel, Result, Shader, Tier, WorkgroupScan, wgpu};

use super::RadixSortOptions;
use super::order::MAX_PASSES;
use crate::ballot;

/// The values of a digit, and the threads of a workgroup.
pub(super) const RADIX: u32 = WorkgroupScan::THREADS;
/// Tiles whose status is read at once.
const LOOK_BACK: u32 = 3;
/// Reads that find a tile missing before it is recounted. Together they take longer than a recount.
const PATIENCE: u32 = 64;
/// The largest capacities at which 8 and 16 keys a thread are the fastest.
const MOST_FOR_8: u32 = 1 << 17;
const MOST_FOR_16: u32 = 1 << 22;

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
    /// If the options fix it.
    keys_per_thread: Option<u32>,
    float_keys: bool,
    /// The WGSL that reads and writes a tile's status.
    pub(super) status: &'static str,
}

/// What sets one set of [`Kernels`] apart from another of the same sorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) keys_per_thread: u32,
    pub(super) has_values: bool,
}

/// The kernels that read keys.
#[derive(Clone, Debug)]
pub(super) struct Kernels {
    pub(super) count: Kernel,
    pub(super) scatter: Kernel,
    pub(super) copy: Kernel,
}

impl Recipe {
    pub(super) fn new(gpu: &Gpu, options: &RadixSortOptions, float_keys: bool) -> Result<Self> {
        let keys_per_thread = options.keys_per_thread;
        if let Some(keys) = keys_per_thread.filter(|keys| ![8, 16, 32].contains(keys)) {
            let problem = format_args!("it must be 8, 16 or 32, not {keys}");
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

    /// A small sort needs small tiles to fill the device. A large one waits on memory, so it gains
    /// from every key in flight, if there are the registers to hold them: the portable ranking
    /// takes more, and integrated GPUs have fewer.
    pub(super) fn keys_per_thread(&self, capacity: u32) -> u32 {
        let is_discrete = self.gpu.info().device_type == wgpu::DeviceType::DiscreteGpu;
        self.keys_per_thread.unwrap_or(match capacity {
            ..=MOST_FOR_8 => 8,
            _ if capacity > MOST_FOR_16 && is_discrete && self.tier == Tier::Subgroup => 32,
            _ => 16,
        })
    }

    fn is_software(&self) -> bool {
        self.gpu.info().device_type == wgpu::DeviceType::Cpu
    }

    /// Few enough that adding their counts together is cheap, and enough to fill the device.
    pub(super) fn counting_workgroups(&self) -> u32 {
        if self.is_software() { 32 } else { 512 }
    }

    /// How many workgroups can start and find nothing to do, in the time that wgpu takes to validate
    /// an indirect dispatch.
    pub(super) fn spare_workgroups(&self) -> u32 {
        if self.is_software() { 4 } else { 4096 }
    }

    pub(super) fn starts(&self) -> Result<Kernel> {
        let shader = Shader::new("digit starts", include_str!("starts.wgsl"))
            .workgroup_size([RADIX])
            .zero_workgroup_memory(false)
            .slot("scan", WorkgroupScan::new(self.tier))
            .write::<u32>("totals")
            .write::<u32>("starts");
        Kernel::new(&self.gpu, &shader)
    }

    pub(super) fn kernels(&self, variant: Variant) -> Result<Kernels> {
        let data = if variant.has_values {
            Shader::new("values", VALUES).read::<u32>("values_in").write::<u32>("values_out")
        } else {
            Shader::new("no values", NO_VALUES)
        };
        let data = data.read::<u32>("keys_in").write::<u32>("keys_out");
        let kernel = |shader: Shader| {
            let shader = shader
                .source("digit.wgsl", include_str!("digit.wgsl"))
                .constant("KEYS", variant.keys_per_thread)
                .constant("FLOAT_KEYS", self.float_keys)
                .workgroup_size([RADIX])
                .zero_workgroup_memory(false);
            Kernel::new(&self.gpu, &shader)
        };
        Ok(Kernels {
            count: kernel(count())?,
            scatter: kernel(self.scatter(variant).include(&data))?,
            copy: kernel(Shader::new("copy back", include_str!("copy.wgsl")).include(&data))?,
        })
    }

    fn scatter(&self, variant: Variant) -> Shader {
        let ranking = match self.tier {
            Tier::Subgroup => Shader::new("rank_subgroup.wgsl", include_str!("rank_subgroup.wgsl"))
                .include(&ballot(&self.gpu)),
            _ => Shader::new("rank_portable.wgsl", include_str!("rank_portable.wgsl")),
        };
        // The rows of the ordered tile that pass through workgroup memory together, at 1 KiB each.
        let has_room = self.gpu.limits().max_compute_workgroup_storage_size >= 20 << 10;
        let window: u32 = if variant.keys_per_thread == 32 && has_room { 16 } else { 8 };
        Shader::new("scatter", include_str!("scatter.wgsl"))
            .include(&ranking)
            .source("look_back.wgsl", include_str!("look_back.wgsl"))
            .source("status", self.status)
            .constant("HAS_VALUES", variant.has_values)
            .constant("WINDOW", window)
            .constant("LOOK_BACK", LOOK_BACK)
            .constant("PATIENCE", PATIENCE)
            .slot("scan", WorkgroupScan::new(self.tier))
            .atomic::<u32>("status")
            .read::<u32>("starts")
            .param::<u32>("stage")
            .param::<u32>("make_indices")
            .param::<u32>("zero")
            .param::<[u32; 4]>("digit")
    }
}

fn count() -> Shader {
    Shader::new("count digits", include_str!("count.wgsl"))
        .constant("MAX_PASSES", MAX_PASSES)
        .read::<u32>("keys")
        .atomic::<u32>("totals")
        .write::<u32>("status")
        .param::<u32>("passes")
        .param::<[[u32; 4]; MAX_PASSES as usize]>("digits")
}
