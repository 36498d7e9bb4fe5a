//! Who is in a population, and when each of them plays.

use tollgate_events::{
    Amount, Id,
    input::{Coins, Input},
};

use super::{
    Actor, Habit, Population,
    band::Band,
    cheat::{Cheat, Trick},
    resident::{RESIDENTS_A_TOWN, Resident},
    worker::{Bedtime, Worker},
};
use crate::{
    DAY_S, HOUR_S, MINUTE_S, Seconds,
    field::{Group, Spot},
    hunters::{Lineup, Muster, Wealth},
    numbered,
};

/// Each so many players have one set of cheats.
const PLAYERS_A_SET_OF_CHEATS: u32 = 150;
/// By wealth.
const PURSES: [i128; 4] = [0, 200, 1000, 6000];

impl Population {
    /// A tenth are farmers, a tenth residents and three tenths hunters. All but a few cheats of the rest are workers.
    pub(super) fn cast(&mut self, players: u32) {
        let sets_of_cheats = if players < 20 {
            0
        } else {
            players.div_ceil(PLAYERS_A_SET_OF_CHEATS)
        };
        let farmers = players / 10;
        let residents = players / 10;
        let hunters = players * 3 / 10;
        let workers =
            players - farmers - residents - hunters - sets_of_cheats * Trick::ALL.len() as u32;

        let professions: Vec<_> = self.stage.lore.payout.professions.keys().cloned().collect();
        let jobs = professions
            .into_iter()
            .cycle()
            .chain(std::iter::repeat(Id::literal("miner")));
        (1..=workers)
            .zip(jobs)
            .for_each(|(number, profession)| self.add_worker(number, profession, None));
        for (number, bedtime) in
            (workers + 1..=workers + farmers).zip(Bedtime::ALL.into_iter().cycle())
        {
            self.add_worker(number, Id::literal("farmer"), Some(bedtime));
        }
        self.add_hunters(hunters as usize);
        (0..residents).for_each(|number| self.add_resident(number));
        (1..=sets_of_cheats).for_each(|number| self.add_cheats(number));
    }

    fn habit(&mut self, from_s: Seconds, to_s: Seconds) -> Habit {
        let rolls = &mut self.stage.rolls;
        Habit {
            starts_s: rolls.between(from_s, to_s - 1),
            lasts_s: rolls.between(15 * MINUTE_S, 35 * MINUTE_S),
        }
    }

    fn enrol(&mut self, id: &Id, profession: Option<&Id>) {
        let profession =
            profession.filter(|id| self.stage.lore.payout.professions.contains_key(*id));
        self.stage
            .link
            .enrol(id, &self.stage.rolls.name(), profession);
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
        self.enrol(&id, Some(&profession));
        // Someone has to found the first company.
        let wealth = if number == 1 {
            Wealth::Rich
        } else {
            Wealth::draw(&mut self.stage.rolls)
        };
        if let Some(amount) =
            Some(Amount::whole(PURSES[wealth as usize])).filter(|purse| *purse > Amount::ZERO)
        {
            let purse = Coins {
                amount,
                reason: Id::literal("starting_purse"),
                currency: None,
            };
            self.stage.link.send(&id, Input::CoinsGranted(purse));
        }
        let habit = match bedtime {
            Some(bedtime) => bedtime.habit(&mut self.stage.rolls),
            None if self.stage.lore.tiring_tool(&profession).is_some() => {
                self.habit(3 * HOUR_S, 23 * HOUR_S)
            }
            None => self.habit(0, DAY_S),
        };
        let worker = Worker::new(
            id.clone(),
            profession.clone(),
            habit,
            bedtime,
            number % 2 == 1,
            &self.stage.lore,
        );
        self.add(
            Actor::Worker(worker),
            habit.next_after(self.stage.link.now()),
            &[id],
            &profession,
        );
    }

    fn add_hunters(&mut self, mut left: usize) {
        let mut muster = Muster::new("hunter");
        while left > 0 {
            let habit = self.habit(0, DAY_S);
            let stage = &mut self.stage;
            let ground = stage.rolls.below(stage.terrain.grounds.len() as u32) as usize;
            let plan = &stage.terrain.grounds[ground];
            let home = Spot {
                ground,
                room: stage.rolls.below(plan.rooms as u32) as usize,
            };
            let mut lineup = Lineup::draw(plan.level, &mut stage.rolls);
            if lineup.roles.len() > left {
                lineup = Lineup::solo(&mut stage.rolls);
            }
            left -= lineup.roles.len();
            let members = muster.fill(&lineup, plan.level, &mut stage.rolls, &mut stage.link);
            let ids = members.iter().map(|sim| sim.id.clone()).collect::<Vec<_>>();
            let now = stage.link.now();
            let group = Group::new(self.actors.len() as u64, members, lineup.style, home, now);
            let band = Actor::Band(Band {
                group,
                habit,
                until: None,
            });
            self.add(
                band,
                habit.next_after(now),
                &ids,
                &Id::literal("field_hunter"),
            );
        }
    }

    fn add_resident(&mut self, number: u32) {
        let id = numbered("resident", number + 1);
        let town = numbered("town", number / RESIDENTS_A_TOWN + 1);
        self.enrol(&id, None);
        let resident = Resident::settle(
            id.clone(),
            town,
            number % RESIDENTS_A_TOWN,
            &mut self.stage.link,
        );
        let due = resident.turn_from(self.stage.link.now() + 1);
        self.add(
            Actor::Resident(resident),
            due,
            &[id],
            &Id::literal("resident"),
        );
    }

    /// A set plays at one time and in one place, as the pair must.
    fn add_cheats(&mut self, number: u32) {
        let habit = self.habit(3 * HOUR_S, 23 * HOUR_S);
        let habit = Habit {
            lasts_s: 30 * MINUTE_S,
            ..habit
        };
        for trick in Trick::ALL {
            let id = numbered(&trick.name(), number);
            self.enrol(&id, Some(&trick.profession()));
            let cheat = Actor::Cheat(Cheat::new(
                id.clone(),
                trick,
                habit,
                100_000 + 1000 * i64::from(number),
            ));
            self.add(
                cheat,
                habit.next_after(self.stage.link.now()),
                &[id],
                &trick.name(),
            );
        }
    }
}
