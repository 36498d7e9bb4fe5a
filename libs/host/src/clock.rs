//! The real time. The host's clock is checked against one that only counts, since a night cannot be struck back.

use std::{
    fmt,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use nix::time::{ClockId, clock_gettime};
use tollgate_events::Timestamp;

const SECOND: i64 = 1_000_000;
/// A smaller step is followed at once. It is well under the five minutes that an event may be ahead.
const MAX_STEP: i64 = 120 * SECOND;
const MIN_HOLD: i64 = 30 * SECOND;
/// The further the jump, the more harm if it is wrong, and the longer it must last to be believed.
const JUMP_FOR_HOLD: i64 = 1000;

/// These count on while the machine sleeps, so waking is no jump.
#[cfg(target_os = "linux")]
const COUNTER: ClockId = ClockId::CLOCK_BOOTTIME;
#[cfg(not(target_os = "linux"))]
const COUNTER: ClockId = ClockId::CLOCK_MONOTONIC;

static CLOCK: LazyLock<Mutex<Clock>> = LazyLock::new(|| {
    Mutex::new(Clock {
        offset: host() - counter(),
        jump: None,
    })
});

/// All times are in microseconds.
struct Clock {
    /// The real time less the counter.
    offset: i64,
    /// The host's offset, and the counter when that was first seen, while it is not believed.
    jump: Option<(i64, i64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reading {
    pub now: Timestamp,
    pub hold: Option<Hold>,
}

/// The host's clock has jumped, and time goes on from where it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hold {
    pub host: Timestamp,
    /// How much longer the host's clock must stay there to be believed.
    pub left_s: i64,
}

pub fn read() -> Reading {
    lock().read(counter(), host())
}

/// For a process that has just started, and so has only the host's word. `other` is another machine's time.
pub fn compare_with(other: Timestamp) {
    lock().compare_with(counter(), other.micros());
}

impl Clock {
    fn read(&mut self, counter: i64, host: i64) -> Reading {
        let offset = host - counter;
        let since = match self.jump {
            Some((seen, since)) if (offset - seen).abs() <= MAX_STEP => since,
            _ => counter,
        };
        let step = (offset - self.offset).abs();
        let left = since + (step / JUMP_FOR_HOLD).max(MIN_HOLD) - counter;
        self.jump = (step > MAX_STEP && left > 0).then_some((offset, since));
        if self.jump.is_none() {
            self.offset = offset;
        }
        Reading {
            now: Timestamp::from_micros(counter + self.offset),
            hold: self.jump.map(|_| Hold {
                host: Timestamp::from_micros(host),
                left_s: left / SECOND + 1,
            }),
        }
    }

    /// It takes the earlier of the two, since a strike that is late can still be made.
    fn compare_with(&mut self, counter: i64, other: i64) {
        if other - counter < self.offset - MAX_STEP {
            self.offset = other - counter;
        }
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the host's clock has jumped to {}, and nothing is struck for that unless it stays there for {} s more",
            self.host, self.left_s
        )
    }
}

fn lock() -> MutexGuard<'static, Clock> {
    CLOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

fn host() -> i64 {
    let since_1970 = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    since_1970.as_micros() as i64
}

fn counter() -> i64 {
    let counted = clock_gettime(COUNTER).expect("every supported system has this clock");
    std::time::Duration::from(counted).as_micros() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: i64 = 1_800_000_000;
    const YEAR: i64 = 365 * 86_400;

    fn started() -> Clock {
        Clock {
            offset: START * SECOND,
            jump: None,
        }
    }

    /// In seconds: how far the time is from where counting has brought it, and whether it is held.
    fn at(clock: &mut Clock, counter_s: i64, error_s: i64) -> (i64, bool) {
        let reading = clock.read(counter_s * SECOND, (START + counter_s + error_s) * SECOND);
        let moved_s = reading.now.micros() / SECOND - START - counter_s;
        (moved_s, reading.hold.is_some())
    }

    #[test]
    fn a_jump_that_is_taken_back_never_shows() {
        for error_s in [YEAR, -YEAR, 121] {
            let clock = &mut started();
            assert_eq!(at(clock, 1, error_s), (0, true));
            assert_eq!(at(clock, 4, error_s), (0, true));
            assert_eq!(at(clock, 5, 0), (0, false));
        }
    }

    #[test]
    fn a_small_step_is_followed_and_a_jump_once_it_has_lasted() {
        assert_eq!(at(&mut started(), 1, 119), (119, false));
        for (error_s, hold_s) in [(8 * 3600, 30), (YEAR, 31_536), (-YEAR, 31_536)] {
            let clock = &mut started();
            assert_eq!(at(clock, 10, error_s), (0, true));
            assert_eq!(at(clock, 9 + hold_s, error_s), (0, true));
            assert_eq!(at(clock, 10 + hold_s, error_s), (error_s, false));
        }
    }

    #[test]
    fn a_second_jump_starts_its_own_hold() {
        let clock = &mut started();
        at(clock, 0, YEAR);
        assert_eq!(at(clock, 1000, 3600), (0, true));
        assert_eq!(at(clock, 1030, 3600), (3600, false));
    }

    #[test]
    fn a_host_that_starts_ahead_of_the_broker_is_held() {
        let clock = &mut started();
        clock.compare_with(0, (START + YEAR) * SECOND);
        assert_eq!(at(clock, 1, 0), (0, false));
        clock.compare_with(SECOND, (START + 1 - YEAR) * SECOND);
        assert_eq!(at(clock, 2, 0), (-YEAR, true));
    }
}
