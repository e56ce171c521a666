//! Data flows one way: a module uses only those that `lib.rs` lists above it, and no
//! modules in one directory use each other in a circle.

mod module_graph;

use std::path::Path;

use module_graph::ModuleGraph;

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

/// `prefix` is the directory's path within `src`.
fn add_directory(graph: &mut ModuleGraph, directory: &Path, prefix: &str) {
    for entry in std::fs::read_dir(directory).unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if path.is_dir() {
            add_directory(graph, &path, &format!("{name}/"));
        } else if name.ends_with(".rs") {
            graph.add_file(&name, &std::fs::read_to_string(path).unwrap());
        }
    }
}

#[test]
fn sibling_modules_form_no_circle() {
    let mut graph = ModuleGraph::default();
    add_directory(&mut graph, &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "");
    let circles = graph.circles();
    assert!(circles.is_empty(), "these modules use each other: {circles:#?}");
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    // `p/a` uses `p/b`, so any use of `p/a` by `p/b` closes a circle.
    let circles_with = |file: &str, source: &str| {
        let mut graph = ModuleGraph::default();
        graph.add_file("lib.rs", "mod p;");
        graph.add_file("p/mod.rs", "mod a; mod b; mod c; pub use a::A as Alias; struct Parent;");
        graph.add_file("p/a.rs", "use super::b::B; pub struct A; pub fn f() {}");
        graph.add_file("p/b/mod.rs", "pub struct B;");
        graph.add_file("p/c.rs", "use super::a;");
        graph.add_file(file, source);
        Vec::from_iter(graph.circles())
    };
    for source in [
        "use super::a::A;",
        "use super::{Parent, a::{self, A}};",
        "use crate::p::a::*;",
        "use super::Alias;",
        "pub use crate::p::a::A as Old; fn g(_: Old) {}",
        "use super::*; fn g(_: Alias) {}",
        "use crate::p; fn g() { p::a::f() }",
        "fn g<'x>(_: &'x str) { ['\"', '}', '\\'']; super::a::f() }",
        "mod inner { use super::super::a; }",
    ] {
        assert_eq!(circles_with("p/b/mod.rs", source), ["p/a -> p/b -> p/a"], "{source}");
    }
    assert_eq!(circles_with("p/b/child.rs", "use crate::p::a;"), ["p/a -> p/b -> p/a"]);
    assert_eq!(circles_with("p/b/mod.rs", "use super::c;"), ["p/a -> p/b -> p/c -> p/a"]);
    for source in [
        "use super::Parent;",
        "pub use crate::p::a::A as Old;",
        "use super::*; fn g(a: Parent) { a.f() }",
        "// super::a\n/* super::a */ const S: [&str; 2] = [\"\\\" super::a\", r#\"\" super::a\"#];",
        "mod a {} mod inner { use super::a; }",
    ] {
        assert!(circles_with("p/b/mod.rs", source).is_empty(), "{source}");
    }
}
