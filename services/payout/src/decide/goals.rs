//! Counts what an input did towards goals and quests, and rewards those that it completes.

use std::cell::LazyCell;

use serde::Serialize;
use serde_json::json;
use tollgate_events::{
    Amount, Count, Day, Id, Measure,
    derived::{BareDerived, DerivedBody, GoalAdvanced, GoalCompleted},
    input::{Action, Input, News},
};
use tollgate_links::{Track, TrackKind, TrackStep};

use super::deal::Deal;
use crate::rules::Entry;

/// Says whether it advanced any.
pub(super) fn count_action(
    deal: &mut Deal,
    player: &Id,
    day: Day,
    action: &Action,
    entries: &[Entry],
) -> bool {
    let fits = |step: &TrackStep| {
        let is_covered = |entry: &Entry| {
            step.counts
                .covers(entry.terms.profession.as_ref(), &entry.terms.tags)
        };
        step.names(&action.action) && entries.iter().any(is_covered)
    };
    let worth = Amount::from(Count(Count::or_one(action.count)));
    feed(deal, player, day, |step| {
        if fits(step) { worth } else { Amount::ZERO }
    })
}

/// The input itself, progression's events for it, and payout's own, with those that rewards add on the way.
pub(super) fn count_events(deal: &mut Deal, day: Day, upstream: &[BareDerived]) {
    let event = deal.event;
    match (&event.player, &event.body, event.body.news()) {
        (Some(player), _, Some(News::Deed { event, data })) => {
            count_event(deal, player, day, event, data)
        }
        (Some(player), Input::PlayerJoined(joined), _) => {
            count_event(deal, player, day, event.body.type_name(), joined)
        }
        _ => {}
    }
    for BareDerived { player, body, .. } in upstream {
        if let Some(player) = player {
            count_event(deal, player, day, body.type_name(), body);
        }
    }
    // Each goal completes once in a period, so this ends.
    let mut next = 0;
    while let Some((player, body)) = deal.events.get(next) {
        next += 1;
        if let Some(player) = player
            .as_ref()
            .filter(|_| deal.world.rules.wiring.counts(body.type_name()))
        {
            let player = player.clone();
            let body = body.clone();
            count_event(deal, &player, day, body.type_name(), &body);
        }
    }
}

pub(super) fn complete(deal: &mut Deal, player: &Id, id: &Id, track: &Track, period: Option<Day>) {
    deal.push(
        player,
        DerivedBody::GoalCompleted(GoalCompleted {
            goal: id.clone(),
            period,
        }),
    );
    deal.reward(player, &track.reward, ("goal", id), 1);
}

fn count_event(deal: &mut Deal, player: &Id, day: Day, type_name: &str, data: &impl Serialize) {
    if !deal.world.rules.wiring.counts(type_name) {
        return;
    }
    let data = LazyCell::new(|| json!(data));
    feed(deal, player, day, |step| {
        match step.counts.event.as_deref() == Some(type_name) {
            true => step.counts.worth_of(|| &data),
            false => Amount::ZERO,
        }
    });
}

fn feed(deal: &mut Deal, player: &Id, day: Day, worth: impl Fn(&TrackStep) -> Amount) -> bool {
    let tracks = &deal.world.rules.wiring.tracks;
    // All are judged before any is applied, so that what unlocks a goal does not count for it too.
    let advances = tracks
        .iter()
        .filter_map(|(id, track)| Some((track, advance(deal, player, day, (id, track), &worth)?)));
    let advances = Vec::from_iter(advances);
    let any = !advances.is_empty();
    for (track, advanced) in advances {
        let GoalAdvanced {
            goal,
            period,
            step,
            count,
            target,
            ..
        } = advanced.clone();
        deal.push(player, DerivedBody::GoalAdvanced(advanced));
        if count >= Measure::whole(target.into())
            && step as usize == track.steps.len()
            && track.items.is_empty()
        {
            complete(deal, player, &goal, track, period);
        }
    }
    any
}

fn advance(
    deal: &Deal,
    player: &Id,
    day: Day,
    (id, track): (&Id, &Track),
    worth: impl Fn(&TrackStep) -> Amount,
) -> Option<GoalAdvanced> {
    let world = deal.world;
    let progress = deal.progress(player);
    let own = progress.of(id);
    let period = track.reset.period_of(day);
    let tally = own.tally(period);
    let step = track.steps.get(tally.steps_done)?;
    if tally.is_completed || (track.kind == TrackKind::Quest && !own.is_started) {
        return None;
    }
    let worth = Some(worth(step)).filter(|worth| *worth > Amount::ZERO)?;
    let is_outside = |segment| {
        !world
            .member(player, world.player(player), deal.event.at)
            .is_in(segment)
    };
    if track.segment.as_ref().is_some_and(is_outside)
        || progress
            .locked_by(&world.rules.wiring.tracks, track, day)
            .is_some()
    {
        return None;
    }
    let is_streak = track.kind == TrackKind::Streak;
    let count = match is_streak {
        true if own.has_day(day) => return None,
        true => Amount::whole(own.streak_with(day, track.reset).into()),
        false => Amount::from(tally.count) + worth,
    };
    Some(GoalAdvanced {
        goal: id.clone(),
        period,
        step: tally.steps_done as u32 + 1,
        count: Measure::from_millionths(count.min(step.target.into()).millionths() as i64),
        target: step.target,
        day: is_streak.then_some(day),
    })
}
