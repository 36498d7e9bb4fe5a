//! What follows any input in a book with yields, monsters or goals.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Day,
    derived::{BareDerived, DerivedBody, SkipReason, WorkNoted},
    input::{Action, Input, Record},
};

use super::{Turn, action, deal::Deal, goals, lifts, yields};
use crate::state::World;

/// `decided`, and the goods and the goals' events that come of it.
pub(super) fn follow(
    world: &World,
    record: &Record,
    turn: Option<&Turn>,
    upstream: &[BareDerived],
    decided: Addressed,
) -> Addressed {
    let event = &record.event;
    // What an import brings was earned elsewhere.
    if !world.rules.has_play
        || matches!(event.body, Input::PlayerImported(_))
        || turn.is_some_and(|turn| turn.player.banned)
    {
        return decided;
    }
    let day = world.date_of(event.at, record.utc_offset_s);
    let mut deal = Deal::after(world, event, decided);
    if let (Input::ActionPerformed(action), Some(turn)) = (&event.body, turn) {
        after_action(&mut deal, turn, action, day, upstream);
    }
    goals::count_events(&mut deal, day, upstream);
    deal.events
}

/// Goods and goals are the player's whatever their slots, but only for work that the gate lets through.
fn after_action(deal: &mut Deal, turn: &Turn, action: &Action, day: Day, upstream: &[BareDerived]) {
    use SkipReason::{NoPay, NoProfession, RankTooLow};
    let (zone, is_paid) = match deal.events.first().map(|(_, body)| body) {
        Some(DerivedBody::PayoutIssued(receipt)) if !receipt.is_fine() => {
            (receipt.evidence.zone, true)
        }
        Some(DerivedBody::PayoutSkipped(skip))
            if matches!(skip.reason, NoPay | NoProfession | RankTooLow) =>
        {
            (skip.zone, false)
        }
        _ => return,
    };
    let found = turn
        .rules
        .catalogue
        .find(&action.action, turn.world.rules.edition());
    let entries = Vec::from_iter(turn.rules.entries(&found));
    let attempt = action::attempt(turn, action, &found);
    if !is_paid
        && entries
            .iter()
            .any(|entry| action::gate(turn, &attempt, *entry).is_err())
    {
        return;
    }
    let lifts = lifts::all(turn, lifts::from_progression(upstream));
    let gives = yields::land(deal, turn, action, zone, &entries, &lifts);
    let counts = goals::count_action(deal, turn.id, day, action, &entries);
    if !is_paid && (gives || counts) {
        let once = entries
            .iter()
            .filter(|entry| entry.terms.once_per_chunk || entry.terms.block_cooldown_s.is_some());
        for entry in once {
            deal.push(
                turn.id,
                DerivedBody::WorkNoted(WorkNoted {
                    entry: entry.key.clone(),
                }),
            );
        }
    }
}
