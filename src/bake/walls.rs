//! Finds the footprints that a wall stands on, with rays along the surface.

use glam::{DVec3, Vec2, Vec3};

use super::footprints::Anchor;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::pack::Effort;
use crate::query::{Ray, RayCaster, SurfaceHit};
use crate::scene::{AlphaMode, Scene};

/// In an anchor's axes. Each is opposite the next. A straight wall that crosses a texel cuts off a
/// corner, so the diagonals find it.
const DIAGONALS: [Vec2; 4] =
    [Vec2::new(1.0, 1.0), Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
const STRAIGHTS: [Vec2; 4] = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
/// In lengths of a diagonal. The corners are at 0.5, from an anchor that is in the middle.
const CUT_WITHIN: f32 = 0.75;
/// In metres. Anything wider may be a room whose faces point outwards.
const THICKEST_WALL: f32 = 1.0;
const ANCHORS_PER_QUERY: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cover {
    Open,
    /// A face crosses it, so its other side may be in another room.
    Cut,
    /// It is inside a wall or another thin solid.
    Buried,
    /// The backs of faces surround it from further away. It is buried if it gets no light.
    Enclosed,
}

/// An opaque face that a ray has met.
#[derive(Clone, Copy)]
struct Face {
    t: f32,
    metres: f32,
    normal: Vec3,
    is_back: bool,
}

type Faces = [Option<Face>; 4];

/// None if `keep_going` said no.
pub(super) async fn covers(
    gpu: &Gpu,
    scene: &Scene,
    anchors: &[Anchor],
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<Option<Vec<Cover>>> {
    // So few rays do not repay a better tree.
    let mut caster = RayCaster::with_effort(gpu, scene, Effort::Quick)?;
    let probe = Probe { centre: caster.recentre(), caster, scene };
    let mut covers = Vec::with_capacity(anchors.len());
    for anchors in anchors.chunks(ANCHORS_PER_QUERY) {
        if !keep_going() {
            return Ok(None);
        }
        let diagonals = probe.faces(anchors.iter(), DIAGONALS).await?;
        let is_suspect = |faces: &Faces| backs(faces) >= 2;
        let suspects = anchors.iter().zip(&diagonals).filter(|(_, faces)| is_suspect(faces));
        let mut straights = probe.faces(suspects.map(|own| own.0), STRAIGHTS).await?.into_iter();
        covers.extend(diagonals.iter().map(|faces| {
            let more = is_suspect(faces).then(|| straights.next()).flatten();
            cover_of(faces, &more.unwrap_or_default())
        }));
    }
    Ok(Some(covers))
}

fn backs(faces: &Faces) -> usize {
    faces.iter().flatten().filter(|face| face.is_back).count()
}

/// Where two walls overlap, three of the eight rays in one may meet the other's front.
fn cover_of(diagonals: &Faces, straights: &Faces) -> Cover {
    let is_thin = diagonals.chunks(2).chain(straights.chunks(2)).any(|pair| match pair {
        // Faces that meet in a corner are near each other too.
        [Some(a), Some(b)] if a.is_back && b.is_back => {
            a.normal.dot(b.normal) < -0.5 && a.metres + b.metres < THICKEST_WALL
        }
        _ => false,
    });
    match backs(diagonals) + backs(straights) {
        5.. if is_thin => Cover::Buried,
        7.. => Cover::Enclosed,
        _ if diagonals.iter().flatten().any(|face| face.t < CUT_WITHIN) => Cover::Cut,
        _ => Cover::Open,
    }
}

struct Probe<'a> {
    caster: RayCaster,
    centre: DVec3,
    scene: &'a Scene,
}

impl Probe<'_> {
    async fn faces(
        &self,
        anchors: impl Iterator<Item = &Anchor>,
        ways: [Vec2; 4],
    ) -> Result<Vec<Faces>> {
        let rays_of = |&Anchor { position, axes: [u, v] }: &Anchor| {
            let ray = |way: Vec2| {
                let ray = Ray::new((position - self.centre).as_vec3(), u * way.x + v * way.y);
                let is_usable = ray.direction.length_squared().is_normal();
                if is_usable { ray } else { Ray::new(ray.origin, Vec3::X).within(0.0, 0.0) }
            };
            ways.map(ray)
        };
        let rays: Vec<_> = anchors.flat_map(rays_of).collect();
        let hits = self.caster.surfaces(&rays).await?;
        let faces: Vec<_> = rays.iter().zip(hits).map(|(ray, hit)| self.face(ray, hit)).collect();
        Ok(faces.as_chunks().0.to_vec())
    }

    /// None if light may pass there.
    fn face(
        &self,
        ray: &Ray,
        SurfaceHit { hit, normal, material, .. }: SurfaceHit,
    ) -> Option<Face> {
        let material = self.scene.material(material?);
        let is_opaque = self.scene.instance(hit.instance_id()?).visibility.shadows
            && material.alpha_mode == AlphaMode::Opaque
            && !material.transmits();
        let (metres, is_back) = (hit.t * ray.direction.length(), normal.dot(ray.direction) > 0.0);
        is_opaque.then_some(Face { t: hit.t, metres, normal, is_back })
    }
}
