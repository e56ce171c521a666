//! Photometric files in the IES LM-63 format, of any year.

#[cfg(test)]
mod tests;

use std::path::Path;

use glam::Vec3;

use super::{At, Resources, files, invalid, limits, text};
use crate::error::{Error, Result, require};
use crate::scene::{LightProfile, check_angles, locate};

/// Reads a luminaire's profile from an IES file. Its values are in candelas.
pub fn load_light_profile(path: impl AsRef<Path>) -> Result<LightProfile> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let bytes = files::read(path).map_err(|error| Error::in_file(&name, error))?;
    let folder = files::SceneFolder::new(path.parent().unwrap_or(Path::new("")));
    light_profile_from_bytes(&name, &bytes, &|relative| folder.read(relative))
}

/// As [`load_light_profile`], without a file system. `name` is for messages, and is what a saved scene
/// file calls it. `resources` is asked only if the `TILT` line names another file.
pub fn light_profile_from_bytes(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
) -> Result<LightProfile> {
    let parsed = files::check_is_content(bytes).and_then(|()| parse(bytes, resources));
    let mut profile = parsed.map_err(|error| Error::in_file(name, error))?;
    profile.file = Some(name.into());
    Ok(profile)
}

fn parse(bytes: &[u8], resources: &Resources) -> Result<LightProfile> {
    limits::PROFILE_BYTES.check(bytes.len())?;
    let text = text::decode(bytes);
    let version = text::lines(&text).next().map_or("", |(_, line)| line);
    let tilt = text::lines(&text).find_map(|(number, line)| Some((number, tilt_of(line)?)));
    let (tilt_line, tilt) = tilt.ok_or_else(|| {
        invalid("this is not an IES LM-63 file: it has no line that begins with TILT=")
    })?;
    let mut numbers = Numbers::new(&text, tilt_line);
    let tilts = match &*tilt.to_uppercase() {
        "NONE" | "" => Vec::new(),
        "INCLUDE" => tilts(&mut numbers)?,
        _ => {
            let bytes = files::fetch(resources, tilt).at("the file that TILT names")?;
            limits::PROFILE_BYTES.check(bytes.len())?;
            tilts(&mut Numbers::new(&text::decode(&bytes), 0)).at(text::quoted(tilt))?
        }
    };

    // The lamps and their lumens do not scale the values, and nor do the luminaire's size and watts.
    let multiplier = numbers.take(3, "numbers for the lamps")?[2];
    let counts = [numbers.count("vertical angles")?, numbers.count("horizontal angles")?];
    let header = numbers.take(8, "numbers for the luminaire")?;
    let (photometry, ballast, ballast_lamp) = (header[0], header[5], header[6]);
    // From 1995 on, the second factor's place has other uses. Some makers write 0 for no factor.
    let has_second_factor = !version.contains("LM-63-") || version.contains("LM-63-1991");
    let factors = [ballast, if has_second_factor { ballast_lamp } else { 1.0 }];
    let scale = multiplier * factors.into_iter().filter(|&factor| factor > 0.0).product::<f32>();
    require!(multiplier > 0.0, "the candela multiplier is {multiplier}, and must be above 0");

    limits::PROFILE_VALUES.check(counts[0] as u64 * counts[1] as u64)?;
    let vertical = numbers.take(counts[0], "vertical angles")?;
    let mut horizontal = numbers.take(counts[1], "horizontal angles")?;
    let mut candelas = numbers.take(counts[0] * counts[1], "candela values")?;
    // A meter's noise can be below 0.
    candelas.iter_mut().for_each(|value| *value = value.max(0.0) * scale);
    let mut profile = match photometry {
        1.0 => {
            // A half that is symmetric about the 90-270 plane may be listed from 270, by way of 0.
            if (horizontal[0], horizontal[counts[1] - 1]) == (270.0, 90.0) {
                horizontal.iter_mut().filter(|angle| **angle <= 90.0).for_each(|a| *a += 360.0);
            }
            LightProfile::new(&vertical, &horizontal, &candelas)
        }
        2.0 | 3.0 => as_type_c(photometry == 2.0, &vertical, &horizontal, &candelas),
        _ => Err(invalid(format!(
            "the photometric type is {photometry}, and must be 1 (C), 2 (B) or 3 (A)"
        ))),
    }?;
    profile.tilts = tilts;
    Ok(profile)
}

fn tilt_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once('=')?;
    key.trim().eq_ignore_ascii_case("TILT").then_some(value.trim())
}

