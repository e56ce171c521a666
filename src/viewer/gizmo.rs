//! The handles that move, rotate and scale the selection.

use std::f64::consts::TAU;

use egui::{
    Color32, CursorIcon, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo,
};
use glam::{DAffine3, DMat3, DVec3};

use super::actions::Tool;
use super::navigation::{height_at, project};
use super::overlay::ScreenMapping;
use super::theme::AXES;

/// In points.
const LENGTH: f32 = 64.0;
const GRIP: f32 = 22.0;
const RING_PIECES: u32 = 48;
/// With Ctrl held, angles and factors go in these steps.
const ANGLE_STEP: f64 = TAU / 24.0;
const SCALE_STEP: f64 = 0.1;
const LEAST_SCALE: f64 = 0.01;

/// What the handles act on.
pub struct Target {
    /// The point that it turns and scales about.
    pub anchor: DVec3,
    /// Its own axes, along which it scales without shearing.
    pub axes: DMat3,
    /// The depth at which handles are drawn for an anchor that is out of view.
    pub usual_depth: f64,
}

/// How the pointer's travel becomes a transform.
#[derive(Clone, Copy)]
enum Motion {
    /// `on_screen` is how `along` appears.
    Slide {
        along: DVec3,
        on_screen: Vec2,
    },
    /// How far a point to the right and a point down are in the scene.
    Pan([DVec3; 2]),
    /// The pointer circles `centre`. `sign` is that of the angle for a clockwise turn.
    Circle {
        axis: DVec3,
        centre: Pos2,
        sign: f64,
    },
    /// For a ring that is seen edge on. The pointer moves by `per_radian`.
    Roll {
        axis: DVec3,
        per_radian: Vec2,
    },
    Stretch {
        axes: DMat3,
        index: usize,
        on_screen: Vec2,
    },
    Grow,
}

struct Handle {
    name: String,
    colour: Color32,
    /// A line through these is drawn.
    line: Vec<Pos2>,
    /// Where it can be taken, and what a drag from there does. A knob is drawn at the first.
    grips: Vec<(Pos2, Motion)>,
}

struct Drag {
    name: String,
    motion: Motion,
    anchor: DVec3,
    start: Pos2,
    /// Where the pointer was last, and the angle so far, which may pass a whole turn.
    last: Pos2,
    angle: f64,
    /// What the selection has been given so far.
    applied: DAffine3,
}

#[derive(Default)]
pub struct Gizmo {
    pub tool: Tool,
    drag: Option<Drag>,
}

impl Gizmo {
    /// Draws the handles. Returns the step by which they were dragged, in the world's coordinates.
    pub fn show(
        &mut self,
        ui: &Ui,
        mapping: &ScreenMapping,
        tool: Tool,
        target: &Target,
    ) -> Option<DAffine3> {
        let painter = ui.painter_at(mapping.rect);
        let (centre, depth) = place_in_view(&painter, mapping, target);
        for handle in handles(tool, mapping, centre, depth, target.axes) {
            let mut is_active = self.drag.as_ref().is_some_and(|drag| drag.name == handle.name);
            // The knob is last, so that it lies on top.
            for (index, &(at, motion)) in handle.grips.iter().enumerate().rev() {
                let grip = Rect::from_center_size(at, Vec2::splat(GRIP)).intersect(mapping.rect);
                let response =
                    ui.interact(grip, ui.scope_id().with((&handle.name, index)), Sense::drag());
                if index == 0 {
                    response.widget_info(|| {
                        WidgetInfo::labeled(Role::Button, true, format!("{} handle", handle.name))
                    });
                }
                is_active |= response.hovered() && self.drag.is_none();
                if let Some(start) = ui
                    .input(|input| input.pointer.press_origin())
                    .filter(|_| response.drag_started())
                {
                    let (name, anchor) = (handle.name.clone(), target.anchor);
                    self.drag = Some(Drag {
                        name,
                        motion,
                        anchor,
                        start,
                        last: start,
                        angle: 0.0,
                        applied: DAffine3::IDENTITY,
                    });
                }
                response.on_hover_cursor(CursorIcon::Grab);
            }
            handle.draw(&painter, tool, is_active);
        }
        let (pointer, is_down, snaps) = ui.input(|input| {
            (input.pointer.interact_pos(), input.pointer.any_down(), input.modifiers.command)
        });
        let step =
            self.drag.as_mut().zip(pointer).and_then(|(drag, pointer)| drag.step(pointer, snaps));
        self.drag.take_if(|_| !is_down);
        step
    }

