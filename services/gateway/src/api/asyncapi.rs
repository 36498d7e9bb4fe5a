//! The AsyncAPI 3 document for the NATS subjects, from Tollgate's side.

use serde_json::{Value, json};
use tollgate_host::subjects::{LIVE, PUBLISH};

use super::{Batch, Components, Outgoing, info, outgoing_types};
use crate::{
    problem::Problem,
    publish::{Published, nats::WAIT_HEADER},
};

pub(super) fn document() -> Value {
    let mut components = Components::new();
    let world = json!({ "description": "The world's id, with each byte but A-Z, a-z, 0-9, `_` and `-` as `%XX`." });
    let to = |path: &str| json!({ "$ref": format!("#/channels/{path}") });
    let headers = json!({
        "type": "object",
        "properties": {
            WAIT_HEADER: { "enum": ["true", "false"], "description": "As `?wait=true` over HTTP." },
            "Authorization": {
                "type": "string",
                "description": "`Bearer TOKEN`, to act as a key. Ignored for a login that is a key already.",
            },
        },
    });
    let document = json!({
        "asyncapi": "3.0.0",
        "info": info("Publishing events to Tollgate over NATS, and hearing what they caused."),
        "defaultContentType": "application/json",
        "channels": {
            "publish": {
                "address": format!("{PUBLISH}.{{world}}"),
                "parameters": { "world": world },
                "messages": {
                    "events": {
                        "summary": "The body of `POST /v1/events`, with events of this world only.",
                        "headers": headers,
                        "payload": components.read.subschema_for::<Batch>(),
                    },
                },
            },
            "inbox": {
                "address": null,
                "description": "The request's reply subject, which must start with `_`.",
                "messages": {
                    "results": { "payload": components.written.subschema_for::<Published>() },
                    "problem": { "payload": components.written.subschema_for::<Problem>() },
                },
            },
            "live": {
                "address": format!("{LIVE}.{{world}}.{{type}}"),
                "parameters": { "world": world, "type": { "enum": outgoing_types().collect::<Vec<_>>() } },
                "messages": { "event": { "payload": components.written.subschema_for::<Outgoing>() } },
            },
        },
        "operations": {
            "publish": {
                "action": "receive",
                "summary": "Stores events, in order",
                "channel": to("publish"),
                "reply": { "channel": to("inbox") },
            },
            "live": {
                "action": "send",
                "summary": "Each event once it is stored, at most once. The HTTP feed is the way to miss none",
                "channel": to("live"),
            },
        },
    });
    components.add_to(document)
}
