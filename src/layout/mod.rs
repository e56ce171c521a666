//! Everything that Rust and WGSL must agree on, declared once. Shaders get generated declarations.

mod pool;
mod records;
mod variant;

use std::fmt::Write;

pub(crate) use pool::SLOTS_PER_BLOCK;
pub(crate) use records::*;
pub(crate) use variant::ShaderVariant;

/// The unit of every storage table. Floats travel as bits, so that no integer is ever flushed.
pub(crate) type Row = [u32; 4];

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)+
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

constants! {
    NONE = u32::MAX;
    /// In place of an instance: the driver ended traversal early, as Mesa 22's lavapipe does.
    CUT_SHORT = u32::MAX - 1;
    /// In the word that answers a query: the driver did not cut it short.
    ANSWERED = 1 << 31;
    /// In a count of crossings: a triangle that is in several leaves may have counted twice.
    MAY_HAVE_REPEATS = 1 << 30;

    /// The rows across the texture in which a table goes on past its binding.
    OVERFLOW_WIDTH = 4096;

    /// In a triangle's `part`: it is in the merged tree, and the bits between name its TLAS instance.
    MERGED_TRIANGLE = 1 << 31;
    MERGED_PART_BITS = 12;
    /// In a triangle's `vertices`: the record holds a point of a cloud, and the low half is its alpha.
    POINT_MARK = 0xffff << 16;
    /// In a triangle's `part`: the record holds a curve's segment, and the bits between say how it bends.
    CURVE_MARK = 1 << 30;
    CURVE_PART_BITS = 22;
    /// In the flags of a TLAS instance. It has points or curves, or it moves, so neither the rasteriser
    /// nor the device's ray tracing gets it.
    INSTANCE_NEEDS_SOFTWARE = 1 << 27;
    /// Its transform changes while the shutter is open, and its mesh does.
    INSTANCE_MOVES = 1 << 26;
    INSTANCE_DEFORMS = 1 << 25;

    MATERIAL_MASK = 1;
    MATERIAL_BLEND = 2;
    MATERIAL_SINGLE_SIDED = 4;
    /// Camera rays pass through the back.
    MATERIAL_CULLED = 8;
    MATERIAL_FOG_BOUNDARY = 16;
    MATERIAL_UNLIT = 32;
    MATERIAL_CATCHER = 64;
    /// Smooth glass. Its parts are panes if their shape suits.
    MATERIAL_PANE = 128;
    /// Glass or a mirror, and smooth enough to throw a caustic.
    MATERIAL_CASTER = 256;
    MATERIAL_HAIR = 512;

    /// Each face has another against its back, which shows that side.
    PART_TWINNED = 1;
    /// Shadow rays pass through it.
    PART_PANE = 2;
    /// A pane that is curved: the wall of a bulb or a shade.
    PART_SHELL = 4;
    /// Photons scatter at it.
    PART_CASTER = 8;
    /// It sends photons.
    PART_SMALL_LAMP = 16;
    PART_CURVES = 32;

    /// A light sends photons if it fills less than one over this many steradians.
    HARD_LIGHT_DENSITY = 20;

    /// In the flags of an instance or a light. They lie above those of materials.
    HIDDEN_FROM_CAMERA = 1 << 28;
    HIDDEN_FROM_REFLECTIONS = 1 << 29;
    HIDDEN_FROM_SHADOWS = 1 << 30;
    HIDDEN_FROM_ANY = 7 << 28;

    LIGHT_RECTANGLE = 1;
    LIGHT_DISC = 2;
    /// A softbox that sends photons.
    LIGHT_SMALL = 4;

    /// Also a spot light or a softbox.
    SOURCE_POINT = 0;
    SOURCE_SUN = 1;
    SOURCE_SKY = 2;
    SOURCE_LAMP = 3;

    FRAGMENT_IS_PARALLELOGRAM = 1;

    BATCH_CAMERA = 0;
    BATCH_PHOTONS = 1;
    /// These two take pixels from all over the frame, and add nothing to the film.
    BATCH_TRAINING = 2;
    BATCH_TRIAL = 3;
    BATCH_KINDS = 4;

    /// The cells of the guiding field, and the most foci that they choose among.
    GUIDE_SLOTS = 1 << 15;
    MOST_FOCI = 16;
    /// The words of a cell after its key, and of its sums.
    GUIDE_CELL_WORDS = 4 + MOST_FOCI / 4 + MOST_FOCI;
    GUIDE_SUM_WORDS = 8 + 2 * MOST_FOCI;
    /// The paths of a round of training that each leave a ray for fitting the foci.
    TRAINING_RAYS = 1 << 15;
    /// How many paths a guided one may split into, and the vertices that a training path has.
    MOST_BRANCHES = 4;
    TRAINING_VERTICES = 6;

    /// Two of the ranks of coincident faces.
    RANK_ENTERING_SOLID = 3;
    LAST_RANK = 7;

    /// How many hidden boundaries, such as those of fog, a path that takes all its bounces may cross.
    MAX_CROSSINGS = 16;

    TEXTURE_CLAMP_U = 1;
    TEXTURE_CLAMP_V = 2;
    TEXTURE_MIRROR_U = 4;
    TEXTURE_MIRROR_V = 8;
    TEXTURE_NEAREST = 16;
    TEXTURE_SECOND_UVS = 32;
    /// It is in the atlas of half floats.
    TEXTURE_FLOAT = 64;

    VERTEX_NORMAL = 1;
    VERTEX_TANGENT = 2;
    VERTEX_COLOUR = 4;
    VERTEX_UV0 = 8;
    VERTEX_UV1 = 16;

    LIGHT_NODE_LEAF = 1 << 31;
    LIGHT_NODE_TWO_SIDED = 1 << 30;
    /// A leaf's emitter, or an inner node's first child.
    LIGHT_NODE_INDEX = (1 << 30) - 1;

    FILTER_BOX = 0;
    FILTER_TENT = 1;
    FILTER_GAUSSIAN = 2;

    TONE_NEUTRAL = 0;
    TONE_AGX = 1;
    TONE_LINEAR = 2;

    CHANNEL_COLOUR = 0;
    CHANNEL_ALBEDO = 1;
    CHANNEL_NORMAL = 2;
    CHANNEL_DEPTH = 3;
    CHANNEL_VARIANCE = 4;

    /// The rows of the buffer that sizes indirect dispatches.
    DISPATCH_PATHS = 0;
    DISPATCH_PATH_RAYS = 1;
    DISPATCH_SHADOW_RAYS = 2;
    DISPATCH_COUNT = 3;

    TOTAL_PRIMARY = 0;
    TOTAL_BOUNCE = 1;
    TOTAL_SHADOW = 2;
    /// Plus one of the three kinds of ray above.
    TOTAL_NODES = 3;
    TOTAL_TRIANGLES = 6;
    TOTAL_CUT_SHORT = 9;
    /// Entries into a medium with a full stack, and paths that were dropped after the last round.
    TOTAL_TOO_NESTED = 10;
    TOTAL_OUT_OF_ROUNDS = 11;
    TOTAL_WORDS = 24;

    ALBEDO_STEPS = 32;
    ALBEDO_IORS = 16;
    ALBEDO_ANISOTROPIES = 12;
    ALBEDO_SLICES = ALBEDO_IORS + 1 + ALBEDO_ANISOTROPIES;
    METER_CELLS = 32;
}

