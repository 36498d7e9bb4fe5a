//! The checks that depend on the world: that it exists, its time, and its rule book.

use serde::{Deserialize, Serialize};
use tollgate_clock::Clock;
use tollgate_events::{
    Edition, Id, Map, Timestamp,
    diagnose::{Fault, quote, suggest},
    input::{ClockKind, Event, Input, Record, WorldCreated},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

use super::{
    books::{Books, overlaid},
    gifts::Gifts,
};
use crate::book::Book;

const DAY_S: i64 = 24 * 3600;
const WALL_AHEAD_S: i64 = 5 * 60;
const MANUAL_AHEAD_DAYS: i64 = 31;
const ADVANCE_AHEAD_DAYS: i64 = 366;
/// A `wall` world strikes every hour since its creation, so a mistyped year would flood the log.
const WALL_BEHIND_DAYS: i64 = 3660;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct World {
    pub kind: ClockKind,
    pub clock: Clock,
    pub latest_at: Timestamp,
    pub edition: Edition,
    /// Where the input that began the edition is in the log.
    pub edition_position: u64,
    pub books: Books,
    pub is_closed: bool,
    pub gifts: Gifts,
    /// The id of the latest input, if that is an `id.freed`.
    freeing: Option<Id>,
}

impl World {
    pub(super) fn has_freed_the_id_of(&self, event: &Event) -> bool {
        (self.freeing.as_ref()).is_some_and(|marker| *marker == event.freeing_id())
    }
}

pub(super) fn evolve(worlds: &mut Map<Id, World>, record: &Record, position: u64) {
    let Event {
        world: id,
        at,
        body,
        ..
    } = &record.event;
    match (worlds.get_mut(id), body, &record.book) {
        (None, Input::WorldCreated(created), Some(book)) => {
            let clock = Clock::new(created.zone(), *at);
            let kind = created.clock.unwrap_or_default();
            let books = Books::new(Book::from_recorded(book));
            worlds.insert(
                id.clone(),
                World {
                    kind,
                    clock,
                    latest_at: *at,
                    edition: created.edition(),
                    edition_position: position,
                    books,
                    is_closed: false,
                    gifts: Gifts::new(book),
                    freeing: None,
                },
            );
        }
        (Some(world), ..) => {
            world.latest_at = world.latest_at.max(*at);
            world.clock.evolve(*at, body);
            world.gifts.evolve(record);
            world.freeing = matches!(body, Input::IdFreed(_)).then(|| record.event.id.clone());
            world.books.evolve(record);
            if let Input::EditionBegan(began) = body {
                world.edition = began.edition;
                world.edition_position = position;
            }
            world.is_closed |= matches!(body, Input::WorldClosed(_));
        }
        // The services halt on such a record, loudly. Admission only has nothing to learn from it.
        (None, ..) => {}
    }
}

/// On success, the book that the event puts in force, if it does.
pub(super) fn check(
    world: Option<&World>,
    event: &Event,
    now: Option<Timestamp>,
) -> Result<Option<Book>, Rejection> {
    let world = match (world, &event.body) {
        (None, Input::WorldCreated(created)) => {
            return check_creation(created, event.at, now).map(Some);
        }
        (None, _) => return Err(Rejection::unknown_world(&event.world)),
        (Some(_), Input::WorldCreated(_)) => {
            return Err(Rejection::new(
                RejectReason::WorldExists,
                format!("{} exists already", quote(&event.world)),
            ));
        }
        // The right to be forgotten outlasts a season.
        (Some(world), body) if world.is_closed && !matches!(body, Input::PlayerErased(_)) => {
            return Err(Rejection::world_closed(&event.world));
        }
        (Some(world), _) => world,
    };
    let advances = matches!(event.body, Input::ClockAdvanced(_));
    match world.kind {
        ClockKind::Wall if advances => {
            return Err(Rejection::new(
                RejectReason::NotManualClock,
                "a `wall` world's clock follows real time",
            ));
        }
        ClockKind::Wall => check_against_real_time(event.at, now)?,
        // Events can each run a month ahead of the last, with no strike, and one step must not strike all that.
        ClockKind::Manual
            if advances
                && world
                    .clock
                    .due(event.at.plus_s(-WALL_BEHIND_DAYS * DAY_S))
                    .is_some() =>
        {
            let message = "the clock moves ten years at most in one step; advance it in several";
            return Err(Rejection::new(RejectReason::InTheFuture, message));
        }
        ClockKind::Manual => {
            let days = if advances {
                ADVANCE_AHEAD_DAYS
            } else {
                MANUAL_AHEAD_DAYS
            };
            if event.at > world.latest_at.plus_s(days * DAY_S) {
                let message = format!(
                    "{} is over {days} days past the world's latest event, {}",
                    event.at, world.latest_at
                );
                return Err(Rejection::new(RejectReason::InTheFuture, message));
            }
        }
    }
    if let Input::EditionBegan(began) = &event.body
        && began.edition < world.edition
    {
        let message = format!(
            "the world is on edition {}, and never goes back",
            world.edition
        );
        return Err(Fault::value(&["data", "edition"], message).into());
    }
    world.books.check(event, world.edition)
}

fn check_creation(
    created: &WorldCreated,
    at: Timestamp,
    now: Option<Timestamp>,
) -> Result<Book, Rejection> {
    if let Some(zone) = created
        .zone
        .as_ref()
        .filter(|zone| tollgate_clock::find_zone(zone).is_none())
    {
        let message = format!(
            "{} is no IANA time zone{}",
            quote(zone),
            suggest(zone, tollgate_clock::zone_names())
        );
        return Err(Fault::value(&["data", "zone"], message).into());
    }
    if created.clock == Some(ClockKind::Wall) {
        check_against_real_time(at, now)?;
        if now.is_some_and(|now| !at.is_within(WALL_BEHIND_DAYS * DAY_S, now)) {
            return Err(Fault::value(
                &["at"],
                "a `wall` world cannot start more than ten years ago",
            )
            .into());
        }
    }
    let edition = created.edition.unwrap_or(Edition::NEWEST);
    let default = Book::default_of(edition);
    match &created.rules {
        Some(overlay) => overlaid(&default, overlay, edition),
        None => Ok(default),
    }
}

fn check_against_real_time(at: Timestamp, now: Option<Timestamp>) -> Result<(), Rejection> {
    match now {
        Some(now) if at > now.plus_s(WALL_AHEAD_S) => {
            let message = format!("{at} is over five minutes past the real time, {now}");
            Err(Rejection::new(RejectReason::InTheFuture, message))
        }
        _ => Ok(()),
    }
}
