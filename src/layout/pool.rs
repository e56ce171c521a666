//! The records of the path pool. A field takes room only in a variant that has its feature: in any
//! other it reads as zero, and writing it does nothing.
//!
//! For a record `Name` with a field `field`, WGSL gets the struct, `load_name(slot)`,
//! `store_name(slot, value)`, `name_field(slot)` and `set_name_field(slot, value)`.

use super::{Declaration, MOST_BRANCHES, ShaderVariant, TRAINING_VERTICES, snake_case};

/// Neighbouring invocations take neighbouring slots of a queue. So this many slots keep each of
/// their words side by side, and a GPU reads them with one access.
pub(crate) const SLOTS_PER_BLOCK: u32 = 64;

#[derive(Clone, Copy)]
enum Kind {
    /// A `u32` of this many bits, which may share a word with its neighbours.
    Bits(u32),
    Bool,
    Floats(u32),
    /// A unit `vec3f` in one word.
    Direction,
    /// A vector of this many `u32`s.
    Words(u32),
}

struct Field {
    name: &'static str,
    kind: Kind,
    exists: fn(&ShaderVariant) -> bool,
}

struct Record {
    name: &'static str,
    /// How many of them there are for each path of a batch.
    copies: u32,
    /// Whether it is read in the order of its slots.
    is_queued: bool,
    fields: &'static [Field],
}

