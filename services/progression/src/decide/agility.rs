//! Running and dodging.

use tollgate_decider::decision::Decision;
use tollgate_events::{
    derived::{DerivedBody, DodgeArmed, Gauges, Refusal, RunMade, refuse},
    input::Run,
};

use super::Turn;

pub(super) fn run(turn: Turn, Run { steps, in_combat }: &Run) -> Decision {
    let (run, held) = turn.mechanic(
        "running",
        turn.preset.run.as_ref().zip(turn.sheet.run_steps(turn.now)),
    )?;
    let level = turn.sheet.level(&run.skill);
    let in_combat = *in_combat == Some(true);
    if in_combat && level < run.in_combat_from.0 {
        return Err(refuse::in_combat(&run.skill, run.in_combat_from));
    }
    let mut gauges = Gauges::default();
    if in_combat || level < run.free_from.0 {
        let too_few = || refuse::no_run_steps(steps, held);
        gauges.run_steps = Some(held.checked_sub(steps.0.into()).ok_or_else(too_few)?);
    }
    Ok(vec![DerivedBody::RunMade(RunMade {
        steps: *steps,
        gauges,
    })])
}

pub(super) fn dodge(turn: Turn) -> Decision {
    let Turn {
        player, sheet, now, ..
    } = turn;
    let (dodge, slots) =
        turn.mechanic("dodge", turn.preset.dodge.as_ref().zip(sheet.dodge_slots()))?;
    let is_quick = sheet.level(&dodge.skill) >= dodge.quick_from.0;
    let ends_at = now.plus_s(if is_quick {
        dodge.quick_cooldown_s
    } else {
        dodge.cooldown_s
    });
    let ready = (0..slots).map(|slot| {
        let earlier = player.extras.dodges.get(slot);
        let ready_at = earlier.and_then(|earlier| earlier.in_the_way(now, ends_at));
        (ready_at.unwrap_or(now), slot)
    });
    let Some((ready_at, slot)) = ready.min() else {
        return Err(refuse::no_dodge_slot());
    };
    if ready_at > now {
        let refusal = refuse::dodge_on_cooldown(slot + 1, ready_at.seconds_since(now));
        return Err(Refusal {
            ready_at: Some(ready_at),
            ..refusal
        });
    }
    Ok(vec![DerivedBody::DodgeArmed(DodgeArmed {
        slot: slot as u32 + 1,
        ready_at: ends_at,
        armed: (player.extras.dodges_armed + 1).min(slots as u32),
    })])
}
