//! What makes a book unable to work, beyond its shape.
//!
//! Only a book on its way into the log is checked. So the rules may rely on edition 1's checks, and on a later
//! edition's only for the books that it admitted.

mod actions;
mod bonuses;
mod boosts;
mod goods;
mod overflow;
mod patterns;
mod segments;

use tollgate_decider::check::{above_zero, each, known, share};
use tollgate_events::{
    Amount, Count, Edition, Factor, Id, Map,
    derived::Effect,
    diagnose::{Checked, Fault, between, quote, require},
};

use super::{ByZone, Caps, Find, Item, Profession, Rules, Settings};

const MAX_ALIASES: usize = 1000;
const MAX_SLOTS: u32 = 100;
const MAX_CHAIN_LENGTH: u32 = 64;
const MAX_BOOSTER_LEVEL: u32 = 1000;
const MAX_PRICE_EXPONENT: u32 = 4;

/// A new check must not refuse an export of an earlier edition's world.
pub(super) fn all(rules: &Rules, edition: Edition) -> Checked {
    settings(rules).map_err(|fault| fault.under("payout"))?;
    ladder(rules)?;
    each("shop", &rules.shop, |entry| item(rules, entry))?;
    each("professions", &rules.professions, |entry| {
        profession(rules, entry)
    })?;
    each("professions", &rules.professions, boosts::all)?;
    charters(rules)?;
    for (key, entry) in &rules.actions {
        actions::entry(rules, key, entry).map_err(|fault| fault.under(key).under("actions"))?;
    }
    if edition >= Edition::Two {
        patterns::all(rules)?;
    }
    tags(rules)?;
    goods::all(rules)?;
    segments::all(rules)?;
    bonuses::all(rules).map_err(|fault| fault.under("payout"))?;
    overflow::all(rules)
}

fn settings(rules: &Rules) -> Checked {
    let Settings {
        currency,
        afk,
        diminishing,
        zones,
        low_health,
        traits,
        chain,
        booster,
        tax,
        caps,
        ..
    } = &rules.payout;
    known(&rules.currencies, currency, "currency", &["currency"])?;
    between(rules.payout.slots.free, 0, MAX_SLOTS, &["slots", "free"])?;
    above_zero(afk.after_s, &["afk", "after_s"])?;
    let levels_rise = diminishing
        .levels
        .is_sorted_by(|lower, higher| lower.from < higher.from);
    require(
        levels_rise,
        &["diminishing", "levels"],
        "each `from` must be above the one before",
    )?;
    weights(&zones.weights, &["zones", "weights"])?;
    zones
        .biomes
        .iter()
        .try_for_each(|(biome, odds)| weights(odds, &["zones", "biomes", biome]))?;
    share(low_health.below, &["low_health", "below"])?;
    above_zero(traits.points_per_step, &["traits", "points_per_step"])?;
    between(
        traits.points_per_action,
        0,
        1000,
        &["traits", "points_per_action"],
    )?;
    between(traits.boost, 1, 100, &["traits", "boost"])?;
    between(chain.length, 1, MAX_CHAIN_LENGTH, &["chain", "length"])?;
    let in_limit = |step, steps: u32| Factor::one_plus(step, steps.into()).is_some();
    require(
        in_limit(chain.step, chain.length.0 - 1),
        &["chain", "step"],
        "takes a full chain's factor past 100",
    )?;
    between(
        booster.max_level,
        1,
        MAX_BOOSTER_LEVEL,
        &["booster", "max_level"],
    )?;
    between(
        booster.price_exponent,
        0,
        MAX_PRICE_EXPONENT,
        &["booster", "price_exponent"],
    )?;
    require(
        in_limit(booster.step, booster.max_level.0),
        &["booster", "step"],
        "takes the top factor past 100",
    )?;
    share(tax.rate, &["tax", "rate"])?;
    share(
        rules.payout.cooldown_pass.factor,
        &["cooldown_pass", "factor"],
    )?;
    capped_professions(rules, caps)?;
    transfers(rules).map_err(|fault| fault.under("transfers"))?;
    if let Some(names) = &rules.payout.aliases {
        aliases(&rules.payout.dimensions, &names.dimensions, "dimension")?;
        aliases(&zones.biomes, &names.biomes, "biome")?;
    }
    if rules
        .professions
        .values()
        .any(|job| !job.masteries.is_empty())
    {
        known(
            &rules.ranks,
            &rules.payout.masteries.rank,
            "rank",
            &["masteries", "rank"],
        )?;
    }
    if rules
        .professions
        .values()
        .flat_map(|job| job.passives.values())
        .any(|passive| passive.rank.is_none())
    {
        known(
            &rules.ranks,
            &rules.payout.passives.rank,
            "rank",
            &["passives", "rank"],
        )?;
    }
    Ok(())
}

