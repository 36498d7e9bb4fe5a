//! An action: the slot check and the gate, then the steps and whatever comes with being paid.

use tollgate_bonus::Occasion;
use tollgate_events::{
    Amount, Count, Measure, Zone,
    derived::{BareDerived, DerivedBody, Receipt, Skip, TraitsFed, Unpaid, ZoneEntered, skip},
    input::Action,
};
use tollgate_gate::{Attempt, Found, Gated, Spot};
use tollgate_links::ActionNames;

use super::{
    Turn, finds, fines,
    lifts::{self, Lift},
    professions, steps,
    work::Work,
    zones,
};
use crate::rules::Entry;

/// All that is the same whichever entry pays.
struct Performance<'a> {
    turn: &'a Turn<'a>,
    attempt: Attempt<'a>,
    occasion: Occasion<'a>,
    zone: Zone,
    upstream: &'a [BareDerived],
    lifts: Vec<Lift<'a>>,
    night: bool,
    health: Option<Measure>,
}

pub(super) fn perform(
    turn: &Turn,
    action: &Action,
    utc_offset_s: i32,
    upstream: &[BareDerived],
) -> Vec<DerivedBody> {
    let Turn {
        world,
        rules,
        player,
        ..
    } = *turn;
    let found = rules.catalogue.find(&action.action, world.rules.edition());
    let attempt = attempt(turn, action, &found);
    let zone = action
        .zone
        .unwrap_or_else(|| zones::of_chunk(world, Spot::of_action(action), attempt.block.chunk()));
    let applied = lifts::from_progression(upstream);
    let is_dark = || {
        rules
            .links
            .night
            .is_some_and(|hours| hours.covers(turn.now, utc_offset_s))
    };
    let member = turn.member();
    let performance = Performance {
        turn,
        attempt,
        occasion: Occasion {
            member: &member,
            facts: action.facts.as_ref(),
            utc_offset_s,
            clock: world.clock,
        },
        zone,
        upstream,
        lifts: lifts::all(turn, applied),
        night: action.night.unwrap_or_else(is_dark),
        health: action.health.or(applied.and_then(|applied| applied.health)),
    };

    // Several professions may have an entry for it. The slotted one that pays best has the receipt.
    let is_slotted =
        |entry: &Entry| !player.banned && player.slots.iter().any(|id| entry.terms.is_for(id));
    let mut slotted = rules.entries(&found).filter(is_slotted);
    let unslotted = || (rules.entries(&found)).min_by_key(|entry| entry.terms.profession.is_none());
    let closest = slotted.next().or_else(unslotted);
    let mut best = match closest {
        _ if player.banned => Err(skip::banned()),
        Some(entry) => performance.price(entry),
        None => Err(skip::unknown_action(&action.action)),
    };
    // A fine gives way only to work that earns something.
    let worth = |work: &Work, receipt: &Receipt| {
        (
            !work.entry.earns_nothing(),
            receipt.gross,
            !receipt.is_fine(),
            receipt.xp,
        )
    };
    for (work, receipt) in slotted.filter_map(|entry| performance.price(entry).ok()) {
        if !matches!(&best, Ok((done, other)) if worth(done, other) >= worth(&work, &receipt)) {
            best = Ok((work, receipt));
        }
    }

    let mut bodies = Vec::with_capacity(2);
    match best {
        Ok((work, receipt)) => {
            let xp = work.job.xp + receipt.xp;
            let is_fine = receipt.is_fine();
            let fed = traits_fed(&work, receipt.trait_gain);
            bodies.push(DerivedBody::PayoutIssued(receipt));
            bodies.extend(fed);
            bodies.extend(professions::promotions(
                world.ladder(),
                work.profession_id,
                work.job.rank.as_ref(),
                xp,
            ));
            if !is_fine && !work.entry.earns_nothing() {
                finds::roll_all(turn, &work, &mut bodies);
            }
        }
        Err(Unpaid {
            reason,
            explanation,
        }) => {
            let key = closest.map(|entry| entry.key);
            bodies.push(DerivedBody::PayoutSkipped(Skip {
                action: action.action.clone(),
                entry: key.filter(|key| **key != action.action).cloned(),
                count: action.count.filter(|count| *count != Count(1)),
                reason,
                explanation,
                zone,
                rules_version: world.rules_version,
            }));
        }
    }
    // A party may be fighting far from the player.
    if zone != player.zone && !action.is_party_share() {
        bodies.push(DerivedBody::ZoneEntered(ZoneEntered {
            zone,
            from: player.zone,
        }));
    }
    bodies
}

