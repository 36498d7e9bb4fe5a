//! The sixteen steps. This file is meant to be read beside the table in `docs/steps.md`.

use tollgate_events::{
    Amount, Count, Factor, Id, Multiplier,
    derived::{BonusFactors, Earnings, Effect, Evidence, Factors, Receipt, Unpaid, skip},
};

use super::{Turn, superseded, work::Work};
use crate::{
    rules::{Chain, Clamp, Damper, Diminishing, Traits},
    state::Spans,
};

#[rustfmt::skip]
pub(super) fn pay(turn: &Turn, work: &Work) -> Result<Receipt, Unpaid> {
    let Turn { world, rules, player, now, .. } = *turn;
    let Work { entry, job, base, .. } = *work;
    let book = &rules.payout;
    let (bonuses, bonus_factors) = bonuses(turn, work);
    let seen = observe(turn, work);
    let low = seen.health.unwrap_or(Factor::ONE.into()) < book.low_health.below.into();
    let hoards = seen.in_chunk >= book.hoarding.from.0;
    let mastery = seen.mastery.as_ref().and_then(|id| work.profession.masteries.get(id));
    let damp = |damper, factor| when(!entry.exempt.contains(&damper), factor);

    let pattern     = damp(Damper::Pattern, when(seen.block_paid_s.is_some(), book.pattern.factor));   //  1
    let diminishing = damp(Damper::Diminishing, diminishing_factor(&book.diminishing, seen.repeats));  //  2
    let zone        = book.zones.factors.of(seen.zone);                                                //  3
    let hoarding    = damp(Damper::Hoarding, when(hoards, book.hoarding.factor));                      //  4
    let night       = when(seen.night, book.night.factor);                                             //  5
    let low_health  = when(low, book.low_health.factor);                                               //  6
    let dimension   = book.dimension_factor(work.spot.dimension);                                      //  7
    let no_armour   = when(seen.unarmoured, book.no_armour.factor);                                    //  8
    let traits      = trait_factor(&book.traits, seen.trait_points);                                   //  9
    let rush        = when(seen.rush, book.rush.factor);                                               // 10
    let chain       = one_plus(book.chain.step, seen.variety.into());                                  // 11
    let rank        = world.ladder().factor(job.rank.as_ref());                                        // 12
    let income      = mastery.map_or(Factor::ONE, |mastery| mastery.income);                           // 13
    let booster     = one_plus(book.booster.step, seen.booster_level.into());                          // 14
    let on_coins    = Multiplier::from_iter(bonus_factors.iter().map(|bonus| bonus.coins));            // 14

    let factors = Factors {
        first: [
            pattern, diminishing, zone, hoarding, night, low_health, dimension, no_armour, traits, rush,
            chain, rank, income,
        ],
        last: on_coins * booster,
    };
    let Running { clamped_to, after_12, after_14 } = Running::of(&factors, seen.variety > 0, &book.chain);
    let on_xp = after_12.clone() * mastery.map_or(Factor::ONE, |mastery| mastery.xp);

    let count = Count::or_one(work.action.count);
    let earn = |coins: &Multiplier, xp: &Multiplier| Ok(Earnings {
        coins: times(base, count, coins)?,
        xp: times(entry.xp.amount(), count, xp)?,
    });
    let without_bonuses = (!bonuses.is_empty()).then(|| earn(&(after_12 * income * booster), &on_xp)).transpose()?;
    let Earnings { coins: due, xp } = earn(&after_14, &bonus_factors.iter().fold(on_xp, |all, bonus| all * bonus.xp))?;
    let gross = room_under_caps(turn, work).map_or(due, |room| due.min(room));

    let company = job.employer.clone().filter(|_| forks(turn, work));                                  // 15
    let tax     = Multiplier::from(book.tax.rate).apply(gross);                                        // 16

    assert!(Amount::ZERO <= gross && gross <= due, "a cap only lowers pay");

    let trait_boost = player.timer(Effect::TraitBoost).is_on(now) && world.remembers(now);
    let points = if entry.earns_nothing() { 0 } else { book.traits.points_per_action.0 };
    let trait_gain = points * if trait_boost { book.traits.boost.0 } else { 1 };
    Ok(Receipt {
        action: work.action.action.clone(),
        profession: work.profession_id.clone(),
        count: Count::unless_one(count),
        clamped: clamped_to.is_some(),
        base, factors, bonuses, multiplier: after_14, gross, tax, net: gross - tax, xp, company,
        currency: rules.currency_of(entry).clone(),
        rules_version: world.rules_version,
        cut: due - gross,
        trait_gain: trait_gain.into(), trait_boost,
        evidence: Evidence { clamped_to, bonuses: bonus_factors, without_bonuses, ..seen },
    })
}

