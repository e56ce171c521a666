//! Media, and the coefficients of subsurface scattering.

use glam::{DAffine3, Vec3};

use super::SceneBuilder;
use super::grid_media::GridVolume;
use super::parameters::Parameters;
use crate::error::Result;
use crate::import::gltf::single_scattering_albedo;
use crate::import::text::quoted;
use crate::math::Bounds;
use crate::scene::{Geometry, Instance, LightKind, Material, Shape, Volume};

pub(super) enum Medium {
    Homogeneous(Volume),
    Grid(Box<GridVolume>),
    /// Of a kind that is left out.
    Unknown,
}

/// Absorption and reduced scattering per millimetre, as measured by Jensen et al. (2001) and
/// Narasimhan et al. (2006), under the names that pbrt gives them.
const MEASURED: &[(&str, [f32; 3], [f32; 3])] = &[
    ("Apple", [0.003, 0.0034, 0.046], [2.29, 2.39, 1.97]),
    ("Chicken1", [0.015, 0.077, 0.19], [0.15, 0.21, 0.38]),
    ("Chicken2", [0.018, 0.088, 0.2], [0.19, 0.25, 0.32]),
    ("Cream", [0.0002, 0.0028, 0.0163], [7.38, 5.47, 3.15]),
    ("Ketchup", [0.061, 0.97, 1.45], [0.18, 0.07, 0.03]),
    ("Marble", [0.0021, 0.0041, 0.0071], [2.19, 2.62, 3.0]),
    ("Potato", [0.0024, 0.009, 0.12], [0.68, 0.7, 0.55]),
    ("Skimmilk", [0.0014, 0.0025, 0.0142], [0.7, 1.22, 1.9]),
    ("Skin1", [0.032, 0.17, 0.48], [0.74, 0.88, 1.01]),
    ("Skin2", [0.013, 0.07, 0.145], [1.09, 1.59, 1.79]),
    ("Spectralon", [0.0, 0.0, 0.0], [11.6, 20.4, 14.9]),
    ("Wholemilk", [0.0011, 0.0024, 0.014], [2.55, 3.21, 3.77]),
    ("Lowfat Milk", [0.00287, 0.00575, 0.0115], [0.892, 1.51, 2.53]),
    ("Reduced Milk", [0.00256, 0.00511, 0.0128], [2.49, 3.17, 4.52]),
    ("Regular Milk", [0.00153, 0.0046, 0.0199], [4.55, 5.83, 7.14]),
    ("Espresso", [4.8, 6.58, 8.85], [0.724, 0.846, 1.02]),
    ("Mint Mocha Coffee", [3.77, 5.82, 7.82], [0.316, 0.385, 0.481]),
    ("Lowfat Soy Milk", [0.00144, 0.00719, 0.0359], [0.306, 0.342, 0.617]),
    ("Regular Soy Milk", [0.00192, 0.00958, 0.0652], [0.592, 0.739, 1.47]),
    ("Lowfat Chocolate Milk", [0.0115, 0.0368, 0.156], [0.649, 0.839, 1.11]),
    ("Regular Chocolate Milk", [0.0101, 0.0431, 0.144], [1.46, 2.13, 2.95]),
    ("Coke", [0.1, 0.165, 0.247], [8.91e-5, 8.37e-5, 0.0]),
    ("Pepsi", [0.0916, 0.142, 0.207], [6.17e-5, 4.26e-5, 0.0]),
    ("Sprite", [0.00189, 0.00183, 0.002], [6.03e-6, 6.41e-6, 6.55e-6]),
    ("Gatorade", [0.0248, 0.0193, 0.00888], [0.00246, 0.00301, 0.00373]),
    ("Chardonnay", [0.0108, 0.0119, 0.024], [1.8e-5, 1.38e-5, 1.2e-5]),
    ("White Zinfandel", [0.0121, 0.0162, 0.0198], [1.75e-5, 1.91e-5, 1.29e-5]),
    ("Merlot", [0.116, 0.252, 0.294], [2.11e-5, 0.0, 0.0]),
    ("Budweiser Beer", [0.0115, 0.0249, 0.0578], [2.44e-5, 2.41e-5, 1.06e-5]),
    ("Coors Light Beer", [0.00616, 0.014, 0.035], [5.09e-5, 4.3e-5, 0.0]),
    ("Clorox", [0.00335, 0.0149, 0.0263], [0.0024, 0.00314, 0.00399]),
    ("Apple Juice", [0.013, 0.0237, 0.0522], [0.000136, 0.000158, 0.000227]),
    ("Cranberry Juice", [0.0394, 0.0942, 0.124], [0.000104, 0.000116, 7.81e-5]),
    ("Grape Juice", [0.104, 0.24, 0.293], [5.38e-5, 0.0, 0.0]),
    ("Ruby Grapefruit Juice", [0.0859, 0.183, 0.253], [0.011, 0.0109, 0.011]),
    ("White Grapefruit Juice", [0.0138, 0.0188, 0.0568], [0.228, 0.24, 0.327]),
    ("Shampoo", [0.0141, 0.0457, 0.0617], [0.000718, 0.00083, 0.000902]),
    ("Strawberry Shampoo", [0.0145, 0.058, 0.0758], [0.000157, 0.000159, 1.52e-5]),
    ("Head & Shoulders Shampoo", [0.0846, 0.157, 0.204], [0.0238, 0.0288, 0.0343]),
    ("Lemon Tea Powder", [2.43, 4.58, 7.21], [0.0402, 0.0453, 0.0511]),
    ("Orange Powder", [0.00145, 0.00344, 0.00786], [0.000156, 0.000175, 0.000176]),
    ("Pink Lemonade Powder", [0.00117, 0.00237, 0.00319], [0.000121, 0.000131, 0.000125]),
    ("Cappuccino Powder", [35.8, 49.5, 61.1], [1.84, 2.59, 2.17]),
    ("Salt Powder", [0.284, 0.326, 0.341], [0.0273, 0.0325, 0.032]),
    ("Sugar Powder", [0.0126, 0.0311, 0.0501], [0.000223, 0.000255, 0.000271]),
    ("Suisse Mocha Powder", [17.5, 27.0, 35.4], [2.8, 3.55, 4.34]),
    ("Pacific Ocean Surface Water", [0.0318, 0.0313, 0.0301], [0.000176, 0.000321, 0.000196]),
];

