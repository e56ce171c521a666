//! Fits the view to the scene or to the selection.

use glam::DVec3;

use super::document::Document;
use super::navigation::project;
use crate::Bounds;
use crate::document::Item;

/// `size` is the picture's, in pixels.
pub fn frame_all(document: &mut Document, size: [u32; 2]) {
    frame(document, document.edited().scene.subject_bounds(), size);
}

/// A material stands for the objects that have it.
pub fn frame_selection(document: &mut Document, size: [u32; 2]) {
    let (edited, mut items) = (document.edited(), document.selection.items().to_vec());
    if items.iter().any(|item| matches!(item, Item::Material(_))) {
        let is_user = |&id: &_| {
            edited
                .scene
                .rendered_materials(id)
                .iter()
                .any(|&own| document.selection.contains(Item::Material(own)))
        };
        items.extend(edited.scene.instances().map(|(id, _)| id).filter(is_user).map(Item::Object));
    }
    frame(document, edited.bounds_of(&items), size);
}

/// Frames the scene unless the middle of this item is in the picture already.
pub fn bring_into_view(document: &mut Document, item: Item, size: [u32; 2]) {
    let (edited, [width, height]) = (document.edited(), size.map(f64::from));
    let (bounds, view_height) =
        (edited.bounds_of(&[item]), document.navigator.view_height(&edited.camera));
    let is_inside = project(&edited.camera, bounds.centre())
        .is_some_and(|(place, _)| place.x.abs() < width / height / 2.0 && place.y.abs() < 0.5);
    if !is_inside || bounds.size().length() > 2.0 * view_height {
        frame_all(document, size);
    }
}

fn frame(document: &mut Document, bounds: Bounds, size: [u32; 2]) {
    let [width, height] = size.map(f64::from);
    document.navigate(|navigator, camera| match bounds.size() {
        _ if bounds.is_empty() => {}
        DVec3::ZERO => navigator.centre_on(camera, bounds.centre()),
        _ => navigator.frame(camera, bounds, width / height),
    });
}
