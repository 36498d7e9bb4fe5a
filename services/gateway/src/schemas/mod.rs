//! The JSON Schemas that the API documents are made of.

mod enums;
pub(crate) mod events;
pub(crate) mod operation;

use schemars::{
    JsonSchema, Schema, SchemaGenerator,
    generate::SchemaSettings,
    transform::{RecursiveTransform, Transform},
};
use serde_json::Value;

pub(crate) use self::enums::name_variants;

const COMPONENTS: &str = "#/components/schemas/";
const REQUEST_PREFIX: &str = "In";

/// Collects a document's named schemas. It describes types as the gateway writes them.
pub(crate) fn components() -> SchemaGenerator {
    settings().for_serialize().into_generator()
}

/// Describes `T` as the gateway reads it. A type may be read in more forms than it is written in, so the
/// schemas that this adds to `components` have names of their own, which start with `In`.
pub(crate) fn request<T: JsonSchema>(components: &mut SchemaGenerator) -> Schema {
    let mut add_prefix = RecursiveTransform(|schema: &mut Schema| {
        if let Some(Value::String(target)) = schema.get_mut("$ref") {
            target.insert_str(COMPONENTS.len(), REQUEST_PREFIX);
        }
    });
    let mut generator = settings()
        .with_transform(add_prefix.clone())
        .for_deserialize()
        .into_generator();
    let mut schema = generator.subschema_for::<T>();
    add_prefix.transform(&mut schema);

    let mut definitions = generator.take_definitions(true);
    events::add_other_spellings(&mut definitions);
    for (name, definition) in definitions {
        let stored = components
            .definitions_mut()
            .entry(format!("{REQUEST_PREFIX}{name}"))
            .or_insert(definition.clone());
        assert_eq!(*stored, definition, "two request types are named {name}");
    }
    schema
}

/// Describes a query string. It refers to no other schema, since each property is taken out of it.
pub(crate) fn parameters<T: JsonSchema>() -> Schema {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

/// A schema file for `T` as the gateway reads it.
pub(crate) fn request_file<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().into_generator();
    let mut schema = generator.into_root_schema_for::<T>().to_value();
    if let Some(definitions) = schema["$defs"].as_object_mut() {
        events::add_other_spellings(definitions);
    }
    schema
}

/// A schema file for `T` as the gateway writes it.
pub(crate) fn reply_file<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = COMPONENTS.into())
        .with_transform(RecursiveTransform(enums::join_choices))
}

/// `CoinsGranted` for `coins.granted`.
fn title(name: &str) -> String {
    let words = name.split(['.', '_']);
    String::from_iter(words.map(|word| word[..1].to_uppercase() + &word[1..]))
}
