//! The type of a column's cells, from the JSON Schema of the row's event.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;
use tollgate_events::{Id, Map, Timestamp, input::Input};

use crate::{Cell, columns::Path};

/// A cell has no type of its own: `true` is a boolean under `data.night` and a name under `player`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CellType {
    Text,
    /// An id or a time, where every digit counts.
    Exact,
    Player,
    Number,
    Bool,
    Json,
    /// Part of a rule book, which may be of any type.
    Setting,
}

/// The type of each column of one table, for each type of event.
#[derive(Clone)]
pub(crate) struct CellTypes {
    type_column: Option<usize>,
    by_event: Map<&'static str, Vec<CellType>>,
    of_unknown_event: Vec<CellType>,
}

impl CellTypes {
    pub(crate) fn new(paths: &[Path]) -> Self {
        let schemas = Schemas::new();
        let types =
            |name: &str| Vec::from_iter(paths.iter().map(|path| schemas.cell_type(name, path)));
        Self {
            type_column: paths.iter().position(|path| *path == ["type"]),
            by_event: Input::TYPES
                .iter()
                .map(|name| (*name, types(name)))
                .collect(),
            of_unknown_event: types(""),
        }
    }

    pub(crate) fn of(&self, row: &[Cell]) -> &[CellType] {
        self.type_column
            .and_then(|column| self.by_event.get(row[column].as_str()))
            .unwrap_or(&self.of_unknown_event)
    }
}

/// The schema of each event type's `data`.
struct Schemas {
    by_type: Map<&'static str, Value>,
    definitions: serde_json::Map<String, Value>,
}

impl Schemas {
    fn new() -> Self {
        let mut generator = SchemaSettings::draft2020_12()
            .for_deserialize()
            .into_generator();
        let schemas = Input::schemas(&mut generator).into_iter();
        Self {
            by_type: schemas
                .map(|(name, schema)| (name, schema.to_value()))
                .collect(),
            definitions: generator.take_definitions(false),
        }
    }

    /// A field that the event does not have is text, so that the event's own check names it.
    fn cell_type(&self, type_name: &str, path: &[String]) -> CellType {
        match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["data" | "meta"] => CellType::Json,
            ["player"] => CellType::Player,
            // A seed may be written as a number, but is kept as an id.
            [_] | ["data", "seed"] => CellType::Exact,
            ["data", "rules", _, ..] => CellType::Setting,
            // The derived schemas lack these two short forms: a bare level for a skill, and a serde alias.
            ["data", "skills", _] => CellType::Number,
            ["data", "armored"] => CellType::Bool,
            // A bonus reads a fact's text as whatever kind of value it asks for.
            ["data", "facts", _] => CellType::Text,
            ["data", ref keys @ ..] => self
                .field(type_name, keys)
                .map_or(CellType::Text, |schema| self.cell_type_of(schema)),
            _ => CellType::Text,
        }
    }

    fn field(&self, type_name: &str, keys: &[&str]) -> Option<&Value> {
        keys.iter()
            .try_fold(self.by_type.get(type_name)?, |schema, key| {
                let (_, object) = self.resolve(schema);
                object["properties"]
                    .get(key)
                    .or(object.get("additionalProperties"))
            })
    }

    fn cell_type_of(&self, schema: &Value) -> CellType {
        let (name, schema) = self.resolve(schema);
        let allows = |json_type: &str| match &schema["type"] {
            Value::Array(types) => types.iter().any(|one| one == json_type),
            one => one == json_type,
        };
        if name == Id::schema_name() || name == Timestamp::schema_name() {
            CellType::Exact
        } else if allows("number") || allows("integer") {
            CellType::Number
        } else if allows("object") || allows("array") {
            CellType::Json
        } else if allows("boolean") {
            CellType::Bool
        } else {
            CellType::Text
        }
    }

    /// Looks through an `Option` and a reference. Returns the name that was referred to, if any, and its schema.
    fn resolve<'a>(&'a self, schema: &'a Value) -> (&'a str, &'a Value) {
        let schema = schema["anyOf"].get(0).unwrap_or(schema);
        let name = schema["$ref"]
            .as_str()
            .unwrap_or_default()
            .trim_start_matches("#/$defs/");
        (name, self.definitions.get(name).unwrap_or(schema))
    }
}
