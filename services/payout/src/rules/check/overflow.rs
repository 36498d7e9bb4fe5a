//! The most that one action can earn: every step at its highest, and every bonus that can be on at once.

use tollgate_bonus::Bonus;
use tollgate_events::{
    Amount, Factor, Multiplier, Set,
    diagnose::{Checked, require},
};

use super::MAX_BOOSTER_LEVEL;
use crate::rules::{Rules, Settings};

pub(super) fn all(rules: &Rules) -> Checked {
    let steps = steps_at_their_highest(rules);
    let mut richest = Amount::whole(1);
    for (id, action) in &rules.actions {
        let most = rules.base(action).max(action.xp.amount());
        let message =
            "with every step at its highest this could pay more than 10^20 coins or XP, the limit";
        require(fits(&steps, most), &["actions", id], message)?;
        richest = richest
            .max(most)
            .max(action.skill_xp.unwrap_or_default().amount());
    }
    let bonuses = &rules.payout.bonuses;
    let start = |bonus: &Bonus| bonus.from.as_ref().map(|from| from.at);
    // The most are on together at the moment when one of them begins.
    for moment in Set::from_iter(bonuses.values().map(start)) {
        let has_ended = |bonus: &Bonus| bonus.until.iter().any(|until| Some(until.at) <= moment);
        let on = bonuses
            .iter()
            .filter(|(_, bonus)| start(bonus) <= moment && !has_ended(bonus));
        let mut products = [steps.clone(), steps.clone()];
        for (name, bonus) in on {
            let [coins, xp] = products;
            products = [
                coins * highest([bonus.on_coins()]),
                xp * highest([bonus.on_xp(), bonus.on_skill_xp()]),
            ];
            let message = "with every step at its highest, and the bonuses that can be on with it, this could \
                           overflow: an action could pay more than 10^20 coins or XP, the limit";
            let all_fit = products.iter().all(|product| fits(product, richest));
            require(all_fit, &["payout", "bonuses", name], message)?;
        }
    }
    Ok(())
}

fn fits(multiplier: &Multiplier, amount: Amount) -> bool {
    multiplier.apply_to_action(amount).is_some()
}

fn highest(factors: impl IntoIterator<Item = Factor>) -> Factor {
    factors.into_iter().fold(Factor::ONE, Factor::max)
}

fn steps_at_their_highest(rules: &Rules) -> Multiplier {
    let Settings { chain, booster, .. } = &rules.payout;
    let steps = &rules.payout;
    let masteries = rules
        .professions
        .values()
        .flat_map(|job| job.masteries.values());
    let factors = [
        steps.pattern.factor,
        highest(steps.diminishing.levels.iter().map(|level| level.factor)),
        highest(steps.zones.factors.all().map(|(_, factor)| factor)),
        steps.hoarding.factor,
        steps.night.factor,
        steps.low_health.factor,
        highest(steps.dimensions.values().copied()),
        steps.no_armour.factor,
        steps.traits.max,
        steps.rush.factor,
        highest(Factor::one_plus(chain.step, (chain.length.0 - 1).into())),
        // A player may hold a rank from an earlier book, with any factor.
        Factor::MAX,
        highest(masteries.flat_map(|mastery| [mastery.income, mastery.xp])),
        // Or a booster level that only an earlier book sold.
        Factor::one_plus(booster.step, MAX_BOOSTER_LEVEL.into()).unwrap_or(Factor::MAX),
    ];
    factors
        .map(|factor| highest([factor]))
        .into_iter()
        .collect()
}
