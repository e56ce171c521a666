//! What menus and shortcuts do.

use egui::{Key, KeyboardShortcut, Modifiers};
use rayfront::glam::{DAffine3, DVec3, Vec3};
use rayfront::import::{self, Edited};
use rayfront::{Geometry, Instance, Light, LightKind, Material, Shape};

use super::dialogs::{Dialog, Leaving};
use super::document::{Change, Document, Selection};
use super::files::AfterSaving;
use super::loading::{ENVIRONMENT_EXTENSIONS, WEIGHTS_EXTENSIONS};
use super::{Severity, Viewer};
use crate::platform::{self, Source};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Open,
    OpenEnvironment,
    OpenDemo,
    SaveScene,
    SaveSceneAs,
    SaveImage,
    CopyCommand,
    Quit,
    Undo,
    Redo,
    Deselect,
    Add(Addition),
    FrameAll,
    FrameSelection,
    TogglePanels,
    Shortcuts,
    ResetDevice,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Addition {
    Sphere,
    Box,
    Floor,
    PointLight,
    SpotLight,
    Sun,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const SHORTCUTS: [(Action, Modifiers, Key); 13] = [
    (Action::Open, Modifiers::COMMAND, Key::O),
    (Action::SaveScene, Modifiers::COMMAND, Key::S),
    (Action::SaveSceneAs, COMMAND_SHIFT, Key::S),
    (Action::SaveImage, Modifiers::COMMAND, Key::E),
    (Action::CopyCommand, Modifiers::COMMAND, Key::K),
    (Action::Undo, Modifiers::COMMAND, Key::Z),
    (Action::Redo, COMMAND_SHIFT, Key::Z),
    (Action::Redo, Modifiers::COMMAND, Key::Y),
    (Action::FrameAll, Modifiers::NONE, Key::Home),
    (Action::FrameSelection, Modifiers::NONE, Key::F),
    (Action::Deselect, Modifiers::NONE, Key::Escape),
    (Action::TogglePanels, Modifiers::NONE, Key::H),
    (Action::Shortcuts, Modifiers::NONE, Key::F1),
];

impl Action {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "Open…",
            Self::OpenEnvironment => "Open environment map…",
            Self::OpenDemo => "Open the demo",
            Self::SaveScene => "Save scene",
            Self::SaveSceneAs => "Save scene as…",
            Self::SaveImage => "Save image…",
            Self::CopyCommand => "Copy render command",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Deselect => "Deselect",
            Self::Add(Addition::Sphere) => "Sphere",
            Self::Add(Addition::Box) => "Box",
            Self::Add(Addition::Floor) => "Floor",
            Self::Add(Addition::PointLight) => "Point light",
            Self::Add(Addition::SpotLight) => "Spot light",
            Self::Add(Addition::Sun) => "Sun",
            Self::FrameAll => "Frame all",
            Self::FrameSelection => "Frame selection",
            Self::TogglePanels => "Show or hide panels",
            Self::Shortcuts => "Shortcuts",
            Self::ResetDevice => "Reset the graphics device",
        }
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        SHORTCUTS
            .iter()
            .find(|found| found.0 == self)
            .map(|&(_, modifiers, key)| KeyboardShortcut::new(modifiers, key))
    }
}

impl Viewer {
    pub(super) fn take_shortcuts(&mut self, context: &egui::Context) {
        if self.dialog.is_some() || context.text_edit_focused() || context.any_popup_open() {
            return;
        }
        // Backwards, since egui lets a shortcut without Shift match the one with it.
        for (action, modifiers, key) in SHORTCUTS.into_iter().rev() {
            if context.input_mut(|input| input.consume_key(modifiers, key)) && self.can(action) {
                self.perform(context, action);
            }
        }
    }

    pub(super) fn can(&self, action: Action) -> bool {
        use Action::*;
        let document = self.document.as_ref();
        match action {
            Open | OpenEnvironment | OpenDemo | Quit | TogglePanels | Shortcuts | ResetDevice => {
                true
            }
            Undo => document.is_some_and(Document::can_undo),
            Redo => document.is_some_and(Document::can_redo),
            FrameSelection | Deselect => self.selection.is_some(),
            SaveScene | SaveSceneAs | SaveImage | CopyCommand | Add(_) | FrameAll => {
                document.is_some()
            }
        }
    }

