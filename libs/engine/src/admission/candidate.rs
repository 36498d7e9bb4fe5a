//! An event on its way in, with what has been looked up for it.

use tollgate_events::{
    Edition,
    input::{Event, Input, Record, StaffNote, Undone},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

use super::{
    book_check::CheckedBook, fingerprint::Fingerprint, forks::Copied, ids::Known,
    shared_wallet::WalletQuestion,
};
use crate::reversal;

pub struct Candidate {
    pub(super) event: Event,
    /// Worked out before its turn comes.
    pub(super) fingerprint: Fingerprint,
    /// How many slices of each kind have been searched for its id, and what they hold with that id.
    pub(super) searched: [usize; 2],
    pub(super) copies: Vec<Known>,
    /// For a reversal: what the logs say of the event that it names.
    undone: Option<Box<Result<Undone, Rejection>>>,
    /// For a book: whether payout found the shared wallet empty.
    pub(super) wallet: Option<(WalletQuestion, bool)>,
    pub(super) checked_book: Option<Box<CheckedBook>>,
    /// For a fork: what is stored in place of the event.
    pub(super) copied: Option<Copied>,
    /// It is only looked for, and never stored.
    pub(super) is_only_sought: bool,
    /// For an event that the support desk made of an order.
    pub(super) note: Option<Box<StaffNote>>,
}

impl Candidate {
    pub fn new(event: Event) -> Self {
        Self {
            fingerprint: Fingerprint::of(&event),
            event,
            searched: [0; 2],
            copies: Vec::new(),
            undone: None,
            wallet: None,
            checked_book: None,
            copied: None,
            is_only_sought: false,
            note: None,
        }
    }

    /// The desk has seen to any approval that it needs.
    pub fn of_order(event: Event, note: StaffNote) -> Self {
        Self {
            note: Some(Box::new(note)),
            ..Self::new(event)
        }
    }

    /// To learn where an event is stored. It is a duplicate if it is, and rejected if not.
    pub fn sought(event: Event) -> Self {
        Self {
            is_only_sought: true,
            ..Self::new(event)
        }
    }

    /// A fork's `world.created` and `world.forking`.
    pub fn beginning_of_fork(records: [Record; 2]) -> Self {
        Self::of_fork(
            records[0].event.clone(),
            Copied::Beginning(Box::new(records)),
        )
    }

    /// What follows a fork's beginning, numbered from 0. The last is its `world.forked`.
    pub fn copy(number: u64, record: Record) -> Self {
        Self::of_fork(
            record.event.clone(),
            Copied::Numbered(number, Box::new(record)),
        )
    }

    fn of_fork(event: Event, copied: Copied) -> Self {
        Self {
            copied: Some(copied),
            ..Self::new(event)
        }
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Whether it is a reversal that has not been looked up.
    pub fn is_unresolved(&self) -> bool {
        self.event.body.reversal().is_some() && self.undone.is_none()
    }

    pub fn resolve(&mut self, undone: Result<Undone, Rejection>) {
        self.undone = Some(Box::new(undone));
    }

    /// Whether it is a reversal that the logs must bear out.
    pub(super) fn is_checked_in(&self, edition: Edition) -> bool {
        reversal::is_checked(&self.event.body, edition)
    }

    /// What is stored beside it in a world of `edition`.
    pub(super) fn undoes(&self, edition: Edition) -> Result<Option<Box<Undone>>, Rejection> {
        let undone = || {
            self.undone
                .as_deref()
                .expect("a reversal is resolved first")
        };
        if !self.is_checked_in(edition) {
            return Ok(None);
        }
        let undone = undone().clone()?;
        if matches!(self.event.body, Input::ReversalUndone(_))
            && undone.restorable().next().is_none()
        {
            let message = "a purchase stays refunded, and what a reversal closed stays closed";
            return Err(Rejection::new(RejectReason::ReversalMismatch, message));
        }
        Ok(Some(Box::new(undone)))
    }
}
