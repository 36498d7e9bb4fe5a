//! A live world's sims, as a fold of its inputs and their results.
//!
//! Even time comes from the log. So a restarted service, or a second one, arrives at the very same
//! events.

mod context;
mod party;
mod presence;
mod region;
mod requests;
mod resources;
mod shop;
mod social;
mod spawn;
#[cfg(test)]
mod tests;
mod town;
mod view;

pub use view::{RegionView, Topic};

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id, Owner, Timestamp,
    derived::Derived,
    diagnose::quote,
    input::{AnswerKind, ClockKind, Empty, Event, Input, Record, SimAnswer, SimRole, WorldCreated},
};

use self::{region::Region, resources::Resources};
use crate::{
    HOUR_S, MINUTE_S, Seconds,
    field::{Spot, TICK_S},
    hunters::Hunter,
    link::EconomyLink,
    numbered,
    playbook::Playbook,
    seconds, timestamp,
};

/// The `server` of all that live sims send.
pub(crate) const SERVER: Id = Id::literal("tollgate-sims");
/// The most time that is played for one input. The rest of a longer gap is skipped.
const MAX_PLAYED_AT_ONCE_S: Seconds = 5 * MINUTE_S;
/// In a `wall` world, a player who is silent this long has left, so that a crashed game server
/// keeps no region busy for good.
const VISITOR_TIMEOUT_S: Seconds = HOUR_S;
/// How often the shops try again what was refused or never stored.
const TEND_SHOPS_EVERY_S: Seconds = MINUTE_S;
const ANSWERS_KEPT: usize = 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct World {
    id: Id,
    seed: Id,
    clock: ClockKind,
    next_tick_at: Seconds,
    shops_tended_at: Seconds,
    /// Whether a player has ever entered a region. Until then, only requests to the sims need to be
    /// read.
    pub was_entered: bool,
    /// Whether it is a fork that is still being copied. What its sims did then is among the copies.
    pub is_half_forked: bool,
    regions: BTreeMap<Id, Region>,
    visitors: BTreeMap<Id, Visitor>,
    /// By player: the sims of their constant roster who wait for them, and since when.
    waiting: BTreeMap<Id, (Seconds, Vec<Hunter>)>,
    pub resources: Resources,
}

/// A real player who is in a region.
#[derive(Serialize, Deserialize)]
struct Visitor {
    region: Id,
    /// `None` is the town.
    place: Option<Spot>,
    level: u32,
    server: Option<Id>,
    heard_at: Seconds,
    is_in_bed: bool,
    buffed_until: Seconds,
    claim: Option<Spot>,
    search: Option<Search>,
    /// The sims who have offered to join, and until when.
    offers: Vec<(Id, Seconds)>,
    roster: Vec<Id>,
    /// The latest answers. They are JSON, since a snapshot cannot hold a type that leaves fields
    /// out.
    answers: VecDeque<String>,
}

/// A `role.sought` request that has drawn no offer yet.
#[derive(Serialize, Deserialize)]
struct Search {
    role: SimRole,
    until: Seconds,
    cause: Id,
}

impl World {
    pub(crate) fn new(event: &Event, created: &WorldCreated) -> Self {
        let id = event.world.clone();
        let now = seconds(event.at);
        let seed = created.seed.clone().unwrap_or_else(|| id.clone());
        let resources = Resources::new(EconomyLink::new(id.clone(), SERVER, now), &seed);
        let clock = created.clock.unwrap_or_default();
        let regions = BTreeMap::new();
        let visitors = BTreeMap::new();
        let waiting = BTreeMap::new();
        Self {
            id,
            seed,
            clock,
            next_tick_at: now,
            shops_tended_at: now,
            was_entered: false,
            is_half_forked: false,
            regions,
            visitors,
            waiting,
            resources,
        }
    }

    /// Folds one input, with payout's events for it. What the sims do about it is added to their
    /// link.
    pub(crate) fn apply(&mut self, record: &Record, results: &[Derived]) -> Result<(), Impossible> {
        let event = &record.event;
        let is_own = event.server.as_ref() == Some(&SERVER);
        match &event.body {
            Input::WorldForking(_) => self.is_half_forked = true,
            Input::WorldForked(_) => self.is_half_forked = false,
            Input::SimsTicked(_) if self.clock == ClockKind::Wall => {
                self.play_until(seconds(record.arrived_at()))
            }
            _ if is_own => self.resources.link.acknowledge(event),
            Input::SimAnswered(_) | Input::SimsTicked(_) => {}
            body => {
                let is_request =
                    !matches!(body, Input::ActionPerformed(_)) && body.is_for(Owner::Sims);
                match self.clock {
                    ClockKind::Manual if is_request || self.was_entered => {
                        self.play_until(seconds(event.at))
                    }
                    ClockKind::Wall if is_request => self.play_until(seconds(record.arrived_at())),
                    _ => {}
                }
                self.handle_event(event);
            }
        }
        for result in results {
            self.resources.link.observe(result);
        }
        if let Some(book) = &record.book {
            let unreadable = |fault| {
                Impossible(format!(
                    "the rule book of event {}: {fault}",
                    quote(&event.id)
                ))
            };
            let book = Playbook::read_once(book.get()).map_err(unreadable)?;
            self.resources.link.set_book(book);
        }
        self.tend_shops(record, is_own);
        Ok(())
    }

