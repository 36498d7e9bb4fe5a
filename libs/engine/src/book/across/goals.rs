//! Goals, quests, loot tables, and their rewards.

use tollgate_decider::check::{above_zero, each, in_order_of_need, known};
use tollgate_events::{
    Amount, Count, Id, Map,
    diagnose::{Checked, Fault, between, quote, require},
    limits,
};
use tollgate_links::{Goal, LootTable, Reset, Reward, atlas::Quest};
use tollgate_payout::rules as payout;

use super::{Parts, counters, links};

const MAX_STEPS: usize = 20;
const MAX_TABLES: usize = 500;
const MAX_ENTRIES: usize = 1000;
const MAX_PITY: u32 = 10_000;
/// Of each of a reward's tables.
const MAX_KINDS: usize = 20;
/// Of one unique item in a reward. An order may draw a hundred rewards.
const MAX_INSTANCES: u32 = 10;

pub(super) fn all(parts: &Parts) -> Checked {
    let rules = parts.payout;
    let wiring = &rules.wiring;
    let message = format!(
        "with the quests there are over {} of them, the limit",
        limits::GOALS
    );
    require(wiring.tracks.len() <= limits::GOALS, &["goals"], message)?;
    require(
        rules.loot.len() <= MAX_TABLES,
        &["loot"],
        format!("has over {MAX_TABLES} tables, the limit"),
    )?;
    each("loot", &rules.loot, |table| loot(parts, table))?;
    for (id, entry) in &rules.shop {
        no_endless_profit(rules, id, entry).map_err(|fault| fault.under(id).under("shop"))?;
    }
    for (id, entry) in &rules.goals {
        require(
            !wiring.atlas.quests.contains_key(id),
            &["goals", id],
            "a quest has this id too",
        )?;
        goal(parts, id, entry).map_err(|fault| fault.under(id).under("goals"))?;
    }
    for (id, entry) in &wiring.atlas.quests {
        quest(parts, id, entry)
            .map_err(|fault| parts.in_preset(&["atlas", "quests", id], fault))?;
    }
    in_order_of_need(&wiring.tracks, |track| track.after.iter())
        .map_err(|id| Fault::value(&["goals", id, "after"], "comes after itself, in a circle"))?;
    let towns = &rules.links.towns;
    [("search", &towns.search), ("kill", &towns.kill)]
        .into_iter()
        .try_for_each(|(key, given)| {
            let checked = given.iter().try_for_each(|given| reward(parts, given));
            checked.map_err(|fault| fault.under(key).under("towns").under("links"))
        })
}

fn goal(parts: &Parts, id: &Id, goal: &Goal) -> Checked {
    counters::check(parts, id, &goal.counts).map_err(|fault| fault.under("counts"))?;
    above_zero(goal.target, &["target"])?;
    if goal.streak {
        require(
            goal.counts.sum.is_none(),
            &["counts", "sum"],
            "a streak counts days, and adds up nothing",
        )?;
        require(
            goal.reset != Reset::Daily,
            &["reset"],
            "a streak takes more than one day, and so cannot reset daily",
        )?;
        let message = "a streak that resets weekly never gets past 7";
        require(
            goal.reset == Reset::Never || goal.target.0 <= 7,
            &["target"],
            message,
        )?;
    }
    let tracks = &parts.payout.wiring.tracks;
    goal.after
        .iter()
        .try_for_each(|id| known(tracks, id, "goal or quest", &["after"]))?;
    reward(parts, &goal.reward).map_err(|fault| fault.under("reward"))
}

fn quest(parts: &Parts, id: &Id, quest: &Quest) -> Checked {
    require(
        !quest.steps.is_empty() || !quest.items.is_empty(),
        &[],
        "nothing feeds it; give it `steps` or `items`",
    )?;
    require(
        quest.steps.len() <= MAX_STEPS,
        &["steps"],
        format!("has over {MAX_STEPS} steps, the limit"),
    )?;
    for (place, step) in quest.steps.iter().enumerate() {
        counters::check(parts, id, &step.counts)
            .map_err(|fault| fault.under("counts"))
            .and_then(|()| above_zero(step.target, &["target"]))
            .map_err(|fault| fault.under(&place.to_string()).under("steps"))?;
    }
    for (skill, level) in &quest.levels {
        links::reachable(parts, skill, *level, &["levels", skill])?;
    }
    items(parts, &quest.items)?;
    reward(parts, &quest.reward).map_err(|fault| fault.under("reward"))
}

