//! What a triangle's properties put on it, as layers of colour and texture, and how they blend.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::groups::{Blend, Entries, Groups, entry, linear};
use super::model::Properties;
use crate::error::{Result, require};
use crate::import::invalid;
use crate::math::{linear_to_srgb, to_byte};
use crate::scene::{Bitmap, Wrap};

/// A triangle's layers, from the bottom up.
#[derive(Default)]
pub(super) struct Stack {
    pub layers: Vec<(Layer, Blend)>,
    /// The group and index of the base material or mixture that is the lowest layer, if one is.
    pub base: Option<[u32; 2]>,
    /// The id of its display properties, and the index into them.
    pub finish: Option<[u32; 2]>,
}

/// With a value for each corner.
#[derive(Clone, Copy)]
pub(super) enum Layer {
    Colour([Vec4; 3]),
    Texture { image: u32, uvs: [Vec2; 3] },
}

impl Stack {
    /// Replaces the layers. The stack is reused, since a mesh may have another on each triangle.
    pub fn read(&mut self, groups: &Groups, properties: Properties) -> Result<()> {
        self.layers.clear();
        (self.base, self.finish) = (None, None);
        let Properties { group, indices: corners } = properties;
        let Some(Entries::Stacks { layers, indices }) =
            groups.properties.get(&group).map(|group| &group.entries)
        else {
            return self.push(groups, properties, Blend::Mix);
        };
        require!(!layers.is_empty(), "group {group} has no layers");
        let lists = each_corner(indices, group, corners)?;
        layers.iter().enumerate().try_for_each(|(layer, &(group, blend))| {
            let indices = lists.map(|list| list.get(layer).copied().unwrap_or(0));
            self.push(groups, Properties { group, indices }, blend)
        })
    }

    fn push(&mut self, groups: &Groups, properties: Properties, blend: Blend) -> Result<()> {
        let Properties { group: id, indices: corners @ [first, ..] } = properties;
        let absent = || invalid(format!("there is no property group {id}"));
        let group = groups.properties.get(&id).ok_or_else(absent)?;
        let (mut finishes, mut base) = (group.finishes, Some([id, first]));
        let layer = match &group.entries {
            Entries::Bases(bases) => {
                let base = entry(bases, id, first)?;
                finishes = finishes.or(base.finishes);
                Layer::Colour([base.colour; 3])
            }
            Entries::Mixtures { bases, members, weights } => {
                Layer::Colour([mixture(groups, *bases, members, entry(weights, id, first)?)?; 3])
            }
            Entries::Colours(colours) => {
                base = None;
                Layer::Colour(each_corner(colours, id, corners)?.map(|colour| *colour))
            }
            Entries::Coordinates { image, uvs } => {
                base = None;
                Layer::Texture { image: *image, uvs: each_corner(uvs, id, corners)?.map(|uv| *uv) }
            }
            Entries::Stacks { .. } => {
                return Err(invalid(format!("the multi-properties {id} are a layer of others")));
            }
        };
        if self.layers.is_empty() {
            // Textured display properties have one entry, whatever the coordinates.
            let index = if matches!(layer, Layer::Texture { .. }) { 0 } else { first };
            (self.base, self.finish) = (base, finishes.map(|finishes| [finishes, index]));
        }
        self.layers.push((layer, blend));
        Ok(())
    }
}

fn each_corner<T>(entries: &[T], group: u32, [a, b, c]: [u32; 3]) -> Result<[&T; 3]> {
    Ok([entry(entries, group, a)?, entry(entries, group, b)?, entry(entries, group, c)?])
}

fn mixture(groups: &Groups, id: u32, members: &[u32], weights: &[f64]) -> Result<Vec4> {
    let Some(Entries::Bases(bases)) = groups.properties.get(&id).map(|group| &group.entries) else {
        return Err(invalid(format!("there are no base materials {id}")));
    };
    let weight = |member: usize| weights.get(member).map_or(0.0, |weight| weight.clamp(0.0, 1.0));
    let total: f64 = (0..members.len()).map(weight).sum();
    let share =
        |member| if total > 0.0 { weight(member) / total } else { 1.0 / members.len() as f64 };
    let shares = members.iter().enumerate();
    shares.map(|(member, &at)| Ok(entry(bases, id, at)?.colour * share(member) as f32)).sum()
}

/// The colour of layers from the bottom up, with the share of the lowest that stays bare in `w`.
/// The lowest is opaque.
pub(super) fn blended(mut layers: impl Iterator<Item = (Vec4, Blend)>) -> Vec4 {
    let lowest = layers.next().map_or(Vec4::ONE, |(colour, _)| colour.with_w(1.0));
    layers.fold(lowest, |below, (colour, blend)| match blend {
        Blend::Mix => below.lerp(colour.with_w(0.0), colour.w),
        Blend::Multiply => below * colour.with_w(1.0),
    })
}

/// The map from one layer's coordinates to another's. None if the first are in a line.
pub(super) fn between(from: [Vec2; 3], to: [Vec2; 3]) -> Option<Affine2> {
    if from == to {
        return Some(Affine2::IDENTITY);
    }
    let frame = |[a, b, c]: [Vec2; 3]| Affine2::from_cols(b - a, c - a, a);
    (frame(from).matrix2.determinant().abs() > 1e-12).then(|| frame(to) * frame(from).inverse())
}

/// The nearest pixel, as linear RGBA.
pub(super) fn sample(image: &Bitmap, wrap: [Wrap; 2], uv: Vec2) -> Vec4 {
    let [u, v] = [0, 1].map(|axis| match wrap[axis] {
        Wrap::Repeat => uv[axis].rem_euclid(1.0),
        Wrap::Mirror => 1.0 - (1.0 - uv[axis].rem_euclid(2.0)).abs(),
        Wrap::Clamp => uv[axis],
    });
    let [width, height] = image.size().map(|side| side as usize);
    let pixel = |along: f32, side: usize| ((along * side as f32) as usize).min(side - 1);
    linear(image.pixels()[pixel(1.0 - v, height) * width + pixel(u, width)])
}

pub(super) fn encoded(colour: Vec3) -> [u8; 4] {
    colour.map(linear_to_srgb).extend(1.0).to_array().map(to_byte)
}