    pub(super) fn perform(&mut self, context: &egui::Context, action: Action) {
        match action {
            Action::Open => self.choose(
                context,
                &[import::EXTENSIONS, ENVIRONMENT_EXTENSIONS, WEIGHTS_EXTENSIONS].concat(),
            ),
            Action::OpenEnvironment => self.choose(context, ENVIRONMENT_EXTENSIONS),
            Action::OpenDemo => self.open(vec![Source::Demo]),
            Action::SaveScene => self.save_scene(context, AfterSaving::Nothing),
            Action::SaveSceneAs => self.ask_where_to_save(AfterSaving::Nothing),
            Action::SaveImage => self.ask_about_image(),
            Action::CopyCommand => self.copy_command(context),
            Action::Quit => self.ask_to_quit(),
            Action::Undo => self.document.iter_mut().for_each(Document::undo),
            Action::Redo => self.document.iter_mut().for_each(Document::redo),
            Action::Deselect => self.selection = None,
            Action::Add(addition) => self.add(addition, action.label()),
            Action::FrameAll => self.frame(None),
            Action::FrameSelection => self.frame(self.selection),
            Action::TogglePanels => self.shows_panels ^= true,
            Action::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            Action::ResetDevice => self.screen.iter().for_each(|screen| screen.reset()),
        }
        self.selection.take_if(|selection| {
            !self.document.as_ref().is_some_and(|open| open.holds(*selection))
        });
    }

    pub fn ask_to_quit(&mut self) {
        match self.document.as_ref().is_some_and(Document::is_unsaved) {
            true => self.dialog = Some(Dialog::Unsaved(Leaving::Quit)),
            false => self.wants_to_quit = true,
        }
    }

    fn choose(&mut self, context: &egui::Context, extensions: &[&'static str]) {
        self.after(context, platform::choose_files(extensions.to_vec()), |viewer, _, chosen| {
            match chosen {
                Ok(sources) => viewer.open(sources),
                Err(problem) => viewer.tell(Severity::Warning, problem),
            }
        });
    }

    fn frame(&mut self, selection: Option<Selection>) {
        let Some(document) = &mut self.document else { return };
        let (scene, [width, height]) = (&document.edited().scene, self.canvas_size.map(f64::from));
        let bounds = match selection {
            None => Some(scene.bounds()),
            Some(Selection::Instance(id, _)) => scene.bounds_of(scene.instance(id)),
            Some(Selection::Material(id)) => {
                let users = scene
                    .instances()
                    .filter(|(_, instance)| scene.materials_of(instance).contains(&id));
                users
                    .filter_map(|(_, instance)| scene.bounds_of(instance))
                    .reduce(rayfront::Bounds::union)
            }
            Some(Selection::Light(id)) => {
                let position = scene.light(id).position;
                return document
                    .navigate(|navigator, camera| navigator.centre_on(camera, position));
            }
        };
        if let Some(bounds) = bounds {
            document.navigate(|navigator, camera| navigator.frame(camera, bounds, width / height));
        }
    }

    fn add(&mut self, addition: Addition, name: &str) {
        let Some(document) = &mut self.document else { return };
        let camera = &document.edited().camera;
        let (pivot, size) =
            (document.navigator.pivot(camera), 0.25 * document.navigator.view_height(camera));
        let added =
            document.change(Change::Addition, |edited| add_to(edited, addition, name, pivot, size));
        let added = self.report(added);
        self.select(added);
    }
}

/// Adds something of about this size, where it will be seen or will light what is.
fn add_to(
    edited: &mut Edited,
    addition: Addition,
    name: &str,
    pivot: DVec3,
    size: f64,
) -> rayfront::Result<Selection> {
    let bounds = edited.scene.bounds();
    let (shape, position) = match addition {
        Addition::Sphere => (Shape::Sphere { radius: size as f32 / 2.0 }, pivot),
        Addition::Box => (Shape::Box { size: Vec3::splat(size as f32) }, pivot),
        // A hair below, so that it does not coincide with the model's base.
        Addition::Floor if !bounds.is_empty() => {
            (Shape::Plane, pivot.with_y(bounds.min.y - 1e-4 * bounds.size().y))
        }
        Addition::Floor => (Shape::Plane, DVec3::ZERO),
        Addition::PointLight | Addition::SpotLight | Addition::Sun => {
            let offset = edited.camera.orientation * DVec3::new(1.2, 1.4, 1.2) * size;
            let mut light =
                Light::point(pivot + offset, Vec3::splat(3.0 * offset.length_squared() as f32));
            (light.name, light.direction, light.radius) =
                (name.into(), -offset.normalize().as_vec3(), 0.05 * size as f32);
            if addition == Addition::SpotLight {
                light.kind = LightKind::Spot {
                    inner_angle: 20f32.to_radians(),
                    outer_angle: 30f32.to_radians(),
                };
            } else if addition == Addition::Sun {
                (light.kind, light.intensity, light.radius) =
                    (LightKind::Directional, Vec3::splat(3.0), 1f32.to_radians());
            }
            return edited.scene.add_light(light).map(Selection::Light);
        }
    };
    let mut material = Material::default();
    material.name = name.into();
    let material = edited.scene.add_material(material)?;
    let mut instance =
        Instance::new(Geometry::Shape(shape, material), DAffine3::from_translation(position));
    instance.name = name.into();
    edited.scene.add_instance(instance).map(|id| Selection::Instance(id, None))
}
