//! How far each projector has come, as the table `cursors` holds it.

use tollgate_events::to_json;
use tollgate_log::{Cursors, Partition};

use crate::{database::Transaction, error::Error};

/// The row for one log of one partition.
#[derive(Clone, Copy)]
pub(crate) struct CursorRow {
    pub partition: Partition,
    pub log: &'static str,
}

impl CursorRow {
    /// It is empty if there is no row.
    pub(crate) async fn read(self, transaction: &Transaction<'_>) -> Result<Cursors, Error> {
        let read = "SELECT coalesce((SELECT cursors::text FROM tollgate_store.cursors WHERE (partition, log) = ($1, $2)), '{}')";
        let row = transaction
            .query_one(read, &[&i32::from(self.partition), &self.log])
            .await?;
        serde_json::from_str(row.try_get(0)?)
            .map_err(|error| Error::Unusable(format!("the projector's cursor is damaged: {error}")))
    }

    /// Adds the row if it is missing.
    pub(crate) async fn create(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let create =
            "INSERT INTO tollgate_store.cursors VALUES ($1, $2, 0, '{}') ON CONFLICT DO NOTHING";
        transaction
            .execute(create, &[&i32::from(self.partition), &self.log])
            .await
            .map(drop)
    }

    /// Sets the row if it is still `from`. Several places can share a sequence number, so the whole value is compared.
    pub(crate) async fn advance(
        self,
        transaction: &Transaction<'_>,
        from: &Cursors,
        to: &Cursors,
    ) -> Result<bool, Error> {
        // `@>`, because `from` has been parsed, and may have gained a field that was stored only by its absence.
        let advance = "UPDATE tollgate_store.cursors SET seq = $4, cursors = $5::jsonb
                       WHERE (partition, log) = ($1, $2) AND $3::jsonb @> cursors AND (cursors = '{}') = ($3 = '{}')";
        let changed = transaction
            .execute(
                advance,
                &[
                    &i32::from(self.partition),
                    &self.log,
                    &to_json(from),
                    &self.seq(to),
                    &to_json(to),
                ],
            )
            .await?;
        Ok(changed > 0)
    }

    pub(crate) async fn set(
        self,
        transaction: &Transaction<'_>,
        to: &Cursors,
    ) -> Result<(), Error> {
        let set = "INSERT INTO tollgate_store.cursors VALUES ($1, $2, $3, $4::jsonb)
                   ON CONFLICT (partition, log) DO UPDATE SET seq = excluded.seq, cursors = excluded.cursors";
        transaction
            .execute(
                set,
                &[
                    &i32::from(self.partition),
                    &self.log,
                    &self.seq(to),
                    &to_json(to),
                ],
            )
            .await
            .map(drop)
    }

    fn seq(self, cursors: &Cursors) -> i64 {
        cursors.get(self.log).map_or(0, |cursor| cursor.seq as i64)
    }
}
