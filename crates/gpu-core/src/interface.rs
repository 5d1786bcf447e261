//! A compiled shader's slots, and matching arguments to them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wgpu::{BindingType, BufferBindingType, ShaderStages};

use crate::bind_groups::Binding;
use crate::slot::{Binder, Declared, ParamPlace};
use crate::{Arg, Error, Gpu, Result, Slot, check_limit, lock};

/// A slot that takes an argument, and which of the shader's bindings and parameters are its own.
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) slot: Arc<dyn Slot>,
    pub(crate) bindings: Range<usize>,
    pub(crate) params: Range<usize>,
}

/// The layout of a compiled shader's bind group 1 and parameters.
pub(crate) struct Interface {
    /// Unique in the process. It stands for `layout` in the keys of cached bind groups.
    id: u64,
    label: String,
    inputs: Vec<Input>,
    params: Vec<ParamPlace>,
    params_bytes: usize,
    /// For each binding, whether the shader can write it.
    writable: Vec<bool>,
    layout: wgpu::BindGroupLayout,
}

impl Interface {
    /// `visibility` gives the stages that see each binding.
    pub(crate) fn new(
        gpu: &Gpu,
        label: &str,
        inputs: Vec<Input>,
        declared: Declared,
        visibility: impl Fn(u32) -> ShaderStages,
    ) -> Result<Self> {
        let entries: Vec<_> = (0..)
            .zip(&declared.bindings)
            .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: visibility(binding),
                ty,
                count: None,
            })
            .collect();
        check_binding_counts(gpu, label, &entries)?;
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries };
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            label: label.to_owned(),
            inputs,
            params_bytes: declared.params_bytes(),
            writable: declared.bindings.iter().map(is_writable).collect(),
            params: declared.params,
            layout: gpu.create(label, |device| device.create_bind_group_layout(&descriptor))?,
        })
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    pub(crate) fn params_bytes(&self) -> usize {
        self.params_bytes
    }

    pub(crate) fn pipeline_layout(&self, gpu: &Gpu) -> Result<wgpu::PipelineLayout> {
        gpu.create(&self.label, |device| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some(&self.label),
                bind_group_layouts: &[Some(&gpu.0.params_layout), Some(&self.layout)],
                immediate_size: 0,
            })
        })
    }

    /// Writes the parameters among `args` to `params` and the resources to `key`, and returns the
    /// bind group of those resources.
    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        args: &[Arg<'_>],
        params: &mut [u8],
        key: &mut Vec<Binding>,
        now: u64,
    ) -> Result<wgpu::BindGroup> {
        if args.len() != self.inputs.len() {
            return Err(self.wrong_names(args));
        }
        key.clear();
        key.push(Binding::Layout(self.id));
        for (position, input) in self.inputs.iter().enumerate() {
            // Arguments usually come in the order of their slots, so the search starts there.
            let mut candidates = args[position..].iter().chain(&args[..position]);
            let Some((_, resource)) = candidates.find(|(name, _)| *name == input.name) else {
                return Err(self.wrong_names(args));
            };
            let mut binder = Binder {
                gpu,
                shader: &self.label,
                name: &input.name,
                slot: &*input.slot,
                places: &self.params[input.params.clone()],
                params,
                bindings: key,
            };
            resource.bind(&mut binder)?;
            if !binder.places.is_empty() || binder.bindings.len() != 1 + input.bindings.end {
                return Err(binder.mismatch("another kind of resource"));
            }
        }
        lock(&gpu.0.bind_groups).get_or_create(key, now, || self.create_bind_group(gpu, &key[1..]))
    }

    /// The resources in `key` that the shader can write.
    pub(crate) fn written<'a>(&'a self, key: &'a [Binding]) -> impl Iterator<Item = &'a Binding> {
        key[1..].iter().zip(&self.writable).filter_map(|(binding, &w)| w.then_some(binding))
    }

    pub(crate) fn check_not_written(
        &self,
        key: &[Binding],
        arguments: &wgpu::Buffer,
    ) -> Result<()> {
        if self.written(key).any(|binding| binding.is(arguments)) {
            let problem = "its indirect arguments are in a buffer that it writes; move them out";
            return Err(Error::invalid(format_args!("`{}`", self.label), problem));
        }
        Ok(())
    }

    fn create_bind_group(&self, gpu: &Gpu, bindings: &[Binding]) -> Result<wgpu::BindGroup> {
        for written in (0..bindings.len()).filter(|&index| self.writable[index]) {
            let is_alias =
                |&other: &usize| other != written && bindings[other].aliases(&bindings[written]);
            if let Some(other) = (0..bindings.len()).find(is_alias) {
                let (written, other) = (self.slot_of(written), self.slot_of(other));
                let problem = format_args!(
                    "slot `{written}` writes the resource that is also in slot `{other}`; bind it \
                     once, as writable, or write to another and swap"
                );
                return Err(Error::invalid(format_args!("`{}`", self.label), problem));
            }
        }
        let entries: Vec<_> = (0..)
            .zip(bindings.iter().filter_map(Binding::resource))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some(&self.label),
            layout: &self.layout,
            entries: &entries,
        };
        gpu.create(&self.label, |device| device.create_bind_group(&descriptor))
    }

    fn slot_of(&self, binding: usize) -> &str {
        let input = self.inputs.iter().find(|input| input.bindings.contains(&binding));
        input.map_or("", |input| &input.name)
    }

    fn wrong_names(&self, args: &[Arg<'_>]) -> Error {
        let given = |name: &str| args.iter().filter(|arg| arg.0 == name).count();
        let is_slot = |name: &str| self.inputs.iter().any(|input| input.name == name);
        let problem = if let Some((name, _)) = args.iter().find(|arg| !is_slot(arg.0)) {
            let slots: Vec<_> = self.inputs.iter().map(|input| input.name.as_str()).collect();
            format!("it has no slot `{name}`; its slots are {slots:?}")
        } else if let Some(input) = self.inputs.iter().find(|input| given(&input.name) == 0) {
            format!("slot `{}` was given nothing; pass {}", input.name, input.slot.expects())
        } else {
            let twice = args.iter().find(|arg| given(arg.0) > 1).map_or("", |arg| arg.0);
            format!("slot `{twice}` was given more than once")
        };
        Error::invalid(format_args!("`{}`", self.label), problem)
    }
}

