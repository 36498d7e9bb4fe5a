//! The results that a batch reverses or restores. One that it does both to is as it was.

use tollgate_events::{
    Id, Map,
    derived::{Derived, DerivedBody},
};
use uuid::Uuid;

use super::fold::ENTRY_BYTES;
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    struct ReversedRow {
        world: Id,
        player: Option<Id>,
        event: Uuid,
        /// The same in all rows of one statement.
        is_reversed: bool,
    }
}

#[derive(Default)]
pub(super) struct Reversed(Map<(Id, Uuid), ReversedRow>);

impl Reversed {
    pub(super) fn add(&mut self, derived: &Derived) {
        let (event, is_reversed) = match &derived.body {
            DerivedBody::ReversalApplied(applied) => (applied.event, true),
            DerivedBody::ReversalLifted(lifted) => (lifted.event, false),
            _ => return,
        };
        let key = (derived.world.clone(), event);
        if self.0.swap_remove(&key).is_none() {
            let row = ReversedRow {
                world: derived.world.clone(),
                player: derived.player.clone(),
                event,
                is_reversed,
            };
            self.0.insert(key, row);
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.0.len() * ENTRY_BYTES
    }

    /// Runs `statement` on those that are reversed, and then on those that are restored.
    pub(super) async fn write(
        self,
        transaction: &Transaction<'_>,
        statement: &str,
    ) -> Result<(), Error> {
        let (reversed, restored): (Vec<_>, Vec<_>) =
            self.0.into_values().partition(|row| row.is_reversed);
        execute(transaction, statement, &reversed).await?;
        execute(transaction, statement, &restored).await
    }
}
