//! A player as the preset in force sees them: levels, gauges and their maxima. `None` is a mechanic that is off.

use std::ops::RangeInclusive;

use tollgate_events::{Amount, Id, Timestamp, derived::Buff, input::Ward};

use crate::{
    rules::{Perk, Preset},
    state::Player,
};

#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    pub preset: &'a Preset,
    pub player: &'a Player,
}

impl<'a> Sheet<'a> {
    pub(crate) fn xp(self, skill: &Id) -> Amount {
        self.player
            .skills
            .get(skill)
            .map_or(Amount::ZERO, |skill| skill.xp)
    }

    /// The applied level.
    pub(crate) fn level(self, skill: &Id) -> u32 {
        self.player
            .skills
            .get(skill)
            .map_or(0, |skill| skill.level)
            .max(self.preset.curve_of(skill).first.0)
    }

    fn levels_gained(self, skill: &Id) -> u64 {
        (self.level(skill) - self.preset.curve_of(skill).first.0).into()
    }

    /// The levels that `more` XP would have earned and that are not applied yet.
    pub(crate) fn levels_due(self, skill: &Id, more: Amount) -> RangeInclusive<u32> {
        self.level(skill) + 1..=self.preset.curve_of(skill).earned_by(self.xp(skill) + more)
    }

    /// Those that the preset still has.
    pub(crate) fn perks(self) -> impl Iterator<Item = (&'a Id, &'a Perk)> {
        self.player
            .extras
            .perks
            .iter()
            .filter_map(|id| self.preset.perks.get_key_value(id))
    }

    /// Whether the player has a later perk whose hooks stand in place of this one's.
    pub(crate) fn is_replaced(self, perk: &Id) -> bool {
        self.perks()
            .any(|(_, other)| other.replaces_parent && other.parent.as_ref() == Some(perk))
    }

    /// Each with the food that gave it.
    pub(crate) fn buffs(self, now: Timestamp) -> impl Iterator<Item = &'a (Id, Buff)> {
        let buffs = self.player.extras.buffs.iter();
        buffs.filter(move |(_, buff)| buff.until.is_none_or(|until| now < until))
    }

    pub(crate) fn wards(self, now: Timestamp) -> impl Iterator<Item = &'a Ward> {
        let wards = self.player.extras.wards.iter();
        wards.filter(move |ward| ward.until.is_none_or(|until| now < until))
    }

    /// The perk that the player holds in place of this one.
    pub(crate) fn rival_of(self, perk: &Perk) -> Option<&'a Id> {
        self.perks()
            .find(|(_, held)| held.choice.is_some() && held.choice == perk.choice)
            .map(|(id, _)| id)
    }

    pub(crate) fn max_energy(self) -> Option<Amount> {
        Some(self.preset.energy.as_ref()?.max.amount())
    }

    pub(crate) fn energy(self) -> Option<Amount> {
        self.max_energy().map(|max| {
            self.player
                .gauges
                .energy
                .map_or(max, |energy| energy.min(max))
        })
    }

    pub(crate) fn max_health(self) -> Option<u64> {
        self.max_health_at(self.level(&self.preset.health.as_ref()?.skill))
    }

    pub(crate) fn max_health_at(self, level: u32) -> Option<u64> {
        let health = self.preset.health.as_ref()?;
        let above_first = (level - self.preset.curve_of(&health.skill).first.0) as usize;
        let listed = above_first.min(health.by_level.len() - 1);
        let from_level = u64::from(health.by_level[listed].0)
            + (above_first - listed) as u64 * u64::from(health.per_level.0);
        let plus = health.plus.iter();
        let from_others = plus.map(|(skill, each)| self.levels_gained(skill) * u64::from(each.0));
        Some(
            from_level
                + from_others.sum::<u64>()
                + self
                    .perks()
                    .map(|(_, perk)| u64::from(perk.modifiers.max_health.0))
                    .sum::<u64>(),
        )
    }

    pub(crate) fn full_health(self) -> Option<Amount> {
        self.max_health().map(|max| Amount::whole(max.into()))
    }

    pub(crate) fn health(self) -> Option<Amount> {
        self.full_health().map(|max| {
            self.player
                .gauges
                .health
                .map_or(max, |health| health.min(max))
        })
    }

    pub(crate) fn max_sleep_points(self) -> Option<u64> {
        Some(
            u64::from(self.preset.sleep_points.as_ref()?.max.0)
                + self.player.extras.added(|earned| earned.sleep_points),
        )
    }

    pub(crate) fn sleep_points(self) -> Option<u64> {
        let at_first = self.preset.sleep_points.as_ref()?.max.0.into();
        Some(
            self.player
                .gauges
                .sleep_points
                .unwrap_or(at_first)
                .min(self.max_sleep_points()?),
        )
    }

    pub(crate) fn max_worship_points(self) -> Option<u64> {
        let worship = self.preset.worship.as_ref()?;
        let above_first = self.levels_gained(&worship.skill);
        Some(u64::from(worship.points.0) + above_first * u64::from(worship.per_level.0))
    }

    pub(crate) fn worship_points(self) -> Option<u64> {
        let at_first = self.preset.worship.as_ref()?.points.0.into();
        Some(
            self.player
                .gauges
                .worship_points
                .unwrap_or(at_first)
                .min(self.max_worship_points()?),
        )
    }

    pub(crate) fn max_run_steps(self) -> Option<u64> {
        let run = self.preset.run.as_ref()?;
        let first = self.preset.curve_of(&run.skill).first.0;
        let level = self
            .level(&run.skill)
            .min(run.free_from.0.saturating_sub(1));
        let added = u64::from(level.saturating_sub(first)) * u64::from(run.steps_per_level.0);
        Some(u64::from(run.steps.0) + added)
    }

    pub(crate) fn run_steps(self, now: Timestamp) -> Option<u64> {
        let run = self.preset.run.as_ref()?;
        let rested_s = now.seconds_since(self.player.extras.ran_at).floor().max(0) as u64;
        let regained = rested_s.saturating_mul(run.regained_per_min.0.into()) / 60;
        let max = self.max_run_steps()?;
        Some(
            self.player
                .gauges
                .run_steps
                .map_or(max, |left| (left + regained).min(max)),
        )
    }

    pub(crate) fn dodge_slots(self) -> Option<usize> {
        let dodge = self.preset.dodge.as_ref()?;
        Some(
            dodge
                .slots_from
                .iter()
                .filter(|from| self.level(&dodge.skill) >= from.0)
                .count(),
        )
    }

    /// What levels and achievements add to a style's damage.
    pub(crate) fn damage_bonus(self, style: &Id) -> Option<u64> {
        let combat = self.preset.combat.as_ref()?;
        Some(
            u64::from(self.level(style) / combat.levels_per_damage.0)
                + self.player.extras.added(|earned| earned.damage),
        )
    }
}
