//! Compiles a shader with Vulkan itself, since wgpu does not pass on a compiler's statistics.

#![expect(unsafe_code)]

use std::collections::BTreeMap;

use ash::khr::pipeline_executable_properties as properties;
use ash::vk;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::{AddressSpace, ImageClass, TypeInner};

use crate::gpu::shader::Shader;
use crate::tests::shaders::validated;

/// The first device. Nothing is ever destroyed, since the process ends with the one test.
pub struct Compiler {
    pub name: String,
    device: ash::Device,
    properties: properties::Device,
}

impl Compiler {
    pub fn open() -> Self {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance = vk::InstanceCreateInfo::default().application_info(&application);
        // Robust access takes the place of bounds checks, as it does under wgpu.
        let features = vk::PhysicalDeviceFeatures::default().robust_buffer_access(true);
        let mut robust =
            vk::PhysicalDeviceRobustness2FeaturesEXT::default().robust_buffer_access2(true);
        let mut telling = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let extensions = [properties::NAME.as_ptr(), ash::ext::robustness2::NAME.as_ptr()];
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let device = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut robust)
            .push_next(&mut telling);
        // SAFETY: the descriptions outlive the calls, and the library is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(ash::Entry::load().unwrap()));
            let instance = library.create_instance(&instance, None).unwrap();
            let physical = instance.enumerate_physical_devices().unwrap()[0];
            let about = instance.get_physical_device_properties(physical);
            let name = about.device_name_as_c_str().unwrap().to_string_lossy().into();
            let device = instance.create_device(physical, &device, None).unwrap();
            Self { name, properties: properties::Device::new(&instance, &device), device }
        }
    }

    /// Those that are whole numbers, by name.
    pub fn statistics(&self, shader: &Shader) -> BTreeMap<String, u64> {
        let (module, info) = validated(shader);
        let code = spv::write_vec(&module, &info, &as_under_wgpu(), None).unwrap();
        // SAFETY: as in `open`, and the layout has every binding that the module declares.
        let statistics = unsafe {
            let sets = bindings_of(&module).map(|bindings| {
                let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
                self.device.create_descriptor_set_layout(&set, None).unwrap()
            });
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let module = vk::ShaderModuleCreateInfo::default().code(&code);
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(self.device.create_shader_module(&module, None).unwrap())
                .name(c"main");
            let wanted = vk::ComputePipelineCreateInfo::default()
                .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
                .layout(self.device.create_pipeline_layout(&layout, None).unwrap())
                .stage(stage);
            let made = self.device.create_compute_pipelines(Default::default(), &[wanted], None);
            let executable = vk::PipelineExecutableInfoKHR::default().pipeline(made.unwrap()[0]);
            self.properties.get_pipeline_executable_statistics(&executable).unwrap()
        };
        let whole = statistics.iter().filter(|statistic| {
            statistic.format == vk::PipelineExecutableStatisticFormatKHR::UINT64
        });
        let entry = |statistic: &vk::PipelineExecutableStatisticKHR| {
            let name = statistic.name_as_c_str().unwrap().to_string_lossy().into();
            // SAFETY: its format says which field it is.
            (name, unsafe { statistic.value.u64 })
        };
        whole.map(entry).collect()
    }
}

fn as_under_wgpu() -> spv::Options<'static> {
    spv::Options {
        lang_version: (1, 6),
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Unchecked,
            image_load: BoundsCheckPolicy::Unchecked,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        ..Default::default()
    }
}

/// By group.
fn bindings_of(module: &naga::Module) -> [Vec<vk::DescriptorSetLayoutBinding<'static>>; 3] {
    let mut groups = [const { Vec::new() }; 3];
    for (_, variable) in module.global_variables.iter() {
        let Some(place) = &variable.binding else { continue };
        let kind = match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Uniform, _) => vk::DescriptorType::UNIFORM_BUFFER,
            (AddressSpace::Storage { .. }, _) => vk::DescriptorType::STORAGE_BUFFER,
            (_, TypeInner::Sampler { .. }) => vk::DescriptorType::SAMPLER,
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                vk::DescriptorType::STORAGE_IMAGE
            }
            _ => vk::DescriptorType::SAMPLED_IMAGE,
        };
        let binding = vk::DescriptorSetLayoutBinding::default()
            .binding(place.binding)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE);
        groups[place.group as usize].push(binding);
    }
    groups
}
