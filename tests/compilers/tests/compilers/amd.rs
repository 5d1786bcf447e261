//! AMD's compiler in Mesa's driver, RADV, which builds pipelines for a card that is not there.
//!
//! The script picks the card and the lanes, through variables that the driver reads as it loads.
//! wgpu cannot open such a device, so this calls Vulkan itself, with the SPIR-V that wgpu would pass.

#![allow(unsafe_code, reason = "ash's calls are all unsafe")]

use std::ffi::{CStr, CString};
use std::time::Instant;

use ash::{khr::pipeline_executable_properties as executables, vk};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::{
    AddressSpace, Binding, Handle, ImageClass, Module, ScalarKind, ShaderStage, Type, TypeInner,
};

use crate::queue::{self, Verdict};
use crate::shaders::{self, Shader};
use crate::{setting, tool};

/// One entry point in SPIR-V.
fn translate(shader: &Shader, entry: &naga::EntryPoint) -> Vec<u32> {
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            ..Default::default()
        },
        zero_initialize_workgroup_memory: match shader.zeroes_workgroup_memory() {
            true => spv::ZeroInitializeWorkgroupMemoryMode::Native,
            false => spv::ZeroInitializeWorkgroupMemoryMode::None,
        },
        ..Default::default()
    };
    let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    spv::write_vec(&shader.module, &shader.info, &options, Some(&only))
        .unwrap_or_else(|error| panic!("{} does not translate to SPIR-V: {error}", shader.name))
}

fn bindings(module: &Module, group: u32) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
    let binding = |variable: &naga::GlobalVariable| {
        let place = variable.binding.filter(|place| place.group == group)?;
        let kind = match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Uniform, _) => vk::DescriptorType::UNIFORM_BUFFER,
            (AddressSpace::Storage { .. }, _) => vk::DescriptorType::STORAGE_BUFFER,
            (_, TypeInner::Sampler { .. }) => vk::DescriptorType::SAMPLER,
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                vk::DescriptorType::STORAGE_IMAGE
            }
            _ => vk::DescriptorType::SAMPLED_IMAGE,
        };
        let binding = vk::DescriptorSetLayoutBinding::default().binding(place.binding);
        Some(
            binding
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::ALL),
        )
    };
    module.global_variables.iter().filter_map(|(_, variable)| binding(variable)).collect()
}

/// The locations in an input or output, which may be a struct of them. A shader's text does not say
/// what it was drawn with, so each gets a format that fits its type.
fn locations(
    module: &Module,
    ty: Handle<Type>,
    binding: Option<&Binding>,
) -> Vec<(u32, vk::Format)> {
    match (binding, &module.types[ty].inner) {
        (Some(&Binding::Location { location, .. }), inner) => match inner.scalar_kind() {
            Some(ScalarKind::Uint) => vec![(location, vk::Format::R32G32B32A32_UINT)],
            Some(ScalarKind::Sint) => vec![(location, vk::Format::R32G32B32A32_SINT)],
            _ => vec![(location, vk::Format::R32G32B32A32_SFLOAT)],
        },
        (None, TypeInner::Struct { members, .. }) => {
            members.iter().flat_map(|one| locations(module, one.ty, one.binding.as_ref())).collect()
        }
        _ => Vec::new(),
    }
}

/// A Vulkan device. It and all that it makes are left for the end of the process to free.
struct Card {
    device: ash::Device,
    executables: executables::Device,
    workgroup_memory: u64,
    lanes: u32,
    driver_version: u32,
}

