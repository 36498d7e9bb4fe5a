//! All that raises or lowers one player's work just now: perks, buffs, boosts, and their life in a town.

use tollgate_events::{
    Amount, Factor, Id, Measure, Multiplier,
    derived::{AppliedEffect, BareDerived, DerivedBody, EffectsApplied},
    input::Standing,
};
use tollgate_links::{Does, atlas::Recipe};

use super::Turn;
use crate::rules::{Boost, CatalogueAction};

pub(super) struct Lift<'a> {
    /// What a receipt calls it.
    pub name: Id,
    scope: Scope<'a>,
    /// Only for this item, of those that are yielded.
    item: Option<&'a Id>,
    pub coins: Factor,
    pub xp: Factor,
    yields: Factor,
    extra: Amount,
    pub cost: Factor,
    pub cooldown: Factor,
}

#[derive(Clone, Copy)]
enum Scope<'a> {
    All,
    Tag(&'a Id),
    /// Every action, and no recipe.
    Actions,
    /// Its actions, and no recipe.
    Profession(&'a Id),
}

/// What progression made of the same input.
pub(super) fn from_progression(upstream: &[BareDerived]) -> Option<&EffectsApplied> {
    upstream.iter().find_map(|earlier| match &earlier.body {
        DerivedBody::EffectsApplied(applied) => Some(applied),
        _ => None,
    })
}

pub(super) fn all<'a>(turn: &Turn<'a>, applied: Option<&EffectsApplied>) -> Vec<Lift<'a>> {
    let mut lifts = Vec::new();
    if let Some(applied) = applied {
        lifts.extend(
            applied
                .effects
                .iter()
                .filter_map(|effect| of_effect(turn, effect)),
        );
        if applied.exhausted {
            lifts.push(Lift {
                xp: Factor::ZERO,
                ..Lift::plain(Id::literal("no_sleep_points"), Scope::All)
            });
        }
    }
    if let Some(penalty) = turn.rules.links.towns.starving
        && turn.player.holdings.standing == Standing::Starving
    {
        lifts.push(Lift {
            coins: penalty.coins,
            xp: penalty.xp,
            ..Lift::plain(Id::literal("starving"), Scope::Actions)
        });
    }
    if turn.rules.has_boosts {
        let boosts = turn.world.boosts_of(turn.player, turn.now);
        lifts.extend(boosts.map(|on| of_boost(on.profession, on.source, on.boost)));
    }
    lifts
}

/// How many of `item` come of `count` goes, where one gives `each` before the lifts.
pub(super) fn yield_of(
    lifts: &[&Lift],
    item: &Id,
    each: Amount,
    count: u32,
    by_zone: Factor,
) -> Amount {
    let lifts = || {
        lifts
            .iter()
            .filter(|lift| lift.item.is_none_or(|own| own == item))
    };
    // A lucky find is not what the work is for.
    let extra = lifts()
        .filter(|_| each >= Amount::whole(1))
        .map(|lift| lift.extra)
        .sum();
    let multiplier = Multiplier::from_iter(lifts().map(|lift| lift.yields)) * by_zone;
    (multiplier.checked_apply((each + extra).times(count))).unwrap_or(Amount::MAX_FROM_ONE_ACTION)
}

fn of_effect<'a>(turn: &Turn<'a>, applied: &AppliedEffect) -> Option<Lift<'a>> {
    let effect = turn.rules.links.effects.get(&applied.effect)?;
    let value = applied.value;
    let plain = Lift {
        item: effect.item.as_ref(),
        ..Lift::plain(
            applied.effect.clone(),
            effect.tag.as_ref().map_or(Scope::All, Scope::Tag),
        )
    };
    Some(match effect.does {
        Does::Coins => Lift {
            coins: value,
            ..plain
        },
        Does::Yield => Lift {
            yields: value,
            ..plain
        },
        Does::Double => Lift {
            yields: Factor::one_plus(value.min(Factor::ONE), 1)?,
            ..plain
        },
        Does::Extra => Lift {
            extra: Measure::from(value).into(),
            ..plain
        },
        Does::Refund => Lift {
            cost: value.rest(),
            ..plain
        },
        Does::Cooldown => Lift {
            cooldown: value,
            ..plain
        },
        Does::Level | Does::Duration => return None,
    })
}

fn of_boost<'a>(profession: &'a Id, source: &Id, boost: &'a Boost) -> Lift<'a> {
    let scope = boost
        .tag
        .as_ref()
        .map_or(Scope::Profession(profession), Scope::Tag);
    Lift {
        xp: boost.xp,
        yields: boost.yields,
        cost: boost.cost,
        cooldown: boost.cooldown,
        ..Lift::plain(source.clone(), scope)
    }
}

impl<'a> Lift<'a> {
    fn plain(name: Id, scope: Scope<'a>) -> Self {
        Self {
            name,
            scope,
            item: None,
            coins: Factor::ONE,
            xp: Factor::ONE,
            yields: Factor::ONE,
            extra: Amount::ZERO,
            cost: Factor::ONE,
            cooldown: Factor::ONE,
        }
    }

    pub(super) fn is_for(&self, entry: &CatalogueAction) -> bool {
        match self.scope {
            Scope::All | Scope::Actions => true,
            Scope::Tag(tag) => entry.tags.contains(tag),
            Scope::Profession(profession) => entry.is_for(profession),
        }
    }

    pub(super) fn is_for_recipe(&self, recipe: &Recipe) -> bool {
        match self.scope {
            Scope::All => true,
            Scope::Tag(tag) => recipe.has_tag(tag),
            Scope::Actions | Scope::Profession(_) => false,
        }
    }
}
