use tollgate_events::Timestamp;

const PLAUSIBLY_AHEAD_S: i64 = 24 * 3600;

/// Whether news stamped `at`, such as that a player left, is older than what is known, which was stamped `known_at`.
///
/// A stamp a day or more past the world's clock is taken for a wrong one, and outdates nothing.
pub fn is_outdated(at: Timestamp, known_at: Option<Timestamp>, clock: Timestamp) -> bool {
    known_at.is_some_and(|known_at| at < known_at && known_at < clock.plus_s(PLAUSIBLY_AHEAD_S))
}
