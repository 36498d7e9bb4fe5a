//! A region: its grounds, its town, and the sims who are in them.

use serde::{Deserialize, Serialize};
use tollgate_events::Id;

use super::{Visitor, resources::Resources, shop::Stall};
use crate::{
    MINUTE_S, Seconds,
    field::{Group, Spot, Terrain},
    hunters::Hunter,
};

const HUNTERS_STAY_S: Seconds = 20 * MINUTE_S;
const CROWD_STAYS_S: Seconds = 2 * MINUTE_S;
pub(super) const SIGHT_DISTANCE: i64 = 100;
const FILL_EVERY_S: Seconds = 10;

#[derive(Serialize, Deserialize)]
pub(super) struct Region {
    pub terrain: Terrain,
    /// Whether the region has hunters and mobs, which it does for a while after each visit.
    pub is_awake: bool,
    pub groups: Vec<Group>,
    pub crowd: Vec<Hunter>,
    pub buffers: Vec<Hunter>,
    pub shops: Vec<Stall>,
    visited_at: Seconds,
    town_visited_at: Seconds,
    pub filled_at: Seconds,
}

impl Region {
    pub(super) fn new(terrain: Terrain, seed: &Id) -> Self {
        Self {
            shops: Stall::all_in(&terrain.region, seed),
            terrain,
            is_awake: false,
            groups: Vec::new(),
            crowd: Vec::new(),
            buffers: Vec::new(),
            visited_at: 0,
            town_visited_at: 0,
            filled_at: 0,
        }
    }

    pub(super) fn wake(&mut self, resources: &mut Resources) {
        if std::mem::replace(&mut self.is_awake, true) {
            return;
        }
        self.terrain.spawn_mobs(&mut resources.rng);
        for stall in &self.shops {
            resources
                .shops
                .open(&stall.id, &stall.name, &mut resources.link);
        }
    }

    pub(super) fn sleep(&mut self, resources: &mut Resources) {
        self.is_awake = false;
        self.empty_the_town(resources);
        resources.pool.retire(
            self.groups.drain(..).flat_map(|group| group.members),
            &mut resources.link,
        );
        for ground in &mut self.terrain.grounds {
            ground.mobs = Vec::new();
        }
    }

    /// Plays one tick. Returns a line for each player whose party has restocked in town.
    pub(super) fn tick(
        &mut self,
        visitors: &[&Visitor],
        resources: &mut Resources,
    ) -> Vec<(Id, String)> {
        let now = resources.link.now();
        self.note_presence(visitors, now);
        if now >= self.visited_at + HUNTERS_STAY_S {
            self.sleep(resources);
            return Vec::new();
        }
        if now >= self.town_visited_at + CROWD_STAYS_S {
            self.empty_the_town(resources);
        }
        if now >= self.filled_at + FILL_EVERY_S {
            self.fill(visitors, resources);
        }

        let held = self.held(visitors);
        let mut errands = Vec::new();
        let mut lost = Vec::new();
        let mut scene = resources.scene(&mut self.terrain, &held);
        for (place, group) in self.groups.iter_mut().enumerate() {
            let outcome = group.tick(&mut scene);
            errands.extend(
                group
                    .leader
                    .as_ref()
                    .map(|leader| leader.player.clone())
                    .zip(outcome.restocked),
            );
            lost.extend(outcome.lost.into_iter().map(|sim| (place, sim)));
        }
        for (place, sim) in lost {
            self.replace(place, sim, resources);
        }
        self.tick_the_town(&resources.link);
        errands
    }

    pub(super) fn note_presence(&mut self, visitors: &[&Visitor], now: Seconds) {
        for visitor in visitors {
            self.visited_at = now;
            if visitor.place.is_none() {
                self.town_visited_at = now;
            }
        }
    }

    pub(super) fn held(&self, visitors: &[&Visitor]) -> Vec<Spot> {
        let parties = self
            .groups
            .iter()
            .filter(|group| group.leader.is_some())
            .filter_map(Group::place);
        parties
            .chain(visitors.iter().filter_map(|visitor| visitor.claim))
            .collect()
    }

    /// The index of a hunter's group, and the hunter's index in that group.
    pub(super) fn find(&self, sim: &Id) -> Option<(usize, usize)> {
        let within = |group: &Group| group.members.iter().position(|member| member.id == *sim);
        self.groups
            .iter()
            .enumerate()
            .find_map(|(place, group)| Some((place, within(group)?)))
    }

    pub(super) fn party_of(&self, player: &Id) -> Option<usize> {
        self.groups.iter().position(|group| group.is_led_by(player))
    }

    /// The sims who are alive and in no party.
    pub(super) fn free(&self) -> impl Iterator<Item = &Hunter> {
        let solos = self
            .groups
            .iter()
            .filter(|group| group.is_solo())
            .flat_map(|group| &group.members);
        solos.chain(&self.crowd).filter(|sim| sim.is_alive())
    }

    /// The ground for a sim of this level to go to when it is left to itself.
    pub(super) fn ground_for(&self, level: u32) -> Spot {
        let gap = |ground: &usize| self.terrain.grounds[*ground].level.abs_diff(level);
        Spot {
            ground: (0..self.terrain.grounds.len()).min_by_key(gap).unwrap_or(0),
            room: 0,
        }
    }
}
