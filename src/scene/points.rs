//! What is particular to the parts that are point clouds.

use glam::DVec3;

use super::Part;
use crate::math::{Bounds, percentile};

/// The share of the points that may be strays, at each end of an axis.
const STRAY_SHARE: f32 = 0.001;
const SAMPLES: usize = 1 << 14;

impl Part {
    /// A box around its points, without the few strays that lie far from the rest, as in most scans.
    pub(super) fn bounds_without_strays(&self) -> Bounds {
        let sampled: Vec<_> = self.spheres().step_by(self.radii.len() / SAMPLES + 1).collect();
        let corner = |share| {
            DVec3::from_array([0, 1, 2].map(|axis| {
                let places = sampled.iter().map(|(centre, _)| centre[axis] as f32);
                percentile(places, share).unwrap_or_default().into()
            }))
        };
        let (min, max) = (corner(STRAY_SHARE), corner(1.0 - STRAY_SHARE));
        let reach = min.distance(max) / 4.0;
        let near = Bounds { min: min - reach, max: max + reach };
        let kept = self.spheres().filter(|&(centre, _)| near.contains(centre));
        Bounds::union_of(kept.map(|(at, radius)| Bounds { min: at - radius, max: at + radius }))
    }
}

#[cfg(feature = "import-core")]
impl super::Scene {
    /// Gives every point that is shown this radius in the world, as its mesh's first instance places it.
    pub(crate) fn set_point_radius(&mut self, metres: f32) -> crate::Result<()> {
        let mut scales = std::collections::BTreeMap::new();
        for (_, instance) in self.instances() {
            if let super::Geometry::Mesh(id) = instance.geometry {
                scales.entry(id).or_insert_with(|| instance.transform.matrix3.determinant());
            }
        }
        scales.retain(|&id, _| self.mesh(id).point_count() > 0);
        for (id, determinant) in scales {
            // An animation may begin with the mesh scaled to nothing.
            let scale = if determinant.is_normal() { determinant.abs().cbrt() } else { 1.0 };
            let mut parts = self.mesh(id).parts().to_vec();
            let clouds = parts.iter_mut().filter(|part| part.is_cloud());
            let shown = clouds.flat_map(|part| &mut part.radii).filter(|own| **own > 0.0);
            shown.for_each(|own| *own = (f64::from(metres) / scale) as f32);
            self.set_mesh(id, super::Mesh::new(parts)?)?;
        }
        Ok(())
    }
}
