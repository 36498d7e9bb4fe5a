//! Who is in a population, and when each of them plays.

use tollgate_events::{
    Amount, Id,
    input::{Coins, Input},
};

use super::{
    Actor, Population, Schedule,
    cheat::{Cheat, CheatKind},
    hunting_party::HuntingParty,
    resident::Resident,
    sheet::Sheet,
    worker::{Bedtime, Worker},
};
use crate::{
    DAY_S, HOUR_S, MINUTE_S, Seconds,
    field::{Group, Spot},
    hunters::{HunterPool, Lineup, Wealth},
    numbered,
    shops::Shops,
};

/// A population has one cheat of each kind for every this many players.
const PLAYERS_PER_CHEAT_SET: u32 = 150;
/// And one shop for every this many, where the book gives shops anything to deal in.
const PLAYERS_PER_SHOP: u32 = 25;
/// How long a day's session is, in minutes, for what percentage of players.
const SESSIONS: [(Seconds, Seconds, u32); 3] = [(10, 18, 50), (20, 35, 28), (40, 60, 22)];
/// A worker's starting coins, indexed by wealth.
const STARTING_BALANCES: [i128; 4] = [0, 200, 1000, 6000];

impl Population {
    /// A tenth are farmers, a tenth residents and three tenths hunters. All but a few cheats and
    /// shopkeepers of the rest are workers. Those for whom the catalogue has no work are residents.
    pub(super) fn spawn_players(&mut self, players: u32) {
        let knowledge = &self.env.knowledge;
        let book = self.env.link.book();
        let professions = Vec::from_iter(knowledge.tasks.keys().cloned());
        let can_cheat = players >= 20 && CheatKind::Macro.choose_work(knowledge).is_some();
        let sets_of_cheats = u32::from(can_cheat) * players.div_ceil(PLAYERS_PER_CHEAT_SET);
        let has_shops = players >= 10 && !book.wares.is_empty();
        let shops = u32::from(has_shops) * players.div_ceil(PLAYERS_PER_SHOP);
        let hunters = u32::from(book.profession.is_some()) * (players * 3 / 10);
        let rest = players - hunters - shops - sets_of_cheats * CheatKind::ALL.len() as u32;
        let (farmers, residents) = match professions.is_empty() {
            true => (0, rest),
            false => (players / 10, players / 10),
        };
        let workers = rest - farmers - residents;

        // Bedtime matters most to those whose work takes energy.
        let mut tiring = professions.clone();
        if tiring.iter().any(|id| knowledge.is_tiring(id)) {
            tiring.retain(|id| knowledge.is_tiring(id));
        }
        for (number, profession) in (1..=workers).zip(professions.into_iter().cycle()) {
            self.add_worker(number, profession, None);
        }
        let bedtimes = Bedtime::ALL.into_iter().cycle();
        for (place, bedtime) in (0..farmers).zip(bedtimes) {
            // Each profession gets one of each bedtime, so that the night's pay favours none.
            let profession = tiring[place as usize / Bedtime::ALL.len() % tiring.len()].clone();
            self.add_worker(workers + place + 1, profession, Some(bedtime));
        }
        self.add_hunters(hunters as usize);
        self.add_shops(shops);
        for number in 0..residents {
            self.add_resident(number);
        }
        for number in 1..=sets_of_cheats {
            self.add_cheats(number);
        }
    }

    fn schedule(&mut self, from_s: Seconds, to_s: Seconds) -> Schedule {
        let rng = &mut self.env.rng;
        let session = rng.weighted(&SESSIONS, |(.., percent)| *percent);
        let (shortest, longest, _) = session.expect("some sessions have a share");
        Schedule {
            starts_s: rng.between(from_s, to_s - 1),
            lasts_s: rng.between(shortest * MINUTE_S, longest * MINUTE_S),
        }
    }

    fn register(&mut self, id: &Id, profession: Option<&Id>) {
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
            None if self.env.knowledge.is_tiring(&profession) => {
                self.schedule(3 * HOUR_S, 23 * HOUR_S)
            }
            None => self.schedule(0, DAY_S),
        };
        let worker = Worker::new(
            Sheet::new(id.clone(), &self.env.knowledge),
            profession.clone(),
            schedule,
            bedtime,
            number % 2 == 1,
        );
        self.add(
            Actor::Worker(Box::new(worker)),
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

    fn add_shops(&mut self, count: u32) {
        if count == 0 {
            return;
        }
        let ids = Vec::from_iter((1..=count).map(|number| numbered("shopkeeper", number)));
        let env = &mut self.env;
        env.shops = Shops::new(ids.len());
        for id in &ids {
            env.shops.open(id, &env.rng.name(), &mut env.link);
        }
        let due = env.link.now() + 1;
        self.add(Actor::Shops, due, &ids, &Id::literal("shopkeeper"));
    }

    fn add_resident(&mut self, number: u32) {
        let id = numbered("resident", number + 1);
        self.register(&id, None);
        let resident = Resident::new(id.clone(), number, &mut self.env);
        self.add(
            Actor::Resident(Box::new(resident)),
            self.env.link.now() + 1,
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
            let (profession, action) =
                (kind.choose_work(&self.env.knowledge)).expect("every kind has work where one has");
            let id = numbered(&kind.name(), number);
            self.register(&id, Some(&profession));
            let cheat = Actor::Cheat(Cheat::new(
                id.clone(),
                kind,
                action,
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
