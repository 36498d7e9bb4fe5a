//! Which mobs a sim may fight, and which it picks.

use super::terrain::{Ground, Mob, MobRank, Point};
use crate::Seconds;

/// A sim leaves a mob alone that is this many levels below it, or more.
const IGNORED_LEVELS_BELOW: u32 = 11;
/// A sim leaves a mob alone that is this many levels above it, or more.
const IGNORED_LEVELS_ABOVE: u32 = 9;

pub(super) struct TargetFinder {
    pub group: u64,
    pub level: u32,
    pub at: Point,
    pub now: Seconds,
}

impl TargetFinder {
    pub(super) fn may_fight(&self, mob: &Mob) -> bool {
        mob.is_alive(self.now)
            && mob.players_until <= self.now
            && mob.rank == MobRank::Common
            && mob.level + IGNORED_LEVELS_BELOW > self.level
            && mob.level < self.level + IGNORED_LEVELS_ABOVE
    }

    /// Up to `most` mobs of a room, nearest first. One that other sims are on is only a last
    /// resort.
    pub(super) fn choose(&self, ground: &Ground, room: usize, most: usize) -> Vec<usize> {
        let is_taken = |mob: &Mob| {
            mob.taken
                .is_some_and(|(group, until)| group != self.group && until > self.now)
        };
        let fair = ground.mobs_in(room).filter(|(_, mob)| self.may_fight(mob));
        let mut ranked: Vec<_> = fair
            .map(|(number, mob)| (is_taken(mob), mob.at.distance(self.at), number))
            .collect();
        ranked.sort_unstable();
        let free = ranked.iter().filter(|(taken, ..)| !taken).count();
        ranked
            .into_iter()
            .take(most.min(free).max(1))
            .map(|(.., number)| number)
            .collect()
    }

    pub(super) fn has_targets_in(&self, ground: &Ground, room: usize) -> bool {
        ground.mobs_in(room).any(|(_, mob)| self.may_fight(mob))
    }
}
