//! Weighs emissive triangles and shapes for the light tree.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{DAffine3, Vec2, Vec3};

use super::light_tree::Cluster;
use super::{Meshes, TopLevel};
use crate::layout::NONE;
use crate::scene::{
    AlphaMode, Geometry, InstanceId, Material, MaterialId, Part, Scene, Shape, Texture,
    TextureSlot, Wrap,
};

pub(super) struct EmissivePart {
    pub instance: InstanceId,
    pub index: usize,
    pub is_shape: bool,
    /// The mean of its material's emission factor.
    pub radiance: f32,
    /// Each triangle's slot, and its bounds unless it has no area.
    pub pieces: Vec<(u32, Option<Cluster>)>,
}

/// All that the light tree reads of an emissive material.
#[derive(PartialEq)]
pub(super) struct EmissiveMaterial {
    id: MaterialId,
    emission: Vec3,
    texture: Option<Texture>,
    back_emits: bool,
    is_opaque: bool,
}

pub(super) fn emissive_materials(scene: &Scene) -> Vec<EmissiveMaterial> {
    let emissive = scene.materials().filter(|(_, material)| material.emits());
    let summary = |(id, material): (_, &Material)| EmissiveMaterial {
        id,
        emission: material.emission,
        texture: material.texture(TextureSlot::Emission).copied(),
        back_emits: material.back_emits(),
        is_opaque: hides_its_inside(material),
    };
    emissive.map(summary).collect()
}

fn hides_its_inside(material: &Material) -> bool {
    material.alpha_mode == AlphaMode::Opaque && !material.transmits()
}

/// The triangles and shapes that emit, counting every visible instance's.
pub(super) fn count(scene: &Scene) -> u64 {
    let emits = |material| scene.material(material).emits();
    let in_mesh = |id, mesh| {
        let parts = scene.mesh(mesh).parts().iter().zip(scene.rendered_materials(id));
        let emissive = parts.filter(|&(_, material)| emits(material));
        emissive.map(|(part, _)| part.triangles.len() as u64).sum()
    };
    let mut by_mesh = HashMap::new();
    let counts = scene.visible_instances().map(|(id, instance)| match instance.geometry {
        Geometry::Mesh(mesh) if scene.material_overrides(id).is_empty() => {
            *by_mesh.entry(mesh).or_insert_with(|| in_mesh(id, mesh))
        }
        Geometry::Mesh(mesh) => in_mesh(id, mesh),
        Geometry::Shape(..) => u64::from(emits(scene.rendered_materials(id)[0])),
    });
    counts.sum()
}

pub(super) fn emissive_parts(scene: &Scene, meshes: &Meshes, top: &TopLevel) -> Vec<EmissivePart> {
    let mut found = Vec::new();
    // What depends on the mesh and material alone is shared between instances.
    let mut emissions = HashMap::new();
    for (id, instance) in scene.instances() {
        let Some(transform) = top.transforms[id.index()] else { continue };
        for (index, material_id) in scene.rendered_materials(id).into_iter().enumerate() {
            let material = scene.material(material_id);
            if !material.emits() {
                continue;
            }
            let mut pieces: Vec<_> = match (instance.geometry, meshes.of(id, instance)) {
                (Geometry::Mesh(mesh), Some(packed)) => {
                    let part = &scene.mesh(mesh).parts()[index];
                    // Scattered rays alone find the light of a cloud or of curves.
                    if !part.is_triangles() {
                        continue;
                    }
                    let emission = emissions
                        .entry((mesh, index, material_id))
                        .or_insert_with(|| PartEmission::new(scene, part, material));
                    // The inside of a lamp is never seen, unless the lamp is the room.
                    let size = scene
                        .bounds_of(instance)
                        .map_or(0.0, |b| b.size().length() * top.space.scale);
                    let two_sided = material.back_emits()
                        && !(emission.is_solid && size < 0.5 * f64::from(top.diameter));
                    let piece = |(triangle, (slot, &radiance)): (usize, (u32, &f32))| {
                        let corners = (slot != NONE).then(|| packed.corners(index, triangle));
                        (
                            slot,
                            corners.map(|c| triangle_cluster(c, &transform, radiance, two_sided)),
                        )
                    };
                    packed.slots_of(index).zip(&emission.radiances).enumerate().map(piece).collect()
                }
                (Geometry::Shape(shape, _), _) => {
                    vec![(0, shape_cluster(shape, &transform, shape_radiance(scene, material)))]
                }
                _ => continue,
            };
            // The tree cannot know where a moving lamp's triangles are, or which way they face.
            if let Some(swept) =
                scene.moves(instance).then(|| scene.swept_bounds_of(instance)).flatten()
            {
                let corners = swept.corners().map(|corner| top.space.point(corner).as_vec3());
                for cluster in pieces.iter_mut().flat_map(|piece| &mut piece.1) {
                    // On average, a face shows a quarter of its area.
                    let shown = if !cluster.is_surface {
                        1.0
                    } else if cluster.two_sided {
                        0.5
                    } else {
                        0.25
                    };
                    *cluster = Cluster::around(&corners, cluster.power * shown);
                }
            }
            let is_shape = matches!(instance.geometry, Geometry::Shape(..));
            let radiance = material.emission.max(Vec3::ZERO).element_sum() / 3.0;
            found.push(EmissivePart { instance: id, index, is_shape, radiance, pieces });
        }
    }
    found
}

