//! A player's history, past balances, statement and export, and the record of one event.

use aide::{axum::routing::get_with, operation::ParamLocation, transform::TransformOperation};
use schemars::JsonSchema;
use serde_json::{Map, Value};
use tollgate_support::story::{
    BalanceParameters, Balances, EventRecord, History, HistoryParameters, StatementParameters,
};

use super::from_console;
use crate::{
    access::Access,
    api::route::Route,
    schemas::{
        self,
        operation::{Describe, JSON},
    },
};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route {
            name: "playerHistory",
            summary: "All that a player did and that was done to them, the newest first",
            path: "/v1/worlds/{world}/players/{player}/history",
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                query::<HistoryParameters>(operation).reply::<History>(200, JSON, "One page")
            }),
            problems: &[],
        },
        Route {
            name: "playerBalance",
            summary: "A player's wallet, escrow and debt at any time",
            path: "/v1/worlds/{world}/players/{player}/balance",
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                query::<BalanceParameters>(operation).reply::<Balances>(
                    200,
                    JSON,
                    "In each currency",
                )
            }),
            problems: &[],
        },
        Route {
            name: "playerStatement",
            summary: "Each change to a player's money in a period, with opening and closing balances",
            path: "/v1/worlds/{world}/players/{player}/statement",
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                let description =
                    "The whole statement. With `format=jsonl` it is `application/x-ndjson`";
                query::<StatementParameters>(operation).reply::<String>(
                    200,
                    "text/csv",
                    description,
                )
            }),
            problems: &[],
        },
        Route {
            name: "exportPlayer",
            summary: "All that is held about a player, for a support or an admin key",
            path: "/v1/worlds/{world}/players/{player}/export",
            // The console turns an analyst away.
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                let description =
                    "`name` is their display name, and `views` has their rows from each SQL view";
                operation.reply::<Map<String, Value>>(200, JSON, description)
            }),
            problems: &[],
        },
        Route {
            name: "event",
            summary: "An event: who sent it, what it caused, and whether it was reversed",
            path: "/v1/worlds/{world}/events/{id}",
            access: Access::Staff,
            handler: get_with(from_console, |operation| {
                operation.reply::<EventRecord>(200, JSON, "The event")
            }),
            problems: &[],
        },
    ]
}

fn query<T: JsonSchema>(operation: TransformOperation<'_>) -> TransformOperation<'_> {
    operation.parameters(ParamLocation::Query, schemas::parameters::<T>())
}
