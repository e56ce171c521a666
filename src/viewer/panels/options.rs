//! Controls for render options: helpers for those that are laid out by hand, and plain rows for the rest.

use egui::Ui;

use crate::options::{hex_colour, parse_colour};
use crate::viewer::widgets::*;
use crate::{OptionGroup, OptionInfo, RenderOptions};

/// Shows an option or its default, and sets it only when it is changed.
pub fn option<T: Clone>(option: &mut Option<T>, default: T, edit: impl FnOnce(&mut T) -> bool) {
    let mut value = option.clone().unwrap_or(default);
    if edit(&mut value) {
        *option = Some(value);
    }
}

pub fn option_choice<T: Copy + Default + PartialEq>(
    ui: &mut Ui,
    label: &str,
    chosen: &mut Option<T>,
    options: &[(T, &str)],
) {
    option(chosen, T::default(), |value| choice(ui, label, value, options));
}

/// A checkbox that turns an option off, or on with the value `initial`.
pub fn optional<T>(ui: &mut Ui, label: &str, option: &mut Option<T>, initial: T) {
    let mut is_on = option.is_some();
    if checkbox(ui, label, &mut is_on) {
        *option = is_on.then_some(initial);
    }
}

pub fn switch(ui: &mut Ui, label: &str, option: &mut Option<bool>) {
    let mut is_on = *option == Some(true);
    if checkbox(ui, label, &mut is_on) {
        *option = is_on.then_some(true);
    }
}

/// A row for each option of the group that has no control of its own, so that a new option needs none.
pub fn remaining_rows(
    ui: &mut Ui,
    options: &mut RenderOptions,
    group: OptionGroup,
    laid_out: &[&str],
) -> crate::Result<()> {
    let is_left = |option: &&OptionInfo| {
        option.group() == group && option.is_interactive() && !laid_out.contains(&option.name())
    };
    RenderOptions::ALL.iter().filter(is_left).try_for_each(|option| {
        let row = ui.scope(|ui| plain_row(ui, option, options.clone()));
        row.response.on_hover_text(option.help());
        row.inner.map(|edited| *options = edited)
    })
}

fn plain_row(
    ui: &mut Ui,
    option: &OptionInfo,
    mut options: RenderOptions,
) -> crate::Result<RenderOptions> {
    let name = option.name().replace('_', " ");
    let label = &(name[..1].to_uppercase() + &name[1..]);
    let (mut text, choices) = (option.get(&options).unwrap_or_default(), option.choices());
    let is_changed = if option.is_switch() {
        let mut is_on = text == "yes";
        let is_changed = checkbox(ui, label, &mut is_on);
        text = if is_on { "yes" } else { "" }.into();
        is_changed
    } else if choices.is_empty() {
        text_field(ui, label, &mut text, option.placeholder(), false)
            | (option.is_colour() && colour_picker(ui, label, &mut text))
    } else {
        let names = choices.iter().map(|&name| (name.to_owned(), name));
        let names: Vec<_> = [(String::new(), "Default")].into_iter().chain(names).collect();
        choice(ui, label, &mut text, &names)
    };
    match (is_changed, text.trim()) {
        (false, _) => {}
        (true, "") => option.unset(&mut options),
        (true, text) => option.set(&mut options, text)?,
    }
    Ok(options)
}

/// Shown while the text is a colour.
fn colour_picker(ui: &mut Ui, label: &str, text: &mut String) -> bool {
    let Ok(mut linear) = parse_colour(text) else { return false };
    let is_changed = ui.push_id(label, |ui| colour(ui, "", &mut linear)).inner;
    if is_changed {
        *text = hex_colour(linear);
    }
    is_changed
}
