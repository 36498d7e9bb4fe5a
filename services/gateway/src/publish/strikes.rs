//! Limits the work that one request makes for the clocks, since a few small events can strike centuries of hours.

use tollgate_events::{
    Id, Map, Role, Timestamp,
    input::{ClockKind, Event, Input},
};
use tollgate_protocol::key::Key;

use super::check::{Checked, valid_events};
use crate::problem::Problem;

/// Eleven years, so that the oldest `wall` world can still be created.
const MAX_HOURS: usize = 100_000;
/// An event that moves a clock further than this is rejected, and strikes nothing.
const MAX_STEP_S: i64 = 366 * 24 * 3600;
/// A `wall` world that is older than this is rejected, and strikes nothing.
const OLDEST_S: i64 = 3660 * 24 * 3600;

/// An admin is exempt, so as to load years of history at once.
pub(super) fn check(key: &Key, checked: &[Checked]) -> Result<(), Problem> {
    if key.role == Role::Admin {
        return Ok(());
    }
    match hours_struck_by(valid_events(checked), tollgate_host::real_time()) {
        0..=MAX_HOURS => Ok(()),
        hours => Err(Problem::too_large(format!(
            "a game's request moves clocks by {MAX_HOURS} hours at most, and this moves them by {hours}; nothing was stored"
        ))),
    }
}

/// An estimate from the request alone: each world's clock is taken to stand at the world's first event in it.
fn hours_struck_by<'a>(events: impl Iterator<Item = &'a Event> + Clone, now: Timestamp) -> usize {
    let moves_a_clock =
        |event: &Event| matches!(event.body, Input::ClockAdvanced(_) | Input::WorldCreated(_));
    if !events.clone().any(moves_a_clock) {
        return 0;
    }
    let hours =
        |from: Timestamp, to: Timestamp| (to.seconds_since(from).floor() / 3600).max(0) as usize;
    let mut worlds = Map::<&Id, (Timestamp, Timestamp)>::default();
    let mut struck = 0;
    for Event {
        world, at, body, ..
    } in events
    {
        let (clock, latest) = worlds.entry(world).or_insert((*at, *at));
        match body {
            Input::WorldCreated(created) if created.clock == Some(ClockKind::Wall) => {
                struck += if at.is_within(OLDEST_S, now) {
                    hours(*at, now)
                } else {
                    0
                };
            }
            _ if *at > latest.plus_s(MAX_STEP_S) => continue,
            Input::ClockAdvanced(_) => {
                struck += hours(std::mem::replace(clock, *at.max(clock)), *at)
            }
            _ => {}
        }
        *latest = *at.max(latest);
    }
    struck
}
