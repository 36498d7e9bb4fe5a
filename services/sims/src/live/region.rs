//! Where sims are: a region's grounds, its town and its shops, kept filled around the players in it.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id,
    input::{Action, SimRole, TOP_SIM_LEVEL},
};

use super::{Resources, Visitor};
use crate::{
    MINUTE_S, Seconds,
    field::{Activity, Group, Point, Scene, Spot, Terrain},
    hunters::{Hunter, Lineup, Style},
    link::action_at,
    numbered,
    rng::Rng,
};

const HUNTERS_STAY_S: Seconds = 20 * MINUTE_S;
const CROWD_STAYS_S: Seconds = 2 * MINUTE_S;
const MIN_ON_A_GROUND: usize = 2;
/// A ground within this many blocks of a player fills.
const FILL_DISTANCE: i64 = 300;
pub(super) const SIGHT_DISTANCE: i64 = 100;
const CROWD_SIZE: usize = 20;
const TOWN_BUFFERS: usize = 2;
const SHOPS: i64 = 120;
const FILL_EVERY_S: Seconds = 10;
const WARES: [&str; 8] = [
    "shots",
    "potions",
    "scrolls",
    "arrows",
    "recipes",
    "gemstones",
    "hides",
    "dyes",
];

#[derive(Serialize, Deserialize)]
pub(super) struct Region {
    pub terrain: Terrain,
    /// Whether it has hunters.
    pub is_awake: bool,
    pub groups: Vec<Group>,
    pub crowd: Vec<Hunter>,
    pub buffers: Vec<Hunter>,
    pub shops: Vec<Shop>,
    shops_have_joined: bool,
    visited_at: Seconds,
    town_visited_at: Seconds,
    filled_at: Seconds,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Shop {
    pub id: Id,
    pub name: String,
    pub wares: String,
    pub at: Point,
    next_sale_at: Seconds,
}

impl Region {
    /// The shops follow from the seed alone, so they are the same before anyone has come.
    pub(super) fn new(terrain: Terrain, seed: &Id) -> Self {
        let mut rng = Rng::new(seed, &terrain.region);
        let street = format!("shop-{:06x}{:06x}", rng.below(1 << 24), rng.below(1 << 24));
        let shop = |stall| Shop {
            id: numbered(&street, stall + 1),
            name: rng.name(),
            wares: (*rng.pick(&WARES)).into(),
            at: Point {
                x: 4 * (stall % 12) - 24,
                z: 4 * (stall / 12) + 8,
            },
            next_sale_at: 0,
        };
        Self {
            shops: (0..SHOPS).map(shop).collect(),
            terrain,
            is_awake: false,
            groups: Vec::new(),
            crowd: Vec::new(),
            buffers: Vec::new(),
            shops_have_joined: false,
            visited_at: 0,
            town_visited_at: 0,
            filled_at: 0,
        }
    }

    pub(super) fn wake(&mut self, Resources { link, rng, .. }: &mut Resources) {
        if !std::mem::replace(&mut self.is_awake, true) {
            self.terrain.spawn_mobs(rng);
            self.shops
                .iter_mut()
                .for_each(|shop| shop.next_sale_at = link.now() + rng.between(0, 8 * MINUTE_S));
        }
        if !std::mem::replace(&mut self.shops_have_joined, true) {
            self.shops
                .iter()
                .for_each(|shop| link.register(&shop.id, &shop.name, Some(&Id::literal("trader"))));
        }
    }

    pub(super) fn sleep(&mut self, resources: &mut Resources) {
        self.is_awake = false;
        self.empty_the_town(resources);
        resources.pool.retire(
            self.groups.drain(..).flat_map(|group| group.members),
            &mut resources.link,
        );
        self.terrain
            .grounds
            .iter_mut()
            .for_each(|ground| ground.mobs = Vec::new());
    }

    /// Gives what players' parties did in town.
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
        self.trade(resources);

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
        lost.into_iter()
            .for_each(|(place, sim)| self.replace(place, sim, resources));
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

    pub(super) fn fill(&mut self, visitors: &[&Visitor], resources: &mut Resources) {
        self.filled_at = resources.link.now();
        if let Some(visitor) = visitors.iter().find(|visitor| visitor.place.is_none()) {
            self.fill_the_town(visitor.level, resources);
        }
        let held = self.held(visitors);
        let watchers: Vec<_> = visitors
            .iter()
            .map(|visitor| self.terrain.point(visitor.place))
            .collect();
        for ground in 0..self.terrain.grounds.len() {
            let plan = &self.terrain.grounds[ground];
            let rooms = plan.rooms;
            let is_near = watchers
                .iter()
                .any(|at| at.distance(plan.at) <= FILL_DISTANCE);
            for spot in (0..rooms)
                .map(|room| Spot { ground, room })
                .filter(|spot| !held.contains(spot))
            {
                let heads: usize = self
                    .wild_on(ground)
                    .map(|(_, group)| group.members.len())
                    .sum();
                let is_empty = self.wild_on(ground).all(|(_, group)| group.home != spot);
                if heads < MIN_ON_A_GROUND || (is_near && is_empty) {
                    self.spawn_group(spot, &watchers, resources);
                }
            }
            self.retire_surplus(ground, resources);
        }
    }