fn capped_professions(rules: &Rules, caps: &Caps) -> Checked {
    caps.professions.keys().try_for_each(|id| {
        let path = ["caps", "professions", id];
        known(&rules.professions, id, "profession", &path)
    })
}

fn transfers(rules: &Rules) -> Checked {
    let Some(limits) = &rules.payout.transfers else {
        return Ok(());
    };
    limits.fee.map_or(Ok(()), |fee| share(fee, &["fee"]))?;
    let mut currencies = limits.daily_limit.keys();
    currencies.try_for_each(|id| known(&rules.currencies, id, "currency", &["daily_limit", id]))
}

fn aliases<T>(table: &Map<Id, T>, aliases: &Map<Id, Vec<Id>>, kind: &str) -> Checked {
    let section = format!("{kind}s");
    let mut seen = Map::default();
    for (key, names) in aliases {
        let path = ["aliases", &section, key];
        known(table, key, kind, &path)?;
        for name in names {
            if let Some(other) = seen.insert(name.to_ascii_lowercase(), key) {
                let message = format!("{} stands for {} already", quote(name), quote(other));
                return Err(Fault::value(&path, message));
            }
        }
        let too_many = format!("there are over {MAX_ALIASES} aliases of {section}, the limit");
        require(seen.len() <= MAX_ALIASES, &path, too_many)?;
    }
    Ok(())
}

fn weights(odds: &ByZone<Count>, path: &[&str]) -> Checked {
    require(
        odds.all().any(|(_, weight)| weight.0 > 0),
        path,
        "some zone needs a weight above zero",
    )
}

fn ladder(rules: &Rules) -> Checked {
    if let Some((name, lowest)) = rules.ranks.first() {
        let message = "the lowest rank must start at 0 XP, so that a new player has one";
        require(
            lowest.xp.amount() == Amount::ZERO,
            &["ranks", name, "xp"],
            message,
        )?;
    }
    for ((lower_name, lower), (name, rank)) in rules.ranks.iter().zip(rules.ranks.iter().skip(1)) {
        let message = format!(
            "the ladder does not rise: {} pays {} from {} XP, and {} pays {} from {} XP",
            quote(lower_name),
            lower.factor,
            lower.xp.amount(),
            quote(name),
            rank.factor,
            rank.xp.amount()
        );
        require(
            lower.xp < rank.xp && lower.factor <= rank.factor,
            &["ranks"],
            message,
        )?;
    }
    Ok(())
}

fn item(rules: &Rules, item: &Item) -> Checked {
    let fits_effect = |key, wanted: bool, given: bool| {
        let verb = if wanted { "needs" } else { "takes no" };
        require(
            wanted == given,
            &[key],
            format!("an item with the effect `{}` {verb} `{key}`", item.effect),
        )
    };
    fits_effect(
        "duration_s",
        item.effect.is_timed(),
        item.duration_s.is_some(),
    )?;
    fits_effect(
        "gives",
        item.effect == Effect::Exchange,
        item.gives.is_some(),
    )?;
    fits_effect("loot", item.effect == Effect::Loot, item.loot.is_some())?;
    (item.loot.iter()).try_for_each(|table| known(&rules.loot, table, "loot table", &["loot"]))?;
    item.duration_s
        .map_or(Ok(()), |duration| above_zero(duration, &["duration_s"]))?;
    if let Some(currency) = &item.currency {
        known(&rules.currencies, currency, "currency", &["currency"])?;
    }
    item.gives.iter().try_for_each(|money| {
        known(
            &rules.currencies,
            &money.currency,
            "currency",
            &["gives", "currency"],
        )
    })
}

