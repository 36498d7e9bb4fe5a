//! Slots, job XP, ranks and masteries.

use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, MasteryGained, RankReached, Refusal, Slot, XpGained, refuse},
    input::{MasteryChoice, XpGrant},
};

use super::{Addressed, Decision, Turn, known_profession, look_up};
use crate::{
    rules::{Ladder, Rules},
    state::World,
};

pub(super) fn select(turn: &Turn, profession: &Id) -> Decision {
    known_profession(turn.rules, profession)?;
    if turn.player.slots.contains(profession) {
        return Err(refuse::already_selected(profession));
    }
    let slots = turn.player.slot_count(turn.rules);
    if turn.player.slots.len() >= slots {
        return Err(refuse::no_free_slot(slots));
    }
    Ok(vec![DerivedBody::SlotFilled(Slot {
        profession: profession.clone(),
    })])
}

pub(super) fn drop(turn: &Turn, profession: &Id) -> Decision {
    known_profession(turn.rules, profession)?;
    if !turn.player.slots.contains(profession) {
        return Err(refuse::not_selected(profession));
    }
    if let Some(cooldown_s) = turn.rules.payout.slots.change_cooldown_s
        && let Some(ready_at) =
            (turn.player.holdings.job_change).in_the_way(turn.now, turn.now.plus_s(cooldown_s))
    {
        return Err(Refusal {
            ready_at: Some(ready_at),
            ..refuse::job_change_on_cooldown(profession, ready_at.seconds_since(turn.now))
        });
    }
    Ok(vec![DerivedBody::SlotEmptied(Slot {
        profession: profession.clone(),
    })])
}

pub(super) fn choose_mastery(
    turn: &Turn,
    MasteryChoice {
        profession,
        mastery,
    }: &MasteryChoice,
) -> Decision {
    let entry = known_profession(turn.rules, profession)?;
    look_up(&entry.masteries, mastery, |mastery| {
        refuse::unknown_mastery(profession, mastery)
    })?;
    let job = turn.player.job(profession);
    if let Some((chosen, _)) = job.mastery_in(entry) {
        return Err(refuse::mastery_chosen(chosen));
    }
    let rank = &turn.rules.payout.masteries.rank;
    if !turn.world.ladder().is_at_least(job.rank.as_ref(), rank) {
        return Err(refuse::rank_too_low(rank));
    }
    Ok(vec![DerivedBody::MasteryGained(MasteryGained {
        profession: profession.clone(),
        mastery: mastery.clone(),
    })])
}

pub(super) fn grant_xp(turn: &Turn, grant: &XpGrant) -> Decision {
    // A skill's XP is not payout's to give.
    let Some(profession) = &grant.profession else {
        return Ok(Vec::new());
    };
    known_profession(turn.rules, profession)?;
    let job = turn.player.job(profession);
    let mut bodies = vec![DerivedBody::XpGained(XpGained {
        profession: profession.clone(),
        amount: grant.amount,
    })];
    bodies.extend(promotions(
        turn.world.ladder(),
        profession,
        job.rank.as_ref(),
        job.xp + grant.amount,
    ));
    Ok(bodies)
}

/// A `rank.reached` for each rank that `xp` crosses.
pub(super) fn promotions(
    ladder: Ladder,
    profession: &Id,
    held: Option<&Id>,
    xp: Amount,
) -> Vec<DerivedBody> {
    let reached = |rank: &Id| {
        DerivedBody::RankReached(RankReached {
            profession: profession.clone(),
            rank: rank.clone(),
        })
    };
    ladder.newly_reached(held, xp).map(reached).collect()
}

/// Frees the slots of professions that `rules` lacks, and promotes those whom its ladder puts higher.
pub(super) fn under_new_book(world: &World, rules: &Rules) -> Addressed {
    // Everyone has their due under the book in force, and most new books change neither of these.
    let keeps = |profession| rules.professions.contains_key(profession);
    if world.rules.ranks.iter().eq(&rules.ranks) && world.rules.professions.keys().all(keeps) {
        return Vec::new();
    }
    let ladder = Ladder {
        ranks: &rules.ranks,
        retired: &world.past_ranks,
    };
    // Nothing is recorded for standing on the lowest rank, so that is said now if it stops being the lowest.
    let displaced = world
        .rules
        .ranks
        .keys()
        .next()
        .filter(|lowest| Some(*lowest) != rules.ranks.keys().next());
    let mut addressed = Vec::new();
    for (id, player) in &world.players {
        let removed = player
            .slots
            .iter()
            .filter(|profession| !rules.professions.contains_key(*profession));
        let emptied = removed.map(|profession| {
            DerivedBody::SlotEmptied(Slot {
                profession: profession.clone(),
            })
        });
        let promoted = player.jobs.iter().flat_map(|(profession, job)| {
            let kept = displaced.filter(|_| job.rank.is_none());
            let said = kept.map(|rank| {
                DerivedBody::RankKept(RankReached {
                    profession: profession.clone(),
                    rank: rank.clone(),
                })
            });
            said.into_iter().chain(promotions(
                ladder,
                profession,
                job.rank.as_ref().or(kept),
                job.xp,
            ))
        });
        addressed.extend(emptied.chain(promoted).map(|body| (Some(id.clone()), body)));
    }
    addressed
}
