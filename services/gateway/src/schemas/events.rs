//! Schemas of whole events: each type's data in its envelope.
//!
//! Each type has a named schema with the whole envelope. Generators of clients make a class of each choice in a
//! `oneOf`, and drop any `properties` that stand beside it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use tollgate_events::{
    Id, Scope, Timestamp,
    derived::{DerivedBody, TownFact},
    input::{Input, Meta},
    limits::REQUEST_EVENTS,
};

const MAX_EXACT_INTEGER: i64 = (1 << 53) - 1;

/// Every type that the feed and the live subjects carry.
pub(crate) fn outgoing_types() -> impl Iterator<Item = &'static str> {
    DerivedBody::TYPES
        .iter()
        .chain(TownFact::TYPES)
        .copied()
        .chain(
            Input::declarations()
                .filter(|input| input.on_feed)
                .map(|input| input.name),
        )
}

/// A type that exists only to be named in a document.
macro_rules! described {
    ($name:ident as $title:literal, $describe:expr) => {
        pub(crate) struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                $title.into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                $describe(generator)
            }
        }
    };
}

described!(Incoming as "Event", incoming);
described!(Batch as "Events", batch);
described!(CloudEvent as "CloudEvent", cloud_event);
described!(FeedEvent as "FeedEvent", feed_event);
described!(Feed as "Feed", feed);
described!(Outgoing as "Outgoing", outgoing);

fn incoming(generator: &mut SchemaGenerator) -> Schema {
    let types = Input::schemas(generator).into_iter();
    let types = types.filter(|(name, _)| is_sendable(name));
    json_schema!({
        "description": "An event that a game or an admin sends.",
        "oneOf": Vec::from_iter(types.map(|(name, data)| sent_event(generator, name, data))),
    })
}

fn sent_event(generator: &mut SchemaGenerator, name: &str, data: Schema) -> Schema {
    let id = generator.subschema_for::<Id>();
    let optional_id = generator.subschema_for::<Option<Id>>();
    let mut required = vec!["id", "world", "type", "at"];
    let player = match Input::declared(name).map(|input| input.scope) {
        Some(Scope::World) => json_schema!({ "type": "null" }),
        Some(Scope::Either) | None => optional_id.clone(),
        Some(Scope::ByPlayer | Scope::ToPlayer) => {
            required.push("player");
            id.clone()
        }
    };
    let data = if has_required_fields(generator, &data) {
        required.push("data");
        data
    } else {
        json_schema!({ "anyOf": [data, { "type": "null" }] })
    };
    let event = json!({
        "type": "object",
        "required": required,
        "properties": {
            "id": id,
            "world": id,
            "type": { "type": "string", "const": name, "default": name },
            "at": generator.subschema_for::<Timestamp>(),
            "player": player,
            "server": optional_id,
            "data": data,
            "meta": generator.subschema_for::<Option<Meta>>(),
        },
        "additionalProperties": false,
    });
    define(generator, name, event)
}

/// One schema for every form, since a generated client cannot tell one media type's array from another's.
fn batch(generator: &mut SchemaGenerator) -> Schema {
    let event = generator.subschema_for::<Incoming>();
    let cloud_event = generator.subschema_for::<CloudEvent>();
    let array = json!({ "type": "array", "items": { "anyOf": [event, cloud_event] }, "maxItems": REQUEST_EVENTS });
    json_schema!({ "anyOf": [event, cloud_event, array] })
}

fn cloud_event(generator: &mut SchemaGenerator) -> Schema {
    let id = generator.subschema_for::<Id>();
    let types: Vec<_> = Input::TYPES
        .iter()
        .filter(|name| is_sendable(name))
        .collect();
    json_schema!({
        "description": "CloudEvents 1.0: `source` is the world and `subject` the player. `data` is as in an Event. Extensions but `server` are dropped.",
        "type": "object",
        "required": ["specversion", "id", "source", "type", "time"],
        "properties": {
            "specversion": { "const": "1.0" },
            "id": id,
            "source": id,
            "type": { "enum": types },
            "time": { "type": "string", "format": "date-time" },
            "subject": id,
            "server": id,
            "data": { "type": "object" },
            "data_base64": { "type": "string" },
        },
    })
}