fn triangle_cluster(
    corners: [Vec3; 3],
    transform: &DAffine3,
    radiance: f32,
    two_sided: bool,
) -> Cluster {
    let [a, b, c] = corners.map(|corner| transform.transform_point3(corner.as_dvec3()));
    let area = (b - a).cross(c - a) / 2.0 * transform.matrix3.determinant().signum();
    let axis = area.normalize_or(glam::DVec3::Z).as_vec3();
    let power = area.length() * f64::from(radiance);
    Cluster {
        axis,
        spread: 0.0,
        is_surface: true,
        two_sided,
        ..Cluster::around(&[a, b, c].map(|p| p.as_vec3()), power)
    }
}

/// A texture of integers can only dim the emission, but one of floats may be any times as bright.
fn shape_radiance(scene: &Scene, material: &Material) -> Vec3 {
    let bitmap = material.texture(TextureSlot::Emission).map(|used| scene.bitmap(used.bitmap));
    let Some(bitmap) = bitmap.filter(|bitmap| bitmap.is_float()) else { return material.emission };
    let indices = (0..bitmap.pixels().len()).step_by(bitmap.pixels().len() / 4093 + 1);
    let count = indices.len() as f32;
    material.emission * (indices.map(|index| bitmap.colour(index)).sum::<Vec3>() / count)
}

fn shape_cluster(shape: Shape, transform: &DAffine3, radiance: Vec3) -> Option<Cluster> {
    let bounds = shape.bounds()?;
    let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis) * bounds.size()[axis]);
    let area = 2.0 * (x.cross(y).length() + y.cross(z).length() + z.cross(x).length());
    // A convex body shows a quarter of its area, on average.
    let power = area * shape.share_of_bounds_area() / 4.0 * f64::from(radiance.element_sum()) / 3.0;
    Some(Cluster::around(&bounds.corners().map(|p| transform.transform_point3(p).as_vec3()), power))
}

struct PartEmission {
    /// Each triangle's mean radiance. Where it is wrongly 0, scattered rays still find the light.
    radiances: Vec<f32>,
    /// Closed, facing outwards and opaque.
    is_solid: bool,
}

impl PartEmission {
    fn new(scene: &Scene, part: &Part, material: &Material) -> Self {
        let emission = material.emission.max(Vec3::ZERO);
        let radiance = |triangle: &[u32; 3]| {
            let texture = material.texture(TextureSlot::Emission);
            let tint =
                texture.map_or(Vec3::ONE, |texture| mean_texel(scene, part, texture, triangle));
            (emission * tint).element_sum() / 3.0
        };
        Self {
            radiances: part.triangles.iter().map(radiance).collect(),
            is_solid: hides_its_inside(material) && encloses_volume(part),
        }
    }
}

/// A surface is closed if every edge is walked as often one way as the other.
fn encloses_volume(part: &Part) -> bool {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    // Adding zero turns -0 into 0.
    let bits = |p: Vec3| (p + 0.0).to_array().map(f32::to_bits);
    let walk = |from: Vec3, to: Vec3| hasher.hash_one((bits(from), bits(to)));
    let (mut imbalance, mut volume) = (0u64, 0.0);
    for [a, b, c] in (0..part.triangles.len()).map(|triangle| part.corners(triangle)) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            imbalance = imbalance.wrapping_add(walk(from, to)).wrapping_sub(walk(to, from));
        }
        volume += a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3()));
    }
    imbalance == 0 && volume > 0.0
}

fn mean_texel(scene: &Scene, part: &Part, texture: &Texture, triangle: &[u32; 3]) -> Vec3 {
    let bitmap = scene.bitmap(texture.bitmap);
    let size = Vec2::from(bitmap.size().map(|side| side as f32));
    let uvs = &part.uvs[texture.uv_set as usize];
    let [a, b, c] = triangle.map(|i| {
        texture.transform.transform_point2(uvs.get(i as usize).copied().unwrap_or_default())
    });
    let texels = (b - a).perp_dot(c - a).abs() / 2.0 * size.element_product();
    let count = (texels as u32).clamp(4, 256);
    let texel = |index: u32| {
        // A golden-ratio lattice, folded onto the triangle.
        let u = Vec2::new(
            (index as f32 + 0.5) / count as f32,
            (index as f32 * 0.618_034 + 0.3).fract(),
        );
        let u = if u.element_sum() > 1.0 { 1.0 - u } else { u };
        let uv = a + (b - a) * u.x + (c - a) * u.y;
        let [x, y] = [0, 1].map(|axis| {
            ((wrapped(uv[axis], texture.wrap[axis]) * size[axis]) as u32)
                .min(bitmap.size()[axis] - 1)
        });
        bitmap.colour(y as usize * bitmap.size()[0] as usize + x as usize)
    };
    (0..count).map(texel).sum::<Vec3>() / count as f32
}

fn wrapped(coordinate: f32, wrap: Wrap) -> f32 {
    match wrap {
        Wrap::Repeat => coordinate.rem_euclid(1.0),
        Wrap::Clamp => coordinate,
        Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
    }
}
