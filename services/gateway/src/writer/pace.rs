//! Keeps the work that waits in the log short, since every world's next input waits behind it.
//!
//! Each service has a meter of the work that it has yet to do. Once one is full, only those who have little in it may
//! add more. A service that is down or stuck holds nobody up: its inputs are safe in the log, and wait for it there.

use std::{
    collections::VecDeque,
    ops::RangeBounds,
    time::{Duration, Instant},
};

use tollgate_engine::admission::Reach;
use tollgate_events::{Id, Map};

pub const MAX_UNPAID: u64 = 50_000;
/// The projector may be this many times further behind, because it writes several seconds of events at a time.
const SQL_SLACK: u64 = 10;
/// A rule book takes about as long to read as an action for each so many bytes.
const BYTES_FOR_AN_ACTION: usize = 512;
/// What a row costs Postgres, and an hour costs a town, in actions.
const ROW_WORK: u64 = 4;
const TOWN_WORK: u64 = 10;
/// A sender has little in a meter up to this fraction of it.
const LITTLE: u64 = 25;
/// Some books make an action cost many times the usual. So a key starts with this fraction of payout's meter, and may
/// add as much as payout is seen to do of its work in [`PROOF`].
const UNPROVEN: u64 = 10;
const PROOF: Duration = Duration::from_millis(300);

/// For payout, the projector, the town and the town's projector.
pub(super) const METERS: usize = 4;

/// In actions' worth, for each meter.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Work([u64; METERS]);

/// Who made some work: a key in one world, or with no key that world's clock.
pub(super) type Sender = (Option<Id>, Id);

/// What a service last said of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Standing {
    #[default]
    Unknown,
    At(u64),
    Away,
}

pub(super) struct Pace([Meter; METERS]);

/// How much one sender may add to each meter now.
pub(super) struct Allowance {
    /// Any one input fits while some of this is left, however much work it makes.
    room: [u64; METERS],
    /// For a sender who has little in a full meter.
    little: [u64; METERS],
    pub spent: Work,
}

#[derive(Default)]
struct Meter {
    /// In work.
    capacity: u64,
    /// How much of it a key may fill before any of its work is done.
    unproven: u64,
    /// In inputs. Past this, everyone waits.
    max_behind: u64,
    standing: Standing,
    entries: VecDeque<Entry>,
    total: u64,
    by_key: Map<Option<Id>, u64>,
    by_sender: Map<Sender, u64>,
    /// The work that was lately done, with when that was heard.
    done: VecDeque<(Instant, Option<Id>, u64)>,
    done_by_key: Map<Option<Id>, u64>,
}

struct Entry {
    /// The position at which it is done.
    end: u64,
    sender: Sender,
    work: u64,
    added_at: Instant,
}

impl Work {
    /// Of an input that takes `bytes` in the log.
    pub(super) fn of(reach: Reach, bytes: usize) -> Self {
        let beyond_one = reach.players + (bytes / BYTES_FOR_AN_ACTION) as u64;
        let in_towns = TOWN_WORK * reach.towns + reach.residents;
        Self([
            1 + beyond_one,
            1 + ROW_WORK * beyond_one,
            in_towns,
            ROW_WORK * in_towns,
        ])
    }
}

impl Allowance {
    pub(super) fn allows(&self, work: Work) -> bool {
        (0..METERS).all(|meter| {
            let spent = self.spent.0[meter];
            let more = work.0[meter];
            more == 0 || spent < self.room[meter] || spent + more <= self.little[meter]
        })
    }

    pub(super) fn spend(&mut self, work: Work) {
        (0..METERS).for_each(|meter| self.spent.0[meter] += work.0[meter]);
    }
}

impl Pace {
    pub(super) fn new(max_unpaid: u64) -> Self {
        let meter = |capacity: u64, fraction: u64, max_behind| Meter {
            capacity: capacity.max(1),
            unproven: (capacity / fraction).max(1),
            max_behind,
            ..Meter::default()
        };
        let max_unshown = max_unpaid.saturating_mul(SQL_SLACK);
        Self([
            meter(max_unpaid / 4, UNPROVEN, max_unpaid),
            meter(max_unshown / 5 * 4, 1, max_unshown),
            meter(max_unpaid, 1, u64::MAX),
            meter(max_unshown / 5 * 4, 1, u64::MAX),
        ])
    }

    /// `tip` is where the input log ends.
    pub(super) fn allowance(&self, sender: &Sender, tip: u64) -> Allowance {
        let each = self.0.each_ref().map(|meter| meter.allowance(sender, tip));
        Allowance {
            room: each.map(|(room, _)| room),
            little: each.map(|(_, little)| little),
            spent: Work::default(),
        }
    }

