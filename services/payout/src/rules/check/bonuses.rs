//! Each bonus must have something in the catalogue to multiply.

use tollgate_bonus::Bonus;
use tollgate_decider::check::{each, known};
use tollgate_events::{
    Amount, Id, Map,
    diagnose::{Checked, Fault, require},
    limits,
};

use crate::rules::{CatalogueAction, Rules};

pub(super) fn all(rules: &Rules) -> Checked {
    let bonuses = &rules.payout.bonuses;
    if let Some((name, _)) = bonuses.get_index(limits::BONUSES) {
        let message = format!("the book has over {} bonuses, the limit", limits::BONUSES);
        return Err(Fault::value(&["bonuses", name], message));
    }
    let tags = rules.actions.values().flat_map(|entry| &entry.tags);
    let tags = tags.map(|tag| (tag.clone(), ())).collect();
    each("bonuses", bonuses, |entry| bonus(rules, &tags, entry))
}

fn bonus(rules: &Rules, tags: &Map<Id, ()>, bonus: &Bonus) -> Checked {
    bonus.check()?;
    all_known(
        &rules.professions,
        &bonus.professions,
        "profession",
        "professions",
    )?;
    all_known(tags, &bonus.tags, "action with the tag", "tags")?;
    let mut covered = (rules.actions.values())
        .filter(|entry| bonus.covers(entry.profession.as_ref(), &entry.tags))
        .peekable();
    require(
        covered.peek().is_some(),
        &[],
        "can never apply: no entry of the catalogue is among those that it names",
    )?;
    let multiplies_xp = bonus.xp.is_some() || bonus.skill_xp.is_some();
    let pays = |entry: &CatalogueAction| rules.base(entry) > Amount::ZERO;
    // Whether an entry teaches a skill depends on the preset, which a later book may change.
    let is_no_fine = |entry: &CatalogueAction| rules.base(entry) >= Amount::ZERO;
    require(
        covered.any(|entry| pays(entry) || (multiplies_xp && is_no_fine(entry))),
        &[],
        "can never apply: none of the entries that it is for pays coins",
    )
}

fn all_known<T>(table: &Map<Id, T>, names: &Option<Vec<Id>>, kind: &str, key: &str) -> Checked {
    let mut names = names.iter().flatten().enumerate();
    names.try_for_each(|(item, name)| known(table, name, kind, &[key, &item.to_string()]))
}
