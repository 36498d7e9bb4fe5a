//! What a span of the logs does to the tables, gathered so that one transaction writes it all.

mod flows;
pub(crate) mod history;
mod imports;
pub(crate) mod income;
mod latest;
mod nights;
mod standings;
pub(crate) mod town;
mod work;
mod worlds;

use std::time::{Duration, SystemTime};

use tokio_postgres::Transaction;
use tollgate_control::names::Names;
use tollgate_decider::Decider;
use tollgate_engine::Economy;
use tollgate_events::{
    Service, Timestamp,
    derived::{Derived, DerivedBody},
    input::Record,
};
use tollgate_host::{
    join::{self, EVERYTHING, Recorded},
    replay::InputSpan,
};
use tollgate_log::{Commit, Halt, Partition};
use tollgate_protocol::status::PROJECTOR;

use self::{
    flows::Flows, history::History, income::Income, latest::Latest, standings::Standings,
    worlds::Worlds,
};
use crate::Error;

/// The rows for some commits of one service's log.
pub(crate) trait Batch: Default + Send + Sync + 'static {
    type Follows: Decider;
    /// The name that its progress is reported under.
    const PROJECTOR: &'static str;
    /// Whether an input that caused nothing can still change a row.
    const READS_QUIET_INPUTS: bool;

    fn add(&mut self, span: &InputSpan, output: &Commit) -> Result<(), Halt>;

    /// For what has been added since the last call. It must follow the last `add`.
    fn look_up_names(&mut self, _: &Names) -> impl Future<Output = Result<(), Error>> + Send {
        async { Ok(()) }
    }

    fn write(
        self,
        transaction: &Transaction<'_>,
        partition: Partition,
    ) -> impl Future<Output = Result<(), Error>> + Send;
}

/// Payout's events and progression's, which payout never runs ahead of.
#[derive(Default)]
pub(crate) struct PlayerBatch {
    flows: Flows,
    history: History,
    income: Income,
    latest: Latest,
    standings: Standings,
    /// Of the latest input.
    received_at: Option<Timestamp>,
    worlds: Worlds,
}

impl PlayerBatch {
    fn add_input(&mut self, position: u64, input: &Record) {
        self.received_at = Some(input.received_at);
        self.worlds.add(input);
        self.history.add_input(position, input);
        self.standings.add_input(&input.event);
        self.flows.add_input(&input.event);
        self.latest.add(&input.event);
    }

    fn add_derived(&mut self, position: i64, input: &Record, derived: Derived) {
        self.standings.add_derived(position, &derived);
        self.income.add(&derived);
        self.flows.add(&derived);
        self.history.add(position, input, derived);
    }
}

impl Batch for PlayerBatch {
    type Follows = Economy;
    const PROJECTOR: &'static str = PROJECTOR;
    const READS_QUIET_INPUTS: bool = true;

    fn add(
        &mut self,
        InputSpan {
            inputs, upstream, ..
        }: &InputSpan,
        output: &Commit,
    ) -> Result<(), Halt> {
        // Counted over both logs, so that it rises in a view that has events of each.
        let mut position =
            (output.start + upstream.first().map_or(0, |commit| commit.start)) as i64;
        let mut logs = [
            Recorded::of(Service::Progression, upstream, EVERYTHING)?,
            Recorded::new(Service::Payout, [&output.body[..]], EVERYTHING)?,
        ];
        join::for_each_group(inputs, EVERYTHING, |input_positions, group| {
            self.standings.prefetch(group);
            for (input_position, input) in input_positions.iter().zip(group) {
                self.add_input(*input_position, input);
                for log in &mut logs {
                    // One at a time, since a night can have an event for every player.
                    while let Some(logged) = log.next_for(*input_position)? {
                        position += 1;
                        match logged.body {
                            // It has no row, and so needs no id.
                            DerivedBody::EffortSpent(_) => {
                                self.standings
                                    .add_effort(position, &input.event, &logged.body)
                            }
                            _ => self.add_derived(
                                position,
                                input,
                                logged.restore(log.service, &input.event),
                            ),
                        }
                    }
                }
            }
            Ok(())
        })?;
        logs.into_iter().try_for_each(Recorded::finish)
    }

    async fn look_up_names(&mut self, names: &Names) -> Result<(), Error> {
        self.standings.look_up_names(names).await
    }

    async fn write(self, transaction: &Transaction<'_>, partition: Partition) -> Result<(), Error> {
        self.worlds.write(transaction, partition).await?;
        self.history.write(transaction).await?;
        self.income.write(transaction).await?;
        self.flows.write(transaction).await?;
        self.latest.write(transaction).await?;
        let note = "INSERT INTO progress SELECT $1, $2, clock_timestamp() WHERE $2::timestamptz IS NOT NULL
                    ON CONFLICT (partition) DO UPDATE SET received_at = excluded.received_at, projected_at = excluded.projected_at";
        transaction
            .execute(
                note,
                &[&i32::from(partition), &self.received_at.map(system_time)],
            )
            .await?;
        Ok(self.standings.write(transaction).await?)
    }
}

/// The driver takes times in this form.
pub fn system_time(at: Timestamp) -> SystemTime {
    let from_1970 = Duration::from_micros(at.micros().unsigned_abs());
    if at.micros() < 0 {
        SystemTime::UNIX_EPOCH - from_1970
    } else {
        SystemTime::UNIX_EPOCH + from_1970
    }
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
pub(crate) use execute_by_column;
