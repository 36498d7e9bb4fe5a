//! The generated files under `docs`.

use serde_json::Value;

use crate::{
    api::{asyncapi, openapi, reasons},
    routes,
    schemas::{
        self,
        events::{Incoming, Outgoing},
    },
};

/// Each document, by its path under `docs`.
pub fn documents() -> Vec<(&'static str, String)> {
    let text = |document: Value| format!("{document:#}\n");
    vec![
        ("api/openapi.json", text(openapi::document(routes::table))),
        ("api/asyncapi.json", text(asyncapi::document())),
        (
            "api/incoming.schema.json",
            text(schemas::request_file::<Incoming>()),
        ),
        (
            "api/outgoing.schema.json",
            text(schemas::reply_file::<Outgoing>()),
        ),
        ("reasons.md", reasons::page()),
    ]
}
