//! What a game reads of a region.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_events::{
    Id, Timestamp,
    input::{GroundKind, PartyCommand, SimAnswer, SimRole, TOWN},
};
use tollgate_links::sims::Supply;

use super::{
    World,
    party::after_waiting,
    region::Region,
    shop::{Stall, title},
};
use crate::{
    Seconds,
    field::{Activity, Group, Journey, MobJob, MobRank, Point, Spot, Terrain, TravelMode},
    hunters::{Buff, Gear, Hunter, Spell, Stance, Style, TitleKind, Wealth},
    shops::Listing,
    timestamp,
};

/// Sims in one answer, which must fit one message.
const MAX_LISTED: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Topic {
    pub region: Id,
    /// The reader, whose party is flagged.
    pub player: Option<Id>,
    /// From 1.
    pub page: Option<u32>,
}

/// A region's sims and parties, with one page of the sims.
#[derive(Serialize, JsonSchema)]
pub struct RegionView<'a> {
    world: &'a Id,
    region: &'a Id,
    /// The town's name.
    town: &'a str,
    at: Timestamp,
    hunters: usize,
    shops: usize,
    pages: usize,
    places: Vec<PlaceView<'a>>,
    sims: Vec<SimView<'a>>,
    parties: Vec<PartyView<'a>>,
    /// Those of the place where the reader is.
    mobs: Vec<MobView>,
    /// The sims in the reader's party. Null where the request names no player.
    roster: Option<Vec<RosterEntry>>,
    /// The sims' latest answers to the reader.
    #[schemars(with = "Vec<AnswerView<'_>>")]
    answers: Vec<Value>,
}

#[derive(Serialize, JsonSchema)]
struct PlaceView<'a> {
    place: &'a Id,
    level: u32,
    kind: GroundKind,
    pos: Point,
    rooms: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum SimView<'a> {
    Hunter(Box<HunterView<'a>>),
    Shop(ShopView<'a>),
}

#[derive(Serialize, JsonSchema)]
struct HunterView<'a> {
    sim: &'a Id,
    name: &'a str,
    kind: &'static str,
    title: String,
    level: u32,
    race: &'static str,
    class: &'static str,
    role: SimRole,
    wealth: Wealth,
    gear: Gear,
    shot: Supply,
    potion: Option<&'static str>,
    hp: u32,
    mp: u32,
    doing: &'static str,
    /// The mob that it is fighting.
    target: Option<TargetView>,
    /// What it cast in the latest tick.
    cast: Option<CastView<'a>>,
    buffs: Vec<BuffView>,
    #[serde(flatten)]
    presence: Presence<'a>,
}

#[derive(Serialize, JsonSchema)]
struct TargetView {
    /// Its number on the sim's ground.
    mob: usize,
    pos: Point,
}

#[derive(Serialize, JsonSchema)]
struct CastView<'a> {
    spell: Spell,
    /// The sim or the player that it is cast on. Null for an attack, and for a spell on the whole party.
    on: Option<&'a Id>,
}

#[derive(Serialize, JsonSchema)]
struct BuffView {
    /// `own`, `party`, `town` or `newbie`, by who cast it, or the debuff `weakened`.
    buff: &'static str,
    until: Timestamp,
}

#[derive(Serialize, JsonSchema)]
struct ShopView<'a> {
    sim: &'a Id,
    name: &'a str,
    kind: &'static str,
    title: String,
    wares: Vec<Listing<'a>>,
    #[serde(flatten)]
    presence: Presence<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Presence<'a> {
    place: &'a str,
    room: Option<usize>,
    pos: Point,
    party: Option<u64>,
    in_your_party: bool,
}

#[derive(Serialize, JsonSchema)]
struct PartyView<'a> {
    party: u64,
    style: Style,
    leader: Option<&'a Id>,
    order: Option<PartyCommand>,
    place: &'a str,
    room: Option<usize>,
    main_assist: Option<&'a Id>,
    members: Vec<&'a Id>,
}

#[derive(Serialize, JsonSchema)]
struct MobView {
    mob: u32,
    level: u32,
    job: MobJob,
    rank: MobRank,
    pos: Point,
    alive: bool,
    engaged: bool,
}

