//! Journeys, and when a group with no real player as its leader decides to make one.

use serde::{Deserialize, Serialize};

use super::{Activity, Group, Point, Scene, Spot, terrain::Ground};
use crate::{MINUTE_S, Seconds, hunters::XP_PER_KILL};

const BLOCKS_PER_SECOND: i64 = 6;
const GATEKEEPER_S: Seconds = 10;
/// A group this many levels over its mobs moves on.
const OUTGROWN_LEVELS: u32 = 6;
/// A ground suits a group if it is at most this many levels above the group's.
const MAX_LEVEL_DEFICIT: u32 = 3;
const XP_WINDOW_S: Seconds = 10 * MINUTE_S;
const SLOW_XP: u32 = 4 * XP_PER_KILL;
/// The least time between trips for shots. Without it, a sim who cannot afford them would never
/// leave town.
const RESTOCK_EVERY_S: Seconds = 20 * MINUTE_S;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Journey {
    pub mode: TravelMode,
    /// If this is false, the journey is to the group's home.
    pub to_town: bool,
    from: Point,
    since: Seconds,
    until: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TravelMode {
    OnFoot,
    ByGatekeeper,
}

impl Group {
    /// Sets out for a spot, or for the town if `place` is `None`. A journey to or from town is by
    /// gatekeeper, and any other is on foot.
    pub(crate) fn go_to(&mut self, place: Option<Spot>, scene: &Scene) {
        let since = scene.link.now();
        let (mode, takes_s) = match place {
            Some(_) if self.at != Point::TOWN => (
                TravelMode::OnFoot,
                self.at.distance(scene.terrain.point(place)) / BLOCKS_PER_SECOND,
            ),
            _ => (TravelMode::ByGatekeeper, GATEKEEPER_S),
        };
        self.end_fight();
        self.home = place.unwrap_or(self.home);
        let journey = Journey {
            mode,
            to_town: place.is_none(),
            from: self.at,
            since,
            until: since + takes_s,
        };
        self.activity = Activity::Travelling(journey);
    }

    /// Plays one tick of a journey. On reaching town, it returns what the group did there.
    pub(super) fn travel(&mut self, journey: Journey, scene: &mut Scene) -> Option<String> {
        let now = scene.link.now();
        let to = scene.terrain.point(self.place());
        let Journey {
            mode,
            to_town,
            from,
            since,
            until,
        } = journey;
        if now < until {
            if mode == TravelMode::OnFoot {
                let along = |from, to| from + (to - from) * (now - since) / (until - since);
                self.at = Point {
                    x: along(from.x, to.x),
                    z: along(from.z, to.z),
                };
            }
            return None;
        }
        self.at = to;
        self.counted_from = now;
        self.recent_xp = 0;
        self.activity = if to_town {
            Activity::InTown
        } else {
            Activity::Hunting
        };
        to_town.then(|| self.restock(scene))
    }

    /// Decides between fights whether to leave this spot, and returns whether the group has set
    /// out.
    pub(super) fn move_on(&mut self, scene: &Scene) -> bool {
        let now = scene.link.now();
        if self.leader.is_some() || self.members.iter().any(|member| !member.is_alive()) {
            return false;
        }
        let mut is_slow = false;
        if now >= self.counted_from + XP_WINDOW_S {
            is_slow = self.recent_xp < SLOW_XP;
            self.counted_from = now;
            self.recent_xp = 0;
        }
        let lacks_shots = self.members.iter().any(|member| member.shots == 0);
        let is_in_the_way = scene.held.contains(&self.home);
        let next = self.next_spot(scene, is_slow, is_in_the_way);
        let needs_restock = lacks_shots && now >= self.restocked_at + RESTOCK_EVERY_S;
        if next.is_none() && !is_in_the_way && !needs_restock {
            return false;
        }
        self.go_to(next, scene);
        true
    }

    fn next_spot(&self, scene: &Scene, is_slow: bool, is_in_the_way: bool) -> Option<Spot> {
        let grounds = &scene.terrain.grounds;
        let finder = self.finder(scene.link.now());
        let here = &grounds[self.home.ground];
        let nearest = |fits: &dyn Fn(usize, &Ground) -> bool| {
            let fitting = grounds
                .iter()
                .enumerate()
                .filter(|(number, ground)| fits(*number, ground));
            let spots = fitting
                .flat_map(|(ground, plan)| (0..plan.rooms).map(move |room| Spot { ground, room }));
            let open = spots.filter(|spot| {
                *spot != self.home
                    && !scene.held.contains(spot)
                    && finder.has_targets_in(&grounds[spot.ground], spot.room)
            });
            open.min_by_key(|spot| self.at.distance(scene.terrain.point(Some(*spot))))
        };
        let suits = |ground: &Ground| {
            finder.level < ground.level + OUTGROWN_LEVELS
                && ground.level <= finder.level + MAX_LEVEL_DEFICIT
        };
        let another_ground =
            || nearest(&|number, ground| number != self.home.ground && suits(ground));
        let another_room = || nearest(&|number, _| number == self.home.ground);
        let is_outgrown = finder.level >= here.level + OUTGROWN_LEVELS;
        if is_outgrown && let Some(spot) = another_ground() {
            return Some(spot);
        }
        if is_slow && !here.is_dungeon() {
            return another_ground().or_else(another_room);
        }
        if is_slow || is_in_the_way {
            return another_room().or_else(another_ground);
        }
        let is_cleared = here.is_dungeon() && !finder.has_targets_in(here, self.home.room);
        if is_cleared { another_room() } else { None }
    }
}
