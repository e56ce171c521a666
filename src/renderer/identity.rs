//! Tells scenes and weights apart by their contents, so that parts and checkpoints of two are never mixed.

use std::fmt::Debug;

use bytemuck::cast_slice;
use crc32fast::Hasher;

use super::{Renderer, StoppingCriteria};
use crate::image::{CAUSTICS, CONTENTS, Metadata, SEE_THROUGH_GLASS, WEIGHTS};
use crate::scene::{Geometry, Material, Mesh, Part, Scene, Visibility, VolumeGrids};
use crate::settings::{Caustics, Choice, Denoise, Settings};

impl Renderer {
    /// Adds a checksum of all in the scene that can change a pixel.
    pub(crate) fn note_contents(&mut self, scene: &Scene, metadata: &mut Metadata) {
        self.contents.take_if(|(revisions, _)| *revisions != scene.revisions);
        let (_, checksum) = self.contents.get_or_insert_with(|| (scene.revisions, checksum(scene)));
        metadata.note(CONTENTS, format_args!("{checksum:08x}"));
    }

    /// Adds a checksum of the weights, if the image is denoised with them.
    pub(crate) fn note_weights(&self, criteria: &StoppingCriteria, metadata: &mut Metadata) {
        let used = self.weights.as_ref().filter(|_| criteria.denoiser() == Denoise::Neural);
        used.inspect(|weights| metadata.note(WEIGHTS, weights.checksum()));
    }
}

/// Whether the picture has glass, and something behind it that is not a plain surface or the sky.
pub(crate) fn sees_through_glass(scene: &Scene, settings: &Settings) -> bool {
    let any = |test: fn(&Material) -> bool| scene.materials().any(|(_, material)| test(material));
    settings.mode.shows_light()
        && !settings.opaque_glass
        && any(|material| material.transmission > 0.0 && !material.is_fog_boundary())
        && (settings.transparent || any(|material| material.shadow_catcher))
}

/// Notes the settings for glass only where they matter. Parts from before there were such settings then
/// merge with all that show the same picture, and no others.
pub(crate) fn note_glass(scene: &Scene, settings: &Settings, metadata: &mut Metadata) {
    metadata.take(SEE_THROUGH_GLASS);
    if sees_through_glass(scene, settings) {
        metadata.note(SEE_THROUGH_GLASS, "yes");
    }
    metadata.take(CAUSTICS);
    let matters = settings.mode.shows_light() && scene.has_glass_or_mirrors();
    if matters && settings.caustics != Caustics::Off {
        metadata.note(CAUSTICS, settings.caustics.name());
    }
}

fn checksum(scene: &Scene) -> u32 {
    let mut sum = Checksum::default();
    for (id, mesh) in scene.meshes() {
        sum.add(&id.0.to_le_bytes());
        for part in mesh.shapes().flat_map(Mesh::parts) {
            let Part {
                positions,
                triangles,
                material,
                normals,
                tangents,
                uvs,
                colours,
                radii,
                segments,
                basis,
                grids,
            } = part;
            sum.add(cast_slice(positions)).add(cast_slice(triangles)).add(cast_slice(normals));
            sum.add(cast_slice(tangents)).add(cast_slice(&uvs[0])).add(cast_slice(&uvs[1]));
            sum.add(cast_slice(colours)).add_text(material);
            (!radii.is_empty()).then(|| sum.add(cast_slice(radii)));
            basis.inspect(|basis| _ = sum.add_text(basis).add(cast_slice(segments)));
            for grid in grids.iter().flat_map(VolumeGrids::each) {
                sum.add_text(grid.map(|grid| grid.checksum()));
            }
        }
    }
    for (_, bitmap) in scene.bitmaps() {
        sum.add_text(bitmap.size()).add(cast_slice(bitmap.pixels()));
        bitmap.precise_bytes().into_iter().for_each(|bytes| _ = sum.add(bytes));
    }
    for (id, instance) in scene.visible_instances() {
        sum.add(&id.0.to_le_bytes()).add(cast_slice(&instance.transform.to_cols_array()));
        match instance.geometry {
            Geometry::Mesh(mesh) => sum.add(&mesh.0.to_le_bytes()),
            shape => sum.add_text(shape),
        };
        instance.motion.iter().for_each(|step| _ = sum.add(cast_slice(&step.to_cols_array())));
        (instance.visibility != Visibility::ALL).then(|| sum.add_text(instance.visibility));
        scene.material_overrides(id).iter().for_each(|material| _ = sum.add_text(material));
    }
    for (_, material) in scene.materials() {
        // Stored checkpoints and parts are older than these fields, so their defaults must add nothing.
        let unset = [" one_sided_emission: false,", " hair: None,", " grid_medium: None,"];
        let text =
            unset.iter().fold(format!("{material:?}"), |text, field| text.replace(field, ""));
        sum.add(text.as_bytes());
    }
    scene.shining_lights().for_each(|light| _ = sum.add_text(light));
    let sky = scene.environment();
    sum.add_text((sky.radiance, sky.rotation, &sky.sun));
    sky.passes_backs.then(|| sum.add(b"passes backs"));
    sky.map.as_ref().inspect(|map| _ = sum.add_text(map.size()).add(cast_slice(map.pixels())));
    sum.0.finalize()
}

#[derive(Default)]
struct Checksum(Hasher);

impl Checksum {
    /// With the length, so that no bytes can pass from one field to the next.
    fn add(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    /// For what is small. A field that is added later is then covered too.
    fn add_text(&mut self, value: impl Debug) -> &mut Self {
        self.add(format!("{value:?}").as_bytes())
    }
}
