//! The `rayfront render` command that reproduces a view.

use glam::DVec3;

use super::document::Document;
use super::preview::Preview;
use crate::import::Imported;
use crate::settings::ProjectionKind;
use crate::{Camera, EnvironmentChoice, Projection, RenderOptions, SceneDocument, SkySource};

/// The command that renders the opened file with the edits as flags. None if the edits need a
/// scene file, or already have one.
pub fn for_opened_file(document: &Document, preview: &Preview) -> Option<String> {
    // Without a file, the command would render the demo.
    let is_new =
        document.imported.origin.contents().is_some() && document.source.cli_arguments().is_empty();
    if is_new || document.history.has_new_contents() || document.saved_as.is_some() {
        return None;
    }
    let (imported, edited) = (&document.imported, document.edited());
    let mut wanted = with_window_options(document, preview);
    (wanted.light_radius, wanted.light_angle) =
        (imported.render.light_radius, imported.render.light_angle);
    let strength = edited.scene.light_strength();
    wanted.light_strength =
        (strength != imported.file_options.light_strength.unwrap_or(1.0)).then_some(strength);
    describe_camera(imported, edited, &mut wanted)?;
    describe_sky(imported, edited, &mut wanted)?;
    let flags = flags(&wanted, &imported.file_options)?
        .into_iter()
        .map(|flag| document.source.for_user(&flag));
    Some(line(document.source.cli_arguments(), flags.collect(), preview))
}

/// The command that renders the scene file that has just been saved.
pub fn for_saved_file(document: &Document, preview: &Preview) -> String {
    let saved =
        RenderOptions { exposure: document.shown_exposure(), ..document.edited().render.clone() };
    let (edited, mut wanted) = (document.edited(), with_window_options(document, preview));
    // The saved view stands still, so only the model's camera gives the blur of its motion.
    if let Some(index) =
        edited.followed_camera().filter(|_| !edited.camera_to_render().motion.is_empty())
    {
        describe_camera(&document.imported, edited, &mut wanted);
        wanted.camera = Some(edited.index_when_saved(index).to_string());
    }
    let flags = flags(&wanted, &saved);
    line(Vec::from_iter(document.saved_as.clone()), flags.unwrap_or_default(), preview)
}

/// The document's options, and those that depend on the window and the device.
fn with_window_options(document: &Document, preview: &Preview) -> RenderOptions {
    let options = &document.edited().render;
    RenderOptions {
        size: Some(preview.image_size(document)),
        spp: options.spp.or(options.time.is_none().then(|| preview.sample_goal(document))),
        exposure: document.shown_exposure(),
        ..options.clone()
    }
}

/// The flags that turn a file's options into those wanted. None if no flags can.
fn flags(wanted: &RenderOptions, file: &RenderOptions) -> Option<Vec<String>> {
    let stopping = |options: &RenderOptions| (options.spp, options.time, options.noise);
    let needed = RenderOptions::ALL.iter().filter(|option| match option.name() {
        // A flag for any of these sets all three of the file's aside.
        "spp" | "time" | "noise" if stopping(wanted) != stopping(file) => {
            option.get(wanted).or(option.get(file).filter(|_| option.name() != "spp")).is_some()
        }
        _ if option.group().is_applied_once() => option.get(wanted).is_some(),
        _ => option.get(wanted) != option.get(file),
    });
    Some(needed.map(|option| option.arguments(wanted)).collect::<Option<Vec<_>>>()?.concat())
}

/// Quotes every word.
fn line(scene: Vec<String>, flags: Vec<String>, preview: &Preview) -> String {
    // A file name that starts with a dash would be read as a flag.
    let scene = scene
        .into_iter()
        .map(|path| if path.starts_with('-') { format!("./{path}") } else { path });
    let weights =
        preview.weights_argument.iter().flat_map(|path| ["--weights".into(), path.clone()]);
    let words = scene.chain(["-o".into(), "render.png".into()]).chain(flags).chain(weights);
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

fn rounded(value: f64, decimals: i32) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals) + 0.0
}

