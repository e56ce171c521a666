//! Choosing presets, and hiding an object.

use super::*;

#[test]
fn presets_and_hiding_are_edits_that_are_saved() {
    let mut app = App::new();
    app.click("Ball");
    app.click("Preset");
    app.click("steel");
    app.click("blasted-steel");
    assert_eq!((&*app.clay().name, app.clay().metallic), ("Clay", 1.0));
    app.click("Assign");
    app.click("brass");
    app.click("polished-brass");
    app.click("Hide Ball");
    app.save_scene("presets.toml");

    app.open("presets.toml");
    let (scene, ball) = (&app.edited().scene, InstanceId(0));
    assert!(scene.is_instance_hidden(ball));
    let shown = scene.material(scene.rendered_materials(ball)[0]);
    assert_eq!(Some(shown), Material::preset("polished-brass").as_ref());
}
