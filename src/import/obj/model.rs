//! An OBJ file's vertices and faces, as it gives them.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::exporter;
use super::statements::{self, numbers, words};
use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{Imported, invalid, limits, polygons};

pub(super) const ABSENT: u32 = u32::MAX;
const INDEXED: [&str; 3] = ["vertex", "texture coordinate", "normal"];
/// Begins the comments in which ZBrush writes vertex colours.
const POLYPAINT: &str = "#MRGB ";

/// Indices of a position, a texture coordinate and a normal. The last two may be `ABSENT`.
pub(super) type Corner = [u32; 3];

pub(super) struct Face {
    /// Where its corners end.
    pub end: u32,
    /// 0 is flat.
    pub smoothing_group: u32,
    /// Whether it is a `p` statement, each of whose corners is a point.
    pub is_points: bool,
}

#[derive(Default)]
pub(super) struct Model {
    pub positions: Vec<DVec3>,
    /// Empty, or one for each position.
    pub colours: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    /// Each run of faces with one material: its first face and the material's name.
    runs: Vec<(usize, String)>,
    pub libraries: Vec<String>,
    /// From [`exporter::header`].
    pub header: String,
    smoothing_group: u32,
    point_count: u64,
    /// The highest position, UV and normal index, each with its line. They are checked at the end,
    /// since a face may come before its vertices.
    highest: [Option<(u32, usize)>; 3],
}

impl Model {
    pub fn read(text: &str, imported: &mut Imported) -> Result<Self> {
        let (runs, header) = (vec![(0, String::new())], exporter::header(text));
        let mut model = Self { runs, header, ..Self::default() };
        let mut short_face_is_last = None;
        statements::each(text, |line, keyword, rest| {
            short_face_is_last = None;
            if keyword == "p" {
                return model.add_face(rest, line, true).map(drop);
            }
            if keyword != "f" {
                return model.read_statement(keyword, rest, imported);
            }
            if model.add_face(rest, line, false)? < 3 {
                short_face_is_last = Some(line);
                imported.warn("faces with fewer than three corners are not rendered".into());
            }
            Ok(())
        })?;
        if let Some(line) = short_face_is_last {
            return Err(invalid(format!("line {line}: the file is cut off inside a face")));
        }
        model.check_indices(imported)?;
        if model.colours.is_empty() && text.contains(POLYPAINT) {
            model.colours = polypaint(text).take(model.positions.len()).collect();
        }
        if !model.colours.is_empty() {
            polygons::linearise(&mut model.colours);
            model.colours.resize(model.positions.len(), Vec4::ONE);
        }
        Ok(model)
    }

