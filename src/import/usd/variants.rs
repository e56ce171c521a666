//! Opens a stage with the variants that a user has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use openusd::{sdf, usd};

use super::files::{Files, Resolver, SESSION_LAYER};
use super::prim::{Stage, failure};
use super::prototype::Prototype;
use super::survey::Survey;
use crate::error::{Result, require};
use crate::import::files::listed;
use crate::import::text::quoted;

/// A variant can bring sets of its own, which show only once the stage is composed again.
const MOST_ROUNDS: usize = 8;

/// `wanted` lists variants with commas between them, each as `name`, `set=name` or an index. Also
/// returns the names of all variants, as `set=name`.
pub(super) fn open(files: &Files, wanted: Option<&str>) -> Result<(Stage, Survey, Vec<String>)> {
    let mut stage = Stage::new(builder().open(files.root_name).map_err(failure)?);
    let mut survey = Survey::of(&stage)?;
    let mut names = names_in(&survey);
    let by_index = |wish: &str| names.get(wish.parse::<usize>().ok()?).cloned();
    let is_named = |wish: &str| survey.variants.values().any(|variants| variants.contains(wish));
    let wishes = wanted.into_iter().flat_map(|wanted| wanted.split(',')).map(str::trim);
    let wishes = Vec::from_iter(
        wishes
            .map(|wish| by_index(wish).filter(|_| !is_named(wish)).unwrap_or_else(|| wish.into())),
    );

    let (mut session, mut granted) = (Opinions::default(), BTreeSet::new());
    for _ in 0..if wishes.is_empty() { 0 } else { MOST_ROUNDS } {
        let mut is_changed = false;
        for (path, set, variant) in Survey::thorough(&stage)?.offers {
            let matching = wishes.iter().filter(|wish| matches(wish, &set, &variant));
            if matching.clone().next().is_some() {
                granted.extend(matching);
                is_changed |= session.choose(&stage, &path, set, variant)?;
            }
        }
        if !is_changed {
            break;
        }
        let mut text = String::from("#usda 1.0\n");
        session.write_children(&mut text);
        files.set_session_layer(text);
        drop(stage);
        let composed = builder().session_layer(SESSION_LAYER).open(files.root_name);
        stage = Stage::new(composed.map_err(failure)?);
        survey = Survey::of(&stage)?;
        let added = Vec::from_iter(names_in(&survey).into_iter().filter(|n| !names.contains(n)));
        names.extend(added);
    }
    for wish in &wishes {
        let known = if names.is_empty() { "none".into() } else { listed(&names) };
        require!(granted.contains(wish), "there is no variant {}: it has {known}", quoted(wish));
    }
    Ok((stage, survey, names))
}

fn builder() -> usd::StageBuilder {
    usd::Stage::builder().resolver(Resolver)
}

fn names_in(survey: &Survey) -> Vec<String> {
    let sets = survey.variants.iter();
    sets.flat_map(|(set, names)| names.iter().map(move |name| format!("{set}={name}"))).collect()
}

fn matches(wish: &str, set: &str, variant: &str) -> bool {
    let (wished_set, wished) = wish.split_once('=').unwrap_or((set, wish));
    let is_same = |one: &str, other: &str| one.trim().to_lowercase() == other.to_lowercase();
    is_same(wished_set, set) && is_same(wished, variant)
}

/// What the session layer says of a prim and those below it.
#[derive(Default)]
struct Opinions {
    choices: BTreeMap<String, String>,
    /// Nothing can be said of a prim within an instance.
    ends_instancing: bool,
    children: BTreeMap<String, Opinions>,
}

impl Opinions {
    /// Returns whether the prim's set had no choice yet.
    fn choose(
        &mut self,
        stage: &Stage,
        path: &sdf::Path,
        set: String,
        variant: String,
    ) -> Result<bool> {
        let mut opinions = self;
        for step in Vec::from_iter(path.ancestors_below_root()).iter().rev() {
            opinions = opinions.children.entry(step.name().unwrap_or_default().into()).or_default();
            opinions.ends_instancing |= step != path && Prototype::of(stage, step)?.is_some();
        }
        let is_new = !opinions.choices.contains_key(&set);
        opinions.choices.entry(set).or_insert(variant);
        Ok(is_new)
    }

    fn write_children(&self, text: &mut String) {
        for (name, child) in &self.children {
            _ = writeln!(text, "over {name:?} (");
            if child.ends_instancing {
                text.push_str("instanceable = false\n");
            }
            text.push_str("variants = {\n");
            for (set, variant) in &child.choices {
                _ = writeln!(text, "string {set:?} = {variant:?}");
            }
            text.push_str("}\n) {\n");
            child.write_children(text);
            text.push_str("}\n");
        }
    }
}
