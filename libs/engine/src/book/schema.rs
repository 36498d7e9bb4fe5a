use serde_json::{Value, json};

use super::{Sections, overlay::REMOVE};

/// A JSON Schema for an overlay, which gives editors completion and hover text.
pub fn json_schema() -> Value {
    let settings = schemars::generate::SchemaSettings::draft07();
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<Sections>()
        .to_value();
    make_every_key_optional(&mut schema);
    schema["title"] = json!("Tollgate rule book");
    schema["additionalProperties"] = json!(false);
    schema["properties"][REMOVE] = json!({
        "description": "Dotted keys to delete from the book before the rest is merged in.",
        "type": "array",
        "items": { "type": "string" },
    });
    schema
}

/// An overlay names only what it changes, and what it leaves out comes from the book under it.
fn make_every_key_optional(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            keywords.shift_remove("required");
            keywords.shift_remove("default");
            keywords.values_mut().for_each(make_every_key_optional);
        }
        Value::Array(schemas) => schemas.iter_mut().for_each(make_every_key_optional),
        _ => {}
    }
}