    /// For when there is nothing to drag.
    pub fn let_go(&mut self) {
        self.drag = None;
    }
}

/// Where the handles go, and at what depth. If the anchor is out of view they go at the picture's edge,
/// with a line towards it.
fn place_in_view(painter: &Painter, mapping: &ScreenMapping, target: &Target) -> (Pos2, f64) {
    let ScreenMapping { camera, rect } = *mapping;
    let inner = rect.shrink2(Vec2::splat(LENGTH + GRIP / 2.0).min(0.4 * rect.size()));
    let (position, depth) =
        (mapping.project(target.anchor), project(camera, target.anchor).map(|seen| seen.1));
    if let Some(in_view) = position.filter(|&at| inner.contains(at)).zip(depth) {
        return in_view;
    }
    let seen = camera.orientation.inverse() * (target.anchor - camera.position);
    let sideways = Vec2::new(seen.x as f32, -seen.y as f32).normalized();
    let position = position.unwrap_or(rect.center() + sideways * rect.size().length());
    let towards = position - rect.center();
    let centre = rect.center() + towards / (2.0 * towards.abs() / inner.size()).max_elem().max(1.0);
    painter.extend(Shape::dashed_line(
        &[centre, position],
        Stroke::new(1.0, Color32::WHITE),
        4.0,
        4.0,
    ));
    (centre, depth.unwrap_or_default().max(0.5 * target.usual_depth))
}

fn handles(
    tool: Tool,
    mapping: &ScreenMapping,
    centre: Pos2,
    depth: f64,
    own_axes: DMat3,
) -> Vec<Handle> {
    let origin = mapping.unproject(centre, depth);
    let length = height_at(mapping.camera, depth) * f64::from(LENGTH / mapping.rect.height());
    let verb = super::actions::Action::UseTool(tool).label();
    let along_axis = |(index, (letter, colour))| {
        let (name, axis) = (
            format!("{verb} {letter}"),
            if tool == Tool::Scale { own_axes.col(index) } else { DVec3::AXES[index] },
        );
        if tool == Tool::Rotate {
            return ring(mapping, origin, axis, length).map(|(line, grips)| Handle {
                name,
                colour,
                line,
                grips,
            });
        }
        // An axis that points at the camera cannot be dragged along.
        let on_screen = Some(mapping.project(origin + axis * length)? - centre)
            .filter(|along| along.length() > 12.0)?;
        let motion = match tool {
            Tool::Scale => Motion::Stretch { axes: own_axes, index, on_screen },
            _ => Motion::Slide { along: axis * length, on_screen },
        };
        let grips = [1.0, 0.7, 0.4].map(|share| (centre + share * on_screen, motion)).into();
        Some(Handle { name, colour, line: vec![centre, centre + on_screen], grips })
    };
    let mut handles =
        Vec::from_iter(["X", "Y", "Z"].into_iter().zip(AXES).enumerate().filter_map(along_axis));
    let middle = match tool {
        Tool::Move => Motion::Pan(
            [Vec2::X, Vec2::Y].map(|point| mapping.unproject(centre + point, depth) - origin),
        ),
        Tool::Scale => Motion::Grow,
        Tool::Rotate => return handles,
    };
    handles.push(Handle {
        name: format!("{verb} all"),
        colour: Color32::WHITE,
        line: Vec::new(),
        grips: vec![(centre, middle)],
    });
    handles
}

type Ring = (Vec<Pos2>, Vec<(Pos2, Motion)>);

