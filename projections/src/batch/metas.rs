//! The `meta` of an input, for the rows of its events. A large one is kept once, however many events there are.

use tollgate_events::{Id, input::Record};

use crate::{
    column::Jsonb,
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::row,
};

/// Up to this, a copy is about as large as the rest of an event's row, and cheaper to read than a look-up.
const MAX_COPIED_BYTES: usize = 256;

row! {
    struct MetaRow {
        world: Id,
        kept_for: &'static str,
        position: i64,
        meta: Jsonb,
    }
}

impl OfPlayer for MetaRow {
    fn player(&self) -> Option<&str> {
        None
    }
}

/// The columns `meta` and `meta_at`, of which one at most is set.
pub(super) type MetaColumns = (Option<Jsonb>, Option<i64>);

#[derive(Default)]
pub(super) struct Metas {
    rows: ByPlayer<MetaRow>,
    /// For the input that is being added, once it has a row.
    current: Option<MetaColumns>,
}

impl Metas {
    pub(super) fn begin_input(&mut self) {
        self.current = None;
    }

    /// For the row at `position` in the table `kept_for`.
    pub(super) fn columns(
        &mut self,
        kept_for: &'static str,
        position: i64,
        input: &Record,
    ) -> MetaColumns {
        let columns =
            self.current
                .get_or_insert_with(|| match input.event.meta.as_ref().map(Jsonb::of) {
                    Some(meta) if meta.bytes() > MAX_COPIED_BYTES => {
                        self.rows.push(MetaRow {
                            world: input.event.world.clone(),
                            kept_for,
                            position,
                            meta,
                        });
                        (None, Some(position))
                    }
                    small => (small, None),
                });
        columns.clone()
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.rows.held_bytes()
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.rows.write(transaction, "metas").await
    }
}
