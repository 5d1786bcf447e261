//! The writer that runs as a compute kernel.

use std::fmt::Write;

use gpu_core::{Arg, Batch, Gpu, Kernel, Result, Shader};

use super::{Outputs, Record, WriteRange};
use crate::table::Table;
use crate::{Bundle, Store, Target};

/// How a [`ComputeWriter`] is built.
#[derive(Clone, Debug)]
#[must_use]
pub struct ComputeWriterOptions {
    workgroup_size: u32,
    label: Option<String>,
}

impl Default for ComputeWriterOptions {
    fn default() -> Self {
        Self { workgroup_size: 64, label: None }
    }
}

impl ComputeWriterOptions {
    /// Sets the threads in a workgroup. The default is 64.
    pub fn workgroup_size(self, workgroup_size: u32) -> Self {
        Self { workgroup_size, ..self }
    }

    /// Names the kernel in errors, timings and debuggers. The default lists the output channels.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.to_owned()), ..self }
    }
}

/// A [`Writer`](super::Writer) of storage arrays. Each range is one dispatch across all layers,
/// with a thread for each texel.
///
/// Every output channel must be [storable](crate::Channel::is_storable). There is no limit on their
/// combined bytes a texel.
#[derive(Clone, Debug)]
pub struct ComputeWriter {
    outputs: Outputs,
    /// The slot name of each output bundle's [`Store`].
    slots: Vec<String>,
    kernel: Kernel,
}

impl ComputeWriter {
    /// Compiles a writer of `outputs`, whose `shader` has `fn texels(index: u32) -> Texels`.
    ///
    /// # Errors
    /// If `outputs` are not [valid for a writer](super::Writer) or have a channel that is not
    /// storable, the workgroup size is past the device's limit, or `shader` does not compile.
    pub fn new(
        gpu: &Gpu,
        outputs: &[Bundle],
        shader: &Shader,
        options: &ComputeWriterOptions,
    ) -> Result<Self> {
        let outputs = Outputs::new(outputs, options.label.as_deref())?;
        let slots: Vec<_> = (0..outputs.bundles.len()).map(|n| format!("output{n}_")).collect();
        let mut stores = String::new();
        for (slot, bundle) in slots.iter().zip(&outputs.bundles) {
            for channel in bundle.channels() {
                let (bundle, name) = (bundle.name(), channel.name());
                let _ =
                    writeln!(stores, "    {slot}_store_texel_{name}(texel, out.{bundle}_{name});");
            }
        }
        let entry = format!(
            "fn main(thread: Thread) {{
    if thread.index >= thread.count {{ return; }}
    let texel = params.range_.x / {}u + thread.index;
    let out = range_texels_(thread.index);\n{stores}}}",
            outputs.packing().elements(),
        );
        let mut shader = outputs.shader(entry, shader, |_| String::new());
        for (slot, bundle) in slots.iter().zip(&outputs.bundles) {
            shader = shader.slot(slot, Store::new(bundle));
        }
        let kernel = Kernel::new(gpu, &shader.workgroup_size([options.workgroup_size]))?;
        Ok(Self { outputs, slots, kernel })
    }

    /// The output bundles.
    pub fn outputs(&self) -> &[Bundle] {
        &self.outputs.bundles
    }

    /// The compiled kernel, which gives the label and the workgroup size.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }
}

impl Record for ComputeWriter {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn record(
        &self,
        batch: &mut Batch<'_>,
        table: &Table,
        WriteRange { at, count, first }: WriteRange,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let bundles = self.outputs.bundles.iter();
        let targets: Vec<_> =
            bundles.map(|bundle| Target { table, bundle: bundle.name() }).collect();
        let range = [at, count, first];
        let mut args = args.to_vec();
        args.push(("range_", &range));
        for (slot, target) in self.slots.iter().zip(&targets) {
            args.push((slot, target));
        }
        self.kernel.dispatch(batch, self.outputs.packing().texels(count), &args)
    }
}
