//! How many inputs each world has had, and which came last.

use std::collections::VecDeque;

use tollgate_collections::or_new;
use tollgate_events::{Id, Map, input::Event};

use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

/// As many UUIDs as Postgres keeps within a row.
const MAX_IDS: usize = 40;

row! {
    struct LatestRow {
        world: Id,
        inputs: i64,
        ids: String,
        max_ids: i32,
    }
}

#[derive(Default)]
pub(super) struct Latest(Map<Id, (i64, VecDeque<Id>)>);

impl Latest {
    pub(super) fn add(&mut self, event: &Event) {
        let (inputs, ids) = or_new(&mut self.0, &event.world);
        *inputs += 1;
        // A follow-up's results have the id of the input that led to it.
        if event.player.is_some() && event.body.news().is_none() {
            if ids.len() == MAX_IDS {
                ids.pop_front();
            }
            ids.push_back(event.id.clone());
        }
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let rows = Vec::from_iter(self.0.into_iter().map(|(world, (inputs, ids))| LatestRow {
            world,
            inputs,
            ids: Vec::from_iter(ids.iter().map(Id::as_str)).join("\n"),
            max_ids: MAX_IDS as i32,
        }));
        execute(transaction, include_str!("sql/upsert_latest.sql"), &rows).await
    }
}
