//! Materials and textures, as the fields of Python's `Material` and `Texture`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rayfront::glam::Affine2;
use rayfront::{
    AlphaMode, BitmapId, GridMedium, Hair, Material, Scene, Texture, TextureSlot, Volume, Wrap,
    import,
};

use super::arrays::{Array, degrees, radians, values};
use super::errors::{Result, invalid};
use super::process::compute;

const WRAPS: [(&str, Wrap); 3] =
    [("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror)];

#[pyclass(frozen, eq, from_py_object, module = "rayfront._native")]
#[derive(Clone)]
pub struct Bitmap(Arc<rayfront::Bitmap>);

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[pymethods]
impl Bitmap {
    /// From RGBA of 8 or 16 bits, or of floats. The length tells which.
    #[new]
    fn new(py: Python, size: [u32; 2], pixels: &[u8]) -> Result<Self> {
        compute(py, || {
            let bitmap = match pixels.len().checked_div(size[0] as usize * size[1] as usize) {
                Some(16) => rayfront::Bitmap::from_f32(size, values(pixels)),
                Some(8) => rayfront::Bitmap::from_u16(size, values(pixels)),
                _ => rayfront::Bitmap::new(size, values(pixels)),
            };
            Ok(Self(bitmap?.into()))
        })
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Result<Self> {
        compute(py, || Ok(Self(import::load_bitmap(path)?.into())))
    }

    fn pixels(&self) -> ([u32; 2], Array<[u8; 4]>) {
        (self.0.size(), Array(self.0.pixels().into()))
    }
}

#[derive(FromPyObject, IntoPyObject)]
struct TextureFields {
    image: Bitmap,
    uv_set: u32,
    /// Row by row.
    transform: [[f32; 3]; 2],
    wrap: [String; 2],
    nearest: bool,
}

impl TextureFields {
    fn of(texture: &Texture, scene: &Scene) -> Result<Self> {
        let name = |wrap| WRAPS.iter().find(|own| own.1 == wrap).unwrap_or(&WRAPS[0]).0.into();
        let columns = texture.transform.to_cols_array_2d();
        Ok(Self {
            image: Bitmap(scene.try_bitmap(texture.bitmap)?.clone()),
            uv_set: texture.uv_set,
            transform: [0, 1].map(|row| columns.map(|column| column[row])),
            wrap: texture.wrap.map(name),
            nearest: texture.nearest,
        })
    }

    fn texture(&self, bitmap: BitmapId) -> Texture {
        let wrap = |name: &String| WRAPS.iter().find(|own| own.0 == name).unwrap_or(&WRAPS[0]).1;
        let columns = [0, 1, 2].map(|column| self.transform.map(|row| row[column]));
        let mut texture = Texture::new(bitmap);
        (texture.uv_set, texture.nearest) = (self.uv_set, self.nearest);
        texture.transform = Affine2::from_cols_array_2d(&columns);
        texture.wrap = self.wrap.each_ref().map(wrap);
        texture
    }
}

#[derive(FromPyObject, IntoPyObject)]
struct MediumFields {
    colour: [f32; 3],
    distance: f32,
    albedo: [f32; 3],
    anisotropy: f32,
}

#[derive(FromPyObject, IntoPyObject)]
struct GridMediumFields {
    density_scale: [f32; 3],
    albedo: [f32; 3],
    anisotropy: f32,
    emission_scale: [f32; 3],
    temperature_scale: f32,
}

impl GridMediumFields {
    fn of(medium: GridMedium) -> Self {
        Self {
            density_scale: medium.density.into(),
            albedo: medium.albedo.into(),
            anisotropy: medium.anisotropy,
            emission_scale: medium.emission.into(),
            temperature_scale: medium.temperature,
        }
    }

    fn medium(&self) -> GridMedium {
        let mut medium = GridMedium::default();
        (medium.density, medium.albedo) = (self.density_scale.into(), self.albedo.into());
        (medium.anisotropy, medium.emission) = (self.anisotropy, self.emission_scale.into());
        medium.temperature = self.temperature_scale;
        medium
    }
}

#[derive(FromPyObject, IntoPyObject)]
pub struct FibreFields {
    radial_roughness: f32,
    tilt: f64,
}

impl FibreFields {
    fn of(hair: Hair) -> Self {
        Self { radial_roughness: hair.radial_roughness, tilt: degrees(hair.tilt) }
    }

    fn hair(&self) -> Hair {
        let mut hair = Hair::default();
        (hair.radial_roughness, hair.tilt) = (self.radial_roughness, radians(self.tilt));
        hair
    }
}

/// Declares the struct, with each of these fields of [`Material`] as it is.
macro_rules! fields {
    ($($kind:ty: $($field:ident),+;)+) => {
        #[derive(FromPyObject, IntoPyObject)]
        pub struct MaterialFields {
            $($($field: $kind,)+)+
            name: String,
            alpha_mode: String,
            alpha_cutoff: f32,
            anisotropy_rotation: f64,
            medium: Option<MediumFields>,
            grid_medium: Option<GridMediumFields>,
            fibre: Option<FibreFields>,
            textures: BTreeMap<String, TextureFields>,
        }

        impl MaterialFields {
            fn plain(material: &Material) -> Self {
                Self {
                    $($($field: material.$field.into(),)+)+
                    name: material.name.clone(),
                    alpha_mode: "opaque".into(),
                    alpha_cutoff: 0.5,
                    anisotropy_rotation: degrees(material.anisotropy_rotation),
                    medium: None,
                    grid_medium: material.grid_medium.map(GridMediumFields::of),
                    fibre: material.hair.map(FibreFields::of),
                    textures: BTreeMap::new(),
                }
            }

            fn plain_material(&self) -> Material {
                let mut material = Material::default();
                $($(material.$field = self.$field.into();)+)+
                material
            }
        }
    };
}

fields! {
    [f32; 3]: base_colour, emission, specular_colour, diffuse_transmission_colour, sheen_colour;
    [f32; 2]: iridescence_thickness;
    f32: alpha, metallic, roughness, ior, specular, transmission, dispersion, diffuse_transmission;
    f32: clearcoat, clearcoat_roughness, clearcoat_normal_scale, sheen_roughness, anisotropy;
    f32: iridescence, iridescence_ior, normal_scale, occlusion_strength;
    bool: double_sided, one_sided_emission, unlit, shadow_catcher;
}

impl MaterialFields {
    pub fn of(material: &Material, scene: &Scene) -> Result<Self> {
        let mut fields = Self::plain(material);
        match material.alpha_mode {
            AlphaMode::Mask(cutoff) => {
                (fields.alpha_mode, fields.alpha_cutoff) = ("mask".into(), cutoff)
            }
            AlphaMode::Blend => fields.alpha_mode = "blend".into(),
            _ => {}
        }
        fields.medium = material.volume.map(|volume| MediumFields {
            colour: volume.attenuation_colour.into(),
            distance: volume.attenuation_distance,
            albedo: volume.scattering_albedo.into(),
            anisotropy: volume.scattering_anisotropy,
        });
        for (slot, texture) in &material.textures {
            let name = serde_json::to_value(slot).and_then(serde_json::from_value);
            fields.textures.insert(name.map_err(invalid)?, TextureFields::of(texture, scene)?);
        }
        Ok(fields)
    }

    pub fn bitmaps(&self) -> impl Iterator<Item = &Arc<rayfront::Bitmap>> {
        self.textures.values().map(|texture| &texture.image.0)
    }

    /// `bitmaps` has the id of each of [`MaterialFields::bitmaps`].
    pub fn material(&self, bitmaps: &[BitmapId]) -> Result<Material> {
        let mut material = self.plain_material();
        material.name.clone_from(&self.name);
        material.anisotropy_rotation = radians(self.anisotropy_rotation);
        material.alpha_mode = match &*self.alpha_mode {
            "mask" => AlphaMode::Mask(self.alpha_cutoff),
            "blend" => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        material.volume = self.medium.as_ref().map(|medium| {
            let mut volume = Volume::default();
            volume.attenuation_colour = medium.colour.into();
            volume.attenuation_distance = medium.distance;
            volume.scattering_albedo = medium.albedo.into();
            volume.scattering_anisotropy = medium.anisotropy;
            volume
        });
        material.grid_medium = self.grid_medium.as_ref().map(GridMediumFields::medium);
        material.hair = self.fibre.as_ref().map(FibreFields::hair);
        for ((name, texture), &bitmap) in self.textures.iter().zip(bitmaps) {
            let slot = serde_json::from_value::<TextureSlot>(name.clone().into());
            let slot = slot.map_err(|error| invalid(format!("textures: {error}")))?;
            material.textures.insert(slot, texture.texture(bitmap));
        }
        Ok(material)
    }
}

#[pyfunction]
pub fn colour_of_melanin(fibre: FibreFields, eumelanin: f32, pheomelanin: f32) -> [f32; 3] {
    fibre.hair().colour_of_melanin(eumelanin, pheomelanin).into()
}

#[pyfunction]
pub fn preset(name: &str, colour: Option<[f32; 3]>) -> Result<Option<MaterialFields>> {
    let painted = |own| colour.into_iter().map(Into::into).fold(own, Material::with_colour);
    Material::preset(name).map(|own| MaterialFields::of(&painted(own), &Scene::new())).transpose()
}

#[pyfunction]
pub fn preset_names() -> Vec<String> {
    Material::presets().map(|preset| preset.name).collect()
}
