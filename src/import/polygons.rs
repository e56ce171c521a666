//! What the mesh formats share: cutting polygons into triangles, and placing the result.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3, Vec4};

use super::{Imported, Options, Up, limits};
use crate::error::{Result, require};
use crate::math::{Bounds, Space, srgb_to_linear};
use crate::scene::{Geometry, Instance, Material, Mesh, Part};

pub(super) const Z_UP_TO_Y_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

/// Calls `emit` with corner numbers, in the polygon's own winding. A convex one becomes a fan.
pub(super) fn triangulate(
    count: usize,
    corner: impl Fn(usize) -> Vec3,
    mut emit: impl FnMut([usize; 3]),
) -> Result<()> {
    let at = |index: usize| corner(index % count).as_dvec3() - corner(0).as_dvec3();
    if count > 3 {
        let normal: DVec3 = (1..count - 1).map(|i| at(i).cross(at(i + 1))).sum();
        let turns_back = |i| (at(i + 1) - at(i)).cross(at(i + 2) - at(i + 1)).dot(normal) < 0.0;
        let folds = |i| at(i).cross(at(i + 1)).dot(normal) < 0.0;
        // A fan covers a polygon exactly when none of its triangles is flipped.
        if (1..count - 1).any(folds) || (count > 4 && (0..count).any(turns_back)) {
            limits::CONCAVE_CORNERS.check(count)?;
            let (across, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
            let flat = |index| DVec2::new(at(index).dot(across), at(index).dot(up));
            let mut ears = Vec::<u32>::new();
            earcut::Earcut::new().earcut((0..count).map(|i| flat(i).to_array()), &[], &mut ears);
            for ear in ears.as_chunks::<3>().0 {
                let [a, b, c] = ear.map(|index| index as usize);
                let agrees = (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) >= 0.0;
                emit(if agrees { [a, b, c] } else { [a, c, b] });
            }
            return Ok(());
        }
    }
    (2..count).for_each(|last| emit([0, last - 1, last]));
    Ok(())
}

pub(super) fn position(coordinates: [f64; 3]) -> Result<DVec3> {
    let position = DVec3::from(coordinates);
    require!(position.as_vec3().is_finite(), "the position {coordinates:?} is not finite");
    Ok(position)
}

/// Positions relative to an origin among them, so that large coordinates stay precise in f32.
pub(super) fn recentre(positions: Vec<DVec3>) -> (Vec<Vec3>, DVec3) {
    let origin = Space::fitting(Bounds::around(positions.iter().copied())).origin;
    (positions.iter().map(|&position| (position - origin).as_vec3()).collect(), origin)
}

/// Scanners and editors write sRGB, from 0 to 1 or to 255.
pub(super) fn linearise(colours: &mut [Vec4]) {
    let are_bytes = colours.iter().any(|colour| colour.truncate().max_element() > 1.5);
    let scale = if are_bytes { 1.0 / 255.0 } else { 1.0 };
    for colour in colours {
        *colour = (colour.truncate() * scale).saturate().map(srgb_to_linear).extend(1.0);
    }
}

/// For a surface that has no material of its own.
pub(super) fn plain_material(is_coloured: bool) -> Material {
    let base_colour = Vec3::splat(if is_coloured { 1.0 } else { 0.6 });
    Material { name: "default".into(), base_colour, ..Material::default() }
}

/// Adds a file's one mesh, whose positions are relative to `origin`.
pub(super) fn place(
    parts: Vec<Part>,
    origin: DVec3,
    options: &Options,
    imported: &mut Imported,
) -> Result<()> {
    place_turned(parts, origin, turn(options), imported)
}

/// What `--up` asks for.
pub(super) fn turn(options: &Options) -> DMat3 {
    if options.up == Up::Z { Z_UP_TO_Y_UP } else { DMat3::IDENTITY }
}

/// As [`place`], for a format that says which way is up.
pub(super) fn place_turned(
    parts: Vec<Part>,
    origin: DVec3,
    turn: DMat3,
    imported: &mut Imported,
) -> Result<()> {
    let mesh = imported.scene.add_mesh(Mesh::new(parts)?)?;
    let transform = DAffine3::from_mat3_translation(turn, turn * origin);
    imported.scene.add_instance(Instance::new(Geometry::Mesh(mesh), transform)).map(drop)
}

/// Why a mesh without triangles cannot be rendered.
pub(super) fn no_faces(vertices: usize) -> crate::Error {
    super::invalid(match vertices {
        0 => "it has no vertices and no faces".into(),
        _ => format!("it has {vertices} vertices, but no face with three corners"),
    })
}
