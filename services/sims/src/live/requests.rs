//! Hands each of a real player's events to the code that answers it.

use tollgate_events::{
    Count, Id,
    input::{AnswerKind, Event, Input, SimAnswer, SimsInput},
};

use super::{
    Search, World, answer,
    context::{Refusal, RequestResult, VisitorContext, locate},
    shop::pitch,
};
use crate::{
    MINUTE_S, Seconds,
    field::{Ground, Spot},
};

const SEARCH_S: Seconds = MINUTE_S;
/// How long a mob stays a player's after `mob.engaged`.
const ENGAGED_S: Seconds = MINUTE_S;

impl World {
    pub(super) fn handle_event(&mut self, event: &Event) {
        if let Input::RegionMapped(map) = &event.body {
            return self.remap(map);
        }
        if let Input::NightEnded(_) = &event.body {
            (self.visitors.values_mut()).for_each(|visitor| visitor.is_in_bed = false);
        }
        let Some(player) = &event.player else {
            return;
        };
        if player.starts_with("sim-") {
            self.resources.link.taken.insert(player.clone());
        }
        let now = self.now();
        let mut server = None;
        let is_share =
            matches!(&event.body, Input::ActionPerformed(action) if action.is_party_share());
        if !event.body.is_done_to_player()
            && !is_share
            && let Some(visitor) = self.visitors.get_mut(player)
        {
            visitor.heard_at = now;
            server = visitor.server.clone();
            match &event.body {
                Input::BedEntered(_) => visitor.is_in_bed = true,
                Input::BedLeft(_) | Input::ActionPerformed(_) => visitor.is_in_bed = false,
                _ => {}
            }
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

            body => match body.for_sims() {
                Some(input) => self.handle_request(player, event, input),
                None => Ok(None),
            },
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

    fn handle_request(&mut self, player: &Id, event: &Event, input: SimsInput) -> RequestResult {
        let others = self.visitors.iter().filter(|(id, _)| *id != player);
        let here = self.visitors.get(player).map(|visitor| &visitor.region);
        let claims: Vec<_> = others
            .filter(|(_, other)| Some(&other.region) == here)
            .filter_map(|(_, other)| other.claim)
            .collect();
        let nowhere = || Refusal("not_in_a_region", "You are in no region.".into());
        let mut context = self.context_of(player).ok_or_else(nowhere)?;
        match input {
            SimsInput::MobEngaged(choice) => context.engage(choice.mob),
            SimsInput::MobKilled(choice) => context.kill(choice.mob),
            SimsInput::RoleSought(sought) => {
                let until = context.resources.link.now() + SEARCH_S;
                context.visitor.search = Some(Search {
                    role: sought.role,
                    until,
                    cause: event.id.clone(),
                });
                Ok(None)
            }
            SimsInput::OfferAnswered(reply) => context.answer_offer(&reply.sim, reply.accept),
            SimsInput::SimInvited(choice) => context.invite(&choice.sim),
            SimsInput::SimDismissed(choice) => context.dismiss(&choice.sim),
            SimsInput::PartyJoined(choice) => context.join(&choice.sim),
            SimsInput::PartyOrdered(order) => context.order(order),
            SimsInput::RoomClaimed(claim) => context.claim(&claim.place, claim.room, &claims),
            SimsInput::RosterAdded(choice) => context.put_on_roster(&choice.sim, true),
            SimsInput::RosterRemoved(choice) => context.put_on_roster(&choice.sim, false),
            SimsInput::SimWhispered(whisper) => context.whisper(&whisper.sim),
            // These need no visitor, and are handled before this.
            SimsInput::RegionMapped(_)
            | SimsInput::RegionEntered(_)
            | SimsInput::RegionLeft(_)
            | SimsInput::SimAnswered(_)
            | SimsInput::SimLevelled(_)
            | SimsInput::SimDied(_)
            | SimsInput::SimsTicked(_) => Ok(None),
        }
    }
}

/// The ground that a player is on, and the index of the mob that they name.
fn find_mob(
    grounds: &mut [Ground],
    place: Option<Spot>,
    Count(number): Count,
) -> Result<(&mut Ground, usize), Refusal> {
    match place.map(|spot| &mut grounds[spot.ground]) {
        Some(ground) if (1..=ground.mobs.len()).contains(&(number as usize)) => {
            Ok((ground, number as usize - 1))
        }
        _ => Err(Refusal(
            "unknown_mob",
            format!("There is no mob {number} where you are."),
        )),
    }
}

impl VisitorContext<'_> {
    fn engage(&mut self, mob: Count) -> RequestResult {
        let (ground, mob) = find_mob(&mut self.region.terrain.grounds, self.visitor.place, mob)?;
        ground.mobs[mob].players_until = self.resources.link.now() + ENGAGED_S;
        Ok(None)
    }

    /// The game pays for the kill with an action of its own. A mob that is dead already stays as it is.
    fn kill(&mut self, mob: Count) -> RequestResult {
        let (ground, mob) = find_mob(&mut self.region.terrain.grounds, self.visitor.place, mob)?;
        let now = self.resources.link.now();
        if ground.mobs[mob].is_alive(now) {
            ground.slay(mob, now, &mut self.resources.rng);
        }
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
        if self.region.shops.iter().any(|stall| stall.id == *sim) {
            let listings = self.resources.shops.listings(sim, &self.resources.link);
            return Ok(Some(answer(AnswerKind::Wares, Some(sim), pitch(&listings))));
        }
        self.require_known(sim).map(|()| None)
    }
}
