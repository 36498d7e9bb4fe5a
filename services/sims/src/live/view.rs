//! What a game reads of a region.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_events::{Id, input::TOWN};

use super::{
    World,
    party::after_waiting,
    region::{Region, Shop},
};
use crate::{
    field::{Doing, Group, Journey, Point, Spot, Terrain, Way},
    hunters::{Billing, Hunter, Stance},
    timestamp,
};

/// Sims in one answer, which must fit one message.
const MAX_LISTED: usize = 1000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Topic {
    pub region: Id,
    /// The reader, whose party is flagged.
    pub player: Option<Id>,
    /// From 1.
    pub page: Option<u32>,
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
                .map(move |member| member_view(terrain, group, member, is_readers(group)))
        });
        let sims = hunters
            .chain(
                region
                    .crowd
                    .iter()
                    .map(|sim| hunter_view(sim, "townsfolk", Billing::Solo)),
            )
            .chain(
                region
                    .buffers
                    .iter()
                    .map(|sim| hunter_view(sim, "buffer", Billing::TownBuffer)),
            )
            .chain(region.shops.iter().map(shop_view));
        let hunting: usize = region.groups.iter().map(|group| group.members.len()).sum();
        let count = hunting + region.crowd.len() + region.buffers.len() + region.shops.len();
        let first = (page.unwrap_or(1).saturating_sub(1) as usize).saturating_mul(MAX_LISTED);

        let places = terrain.grounds.iter().map(|ground| {
            json!({ "place": ground.place, "level": ground.level, "kind": ground.kind, "pos": ground.at, "rooms": ground.rooms })
        });
        let ground = visitor
            .and_then(|visitor| visitor.place)
            .map(|spot| &terrain.grounds[spot.ground]);
        let mobs = (1..).zip(ground.iter().flat_map(|ground| &ground.mobs)).map(|(number, mob)| {
            json!({
                "mob": number, "level": mob.level, "job": mob.job, "rank": mob.rank, "pos": mob.at,
                "alive": mob.is_alive(now), "engaged": mob.players_until > now,
            })
        });
        let answers = visitor
            .iter()
            .flat_map(|visitor| &visitor.answers)
            .filter_map(|said| serde_json::from_str::<Value>(said).ok());
        json!({
            "world": self.id,
            "region": id,
            "at": timestamp(now),
            "hunters": hunting,
            "shops": region.shops.len(),
            "pages": count.div_ceil(MAX_LISTED),
            "places": places.collect::<Value>(),
            "sims": sims.skip(first).take(MAX_LISTED).collect::<Value>(),
            "parties": region.groups.iter().filter(|group| !group.is_solo()).map(|group| party_view(terrain, group)).collect::<Value>(),
            "mobs": mobs.collect::<Value>(),
            "roster": player.as_ref().map(|player| self.roster_view(player)),
            "answers": answers.collect::<Value>(),
        })
    }

    fn roster_view(&self, player: &Id) -> Value {
        let entry = |sim: &Hunter| json!({ "sim": sim.id, "name": sim.name, "title": sim.title(Billing::Member) });
        if let Some((since, sims)) = self.waiting.get(player) {
            return sims
                .iter()
                .map(|sim| entry(&after_waiting(sim.clone(), self.now() - since)))
                .collect();
        }
        let Some(visitor) = self.visitors.get(player) else {
            return json!([]);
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

fn hunter_view(sim: &Hunter, kind: &str, billing: Billing) -> Value {
    json!({
        "sim": sim.id, "name": sim.name, "kind": kind, "title": sim.title(billing),
        "level": sim.level, "race": sim.class.race(), "class": sim.class_name(), "role": sim.role(),
        "wealth": sim.wealth, "gear": sim.gear(), "potion": sim.wealth.potion().map(|(name, ..)| name),
        "hp": sim.hp.div_ceil(10), "mp": sim.mp / 10, "doing": "in_town",
        "place": TOWN, "room": null, "pos": Point::TOWN, "party": null, "in_your_party": false,
    })
}

fn member_view(terrain: &Terrain, group: &Group, member: usize, is_readers: bool) -> Value {
    let sim = &group.members[member];
    let mut view = hunter_view(sim, "hunter", group.billing(member));
    view["doing"] = json!(match (sim.stance, group.doing) {
        (Stance::Dead { .. }, _) => "dead",
        (_, Doing::InTown) => "in_town",
        (
            _,
            Doing::Travelling(Journey {
                way: Way::OnFoot, ..
            }),
        ) => "walking",
        (_, Doing::Travelling(_)) => "teleporting",
        (Stance::Sitting, _) => "sitting",
        (Stance::BackingOff, _) => "backing_off",
        (Stance::Standing, _) if group.is_fighting() => "fighting",
        (Stance::Standing, _) => "waiting",
    });
    (view["place"], view["room"]) = whereabouts(terrain, group.place());
    view["pos"] = json!(group.at);
    view["party"] = json!((!group.is_solo()).then_some(group.number));
    view["in_your_party"] = json!(is_readers);
    view
}

fn shop_view(shop: &Shop) -> Value {
    json!({
        "sim": shop.id, "name": shop.name, "kind": "shop", "title": format!("Selling {}", shop.wares),
        "place": TOWN, "room": null, "pos": shop.at, "party": null, "in_your_party": false,
    })
}

fn party_view(terrain: &Terrain, group: &Group) -> Value {
    let (place, room) = whereabouts(terrain, group.place());
    json!({
        "party": group.number,
        "style": group.style,
        "leader": group.leader.as_ref().map(|leader| &leader.player),
        "order": group.leader.as_ref().map(|leader| leader.order),
        "place": place,
        "room": room,
        "main_assist": group.main_assist().map(|member| &group.members[member].id),
        "members": group.members.iter().map(|sim| sim.id.as_str()).collect::<Value>(),
    })
}

fn whereabouts(terrain: &Terrain, place: Option<Spot>) -> (Value, Value) {
    place.map_or((json!(TOWN), Value::Null), |spot| {
        (
            json!(terrain.grounds[spot.ground].place),
            json!(spot.room + 1),
        )
    })
}