fn is_writable(ty: &BindingType) -> bool {
    match ty {
        BindingType::Buffer { ty, .. } => *ty == BufferBindingType::Storage { read_only: false },
        BindingType::StorageTexture { access, .. } => {
            *access != wgpu::StorageTextureAccess::ReadOnly
        }
        _ => false,
    }
}

fn check_binding_counts(
    gpu: &Gpu,
    label: &str,
    entries: &[wgpu::BindGroupLayoutEntry],
) -> Result<()> {
    let limits = gpu.limits();
    for stage in [ShaderStages::COMPUTE, ShaderStages::VERTEX, ShaderStages::FRAGMENT] {
        let check = |kind: &str, is_kind: fn(&BindingType) -> bool, limit_name, limit: u32| {
            let used = entries.iter().filter(|e| e.visibility.contains(stage) && is_kind(&e.ty));
            let what = format_args!("the number of {kind} in `{label}`");
            check_limit(what, used.count() as u64, limit_name, limit)
        };
        check(
            "storage buffers",
            |ty| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. }),
            "max_storage_buffers_per_shader_stage",
            limits.max_storage_buffers_per_shader_stage,
        )?;
        check(
            "storage textures",
            |ty| matches!(ty, BindingType::StorageTexture { .. }),
            "max_storage_textures_per_shader_stage",
            limits.max_storage_textures_per_shader_stage,
        )?;
        check(
            "sampled textures",
            |ty| matches!(ty, BindingType::Texture { .. }),
            "max_sampled_textures_per_shader_stage",
            limits.max_sampled_textures_per_shader_stage,
        )?;
    }
    Ok(())
}
