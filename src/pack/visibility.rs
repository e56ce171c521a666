//! The flags that hide objects and lights from some rays, and the shader features that they call for.

use crate::layout::{
    HIDDEN_FROM_CAMERA, HIDDEN_FROM_REFLECTIONS, HIDDEN_FROM_SHADOWS, ShaderVariant,
};
use crate::scene::{Scene, Visibility};

pub(super) fn hiding_flags(Visibility { camera, reflections, shadows }: Visibility) -> u32 {
    let unless = |is_visible, flag| if is_visible { 0 } else { flag };
    unless(camera, HIDDEN_FROM_CAMERA)
        | unless(reflections, HIDDEN_FROM_REFLECTIONS)
        | unless(shadows, HIDDEN_FROM_SHADOWS)
}

pub(super) fn switch_on(scene: &Scene, variant: &mut ShaderVariant) {
    let objects = || scene.visible_instances().map(|(_, instance)| instance.visibility);
    let lights = || scene.visible_lights().chain(&scene.environment().sun);
    variant.has_hidden_objects = objects().any(|shown| shown != Visibility::ALL);
    variant.has_hidden_lights = lights().any(|light| {
        !light.visibility.is_all_lighting() || !(light.visibility.camera || light.is_softbox())
    });
    variant.splits_lobes = objects().any(|shown| !shown.is_all_lighting())
        || lights().any(|light| !light.visibility.reflections);
}