fn profession(rules: &Rules, job: &Profession) -> Checked {
    for (id, mastery) in &job.masteries {
        let multiplies = [mastery.income, mastery.xp, mastery.cooldown]
            .iter()
            .any(|factor| !factor.is_one());
        let message = "does nothing; give it `income`, `xp`, `cooldown`, `find` or `hook`";
        require(
            multiplies
                || mastery.boost.is_some()
                || mastery.find.is_some()
                || mastery.hook.is_some(),
            &["masteries", id],
            message,
        )?;
        share(mastery.cooldown, &["masteries", id, "cooldown"])?;
        find(rules, mastery.find.as_ref()).map_err(|fault| fault.under(id).under("masteries"))?;
    }
    for (id, passive) in &job.passives {
        let message = "does nothing; give it `find` or `hook`";
        require(
            passive.boost.is_some() || passive.find.is_some() || passive.hook.is_some(),
            &["passives", id],
            message,
        )?;
        passive
            .rank
            .iter()
            .try_for_each(|rank| known(&rules.ranks, rank, "rank", &["passives", id, "rank"]))?;
        find(rules, passive.find.as_ref()).map_err(|fault| fault.under(id).under("passives"))?;
    }
    let has_tools = !job.tools.is_empty() || !job.fallback_tools.is_empty();
    require(
        has_tools || job.abilities.is_empty(),
        &["tools"],
        "abilities need a tool to trigger them",
    )
}

fn find(rules: &Rules, find: Option<&Find>) -> Checked {
    let Some(find) = find else { return Ok(()) };
    share(find.chance, &["find", "chance"])?;
    require(
        find.item.is_some() || find.gives.is_some(),
        &["find"],
        "finds nothing; give it `item` or `gives`",
    )?;
    let path = ["find", "gives", "currency"];
    find.gives
        .iter()
        .try_for_each(|money| known(&rules.currencies, &money.currency, "currency", &path))
}

/// A profession with no tagged action at all may only be waiting for its catalogue.
fn tags(rules: &Rules) -> Checked {
    for (id, job) in &rules.professions {
        let own = rules.actions.values().filter(|action| action.is_for(id));
        let tags: Map<_, _> = own
            .flat_map(|action| &action.tags)
            .map(|tag| (tag.clone(), ()))
            .collect();
        let check = |tag: &Option<Id>, path: &[&str]| {
            let tag = tag.as_ref().filter(|_| !tags.is_empty());
            tag.map_or(Ok(()), |tag| {
                known(&tags, tag, &format!("{id} action with the tag"), path)
            })
        };
        let in_find = |find: &Option<Find>| {
            find.iter()
                .try_for_each(|find| check(&find.tag, &["find", "tag"]))
        };
        each("masteries", &job.masteries, |mastery| {
            check(&mastery.tag, &["tag"]).and(in_find(&mastery.find))
        })
        .and(each("passives", &job.passives, |passive| {
            in_find(&passive.find)
        }))
        .map_err(|fault| fault.under(id).under("professions"))?;
    }
    Ok(())
}

fn charters(rules: &Rules) -> Checked {
    let mut seen = Map::default();
    for (charter, profession) in rules.charters() {
        if let Some(other) = seen.insert(charter, profession) {
            let message = format!(
                "the charter {} is {}'s already",
                quote(charter),
                quote(other)
            );
            return Err(Fault::value(
                &["professions", profession, "charters"],
                message,
            ));
        }
    }
    Ok(())
}
