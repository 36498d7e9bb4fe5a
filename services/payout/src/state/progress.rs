//! How far a player has come with goals, quests and loot tables.

use serde::{Deserialize, Serialize};
use tollgate_collections::{SharedDefault, VecMap, shared_default};
use tollgate_decider::KEPT_DAYS;
use tollgate_events::{
    Day, Id, Map, Measure,
    derived::{DerivedBody, GoalAdvanced},
};
use tollgate_links::{Reset, Track};

/// Past the oldest day that an event can count for, with room for any time zone.
const KEPT: i32 = KEPT_DAYS as i32 + 2;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    goals: VecMap<Id, GoalProgress>,
    pub draws: VecMap<Id, Draws>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct GoalProgress {
    pub is_started: bool,
    /// In all its periods.
    pub completions: u32,
    /// One for each period that an event can still count for. So a late or a wrong stamp touches only its own.
    tallies: Vec<Tally>,
    /// For a streak: the first and the last of each run of days.
    runs: Vec<(Day, Day)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    period: Option<Day>,
    /// How many steps are done.
    pub steps_done: usize,
    /// In the step after those.
    pub count: Measure,
    pub is_completed: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Draws {
    pub count: u64,
    pub misses: u32,
}

shared_default!(GoalProgress);

impl Progress {
    pub(crate) fn of(&self, goal: &Id) -> &GoalProgress {
        self.goals
            .get(goal)
            .unwrap_or_else(|| GoalProgress::shared_default())
    }

    /// The first of those that `track` comes after which is not complete on `day`.
    pub(crate) fn locked_by<'a>(
        &self,
        tracks: &Map<Id, Track>,
        track: &'a Track,
        day: Day,
    ) -> Option<&'a Id> {
        let is_open = |id: &&Id| {
            !self
                .of(id)
                .tally(tracks[*id].reset.period_of(day))
                .is_completed
        };
        track.after.iter().find(is_open)
    }

    /// Whether an event of this type changes it.
    pub(crate) fn reads(body: &DerivedBody) -> bool {
        use DerivedBody::*;
        matches!(
            body,
            GoalStarted(_) | GoalAdvanced(_) | GoalCompleted(_) | LootDrawn(_)
        )
    }

    pub(crate) fn evolve(&mut self, body: &DerivedBody) {
        match body {
            DerivedBody::GoalStarted(started) => {
                self.goals.or_default(&started.goal).is_started = true
            }
            DerivedBody::GoalAdvanced(advanced) => {
                self.goals.or_default(&advanced.goal).advance(advanced)
            }
            DerivedBody::GoalCompleted(completed) => {
                let goal = self.goals.or_default(&completed.goal);
                goal.completions = goal.completions.saturating_add(1);
                goal.tally_mut(completed.period).is_completed = true;
            }
            DerivedBody::LootDrawn(drawn) => {
                *self.draws.or_default(&drawn.table) = Draws {
                    count: drawn.draw,
                    misses: drawn.misses,
                };
            }
            _ => {}
        }
    }

    /// Drops the periods and the runs of a goal that no event can count for any more.
    pub(crate) fn forget_old(&mut self, id: &Id, reset: Reset, today: Day) {
        let goal = self.goals.or_default(id);
        // A goal that never resets has periods only from an earlier book, which a later one may bring back.
        let days = reset.days().unwrap_or(7);
        goal.tallies.retain(|tally| {
            tally
                .period
                .is_none_or(|first| today.since(first) < days + KEPT)
        });
        goal.runs.retain(|(_, last)| today.since(*last) <= KEPT);
    }
}

impl GoalProgress {
    pub(crate) fn tally(&self, period: Option<Day>) -> Tally {
        let found = self.tallies.iter().find(|tally| tally.period == period);
        found.copied().unwrap_or_default()
    }

    pub(crate) fn has_day(&self, day: Day) -> bool {
        self.runs
            .iter()
            .any(|(first, last)| (*first..=*last).contains(&day))
    }

    /// The days in a row that there are with `day`, within its period.
    pub(crate) fn streak_with(&self, day: Day, reset: Reset) -> i32 {
        let (mut first, mut last) = self.run_with(day);
        if let Some((start, days)) = reset.period_of(day).zip(reset.days()) {
            first = first.max(start);
            last = last.min(start.plus(days - 1));
        }
        last.since(first) + 1
    }

    /// A streak stands until a whole day has gone by with nothing.
    pub(crate) fn streak_on(&self, today: Day, reset: Reset) -> i32 {
        let yesterday = today.plus(-1);
        let stands =
            |day: &Day| self.has_day(*day) && reset.period_of(*day) == reset.period_of(today);
        [today, yesterday]
            .into_iter()
            .find(stands)
            .map_or(0, |day| self.streak_with(day, reset))
    }

    fn run_with(&self, day: Day) -> (Day, Day) {
        let touching = self.runs.iter().filter(|run| touches(**run, day));
        touching.fold((day, day), |(first, last), run| {
            (first.min(run.0), last.max(run.1))
        })
    }

    fn advance(&mut self, advanced: &GoalAdvanced) {
        if let Some(day) = advanced.day {
            let joined = self.run_with(day);
            self.runs.retain(|run| !touches(*run, day));
            self.runs.push(joined);
            return;
        }
        let is_done = advanced.count >= Measure::whole(advanced.target.into());
        let tally = self.tally_mut(advanced.period);
        tally.steps_done = (advanced.step as usize).saturating_sub(usize::from(!is_done));
        tally.count = if is_done {
            Measure::default()
        } else {
            advanced.count
        };
    }

    fn tally_mut(&mut self, period: Option<Day>) -> &mut Tally {
        let place = self.tallies.iter().position(|tally| tally.period == period);
        let place = place.unwrap_or_else(|| {
            self.tallies.reserve_exact(1);
            self.tallies.push(Tally {
                period,
                ..Tally::default()
            });
            self.tallies.len() - 1
        });
        &mut self.tallies[place]
    }
}

fn touches((first, last): (Day, Day), day: Day) -> bool {
    (first.plus(-1)..=last.plus(1)).contains(&day)
}
