//! The fight, in the abstract: who strikes in a tick, whom the mobs strike, and what a kill gives.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Count, Measure,
    input::{Action, Input, PartyCommand, SimDeath, SimRole},
};

use super::{
    Group, Point, Scene, TICK_S,
    targets::TargetFinder,
    terrain::{Mob, MobJob},
};
use crate::{
    Seconds,
    hunters::{Hunter, Spell, Stance, XP_PER_KILL},
    link::action_at,
};

/// No fight is started under this HP.
const MIN_PULL_HP: u32 = 500;
const PULL_WITH_A_HEALER: usize = 3;
const SPELL_MP: u32 = 20;
/// A tank's damage draws this many times the hate of anyone else's.
const TANK_HATE_FACTOR: u32 = 3;
const BLOCKS_PER_TICK: i64 = 10;
const DEBUFF_S: Seconds = 30;

#[derive(Serialize, Deserialize)]
pub(super) struct Fight {
    /// Indexes into the ground's mobs. The first is the main assist's target.
    pub mobs: Vec<usize>,
    /// How much the target hates each member.
    pub hate: Vec<u32>,
    /// When the group reaches its target, and the first blow can fall.
    pub from: Seconds,
}

impl Group {
    pub(super) fn finder(&self, now: Seconds) -> TargetFinder {
        TargetFinder {
            group: self.number,
            level: self.level(),
            at: self.at,
            now,
        }
    }

    pub(super) fn pull(&mut self, scene: &mut Scene) -> Option<Fight> {
        let living = || self.members.iter().filter(|member| member.is_alive());
        let healers = || living().filter(|member| member.role() == SimRole::Healer);
        let has_healer = healers().any(Hunter::is_standing);
        let is_ready = living().all(|member| member.hp >= MIN_PULL_HP)
            && living().any(Hunter::is_standing)
            && (has_healer || healers().next().is_none())
            && self
                .leader
                .as_ref()
                .is_none_or(|leader| leader.order != PartyCommand::Rest);
        if !is_ready {
            return None;
        }
        let now = scene.link.now();
        let ground = &mut scene.terrain.grounds[self.home.ground];
        let most = if has_healer && !self.is_solo() {
            PULL_WITH_A_HEALER
        } else {
            1
        };
        let mut mobs = self.finder(now).choose(ground, self.home.room, most);
        mobs.sort_by_key(|number| ground.mobs[*number].job);
        let target = ground.mobs[*mobs.first()?].at;
        let from = now + TICK_S * (1 + self.at.distance(target) / BLOCKS_PER_TICK);
        for number in &mobs {
            ground.mobs[*number].taken = Some((self.number, from + TICK_S));
        }
        self.at = target;
        Some(Fight {
            mobs,
            hate: vec![0; self.members.len()],
            from,
        })
    }

    /// Plays one tick of a fight, and returns `None` when the fight is over. The members in `busy`
    /// have spent this tick on support.
    pub(super) fn fight_on(
        &mut self,
        mut fight: Fight,
        busy: &[usize],
        scene: &mut Scene,
    ) -> Option<Fight> {
        let now = scene.link.now();
        let ground = &mut scene.terrain.grounds[self.home.ground];
        let finder = self.finder(now);
        let target = fight.mobs[0];
        fight.hate.resize(self.members.len(), 0);
        // Other sims may have killed one, and a player may have taken one over.
        fight
            .mobs
            .retain(|number| finder.may_fight(&ground.mobs[*number]));
        if *fight.mobs.first()? != target {
            fight.hate.fill(0);
        }
        if !self.members.iter().any(Hunter::is_in_reach) {
            for number in &fight.mobs {
                ground.mobs[*number].wounds = 0;
            }
            return None;
        }
        if now < fight.from {
            return Some(fight);
        }
        for number in &fight.mobs {
            ground.mobs[*number].taken = Some((self.number, now + 2 * TICK_S));
        }
        let target = fight.mobs[0];
        let toughness = if ground.is_dungeon() { 2 } else { 1 };
        let mob = &mut ground.mobs[target];
        self.strike(mob, &mut fight.hate, busy, now);
        if mob.wounds >= toughness * (1000 + 10 * mob.level) {
            self.kill(target, scene);
            fight.mobs.remove(0);
            fight.hate.fill(0);
        }
        self.take_damage(&fight, scene);
        (!fight.mobs.is_empty()).then_some(fight)
    }

    fn tank(&self) -> Option<usize> {
        self.members
            .iter()
            .position(|member| member.role() == SimRole::Tank && member.is_standing())
    }

    fn strike(&mut self, mob: &mut Mob, hate: &mut [u32], busy: &[usize], now: Seconds) {
        let tank = self.tank();
        let tanks_hate = tank.map(|tank| hate[tank]);
        let others_can_strike = self
            .members
            .iter()
            .any(|member| member.role() != SimRole::Healer && member.is_standing());
        for (place, member) in self.members.iter_mut().enumerate() {
            let damage = damage(member, mob, now);
            let waits = match tanks_hate.filter(|_| tank != Some(place)) {
                Some(0) => true,
                Some(held) => member.is_caster() && hate[place] + damage > held,
                None => false,
            };
            let saves_mp = member.role() == SimRole::Healer && others_can_strike;
            let cost = if member.is_caster() { SPELL_MP } else { 0 };
            if waits
                || saves_mp
                || !member.is_standing()
                || busy.contains(&place)
                || member.mp < cost
            {
                continue;
            }
            member.mp -= cost;
            member.cast = member.is_caster().then_some((Spell::Attack, None));
            member.shots = member.shots.saturating_sub(1);
            mob.wounds += damage;
            hate[place] += damage
                * if tank == Some(place) {
                    TANK_HATE_FACTOR
                } else {
                    1
                };
        }
    }

