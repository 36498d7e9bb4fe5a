//! Finds a day's longest run of actions at a steady beat.
//!
//! A person who holds the button down is as regular as a machine, but not for long: any pause ends a run.

use serde::{Deserialize, Serialize};

/// The most that a steady run's gaps differ, as their standard deviation in thousandths of their mean.
const STEADY_SPREAD: u32 = 150;
/// A run that is this uneven is given up, so that it cannot hide a steady one that follows with no pause.
const UNEVEN_SPREAD: u32 = 220;
/// Fewer gaps than this can be even or uneven by chance.
const GAPS_TO_JUDGE: u32 = 30;
/// A few slow rounds, such as emptying a furnace each time it is done, make no beat.
const GAPS_TO_COUNT: u32 = 100;
/// Rounding two times to whole seconds adds this to the variance of the gap between them, in square milliseconds.
const ROUNDING_VARIANCE: u64 = 1_000_000 / 6;

/// Actions with one timestamp make one beat.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Beat {
    /// The time of the latest beat, and how many actions it has so far.
    latest: Option<(i64, u32)>,
    /// How many the beat before it had.
    earlier_size: u32,
    run: Run,
    pub longest: Run,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Run {
    pub gaps: u32,
    pub ms: u64,
    squares: u64,
    /// Whether any gap has a part of a second.
    is_fine: bool,
}

impl Beat {
    /// All the times are of one day.
    pub(super) fn add(&mut self, at_ms: i64) {
        let Some((latest_ms, size)) = &mut self.latest else {
            self.latest = Some((at_ms, 1));
            return;
        };
        if at_ms == *latest_ms {
            *size = size.saturating_add(1);
            return;
        }
        // A game that stamps its actions in batches has even gaps, but a person fills the batches unevenly.
        let is_same_size = std::mem::replace(&mut self.earlier_size, *size) == *size;
        // A backlog goes back in time, and is then measured in its own order.
        let gap_ms = u64::try_from(at_ms - *latest_ms).ok();
        self.latest = Some((at_ms, 1));
        match gap_ms {
            Some(gap_ms) if is_same_size && self.run.fits(gap_ms) => self.lengthen(gap_ms),
            _ => self.run = Run::default(),
        }
    }

    fn lengthen(&mut self, gap_ms: u64) {
        let run = &mut self.run;
        run.gaps += 1;
        run.ms += gap_ms;
        run.squares += gap_ms * gap_ms;
        run.is_fine |= !gap_ms.is_multiple_of(1000);
        if run.gaps < GAPS_TO_JUDGE {
            return;
        }
        match run.spread() {
            ..=STEADY_SPREAD if run.gaps >= GAPS_TO_COUNT && run.ms > self.longest.ms => {
                self.longest = *run
            }
            UNEVEN_SPREAD.. => *run = Run::default(),
            _ => {}
        }
    }
}

impl Run {
    /// Whether a gap is from a third of the mean to twice it.
    fn fits(&self, gap_ms: u64) -> bool {
        let at_that_pace = gap_ms * u64::from(self.gaps);
        at_that_pace * 3 >= self.ms && at_that_pace <= self.ms * 2
    }

    pub(super) fn spread(&self) -> u32 {
        let gaps = u128::from(self.gaps);
        let total = u128::from(self.ms);
        // This is the variance times the square of the count, which keeps it whole.
        let mut variance = (gaps * u128::from(self.squares)).saturating_sub(total * total);
        // Under two seconds the rounding is all that there is to see, so nothing is allowed for it.
        if !self.is_fine && total >= 2000 * gaps {
            variance = variance.saturating_sub(u128::from(ROUNDING_VARIANCE) * gaps * gaps);
        }
        (variance.isqrt() * 1000 / total.max(1)) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::{super::route::mix, *};

    /// The minutes of the longest steady run in two hours, with times rounded down to `tick_ms`.
    fn minutes(tick_ms: i64, gap_ms: impl Fn(u64) -> i64) -> u64 {
        let mut beat = Beat::default();
        let mut at_ms = 0;
        for number in 0.. {
            at_ms += gap_ms(number);
            if at_ms > 7_200_000 {
                break;
            }
            beat.add(at_ms - at_ms % tick_ms);
        }
        beat.longest.ms / 60_000
    }

    fn between(low: i64, high: i64) -> impl Fn(u64) -> i64 {
        move |number| low + (mix(number) % (high - low + 1) as u64) as i64
    }

    #[test]
    fn a_machine_keeps_its_beat_through_jitter_ticks_and_whole_seconds() {
        for (tick_ms, low, high) in [
            (1, 4000, 4000),
            (1, 3200, 4800),
            (50, 700, 800),
            (1000, 2500, 2500),
            (1000, 2700, 3300),
            (1000, 500, 500),
        ] {
            assert_eq!(minutes(tick_ms, between(low, high)), 119, "{low} to {high}");
        }
    }

    #[test]
    fn a_person_has_none_however_the_game_rounds_or_batches_the_times() {
        for tick_ms in [1, 50, 1000, 5000, 60_000] {
            for (low, high) in [(600, 1400), (1000, 2500), (2000, 6000), (5000, 13_000)] {
                let found = minutes(tick_ms, between(low, high));
                assert!(found < 15, "{found}: {low} to {high} by {tick_ms}");
            }
        }
    }

    #[test]
    fn a_held_button_is_steady_only_until_it_is_let_go() {
        let holding = |number| if number % 800 == 0 { 2500 } else { 750 };
        assert_eq!(minutes(50, holding), 9);
    }

    #[test]
    fn a_machine_that_takes_over_with_no_pause_is_found() {
        let person = between(3000, 9000);
        let then_machine = |number| if number < 600 { person(number) } else { 6000 };
        assert!(minutes(1, then_machine) >= 55);
    }
}