macro_rules! fields {
    ($($(#[doc = $doc:literal])* $name:ident: $kind:expr $(, if $exists:expr)?;)+) => {{
        use Kind::*;
        &[$(Field { name: stringify!($name), kind: $kind, exists: fields!(@exists $($exists)?) }),+]
    }};
    (@exists) => { |_| true };
    (@exists $exists:expr) => { $exists };
}

/// They lie in the pool in this order.
const RECORDS: [Record; 5] = [
    // A live path. Shading reads one queue of these and fills the other.
    Record {
        name: "Path",
        copies: 2,
        is_queued: true,
        fields: fields! {
            origin: Floats(3);
            direction: Floats(3);
            throughput: Floats(3);
            /// The slot of its `PathResult`.
            result: Bits(24);
            /// Whether light at the origin was sampled only on the side of `normal`.
            is_one_sided: Bool;
            has_guides: Bool, if |v| v.keeps_guides;
            has_wavelength: Bool, if |v| v.has_dispersion;
            /// Whether it has left a rough lobe.
            has_spread: Bool, if |v| v.only_direct || v.has_photons || v.has_hidden_lights;
            /// Whether it has met a shadow catcher, straight from the camera or through glass.
            was_caught: Bool, if |v| v.has_catchers;
            /// Whether its ray is the one that left that catcher.
            leaves_catcher: Bool, if |v| v.has_catchers;
            /// Whether the last vertex that was not glass or a mirror gathered photons for this ray,
            /// and whether glass or a mirror has turned the ray since.
            follows_gather: Bool, if |v| v.has_photons;
            is_turned: Bool, if |v| v.has_photons;
            /// Its `Sampler`.
            sample_seed: Bits(32);
            sample_index: Bits(16);
            bounces: Bits(16);
            /// Its bounces when it met the catcher.
            caught_at: Bits(11), if |v| v.has_catchers && v.has_see_through_glass;
            /// Whether anything but glass has scattered it, since the camera or else the catcher.
            has_left_glass: Bool, if |v| v.has_see_through_glass;
            /// The density of the direction; 0 from the source or a smooth lobe.
            pdf: Floats(1);
            /// The light that the guiding field expects of its pixel; 0 until it has met a cell.
            pixel_light: Floats(1), if |v| v.is_guided;
            /// How many result slots it has beside its own, for the branches that it may split into.
            spare_slots: Bits(8), if |v| v.is_guided;
            /// One of `wgsl/scene/visibility.wgsl`'s kinds of ray, once it has scattered.
            kind: Bits(2), if |v| v.has_ray_kinds();
            /// The shading normal at the origin.
            normal: Direction, if |v| v.has_area_lights || v.has_softboxes || (v.has_sky && !v.has_sky_map);
            /// How far the ray has come through panes before `origin`, and its balance in them.
            pane_distance: Floats(1), if |v| v.has_panes && (v.has_area_lights || v.has_softboxes);
            pane_balance: Floats(1), if |v| v.has_panes && v.has_volumes;
            /// The ray cone's width at the origin, and its growth (Akenine-Möller et al. 2019).
            cone: Floats(2), if |v| v.used_slots != 0;
            media: Words(4), if |v| v.has_volumes;
            /// The last hidden boundary on this ray. The ray goes on from there with its origin
            /// unchanged, which MIS needs.
            resume_t: Floats(1), if |v| v.has_volumes;
            resume_instance: Bits(32), if |v| v.has_volumes;
            resume_primitive: Bits(32), if |v| v.has_volumes && v.has_coincident_faces;
            crossings: Bits(16), if |v| v.has_volumes;
            /// From 0, when the shutter opens, to below 1.
            time: Floats(1), if |v| v.has_motion;
        },
    },
    // What the ray of the path at the same place in its queue has met.
    Record {
        name: "PathHit",
        copies: 1,
        is_queued: true,
        fields: fields! {
            instance: Bits(32);
            slot: Bits(32);
            /// As in `Hit`.
            uv: Floats(2);
            t: Floats(1), if |v| v.has_shapes || v.has_volumes || v.has_huge_triangles || v.has_softboxes || v.has_grids;
            /// Whether it is a collision in a volume from grids, whose number is then in `slot`.
            is_in_volume: Bool, if |v| v.has_grids;
            /// The boundaries of media that coincide with the hit, or 0.
            boundaries: Words(2), if |v| v.has_volumes && v.has_coincident_faces;
            /// The light of the photons there, on a surface that faces it, and where it comes from.
            caustic: Floats(3), if |v| v.has_photons;
            caustic_direction: Direction, if |v| v.has_photons;
            /// The trail to the light that resampling chose there, and its weight; 0 if it chose none.
            light_trail: Bits(32), if |v| v.resamples_lights;
            light_weight: Floats(1), if |v| v.resamples_lights;
        },
    },
    Record {
        name: "ShadowRay",
        copies: 1,
        is_queued: true,
        fields: fields! {
            origin: Floats(3);
            direction: Floats(3);
            length: Floats(1);
            /// What the result gains if nothing is in the way.
            light: Floats(3);
            result: Bits(24);
            /// Whether that light has scattered more than once.
            is_indirect: Bool;
            /// Whether it comes from the environment, and not from a light.
            is_sky: Bool, if |v| v.sky_passes_backs;
            /// Whether it goes on from a scattered ray that has met a one-sided wall.
            is_past_wall: Bool, if |v| v.sky_passes_backs;
            /// How many faces of panes it may cross, since each is a scattering event.
            spare_bounces: Bits(6), if |v| v.has_panes;
            /// The innermost solid at its origin, and the sum over the fogs there.
            solid: Bits(16), if |v| v.has_volumes;
            fog_extinction: Floats(3), if |v| v.has_scattering;
            /// Whether it is for glossy lobes, and one more than the instance that it goes to, or 0.
            is_glossy: Bool, if |v| v.has_hidden_objects;
            lamp: Bits(25), if |v| v.has_hidden_objects;
            /// Whether shadow catchers stop it, even those that are hidden from reflections.
            meets_catchers: Bool, if |v| v.has_hidden_objects && v.has_catchers;
            time: Floats(1), if |v| v.has_motion;
            /// For its random numbers in volumes.
            seed: Bits(32), if |v| v.has_grids;
        },
    },
    // What one sample of one pixel has found. Its slot is the pixel's place in the batch times the
    // batch's samples, plus the sample's, and it stays there while the path moves through queues.
    Record {
        name: "PathResult",
        copies: 1,
        is_queued: false,
        fields: fields! {
            /// Light that scattered on its way.
            scattered: Floats(3);
            /// Light straight from an emitter or the sky.
            seen: Floats(3);
            /// The luminance that a shadow catcher would get if nothing stood on it.
            unshadowed: Floats(1), if |v| v.has_catchers;
            /// The colour that glass and mirrors give to the catcher's light.
            tint: Floats(3), if |v| v.has_catchers && (v.has_panes || v.has_photons || v.has_see_through_glass);
            /// The light that had scattered before the path met the catcher.
            before_catcher: Floats(3), if |v| v.has_catchers && (v.has_see_through_glass || v.has_glow);
            /// The share of the background that shows through glass or, in an opaque picture, the
            /// light of the sky behind the catcher.
            transmitted: Floats(3), if |v| v.has_see_through_glass;
            /// The direction of the camera's ray, if that met glass.
            view: Direction, if |v| v.has_see_through_glass;
            /// How many `TrainingVertex` records it has.
            training_vertices: Bits(4), if |v| v.is_guided;
            /// Whether the path has found the sky behind a wall, and so looks only for other light.
            has_left_for_sky: Bool, if |v| v.sky_passes_backs;
            albedo: Floats(3), if |v| v.keeps_guides;
            normal: Floats(3), if |v| v.keeps_guides;
            depth: Floats(1), if |v| v.keeps_guides;
            /// One more than the index of the first instance met; 0 for none.
            id: Bits(25), if |v| v.keeps_guides;
            /// Whether that is mostly a mirror or clear glass.
            is_specular: Bool, if |v| v.keeps_guides;
            met_sky: Bool, if |v| v.keeps_matte;
            met_catcher: Bool, if |v| v.has_catchers;
            met_glass: Bool, if |v| v.has_see_through_glass;
        },
    },
    // A vertex of a path that trains the guiding field. Each sample has a run of them.
    Record {
        name: "TrainingVertex",
        copies: TRAINING_VERTICES.div_ceil(MOST_BRANCHES),
        is_queued: false,
        fields: fields! {
            /// Its cell's.
            key: Bits(32), if |v| v.trains;
            /// What the result gains for each unit of the cell's light.
            response: Floats(1), if |v| v.trains;
            /// The luminances of the result's `scattered` and `seen` on arriving.
            found: Floats(2), if |v| v.trains;
            position: Floats(3), if |v| v.trains;
            /// Its scattered ray, the BSDF's density for that, and the distance to its hit or else 0.
            direction: Direction, if |v| v.trains;
            bsdf_pdf: Floats(1), if |v| v.trains;
            length: Floats(1), if |v| v.trains;
        },
    },
];

impl Kind {
    fn bits(self) -> u32 {
        match self {
            Self::Bits(bits) => bits,
            Self::Bool => 1,
            Self::Floats(count) | Self::Words(count) => 32 * count,
            Self::Direction => 32,
        }
    }

    fn wgsl(self) -> &'static str {
        match self {
            Self::Bits(_) => "u32",
            Self::Bool => "bool",
            Self::Floats(1) => "f32",
            Self::Floats(2) => "vec2f",
            Self::Floats(_) | Self::Direction => "vec3f",
            Self::Words(2) => "vec2u",
            Self::Words(_) => "vec4u",
        }
    }

    /// The value, from its words. A narrow one starts `shift` bits up.
    fn decoded(self, words: &[String], shift: u32) -> String {
        let first = &words[0];
        match self {
            Self::Bits(bits) => format!("({first} >> {shift}u) & {}u", u32::MAX >> (32 - bits)),
            Self::Bool => format!("({first} & {}u) != 0u", 1u32 << shift),
            Self::Floats(_) => {
                let floats: Vec<_> = words.iter().map(|w| format!("bitcast<f32>({w})")).collect();
                format!("{}({})", self.wgsl(), floats.join(", "))
            }
            Self::Direction => format!("unpack_direction({first})"),
            Self::Words(_) => format!("{}({})", self.wgsl(), words.join(", ")),
        }
    }

    /// Its share of each of its words.
    fn encoded(self, value: &str, shift: u32) -> Vec<String> {
        match self {
            Self::Bits(_) | Self::Bool => vec![format!("(u32({value}) << {shift}u)")],
            Self::Floats(1) => vec![format!("bitcast<u32>({value})")],
            Self::Floats(count) => {
                (0..count).map(|n| format!("bitcast<u32>({value}[{n}])")).collect()
            }
            Self::Direction => vec![format!("pack_direction({value})")],
            Self::Words(count) => (0..count).map(|n| format!("{value}[{n}]")).collect(),
        }
    }
}

