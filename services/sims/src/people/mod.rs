//! A closed population to try an economy on: workers, farmers, hunters, town residents and cheats.

mod band;
mod cast;
mod cheat;
mod lore;
mod rehearsal;
mod report;
mod resident;
#[cfg(test)]
mod tests;
mod worker;

pub use rehearsal::Rehearsal;
pub use report::Report;

use std::collections::BTreeSet;

use tollgate_engine::book::Overlay;
use tollgate_events::{
    Id, Map, Timestamp,
    derived::Derived,
    diagnose::Fault,
    input::{ClockKind, Empty, Input, RulesPublished, WorldCreated},
};

use self::{band::Band, cheat::Cheat, lore::Lore, resident::Resident, worker::Worker};
use crate::{DAY_S, HOUR_S, Seconds, field::Terrain, link::Link, rolls::Rolls, seconds};

/// All that decides what a population does.
#[derive(Clone)]
pub struct Plan {
    pub world: Id,
    pub seed: Id,
    pub players: u32,
    pub start: Timestamp,
    pub rules: Option<Overlay>,
    /// A book to publish at the first hour from some time. The sims still plan by the first book.
    pub amendment: Option<(Timestamp, RulesPublished)>,
}

pub(crate) struct Population {
    pub stage: Stage,
    actors: Vec<Actor>,
    /// When each actor is next due, with its place in `actors`.
    agenda: BTreeSet<(Seconds, usize)>,
    /// Each sim's actor, and the line of the report that counts it.
    pub sims: Map<Id, (usize, Id)>,
    pub report: Report,
}

/// What the actors share.
pub(crate) struct Stage {
    pub link: Link,
    rolls: Rolls,
    lore: Lore,
    terrain: Terrain,
}

enum Actor {
    Clock(Option<(Timestamp, RulesPublished)>),
    Worker(Worker),
    Band(Band),
    Resident(Resident),
    Cheat(Cheat),
}

/// A daily session.
#[derive(Clone, Copy)]
struct Habit {
    /// After midnight.
    starts_s: Seconds,
    lasts_s: Seconds,
}

impl Plan {
    /// Six in the morning on a Monday.
    pub const USUAL_START: Timestamp = Timestamp::from_micros(1_767_592_800_000_000);
}

impl Habit {
    fn next_after(self, now: Seconds) -> Seconds {
        now + 1 + (self.starts_s - now - 1).rem_euclid(DAY_S)
    }
}

impl Population {
    /// Its first events, from `world.created` on, are ready to send. The error is in the plan's rules.
    pub(crate) fn new(plan: &Plan) -> Result<Self, Fault> {
        let start = seconds(plan.start);
        let lore = Lore::new(plan.rules.as_ref())?;
        let mut link = Link::new(plan.world.clone(), Id::literal("sims"), start);
        link.count_in(&lore.payout.payout.currency);
        let seed = Some(plan.seed.clone());
        let rules = plan.rules.clone().map(Box::new);
        link.push(
            None,
            Input::WorldCreated(WorldCreated {
                clock: Some(ClockKind::Manual),
                zone: None,
                seed,
                rules,
            }),
        );
        // With these in it, only the same plan finds the world's creation to be a duplicate.
        let meta = serde_json::json!({ "players": plan.players, "start": plan.start });
        link.unsent[0].id = Id::literal("sims");
        link.unsent[0].meta = serde_json::from_str(&meta.to_string()).ok();

        let mut rolls = Rolls::new(&plan.seed, "population");
        let mut terrain = Terrain::standard(Id::literal("frontier"));
        terrain.spawn_mobs(&mut rolls);
        let mut population = Self {
            stage: Stage {
                link,
                rolls,
                lore,
                terrain,
            },
            actors: Vec::new(),
            agenda: BTreeSet::new(),
            sims: Map::default(),
            report: Report::default(),
        };
        population.add(
            Actor::Clock(plan.amendment.clone()),
            next_hour(start),
            &[],
            &Id::literal("clock"),
        );
        population.cast(plan.players);
        Ok(population)
    }

    fn add(&mut self, actor: Actor, due: Seconds, sims: &[Id], line: &Id) {
        let place = self.actors.len();
        for sim in sims {
            self.sims.insert(sim.clone(), (place, line.clone()));
            self.report.line(line).sims += 1;
        }
        self.agenda.insert((due, place));
        self.actors.push(actor);
    }

    /// When the next step is. The clock is always due within the hour.
    pub(crate) fn due(&self) -> Seconds {
        match self.agenda.first() {
            Some((due, _)) if self.stage.link.unsent.is_empty() => *due,
            _ => self.stage.link.now(),
        }
    }

    /// Lets everyone who is due act. They must see the results before the next step.
    pub(crate) fn step(&mut self) {
        let now = self.due();
        self.stage.link.move_to(now);
        while let Some((_, place)) = self.agenda.first().copied().filter(|(due, _)| *due <= now) {
            self.agenda.pop_first();
            let actor = &mut self.actors[place];
            let stage = &mut self.stage;
            let due = match actor {
                Actor::Clock(amendment) => {
                    stage.link.push(None, Input::ClockAdvanced(Empty {}));
                    if let Some((_, book)) = amendment.take_if(|(at, _)| seconds(*at) <= now) {
                        stage.link.push(None, Input::RulesPublished(book));
                    }
                    next_hour(now)
                }
                Actor::Worker(worker) => worker.act(stage),
                Actor::Band(band) => band.act(stage),
                Actor::Resident(resident) => resident.act(stage),
                Actor::Cheat(cheat) => cheat.act(stage),
            };
            if let Some((sim, heads)) = actor.at_play() {
                self.report.line(&self.sims[sim].1).seconds += (due - now) as u64 * heads;
            }
            self.agenda.insert((due, place));
        }
    }

    pub(crate) fn observe(&mut self, result: &Derived) {
        self.stage.link.observe(result);
        self.stage.lore.observe(result);
        let sim = result
            .player
            .as_ref()
            .and_then(|player| self.sims.get(player));
        self.report.observe(
            result,
            sim.map(|(_, line)| line),
            self.stage.link.currency(),
        );
        match sim.map(|(place, _)| &mut self.actors[*place]) {
            Some(Actor::Worker(worker)) => worker.observe(&result.body),
            Some(Actor::Resident(resident)) => resident.observe(&result.body),
            _ => {}
        }
    }

    /// Starts a session now for a quarter of the workers and hunters, so that there is play at any hour.
    pub(crate) fn rouse(&mut self, now: Seconds) {
        let is_idle = |actor: &Actor| {
            matches!(actor, Actor::Worker(_) | Actor::Band(_)) && actor.at_play().is_none()
        };
        let idle: Vec<_> = self
            .agenda
            .iter()
            .copied()
            .filter(|(_, place)| is_idle(&self.actors[*place]))
            .collect();
        for (turn, (due, place)) in (0..).zip(idle.into_iter().step_by(4)) {
            self.agenda.remove(&(due, place));
            self.agenda.insert((due.min(now + 1 + turn % 10), place));
        }
    }
}

impl Actor {
    /// While a session is on: one of its sims, and how many there are.
    fn at_play(&self) -> Option<(&Id, u64)> {
        match self {
            Self::Worker(worker) => worker.is_playing().then_some((&worker.id, 1)),
            Self::Cheat(cheat) => cheat.until.map(|_| (&cheat.id, 1)),
            Self::Band(Band { group, until, .. }) => {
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
