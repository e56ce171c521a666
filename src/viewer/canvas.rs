//! The picture, and what the pointer and the keys do on it.

use egui::{Color32, Key, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo};
use glam::{DVec2, DVec3};

use super::actions::{Action, Tool};
use super::document::Document;
use super::gizmo::{Gizmo, Target};
use super::history::Change;
use super::keyboard::Keyboard;
use super::notices::Notices;
use super::overlay::{Outlines, ScreenMapping};
use super::picking::{Pick, PickPurpose, pick};
use super::platform::Platform;
use super::preview::Preview;
use super::task::Tasks;
use crate::LightKind;
use crate::document::Item;

/// Radians for a drag across the view's height.
const ORBIT_RATE: f64 = 3.5;
const LOOK_RATE: f64 = 1.5;
/// The natural logarithm of the zoom factor, per point scrolled.
const ZOOM_RATE: f64 = 0.003;
/// Per second, in multiples of the distance to the pivot.
const FLYING_SPEED: f64 = 0.7;
/// For each press of an arrow, in radians, and of plus or minus, as a factor.
const ORBIT_STEP: f64 = 5f64.to_radians();
const ZOOM_STEP: f64 = 1.1;

/// What outlines are for: the document's version, its scene's revisions and the selection.
type OutlineKey = (u64, crate::scene::Revisions, Vec<Item>);

pub struct Canvas {
    /// Whether the next click sets the focus.
    pub picks_focus: bool,
    has_panels: bool,
    pub picks: Tasks<Option<Pick>>,
    pub gizmo: Gizmo,
    outlines: Option<(OutlineKey, Outlines)>,
}

impl Canvas {
    pub fn new(has_panels: bool) -> Self {
        Self {
            picks_focus: false,
            has_panels,
            picks: Tasks::default(),
            gizmo: Gizmo::default(),
            outlines: None,
        }
    }

    /// Handles input unless a dialog has taken the `keyboard`, then renders this frame's samples and draws the picture.
    pub fn show<P: Platform>(
        &mut self,
        ui: &mut Ui,
        document: Option<&mut Document>,
        preview: &mut Preview,
        notices: &mut Notices,
        keyboard: Option<&Keyboard>,
    ) {
        let area = ui.max_rect();
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let Some(document) = document else { return };
        ui.input(|input| document.history.track_gesture(&input.pointer));

        let (rect, size) =
            picture_rect(area, document.edited().fixed_size(), ui.pixels_per_point());
        preview.size = size;
        if let Some(keyboard) = keyboard {
            navigate(ui, &response, rect.height(), keyboard, document);
            self.take_click(ui, &response, rect, document, preview);
        }
        if self.has_panels && document.is_transparent() {
            checkerboard(ui, rect);
        }
        // A placeholder keeps the picture under the handles, which may move it in this frame.
        let picture = ui.painter().add(egui::Shape::Noop);
        notices.report(self.show_selection(ui, rect, document));
        notices.report(preview.render::<P>(ui.ctx(), document));
        if let Some(texture) = preview.screen.as_ref().and_then(|screen| screen.texture()) {
            let whole = Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().set(picture, egui::Shape::image(texture, rect, whole, Color32::WHITE));
        }
    }

