//! Options as the keys of a TOML table or a JSON object. A value goes through its flag's parser, so
//! keys and flags have the same limits.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::value::Kind;
use super::{OptionInfo, Overrides, RenderOptions};

#[derive(Serialize)]
#[serde(untagged)]
enum Written {
    Switch(bool),
    Integer(u32),
    Number(f64),
    List(Vec<Written>),
    Text(String),
}

impl Written {
    fn new(kind: Kind, text: &str) -> Self {
        let list = |length, item| {
            Self::List(text.splitn(length, [',', 'x']).map(|text| Self::new(item, text)).collect())
        };
        let parsed = match kind {
            Kind::Switch => Some(Self::Switch(text == "yes")),
            Kind::Integer => text.parse().ok().map(Self::Integer),
            Kind::Number => text.parse().ok().map(Self::Number),
            Kind::Integers(length) => Some(list(length, Kind::Integer)),
            Kind::Numbers(length) => Some(list(length, Kind::Number)),
            Kind::Choice(_) | Kind::Colour | Kind::Words | Kind::Text => None,
        };
        parsed.unwrap_or_else(|| Self::Text(text.into()))
    }
}

impl Serialize for RenderOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut table = serializer.serialize_struct("RenderOptions", Self::ALL.len())?;
        for option in Self::ALL {
            let written = option.get(self).map(|text| Written::new(option.kind, &text));
            table.serialize_field(option.name, &written)?;
        }
        table.end()
    }
}

impl<'de> Deserialize<'de> for RenderOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Overrides::deserialize(deserializer).map(|overrides| overrides.values().clone())
    }
}

/// A key that is null unsets its option.
impl<'de> Deserialize<'de> for Overrides {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("RenderOptions", RenderOptions::NAMES, Table)
    }
}

struct Table;

impl<'de> Visitor<'de> for Table {
    type Value = Overrides;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table of render options")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Overrides, A::Error> {
        let mut overrides = Overrides::default();
        while let Some(Key(option)) = table.next_key()? {
            table.next_value_seed(Entry { option, overrides: &mut overrides })?;
        }
        Ok(overrides)
    }
}

/// Keys and values are refused while they are read, so that the error gets their line and column.
struct Key(&'static OptionInfo);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let option = RenderOptions::option(match &*name {
            "samples" => "spp",
            "color" => "colour",
            name => name,
        });
        option.map(Self).ok_or_else(|| de::Error::unknown_field(&name, RenderOptions::NAMES))
    }
}

struct Entry<'a> {
    option: &'static OptionInfo,
    overrides: &'a mut Overrides,
}

impl<'de> DeserializeSeed<'de> for Entry<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Entry<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a value for `{}`", self.option.name)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.overrides.set(self.option, text).map_err(|error| match self.option.kind {
            Kind::Choice(_) => E::custom(error),
            _ => E::custom(format_args!("{}: {error}", self.option.name)),
        })
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.overrides.unset(self.option);
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        match self.option.kind {
            Kind::Switch => self.visit_str(&value.to_string()),
            _ => Err(E::invalid_type(de::Unexpected::Bool(value), &self)),
        }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut items = Vec::new();
        if matches!(self.option.kind, Kind::Words) {
            let words = Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
            return self.visit_str(&words.join(","));
        }
        while let Some(item) = list.next_element::<f64>()? {
            items.push(item.to_string());
        }
        self.visit_str(&items.join(","))
    }
}