    fn wild_on(&self, ground: usize) -> impl Iterator<Item = (usize, &Group)> {
        self.groups
            .iter()
            .enumerate()
            .filter(move |(_, group)| group.leader.is_none() && group.home.ground == ground)
    }

    /// Sims who move on, or come back from death, would otherwise crowd a ground without end.
    fn retire_surplus(&mut self, ground: usize, resources: &mut Resources) {
        let most = 2 * self.terrain.grounds[ground].rooms;
        let newest: Vec<_> = self
            .wild_on(ground)
            .skip(most)
            .map(|(place, _)| place)
            .collect();
        for place in newest.into_iter().rev() {
            resources
                .pool
                .retire(self.groups.remove(place).members, &mut resources.link);
        }
    }

    /// They walk in from where no player can see, or else come by gatekeeper.
    fn spawn_group(&mut self, spot: Spot, watchers: &[Point], resources: &mut Resources) {
        let level = (self.terrain.grounds[spot.ground].level + resources.rng.below(4))
            .clamp(2, TOP_SIM_LEVEL)
            - 1;
        let lineup = Lineup::draw(level, &mut resources.rng);
        let members = resources.recruit(&lineup, level);
        let mut group = resources.group(members, lineup.style, spot);
        let to = self.terrain.point(Some(spot));
        let (x, z) = *resources.rng.pick(&[(1, 0), (0, 1), (-1, 0), (0, -1)]);
        let from = Point {
            x: to.x + x * (SIGHT_DISTANCE + 1),
            z: to.z + z * (SIGHT_DISTANCE + 1),
        };
        if resources.rng.percent(60)
            && watchers
                .iter()
                .all(|watcher| watcher.distance(from) > SIGHT_DISTANCE)
        {
            group.at = from;
        }
        group.go_to(Some(spot), &resources.scene(&mut self.terrain, &[]));
        self.groups.push(group);
    }

    /// Another sim takes the lost one's place, and the lost one gets up in town and returns to its ground.
    fn replace(&mut self, place: usize, mut lost: Hunter, resources: &mut Resources) {
        let group = &mut self.groups[place];
        let style = group.style;
        let home = group.home;
        if group.members.is_empty() {
            group.activity = Activity::InTown;
            group.at = Point::TOWN;
        }
        group.members.extend(resources.recruit(
            &Lineup {
                style,
                roles: vec![lost.role()],
            },
            lost.level,
        ));
        lost.refresh();
        self.groups.push(resources.group(vec![lost], style, home));
    }

    /// The crowd is of about the level of the player who finds it, so that there is someone to group with.
    fn fill_the_town(&mut self, level: u32, resources: &mut Resources) {
        while self.crowd.len() < CROWD_SIZE {
            let level = (level + resources.rng.below(13))
                .saturating_sub(6)
                .clamp(1, TOP_SIM_LEVEL);
            let lineup = Lineup::solo(&mut resources.rng);
            self.crowd.extend(resources.recruit(&lineup, level));
        }
        let roles = vec![SimRole::Buffer; TOWN_BUFFERS - self.buffers.len()];
        self.buffers.extend(resources.recruit(
            &Lineup {
                style: Style::Mage,
                roles,
            },
            70,
        ));
    }

    fn empty_the_town(&mut self, resources: &mut Resources) {
        resources.pool.retire(
            self.crowd.drain(..).chain(self.buffers.drain(..)),
            &mut resources.link,
        );
    }

    fn trade(&mut self, Resources { link, rng, .. }: &mut Resources) {
        let now = link.now();
        let region = &self.terrain.region;
        for shop in self
            .shops
            .iter_mut()
            .filter(|shop| shop.next_sale_at <= now)
        {
            shop.next_sale_at = now + rng.between(2 * MINUTE_S, 8 * MINUTE_S);
            let sale = action_at(Id::literal("trade.villager"), shop.at.x, shop.at.z);
            // A shop never moves, and the gate would take that for idling.
            let idle_s = Some(Default::default());
            link.act(
                &shop.id,
                Action {
                    map: Some(region.clone()),
                    region: Some(region.clone()),
                    idle_s,
                    ..sale
                },
            );
        }
    }

    /// A hunter's group, and its place in that.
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

    /// Those who are in no party, and alive.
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

impl Resources {
    pub(super) fn scene<'a>(&'a mut self, terrain: &'a mut Terrain, held: &'a [Spot]) -> Scene<'a> {
        Scene {
            terrain,
            link: &mut self.link,
            rng: &mut self.rng,
            held,
            has_recruits: true,
        }
    }

    pub(super) fn group(&mut self, members: Vec<Hunter>, style: Style, home: Spot) -> Group {
        self.groups_made += 1;
        Group::new(self.groups_made, members, style, home, self.link.now())
    }

    fn recruit(&mut self, lineup: &Lineup, level: u32) -> Vec<Hunter> {
        self.pool.fill(lineup, level, &mut self.rng, &mut self.link)
    }
}
