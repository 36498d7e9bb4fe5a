//! What sims say unasked, and how they answer a player who looks for a role.

use tollgate_events::{
    Id,
    input::{AnswerKind, SimAnswer},
};

use super::{World, answer, context::VisitorContext, party::MAX_MATES, region::SIGHT_DISTANCE};
use crate::{
    MINUTE_S, Seconds,
    hunters::{Hunter, TitleKind, job},
};

const OFFER_LIFETIME_S: Seconds = MINUTE_S;
const MAX_OFFERS: usize = 3;
/// The most levels between a player and a sim who would party with them.
const LEVEL_GAP: u32 = 9;
/// The chance in each tick that a sim speaks to a player unasked.
const SMALL_TALK_PERCENT: u32 = 4;

impl World {
    pub(super) fn socialize(&mut self) {
        for player in self.visitors.keys().cloned().collect::<Vec<_>>() {
            let Some(mut context) = self.context_of(&player) else {
                continue;
            };
            let now = context.resources.link.now();
            context.visitor.offers.retain(|(_, until)| now < *until);
            let mut said = context.answer_search();
            said.extend(context.buff_player());
            said.extend(context.small_talk());
            for line in said {
                self.say(&player, line);
            }
        }
    }
}

impl VisitorContext<'_> {
    fn answer_search(&mut self) -> Vec<SimAnswer> {
        let Some(search) = self.visitor.search.take() else {
            return Vec::new();
        };
        let now = self.resources.link.now();
        let level = self.visitor.level;
        let to = Some(search.cause.clone());
        let matches =
            |sim: &&Hunter| sim.role() == search.role && sim.level.abs_diff(level) <= LEVEL_GAP;
        let mut offers = Vec::new();
        for sim in self.region.free().filter(matches).take(MAX_OFFERS) {
            self.visitor
                .offers
                .retain(|(offered, _)| *offered != sim.id);
            self.visitor
                .offers
                .push((sim.id.clone(), now + OFFER_LIFETIME_S));
            let text = format!(
                "{} {} here. Want me?",
                sim.title(TitleKind::Member),
                sim.name
            );
            offers.push(SimAnswer {
                to: to.clone(),
                ..answer(AnswerKind::Offer, Some(&sim.id), text)
            });
        }
        if offers.is_empty() && now >= search.until {
            let text = format!("No {} is free.", job(search.role));
            return vec![SimAnswer {
                to,
                ..answer(AnswerKind::NobodyFree, None, text)
            }];
        }
        self.visitor.search = offers.is_empty().then_some(search);
        offers
    }

    /// At most one line of chat, from a sim within sight.
    fn small_talk(&mut self) -> Option<SimAnswer> {
        if !self.resources.rng.percent(SMALL_TALK_PERCENT) {
            return None;
        }
        let player: &Id = self.player;
        let has_room = self.mates() < MAX_MATES;
        let at = self.region.terrain.point(self.visitor.place);
        let near = self
            .region
            .groups
            .iter_mut()
            .filter(|group| group.leader.is_none() && group.at.distance(at) <= SIGHT_DISTANCE);
        for group in near {
            let may_ask = group.is_solo() && has_room;
            for sim in group.members.iter_mut().filter(|sim| sim.is_alive()) {
                if let Some((_, place)) = sim.memory.take_if(|(mate, _)| mate == player) {
                    let text = format!("Remember {place}? That was a good hunt.");
                    return Some(answer(AnswerKind::Recollection, Some(&sim.id), text));
                }
                if may_ask
                    && sim.level.abs_diff(self.visitor.level) <= LEVEL_GAP
                    && !sim.has_asked.contains(player)
                {
                    sim.has_asked.push(player.clone());
                    self.visitor
                        .offers
                        .push((sim.id.clone(), self.resources.link.now() + OFFER_LIFETIME_S));
                    return Some(answer(
                        AnswerKind::Suggestion,
                        Some(&sim.id),
                        "Shall we party?",
                    ));
                }
            }
        }
        None
    }
}
