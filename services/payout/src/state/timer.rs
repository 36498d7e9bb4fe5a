//! When one timed effect is on for one player.

use serde::{Deserialize, Serialize};
use tollgate_decider::oldest_priced;
use tollgate_events::{Id, Measure, Timestamp};

/// For a world whose clock stands still, where nothing grows old.
const MAX_ENDED_PERIODS: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Timer {
    /// In order of time. None overlaps another.
    periods: Vec<Period>,
    /// From this time on, the periods have one level and no gap. However many a player stacks up, they count as one.
    unbroken_from: Timestamp,
}

/// Time that one purchase paid for. One that arrives late may have several, around those of later purchases.
#[derive(Clone, Serialize, Deserialize)]
struct Period {
    from: Timestamp,
    until: Timestamp,
    level: Option<u32>,
    /// The id of the `shop.ordered`.
    order: Id,
}

/// Periods of one level that follow each other with no gap.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub until: Timestamp,
    pub level: Option<u32>,
}

impl Period {
    fn runs_into(&self, next: &Self) -> bool {
        self.until == next.from && self.level == next.level
    }
}

impl Timer {
    pub(crate) fn is_on(&self, at: Timestamp) -> bool {
        self.covering(at).is_some()
    }

    pub(crate) fn level(&self, at: Timestamp) -> Option<u32> {
        self.covering(at)?.level
    }

    /// The stretch that `at` is in.
    pub(crate) fn running(&self, at: Timestamp) -> Option<Stretch> {
        let level = self.covering(at)?.level;
        let mut until = at;
        for (from, period) in self.stretches(at) {
            if from > until || period.level != level {
                break;
            }
            until = period.until;
        }
        Some(Stretch { until, level })
    }

    /// The last stretch, unless it has ended by `at`.
    pub(crate) fn last_after(&self, at: Timestamp) -> Option<Stretch> {
        self.not_ended(at).last().map(|period| Stretch {
            until: period.until,
            level: period.level,
        })
    }

    /// When the last period ends.
    pub(crate) fn last_until(&self) -> Option<Timestamp> {
        self.periods.last().map(|period| period.until)
    }

    /// When `duration` is used up, counting from `at` only the time that is not paid for yet.
    ///
    /// The error is a stretch of another level that is in the way.
    pub(crate) fn extended(
        &self,
        level: Option<u32>,
        at: Timestamp,
        duration: Measure,
    ) -> Result<Timestamp, Stretch> {
        let mut until = at.plus(duration);
        for (from, period) in self.stretches(at) {
            if from >= until {
                break;
            }
            let from = from.max(at);
            if period.level != level
                && let Some(other) = self.running(from)
            {
                return Err(other);
            }
            until = until.plus(period.until.seconds_since(from));
        }
        Ok(until)
    }

    /// Gives `order` all the time from `at` to `until` that is not paid for yet.
    pub(crate) fn add(&mut self, order: &Id, level: Option<u32>, at: Timestamp, until: Timestamp) {
        let mut from = at;
        let mut place = self.periods.len() - self.not_ended(at).len();
        while from < until {
            match self.periods.get(place) {
                Some(next) if self.unbroken_from <= next.from && next.from <= from => {
                    place = self.periods.len() - 1;
                    from = self.periods[place].until;
                }
                Some(next) if next.from <= from => from = next.until,
                next => {
                    let period = Period {
                        from,
                        until: next.map_or(until, |next| next.from.min(until)),
                        level,
                        order: order.clone(),
                    };
                    from = period.until;
                    let goes_on = |last: &Period| last.runs_into(&period);
                    if next.is_none() && !self.periods.last().is_some_and(goes_on) {
                        self.unbroken_from = period.from;
                    }
                    self.periods.insert(place, period);
                }
            }
            place += 1;
        }
    }

    /// The purchases that have time left at `at`.
    pub(crate) fn orders_left(&self, at: Timestamp) -> impl Iterator<Item = &Id> {
        self.not_ended(at).iter().map(|period| &period.order)
    }

