//! The sixteen steps. This file is meant to be read beside the table in `docs/steps.md`.

use std::ops::Mul;

use tollgate_events::{
    Amount, Factor, Multiplier,
    derived::{Effect, Evidence, Receipt, STEPS_WITH_FACTORS},
};

use super::{Turn, superseded, work::Work};
use crate::{
    rules::{Chain, Clamp, Diminishing, Traits},
    state::Spans,
};

#[rustfmt::skip]
pub(super) fn pay(turn: &Turn, work: &Work) -> Receipt {
    let Turn { world, rules, player, now, .. } = *turn;
    let Work { entry, job, .. } = *work;
    let book = &rules.payout;
    let seen = observe(turn, work);
    let low = seen.health.unwrap_or(Factor::ONE.into()) < book.low_health.below.into();
    let mastery = seen.mastery.as_ref().and_then(|id| work.profession.masteries.get(id));

    let pattern     = when(seen.block_paid_s.is_some(), book.pattern.factor);              //  1
    let diminishing = diminishing_factor(&book.diminishing, seen.repeats);                 //  2
    let zone        = book.zones.factors.of(seen.zone);                                    //  3
    let hoarding    = when(seen.in_chunk >= book.hoarding.from.0, book.hoarding.factor);   //  4
    let night       = when(seen.night, book.night.factor);                                 //  5
    let low_health  = when(low, book.low_health.factor);                                   //  6
    let dimension   = *book.dimensions.get(work.spot.dimension).unwrap_or(&Factor::ONE);   //  7
    let no_armour   = when(seen.unarmoured, book.no_armour.factor);                        //  8
    let traits      = trait_factor(&book.traits, seen.trait_points);                       //  9
    let rush        = when(seen.rush, book.rush.factor);                                   // 10
    let chain       = one_plus(book.chain.step, seen.variety.into());                      // 11
    let rank        = world.ladder().factor(job.rank.as_ref());                            // 12
    let income      = mastery.map_or(Factor::ONE, |mastery| mastery.income);               // 13
    let booster     = one_plus(book.booster.step, seen.booster_level.into());              // 14

    let factors = [
        pattern, diminishing, zone, hoarding, night, low_health, dimension, no_armour, traits, rush,
        chain, rank, income, booster,
    ];
    let Running { after_10, after_11, after_12, after_14 } = Running::of(&factors, seen.variety > 0, &book.chain);

    let base  = rules.base(entry);
    let due   = after_14.apply(base);
    let gross = room_under_caps(turn, work).map_or(due, |room| due.min(room));
    let xp    = (after_12 * mastery.map_or(Factor::ONE, |mastery| mastery.xp)).apply(entry.xp.amount());

    let company = job.employer.clone().filter(|_| forks(turn, work));                      // 15
    let tax     = Multiplier::from(book.tax.rate).apply(gross);                            // 16

    assert!(Amount::ZERO <= gross && gross <= due, "a cap only lowers pay");

    let clamped = seen.variety > 0 && after_11 != after_10 * chain;
    let trait_boost = player.timer(Effect::TraitBoost).is_on(now) && world.remembers(now);
    let trait_gain = book.traits.points_per_action.0 * if trait_boost { book.traits.boost.0 } else { 1 };
    Receipt {
        action: work.action.action.clone(),
        profession: entry.profession.clone(),
        base, factors, clamped, multiplier: after_14, gross, tax, net: gross - tax, xp, company,
        currency: book.currency.clone(),
        rules_version: world.rules_version,
        cut: due - gross,
        trait_gain: trait_gain.into(), trait_boost,
        evidence: Evidence { clamped_to: clamped.then_some(after_11), ..seen },
    }
}

/// The multiplier as it stands after a step.
pub(crate) struct Running {
    after_10: Multiplier,
    after_11: Multiplier,
    after_12: Multiplier,
    pub after_14: Multiplier,
}

