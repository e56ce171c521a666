//! A file with vertices and no faces.

use glam::DVec3;

use super::body::Body;
use super::columns::{colour_columns, columns};
use super::header::{Element, Header};
use crate::error::{Result, require};
use crate::import::points::{self, Points};
use crate::import::{Imported, Options, invalid, limits, polygons};

pub(super) fn is_cloud(header: &Header) -> bool {
    let has = |name: &str| header.elements.iter().any(|own| own.name == name && own.count > 0);
    has("vertex") && !has("face") && !has("tristrips")
}

pub(super) fn import(header: &Header, mut body: Body, options: &Options) -> Result<Imported> {
    let (mut imported, mut cloud) = (Imported::default(), None);
    for element in header.elements.iter().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "vertex" if cloud.is_none() => cloud = Some(read(&mut body, element, &mut imported)?),
            "edge" => imported.warn("lines are not rendered".into()),
            _ => {}
        }
        // Nothing after the vertices is needed.
        if cloud.is_none() {
            body.each(element, |_| Ok(()))?;
        }
    }
    let (cloud, origin) = cloud.unwrap_or_default();
    cloud.place(origin, polygons::turn(options), &mut imported)?;
    Ok(imported)
}

/// With the origin of the positions.
fn read(body: &mut Body, element: &Element, imported: &mut Imported) -> Result<(Points, DVec3)> {
    let colour = colour_columns(element);
    if element.find(&["f_dc_0", "packed_position"]).is_some() {
        require!(
            colour.is_some(),
            "it holds Gaussian splats, which rayfront does not render; the free 3dgsconverter \
             makes a coloured point cloud of them, in its CloudCompare format"
        );
        imported.warn("its Gaussian splats are shown as opaque spheres of one size".into());
    }
    limits::POINTS.check(body.count_of(element)?)?;
    let position = columns(element, [&["x"], &["y"], &["z"]])
        .ok_or_else(|| invalid("its vertices lack x, y or z"))?;
    let radius = element.find(&["radius"]);
    let intensity = element.find(&["intensity", "scalar_intensity"]).filter(|_| colour.is_none());
    let (mut cloud, mut positions, mut intensities) = (Points::default(), Vec::new(), Vec::new());
    body.each(element, |record| {
        positions.push(DVec3::from(position(record)));
        cloud.colours.extend(colour.as_ref().map(|read| read(record)));
        cloud.radii.extend(radius.map(|property| record.value(property) as f32));
        intensities.extend(intensity.map(|property| record.value(property) as f32));
        Ok(())
    })?;
    match colour {
        Some(_) => polygons::linearise(&mut cloud.colours),
        None => cloud.colours = points::greys(&intensities),
    }
    let is_length = |radius: &f32| (0.0..=f32::MAX).contains(radius);
    if radius.is_some()
        && !(cloud.radii.iter().all(is_length) && cloud.radii.iter().any(|&r| r > 0.0))
    {
        imported.warn("its radii are not lengths, so the automatic radius is used".into());
        cloud.radii.clear();
    }
    let (positions, origin) = points::recentre(positions);
    Ok((Points { positions, ..cloud }, origin))
}
