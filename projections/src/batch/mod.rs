//! What a stretch of the logs does to the tables, gathered so that one transaction writes it all.

mod history;
mod standings;
mod worlds;

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tokio_postgres::Transaction;
use tollgate_events::Timestamp;
use tollgate_runtime::{
    Cursor, Halt, Names, Partition,
    log::COMMIT_BYTES,
    replay::{self, Stretch},
};

use self::{history::History, standings::Standings, worlds::Worlds};
use crate::Error;

/// How far a partition has been projected.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Cursors {
    pub input: Cursor,
    pub payout: Cursor,
}

#[derive(Default)]
pub(crate) struct Batch {
    /// `None` while it is empty.
    pub through: Option<Cursors>,
    /// Of the commits that went into it.
    pub bytes: usize,
    /// Whether the latest commit was a large one.
    pub under_load: bool,
    history: History,
    standings: Standings,
    worlds: Worlds,
}

impl Batch {
    pub(crate) fn add(&mut self, Stretch { inputs, output, input_cursor }: &Stretch) -> Result<(), Halt> {
        let mut position = output.start as i64;
        replay::for_each_input(inputs, &output.body, |input, recorded| {
            self.worlds.add(input);
            self.standings.add_input(&input.event);
            for derived in recorded {
                position += 1;
                self.history.add(position, input, derived);
                self.standings.add_derived(position, derived);
            }
            Ok(())
        })?;
        self.bytes += output.body.len() + inputs.iter().map(|commit| commit.body.len()).sum::<usize>();
        self.under_load = output.body.len() >= COMMIT_BYTES / 4;
        self.through = Some(Cursors { input: *input_cursor, payout: output.cursor });
        Ok(())
    }

    pub(crate) async fn look_up_names(&mut self, names: &Names) -> Result<(), Error> {
        self.standings.look_up_names(names).await
    }

    pub(crate) async fn write(
        self,
        transaction: &Transaction<'_>,
        partition: Partition,
    ) -> Result<(), Error> {
        self.worlds.write(transaction, partition).await?;
        self.history.write(transaction).await?;
        Ok(self.standings.write(transaction).await?)
    }
}

/// The driver takes times in this form.
fn system_time(at: Timestamp) -> SystemTime {
    let from_1970 = Duration::from_micros(at.micros().unsigned_abs());
    if at.micros() < 0 { SystemTime::UNIX_EPOCH - from_1970 } else { SystemTime::UNIX_EPOCH + from_1970 }
}

/// Runs `sql` once for all of `rows`, with an array for each column as its parameters.
macro_rules! execute_by_column {
    ($transaction:expr, $sql:literal, $rows:expr, |$row:pat_param| [$($column:expr),+ $(,)?]) => {
        if !$rows.is_empty() {
            #[allow(unused_variables, reason = "each column uses only its own part of the row")]
            $transaction.execute(include_str!($sql), &[$(&$rows.iter().map(|$row| $column).collect::<Vec<_>>()),+]).await?;
        }
    };
}
use execute_by_column;