#[derive(Serialize, JsonSchema)]
struct RosterEntry {
    sim: Id,
    name: String,
    title: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AnswerView<'a> {
    #[serde(flatten)]
    pub answer: &'a SimAnswer,
    pub at: Timestamp,
}

impl World {
    pub(crate) fn view(
        &self,
        Topic {
            region: id,
            player,
            page,
        }: &Topic,
    ) -> Value {
        let unvisited;
        let region = match self.regions.get(id) {
            Some(region) => region,
            None => {
                unvisited = Region::new(Terrain::standard(id.clone()), &self.seed);
                &unvisited
            }
        };
        let terrain = &region.terrain;
        let now = self.now();
        let visitor = player
            .as_ref()
            .and_then(|player| self.visitors.get(player))
            .filter(|visitor| visitor.region == *id);
        let is_readers = |group: &Group| {
            player
                .as_ref()
                .is_some_and(|player| group.is_led_by(player))
        };

        let hunters = region.groups.iter().flat_map(|group| {
            (0..group.members.len())
                .map(move |member| member_view(terrain, group, member, is_readers(group), now))
        });
        let sims = hunters
            .chain(
                region
                    .crowd
                    .iter()
                    .map(|sim| hunter_view(sim, "townsfolk", TitleKind::Solo, now)),
            )
            .chain(
                region
                    .buffers
                    .iter()
                    .map(|sim| hunter_view(sim, "buffer", TitleKind::TownBuffer, now)),
            )
            .map(|hunter| SimView::Hunter(Box::new(hunter)))
            .chain(
                region
                    .shops
                    .iter()
                    .map(|stall| SimView::Shop(self.shop_view(stall))),
            );
        let hunting: usize = region.groups.iter().map(|group| group.members.len()).sum();
        let count = hunting + region.crowd.len() + region.buffers.len() + region.shops.len();
        let first = (page.unwrap_or(1).saturating_sub(1) as usize).saturating_mul(MAX_LISTED);

        let places = terrain.grounds.iter().map(|ground| PlaceView {
            place: &ground.place,
            level: ground.level,
            kind: ground.kind,
            pos: ground.at,
            rooms: ground.rooms,
        });
        let ground = visitor
            .and_then(|visitor| visitor.place)
            .map(|spot| &terrain.grounds[spot.ground]);
        let mobs = (1..)
            .zip(ground.iter().flat_map(|ground| &ground.mobs))
            .map(|(number, mob)| MobView {
                mob: number,
                level: mob.level,
                job: mob.job,
                rank: mob.rank,
                pos: mob.at,
                alive: mob.is_alive(now),
                engaged: mob.players_until > now,
            });
        let answers = visitor
            .iter()
            .flat_map(|visitor| &visitor.answers)
            .filter_map(|said| serde_json::from_str::<Value>(said).ok());
        let parties = region.groups.iter().filter(|group| !group.is_solo());
        let view = RegionView {
            world: &self.id,
            region: id,
            town: &terrain.town,
            at: timestamp(now),
            hunters: hunting,
            shops: region.shops.len(),
            pages: count.div_ceil(MAX_LISTED),
            places: places.collect(),
            sims: sims.skip(first).take(MAX_LISTED).collect(),
            parties: parties.map(|group| party_view(terrain, group)).collect(),
            mobs: mobs.collect(),
            roster: player.as_ref().map(|player| self.roster_view(player)),
            answers: answers.collect(),
        };
        json!(view)
    }

    fn shop_view<'a>(&'a self, stall: &'a Stall) -> ShopView<'a> {
        let wares = self
            .resources
            .shops
            .listings(&stall.id, &self.resources.link);
        ShopView {
            sim: &stall.id,
            name: &stall.name,
            kind: "shop",
            title: title(&wares),
            wares,
            presence: in_town(stall.at),
        }
    }

    fn roster_view(&self, player: &Id) -> Vec<RosterEntry> {
        let entry = |sim: &Hunter| RosterEntry {
            sim: sim.id.clone(),
            name: sim.name.clone(),
            title: sim.title(TitleKind::Member),
        };
        if let Some((since, sims)) = self.waiting.get(player) {
            return sims
                .iter()
                .map(|sim| entry(&after_waiting(sim.clone(), self.now() - since)))
                .collect();
        }
        let Some(visitor) = self.visitors.get(player) else {
            return Vec::new();
        };
        let groups = self
            .regions
            .get(&visitor.region)
            .into_iter()
            .flat_map(|region| &region.groups);
        groups
            .flat_map(|group| &group.members)
            .filter(|sim| visitor.roster.contains(&sim.id))
            .map(entry)
            .collect()
    }
}

