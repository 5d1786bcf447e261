//! Render pipelines, built from the same shaders and slots as kernels.

use std::fmt;
use std::sync::Arc;

use wgpu::{CompareFunction, ShaderStages, TextureFormat};

use crate::interface::Interface;
use crate::pool::Lease;
use crate::shader::Assembled;
use crate::{Arg, Batch, Error, Gpu, Result, Shader};

/// The render pass that something will be drawn into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct RenderTarget {
    /// The format of its colour attachment.
    pub color: TextureFormat,
    /// The format of its depth attachment, if it has one.
    pub depth: Option<TextureFormat>,
    /// Whether greater depth values are nearer.
    pub reverse_z: bool,
    /// Samples for each pixel.
    pub samples: u32,
}

impl RenderTarget {
    /// One colour attachment, one sample and no depth.
    pub const fn new(color: TextureFormat) -> Self {
        Self { color, depth: None, reverse_z: false, samples: 1 }
    }

    /// Adds a depth attachment.
    pub const fn depth(self, format: TextureFormat) -> Self {
        Self { depth: Some(format), ..self }
    }

    /// Says whether greater depth values are nearer.
    pub const fn reverse_z(self, reverse_z: bool) -> Self {
        Self { reverse_z, ..self }
    }

    /// Sets the samples for each pixel.
    pub const fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }
}

/// The fixed-function state of a [`RenderPipeline`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RenderState<'a> {
    colors: Vec<Option<wgpu::ColorTargetState>>,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
    primitive: wgpu::PrimitiveState,
    vertex_buffers: Vec<Option<wgpu::VertexBufferLayout<'a>>>,
}

impl<'a> RenderState<'a> {
    /// Opaque triangles, both sides drawn, that test and write depth if `target` has it.
    pub fn new(target: RenderTarget) -> Self {
        let nearer = if target.reverse_z {
            CompareFunction::GreaterEqual
        } else {
            CompareFunction::LessEqual
        };
        Self {
            colors: vec![Some(target.color.into())],
            depth: target.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(nearer),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            samples: target.samples,
            primitive: Default::default(),
            vertex_buffers: Vec::new(),
        }
    }

    /// Adds a colour attachment at the next location.
    pub fn color(mut self, target: impl Into<wgpu::ColorTargetState>) -> Self {
        self.colors.push(Some(target.into()));
        self
    }

    /// Blends into the first colour attachment.
    pub fn blend(mut self, blend: wgpu::BlendState) -> Self {
        if let Some(Some(first)) = self.colors.first_mut() {
            first.blend = Some(blend);
        }
        self
    }

    /// Says whether depth is written.
    pub fn depth_write(mut self, write: bool) -> Self {
        if let Some(depth) = &mut self.depth {
            depth.depth_write_enabled = Some(write);
        }
        self
    }

    /// Says whether depth is tested.
    pub fn depth_test(mut self, test: bool) -> Self {
        if let Some(depth) = self.depth.as_mut().filter(|_| !test) {
            depth.depth_compare = Some(CompareFunction::Always);
        }
        self
    }

    /// Sets the topology and the culling.
    pub fn primitive(mut self, primitive: wgpu::PrimitiveState) -> Self {
        self.primitive = primitive;
        self
    }

    /// Adds a vertex buffer at the next slot of the pass.
    pub fn vertex_buffer(mut self, layout: wgpu::VertexBufferLayout<'a>) -> Self {
        self.vertex_buffers.push(Some(layout));
        self
    }
}

/// A compiled [`Shader`] with one `@vertex` and one `@fragment` function. It owns no resources.
#[derive(Clone)]
pub struct RenderPipeline {
    gpu: Gpu,
    raw: wgpu::RenderPipeline,
    interface: Arc<Interface>,
}

impl RenderPipeline {
    /// Compiles `shader`.
    ///
    /// # Errors
    ///
    /// If the WGSL does not compile, lacks exactly one function for each stage or does not suit
    /// `state`, a slot cannot be declared, or the shader is past the device's limits.
    pub fn new(gpu: &Gpu, shader: &Shader, state: &RenderState<'_>) -> Result<Self> {
        gpu.0.pipelines.count(|| Self::build(gpu, shader, state))
    }

