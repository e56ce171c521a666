//! The U-Net's shape, and the part of each tensor that a tile of the output depends on.

use glam::UVec2;

use crate::region::Region;

/// Radiance, albedo and normal.
pub(crate) const INPUT_CHANNELS: usize = 9;
/// Four poolings must divide an image's sides, and agree between its tiles.
pub(crate) const NETWORK_ALIGNMENT: u32 = 16;
/// How many pixels away a pixel can affect another.
pub(crate) const NETWORK_REACH: u32 = 96;
/// One for each tensor that is skipped from, and two that the rest take turns in.
pub(super) const BUFFERS: usize = 6;

/// Tensor 0 is the input, and layer n makes tensor n + 1 from tensor n.
pub(crate) struct Shape {
    pub name: &'static str,
    pub pools: bool,
    /// A tensor that joins the layer's input, once that has been upsampled.
    pub skips_from: Option<usize>,
}

const fn plain(name: &'static str) -> Shape {
    Shape { name, pools: false, skips_from: None }
}

const fn down(name: &'static str) -> Shape {
    Shape { pools: true, ..plain(name) }
}

const fn up(name: &'static str, skips_from: usize) -> Shape {
    Shape { skips_from: Some(skips_from), ..plain(name) }
}

pub(crate) const LAYERS: [Shape; 16] = [
    plain("enc_conv0"),
    down("enc_conv1"),
    down("enc_conv2"),
    down("enc_conv3"),
    down("enc_conv4"),
    plain("enc_conv5a"),
    plain("enc_conv5b"),
    up("dec_conv4a", 4),
    plain("dec_conv4b"),
    up("dec_conv3a", 3),
    plain("dec_conv3b"),
    up("dec_conv2a", 2),
    plain("dec_conv2b"),
    up("dec_conv1a", 0),
    plain("dec_conv1b"),
    plain("dec_conv0"),
];

pub(super) fn buffer_of(tensor: usize) -> usize {
    let mut kept = LAYERS.iter().filter_map(|layer| layer.skips_from);
    kept.position(|skipped| skipped == tensor).map_or(tensor % 2, |nth| 2 + nth)
}

/// The texels that cover it at half the resolution.
pub(super) fn halved(part: Region) -> Region {
    Region::between(part.origin / 2, (part.end() + 1) / 2)
}

/// The rectangle of each tensor that `tile` needs. Tiles overlap widely only in the cheap early
/// layers, and each gets the very values that one large tile would.
pub(super) fn rectangles(tile: Region, image: UVec2) -> [Region; LAYERS.len() + 1] {
    let doubled = |part: Region| Region::between(part.origin * 2, part.end() * 2);
    let mut whole =
        Region::whole(image.map(|side| side.next_multiple_of(NETWORK_ALIGNMENT)).into());
    let mut needed = [tile; LAYERS.len() + 1];
    // The way down always needs more of a tensor than the layer that it skips to.
    for (index, layer) in LAYERS.iter().enumerate().rev() {
        let mut part = needed[index + 1];
        if layer.pools {
            (part, whole) = (doubled(part), doubled(whole));
        }
        part = part.grown(1).overlap(whole);
        if layer.skips_from.is_some() {
            (part, whole) = (halved(part), halved(whole));
        }
        needed[index] = part;
    }
    needed
}
