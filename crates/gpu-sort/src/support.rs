//! The checks and the pieces of shaders that several primitives use.

use gpu_core::{
    Buffer, Contents, Count, Element, Error, Gpu, Kernel, Result, Shader, WorkgroupScan,
    check_limit, check_range, wgpu,
};

use crate::MAX_COUNT;

/// The threads of a workgroup, in every kernel that does not say otherwise.
pub(crate) const THREADS: u32 = WorkgroupScan::THREADS;

/// A shader of [`THREADS`] threads, `WG_SIZE_` in WGSL. Its workgroup memory is not zeroed.
pub(crate) fn shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .workgroup_size([THREADS])
        .constant("WG_SIZE_", THREADS)
        .zero_workgroup_memory(false)
}

pub(crate) fn is_software(gpu: &Gpu) -> bool {
    gpu.info().device_type == wgpu::DeviceType::Cpu
}

/// Whether DirectX's older compiler may get the kernels. It takes seconds over a small unrolled tile,
/// and up to minutes over a large one. It has no subgroups, and a browser does not say which compiler
/// it has. Software adapters count too, so that the tests assemble what FXC would get.
pub(crate) fn may_use_fxc(gpu: &Gpu) -> bool {
    let backend = gpu.info().backend;
    let is_possible = matches!(backend, wgpu::Backend::Dx12 | wgpu::Backend::BrowserWebGpu);
    (is_possible || is_software(gpu)) && !gpu.features().contains(wgpu::Features::SUBGROUP)
}

/// Workgroups for a kernel that strides over its items: enough to fill the device, and few enough
/// that joining their results is cheap.
pub(crate) fn striding_workgroups(gpu: &Gpu) -> u32 {
    if is_software(gpu) { 32 } else { 512 }
}

/// The most idle workgroups that cost less to launch than the validation of an indirect dispatch.
pub(crate) fn spare_workgroups(gpu: &Gpu) -> u32 {
    if is_software(gpu) { 4 } else { 4096 }
}

/// Declares `ballot_`, for the subgroup tier.
pub(crate) fn ballot(gpu: &Gpu) -> Shader {
    Shader::new("ballot.wgsl", include_str!("ballot.wgsl"))
        .constant("WIDE_SUBGROUPS_", gpu.info().subgroup_max_size > 32)
}

pub(crate) fn check_count(count: Count<'_>) -> Result<()> {
    check_limit("the number of items", count.max(), "gpu_sort::MAX_COUNT", MAX_COUNT)
}

/// Clamps a count that the GPU wrote to the capacity of `buffer`. A count that the CPU knows must fit.
pub(crate) fn fit<'c, T: Element>(count: Count<'c>, buffer: &Buffer<T>) -> Result<Count<'c>> {
    match count.word() {
        Some((counts, word)) => Ok(Count::on_gpu(counts, word, count.max().min(buffer.capacity()))),
        None => check_range(buffer, ..count.max(), buffer.capacity()).map(|_| count),
    }
}

/// As [`fit`], for a count of lists, whose `offsets` have one more element for the end of the last.
pub(crate) fn fit_offsets<'c>(lists: Count<'c>, offsets: &Buffer<u32>) -> Result<Count<'c>> {
    let known = if lists.word().is_some() { 0 } else { lists.max() };
    check_range(offsets, ..=known, offsets.capacity())?;
    Ok(match lists.word() {
        Some((counts, word)) => {
            Count::on_gpu(counts, word, lists.max().min(offsets.capacity() - 1))
        }
        None => lists,
    })
}

/// Checks the buffers of a call before its first dispatch, so that a refused call changes nothing.
/// Each has one role, such as "the keys", and none may have two.
pub(crate) struct Roles<'a> {
    gpu: &'a Gpu,
    taken: Vec<(&'a wgpu::Buffer, &'static str)>,
}

impl<'a> Roles<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, taken: Vec::new() }
    }

    pub(crate) fn add<T: Element>(
        &mut self,
        role: &'static str,
        buffer: &'a Buffer<T>,
    ) -> Result<&mut Self> {
        buffer.check_use(self.gpu, wgpu::BufferUsages::STORAGE)?;
        if let Some((_, first)) = self.taken.iter().find(|(raw, _)| *raw == buffer.raw()) {
            let problem = format_args!("it cannot hold both {first} and {role}");
            return Err(Error::invalid(buffer, problem));
        }
        self.taken.push((buffer.raw(), role));
        Ok(self)
    }

    /// Fails if `count` lies in one of the buffers added so far.
    pub(crate) fn apart_from(&mut self, count: Count<'a>) -> Result<&mut Self> {
        if let Some((counts, _)) = count.word() {
            self.add("the count", counts)?.taken.pop();
        }
        Ok(self)
    }
}

/// Makes room for `needed` elements. Growth doubles, but not past `most`.
pub(crate) fn grow<T: Element>(scratch: &mut Buffer<T>, needed: u32, most: u32) -> Result<()> {
    if needed <= scratch.capacity() {
        return Ok(());
    }
    let doubled = scratch.capacity().saturating_mul(2);
    scratch.set_capacity(doubled.clamp(needed, most), Contents::Discard)
}

/// A user's WGSL, and the functions that it must have.
pub(crate) struct UserFunctions<'a> {
    pub(crate) shader: &'a Shader,
    /// What it must declare, as an error shows it.
    pub(crate) signatures: &'a str,
    /// Wrappers that make the only calls of those functions, where no local name can shadow them.
    pub(crate) calls: &'a str,
}

impl UserFunctions<'_> {
    const CALLS_LABEL: &'static str = "calls of the user's functions";

    /// Compiles `shader` with the user's functions. An error in a wrapper is reported as a wrong
    /// signature.
    pub(crate) fn kernel(&self, gpu: &Gpu, shader: Shader) -> Result<Kernel> {
        let shader = shader.include(self.shader).source(Self::CALLS_LABEL, self.calls.to_owned());
        Kernel::new(gpu, &shader).map_err(|error| match error {
            Error::Wgsl { label, .. } if label == Self::CALLS_LABEL => Error::invalid(
                format_args!("`{}`", self.shader.label()),
                format_args!("its WGSL needs {}", self.signatures),
            ),
            other => other,
        })
    }
}