fn outgoing(generator: &mut SchemaGenerator) -> Schema {
    let id = generator.subschema_for::<Id>();
    let town = json!({ "type": "object", "required": ["town"], "properties": { "town": id } });
    let in_town = |(name, fact)| (name, json_schema!({ "allOf": [fact, town] }));
    let mut types = DerivedBody::schemas(generator);
    types.extend(TownFact::schemas(generator).into_iter().map(in_town));
    // In a generator of their own, so that the inputs which are not passed on leave nothing behind.
    let mut inputs = generator
        .settings()
        .clone()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    types.extend(
        Input::schemas(&mut inputs)
            .into_iter()
            .filter(|(name, _)| Input::declared(name).is_some_and(|input| input.on_feed)),
    );
    let at = generator.subschema_for::<Timestamp>();
    let whole = |(name, data): (&str, Schema)| {
        let event = json!({
            "type": "object",
            "required": ["id", "world", "type", "at", "data"],
            "properties": {
                "id": id,
                "world": id,
                "type": { "type": "string", "const": name },
                "at": at,
                "player": id,
                "cause": id,
                "data": data,
            },
        });
        define(generator, name, event)
    };
    json_schema!({
        "description": "What follows from an event. `cause` is that event's id; only a `wall` world's strikes and `sim.answered` have none.",
        "oneOf": Vec::from_iter(types.into_iter().map(whole)),
    })
}

fn feed_event(generator: &mut SchemaGenerator) -> Schema {
    let event = generator.subschema_for::<Outgoing>();
    json_schema!({
        "description": "One Server-Sent Event. A block with an `id` and no `data` only moves the reader's place on.",
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": { "type": "string" },
            "data": { "type": "string", "contentMediaType": "application/json", "contentSchema": event },
        },
    })
}

/// OpenAPI 3.1 has no word for a stream's items. Some tools take the schema for the whole text, and some for each block.
fn feed(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [generator.subschema_for::<FeedEvent>(), { "type": "string" }] })
}

fn has_required_fields(generator: &SchemaGenerator, data: &Schema) -> bool {
    let name = data
        .get("$ref")
        .and_then(|path| path.as_str()?.rsplit('/').next());
    let defined = name.and_then(|name| generator.definitions().get(name));
    defined.is_some_and(|data| data.get("required").is_some())
}

fn is_sendable(type_name: &str) -> bool {
    Input::declared(type_name).is_some_and(|input| !input.roles.is_empty())
}

/// Names the schema of an event, as `CoinsGrantedEvent` for `coins.granted`, and gives a reference to it.
fn define(generator: &mut SchemaGenerator, type_name: &str, event: Value) -> Schema {
    let name = super::title(type_name) + "Event";
    let folder = generator
        .settings()
        .definitions_path
        .trim_matches(['#', '/']);
    let reference = Schema::new_ref(format!("#/{folder}/{name}"));
    generator.definitions_mut().insert(name, event);
    reference
}

/// What the gateway reads that the types' own schemas, which rule books share, do not show.
pub(super) fn add_other_spellings(read: &mut Map<String, Value>) {
    if let Some(id) = read.get_mut("Id") {
        id["type"] = json!(["string", "integer"]);
        id["minimum"] = json!(-MAX_EXACT_INTEGER);
        id["maximum"] = json!(MAX_EXACT_INTEGER);
    }
    if let Some(action) = read.get_mut("Action") {
        action["properties"]["armored"] = action["properties"]["armoured"].clone();
    }
    if let Some(skill) = read.get_mut("ProfileSkill") {
        skill["type"] = json!(["object", "integer"]);
    }
    if let Some(created) = read.get_mut("WorldCreated") {
        created["properties"]["seed"] = json!({ "type": ["string", "number", "null"] });
    }
}
