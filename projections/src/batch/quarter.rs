//! Reports read sums by the quarter hour, because every time zone's days start on one.

use tollgate_events::Timestamp;

const QUARTER_MICROS: i64 = 15 * 60 * 1_000_000;

/// The start of the quarter hour that the sums count `at` in.
pub fn quarter_of(at: Timestamp) -> Timestamp {
    Timestamp::from_micros(at.micros() - at.micros().rem_euclid(QUARTER_MICROS))
}
