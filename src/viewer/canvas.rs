//! The picture, and what the pointer and the flying keys do on it.

use egui::{Color32, Key, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo};
use glam::{DVec2, DVec3};

use super::document::Document;
use super::notices::Notices;
use super::overlay;
use super::picking::{Pick, PickPurpose, pick};
use super::platform::Platform;
use super::preview::Preview;
use super::task::Tasks;

/// Radians for a drag across the view's height.
const ORBIT_RATE: f64 = 3.5;
const LOOK_RATE: f64 = 1.5;
/// The natural logarithm of the zoom factor, per point scrolled.
const ZOOM_RATE: f64 = 0.003;
/// Per second, in multiples of the distance to the pivot.
const FLYING_SPEED: f64 = 0.7;

pub struct Canvas {
    /// Whether the next click sets the focus.
    pub picks_focus: bool,
    has_panels: bool,
    pub picks: Tasks<Option<Pick>>,
}

impl Canvas {
    pub fn new(has_panels: bool) -> Self {
        Self { picks_focus: false, has_panels, picks: Tasks::default() }
    }

    /// Handles input if `takes_input`, then renders this frame's samples and draws the picture.
    pub fn show<P: Platform>(
        &mut self,
        ui: &mut Ui,
        document: Option<&mut Document>,
        preview: &mut Preview,
        notices: &mut Notices,
        takes_input: bool,
    ) {
        let area = ui.max_rect();
        let response = ui.allocate_rect(area, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let Some(document) = document else { return };
        ui.input(|input| document.history.track_gesture(&input.pointer));

        let (rect, size) =
            picture_rect(area, document.edited().fixed_size(), ui.pixels_per_point());
        preview.size = size;
        if takes_input {
            navigate(ui, &response, rect.height(), document);
            self.take_click(ui, &response, rect, document, preview);
        }
        if self.has_panels && document.is_transparent() {
            checkerboard(ui, rect);
        }
        // A placeholder keeps the picture under the handles, which may move it in this frame.
        let picture = ui.painter().add(egui::Shape::Noop);
        if let Some(selection) = document.selection {
            let moved = overlay::selection(ui, rect, document, selection);
            notices.report(moved);
        }
        notices.report(preview.render::<P>(ui.ctx(), document));
        if let Some(texture) = preview.screen.as_ref().and_then(|screen| screen.texture()) {
            let whole = Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().set(picture, egui::Shape::image(texture, rect, whole, Color32::WHITE));
        }
    }

    fn take_click(
        &mut self,
        ui: &Ui,
        response: &Response,
        rect: Rect,
        document: &Document,
        preview: &Preview,
    ) {
        if self.picks_focus && response.hovered() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
            return;
        };
        let purpose = match response.double_clicked() {
            true => PickPurpose::SetPivot,
            false
                if std::mem::take(&mut self.picks_focus)
                    || ui.input(|input| input.modifiers.command) =>
            {
                PickPurpose::Focus
            }
            false if !self.has_panels => return,
            false => PickPurpose::Select,
        };
        let Some(viewport) = preview.viewport() else { return };
        let unit = super::navigation::place_unit(&document.edited().camera, rect.size());
        let place = to_view_heights((pointer - rect.center()) / unit, 1.0);
        self.picks.spawn(ui.ctx(), pick(viewport, &document.edited().camera, place, purpose));
    }
}

/// Shows where the picture is transparent. It is light, so that shadows show on it.
fn checkerboard(ui: &Ui, rect: Rect) {
    const SIDE: f32 = 12.0;
    let mut squares = egui::Mesh::default();
    squares.add_colored_rect(rect, Color32::from_gray(0xb8));
    let [columns, rows] =
        [rect.width(), rect.height()].map(|length| (length / SIDE).ceil() as usize);
    for (column, row) in
        (0..rows).flat_map(|row| (row % 2..columns).step_by(2).map(move |column| (column, row)))
    {
        let corner = rect.min + SIDE * Vec2::new(column as f32, row as f32);
        squares.add_colored_rect(
            Rect::from_min_size(corner, Vec2::splat(SIDE)).intersect(rect),
            Color32::from_gray(0xa4),
        );
    }
    ui.painter().add(squares);
}

/// Where the picture goes, on whole pixels and in the shape of `frame`, and its size in pixels.
fn picture_rect(area: Rect, frame: Option<[u32; 2]>, pixels_per_point: f32) -> (Rect, [u32; 2]) {
    let available = area.size() * pixels_per_point;
    let shape = frame
        .map_or(available, |[width, height]| Vec2::new(width as f32, height as f32))
        .max(Vec2::ONE);
    let pixels = (shape * (available / shape).min_elem()).round().max(Vec2::ONE);
    let corner = (area.center() * pixels_per_point - pixels / 2.0).round();
    (Rect::from_min_size(corner, pixels) / pixels_per_point, [pixels.x as u32, pixels.y as u32])
}

/// Converts a distance in points to a fraction of the picture's height.
fn to_view_heights(points: Vec2, height: f32) -> DVec2 {
    DVec2::new(points.x.into(), points.y.into()) / f64::from(height)
}

fn navigate(ui: &Ui, response: &Response, height: f32, document: &mut Document) {
    let input = ui.input(Clone::clone);
    let drag = to_view_heights(response.drag_delta(), height);
    let pinch = input.multi_touch().filter(|_| response.contains_pointer());
    let zoom = f64::from(input.zoom_delta())
        * (f64::from(input.smooth_scroll_delta().y) * ZOOM_RATE).exp();

    let held = |key| f64::from(u8::from(input.key_down(key)));
    let step = DVec3::new(
        held(Key::D) - held(Key::A),
        held(Key::E) - held(Key::Q),
        held(Key::S) - held(Key::W),
    );
    let is_flying =
        step != DVec3::ZERO && !input.modifiers.command && !ui.ctx().text_edit_focused();

    document.navigate(|navigator, camera| {
        if let Some(pinch) = pinch {
            navigator.pan(camera, to_view_heights(pinch.translation_delta, height));
        } else if drag == DVec2::ZERO {
            // Turning by nothing would still level a tilted camera.
        } else if response.dragged_by(PointerButton::Middle) || input.modifiers.shift {
            navigator.pan(camera, drag);
        } else if response.dragged_by(PointerButton::Secondary) {
            navigator.look(camera, drag * LOOK_RATE);
        } else {
            navigator.orbit(camera, drag * ORBIT_RATE);
        }
        if zoom != 1.0 && response.contains_pointer() {
            navigator.zoom(camera, zoom);
        }
        if is_flying {
            let boost = if input.modifiers.shift { 3.0 } else { 1.0 };
            navigator
                .fly(camera, step * FLYING_SPEED * boost * f64::from(input.stable_dt.min(0.2)));
            ui.ctx().request_repaint();
        }
    });
}
