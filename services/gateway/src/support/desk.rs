//! What staff did: the staff log, and the history of the keys.

use std::sync::Arc;

use aide::axum::routing::{get, get_with};
use axum::{
    Json,
    extract::{Request, State},
};
use tollgate_control::key_history::{KeyHistory, KeyHistoryFilter};
use tollgate_support::staff_log::{StaffLog, StaffLogFilter};

use crate::{
    access::Access,
    api::route::Route,
    extract::Query,
    problem::Problem,
    schemas::operation::{Describe, JSON},
    state::Gateway,
};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route {
            name: "staffLog",
            summary: "Who did what, to whom and why, with one line for each order",
            path: "/v1/worlds/{world}/staff-log",
            access: Access::Staff,
            handler: get_with(
                async |gateway: State<Arc<Gateway>>, _: Query<StaffLogFilter>, request: Request| {
                    super::from_console(gateway, request).await
                },
                |operation| operation.reply::<StaffLog>(200, JSON, "One page of the log"),
            ),
            problems: &[],
        },
        Route {
            name: "keyHistory",
            summary: "Who issued and revoked each key, and when",
            // No key can be called `-`.
            path: "/v1/keys/-/history",
            access: Access::ManageKeys,
            handler: get(key_history),
            problems: &[],
        },
    ]
}

async fn key_history(
    State(gateway): State<Arc<Gateway>>,
    Query(filter): Query<KeyHistoryFilter>,
) -> Result<Json<KeyHistory>, Problem> {
    gateway.control.catch_up().await?;
    Ok(Json(gateway.control.key_history(&filter)))
}