    fn read_statement(&mut self, keyword: &str, rest: &str, imported: &mut Imported) -> Result<()> {
        match keyword {
            "v" => {
                let ([x, y, z, red, green, blue], count) = numbers(rest, 3)?;
                if count == 6 {
                    self.colours.resize(self.positions.len(), Vec4::ONE);
                    self.colours.push(DVec3::new(red, green, blue).as_vec3().extend(1.0));
                }
                self.positions.push(polygons::position([x, y, z])?);
                limits::VERTICES.check(self.positions.len())?;
            }
            "vt" => {
                let ([u, v], _) = numbers(rest, 1)?;
                self.uvs.push(Vec2::new(u as f32, 1.0 - v as f32));
            }
            "vn" => self.normals.push(DVec3::from(numbers(rest, 3)?.0).as_vec3()),
            "s" => {
                let group = words(rest).next().unwrap_or("off");
                let is_on = group.eq_ignore_ascii_case("on");
                self.smoothing_group = group.parse().unwrap_or(is_on.into());
            }
            "usemtl" => {
                let name = statements::name(rest);
                if self.runs.last().is_none_or(|(_, current)| *current != name) {
                    self.runs.push((self.faces.len(), name));
                }
            }
            "mtllib" => self.libraries.push(rest.into()),
            "o" | "g" | "mg" | "vp" => {}
            "l" => imported.warn("lines are not rendered".into()),
            "cstype" | "deg" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole" | "end" => {
                imported.warn("free-form curves and surfaces are not rendered".into())
            }
            _ => imported.warn(format!("the statement {} was ignored", quoted(keyword))),
        }
        Ok(())
    }

    /// Returns the number of corners.
    fn add_face(&mut self, rest: &str, line: usize, is_points: bool) -> Result<usize> {
        let (start, known) = (self.corners.len(), self.counts());
        for word in words(rest) {
            let mut corner = [ABSENT; 3];
            for (kind, digits) in word.split('/').take(3).enumerate() {
                // Some exporters write 0 for what a corner lacks.
                if kind > 0 && matches!(digits, "" | "0") {
                    continue;
                }
                let given: i32 = digits
                    .parse()
                    .map_err(|_| invalid(format!("{} is not an index", quoted(word))))?;
                let index = i64::from(given) + if given < 0 { known[kind] as i64 } else { -1 };
                require!(index >= 0, "there is no {} {given}", INDEXED[kind]);
                corner[kind] = index as u32;
                if self.highest[kind].is_none_or(|(highest, _)| corner[kind] > highest) {
                    self.highest[kind] = Some((corner[kind], line));
                }
            }
            self.corners.push(corner);
        }
        limits::TRIANGLES.check(self.corners.len() / 3)?;
        if is_points {
            limits::POINTS.spend(&mut self.point_count, self.corners.len() - start)?;
        }
        let (end, smoothing_group) = (self.corners.len() as u32, self.smoothing_group);
        self.faces.push(Face { end, smoothing_group, is_points });
        Ok(self.corners.len() - start)
    }

    fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    fn check_indices(&mut self, imported: &mut Imported) -> Result<()> {
        for (kind, count) in self.counts().into_iter().enumerate() {
            let past_the_end = self.highest[kind].filter(|&(index, _)| index as usize >= count);
            let Some((index, line)) = past_the_end else { continue };
            let what = INDEXED[kind];
            require!(
                kind > 0 && count == 0,
                "line {line}: there is no {what} {}: the file has {count}",
                index + 1
            );
            imported.warn(format!("faces name a {what}, but the file has none"));
            self.corners.iter_mut().for_each(|corner| corner[kind] = ABSENT);
        }
        Ok(())
    }

    /// Each run of faces under one `usemtl`, and the material's name.
    pub fn named_runs(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let ends = self.runs.iter().skip(1).map(|run| run.0).chain([self.faces.len()]);
        let runs = self.runs.iter().zip(ends).map(|((start, name), end)| (*start..end, &**name));
        runs.filter(|(faces, _)| !faces.is_empty())
    }

    /// Cuts a run wherever faces give way to points, or points to faces.
    pub fn of_one_kind(&self, run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let pieces =
            self.faces[run.clone()].chunk_by(|one, other| one.is_points == other.is_points);
        pieces.scan(run.start, |start, piece| {
            let first = std::mem::replace(start, *start + piece.len());
            Some(first..*start)
        })
    }

    /// Where a face's corners are.
    pub fn span(&self, face: usize) -> Range<usize> {
        let start = face.checked_sub(1).map_or(0, |before| self.faces[before].end);
        start as usize..self.faces[face].end as usize
    }
}

/// Each vertex has four bytes in hexadecimal: a mask, red, green and blue.
fn polypaint(text: &str) -> impl Iterator<Item = Vec4> {
    let blocks = text::lines(text).filter_map(|(_, line)| line.strip_prefix(POLYPAINT));
    blocks.flat_map(|block| block.trim().as_bytes().as_chunks::<8>().0).map(|digits| {
        let word = str::from_utf8(digits).ok().and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let [_, red, green, blue] = word.unwrap_or(u32::MAX).to_be_bytes().map(f32::from);
        (Vec3::new(red, green, blue) / 255.0).extend(1.0)
    })
}
