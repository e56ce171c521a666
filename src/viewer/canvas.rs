//! The picture, and what the pointer and the flying keys do on it.

use egui::{Color32, Key, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo};
use rayfront::glam::{DVec2, DVec3};
use rayfront::{Error, Geometry, Goal, Hit, Look, Ray};

use super::document::{Change, Document, Selection};
use super::navigation::point_seen;
use super::panels::Tab;
use super::{Severity, Viewer, overlay};

/// Radians for a drag across the view's height.
const ORBIT_RATE: f64 = 3.5;
const LOOK_RATE: f64 = 1.5;
/// A scroll of one point zooms by e to this.
const ZOOM_RATE: f64 = 0.003;
/// Distances to the pivot a second.
const FLYING_SPEED: f64 = 0.7;
/// While it is open, the viewer goes on to this many times a still's default.
const PATIENCE: u32 = 4;

#[derive(Clone, Copy)]
enum Purpose {
    Select,
    Focus,
    Centre,
}

impl Viewer {
    pub(super) fn canvas(&mut self, ui: &mut Ui) {
        let area = ui.max_rect();
        let response = ui.allocate_rect(area, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let Some(document) = &mut self.document else { return };
        ui.input(|input| document.watch_pointer(&input.pointer));

        let (rect, size) = picture_rect(area, document.edited().render.size, ui.pixels_per_point());
        self.canvas_size = size;
        if self.dialog.is_none() {
            navigate(ui, &response, rect.height(), document);
            self.take_click(ui, &response, rect);
        }
        let picture = ui.painter().add(egui::Shape::Noop);
        if let Some((document, selection)) = self.document.as_mut().zip(self.selection) {
            let moved = overlay::selection(ui, rect, document, selection);
            self.report(moved);
        }
        self.render(ui.ctx());
        if let Some(texture) = self.screen.as_ref().and_then(|screen| screen.texture()) {
            let whole = Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().set(picture, egui::Shape::image(texture, rect, whole, Color32::WHITE));
        }
    }

    /// The samples at which the picture is finished.
    pub fn sample_goal(&self) -> u32 {
        let chosen = self.document.as_ref().and_then(|document| document.edited().render.spp);
        let usual =
            self.screen.as_ref().map(|screen| PATIENCE * Goal::suiting(&screen.gpu).samples);
        chosen.or(usual).unwrap_or(1)
    }

    fn render(&mut self, context: &egui::Context) {
        let mut look = Look::default();
        look.samples = self.sample_goal();
        let Some((screen, document)) = self.screen.as_mut().zip(self.document.as_mut()) else {
            return;
        };
        let options = &document.edited().render;
        (look.denoise, look.weights) =
            (options.denoiser(self.weights.is_some()), self.weights.clone());
        (look.exposure, look.tone) = options.grade();
        (look.channel, look.temporal) = (self.channel, self.temporal);
        look.times_passes = self.tab == Tab::Statistics;
        match screen.update(context, document.edited(), self.canvas_size, &look) {
            Ok(()) => self.statistics.record(screen),
            // The platform sees this too, and opens another device.
            Err(Error::Device(_)) if screen.gpu.check().is_err() => context.request_repaint(),
            Err(error) => {
                if document.can_undo() && !matches!(error, Error::Device(_)) {
                    document.undo();
                } else {
                    screen.viewport = None;
                }
                self.tell(Severity::Error, error);
            }
        }
    }

    fn take_click(&mut self, ui: &Ui, response: &Response, rect: Rect) {
        if self.picks_focus && response.hovered() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
            return;
        };
        let purpose = match response.double_clicked() {
            true => Purpose::Centre,
            false
                if std::mem::take(&mut self.picks_focus)
                    || ui.input(|input| input.modifiers.command) =>
            {
                Purpose::Focus
            }
            false if self.is_bare => return,
            false => Purpose::Select,
        };
        let viewport = self.screen.as_ref().and_then(|screen| screen.viewport.as_ref());
        let Some((viewport, document)) = viewport.zip(self.document.as_ref()) else { return };
        // With this direction, a hit's t is its depth.
        let place = in_heights(pointer - rect.center(), rect.height());
        let [origin, ahead] =
            [0.0, 1.0].map(|depth| point_seen(&document.edited().camera, place, depth));
        let asking = viewport.closest_hit(Ray::new(origin.as_vec3(), (ahead - origin).as_vec3()));
        self.after(ui.ctx(), asking, move |viewer, _, hit| {
            let Ok(hit) = hit else { return };
            let used = viewer.use_hit(purpose, hit, origin + (ahead - origin) * f64::from(hit.t));
            viewer.report(used);
        });
    }

    fn use_hit(&mut self, purpose: Purpose, hit: Hit, point: DVec3) -> rayfront::Result<()> {
        let Some(document) = &mut self.document else { return Ok(()) };
        match purpose {
            Purpose::Select => {
                let scene = &document.edited().scene;
                let found = scene.instances().nth(hit.instance as usize).map(|(id, instance)| {
                    let mut rest = hit.primitive as usize;
                    let part = match instance.geometry {
                        Geometry::Mesh(mesh) => scene.mesh(mesh).parts().iter().find(|part| {
                            rest.checked_sub(part.triangles.len())
                                .map(|later| rest = later)
                                .is_none()
                        }),
                        _ => None,
                    };
                    Selection::Instance(id, part.map(|part| part.material))
                });
                self.select(found);
            }
            _ if hit.is_miss() => {}
            Purpose::Centre => {
                document.navigate(|navigator, camera| navigator.centre_on(camera, point))
            }
            Purpose::Focus => document.change(Change::Camera, |edited| {
                edited.camera.focus_distance = hit.t;
                // A pinhole would show no difference.
                if edited.camera.aperture_radius == 0.0 {
                    edited.camera.aperture_radius = 0.01 * hit.t;
                }
                Ok(())
            })?,
        }
        Ok(())
    }

    pub(super) fn select(&mut self, selection: Option<Selection>) {
        self.selection = selection;
        if selection.is_some() {
            self.tab = Tab::Selection;
        }
    }
}

/// Where the picture goes, on whole pixels and in the shape of `frame`, and its size in pixels.
fn picture_rect(area: Rect, frame: Option<[u32; 2]>, pixels_per_point: f32) -> (Rect, [u32; 2]) {
    let room = area.size() * pixels_per_point;
    let shape =
        frame.map_or(room, |[width, height]| Vec2::new(width as f32, height as f32)).max(Vec2::ONE);
    let pixels = (shape * (room / shape).min_elem()).round().max(Vec2::ONE);
    let corner = (area.center() * pixels_per_point - pixels / 2.0).round();
    (Rect::from_min_size(corner, pixels) / pixels_per_point, [pixels.x as u32, pixels.y as u32])
}

pub fn in_heights(points: Vec2, height: f32) -> DVec2 {
    DVec2::new(points.x.into(), points.y.into()) / f64::from(height)
}

fn navigate(ui: &Ui, response: &Response, height: f32, document: &mut Document) {
    let input = ui.input(Clone::clone);
    let drag = in_heights(response.drag_delta(), height);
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
            navigator.pan(camera, in_heights(pinch.translation_delta, height));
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
            let hurry = if input.modifiers.shift { 3.0 } else { 1.0 };
            navigator
                .fly(camera, step * FLYING_SPEED * hurry * f64::from(input.stable_dt.min(0.2)));
            ui.ctx().request_repaint();
        }
    });
}
