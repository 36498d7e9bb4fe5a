//! Journeys, and when a wild group decides to make one.

use serde::{Deserialize, Serialize};

use super::{Activity, Group, Point, Scene, Spot, terrain::Ground};
use crate::{MINUTE_S, Seconds, hunters::XP_PER_KILL};

const BLOCKS_PER_SECOND: i64 = 6;
const GATEKEEPER_S: Seconds = 10;
/// A group this many levels over its mobs moves on.
const OUTGROWN_LEVELS: u32 = 6;
/// The most that a ground may be over a group's level, and still suit it.
const MAX_LEVEL_DEFICIT: u32 = 3;
const XP_WINDOW_S: Seconds = 10 * MINUTE_S;
const SLOW_XP: u32 = 4 * XP_PER_KILL;
/// A sim who cannot afford shots would otherwise never leave town.
const RESTOCK_EVERY_S: Seconds = 20 * MINUTE_S;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Journey {
    pub mode: TravelMode,
    /// If not, it is to the group's home.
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
    /// Sets out for a spot, or with `None` for the town. It is by gatekeeper to or from town, and else on foot.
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

    /// On reaching town, says what the group did there.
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

    /// Between fights. Says whether the group has set out.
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
        if next.is_none()
            && !is_in_the_way
            && !(lacks_shots && now >= self.restocked_at + RESTOCK_EVERY_S)
        {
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
        let is_cleared = here.is_dungeon() && !finder.has_targets_in(here, self.home.room);

        let outgrown = (finder.level >= here.level + OUTGROWN_LEVELS)
            .then(another_ground)
            .flatten();
        outgrown.or_else(|| match is_slow {
            true if !here.is_dungeon() => another_ground().or_else(another_room),
            _ if is_slow || is_in_the_way => another_room().or_else(another_ground),
            _ => is_cleared.then(another_room).flatten(),
        })
    }
}