    fn build(gpu: &Gpu, shader: &Shader, state: &RenderState<'_>) -> Result<Self> {
        let label = shader.label();
        let assembled = Assembled::new(gpu, shader)?;
        let checked = assembled.check("")?;
        let entries = &checked.module.entry_points;
        let only = |stage| {
            let mut found = (0..entries.len()).filter(|&index| entries[index].stage == stage);
            found.next().filter(|_| found.next().is_none()).ok_or_else(|| {
                let problem = "its WGSL needs exactly one `@vertex` and one `@fragment` function";
                Error::invalid(format_args!("`{label}`"), problem)
            })
        };
        let stages = [
            (only(naga::ShaderStage::Vertex)?, ShaderStages::VERTEX),
            (only(naga::ShaderStage::Fragment)?, ShaderStages::FRAGMENT),
        ];
        // A binding is visible only to the stages that use it, because limits are per stage and a
        // vertex shader may not see a writable buffer at all.
        let visibility = |binding| {
            let wanted = Some(naga::ResourceBinding { group: 1, binding });
            let mut variables = checked.module.global_variables.iter();
            let variable = variables.find(|(_, variable)| variable.binding == wanted);
            let uses = |entry| {
                variable.is_some_and(|(handle, _)| {
                    !checked.info.get_entry_point(entry)[handle].is_empty()
                })
            };
            stages.iter().filter(|(entry, _)| uses(*entry)).map(|(_, stage)| *stage).collect()
        };
        let (wgsl, interface) = assembled.finish(&checked, visibility)?;
        let module = gpu.create_module(label, &wgsl)?;
        let layout = interface.pipeline_layout(gpu)?;
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &state.vertex_buffers,
            },
            primitive: state.primitive,
            depth_stencil: state.depth.clone(),
            multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &state.colors,
            }),
            multiview_mask: None,
            cache: None,
        };
        let raw = gpu.create(label, |device| device.create_render_pipeline(&descriptor))?;
        Ok(Self { gpu: gpu.clone(), raw, interface: Arc::new(interface) })
    }

    /// Fills the slots for a draw in a later render pass, with one argument for each slot.
    ///
    /// # Errors
    ///
    /// If an argument is missing, unknown, repeated or does not fit its slot, or a resource that
    /// the shader writes is bound twice.
    pub fn bind(&self, batch: &mut Batch<'_>, args: &[Arg<'_>]) -> Result<BoundPipeline> {
        batch.gpu().check_same(format_args!("pipeline `{}`", self.label()), &self.gpu)?;
        let (groups, offset, lease) = batch.bind_for_draw(&self.interface, args)?;
        let views = batch.bound_views().cloned().collect();
        Ok(BoundPipeline { raw: self.raw.clone(), groups, offset, lease, views })
    }

    /// Its shader's label.
    pub fn label(&self) -> &str {
        self.interface.label()
    }
}

impl fmt::Debug for RenderPipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RenderPipeline").field(&self.label()).finish()
    }
}

/// A [`RenderPipeline`] with its arguments. It borrows nothing, and keeps its parameters for as
/// long as it lives, so it can wait for a pass that another part of the frame begins.
#[derive(Clone, Debug)]
#[must_use = "call `set` in a render pass, then draw"]
pub struct BoundPipeline {
    raw: wgpu::RenderPipeline,
    groups: [wgpu::BindGroup; 2],
    offset: u32,
    lease: Lease,
    views: Vec<wgpu::TextureView>,
}

impl BoundPipeline {
    /// Whether one of its slots holds a view of `texture`, which a pass then cannot draw into.
    pub fn uses(&self, texture: &wgpu::Texture) -> bool {
        self.views.iter().any(|view| view.texture() == texture)
    }

    /// Sets the pipeline and bind groups 0 and 1 of `pass`. Draw with wgpu's own calls afterwards.
    pub fn set(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.raw);
        pass.set_bind_group(0, &self.groups[0], &[self.offset]);
        pass.set_bind_group(1, &self.groups[1], &[]);
        let lease = self.lease.clone();
        pass.on_submitted_work_done(move || drop(lease));
    }
}
