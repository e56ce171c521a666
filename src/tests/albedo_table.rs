//! Keeps `assets/albedo-table.f16` equal to what the shipped lobes integrate to.

use half::f16;

use super::harness::Probe;
use crate::Scene;
use crate::layout::{ALBEDO_SLICES, ALBEDO_STEPS};
use crate::upload::ALBEDO_TABLE;

fn integrate() -> Vec<f32> {
    let probe =
        Probe::new(&Scene::new(), include_str!("../../wgsl/tools/albedo_table.wgsl"), |variant| {
            variant
        });
    let entries = probe.run(ALBEDO_STEPS * ALBEDO_STEPS * ALBEDO_SLICES, &[]);
    entries.iter().flat_map(|entry| entry.to_array()).collect()
}

#[test]
fn the_stored_table_is_current() {
    let stored = ALBEDO_TABLE.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32());
    for (index, (stored, fresh)) in stored.zip(integrate()).enumerate() {
        let close = (stored - fresh).abs() <= 3e-3 * fresh.max(1.0);
        assert!(close, "value {index} is {stored}, not {fresh}: run scripts/make-albedo-table");
    }
}

#[test]
#[ignore = "the generator that scripts/make-albedo-table runs"]
fn write_the_table() {
    let bytes: Vec<u8> =
        integrate().into_iter().flat_map(|value| f16::from_f32(value).to_le_bytes()).collect();
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/albedo-table.f16"), bytes).unwrap();
}
