//! How many inputs each world has had, and which came last.

use std::collections::VecDeque;

use tokio_postgres::Transaction;
use tollgate_collections::or_new;
use tollgate_events::{Id, Map, input::Event};

/// As many UUIDs as Postgres keeps within a row.
const MAX_IDS: usize = 40;

#[derive(Default)]
pub(super) struct Latest(Map<Id, (i64, VecDeque<Id>)>);

impl Latest {
    pub(super) fn add(
        &mut self,
        Event {
            world, id, player, ..
        }: &Event,
    ) {
        let (inputs, ids) = or_new(&mut self.0, world);
        *inputs += 1;
        if player.is_some() {
            if ids.len() == MAX_IDS {
                ids.pop_front();
            }
            ids.push_back(id.clone());
        }
    }

    pub(super) async fn write(
        self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        super::execute_by_column!(transaction, "sql/upsert_latest.sql", self.0, |(
            world,
            (inputs, ids),
        )| [
            world.as_str(),
            *inputs,
            ids.iter().map(Id::as_str).collect::<Vec<_>>().join("\n"),
            MAX_IDS as i32,
        ]);
        Ok(())
    }
}