fn loot(parts: &Parts, table: &LootTable) -> Checked {
    require(
        table.entries.len() <= MAX_ENTRIES,
        &["entries"],
        format!("has over {MAX_ENTRIES} entries, the limit"),
    )?;
    let rare = table.weight_of(true);
    require(
        rare + table.weight_of(false) > 0,
        &["entries"],
        "some entry needs a weight above zero",
    )?;
    if let Some(pity) = table.pity {
        between(pity, 1, MAX_PITY, &["pity"])?;
        require(
            rare > 0,
            &["pity"],
            "needs an entry that is `rare`, with a weight above zero",
        )?;
    }
    each("entries", &table.entries, |entry| {
        let message = "an entry cannot draw again, since its odds would not be the table's; list those entries here";
        require(entry.reward.loot.is_none(), &["loot"], message)
            .and_then(|()| reward(parts, &entry.reward))
            .map_err(|fault| fault.under("reward"))
    })
}

/// Buying draws must not pay on average, unless a stock or a limit ends it.
fn no_endless_profit(rules: &payout::Rules, id: &Id, entry: &payout::Item) -> Checked {
    let Some(table) = entry.loot.as_ref().filter(|_| !entry.is_rationed()) else {
        return Ok(());
    };
    let own = &rules.payout.currency;
    let is_alike = |currency: &Option<Id>| {
        currency.as_ref().unwrap_or(own) == entry.currency.as_ref().unwrap_or(own)
    };
    let worth = |reward: &Reward| {
        let sold = reward.items.iter().filter_map(|(item, count)| {
            let goods = &rules.items[item];
            Some(
                goods
                    .sell
                    .filter(|_| is_alike(&goods.currency))?
                    .amount()
                    .times(count.0),
            )
        });
        sold.chain(is_alike(&reward.currency).then(|| reward.coins.amount()))
            .sum::<Amount>()
    };
    let odds = rules.loot[table].odds();
    let mean = odds
        .iter()
        .map(|odds| worth(odds.reward).millionths() * odds.overall.millionths());
    let mean = Amount::from_millionths(mean.sum::<i128>() / Amount::whole(1).millionths());
    let lowest = rules.lowest_price(id, entry);
    let message = format!(
        "a draw costs {lowest} and gives {mean} on average, without end; change the price, or give it a `limit` or a `stock`"
    );
    require(mean <= lowest, &["price"], message)
}

fn reward(parts: &Parts, reward: &Reward) -> Checked {
    let rules = parts.payout;
    if let Some(currency) = &reward.currency {
        known(&rules.currencies, currency, "currency", &["currency"])?;
        require(
            reward.coins.amount() > Amount::ZERO,
            &["currency"],
            "is for `coins`, and there are none",
        )?;
    }
    for (key, table) in [("xp", &reward.xp), ("skill_xp", &reward.skill_xp)] {
        require(
            table.len() <= MAX_KINDS,
            &[key],
            format!("has over {MAX_KINDS} entries, the limit"),
        )?;
        for (id, xp) in table {
            match key {
                "xp" => known(&rules.professions, id, "profession", &[key, id])?,
                _ => parts.skill(id, &[key, id])?,
            }
            require(xp.amount() > Amount::ZERO, &[key, id], "must be above zero")?;
        }
    }
    items(parts, &reward.items)?;
    if let Some(segment) = &reward.segment {
        above_zero(segment.duration_s, &["segment", "duration_s"])?;
        let message = format!(
            "no bonus, goal or `segments` entry is for {}, so it would give nothing",
            quote(&segment.name)
        );
        let name = Some(&segment.name);
        let is_used = rules.segments.contains_key(&segment.name)
            || rules
                .payout
                .bonuses
                .values()
                .any(|bonus| bonus.segment.as_ref() == name)
            || rules
                .goals
                .values()
                .any(|goal| goal.segment.as_ref() == name);
        require(is_used, &["segment", "name"], message)?;
    }
    let achievements = &parts.preset().achievements;
    (reward.achievement.iter())
        .try_for_each(|id| known(achievements, id, "achievement", &["achievement"]))?;
    (reward.loot.iter()).try_for_each(|id| known(&rules.loot, id, "loot table", &["loot"]))
}

fn items(parts: &Parts, items: &Map<Id, Count>) -> Checked {
    require(
        items.len() <= MAX_KINDS,
        &["items"],
        format!("has over {MAX_KINDS} kinds of item, the limit"),
    )?;
    items.iter().try_for_each(|(id, count)| {
        parts.item(id, &["items", id])?;
        let most = if parts.payout.items[id].unique {
            MAX_INSTANCES
        } else {
            limits::COUNT
        };
        between(*count, 1, most, &["items", id])
    })
}
