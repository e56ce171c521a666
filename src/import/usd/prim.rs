//! Reads a composed prim's properties.

use std::cell::RefCell;
use std::collections::BTreeSet;

use openusd::sdf::{self, Value};
use openusd::usd::{self, TimeCode};

use super::values::{self, Samples, Timeline};
use super::{files, screening};
use crate::error::{Error, Result};
use crate::import::polygon_mesh::{Attribute, Rate};
use crate::import::{At, invalid};

pub(super) struct Stage {
    pub composed: usd::Stage,
    pub timeline: Timeline,
    /// The names of the animated attributes of which only the first value was read.
    pub held: RefCell<BTreeSet<String>>,
}

/// One of `openusd`'s errors, with its causes.
pub(super) fn failure(error: anyhow::Error) -> Error {
    invalid(format!("{error:#}"))
}

impl Stage {
    pub fn new(composed: usd::Stage) -> Self {
        let (start, end) = (composed.start_time_code(), composed.end_time_code());
        let start = if start.is_finite() { start } else { 0.0 };
        let end = if end > start { end } else { f64::INFINITY };
        let rate = composed.time_codes_per_second();
        let codes_per_second = if rate.is_normal() { rate.abs() } else { 24.0 };
        let timeline = Timeline { start, end, codes_per_second };
        Self { composed, timeline, held: RefCell::default() }
    }

    pub fn metadata(&self, name: &str) -> Result<Option<Value>> {
        self.composed.stage_metadata(name).map_err(failure)
    }

    pub fn prim(&self, path: sdf::Path) -> Result<Prim<'_>> {
        let composed = self.composed.prim(path);
        let names = composed.property_names().map_err(failure)?;
        let kind = composed.type_name().map_err(failure)?.map(|kind| kind.to_string());
        let properties = names.iter().map(ToString::to_string).collect();
        Ok(Prim { stage: self, composed, kind: kind.unwrap_or_default(), properties })
    }

    /// Of a prim or a property.
    pub fn field(&self, path: &sdf::Path, name: &str) -> Result<Option<Value>> {
        self.composed.attribute(path).get_metadata(name).map_err(failure)
    }

    /// Those that are defined and active. An instance has the children of its prototype.
    pub fn children(&self, path: &sdf::Path) -> Result<Vec<sdf::Path>> {
        let mut children = Vec::new();
        for child in self.composed.prim(path).children().map_err(failure)? {
            screening::check_path(child.path().as_str().as_bytes())?;
            let is_defined = child.specifier().map_err(failure)? == Some(sdf::Specifier::Def);
            if is_defined && self.field(child.path(), "active")? != Some(Value::Bool(false)) {
                children.push(child.path().clone());
            }
        }
        Ok(children)
    }
}

/// `openusd` finds the file of a default value from its layer, but not those of time samples.
fn anchor_files(attribute: &usd::Attribute, samples: &mut [(f64, Value)]) -> anyhow::Result<()> {
    let is_text =
        |(_, value): &(f64, Value)| matches!(value, Value::AssetPath(_) | Value::String(_));
    if !samples.iter().any(is_text)
        || attribute.type_name()?.is_none_or(|kind| kind.as_str() != "asset")
    {
        return Ok(());
    }
    let has_samples = |(layer, path): &(String, sdf::Path)| {
        attribute.stage().layer(layer).is_some_and(|own| own.data().has_field(path, "timeSamples"))
    };
    let layer = attribute.property_stack()?.into_iter().find(has_samples).map(|(layer, _)| layer);
    for (_, value) in samples {
        let name = match &*value {
            Value::AssetPath(path) => path.as_str(),
            Value::String(path) => path,
            _ => continue,
        };
        let path = match &layer {
            Some(layer) if !name.is_empty() => files::beside_layer(name, layer),
            _ => name.into(),
        };
        *value = Value::AssetPath(sdf::AssetPath::new(path));
    }
    Ok(())
}

#[derive(Clone)]
pub(super) struct Prim<'a> {
    pub stage: &'a Stage,
    pub composed: usd::Prim,
    /// Its schema, such as `Mesh`.
    pub kind: String,
    /// The authored ones. Asking this first is far quicker than asking the stage for an absent one.
    pub properties: BTreeSet<String>,
}

