//! A world's rule book, and those that are scheduled to follow it.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use tollgate_decider::book::as_json;
use tollgate_events::{
    Edition, Id, Timestamp,
    diagnose::{Checked, Fault, quote},
    input::{Event, Input, Record, RulesScheduled},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

use super::shared_wallet;
use crate::{
    book::{Book, Overlay},
    import::Vocabulary,
};

/// Each is laid again whenever a book is published.
const MAX_SCHEDULED: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Books {
    /// A snapshot has it apart, since many worlds share one.
    #[serde(skip)]
    pub current: Book,
    /// In order of time, each with the id of the event that scheduled it.
    #[serde(with = "as_json")]
    scheduled: Arc<Vec<(Id, RulesScheduled)>>,
    /// How many inputs so far can have put coins in a shared wallet. Only payout knows if one has.
    pub incomes: u64,
    /// Of the current book. It is read only if a player is imported.
    #[serde(skip)]
    vocabulary: Arc<OnceLock<Result<Vocabulary, Fault>>>,
}

impl Books {
    pub(super) fn new(current: Book) -> Self {
        Self {
            current,
            scheduled: Arc::default(),
            incomes: 0,
            vocabulary: Arc::default(),
        }
    }

    /// On success, the book that the event puts in force now, if it does.
    pub(super) fn check(&self, event: &Event, edition: Edition) -> Result<Option<Book>, Rejection> {
        match &event.body {
            Input::RulesPublished(published) => {
                let book = overlaid(&self.current, &published.rules, edition)?;
                check_all_fit(&book, &self.scheduled, &event.id, edition)?;
                Ok(Some(book))
            }
            Input::RulesScheduled(scheduled) if scheduled.from < event.at => Err(Fault::value(
                &["data", "from"],
                format!("{} has passed; it is {}", scheduled.from, event.at),
            )
            .into()),
            Input::RulesScheduled(_) if self.scheduled.len() >= MAX_SCHEDULED => {
                Err(Rejection::new(
                    RejectReason::InvalidRules,
                    format!("{MAX_SCHEDULED} books are scheduled, the limit"),
                ))
            }
            Input::RulesScheduled(scheduled) => check_all_fit(
                &self.current,
                &self.scheduled_with(&event.id, scheduled),
                &event.id,
                edition,
            )
            .map(|()| None),
            Input::PlayerImported(import) => self
                .check_import(|vocabulary| vocabulary.check(import))
                .map(|()| None),
            _ => Ok(None),
        }
    }

    /// A change is laid on the current book, and then each scheduled one is laid again.
    pub(super) fn bytes_to_check(&self) -> usize {
        self.current.bytes() * (1 + self.scheduled.len())
    }

    /// Whether `later` is a copy of these in which no book has changed.
    pub(super) fn are_still(&self, later: &Self) -> bool {
        self.current.address() == later.current.address()
            && Arc::ptr_eq(&self.scheduled, &later.scheduled)
    }

    pub(super) fn next_at(&self) -> Option<Timestamp> {
        self.scheduled.first().map(|(_, first)| first.from)
    }

    /// The first that is scheduled for `until` or before, with the book that it makes.
    pub(super) fn due(&self, until: Timestamp) -> Option<(&Id, &RulesScheduled, Book)> {
        let (id, scheduled) = self
            .scheduled
            .first()
            .filter(|(_, first)| first.from <= until)?;
        // Admission found that it fits. In a log that says otherwise, the clock must still go on.
        let book = self.current.overlaid_as_admitted(&scheduled.rules);
        Some((id, scheduled, book.unwrap_or_else(|_| self.current.clone())))
    }

    pub(super) fn evolve(&mut self, Record { event, book, .. }: &Record) {
        self.incomes += u64::from(shared_wallet::can_bring_coins(&event.body));
        match &event.body {
            Input::EditionBegan(_) => {
                let scheduled: &mut Vec<_> = Arc::make_mut(&mut self.scheduled);
                let overlays = scheduled.iter_mut().map(|(_, next)| &mut *next.rules);
                shared_wallet::keep_through(&self.current, overlays);
            }
            Input::RulesScheduled(scheduled) => {
                self.scheduled = Arc::new(self.scheduled_with(&event.id, scheduled))
            }
            Input::RulesUnscheduled(_) => self.scheduled = Arc::default(),
            Input::RulesPublished(_) if event.cause.is_some() => {
                self.scheduled = Arc::new(self.scheduled.iter().skip(1).cloned().collect())
            }
            _ => {}
        }
        if let Some(book) = book {
            self.current = Book::from_recorded(book);
            self.vocabulary = Arc::default();
        }
    }

    fn scheduled_with(&self, id: &Id, new: &RulesScheduled) -> Vec<(Id, RulesScheduled)> {
        let mut all = Vec::clone(&self.scheduled);
        all.insert(
            all.partition_point(|(_, other)| other.from <= new.from),
            (id.clone(), new.clone()),
        );
        all
    }

    /// Whether the professions of all of a player's imports fit in their slots.
    pub(super) fn check_slots(&self, bought: u32, professions: usize) -> Result<(), Rejection> {
        self.check_import(|vocabulary| vocabulary.check_slots(bought, professions))
    }

    fn check_import(&self, check: impl FnOnce(&Vocabulary) -> Checked) -> Result<(), Rejection> {
        let vocabulary = self
            .vocabulary
            .get_or_init(|| Vocabulary::of(&self.current))
            .as_ref();
        Ok(check(vocabulary.map_err(Fault::clone)?).map_err(|fault| fault.under("data"))?)
    }
}

/// So that a scheduled book can never fail when its time comes, with nobody there to be told.
fn check_all_fit(
    book: &Book,
    scheduled: &[(Id, RulesScheduled)],
    asking: &Id,
    edition: Edition,
) -> Result<(), Rejection> {
    let lay = |book: Book, (id, next): &(Id, RulesScheduled)| {
        let laid = overlaid(&book, &next.rules, edition).and_then(|after| {
            shared_wallet::check_scheduled(&book, &after, edition).map(|()| after)
        });
        laid.map_err(|mut rejection| {
            if id != asking {
                let id = quote(id);
                let from = next.from;
                let fault = rejection.message;
                rejection.message = format!(
                    "the book that {id} scheduled for {from} would no longer work: {fault}"
                );
            }
            rejection
        })
    };
    scheduled.iter().try_fold(book.clone(), lay).map(drop)
}

pub(super) fn overlaid(
    book: &Book,
    overlay: &Overlay,
    edition: Edition,
) -> Result<Book, Rejection> {
    book.overlaid_in(edition, overlay)
        .map_err(|fault| Rejection::new(RejectReason::InvalidRules, fault.to_string()))
}
