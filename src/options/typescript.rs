//! Writes the browser element's `Settings` type from the options.

use super::RenderOptions;
use super::value::Kind;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/src/settings.ts");

fn camel_case(name: &str) -> String {
    let words = name.split('_').enumerate();
    words
        .map(
            |(index, word)| {
                if index == 0 { word.into() } else { word[..1].to_uppercase() + &word[1..] }
            },
        )
        .collect()
}

fn declarations() -> String {
    let mut text = String::from(
        "// Made from `src/options/table.rs` by `scripts/test --lib -- --ignored write_the_typescript`.\n\n\
         /** The `render` flags of the same names, in camel case. Null returns one to its default. */\n\
         export interface Settings {\n",
    );
    for option in RenderOptions::ALL.iter().filter(|option| option.is_interactive()) {
        let kind = match option.kind {
            Kind::Switch => "boolean".into(),
            Kind::Integer | Kind::Number => "number".into(),
            Kind::Integers(length) | Kind::Numbers(length) => {
                format!("[{}]", vec!["number"; length].join(", "))
            }
            Kind::Choice(names) => format!("\"{}\"", names().join("\" | \"")),
            Kind::Words => "string | string[]".into(),
            Kind::Text if option.value_name() == Some("NAME|INDEX") => "string | number".into(),
            Kind::Text if option.name == "white_balance" => "\"auto\" | number".into(),
            Kind::Colour | Kind::Text => "string".into(),
        };
        text += &format!(
            "  /** {} */\n  {}?: {kind} | null;\n",
            option.help(),
            camel_case(option.name)
        );
    }
    text + "}\n"
}

#[test]
#[ignore = "replaces a source file"]
fn write_the_typescript() {
    std::fs::write(PATH, declarations()).unwrap();
}

#[test]
fn the_elements_settings_are_the_options() {
    let stored = std::fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    assert!(stored == declarations(), "run `scripts/test --lib -- --ignored write_the_typescript`");
}
