//! The order `undo`: it gives again what reversals took, and returns what clawbacks did.

use serde_json::json;
use tollgate_engine::{admission::Totals, reversal::undo::UndoPlanner};
use tollgate_events::{
    Id,
    derived::Derived,
    diagnose::quote,
    input::{Part, Record, Reversed, Undone},
};
use tollgate_host::real_time;
use tollgate_support::order::{Failure, Order};

use super::{
    desk::Desk,
    draft::{Direction, Draft, Step, id_from},
    opening::EarlierTry,
};
use crate::{
    problem::{Problem, ProblemReason},
    reads::reversals::read_history,
};

pub(super) async fn draft(desk: &Desk, order: &Order) -> Result<Draft, Problem> {
    let named = order.event.clone().expect("an order is checked first");
    let mut planner = UndoPlanner::new(named.clone());
    let mut earlier = EarlierTry::of(desk, order)?;
    let take = |position, input: &Record, caused: &[Derived]| {
        planner.take(input, caused, earlier.take(position, input).is_none());
    };
    read_history(&desk.gateway, &desk.key, &desk.world, take).await?;
    let is_repeat = earlier.position()?.is_some();
    let plan = planner.finish();
    if let Some(other) = &plan.blocked_by {
        return Err(Problem::bad_request(format!(
            "the order {} clawed coins or items back for this player, who would keep them; undo that order first",
            quote(other)
        )));
    }
    if plan.steps.is_empty() && plan.already_undone == 0 {
        return Err(match plan.left {
            0 => Problem::not_found(format!(
                "no order, reversal or reversed event has the id {}",
                quote(&named)
            )),
            _ => Problem::bad_request(
                "nothing of that can be undone: a purchase stays refunded, what was closed stays closed, \
                 and edition 1 did not record all that its reversals took",
            ),
        });
    }
    let reason = order.reason_text();
    let mut draft = Draft::new(&order.id);
    let mut returned = Totals::default();
    let mut steps = Vec::new();
    let mut records = Vec::new();
    // The last that was done is undone first. Coins go back to holders as a debt, so the player never has them to spend.
    for step in plan.steps {
        let (type_name, direction) = match step.clawed_back_for.is_some() {
            true => ("reversal.ordered", Direction::Back),
            false => ("reversal.undone", Direction::Again),
        };
        for of in &step.results {
            draft.add_lines(of, direction);
            match direction {
                Direction::Back => returned.add_moves(of),
                Direction::Again => draft.totals.add_moves(of),
            }
        }
        // An event's id stands for all of its results.
        let at_once = step.event.as_ref().map_or(1, |_| step.results.len());
        for results in step.results.chunks(at_once) {
            let of = &results[0];
            let data = match &step.event {
                Some(event) => json!({ "event": event, "reason": reason }),
                None => json!({ "of": of, "reason": reason }),
            };
            let id = id_from("undo", &(&order.id, of.event));
            let step = Step {
                event: desk.event(&id, type_name, None, data)?,
                subject: step.event.clone().unwrap_or(Id::from(of.event)),
            };
            records.push(as_stored(desk, &step, results));
            steps.push(step);
        }
    }
    // Stopped half way by a cap, it would leave the player owing all that the holders got back.
    if let Err((place, rejection)) = desk.standing.gifts.check_all(&desk.key, &records) {
        draft.outcome.failures_count = 1;
        draft.outcome.failures.push(Failure {
            event: steps[place].subject.clone(),
            rejected: true,
            reason: rejection.reason.to_string(),
            message: rejection.message,
        });
    }
    draft.totals.raise_to(returned);
    let seal = id_from(
        "plan",
        &Vec::from_iter(steps.iter().map(|step| &step.subject)),
    );
    if order.expect.as_ref().is_some_and(|shown| *shown != seal) && !is_repeat && !steps.is_empty()
    {
        return Err(ProblemReason::PlanChanged.because(
            "some of it has been undone or reversed since the preview; look at it again",
        ));
    }
    draft.outcome.expect = Some(seal);
    draft.outcome.already_done = plan.already_undone;
    draft.outcome.left = plan.left;
    // The player is paid again only once the holders have theirs.
    let mut steps = steps.into_iter().peekable();
    while let Some(first) = steps.next() {
        let kind = first.event.body.type_name();
        let alike =
            std::iter::from_fn(|| steps.next_if(|step| step.event.body.type_name() == kind));
        draft
            .stages
            .push([first].into_iter().chain(alike).collect());
    }
    Ok(draft)
}

/// With all that a key's caps go by.
fn as_stored(desk: &Desk, step: &Step, results: &[Reversed]) -> Record {
    let undone = Undone {
        event: step.subject.clone(),
        parts: results.iter().cloned().map(Part::bare).collect(),
    };
    Record {
        key: Some(desk.key.name.clone()),
        undoes: Some(Box::new(undone)),
        ..Record::bare(step.event.clone(), real_time())
    }
}
