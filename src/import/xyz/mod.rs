//! XYZ and PTS: text with a point on each line. No standard says what the columns are.

mod columns;
mod rows;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use columns::{Columns, Shading};
use rows::Dialect;

use super::points::{self, Points};
use super::{At, Imported, Options, invalid, limits, polygons, text};
use crate::error::{Result, require};

/// Lines are read in parallel, in blocks of about this many bytes.
const BLOCK_BYTES: usize = 1 << 20;

pub(super) fn import(bytes: &[u8], options: &Options) -> Result<Imported> {
    let (text, mut imported) = (text::decode(bytes), Imported::default());
    let dialect = Dialect::of(&text)?;
    let named = dialect.headers.iter().rev().find_map(|names| Columns::named(names, dialect.width));
    let columns = named.unwrap_or_else(|| Columns::unnamed(dialect.leading_numbers));
    let Table { mut positions, values, counted } = Table::read(&text, &dialect, &columns)?;
    if let Some(counted) = counted.filter(|&counted| counted != positions.len() as u64) {
        let found = positions.len();
        require!(
            counted < found as u64,
            "it counts {counted} points, but is cut off after {found}"
        );
        imported.warn(format!("it counts {counted} points, but has {found}"));
    }
    require!(
        columns.shading.is_some() || values.is_empty() || !are_numbered(&positions),
        "line {}: the first column counts up, so it may be each point's number or its x; name the \
         columns in a first line, such as 'id x y z'",
        dialect.first_line
    );
    if columns.is_in_degrees {
        points::project_degrees(&mut positions, &mut imported);
    }

    let rows = || values.par_chunks(columns.values.len().max(1));
    let guess = || Shading::guess(&values, columns.values.len(), counted.is_some(), &mut imported);
    let colours = match columns.shading.unwrap_or_else(guess) {
        Shading::Colour(red) => points::colours(rows().map(|row| Vec3::from_slice(&row[red..]))),
        Shading::Intensity(at) => points::greys(&rows().map(|row| row[at]).collect::<Vec<_>>()),
        Shading::Plain => Vec::new(),
    };
    let (positions, origin) = points::recentre(positions);
    let cloud = Points { positions, colours, ..Points::default() };
    cloud.place(origin, polygons::turn(options), &mut imported)?;
    Ok(imported)
}

/// Surveyors put each point's number first.
fn are_numbered(positions: &[DVec3]) -> bool {
    positions.len() > 4
        && positions[0].x.fract() == 0.0
        && positions.windows(2).all(|pair| pair[1].x == pair[0].x + 1.0)
}

#[derive(Default)]
struct Table {
    positions: Vec<DVec3>,
    /// For each point, those of [`Columns::values`].
    values: Vec<f32>,
    /// The sum of the lines that count the points after them, as a PTS file has for each scan.
    counted: Option<u64>,
}

impl Table {
    fn read(text: &str, dialect: &Dialect, columns: &Columns) -> Result<Self> {
        let ending = text::line_ending(text);
        let (mut blocks, mut rest, mut first_line) = (Vec::new(), text, 1);
        while !rest.is_empty() {
            let from = rest.floor_char_boundary(BLOCK_BYTES);
            let end = rest[from..].find(ending).map_or(rest.len(), |at| from + at + 1);
            blocks.push((first_line, &rest[..end]));
            first_line += rest[..end].bytes().filter(|&byte| byte == ending as u8).count();
            rest = &rest[end..];
        }
        limits::POINTS.check(first_line.saturating_sub(dialect.first_line))?;

        let read = |(first_line, block): (usize, &str)| {
            let (mut table, mut fields) = (Self::default(), Vec::new());
            let lines = (first_line..).zip(block.split(ending));
            for (number, line) in lines.filter(|&(number, _)| number >= dialect.first_line) {
                dialect.separator.split(line, &mut fields);
                table.add(&fields, dialect, columns).at(format_args!("line {number}"))?;
            }
            Ok(table)
        };
        let tables: Vec<Result<Self>> = blocks.into_par_iter().map(read).collect();
        let mut whole = Self { counted: dialect.count, ..Self::default() };
        for table in tables {
            let Self { positions, values, counted } = table?;
            whole.positions.extend(positions);
            whole.values.extend(values);
            counted.into_iter().for_each(|count| whole.count(count));
        }
        Ok(whole)
    }

    fn count(&mut self, more: u64) {
        self.counted = Some(self.counted.unwrap_or_default().saturating_add(more));
    }

    fn add(&mut self, fields: &[&str], dialect: &Dialect, columns: &Columns) -> Result<()> {
        if fields.is_empty() {
            return Ok(());
        }
        if let Some(count) = rows::count_in(fields).filter(|_| dialect.count.is_some()) {
            self.count(count);
            return Ok(());
        }
        let uneven = || {
            let (count, Dialect { first_line, width, .. }) = (fields.len(), dialect);
            invalid(format!("line {first_line} has {width} values, but this one has {count}"))
        };
        // A label may have any number of words.
        if fields.len() != dialect.width && dialect.leading_numbers == dialect.width {
            return Err(uneven());
        }
        let number = |column: usize| dialect.number(fields.get(column).ok_or_else(uneven)?);
        let [x, y, z] = columns.position;
        self.positions.push(DVec3::new(number(x)?, number(y)?, number(z)?));
        for &column in &columns.values {
            self.values.push(number(column)? as f32);
        }
        Ok(())
    }
}
