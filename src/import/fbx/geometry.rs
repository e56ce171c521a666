//! A node's surface as polygons: a mesh, or a tessellated NURBS surface.

use glam::{DVec3, Vec2, Vec3, Vec4};
use ufbx::{ElementType, Mesh, MeshRoot, SubdivisionDisplayMode};

use super::{convert, document};
use crate::error::Result;
use crate::import::polygon_mesh::{Attribute, PolygonMesh, Rate};
use crate::import::{Imported, limits, polygons};

/// Quads along each side of a NURBS surface's span.
const SPAN_STEPS: usize = 8;

/// The mesh or NURBS surface of a node. Any other geometry gets a warning.
pub(super) fn surface_of<'a>(
    node: &'a ufbx::Node,
    imported: &mut Imported,
) -> Option<&'a ufbx::Element> {
    let element = node.mesh.as_ref().map(|mesh| &mesh.element).or(node.attrib.as_deref())?;
    let what = match element.type_ {
        ElementType::Mesh | ElementType::NurbsSurface => return Some(element),
        ElementType::LineCurve | ElementType::NurbsCurve => "curves",
        ElementType::NurbsTrimSurface => "trimmed NURBS surfaces",
        ElementType::ProceduralGeometry => "procedural shapes",
        _ => return None,
    };
    imported.warn(format!("{what} were left out"));
    None
}

/// None unless the element is a NURBS surface. `spent` counts triangles.
pub(super) fn tessellated(element: &ufbx::Element, spent: &mut u64) -> Result<Option<MeshRoot>> {
    let Some(surface) = ufbx::as_nurbs_surface(element) else { return Ok(None) };
    let spans = surface.basis_u.spans.len().saturating_mul(surface.basis_v.spans.len());
    limits::TESSELLATED.spend(spent, spans.saturating_mul(2 * SPAN_STEPS * SPAN_STEPS))?;
    let options = ufbx::TessellateSurfaceOpts {
        temp_allocator: document::working_memory(),
        result_allocator: document::working_memory(),
        span_subdivision_u: SPAN_STEPS,
        span_subdivision_v: SPAN_STEPS,
        skip_mesh_parts: true,
    };
    let mesh = ufbx::tessellate_nurbs_surface(surface, options);
    mesh.map(Some).map_err(|error| document::explained(&error))
}

/// Whether its author saw it subdivided. `ufbx::subdivide_mesh` crashes on some valid meshes.
pub(super) fn is_control_mesh(mesh: &Mesh) -> bool {
    use SubdivisionDisplayMode::{HullAndSmooth, Smooth};
    matches!(mesh.subdivision_display_mode, HullAndSmooth | Smooth)
        && mesh.subdivision_preview_levels.max(mesh.subdivision_render_levels) > 0
        // ZBrush marks every mesh so, and names no application.
        && !mesh.element.scene.metadata.original_application.name.is_empty()
}

/// Also returns the origin of the positions. A mesh that deforms keeps its own.
pub(super) fn polygons(
    mesh: &Mesh,
    second_uvs: usize,
    deforms: bool,
) -> Result<(PolygonMesh, DVec3)> {
    let checked = |&point| polygons::position(convert::vector(point).into());
    let points = mesh.vertices.iter().map(checked).collect::<Result<Vec<_>>>()?;
    let (positions, origin) = match deforms {
        true => (points.iter().map(|point| point.as_vec3()).collect(), DVec3::ZERO),
        false => polygons::recentre(points),
    };
    let uvs = [0, second_uvs].map(|index| {
        let set = mesh.uv_sets.get(index).map(|set| &set.vertex_uv);
        let uv = |uv: ufbx::Vec2| Vec2::new(uv.x as f32, uv.y as f32);
        set.map(|set| by_corner(mesh, &set.values, &set.indices, uv)).unwrap_or_default()
    });
    let polygons = PolygonMesh {
        positions,
        face_sizes: mesh.faces.iter().map(|face| face.num_indices).collect(),
        corners: corners(mesh, &mesh.vertex_indices),
        normals: normals(mesh),
        uvs,
        ..PolygonMesh::default()
    };
    polygons.check_faces().map(|()| (polygons, origin))
}

/// The values of the faces' corners. A damaged file may have some that belong to no face.
fn corners(mesh: &Mesh, all: &[u32]) -> Vec<u32> {
    let mut corners = Vec::with_capacity(all.len());
    for face in &mesh.faces {
        let start = face.index_begin as usize;
        corners.extend(all.get(start..start + face.num_indices as usize).unwrap_or_default());
    }
    corners
}

fn by_corner<S: Copy, T>(
    mesh: &Mesh,
    values: &[S],
    indices: &[u32],
    convert: impl Fn(S) -> T,
) -> Attribute<T> {
    if values.is_empty() || indices.len() < mesh.num_indices {
        return Attribute::default();
    }
    let values: Vec<T> = values.iter().map(|&value| convert(value)).collect();
    // ufbx gives every attribute an index for each corner, which is often that of its point.
    match values.len() >= mesh.vertices.len() && *indices == *mesh.vertex_indices {
        true => Attribute::new(Rate::Point, values),
        false => Attribute { rate: Rate::Corner, values, indices: corners(mesh, indices) },
    }
}

/// A mesh without normals is flat, unless it says which of its edges or faces are smooth.
fn normals(mesh: &Mesh) -> Attribute<Vec3> {
    let narrowed = |normal| convert::vector(normal).as_vec3();
    let given = &mesh.vertex_normal;
    let is_smooth = mesh.edge_smoothing.contains(&true) || mesh.face_smoothing.contains(&true);
    if given.exists || !is_smooth {
        return by_corner(mesh, &given.values, &given.indices, narrowed);
    }
    let mut topology = vec![ufbx::TopoEdge::default(); mesh.num_indices];
    ufbx::compute_topology(mesh, &mut topology);
    let mut indices = vec![0; mesh.num_indices];
    let count = ufbx::generate_normal_mapping(mesh, &topology, &mut indices, false);
    let mut values = vec![ufbx::Vec3::default(); count];
    ufbx::compute_normals(mesh, &mesh.vertex_position, &indices, &mut values);
    by_corner(mesh, &values, &indices, narrowed)
}

/// Absent if they are all black or all white, as programs fill a set that nobody has painted.
pub(super) fn colours(mesh: &Mesh) -> Attribute<Vec4> {
    let set = &mesh.vertex_color;
    let is_all =
        |level| set.values.iter().all(|&colour| convert::rgb(colour) == Vec3::splat(level));
    if is_all(0.0) || is_all(1.0) {
        return Attribute::default();
    }
    let opaque = |colour| convert::rgb(colour).extend(1.0);
    let mut colours = by_corner(mesh, &set.values, &set.indices, opaque);
    polygons::linearise(&mut colours.values);
    colours
}
