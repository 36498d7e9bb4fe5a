//! The extras that passives and masteries may find with a paid action.

use tollgate_events::{
    Id,
    derived::{DerivedBody, DropGranted},
    input::Lot,
    ledger::Account,
};

use super::{Turn, coins, deal::Deal, work::Work};
use crate::rules::Find;

pub(super) fn roll_all(turn: &Turn, work: &Work, bodies: &mut Vec<DerivedBody>) {
    for (id, passive) in &work.profession.passives {
        if let Some(find) = &passive.find
            && turn.world.has_passive(work.job, passive)
        {
            roll(turn, work, "passive", id, find, bodies);
        }
    }
    if let Some((id, mastery)) = work.job.mastery_in(work.profession)
        && let Some(find) = &mastery.find
    {
        roll(turn, work, "mastery", id, find, bodies);
    }
}

fn roll(
    turn: &Turn,
    work: &Work,
    kind: &str,
    source: &Id,
    find: &Find,
    bodies: &mut Vec<DerivedBody>,
) {
    let Work {
        action,
        entry,
        zone,
        ..
    } = *work;
    let suppressed = action.first_break == Some(true) && find.not_on_first_break_in == Some(zone);
    let deep_enough = find
        .below_y
        .is_none_or(|ceiling| action.pos.y.unwrap_or_default() < ceiling);
    let cause = [kind.as_bytes(), source.as_bytes(), turn.event.id.as_bytes()];
    if suppressed
        || !deep_enough
        || !entry.has_tag(find.tag.as_ref())
        || !turn.world.dice.hits(find.chance, &cause)
    {
        return;
    }
    if let Some(item) = &find.item {
        bodies.push(DerivedBody::DropGranted(DropGranted {
            item: item.clone(),
            profession: work.profession_id.clone(),
            source: source.clone(),
            action: action.action.clone(),
            region: action.region.clone(),
        }));
        if turn.rules.items.contains_key(item) && !turn.rules.is_held_by_game(item) {
            land(turn, item, source, bodies);
        }
    }
    if let Some(money) = &find.gives {
        let faucet = Account::system_for("find", source);
        bodies.extend(coins::credit(
            turn,
            faucet,
            &money.currency,
            money.amount.amount(),
            source,
        ));
    }
}

/// After the action's earlier finds, so that each instance gets an id of its own.
fn land(turn: &Turn, item: &Id, source: &Id, bodies: &mut Vec<DerivedBody>) {
    let mut deal = Deal::new(turn.world, turn.event);
    for body in bodies
        .iter()
        .filter(|body| matches!(body, DerivedBody::GoodsMoved(_)))
    {
        deal.push(turn.id, body.clone());
    }
    let earlier = deal.events.len();
    let faucet = Account::system_for("find", source);
    deal.give_goods(&faucet, turn.id, (&Lot::goods(item, 1, None), None), source)
        .expect("the book has the item, and one instance is within the limit");
    bodies.extend(deal.events.drain(earlier..).map(|(_, body)| body));
}
