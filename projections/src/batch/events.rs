//! The row of a derived event that has no table of its own.

use tollgate_events::{Id, Timestamp, derived::Derived, input::Record};
use uuid::Uuid;

use super::metas::MetaColumns;
use crate::{column::Jsonb, copy::OfPlayer, rows::row};

row! {
    /// A row of `events` or `town_events`.
    pub(super) struct EventRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        id: Uuid,
        world: Id,
        player: Option<Id>,
        cause: Id,
        server: Option<Id>,
        key: Option<Id>,
        meta: Option<Jsonb>,
        meta_at: Option<i64>,
        r#type: &'static str,
        cause_type: &'static str,
        /// As it is stored in the log. The views add any sentence.
        data: Jsonb,
        /// Only for a skipped action.
        detail: Option<String>,
    }
}

impl EventRow {
    pub(super) fn new(
        position: i64,
        input: &Record,
        derived: &Derived,
        (meta, meta_at): MetaColumns,
        detail: Option<String>,
    ) -> Self {
        Self {
            position,
            at: derived.at,
            received_at: input.received_at,
            id: derived.id,
            world: derived.world.clone(),
            player: derived.player.clone(),
            cause: derived.cause.clone(),
            server: input.event.server.clone(),
            key: input.key.clone(),
            meta,
            meta_at,
            r#type: derived.body.type_name(),
            cause_type: input.event.body.type_name(),
            data: Jsonb::of(&derived.body),
            detail,
        }
    }
}

impl OfPlayer for EventRow {
    fn player(&self) -> Option<&str> {
        self.player.as_deref()
    }
}
