//! Labelled rows, which leave a value alone unless the user changes it.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::text::CCursorRange;
use egui::{
    Align, CollapsingHeader, ComboBox, DragValue, Key, Label, Layout, Response, RichText, Slider,
    SliderClamping, TextEdit, Ui, vec2,
};
use glam::{DVec3, Vec3};

use super::theme::AXES;
use super::touch::is_edited;

const LABEL_WIDTH: f32 = 96.0;
const VALUE_WIDTH: f32 = 58.0;

pub fn row(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> Response) -> Response {
    let row = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let text = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(RichText::new(label).weak()).truncate())
        });
        let control = add(ui);
        if label.is_empty() { control } else { control.labelled_by(text.inner.id) }
    });
    row.inner
}

pub fn title(ui: &mut Ui, text: &str) {
    let is_first = ui.min_rect().height() == 0.0;
    ui.add_space(if is_first { 2.0 } else { 14.0 });
    ui.add(Label::new(RichText::new(text).heading().strong()).truncate());
}

pub fn section(ui: &mut Ui, title: &str, is_open: bool, add: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    CollapsingHeader::new(RichText::new(title).strong())
        .default_open(is_open)
        .show_unindented(ui, add);
}

/// The name, or one such as "Light 3" if it is empty.
pub fn name_or(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind} {index}") } else { name.into() }
}

/// With commas between the thousands.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

fn styled_slider<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    range: RangeInclusive<T>,
    is_logarithmic: bool,
    suffix: &str,
) -> bool {
    let mut changed = false;
    row(ui, label, |ui| {
        let field;
        (changed, field) = slider_and_number(ui, value, range, is_logarithmic, suffix);
        field
    });
    changed
}

/// Returns whether it was changed, and the number's field. A logarithmic one can be typed beyond its range.
fn slider_and_number<T: Numeric>(
    ui: &mut Ui,
    value: &mut T,
    range: RangeInclusive<T>,
    is_logarithmic: bool,
    suffix: &str,
) -> (bool, Response) {
    let (mut slid, low, high) = (*value, range.start().to_f64(), range.end().to_f64());
    ui.spacing_mut().slider_width =
        (ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x).max(20.0);
    let slider = Slider::new(&mut slid, range).show_value(false).clamping(SliderClamping::Never);
    let rail =
        ui.add(slider.logarithmic(is_logarithmic).smallest_positive((high * 1e-4).min(0.01)));
    let is_slid = is_edited(ui, &rail);
    let mut copy = if is_slid { slid } else { *value };
    let speed =
        if is_logarithmic { copy.to_f64().max(high * 1e-5) * 0.01 } else { (high - low) / 300.0 };
    let number =
        number(&mut copy, speed).range(low..=if is_logarithmic { f32::MAX.into() } else { high });
    let field = ui.add_sized([VALUE_WIDTH, ui.spacing().interact_size.y], number.suffix(suffix));
    let changed = is_slid | is_edited(ui, &field);
    if changed {
        *value = copy;
    }
    (changed, field)
}

/// It fills its row, so only assistive technology shows the label.
pub fn seconds_slider(ui: &mut Ui, label: &str, seconds: &mut f64, end: f64) -> bool {
    let (changed, field) = slider_and_number(ui, seconds, 0.0..=end, false, " s");
    field.accessible_name(label);
    changed
}

/// Shown to about three digits.
fn number<T: Numeric>(value: &mut T, speed: f64) -> DragValue<'_> {
    let digits = |value: f64, _| {
        let value = if value.abs() < 5e-6 { 0.0 } else { value };
        let decimals = if T::INTEGRAL {
            0.0
        } else if value == 0.0 {
            2.0
        } else {
            2.0 - value.abs().log10().floor()
        };
        let decimals = if value.abs() < 1.0 && decimals > 2.0 { decimals - 1.0 } else { decimals };
        format!("{:.*}", decimals.clamp(0.0, 5.0) as usize, value)
    };
    DragValue::new(value)
        .speed(speed)
        .clamp_existing_to_range(false)
        .custom_formatter(digits)
        .update_while_editing(false)
}

pub fn slider<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    range: RangeInclusive<T>,
) -> bool {
    styled_slider(ui, label, value, range, false, "")
}

pub fn fraction(ui: &mut Ui, label: &str, value: &mut f32) -> bool {
    slider(ui, label, value, 0.0..=1.0)
}

/// For a value that ranges over orders of magnitude.
pub fn log_slider<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    range: RangeInclusive<T>,
) -> bool {
    styled_slider(ui, label, value, range, true, "")
}

/// As [`log_slider`], for a time.
pub fn log_seconds(
    ui: &mut Ui,
    label: &str,
    seconds: &mut f64,
    range: RangeInclusive<f64>,
) -> bool {
    styled_slider(ui, label, seconds, range, true, " s")
}

