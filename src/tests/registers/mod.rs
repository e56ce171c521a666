//! Holds the demo's kernels to a budget of registers and spills, by asking the Vulkan driver what
//! its compiler made of them. `scripts/kernel-budget` runs this with AMD's, NVIDIA's and Apple's.

mod vulkan;

use std::ops::RangeInclusive;

use super::harness::demand;
use crate::layout::ShaderVariant;
use crate::pack::{Effort, PreparedScene, Tables};
use crate::trace::specialised;
use crate::{Scene, Tuning};

/// A part of a Mesa driver's name, one of its statistics, and what any kernel may have.
const BUDGET: [(&str, &str, RangeInclusive<u64>); 4] = [
    ("RADV", "Subgroups per SIMD", 10..=u64::MAX),
    ("RADV", "Spilled VGPRs", 0..=0),
    ("NVK", "Spills to memory", 0..=0),
    ("Apple", "Spills", 0..=100),
];

/// With any further feature, the demo's `shade` misses the budget on Apple. This keeps it from growing.
const LARGER_SHADE_SPILLS: RangeInclusive<u64> = 0..=350;
/// With hair beside all of the demo's lobes, it misses the budget on AMD too.
const HAIR_SHADE_WAVES: RangeInclusive<u64> = 8..=u64::MAX;

#[test]
#[ignore = "needs one of Mesa's drivers for a GPU: run scripts/kernel-budget"]
fn kernels_keep_to_their_register_budget() {
    let (scene, compiler) = (Scene::demo(), vulkan::Compiler::open());
    let built = PreparedScene::updated(None, &scene, demand(Effort::Merged)).unwrap();
    let demo = Tables::new(&scene, &built).variant.tuned(&Tuning::GPU);
    let variant =
        ShaderVariant { keeps_guides: true, samples_lights: true, samples_bsdfs: true, ..demo };
    let glass = ShaderVariant { has_panes: true, has_photons: true, ..variant };
    let smoke =
        ShaderVariant { has_grids: true, has_several_volumes: true, has_glow: true, ..variant };
    let hair =
        ShaderVariant { has_curves: true, has_hair: true, has_software_meshes: true, ..variant };
    let blur = ShaderVariant { has_motion: true, has_deformation: true, ..variant };
    let budget: Vec<_> = BUDGET.iter().filter(|row| compiler.name.contains(row.0)).collect();
    assert!(!budget.is_empty(), "there is no budget for {}", compiler.name);

    println!("{}", compiler.name);
    let mut excesses = Vec::new();
    let passes = [
        "generate",
        "extend",
        "shade",
        "shadow",
        "accumulate",
        "denoise",
        "convolve",
        "upconvolve",
    ];
    let own = passes.map(|pass| (pass.to_string(), specialised(pass, &variant), true));
    let others = [
        ("shade", "glass", glass),
        ("shadow", "glass", glass),
        ("emit_photons", "glass", glass),
        ("shade_photons", "glass", glass),
        ("gather_photons", "glass", glass),
        ("shade", "guided", ShaderVariant { is_guided: true, ..variant }),
        ("resample_lights", "moving", ShaderVariant { resamples_lights: true, ..variant }),
        ("track", "smoke", smoke),
        ("track_shadows", "smoke", smoke),
        ("add_glow", "smoke", smoke),
        ("shade", "smoke", smoke),
        ("extend", "hair", hair),
        ("shade", "hair", hair),
        ("extend", "blur", blur),
        ("shade", "blur", blur),
    ];
    let others = others.map(|(pass, with, variant)| {
        (format!("{pass}, {with}"), specialised(pass, &variant), pass != "shade")
    });
    for (pass, shader, fits_apple) in own.into_iter().chain(others) {
        let statistics = compiler.statistics(&shader);
        let shown = statistics.iter().filter(|(name, _)| {
            ["VGPRs", "GPRs", "Number of GPRs"].contains(&name.as_str())
                || budget.iter().any(|row| row.1 == name.as_str())
        });
        let shown: Vec<_> = shown.map(|(name, value)| format!("{name} {value}")).collect();
        println!("  {pass:25}{}", shown.join(", "));
        for (driver, name, allowed) in &budget {
            let allowed = match (*driver, *name) {
                ("Apple", _) if !fits_apple => &LARGER_SHADE_SPILLS,
                (_, "Subgroups per SIMD") if pass == "shade, hair" => &HAIR_SHADE_WAVES,
                _ => allowed,
            };
            let value = statistics.get(*name).unwrap_or_else(|| panic!("{statistics:?}"));
            if !allowed.contains(value) {
                excesses.push(format!("{pass}: {name} is {value}"));
            }
        }
    }
    assert!(excesses.is_empty(), "{excesses:?}");
}
