//! Who is in a line-up. The ranges of strength reach to the limits of the signs and past them, so some cheats get away.

use tollgate_events::{Amount, Id};

use super::{
    Character,
    habits::{Hours, Pace, Path},
};
use crate::{
    DAY_S, HOUR_S, MINUTE_S, Seconds, numbered,
    population::{Actor, Population, Schedule, knowledge::Knowledge},
    rng::Rng,
};

/// A paid profession, and its paid actions that anyone can do anywhere, each with its weight and its pay.
type Trade = (Id, Vec<(Id, u32, Amount)>);

struct Casting<'a> {
    population: &'a mut Population,
    seed: &'a Id,
    trades: Vec<Trade>,
    /// Of the line-up.
    number: u32,
}

impl Population {
    /// It adds nobody where the catalogue pays for nothing.
    pub(in crate::population) fn add_lineups(&mut self, count: u32, seed: &Id) {
        let trades = trades(&self.env.knowledge);
        if trades.is_empty() {
            return;
        }
        let mut casting = Casting {
            population: self,
            seed,
            trades,
            number: 0,
        };
        for number in 1..=count {
            casting.number = number;
            casting.add_bots();
            casting.add_heavy_players();
            casting.add_circles();
        }
    }
}

fn trades(knowledge: &Knowledge) -> Vec<Trade> {
    let rules = &knowledge.payout;
    let professions = knowledge.tasks.iter();
    let paid = professions.filter(|(profession, _)| knowledge.earns_coins(profession));
    let trades = paid.map(|(profession, tasks)| {
        let entries = (rules.actions.iter()).filter(|(_, entry)| entry.is_for(profession));
        let actions = entries.filter_map(|(key, entry)| {
            let action = entry.example(key);
            let task = tasks.iter().find(|task| task.action == action)?;
            let pay = rules.base(entry);
            let is_open = task.rank.is_none() && !task.once_per_chunk && pay > Amount::ZERO;
            is_open.then_some((action, task.weight, pay))
        });
        (profession.clone(), Vec::from_iter(actions))
    });
    trades.filter(|(_, actions)| !actions.is_empty()).collect()
}

impl Character {
    fn plays(&mut self, shortest_s: Seconds, longest_s: Seconds) {
        self.hours.daily.lasts_s = self.rng.between(shortest_s, longest_s);
        self.hours.weekend_s = self.hours.daily.lasts_s;
    }
}

