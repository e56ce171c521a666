//! The shader library: traversal as WGSL that users include in their own shaders.

use std::collections::HashSet;

use crate::gpu::shader::{Shader, is_separator};
use crate::layout::ShaderVariant;

/// Fixed, so that a user's pipeline outlasts any edit. A mesh of 5 million triangles needs 16.
pub(super) const STACK_SIZE: u32 = 40;

pub(crate) fn shader() -> Shader {
    let any_scene = ShaderVariant {
        nodes_overflow: true,
        triangles_overflow: true,
        tables_overflow: true,
        has_top_level: true,
        has_merged: true,
        has_any_trees: true,
        has_shapes: true,
        has_points: true,
        has_curves: true,
        stack_size: STACK_SIZE,
        ..ShaderVariant::default()
    };
    Shader::new("library", "//import scene/library", any_scene.declarations())
}

/// Every internal name gets a prefix, so that it cannot clash with a name in the user's shader.
pub(super) fn wgsl(group: u32) -> String {
    let text = shader().text.replace("@group(0)", &format!("@group({group})"));
    let code = text.lines().filter_map(|line| line.split("//").next());
    let lines: Vec<_> = code.filter(|line| !line.trim().is_empty()).collect();
    let names = lines.iter().filter_map(|line| name_declared(line));
    let own: HashSet<_> =
        names.filter(|name| !name.to_lowercase().starts_with("rayfront")).collect();
    let prefixed = |piece: &str| match own.contains(piece.trim_end_matches(is_separator)) {
        true => format!("rayfront_own_{piece}"),
        false => piece.into(),
    };
    (lines.join("\n") + "\n").split_inclusive(is_separator).map(prefixed).collect()
}

/// Only a module's own declarations start in the first column.
fn name_declared(line: &str) -> Option<&str> {
    let ends: &[char] = if line.starts_with("fn ") { &['('] } else { &[':', '=', '{'] };
    let head = line.split_once(ends).filter(|_| !line.starts_with(' '))?.0;
    head.split_whitespace().next_back()
}