    fn take_damage(&mut self, fight: &Fight, scene: &mut Scene) {
        let now = scene.link.now();
        let ground = &scene.terrain.grounds[self.home.ground];
        for (order, mob) in fight
            .mobs
            .iter()
            .map(|number| &ground.mobs[*number])
            .enumerate()
        {
            let in_reach = |place: &usize| self.members[*place].is_in_reach();
            let most_hated = (0..self.members.len())
                .filter(in_reach)
                .max_by_key(|place| fight.hate[*place]);
            let on_the_tank = self
                .tank()
                .filter(|tank| order > 0 || fight.hate[*tank] == 0);
            let Some(victim) = on_the_tank
                .or(most_hated)
                .map(|place| &mut self.members[place])
            else {
                return;
            };
            let armour = match victim.role() {
                SimRole::Tank => 60,
                _ if victim.is_caster() => 115,
                _ => 100,
            };
            let critical = if scene.rng.percent(2) { 6 } else { 1 };
            let harm = 42 * critical * level_advantage(mob.level, victim.level) * armour / 10_000;
            victim.hp = victim.hp.saturating_sub(harm);
            if victim.hp == 0 {
                victim.stance = Stance::Dead { since: now };
                victim.cast = None;
                let death = SimDeath {
                    level: Count(victim.level),
                    region: scene.terrain.region.clone(),
                    place: ground.place.clone(),
                };
                scene.link.send(&victim.id, Input::SimDied(death));
            } else if mob.job == MobJob::Caster && scene.rng.percent(10) {
                victim.debuffed_until = now + DEBUFF_S;
            }
        }
    }

    fn kill(&mut self, target: usize, scene: &mut Scene) {
        let now = scene.link.now();
        let level = self.level();
        let ground = &mut scene.terrain.grounds[self.home.ground];
        let fell_at = ground.slay(target, now, scene.rng);
        let mob = &ground.mobs[target];
        let mut living: Vec<_> = self
            .members
            .iter_mut()
            .filter(|member| member.is_alive())
            .collect();
        let heads = living.len() as u32;
        assert!(heads > 0, "only a living member can make a kill");
        // Each level over the mob takes a tenth off, and each mate adds a fifth to what is shared.
        let xp = XP_PER_KILL * 10u32.saturating_sub(level.saturating_sub(mob.level)) / 10
            * (4 + heads)
            / 5
            / heads;
        for member in &mut living {
            let before = member.level;
            member.gain_xp(xp);
            if member.level > before {
                member.announce_level(scene.link);
            }
        }
        self.recent_xp = self.recent_xp.saturating_add(xp);
        self.claim_pay(fell_at, scene);
    }

    /// A kill is paid once. The living members take turns, and after them a leader who shares.
    fn claim_pay(&mut self, fell_at: Point, scene: &mut Scene) {
        let is_tough = scene.terrain.grounds[self.home.ground].is_dungeon();
        let Some(action) = scene.link.book().draw_kill(is_tough, scene.rng) else {
            return;
        };
        let region = Some(scene.terrain.region.clone());
        let mut kill = Action {
            map: region.clone(),
            region,
            ..action_at(action.clone(), fell_at.x, fell_at.z)
        };
        let living = || self.members.iter().filter(|member| member.is_alive());
        let sharer = self.leader.as_ref().filter(|_| self.leader_shares);
        let turn = self.kills % (living().count() + usize::from(sharer.is_some())) as u64;
        if let Some(looter) = living().nth(turn as usize) {
            kill.health = Some(Measure::from_millionths(i64::from(looter.hp) * 1000));
            scene.link.keep_employed(&looter.id);
            scene.link.act(&looter.id, kill);
        } else if let Some(leader) = sharer {
            kill.party = Some(true);
            scene.link.act(&leader.player, kill);
        }
        self.kills += 1;
    }
}

/// The damage that `level` deals to `other`, in percent of what it deals to its equal.
fn level_advantage(level: u32, other: u32) -> u32 {
    (100 + 5 * level).saturating_sub(5 * other).clamp(40, 180)
}

fn damage(sim: &Hunter, mob: &Mob, now: Seconds) -> u32 {
    let percents = [
        if sim.role() == SimRole::Dps { 100 } else { 70 },
        90 + 10 * sim.wealth as u32,
        level_advantage(sim.level, mob.level),
        if sim.shots > 0 { 150 } else { 100 },
        if sim.buffed_until > now { 115 } else { 100 },
        if sim.debuffed_until > now { 70 } else { 100 },
        100 - 2 * (sim.level - sim.trained).min(10),
    ];
    percents
        .into_iter()
        .fold(115, |damage, percent| damage * percent / 100)
}
