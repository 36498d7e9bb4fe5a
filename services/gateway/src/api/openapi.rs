//! The OpenAPI 3.1 document.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Components, Route,
    events::{CloudEvent, Incoming},
    info,
};
use crate::{
    access::Access,
    feed,
    problem::{self, Problem, ProblemReason},
    routes,
};

pub(super) fn document() -> Value {
    let mut components = Components::new();
    let mut paths = json!({});
    for route in routes::table() {
        paths[route.path][route.method] = operation(&route, &mut components);
    }
    components.add_to(json!({
        "openapi": "3.1.0",
        "info": info("An event-sourced economy and progression backend for games."),
        "servers": [{ "url": "/" }],
        "paths": paths,
        "components": { "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } } },
    }))
}

fn operation(route: &Route, components: &mut Components) -> Value {
    let (security, who) = match route.access {
        Access::Open => (json!([]), "Needs no key."),
        Access::Read => (
            json!([{ "key": [] }]),
            "For any key that has the world, where the path names one.",
        ),
        Access::Publish => (
            json!([{ "key": [] }]),
            "For any key but an analyst's. Each event is checked against the key.",
        ),
        Access::ManageKeys => (json!([{ "key": [] }]), "For an admin key with all worlds."),
    };
    let mut operation = json!({
        "operationId": route.name,
        "summary": route.summary,
        "description": who,
        "security": security,
        "parameters": parameters(route, components),
        "responses": responses(route, components),
    });
    if let Some(body) = route.body {
        let mut content = json!({ "application/json": { "schema": body(&mut components.read) } });
        let mut description = "It may be gzip.";
        if route.access == Access::Publish {
            let read = &mut components.read;
            content["application/x-ndjson"] = json!({ "schema": read.subschema_for::<Incoming>() });
            content["application/cloudevents+json"] =
                json!({ "schema": read.subschema_for::<CloudEvent>() });
            content["application/cloudevents-batch+json"] =
                json!({ "schema": read.subschema_for::<Vec<CloudEvent>>() });
            description = "One event, an array, or one event a line, whatever the media type says. It may be gzip. \
                           With a `ce-specversion` header it is the data of one CloudEvent.";
        }
        operation["requestBody"] =
            json!({ "required": true, "description": description, "content": content });
    }
    operation
}

fn parameters(route: &Route, components: &mut Components) -> Vec<Value> {
    let names = route
        .path
        .split('/')
        .filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let id =
        json!({ "type": "string", "minLength": 1, "maxLength": tollgate_events::limits::ID_BYTES });
    let mut parameters: Vec<_> = names
        .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": id }))
        .collect();
    let query = route
        .parameters
        .map(|describe| describe(&mut components.read).to_value())
        .unwrap_or_default();
    for (name, mut schema) in query["properties"].as_object().cloned().unwrap_or_default() {
        // A parameter is left out, and never null.
        if schema["type"].is_array() {
            schema["type"] = schema["type"][0].take();
        }
        let mut parameter = json!({ "name": name, "in": "query" });
        if let Some(description) = schema
            .as_object_mut()
            .and_then(|schema| schema.shift_remove("description"))
        {
            parameter["description"] = description;
        }
        parameter["schema"] = schema;
        parameters.push(parameter);
    }
    if route.reply.0 == feed::MEDIA_TYPE {
        let description = "The id of the last event, or other block, that was received.";
        parameters.push(json!({ "name": "Last-Event-ID", "in": "header", "description": description, "schema": { "type": "string" } }));
    }
    parameters
}

fn responses(route: &Route, components: &mut Components) -> BTreeMap<u16, Value> {
    let (media_type, reply) = route.reply;
    let reply = reply(&mut components.written);
    let problem = components.written.subschema_for::<Problem>();
    let mut responses = BTreeMap::new();
    for status in route.statuses {
        let description = match (route.access, status.as_u16()) {
            (Access::Publish, 200) => Some("No event was rejected"),
            (_, 207) => Some("Some events were rejected"),
            (_, 422) => Some("All events were rejected"),
            _ => status.canonical_reason(),
        };
        let content = json!({ media_type: { "schema": reply } });
        responses.insert(
            status.as_u16(),
            json!({ "description": description, "content": content }),
        );
    }
    let reasons: Vec<_> = ProblemReason::ALL
        .iter()
        .filter(|reason| route.may_fail_with(**reason))
        .collect();
    for reasons in reasons.chunk_by(|one, other| one.status() == other.status()) {
        let codes: Vec<_> = reasons.iter().map(|reason| format!("`{reason}`")).collect();
        let content = json!({ problem::MEDIA_TYPE: { "schema": problem } });
        let mut response = json!({ "description": codes.join(" or "), "content": content });
        if matches!(
            reasons[0],
            ProblemReason::RateLimited | ProblemReason::Unavailable
        ) {
            response["headers"]["Retry-After"] =
                json!({ "required": true, "schema": { "type": "integer", "minimum": 1 } });
        }
        responses.insert(reasons[0].status().as_u16(), response);
    }
    responses
}
