//! Every shader is valid in any feature combination, and agrees with Rust about layouts.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::harness::gpu_with;
use crate::gpu::shader::{MODULES, Shader};
use crate::layout::{RECORDS, ShaderVariant};
use crate::trace::{COUNTER_BYTES, specialised, with_source};

pub fn validated(shader: &Shader) -> (naga::Module, ModuleInfo) {
    let text = &shader.text;
    let place = |location: Option<naga::SourceLocation>| {
        shader.origin_of(location.map_or(0, |l| l.line_number))
    };
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| {
        panic!("{}: {}", place(error.location(text)), error.emit_to_string(text))
    });
    // Packing floats to 16 bits is core WebGPU, and is all that is allowed here.
    let info = Validator::new(ValidationFlags::all(), Capabilities::default())
        .validate(&module)
        .unwrap_or_else(|error| {
            panic!("{}: {}", place(error.location(text)), error.emit_to_string(text))
        });
    (module, info)
}

fn passes() -> impl Iterator<Item = &'static str> {
    MODULES.iter().filter_map(|(name, _)| name.strip_prefix("passes/"))
}

/// Eleven variants in which every two switches take all four pairs of values. Each switch is on in a
/// different five of the first nine, off in the tenth and on in the last.
fn variants() -> impl Iterator<Item = ShaderVariant> {
    (0..11).map(|index| {
        let mut patterns = (0u32..1 << 9).filter(|bits| bits.count_ones() == 5);
        ShaderVariant::with_switches(|| {
            (patterns.next().expect("at most 126 switches") | 1 << 10) >> index & 1 == 1
        })
    })
}

/// Every pass in each of the variants, without repeats.
fn shaders() -> Vec<Shader> {
    let all = variants().flat_map(|variant| passes().map(move |pass| specialised(pass, &variant)));
    let mut seen = std::collections::HashSet::new();
    all.filter(|shader| seen.insert(shader.text.clone()))
        .chain([users_shader()])
        .chain(other_sources())
        .collect()
}

fn other_sources() -> [Shader; 4] {
    let variant = ShaderVariant::with_switches(|| true);
    ["centres", "fragments", "moving_camera", "rays"]
        .map(|source| with_source("generate", source, &variant))
}

fn users_shader() -> Shader {
    let own = include_str!("../../examples/bake_occlusion/bake.wgsl");
    let mut shader = Shader::new("a user's", "", Vec::new());
    shader.text = crate::RayCaster::wgsl(1) + own;
    shader
}

#[test]
fn every_library_name_begins_with_rayfront() {
    let module = naga::front::wgsl::parse_str(&crate::RayCaster::wgsl(0)).unwrap();
    let names: Vec<_> = (module.functions.iter().map(|(_, function)| &function.name))
        .chain(module.types.iter().map(|(_, kind)| &kind.name))
        .chain(module.constants.iter().map(|(_, constant)| &constant.name))
        .chain(module.global_variables.iter().map(|(_, variable)| &variable.name))
        .flatten()
        .collect();
    assert!(names.len() > 50);
    let mut public: Vec<_> =
        names.into_iter().filter(|name| !name.starts_with("rayfront_own_")).collect();
    public.sort();
    assert_eq!(
        public,
        ["RAYFRONT_MISS", "RayfrontHit", "RayfrontRay", "rayfront_any_hit", "rayfront_closest_hit"]
    );
}

#[test]
#[ignore = "writes what the browser's tests compile"]
fn write_the_shaders() {
    let all: Vec<_> =
        shaders().into_iter().map(|shader| [shader.name, shader.text].join("\n")).collect();
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/target/shaders.txt"), all.join("\0"))
        .unwrap();
}

#[test]
fn every_pass_translates_to_spirv_msl_and_hlsl() {
    for shader in shaders() {
        let pass = &shader.name;
        let (module, info) = validated(&shader);
        assert!(
            !spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty()
        );

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translation) =
            msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(translation.entry_point_names.iter().all(Result::is_ok), "{pass}");

        let (mut text, options, pipeline) =
            (String::new(), hlsl::Options::default(), Default::default());
        let reflection =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(reflection.entry_point_names.iter().all(Result::is_ok), "{pass}");
    }
}

#[test]
fn every_wgsl_file_is_embedded_and_used() {
    let variant = ShaderVariant { uses_hardware: true, ..ShaderVariant::with_switches(|| true) };
    let all: String = passes().map(|pass| specialised(pass, &variant).text).collect();
    let all =
        all + &crate::query::library::shader().text + &other_sources().map(|own| own.text).concat();
    for folder in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl")).unwrap() {
        let folder = folder.unwrap().path();
        for file in std::fs::read_dir(&folder).unwrap().filter(|_| !folder.ends_with("tools")) {
            let path = file.unwrap().path();
            let source = std::fs::read_to_string(&path).unwrap();
            assert!(
                all.contains(source.lines().next().unwrap()),
                "{} is in no pass",
                path.display()
            );
        }
    }
}

fn members(module: &naga::Module, name: &str) -> (Vec<(String, usize)>, usize) {
    let (_, found) =
        module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else {
        panic!("{name} is no struct")
    };
    (
        members
            .iter()
            .map(|member| (member.name.clone().unwrap(), member.offset as usize))
            .collect(),
        *span as usize,
    )
}

#[test]
fn rust_and_wgsl_lay_records_out_alike() {
    for record in RECORDS {
        let (module, _) = validated(&Shader::new(
            "layout",
            &format!("var<private> x: {};", record.name),
            Vec::new(),
        ));
        let in_rust = record.fields.iter().map(|field| (field.name.into(), field.offset)).collect();
        assert_eq!(members(&module, record.name), (in_rust, record.size), "{}", record.name);
        assert_eq!(record.size % 16, 0, "{}", record.name);
    }
    assert_eq!(size_of::<crate::bvh::Node>(), 5 * 16);

    let (module, _) = validated(&specialised("advance", &ShaderVariant::with_switches(|| true)));
    let header = members(&module, "Queues").0;
    let places = [("path_count", 0), ("rounds", 4), ("totals", COUNTER_BYTES.start as usize)];
    assert!(places.iter().all(|&(name, offset)| header.contains(&(name.into(), offset))));
}

#[test]
fn a_compile_error_names_its_source_file() {
    let shader = Shader::new(
        "broken",
        "//import core/math\n\nfn f() -> f32 { return missing; }",
        Vec::new(),
    );
    let gpu = gpu_with(wgpu::Limits::default());
    let _wanted = gpu.kernel(shader, &[]);
    let error = pollster::block_on(gpu.compile()).unwrap_err();
    assert!(error.to_string().contains("wgsl/broken.wgsl:3"), "{error}");
}