impl Casting<'_> {
    fn add_bots(&mut self) {
        self.add("cheat_marathon", None, |bot, _| {
            bot.plays(15 * HOUR_S, DAY_S - 6 * MINUTE_S);
            let usual_s = bot.rng.between(9, 25);
            bot.pace = Pace::Human { usual_s };
        });
        self.add("cheat_metronome", None, |bot, _| {
            bot.plays(25 * MINUTE_S, 150 * MINUTE_S);
            let beat_ms = bot.rng.between(3000, 10_000);
            bot.pace = Pace::Timer {
                beat_ms,
                jitter_ms: beat_ms * bot.rng.between(0, 27) / 100,
                spare_ms: 0,
            };
        });
        self.add("cheat_route", None, |bot, _| {
            bot.plays(90 * MINUTE_S, 4 * HOUR_S);
            bot.pace = Pace::Human { usual_s: 5 };
            let stops = bot.rng.between(10, 50);
            let passes_by = bot.rng.below(8);
            bot.path = Path::round(&mut bot.rng, stops, 20, passes_by);
        });
        let best_pay = |(_, actions): &&Trade| actions.iter().map(|(.., pay)| *pay).max();
        let richest = self.trades.iter().max_by_key(best_pay).cloned();
        self.add_as("cheat_xray", None, richest, |bot, (_, actions)| {
            bot.plays(40 * MINUTE_S, 2 * HOUR_S);
            // It sees through walls, so that from a fifth to four fifths of what it finds is the best that there is.
            let percent = bot.rng.between(20, 80) as u32;
            let others: u32 = actions.iter().map(|(_, weight, _)| weight).sum();
            let best = actions.iter().max_by_key(|(.., pay)| *pay);
            let weight = others * percent / (100 - percent);
            (bot.actions).extend(best.map(|(action, ..)| (action.clone(), weight)));
        });
    }

    fn add_heavy_players(&mut self) {
        self.add("weekender", None, |player, _| {
            player.plays(30 * MINUTE_S, 2 * HOUR_S);
            player.hours.daily.starts_s = player.rng.between(8 * HOUR_S, 14 * HOUR_S);
            player.hours.weekend_s = player.rng.between(6 * HOUR_S, 15 * HOUR_S);
            let usual_s = player.rng.between(7, 18);
            player.pace = Pace::Human { usual_s };
        });
        self.add("gardener", None, |player, _| {
            player.pace = Pace::Human { usual_s: 4 };
            let plots = player.rng.between(20, 80);
            let pass_s = plots * 5;
            player.plays(2 * pass_s, 15 * pass_s);
            player.path = Path::round(&mut player.rng, plots, 1, 2);
        });
        self.add("tunneller", None, |player, _| {
            player.plays(30 * MINUTE_S, 90 * MINUTE_S);
            player.pace = Pace::Holding {
                beat_s: player.rng.between(3, 6),
                longest_s: player.rng.between(3 * MINUTE_S, 12 * MINUTE_S),
                left_s: 0,
            };
        });
        self.add("homebody", None, |player, _| {
            player.plays(HOUR_S, 3 * HOUR_S);
            let side = player.rng.between(3, 8);
            player.path = Path::field(&mut player.rng, side);
        });
    }

    /// New accounts around one player: a ring, a guild that pays dues, and friends.
    fn add_circles(&mut self) {
        let mut rng = Rng::new(self.seed, &numbered("circles", self.number));
        let collector = self.add("cheat_collector", None, |_, _| {});
        let usual_percent = rng.between(60, 100);
        for place in 1..=rng.between(4, 12) {
            let percent = (usual_percent + rng.between(-10, 10)).min(100);
            self.add_giver("cheat_feeder", place, &collector, percent);
        }
        let treasurer = self.add("treasurer", None, |_, _| {});
        let dues = rng.between(5, 35);
        for place in 1..=rng.between(5, 12) {
            let percent = if rng.percent(15) { 100 } else { dues };
            self.add_giver("guild_member", place, &treasurer, percent);
        }
        let friends = rng.between(3, 8);
        let gifts = (1..=friends).map(|place| (self.id("friend", Some(place)), 80 / friends));
        let gifts = Vec::from_iter(gifts);
        let patron = self.add("patron", None, |player, _| {
            player.plays(HOUR_S, 2 * HOUR_S);
            player.gifts = gifts;
        });
        for place in 1..=friends {
            self.add_giver("friend", place, &patron, rng.between(10, 70));
        }
    }

    fn add_giver(&mut self, kind: &'static str, place: i64, to: &Id, percent: i64) {
        self.add(kind, Some(place), |giver, _| {
            giver.gifts = vec![(to.clone(), percent)];
        });
    }

    fn id(&self, kind: &str, place: Option<i64>) -> Id {
        match place {
            Some(place) => numbered(kind, format_args!("{}.{place}", self.number)),
            None => numbered(kind, self.number),
        }
    }

    fn add(
        &mut self,
        kind: &'static str,
        place: Option<i64>,
        shape: impl FnOnce(&mut Character, &Trade),
    ) -> Id {
        self.add_as(kind, place, None, shape)
    }

    /// `shape` changes a character who would play like an ordinary worker, for 10 to 25 minutes a day.
    fn add_as(
        &mut self,
        kind: &'static str,
        place: Option<i64>,
        trade: Option<Trade>,
        shape: impl FnOnce(&mut Character, &Trade),
    ) -> Id {
        let id = self.id(kind, place);
        let mut rng = Rng::new(self.seed, &id);
        let trade = trade.unwrap_or_else(|| rng.pick(&self.trades).clone());
        let (profession, actions) = &trade;
        let link = &mut self.population.env.link;
        link.register(&id, &rng.name(), Some(profession));
        let daily = Schedule {
            starts_s: rng.between(0, DAY_S - 1),
            lasts_s: rng.between(10 * MINUTE_S, 25 * MINUTE_S),
        };
        let weighted = (actions.iter()).map(|(action, weight, _)| (action.clone(), *weight));
        let mut character = Character {
            id: id.clone(),
            until: None,
            actions: weighted.collect(),
            hours: Hours {
                daily,
                weekend_s: daily.lasts_s,
            },
            pace: Pace::Human { usual_s: 9 },
            path: Path::onward(&mut rng),
            gifts: Vec::new(),
            rng,
        };
        shape(&mut character, &trade);
        let due = character.hours.next_after(link.now());
        let actor = Actor::Character(Box::new(character));
        (self.population).add(actor, due, std::slice::from_ref(&id), &Id::literal(kind));
        id
    }
}
