//! What an input changes whatever the rules made of it.

use tollgate_collections::place_or_new;
use tollgate_decider::is_outdated;
use tollgate_events::input::{Event, Input, News};
use tollgate_gate::IdleTimer;

use super::forget;
use crate::{decide::superseded, state::World};

/// Gives the sender's place among the world's.
pub(super) fn fold(world: &mut World, event: &Event) -> Option<usize> {
    world.latest_at = world.latest_at.max(event.at);
    if event.body.is_strike() {
        world.clock = event.at;
    }
    if matches!(event.body, Input::ClockAdvanced(_)) {
        world.advancing_to = event.at;
    }
    if let Input::DayBegan(strike) = &event.body {
        world.day = strike.day.0;
        world.midnights.add(event.at);
    }
    let edition = world.rules.edition();
    if world.sweeps.evolve(event, edition) {
        forget::sweep(world);
    }
    if matches!(event.body, Input::NightEnded(_)) {
        world.boards.drop_unread();
    }
    let number = place_or_new(&mut world.players, event.player.as_ref()?);
    world.boards.note_change(number);
    let player = &mut world.players[number];
    let now = superseded::time_of(edition, player, event.at);
    player.time = player.time.max(Some(event.at));
    // A follow-up may come long after its time, and says nothing of the player's own.
    if event.body.news().is_none() {
        player.last_arrived = event.at;
    }
    if let Some(News::Craft { .. }) = event.body.news() {
        let untaught = &mut player.holdings.crafts_untaught;
        *untaught = untaught.saturating_sub(1);
    }
    let audiences = &world.rules.audiences;
    (player.memberships).evolve(event, audiences, world.draw_key, world.clock);
    let afk = world.rules.payout.afk;
    let planes = &mut world.land.planes;
    // Only these make an `activity`, which takes memory once it is written to.
    if IdleTimer::reads(&event.body) {
        world.active.insert(number);
        let idle = &mut player.activity.idle;
        idle.evolve(&event.body, planes, afk, edition, now);
    } else if matches!(event.body, Input::PlayerLeft(_))
        && let Some(activity) = player.activity.get_mut()
    {
        activity.idle.evolve(&event.body, planes, afk, edition, now);
        activity.pack();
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
