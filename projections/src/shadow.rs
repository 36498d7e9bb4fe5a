//! Projects the logs afresh into temporary copies of the tables, to check the live ones or to replace them.

use serde_json::Value;
use tollgate_control::names::Names;
use tollgate_decider::Decider;
use tollgate_events::{Id, Map};
use tollgate_host::replay::Replay;
use tollgate_log::{Broker, Cursors, Halt, INPUT_LOG, Partition};

use crate::{
    batch::{Batch, PlayerBatch, TownBatch},
    cursors::CursorRow,
    database::{Database, Transaction},
    error::Error,
    versions::{refuse_newer, require_current},
};

/// Rows are only ever added to a table with this key, so its copy needs no index.
const BY_POSITION: &[&str] = &["position"];

/// Each table, with the columns that tell a row from the others of its world.
const TABLES: [(&str, &[&str]); 39] = [
    ("inputs", BY_POSITION),
    ("payouts", BY_POSITION),
    ("events", BY_POSITION),
    ("moves", BY_POSITION),
    ("item_moves", BY_POSITION),
    ("nights", BY_POSITION),
    ("imports", BY_POSITION),
    ("town_events", BY_POSITION),
    ("metas", &["position", "kept_for"]),
    ("balances", &["kind", "owner", "currency"]),
    ("income", &["quarter", "profession", "currency", "sim"]),
    ("bonus_sums", &["quarter", "bonus", "currency", "sim"]),
    ("flows", &["quarter", "account", "currency", "sim"]),
    ("faucet_days", &["day", "kind", "subject", "currency"]),
    ("gated", &["quarter", "reason", "currency", "sim"]),
    ("latest", &[]),
    ("players", &["player"]),
    ("player_days", &["player", "day"]),
    ("newcomer_gifts", &["newcomer", "other", "currency"]),
    ("jobs", &["player", "profession"]),
    ("skills", &["player", "skill"]),
    ("holdings", &["player", "kind", "profession", "name"]),
    ("tallies", &["player", "goal", "period"]),
    ("traits", &["player", "profession", "trait"]),
    ("companies", &["company"]),
    ("inventories", &["kind", "owner", "item"]),
    ("instances", &["instance"]),
    ("orders", &["id"]),
    ("trades", &["id"]),
    ("prices", &["quarter", "item", "currency"]),
    ("deals", &["kind", "id"]),
    ("group_parts", &["group_id", "kind", "name"]),
    ("charges", &["id"]),
    ("worlds", &[]),
    ("rule_books", &["version"]),
    ("ranks", &["rank"]),
    ("entries", &["section", "name"]),
    ("town_parts", &["town", "kind", "name"]),
    ("town_stock", &["town", "kind", "owner", "item"]),
];

/// The most that are reported for one table. Past this it is plainly wrong, and more would only fill memory.
const MAX_DIFFERENCES: i64 = 10_000;

/// A row that is not what the logs give. Each side is an object of its columns, or null where it has no such row.
pub struct Difference {
    pub table: &'static str,
    pub key: String,
    pub expected: Value,
    pub found: Value,
}

impl Database {
    /// Compares one consistent view of the tables with the logs up to that view's own cursors, so traffic may flow.
    pub async fn reconcile(
        &mut self,
        broker: &Broker,
        partitions: &[Partition],
        world: Option<&Id>,
    ) -> Result<Vec<Difference>, Error> {
        let transaction = self.snapshot().await?;
        require_current(&transaction).await?;
        create_copies(&transaction).await?;
        for &partition in partitions {
            fill_as_far_as_live::<PlayerBatch>(&transaction, broker, partition).await?;
            fill_as_far_as_live::<TownBatch>(&transaction, broker, partition).await?;
        }
        let mut differences = Vec::new();
        for (table, key) in TABLES {
            differences.extend(compare(&transaction, table, key, world).await?);
        }
        Ok(differences)
    }

