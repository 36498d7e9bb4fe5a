//! Checking a change to a large book takes too long for a writer that others wait for, so it can be done ahead.

use tollgate_events::{
    Edition,
    input::{Event, Input},
};
use tollgate_protocol::answer::Rejection;

use super::{Admission, Candidate, books::Books, world::World};
use crate::book::Book;

/// Of all the books that a change is checked with. This much takes about as long as a commit may.
const MAX_INLINE_BYTES: usize = 256 * 1024;

/// What a change to a world's books is checked against.
pub struct BookCheck {
    books: Books,
    edition: Edition,
}

/// It holds for as long as the world's books and edition stay as they were.
pub struct CheckedBook {
    against: BookCheck,
    result: Result<Option<Book>, Rejection>,
}

impl Admission {
    /// The check that the candidate needs ahead of its turn, if it does.
    pub fn book_check(&self, candidate: &Candidate) -> Option<BookCheck> {
        let world = self.worlds.get(&candidate.event.world)?;
        candidate.needs_book_check_in(world).then(|| BookCheck {
            books: world.books.clone(),
            edition: world.edition,
        })
    }
}

impl BookCheck {
    pub fn run(self, event: &Event) -> CheckedBook {
        CheckedBook {
            result: self.books.check(event, self.edition),
            against: self,
        }
    }
}

impl Candidate {
    /// `None` frees the two whole books that a check holds.
    pub fn set_checked_book(&mut self, checked: Option<CheckedBook>) {
        self.checked_book = checked.map(Box::new);
    }

    pub(super) fn needs_book_check_in(&self, world: &World) -> bool {
        let changes_books = matches!(
            self.event.body,
            Input::RulesPublished(_) | Input::RulesScheduled(_)
        );
        changes_books
            && world.books.bytes_to_check() > MAX_INLINE_BYTES
            && self.checked_in(world).is_none()
    }

    /// On success, the book that it puts in force now, if it does.
    pub(super) fn book_in(&self, world: &World) -> Result<Option<Book>, Rejection> {
        match self.checked_in(world) {
            Some(checked) => checked.result.clone(),
            None => world.books.check(&self.event, world.edition),
        }
    }

    fn checked_in(&self, world: &World) -> Option<&CheckedBook> {
        (self.checked_book.as_deref()).filter(|CheckedBook { against, .. }| {
            against.edition == world.edition && against.books.are_still(&world.books)
        })
    }
}