/// Absorption and scattering coefficients.
fn measured(name: &str) -> Option<[Vec3; 2]> {
    let &(_, absorption, scattering) = MEASURED.iter().find(|known| known.0 == name)?;
    Some([absorption.into(), scattering.into()])
}

fn volume(coefficients: [Vec3; 2], anisotropy: f32) -> Volume {
    let [absorption, scattering] = coefficients.map(|coefficient| coefficient.max(Vec3::ZERO));
    let extinction = (absorption + scattering).clamp(Vec3::splat(1e-12), Vec3::splat(1e12));
    let distance = extinction.max_element().recip();
    Volume {
        attenuation_colour: (-extinction * distance).exp(),
        attenuation_distance: distance,
        scattering_albedo: (scattering / extinction).saturate(),
        scattering_anisotropy: anisotropy,
    }
}

/// An invisible surface around the medium.
pub(super) fn boundary(mut medium: Volume) -> Material {
    // Shadow rays pass only through the boundary of a medium that scatters.
    medium.scattering_albedo = medium.scattering_albedo.max(Vec3::splat(1e-6));
    Material { volume: Some(medium), ..Material::glass(1.0, 0.0) }
}

impl SceneBuilder<'_> {
    /// `transform` is the one that was current where the medium was defined.
    pub fn medium(&mut self, given: &Parameters, transform: DAffine3) -> Result<Medium> {
        let kind = given.word("type").unwrap_or_default();
        if kind == "homogeneous" {
            let coefficients = self.medium_coefficients(given)?;
            return Ok(Medium::Homogeneous(volume(coefficients, given.number_or("g", 0.0))));
        }
        if let Some(volume) = self.grid_medium(kind, given, transform)? {
            return Ok(Medium::Grid(volume.into()));
        }
        self.warn(format!("{} media were left out", quoted(kind)));
        given.mark_all_used();
        Ok(Medium::Unknown)
    }

    /// Of absorption and scattering.
    pub fn medium_coefficients(&mut self, given: &Parameters) -> Result<[Vec3; 2]> {
        let default = if self.is_v3() { measured("Wholemilk") } else { None };
        self.coefficients(given, "preset", default.unwrap_or([Vec3::ONE; 2]))
    }

    /// What fills a `subsurface` or `kdsubsurface` material.
    pub fn subsurface_medium(&mut self, kind: &str, given: &Parameters) -> Result<Volume> {
        // The measured coefficients already allow for the anisotropy.
        let anisotropy = if given.word("name").is_some() { 0.0 } else { given.number_or("g", 0.0) };
        let has_coefficients = given.list.iter().any(|p| matches!(&*p.name, "name" | "sigma_a"));
        if kind == "subsurface" && (has_coefficients || given.get("reflectance").is_none()) {
            let milk = measured("Wholemilk").unwrap_or_default();
            return Ok(volume(self.coefficients(given, "name", milk)?, anisotropy));
        }
        let colour = self.mean_or(given, "reflectance|Kd", Vec3::splat(0.5))?.saturate();
        let albedo = colour.map(single_scattering_albedo);
        let path = self.mean_or(given, "mfp", Vec3::ONE)? * given.number_or("scale", 1.0);
        let extinction = path.max(Vec3::splat(1e-9)).recip();
        Ok(volume([(1.0 - albedo) * extinction, albedo * extinction], anisotropy))
    }

    /// `preset` is the parameter that names a measured medium.
    fn coefficients(
        &mut self,
        given: &Parameters,
        preset: &str,
        default: [Vec3; 2],
    ) -> Result<[Vec3; 2]> {
        let name = given.word(preset);
        let preset = name.and_then(measured);
        if let (Some(name), None) = (name, preset) {
            self.warn(format!("there is no measured medium {}", quoted(name)));
        }
        let [mut absorption, mut scattering] = preset.unwrap_or(default);
        if preset.is_none() || self.is_v3() {
            absorption = self.mean_or(given, "sigma_a", absorption)?;
            scattering = self.mean_or(given, "sigma_s", scattering)?;
        }
        Ok([absorption, scattering].map(|coefficient| coefficient * given.number_or("scale", 1.0)))
    }

    /// The medium at this index, unless the file's integrator ignores media.
    fn rendered(&mut self, index: usize) -> Result<Option<&Medium>> {
        self.media.get(index)?;
        let default = if self.is_v3() { "path" } else { "volpath" };
        let integrator = self.integrator.as_deref().unwrap_or(default);
        if matches!(integrator, "volpath" | "simplevolpath" | "bdpt" | "mlt") {
            return self.media.get(index).map(Some);
        }
        self.warn(format!("media were left out, as pbrt's {} ignores them", quoted(integrator)));
        Ok(None)
    }

    /// None unless it is homogeneous, and is rendered.
    pub fn rendered_medium(&mut self, index: Option<usize>) -> Result<Option<Volume>> {
        let Some(index) = index else { return Ok(None) };
        let Some(Medium::Homogeneous(medium)) = self.rendered(index)? else { return Ok(None) };
        Ok(Some(*medium))
    }

    /// None unless it is a grid, and is rendered.
    pub fn rendered_grid(&mut self, index: usize) -> Result<Option<GridVolume>> {
        let Some(Medium::Grid(volume)) = self.rendered(index)? else { return Ok(None) };
        Ok(Some(GridVolume::clone(volume)))
    }

    /// Puts the whole scene, with its camera and lights, into a box of the camera's medium.
    pub fn surround_with_medium(&mut self, index: Option<usize>) -> Result<()> {
        let Some(medium) = self.rendered_medium(index)? else { return Ok(()) };
        self.warn("the camera's medium ends at a box of twice the scene's size");
        let scene = &mut self.imported.scene;
        let lights = scene.lights().filter(|(_, light)| light.kind != LightKind::Directional);
        let cameras = scene.cameras().iter().map(|camera| camera.position);
        let points = Bounds::around(lights.map(|(_, light)| light.position).chain(cameras));
        let bounds = scene.bounds().union(points);
        let size = Vec3::splat(2.0 * bounds.size().max_element() as f32);
        let material = Material { name: "camera medium".into(), ..boundary(medium) };
        let geometry = Geometry::Shape(Shape::Box { size }, scene.add_material(material)?);
        let placed = Instance::new(geometry, DAffine3::from_translation(bounds.centre()));
        scene.add_instance(Instance { name: "camera medium".into(), ..placed }).map(drop)
    }
}
