//! Real players entering and leaving regions.

use std::collections::VecDeque;

use tollgate_events::{
    Id,
    input::{PartyCommand, RegionEntry, RegionMap},
};

use super::{
    Visitor, World,
    context::{Refusal, VisitorContext, locate},
    region::Region,
};
use crate::{
    Seconds,
    field::{Point, Terrain},
};

const MAX_REGIONS: usize = 1024;

impl World {
    /// Gives a region a new map. Its visitors are put out of it, since their places may no longer
    /// exist.
    pub(super) fn remap(&mut self, map: &RegionMap) {
        let inside = self
            .visitors
            .iter()
            .filter(|(_, visitor)| visitor.region == map.region);
        let inside: Vec<_> = inside.map(|(player, _)| player.clone()).collect();
        for player in &inside {
            self.leave(player);
        }
        let terrain = Terrain::mapped(map);
        if let Some(region) = self.regions.get_mut(&map.region) {
            region.sleep(&mut self.resources);
            region.terrain = terrain;
        } else if self.regions.len() < MAX_REGIONS {
            self.regions
                .insert(map.region.clone(), Region::new(terrain, &self.seed));
        }
    }

    pub(super) fn enter(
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
                is_in_bed: false,
                buffed_until: Seconds::MIN,
                claim: None,
                search: None,
                offers: Vec::new(),
                roster,
                answers: VecDeque::new(),
            });
        visitor.place = place;
        visitor.level = level;
        visitor.is_in_bed = false;
        visitor.server = server;
        if let Some(mut context) = self.context_of(player) {
            for sim in party.into_iter().flatten() {
                context.add_to_party(sim, Point::TOWN);
            }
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

    /// Takes a player out of their region. The sims on their roster wait for them, and the rest of
    /// their party hunts on alone.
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
}
