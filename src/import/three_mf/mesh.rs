//! An object's triangles as parts: one for each run that can share a material.

use std::ops::Range;

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

use super::layers::Stack;
use super::materials::{Look, Materials, Surface};
use super::model::{Mesh, Model, Object, Properties};
use super::painting::Painted;
use super::slicer::Project;
use crate::error::Result;
use crate::import::{At, Imported};
use crate::scene::Part;

pub(super) struct MeshReader<'b, 'a> {
    pub model: &'a Model,
    pub object: &'a Object,
    pub project: &'a Project,
    /// The filament that the object is printed in.
    pub filament: u32,
    pub materials: &'b mut Materials<'a>,
    pub imported: &'b mut Imported,
}

impl MeshReader<'_, '_> {
    pub fn parts(&mut self, mesh: &Mesh, range: Range<usize>) -> Result<Vec<Part>> {
        let mut stack = Stack::default();
        let usual = self.look(self.object.properties, &mut stack)?;
        let is_painted = self.project.has_several_filaments()
            && mesh.painting.range(range.clone()).next().is_some();
        let painted = is_painted.then(|| Painted::new(mesh, range.clone())).transpose()?;
        let position = |vertex: u32| match &painted {
            Some(painted) => painted.position(vertex),
            None => mesh.positions[vertex as usize],
        };
        let mut parts = Vec::new();
        let mut run = Run::default();
        let mut latest = (None, usual.clone());
        let mut add = |number: usize, triangle: [u32; 3], paint: u32| {
            let properties = mesh.properties.get(number).copied().flatten();
            if properties != latest.0 {
                let look = self.look(properties.or(self.object.properties), &mut stack);
                latest = (properties, look.at(format_args!("triangle {number}"))?);
            }
            // Paint is in vertex colours, since it changes too often for a part to each run.
            let paint = self.project.colour(paint).map(|colour| Look {
                colours: Some([colour; 3]),
                surface: self.filament_look().surface,
                uvs: None,
            });
            let look = paint.as_ref().unwrap_or(&latest.1);
            if !run.accepts(look) {
                parts.extend(self.finish(std::mem::take(&mut run))?);
                run.surface = look.surface.clone();
            }
            run.add(triangle, look, position);
            Ok(())
        };
        match &painted {
            Some(painted) => painted.each_triangle(&mut add)?,
            None => range.into_iter().try_for_each(|i| add(i, mesh.triangles[i], 0))?,
        }
        parts.extend(self.finish(run)?);
        if let Some(lattice) = &mesh.lattice {
            let colour = usual.colours.map(|colours| colours[0]);
            let material = self.materials.get(self.model, &usual.surface, colour, self.imported)?;
            parts.push(lattice.part(&mesh.positions, material, self.imported));
        }
        Ok(parts)
    }

    fn look(&mut self, properties: Option<Properties>, stack: &mut Stack) -> Result<Look> {
        let Some(properties) = properties else { return Ok(self.filament_look()) };
        stack.read(&self.model.groups, properties)?;
        Ok(Look::of(stack, self.imported))
    }

    fn filament_look(&self) -> Look {
        let mut look = Look::default();
        if let Some(colour) = self.project.colour(self.filament) {
            (look.surface.filament, look.colours) = (Some(self.filament), Some([colour; 3]));
        }
        look
    }

    fn finish(&mut self, run: Run) -> Result<Option<Part>> {
        let Run { surface, positions, triangles, mut colours, uvs, .. } = run;
        if triangles.is_empty() {
            return Ok(None);
        }
        // One colour goes in the material, where a scene file can replace it.
        let mut colour = colours.first().copied();
        match colours.iter().all(|&each| Some(each) == colour) {
            true => colours = Vec::new(),
            false => colour = Some(Vec4::ONE),
        }
        let material = self.materials.get(self.model, &surface, colour, self.imported)?;
        let uvs = [uvs, Vec::new()];
        Ok(Some(Part { colours, uvs, ..Part::new(positions, triangles, material) }))
    }
}

#[derive(Default)]
struct Run {
    surface: Surface,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    colours: Vec<Vec4>,
    uvs: Vec<Vec2>,
    /// By the mesh's vertex, and the bits of the colour or the coordinates.
    numbers: HashMap<(u32, [u32; 3]), u32>,
}

impl Run {
    fn accepts(&self, look: &Look) -> bool {
        let has_colours = !self.colours.is_empty();
        look.surface == self.surface && look.colours.is_some() == has_colours
    }

    fn add(&mut self, triangle: [u32; 3], look: &Look, position: impl Fn(u32) -> Vec3) {
        let triangle = [0, 1, 2].map(|corner| {
            let vertex = triangle[corner];
            let colour = look.colours.map(|colours| colours[corner]);
            let uv = look.uvs.map(|uvs| Vec2::new(uvs[corner].x, 1.0 - uvs[corner].y));
            let value = colour.map(Vec4::truncate).or(uv.map(|uv| uv.extend(0.0)));
            let key = (vertex, value.unwrap_or_default().to_array().map(f32::to_bits));
            *self.numbers.entry(key).or_insert_with(|| {
                self.positions.push(position(vertex));
                self.colours.extend(colour);
                self.uvs.extend(uv);
                self.positions.len() as u32 - 1
            })
        });
        self.triangles.push(triangle);
    }
}
