//! What a player's request can touch, and how it is refused.

use tollgate_events::{
    Count, Id,
    diagnose::{quote, suggest},
    input::{SimAnswer, TOWN},
};

use super::{Visitor, World, region::Region, resources::Resources};
use crate::field::{Spot, Terrain};

/// A stable reason, and a line for the chat.
pub(super) struct Refusal(pub &'static str, pub String);

/// The sims' answer to a request, or `None` if they say nothing.
pub(super) type RequestResult = Result<Option<SimAnswer>, Refusal>;

/// A player who is in a region, with all that their request can touch.
pub(super) struct VisitorContext<'a> {
    pub player: &'a Id,
    pub visitor: &'a mut Visitor,
    pub region: &'a mut Region,
    pub resources: &'a mut Resources,
}

impl World {
    pub(super) fn context_of<'a>(&'a mut self, player: &'a Id) -> Option<VisitorContext<'a>> {
        let visitor = self.visitors.get_mut(player)?;
        Some(VisitorContext {
            player,
            region: self.regions.get_mut(&visitor.region)?,
            visitor,
            resources: &mut self.resources,
        })
    }
}

impl VisitorContext<'_> {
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
