//! Marks the selection on the picture, with handles that move it.

use egui::{Color32, CursorIcon, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::{DAffine3, DVec3};

use super::document::Document;
use super::history::Change;
use super::navigation::{height_at, project};
use super::selection::Selection;
use super::theme::{ACCENT, AXES};
use crate::{Camera, Instance, Light, LightKind, Scene};

const HANDLE_LENGTH: f32 = 64.0;
/// The fraction of each edge of the bounding box that is drawn at either end.
const BRACKET: f64 = 0.18;

/// Maps points in the scene to positions in the window.
struct ScreenMapping<'a> {
    camera: &'a Camera,
    rect: Rect,
}

impl ScreenMapping<'_> {
    fn project(&self, point: DVec3) -> Option<Pos2> {
        let (place, _) = project(self.camera, point)?;
        let offset = vec2(place.x as f32, place.y as f32);
        let unit = super::navigation::place_unit(self.camera, self.rect.size());
        (offset.length() < 100.0).then(|| self.rect.center() + offset * unit)
    }
}

pub fn selection(
    ui: &mut Ui,
    rect: Rect,
    document: &mut Document,
    selection: Selection,
) -> crate::Result<()> {
    let (edited, painter) = (document.edited(), ui.painter_at(rect));
    let mapping = ScreenMapping { camera: &edited.camera, rect };
    let anchor = match selection {
        Selection::Instance(id, _) => {
            draw_brackets(&painter, &mapping, &edited.scene, edited.scene.instance(id))
        }
        Selection::Light(id) if edited.scene.light(id).kind != LightKind::Directional => {
            draw_softbox(&painter, &mapping, edited.scene.light(id));
            edited.scene.light(id).position
        }
        _ => return Ok(()),
    };
    let shift = handles(ui, &painter, &mapping, anchor);
    if shift == DVec3::ZERO {
        return Ok(());
    }
    document.change(Change::Contents(selection), |edited| match selection {
        Selection::Instance(id, _) => {
            let mut instance = edited.scene.instance(id).clone();
            instance.transform.translation += shift;
            edited.scene.set_instance(id, instance)
        }
        Selection::Light(id) => {
            let mut light = edited.scene.light(id).clone();
            light.position += shift;
            edited.scene.set_light(id, light)
        }
        Selection::Material(_) => Ok(()),
    })
}

/// Draws the corners of the instance's object-space bounding box, and returns its middle.
fn draw_brackets(
    painter: &egui::Painter,
    mapping: &ScreenMapping,
    scene: &Scene,
    instance: &Instance,
) -> DVec3 {
    let own = scene.bounds_of(&Instance::new(instance.geometry, DAffine3::IDENTITY));
    let Some(own) = own.filter(|own| !own.is_empty()) else {
        return instance.transform.translation;
    };
    let corners = own.corners().map(|corner| instance.transform.transform_point3(corner));
    for (index, bit) in (0..8).flat_map(|index| [1, 2, 4].map(|bit| (index, bit))) {
        let towards = corners[index].lerp(corners[index ^ bit], BRACKET);
        if let Some((from, to)) = mapping.project(corners[index]).zip(mapping.project(towards))
            // In a panorama, the ends may lie on either side of the edge.
            && !(mapping.camera.is_panorama() && (from.x - to.x).abs() > mapping.rect.width() / 2.0)
        {
            painter.line_segment([from, to], Stroke::new(1.5, ACCENT));
        }
    }
    instance.transform.transform_point3(own.centre())
}

/// Draws a softbox's rim, which the picture does not show, and a line the way that it shines.
fn draw_softbox(painter: &egui::Painter, mapping: &ScreenMapping, light: &Light) {
    let Some(size) = light.kind.size().map(|size| size.as_dvec2() / 2.0) else { return };
    let [right, up, ahead] = light.axes().map(|axis| axis.as_dvec3());
    let rim = |step: u32| {
        let round = glam::DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 48.0);
        let is_disc = matches!(light.kind, LightKind::Disc { .. });
        let place = size * if is_disc { round } else { round / round.abs().max_element() };
        light.position + right * place.x + up * place.y
    };
    let axis = (light.position, light.position + ahead * size.length());
    for (from, to) in (0..48).map(|step| (rim(step), rim(step + 1))).chain([axis]) {
        if let Some((from, to)) = mapping.project(from).zip(mapping.project(to)) {
            painter.line_segment([from, to], Stroke::new(1.5, ACCENT));
        }
    }
}

/// Draws a handle for each axis, and returns how far they were dragged.
fn handles(ui: &Ui, painter: &egui::Painter, mapping: &ScreenMapping, anchor: DVec3) -> DVec3 {
    let Some((centre, (_, depth))) = mapping.project(anchor).zip(project(mapping.camera, anchor))
    else {
        return DVec3::ZERO;
    };
    let length =
        height_at(mapping.camera, depth) * f64::from(HANDLE_LENGTH / mapping.rect.height());
    let mut shift = DVec3::ZERO;
    for (index, (axis, colour)) in DVec3::AXES.into_iter().zip(AXES).enumerate() {
        // An axis that points at the camera cannot be dragged along.
        let Some(tip) =
            mapping.project(anchor + axis * length).filter(|tip| tip.distance(centre) > 12.0)
        else {
            continue;
        };
        let grip = Rect::from_center_size(tip, vec2(22.0, 22.0)).intersect(mapping.rect);
        let response = ui
            .interact(grip, ui.scope_id().with(("handle", index)), Sense::drag())
            .on_hover_cursor(CursorIcon::Grab);
        let radius = if response.hovered() || response.dragged() { 7.5 } else { 5.5 };
        painter.line_segment([centre, tip], Stroke::new(2.0, colour));
        painter.circle(tip, radius, colour, Stroke::new(1.0, Color32::from_black_alpha(140)));
        let along = tip - centre;
        shift += axis * length * f64::from(response.drag_delta().dot(along) / along.length_sq());
    }
    painter.circle_filled(centre, 3.0, Color32::WHITE);
    shift
}
