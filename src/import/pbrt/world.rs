//! Gathers shapes into objects and instances. They get their materials at the end of the file, when
//! every name is defined.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::DAffine3;

use super::appearance::{Appearance, MaterialKey};
use super::media::Medium;
use super::motion::{Animator, Motion};
use super::names::NameTable;
use super::parameters::Parameters;
use super::shapes::{self, ShapeGeometry};
use super::volumes::UsedMedia;
use super::{GraphicsState, SceneBuilder, curves, tessellation};
use crate::error::{Result, require};
use crate::import::text::quoted;
use crate::import::{At, invalid, limits};
use crate::scene::{Geometry, Instance, Mesh, Part, Shape};

#[derive(Default, PartialEq)]
struct Placement {
    /// At the start, if it moves.
    transform: DAffine3,
    motion: Option<Box<Motion>>,
}

impl Placement {
    /// For an object. `axes` transforms the file's world space to rayfront's.
    fn add_node(&self, axes: DAffine3, animator: &mut Animator) -> Result<usize> {
        let Some(motion) = &self.motion else {
            return Ok(animator.add_fixed(None, axes * self.transform));
        };
        let root = animator.add_fixed(None, axes);
        animator.add_moving(root, motion)
    }
}

struct PendingShape {
    geometry: ShapeGeometry,
    /// An index into `World::keys`.
    key: usize,
    placement: Placement,
    is_reversed: bool,
    is_curves: bool,
}

pub(super) struct World {
    pending: Vec<PendingShape>,
    /// The object that is being defined: its name, and where its shapes start.
    open_object: Option<(String, usize)>,
    objects: NameTable<Vec<PendingShape>>,
    /// Each `ObjectInstance`. They become instances at the end, when their total can be checked.
    placements: Vec<(usize, Placement)>,
    keys: Vec<MaterialKey>,
    key_indices: HashMap<MaterialKey, usize>,
}

/// Shapes that are finished together: an object's, or all the rest.
struct Group {
    object: Option<usize>,
    shapes: Vec<PendingShape>,
    /// The first, which stands for all where a texture depends on world space.
    placement: DAffine3,
}

impl World {
    pub fn new() -> Self {
        let (pending, open_object, placements, keys, key_indices) = Default::default();
        Self {
            pending,
            open_object,
            objects: NameTable::new("object"),
            placements,
            keys,
            key_indices,
        }
    }

