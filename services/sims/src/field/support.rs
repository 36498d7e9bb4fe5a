//! What healers and buffers do for a party, and what a solo sim does for itself.

use tollgate_events::input::SimRole;

use super::Group;
use crate::{
    Seconds,
    hunters::{Buff, FULL, Hunter, Spell, Stance},
};

const HURT_HP: u32 = 750;
const SOLO_HURT_HP: u32 = 650;
const EMERGENCY_HP: u32 = 300;
const DRAINED_MP: u32 = 300;
/// A healer gives MP to others only while its own is above this.
const SPARE_MP: u32 = 600;
const RAISED_HP: u32 = 400;

/// Each `usize` is the index of the member who is helped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SupportAction {
    Raise(usize),
    EmergencyHeal(usize),
    GroupHeal,
    Heal(usize),
    Cleanse(usize),
    RestoreMp(usize),
    Buff,
    Scroll(usize),
}

impl SupportAction {
    /// With the member that it is cast on, unless it is for them all.
    fn spell(self) -> (Spell, Option<usize>) {
        match self {
            Self::Raise(place) => (Spell::Raise, Some(place)),
            Self::EmergencyHeal(place) => (Spell::EmergencyHeal, Some(place)),
            Self::GroupHeal => (Spell::GroupHeal, None),
            Self::Heal(place) => (Spell::Heal, Some(place)),
            Self::Cleanse(place) => (Spell::Cleanse, Some(place)),
            Self::RestoreMp(place) => (Spell::RestoreMp, Some(place)),
            Self::Buff => (Spell::Buff, None),
            Self::Scroll(place) => (Spell::Scroll, Some(place)),
        }
    }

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
    /// Lets each member support the group, and returns the indexes of those who spent their tick on
    /// it.
    pub(super) fn support(&mut self, now: Seconds) -> Vec<usize> {
        let mut busy = Vec::new();
        for place in 0..self.members.len() {
            if let Some(action) = self.support_by(place, now) {
                self.perform(place, action, now);
                busy.push(place);
            }
        }
        busy
    }

    /// The most urgent thing that a member can do for the group, and has the MP for.
    pub(super) fn support_by(&self, place: usize, now: Seconds) -> Option<SupportAction> {
        let supporter = &self.members[place];
        let is_solo = self.is_solo();
        if !supporter.is_standing() {
            return None;
        }
        let can_cast = |action: &SupportAction| supporter.mp >= action.mp();
        let living = || self.members.iter().filter(|member| member.is_alive());

        if supporter.role() == SimRole::Healer {
            let mut needed = self.healing_needed(place, now).into_iter().flatten();
            if let Some(action) = needed.find(can_cast) {
                return Some(action);
            }
        }
        let is_buffer = is_solo || supporter.role() == SimRole::Buffer;
        let needs_buff = living().any(|member| member.needs_buff(now));
        if is_buffer && needs_buff && can_cast(&SupportAction::Buff) {
            return Some(SupportAction::Buff);
        }
        let has_healer = living().any(|member| member.role() == SimRole::Healer);
        if supporter.scrolls == 0 || self.is_fighting() || has_healer {
            return None;
        }
        self.next_to_raise().map(SupportAction::Scroll)
    }

    /// The healer is raised first, as it can raise the rest.
    fn next_to_raise(&self) -> Option<usize> {
        let dead = self
            .members
            .iter()
            .enumerate()
            .filter(|(_, member)| !member.is_alive());
        dead.min_by_key(|(_, member)| member.role() != SimRole::Healer)
            .map(|(place, _)| place)
    }

    /// Everything that the group needs of a healer, the most urgent first.
    fn healing_needed(&self, healer: usize, now: Seconds) -> [Option<SupportAction>; 6] {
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
        let hurt = living().filter(|(_, member)| member.hp < hurt_under);
        [
            self.next_to_raise().map(SupportAction::Raise),
            under(EMERGENCY_HP).map(SupportAction::EmergencyHeal),
            (hurt.count() >= 2).then_some(SupportAction::GroupHeal),
            under(hurt_under).map(SupportAction::Heal),
            living()
                .find(|(_, member)| member.debuffed_until > now)
                .map(|(place, _)| SupportAction::Cleanse(place)),
            drained.map(|(place, _)| SupportAction::RestoreMp(place)),
        ]
    }

    fn perform(&mut self, supporter: usize, action: SupportAction, now: Seconds) {
        self.members[supporter].mp -= action.mp();
        self.members[supporter].scrolls -= u32::from(matches!(action, SupportAction::Scroll(_)));
        let buff = if self.is_solo() {
            Buff::Own
        } else {
            Buff::Party
        };
        let members = &mut self.members;
        let (spell, on) = action.spell();
        members[supporter].cast = Some((spell, on.map(|place| members[place].id.clone())));
        match action {
            SupportAction::Raise(place) | SupportAction::Scroll(place) => {
                members[place].stance = Stance::Standing;
                members[place].hp = RAISED_HP;
            }
            SupportAction::EmergencyHeal(place) => members[place].heal(500),
            SupportAction::GroupHeal => {
                for sim in members.iter_mut().filter(|sim| sim.is_alive()) {
                    sim.heal(200);
                }
            }
            SupportAction::Heal(place) => members[place].heal(250),
            SupportAction::Cleanse(place) => members[place].debuffed_until = now,
            SupportAction::RestoreMp(place) => {
                members[place].mp = FULL.min(members[place].mp + 200)
            }
            SupportAction::Buff => {
                for sim in members.iter_mut().filter(|sim| sim.is_alive()) {
                    sim.receive(buff, now);
                }
            }
        }
    }
}
