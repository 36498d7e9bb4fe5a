//! Schemas of whole events: each type's data in its envelope.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use tollgate_events::{
    Id, Timestamp,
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
described!(Outgoing as "Outgoing", outgoing);

fn incoming(generator: &mut SchemaGenerator) -> Schema {
    let id = generator.subschema_for::<Id>();
    json_schema!({
        "description": "An event that a game or an admin sends. `player` is required on a player's events, and refused on a world's.",
        "type": "object",
        "required": ["id", "world", "type", "at"],
        "properties": {
            "id": id,
            "world": id,
            "type": { "type": "string" },
            "at": generator.subschema_for::<Timestamp>(),
            "player": generator.subschema_for::<Option<Id>>(),
            "server": generator.subschema_for::<Option<Id>>(),
            "data": { "type": ["object", "null"] },
            "meta": generator.subschema_for::<Option<Meta>>(),
        },
        "additionalProperties": false,
        "oneOf": sent_types(generator),
    })
}

fn batch(generator: &mut SchemaGenerator) -> Schema {
    let event = generator.subschema_for::<Incoming>();
    json_schema!({ "anyOf": [event, { "type": "array", "items": event, "maxItems": REQUEST_EVENTS }] })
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
    let in_town = |(name, fact)| {
        (
            name,
            json_schema!({ "allOf": [fact], "required": ["town"], "properties": { "town": id } }),
        )
    };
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
    json_schema!({
        "description": "What follows from an event. `cause` is that event's id; only a `wall` world's strikes and `sim.answered` have none.",
        "type": "object",
        "required": ["id", "world", "type", "at", "data"],
        "properties": {
            "id": id,
            "world": id,
            "type": { "type": "string" },
            "at": generator.subschema_for::<Timestamp>(),
            "player": id,
            "cause": id,
            "data": { "type": "object" },
        },
        "oneOf": types.into_iter().map(|(name, data)| of_type(name, data)).collect::<Vec<_>>(),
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

fn sent_types(generator: &mut SchemaGenerator) -> Vec<Value> {
    let types = Input::schemas(generator)
        .into_iter()
        .filter(|(name, _)| is_sendable(name));
    let with_need = |(name, data): (&str, Schema)| {
        let defined = data.get("$ref").and_then(|path| {
            generator
                .definitions()
                .get(path.as_str()?.rsplit('/').next()?)
        });
        if defined.is_some_and(|data| data.get("required").is_some()) {
            let mut event = of_type(name, data);
            event["required"] = json!(["data"]);
            return event;
        }
        of_type(name, json_schema!({ "anyOf": [data, { "type": "null" }] }))
    };
    types.map(with_need).collect()
}

fn is_sendable(type_name: &str) -> bool {
    Input::declared(type_name).is_some_and(|input| !input.roles.is_empty())
}

fn of_type(name: &str, data: Schema) -> Value {
    json!({ "title": name, "properties": { "type": { "const": name }, "data": data } })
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
