//! Which of two stamps to believe, where events arrive out of order.

use tollgate_events::Timestamp;

/// How long boosters, rushes, segments and each day's earnings are kept, for actions that arrive late.
pub const KEPT_DAYS: u32 = 7;
const PLAUSIBLY_AHEAD_S: i64 = 24 * 3600;
const STRAY_S: i64 = 3600;

/// Whether news stamped `at`, such as that a player left, is older than what is known, which was stamped `known_at`.
///
/// A stamp a day or more past the world's clock is taken for a wrong one, and outdates nothing.
pub fn is_outdated(at: Timestamp, known_at: Option<Timestamp>, clock: Timestamp) -> bool {
    known_at.is_some_and(|known_at| at < known_at && known_at < clock.plus_s(PLAUSIBLY_AHEAD_S))
}

/// The time that a player's state is read at: the later of `clock` and their `latest` stamp.
///
/// Where the event that arrived last is an hour or more behind that stamp, the stamp may be wrong, and that event's counts.
pub fn as_of(clock: Timestamp, latest: Option<Timestamp>, last_arrived: Timestamp) -> Timestamp {
    match latest {
        None => clock,
        Some(latest) if last_arrived.is_within(STRAY_S, latest) => latest.max(clock),
        Some(_) => last_arrived.max(clock),
    }
}

/// An action before this has no booster, rush or bonus, and counts against today's cap.
pub fn oldest_priced(clock: Timestamp) -> Timestamp {
    clock.plus_s(-i64::from(KEPT_DAYS) * 24 * 3600)
}