    /// Those with the least go first: keys take turns, and so do the worlds of one key.
    pub(super) fn unpaid(&self, sender: &Sender) -> [u64; 4] {
        let [(key, own), (key_in_sql, own_in_sql), ..] =
            self.0.each_ref().map(|meter| meter.shares(sender));
        [key, key_in_sql, own, own_in_sql]
    }

    /// The last of the work is at `position`.
    pub(super) fn add(&mut self, sender: &Sender, position: u64, work: Work, now: Instant) {
        for (meter, work) in self.0.iter_mut().zip(work.0) {
            if work > 0 && meter.standing != Standing::Away {
                meter.entries.push_back(Entry {
                    end: position,
                    sender: sender.clone(),
                    work,
                    added_at: now,
                });
                meter.total += work;
                *meter.by_key.entry(sender.0.clone()).or_default() += work;
                *meter.by_sender.entry(sender.clone()).or_default() += work;
            }
        }
    }

    /// Drops the work of a commit that was never stored.
    pub(super) fn forget_after(&mut self, tip: u64) {
        for meter in &mut self.0 {
            let kept = meter.count_up_to(tip);
            meter.remove(kept..);
        }
    }

    /// Says whether a service that senders may be waiting for has moved on.
    pub(super) fn update(&mut self, standings: [Standing; METERS], tip: u64, now: Instant) -> bool {
        let mut has_moved = false;
        for (meter, standing) in self.0.iter_mut().zip(standings) {
            has_moved |= meter.standing != standing && meter.is_filling(tip);
            meter.standing = standing;
            let done = match standing {
                Standing::Unknown => 0,
                Standing::At(position) => position,
                Standing::Away => u64::MAX,
            };
            let done = meter.count_up_to(done);
            meter.note_done(done, now);
            meter.remove(..done);
        }
        has_moved
    }

    /// Whether each meter is full, or soon will be.
    pub(super) fn are_filling(&self, tip: u64) -> [bool; METERS] {
        self.0.each_ref().map(|meter| meter.is_filling(tip))
    }
}

impl Meter {
    fn allowance(&self, sender: &Sender, tip: u64) -> (u64, u64) {
        if self.is_too_far_behind(tip) {
            return (0, 0);
        }
        let (of_key, own) = self.shares(sender);
        // A key cannot get round its share by spreading its work over many worlds.
        let little = match of_key < self.capacity.saturating_mul(2) {
            true => (self.capacity / LITTLE).saturating_sub(own),
            false => 0,
        };
        let proven = self.done_by_key.get(&sender.0).copied().unwrap_or(0);
        let room = (self.unproven + proven).saturating_sub(of_key);
        (room.min(self.capacity.saturating_sub(self.total)), little)
    }

    fn is_too_far_behind(&self, tip: u64) -> bool {
        matches!(self.standing, Standing::At(position) if tip.saturating_sub(position) > self.max_behind)
    }

    /// Of the sender's key, and of the sender.
    fn shares(&self, sender: &Sender) -> (u64, u64) {
        let of_key = self.by_key.get(&sender.0).copied().unwrap_or(0);
        (of_key, self.by_sender.get(sender).copied().unwrap_or(0))
    }

    fn is_filling(&self, tip: u64) -> bool {
        self.total > self.unproven / 2 || self.is_too_far_behind(tip)
    }

    fn count_up_to(&self, position: u64) -> usize {
        self.entries.partition_point(|entry| entry.end <= position)
    }

    /// Of the first `count` entries.
    fn note_done(&mut self, count: usize, now: Instant) {
        for entry in self.entries.range(..count) {
            // Work that took three times as long proves a third of itself.
            let took = (now - entry.added_at).max(PROOF);
            let proven = (entry.work * PROOF.as_millis() as u64).div_ceil(took.as_millis() as u64);
            let key = &entry.sender.0;
            self.done.push_back((now, key.clone(), proven));
            *self.done_by_key.entry(key.clone()).or_default() += proven;
        }
        let stale = self.done.partition_point(|(at, ..)| *at + PROOF < now);
        for (_, key, work) in self.done.drain(..stale) {
            take_from(&mut self.done_by_key, &key, work);
        }
    }

    fn remove(&mut self, entries: impl RangeBounds<usize>) {
        for Entry { sender, work, .. } in self.entries.drain(entries) {
            self.total -= work;
            take_from(&mut self.by_key, &sender.0, work);
            take_from(&mut self.by_sender, &sender, work);
        }
    }
}

