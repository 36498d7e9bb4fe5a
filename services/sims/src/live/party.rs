//! A real player's party: who joins and leaves it, its orders, and the constant roster.

use tollgate_events::{
    Id,
    input::{AnswerKind, PartyCommand, PartyOrder},
};

use super::{
    World, answer,
    context::{Refusal, RequestResult, VisitorContext, locate},
};
use crate::{
    MINUTE_S, Seconds,
    field::{Group, Leader, Point},
    hunters::{Hunter, XP_PER_KILL},
};

/// The most sims in a player's party. With the player, that makes nine.
pub(super) const MAX_MATES: usize = 8;
/// A sim recalls only a party that it hunted in this long.
const MEMORABLE_S: Seconds = 10 * MINUTE_S;

impl World {
    pub(super) fn take_waiting(&mut self, player: &Id) -> Option<Vec<Hunter>> {
        let (since, sims) = self.waiting.remove(player)?;
        let away_s = self.now() - since;
        let returned = |sim: Hunter| {
            let before = sim.level;
            let sim = after_waiting(sim, away_s);
            if sim.level > before {
                sim.announce_level(&mut self.resources.link);
            }
            sim
        };
        Some(sims.into_iter().map(returned).collect())
    }

    /// A player shares the kills of their party while they are on its ground and out of bed.
    pub(super) fn note_who_shares(&mut self) {
        let is_on = self.resources.link.book().share_kills;
        for (player, visitor) in &self.visitors {
            let Some(region) = self.regions.get_mut(&visitor.region) else {
                continue;
            };
            if let Some(party) = region
                .party_of(player)
                .map(|place| &mut region.groups[place])
            {
                let is_there = visitor
                    .place
                    .is_some_and(|spot| spot.ground == party.home.ground);
                party.leader_shares = is_on && is_there && !visitor.is_in_bed;
            }
        }
    }
}

/// A sim on a roster gains a kill's XP each minute that its player is away. No coins come of it.
pub(super) fn after_waiting(mut sim: Hunter, away_s: Seconds) -> Hunter {
    sim.gain_xp(
        u32::try_from(away_s / MINUTE_S)
            .unwrap_or(u32::MAX)
            .saturating_mul(XP_PER_KILL),
    );
    sim.refresh();
    sim
}

fn done(text: &str) -> RequestResult {
    Ok(Some(answer(AnswerKind::Done, None, text)))
}

