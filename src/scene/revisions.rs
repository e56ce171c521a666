//! Tells a renderer that a scene which was made anew is partly the one that it has.

use std::sync::Arc;

use super::Scene;

impl Scene {
    /// Takes the earlier scene's stamp for each kind of content that is the same in both. A ground, a
    /// section or a sky that is added to a new copy for each view then costs no new upload.
    pub(crate) fn share_revisions(&mut self, earlier: &Self) {
        let (own, old) = (&mut self.revisions, earlier.revisions);
        let share = |own: &mut u64, old: u64, is_same: &dyn Fn() -> bool| {
            if *own != old && is_same() {
                *own = old;
            }
        };
        let same_overrides = self.material_overrides == earlier.material_overrides;
        share(&mut own.meshes, old.meshes, &|| self.meshes.matches(&earlier.meshes, Arc::ptr_eq));
        share(&mut own.materials, old.materials, &|| {
            same_overrides && self.materials == earlier.materials
        });
        // Hiding a mesh hides its instances.
        share(&mut own.instances, old.instances, &|| {
            same_overrides
                && self.meshes.matches(&earlier.meshes, |_, _| true)
                && self.instances.matches(&earlier.instances, PartialEq::eq)
        });
        share(&mut own.lights, old.lights, &|| {
            self.light_strength == earlier.light_strength
                && self.lights.matches(&earlier.lights, PartialEq::eq)
        });
        share(&mut own.environment, old.environment, &|| {
            self.environment.rotation == earlier.environment.rotation
                && self.environment.is_alike_unturned(&earlier.environment)
        });
    }
}