impl Running {
    pub(crate) fn of(
        factors: &[Factor; STEPS_WITH_FACTORS],
        is_chaining: bool,
        rules: &Chain,
    ) -> Self {
        let [first_10 @ .., chain, rank, income, booster] = *factors;
        let after_10 = first_10.into_iter().fold(Multiplier::ONE, Mul::mul);
        let after_11 = if is_chaining {
            clamp(rules, after_10, chain)
        } else {
            after_10
        };
        let after_12 = after_11 * rank;
        Self {
            after_10,
            after_11,
            after_12,
            after_14: after_12 * income * booster,
        }
    }
}

/// All that the steps depend on, as it stood before this action.
fn observe(turn: &Turn, work: &Work) -> Evidence {
    let Turn {
        world,
        rules,
        player,
        number,
        now,
        ..
    } = *turn;
    let Work {
        action,
        entry,
        profession,
        job,
        block,
        zone,
        idle_s,
        ..
    } = *work;
    let mastery = job
        .mastery_in(profession)
        .filter(|(_, mastery)| entry.has_tag(mastery.tag.as_ref()));
    let pattern = &rules.payout.pattern;
    let block_paid_s = if superseded::prices_on_arrival(world) {
        world.land.last_paid_ago(block, number, pattern, now)
    } else {
        world.land.paid_ago(block, number, pattern, now)
    };
    let paid = player.activity.paid();
    let spans = Spans::of(world);
    let booster = player.timer(Effect::Booster).level(now);
    Evidence {
        idle_s,
        block_paid_s,
        repeats: paid.repeats(action, spans, now),
        zone,
        in_chunk: paid.in_chunk(block.chunk(), spans, now),
        night: action.night == Some(true),
        health: action.health,
        dimension: action.dimension.clone(),
        unarmoured: action.armoured == Some(false),
        trait_points: job.trait_points,
        rush: world.rushes.is_on(&entry.profession, now) && world.remembers(now),
        variety: paid.variety(&action.action, spans, now),
        clamped_to: None,
        sim: player.sim,
        rank: world.ladder().name(job.rank.as_ref()).cloned(),
        mastery: mastery.map(|(id, _)| id.clone()),
        booster_level: booster.filter(|_| world.remembers(now)).unwrap_or(0),
    }
}

fn when(applies: bool, factor: Factor) -> Factor {
    if applies { factor } else { Factor::ONE }
}

fn one_plus(step: Factor, steps: u64) -> Factor {
    Factor::one_plus(step, steps).unwrap_or(Factor::MAX)
}

fn diminishing_factor(diminishing: &Diminishing, repeats: u32) -> Factor {
    diminishing
        .levels
        .iter()
        .rfind(|level| repeats >= level.from.0)
        .map_or(Factor::ONE, |level| level.factor)
}

pub(crate) fn trait_factor(traits: &Traits, points: u64) -> Factor {
    one_plus(traits.step, points / u64::from(traits.points_per_step.0)).min(traits.max)
}

fn clamp(chain: &Chain, running: Multiplier, factor: Factor) -> Multiplier {
    let capped = (running * factor).min(chain.cap.into());
    match chain.clamp {
        Clamp::WhileChaining => capped,
        Clamp::NeverLowers => capped.max(running),
    }
}

/// A profession that earns no coins has none to route.
fn forks(turn: &Turn, work: &Work) -> bool {
    turn.rules.payout.companies.enabled
        && turn.player.clocked_in
        && (work.profession.earns_coins || superseded::forks_without_coins(turn.world))
}

/// How much more the player may earn on the action's day in this profession. `None` where no cap is set.
fn room_under_caps(turn: &Turn, work: &Work) -> Option<Amount> {
    let caps = &turn.rules.payout.caps;
    let overall = caps.daily.map(|cap| (cap, &turn.player.earned));
    let own = caps
        .professions
        .get(&work.entry.profession)
        .map(|cap| (*cap, &work.job.earned));
    let rooms = overall
        .into_iter()
        .chain(own)
        .map(|(cap, earned)| cap.amount() - earned.on(turn.world.day_of(turn.now)));
    rooms.min().map(|room| room.max(Amount::ZERO))
}
