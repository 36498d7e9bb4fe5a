//! Orders above the book's amounts wait in the log until a second key answers.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use serde_json::json;
use tollgate_engine::admission::Waiting;
use tollgate_events::{Id, diagnose::quote, input::StaffNote};
use tollgate_host::real_time;
use tollgate_log::Unavailable;
use tollgate_support::order::{Answer, Approval, Approvals, Order, Outcome, Status, is_blank};

use super::{
    desk::Desk,
    draft::{Draft, Step, id_from},
};
use crate::{
    problem::{Problem, ProblemReason},
    state::Gateway,
};

pub(super) async fn list(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
) -> Result<Json<Approvals>, Problem> {
    let standing = gateway.find_whole_world(&world).await?.standing;
    let mut approvals = Vec::new();
    for (_, waiting) in standing
        .iter()
        .flat_map(|world| world.approvals.waiting(real_time()))
    {
        approvals.push(Approval {
            order: order_of(waiting)?,
            key: waiting.key.clone(),
            asked_at: waiting.asked_at,
            lapses_at: waiting.lapses_at(),
            totals: waiting.totals.lots(),
            approved_by: waiting.approved_by.clone(),
        });
    }
    approvals.sort_by_key(|approval| approval.asked_at);
    Ok(Json(Approvals { approvals }))
}

/// Stores the request. The order is kept with its `expect`, so the second key approves only what there was to see.
pub(super) async fn ask(desk: &Desk, order: &Order, draft: Draft) -> Result<Outcome, Problem> {
    let mut outcome = draft.outcome;
    let terms = Order {
        expect: outcome.expect.clone(),
        ..order.clone()
    };
    if let Some(waiting) = desk.waiting(&order.id) {
        let asked = Order {
            expect: terms.expect.clone(),
            ..order_of(waiting)?
        };
        if asked != terms || waiting.key != desk.key.name {
            return Err(Problem::bad_request(format!(
                "another order with the id {} waits for approval",
                quote(&order.id)
            )));
        }
        outcome.status = Status::AwaitingApproval;
        return Ok(outcome);
    }
    let data = json!({ "order": order.id, "terms": terms, "totals": outcome.totals });
    let step = Step {
        event: desk.event(
            &format!("{}.asked", order.id),
            "approval.requested",
            None,
            data,
        )?,
        subject: order.id.clone(),
    };
    let note = StaffNote {
        order: Some(order.id.clone()),
        reason: order.reason.clone(),
        ..StaffNote::default()
    };
    desk.store(&note, vec![step], &mut outcome).await?;
    match outcome.status {
        Status::Done => outcome.status = Status::AwaitingApproval,
        Status::Failed => {}
        _ => return Err(answered(&order.id)),
    }
    Ok(outcome)
}

pub(super) async fn answer(
    desk: Desk,
    id: Id,
    Answer { approve, reason }: Answer,
) -> Result<Outcome, Problem> {
    if is_blank(Some(&reason)) {
        return Err(Problem::bad_request(
            "give a reason, for whoever reads the staff log",
        ));
    }
    let waiting = desk.waiting(&id).ok_or_else(|| answered(&id))?.clone();
    let order = order_of(&waiting)?;
    let ready = match approve {
        true => Some(draft_again(&desk, &waiting, &order).await?),
        false => None,
    };
    let data = json!({ "order": id, "approved": approve, "reason": reason });
    let step = Step {
        event: desk.event(
            &id_from("answer", &(&data, &desk.key.name)),
            "approval.answered",
            None,
            data,
        )?,
        subject: id.clone(),
    };
    let note = StaffNote {
        order: Some(id.clone()),
        reason: Some(reason),
        ..StaffNote::default()
    };
    let mut outcome = Outcome::new(id, Status::Declined);
    desk.store(&note, vec![step], &mut outcome).await?;
    match ready {
        _ if outcome.status == Status::Failed => Ok(outcome),
        Some((own, draft)) => {
            own.carry_out(&order, draft, Some(desk.key.name.clone()))
                .await
        }
        None => Ok(Outcome {
            status: Status::Declined,
            ..outcome
        }),
    }
}

/// At the desk of the key that asked, whose role and caps it keeps to.
async fn draft_again(
    desk: &Desk,
    waiting: &Waiting,
    order: &Order,
) -> Result<(Desk, Draft), Problem> {
    let forbidden = |why: String| ProblemReason::Forbidden.because(why);
    if waiting.key == desk.key.name {
        return Err(forbidden("a key cannot approve its own order".into()));
    }
    let issued = desk
        .gateway
        .control
        .key_named(&waiting.key)
        .map(|issued| issued.key);
    let key = issued.filter(|key| key.is_staff() && key.has_world(&desk.world));
    let key = key.ok_or_else(|| {
        forbidden(format!(
            "the key {} that asked has been revoked; decline it",
            quote(&waiting.key)
        ))
    })?;
    let own = Desk::open(desk.gateway.clone(), key, &desk.world).await?;
    let draft = own.draft(order).await?;
    if !draft.totals.is_within(&waiting.totals) {
        return Err(ProblemReason::PlanChanged
            .because("it would now move more than was asked for; decline it"));
    }
    if draft.outcome.events == 0 {
        return Err(ProblemReason::PlanChanged
            .because("other orders have left it nothing to do; decline it"));
    }
    Ok((own, draft))
}

fn order_of(waiting: &Waiting) -> Result<Order, Unavailable> {
    serde_json::from_str(&waiting.terms)
        .map_err(|_| Unavailable("a newer build stored an order that waits".into()))
}

fn answered(id: &Id) -> Problem {
    Problem::not_found(format!(
        "no order {} waits for approval; if one did, it has been answered or has lapsed, as the staff log shows",
        quote(id)
    ))
}
