//! Compute kernels.

use std::fmt;
use std::sync::Arc;

use crate::interface::Interface;
use crate::pipelines::Recipe;
use crate::shader::Assembled;
use crate::{Arg, Batch, Error, Gpu, Result, Shader, Size, check_limit};

/// A compiled compute shader. It owns no resources, so one kernel serves any number of buffers.
///
/// Its WGSL has a `fn main(thread: Thread)`, or `fn main(thread: Thread, group: Workgroup)`:
///
/// | | |
/// |---|---|
/// | `thread.index` | the linear index of this thread in the dispatch |
/// | `thread.count` | the count that was asked for |
/// | `thread.local_index`, `.local_id`, `.global_id` | WGSL's built-in values |
/// | `group.index` | the linear index of this workgroup |
/// | `group.count` | how many workgroups have work to do |
/// | `group.items` | the same as `thread.count` |
/// | `group.id`, `.grid` | WGSL's `workgroup_id` and `num_workgroups` |
///
/// A dispatch starts whole workgroups and no early return is inserted, so the body checks
/// `thread.index < thread.count` itself. Around a barrier, branch only on `group` and `params`:
/// browsers refuse anything else, though native wgpu lets it through.
#[derive(Clone)]
pub struct Kernel {
    gpu: Gpu,
    pipeline: Arc<Pipeline>,
}

/// A kernel without its `Gpu`, so that the `Gpu` can own one.
pub(crate) struct Pipeline {
    pub(crate) raw: Arc<wgpu::ComputePipeline>,
    pub(crate) interface: Interface,
    size: [u32; 3],
    pub(crate) threads: u32,
}

impl Kernel {
    /// Compiles `shader`.
    ///
    /// # Errors
    ///
    /// If the WGSL does not compile or has no `main`, a slot cannot be declared, or the shader
    /// needs more than the device's limits and features give.
    pub fn new(gpu: &Gpu, shader: &Shader) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), pipeline: Arc::new(Pipeline::new(gpu, shader)?) })
    }

    /// Records a dispatch, with one argument for each slot.
    ///
    /// # Errors
    ///
    /// If an argument is missing, unknown, repeated or does not fit its slot, a resource that the
    /// kernel writes is bound twice, or `size` is past the device's limits or its buffer's end.
    pub fn dispatch<'a>(
        &self,
        batch: &mut Batch<'_>,
        size: impl Into<Size<'a>>,
        args: &[Arg<'_>],
    ) -> Result<()> {
        batch.gpu().check_same(format_args!("kernel `{}`", self.label()), &self.gpu)?;
        batch.dispatch(&self.pipeline, size.into(), args)
    }

    /// Dispatches in a batch of its own and **submits** it.
    ///
    /// # Errors
    ///
    /// As [`dispatch`](Self::dispatch).
    pub fn run<'a>(&self, size: impl Into<Size<'a>>, args: &[Arg<'_>]) -> Result<()> {
        self.gpu.submit(|batch| self.dispatch(batch, size, args))
    }

    /// Its shader's label.
    pub fn label(&self) -> &str {
        self.pipeline.interface.label()
    }

    /// The threads of a workgroup in each dimension.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.pipeline.size
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.label()).finish()
    }
}

impl Pipeline {
    pub(crate) fn new(gpu: &Gpu, shader: &Shader) -> Result<Self> {
        gpu.0.pipelines.count(|| Self::build(gpu, shader))
    }

    fn build(gpu: &Gpu, shader: &Shader) -> Result<Self> {
        let label = shader.label();
        let threads = check_workgroup_size(gpu, shader)?;
        let assembled = Assembled::new(gpu, shader)?;
        let checked = assembled.check(&entry_point(&assembled, shader, threads)?)?;
        // Browsers check this and native wgpu does not.
        check_limit(
            format_args!("the workgroup memory of `{label}` in bytes"),
            workgroup_bytes(&checked.module, &checked.info),
            "max_compute_workgroup_storage_size",
            gpu.limits().max_compute_workgroup_storage_size,
        )?;
        let bindings = assembled.bindings().to_vec();
        let (wgsl, interface) = assembled.finish(&checked, |_| wgpu::ShaderStages::COMPUTE)?;
        let zero_workgroup_memory = shader.zero_workgroup_memory;
        let recipe = Recipe { label: label.to_owned(), wgsl, bindings, zero_workgroup_memory };
        let raw = gpu.0.pipelines.share(recipe, |recipe| compile(gpu, recipe, &interface))?;
        Ok(Self { raw, interface, size: shader.workgroup_size, threads })
    }
}