pub(super) fn attempt<'a>(turn: &Turn<'a>, action: &'a Action, found: &'a Found) -> Attempt<'a> {
    Attempt {
        player: turn.id,
        action,
        block: turn.world.land.planes.block(Spot::of_action(action)),
        found,
        at: turn.now,
    }
}

fn traits_fed(work: &Work, points: u64) -> Option<DerivedBody> {
    let traits = work.profession.traits.iter();
    let fed = traits
        .filter(|(_, own)| own.fed && ActionNames::new(&own.actions).has(&work.action.action));
    let traits = Vec::from_iter(fed.map(|(id, _)| id.clone()));
    (points > 0 && !traits.is_empty()).then(|| {
        DerivedBody::TraitsFed(TraitsFed {
            profession: work.profession_id.clone(),
            traits,
            points,
        })
    })
}

impl<'a> Performance<'a> {
    /// The first reason that applies ends the action.
    fn price(&'a self, entry: Entry<'a>) -> Result<(Work<'a>, Box<Receipt>), Unpaid> {
        let mut work = self.slot_check(entry)?;
        let gated = gate(self.turn, &self.attempt, entry);
        // Standing still must be no way round a fine.
        let receipt = if work.base < Amount::ZERO {
            fines::for_action(self.turn, &work, gated.is_ok())
        } else {
            work.idle_s = gated?;
            steps::pay(self.turn, &work)?
        };
        Ok((work, Box::new(receipt)))
    }

    fn slot_check(&'a self, Entry { place, terms, .. }: Entry<'a>) -> Result<Work<'a>, Unpaid> {
        let Turn {
            world,
            rules,
            player,
            ..
        } = *self.turn;
        let Attempt { action, block, .. } = self.attempt;
        for earlier in self.upstream {
            if let DerivedBody::EffortRefused(refused) = &earlier.body {
                return Err(Unpaid {
                    reason: refused.reason,
                    explanation: refused.explanation.clone(),
                });
            }
        }
        if self.turn.is_unpaid_dead() && rules.base(terms) >= Amount::ZERO {
            return Err(skip::resident_dead());
        }
        if action.failed == Some(true) {
            return Err(skip::failed());
        }
        let profession =
            (terms.profession.as_ref()).and_then(|id| rules.professions.get_key_value(id));
        let Some((profession_id, profession)) = profession else {
            return Err(skip::no_pay(&action.action));
        };
        if !player.slots.contains(profession_id) && !action.is_party_share() {
            return Err(skip::no_profession(profession_id));
        }
        let job = player.job(profession_id);
        if let Some(rank) = &terms.rank
            && !world.ladder().is_at_least(job.rank.as_ref(), rank)
        {
            return Err(skip::rank_too_low(profession_id, rank));
        }
        Ok(Work {
            action,
            entry: terms,
            place,
            profession_id,
            profession,
            base: rules.base_in(profession, terms),
            job,
            occasion: &self.occasion,
            spot: Spot::of_action(action),
            block,
            zone: self.zone,
            idle_s: Measure::default(),
            lifts: &self.lifts,
            night: self.night,
            health: self.health,
        })
    }
}

/// For an action that passes, how long the player has been idle.
pub(super) fn gate(
    turn: &Turn,
    attempt: &Attempt,
    Entry { key, terms, .. }: Entry,
) -> Result<Measure, Unpaid> {
    let Turn {
        world,
        rules,
        player,
        now,
        ..
    } = *turn;
    let Attempt { action, block, .. } = *attempt;
    let land = &world.land;
    let checked = rules.payout.gate().check(
        &player.activity.idle,
        &land.placements,
        attempt,
        world.rules.edition(),
    );
    let idle_s = checked.map_err(|gated| match gated {
        Gated::Idle { idle_s, after_s } => skip::afk(idle_s, after_s),
        Gated::PlacedBlock => skip::placed_block(),
        Gated::ReusedBlock => skip::reused_block(),
    })?;
    let chunk = block.chunk();
    if terms.once_per_chunk && player.activity.has_explored(&action.action, chunk) {
        return Err(skip::already_explored(chunk.x, chunk.z));
    }
    let cooldown_s = terms.block_cooldown_s;
    match cooldown_s.and_then(|cooldown_s| land.cooldowns.ready_at(block, key, cooldown_s, now)) {
        Some(ready_at) => Err(skip::block_cooldown(ready_at)),
        None => Ok(idle_s),
    }
}
