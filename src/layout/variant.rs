//! The constants that specialise shaders, so that a scene pays only for what it uses.

use super::{Declaration, MOST_BRANCHES};
use crate::tuning::Tuning;

/// What WebGPU promises a workgroup, in stack entries.
const MAX_SHARED_ENTRIES: u32 = 16384 / 8;

macro_rules! variant {
    (switches { $($(#[$switch_doc:meta])* $switch:ident,)+ }
     numbers { $($(#[$number_doc:meta])* $number:ident,)+ }) => {
        /// Each field is a WGSL constant of the same name, in capitals.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) struct ShaderVariant {
            $($(#[$switch_doc])* pub $switch: bool,)+
            $($(#[$number_doc])* pub $number: u32,)+
            /// No constant: it picks the module that extend and shadow trace with.
            pub uses_hardware: bool,
            /// No constant: it makes the neural denoiser's `Real` an f16.
            pub uses_f16: bool,
        }

        impl ShaderVariant {
            pub fn declarations(&self) -> Vec<Declaration> {
                let constant = |name: &str, value| Declaration::constant(&name.to_uppercase(), value);
                let real = format!("alias Real = {};\n", if self.uses_f16 { "f16" } else { "f32" });
                let constants = [
                    Declaration { name: "Real".into(), text: real },
                    $(constant(stringify!($switch), self.$switch.to_string()),)+
                    $(constant(stringify!($number), format!("{}u", self.$number)),)+
                ];
                constants.into_iter().chain(self.pool_declarations()).collect()
            }

            /// A variant whose switches are as `choose` says, in turn.
            #[cfg(test)]
            pub fn with_switches(mut choose: impl FnMut() -> bool) -> Self {
                let used_slots = if choose() { u32::MAX } else { 0 };
                let shared_stack = if choose() { 8 } else { 0 };
                Self { $($switch: choose(),)+ used_slots, float_slots: used_slots, stack_size: 16, tree_draws: 3, ..Self::default() }
                    .tuned(&Tuning { shared_stack, ..Tuning::GPU })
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
        voxels_overflow,

        /// Whether there is a tree over instances, and a merged tree.
        has_top_level,
        has_merged,
        /// Whether those two trees may be missing after all, so that one shader serves every scene.
        has_any_trees,
        has_shapes,
        has_points,
        has_curves,
        /// Whether any instance moves or deforms while the shutter is open, and whether any deforms.
        has_motion,
        has_deformation,
        has_camera_motion,
        /// Whether any instance has the flag `INSTANCE_NEEDS_SOFTWARE`.
        has_software_meshes,
        has_coincident_faces,
        has_huge_triangles,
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
        has_hair,
        /// Whether any surface encloses a medium.
        has_volumes,
        has_dispersion,
        has_scattering,
        /// Whether there are volumes from grids, more than one, and any that emits.
        has_grids,
        has_several_volumes,
        has_glow,

        has_sky,
        has_sky_map,
        /// Whether the sky shines through the backs of one-sided surfaces.
        sky_passes_backs,
        has_suns,
        has_point_lights,
        /// With these, `has_point_lights` is on too.
        has_softboxes,
        has_light_profiles,
        /// Whether any object is hidden from some rays, and whether any light is, other than a softbox
        /// from the camera.
        has_hidden_objects,
        has_hidden_lights,
        /// Whether rays from matte lobes and from glossy ones may meet different things.
        splits_lobes,
        has_area_lights,
        has_shape_lights,
        /// Whether they are so few that each is weighed, with no walk down their tree.
        has_few_lights,

        /// Whether shadow rays pass some glass, and whether photons carry caustics.
        has_panes,
        has_photons,
        /// Whether the sky's map has a sun, which sends photons.
        has_hard_sky,

        /// Whether paths follow the guiding field, and whether they are for training it.
        is_guided,
        trains,
        /// Whether first vertices may take their lights from the frame before.
        resamples_lights,

        keeps_guides,
        keeps_matte,
        keeps_glass,
        /// Whether the background and shadow catchers show through glass as they do beside it.
        has_see_through_glass,
        counts_work,
        /// A path ends after its first rough bounce.
        only_direct,
        /// A camera ray brings back the work of its traversal as a colour.
        shows_cost,
        rasterises,
        /// Paths come with their first hit, and scatter there as a white matte surface would.
        starts_on_surfaces,
        /// Camera rays stop at the first surface that is at least half there, and pass through fog.
        is_id_pass,
        /// Tests turn off one strategy or the other, to see that each finds the same image.
        samples_lights,
        samples_bsdfs,
        /// Whether ray queries stop at any hit.
        finds_any_hit,
        /// Whether they find what a camera would see. Their origins are then relative to render space's.
        picks,
    }
    numbers {
        /// A bit for each texture slot that some material uses.
        used_slots,
        /// Those of them in which some texture is stored as half floats.
        float_slots,
        stack_size,
        /// How many lights a vertex draws from the light tree: 1 or 3.
        tree_draws,
        /// These four come from a `Tuning`.
        workgroup_size,
        shared_stack,
        rays_per_lane,
        filling_lanes,
    }
}

impl ShaderVariant {
    /// The stack's size must be set already.
    pub fn tuned(self, tuning: &Tuning) -> Self {
        let &Tuning { workgroup_size, rays_per_lane, filling_lanes, .. } = tuning;
        let room = self.stack_size.min(MAX_SHARED_ENTRIES / workgroup_size);
        let shared_stack = tuning.shared_stack.min(room);
        Self { workgroup_size, shared_stack, rays_per_lane, filling_lanes, ..self }
    }

    /// Without the lobes that no pane has, so that the shadow pass is not compiled again for them.
    pub fn for_shadow_rays(&self) -> Self {
        Self {
            has_specular: self.has_panes,
            has_transmission: self.has_panes,
            has_diffuse_transmission: false,
            has_clearcoat: false,
            has_sheen: false,
            has_anisotropy: false,
            has_iridescence: false,
            has_hair: false,
            ..*self
        }
    }

    /// Whether paths keep the kinds of their rays.
    pub fn has_ray_kinds(&self) -> bool {
        self.has_softboxes || self.has_hidden_objects || self.has_hidden_lights
    }

    /// The slots of the pool that one sample takes.
    pub fn slots_per_sample(&self) -> u32 {
        if self.is_guided { MOST_BRANCHES } else { 1 }
    }

    /// The workgroups for this many rays, as `wgsl/passes/advance.wgsl` works them out.
    pub fn tracing_groups(&self, rays: u32) -> u32 {
        let lanes = rays.div_ceil(self.rays_per_lane).max(rays.min(self.filling_lanes));
        lanes.div_ceil(self.workgroup_size)
    }
}