/// Radians, shown as degrees.
pub fn angle(ui: &mut Ui, label: &str, radians: &mut f32, range: RangeInclusive<f32>) -> bool {
    let mut degrees = radians.to_degrees();
    styled_slider(ui, label, &mut degrees, range, false, "°")
        .then(|| *radians = degrees.to_radians())
        .is_some()
}

pub fn colour(ui: &mut Ui, label: &str, linear: &mut Vec3) -> bool {
    let mut copy = linear.to_array();
    let response = row(ui, label, |ui| {
        ui.spacing_mut().interact_size = vec2(ui.available_width(), 18.0);
        ui.color_edit_button_rgb(&mut copy)
    });
    response.changed().then(|| *linear = copy.into()).is_some()
}

/// Light, as a colour and a strength.
pub fn radiance(ui: &mut Ui, label: &str, value: &mut Vec3, max: f32) -> bool {
    tinted(ui, [label, "Strength"], value, max)
}

/// A value for each channel, as a colour and an amount, each with its label.
pub fn tinted(ui: &mut Ui, [label, amount]: [&str; 2], value: &mut Vec3, max: f32) -> bool {
    // The two factors are remembered, because their product cannot tell a dark colour from a low
    // strength, and loses the colour at a strength of 0.
    let id = ui.scope_id().with(label);
    let peak = value.max_element();
    let kept = ui
        .data(|data| data.get_temp::<(Vec3, f32)>(id))
        .filter(|(tint, strength)| tint * strength == *value);
    let (mut tint, mut strength) =
        kept.unwrap_or((if peak > 0.0 { *value / peak } else { Vec3::ONE }, peak));
    let changed = colour(ui, label, &mut tint) | log_slider(ui, amount, &mut strength, 0.0..=max);
    if changed {
        *value = tint * strength;
        ui.data_mut(|data| data.insert_temp(id, (tint, strength)));
    }
    changed
}

pub fn vector(ui: &mut Ui, label: &str, value: &mut DVec3, speed: f64, suffix: &str) -> bool {
    let mut changed = false;
    row(ui, label, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 2.0;
        let size = [(ui.available_width() - 8.0) / 3.0, ui.spacing().interact_size.y];
        for (axis, (name, colour)) in ["X", "Y", "Z"].into_iter().zip(AXES).enumerate() {
            let mut copy = value[axis];
            let field = ui.add_sized(size, number(&mut copy, speed).suffix(suffix));
            ui.painter().vline(
                field.rect.left() + 1.0,
                field.rect.y_range().shrink(4.0),
                (2.0, colour),
            );
            if is_edited(ui, &field.accessible_name(format!("{label} {name}"))) {
                (value[axis], changed) = (copy, true);
            }
        }
        ui.response()
    });
    changed
}

/// Changes the text only once the user leaves the field, since half a value is seldom valid. Escape
/// leaves it as it was.
pub fn text_field(
    ui: &mut Ui,
    label: &str,
    text: &mut String,
    hint: &str,
    takes_focus: bool,
) -> bool {
    let id = ui.scope_id().with(label);
    let mut draft = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.clone());
    let field = row(ui, label, |ui| {
        let mut field = TextEdit::singleline(&mut draft)
            .id(id)
            .hint_text(hint)
            .desired_width(f32::INFINITY)
            .show(ui);
        if takes_focus {
            field.response.request_focus();
            field.state.cursor.set_char_range(Some(CCursorRange::select_all(&field.galley)));
            field.state.store(ui.ctx(), id);
        }
        field.response.response
    });
    let has_focus = field.has_focus();
    ui.data_mut(|data| match has_focus {
        true => _ = data.insert_temp(id, draft.clone()),
        false => data.remove::<String>(id),
    });
    let is_confirmed = field.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    is_confirmed && std::mem::replace(text, draft) != *text
}

pub fn checkbox(ui: &mut Ui, label: &str, value: &mut bool) -> bool {
    row(ui, label, |ui| ui.add(egui::Checkbox::without_text(value))).changed()
}

pub fn choice<T: Clone + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
) -> bool {
    let before = value.clone();
    row(ui, label, |ui| combo_box(ui, label, value, options, ui.available_width()));
    *value != before
}

pub fn combo_box<T: Clone + PartialEq>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
    width: f32,
) -> Response {
    let shown =
        options.iter().find(|(option, _)| option == value).map_or("", |(_, name)| name.as_ref());
    let list =
        ComboBox::from_id_salt(id).selected_text(shown).width(width).truncate().show_ui(ui, |ui| {
            for (option, name) in options {
                ui.selectable_value(value, option.clone(), name.as_ref());
            }
        });
    list.response
}
