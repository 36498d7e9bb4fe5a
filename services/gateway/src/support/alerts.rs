//! Economic alerts, which the console reads from SQL.

use aide::{axum::routing::get_with, operation::ParamLocation};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_support::alerts::{AlertDetail, AlertKind, AlertList};

use super::from_console;
use crate::{
    access::Access,
    api::route::Route,
    schemas::{
        self,
        operation::{Describe, JSON},
    },
};

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "it describes the query, which the console reads")]
struct AlertQuery {
    /// `open`, which is the default, `closed` or `all`.
    status: Option<String>,
    kind: Option<AlertKind>,
    /// The first day, such as `2026-01-05`.
    from: Option<String>,
    /// The last day.
    to: Option<String>,
    /// 100 if it is left out.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<u32>,
    offset: Option<u32>,
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route {
            name: "alerts",
            summary: "Days on which a faucet, a key or a player was far above its history, or past a limit",
            path: "/v1/worlds/{world}/alerts",
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                operation
                    .parameters(ParamLocation::Query, schemas::parameters::<AlertQuery>())
                    .reply::<AlertList>(200, JSON, "One page")
            }),
            problems: &[],
        },
        Route {
            name: "alert",
            summary: "One alert, with its history and the players and grants behind it",
            path: "/v1/worlds/{world}/alerts/{id}",
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                operation.reply::<AlertDetail>(200, JSON, "The alert")
            }),
            problems: &[],
        },
    ]
}
