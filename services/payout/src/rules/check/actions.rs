//! One entry of the catalogue.

use tollgate_decider::check::{above_zero, known};
use tollgate_events::{
    Amount, Id, Map,
    diagnose::{Checked, Fault, FaultKind, require},
    limits,
};

use crate::rules::{CatalogueAction, Rules};

const MAX_YIELD: Amount = Amount::whole(1000);

pub(super) fn entry(rules: &Rules, key: &Id, entry: &CatalogueAction) -> Checked {
    let missing = |key: &str, message| Err(Fault::new(FaultKind::MissingKey, &[key], message));
    names(&rules.professions, &entry.profession, "profession")?;
    names(&rules.tiers, &entry.tier, "tier")?;
    names(&rules.currencies, &entry.currency, "currency")?;
    names(&rules.ranks, &entry.rank, "rank")?;
    require(
        entry.pay.is_none() || entry.tier.is_none(),
        &["pay"],
        "stands in place of `tier`; give one of the two",
    )?;
    require(
        !(entry.places && entry.breaks == Some(true)),
        &["breaks"],
        "an entry that `places` its block does not break it",
    )?;
    require(
        entry.places || !entry.grows,
        &["grows"],
        "needs `places = true`",
    )?;
    if let Some(cooldown_s) = entry.block_cooldown_s {
        above_zero(cooldown_s, &["block_cooldown_s"])?;
    }
    yields(rules, entry)?;
    if entry.profession.is_some() {
        return match (entry.pay, &entry.tier) {
            (None, None) => missing("tier", "is required, or else `pay`"),
            _ => Ok(()),
        };
    }
    let is_played = entry.gives_goods() || is_counted(rules, key, entry);
    if entry.skill.is_none() && !entry.places && entry.breaks != Some(true) && !is_played {
        return missing(
            "profession",
            "is required, or else `skill`, `places` or `breaks`",
        );
    }
    let needs_one = [
        (
            if entry.pay.is_some() { "pay" } else { "tier" },
            rules.listed_price(entry) != Amount::ZERO,
        ),
        ("rank", entry.rank.is_some()),
        (
            "block_cooldown_s",
            entry.block_cooldown_s.is_some() && entry.skill.is_none() && !is_played,
        ),
        ("once_per_chunk", entry.once_per_chunk && !is_played),
    ];
    needs_one.into_iter().try_for_each(|(key, is_given)| {
        let message = "needs a `profession`, since only a profession's work is paid or fined";
        require(!is_given, &[key], message)
    })
}

fn yields(rules: &Rules, entry: &CatalogueAction) -> Checked {
    let message = format!("has over {} kinds of item, the limit", limits::MOVES);
    require(entry.yields.len() <= limits::MOVES, &["yields"], message)?;
    for (item, each) in &entry.yields {
        let path = ["yields", item];
        known(&rules.items, item, "item", &path)?;
        let is_in_limits = Amount::ZERO < each.amount() && each.amount() <= MAX_YIELD;
        require(
            is_in_limits,
            &path,
            format!("must be above zero, and {MAX_YIELD} at most"),
        )?;
    }
    (entry.loot.iter()).try_for_each(|table| known(&rules.loot, table, "loot table", &["loot"]))
}

/// Whether it kills a monster, or counts for a goal or a quest.
fn is_counted(rules: &Rules, key: &Id, entry: &CatalogueAction) -> bool {
    let mut steps = rules.wiring.tracks.values().flat_map(|track| &track.steps);
    rules.wiring.monsters.contains_key(key) || steps.any(|step| entry.feeds(key, step))
}

fn names<T>(table: &Map<Id, T>, name: &Option<Id>, kind: &str) -> Checked {
    name.iter()
        .try_for_each(|name| known(table, name, kind, &[kind]))
}