    /// Deletes the rows of an archived partition's worlds.
    pub async fn forget(&mut self, partition: Partition, worlds: &[Id]) -> Result<(), Error> {
        let transaction = self.transaction().await?;
        let worlds = Vec::from_iter(worlds.iter().map(Id::as_str));
        // The cursors go first, so that a projector that is about to write finds them gone.
        for table in ["cursors", "progress"] {
            let delete = format!("DELETE FROM tollgate_store.{table} WHERE partition = $1");
            transaction
                .execute(&delete, &[&i32::from(partition)])
                .await?;
        }
        for (table, _) in TABLES {
            transaction
                .execute(
                    &format!("DELETE FROM tollgate_store.{table} WHERE world = ANY ($1)"),
                    &[&worlds],
                )
                .await?;
        }
        transaction.commit().await
    }

    /// Makes every row again. Readers see the old rows until the new ones are all there, and are never blocked.
    pub async fn rebuild(
        &mut self,
        broker: &Broker,
        partitions: &[Partition],
    ) -> Result<(), Error> {
        self.replace_foreign_tables().await?;
        self.upgrade().await?;
        let transaction = self.transaction().await?;
        create_copies(&transaction).await?;
        let mut reached = Map::<(Partition, &'static str), Cursors>::default();
        // The first pass holds no lock. The second adds what came meanwhile, so that no live row is newer than its copy.
        for is_last in [false, true] {
            if is_last {
                // Projectors wait from here, so a `rebuild` that is cut off must not keep its lock.
                let lock = "SET LOCAL idle_in_transaction_session_timeout = '60s';
                            LOCK tollgate_store.cursors IN EXCLUSIVE MODE";
                transaction.batch_execute(lock).await?;
                // A newer build may have upgraded the database meanwhile.
                refuse_newer(&transaction).await?;
            }
            for &partition in partitions {
                let players = reached
                    .entry((partition, log_of::<PlayerBatch>()))
                    .or_default();
                fill::<PlayerBatch>(&transaction, broker, partition, players, None).await?;
                let towns = reached
                    .entry((partition, log_of::<TownBatch>()))
                    .or_default();
                fill::<TownBatch>(&transaction, broker, partition, towns, None).await?;
            }
        }
        // The rows of a partition that is not listed go too, so its projector must start again.
        let unlisted = "DELETE FROM tollgate_store.cursors WHERE partition <> ALL ($1)";
        transaction
            .execute(
                unlisted,
                &[&Vec::from_iter(partitions.iter().copied().map(i32::from))],
            )
            .await?;
        // A projector finds that its cursor has moved, and goes on from this one.
        for ((partition, log), cursors) in reached {
            CursorRow { partition, log }
                .set(&transaction, &cursors)
                .await?;
        }
        for (table, _) in TABLES {
            let swap = format!(
                "DELETE FROM tollgate_store.{table}; INSERT INTO tollgate_store.{table} TABLE pg_temp.{table}"
            );
            transaction.batch_execute(&swap).await?;
        }
        transaction.commit().await
    }
}

/// A temporary table comes first in the search path, so the projector's statements now go to these.
async fn create_copies(transaction: &Transaction<'_>) -> Result<(), Error> {
    // `progress` is the live projector's lag. Its copy takes the batches' writes, and is never compared or swapped in.
    let prepare =
        "CREATE TEMP TABLE progress (LIKE tollgate_store.progress INCLUDING ALL) ON COMMIT DROP";
    transaction.batch_execute(prepare).await?;
    for (table, key) in TABLES {
        let indexes = if key == BY_POSITION {
            ""
        } else {
            "INCLUDING INDEXES"
        };
        let create = format!(
            "CREATE TEMP TABLE {table} (LIKE tollgate_store.{table} INCLUDING DEFAULTS {indexes}) ON COMMIT DROP"
        );
        transaction.batch_execute(&create).await?;
    }
    Ok(())
}

async fn fill_as_far_as_live<B: Batch>(
    transaction: &Transaction<'_>,
    broker: &Broker,
    partition: Partition,
) -> Result<(), Error> {
    let log = log_of::<B>();
    let mut reached = Cursors::new();
    let live = CursorRow { partition, log }.read(transaction).await?;
    fill::<B>(transaction, broker, partition, &mut reached, Some(&live)).await?;
    if reached != live {
        let seq = live.get(log).map_or(0, |cursor| cursor.seq);
        return Err(Halt(format!(
            "Postgres has projected message {seq} of the {log} log, which holds no such commit"
        ))
        .into());
    }
    Ok(())
}

fn log_of<B: Batch>() -> &'static str {
    B::Follows::SERVICE.as_str()
}