/// The multiplier as it stands after a step.
pub(crate) struct Running {
    /// After step 11, where the clamp changed it.
    clamped_to: Option<Multiplier>,
    after_12: Multiplier,
    pub after_14: Multiplier,
}

impl Running {
    pub(crate) fn of(factors: &Factors, is_chaining: bool, rules: &Chain) -> Self {
        let [first_10 @ .., chain, rank, income] = factors.first;
        let after_10 = Multiplier::from_iter(first_10);
        let (after_11, clamped_to) = if is_chaining {
            let unclamped = after_10.clone() * chain;
            let after_11 = clamp(rules, after_10, &unclamped);
            let clamped_to = (after_11 != unclamped).then(|| after_11.clone());
            (after_11, clamped_to)
        } else {
            (after_10, None)
        };
        let after_12 = after_11 * rank;
        Self {
            clamped_to,
            after_14: after_12.clone() * income * &factors.last,
            after_12,
        }
    }
}

/// Rounded once. A book is checked for the most that it can pay for one, so only a count can take it past the limit.
fn times(each: Amount, count: u32, multiplier: &Multiplier) -> Result<Amount, Unpaid> {
    let total = multiplier.apply_to_action(each.times(count));
    total.ok_or_else(|| skip::over_limit(count))
}

fn bonuses(turn: &Turn, work: &Work) -> (Vec<Id>, Vec<BonusFactors>) {
    let applying = turn.rules.bonuses.applying(work.place, work.occasion);
    let (mut names, mut factors): (Vec<_>, Vec<_>) = applying
        .map(|(name, bonus)| {
            let factors = BonusFactors {
                coins: bonus.on_coins(),
                xp: bonus.on_xp(),
            };
            (name.clone(), factors)
        })
        .unzip();
    let lifts = work.lifts.iter().filter(|lift| lift.is_for(work.entry));
    for lift in lifts.filter(|lift| !lift.coins.is_one() || !lift.xp.is_one()) {
        // A receipt names each once, and a perk and a buff may have the same effect.
        let place = names
            .iter()
            .position(|name| *name == lift.name)
            .unwrap_or_else(|| {
                names.push(lift.name.clone());
                factors.push(BonusFactors {
                    coins: Factor::ONE,
                    xp: Factor::ONE,
                });
                names.len() - 1
            });
        let BonusFactors { coins, xp } = factors[place];
        factors[place] = BonusFactors {
            coins: coins.times(lift.coins),
            xp: xp.times(lift.xp),
        };
    }
    (names, factors)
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
        night: work.night,
        health: work.health,
        dimension: action.dimension.clone(),
        unarmoured: action.armoured == Some(false),
        trait_points: job.trait_points,
        rush: world.rushes.is_on(work.profession_id, now) && world.remembers(now),
        variety: paid.variety(&action.action, spans, now),
        sim: player.sim,
        rank: world.ladder().name(job.rank.as_ref()).cloned(),
        mastery: mastery.map(|(id, _)| id.clone()),
        booster_level: booster.filter(|_| world.remembers(now)).unwrap_or(0),
        ..Evidence::default()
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

fn clamp(chain: &Chain, running: Multiplier, unclamped: &Multiplier) -> Multiplier {
    let capped = unclamped.clone().min(chain.cap.into());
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
    let rules = turn.rules;
    // A cap is an amount of the book's own currency.
    if *rules.currency_of(work.entry) != rules.payout.currency {
        return None;
    }
    let member = work.occasion.member;
    let overall = rules.cap_for(member, |caps| caps.daily);
    let own = rules.cap_for(member, |caps| {
        caps.professions.get(work.profession_id).copied()
    });
    let rooms = [(overall, &turn.player.earned), (own, &work.job.earned)]
        .into_iter()
        .filter_map(|(cap, earned)| Some(cap? - earned.on(turn.world.day_of(turn.now))));
    rooms.min().map(|room| room.max(Amount::ZERO))
}
