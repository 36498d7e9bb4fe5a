//! Supplies and rest: potions, shots, sitting for MP, and backing off.

use tollgate_events::input::SimRole;

use super::{Group, TICK_S};
use crate::{
    Seconds,
    hunters::{FULL, Hunter, MAX_SHOTS, Stance},
};

const POTION_HP: u32 = 500;
const POTION_EVERY_S: Seconds = 10;
const SHOT_FOUND_EVERY_S: Seconds = 20;
const SIT_MP: u32 = 100;
const STAND_MP: u32 = 500;
const BACK_OFF_HP: u32 = 250;
const RECOVERED_HP: u32 = 800;

impl Group {
    pub(super) fn upkeep(&mut self, now: Seconds) {
        let is_fighting = self.is_fighting();
        for sim in self.members.iter_mut().filter(|sim| sim.is_alive()) {
            if is_fighting {
                drink(sim, now);
            }
            if !is_fighting || sim.stance == Stance::BackingOff {
                sim.heal(50);
            }
            sim.mp = FULL.min(sim.mp + if sim.stance == Stance::Sitting { 40 } else { 4 });
            if now.rem_euclid(SHOT_FOUND_EVERY_S) < TICK_S && sim.shots < MAX_SHOTS {
                sim.shots += 1;
            }
        }
    }

    pub(super) fn change_stances(&mut self) {
        for sim in &mut self.members {
            sim.stance = match sim.stance {
                Stance::Standing | Stance::Sitting if sim.hp < BACK_OFF_HP => Stance::BackingOff,
                Stance::Standing if sim.is_caster() && sim.mp < SIT_MP => Stance::Sitting,
                Stance::Sitting if sim.mp >= STAND_MP => Stance::Standing,
                Stance::BackingOff if sim.hp >= RECOVERED_HP => Stance::Standing,
                unchanged => unchanged,
            };
        }
        let is_healer = |sim: &Hunter| sim.role() == SimRole::Healer;
        let is_standing_healer = |sim: &Hunter| is_healer(sim) && sim.is_standing();
        if self.is_fighting() && !self.members.iter().any(is_standing_healer) {
            let seated = self
                .members
                .iter_mut()
                .filter(|sim| is_healer(sim) && sim.stance == Stance::Sitting);
            if let Some(freshest) = seated.max_by_key(|sim| sim.mp) {
                freshest.stance = Stance::Standing;
            }
        }
    }
}

fn drink(sim: &mut Hunter, now: Seconds) {
    let Some(restores) = sim.wealth.potion().map(|potion| potion.restores) else {
        return;
    };
    let wastes_none = sim.role() == SimRole::Tank && sim.hp + restores <= FULL;
    if (sim.hp <= POTION_HP || wastes_none) && sim.potions > 0 && sim.potion_ready_at <= now {
        sim.potions -= 1;
        sim.potion_ready_at = now + POTION_EVERY_S;
        sim.heal(restores);
    }
}
