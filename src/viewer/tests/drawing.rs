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
    assert_eq!(app.document().selection, Some(Selection::Instance(crate::InstanceId(0), None)));
}
