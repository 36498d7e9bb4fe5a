//! A worker's errands before and after work. It sends one request at a time, and sees the results before
//! the next.

use tollgate_events::{Amount, Id, input::Input};

use super::Worker;
use crate::{Seconds, population::Environment};

/// It gives the next request, or `None` when it is done.
type Errand = fn(&mut Worker, &mut Visit, &mut Environment) -> Option<Input>;

/// An errand that never seems to be done is given up after this many requests.
const MAX_REQUESTS: u32 = 40;

pub(super) const BEFORE_WORK: &[Errand] = &[
    Worker::move_in,
    Worker::dine,
    Worker::choose_perk,
    Worker::choose_mastery,
    Worker::buy_slot,
    Worker::fill_slot,
    Worker::seek_company,
    Worker::buy_booster,
];

pub(super) const AFTER_WORK: &[Errand] = &[
    Worker::play_quest,
    Worker::craft,
    Worker::support_town,
    Worker::sell_surplus,
    Worker::buy_equipment,
    Worker::buy_treat,
    Worker::spend_tokens,
];

/// The errands that are left.
pub(super) struct Round {
    errands: &'static [Errand],
    visit: Visit,
}

/// What an errand keeps from one request to the next.
#[derive(Default)]
pub(super) struct Visit {
    pub requests: u32,
    /// What it has set out to make or to do.
    pub aim: Option<Id>,
    /// The balance at which it stops buying.
    pub floor: Option<Amount>,
}

impl Round {
    pub(super) fn new(errands: &'static [Errand]) -> Self {
        Self {
            errands,
            visit: Visit::default(),
        }
    }

    /// Sends the next request, and gives how long it takes. `None` when all the errands are done.
    pub(super) fn run(&mut self, worker: &mut Worker, env: &mut Environment) -> Option<Seconds> {
        loop {
            let (errand, rest) = self.errands.split_first()?;
            let was_refused = std::mem::take(&mut worker.sheet.was_refused);
            let gives_up =
                self.visit.requests >= MAX_REQUESTS || (was_refused && self.visit.requests > 0);
            if !gives_up && let Some(request) = errand(worker, &mut self.visit, env) {
                self.visit.requests += 1;
                let takes_s = match request {
                    Input::ActionPerformed(_) => env.rng.between(5, 13),
                    _ => 1,
                };
                env.link.send(&worker.sheet.id, request);
                return Some(takes_s);
            }
            *self = Self::new(rest);
        }
    }
}

impl Worker {
    fn move_in(&mut self, visit: &mut Visit, env: &mut Environment) -> Option<Input> {
        let is_housed = self.sheet.standing_home(&env.knowledge).is_some();
        if is_housed || visit.requests > 0 || !env.towns_take_workers() {
            return None;
        }
        let town = env.emptiest_town(&self.sheet)?;
        Some(env.join(&mut self.sheet, town))
    }

    fn support_town(&mut self, visit: &mut Visit, env: &mut Environment) -> Option<Input> {
        let floor = || env.donation_floor(&self.sheet.id);
        let floor = *visit.floor.get_or_insert_with(floor);
        env.support_town(&self.sheet, floor)
    }
}
