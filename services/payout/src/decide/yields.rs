//! What an action puts in the inventory: its entry's yields and loot, and a monster's drops.

use tollgate_events::{Amount, Count, Factor, Id, Measure, Zone, input::Action, ledger::Account};

use super::{
    Turn,
    deal::Deal,
    deliveries,
    lifts::{self, Lift},
};
use crate::rules::Entry;

/// `entries` are the action's, with the closest first. Says whether the action is one that can give anything.
pub(super) fn land(
    deal: &mut Deal,
    turn: &Turn,
    action: &Action,
    zone: Zone,
    entries: &[Entry],
    lifts: &[Lift],
) -> bool {
    let wiring = &turn.rules.wiring;
    let count = Count::or_one(action.count);
    let fits = |lift: &&Lift| entries.iter().any(|entry| lift.is_for(entry.terms));
    let lifts = Vec::from_iter(lifts.iter().filter(fits));
    let give = |deal: &mut Deal,
                (family, source): (&'static str, &Id),
                item: &Id,
                each: Amount,
                by_zone| {
        if deliveries::check_room(turn.world, turn.id, item).is_err() {
            return;
        }
        let cause = [family.as_bytes(), item.as_bytes(), turn.event.id.as_bytes()];
        let whole = turn
            .world
            .dice
            .round(lifts::yield_of(&lifts, item, each, count, by_zone), &cause);
        deal.hand_out(
            &Account::system_for(family, source),
            turn.id,
            item,
            whole,
            &Id::literal(family),
        );
    };

    let giving = entries.iter().find(|entry| entry.terms.gives_goods());
    if let Some(Entry { key, terms, .. }) = giving {
        let job = terms
            .profession
            .as_ref()
            .and_then(|id| turn.rules.professions.get(id));
        let barren = job.and_then(|job| job.no_yield_on_first_break_in);
        if action.first_break != Some(true) || barren != Some(zone) {
            let by_zone = job
                .and_then(|job| job.zone_yield.as_ref())
                .map_or(Factor::ONE, |factors| factors.of(zone));
            for (item, each) in &terms.yields {
                give(deal, ("yield", key), item, each.amount(), by_zone);
            }
            if let Some(table) = &terms.loot
                && deliveries::check_room_for_loot(turn.world, turn.id, table).is_ok()
            {
                deal.draw(turn.id, table, count);
            }
        }
    }
    let monster = wiring.monsters.get(&action.action);
    if let Some(monster) = monster {
        for (item, chance) in &wiring.atlas.monsters[monster].drops {
            give(
                deal,
                ("drop", monster),
                item,
                Measure::from(*chance).into(),
                Factor::ONE,
            );
        }
    }
    giving.is_some() || monster.is_some()
}