    /// Draws the selection's outlines and handles, and moves it as those are dragged.
    fn show_selection(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        document: &mut Document,
    ) -> crate::Result<()> {
        let (edited, items) = (document.edited(), document.selection.items().to_vec());
        let key = (document.history.version(), edited.scene.revisions, items.clone());
        self.outlines.take_if(|(known, _)| *known != key);
        let (_, outlines) = self.outlines.get_or_insert_with(|| {
            (key, Outlines::new(edited, &items, document.navigator.scene_size()))
        });
        let (camera, pivot) = (&edited.camera, document.navigator.pivot(&edited.camera));
        let mapping = ScreenMapping { camera, rect };
        outlines.draw(&ui.painter_at(rect), &mapping);

        let anchor = outlines.bounds.map_or(pivot, |bounds| bounds.centre());
        let usual_depth = pivot.distance(camera.position);
        // A camera that is being looked through is moved by moving the view.
        let first = items.iter().find(|&&item| edited.can_move(item));
        let Some(&first) = first.filter(|_| anchor.distance(camera.position) > 1e-6 * usual_depth)
        else {
            self.gizmo.let_go();
            return Ok(());
        };
        let tools: &[Tool] = match document.selection.only().map(|item| edited.meaning(item)) {
            Some(Item::Light(id)) if edited.scene.light(id).kind == LightKind::Directional => {
                &[Tool::Rotate]
            }
            Some(Item::Camera(_) | Item::Section(_)) => &[Tool::Move, Tool::Rotate],
            _ => &[Tool::Move, Tool::Rotate, Tool::Scale],
        };
        let tool = if tools.contains(&self.gizmo.tool) { self.gizmo.tool } else { tools[0] };
        let axes = outlines.axes;
        self.gizmo.tool = toolbar(ui, rect, tools, tool).unwrap_or(self.gizmo.tool);
        match self.gizmo.show(ui, &mapping, tool, &Target { anchor, axes, usual_depth }) {
            Some(step) => {
                document.change(Change::Contents(first), |edited| edited.transform(&items, step))
            }
            None => Ok(()),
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
            false => PickPurpose::Select { toggles: ui.input(|input| input.modifiers.shift) },
        };
        let Some(viewport) = preview.viewport() else { return };
        let unit = super::navigation::place_unit(&document.edited().camera, rect.size());
        let place = to_view_heights((pointer - rect.center()) / unit, 1.0);
        self.picks.spawn(ui.ctx(), pick(viewport, &document.edited().camera, place, purpose));
    }
}

/// At the foot of the picture. Returns the tool that is clicked.
fn toolbar(ui: &mut Ui, picture: Rect, tools: &[Tool], current: Tool) -> Option<Tool> {
    let layout = egui::Layout::left_to_right(egui::Align::Max);
    let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(picture.shrink(8.0)).layout(layout));
    ui.spacing_mut().item_spacing.x = 2.0;
    let mut button = |&tool: &Tool| {
        let button = egui::Button::new(Action::UseTool(tool).label()).selected(tool == current);
        ui.add(button.min_size(Vec2::new(0.0, 26.0))).clicked().then_some(tool)
    };
    tools.iter().fold(None, |clicked, tool| button(tool).or(clicked))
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

fn navigate(
    ui: &Ui,
    response: &Response,
    height: f32,
    keyboard: &Keyboard,
    document: &mut Document,
) {
    let input = ui.input(Clone::clone);
    let drag = to_view_heights(response.drag_delta(), height);
    let pinch = input.multi_touch().filter(|_| response.contains_pointer());
    let zoom = f64::from(input.zoom_delta())
        * (f64::from(input.smooth_scroll_delta().y) * ZOOM_RATE).exp();

    let held = |key| f64::from(u8::from(keyboard.is_held(key)));
    let step = DVec3::new(
        held(Key::D) - held(Key::A),
        held(Key::E) - held(Key::Q),
        held(Key::S) - held(Key::W),
    );
    let presses = |key| keyboard.presses(ui.ctx(), key) as f64;
    let arrows = DVec2::new(
        presses(Key::ArrowLeft) - presses(Key::ArrowRight),
        presses(Key::ArrowUp) - presses(Key::ArrowDown),
    );
    let zoom_steps = presses(Key::Plus) + presses(Key::Equals) - presses(Key::Minus);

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
        if arrows != DVec2::ZERO {
            navigator.orbit(camera, arrows * ORBIT_STEP);
        }
        if zoom_steps != 0.0 {
            navigator.zoom(camera, ZOOM_STEP.powf(zoom_steps));
        }
        if step != DVec3::ZERO {
            let boost = if input.modifiers.shift { 3.0 } else { 1.0 };
            navigator
                .fly(camera, step * FLYING_SPEED * boost * f64::from(input.stable_dt.min(0.2)));
            ui.ctx().request_repaint();
        }
    });
}