/// A WGSL declaration, and the name by which a shader shows that it needs it.
pub(crate) struct Declaration {
    pub name: String,
    pub text: String,
}

impl Declaration {
    pub fn constant(name: &str, value: impl std::fmt::Display) -> Self {
        Self { name: name.into(), text: format!("const {name} = {value};\n") }
    }
}

/// Every declaration that does not depend on the scene.
pub(crate) fn declarations() -> Vec<Declaration> {
    let constants =
        CONSTANTS.iter().map(|(name, value)| Declaration::constant(name, format!("{value}u")));
    let records = RECORDS.iter().flat_map(Record::declarations);
    constants.chain(records).chain([sobol_columns()]).collect()
}

/// `HeadOn` as `head_on`.
pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// The generator matrices of Sobol's second to fourth dimensions, bit-reversed, 16 bits each.
fn sobol_columns() -> Declaration {
    // Direction numbers for the polynomials x + 1, x^2 + x + 1 and x^3 + x + 1 (Joe and Kuo 2008).
    let mut m: [Vec<u32>; 3] = [vec![1], vec![1, 3], vec![1, 3, 1]];
    for k in 1..16 {
        m[0].push(m[0][k - 1] << 1 ^ m[0][k - 1]);
        if k >= 2 {
            m[1].push(m[1][k - 1] << 1 ^ m[1][k - 2] << 2 ^ m[1][k - 2]);
        }
        if k >= 3 {
            m[2].push(m[2][k - 2] << 2 ^ m[2][k - 3] << 3 ^ m[2][k - 3]);
        }
    }
    let mut columns = String::new();
    for k in 0..16 {
        let [second, third, fourth] = m.each_ref().map(|m| (m[k] << (31 - k)).reverse_bits());
        let _ = write!(columns, "vec2u({second}u, {}u), ", third | fourth << 16);
    }
    Declaration::constant("SOBOL_COLUMNS", format!("array({columns})"))
}
