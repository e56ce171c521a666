//! Outlines the selection on the picture.

use egui::{Painter, Pos2, Rect, Stroke, vec2};
use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::navigation::{place_unit, project, unproject};
use super::theme::ACCENT;
use crate::document::Item;
use crate::{Bounds, Camera, Instance, Light, LightKind, SceneDocument};

/// The fraction of each edge of the bounding box that is drawn at either end.
const BRACKET: f64 = 0.18;
/// A larger selection gets one box around it all.
const MOST_OUTLINED: usize = 64;

/// Maps points in the scene to positions in the window.
pub struct ScreenMapping<'a> {
    pub camera: &'a Camera,
    pub rect: Rect,
}

impl ScreenMapping<'_> {
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let (place, _) = project(self.camera, point)?;
        let offset = vec2(place.x as f32, place.y as f32);
        (offset.length() < 100.0)
            .then(|| self.rect.center() + offset * place_unit(self.camera, self.rect.size()))
    }

    pub fn unproject(&self, position: Pos2, depth: f64) -> DVec3 {
        let place = (position - self.rect.center()) / place_unit(self.camera, self.rect.size());
        unproject(self.camera, DVec2::new(place.x.into(), place.y.into()), depth)
    }

    fn line(&self, painter: &Painter, from: DVec3, to: DVec3) {
        if let Some((from, to)) = self.project(from).zip(self.project(to))
            // In a panorama, the ends may lie on either side of the edge.
            && !(self.camera.is_panorama() && (from.x - to.x).abs() > self.rect.width() / 2.0)
        {
            painter.line_segment([from, to], Stroke::new(1.5, ACCENT));
        }
    }
}

/// What is drawn for a selection. It is kept, since finding it reads every object.
pub struct Outlines {
    lines: Vec<[DVec3; 2]>,
    /// Around all that is selected.
    pub bounds: Option<Bounds>,
    /// Those of the first item, or the world's if that is flat.
    pub axes: DMat3,
}

impl Outlines {
    /// `scene_size` is the width that a section plane is drawn with.
    pub fn new(edited: &SceneDocument, items: &[Item], scene_size: f64) -> Self {
        let own =
            items.first().map_or(DMat3::IDENTITY, |&first| edited.transform_of(first).matrix3);
        let axes = DMat3::from_cols(
            own.x_axis.normalize(),
            own.y_axis.normalize(),
            own.z_axis.normalize(),
        );
        let mut outlines = Self {
            axes: Some(axes).filter(|axes| axes.determinant().abs() > 1e-3).unwrap_or_default(),
            lines: Vec::new(),
            bounds: Some(edited.bounds_of(items)).filter(|all| !all.is_empty()),
        };
        if items.len() > MOST_OUTLINED {
            outlines.add_brackets(outlines.bounds, DAffine3::IDENTITY);
            return outlines;
        }
        for &item in items {
            let mut objects = edited.objects_in(item).map(|id| edited.scene.instance(id));
            match (objects.next(), objects.next(), edited.meaning(item)) {
                (Some(only), None, _) => {
                    let own =
                        edited.scene.bounds_of(&Instance::new(only.geometry, DAffine3::IDENTITY));
                    outlines.add_brackets(own, only.transform)
                }
                (Some(_), ..) => {
                    outlines.add_brackets(Some(edited.bounds_of(&[item])), DAffine3::IDENTITY)
                }
                (.., Item::Light(id)) => outlines.add_light(edited.scene.light(id), scene_size),
                (.., Item::Section(_)) => outlines.add_rim(
                    edited.transform_of(item),
                    DVec2::splat(0.4 * scene_size),
                    false,
                ),
                _ => {}
            }
        }
        outlines
    }

    pub fn draw(&self, painter: &Painter, mapping: &ScreenMapping) {
        self.lines.iter().for_each(|&[from, to]| mapping.line(painter, from, to));
    }

    /// The corners of a box.
    fn add_brackets(&mut self, bounds: Option<Bounds>, to_world: DAffine3) {
        let Some(bounds) = bounds.filter(|bounds| !bounds.is_empty()) else { return };
        let corners = bounds.corners().map(|corner| to_world.transform_point3(corner));
        for (index, bit) in (0..8).flat_map(|index| [1, 2, 4].map(|bit| (index, bit))) {
            self.lines.push([corners[index], corners[index].lerp(corners[index ^ bit], BRACKET)]);
        }
    }

    /// A softbox's rim, which the picture does not show, and a line the way that a light shines.
    fn add_light(&mut self, light: &Light, scene_size: f64) {
        let ([right, up, ahead], size) =
            (light.axes().map(|axis| axis.as_dvec3()), light.kind.size());
        let half = size.map(|size| size.as_dvec2() / 2.0);
        if let Some(half) = half {
            let to_world = DAffine3::from_cols(right, up, ahead, light.position);
            self.add_rim(to_world, half, matches!(light.kind, LightKind::Disc { .. }));
        }
        if !matches!(light.kind, LightKind::Point | LightKind::Directional) {
            self.lines.push([
                light.position,
                light.position + ahead * half.map_or(0.2 * scene_size, DVec2::length),
            ]);
        }
    }

    /// An ellipse or a rectangle in the XY plane, in pieces so that a panorama bends it.
    fn add_rim(&mut self, to_world: DAffine3, half: DVec2, is_round: bool) {
        let point = |step: u32| {
            let round = DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 48.0);
            let place = half * if is_round { round } else { round / round.abs().max_element() };
            to_world.transform_point3(place.extend(0.0))
        };
        self.lines.extend((0..48).map(|step| [point(step), point(step + 1)]));
    }
}
