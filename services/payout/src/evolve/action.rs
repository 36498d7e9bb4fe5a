//! What actions leave behind, and the rushes that they are priced by.

use tollgate_decider::oldest_priced;
use tollgate_events::{
    Id, Timestamp,
    derived::{BareDerived, DerivedBody, Receipt, RushBegan},
    input::{Action, Event, Input},
};
use tollgate_gate::{Block, Spot};

use crate::{
    decide::superseded,
    rules::{CatalogueAction, Entry, Rules},
    state::{Land, Spans, World},
};

/// A chunk keeps the zone that was drawn for it. One that the game names is for that action alone.
pub(super) fn fold_ground(world: &mut World, event: &Event, derived: &BareDerived) {
    let land = &mut world.land;
    let zone_of_action = match &derived.body {
        DerivedBody::PayoutIssued(receipt) => Some(receipt.evidence.zone),
        DerivedBody::PayoutSkipped(skip) => Some(skip.zone),
        _ => None,
    };
    match (&event.body, &derived.body, zone_of_action) {
        (Input::ActionPerformed(action), _, Some(zone)) if action.zone.is_none() => {
            let chunk = land.planes.visit(Spot::of_action(action)).chunk();
            land.zones.insert(chunk, zone);
        }
        (Input::ChunksRevealed(reveal), DerivedBody::ZonesRevealed(revealed), _) => {
            let centre = land.planes.visit(Spot::of_reveal(reveal)).chunk();
            let drawn = revealed
                .chunks
                .iter()
                .filter_map(|chunk| Some((centre.at(chunk.x, chunk.z), chunk.zone?)));
            drawn.for_each(|(chunk, zone)| land.zones.insert(chunk, zone));
        }
        _ => {}
    }
}

pub(super) fn fold_payout(
    world: &mut World,
    number: usize,
    action: &Action,
    receipt: &Receipt,
    now: Timestamp,
) {
    let job = world.players[number].job_mut(&receipt.profession);
    job.xp += receipt.xp;
    job.trait_points += receipt.trait_gain;
    let found = world
        .rules
        .catalogue
        .find(&action.action, world.rules.edition());
    let entry = (world.rules.entries(&found)).find(|entry| entry.terms.is_for(&receipt.profession));
    // These feed no damper and no chain, and a fine makes no room under a cap.
    if receipt.is_fine() || entry.is_some_and(|entry| entry.terms.earns_nothing()) {
        return;
    }
    let spans = Spans::of(world);
    let day = world.day_of(now);
    let settings = &world.rules.payout;
    let block = world.land.planes.visit(Spot::of_action(action));
    world
        .land
        .note_paid(block, number as u32, &settings.pattern, now);

    let player = &mut world.players[number];
    let variety = receipt.evidence.variety;
    player
        .activity
        .paid_mut(now)
        .note(action, block.chunk(), variety, spans, now);
    if let Some(Entry { key, terms, .. }) = entry {
        if terms.once_per_chunk {
            player.activity.note_explored(&action.action, block.chunk());
        }
        start_cooldown(&mut world.land, &world.rules, (key, terms), block, now);
    }
    if receipt.currency == settings.currency {
        player.earned.add(day, receipt.gross);
        let job = player.job_mut(&receipt.profession);
        job.earned.add(day, receipt.gross);
    }
}

/// For an action that was not paid, and yielded or counted all the same.
pub(super) fn fold_work(
    world: &mut World,
    number: usize,
    action: &Action,
    key: &Id,
    now: Timestamp,
) {
    let Some(terms) = world.rules.actions.get(key) else {
        return;
    };
    let block = world.land.planes.visit(Spot::of_action(action));
    if terms.once_per_chunk {
        world.players[number]
            .activity
            .note_explored(&action.action, block.chunk());
    }
    start_cooldown(&mut world.land, &world.rules, (key, terms), block, now);
}

fn start_cooldown(
    land: &mut Land,
    rules: &Rules,
    (key, terms): (&Id, &CatalogueAction),
    block: Block,
    now: Timestamp,
) {
    if let Some(cooldown_s) = terms.block_cooldown_s {
        let remembered = rules.payout.placed_blocks.remembered;
        land.cooldowns
            .note_paid(block, key, cooldown_s, now, remembered);
    }
}

pub(super) fn fold_rush(world: &mut World, rush: &RushBegan, at: Timestamp) {
    world.rushes.add(rush.profession.clone(), at, rush.until);
    match superseded::remembered_rushes(world) {
        Some(count) => world.rushes.keep_latest(count),
        None => world.rushes.forget_before(oldest_priced(world.clock)),
    }
}
