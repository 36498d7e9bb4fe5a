//! The hooks that the book has Tollgate apply, and what payout must be told of them.

use tollgate_events::{
    Factor, Id, Measure,
    derived::{AppliedEffect, DerivedBody, EffectsApplied},
    input::Action,
};
use tollgate_links::{Does, Effect, atlas::Recipe};

use super::Turn;

impl<'a> Turn<'a> {
    /// The effects of the player's perks and buffs that `wanted` accepts.
    pub(super) fn effects(self, wanted: impl Fn(&Effect) -> bool) -> Vec<AppliedEffect> {
        let linked = &self.rules.wiring.links.effects;
        if linked.is_empty() {
            return Vec::new();
        }
        let perks = self
            .sheet
            .perks()
            .filter(|(id, _)| !self.sheet.is_replaced(id));
        let perks = perks.map(|(id, perk)| (id, &perk.hooks));
        let buffs = self.sheet.buffs(self.now);
        let buffs = buffs.flat_map(|(item, buff)| [(item, &buff.hooks), (item, &buff.applied)]);
        let hooks = (perks.chain(buffs))
            .flat_map(|(source, hooks)| hooks.iter().map(move |hook| (source, hook)));
        hooks
            .filter(|(_, (hook, _))| linked.get(*hook).is_some_and(&wanted))
            .map(|(source, (hook, value))| AppliedEffect {
                source: source.clone(),
                effect: hook.clone(),
                value: *value,
            })
            .collect()
    }

    /// With what perks and buffs add to it.
    pub(super) fn level_in_costs(self, skill: &Id) -> u32 {
        let raising = self
            .effects(|effect| effect.does == Does::Level && effect.skill.as_ref() == Some(skill));
        let added = raising
            .iter()
            .map(|effect| Measure::from(effect.value).floor() as u32);
        self.sheet.level(skill) + added.sum::<u32>()
    }

    pub(super) fn buff_duration(self) -> Factor {
        let lengthening = self.effects(|effect| effect.does == Does::Duration);
        lengthening
            .iter()
            .fold(Factor::ONE, |all, effect| all.times(effect.value))
    }
}

/// `entries` are the places of the action's entries in the catalogue.
pub(super) fn on_action(
    turn: Turn,
    action: &Action,
    entries: impl Iterator<Item = usize> + Clone,
) -> Option<DerivedBody> {
    let links = &turn.rules.wiring.links;
    entries.clone().next()?;
    let has_tag = |tag: &Id| {
        entries
            .clone()
            .any(|place| turn.rules.tags[place].contains(tag))
    };
    let acts_on_it = |effect: &Effect| {
        (effect.does == Does::Coins || effect.does.changes_yields()) && effect.is_for(has_tag)
    };
    told(EffectsApplied {
        effects: turn.effects(acts_on_it),
        sleep_points: None,
        health: (links.health && action.health.is_none())
            .then(|| share_of_health(turn))
            .flatten(),
        exhausted: links.sleep_stops_job_xp && turn.sheet.sleep_points() == Some(0),
    })
}

pub(super) fn on_craft(turn: Turn, recipe: &Recipe, is_production: bool) -> Option<DerivedBody> {
    let acts_on_it = |effect: &Effect| {
        (effect.does == Does::Refund || effect.does.changes_yields())
            && effect.is_for(|tag| recipe.has_tag(tag))
    };
    let held = turn.sheet.sleep_points();
    told(EffectsApplied {
        effects: turn.effects(acts_on_it),
        health: None,
        sleep_points: held.filter(|_| is_production),
        exhausted: held == Some(0),
    })
}

pub(super) fn on_ability(turn: Turn) -> Option<DerivedBody> {
    told(EffectsApplied {
        effects: turn.effects(|effect| effect.does == Does::Cooldown),
        ..EffectsApplied::default()
    })
}

fn told(applied: EffectsApplied) -> Option<DerivedBody> {
    let says_nothing = applied.effects.is_empty()
        && applied.health.is_none()
        && applied.sleep_points.is_none()
        && !applied.exhausted;
    (!says_nothing).then_some(DerivedBody::EffectsApplied(applied))
}

/// `None` at full health, which is what payout assumes.
fn share_of_health(turn: Turn) -> Option<Measure> {
    let health = turn.sheet.health()?;
    let full = turn.sheet.full_health()?;
    let millionths = health.millionths() / full.units();
    (health < full).then(|| Measure::from_millionths(millionths as i64))
}
