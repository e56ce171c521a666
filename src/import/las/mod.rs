//! LAS, the format of lidar surveys, and LAZ, its compressed form.

mod sizes;
mod units;

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{DVec3, U16Vec3};
use las::{Header, LazParallelism, PointData, PointDataBuilder, Reader, ReaderOptions};
use rayon::prelude::*;

use super::points::{self, Points};
use super::{At, Imported, Options, invalid, polygons};
use crate::error::Result;

/// Records are decoded this many bytes at a time, so a false count takes no memory.
const BATCH_BYTES: usize = 1 << 22;

pub(super) fn import(bytes: &[u8], _: &Options) -> Result<Imported> {
    sizes::check_header(bytes)?;
    let header = Header::new(Cursor::new(bytes)).at("its header")?;
    let (mut columns, mut imported) = (Columns::default(), Imported::default());
    if header.point_format().is_compressed && header.number_of_points() > 0 {
        sizes::check_chunks(bytes, &header)?;
        // The decoder trusts more of its data than can be checked beforehand.
        catch_unwind(AssertUnwindSafe(|| columns.decompress(bytes, &header)))
            .unwrap_or_else(|_| Err(invalid("its compressed points are damaged")))?;
    } else {
        columns.read(bytes, &header)?;
    }

    let Columns { mut positions, colours, intensities, withheld } = columns;
    units::convert(&mut positions, &header, &mut imported);
    let (positions, origin) = points::recentre(positions);
    // Many programs write a format that has colours, and leave them black.
    let colours = match colours.iter().any(|&colour| colour != U16Vec3::ZERO) {
        true => points::colours(colours.par_iter().map(|colour| colour.as_vec3())),
        false => points::greys(&intensities),
    };
    let mut radii = Vec::new();
    if !withheld.is_empty() {
        imported.warn("the points that are marked as withheld are left out".into());
        radii = vec![points::closing_radius(&positions); positions.len()];
        withheld.into_iter().for_each(|index| radii[index] = 0.0);
    }
    Points { positions, colours, radii }.place(origin, polygons::Z_UP_TO_Y_UP, &mut imported)?;
    Ok(imported)
}

#[derive(Default)]
struct Columns {
    positions: Vec<DVec3>,
    colours: Vec<U16Vec3>,
    intensities: Vec<f32>,
    /// The numbers of the points that count as deleted.
    withheld: Vec<usize>,
}

impl Columns {
    fn read(&mut self, bytes: &[u8], header: &Header) -> Result<()> {
        let length = usize::from(header.point_format().len());
        let records = sizes::point_data(bytes)?;
        let records = &records[..header.number_of_points() as usize * length];
        for batch in records.chunks(BATCH_BYTES / length * length) {
            let builder = PointDataBuilder::new().for_header(header);
            self.add(&builder.build_from_bytes(batch.into()).map_err(invalid)?);
        }
        Ok(())
    }

    fn decompress(&mut self, bytes: &[u8], header: &Header) -> Result<()> {
        // The parallel decoder allocates whatever a damaged table of chunks asks for.
        let options = ReaderOptions::default().with_laz_parallelism(LazParallelism::No);
        let mut reader =
            Reader::with_options(Cursor::new(bytes.to_vec()), options).at("its compression")?;
        let batch = (BATCH_BYTES / usize::from(header.point_format().len())) as u64;
        for first in (0..header.number_of_points()).step_by(batch as usize) {
            let place = format!("the file is cut off or damaged after point {first}");
            self.add(&reader.read_points(batch).at(place)?);
        }
        Ok(())
    }

    fn add(&mut self, batch: &PointData) {
        let flag = if batch.format().is_extended { 1 << 2 } else { 1 << 7 };
        let records = (self.positions.len()..).zip(batch.raw_bytes().chunks(batch.record_len()));
        self.withheld.extend(records.filter(|(_, record)| record[15] & flag != 0).map(|own| own.0));
        let coordinates = batch.x().zip(batch.y()).zip(batch.z());
        self.positions.extend(coordinates.map(|((x, y), z)| DVec3::new(x, y, z)));
        self.colours.extend(batch.rgb().into_iter().flatten().map(U16Vec3::from));
        self.intensities.extend(batch.intensity().map(f32::from));
    }
}
