//! Data flows one way: a module uses only those that `lib.rs` lists above it.

use std::path::Path;

fn sources(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn modules_import_only_those_above_them() {
    let declared = include_str!("../lib.rs").lines().map(|line| line.trim_start_matches("pub "));
    let modules: Vec<_> =
        declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.len() > 10);
    for (position, module) in modules.iter().enumerate() {
        let text = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
        for later in &modules[position + 1..] {
            assert!(!text.contains(&format!("crate::{later}")), "{module} uses {later}");
        }
        let before_gpu = !modules[..=position].contains(&"gpu");
        assert!(
            !(before_gpu || *module == "image") || !text.contains("wgpu::"),
            "{module} uses wgpu"
        );
    }
}
