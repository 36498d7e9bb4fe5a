//! Economic alerts, which the console reads from SQL.

use aide::{axum::routing::get_with, operation::ParamLocation};
use axum::{
    body::Body,
    http::{HeaderValue, Request, StatusCode, header::AUTHORIZATION},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_events::diagnose::quote;
use tollgate_support::alerts::{AlertDetail, AlertKind, AlertList};
use tower::ServiceExt;

use super::from_console;
use crate::{
    access::Access,
    api::route::Route,
    problem::Problem,
    schemas::{
        self,
        operation::{Describe, JSON},
    },
    state::Gateway,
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

/// Only the console can tell. While it cannot be asked, a mistyped id costs no more than a line in the staff log.
pub(super) async fn check_exists(
    gateway: &Gateway,
    world: &str,
    alert: &str,
    authorization: HeaderValue,
) -> Result<(), Problem> {
    let [world, id] = [world, alert].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
    let request = Request::get(format!("/v1/worlds/{world}/alerts/{id}"))
        .header(AUTHORIZATION, authorization);
    if let Some((console, request)) = gateway
        .console
        .clone()
        .zip(request.body(Body::empty()).ok())
        && let Ok(response) = console.oneshot(request).await
        && response.status() == StatusCode::NOT_FOUND
    {
        return Err(Problem::not_found(format!(
            "there is no alert {}",
            quote(alert)
        )));
    }
    Ok(())
}
