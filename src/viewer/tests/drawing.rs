//! The controls for sections and edges.

use super::*;

#[test]
fn a_section_shows_live_and_leaves_the_document_whole() {
    let mut app = App::new();
    let whole = app.edited().scene.revisions;
    app.click("Model");
    for label in ["Cut along Z", "Paint caps", "Draw edges"] {
        app.click(label);
    }
    app.set("Cut at Z", 0.25);
    let cap = app.shown();
    assert!(cap.x > 5.0 * cap.y, "{cap}");
    assert_eq!(app.edited().scene.revisions, whole);
    let command = super::super::command::for_opened_file(app.document(), &app.viewer().preview);
    let command = command.unwrap();
    assert!(command.contains("z=0.25") && command.contains("--edges"), "{command}");

    app.harness.get_by_label("Picture").click();
    app.settle();
    assert_eq!(app.selection(), ["Ball"]);
}

#[test]
fn an_added_section_plane_is_moved_by_its_handles_and_deleted() {
    let mut app = App::new();
    app.menu("Add", "Section plane");
    assert_eq!(app.edited().section_planes(), [crate::SectionPlane::new(DVec3::Z, 0.0)]);
    app.click("Rotate");
    app.drag(app.control("Rotate Y handle").rect().center(), &[vec2(20.0, 0.0), vec2(40.0, 0.0)]);
    let normal = app.edited().section_planes()[0].normal;
    assert!(normal.x > 0.4 && normal.y.abs() < 1e-9, "{normal}");
    app.press(Key::Delete);
    assert_eq!(app.edited().render.clip, None);
}
