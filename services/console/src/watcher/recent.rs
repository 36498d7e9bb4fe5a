//! Reads the recent alerts of the worlds that have changed.

use anyhow::Result;
use serde::Deserialize;
use tollgate_events::{Id, Map};
use tollgate_support::alerts::Alert;

use super::connection::Connection;

/// A backlog counts for a week, and so may still raise an alert for a day that long ago.
const RECENT_DAYS: i32 = 7;

#[derive(Deserialize)]
pub(super) struct Recent {
    pub alert: Alert,
    /// It arose since the webhook was first set, is not in its queue, and is no copy that a fork made.
    pub is_unsent: bool,
    pub needs_pause: bool,
}

/// A text that changes with every batch that is projected. It is all that an idle stack is asked for.
pub(super) async fn progress(connection: &mut Connection) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Progress {
        text: Option<String>,
    }
    let sql = "SELECT string_agg(each::text, '' ORDER BY each::text) AS text FROM cursors AS each";
    let mut found: Vec<Progress> = connection.rows(sql, &[]).await?;
    Ok(found.pop().and_then(|progress| progress.text))
}

/// How many inputs each open world has had.
pub(super) async fn inputs_by_world(connection: &mut Connection) -> Result<Map<Id, u64>> {
    #[derive(Deserialize)]
    struct World {
        world: Id,
        inputs: u64,
    }
    let sql = "SELECT world, inputs FROM latest JOIN worlds USING (world) WHERE closed_at IS NULL";
    let worlds: Vec<World> = connection.rows(sql, &[]).await?;
    Ok(worlds
        .into_iter()
        .map(|row| (row.world, row.inputs))
        .collect())
}

pub(super) async fn alerts(connection: &mut Connection, worlds: &[&Id]) -> Result<Vec<Recent>> {
    let worlds = Vec::from_iter(worlds.iter().map(|world| world.as_str()));
    let sql = include_str!("sql/recent.sql");
    connection.rows(sql, &[&worlds, &RECENT_DAYS]).await
}