fn tilts(numbers: &mut Numbers) -> Result<Vec<[f32; 2]>> {
    numbers.take(1, "number for how the lamp is mounted")?;
    let count = numbers.count("tilt angles")?;
    let (angles, factors) =
        (numbers.take(count, "tilt angles")?, numbers.take(count, "tilt factors")?);
    check_angles("tilt", &angles, [0.0, 180.0])?;
    require!(
        factors.iter().all(|factor| (0.0..=1e3).contains(factor)),
        "a tilt factor is out of range"
    );
    Ok(angles.into_iter().zip(factors).map(<[f32; 2]>::from).collect())
}

/// Resamples types B and A, whose beams are at the angles (0, 0). Type B's planes share a level axis,
/// and type A's an upright one.
fn as_type_c(
    is_type_b: bool,
    vertical: &[f32],
    horizontal: &[f32],
    candelas: &[f32],
) -> Result<LightProfile> {
    require!(
        vertical.len() >= 2 && horizontal.len() >= 2,
        "types A and B need at least two angles each way"
    );
    check_angles("vertical", vertical, [-180.0, 180.0])?;
    check_angles("horizontal", horizontal, [-180.0, 180.0])?;
    let value = |polar: f32, azimuth: f32| {
        let ((sine, ahead), (up, right)) =
            (polar.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
        let way = Vec3::new(right * sine, up * sine, ahead);
        let angles = match is_type_b {
            true => [way.y.atan2(way.z), way.x.asin()],
            false => [way.y.asin(), way.x.atan2(way.z)],
        };
        // Angles that begin at 0 are mirrored.
        let place = |listed: &[f32], radians: f32| {
            let angle = if listed[0] == 0.0 { radians.abs() } else { radians }.to_degrees();
            let range = listed[0] - 1e-3..=listed[listed.len() - 1] + 1e-3;
            range.contains(&angle).then(|| locate(listed, angle))
        };
        let ((row, up), (plane, across)) =
            place(vertical, angles[0]).zip(place(horizontal, angles[1]))?;
        let [left, right] = [plane, plane + 1].map(|plane| {
            let pair = &candelas[plane * vertical.len() + row..];
            pair[0] * (1.0 - up) + pair[1] * up
        });
        Some(left * (1.0 - across) + right * across)
    };
    let polar_angles: Vec<_> = (0..=360).map(|step| step as f32 / 2.0).collect();
    let azimuths: Vec<_> = (0..180).map(|step| step as f32 * 2.0).collect();
    let plane = |&azimuth: &f32| polar_angles.iter().map(move |&polar| (polar, azimuth));
    let values = azimuths.iter().flat_map(plane).map(|(polar, azimuth)| value(polar, azimuth));
    let values: Vec<_> = values.map(Option::unwrap_or_default).collect();
    LightProfile::new(&polar_angles, &azimuths, &values)
}

/// The numbers after the `TILT` line, with their lines. Writers break the lines anywhere.
struct Numbers<'a>(Box<dyn Iterator<Item = (usize, &'a str)> + 'a>);

impl<'a> Numbers<'a> {
    /// Those of the lines after this one.
    fn new(text: &'a str, after: usize) -> Self {
        let lines = || text::lines(text).filter(move |line| line.0 > after);
        // Commas may part the numbers, but some programs write decimal commas.
        let parts_numbers = |word: &str| {
            word.contains(',')
                && (word.starts_with(',')
                    || word.ends_with(',')
                    || word.contains('.')
                    || word.matches(',').count() > 1)
        };
        let has_commas = lines().flat_map(|line| line.1.split_whitespace()).any(parts_numbers);
        let words = lines().flat_map(move |(number, line)| {
            // DOS ended a file with Ctrl-Z.
            let is_gap =
                move |c: char| c.is_whitespace() || c == '\x1a' || (has_commas && c == ',');
            line.split(is_gap).filter(|word| !word.is_empty()).map(move |word| (number, word))
        });
        Self(Box::new(words))
    }

    /// It allocates only for the numbers that are there.
    fn take(&mut self, count: usize, what: &str) -> Result<Vec<f32>> {
        let parse = |(line, word): (usize, &str)| {
            let place = format_args!("line {line}, in the {what}");
            let number = text::number(word).at(place)? as f32;
            require!(number.is_finite(), "{place}: {} is not finite", text::quoted(word));
            Ok(number)
        };
        let found = self.0.by_ref().take(count).map(parse).collect::<Result<Vec<_>>>()?;
        require!(found.len() == count, "the file ends after {} of its {count} {what}", found.len());
        Ok(found)
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        let count = self.take(1, &format!("number of {what}"))?[0];
        require!(count >= 1.0 && count.fract() == 0.0, "{count} is not a number of {what}");
        limits::PROFILE_VALUES.check(count as u64)?;
        Ok(count as usize)
    }
}
