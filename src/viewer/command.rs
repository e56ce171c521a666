//! The `rayfront render` command that reproduces a view.

use glam::DVec3;

use super::document::Document;
use super::preview::Preview;
use crate::import::{Edited, Imported, SkySource};
use crate::{Camera, Choice, Projection};

/// The command that renders the opened file with the edits as flags. None if the edits need a
/// scene file, or already have one.
pub fn for_opened_file(document: &Document, preview: &Preview) -> Option<String> {
    if document.history.has_new_contents() || document.saved_as.is_some() {
        return None;
    }
    let flags = edit_flags(&document.imported, document.edited())?;
    Some(line(document.source.cli_argument(), flags, document, preview))
}

/// The command that renders the scene file that has just been saved.
pub fn for_saved_file(document: &Document, preview: &Preview) -> String {
    line(document.saved_as.clone(), Flags::default(), document, preview)
}

/// The flags that turn the file as it was opened into this view. None if no flags can.
fn edit_flags(imported: &Imported, edited: &Edited) -> Option<Flags> {
    let mut flags = Flags::default();
    flags.camera(imported, &edited.camera)?;
    flags.sky(imported, edited)?;
    let (options, opened) = (&edited.render, &imported.render);
    macro_rules! changed {
        ($($field:ident as $flag:literal: $text:expr),+) => {$(
            if options.$field != opened.$field {
                flags.add($flag, options.$field.map($text)?);
            }
        )+};
    }
    changed!(mode as "mode": Choice::name, primary as "primary": Choice::name, filter as "filter": Choice::name);
    changed!(denoise as "denoise": Choice::name, tone as "tone": Choice::name);
    changed!(seed as "seed": |n| n, max_bounces as "max-bounces": |n| n);
    changed!(ao_distance as "ao-distance": |x| x, clamp as "clamp": |x| x);
    Some(flags)
}

/// Adds the flags that depend on the window and the device, and quotes every word.
fn line(scene: Option<String>, mut flags: Flags, document: &Document, preview: &Preview) -> String {
    if let Some(weights) = &preview.weights_argument {
        flags.add("weights", weights);
    }
    let [width, height] = preview.image_size(document);
    let exposure = preview.shown_options(document).exposure.unwrap_or_default();
    flags.add("size", format!("{width}x{height}"));
    flags.add("spp", preview.sample_goal(document));
    // Adding zero turns -0 into 0.
    flags.add("exposure", (exposure * 100.0).round() / 100.0 + 0.0);
    // A file name that starts with a dash would be read as a flag.
    let scene = scene.map(|path| if path.starts_with('-') { format!("./{path}") } else { path });
    let words = scene.into_iter().chain(["-o".into(), "render.png".into()]).chain(flags.0);
    words.fold("rayfront render".into(), |line, word| format!("{line} {}", quoted(&word)))
}

/// For PowerShell on Windows, and a POSIX shell elsewhere.
fn quoted(word: &str) -> String {
    if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./".contains(letter)) {
        word.into()
    } else if cfg!(windows) {
        // PowerShell takes typographic quotes for plain ones.
        let doubled = word.chars().flat_map(|letter| {
            std::iter::repeat_n(letter, 1 + usize::from("'‘’‚‛".contains(letter)))
        });
        format!("'{}'", doubled.collect::<String>())
    } else {
        shlex::try_quote(word).unwrap_or_default().into()
    }
}

#[derive(Default)]
struct Flags(Vec<String>);

impl Flags {
    fn add(&mut self, flag: &str, value: impl ToString) {
        self.0.extend([format!("--{flag}"), value.to_string()]);
    }

    fn camera(&mut self, imported: &Imported, camera: &Camera) -> Option<()> {
        let has_same_pose = |other: &Camera| {
            other.position == camera.position
                && other.orientation.angle_between(camera.orientation) < 1e-6
        };
        if let Some(index) = imported.scene.cameras().iter().position(has_same_pose) {
            self.add("camera", index);
        } else {
            let target = camera.position + camera.forward() * f64::from(camera.focus_distance);
            Camera::looking(camera.position, target).ok().filter(has_same_pose)?;
            // Enough decimals for a hundredth of a pixel.
            let decimals = (5.0 - camera.focus_distance.log10()).max(0.0) as usize;
            let text = |point: DVec3| {
                point.to_array().map(|value| format!("{value:.decimals$}")).join(",")
            };
            self.add("look-from", text(camera.position));
            self.add("look-at", text(target));
        }
        match camera.projection {
            Projection::Perspective { fov } => {
                self.add("fov", (fov.to_degrees() * 1e4).round() / 1e4)
            }
            _ => self.add("orthographic", camera.view_height()),
        }
        if camera.aperture_radius > 0.0
            || imported.scene.cameras().iter().any(|other| other.aperture_radius > 0.0)
        {
            self.add("aperture", camera.aperture_radius);
            self.add("focus", camera.focus_distance);
        }
        Some(())
    }

    fn sky(&mut self, imported: &Imported, Edited { sky, camera, .. }: &Edited) -> Option<()> {
        let opened = imported.sky(camera);
        match sky.source() {
            SkySource::Studio => self.add("env", "studio"),
            source if source == opened.source() => {}
            SkySource::Daylight(sun) => {
                self.add("sun", sun.map(|angle| angle.to_degrees().to_string()).join(","))
            }
            SkySource::Constant(radiance) => {
                self.add("env", radiance.to_array().map(|value| value.to_string()).join(","))
            }
            SkySource::Map(file) => self.add("env", file),
            _ => return None,
        }
        if [sky.strength, opened.strength] != [1.0; 2] {
            self.add("env-strength", sky.strength);
        }
        if [sky.rotation_for(camera), opened.rotation] != [0.0; 2] {
            self.add("env-rotation", (sky.rotation_for(camera).to_degrees() * 1e3).round() / 1e3);
        }
        Some(())
    }
}