    pub fn add_shape(
        &mut self,
        kind: &str,
        given: &Parameters,
        state: &GraphicsState,
        builder: &mut SceneBuilder,
    ) -> Result<()> {
        let Some(shape) = builder.shape(kind, given, state)? else { return Ok(()) };
        if state.area_light.is_some() && self.open_object.is_some() {
            builder.warn("lamps in objects shine, although pbrt does not support them");
        }
        let key = builder.material_key(&shape, given, state)?;
        let key = *self.key_indices.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() - 1
        });
        let (transform, is_reversed) = (state.transform * shape.transform, state.is_reversed);
        let is_curves = kind == "curve";
        let moving = state.motion(builder.transform_times);
        let motion = moving.map(|motion| Motion { local: shape.transform, ..motion }.into());
        let (geometry, placement) = (shape.geometry, Placement { transform, motion });

        // Merging a run of curves can save millions of parts.
        let start = self.open_object.as_ref().map_or(0, |object| object.1);
        let run = self.pending[start..].last_mut().filter(|last| {
            is_curves
                && last.is_curves
                && (last.key, &last.placement, last.is_reversed) == (key, &placement, is_reversed)
        });
        match (run.map(|last| &mut last.geometry), geometry) {
            (Some(ShapeGeometry::Part(run)), ShapeGeometry::Part(part))
                if run.is_curves() == part.is_curves() =>
            {
                tessellation::append(run, *part)
            }
            (_, geometry) => {
                self.pending.push(PendingShape { geometry, key, placement, is_reversed, is_curves })
            }
        }
        Ok(())
    }

    pub fn begin_object(&mut self, name: &str) -> Result<()> {
        match self.open_object.replace((name.into(), self.pending.len())) {
            Some((open, _)) => Err(invalid(format!("the object {} has not ended", quoted(&open)))),
            None => Ok(()),
        }
    }

    pub fn end_object(&mut self) -> Result<()> {
        let (name, start) =
            self.open_object.take().ok_or_else(|| invalid("no object has begun"))?;
        self.objects.define(&name, self.pending.split_off(start));
        Ok(())
    }

    pub fn place_object(
        &mut self,
        name: &str,
        transform: DAffine3,
        motion: Option<Motion>,
    ) -> Result<()> {
        require!(self.open_object.is_none(), "an object cannot hold instances");
        let placement = Placement { transform, motion: motion.map(Box::new) };
        self.placements.push((self.objects.index_of(name), placement));
        limits::INSTANCES.check(self.placements.len())
    }

    /// Warns of a medium that is only ever outside of shapes, and is not the camera's.
    pub fn check_outside_media(
        &self,
        camera: Option<usize>,
        builder: &mut SceneBuilder,
    ) -> Result<()> {
        let filled: HashSet<_> =
            self.keys.iter().filter_map(|key| key.inside).chain(camera).collect();
        for outside in self.keys.iter().filter_map(|key| key.outside) {
            if builder.rendered_medium(Some(outside))?.is_some() && !filled.contains(&outside) {
                let name = quoted(builder.media.name(outside));
                builder.warn(format!("the medium {name} was left out, as it is inside no shape"));
            }
        }
        Ok(())
    }

    /// The grid media of the camera, and of the shapes that are shown.
    pub fn used_media(&self, camera: Option<usize>, builder: &SceneBuilder) -> UsedMedia {
        // Each object's first transform, and whether it has others.
        let mut objects = BTreeMap::new();
        for (index, Placement { transform, .. }) in &self.placements {
            let entry = objects.entry(*index).and_modify(|(_, is_copied)| *is_copied = true);
            entry.or_insert((*transform, false));
        }
        let objects = objects
            .into_iter()
            .filter_map(|(index, first)| Some((self.objects.get(index).ok()?, first)));
        let is_grid = |&index: &usize| matches!(builder.media.get(index), Ok(Medium::Grid(_)));
        let mut used = UsedMedia::default();
        camera.into_iter().filter(is_grid).for_each(|medium| used.add_camera(medium));
        for (shapes, (outer, is_copied)) in objects.chain([(&self.pending, Default::default())]) {
            for PendingShape { geometry, key, placement, .. } in shapes {
                let MaterialKey { inside, outside, .. } = self.keys[*key];
                if let Some(medium) = inside.filter(is_grid) {
                    used.add_inside(medium, geometry, outer * placement.transform, is_copied);
                }
                outside.into_iter().filter(is_grid).for_each(|medium| used.add_outside(medium));
            }
        }
        used
    }

    /// `axes` transforms the file's world space to rayfront's.
    pub fn finish(
        mut self,
        axes: DAffine3,
        animator: &mut Animator,
        builder: &mut SceneBuilder,
    ) -> Result<()> {
        let starts = self.placements.iter().map(|(index, placement)| (*index, placement.transform));
        let first_placements: HashMap<_, _> = starts.rev().collect();
        let objects = self.objects.items_mut().filter_map(|(index, shapes)| {
            let placement = *first_placements.get(&index)?;
            Some(Group { object: Some(index), shapes: std::mem::take(shapes), placement })
        });
        let shapes = std::mem::take(&mut self.pending);
        let loose = Group { object: None, shapes, placement: DAffine3::IDENTITY };
        let groups: Vec<_> = objects.chain([loose]).collect();

        let appearances = self.appearances(&groups, builder)?;
        let mut finished = HashMap::new();
        for group in groups {
            finished.insert(group.object, group.into_geometries(&appearances, builder)?);
        }
        let in_place = Placement::default();
        let mut placed = vec![("", &finished[&None], &in_place)];
        for (index, placement) in &self.placements {
            self.objects.get(*index)?;
            placed.push((self.objects.name(*index), &finished[&Some(*index)], placement));
        }
        limits::INSTANCES
            .check(placed.iter().map(|(_, object, _)| object.len() as u64).sum::<u64>())?;
        for (name, object, outer) in placed {
            let mut outer_node = None;
            for (geometry, inner) in object {
                let placed = Instance::new(*geometry, axes * outer.transform * inner.transform);
                let instance = Instance { name: name.into(), ..placed };
                let id = builder.imported.scene.add_instance(instance).at("a shape")?;
                if outer.motion.is_none() && inner.motion.is_none() {
                    continue;
                }
                let node = outer_node.map_or_else(|| outer.add_node(axes, animator), Ok)?;
                outer_node = Some(node);
                let (node, transform) = match &inner.motion {
                    Some(motion) => (animator.add_moving(node, motion)?, motion.local),
                    None => (node, inner.transform),
                };
                animator.attach_instance(node, id, transform);
            }
        }
        Ok(())
    }

    /// For each key.
    fn appearances(
        &self,
        groups: &[Group],
        builder: &mut SceneBuilder,
    ) -> Result<Vec<Option<Appearance>>> {
        // The areas of the shapes with a bump map, in the world and in texture coordinates.
        let mut areas = vec![[0.0; 2]; self.keys.len()];
        for Group { shapes, placement, .. } in groups {
            for shape in shapes {
                if builder.materials.get(self.keys[shape.key].material)?.bump.is_none() {
                    continue;
                }
                let (transform, [area, uv_area]) =
                    (placement * shape.placement.transform, &mut areas[shape.key]);
                let own = match &shape.geometry {
                    ShapeGeometry::Sphere(radius) => {
                        [shapes::sphere_area(*radius, &transform), 1.0]
                    }
                    ShapeGeometry::Part(part) => {
                        [shapes::triangle_areas(part, &transform).sum(), shapes::uv_area(part)]
                    }
                };
                (*area, *uv_area) = (*area + own[0], *uv_area + own[1]);
            }
        }
        let appearance = |(key, [area, uv_area]): (_, [f64; 2])| {
            builder.appearance(key, (area / uv_area).sqrt() as f32)
        };
        self.keys.iter().zip(areas).map(appearance).collect()
    }
}

