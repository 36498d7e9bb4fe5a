//! Staff's orders: each is turned into events, which are stored unless it is a preview or needs a second key.

mod approvals;
mod desk;
mod draft;
mod opening;
mod plain;
mod reverse;
mod undo;

use std::sync::Arc;

use aide::{
    axum::routing::{get, post_with},
    transform::TransformOperation,
};
use axum::{
    Extension, Json,
    extract::{Path, Request, State},
    http::header::AUTHORIZATION,
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use tollgate_events::limits::EVENT_BYTES;
use tollgate_log::Unavailable;
use tollgate_protocol::key::Key;
use tollgate_support::order::{Action, Answer, Order, Outcome};

use self::desk::Desk;
use crate::{
    access::Access,
    api::route::Route,
    body,
    extract::{Query, parse_id},
    problem::{Problem, ProblemReason},
    schemas::operation::{Describe, JSON},
    state::Gateway,
};

/// So that an order still fits the event that asks for its approval.
const MAX_BODY_BYTES: usize = EVENT_BYTES / 2;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Parameters {
    /// Only say what the order would do.
    #[serde(default)]
    dry_run: bool,
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route {
            name: "order",
            summary: "Grants, refunds, freezes, bans, reverses or undoes, with a reason",
            path: "/v1/worlds/{world}/orders",
            access: Access::Reverse,
            handler: post_with(place, describe::<Order>),
            problems: &[ProblemReason::PlanChanged],
        },
        Route {
            name: "approvals",
            summary: "The orders that wait for a second key",
            path: "/v1/worlds/{world}/approvals",
            access: Access::Staff,
            handler: get(approvals::list),
            problems: &[],
        },
        Route {
            name: "answerApproval",
            summary: "Approves an order and carries it out, or declines it",
            path: "/v1/worlds/{world}/approvals/{id}",
            access: Access::Reverse,
            handler: post_with(answer, describe::<Answer>),
            problems: &[ProblemReason::PlanChanged],
        },
    ]
}

async fn place(
    State(gateway): State<Arc<Gateway>>,
    Extension(key): Extension<Arc<Key>>,
    Path(world): Path<String>,
    parameters: Result<Query<Parameters>, Problem>,
    request: Request,
) -> Result<Json<Outcome>, Problem> {
    let authorization = request.headers().get(AUTHORIZATION).cloned();
    let order: Order = read(&gateway, &key, request, "an order").await?;
    let is_preview = parameters?.0.dry_run;
    order.check(is_preview).map_err(Problem::bad_request)?;
    if let Some((alert, authorization)) = order.alert.as_ref().zip(authorization) {
        super::alerts::check_exists(&gateway, &world, alert, authorization).await?;
    }
    if is_preview {
        let desk = Desk::open(gateway, key, &world).await?;
        return Ok(Json(desk.draft(&order).await?.outcome));
    }
    to_its_end(async move {
        // A freeze or a pause must not wait for a reversal that reads a long history.
        let _turn = match order.action {
            Action::Reverse | Action::Undo => Some(desk::turn_in(&world).await?),
            _ => None,
        };
        let desk = Desk::open(gateway, key, &world).await?;
        let draft = desk.draft(&order).await?;
        if draft.outcome.needs_approval.is_some() || desk.waiting(&order.id).is_some() {
            approvals::ask(&desk, &order, draft).await
        } else {
            desk.carry_out(&order, draft, None).await
        }
    })
    .await
}

async fn answer(
    State(gateway): State<Arc<Gateway>>,
    Extension(key): Extension<Arc<Key>>,
    Path((world, id)): Path<(String, String)>,
    request: Request,
) -> Result<Json<Outcome>, Problem> {
    let answer: Answer = read(&gateway, &key, request, "an answer").await?;
    let id = parse_id("id", &id)?;
    to_its_end(async move {
        let _turn = desk::turn_in(&world).await?;
        approvals::answer(Desk::open(gateway, key, &world).await?, id, answer).await
    })
    .await
}

/// A sender who hangs up must not leave an order half done.
async fn to_its_end(
    work: impl Future<Output = Result<Outcome, Problem>> + Send + 'static,
) -> Result<Json<Outcome>, Problem> {
    let ended = tokio::spawn(work).await;
    ended
        .map_err(|error| Unavailable(error.to_string()))?
        .map(Json)
}

async fn read<T: DeserializeOwned>(
    gateway: &Gateway,
    key: &Key,
    request: Request,
    what: &str,
) -> Result<T, Problem> {
    let mut reservation = gateway.memory.reservation(&key.name);
    let body = body::read(request, &mut reservation).await?;
    if body.len() > MAX_BODY_BYTES {
        return Err(Problem::too_large(format!(
            "{what} has {MAX_BODY_BYTES} bytes at most"
        )));
    }
    body::parse_object(&body, what)
}

fn describe<Body: JsonSchema>(operation: TransformOperation) -> TransformOperation {
    operation
        .body::<Body>(JSON, "It has 8 KiB at most.")
        .reply::<Outcome>(200, JSON, "What came of it: see `status`")
}
