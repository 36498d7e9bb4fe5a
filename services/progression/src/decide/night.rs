//! `night.ended`: sleep or passing out for those who are connected, and then everyone's levels.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Count, Timestamp,
    derived::{DerivedBody, Gauges, PassedOut, Slept},
    input::ClockKind,
};

use super::{skills, superseded};
use crate::{rules::Night, sheet::Sheet, state::World};

pub(super) fn end(world: &World, day: Count, now: Timestamp) -> Addressed {
    let preset = &world.rules.preset;
    // Someone who is awake and may not pass out wakes as after an early night.
    let spared_bedtime = (!passes_out(world)).then_some(world.midnight);
    let mut addressed = Vec::new();
    let awaiting = world.awaiting_night.iter();
    for (id, player) in awaiting.filter_map(|number| world.players.get_index(number)) {
        let sheet = Sheet { preset, player };
        let night = preset
            .night
            .as_ref()
            .filter(|_| world.is_connected(player, now));
        let spent = night.map(|night| match player.bedtime.or(spared_bedtime) {
            Some(bedtime) => {
                // A game's events can run ahead of its clock, and no bedtime is later than the night's end.
                let late_min = bedtime
                    .min(now)
                    .seconds_since(world.midnight)
                    .floor()
                    .max(0)
                    / 60;
                DerivedBody::PlayerSlept(Slept {
                    day,
                    bedtime,
                    gauges: on_waking(sheet, night, late_min),
                })
            }
            None => {
                let energy = sheet
                    .max_energy()
                    .map(|max| max.share_down(night.passed_out_energy));
                let gauges = Gauges {
                    energy,
                    ..Gauges::default()
                };
                DerivedBody::PlayerPassedOut(PassedOut {
                    day,
                    home: preset.home.clone(),
                    fine: night.passed_out_fine,
                    gauges,
                })
            }
        });
        let bodies = spent
            .into_iter()
            .chain(skills::apply_levels(sheet, &[], skills::Due::All));
        addressed.extend(bodies.map(|body| (Some(id.clone()), body)));
    }
    addressed
}

/// In real time, 02:00 is some players' evening, and they are not to be fined for it.
fn passes_out(world: &World) -> bool {
    let is_real_time = world.clock_kind == ClockKind::Wall || world.rules.real_time;
    !is_real_time
        || world.rules.pass_out_in_real_time
        || superseded::passes_out_in_real_time(world.rules.edition())
}

fn on_waking(sheet: Sheet, night: &Night, late_min: i64) -> Gauges {
    let span_min = i128::from(night.restores_nothing_after_min.0);
    let energy = sheet.max_energy().map(|max| {
        let kept = max.millionths() * (span_min - i128::from(late_min)).max(0);
        let whole = Amount::whole(span_min).millionths();
        let rounded_half_up = (2 * kept + whole) / (2 * whole);
        Amount::whole(rounded_half_up).min(max)
    });
    // Full at the level that this same night applies.
    let health = sheet.preset.health.as_ref().and_then(|health| {
        let level = sheet
            .levels_due(&health.skill, Amount::ZERO)
            .last()
            .unwrap_or(sheet.level(&health.skill));
        Some(Amount::whole(sheet.max_health_at(level)?.into()))
    });
    Gauges {
        energy,
        health,
        ..Gauges::default()
    }
}