    /// Shops answer a trade or a new book at once, even while no region is awake to tick.
    fn tend_shops(&mut self, record: &Record, is_own: bool) {
        let has_new_book = record.book.is_some() && self.was_entered;
        if !has_new_book && !self.resources.link.holdings.has_changed() {
            return;
        }
        if self.clock == ClockKind::Wall && !is_own {
            self.play_until(seconds(record.arrived_at()));
        }
        let Resources { shops, link, .. } = &mut self.resources;
        if has_new_book {
            shops.tend_all(link);
        } else {
            shops.tend_changed(link);
        }
    }

    /// The event that moves a `wall` world's sims on, while it has any. Every instance gives it the
    /// same id.
    pub(crate) fn tick_event(&self, real_time: Timestamp) -> Option<Event> {
        let now = seconds(real_time) / TICK_S * TICK_S;
        (self.clock == ClockKind::Wall && self.is_awake() && !self.is_half_forked).then(|| Event {
            id: numbered("tollgate-sims-tick", now),
            world: self.id.clone(),
            at: timestamp(now),
            player: None,
            server: Some(SERVER),
            meta: None,
            cause: None,
            body: Input::SimsTicked(Empty {}),
        })
    }

    fn is_awake(&self) -> bool {
        self.regions.values().any(|region| region.is_awake)
    }

    fn now(&self) -> Seconds {
        self.resources.link.now()
    }

    fn play_until(&mut self, until: Seconds) {
        let skips_after = self.now() + MAX_PLAYED_AT_ONCE_S;
        while self.next_tick_at <= until {
            if self.next_tick_at > skips_after || !self.is_awake() {
                self.next_tick_at = self.next_tick_at.max(until - until.rem_euclid(TICK_S));
            }
            self.resources.link.advance_to(self.next_tick_at);
            self.next_tick_at += TICK_S;
            self.tick();
        }
        self.resources.link.advance_to(until);
    }

    fn tick(&mut self) {
        let now = self.now();
        let is_gone = |visitor: &Visitor| {
            self.clock == ClockKind::Wall && now >= visitor.heard_at + VISITOR_TIMEOUT_S
        };
        let gone: Vec<_> = self
            .visitors
            .iter()
            .filter(|(_, visitor)| is_gone(visitor))
            .map(|(id, _)| id.clone())
            .collect();
        for player in &gone {
            self.leave(player);
        }

        self.note_who_shares();
        if now >= self.shops_tended_at + TEND_SHOPS_EVERY_S {
            self.shops_tended_at = now;
            self.resources.shops.tend_all(&mut self.resources.link);
        }

        let mut present: BTreeMap<&Id, Vec<&Visitor>> = BTreeMap::new();
        for visitor in self.visitors.values() {
            present.entry(&visitor.region).or_default().push(visitor);
        }
        let mut errands = Vec::new();
        for (id, region) in self
            .regions
            .iter_mut()
            .filter(|(_, region)| region.is_awake)
        {
            errands.extend(region.tick(
                present.get(id).map_or(&[], Vec::as_slice),
                &mut self.resources,
            ));
        }
        for (player, line) in errands {
            self.say(&player, answer(AnswerKind::Restocked, None, line));
        }
        self.socialize();
    }

    fn say(&mut self, player: &Id, answer: SimAnswer) {
        let at = timestamp(self.now());
        if let Some(visitor) = self.visitors.get_mut(player) {
            let said = view::AnswerView {
                answer: &answer,
                at,
            };
            visitor.answers.push_back(tollgate_events::to_json(&said));
            visitor
                .answers
                .drain(..visitor.answers.len().saturating_sub(ANSWERS_KEPT));
        }
        self.resources
            .link
            .send(player, Input::SimAnswered(Box::new(answer)));
    }
}

fn answer(kind: AnswerKind, sim: Option<&Id>, text: impl AsRef<str>) -> SimAnswer {
    let text = text.as_ref();
    let text = &text[..text.floor_char_boundary(tollgate_events::limits::TEXT_BYTES)];
    SimAnswer {
        kind,
        text: text.parse().unwrap_or_default(),
        sim: sim.cloned(),
        reason: None,
        to: None,
    }
}
