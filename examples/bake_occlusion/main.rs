//! Bakes ambient occlusion to the vertices of the demo's knot with a shader of its own, and writes
//! them as the colours of `knot.ply`.

use std::io::Write;

use rayfront::glam::Vec3A;
use rayfront::wgpu::util::{BufferInitDescriptor, DeviceExt};
use rayfront::wgpu::{self, BufferUsages as Usage};
use rayfront::{Gpu, RayCaster, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::demo();
    let part = &scene.meshes().next().ok_or("no mesh")?.1.parts()[0];
    let (_, knot) = scene.instances().find(|(_, found)| found.name == "Knot").ok_or("no knot")?;
    let world = knot.transform.as_affine3a();
    let vertex = |(&position, &normal)| {
        [
            world.transform_point3a(Vec3A::from(position)),
            world.transform_vector3a(Vec3A::from(normal)),
        ]
    };
    let vertices: Vec<[Vec3A; 2]> = part.positions.iter().zip(&part.normals).map(vertex).collect();

    let gpu = pollster::block_on(Gpu::open(None))?;
    let openness = bake(&gpu, &RayCaster::new(&gpu, &scene)?, &vertices)?;

    let mut file = std::io::BufWriter::new(std::fs::File::create("knot.ply")?);
    writeln!(file, "ply\nformat ascii 1.0\nelement vertex {}", vertices.len())?;
    for name in ["x", "y", "z", "red", "green", "blue"] {
        writeln!(file, "property float {name}")?;
    }
    writeln!(file, "element face {}", part.triangles.len())?;
    writeln!(file, "property list uchar uint vertex_indices\nend_header")?;
    for ([at, _], open) in vertices.iter().zip(openness) {
        writeln!(file, "{} {} {} {open} {open} {open}", at.x, at.y, at.z)?;
    }
    part.triangles.iter().try_for_each(|[a, b, c]| writeln!(file, "3 {a} {b} {c}"))?;
    Ok(file.flush()?)
}

fn bake(
    gpu: &Gpu,
    caster: &RayCaster,
    vertices: &[[Vec3A; 2]],
) -> Result<Vec<f32>, Box<dyn std::error::Error>> {
    let (device, zeros) = (gpu.device(), &vec![0; 4 * vertices.len()][..]);
    let [input, output, copy] = [
        (bytemuck::cast_slice(vertices), Usage::STORAGE),
        (zeros, Usage::STORAGE | Usage::COPY_SRC),
        (zeros, Usage::COPY_DST | Usage::MAP_READ),
    ]
    .map(|(contents, usage)| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    });
    let entries = &[0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: binding == 0 },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    });
    let layout =
        &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[(0, &input), (1, &output)].map(|(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    // Group 0 is ours, and group 1 rayfront's.
    let source = wgpu::ShaderSource::Wgsl((RayCaster::wgsl(1) + include_str!("bake.wgsl")).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout), Some(&RayCaster::bind_group_layout(gpu))],
            ..Default::default()
        })),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.set_bind_group(1, caster.bind_group()?, &[]);
    pass.dispatch_workgroups(vertices.len().div_ceil(64) as u32, 1, 1);
    drop(pass);

    encoder.copy_buffer_to_buffer(&output, 0, &copy, 0, None);
    encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
    gpu.queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    gpu.check()?;
    Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
}