impl Card {
    fn open() -> Self {
        // SAFETY: the library is never unloaded, and each structure outlives the call that it is for.
        unsafe {
            let loader = Box::leak(Box::new(ash::Entry::load().expect("the Vulkan loader")));
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = loader.create_instance(&info, None).expect("RADV loads");
            let card = instance.enumerate_physical_devices().unwrap()[0];
            let properties = instance.get_physical_device_properties(card);
            assert_eq!(properties.vendor_id, 0x1002, "the driver is not AMD's");

            let mut version_1_3 = vk::PhysicalDeviceVulkan13Features::default();
            let mut statistics =
                vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut version_1_3)
                .push_next(&mut statistics);
            instance.get_physical_device_features2(card, &mut features);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let extensions = [executables::NAME.as_ptr()];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let device = instance.create_device(card, &info, None).unwrap();
            let workgroup_memory = properties.limits.max_compute_shared_memory_size.into();
            Self {
                executables: executables::Device::new(&instance, &device),
                device,
                workgroup_memory,
                driver_version: properties.driver_version,
                lanes: setting("RESIDENT_LANES").parse().unwrap(),
            }
        }
    }

    fn create_pipeline(&self, shader: &Shader) -> Result<vk::Pipeline, vk::Result> {
        let Shader { module, .. } = shader;
        let (mut sets, mut stages) = (Vec::new(), Vec::new());
        for group in 0..4 {
            let bindings = bindings(module, group);
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: here and below, each structure refers only to live values and to this device's objects.
            sets.push(unsafe { self.device.create_descriptor_set_layout(&info, None) }?);
        }
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        let layout = unsafe { self.device.create_pipeline_layout(&info, None) }?;
        let names: Vec<_> =
            module.entry_points.iter().map(|entry| CString::new(&*entry.name).unwrap()).collect();
        for (entry, name) in module.entry_points.iter().zip(&names) {
            let code = translate(shader, entry);
            let info = vk::ShaderModuleCreateInfo::default().code(&code);
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .module(unsafe { self.device.create_shader_module(&info, None) }?)
                .name(name);
            stages.push(stage.stage(match entry.stage {
                ShaderStage::Vertex => vk::ShaderStageFlags::VERTEX,
                ShaderStage::Fragment => vk::ShaderStageFlags::FRAGMENT,
                _ => vk::ShaderStageFlags::COMPUTE,
            }));
        }
        let created = if let [stage] = stages[..] {
            // Left to itself, the driver gives 64 lanes to any kernel that uses subgroups.
            let mut lanes = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
                .required_subgroup_size(self.lanes);
            let info = vk::ComputePipelineCreateInfo::default()
                .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
                .stage(stage.push_next(&mut lanes))
                .layout(layout);
            unsafe {
                self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            }
        } else {
            let info = vk::GraphicsPipelineCreateInfo::default().stages(&stages).layout(layout);
            self.create_render_pipeline(module, info)
        };
        created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
    }

    fn create_render_pipeline(
        &self,
        module: &Module,
        info: vk::GraphicsPipelineCreateInfo<'_>,
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        let stage =
            |stage| &module.entry_points.iter().find(|e| e.stage == stage).unwrap().function;
        let attributes: Vec<_> = (stage(ShaderStage::Vertex).arguments.iter())
            .flat_map(|argument| locations(module, argument.ty, argument.binding.as_ref()))
            .map(|(at, format)| {
                vk::VertexInputAttributeDescription::default().location(at).format(format)
            })
            .collect();
        let mut colors = [vk::Format::UNDEFINED; 8];
        if let Some(result) = &stage(ShaderStage::Fragment).result {
            for (at, format) in locations(module, result.ty, result.binding.as_ref()) {
                colors[at as usize] = format;
            }
        }

        let buffers = [vk::VertexInputBindingDescription::default().stride(16)];
        let vertices = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let triangles = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let writes = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA); 8];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let info = info
            .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
            .vertex_input_state(&vertices)
            .input_assembly_state(&triangles)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut targets);
        // SAFETY: as in `create_pipeline`.
        unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
    }

    /// Compiles `shader`, and checks the compiler's own report of its first stage.
    fn compile(&self, shader: &Shader) -> Verdict {
        // This compiler mostly fails by ending the process. The script then shows the last names.
        eprintln!("compiling {}", shader.name);
        let start = Instant::now();
        let pipeline = self.create_pipeline(shader).map_err(|error| error.to_string())?;
        let whole = vk::PipelineInfoKHR::default().pipeline(pipeline);
        let first = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        // SAFETY: the pipeline is this device's, and RADV's statistics are all 64-bit integers.
        let (lanes, statistics) = unsafe {
            let stages = self.executables.get_pipeline_executable_properties(&whole).unwrap();
            let all = self.executables.get_pipeline_executable_statistics(&first).unwrap();
            let named = |one: &vk::PipelineExecutableStatisticKHR<'_>| {
                (one.name_as_c_str().unwrap().to_owned(), one.value.u64)
            };
            (stages[0].subgroup_size, all.iter().map(named).collect::<Vec<_>>())
        };
        assert_eq!(lanes, self.lanes, "the lanes of {}", shader.name);
        let statistic =
            |name: &CStr| statistics.iter().find(|(known, _)| **known == *name).unwrap().1;
        if statistic(c"Spilled VGPRs") > 0 {
            println!("note: {} spills {} registers", shader.name, statistic(c"Spilled VGPRs"));
        }
        match statistic(c"LDS size") {
            bytes if bytes <= self.workgroup_memory => Ok(start.elapsed()),
            bytes => {
                Err(format!("it needs {bytes} bytes of workgroup memory, more than the card has"))
            }
        }
    }
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn amd_compiles_every_shader() {
    let card = Card::open();
    let jobs = shaders::all().iter().map(|shader| {
        let stages = shader.module.entry_points.iter().map(|entry| translate(shader, entry));
        (shader, (stages.collect::<Vec<_>>(), card.lanes, card.driver_version))
    });
    queue::compile_all(jobs, || |shader: &Shader, _: &_| card.compile(shader));
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn amd_refuses_a_planted_excess_of_workgroup_memory() {
    // In a process of its own, which the compiler may end.
    let folder = tool("planted");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("planted.wgsl"), shaders::with_too_much_workgroup_memory().wgsl)
        .unwrap();
    let run = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "amd_compiles_every_shader"])
        .env("RESIDENT_SHADERS", folder)
        .env("RESIDENT_SHADER_FILTER", "")
        .output()
        .unwrap();
    let refused = String::from_utf8_lossy(&run.stdout).contains("more than the card has");
    assert!(refused || run.status.code().is_none(), "{run:?}");
}
