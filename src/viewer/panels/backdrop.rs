//! Edits what shows behind the model, and the shadow under it.

use egui::Ui;
use glam::Vec3;

use super::options::{option, switch};
use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::widgets::*;
use crate::{Background, BackgroundChoice};

#[derive(Clone, Copy, PartialEq)]
enum Backdrop {
    Sky,
    Colour,
    Picture,
    Transparent,
}

const BACKDROPS: [(Backdrop, &str); 4] = [
    (Backdrop::Sky, "The environment"),
    (Backdrop::Colour, "A colour"),
    (Backdrop::Picture, "A picture…"),
    (Backdrop::Transparent, "Transparent"),
];

pub fn panel(ui: &mut Ui, document: &mut Document) -> crate::Result<Option<Action>> {
    let (mut options, mut wants_picture) = (document.edited().render.clone(), false);
    title(ui, "Backdrop");
    let mut backdrop = match options.loaded_background() {
        Some(Background::Colour(_)) => Backdrop::Colour,
        Some(_) => Backdrop::Picture,
        None if options.transparent == Some(true) => Backdrop::Transparent,
        None => Backdrop::Sky,
    };
    if choice(ui, "Behind", &mut backdrop, &BACKDROPS) {
        wants_picture = backdrop == Backdrop::Picture;
        if !wants_picture {
            options.background =
                (backdrop == Backdrop::Colour).then(|| BackgroundChoice::colour(Vec3::ONE));
            options.transparent = (backdrop == Backdrop::Transparent).then_some(true);
        }
    }
    if let Some(Background::Colour(mut paint)) = options.loaded_background() {
        if colour(ui, "Its colour", &mut paint) {
            options.background = Some(BackgroundChoice::colour(paint));
        }
    } else if let Some(name) = options.background.as_ref().and_then(|own| own.path()?.file_name()) {
        wants_picture |= row(ui, "Picture file", |ui| {
            ui.add(egui::Button::new(name.to_string_lossy()).truncate())
        })
        .clicked();
    }
    switch(ui, "Ground shadow", &mut options.ground);
    if options.ground == Some(true) || options.shadow.is_some() {
        option(&mut options.shadow, 1.0, |strength| slider(ui, "Darkness", strength, 0.0..=2.0));
    }
    document.edit_options(options).map(|()| wants_picture.then_some(Action::OpenBackground))
}