/// None for a camera that is rolled, which no flag can say.
fn describe_camera(
    imported: &Imported,
    edited: &SceneDocument,
    options: &mut RenderOptions,
) -> Option<()> {
    let (camera, own) = (&edited.camera, edited.scene.cameras());
    if let Some(index) = edited.followed_camera() {
        options.camera = Some(index.to_string());
    } else {
        let target = camera.position + camera.forward() * f64::from(camera.focus_distance);
        Camera::looking(camera.position, target)
            .ok()
            .filter(|upright| upright.has_pose_of(camera))?;
        // Enough decimals for a hundredth of a pixel, and for the heading of a view from above.
        let run = (target - camera.position).with_y(0.0).length();
        let decimals =
            (5.0 - run.max(1e-7 * f64::from(camera.focus_distance)).log10()).max(0.0) as i32;
        let point = |point: DVec3| Some(point.to_array().map(|value| rounded(value, decimals)));
        (options.look_from, options.look_at) = (point(camera.position), point(target));
    }
    match camera.projection {
        Projection::Perspective { fov } => {
            options.fov = Some(rounded(fov.to_degrees().into(), 4) as f32)
        }
        Projection::Orthographic { height } => options.orthographic = Some(height),
        Projection::Equirectangular => options.projection = Some(ProjectionKind::Equirectangular),
    }
    // What the file has, in a camera or a key, takes a flag to undo.
    let (file, cameras) = (&imported.file_options, || own.iter().chain([camera]));
    if file.projection.is_some() && options.projection.is_none() {
        let parallel = options.orthographic.map(|_| ProjectionKind::Orthographic);
        options.projection = parallel.or(Some(ProjectionKind::Perspective));
    }
    if file.shift.is_some() || cameras().any(|camera| camera.shift != glam::Vec2::ZERO) {
        options.shift = Some(camera.shift.to_array().map(|part| rounded(part.into(), 6)));
    }
    if file.two_point.is_some() || cameras().any(|camera| camera.two_point) {
        options.two_point = Some(camera.two_point);
    }
    let has_lens = |camera: &Camera| camera.aperture_radius > 0.0;
    if has_lens(camera) || own.iter().any(has_lens) || imported.file_options.aperture.is_some() {
        (options.aperture, options.focus) =
            (Some(camera.aperture_radius), Some(camera.focus_distance));
    }
    Some(())
}

/// None for a model's own sky in place of the one that its scene file chooses.
fn describe_sky(
    imported: &Imported,
    edited: &SceneDocument,
    options: &mut RenderOptions,
) -> Option<()> {
    let SceneDocument { sky, camera, .. } = edited;
    let opened = imported.sky(camera);
    match sky.source() {
        // No flag asks for the default lighting.
        SkySource::Studio if sky.passes_backs() => opened.passes_backs().then_some(())?,
        SkySource::Studio => options.env = Some(EnvironmentChoice::Studio),
        SkySource::StudioFor(studio) => options.env = Some(EnvironmentChoice::StudioFor(*studio)),
        source if source == opened.source() => {}
        SkySource::Daylight(sun) => {
            options.sun = Some(sun.map(|angle| rounded(angle.to_degrees().into(), 4)))
        }
        SkySource::Constant(radiance) => options.env = Some(EnvironmentChoice::Constant(*radiance)),
        SkySource::Map(file) => options.env = Some(EnvironmentChoice::Map(file.into())),
        SkySource::Model => return None,
    }
    let rotation = sky.rotation_for(camera);
    let strengths = [sky.strength, opened.strength, sky.clone().matched_to(&edited.scene).strength];
    options.env_strength = (strengths != [1.0; 3]).then_some(sky.strength);
    options.env_rotation =
        ([rotation, opened.rotation] != [0.0; 2]).then(|| rounded(rotation.to_degrees().into(), 3));
    Some(())
}
