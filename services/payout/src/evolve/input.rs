//! What an input changes whatever the rules made of it.

use tollgate_collections::place_or_new;
use tollgate_decider::is_outdated;
use tollgate_events::input::{Event, Input};
use tollgate_gate::IdleTimer;

use crate::{
    decide::superseded,
    state::{Spans, World},
};

/// Gives the sender's place among the world's.
pub(super) fn fold(world: &mut World, event: &Event) -> Option<usize> {
    world.latest_at = world.latest_at.max(event.at);
    if event.body.is_strike() {
        world.clock = event.at;
    }
    if let Input::DayBegan(strike) = &event.body {
        world.day = strike.day.0;
        world.midnights.add(event.at);
    }
    let edition = world.rules.edition();
    if world.sweeps.evolve(event, edition) {
        sweep(world);
    }
    let number = place_or_new(&mut world.players, event.player.as_ref()?);
    let player = &mut world.players[number];
    let now = superseded::time_of(edition, player, event.at);
    player.time = player.time.max(Some(event.at));
    player.last_arrived = event.at;
    // Only these touch `activity`, which takes memory once it is written to.
    if IdleTimer::reads(&event.body) {
        let afk = world.rules.payout.afk;
        player
            .activity
            .idle
            .evolve(&event.body, &mut world.land.planes, afk, edition, now);
    }
    if let Input::PlayerJoined(joined) = &event.body {
        if !is_outdated(now, player.joined_at, world.clock) {
            player.server = event.server.clone();
            player.joined_at = Some(now);
        }
        player.sim = joined.sim.unwrap_or(player.sim);
    }
    Some(number)
}

fn sweep(world: &mut World) {
    let spans = Spans::of(world);
    let players = world.players.values_mut();
    for activity in players.filter_map(|player| player.activity.get_mut()) {
        activity.sweep(world.rules.payout.afk, spans, world.clock);
    }
}
