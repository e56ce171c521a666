//! The `rayfront render` command that reproduces a view.

use rayfront::glam::DVec3;
use rayfront::import::{Edited, Imported, SkySource};
use rayfront::{Camera, Choice, Projection};

/// What the command takes from the viewer and not from the scene.
pub struct Shown {
    pub size: [u32; 2],
    pub samples: u32,
    pub exposure: f32,
}

/// The arguments that turn a file as it was opened into this view, unless flags cannot say it.
pub fn flags(imported: &Imported, edited: &Edited) -> Option<Vec<String>> {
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
    Some(flags.0)
}

pub fn line(scene: Option<String>, flags: Vec<String>, shown: &Shown) -> String {
    let mut flags = Flags(flags);
    flags.add("size", format!("{}x{}", shown.size[0], shown.size[1]));
    flags.add("spp", shown.samples);
    flags.add("exposure", (shown.exposure * 100.0).round() / 100.0 + 0.0);
    // A file's name must not pass for a flag.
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
        let is_posed_alike = |other: &Camera| {
            other.position == camera.position
                && other.orientation.angle_between(camera.orientation) < 1e-6
        };
        if let Some(index) = imported.scene.cameras().iter().position(is_posed_alike) {
            self.add("camera", index);
        } else {
            let target = camera.position + camera.forward() * f64::from(camera.focus_distance);
            Camera::looking(camera.position, target).ok().filter(is_posed_alike)?;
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
