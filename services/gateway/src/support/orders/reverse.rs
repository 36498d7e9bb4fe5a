//! The order `reverse`: a reversal of each event that matches, and with `follow`, a clawback from each holder.

use serde_json::json;
use tollgate_engine::{
    admission::Totals,
    reversal::plan::{Plan, Planner, Selection},
};
use tollgate_events::{Id, derived::Derived, input::Record};
use tollgate_support::{
    order::{MAX_LINES, Order},
    trace::Taking,
};

use super::{
    desk::Desk,
    draft::{Direction, Draft, Step, id_from},
    opening::EarlierTry,
};
use crate::{
    problem::{Problem, ProblemReason},
    reads::reversals::{finish, read_history},
    support::trace,
};

pub(super) async fn draft(desk: &Desk, order: &Order) -> Result<Draft, Problem> {
    let expected = order.expect.as_deref().map(parse_expect).transpose()?;
    let mut selection = order.selection(expected.map(|(before, _)| before));
    let mut draft = Draft::new(&order.id);
    let first = read_page(desk, order, selection.clone()).await?;
    let before = selection.before.unwrap_or(u64::MAX).min(first.end);
    selection.before = Some(before);
    let reversals = all_reversals(desk, order, &selection, first.plan, &mut draft).await?;
    let mut instances = Vec::new();
    let mut others = Vec::new();
    let mut takings = Vec::new();
    if order.follow {
        let trace = trace::follow(
            &desk.gateway,
            &desk.key,
            &desk.world,
            selection,
            &order.charge,
        )
        .await?;
        for taking in &trace.takings {
            let steps = match taking.lot.instance {
                Some(_) => &mut instances,
                None => &mut others,
            };
            steps.push(clawback(desk, order, taking, trace.clawbacks_before)?);
        }
        draft.outcome.spared = trace.spared.into_iter().take(MAX_LINES).collect();
        takings = trace.takings;
    }
    let outcome = &draft.outcome;
    if reversals.is_empty() && takings.is_empty() && outcome.left + outcome.already_done == 0 {
        return Err(Problem::not_found("no payout or move matches"));
    }
    let seal = id_from("plan", &takings);
    if expected.is_some_and(|(_, shown)| shown != seal.as_str()) && !first.is_repeat {
        return Err(ProblemReason::PlanChanged
            .because("the coins have moved on since the preview; look at it again"));
    }
    draft.outcome.expect = format!("{before}.{seal}").parse().ok();
    let mut taken = Totals::default();
    takings.iter().for_each(|taking| taken.add_lot(&taking.lot));
    draft.totals.raise_to(taken);
    draft.outcome.takings_count = takings.len() as u64;
    takings.truncate(MAX_LINES);
    draft.outcome.takings = takings;
    // A reversal needs each instance back in its place. Coins go back only once they are owed, so that the player cannot
    // pass them on again.
    draft.stages = vec![instances, reversals, others];
    Ok(draft)
}

struct Page {
    plan: Plan,
    /// The position of the first input that it leaves out.
    end: u64,
    /// Whether the order has been sent before. It then reverses nothing that came after it.
    is_repeat: bool,
}

async fn read_page(desk: &Desk, order: &Order, selection: Selection) -> Result<Page, Problem> {
    let mut planner = Planner::new(selection);
    let mut earlier = EarlierTry::of(desk, order)?;
    let take = |position, input: &Record, caused: &[Derived]| {
        if let Some(first_sent) = earlier.take(position, input) {
            planner.stop_at(first_sent);
        }
        planner.take(position, input, caused);
    };
    let read_to = read_history(&desk.gateway, &desk.key, &desk.world, take).await?;
    let first_sent = earlier.position()?;
    Ok(Page {
        plan: finish(&desk.gateway, &desk.world, planner).await?,
        end: first_sent.unwrap_or(read_to + 1),
        is_repeat: first_sent.is_some(),
    })
}

/// Those of `plan`, and of the plans for older events. Refunds go last, since a cap counts only what exceeds the takings.
async fn all_reversals(
    desk: &Desk,
    order: &Order,
    selection: &Selection,
    mut plan: Plan,
    draft: &mut Draft,
) -> Result<Vec<Step>, Problem> {
    let reason = order.reason_text();
    let at = plan.at;
    let mut takings = Vec::new();
    let mut refunds = Vec::new();
    loop {
        draft.outcome.already_done += plan.already_reversed;
        draft.outcome.left += plan.left.len() as u64;
        for of in &plan.reversals {
            draft.totals.add_moves(of);
            draft.add_lines(of, Direction::Back);
        }
        for planned in plan.orders {
            let data = json!({ "event": planned.event, "of": planned.of, "reason": reason });
            let mut event = desk.event(&planned.id, "reversal.ordered", None, data)?;
            event.at = at.unwrap_or(event.at);
            let result = planned.of.map(|of| Id::from(of.event));
            let subject = planned.event.or(result).unwrap_or_else(|| event.id.clone());
            let steps = if planned.refunds {
                &mut refunds
            } else {
                &mut takings
            };
            steps.push(Step { event, subject });
        }
        if plan.next.is_none() {
            takings.append(&mut refunds);
            return Ok(takings);
        }
        let older = Selection {
            before: plan.next,
            ..selection.clone()
        };
        plan = read_page(desk, order, older).await?.plan;
    }
}

/// Its id is the same for two gateways that trace the same history, so only one of them takes.
fn clawback(
    desk: &Desk,
    order: &Order,
    taking: &Taking,
    clawbacks_before: u64,
) -> Result<Step, Problem> {
    let reason = order.reason_text();
    let id = id_from("clawback", &(taking, clawbacks_before));
    let data = json!({ "from": taking.from, "to": taking.to, "lot": taking.lot, "reason": reason });
    Ok(Step {
        event: desk.event(&id, "clawback.ordered", None, data)?,
        subject: id,
    })
}

/// The position that a preview reached, and a hash of whom it would charge.
fn parse_expect(expect: &str) -> Result<(u64, &str), Problem> {
    let parts = expect.split_once('.');
    let parsed = parts.and_then(|(before, seal)| Some((before.parse().ok()?, seal)));
    parsed.ok_or_else(|| Problem::bad_request("`expect` is not one that a preview gave"))
}
