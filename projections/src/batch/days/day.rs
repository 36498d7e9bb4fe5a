//! One player's day, and its row.

use serde::{Deserialize, Serialize};
use tollgate_collections::VecMap;
use tollgate_events::{Amount, Id, Map};

use super::{
    Deed, Gain, Source,
    beat::Beat,
    bits::Bits,
    route::{Place, Route, mix},
};
use crate::{column::Jsonb, rows::row};

/// Work is counted in spells of this many minutes, so that a slow worker's hours count in full.
const SPELL_MINUTES: u16 = 5;
const WORKED_BYTES: usize = 24 * 60 / SPELL_MINUTES as usize / 8;
/// More minutes than a day has when the clocks go back.
const MINUTES_APART: i64 = 26 * 60;
/// So many actions wait to be put in order of time before the beat and the route take them.
const WAITING_ACTIONS: usize = 16;

// The view `suspected_farmers` has the limits. These only spare it the days that cannot reach one.
const NOTABLE_SPELLS: i32 = 9 * 12;
const NOTABLE_BEAT_MS: u64 = 30 * 60_000;
const NOTABLE_STEPS: i32 = 600;
const NOTABLE_LAPS: i32 = 30;
const SPELLS_FOR_A_PACE: i32 = 6;

row! {
    pub(super) struct DayRow {
        world: Id,
        player: Id,
        /// Counted from 1970.
        day: i32,
        actions: i64,
        minutes: i32,
        income: Jsonb,
        received: Jsonb,
        currency: Option<Id>,
        pay: Amount,
        worked: Vec<u8>,
        spells: i32,
        beat_ms: i32,
        beats: i32,
        beat_spread: i32,
        steps: i32,
        place_bits: i32,
        step_bits: i32,
        draw: Option<i32>,
        pace: Option<i32>,
        notable: bool,
        state: Vec<u8>,
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Day {
    actions: i64,
    minutes: Bits,
    worked: Bits,
    income: VecMap<Id, Amount>,
    received: VecMap<Id, Amount>,
    pay: Option<(Id, Amount)>,
    /// The latest actions, each with its time in milliseconds, the earliest first.
    waiting: Vec<(i64, Place)>,
    beat: Beat,
    route: Route,
}

impl Day {
    /// A state that was changed by hand starts again. The audit reports it, and it must not stop the projector.
    pub(super) fn read(state: &[u8]) -> Self {
        postcard::from_bytes(state).unwrap_or_default()
    }

    /// `local_minute` is counted from the world's midnight.
    pub(super) fn add_deed(&mut self, deed: &Deed, local_minute: u16) {
        let at_ms = deed.at.micros().div_euclid(1000);
        let minute = at_ms.div_euclid(60_000).rem_euclid(MINUTES_APART);
        self.minutes.insert(minute as u16);
        let Some(place) = deed.place else { return };
        self.actions += 1;
        self.worked.insert(local_minute / SPELL_MINUTES);
        let turn = self.waiting.partition_point(|(other, _)| *other <= at_ms);
        self.waiting.insert(turn, (at_ms, place));
        if self.waiting.len() > WAITING_ACTIONS {
            let (at_ms, place) = self.waiting.remove(0);
            self.beat.add(at_ms);
            self.route.add(place);
        }
    }

    pub(super) fn add_gain(&mut self, gain: &Gain) {
        let sums = match gain.source {
            Source::Pay | Source::OtherFaucet => &mut self.income,
            Source::Player => &mut self.received,
        };
        *sums.or_default(&gain.currency) += gain.amount;
        if gain.source == Source::Pay {
            let first = || (gain.currency.clone(), Amount::ZERO);
            let (currency, pay) = self.pay.get_or_insert_with(first);
            if *currency == gain.currency {
                *pay += gain.amount;
            }
        }
    }

    pub(super) fn row(&self, world: &Id, player: &Id, day: i32) -> DayRow {
        let by_currency = |sums: &VecMap<Id, Amount>| Jsonb::of(&Map::from_iter(sums.iter()));
        let (currency, pay) = self.pay.clone().unzip();
        let pay = pay.unwrap_or_default();
        let spells = self.worked.count();
        let run = self.beat.longest;
        let steps = i32::try_from(self.route.steps).unwrap_or(i32::MAX);
        let place_bits = self.route.place_bits.count();
        let draw = (player.bytes()).fold(day as u64, |hash, byte| mix(hash ^ u64::from(byte)));
        let pace = (spells >= SPELLS_FOR_A_PACE).then(|| pay.millionths() / i128::from(spells));
        DayRow {
            world: world.clone(),
            player: player.clone(),
            day,
            actions: self.actions,
            minutes: self.minutes.count(),
            income: by_currency(&self.income),
            received: by_currency(&self.received),
            currency,
            pay,
            worked: self.worked.to_bytes(WORKED_BYTES),
            spells,
            beat_ms: run.ms as i32,
            beats: run.gaps as i32,
            beat_spread: run.spread() as i32,
            steps,
            place_bits,
            step_bits: self.route.step_bits.count(),
            draw: (self.actions > 0).then_some(draw as i32),
            pace: pace.and_then(i128::checked_ilog2).map(|power| power as i32),
            notable: spells >= NOTABLE_SPELLS
                || run.ms >= NOTABLE_BEAT_MS
                || steps >= NOTABLE_STEPS.max(NOTABLE_LAPS * place_bits),
            state: postcard::to_stdvec(self).expect("a day has only numbers, ids and lists"),
        }
    }
}