fn compile(gpu: &Gpu, recipe: &Recipe, interface: &Interface) -> Result<wgpu::ComputePipeline> {
    let module = gpu.create_module(&recipe.label, &recipe.wgsl)?;
    let layout = interface.pipeline_layout(gpu)?;
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: Some(&recipe.label),
        layout: Some(&layout),
        module: &module,
        entry_point: Some(ENTRY_POINT),
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: recipe.zero_workgroup_memory,
            ..Default::default()
        },
        cache: None,
    };
    gpu.create(&recipe.label, |device| device.create_compute_pipeline(&descriptor))
}

const ENTRY_POINT: &str = "kernel_";

fn entry_point(assembled: &Assembled<'_>, shader: &Shader, threads: u32) -> Result<String> {
    let invalid = |problem| Error::invalid(format_args!("kernel `{}`", shader.label()), problem);
    let call = match assembled.arity("main") {
        Some(1) => "main(thread);",
        Some(2) => "main(thread, group);",
        _ => {
            return Err(invalid(
                "its WGSL needs `fn main(thread: Thread)` or `fn main(thread: Thread, group: Workgroup)`",
            ));
        }
    };
    let [x, y, z] = shader.workgroup_size;
    let mut wgsl = include_str!("thread.wgsl")
        .replace("SIZE_", &format!("{x}, {y}, {z}"))
        .replace("THREADS_", &format!("{threads}u"));
    if shader.zero_workgroup_memory {
        // This is an option of the pipeline, so `Gpu::inspect_shaders` would not otherwise show it.
        wgsl += "// Workgroup memory starts as zero.\n";
    }
    if !assembled.uses_subgroups() {
        return Ok(wgsl.replace("BUILTINS_", "").replace("CALL_", call));
    }
    if x != threads {
        return Err(invalid("with subgroups, its workgroup must have one dimension"));
    }
    wgsl += "struct Subgroup { index: u32, count: u32, lane: u32, size: u32 }\n\
             var<private> subgroup: Subgroup;\n";
    let builtins = "@builtin(subgroup_id) which: u32, @builtin(num_subgroups) subgroups: u32, \
                    @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32,";
    let call = format!("subgroup = Subgroup(which, subgroups, lane, lanes);\n    {call}");
    Ok(wgsl.replace("BUILTINS_", builtins).replace("CALL_", &call))
}

/// Returns the threads in a workgroup.
fn check_workgroup_size(gpu: &Gpu, shader: &Shader) -> Result<u32> {
    let what = format_args!("the workgroup size of `{}`", shader.label());
    let (limits, [x, y, z]) = (gpu.limits(), shader.workgroup_size);
    if shader.workgroup_size.contains(&0) {
        return Err(Error::invalid(what, "every dimension must be at least 1"));
    }
    check_limit(what, x, "max_compute_workgroup_size_x", limits.max_compute_workgroup_size_x)?;
    check_limit(what, y, "max_compute_workgroup_size_y", limits.max_compute_workgroup_size_y)?;
    check_limit(what, z, "max_compute_workgroup_size_z", limits.max_compute_workgroup_size_z)?;
    let (threads, most) =
        (x.saturating_mul(y).saturating_mul(z), limits.max_compute_invocations_per_workgroup);
    check_limit(what, threads, "max_compute_invocations_per_workgroup", most)?;
    Ok(threads)
}

/// The workgroup memory as WebGPU counts it: each variable that the entry point uses, rounded up
/// to 16 bytes.
fn workgroup_bytes(module: &naga::Module, info: &naga::valid::ModuleInfo) -> u64 {
    let entry = module.entry_points.iter().position(|entry| entry.name == ENTRY_POINT);
    let uses = info.get_entry_point(entry.expect("the entry point was generated"));
    module
        .global_variables
        .iter()
        .filter(|&(handle, var)| {
            var.space == naga::AddressSpace::WorkGroup && !uses[handle].is_empty()
        })
        .map(|(_, var)| {
            u64::from(module.types[var.ty].inner.size(module.to_ctx())).next_multiple_of(16)
        })
        .sum()
}
