//! The takes that play, baked into linear keyframes.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use ufbx::{AnimStack, BakedVec3, Element, ElementType, Scene};

use super::{convert, document};
use crate::animation::{Input, Interpolation, Keyframes, Property};
use crate::error::Result;
use crate::import::{At, Imported, Options, gltf, limits, text};

/// A curve is sampled at the file's frame rate, kept within these.
const SAMPLE_RATES: [f64; 2] = [24.0, 120.0];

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
        let names = scene.anim_stacks.iter().map(|stack| stack.element.name.to_string());
        imported.clips = names.collect();
        // A scene file asks all its models for the clip, so one with no clips must not be an error.
        let wanted = options.clip.as_deref().filter(|_| !imported.clips.is_empty());
        let chosen = wanted.map(|wanted| choose(wanted, &imported.clips)).transpose()?;
        let (mut takes, mut moved) = (Self::default(), BTreeSet::new());
        for (index, stack) in (&scene.anim_stacks).into_iter().enumerate() {
            let properties = stack.layers.iter().flat_map(|layer| &layer.anim_props);
            let mut targets = properties.map(|property| property.element.element_id);
            let competes = targets.clone().any(|target| moved.contains(&target));
            if chosen.map_or(competes, |chosen| chosen != index) {
                continue;
            }
            moved.extend(&mut targets);
            if let Err(error) = takes.add(scene, stack, imported).at(text::quoted(&stack.element.name)) {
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
        if stack.layers.iter().all(|layer| layer.anim_props.is_empty()) {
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
        for node in &baked.nodes {
            let rest = convert::transform(&scene.nodes[node.typed_id as usize].local_transform);
            let rotations = node.rotation_keys.iter();
            let rotations = rotations.map(|key| (key.time, convert::quaternion(key.value).into()));
            let [translations, scales] = [&node.translation_keys, &node.scale_keys];
            let id = node.typed_id;
            let translations = within(stack, vectors(translations));
            self.add_track(id, Property::Translation, translations, rest.translation.into())?;
            self.add_track(id, Property::Rotation, within(stack, rotations), rest.rotation.into())?;
            self.add_track(id, Property::Scale, within(stack, vectors(scales)), rest.scale.into())?;
        }
        for baked in &baked.elements {
            let element = &scene.elements[baked.element_id as usize];
            for property in &baked.props {
                let curve = within(stack, vectors(&property.keys));
                let rest = element.props.find_prop(&property.name).map(|rest| rest.value_vec4);
                if is_at_rest(&curve, rest.map_or([0.0; 3], |rest| [rest.x, rest.y, rest.z])) {
                    continue;
                }
                let is_shading = matches!(element.type_, ElementType::Material | ElementType::Texture);
                if is_shading && !property.constant_value {
                    imported.warn("the animation of materials was left out".into());
                }
                limits::KEYFRAME_VALUES.spend(&mut self.values, 4 * curve.len())?;
                let curves = self.properties.entry(baked.element_id).or_default();
                curves.insert(property.name.to_string(), curve);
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

/// Blender names a take after an object and an action, as in `Armature|Run`. The action is enough.
fn choose(wanted: &str, names: &[String]) -> Result<usize> {
    gltf::choose("animation", wanted, names.iter()).or_else(|error| {
        let action = format!("|{}", wanted.trim().to_lowercase());
        names.iter().position(|name| name.to_lowercase().ends_with(&action)).ok_or(error)
    })
}

pub(super) fn sample_rate(scene: &Scene) -> f64 {
    let [least, most] = SAMPLE_RATES;
    let rate = scene.settings.frames_per_second;
    if rate.is_finite() { rate.clamp(least, most) } else { least }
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
