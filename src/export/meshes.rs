//! The mesh of each instance and its materials, shared wherever baking has not made them differ.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::container::{Container, named};
use super::primitive::{self, Additions};
use super::textures::Textures;
use super::{BakedMesh, Baking, materials};
use crate::error::{Result, require};
use crate::math::Bounds;
use crate::scene::{
    Geometry, InstanceId, Material, MaterialId, MeshId, Part, Scene, TextureSlot, tessellated,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Mesh(MeshId),
    /// The bits of `Shape::encoded`.
    Shape(u32, [u32; 3]),
    Baked(InstanceId),
}

/// A material, and what baking makes of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Variant {
    material: MaterialId,
    is_made_unlit: bool,
    /// The UV set of the baked map.
    map_set: Option<usize>,
}

pub(super) struct Meshes<'a> {
    scene: &'a Scene,
    baking: &'a Baking<'a>,
    meshes: BTreeMap<(Source, Vec<MaterialId>), Option<usize>>,
    /// By the part's number and the UV sets that its material needs.
    primitives: BTreeMap<(Source, usize, [bool; 2]), Value>,
    materials: BTreeMap<Variant, usize>,
    textures: Textures,
}

impl<'a> Meshes<'a> {
    pub fn new(scene: &'a Scene, baking: &'a Baking) -> Self {
        let (meshes, primitives, materials, textures) = Default::default();
        Self { scene, baking, meshes, primitives, materials, textures }
    }

    /// The index of the instance's mesh. None if it has nothing that glTF can hold.
    pub fn add(
        &mut self,
        file: &mut Container,
        id: InstanceId,
        baked: Option<&BakedMesh>,
    ) -> Result<Option<usize>> {
        let (scene, instance) = (self.scene, self.scene.instance(id));
        let source = match instance.geometry {
            _ if baked.is_some() => Source::Baked(id),
            Geometry::Mesh(mesh) => Source::Mesh(mesh),
            Geometry::Shape(shape, _) => {
                let (kind, lengths) = shape.encoded();
                Source::Shape(kind, lengths.to_array().map(f32::to_bits))
            }
        };
        let key = (source, scene.rendered_materials(id));
        if let Some(&index) = self.meshes.get(&key) {
            return Ok(index);
        }
        let parts = match instance.geometry {
            Geometry::Mesh(mesh) => scene.mesh(mesh).parts(),
            Geometry::Shape(shape, material) => &Vec::from_iter(tessellated(shape, material)),
        };
        let (mut uvs, mut colours) = baked.map_or((&[][..], &[][..]), |own| (own.uvs, own.colours));
        let triangles: usize = parts.iter().map(|part| part.triangles.len()).sum();
        let vertices: usize = parts.iter().map(|part| part.positions.len()).sum();
        require!(
            [0, triangles].contains(&uvs.len()) && [0, vertices].contains(&colours.len()),
            "what was baked for '{}' does not match its {triangles} triangles and {vertices} vertices",
            instance.name
        );

        let mut primitives = Vec::new();
        for (number, (part, &material)) in parts.iter().zip(&key.1).enumerate() {
            let additions = Additions {
                needs_set: [false; 2],
                lightmap_uvs: uvs.split_off(..part.triangles.len()).unwrap_or_default(),
                colours: colours.split_off(..part.positions.len()).unwrap_or_default(),
            };
            if !part.triangles.is_empty() || part.spheres().next().is_some() {
                primitives.push(self.primitive(
                    file,
                    (source, number),
                    part,
                    material,
                    additions,
                )?);
            }
        }
        let mesh = (!primitives.is_empty()).then(|| json!({ "primitives": primitives }));
        let index = mesh.map(|mesh| file.push("meshes", named(&instance.name, mesh)));
        self.meshes.insert(key, index);
        Ok(index)
    }

    pub fn finish(self, file: &mut Container) -> Result<()> {
        self.textures.finish(file, self.scene, self.baking.map.as_ref().map_or(&[], |map| map.png))
    }

    fn primitive(
        &mut self,
        file: &mut Container,
        (source, number): (Source, usize),
        part: &Part,
        material: MaterialId,
        mut additions: Additions,
    ) -> Result<Value> {
        let (own, is_occlusion) = (self.scene.material(material), self.baking.is_occlusion);
        if !is_occlusion && !takes_baked_light(own) {
            additions.colours = &[];
        }
        let has_map = self.baking.map.is_some() && !additions.lightmap_uvs.is_empty();
        for (&slot, texture) in &own.textures {
            let is_replaced = has_map && is_occlusion && slot == TextureSlot::Occlusion;
            additions.needs_set[texture.uv_set as usize] |= !is_replaced;
        }
        let key = (source, number, additions.needs_set);
        let mut primitive = match self.primitives.get(&key) {
            Some(known) => known.clone(),
            None => primitive::add(file, part, additions)?,
        };
        self.primitives.insert(key, primitive.clone());
        let variant = Variant {
            material,
            is_made_unlit: !is_occlusion && !additions.colours.is_empty(),
            map_set: has_map.then(|| additions.lightmap_set(part)),
        };
        primitive["material"] = self.material(file, variant, part).into();
        Ok(primitive)
    }

    /// `part` is the first that has it.
    fn material(&mut self, file: &mut Container, variant: Variant, part: &Part) -> usize {
        let (scene, Baking { map, is_occlusion, .. }) = (self.scene, self.baking);
        *self.materials.entry(variant).or_insert_with(|| {
            let mut material = scene.material(variant.material).clone();
            material.unlit |= variant.is_made_unlit;
            if *is_occlusion && variant.map_set.is_some() {
                material.textures.remove(&TextureSlot::Occlusion);
            }
            let size = Bounds::around(part.positions.iter().map(|p| p.as_dvec3())).size();
            let thickness = (size.min_element() as f32).clamp(1e-6, f32::MAX);
            let info = |slot| Some(self.textures.info(file, scene, slot, material.texture(slot)?));
            let mut json = materials::json(&material, thickness, info);
            if let Some((set, map)) = variant.map_set.zip(map.as_ref()) {
                let mut info = self.textures.baked_info(file, set);
                if *is_occlusion {
                    json["occlusionTexture"] = info;
                } else {
                    info["intensity"] = map.intensity.into();
                    json["extensions"]["MOZ_lightmap"] = info;
                }
            }
            file.push("materials", json)
        })
    }
}

/// Made unlit, a lamp would go dark and glass opaque. What is unlit already shows no light.
fn takes_baked_light(material: &Material) -> bool {
    let is_glass =
        material.transmission > 0.5 && material.texture(TextureSlot::Transmission).is_none();
    !material.unlit && !material.is_lamp() && !is_glass
}
