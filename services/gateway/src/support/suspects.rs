//! The list of suspected cheats, which the console reads from SQL.

use aide::{axum::routing::get_with, operation::ParamLocation};
use schemars::JsonSchema;
use tollgate_support::suspects::{MAX_LIMIT, Suspects};

use super::from_console;
use crate::{
    access::Access,
    api::route::Route,
    schemas::{
        self,
        operation::{Describe, JSON},
    },
};

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it describes what the console reads")]
struct SuspectParameters {
    /// 100 by default.
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    limit: Option<u32>,
    offset: Option<u32>,
    /// `with` by default.
    #[schemars(extend("enum" = ["with", "without"]))]
    sims: Option<String>,
}

pub(super) fn routes() -> Vec<Route> {
    vec![Route {
        name: "suspects",
        summary: "Lists the players who show a sign of cheating, with the evidence",
        path: "/v1/worlds/{world}/suspects",
        access: Access::Staff,
        handler: get_with(from_console, |operation| {
            operation
                .parameters(
                    ParamLocation::Query,
                    schemas::parameters::<SuspectParameters>(),
                )
                .reply::<Suspects>(200, JSON, "The suspects")
        }),
        problems: &[],
    }]
}
