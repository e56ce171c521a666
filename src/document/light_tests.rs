//! Softboxes, profiles and visibility, as a scene file reads and saves them.

use std::io;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::import::{self, Imported};
use crate::scene::*;

const PROFILE: &str = "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 10\n0 90\n0\n100 0\n";
const SCENE: &str = r#"version = 1
shape = [{ kind = "sphere", casts_shadows = false }]
light = [
    { kind = "rectangle", size = [2, 1], position = [0, 3, 0], look_at = [1, 0, 0], roll = 30 },
    { kind = "disc", size = 2, visible_to_camera = true, visible_in_reflections = false },
    { profile = "lamps/a.ies", direction = [1, 0, 0] },
    { kind = "spot", profile = "lamps/a.ies", casts_shadows = false },
]
[[model]]
file = "demo"
visible_to_camera = false
objects.Knot = { visible_to_camera = true, casts_shadows = false }
"#;

fn read(text: &str) -> crate::Result<Imported> {
    let files = |path: &str| match path {
        "lamps/a.ies" | "../lamps/a.ies" => Ok(PROFILE.into()),
        "cut.ies" => Ok(PROFILE[..40].into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    import::from_bytes("scene.toml", text.as_bytes(), &files, &Default::default())
}

#[test]
fn the_keys_are_read_and_outlast_edits_and_saving() {
    let imported = read(SCENE).unwrap();
    let light = |index| imported.scene.light(LightId(index));
    assert_eq!(light(0).kind, LightKind::Rectangle { size: Vec2::new(2.0, 1.0) });
    assert_eq!(light(0).direction, Vec3::new(1.0, -3.0, 0.0));
    assert_eq!([0, 1].map(|index| light(index).visibility.camera), [false, true]);
    assert!(Arc::ptr_eq(light(2).profile.as_ref().unwrap(), light(3).profile.as_ref().unwrap()));
    let demo = Scene::demo();
    for ((_, placed), (_, own)) in imported.scene.instances().skip(1).zip(demo.instances()) {
        let is_knot = own.name == "Knot";
        assert_eq!((placed.visibility.camera, placed.visibility.shadows), (is_knot, !is_knot));
        assert_eq!(placed.transform, own.transform);
    }

    let mut document = imported.edit(1.0).unwrap();
    let inverse =
        |was: Visibility| Visibility { camera: !was.camera, shadows: !was.shadows, ..was };
    for (id, instance) in imported.scene.instances() {
        let visibility = inverse(instance.visibility);
        document.scene.set_instance(id, Instance { visibility, ..instance.clone() }).unwrap();
    }
    for (id, light) in imported.scene.lights().take(3) {
        let visibility = inverse(light.visibility);
        document.scene.set_light(id, Light { visibility, ..light.clone() }).unwrap();
    }
    let text = imported.scene_file("scene.toml", &document, &|path| format!("../{path}")).unwrap();
    assert_eq!(text.matches("\"../lamps/a.ies\"").count(), 2, "{text}");
    let again = read(&text).unwrap().scene;
    assert!(again.instances().eq(document.scene.instances()));
    assert_eq!(
        format!("{:.4?}", Vec::from_iter(again.lights())),
        format!("{:.4?}", Vec::from_iter(document.scene.lights()))
    );
}

#[test]
fn a_mistake_in_a_light_gets_its_line_and_its_cause() {
    for (keys, cause) in [
        ("size = 2", "only a \"rectangle\" or a \"disc\""),
        ("kind = 'disc', radius = 2", "takes `size`"),
        ("kind = 'rectangle', size = [1, 0]", "above 0"),
        ("kind = 'rectangle', size = [1, 2, 3]", "two as in"),
        ("kind = 'rectangle', look_at = [0, 0, 0]", "must differ from `position`"),
        ("kind = 'rectangle', roll = nan", "roll is not finite"),
        ("kind = 'disc', profile = 'lamps/a.ies'", "only a point or spot light"),
        ("roll = 10", "has a `roll`"),
        ("profile = 'gone.ies'", "cannot read 'gone.ies'"),
        ("profile = 'cut.ies'", "cut.ies: the file ends"),
    ] {
        let error = read(&format!("version = 1\nlight = [{{ {keys} }}]")).unwrap_err().to_string();
        assert!(error.contains("line 2") && error.contains(cause), "{error}");
    }
}
