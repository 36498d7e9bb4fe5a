//! Keeps a region's grounds and its town filled around the players in it.

use tollgate_events::input::TOP_SIM_LEVEL;

use super::{
    Visitor,
    region::{Region, SIGHT_DISTANCE},
    resources::Resources,
};
use crate::{
    field::{Activity, Group, Point, Spot},
    hunters::{Hunter, Lineup},
};

const MIN_ON_A_GROUND: usize = 2;
/// A ground within this many blocks of a player fills.
const FILL_DISTANCE: i64 = 300;

impl Region {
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

    /// Adds a group, which walks in from where no player can see or else comes by gatekeeper.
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

    /// Another sim takes the lost one's place, and the lost one gets up in town and returns to its
    /// ground.
    pub(super) fn replace(&mut self, place: usize, mut lost: Hunter, resources: &mut Resources) {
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
}
