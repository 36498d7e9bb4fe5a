//! Reshapes schemars' enums, for generators of clients.

use schemars::Schema;
use serde_json::{Map, Value, json};

use super::{COMPONENTS, title};

/// Turns a `oneOf` of strings into an `enum`, and moves their descriptions into its own. Generators name a type only
/// for an `enum`, and schemars makes a `oneOf` where the variants have comments.
pub(super) fn join_choices(schema: &mut Schema) {
    let Some(choices) = schema.get("oneOf").and_then(Value::as_array) else {
        return;
    };
    let mut codes = Vec::new();
    let mut paragraphs = Vec::from_iter(description_of(schema.as_value()).map(String::from));
    for choice in choices {
        match (&choice["const"], &choice["enum"]) {
            (Value::String(code), _) => {
                codes.push(json!(code));
                paragraphs.extend(description_of(choice).map(|text| format!("`{code}`: {text}")));
            }
            (_, Value::Array(several)) if choice["type"] == "string" => {
                codes.extend(several.clone())
            }
            _ => return,
        }
    }
    schema.remove("oneOf");
    schema.insert("description".into(), json!(paragraphs.join("\n\n")));
    schema.insert("type".into(), json!("string"));
    schema.insert("enum".into(), json!(codes));
}

/// Gives the fields of each variant a schema of their own, as `NewsMeal` for `{"meal": {…}}` in `News`.
/// openapi-python-client drops a variant that has them inline, if its enum refers to a later schema.
pub(crate) fn name_variants(definitions: &mut Map<String, Value>) {
    let mut named = Map::new();
    for (name, definition) in definitions.iter_mut() {
        let choices = definition.get_mut("oneOf").and_then(Value::as_array_mut);
        let variants = (choices.into_iter().flatten())
            .filter_map(|choice| choice.get_mut("properties")?.as_object_mut())
            .filter(|properties| properties.len() == 1)
            .flatten()
            .filter(|(_, fields)| fields.get("properties").is_some());
        for (variant, fields) in variants {
            let name = format!("{name}{}", title(variant));
            let reference = json!({ "$ref": format!("{COMPONENTS}{name}") });
            named.insert(name, std::mem::replace(fields, reference));
        }
    }
    for (name, fields) in named {
        let taken = definitions.insert(name.clone(), fields);
        assert!(taken.is_none(), "two schemas are named {name}");
    }
}

fn description_of(schema: &Value) -> Option<&str> {
    schema["description"].as_str()
}
