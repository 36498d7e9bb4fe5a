//! Goals' tallies and traits' counts. Nearly every action can move them, so each is written once a batch.

use tollgate_events::{
    Amount, Day, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, GoalAdvanced},
};

use super::fold::ENTRY_BYTES;
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row, upsert},
};

row! {
    struct TallyRow {
        world: Id,
        player: Id,
        goal: Id,
        period: Option<i32>,
        started: bool,
        completed: bool,
        steps_done: Option<i32>,
        count: Option<Amount>,
        /// With commas between them.
        days: String,
    }
}

row! {
    struct TraitRow {
        world: Id,
        player: Id,
        profession: Id,
        r#trait: Id,
        points: i64,
    }
}

#[derive(Default)]
struct Tally {
    started: bool,
    completed: bool,
    /// The steps that are done, and the count in the next.
    reached: Option<(i32, Amount)>,
    days: Vec<i32>,
}

#[derive(Default)]
pub(super) struct Progress {
    /// By player, world, goal and period.
    tallies: Map<(Id, Id, Id, Option<i32>), Tally>,
    /// The change in points, by player, world, profession and trait.
    traits: Map<(Id, Id, Id, Id), i64>,
}

impl Progress {
    pub(super) fn add(&mut self, derived: &Derived) {
        let Some(player) = &derived.player else {
            return;
        };
        let world = &derived.world;
        let mut feed = |profession: &Id, traits: &[Id], points: i64| {
            for id in traits {
                let key = (
                    player.clone(),
                    world.clone(),
                    profession.clone(),
                    id.clone(),
                );
                *self.traits.entry(key).or_default() += points;
            }
        };
        let key = |goal: &Id, period: Option<Day>| {
            (
                player.clone(),
                world.clone(),
                goal.clone(),
                period.map(since_1970),
            )
        };
        match &derived.body {
            DerivedBody::GoalStarted(started) => {
                self.tallies
                    .entry(key(&started.goal, None))
                    .or_default()
                    .started = true
            }
            DerivedBody::GoalAdvanced(advanced) => {
                let key = key(&advanced.goal, advanced.period);
                self.tallies.entry(key).or_default().advance(advanced)
            }
            DerivedBody::GoalCompleted(completed) => {
                let key = key(&completed.goal, completed.period);
                self.tallies.entry(key).or_default().completed = true
            }
            DerivedBody::TraitsFed(fed) => feed(&fed.profession, &fed.traits, fed.points as i64),
            DerivedBody::ReversalLifted(lifted) => {
                if let Some(xp) = &lifted.xp {
                    feed(&xp.profession, &lifted.traits, lifted.trait_points as i64);
                }
            }
            DerivedBody::ReversalApplied(applied) => {
                if let Some(xp) = &applied.xp {
                    feed(
                        &xp.profession,
                        &applied.traits,
                        -(applied.trait_points as i64),
                    );
                }
            }
            _ => {}
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        (self.tallies.len() + self.traits.len()) * ENTRY_BYTES
    }

    pub(super) async fn write(mut self, transaction: &Transaction<'_>) -> Result<(), Error> {
        // So that each row's place in the index is near the last one's.
        self.tallies.sort_unstable_keys();
        let tallies = self.tallies.into_iter();
        let tallies = Vec::from_iter(tallies.map(|((player, world, goal, period), tally)| {
            let (steps_done, count) = tally.reached.unzip();
            TallyRow {
                world,
                player,
                goal,
                period,
                started: tally.started,
                completed: tally.completed,
                steps_done,
                count,
                days: Vec::from_iter(tally.days.iter().map(i32::to_string)).join(","),
            }
        }));
        execute(
            transaction,
            include_str!("sql/upsert_tallies.sql"),
            &tallies,
        )
        .await?;
        let traits = self.traits.into_iter();
        let traits =
            Vec::from_iter(
                traits.map(|((player, world, profession, id), points)| TraitRow {
                    world,
                    player,
                    profession,
                    r#trait: id,
                    points,
                }),
            );
        upsert(
            transaction,
            "traits",
            include_str!("sql/merge_traits.sql"),
            &traits,
        )
        .await
    }
}

impl Tally {
    fn advance(&mut self, advanced: &GoalAdvanced) {
        let step = advanced.step as i32;
        match advanced.day {
            Some(day) => self.days.push(since_1970(day)),
            None if ends_step(advanced) => self.reached = Some((step, Amount::ZERO)),
            None => self.reached = Some((step - 1, advanced.count.into())),
        }
    }
}

pub(super) fn ends_step(advanced: &GoalAdvanced) -> bool {
    Amount::from(advanced.count) >= Amount::from(advanced.target)
}

fn since_1970(day: Day) -> i32 {
    day.since(Day::of(Timestamp::default(), 0))
}
