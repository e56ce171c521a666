//! Assembles a shader from the embedded WGSL modules.
//!
//! A line `//import a/b c/d` pulls in those files of `wgsl/`, once each. Declarations generated
//! from Rust are added where the text names them, so a constant that a pass does not read cannot
//! make it recompile.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use crate::layout::{self, Declaration};

macro_rules! modules {
    ($($name:literal),+ $(,)?) => {
        pub(crate) const MODULES: &[(&str, &str)] =
            &[$(($name, include_str!(concat!("../../wgsl/", $name, ".wgsl")))),+];
    };
}
modules![
    "bsdf/albedo",
    "bsdf/coat",
    "bsdf/dispersion",
    "bsdf/fresnel",
    "bsdf/ggx",
    "bsdf/hair",
    "bsdf/iridescence",
    "bsdf/lambert",
    "bsdf/layered",
    "bsdf/lobe",
    "bsdf/phase",
    "bsdf/sheen",
    "bsdf/specular",
    "bsdf/split",
    "core/exact_sum",
    "core/keyframes",
    "core/math",
    "core/panorama",
    "core/ray",
    "core/sampler",
    "core/time",
    "core/tone",
    "core/warp",
    "guiding/cells",
    "guiding/foci",
    "guiding/sampling",
    "guiding/sums",
    "lights/area",
    "lights/direct",
    "lights/environment",
    "lights/light",
    "lights/photon_lights",
    "lights/profile",
    "lights/punctual",
    "lights/softbox",
    "lights/tree",
    "passes/accumulate",
    "passes/add_glow",
    "passes/advance",
    "passes/advance_shadows",
    "passes/connect_sky",
    "passes/convergence",
    "passes/convolve",
    "passes/count_pass",
    "passes/decode",
    "passes/demodulate",
    "passes/denoise",
    "passes/display",
    "passes/draw_edges",
    "passes/emit_photons",
    "passes/encode",
    "passes/extend",
    "passes/find_closest",
    "passes/find_crossings",
    "passes/find_edges",
    "passes/find_media",
    "passes/gather_photons",
    "passes/generate",
    "passes/isolate_shadows",
    "passes/link_photons",
    "passes/measure_noise",
    "passes/meter",
    "passes/occlude",
    "passes/query",
    "passes/rasterise",
    "passes/record_ids",
    "passes/resample_lights",
    "passes/resolve",
    "passes/shade",
    "passes/shade_photons",
    "passes/shadow",
    "passes/temporal",
    "passes/test_containment",
    "passes/track",
    "passes/track_shadows",
    "passes/train_guide",
    "passes/transparency",
    "passes/upconvolve",
    "passes/update_guide",
    "passes/weigh_photons",
    "photons/aim",
    "photons/emission",
    "photons/grid",
    "scene/attributes",
    "scene/closest_point",
    "scene/coincidence",
    "scene/coverage",
    "scene/curves",
    "scene/huge_triangles",
    "scene/instances",
    "scene/library",
    "scene/materials",
    "scene/media",
    "scene/medium_stack",
    "scene/panes",
    "scene/points",
    "scene/query",
    "scene/query_units",
    "scene/shapes",
    "scene/sky_walls",
    "scene/surface",
    "scene/tables",
    "scene/textures",
    "scene/vertex",
    "scene/visibility",
    "scene/volumes",
    "shading/allocation",
    "shading/boundaries",
    "shading/catcher",
    "shading/caustics",
    "shading/connect",
    "shading/emission",
    "shading/guides",
    "shading/kinds",
    "shading/leave",
    "shading/matte",
    "shading/next_vertex",
    "shading/panes",
    "shading/scatter",
    "shading/see_through",
    "shading/softboxes",
    "shading/training",
    "shading/wavelength",
    "sources/camera",
    "sources/centres",
    "sources/fragments",
    "sources/moving_camera",
    "sources/rays",
    "sources/view",
    "state/batch",
    "state/convolution",
    "state/dispatches",
    "state/edges",
    "state/film",
    "state/matte",
    "state/network",
    "state/path_ray",
    "state/paths",
    "state/queues",
    "state/ray_kind",
    "state/starts",
    "traversal/crossing",
    "traversal/hardware",
    "traversal/loop_limit",
    "traversal/nearest",
    "traversal/node",
    "traversal/node_distances",
    "traversal/private_stack",
    "traversal/ray_range",
    "traversal/refine",
    "traversal/repeats",
    "traversal/shared_stack",
    "traversal/software",
    "traversal/traverse",
    "traversal/triangle",
    "traversal/walk",
    "volumes/blackbody",
    "volumes/grid",
    "volumes/march",
    "volumes/march_rays",
];

#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub name: String,
    pub text: String,
    /// Each module's name, and the number of lines before it.
    starts: Vec<(String, usize)>,
}

impl Shader {
    /// The pass in `wgsl/passes/` of this name.
    pub fn pass(name: &str, specialisation: Vec<Declaration>) -> Self {
        Self::new(name, &format!("//import passes/{name}"), specialisation)
    }

    pub fn new(name: &str, source: &str, specialisation: Vec<Declaration>) -> Self {
        // Every image asks for its passes again, and a large one takes milliseconds to assemble.
        static ASSEMBLED: Mutex<BTreeMap<String, Shader>> = Mutex::new(BTreeMap::new());
        let constants = specialisation.iter().map(|declaration| &*declaration.text);
        let key = [name, "\n", source, "\n"].into_iter().chain(constants).collect();
        let mut assembled = ASSEMBLED.lock().unwrap_or_else(PoisonError::into_inner);
        assembled.entry(key).or_insert_with(|| Self::assemble(name, source, specialisation)).clone()
    }

    fn assemble(name: &str, source: &str, specialisation: Vec<Declaration>) -> Self {
        let mut shader = Self { name: name.into(), text: String::new(), starts: Vec::new() };
        shader.include(name, source);
        let words: HashSet<&str> = shader.text.split(is_separator).collect();
        let generated = specialisation.into_iter().chain(layout::declarations());
        let needed: String =
            generated.filter(|d| words.contains(&*d.name)).map(|d| d.text).collect();
        shader.include("generated", &needed);
        shader
    }

    fn include(&mut self, name: &str, source: &str) {
        self.starts.push((name.into(), self.text.lines().count()));
        self.text.extend(source.lines().flat_map(|line| [line, "\n"]));
        let imports = source.lines().filter_map(|line| line.trim_start().strip_prefix("//import "));
        for import in imports.flat_map(str::split_whitespace) {
            if self.starts.iter().all(|(included, _)| included != import) {
                let found = MODULES.iter().find(|(name, _)| *name == import);
                self.include(import, found.unwrap_or_else(|| panic!("no module {import}")).1);
            }
        }
    }

    /// The file and line that a line of the assembled text came from.
    pub fn origin_of(&self, line: u32) -> String {
        let line = line as usize;
        let module = self.starts.iter().rfind(|(_, before)| *before < line);
        module
            .map(|(name, before)| format!("wgsl/{name}.wgsl:{}", line - before))
            .unwrap_or_default()
    }
}

/// Whether a letter can be no part of a name.
pub(crate) fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}
