//! The CPU cost of recording dispatches, beside hand-written wgpu with prebuilt bind groups.
//!
//! Both alternate between two kernels and four buffers, give each dispatch its own parameter, and
//! are timed from creating the encoder to `finish`, which is where wgpu does the encoding.

use std::time::Instant;

use anyhow::{Result, ensure};
use gpu_core::{Buffer, Gpu, Kernel, Shader, wgpu};
use pollster::block_on;
use resident_benches::{Record, Suite};

const DISPATCHES: u32 = 1000;
const RUNS: u32 = 200;
const CASE: &str = "record-dispatches";

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    if suite.wants(CASE) {
        let gpu = suite.gpu();
        let buffers = |_| Buffer::<u32>::new(&gpu, "values", 64);
        let ours = (0..4).map(buffers).collect::<Result<Vec<_>, _>>()?;
        let theirs = (0..4).map(buffers).collect::<Result<Vec<_>, _>>()?;
        let (resident, by_hand) = (Resident::new(&gpu)?, ByHand::new(&gpu, &theirs));

        frame(&gpu, |encoder| resident.record(&gpu, encoder, &ours))?;
        frame(&gpu, |encoder| by_hand.record(&gpu, encoder))?;
        for (ours, theirs) in ours.iter().zip(&theirs) {
            ensure!(block_on(ours.read(..))? == block_on(theirs.read(..))?, "the two disagree");
        }

        // They take turns, so that whatever else the machine does slows both alike.
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..RUNS {
            times[0].push(frame(&gpu, |encoder| resident.record(&gpu, encoder, &ours))?);
            times[1].push(frame(&gpu, |encoder| by_hand.record(&gpu, encoder))?);
        }
        for (name, times) in ["resident", "wgpu"].into_iter().zip(times) {
            suite.add(Record::new(CASE, DISPATCHES.into(), name, times));
        }
    }
    suite.finish()
}

/// Returns the milliseconds that recording took.
fn frame(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    record(&mut encoder)?;
    let commands = encoder.finish();
    let elapsed = start.elapsed();
    gpu.queue().submit([commands]);
    block_on(gpu.idle())?;
    Ok(elapsed.as_secs_f64() * 1e3)
}

const OPERATORS: [&str; 2] = ["+=", "^="];

struct Resident(Vec<Kernel>);

impl Resident {
    fn new(gpu: &Gpu) -> Result<Self> {
        let kernel = |operator| {
            let wgsl = format!(
                "fn main(thread: Thread) {{ values[thread.index] {operator} params.step; }}"
            );
            Kernel::new(gpu, &Shader::new("step", wgsl).write::<u32>("values").param::<u32>("step"))
        };
        Ok(Self(OPERATORS.into_iter().map(kernel).collect::<Result<_, _>>()?))
    }

    fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        buffers: &[Buffer<u32>],
    ) -> Result<()> {
        let mut batch = gpu.batch(encoder);
        for step in 0..DISPATCHES {
            let (kernel, values) = (&self.0[step as usize % 2], &buffers[step as usize % 4]);
            kernel.dispatch(&mut batch, 64, &[("values", values), ("step", &step)])?;
        }
        Ok(())
    }
}

struct ByHand {
    pipelines: [wgpu::ComputePipeline; 2],
    groups: Vec<wgpu::BindGroup>,
    uniforms: wgpu::Buffer,
}

impl ByHand {
    fn new(gpu: &Gpu, buffers: &[Buffer<u32>]) -> Self {
        let device = gpu.device();
        let entry = |binding, ty, has_dynamic_offset| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset,
                min_binding_size: wgpu::BufferSize::new(4),
            },
            count: None,
        };
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[
                entry(0, wgpu::BufferBindingType::Uniform, true),
                entry(1, wgpu::BufferBindingType::Storage { read_only: false }, false),
            ],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        let pipelines = OPERATORS.map(|operator| {
            let wgsl = format!(
                "@group(0) @binding(0) var<uniform> amount: u32;
                 @group(0) @binding(1) var<storage, read_write> values: array<u32>;
                 @compute @workgroup_size(64)
                 fn main(@builtin(global_invocation_id) id: vec3u) {{ values[id.x] {operator} amount; }}"
            );
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 256 * u64::from(DISPATCHES),
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let group = |values: &Buffer<u32>| {
            let uniform = wgpu::BufferBinding {
                buffer: &uniforms,
                offset: 0,
                size: wgpu::BufferSize::new(4),
            };
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &group_layout,
                entries: &[
                    wgpu::BindGroupEntry {
                        binding: 0,
                        resource: wgpu::BindingResource::Buffer(uniform),
                    },
                    wgpu::BindGroupEntry { binding: 1, resource: values.raw().as_entire_binding() },
                ],
            })
        };
        Self { pipelines, groups: buffers.iter().map(group).collect(), uniforms }
    }

    fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let mut words = vec![0; 64 * DISPATCHES as usize];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for step in 0..DISPATCHES {
            words[64 * step as usize] = step;
            pass.set_pipeline(&self.pipelines[step as usize % 2]);
            pass.set_bind_group(0, &self.groups[step as usize % 4], &[256 * step]);
            pass.dispatch_workgroups(1, 1, 1);
        }
        gpu.queue().write_buffer(
            &self.uniforms,
            0,
            bytemuck::try_cast_slice(&words).map_err(anyhow::Error::msg)?,
        );
        Ok(())
    }
}
