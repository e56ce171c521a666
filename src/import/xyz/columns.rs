//! Which columns hold the position and the colour: by their names, or else by their values.

use glam::Vec3;

use crate::import::Imported;

/// Without names, this many columns after the position are searched.
const MOST_SEARCHED: usize = 12;
const SAMPLED_ROWS: usize = 4096;
/// Three columns whose whole numbers stay below this are counts or classes, and no colour.
const DIMMEST_BYTE: f32 = 32.0;

/// Each has its place among [`Columns::values`].
#[derive(Clone, Copy)]
pub(super) enum Shading {
    /// Green and blue follow red.
    Colour(usize),
    Intensity(usize),
    Plain,
}

pub(super) struct Columns {
    pub position: [usize; 3],
    pub is_in_degrees: bool,
    /// The others that are read.
    pub values: Vec<usize>,
    /// None if the columns have no names.
    pub shading: Option<Shading>,
}

impl Columns {
    /// None unless these are the names of columns, and the position is among them.
    pub fn named(names: &[String], width: usize) -> Option<Self> {
        let find = |known: &[&str]| {
            known.iter().find_map(|known| names.iter().position(|name| name == known))
        };
        let across = find(&["x", "easting", "east"]).zip(find(&["y", "northing", "north"]));
        let degrees = find(&["longitude", "lon", "long"]).zip(find(&["latitude", "lat"]));
        let (x, y) = across.or(degrees)?;
        let position = [x, y, find(&["z", "elevation", "elev", "height", "altitude", "alt"])?];
        // A name with a space in it hides which of the later columns is which.
        if names.len() != width && position == [0, 1, 2] && across.is_some() {
            return None;
        }
        let colour = [["red", "r", "rf"], ["green", "g", "gf"], ["blue", "b", "bf"]];
        let colour: Option<Vec<_>> = colour.iter().map(|known| find(known)).collect();
        let intensity = find(&["intensity", "i", "reflectance", "amplitude"]);
        let (values, shading) = match (colour, intensity) {
            (Some(colour), _) => (colour, Shading::Colour(0)),
            (None, Some(column)) => (vec![column], Shading::Intensity(0)),
            (None, None) => (Vec::new(), Shading::Plain),
        };
        let is_usable = position.iter().all(|&at| at < width);
        let is_in_degrees = across.is_none();
        is_usable.then_some(Self { position, is_in_degrees, values, shading: Some(shading) })
    }

    /// For rows that begin with this many numbers.
    pub fn unnamed(numbers: usize) -> Self {
        let values = (3..numbers).take(MOST_SEARCHED).collect();
        Self { position: [0, 1, 2], is_in_degrees: false, values, shading: None }
    }
}

impl Shading {
    /// `values` has `width` for each point. In a PTS file, the colour follows the intensity.
    pub fn guess(values: &[f32], width: usize, is_pts: bool, imported: &mut Imported) -> Self {
        if values.is_empty() {
            return Self::Plain;
        }
        let step = (values.len() / width / SAMPLED_ROWS) | 1;
        let rows: Vec<_> = values.chunks(width).step_by(step).collect();
        let triples = |first: usize| {
            let all = rows.iter().map(move |row| Vec3::from_slice(&row[first..]));
            all.filter(|triple| triple.is_finite())
        };
        let firsts = 0..width.saturating_sub(2);
        let normal = firsts.clone().rfind(|&first| are_normals(triples(first)));
        let is_free = |column| normal.is_none_or(|first| !(first..first + 3).contains(&column));
        let is_constant = |column: usize| rows.iter().all(|row| row[column] == rows[0][column]);

        let free = firsts.filter(|&first| (first..first + 3).all(is_free));
        let scaled: Vec<_> = free.filter_map(|at| Some((at, full_scale(triples(at))?))).collect();
        // An intensity of 16 bits beside a colour of 8 is not one of its channels.
        let least = scaled.iter().map(|&(_, scale)| scale.max(255.0)).fold(f32::MAX, f32::min);
        let mut colours: Vec<_> = scaled.into_iter().filter(|&(_, scale)| scale <= least).collect();
        let is_alpha =
            |&(at, scale): &(usize, f32)| is_constant(at + 2) && rows[0][at + 2] == scale;
        match colours[..] {
            [_, _, ..] if is_pts && colours.iter().any(|&(at, _)| at == 1) => {
                return Self::Colour(1);
            }
            [first, second] if first.0 + 1 == second.0 && is_alpha(&second) => colours.truncate(1),
            _ => {}
        }
        // The channels of real colours are closer to each other than to anything else.
        let spread = |&(at, scale): &(usize, f32)| {
            triples(at).map(|rgb| rgb.max_element() - rgb.min_element()).sum::<f32>() / scale
        };
        let mut warn = |guess: String| {
            imported.warn(format!(
                "{guess}; to choose, name the columns in a first line, such as 'x y z intensity r g b'"
            ))
        };
        if let Some(&(at, _)) = colours.iter().min_by(|a, b| spread(a).total_cmp(&spread(b))) {
            if colours.len() > 1 {
                warn(format!("columns {} to {} are taken as the colour", at + 4, at + 6));
            }
            return Self::Colour(at);
        }
        if let Some(at) = normal.filter(|&at| triples(at).all(|own| own.min_element() >= 0.0)) {
            warn(format!("columns {} to {} are taken as normals, not colours", at + 4, at + 6));
        }
        let others: Vec<_> = (0..width).filter(|&at| is_free(at) && !is_constant(at)).collect();
        if let [at, _, ..] = others[..] {
            warn(format!("column {} is taken as the intensity", at + 4));
        }
        others.first().map_or(Self::Plain, |&at| Self::Intensity(at))
    }
}

/// Zero stands for a normal that could not be found.
fn are_normals(triples: impl Iterator<Item = Vec3> + Clone) -> bool {
    let lengths = || triples.clone().map(Vec3::length).filter(|&length| length > 0.0);
    10 * lengths().filter(|length| (length - 1.0).abs() < 0.02).count() > 9 * lengths().count()
}

/// The value of white, if these can be colours.
fn full_scale(mut triples: impl Iterator<Item = Vec3> + Clone) -> Option<f32> {
    let most = triples.clone().map(Vec3::max_element).fold(0.0, f32::max);
    let are_whole = triples.clone().all(|own| own == own.round());
    match most {
        _ if most == 0.0 || triples.any(|own| own.min_element() < 0.0) => None,
        ..=1.0 => Some(1.0),
        DIMMEST_BYTE..=255.0 if are_whole => Some(255.0),
        256.0..=65535.0 if are_whole => Some(65535.0),
        _ => None,
    }
}