impl Group {
    fn into_geometries(
        self,
        appearances: &[Option<Appearance>],
        builder: &mut SceneBuilder,
    ) -> Result<Vec<(Geometry, Placement)>> {
        let mut geometries = Vec::new();
        let mut parts = Vec::new();
        let visible =
            self.shapes.into_iter().filter_map(|shape| Some((appearances[shape.key]?, shape)));
        let mut visible = visible.peekable();
        while let Some((appearance, shape)) = visible.next() {
            let PendingShape { geometry, placement, is_reversed, is_curves, .. } = shape;
            if appearance.is_hair
                && !matches!(&geometry, ShapeGeometry::Part(part) if part.is_curves())
            {
                builder.warn("'hair' is replaced by plastic on all but flat and cylinder curves");
            }
            let part = match geometry {
                ShapeGeometry::Part(part) => *part,
                ShapeGeometry::Sphere(radius) => {
                    if appearance.projection.is_some() {
                        builder
                            .warn("on a sphere, the texture mapping 'planar' is replaced by 'uv'");
                    }
                    geometries.push((
                        Geometry::Shape(Shape::Sphere { radius }, appearance.id),
                        placement,
                    ));
                    continue;
                }
            };
            let to_world = self.placement * placement.transform;
            parts.push(finished(part, &appearance, to_world, is_reversed));

            // Merging an object's shapes, or a run of curves, can save millions of instances.
            let joins = |(_, next): &(_, PendingShape)| {
                matches!(next.geometry, ShapeGeometry::Part(_))
                    && (&next.placement, next.is_curves) == (&placement, is_curves)
                    && (is_curves || self.object.is_some())
            };
            if !visible.peek().is_some_and(joins) {
                let mesh = Mesh::new(std::mem::take(&mut parts)).at("a shape")?;
                geometries
                    .push((Geometry::Mesh(builder.imported.scene.add_mesh(mesh)?), placement));
            }
        }
        Ok(geometries)
    }
}

fn finished(
    mut part: Part,
    appearance: &Appearance,
    to_world: DAffine3,
    is_reversed: bool,
) -> Part {
    // The default UVs follow the file's order of corners, so they come before the orientation.
    if appearance.needs_uvs && part.uvs[0].is_empty() {
        if part.is_curves() {
            curves::add_uvs(&mut part)
        } else {
            shapes::add_default_uvs(&mut part)
        }
    }
    shapes::orient(&mut part, is_reversed);
    if let Some(projection) = appearance.projection.map(|projection| projection * to_world) {
        let projected = part.positions.iter().map(|p| projection.transform_point3(p.as_dvec3()));
        part.uvs[1] = projected.map(|uv| uv.truncate().as_vec2()).collect();
    }
    Part { material: appearance.id, ..part }
}
