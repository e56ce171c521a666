//! The takes that play, baked into linear keyframes.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use ufbx::{AnimStack, BakedVec3, Element, ElementType, Scene};

use super::{convert, document};
use crate::animation::{Input, Interpolation, Keyframes, LocalTransform, Property};
use crate::error::Result;
use crate::import::{At, Imported, Options, gltf, limits, text};

/// A curve is sampled at the file's frame rate, kept within these.
const SAMPLE_RATES: [f64; 2] = [24.0, 120.0];

/// For what is sampled at each frame of a take, whose length the file may give as anything.
const MOST_FRAMES: f64 = 16384.0;

/// Times and values, from the start of a take to its end.
pub(super) type Curve<const N: usize> = Vec<(f64, [f64; N])>;

#[derive(Default)]
pub(super) struct Takes<'a> {
    pub stacks: Vec<&'a AnimStack>,
    /// By the node's number.
    transforms: HashMap<u32, Vec<(Property, Keyframes)>>,
    /// By the element's number, and the property's name.
    properties: HashMap<u32, HashMap<String, Curve<3>>>,
    values: u64,
}

impl<'a> Takes<'a> {
    /// Without a choice, each take plays that animates nothing that an earlier one does.
    pub fn read(scene: &'a Scene, options: &Options, imported: &mut Imported) -> Result<Self> {
        // ufbx keeps the rest values of the oldest files in a take of its own.
        let stacks = (&scene.anim_stacks).into_iter();
        let stacks: Vec<_> = stacks.filter(|stack| stack.element.name != "(internal)").collect();
        imported.clips = stacks.iter().map(|stack| stack.element.name.to_string()).collect();
        // A scene file asks all its models for the clip, so one with no clips must not be an error.
        let wanted = options.clip.as_deref().filter(|_| !imported.clips.is_empty());
        let chosen = wanted.map(|wanted| choose(wanted, &imported.clips)).transpose()?;
        let (mut takes, mut moved) = (Self::default(), BTreeSet::new());
        for (index, stack) in stacks.into_iter().enumerate() {
            let targets = targets(stack);
            if chosen.map_or(!targets.is_disjoint(&moved), |chosen| chosen != index) {
                continue;
            }
            moved.extend(targets);
            if let Err(error) =
                takes.add(scene, stack, imported).at(text::quoted(&stack.element.name))
            {
                imported.warn(format!("the animation was left out: {error}"));
                return Ok(Self::default());
            }
        }
        if !takes.transforms.is_empty() && scene.constraints.iter().any(|each| each.active) {
            imported.warn("constraints do not move anything; bake them into keyframes".into());
        }
        Ok(takes)
    }

    fn add(&mut self, scene: &Scene, stack: &'a AnimStack, imported: &mut Imported) -> Result<()> {
        if properties(stack).next().is_none() {
            return Ok(());
        }
        let options = ufbx::BakeOpts {
            temp_allocator: document::working_memory(),
            result_allocator: document::working_memory(),
            resample_rate: sample_rate(scene),
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options);
        let baked = baked.map_err(|error| document::explained(&error))?;
        let extrapolated = extrapolated(stack);
        for node in &baked.nodes {
            let source = &scene.nodes[node.typed_id as usize];
            let rotations = node.rotation_keys.iter();
            let rotations = rotations.map(|key| (key.time, convert::quaternion(key.value).into()));
            let mut translations = within(stack, vectors(&node.translation_keys));
            let mut rotations = within(stack, rotations);
            let mut scales = within(stack, vectors(&node.scale_keys));
            if extrapolated.contains(&node.element_id) && stack.time_end > stack.time_begin {
                (translations, rotations, scales) = Default::default();
                for time in frames(scene, stack) {
                    let local = local_at(source, stack, time);
                    translations.push((time, local.translation.into()));
                    rotations.push((time, local.rotation.into()));
                    scales.push((time, local.scale.into()));
                }
            }
            let (id, rest) = (node.typed_id, convert::transform(&source.local_transform));
            self.add_track(id, Property::Translation, translations, rest.translation.into())?;
            self.add_track(id, Property::Rotation, rotations, rest.rotation.into())?;
            self.add_track(id, Property::Scale, scales, rest.scale.into())?;
        }
        for baked in &baked.elements {
            let element = &scene.elements[baked.element_id as usize];
            for property in &baked.props {
                let curve = within(stack, vectors(&property.keys));
                let rest = element.props.find_prop(&property.name).map(|rest| rest.value_vec4);
                if is_at_rest(&curve, rest.map_or([0.0; 3], |rest| [rest.x, rest.y, rest.z])) {
                    continue;
                }
                let is_shading =
                    matches!(element.type_, ElementType::Material | ElementType::Texture);
                if is_shading && !property.constant_value {
                    imported.warn("the animation of materials was left out".into());
                }
                limits::KEYFRAME_VALUES.spend(&mut self.values, 4 * curve.len())?;
                let curves = self.properties.entry(baked.element_id).or_default();
                curves.entry(property.name.to_string()).or_insert(curve);
            }
        }
        self.stacks.push(stack);
        Ok(())
    }

    fn add_track<const N: usize>(
        &mut self,
        node: u32,
        property: Property,
        curve: Curve<N>,
        rest: [f64; N],
    ) -> Result<()> {
        if !is_at_rest(&curve, rest) {
            limits::KEYFRAME_VALUES.spend(&mut self.values, N * curve.len())?;
            let interpolation = match property {
                Property::Rotation => Interpolation::Spherical,
                _ => Interpolation::Linear,
            };
            let keys = keyframes(interpolation, curve)?;
            self.transforms.entry(node).or_default().push((property, keys));
        }
        Ok(())
    }

