//! A closed population to try an economy on: workers, farmers, hunters, town residents and cheats.

mod cheat;
mod hunting_party;
mod knowledge;
mod report;
mod resident;
mod simulation;
mod spawn;
#[cfg(test)]
mod tests;
mod worker;

pub use report::Report;
pub use simulation::Simulation;

use std::collections::BTreeSet;

use tollgate_engine::book::Overlay;
use tollgate_events::{
    Id, Map, Timestamp,
    derived::Derived,
    diagnose::Fault,
    input::{ClockKind, Empty, Input, RulesPublished, WorldCreated},
};

use self::{
    cheat::Cheat, hunting_party::HuntingParty, knowledge::Knowledge, resident::Resident,
    worker::Worker,
};
use crate::{DAY_S, HOUR_S, Seconds, field::Terrain, link::EconomyLink, rng::Rng, seconds};

/// All that decides what a population does.
#[derive(Clone)]
pub struct Plan {
    pub world: Id,
    pub seed: Id,
    pub players: u32,
    pub start: Timestamp,
    pub rules: Option<Overlay>,
    /// A book to publish at the first hour from some time. The sims still plan by the first book.
    pub rule_change: Option<(Timestamp, RulesPublished)>,
}

pub(crate) struct Population {
    pub env: Environment,
    actors: Vec<Actor>,
    /// When each actor is next due, with its place in `actors`.
    due_queue: BTreeSet<(Seconds, usize)>,
    /// Each sim's actor, and the line of the report that counts it.
    pub sims: Map<Id, (usize, Id)>,
    pub report: Report,
}

/// What the actors share.
pub(crate) struct Environment {
    pub link: EconomyLink,
    rng: Rng,
    knowledge: Knowledge,
    terrain: Terrain,
}

enum Actor {
    Clock(Option<(Timestamp, RulesPublished)>),
    Worker(Worker),
    HuntingParty(HuntingParty),
    Resident(Resident),
    Cheat(Cheat),
}

/// A daily session.
#[derive(Clone, Copy)]
struct Schedule {
    /// Seconds after midnight.
    starts_s: Seconds,
    lasts_s: Seconds,
}

impl Plan {
    /// Six in the morning on a Monday.
    pub const DEFAULT_START: Timestamp = Timestamp::from_micros(1_767_592_800_000_000);
}

impl Schedule {
    fn next_after(self, now: Seconds) -> Seconds {
        now + 1 + (self.starts_s - now - 1).rem_euclid(DAY_S)
    }
}

impl Population {
    /// The first events, from `world.created` on, are ready to send. It fails if the plan's rules
    /// are invalid.
    pub(crate) fn new(plan: &Plan) -> Result<Self, Fault> {
        let start = seconds(plan.start);
        let knowledge = Knowledge::new(plan.rules.as_ref())?;
        let mut link = EconomyLink::new(plan.world.clone(), Id::literal("sims"), start);
        link.set_currency(&knowledge.payout.payout.currency);
        let seed = Some(plan.seed.clone());
        let rules = plan.rules.clone().map(Into::into);
        link.push(
            None,
            Input::WorldCreated(WorldCreated {
                edition: None,
                clock: Some(ClockKind::Manual),
                zone: None,
                seed,
                rules,
            }),
        );
        // With these in `meta`, the world's creation is a duplicate only for the same plan.
        let meta = serde_json::json!({ "players": plan.players, "start": plan.start });
        link.unsent[0].id = Id::literal("sims");
        link.unsent[0].meta = serde_json::from_str(&meta.to_string()).ok();

        let mut rng = Rng::new(&plan.seed, "population");
        let mut terrain = Terrain::standard(Id::literal("frontier"));
        terrain.spawn_mobs(&mut rng);
        let mut population = Self {
            env: Environment {
                link,
                rng,
                knowledge,
                terrain,
            },
            actors: Vec::new(),
            due_queue: BTreeSet::new(),
            sims: Map::default(),
            report: Report::default(),
        };
        population.add(
            Actor::Clock(plan.rule_change.clone()),
            next_hour(start),
            &[],
            &Id::literal("clock"),
        );
        population.spawn_players(plan.players);
        Ok(population)
    }

