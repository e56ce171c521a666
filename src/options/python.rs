//! Writes the types of the Python package's keywords from the options.

use super::value::Kind;
use super::{OptionGroup, OptionInfo, RenderOptions};
use crate::settings::{Choice, View};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python/rayfront/_options.py");
const COMMAND: &str = "scripts/test --lib -- --ignored write_the_python";
const LINE_LENGTH: usize = 110;

fn literal(words: &[&str]) -> String {
    format!("Literal[\"{}\"]", words.join("\", \""))
}

/// `is_one_image` leaves out the values that ask for several.
fn type_of(option: &OptionInfo, is_one_image: bool) -> String {
    let mut kinds = vec![match (option.kind, option.name) {
        (Kind::Switch, _) => "bool".into(),
        (Kind::Integer, _) => "int".into(),
        (Kind::Number, "smooth") => "float | Literal[\"off\"]".into(),
        (Kind::Number, _) => "float".into(),
        (Kind::Integers(_), _) => "Sequence[int] | NDArray[Any]".into(),
        (Kind::Numbers(_), _) => "Vector".into(),
        (Kind::Choice(names), _) => literal(&names()),
        (Kind::Words, _) if is_one_image => "View".into(),
        (Kind::Words, _) => "View | list[View] | tuple[View, ...]".into(),
        (Kind::Colour, "background") => "Path | Vector".into(),
        (Kind::Colour, _) => "str | Vector".into(),
        (Kind::Text, "env") => "Path | float | Vector".into(),
        (Kind::Text, "clip") => "str | Vector | Sequence[str | Vector]".into(),
        (Kind::Text, "white_balance") => "float | Literal[\"auto\"]".into(),
        (Kind::Text, "frames") => "int | Literal[\"all\"]".into(),
        (Kind::Text, "frame") => "int | range".into(),
        (Kind::Text, "sample_range") => "range".into(),
        (Kind::Text, _) if option.value_name() == Some("NAME|INDEX") => "str | int".into(),
        (Kind::Text, _) => "str".into(),
    }];
    let takes_text = ["str", "Path"].iter().any(|kind| kinds[0].starts_with(kind));
    if let Some(word) = option.usage.unset_by.filter(|_| !takes_text) {
        match kinds[0].strip_suffix("\"]") {
            Some(start) => kinds[0] = format!("{start}\", \"{word}\"]"),
            None => kinds.push(literal(&[word])),
        }
    }
    kinds.join(" | ") + " | None"
}

fn docstring(text: &str) -> String {
    let mut lines = vec![String::from("    \"\"\"")];
    for (index, word) in text.split_whitespace().enumerate() {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_LENGTH) {
            Some(line) => *line += &format!("{}{word}", if index == 0 { "" } else { " " }),
            None => lines.push(format!("    {word}")),
        }
    }
    lines.join("\n") + "\"\"\"\n"
}

fn class(name: &str, about: &str, is_one_image: bool, has: fn(&OptionInfo) -> bool) -> String {
    let mut text = format!("\n\nclass {name}(TypedDict, total=False):\n{}\n", docstring(about));
    // `camera` is an argument of its own, and `scene` is passed by position.
    for option in RenderOptions::ALL.iter().filter(|own| has(own) && own.name != "camera") {
        let kind = type_of(option, is_one_image);
        text += &format!("    {}: {kind}\n{}", option.name, docstring(&option.help()));
    }
    text
}

fn declarations() -> String {
    let views = Vec::from_iter(View::ALL.iter().map(|view| view.name()));
    let header = format!(
        "# Made from `src/options/table.rs` by `{COMMAND}`.\n\
         \"\"\"The keywords that are the command line's flags. None is the same as leaving one out.\"\"\"\n\n\
         from collections.abc import Sequence\n\
         from typing import Any, Literal, TypeAlias, TypedDict\n\n\
         from numpy.typing import NDArray\n\n\
         from ._arguments import Path, Vector\n\n\
         View: TypeAlias = {}\n",
        literal(&views)
    );
    [
        header,
        class("RenderOptions", "Every option of `render`.", false, |_| true),
        class("ImageOptions", "Those with which `render` gives one image.", true, |option| {
            option.group != OptionGroup::Frames
        }),
        class("OutputOptions", "Those that can be changed once it is rendered.", true, |option| {
            option.group == OptionGroup::Output && !["denoise", "background"].contains(&option.name)
        }),
        class(
            "BakeOptions",
            "Those of `bake` and `radiance`.",
            true,
            OptionInfo::applies_to_baking,
        ),
    ]
    .concat()
}

#[test]
#[ignore = "replaces a source file"]
fn write_the_python() {
    std::fs::write(PATH, declarations()).unwrap();
}

#[test]
fn pythons_keywords_are_the_options() {
    let stored = std::fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    assert!(stored == declarations(), "run `{COMMAND}`");
}
