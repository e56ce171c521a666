//! The constants that specialise shaders, so that a scene pays only for what it uses.

use super::Declaration;

macro_rules! variant {
    (switches { $($(#[$switch_doc:meta])* $switch:ident,)+ }
     numbers { $($(#[$number_doc:meta])* $number:ident,)+ }) => {
        /// Each field is a WGSL constant of the same name, in capitals.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) struct Variant {
            $($(#[$switch_doc])* pub $switch: bool,)+
            $($(#[$number_doc])* pub $number: u32,)+
            /// No constant: it picks the module that extend and shadow trace with.
            pub uses_hardware: bool,
            /// No constant: it makes the neural denoiser's `Real` an f16.
            pub uses_f16: bool,
        }

        impl Variant {
            pub fn declarations(&self) -> Vec<Declaration> {
                let constant = |name: &str, value| Declaration::constant(&name.to_uppercase(), value);
                let real = format!("alias Real = {};\n", if self.uses_f16 { "f16" } else { "f32" });
                vec![
                    Declaration { name: "Real".into(), text: real },
                    $(constant(stringify!($switch), self.$switch.to_string()),)+
                    $(constant(stringify!($number), format!("{}u", self.$number)),)+
                ]
            }

            /// A variant whose switches are as `choose` says, in turn.
            #[cfg(test)]
            pub fn with_switches(mut choose: impl FnMut() -> bool) -> Self {
                let used_slots = if choose() { u32::MAX } else { 0 };
                Self { $($switch: choose(),)+ used_slots, stack_size: 16, ..Self::default() }
            }
        }
    };
}

variant! {
    switches {
        /// Whether each table is larger than a storage binding.
        nodes_overflow,
        triangles_overflow,
        attributes_overflow,
        tables_overflow,

        has_shapes,
        has_vertex_normals,
        has_tangents,
        has_vertex_colours,
        has_second_uvs,

        has_alpha,
        has_culling,
        has_unlit,
        has_catchers,
        has_emission,
        /// Anything that is not Lambertian.
        has_specular,
        has_transmission,
        has_diffuse_transmission,
        has_clearcoat,
        has_sheen,
        has_anisotropy,
        has_iridescence,
        has_volumes,
        has_dispersion,
        has_scattering,

        has_sky,
        has_sky_map,
        has_suns,
        has_bulbs,
        has_area_lights,
        has_shape_lights,

        keeps_guides,
        keeps_matte,
        counts_work,
        /// A path ends after its first rough bounce.
        only_direct,
        /// A camera ray brings back the work of its traversal as a colour.
        shows_cost,
        rasterises,
        /// Tests turn off one strategy or the other, to see that each finds the same image.
        samples_lights,
        samples_bsdfs,
        /// Whether ray queries stop at any hit.
        first_will_do,
    }
    numbers {
        /// A bit for each texture slot that some material uses.
        used_slots,
        stack_size,
    }
}