fn hunter_view<'a>(
    sim: &'a Hunter,
    kind: &'static str,
    title_kind: TitleKind,
    now: Seconds,
) -> HunterView<'a> {
    HunterView {
        sim: &sim.id,
        name: &sim.name,
        kind,
        title: sim.title(title_kind),
        level: sim.level,
        race: sim.class.race(),
        class: sim.class_name(),
        role: sim.role(),
        wealth: sim.wealth,
        gear: sim.gear(),
        shot: sim.shot(),
        potion: sim.wealth.potion().map(|potion| potion.name),
        hp: sim.hp.div_ceil(10),
        mp: sim.mp / 10,
        doing: "in_town",
        target: None,
        cast: sim.cast.as_ref().map(|(spell, on)| CastView {
            spell: *spell,
            on: on.as_ref(),
        }),
        buffs: buffs_of(sim, now),
        presence: in_town(sim.stands_at),
    }
}

fn buffs_of(sim: &Hunter, now: Seconds) -> Vec<BuffView> {
    let buff = match sim.buff {
        Buff::Own => "own",
        Buff::Party => "party",
        Buff::Town => "town",
        Buff::Newbie => "newbie",
    };
    [(buff, sim.buffed_until), ("weakened", sim.debuffed_until)]
        .into_iter()
        .filter(|(_, until)| *until > now)
        .map(|(buff, until)| BuffView {
            buff,
            until: timestamp(until),
        })
        .collect()
}

fn member_view<'a>(
    terrain: &'a Terrain,
    group: &'a Group,
    member: usize,
    is_readers: bool,
    now: Seconds,
) -> HunterView<'a> {
    let sim = &group.members[member];
    let doing = match (sim.stance, group.activity) {
        (Stance::Dead { .. }, _) => "dead",
        (_, Activity::InTown) => "in_town",
        (
            _,
            Activity::Travelling(Journey {
                mode: TravelMode::OnFoot,
                ..
            }),
        ) => "walking",
        (_, Activity::Travelling(_)) => "teleporting",
        (Stance::Sitting, _) => "sitting",
        (Stance::BackingOff, _) => "backing_off",
        (Stance::Standing, _) if group.is_fighting() => "fighting",
        (Stance::Standing, _) => "waiting",
    };
    let (place, room) = whereabouts(terrain, group.place());
    let presence = Presence {
        place,
        room,
        pos: group.at,
        party: (!group.is_solo()).then_some(group.number),
        in_your_party: is_readers,
    };
    let mobs = &terrain.grounds[group.home.ground].mobs;
    let target = group
        .target()
        .filter(|mob| sim.is_standing() && mobs[*mob].is_alive(now));
    HunterView {
        doing,
        target: target.map(|mob| TargetView {
            mob: mob + 1,
            pos: mobs[mob].at,
        }),
        presence,
        ..hunter_view(sim, "hunter", group.title_kind(member), now)
    }
}

fn in_town(pos: Point) -> Presence<'static> {
    Presence {
        place: TOWN,
        room: None,
        pos,
        party: None,
        in_your_party: false,
    }
}

fn party_view<'a>(terrain: &'a Terrain, group: &'a Group) -> PartyView<'a> {
    let (place, room) = whereabouts(terrain, group.place());
    PartyView {
        party: group.number,
        style: group.style,
        leader: group.leader.as_ref().map(|leader| &leader.player),
        order: group.leader.as_ref().map(|leader| leader.order),
        place,
        room,
        main_assist: group.main_assist().map(|member| &group.members[member].id),
        members: group.members.iter().map(|sim| &sim.id).collect(),
    }
}

/// The place's name and the room's number, from 1.
fn whereabouts(terrain: &Terrain, place: Option<Spot>) -> (&str, Option<usize>) {
    match place {
        Some(spot) => (&terrain.grounds[spot.ground].place, Some(spot.room + 1)),
        None => (TOWN, None),
    }
}
