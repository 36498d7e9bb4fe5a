//! The documents that describe the gateway, made from its types and its table of routes.

pub(crate) mod states;

mod asyncapi;
mod events;
mod openapi;
mod reasons;
mod route;

pub(crate) use events::{Batch, FeedEvent, Outgoing, outgoing_types};
pub(crate) use route::Route;

use std::sync::LazyLock;

use axum::{http::header, response::IntoResponse};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

/// Each document, by its path under `docs`.
pub fn documents() -> Vec<(&'static str, String)> {
    let text = |document: Value| format!("{document:#}\n");
    vec![
        ("api/openapi.json", text(openapi::document())),
        ("api/asyncapi.json", text(asyncapi::document())),
        (
            "api/incoming.schema.json",
            text(by_itself::<events::Incoming>(SchemaSettings::draft2020_12())),
        ),
        (
            "api/outgoing.schema.json",
            text(by_itself::<Outgoing>(
                SchemaSettings::draft2020_12().for_serialize(),
            )),
        ),
        ("reasons.md", reasons::page()),
    ]
}

pub(crate) async fn serve_openapi() -> impl IntoResponse {
    static TEXT: LazyLock<String> = LazyLock::new(|| openapi::document().to_string());
    ([(header::CONTENT_TYPE, "application/json")], TEXT.as_str())
}

pub(crate) async fn serve_asyncapi() -> impl IntoResponse {
    static TEXT: LazyLock<String> = LazyLock::new(|| asyncapi::document().to_string());
    ([(header::CONTENT_TYPE, "application/json")], TEXT.as_str())
}

/// The schemas that a document refers to. A type may be read in more forms than it is written in, so each
/// direction has a set, and the names of what is read start with `In`.
struct Components {
    read: SchemaGenerator,
    written: SchemaGenerator,
}

impl Components {
    const PLACE: &str = "#/components/schemas/";
    const PLACE_FOR_READ: &str = "#/read/";

    fn new() -> Self {
        let at = |place: &'static str| {
            SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = place.into())
        };
        Self {
            read: at(Self::PLACE_FOR_READ).for_deserialize().into_generator(),
            written: at(Self::PLACE).for_serialize().into_generator(),
        }
    }

    fn add_to(mut self, mut document: Value) -> Value {
        let mut read = self.read.take_definitions(true);
        events::add_other_spellings(&mut read);
        let read = read
            .into_iter()
            .map(|(name, schema)| (format!("In{name}"), schema));
        let mut schemas: Map<_, _> = read.chain(self.written.take_definitions(true)).collect();
        schemas.sort_keys();
        document["components"]["schemas"] = schemas.into();
        Self::point_at_read(&mut document);
        document
    }

    fn point_at_read(value: &mut Value) {
        match value {
            Value::String(text) => {
                *text = text.replace(Self::PLACE_FOR_READ, &format!("{}In", Self::PLACE))
            }
            Value::Array(items) => items.iter_mut().for_each(Self::point_at_read),
            Value::Object(entries) => entries.values_mut().for_each(Self::point_at_read),
            _ => {}
        }
    }
}

fn by_itself<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let is_read = settings.contract.is_deserialize();
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    if let Some(definitions) = schema["$defs"].as_object_mut().filter(|_| is_read) {
        events::add_other_spellings(definitions);
    }
    schema
}

fn info(description: &str) -> Value {
    let license = json!({ "name": env!("CARGO_PKG_LICENSE") });
    json!({ "title": "Tollgate", "version": env!("CARGO_PKG_VERSION"), "description": description, "license": license })
}
