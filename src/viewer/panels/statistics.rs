//! Figures about the rendering, the scene and the device's memory.

use egui::{Label, Ui};

use super::pass_times::PassTimes;
use crate::Mesh;
use crate::viewer::document::Document;
use crate::viewer::preview::Preview;
use crate::viewer::widgets::{grouped, row, title};

pub fn panel(ui: &mut Ui, times: &PassTimes, document: Option<&Document>, preview: &Preview) {
    let figure =
        |ui: &mut Ui, label, text: String| row(ui, label, |ui| ui.add(Label::new(text).truncate()));
    let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
    title(ui, "Time a pass, each frame");
    times.plot(ui);
    let Some((screen, document)) = preview.screen.as_ref().zip(document) else {
        return;
    };
    let Some(viewport) = &screen.viewport else { return };

    title(ui, "Rendering");
    figure(ui, "Adapter", screen.gpu.adapter_info().name);
    figure(
        ui,
        "Samples",
        format!("{:.1} of {}", viewport.samples(), preview.sample_goal(document)),
    );
    figure(ui, "Rays", format!("{:.2} Mrays/s", viewport.rays_per_second() / 1e6));
    if let Some(texture) = viewport.output_view().map(|view| view.texture()) {
        figure(ui, "Resolution", format!("{} × {}", texture.width(), texture.height()));
    }
    let (stats, scene) = (viewport.scene_stats(), &document.edited().scene);
    let total = |count: fn(&Mesh) -> usize| scene.meshes().map(|(_, mesh)| count(mesh)).sum();
    figure(ui, "Triangles", grouped(total(Mesh::triangle_count)));
    for (label, count) in [
        ("Points", total(Mesh::point_count)),
        ("Curve segments", total(Mesh::segment_count)),
        ("Volumes", total(Mesh::volume_count)),
    ] {
        if count > 0 {
            figure(ui, label, grouped(count));
        }
    }
    figure(ui, "Objects", grouped(scene.instances().len()));

    title(ui, "Device memory");
    figure(ui, "Geometry", mebibytes(stats.node_bytes + stats.triangle_bytes + stats.table_bytes));
    figure(ui, "Textures", mebibytes(stats.texture_bytes));
    figure(ui, "Paths and film", mebibytes(viewport.working_bytes()));
}