    /// Takes away what `order` has not used by `at`. The purchases that waited behind it move up.
    pub(crate) fn take_back(&mut self, order: &Id, at: Timestamp) {
        let first = self.periods.len() - self.not_ended(at).len();
        let mut gap: Option<(Timestamp, Timestamp)> = None;
        for period in &mut self.periods[first..] {
            let was_until = period.until;
            if let Some((from, _)) = gap.filter(|(_, until)| *until == period.from) {
                period.until = from.plus(period.until.seconds_since(period.from));
                period.from = from;
            }
            if period.order == *order {
                period.until = period.from.max(at);
            }
            gap = Some((period.until, was_until));
        }
        self.periods.retain(|period| period.from < period.until);
        let stretch = self.periods.chunk_by(Period::runs_into).next_back();
        self.unbroken_from = stretch.map(|periods| periods[0].from).unwrap_or_default();
    }

    /// Before a purchase at `at`, given the world's clock.
    pub(crate) fn forget_old(&mut self, clock: Timestamp, at: Timestamp) {
        let ended_by = |at| self.periods.len() - self.not_ended(at).len();
        let too_old = ended_by(oldest_priced(clock).min(at));
        let too_many = ended_by(at).saturating_sub(MAX_ENDED_PERIODS);
        self.periods.drain(..too_old.max(too_many));
    }

    /// The start and the rest of each period that has not ended by `at`, with the unbroken ones at the end as one.
    fn stretches(&self, at: Timestamp) -> impl Iterator<Item = (Timestamp, Stretch)> {
        let periods = self.not_ended(at);
        let broken = periods.partition_point(|period| period.from < self.unbroken_from);
        let (broken, unbroken) = periods.split_at(broken);
        let ends = broken.iter().map(|period| (period, period));
        ends.chain(unbroken.first().zip(unbroken.last()))
            .map(|(first, &Period { until, level, .. })| (first.from, Stretch { until, level }))
    }

    fn covering(&self, at: Timestamp) -> Option<&Period> {
        self.not_ended(at)
            .first()
            .filter(|period| period.from <= at)
    }

    fn not_ended(&self, at: Timestamp) -> &[Period] {
        &self.periods[self.periods.partition_point(|period| period.until <= at)..]
    }
}

#[cfg(test)]
mod tests {
    use tollgate_decider::Dice;

    use super::*;

    fn second(second: u64) -> Timestamp {
        Timestamp::default().plus_s(second as i64)
    }

    #[test]
    fn purchases_that_stack_up_count_as_one_stretch() {
        let mut timer = Timer::default();
        for _ in 0..100 {
            let until = timer.extended(None, second(0), Measure::whole(60));
            timer.add(&Id::literal("order"), None, second(0), until.ok().unwrap());
        }
        assert_eq!(timer.last_until(), Some(second(6000)));
        assert_eq!(timer.stretches(second(0)).count(), 1);
    }

    #[test]
    fn counting_them_as_one_changes_no_answer() {
        for seed in 0..40 {
            let dice = Dice::new(&seed.to_string().parse().unwrap());
            let mut timers = [Timer::default(), Timer::default()];
            for step in 0..60_u8 {
                let roll = |what: u8, bound| dice.below(bound, &[&[step, what]]);
                let order = |number: u64| number.to_string().parse::<Id>().unwrap();
                let at = second(roll(0, 100) * 10);
                let level = Some(u32::from(roll(1, 6) == 0));
                // The second takes its periods one by one.
                timers[1].unbroken_from = second(1_000_000);
                let [quick, plain] = timers.each_mut().map(|timer| {
                    let running = timer.running(at).map(|stretch| stretch.until);
                    let until = timer.extended(level, at, Measure::whole(40));
                    match until {
                        _ if roll(2, 5) == 0 => timer.take_back(&order(roll(3, 60)), at),
                        Ok(until) => timer.add(&order(step.into()), level, at, until),
                        Err(_) => {}
                    }
                    let until = until.map_err(|other| other.until);
                    (running, until, serde_json::json!(timer.periods))
                });
                assert_eq!(quick, plain, "seed {seed}, step {step}");
            }
        }
    }
}
