//! The units of a file's coordinate system, which it gives as GeoTIFF keys or as well-known text.

use glam::DVec3;
use las::Header;

use crate::import::{Imported, points};

const GEOTIFF_KEYS: u16 = 34735;
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_UNIT: u16 = 4099;

/// Each length is a unit's, in metres.
#[derive(Default)]
struct Units {
    is_in_degrees: bool,
    across: Option<f64>,
    up: Option<f64>,
}

/// To metres. Heights have the unit of the map, unless they have their own.
pub(super) fn convert(positions: &mut [DVec3], header: &Header, imported: &mut Imported) {
    let text = header.get_wkt_crs_bytes().map(String::from_utf8_lossy);
    let from_text = text.and_then(|text| Units::of_text(&text.to_uppercase()));
    let Units { is_in_degrees, across, up } = from_text.unwrap_or_else(|| Units::of_keys(header));
    let across = across.filter(|_| !is_in_degrees).unwrap_or(1.0);
    let scale = DVec3::new(across, across, up.unwrap_or(across));
    positions.iter_mut().for_each(|position| *position *= scale);
    if is_in_degrees {
        points::project_degrees(positions, imported);
    }
}

impl Units {
    fn of_keys(header: &Header) -> Self {
        let directory = header.all_vlrs().find(|vlr| vlr.record_id == GEOTIFF_KEYS);
        let entries = directory.map_or(&[][..], |vlr| vlr.data.as_chunks::<8>().0);
        let value = |key: u16| {
            let entry = entries.iter().find(|entry| entry[..2] == key.to_le_bytes())?;
            Some(u16::from_le_bytes([entry[6], entry[7]]))
        };
        // EPSG's codes for the metre, the foot and the US survey foot.
        let length = |key| match value(key)? {
            9001 => Some(1.0),
            9002 => Some(0.3048),
            9003 => Some(1200.0 / 3937.0),
            _ => None,
        };
        let is_in_degrees = value(MODEL_TYPE) == Some(GEOGRAPHIC);
        Self { is_in_degrees, across: length(LINEAR_UNIT), up: length(VERTICAL_UNIT) }
    }

    /// A system's own unit comes last, after those of the systems that it is based on.
    fn of_text(text: &str) -> Option<Self> {
        let find = |names: &[&str]| names.iter().filter_map(|name| text.find(name)).min();
        let vertical = find(&["VERT_CS[", "VERTCS[", "VERTCRS["]);
        let (map, heights) = text.split_at(vertical.unwrap_or(text.len()));
        let last_unit = |text: &str| {
            let length = text.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?;
            length.trim().parse().ok().filter(|length: &f64| length.is_normal() && *length > 0.0)
        };
        let is_flat = find(&["PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS["]).is_some();
        let is_in_degrees = !is_flat && find(&["GEOGCS[", "GEOGCRS["]).is_some();
        let units = Self { is_in_degrees, across: last_unit(map), up: last_unit(heights) };
        (is_flat || is_in_degrees).then_some(units)
    }
}