impl Record {
    /// The first bit of each field that exists, and the length in words. No narrow field straddles.
    fn lay_out(&self, variant: &ShaderVariant) -> (Vec<Option<u32>>, u32) {
        let mut end = 0u32;
        let starts = self.fields.iter().map(|field| {
            let bits = (field.exists)(variant).then(|| field.kind.bits())?;
            let start = if end % 32 + bits > 32 { end.next_multiple_of(32) } else { end };
            end = start + bits;
            Some(start)
        });
        (starts.collect(), end.div_ceil(32))
    }

    /// The pool has `before` words for each path ahead of these records.
    fn declarations(&self, variant: &ShaderVariant, before: u32) -> Vec<Declaration> {
        let (name, snake, (starts, length)) =
            (self.name, snake_case(self.name), self.lay_out(variant));
        let block = if self.is_queued { SLOTS_PER_BLOCK } else { 1 };
        let word = |index: u32| format!("pool[at + {}u]", index * block);
        let function = |name: String, rest: &str, body: String| {
            let at = format!("slot / {block}u * {}u + slot % {block}u", block * length);
            let at = format!("let at = batch.capacity * {before}u + {at};");
            Declaration { text: format!("fn {name}(slot: u32{rest} {{ {at} {body} }}\n"), name }
        };

        let (mut all, mut members, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut shares = vec![Vec::new(); length as usize];
        for (&Field { name: field, kind, .. }, start) in self.fields.iter().zip(starts) {
            let (mut value, mut writes) = (format!("{}()", kind.wgsl()), String::new());
            if let Some((first, shift)) = start.map(|bit| (bit / 32, bit % 32)) {
                let words: Vec<_> = (first..first + kind.bits().div_ceil(32)).map(word).collect();
                value = kind.decoded(&words, shift);
                let others = !(u32::MAX >> 32u32.saturating_sub(kind.bits()) << shift);
                for (word, share) in words.iter().zip(kind.encoded("value", shift)) {
                    writes += &match others {
                        0 => format!("{word} = {share}; "),
                        _ => format!("{word} = ({word} & {others}u) | {share}; "),
                    };
                }
                let own = kind.encoded(&format!("value.{field}"), shift);
                shares[first as usize..].iter_mut().zip(own).for_each(|(all, own)| all.push(own));
            }
            let kind = kind.wgsl();
            let reads = format!("return {value};");
            all.push(function(format!("{snake}_{field}"), &format!(") -> {kind}"), reads));
            all.push(function(
                format!("set_{snake}_{field}"),
                &format!(", value: {kind})"),
                writes,
            ));
            members.push(format!("{field}: {kind}"));
            values.push(value);
        }
        let reads = format!("return {name}({});", values.join(", "));
        let writes =
            (0..).zip(shares).map(|(n, own)| format!("{} = {}; ", word(n), own.join(" | ")));
        all.push(function(format!("load_{snake}"), &format!(") -> {name}"), reads));
        all.push(function(
            format!("store_{snake}"),
            &format!(", value: {name})"),
            writes.collect(),
        ));
        let text = format!("struct {name} {{ {} }}\n", members.join(", "));
        all.push(Declaration { name: name.into(), text });
        all
    }
}

impl ShaderVariant {
    /// The pool's words for each path of a batch. The first is for the list of a batch's pixels.
    pub fn words_per_path(&self) -> u32 {
        1 + RECORDS.iter().map(|record| record.copies * record.lay_out(self).1).sum::<u32>()
    }

    pub(super) fn pool_declarations(&self) -> Vec<Declaration> {
        let (mut all, mut before) = (Vec::new(), 1);
        for record in &RECORDS {
            all.extend(record.declarations(self, before));
            before += record.copies * record.lay_out(self).1;
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_pays_only_for_its_features_and_no_fields_overlap() {
        let (plain, full) = (ShaderVariant::default(), ShaderVariant::with_switches(|| true));
        assert_eq!([plain, full].map(|variant| variant.words_per_path()), [48, 139]);
        let mut random = fastrand::Rng::with_seed(1);
        for variant in (0..50).map(|_| ShaderVariant::with_switches(|| random.bool())) {
            for record in &RECORDS {
                let ((starts, length), mut end) = (record.lay_out(&variant), 0);
                for (field, start) in record.fields.iter().zip(starts) {
                    let Some(start) = start else { continue };
                    assert!(
                        start >= end && (start % 32 == 0 || start % 32 + field.kind.bits() <= 32)
                    );
                    end = start + field.kind.bits();
                }
                assert!(end <= 32 * length);
            }
        }
    }
}
