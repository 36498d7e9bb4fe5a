//! The checks that depend on the world: that it exists, its time, and its rule book.

use serde::{Deserialize, Serialize};
use tollgate_clock::Clock;
use tollgate_events::{
    Edition, Id, Timestamp,
    diagnose::{Fault, quote, suggest},
    input::{ClockKind, Event, Input, Record, WorldCreated},
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    key::Key,
};

use super::{
    Candidate,
    approvals::Approvals,
    books::{Books, overlaid},
    forks::Fork,
    gifts::Gifts,
    size::Size,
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
    /// Where its `world.created` is in the log.
    pub created_position: u64,
    pub fork: Option<Box<Fork>>,
    pub edition: Edition,
    /// Where the input that began the edition is in the log.
    pub edition_position: u64,
    pub books: Books,
    pub is_closed: bool,
    pub gifts: Gifts,
    pub approvals: Approvals,
    pub size: Size,
    /// The time and the id of a `clock.advanced` whose strikes are not all stored yet.
    pub advancing: Option<(Timestamp, Id)>,
    /// The id of the latest input, if that is an `id.freed`.
    freeing: Option<Id>,
}

impl World {
    /// Whether `key` may give what `record` does, and without a second key.
    pub(super) fn permit(&self, key: &Key, record: &Record) -> Result<(), Rejection> {
        self.gifts.check(key, record)?;
        match &record.staff {
            Some(note) if note.order.is_some() => self.approvals.check(record),
            Some(_) => match self.approvals.needed_for(&self.gifts.totals(record)) {
                Some(why) => Err(Rejection::new(RejectReason::NeedsApproval, why)),
                None => Ok(()),
            },
            None => Ok(()),
        }
    }

    pub(super) fn has_freed_the_id_of(&self, event: &Event) -> bool {
        (self.freeing.as_ref()).is_some_and(|marker| *marker == event.freeing_id())
    }

    /// The number of the input that a fork takes next, until it is whole.
    pub(super) fn next_copy(&self) -> Option<u64> {
        self.fork.as_ref()?.next_copy
    }

    pub(super) fn is_half_forked(&self) -> bool {
        self.next_copy().is_some()
    }

    pub(super) fn is_advancing(&self) -> bool {
        (self.advancing.as_ref())
            .is_some_and(|(until, _)| self.next_strike_at().is_some_and(|next| next <= *until))
    }

    /// From when its clock has something to strike by itself.
    pub(super) fn due_at(&self) -> Option<Timestamp> {
        match self.kind {
            ClockKind::Wall => self.next_strike_at(),
            ClockKind::Manual => self
                .is_advancing()
                .then_some(Timestamp::from_micros(i64::MIN)),
        }
    }

    /// Of the next boundary or scheduled book. While a fork is copied, its strikes are copied too.
    pub(super) fn next_strike_at(&self) -> Option<Timestamp> {
        let next = [self.clock.next_at(), self.books.next_at()];
        next.into_iter()
            .flatten()
            .min()
            .filter(|_| !self.is_closed && !self.is_half_forked())
    }

    /// `world` as it is after a record at `position`, which may create it.
    pub(super) fn after(world: Option<&Self>, record: &Record, position: u64) -> Option<Self> {
        let Event { at, body, .. } = &record.event;
        match (world, body, &record.book) {
            (None, Input::WorldCreated(created), Some(book)) => Some(Self {
                kind: created.clock.unwrap_or_default(),
                clock: Clock::new(created.zone(), *at),
                latest_at: *at,
                created_position: position,
                fork: None,
                edition: created.edition(),
                edition_position: position,
                books: Books::new(Book::from_recorded(book)),
                is_closed: false,
                gifts: Gifts::new(book),
                approvals: Approvals::new(book),
                size: Size::default(),
                advancing: None,
                freeing: None,
            }),
            // With no world the services halt on the record, loudly. Admission only has nothing to learn from it.
            _ => {
                let mut world = world?.clone();
                world.evolve(record, position);
                Some(world)
            }
        }
    }

    pub(super) fn evolve(&mut self, record: &Record, position: u64) {
        let Event { id, at, body, .. } = &record.event;
        self.latest_at = self.latest_at.max(*at);
        self.clock.evolve(*at, body);
        self.gifts.evolve(record);
        self.approvals.evolve(record);
        self.size.evolve(&record.event);
        self.freeing = matches!(body, Input::IdFreed(_)).then(|| id.clone());
        self.books.evolve(record);
        Fork::evolve(&mut self.fork, record);
        match body {
            Input::EditionBegan(began) => {
                self.edition = began.edition;
                self.edition_position = position;
            }
            Input::ClockAdvanced(_) => self.advancing = Some((*at, id.clone())),
            Input::WorldClosed(_) => {
                self.is_closed = true;
                // No book is read again.
                self.books = Books::new(Book::default());
            }
            _ => {}
        }
        if !self.is_advancing() {
            self.advancing = None;
        }
    }
}

/// On success, the book that the event puts in force, if it does.
pub(super) fn check(
    world: Option<&World>,
    candidate: &Candidate,
    now: Option<Timestamp>,
) -> Result<Option<Book>, Rejection> {
    let event = &candidate.event;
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
        // The right to be forgotten outlasts a season, and so do goods that are on their way.
        (Some(world), body)
            if world.is_closed
                && !matches!(
                    body,
                    Input::PlayerErased(_)
                        | Input::DeliveryConfirmed(_)
                        | Input::FollowUpArrived(_)
                        | Input::FollowUpsSupplied(_)
                ) =>
        {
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
    candidate.book_in(world)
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
