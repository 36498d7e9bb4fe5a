//! A region's town, its hunting grounds and their mobs.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id,
    input::{GroundKind, RegionMap},
};

use crate::{Seconds, rng::Rng};

pub(crate) const MOBS_PER_ROOM: usize = 8;
const ROOMS: u32 = 6;
const ROOM_SPACING: i64 = 48;
/// The grounds of a region that the game has not mapped, five levels apart.
const STANDARD_GROUNDS: [&str; 16] = [
    "meadow",
    "orchard",
    "brook",
    "thicket",
    "quarry",
    "marsh",
    "catacomb",
    "moor",
    "ruins",
    "canyon",
    "necropolis",
    "badlands",
    "glacier",
    "caldera",
    "citadel",
    "abyss",
];

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub(crate) struct Point {
    pub x: i64,
    pub z: i64,
}

/// A room of a dungeon, or a spot in a field. Both count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub ground: usize,
    pub room: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Terrain {
    pub region: Id,
    /// The town's name.
    pub town: String,
    pub has_trainer: bool,
    pub is_starting: bool,
    pub grounds: Vec<Ground>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ground {
    pub place: Id,
    pub level: u32,
    pub kind: GroundKind,
    pub at: Point,
    pub rooms: usize,
    /// The mobs of each room in turn. It is empty while nobody is in the region.
    pub mobs: Vec<Mob>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Mob {
    pub at: Point,
    pub level: u32,
    pub job: MobJob,
    pub rank: MobRank,
    /// The damage that it has taken.
    pub wounds: u32,
    pub alive_from: Seconds,
    /// Until when a real player counts as fighting it.
    pub players_until: Seconds,
    /// The group that is on it, and until when that counts.
    pub taken: Option<(u64, Seconds)>,
}

/// A party kills mobs in the order of these variants.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MobJob {
    Healer,
    Caster,
    Archer,
    Melee,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MobRank {
    Common,
    Quest,
    RaidBoss,
    Chest,
    Event,
}

impl Point {
    /// Where the gatekeeper stands.
    pub(crate) const TOWN: Self = Self { x: 0, z: 0 };

    /// A random point in the room that has this point as its centre.
    pub(super) fn scattered(self, rng: &mut Rng) -> Self {
        Self {
            x: self.x + rng.between(-20, 20),
            z: self.z + rng.between(-20, 20),
        }
    }

    pub(crate) fn distance(self, other: Self) -> i64 {
        ((self.x - other.x).pow(2) + (self.z - other.z).pow(2)).isqrt()
    }
}

impl Terrain {
    pub(crate) fn standard(region: Id) -> Self {
        let ground = |(step, place): (u32, &'static str)| {
            let kind = GroundKind::ALL
                .iter()
                .copied()
                .find(|kind| kind.as_str() == place)
                .unwrap_or_default();
            let at = Point {
                x: 200 * i64::from(step + 1),
                z: 100 * i64::from(step % 2),
            };
            Ground {
                place: Id::literal(place),
                level: 3 + 5 * step,
                kind,
                at,
                rooms: ROOMS as usize,
                mobs: Vec::new(),
            }
        };
        Self {
            town: named_after(&region),
            region,
            has_trainer: true,
            is_starting: true,
            grounds: (0..).zip(STANDARD_GROUNDS).map(ground).collect(),
        }
    }

    pub(crate) fn mapped(map: &RegionMap) -> Self {
        let grounds = map.grounds.iter().map(|plan| Ground {
            place: plan.place.clone(),
            level: plan.level.0,
            kind: plan.kind.unwrap_or_default(),
            at: Point {
                x: plan.x.floor(),
                z: plan.z.floor(),
            },
            rooms: plan.rooms.map_or(ROOMS, |rooms| rooms.0) as usize,
            mobs: Vec::new(),
        });
        Self {
            region: map.region.clone(),
            town: (map.town.as_ref())
                .map_or_else(|| named_after(&map.region), |town| town.as_str().into()),
            has_trainer: map.trainer.unwrap_or(false),
            is_starting: map.starting.unwrap_or(false),
            grounds: grounds.collect(),
        }
    }

    pub(crate) fn spawn_mobs(&mut self, rng: &mut Rng) {
        for ground in &mut self.grounds {
            let mob = |number| Mob::draw(ground.centre(number / MOBS_PER_ROOM), ground.level, rng);
            ground.mobs = (0..ground.rooms * MOBS_PER_ROOM).map(mob).collect();
        }
    }

    /// `None` is the town.
    pub(crate) fn point(&self, spot: Option<Spot>) -> Point {
        spot.map_or(Point::TOWN, |spot| {
            self.grounds[spot.ground].centre(spot.room)
        })
    }
}

/// The region `oak_vale` has the town Oak Vale.
fn named_after(region: &Id) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next()?;
        Some(first.to_uppercase().chain(letters).collect::<String>())
    };
    Vec::from_iter(region.split(['_', '-']).filter_map(capitalized)).join(" ")
}

impl Ground {
    pub(crate) fn is_dungeon(&self) -> bool {
        self.kind != GroundKind::Field
    }

    pub(crate) fn centre(&self, room: usize) -> Point {
        let column = room as i64 % 3;
        let row = room as i64 / 3;
        Point {
            x: self.at.x + ROOM_SPACING * column,
            z: self.at.z + ROOM_SPACING * row,
        }
    }

    /// Kills a mob, which comes back elsewhere in its room. Returns where it fell.
    pub(crate) fn slay(&mut self, number: usize, now: Seconds, rng: &mut Rng) -> Point {
        let respawn_s = if self.is_dungeon() { 60 } else { 16 };
        let respawn_at = self.centre(number / MOBS_PER_ROOM).scattered(rng);
        let mob = &mut self.mobs[number];
        mob.wounds = 0;
        mob.taken = None;
        mob.players_until = Seconds::MIN;
        mob.alive_from = now + respawn_s;
        std::mem::replace(&mut mob.at, respawn_at)
    }

    /// The mobs of a room, each with its index in `mobs`.
    pub(crate) fn mobs_in(&self, room: usize) -> impl Iterator<Item = (usize, &Mob)> + Clone {
        let first = room * MOBS_PER_ROOM;
        (first..).zip(&self.mobs[first..first + MOBS_PER_ROOM])
    }
}

impl Mob {
    pub(crate) fn new(at: Point, level: u32, job: MobJob, rank: MobRank) -> Self {
        Self {
            at,
            level,
            job,
            rank,
            wounds: 0,
            alive_from: Seconds::MIN,
            players_until: Seconds::MIN,
            taken: None,
        }
    }

    fn draw(centre: Point, level: u32, rng: &mut Rng) -> Self {
        use MobJob::{Archer, Caster, Healer, Melee};
        let at = centre.scattered(rng);
        let rank = match rng.percent(6) {
            true => *rng.pick(&[
                MobRank::Quest,
                MobRank::RaidBoss,
                MobRank::Chest,
                MobRank::Event,
            ]),
            false => MobRank::Common,
        };
        let level = (level + rng.below(3)).saturating_sub(1).max(1);
        Self::new(
            at,
            level,
            *rng.pick(&[Melee, Melee, Melee, Melee, Archer, Archer, Caster, Healer]),
            rank,
        )
    }

    pub(crate) fn is_alive(&self, now: Seconds) -> bool {
        self.alive_from <= now
    }
}
