//! The keys that hide an object or a light from some rays.

use crate::scene::Visibility;

/// A table with the keys that hide something from some rays.
pub(crate) trait Hideable {
    /// `base`, with whatever the table gives.
    fn visibility(&self, base: Visibility) -> Visibility;
    /// Sets the keys that differ between the two.
    fn record_visibility(&mut self, before: Visibility, after: Visibility);
}

macro_rules! hideable {
    ($name:ident) => {
        impl Hideable for $name {
            fn visibility(&self, base: Visibility) -> Visibility {
                Visibility {
                    camera: self.visible_to_camera.unwrap_or(base.camera),
                    reflections: self.visible_in_reflections.unwrap_or(base.reflections),
                    shadows: self.casts_shadows.unwrap_or(base.shadows),
                }
            }

            fn record_visibility(&mut self, before: Visibility, after: Visibility) {
                for (key, before, after) in [
                    (&mut self.visible_to_camera, before.camera, after.camera),
                    (&mut self.visible_in_reflections, before.reflections, after.reflections),
                    (&mut self.casts_shadows, before.shadows, after.shadows),
                ] {
                    *key = (before != after).then_some(after).or(*key);
                }
            }
        }
    };
}
pub(super) use hideable;
