//! What a real player's events do: coming and going here, and their party in [`super::party`].

use std::collections::VecDeque;

use tollgate_events::{
    Count, Id,
    diagnose::{quote, suggest},
    input::{AnswerKind, Event, Input, PartyCommand, RegionEntry, RegionMap, SimAnswer, TOWN},
};

use super::{Resources, Search, Visitor, World, answer, region::Region};
use crate::{
    MINUTE_S, Seconds,
    field::{Point, Spot, Terrain},
};

const MAX_REGIONS: usize = 1024;
const SEARCH_S: Seconds = MINUTE_S;
/// How long a mob stays a player's after `mob.engaged`.
const ENGAGED_S: Seconds = MINUTE_S;

/// A stable reason, and a line for the chat.
pub(super) struct Refusal(pub &'static str, pub String);

/// `None` where nothing is said.
pub(super) type RequestResult = Result<Option<SimAnswer>, Refusal>;

/// A player who is in a region, with all that their request can touch.
pub(super) struct VisitorContext<'a> {
    pub player: &'a Id,
    pub visitor: &'a mut Visitor,
    pub region: &'a mut Region,
    pub resources: &'a mut Resources,
}

impl World {
    pub(super) fn handle_event(&mut self, event: &Event) {
        if let Input::RegionMapped(map) = &event.body {
            return self.remap(map);
        }
        let (Some(player), now) = (&event.player, self.now()) else {
            return;
        };
        let mut server = None;
        if let Some(visitor) = self
            .visitors
            .get_mut(player)
            .filter(|_| !event.body.is_done_to_player())
        {
            visitor.heard_at = now;
            server = visitor.server.clone();
        }
        let reply = match &event.body {
            Input::RegionEntered(entry) => self
                .enter(player, entry, event.server.as_ref())
                .map(|()| None),
            Input::RegionLeft(_) | Input::PlayerLeft(_) => {
                if !event.is_from_another_server_than(server.as_ref()) {
                    self.leave(player);
                }
                Ok(None)
            }
            Input::ActionPerformed(_) => Ok(None),
            body if Input::concerns_sims(body.type_name()) => self.handle_request(player, event),
            _ => Ok(None),
        };
        let said = reply.unwrap_or_else(|Refusal(reason, text)| {
            Some(SimAnswer {
                reason: Some(Id::literal(reason)),
                ..answer(AnswerKind::Refused, None, text)
            })
        });
        if let Some(said) = said {
            self.say(
                player,
                SimAnswer {
                    to: Some(event.id.clone()),
                    ..said
                },
            );
        }
    }

    pub(super) fn context_of<'a>(&'a mut self, player: &'a Id) -> Option<VisitorContext<'a>> {
        let visitor = self.visitors.get_mut(player)?;
        Some(VisitorContext {
            player,
            region: self.regions.get_mut(&visitor.region)?,
            visitor,
            resources: &mut self.resources,
        })
    }

    fn handle_request(&mut self, player: &Id, event: &Event) -> RequestResult {
        let others = self.visitors.iter().filter(|(id, _)| *id != player);
        let here = self.visitors.get(player).map(|visitor| &visitor.region);
        let claims: Vec<_> = others
            .filter(|(_, other)| Some(&other.region) == here)
            .filter_map(|(_, other)| other.claim)
            .collect();
        let nowhere = || Refusal("not_in_a_region", "You are in no region.".into());
        let mut context = self.context_of(player).ok_or_else(nowhere)?;
        match &event.body {
            Input::MobEngaged(choice) => context.engage(choice.mob),
            Input::RoleSought(sought) => {
                let until = context.resources.link.now() + SEARCH_S;
                context.visitor.search = Some(Search {
                    role: sought.role,
                    until,
                    cause: event.id.clone(),
                });
                Ok(None)
            }
            Input::OfferAnswered(reply) => context.answer_offer(&reply.sim, reply.accept),
            Input::SimInvited(choice) => context.invite(&choice.sim),
            Input::SimDismissed(choice) => context.dismiss(&choice.sim),
            Input::PartyJoined(choice) => context.join(&choice.sim),
            Input::PartyOrdered(order) => context.order(order),
            Input::RoomClaimed(claim) => context.claim(&claim.place, claim.room, &claims),
            Input::RosterAdded(choice) => context.put_on_roster(&choice.sim, true),
            Input::RosterRemoved(choice) => context.put_on_roster(&choice.sim, false),
            Input::SimWhispered(whisper) => context.whisper(&whisper.sim),
            _ => Ok(None),
        }
    }