    pub fn tracks(&self, node: &ufbx::Node) -> &[(Property, Keyframes)] {
        self.transforms.get(&node.element.typed_id).map_or(&[], Vec::as_slice)
    }

    /// None if the property keeps its value.
    pub fn curve(&self, element: &Element, name: &str) -> Option<&Curve<3>> {
        self.properties.get(&element.element_id)?.get(name)
    }

    /// The first `N` numbers of a property, if it is animated.
    pub fn input<const N: usize>(&self, element: &Element, name: &str) -> Result<Option<Input>> {
        let Some(curve) = self.curve(element, name) else { return Ok(None) };
        let first = |&(time, value): &(f64, [f64; 3])| (time, std::array::from_fn(|i| value[i]));
        let keys = keyframes::<N>(Interpolation::Linear, curve.iter().map(first));
        Ok(Some(Input::Animated(Arc::new(keys.at(name)?))))
    }
}

/// The nodes that it moves, or else all that it animates. Blender repeats the curves of cameras and
/// blend shapes in each object's take.
fn targets(stack: &AnimStack) -> BTreeSet<u32> {
    let all = || properties(stack).map(|property| &property.element);
    let moves_nodes = all().any(|element| element.type_ == ElementType::Node);
    let counted = all().filter(|element| !moves_nodes || element.type_ == ElementType::Node);
    counted.map(|element| element.element_id).collect()
}

fn properties(stack: &AnimStack) -> impl Iterator<Item = &ufbx::AnimProp> {
    stack.layers.iter().flat_map(|layer| &layer.anim_props)
}

/// The elements with a curve that repeats or goes on beyond its keys. ufbx bakes only between them.
fn extrapolated(stack: &AnimStack) -> BTreeSet<u32> {
    let goes_on = |property: &&ufbx::AnimProp| {
        let curves = property.anim_value.curves.iter().flatten();
        let mut ends =
            curves.flat_map(|curve| [&curve.pre_extrapolation, &curve.post_extrapolation]);
        ends.any(|end| end.mode != ufbx::ExtrapolationMode::Constant)
    };
    properties(stack).filter(goes_on).map(|property| property.element.element_id).collect()
}

/// The times of a take's frames, counted from its start.
pub(super) fn frames(scene: &Scene, stack: &AnimStack) -> impl Iterator<Item = f64> + use<> {
    let length = (stack.time_end - stack.time_begin).max(0.0);
    let steps = (length * sample_rate(scene)).round().clamp(1.0, MOST_FRAMES);
    (0..=steps as usize).map(move |step| length * step as f64 / steps)
}

/// Blender names a take after an object and an action, as in `Armature|Run`. The action is enough.
fn choose(wanted: &str, names: &[String]) -> Result<usize> {
    gltf::choose("animation", wanted, names.iter()).or_else(|error| {
        let action = format!("|{}", wanted.trim().to_lowercase());
        names.iter().position(|name| name.to_lowercase().ends_with(&action)).ok_or(error)
    })
}

fn sample_rate(scene: &Scene) -> f64 {
    let [least, most] = SAMPLE_RATES;
    let rate = scene.settings.frames_per_second;
    if rate.is_finite() { rate.clamp(least, most) } else { least }
}

pub(super) fn local_at(node: &ufbx::Node, stack: &AnimStack, time: f64) -> LocalTransform {
    convert::transform(&ufbx::evaluate_transform(&stack.anim, node, stack.time_begin + time))
}

fn vectors(keys: &[BakedVec3]) -> impl Iterator<Item = (f64, [f64; 3])> {
    keys.iter().map(|key| (key.time, convert::vector(key.value).into()))
}

/// Takes may be ranges of one timeline. The keys are cut to this one's, and counted from its start.
fn within<const N: usize>(
    stack: &AnimStack,
    keys: impl Iterator<Item = (f64, [f64; N])>,
) -> Curve<N> {
    let length = stack.time_end - stack.time_begin;
    let mut curve: Curve<N> = keys.map(|(time, value)| (time - stack.time_begin, value)).collect();
    let end = curve.partition_point(|key| key.0 <= length);
    if length > 0.0 && end < curve.len() {
        let (before, after) = (curve[end.saturating_sub(1)], curve[end]);
        let share = if end > 0 { (length - before.0) / (after.0 - before.0) } else { 0.0 };
        let value = std::array::from_fn(|i| before.1[i] + (after.1[i] - before.1[i]) * share);
        curve.truncate(end);
        curve.push((length, value));
    }
    curve.drain(..curve.partition_point(|key| key.0 <= 0.0).saturating_sub(1));
    curve
}

/// Exporters write keys for everything, most of which never changes. Curves are stored in f32.
fn is_at_rest<const N: usize>(curve: &Curve<N>, rest: [f64; N]) -> bool {
    let is_near = |(value, rest): (&f64, f64)| (value - rest).abs() <= 1e-6 * rest.abs().max(1.0);
    curve.iter().all(|(_, value)| value.iter().zip(rest).all(is_near))
}

pub(super) fn keyframes<const N: usize>(
    interpolation: Interpolation,
    curve: impl IntoIterator<Item = (f64, [f64; N])>,
) -> Result<Keyframes> {
    let narrowed = |(time, value): (f64, [f64; N])| (time as f32, value.map(|each| each as f32));
    let (times, values): (Vec<_>, Vec<_>) = curve.into_iter().map(narrowed).unzip();
    Keyframes::new(interpolation, times, values.into_flattened(), Some(N))
}
