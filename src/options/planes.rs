//! Section planes as text: `X,Y,Z,D`, `X,Y,Z,mid`, an axis such as `-y`, or `z=0.02`, with commas
//! between them.

use glam::DVec3;

use super::parse::{Parsed, number};
use super::value::{Kind, Value};
use crate::scene::{Section, SectionPlane};

const AXES: [&str; 3] = ["x", "y", "z"];
const FORMS: &str =
    "a plane is X,Y,Z,D, an axis such as x or -y, or an axis and a place as in z=0.02";

pub(super) fn parse(text: &str) -> Parsed<Vec<SectionPlane>> {
    let text = text.replace(['(', ')', '[', ']'], "").to_lowercase();
    let items: Vec<_> = text.split([',', ';']).map(str::trim).collect();
    let (mut rest, mut planes) = (&items[..], Vec::new());
    while let [first, ..] = rest {
        let (plane, length) = match on_axis(first) {
            Some(plane) => (plane?, 1),
            None => (from_numbers(rest)?, 4),
        };
        planes.push(plane);
        rest = &rest[length..];
    }
    let section = Section::new(planes);
    section.validate().map(|()| section.planes).map_err(|error| error.to_string())
}

/// None if the item names no axis.
fn on_axis(item: &str) -> Option<Parsed<SectionPlane>> {
    let (name, place) = item.split_once('=').map_or((item, None), |(name, at)| (name, Some(at)));
    let sign = if name.starts_with('-') { -1.0 } else { 1.0 };
    let name = name.strip_prefix(['-', '+']).unwrap_or(name).trim();
    let normal = DVec3::AXES[AXES.iter().position(|axis| *axis == name)?] * sign + 0.0;
    let place = place.map(number).transpose();
    Some(place.map(|place| SectionPlane { normal, distance: place.map(|at| at * sign) }))
}

fn from_numbers(items: &[&str]) -> Parsed<SectionPlane> {
    let count = if items.get(3) == Some(&"mid") { 3 } else { 4 };
    let numbers = items.iter().take(count).map(|item| number(item)).collect::<Parsed<Vec<_>>>();
    match numbers.map_err(|cause| format!("{cause}; {FORMS}"))?[..] {
        [x, y, z] if count == 3 => Ok(SectionPlane::through_middle(DVec3::new(x, y, z))),
        [x, y, z, distance] => Ok(SectionPlane::new(DVec3::new(x, y, z), distance)),
        ref few => Err(format!("expected 4 values, found {}; {FORMS}", few.len())),
    }
}

impl Value for Vec<SectionPlane> {
    const KIND: Kind = Kind::Text;

    fn text(&self) -> String {
        let text = |&SectionPlane { normal, distance }: &SectionPlane| {
            let axis = DVec3::AXES.iter().position(|axis| *axis == normal.abs());
            let sign = if normal.element_sum() < 0.0 { "-" } else { "" };
            let DVec3 { x, y, z } = normal;
            match (axis.map(|axis| AXES[axis]), distance) {
                (Some(axis), None) => format!("{sign}{axis}"),
                (Some(axis), Some(d)) => format!("{sign}{axis}={}", d * normal.element_sum() + 0.0),
                (None, Some(distance)) => format!("{x},{y},{z},{distance}"),
                (None, None) => format!("{x},{y},{z},mid"),
            }
        };
        self.iter().map(text).collect::<Vec<_>>().join(",")
    }
}
