//! What healers and buffers do for a party, and what a solo sim does for itself.

use tollgate_events::input::SimRole;

use super::Group;
use crate::{
    MINUTE_S, Seconds,
    hunters::{FULL, Hunter, Stance},
};

pub(super) const BUFF_S: Seconds = 20 * MINUTE_S;
const RECAST_WITHIN_S: Seconds = MINUTE_S;
const HURT_HP: u32 = 750;
const SOLO_HURT_HP: u32 = 650;
const EMERGENCY_HP: u32 = 300;
const DRAINED_MP: u32 = 300;
/// A healer gives MP only from above this.
const SPARE_MP: u32 = 600;
const RAISED_HP: u32 = 400;

/// Members are named by their places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Care {
    Raise(usize),
    EmergencyHeal(usize),
    GroupHeal,
    Heal(usize),
    Cleanse(usize),
    RestoreMp(usize),
    Buff,
    Scroll(usize),
}

impl Care {
    fn mp(self) -> u32 {
        match self {
            Self::Raise(_) | Self::RestoreMp(_) => 90,
            Self::EmergencyHeal(_) | Self::GroupHeal => 60,
            Self::Heal(_) | Self::Cleanse(_) | Self::Buff => 25,
            Self::Scroll(_) => 0,
        }
    }
}

impl Group {
    /// Gives the places of those who have spent their tick on it.
    pub(super) fn support(&mut self, now: Seconds) -> Vec<usize> {
        let mut busy = Vec::new();
        for place in 0..self.members.len() {
            if let Some(care) = self.care_by(place, now) {
                self.give(place, care, now);
                busy.push(place);
            }
        }
        busy
    }

    /// The most urgent thing that a member can do for the group, and has the MP for.
    pub(super) fn care_by(&self, place: usize, now: Seconds) -> Option<Care> {
        let carer = &self.members[place];
        let is_solo = self.is_solo();
        if !carer.is_standing() {
            return None;
        }
        let can_cast = |care: &Care| carer.mp >= care.mp();
        let living = || self.members.iter().filter(|member| member.is_alive());
        let healing = (carer.role() == SimRole::Healer).then(|| self.healing_by(place, now));
        let buff = (is_solo || carer.role() == SimRole::Buffer)
            && living().any(|member| member.buffed_until <= now + RECAST_WITHIN_S);
        let scroll = carer.scrolls > 0
            && !self.is_fighting()
            && living().all(|member| member.role() != SimRole::Healer);
        let cast = healing.and_then(|cares| cares.into_iter().flatten().find(can_cast));
        cast.or(buff.then_some(Care::Buff).filter(can_cast))
            .or_else(|| scroll.then(|| self.body()).flatten().map(Care::Scroll))
    }

    /// The healer is raised first, as it can raise the rest.
    fn body(&self) -> Option<usize> {
        let dead = self
            .members
            .iter()
            .enumerate()
            .filter(|(_, member)| !member.is_alive());
        dead.min_by_key(|(_, member)| member.role() != SimRole::Healer)
            .map(|(place, _)| place)
    }

    /// All that is called for, the most urgent first.
    fn healing_by(&self, healer: usize, now: Seconds) -> [Option<Care>; 6] {
        let living = || {
            self.members
                .iter()
                .enumerate()
                .filter(|(_, member)| member.is_alive())
        };
        let hurt_under = if self.is_solo() {
            SOLO_HURT_HP
        } else {
            HURT_HP
        };
        let worst = living().min_by_key(|(_, member)| member.hp);
        let under = |hp| {
            worst
                .filter(|(_, member)| member.hp < hp)
                .map(|(place, _)| place)
        };
        let is_drained = |member: &Hunter| member.is_caster() && member.mp < DRAINED_MP;
        let drained =
            living().find(|(_, member)| is_drained(member) && self.members[healer].mp > SPARE_MP);
        [
            self.body().map(Care::Raise),
            under(EMERGENCY_HP).map(Care::EmergencyHeal),
            (living()
                .filter(|(_, member)| member.hp < hurt_under)
                .count()
                >= 2)
                .then_some(Care::GroupHeal),
            under(hurt_under).map(Care::Heal),
            living()
                .find(|(_, member)| member.debuffed_until > now)
                .map(|(place, _)| Care::Cleanse(place)),
            drained.map(|(place, _)| Care::RestoreMp(place)),
        ]
    }

    fn give(&mut self, carer: usize, care: Care, now: Seconds) {
        self.members[carer].mp -= care.mp();
        self.members[carer].scrolls -= u32::from(matches!(care, Care::Scroll(_)));
        let members = &mut self.members;
        match care {
            Care::Raise(place) | Care::Scroll(place) => {
                (members[place].stance, members[place].hp) = (Stance::Standing, RAISED_HP)
            }
            Care::EmergencyHeal(place) => members[place].heal(500),
            Care::GroupHeal => members
                .iter_mut()
                .filter(|sim| sim.is_alive())
                .for_each(|sim| sim.heal(200)),
            Care::Heal(place) => members[place].heal(250),
            Care::Cleanse(place) => members[place].debuffed_until = now,
            Care::RestoreMp(place) => members[place].mp = FULL.min(members[place].mp + 200),
            Care::Buff => members
                .iter_mut()
                .filter(|sim| sim.is_alive())
                .for_each(|sim| sim.buffed_until = now + BUFF_S),
        }
    }
}
