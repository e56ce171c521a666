//! Carries out what the Edit menu does to the selection.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::actions::Edit;
use super::document::Document;
use super::history::Change;
use crate::document::Item;
use crate::{Bounds, SceneDocument};

pub fn apply(document: &mut Document, edit: Edit) -> crate::Result<()> {
    let (edited, items) = (document.edited(), document.selection.items().to_vec());
    let selected = match edit {
        Edit::SelectAll => edited.top_objects().chain(edited.top_lights()).collect(),
        Edit::SelectModel => {
            let models = items.iter().map(|&item| edited.ancestors(item).last().unwrap_or(item));
            Vec::from_iter(std::collections::BTreeSet::from_iter(models))
        }
        Edit::Delete => {
            document.change(Change::Command, |edited| edited.delete(&items)).map(|()| Vec::new())?
        }
        Edit::Hide => return toggle_hidden(document, &items),
        Edit::Drop => {
            let fall =
                DAffine3::from_translation(DVec3::NEG_Y * height_above_support(edited, &items));
            return document.change(Change::Command, |edited| edited.transform(&items, fall));
        }
        Edit::Duplicate => {
            let aside = step_aside(edited, &items, document.navigator.view_height(&edited.camera));
            document.change(Change::Command, |edited| {
                let copies = edited.duplicate(&items)?;
                let moved = Vec::from_iter(
                    copies.iter().copied().filter(|copy| !matches!(copy, Item::Camera(_))),
                );
                edited.transform(&moved, aside).map(|()| copies)
            })?
        }
    };
    document.selection.set(selected);
    Ok(())
}

/// Hides them all, unless they all are hidden already.
pub fn toggle_hidden(document: &mut Document, items: &[Item]) -> crate::Result<()> {
    let is_any_shown = items.iter().any(|&item| document.edited().is_hidden(item) == Some(false));
    document.change(Change::Command, |edited| edited.set_hidden(items, is_any_shown))
}

/// Puts a copy clear of its original, along the level axis that is nearest to the right of the view.
fn step_aside(edited: &SceneDocument, items: &[Item], view_height: f64) -> DAffine3 {
    let right = edited.camera.orientation * DVec3::X;
    let axis = if right.x.abs() >= right.z.abs() {
        DVec3::X * right.x.signum()
    } else {
        DVec3::Z * right.z.signum()
    };
    let width = edited.bounds_of(items).size().dot(axis.abs());
    DAffine3::from_translation(axis * if width > 0.0 { 1.1 * width } else { 0.1 * view_height })
}

/// How far the items' box is above the highest box or level plane under it, or else above the height 0.
/// It is negative if they have sunk into that.
fn height_above_support(edited: &SceneDocument, items: &[Item]) -> f64 {
    let own = std::collections::HashSet::<_>::from_iter(
        items.iter().flat_map(|&item| edited.objects_in(item)),
    );
    let (scene, bounds) = (&edited.scene, edited.bounds_of(items));
    let is_under = |other: &Bounds| {
        other.min.xz().cmplt(bounds.max.xz()).all()
            && other.max.xz().cmpgt(bounds.min.xz()).all()
            && other.max.y < bounds.max.y
    };
    let others = scene.visible_instances().filter(|(id, _)| !own.contains(id));
    let tops = others.filter_map(|(_, other)| match scene.bounds_of(other) {
        Some(other) => is_under(&other).then_some(other.max.y),
        None => (other.transform.matrix3.y_axis.normalize().y > 0.999)
            .then_some(other.transform.translation.y),
    });
    // Just clear of it, so that no faces coincide.
    bounds.min.y - tops.reduce(f64::max).map_or(0.0, |top| top + 1e-4 * bounds.size().y)
}
