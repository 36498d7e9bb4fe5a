//! A closed population to try an economy on: workers, farmers, hunters, shopkeepers, town residents
//! and cheats.

mod cheat;
mod dealing;
mod hunting_party;
mod inventory;
mod knowledge;
mod lineup;
mod market;
mod prices;
mod report;
mod resident;
mod sheet;
mod simulation;
mod spawn;
mod tasks;
#[cfg(test)]
mod tests;
mod town;
mod town_life;
mod worker;

pub use report::Report;
pub use simulation::Simulation;
pub(crate) use simulation::is_follow_up;

use std::collections::BTreeSet;

use tollgate_engine::book::Overlay;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::Derived,
    diagnose::Fault,
    input::{ClockKind, Empty, Input, RulesPublished, WorldCreated},
    ledger::{AccountKind, Asset},
};

use self::{
    cheat::Cheat, hunting_party::HuntingParty, knowledge::Knowledge, lineup::Character,
    report::Counted, resident::Resident, sheet::Sheet, worker::Worker,
};
use crate::{
    DAY_S, HOUR_S, Seconds, field::Terrain, link::EconomyLink, playbook::Playbook, rng::Rng,
    seconds, shops::Shops,
};

/// All that decides what a population does.
#[derive(Clone)]
pub struct Plan {
    pub world: Id,
    pub seed: Id,
    pub players: u32,
    /// How many line-ups of cheats and honest look-alikes play beside them.
    pub lineups: u32,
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
    shops: Shops,
}

enum Actor {
    Clock(Option<(Timestamp, RulesPublished)>),
    Worker(Box<Worker>),
    HuntingParty(HuntingParty),
    Resident(Box<Resident>),
    Cheat(Cheat),
    Character(Box<Character>),
    /// All the shopkeepers. They also act whenever a trade has changed what they hold.
    Shops,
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
        link.set_book(Playbook::of(&knowledge.payout));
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
        let mut meta = serde_json::json!({ "players": plan.players, "start": plan.start });
        if plan.lineups > 0 {
            meta["lineups"] = plan.lineups.into();
        }
        link.unsent[0].id = Id::literal("sims");
        link.unsent[0].meta = serde_json::from_str(&meta.to_string()).ok();