    fn add(&mut self, actor: Actor, due: Seconds, sims: &[Id], line: &Id) {
        let place = self.actors.len();
        for sim in sims {
            let earlier = self.sims.insert(sim.clone(), (place, line.clone()));
            assert!(earlier.is_none(), "each sim belongs to one actor");
            self.report.line(line).sims += 1;
        }
        self.due_queue.insert((due, place));
        self.actors.push(actor);
    }

    /// When the next step is. The clock is always due within the hour.
    pub(crate) fn due(&self) -> Seconds {
        match self.due_queue.first() {
            Some((due, _)) if self.env.link.unsent.is_empty() => *due,
            _ => self.env.link.now(),
        }
    }

    /// Lets everyone who is due act. They must see the results before the next step.
    pub(crate) fn step(&mut self) {
        let now = self.due();
        self.env.link.advance_to(now);
        while let Some((_, place)) = self
            .due_queue
            .first()
            .copied()
            .filter(|(due, _)| *due <= now)
        {
            self.due_queue.pop_first();
            let actor = &mut self.actors[place];
            let env = &mut self.env;
            let due = match actor {
                Actor::Clock(rule_change) => {
                    env.link.push(None, Input::ClockAdvanced(Empty {}));
                    if let Some((_, book)) = rule_change.take_if(|(at, _)| seconds(*at) <= now) {
                        env.link.push(None, Input::RulesPublished(book));
                    }
                    next_hour(now)
                }
                Actor::Worker(worker) => worker.act(env),
                Actor::HuntingParty(hunting_party) => hunting_party.act(env),
                Actor::Resident(resident) => resident.act(env),
                Actor::Cheat(cheat) => cheat.act(env),
            };
            assert!(
                due > now,
                "an actor that is due again at once would never stop"
            );
            if let Some((sim, heads)) = actor.in_session() {
                self.report.line(&self.sims[sim].1).seconds += (due - now) as u64 * heads;
            }
            self.due_queue.insert((due, place));
        }
    }

    pub(crate) fn observe(&mut self, result: &Derived) {
        self.env.link.observe(result);
        self.env.knowledge.observe(result);
        let sim = result
            .player
            .as_ref()
            .and_then(|player| self.sims.get(player));
        self.report
            .observe(result, sim.map(|(_, line)| line), self.env.link.currency());
        match sim.map(|(place, _)| &mut self.actors[*place]) {
            Some(Actor::Worker(worker)) => worker.observe(&result.body),
            Some(Actor::Resident(resident)) => resident.observe(&result.body),
            _ => {}
        }
    }

    /// Starts a session now for a quarter of the workers and hunters, so that there is play at any
    /// hour.
    pub(crate) fn start_sessions(&mut self, now: Seconds) {
        let is_idle = |actor: &Actor| {
            matches!(actor, Actor::Worker(_) | Actor::HuntingParty(_))
                && actor.in_session().is_none()
        };
        let idle: Vec<_> = self
            .due_queue
            .iter()
            .copied()
            .filter(|(_, place)| is_idle(&self.actors[*place]))
            .collect();
        for (turn, (due, place)) in (0..).zip(idle.into_iter().step_by(4)) {
            self.due_queue.remove(&(due, place));
            self.due_queue.insert((due.min(now + 1 + turn % 10), place));
        }
    }
}

impl Actor {
    /// One of the actor's sims and their number, while a session is on.
    fn in_session(&self) -> Option<(&Id, u64)> {
        match self {
            Self::Worker(worker) => worker.is_playing().then_some((&worker.id, 1)),
            Self::Cheat(cheat) => cheat.until.map(|_| (&cheat.id, 1)),
            Self::HuntingParty(HuntingParty { group, until, .. }) => {
                until.map(|_| (&group.members[0].id, group.members.len() as u64))
            }
            Self::Clock(_) | Self::Resident(_) => None,
        }
    }
}

fn next_hour(now: Seconds) -> Seconds {
    now - now.rem_euclid(HOUR_S) + HOUR_S
}

/// A game's own day lasts twenty minutes, and its last third is dark.
fn is_dark(now: Seconds) -> Option<bool> {
    (now.rem_euclid(1200) >= 800).then_some(true)
}
