//! Analytic shapes as triangles, so that they can be cut. Their texture coordinates and tangents are
//! those of `wgsl/scene/shapes.wgsl`.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use crate::scene::{MaterialId, Part, Shape};

/// Its outline then strays by 0.03% of the radius.
const SPHERE_GRID: UVec2 = UVec2::new(128, 64);

/// None for an infinite shape.
pub(crate) fn tessellated(shape: Shape, material: MaterialId) -> Option<Part> {
    let mut part = Part::new(Vec::new(), Vec::new(), material);
    match shape {
        Shape::Plane => return None,
        Shape::Sphere { radius } => add_grid(&mut part, SPHERE_GRID, |uv| {
            // The seam and the poles must close exactly.
            let (sine, cosine) = ((uv.x.fract() - 0.5) * TAU).sin_cos();
            let width = (uv.y.fract() * PI).sin();
            let normal = Vec3::new(sine * width, (uv.y * PI).cos(), cosine * width);
            [normal * radius, normal, Vec3::new(cosine, 0.0, -sine)]
        }),
        Shape::Box { size } => {
            for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let tangent = if normal.y == 0.0 { Vec3::Y.cross(normal) } else { Vec3::X };
                add_grid(&mut part, UVec2::ONE, |uv| {
                    let along = tangent * (uv.x - 0.5) + tangent.cross(normal) * (uv.y - 0.5);
                    [(normal / 2.0 + along) * size, normal, tangent]
                });
            }
        }
    }
    Some(part)
}

/// `vertex` gives the position, normal and tangent at these texture coordinates.
fn add_grid(part: &mut Part, cells: UVec2, vertex: impl Fn(Vec2) -> [Vec3; 3]) {
    let (first, stride) = (part.positions.len() as u32, cells.x + 1);
    for index in 0..stride * (cells.y + 1) {
        let cell = UVec2::new(index % stride, index / stride);
        let uv = cell.as_vec2() / cells.as_vec2();
        let [position, normal, tangent] = vertex(uv);
        part.positions.push(position);
        part.normals.push(normal);
        part.tangents.push(tangent.extend(1.0));
        part.uvs.iter_mut().for_each(|uvs| uvs.push(uv));
        if cell.cmplt(cells).all() {
            let [above, below] = [first + index, first + index + stride];
            part.triangles.extend([[above, below, below + 1], [above, below + 1, above + 1]]);
        }
    }
}