/// Projects on from `reached`, up to `end` or else to the log's tip.
async fn fill<B: Batch>(
    transaction: &Transaction<'_>,
    broker: &Broker,
    partition: Partition,
    reached: &mut Cursors,
    end: Option<&Cursors>,
) -> Result<(), Error> {
    let names = Names::open(broker).await?;
    let mut replay = Replay::open::<B::Follows>(broker, partition).await?;
    replay.seek(reached).await?;
    replay.stop_at_tip().await?;
    // A large commit is read in pieces, which differ in how far they have come in the input log.
    let place = |cursors: &Cursors| {
        let cursor = |log| cursors.get(log).copied().unwrap_or_default();
        (cursor(log_of::<B>()).seq, cursor(INPUT_LOG).position)
    };
    loop {
        let mut batch = B::default();
        let mut bytes = 0;
        while !batch.is_full(bytes)
            && end.is_none_or(|end| place(reached) < place(end))
            && let Some((span, output)) = replay.next_stored(B::READS_QUIET_INPUTS).await?
        {
            batch.add(&span, &output)?;
            bytes += span.bytes() + output.body.len();
            *reached = span.through;
        }
        let is_last = !batch.is_full(bytes);
        batch.look_up_names(&names).await?;
        batch.write(transaction, partition).await?;
        if is_last {
            return Ok(());
        }
    }
}

async fn compare(
    transaction: &Transaction<'_>,
    table: &'static str,
    key: &[&str],
    world: Option<&Id>,
) -> Result<Vec<Difference>, Error> {
    // These are not in the logs, and may have changed since the row was written.
    let row = match table {
        "players" => "to_jsonb(held) - 'name'",
        "worlds" => "to_jsonb(held) - 'sql_zone'",
        _ => "to_jsonb(held)",
    };
    let side = |schema, sign| {
        format!(
            "SELECT {row} AS row, {sign} AS side FROM {schema}.{table} AS held WHERE $1::text IS NULL OR world = $1"
        )
    };
    let query = format!(
        "SELECT row::text, sum(side) > 0 FROM ({} UNION ALL {}) AS sides GROUP BY row HAVING sum(side) <> 0
         ORDER BY row -> 'world', row -> '{}' LIMIT {MAX_DIFFERENCES}",
        side("pg_temp", 1),
        side("tollgate_store", -1),
        key.first().unwrap_or(&"world"),
    );
    let mut differences = Map::<String, Difference>::default();
    for found in transaction.query(&query, &[&world.map(Id::as_str)]).await? {
        let row: Value = serde_json::from_str(found.try_get(0)?)
            .map_err(|error| Error::Unusable(error.to_string()))?;
        // The moves of one event share its position.
        let later_leg = row["leg"].as_i64().filter(|leg| *leg > 0).map(|_| &"leg");
        let key = key
            .iter()
            .chain(later_leg)
            .map(|column| format!("{column} {}", row[column]))
            .collect::<Vec<_>>()
            .join(", ");
        let new = || Difference {
            table,
            key: key.clone(),
            expected: Value::Null,
            found: Value::Null,
        };
        let difference = differences
            .entry(format!("{}{key}", row["world"]))
            .or_insert_with(new);
        *(if found.try_get(1)? {
            &mut difference.expected
        } else {
            &mut difference.found
        }) = row;
    }
    Ok(differences.into_values().collect())
}
