//! Who is in a population, and when each of them plays.

use tollgate_events::{
    Amount, Id,
    input::{Coins, Input},
};

use super::{
    Actor, Population, Schedule,
    cheat::{Cheat, CheatKind},
    hunting_party::HuntingParty,
    resident::{RESIDENTS_PER_TOWN, Resident},
    worker::{Bedtime, Worker},
};
use crate::{
    DAY_S, HOUR_S, MINUTE_S, Seconds,
    field::{Group, Spot},
    hunters::{HunterPool, Lineup, Wealth},
    numbered,
};

/// A population has one cheat of each kind for every this many players.
const PLAYERS_PER_CHEAT_SET: u32 = 150;
/// A worker's starting coins, indexed by wealth.
const STARTING_BALANCES: [i128; 4] = [0, 200, 1000, 6000];

impl Population {
    /// A tenth are farmers, a tenth residents and three tenths hunters. All but a few cheats of the
    /// rest are workers.
    pub(super) fn spawn_players(&mut self, players: u32) {
        let sets_of_cheats = if players < 20 {
            0
        } else {
            players.div_ceil(PLAYERS_PER_CHEAT_SET)
        };
        let farmers = players / 10;
        let residents = players / 10;
        let hunters = players * 3 / 10;
        let workers =
            players - farmers - residents - hunters - sets_of_cheats * CheatKind::ALL.len() as u32;

        let professions: Vec<_> = self
            .env
            .knowledge
            .payout
            .professions
            .keys()
            .cloned()
            .collect();
        let jobs = professions
            .into_iter()
            .cycle()
            .chain(std::iter::repeat(Id::literal("miner")));
        for (number, profession) in (1..=workers).zip(jobs) {
            self.add_worker(number, profession, None);
        }
        for (number, bedtime) in
            (workers + 1..=workers + farmers).zip(Bedtime::ALL.into_iter().cycle())
        {
            self.add_worker(number, Id::literal("farmer"), Some(bedtime));
        }
        self.add_hunters(hunters as usize);
        for number in 0..residents {
            self.add_resident(number);
        }
        for number in 1..=sets_of_cheats {
            self.add_cheats(number);
        }
    }

    fn schedule(&mut self, from_s: Seconds, to_s: Seconds) -> Schedule {
        let rng = &mut self.env.rng;
        Schedule {
            starts_s: rng.between(from_s, to_s - 1),
            lasts_s: rng.between(15 * MINUTE_S, 35 * MINUTE_S),
        }
    }

    fn register(&mut self, id: &Id, profession: Option<&Id>) {
        let profession =
            profession.filter(|id| self.env.knowledge.payout.professions.contains_key(*id));
        self.env.link.register(id, &self.env.rng.name(), profession);
    }

    fn add_worker(&mut self, number: u32, profession: Id, bedtime: Option<Bedtime>) {
        let id = numbered(
            if bedtime.is_some() {
                "farmer"
            } else {
                "worker"
            },
            number,
        );
        self.register(&id, Some(&profession));
        // Someone has to found the first company.
        let wealth = if number == 1 {
            Wealth::Rich
        } else {
            Wealth::draw(&mut self.env.rng)
        };
        let amount = Amount::whole(STARTING_BALANCES[wealth as usize]);
        if amount > Amount::ZERO {
            let purse = Coins {
                amount,
                reason: Id::literal("starting_purse"),
                currency: None,
            };
            self.env.link.send(&id, Input::CoinsGranted(purse));
        }
        let schedule = match bedtime {
            Some(bedtime) => bedtime.schedule(&mut self.env.rng),
            None if self.env.knowledge.tiring_tool(&profession).is_some() => {
                self.schedule(3 * HOUR_S, 23 * HOUR_S)
            }
            None => self.schedule(0, DAY_S),
        };
        let worker = Worker::new(
            id.clone(),
            profession.clone(),
            schedule,
            bedtime,
            number % 2 == 1,
            &self.env.knowledge,
        );
        self.add(
            Actor::Worker(worker),
            schedule.next_after(self.env.link.now()),
            &[id],
            &profession,
        );
    }

    fn add_hunters(&mut self, mut left: usize) {
        let mut pool = HunterPool::new("hunter");
        while left > 0 {
            let schedule = self.schedule(0, DAY_S);
            let env = &mut self.env;
            let ground = env.rng.below(env.terrain.grounds.len() as u32) as usize;
            let plan = &env.terrain.grounds[ground];
            let home = Spot {
                ground,
                room: env.rng.below(plan.rooms as u32) as usize,
            };
            let mut lineup = Lineup::draw(plan.level, &mut env.rng);
            if lineup.roles.len() > left {
                lineup = Lineup::solo(&mut env.rng);
            }
            left -= lineup.roles.len();
            let members = pool.fill(&lineup, plan.level, &mut env.rng, &mut env.link);
            let ids = members.iter().map(|sim| sim.id.clone()).collect::<Vec<_>>();
            let now = env.link.now();
            let group = Group::new(self.actors.len() as u64, members, lineup.style, home, now);
            let hunting_party = Actor::HuntingParty(HuntingParty {
                group,
                schedule,
                until: None,
            });
            self.add(
                hunting_party,
                schedule.next_after(now),
                &ids,
                &Id::literal("field_hunter"),
            );
        }
    }

    fn add_resident(&mut self, number: u32) {
        let id = numbered("resident", number + 1);
        let town = numbered("town", number / RESIDENTS_PER_TOWN + 1);
        self.register(&id, None);
        let resident = Resident::settle(
            id.clone(),
            town,
            number % RESIDENTS_PER_TOWN,
            &mut self.env.link,
        );
        let due = resident.turn_from(self.env.link.now() + 1);
        self.add(
            Actor::Resident(resident),
            due,
            &[id],
            &Id::literal("resident"),
        );
    }

    /// Adds one cheat of each kind. They share a schedule and a place, since the placer and the
    /// breaker work together.
    fn add_cheats(&mut self, number: u32) {
        let schedule = self.schedule(3 * HOUR_S, 23 * HOUR_S);
        let schedule = Schedule {
            lasts_s: 30 * MINUTE_S,
            ..schedule
        };
        for kind in CheatKind::ALL {
            let id = numbered(&kind.name(), number);
            self.register(&id, Some(&kind.profession()));
            let cheat = Actor::Cheat(Cheat::new(
                id.clone(),
                kind,
                schedule,
                100_000 + 1000 * i64::from(number),
            ));
            self.add(
                cheat,
                schedule.next_after(self.env.link.now()),
                &[id],
                &kind.name(),
            );
        }
    }
}