    /// Whoever is in the region is put out of it, since their places may be no more.
    fn remap(&mut self, map: &RegionMap) {
        let inside = self
            .visitors
            .iter()
            .filter(|(_, visitor)| visitor.region == map.region);
        inside
            .map(|(player, _)| player.clone())
            .collect::<Vec<_>>()
            .iter()
            .for_each(|player| self.leave(player));
        let terrain = Terrain::mapped(map);
        if let Some(region) = self.regions.get_mut(&map.region) {
            region.sleep(&mut self.resources);
            region.terrain = terrain;
        } else if self.regions.len() < MAX_REGIONS {
            self.regions
                .insert(map.region.clone(), Region::new(terrain, &self.seed));
        }
    }

    fn enter(
        &mut self,
        player: &Id,
        entry: &RegionEntry,
        server: Option<&Id>,
    ) -> Result<(), Refusal> {
        let id = &entry.region;
        if !self.regions.contains_key(id) && self.regions.len() >= MAX_REGIONS {
            return Err(Refusal(
                "too_many_regions",
                format!("A world has {MAX_REGIONS} regions at most."),
            ));
        }
        let new = || Region::new(Terrain::standard(id.clone()), &self.seed);
        let region = self.regions.entry(id.clone()).or_insert_with(new);
        let place = entry
            .place
            .as_ref()
            .map_or(Ok(None), |place| locate(&region.terrain, place, entry.room))?;
        let known_level = entry
            .level
            .map(|level| level.0)
            .or(self.visitors.get(player).map(|visitor| visitor.level));
        let level = known_level
            .or(place.map(|spot| region.terrain.grounds[spot.ground].level))
            .unwrap_or(1);
        region.wake(&mut self.resources);
        self.was_entered = true;

        let crosses = self
            .visitors
            .get(player)
            .is_some_and(|visitor| visitor.region != *id);
        let mut party = if crosses {
            self.context_of(player)
                .and_then(|mut context| context.take_followers())
        } else {
            None
        };
        let mut roster = Vec::new();
        if crosses {
            roster = self
                .visitors
                .get(player)
                .map(|visitor| visitor.roster.clone())
                .unwrap_or_default();
            self.leave(player);
        }
        if let Some(returned) = self.take_waiting(player) {
            roster = returned.iter().map(|sim| sim.id.clone()).collect();
            party = Some(returned);
        }
        let heard_at = self.now();
        let server = server.cloned();
        let visitor = self
            .visitors
            .entry(player.clone())
            .or_insert_with(|| Visitor {
                region: id.clone(),
                place,
                level,
                server: None,
                heard_at,
                claim: None,
                search: None,
                offers: Vec::new(),
                roster,
                answers: VecDeque::new(),
            });
        visitor.place = place;
        visitor.level = level;
        visitor.server = server;
        if let Some(mut context) = self.context_of(player) {
            party
                .into_iter()
                .flatten()
                .for_each(|sim| context.add_to_party(sim, Point::TOWN));
            context.bring_party_along();
        }
        let present: Vec<_> = self
            .visitors
            .values()
            .filter(|visitor| visitor.region == *id)
            .collect();
        if let Some(region) = self.regions.get_mut(id) {
            region.note_presence(&present, heard_at);
            region.fill(&present, &mut self.resources);
        }
        Ok(())
    }