        if let Some(wallet) = &knowledge.payout.payout.shared_wallet {
            link.holdings.follow(wallet);
        }
        let mut rng = Rng::new(&plan.seed, "population");
        let mut terrain = Terrain::standard(Id::literal("frontier"));
        terrain.spawn_mobs(&mut rng);
        let mut population = Self {
            env: Environment {
                link,
                rng,
                knowledge,
                terrain,
                shops: Shops::new(1),
            },
            actors: Vec::new(),
            due_queue: BTreeSet::new(),
            sims: Map::default(),
            report: Report::new(start),
        };
        population.add(
            Actor::Clock(plan.rule_change.clone()),
            next_hour(start),
            &[],
            &Id::literal("clock"),
        );
        population.spawn_players(plan.players);
        population.add_lineups(plan.lineups, &plan.seed);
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
        // Shops go first, so that none cancels an order that another sim is about to fill.
        self.env.shops.tend_changed(&mut self.env.link);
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
                Actor::Worker(worker) => {
                    env.share_wallet(&worker.sheet.id, self.sims.len());
                    worker.act(env)
                }
                Actor::HuntingParty(hunting_party) => hunting_party.act(env),
                Actor::Resident(resident) => resident.act(env),
                Actor::Cheat(cheat) => cheat.act(env),
                Actor::Character(character) => character.act(env),
                Actor::Shops => {
                    env.shops.tend_all(&mut env.link);
                    now + HOUR_S
                }
            };
            assert!(
                due > now,
                "an actor that is due again at once would never stop"
            );
            if let Some((counted, heads)) = actor.at_work(&self.sims, &env.knowledge) {
                (self.report).add_time(counted, now, (due - now) as u64 * heads);
            }
            self.due_queue.insert((due, place));
        }
    }

    pub(crate) fn observe(&mut self, result: &Derived) {
        self.env.link.observe(result);
        self.env.knowledge.observe(result);
        self.observe_moves(result);
        let knowledge = &self.env.knowledge;
        let sim = (result.player.as_ref()).and_then(|player| self.sims.get(player));
        let Some((place, line)) = sim else {
            return self.report.observe(result, None);
        };
        let actor = &mut self.actors[*place];
        match actor {
            Actor::Worker(worker) => worker.observe(&result.body),
            Actor::Resident(resident) => resident.sheet.observe(&result.body),
            _ => {}
        }
        let counted = match actor {
            Actor::Worker(_) => (actor.at_work(&self.sims, knowledge)).map(|(counted, _)| counted),
            _ => Some(Counted {
                line,
                is_income: false,
            }),
        };
        self.report.observe(result, counted);
    }

    /// A trade moves the goods of a sim other than the one whose result it is.
    fn observe_moves(&mut self, result: &Derived) {
        for moved in result.body.moves(result.player.as_ref()) {
            if matches!(&moved.asset, Asset::Currency(id) if id == self.env.link.currency()) {
                self.report.observe_coins(seconds(result.at), &moved);
                continue;
            }
            for (account, change) in [(&moved.from, -moved.amount), (&moved.to, moved.amount)] {
                if account.kind == AccountKind::Player
                    && let Some((place, _)) = self.sims.get(account.owner.as_str())
                    && let Some(sheet) = self.actors[*place].sheet()
                {
                    sheet.observe_move(&moved.asset, change);
                }
            }
        }
    }

    /// Starts a session now for a quarter of the workers and hunters, so that there is play at any
    /// hour.
    pub(crate) fn start_sessions(&mut self, now: Seconds) {
        let is_idle = |actor: &Actor| match actor {
            Actor::Worker(worker) => worker.is_away(),
            Actor::HuntingParty(party) => party.until.is_none(),
            _ => false,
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
    /// While it is at work: the line that its time counts for, and how many sims it has.
    fn at_work<'a>(
        &'a self,
        sims: &'a Map<Id, (usize, Id)>,
        knowledge: &Knowledge,
    ) -> Option<(Counted<'a>, u64)> {
        let of_sim = |sim: &Id| Counted {
            line: &sims[sim].1,
            is_income: false,
        };
        match self {
            Self::Worker(worker) => {
                let line = worker.working_as()?;
                let is_income = knowledge.earns_coins(line);
                Some((Counted { line, is_income }, 1))
            }
            Self::Cheat(cheat) => cheat.until.map(|_| (of_sim(&cheat.id), 1)),
            Self::Character(character) => character.until.map(|_| (of_sim(&character.id), 1)),
            Self::HuntingParty(HuntingParty { group, until, .. }) => {
                until.map(|_| (of_sim(&group.members[0].id), group.members.len() as u64))
            }
            Self::Clock(_) | Self::Resident(_) | Self::Shops => None,
        }
    }

    fn sheet(&mut self) -> Option<&mut Sheet> {
        match self {
            Self::Worker(worker) => Some(&mut worker.sheet),
            Self::Resident(resident) => Some(&mut resident.sheet),
            _ => None,
        }
    }
}

impl Environment {
    /// Where everyone has one wallet, a sim takes an equal part of it to be its own.
    fn share_wallet(&mut self, sim: &Id, sims: usize) {
        if let Some(wallet) = &self.knowledge.payout.payout.shared_wallet {
            let part = self.link.balance(wallet).millionths() / sims as i128;
            self.link.set_balance(sim, Amount::from_millionths(part));
        }
    }

    /// What an action says of the night. Unless the book reads the world's clock, a game's own day lasts
    /// twenty minutes, and its last third is dark.
    fn night(&self) -> Option<bool> {
        let is_the_games = self.knowledge.payout.links.night.is_none();
        (is_the_games && self.link.now().rem_euclid(1200) >= 800).then_some(true)
    }
}

fn next_hour(now: Seconds) -> Seconds {
    now - now.rem_euclid(HOUR_S) + HOUR_S
}
