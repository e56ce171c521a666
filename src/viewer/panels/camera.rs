//! Edits the camera.

use std::sync::Arc;

use egui::Ui;

use crate::scene::{Outline, Revisions};
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::widgets::*;
use crate::{Camera, Choice, Projection, ProjectionKind, RenderOptions, View};

const PROJECTIONS: [(ProjectionKind, &str); 3] = [
    (ProjectionKind::Perspective, "Perspective"),
    (ProjectionKind::Orthographic, "Orthographic"),
    (ProjectionKind::Equirectangular, "Panorama"),
];

/// `size` is the picture's.
pub fn panel(
    ui: &mut Ui,
    document: &mut Document,
    size: [u32; 2],
    picks_focus: &mut bool,
) -> crate::Result<()> {
    let mut camera = document.edited().camera.clone();
    lens(ui, document, &mut camera, picks_focus);

    title(ui, "Place");
    let (mut position, mut pivot) = (camera.position, document.navigator.pivot(&camera));
    let speed = document.navigator.scene_size() / 500.0;
    let is_moved = vector(ui, "Position", &mut position, speed, "")
        | vector(ui, "Looks at", &mut pivot, speed, "");
    let view = fitted_view(ui, &camera);
    if is_moved {
        let (look_from, focus) = (Some(position.into()), Some(camera.focus_distance));
        camera = RenderOptions { look_from, focus, ..Default::default() }
            .adjust_camera(camera, || pivot)?;
    } else if let Some(view) = &view {
        camera = view.refit(camera, &outline(ui, document), size[0] as f32 / size[1] as f32)?;
    }
    if camera != document.edited().camera {
        camera.validate()?;
        document.change(Change::Camera, |edited| {
            edited.camera = camera;
            Ok(())
        })?;
    }
    if is_moved {
        document.navigate(|navigator, camera| navigator.centre_on(camera, pivot));
    } else if view.is_some() {
        document.look_through(document.edited().camera.clone());
    }
    Ok(())
}

fn lens(ui: &mut Ui, document: &Document, camera: &mut Camera, picks_focus: &mut bool) {
    let (navigator, size) = (&document.navigator, document.navigator.scene_size() as f32);
    title(ui, "Lens");
    let mut kind = match camera.projection {
        Projection::Perspective { .. } => ProjectionKind::Perspective,
        Projection::Orthographic { .. } => ProjectionKind::Orthographic,
        Projection::Equirectangular => ProjectionKind::Equirectangular,
    };
    if choice(ui, "Projection", &mut kind, &PROJECTIONS) {
        camera.projection = match kind {
            ProjectionKind::Perspective => Projection::Perspective { fov: Camera::FRAMING_FOV },
            ProjectionKind::Orthographic => {
                Projection::Orthographic { height: navigator.view_height(camera) as f32 }
            }
            ProjectionKind::Equirectangular => Projection::Equirectangular,
        };
    }
    match &mut camera.projection {
        Projection::Perspective { fov } => {
            angle(ui, "Field of view", fov, 1.0..=150.0);
            checkbox(ui, "Two-point", &mut camera.two_point);
        }
        Projection::Orthographic { height } => {
            log_slider(ui, "Height", height, 1e-3 * size..=10.0 * size);
        }
        Projection::Equirectangular => return,
    }
    slider(ui, "Shift right", &mut camera.shift.x, -2.0..=2.0);
    slider(ui, "Shift up", &mut camera.shift.y, -2.0..=2.0);
    log_slider(ui, "Aperture", &mut camera.aperture_radius, 0.0..=0.1 * size);
    log_slider(ui, "Focus", &mut camera.focus_distance, 1e-3 * size..=20.0 * size);
    let picker = egui::Button::new("Pick the focus in the picture").selected(*picks_focus);
    *picks_focus ^= row(ui, "", |ui| ui.add(picker)).clicked();
}

/// The options of the view that the user has just asked for, if any.
fn fitted_view(ui: &mut Ui, camera: &Camera) -> Option<RenderOptions> {
    title(ui, "Fit the model");
    let id = egui::Id::unique("padding");
    let mut padding = ui.data(|data| data.get_temp(id)).unwrap_or(Camera::USUAL_PADDING);
    let (mut view, [mut azimuth, mut elevation]) = (None, camera.angles());
    let named = View::ALL.iter().map(|&view| (Some(view), view.name()));
    let views: Vec<_> = [(None, "Choose…")].into_iter().chain(named).collect();
    let mut options = RenderOptions::default();
    if choice(ui, "Seen from", &mut view, &views) {
        options.view = view.map(|view| vec![view]);
    }
    options.azimuth = slider(ui, "Azimuth", &mut azimuth, -180.0..=180.0).then_some(azimuth);
    options.elevation = slider(ui, "Elevation", &mut elevation, -90.0..=90.0).then_some(elevation);
    let is_padded = slider(ui, "Padding", &mut padding, 0.0..=0.45);
    ui.data_mut(|data| data.insert_temp(id, padding));
    (is_padded || options.names_view())
        .then_some(RenderOptions { padding: Some(padding), ..options })
}

/// It is kept, since a dragged slider needs it in every frame, and a large model takes a while.
fn outline(ui: &Ui, document: &Document) -> Arc<Outline> {
    let (id, scene) = (egui::Id::unique("outline"), &document.edited().scene);
    let kept = ui.data(|data| data.get_temp::<(Revisions, Arc<Outline>)>(id));
    let kept = kept.filter(|(revisions, _)| *revisions == scene.revisions);
    let outline = kept.map_or_else(|| Arc::new(Outline::of(scene)), |(_, outline)| outline);
    ui.data_mut(|data| data.insert_temp(id, (scene.revisions, outline.clone())));
    outline
}
