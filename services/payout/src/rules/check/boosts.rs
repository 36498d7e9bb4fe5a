//! A profession's boosts.

use tollgate_decider::check::{above_zero, share};
use tollgate_events::diagnose::{Checked, require};

use crate::rules::{Boost, Profession};

pub(super) fn all(job: &Profession) -> Checked {
    job.boosts().try_for_each(|(table, id, boost)| {
        one(boost, table == "abilities")
            .map_err(|fault| fault.under("boost").under(id).under(table))
    })
}

fn one(boost: &Boost, is_of_an_ability: bool) -> Checked {
    let factors = [
        boost.yields,
        boost.xp,
        boost.cost,
        boost.cooldown,
        boost.damage_taken,
    ];
    require(
        factors.iter().any(|factor| !factor.is_one()),
        &[],
        "does nothing; give it `yield`, `xp`, `cost`, `cooldown` or `damage_taken`",
    )?;
    let lasts = boost.duration_s.is_some();
    require(
        lasts == is_of_an_ability,
        &["duration_s"],
        "is required for an ability's boost, and is for no other",
    )?;
    require(
        is_of_an_ability || boost.damage_taken.is_one(),
        &["damage_taken"],
        "is only for an ability's boost",
    )?;
    require(
        boost.tag.is_some() || boost.cost.is_one(),
        &["cost"],
        "acts on recipes, and so needs a `tag`",
    )?;
    boost
        .duration_s
        .map_or(Ok(()), |duration_s| above_zero(duration_s, &["duration_s"]))?;
    share(boost.cost, &["cost"])?;
    share(boost.cooldown, &["cooldown"])?;
    share(boost.damage_taken, &["damage_taken"])
}