impl Prim<'_> {
    pub fn path(&self) -> &sdf::Path {
        self.composed.path()
    }

    pub fn name(&self) -> &str {
        self.path().name().unwrap_or_default()
    }

    pub fn has(&self, property: &str) -> bool {
        self.properties.contains(property)
    }

    /// An attribute's time samples, with each run of equal values cut down to its two ends. A value
    /// that never changes has one sample.
    pub fn timed_values(&self, name: &str) -> Result<Vec<(f64, Value)>> {
        if !self.has(name) {
            return Ok(Vec::new());
        }
        let read = || {
            let attribute = self.composed.attribute(name);
            let times = attribute.time_sample_times()?;
            let at = |time| {
                anyhow::Ok(attribute.get_at::<Value>(TimeCode::new(time))?.map(|v| (time, v)))
            };
            if times.is_empty() {
                let value = at(self.stage.timeline.start)?;
                if value.is_none() && !matches!(attribute.get_metadata::<Value>("spline"), Ok(None))
                {
                    self.stage.held.borrow_mut().insert(name.into());
                }
                return Ok(Vec::from_iter(value));
            }
            // Asking for each time would decode all of them each time. Only value clips need that.
            let mut samples = match attribute.time_samples()? {
                Some(samples) if samples.iter().map(|s| &s.0).eq(&times) => samples,
                _ => {
                    let each = times.into_iter().filter_map(|time| at(time).transpose());
                    each.collect::<anyhow::Result<_>>()?
                }
            };
            anchor_files(&attribute, &mut samples)?;
            Ok(samples)
        };
        let mut samples: Vec<_> = read().map_err(failure).at(name)?;
        samples.retain(|(time, value)| time.is_finite() && *value != Value::ValueBlock);
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let changes = Vec::from_iter(samples.windows(2).map(|pair| pair[0].1 != pair[1].1));
        if !changes.contains(&true) {
            samples.truncate(1);
        }
        let mut is_kept = (0..).map(|index: usize| {
            index == 0 || changes.get(index).is_none_or(|&next| next || changes[index - 1])
        });
        samples.retain(|_| is_kept.next() == Some(true));
        Ok(samples)
    }

    pub fn samples(&self, name: &str) -> Result<Samples> {
        let samples = self.timed_values(name)?.into_iter();
        let (times, values) = samples.map(|(time, value)| (time, values::doubles(&value))).unzip();
        Ok(Samples { times, values })
    }

    /// The value at the stage's start, of an attribute that rayfront does not animate.
    pub fn value(&self, name: &str) -> Result<Option<Value>> {
        let mut samples = self.timed_values(name)?;
        if samples.len() > 1 {
            self.stage.held.borrow_mut().insert(name.into());
        }
        let begun = samples.partition_point(|(time, _)| *time <= self.stage.timeline.start);
        samples.truncate(begun.max(1));
        Ok(samples.pop().map(|(_, value)| value))
    }

    pub fn doubles(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.value(name)?.as_ref().map(values::doubles).unwrap_or_default())
    }

    pub fn number(&self, name: &str) -> Result<Option<f32>> {
        Ok(self.doubles(name)?.first().map(|&number| number as f32))
    }

    pub fn number_or(&self, name: &str, default: f32) -> Result<f32> {
        Ok(self.number(name)?.unwrap_or(default))
    }

    pub fn indices(&self, name: &str) -> Result<Vec<u32>> {
        Ok(self.value(name)?.map(values::indices).unwrap_or_default())
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(self.value(name)?.and_then(values::text))
    }

    pub fn texts(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.value(name)?.map(values::texts).unwrap_or_default())
    }

    pub fn targets(&self, name: &str) -> Result<Vec<sdf::Path>> {
        match self.has(name) {
            true => self.composed.relationship(name).forwarded_targets().map_err(failure).at(name),
            false => Ok(Vec::new()),
        }
    }

    pub fn target(&self, name: &str) -> Result<Option<sdf::Path>> {
        Ok(self.targets(name)?.into_iter().next())
    }

    /// The attribute that this one takes its value from.
    pub fn connection(&self, name: &str) -> Result<Option<sdf::Path>> {
        if !self.has(name) {
            return Ok(None);
        }
        let sources = self.composed.attribute(name).connections().map_err(failure).at(name)?;
        Ok(sources.into_iter().next())
    }

    /// A property's metadata, such as its `interpolation`.
    pub fn field(&self, property: &str, name: &str) -> Result<Option<Value>> {
        self.composed.attribute(property).get_metadata(name).map_err(failure).at(property)
    }

    pub fn rate(&self, name: &str) -> Result<Rate> {
        let default = if name.starts_with("primvars:") { Rate::Mesh } else { Rate::Point };
        Ok(match self.field(name, "interpolation")?.and_then(values::text).as_deref() {
            Some("constant") => Rate::Mesh,
            Some("uniform") => Rate::Face,
            Some("vertex" | "varying") => Rate::Point,
            Some("faceVarying") => Rate::Corner,
            _ => default,
        })
    }

    /// A primvar, or an attribute such as `normals` that varies as one does.
    pub fn primvar<T>(&self, name: &str, read: fn(Value) -> Vec<T>) -> Result<Attribute<T>> {
        let Some(value) = self.value(name)? else { return Ok(Attribute::default()) };
        let indices = self.indices(&format!("{name}:indices"))?;
        Ok(Attribute { rate: self.rate(name)?, values: read(value), indices })
    }
}