/// The half of a ring that faces the camera, or all of one that is seen nearly along its axis.
fn ring(mapping: &ScreenMapping, origin: DVec3, axis: DVec3, radius: f64) -> Option<Ring> {
    let centre = mapping.project(origin)?;
    let [near, far] = [1.0, 2.0].map(|depth| mapping.unproject(centre, depth));
    let back = (near - far).normalize();
    let (facing, nearest) =
        (axis.dot(back), back.reject_from(axis).normalize_or(axis.any_orthonormal_vector()));
    let at = |angle: f64| {
        mapping.project(origin + DMat3::from_axis_angle(axis, angle) * nearest * radius)
    };
    let reach = if facing.abs() > 0.9 { RING_PIECES / 2 } else { RING_PIECES / 4 + 1 } as i32;
    let angle = |piece: i32| f64::from(piece) * TAU / f64::from(RING_PIECES);
    let line = (-reach..=reach).map(|piece| at(angle(piece))).collect::<Option<_>>()?;
    let motion = match facing.abs() > 0.3 {
        true => Motion::Circle { axis, centre, sign: -facing.signum() },
        false => Motion::Roll { axis, per_radian: (at(0.01)? - at(-0.01)?) * 50.0 },
    };
    // Off the middle, where rings that are seen edge on cross each other.
    let pieces = [RING_PIECES as i32 / 12].into_iter().chain((-reach..=reach).step_by(2));
    Some((line, pieces.filter_map(|piece| Some((at(angle(piece))?, motion))).collect()))
}

impl Handle {
    fn draw(&self, painter: &Painter, tool: Tool, is_active: bool) {
        let (width, radius) = if is_active { (3.5, 7.5) } else { (2.0, 5.5) };
        let rim = Color32::from_black_alpha(140);
        painter.add(Shape::line(self.line.clone(), Stroke::new(width + 1.5, rim)));
        painter.add(Shape::line(self.line.clone(), Stroke::new(width, self.colour)));
        let Some(&(knob, _)) = self.grips.first().filter(|_| tool != Tool::Rotate) else { return };
        let roundness = if tool == Tool::Move { radius } else { 1.0 };
        let square = Rect::from_center_size(knob, Vec2::splat(2.0 * radius));
        painter.rect(
            square,
            roundness,
            self.colour,
            Stroke::new(1.0, rim),
            egui::StrokeKind::Outside,
        );
    }
}

impl Drag {
    /// What is left to apply with the pointer here.
    fn step(&mut self, pointer: Pos2, snaps: bool) -> Option<DAffine3> {
        let (travel, last) = (pointer - self.start, std::mem::replace(&mut self.last, pointer));
        let share_of = |unit: Vec2| f64::from(travel.dot(unit) / unit.length_sq());
        let snapped =
            |value: f64, step: f64| if snaps { (value / step).round() * step } else { value };
        let factor = |value: f64| snapped(value, SCALE_STEP).max(LEAST_SCALE);
        let about_anchor = |linear: DMat3| {
            DAffine3::from_mat3_translation(linear, self.anchor - linear * self.anchor)
        };
        let total = match self.motion {
            Motion::Slide { along, on_screen } => {
                DAffine3::from_translation(along * share_of(on_screen))
            }
            Motion::Pan([right, down]) => {
                DAffine3::from_translation(right * f64::from(travel.x) + down * f64::from(travel.y))
            }
            Motion::Circle { axis, centre, sign } => {
                let turn = f64::from((pointer - centre).angle() - (last - centre).angle());
                self.angle += sign * (turn - (turn / TAU).round() * TAU);
                about_anchor(DMat3::from_axis_angle(axis, snapped(self.angle, ANGLE_STEP)))
            }
            Motion::Roll { axis, per_radian } => about_anchor(DMat3::from_axis_angle(
                axis,
                snapped(share_of(per_radian), ANGLE_STEP),
            )),
            Motion::Stretch { axes, index, on_screen } => {
                let mut factors = DVec3::ONE;
                factors[index] = factor(1.0 + share_of(on_screen));
                about_anchor(axes * DMat3::from_diagonal(factors) * axes.inverse())
            }
            Motion::Grow => about_anchor(
                DMat3::IDENTITY * factor(f64::from((travel.x - travel.y) / (2.0 * LENGTH)).exp2()),
            ),
        };
        let is_untouched = travel == Vec2::ZERO && self.applied == DAffine3::IDENTITY;
        (total != self.applied && !is_untouched)
            .then(|| total * std::mem::replace(&mut self.applied, total).inverse())
    }
}