impl VisitorContext<'_> {
    pub(super) fn mates(&self) -> usize {
        self.region
            .party_of(self.player)
            .map_or(0, |place| self.region.groups[place].members.len())
    }

    pub(super) fn answer_offer(&mut self, sim: &Id, accept: bool) -> RequestResult {
        let offer = self
            .visitor
            .offers
            .iter()
            .position(|(offered, _)| offered == sim);
        let none = || {
            Refusal(
                "no_offer",
                "That sim has made you no offer, or it has lapsed.".into(),
            )
        };
        self.visitor.offers.remove(offer.ok_or_else(none)?);
        if accept {
            self.invite(sim)
        } else {
            Ok(Some(answer(
                AnswerKind::Done,
                Some(sim),
                "Another time, then.",
            )))
        }
    }

    pub(super) fn invite(&mut self, sim: &Id) -> RequestResult {
        self.require_known(sim)?;
        if self.mates() >= MAX_MATES {
            return Err(Refusal("party_full", "Your party is full.".into()));
        }
        let is_free = self.region.free().any(|free| free.id == *sim);
        let not_free = || Refusal("not_free", "That sim is not free to join you.".into());
        if !is_free {
            return Err(not_free());
        }
        let (joiner, at) = match self.region.find(sim) {
            Some((place, _)) => {
                let mut solo = self.region.groups.remove(place);
                (solo.members.pop(), solo.at)
            }
            None => (
                self.region
                    .crowd
                    .extract_if(.., |idler| idler.id == *sim)
                    .next(),
                Point::TOWN,
            ),
        };
        let joiner = joiner.ok_or_else(not_free)?;
        self.add_to_party(joiner, at);
        Ok(Some(answer(
            AnswerKind::Joined,
            Some(sim),
            "On my way. You lead.",
        )))
    }

    /// Adds a sim to the player's party, which is made where the sim stands if there is none.
    pub(super) fn add_to_party(&mut self, sim: Hunter, at: Point) {
        if let Some(party) = self
            .region
            .party_of(self.player)
            .map(|place| &mut self.region.groups[place])
        {
            return party.members.push(sim);
        }
        let style = sim.class.style();
        let home = self.region.ground_for(sim.level);
        let mut party = self.resources.group(vec![sim], style, home);
        party.leader = Some(Leader {
            player: self.player.clone(),
            order: PartyCommand::Follow,
        });
        party.at = at;
        party.go_to(
            self.visitor.place,
            &self.resources.scene(&mut self.region.terrain, &[]),
        );
        self.region.groups.push(party);
    }

    /// The party hunts on where it is, until the player says otherwise.
    pub(super) fn join(&mut self, sim: &Id) -> RequestResult {
        self.require_known(sim)?;
        if self.mates() > 0 {
            return Err(Refusal("in_a_party", "You have a party already.".into()));
        }
        let group = self
            .region
            .find(sim)
            .map(|(place, _)| &mut self.region.groups[place]);
        let Some(party) = group.filter(|group| !group.is_solo()) else {
            return self.invite(sim);
        };
        if party.leader.is_some() {
            return Err(Refusal(
                "not_free",
                "Another player leads that party.".into(),
            ));
        }
        if party.members.len() > MAX_MATES {
            return Err(Refusal("party_full", "That party is full.".into()));
        }
        party.leader = Some(Leader {
            player: self.player.clone(),
            order: PartyCommand::Hold,
        });
        if party.place().is_none() {
            party.go_to(
                Some(party.home),
                &self.resources.scene(&mut self.region.terrain, &[]),
            );
        }
        Ok(Some(answer(
            AnswerKind::Joined,
            Some(sim),
            "Welcome. You lead.",
        )))
    }

    fn party(&self) -> Result<usize, Refusal> {
        self.region
            .party_of(self.player)
            .ok_or_else(|| Refusal("no_party", "You have no party.".into()))
    }

    fn mate(&self, sim: &Id) -> Result<(usize, usize), Refusal> {
        let party = self.party()?;
        let stranger = || Refusal("not_in_your_party", "That sim is not in your party.".into());
        self.region
            .find(sim)
            .filter(|(group, _)| *group == party)
            .ok_or_else(stranger)
    }

    pub(super) fn order(
        &mut self,
        PartyOrder { order, place, room }: &PartyOrder,
    ) -> RequestResult {
        let number = self.party()?;
        let (bound_for, said) = match (order, place) {
            (PartyCommand::Disband, _) => {
                self.visitor.roster.clear();
                self.leave_party();
                return done("Thanks for the party.");
            }
            (PartyCommand::Follow, _) => (self.visitor.place, "Following you."),
            (PartyCommand::Move, Some(place)) => {
                (locate(&self.region.terrain, place, *room)?, "Moving out.")
            }
            (PartyCommand::Rest, _) => (self.region.groups[number].place(), "Resting."),
            (PartyCommand::Hold | PartyCommand::Move, _) => {
                (self.region.groups[number].place(), "Holding here.")
            }
        };
        let party = &mut self.region.groups[number];
        party.leader = Some(Leader {
            player: self.player.clone(),
            order: *order,
        });
        if party.place() != bound_for {
            party.go_to(
                bound_for,
                &self.resources.scene(&mut self.region.terrain, &[]),
            );
        }
        done(said)
    }

    pub(super) fn dismiss(&mut self, sim: &Id) -> RequestResult {
        let (party, member) = self.mate(sim)?;
        self.visitor.roster.retain(|listed| listed != sim);
        let group = &mut self.region.groups[party];
        group.end_fight();
        let leaver = group.members.remove(member);
        let style = group.style;
        let home = group.home;
        let at = group.at;
        let mut solo = self.resources.group(vec![leaver], style, home);
        solo.at = at;
        if group.members.is_empty() {
            self.region.groups.remove(party);
        }
        self.release(solo);
        Ok(Some(answer(AnswerKind::Done, Some(sim), "Good hunting.")))
    }

    pub(super) fn put_on_roster(&mut self, sim: &Id, is_listed: bool) -> RequestResult {
        self.mate(sim)?;
        self.visitor.roster.retain(|listed| listed != sim);
        self.visitor.roster.extend(is_listed.then(|| sim.clone()));
        let said = if is_listed {
            "I will be here when you are back."
        } else {
            "As you wish."
        };
        Ok(Some(answer(AnswerKind::Done, Some(sim), said)))
    }

    /// The sims who go with the player to another region.
    pub(super) fn take_followers(&mut self) -> Option<Vec<Hunter>> {
        let party = self.region.party_of(self.player)?;
        let follows = self.region.groups[party].leader.as_ref()?.order == PartyCommand::Follow;
        follows.then(|| self.region.groups.remove(party).members)
    }

    /// Ends the player's party, and returns the sims on their roster. The others hunt on by
    /// themselves.
    pub(super) fn leave_party(&mut self) -> Vec<Hunter> {
        let Some(place) = self.region.party_of(self.player) else {
            return Vec::new();
        };
        let mut party = self.region.groups.remove(place);
        let roster = party
            .members
            .extract_if(.., |sim| self.visitor.roster.contains(&sim.id))
            .collect();
        if !party.members.is_empty() {
            self.release(party);
        }
        roster
    }

    fn release(&mut self, mut group: Group) {
        let hunted = &self.region.terrain.grounds[group.home.ground].place;
        for sim in &mut group.members {
            if std::mem::take(&mut sim.partied_s) >= MEMORABLE_S {
                sim.memory = Some((self.player.clone(), hunted.clone()));
            }
        }
        group.leader = None;
        group.go_to(
            Some(group.home),
            &self.resources.scene(&mut self.region.terrain, &[]),
        );
        self.region.groups.push(group);
    }
}
