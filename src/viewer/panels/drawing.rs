//! Edits the section planes and the feature edges.

use egui::Ui;
use glam::{DVec3, Vec3};

use super::options::{option, optional, remaining_rows, switch};
use crate::viewer::document::Document;
use crate::viewer::widgets::*;
use crate::{Bounds, Edges, OptionGroup, RenderOptions, Scene, SectionPlane};

/// The options that have controls of their own here. `clip` also has a text field, for tilted planes.
const LAID_OUT: &[&str] =
    &["clip_each", "cap_colour", "edges", "edge_width", "edge_angle", "edge_colour"];
const FIRST_CAP_COLOUR: Vec3 = Vec3::new(0.6, 0.05, 0.03);

pub fn panel(ui: &mut Ui, document: &mut Document) -> crate::Result<()> {
    let mut options = document.edited().render.clone();
    section_rows(ui, &mut options, &document.edited().scene)?;
    edge_rows(ui, &mut options);
    document.edit_options(options)
}

/// For the plane that is selected.
pub fn plane_panel(ui: &mut Ui, document: &mut Document, index: usize) -> crate::Result<()> {
    let (scene, mut options) = (&document.edited().scene, document.edited().render.clone());
    let (bounds, Some(plane)) =
        (model_bounds(ui, scene), options.clip.as_mut().and_then(|planes| planes.get_mut(index)))
    else {
        return Ok(());
    };
    if !bounds.is_empty() {
        let (length, corners) = (
            plane.normal.length(),
            bounds.corners().map(|corner| plane.normal.normalize().dot(corner)),
        );
        let range = corners.into_iter().fold(f64::MAX, f64::min)
            ..=corners.into_iter().fold(f64::MIN, f64::max);
        let mut place = plane.distance.unwrap_or(plane.normal.dot(bounds.centre())) / length;
        if slider(ui, "Cut at", &mut place, range) {
            plane.distance = Some(place * length);
        }
    }
    if row(ui, "", |ui| ui.button("Keep the other side")).clicked() {
        (plane.normal, plane.distance) =
            (-plane.normal + 0.0, plane.distance.map(|distance| -distance));
    }
    cap_rows(ui, &mut options);
    document.edit_options(options)
}

fn section_rows(ui: &mut Ui, options: &mut RenderOptions, scene: &Scene) -> crate::Result<()> {
    title(ui, "Section");
    let mut planes = options.clip.clone().unwrap_or_default();
    for (axis, name) in DVec3::AXES.into_iter().zip(["X", "Y", "Z"]) {
        let found = planes.iter().position(|plane| plane.normal.abs() == axis);
        if checkbox(ui, &format!("Cut along {name}"), &mut found.is_some()) {
            match found {
                Some(index) => _ = planes.remove(index),
                None => {
                    planes.push(SectionPlane::new(axis, axis.dot(scene.subject_bounds().centre())))
                }
            }
        } else if let Some(index) = found {
            plane_rows(ui, name, &mut planes[index], model_bounds(ui, scene));
        }
    }
    let count = planes.len();
    options.clip = (count > 0).then_some(planes);
    remaining_rows(ui, options, OptionGroup::Drawing, LAID_OUT)?;
    cap_rows(ui, options);
    Ok(())
}

fn cap_rows(ui: &mut Ui, options: &mut RenderOptions) {
    let count = options.clip.as_ref().map_or(0, Vec::len);
    if count > 1 {
        switch(ui, "Cut at each", &mut options.clip_each);
    }
    if count > 0 {
        optional(ui, "Paint caps", &mut options.cap_colour, FIRST_CAP_COLOUR);
        options.cap_colour.iter_mut().for_each(|paint| _ = colour(ui, "Cap colour", paint));
    }
}

fn edge_rows(ui: &mut Ui, options: &mut RenderOptions) {
    title(ui, "Edges");
    switch(ui, "Draw edges", &mut options.edges);
    if options.edges == Some(true) {
        let usual = Edges::default();
        option(&mut options.edge_width, usual.width, |width| {
            slider(ui, "Edge width", width, 0.25..=8.0)
        });
        option(&mut options.edge_angle, usual.crease_angle.to_degrees(), |degrees| {
            slider(ui, "Crease angle", degrees, 1.0..=180.0)
        });
        option(&mut options.edge_colour, usual.colour, |value| colour(ui, "Edge colour", value));
    }
}

/// Remembered, since finding the subject reads every triangle.
fn model_bounds(ui: &Ui, scene: &Scene) -> Bounds {
    let (id, key) =
        (ui.scope_id().with("section"), (scene.revisions.meshes, scene.revisions.instances));
    let known =
        ui.data(|data| data.get_temp::<((u64, u64), Bounds)>(id)).filter(|own| own.0 == key);
    let bounds = known.map_or_else(|| scene.subject_bounds(), |own| own.1);
    ui.data_mut(|data| data.insert_temp(id, (key, bounds)));
    bounds
}

/// For a plane across an axis.
fn plane_rows(ui: &mut Ui, name: &str, plane: &mut SectionPlane, bounds: Bounds) {
    if bounds.is_empty() {
        return;
    }
    let (axis, sign) = (plane.normal.abs(), plane.normal.element_sum());
    let mut place = plane.distance.map_or(axis.dot(bounds.centre()), |distance| distance * sign);
    let (range, mut is_flipped) = (axis.dot(bounds.min)..=axis.dot(bounds.max), sign < 0.0);
    let is_moved = slider(ui, &format!("Cut at {name}"), &mut place, range);
    if is_moved | checkbox(ui, &format!("Flip {name}"), &mut is_flipped) {
        let sign = if is_flipped { -1.0 } else { 1.0 };
        *plane = SectionPlane::new(axis * sign + 0.0, place * sign);
    }
}
