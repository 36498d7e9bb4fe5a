//! One row for what an import gave a player in both services, since a whole population is imported at once.

use tokio_postgres::Transaction;
use tollgate_events::{
    Id, Timestamp,
    derived::{Derived, DerivedBody},
    input::{Meta, Record},
    write_json,
};

use crate::copy::CopyRows;

#[derive(Default)]
pub(super) struct Imports {
    rows: CopyRows,
    /// The latest, whose jobs may still follow its skills.
    open: Option<Import>,
}

struct Import {
    received_at: Timestamp,
    server: Option<Id>,
    meta: Option<Meta>,
    /// Each with its position.
    first: (i64, Derived),
    second: Option<(i64, Derived)>,
}

impl Imports {
    /// Takes a `skills.imported` or a `jobs.imported`.
    pub(super) fn add(&mut self, position: i64, input: &Record, event: Derived) {
        let is_same = |Import {
                           first: (_, first),
                           second,
                           ..
                       }: &&mut Import| {
            (&first.world, &first.player, &first.cause, first.at)
                == (&event.world, &event.player, &event.cause, event.at)
                && first.body.type_name() != event.body.type_name()
                && second.is_none()
        };
        if let Some(import) = self.open.as_mut().filter(is_same) {
            return import.second = Some((position, event));
        }
        self.close();
        let server = input.event.server.clone();
        let meta = input.event.meta.clone();
        self.open = Some(Import {
            received_at: input.received_at,
            server,
            meta,
            first: (position, event),
            second: None,
        });
    }

    pub(super) async fn write(
        mut self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        self.close();
        self.rows.write(transaction, "imports").await
    }

    fn close(&mut self) {
        let Some(Import {
            received_at,
            server,
            meta,
            first,
            second,
        }) = self.open.take()
        else {
            return;
        };
        let (
            position,
            Derived {
                world,
                at,
                player,
                cause,
                ..
            },
        ) = &first;
        let row = self
            .rows
            .row(player.as_deref())
            .bigint(*position)
            .time(*at)
            .time(received_at);
        row.text(world)
            .optional(player.as_deref(), CopyRows::text)
            .text(cause);
        row.optional(server.as_deref(), CopyRows::text)
            .jsonb(meta.as_ref());
        for of_skills in [true, false] {
            let mut events = [&first].into_iter().chain(&second);
            let found = events.find(|(_, event)| {
                matches!(event.body, DerivedBody::SkillsImported(_)) == of_skills
            });
            row.optional(found, |row, (position, _)| row.bigint(*position));
            row.optional(found, |row, (_, event)| row.raw(event.id.as_bytes()));
            row.optional(found, |row, (_, event)| {
                row.field(|bytes| write_json(bytes, &event.body))
            });
        }
    }
}