    /// The player's roster waits for them, and the rest of their party goes wild.
    pub(super) fn leave(&mut self, player: &Id) {
        let roster = self
            .context_of(player)
            .map(|mut context| context.leave_party())
            .unwrap_or_default();
        if !roster.is_empty() {
            self.waiting.insert(player.clone(), (self.now(), roster));
        }
        let now = self.now();
        if let Some(visitor) = self.visitors.remove(player)
            && let Some(region) = self.regions.get_mut(&visitor.region)
        {
            region.note_presence(&[&visitor], now);
        }
    }
}

impl VisitorContext<'_> {
    fn bring_party_along(&mut self) {
        let Some(party) = self
            .region
            .party_of(self.player)
            .map(|place| &mut self.region.groups[place])
        else {
            return;
        };
        let follows = party
            .leader
            .as_ref()
            .is_some_and(|leader| leader.order == PartyCommand::Follow);
        if follows && party.place() != self.visitor.place {
            party.go_to(
                self.visitor.place,
                &self.resources.scene(&mut self.region.terrain, &[]),
            );
        }
    }

    fn engage(&mut self, Count(number): Count) -> RequestResult {
        let ground = self
            .visitor
            .place
            .map(|spot| &mut self.region.terrain.grounds[spot.ground]);
        let mob = ground.and_then(|ground| ground.mobs.get_mut((number as usize).checked_sub(1)?));
        let unknown = || {
            Refusal(
                "unknown_mob",
                format!("There is no mob {number} where you are."),
            )
        };
        mob.ok_or_else(unknown)?.players_until = self.resources.link.now() + ENGAGED_S;
        Ok(None)
    }

    fn claim(&mut self, place: &Id, room: Count, others_claims: &[Spot]) -> RequestResult {
        let in_town = || Refusal("unknown_room", "The town has no rooms to claim.".into());
        let spot = locate(&self.region.terrain, place, Some(room))?.ok_or_else(in_town)?;
        if others_claims.contains(&spot) {
            return Err(Refusal(
                "room_claimed",
                "Another player has claimed that room.".into(),
            ));
        }
        self.visitor.claim = Some(spot);
        Ok(Some(answer(
            AnswerKind::Done,
            None,
            format!("Room {room} of {place} is yours."),
        )))
    }

    fn whisper(&mut self, sim: &Id) -> RequestResult {
        if let Some(shop) = self.region.shops.iter().find(|shop| shop.id == *sim) {
            return Ok(Some(answer(
                AnswerKind::Wares,
                Some(sim),
                format!("I sell {}. Come and look.", shop.wares),
            )));
        }
        self.require_known(sim).map(|()| None)
    }

    pub(super) fn require_known(&self, sim: &Id) -> Result<(), Refusal> {
        let Region {
            crowd,
            buffers,
            shops,
            ..
        } = &*self.region;
        let mut townsfolk = crowd
            .iter()
            .chain(buffers)
            .map(|sim| &sim.id)
            .chain(shops.iter().map(|shop| &shop.id));
        if self.region.find(sim).is_some() || townsfolk.any(|id| id == sim) {
            return Ok(());
        }
        Err(Refusal(
            "unknown_sim",
            format!("There is no sim {} in this region.", quote(sim)),
        ))
    }
}

/// `None` is the town.
pub(super) fn locate(
    terrain: &Terrain,
    place: &Id,
    room: Option<Count>,
) -> Result<Option<Spot>, Refusal> {
    if place.as_str() == TOWN {
        return Ok(None);
    }
    let places = terrain.grounds.iter().map(|ground| ground.place.as_str());
    let Some(ground) = places.clone().position(|known| known == place.as_str()) else {
        let hint = suggest(place, places.chain([TOWN]));
        return Err(Refusal(
            "unknown_place",
            format!("This region has no place {}{hint}", quote(place)),
        ));
    };
    let rooms = terrain.grounds[ground].rooms;
    let room = room.map_or(1, |room| room.0 as usize);
    if !(1..=rooms).contains(&room) {
        return Err(Refusal(
            "unknown_room",
            format!("The rooms of {place} are 1 to {rooms}."),
        ));
    }
    Ok(Some(Spot {
        ground,
        room: room - 1,
    }))
}
