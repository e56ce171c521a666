//! `Volume` prims, whose fields are grids in OpenVDB or NanoVDB files.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use openusd::sdf::Path;

use super::inherited::Inherited;
use super::prim::Prim;
use super::transform::Operations;
use super::{Reader, values};
use crate::error::{Result, require};
use crate::import::hierarchy::Content;
use crate::import::text::quoted;
use crate::import::{files, invalid, limits, volume};
use crate::scene::{Grid, GridMedium, LEAF_VOXELS, Material, Mesh, MeshId, Part, VolumeGrids};

/// A grid in a file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Asset {
    file: String,
    grid: String,
}

struct Field {
    /// What the volume calls it.
    name: String,
    asset: Asset,
    /// Relative to the volume.
    transform: DAffine3,
}

/// The density, the emission and the temperature, and the bits of the display colour.
type VolumeKey = ([Option<Asset>; 3], Option<[u32; 3]>);

/// What has been read, for the prims that share it.
#[derive(Default)]
pub(super) struct Volumes {
    grids: HashMap<Asset, Arc<Grid>>,
    meshes: HashMap<VolumeKey, MeshId>,
    voxels: u64,
}

impl Reader<'_> {
    pub fn volume(&mut self, prim: &Prim, inherited: &Inherited) -> Result<Content> {
        let fields = self.fields(prim)?;
        let named = |name: &&str| fields.iter().find(|field| field.name.eq_ignore_ascii_case(name));
        let mut chosen = [volume::DENSITY_NAMES, volume::EMISSION_NAMES, volume::TEMPERATURE_NAMES]
            .map(|names| names.iter().find_map(named));
        if chosen.iter().all(Option::is_none) {
            chosen[0] = fields.first();
        }
        let first = chosen.iter().flatten().next();
        let transform = first.ok_or_else(|| invalid("it has no OpenVDBAsset field"))?.transform;
        if chosen.iter().flatten().any(|field| !field.transform.abs_diff_eq(transform, 1e-6)) {
            self.imported.warn("all of a volume's fields take the transform of its first".into());
        }
        if !inherited.bindings.materials(prim.path()).is_empty() {
            self.imported.warn("the materials of volumes were left out".into());
        }
        let painter = inherited.holder(prim, "primvars:displayColor")?;
        let colour = painter.map(|holder| holder.value("primvars:displayColor")).transpose()?;
        let colour = colour.flatten().and_then(|value| values::points(value).first().copied());

        let assets = chosen.map(|field| field.map(|field| field.asset.clone()));
        let key = (assets, colour.map(|colour| colour.to_array().map(f32::to_bits)));
        if !self.volumes.meshes.contains_key(&key) {
            let mesh = self.add_volume(prim.name(), &key.0, colour)?;
            self.volumes.meshes.insert(key.clone(), mesh);
        }
        Ok(Content::Mesh(self.volumes.meshes[&key], [transform].into()))
    }

    fn fields(&mut self, volume: &Prim) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for property in &volume.properties {
            let Some(name) = property.strip_prefix("field:") else { continue };
            let Some(path) = volume.target(property)? else { continue };
            let field = self.stage.prim(path)?;
            let file = field.value("filePath")?.and_then(values::file);
            let Some(file) = file.filter(|_| field.kind == "OpenVDBAsset") else {
                self.imported.warn("fields that are not in an OpenVDB file were left out".into());
                continue;
            };
            let grid =
                field.text("fieldName")?.filter(|own| !own.is_empty()).unwrap_or(name.into());
            let transform =
                self.to_world(volume.path())?.inverse() * self.to_world(field.path())?;
            // A volume that starts scaled to nothing has no inverse.
            let transform = if transform.is_finite() { transform } else { DAffine3::IDENTITY };
            fields.push(Field { name: name.into(), asset: Asset { file, grid }, transform });
        }
        Ok(fields)
    }

    /// At the stage's start.
    fn to_world(&self, path: &Path) -> Result<DAffine3> {
        let ancestry = std::iter::successors(Some(path.clone()), Path::parent);
        let mut transform = DAffine3::IDENTITY;
        for path in ancestry.take_while(|path| *path != Path::abs_root()) {
            let operations = Operations::of(&self.stage.prim(path)?)?;
            transform = operations.at(self.stage.timeline.start) * transform;
            if operations.is_absolute {
                break;
            }
        }
        Ok(transform)
    }

    fn add_volume(
        &mut self,
        name: &str,
        assets: &[Option<Asset>; 3],
        colour: Option<Vec3>,
    ) -> Result<MeshId> {
        for asset in assets.iter().flatten() {
            if !self.volumes.grids.contains_key(asset) {
                self.read_file(&asset.file, assets)?;
            }
            let Asset { file, grid } = asset;
            let is_read = self.volumes.grids.contains_key(asset);
            require!(is_read, "{} has no grid of numbers named {}", quoted(file), quoted(grid));
        }
        let [density, emission, temperature] =
            assets.each_ref().map(|asset| self.volumes.grids.get(asset.as_ref()?).cloned());
        let grids = VolumeGrids { density, emission, temperature };
        let usual = volume::default_medium(&grids);
        // The grids' values are for each of the stage's units.
        let per_metre = self.metres_per_unit.recip() as f32;
        let medium = GridMedium {
            density: usual.density * per_metre,
            emission: usual.emission * per_metre,
            albedo: colour.map_or(usual.albedo, Vec3::saturate),
            ..usual
        };
        let scene = &mut self.imported.scene;
        let material =
            scene.add_material(Material { name: name.into(), ..Material::smoke(medium) })?;
        scene.add_mesh(Mesh::new(vec![Part::volume(grids, material)])?)
    }

    /// Reads those of the assets that are in this file, and have not been read.
    fn read_file(&mut self, file: &str, assets: &[Option<Asset>; 3]) -> Result<()> {
        let Volumes { grids, voxels, .. } = &mut self.volumes;
        let is_wanted = |name: &str| {
            let mut unread = assets.iter().flatten().filter(|asset| !grids.contains_key(asset));
            unread.any(|asset| asset.file == file && asset.grid == name)
        };
        let bytes = files::fetch(self.resources, file)?;
        // An error of this kind leaves out only the prim.
        let found =
            volume::read_grids(file.trim_end_matches(']'), &bytes, &is_wanted).map_err(invalid)?;
        for (name, grid) in found {
            limits::VOXELS.spend(voxels, grid.leaves().count() as u64 * LEAF_VOXELS as u64)?;
            grids.insert(Asset { file: file.into(), grid: name }, grid.into());
        }
        Ok(())
    }
}
