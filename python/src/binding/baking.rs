//! What a bake is asked for, and what it gives.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use rayfront::glam::{Vec2, Vec3};
use rayfront::{BakeOptions, Choice, Scene};

use super::arrays::Array;
use super::errors::{Result, invalid};
use super::process::compute;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BakeFields {
    objects: Vec<usize>,
    target: String,
    unwrap: String,
    margin: Option<u32>,
}

fn choice<T: Choice>(argument: &str, name: &str) -> Result<T> {
    let names = || Vec::from_iter(T::ALL.iter().map(|own| format!("'{}'", own.name()))).join(", ");
    let found = T::ALL.iter().find(|own| own.name() == name).copied();
    found.ok_or_else(|| invalid(format!("{argument} must be one of {}, not '{name}'", names())))
}

impl BakeFields {
    pub fn options(&self, scene: &Scene) -> Result<BakeOptions> {
        let ids: BTreeMap<_, _> = scene.instances().map(|(id, _)| (id.index(), id)).collect();
        let id =
            |index| ids.get(index).copied().ok_or_else(|| invalid(format!("objects: no {index}")));
        let mut options = BakeOptions::default();
        options.objects = self.objects.iter().map(id).collect::<Result<_>>()?;
        options.target = choice("target", &self.target)?;
        options.unwrap = choice("unwrap", &self.unwrap)?;
        options.margin = self.margin.unwrap_or(options.margin);
        Ok(options)
    }
}

#[pyclass(frozen, module = "rayfront._native")]
pub struct Baked(pub rayfront::Baked);

#[pymethods]
impl Baked {
    #[getter]
    fn is_unwrapped(&self) -> bool {
        self.0.is_unwrapped
    }

    /// The paths, the rays, and the seconds spent sampling.
    fn work(&self) -> (u64, u64, f64) {
        (self.0.paths, self.0.rays, self.0.render_time.as_secs_f64())
    }

    fn image(&self) -> Option<([u32; 2], Array<Vec3>)> {
        self.0.image.as_ref().map(|image| (image.size(), Array(image.pixels().into())))
    }

    fn objects(&self) -> Vec<(usize, Array<[Vec2; 3]>, Array<Vec3>)> {
        let objects = self.0.objects.iter();
        objects
            .map(|own| (own.instance.index(), Array(own.uvs.clone()), Array(own.colours.clone())))
            .collect()
    }

    fn left_out_of_glb(&self) -> Vec<String> {
        self.0.left_out_of_glb()
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        compute(py, || Ok(self.0.save(path)?))
    }
}