fn take_from<K: std::hash::Hash + Eq>(totals: &mut Map<K, u64>, key: &K, work: u64) {
    totals[key] -= work;
    if totals[key] == 0 {
        totals.swap_remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACTION: Work = Work([1, 1, 0, 0]);

    fn sender(key: &str, world: &str) -> Sender {
        (Some(key.parse().unwrap()), world.parse().unwrap())
    }

    fn night(players: u64) -> Work {
        Work::of(
            Reach {
                players,
                ..Reach::default()
            },
            100,
        )
    }

    /// The others have done nothing.
    fn payout_at(position: u64) -> [Standing; METERS] {
        [position, 0, 0, 0].map(Standing::At)
    }

    /// How many of `work` the sender gets into one commit, which then ends at `position`.
    fn take_turn(pace: &mut Pace, sender: &Sender, work: Work, position: u64) -> usize {
        take_turn_at(pace, sender, work, position, Instant::now())
    }

    fn take_turn_at(
        pace: &mut Pace,
        sender: &Sender,
        work: Work,
        position: u64,
        now: Instant,
    ) -> usize {
        let mut allowance = pace.allowance(sender, position);
        let mut taken = 0;
        while taken < 100_000 && allowance.allows(work) {
            allowance.spend(work);
            taken += 1;
        }
        pace.add(sender, position, allowance.spent, now);
        taken
    }

    #[test]
    fn a_large_worlds_next_night_waits_for_the_last_and_its_neighbours_do_not() {
        let pace = &mut Pace::new(MAX_UNPAID);
        let large = sender("studio", "large");
        assert_eq!(take_turn(pace, &large, night(20_000), 1), 1);
        assert_eq!(take_turn(pace, &large, night(20_000), 2), 0);
        assert_eq!(take_turn(pace, &large, ACTION, 2), 0);
        for neighbour in [sender("studio", "quiet"), sender("other", "quiet")] {
            assert!(pace.unpaid(&neighbour) < pace.unpaid(&large));
            assert_eq!(take_turn(pace, &neighbour, night(20_000), 2), 0);
            assert_eq!(take_turn(pace, &neighbour, ACTION, 2), 500);
        }
        assert!(pace.update(payout_at(1), 2, Instant::now()));
        assert_eq!(take_turn(pace, &large, night(20_000), 3), 1);
    }

    #[test]
    fn a_key_gains_little_by_spreading_its_work_over_many_worlds() {
        let pace = &mut Pace::new(MAX_UNPAID);
        let turn = |world: u32| take_turn(pace, &sender("busy", &world.to_string()), ACTION, 1);
        // It stops at the first world that takes it past twice the meter.
        assert_eq!((0..1000).map(turn).sum::<usize>(), 1250 + 48 * 500);
        assert_eq!(take_turn(pace, &sender("other", "quiet"), ACTION, 1), 500);
    }

    #[test]
    fn nights_wait_for_sql_too_but_never_for_a_service_that_is_away() {
        let pace = &mut Pace::new(MAX_UNPAID);
        let large = sender("studio", "large");
        let nights = (1..20).map(|position| {
            pace.update(payout_at(position - 1), position, Instant::now());
            take_turn(pace, &large, night(20_000), position)
        });
        assert_eq!(nights.sum::<usize>(), 5);
        pace.update([Standing::Away; METERS], 20, Instant::now());
        let nights = (20..40).map(|position| take_turn(pace, &large, night(20_000), position));
        assert!(nights.eq([1; 20]));
    }

    #[test]
    fn a_key_has_about_as_much_waiting_as_payout_does_of_its_work_in_a_moment() {
        let most_waiting = |micros_each: u64| {
            let pace = &mut Pace::new(MAX_UNPAID);
            let studio = sender("studio", "w");
            let mut now = Instant::now();
            let turns = (1..100).map(|position| {
                let taken = take_turn_at(pace, &studio, ACTION, position, now);
                now += Duration::from_micros(taken as u64 * micros_each);
                pace.update([Standing::At(position); METERS], position, now);
                taken
            });
            turns.max().unwrap()
        };
        assert_eq!(most_waiting(10), 12_500);
        assert_eq!(most_waiting(200), 1250 + 1500);
    }

    #[test]
    fn a_large_towns_hours_go_one_at_a_time() {
        let pace = &mut Pace::new(MAX_UNPAID);
        let reach = Reach {
            players: 0,
            towns: 1,
            residents: 50_000,
        };
        let large = sender("studio", "large");
        assert_eq!(take_turn(pace, &large, Work::of(reach, 100), 1), 1);
        assert_eq!(take_turn(pace, &large, Work::of(reach, 100), 2), 0);
        assert!(take_turn(pace, &large, ACTION, 2) > 1000);
    }

    #[test]
    fn a_commit_that_was_not_stored_holds_nobody_up() {
        let pace = &mut Pace::new(MAX_UNPAID);
        let large = sender("studio", "large");
        take_turn(pace, &large, night(20_000), 8);
        pace.forget_after(7);
        assert_eq!(pace.unpaid(&large), [0; 4]);
        assert_eq!(take_turn(pace, &large, night(20_000), 8), 1);
    }
}
