//! The migrations in `tables/`.
//!
//! refinery embeds them and gives their checksums. It does not run them, since it would open transactions of its own,
//! and behind a pooler a lock lasts for only one.

use std::sync::LazyLock;

use refinery::Migration;

use crate::{database::Transaction, error::Error};

refinery::embed_migrations!("tables");

const PREPARE: &str = "CREATE SCHEMA IF NOT EXISTS tollgate_store;
    CREATE TABLE IF NOT EXISTS tollgate_store.refinery_schema_history
        (version int4 PRIMARY KEY, name varchar(255), applied_on varchar(255), checksum varchar(255))";
const RECORD: &str = "INSERT INTO tollgate_store.refinery_schema_history VALUES ($1, $2, to_json(now()) #>> '{}', $3)";

/// In order, and the same whichever line ends the checkout had.
static ALL: LazyLock<Vec<Migration>> = LazyLock::new(|| {
    let runner = migrations::runner();
    let embedded = runner.get_migrations().iter();
    let mut all = Vec::from_iter(embedded.map(|migration| with_line_ends(migration, "\n")));
    all.sort();
    all
});

/// What a database lacks of this build's migrations.
pub(crate) enum Plan {
    Run(&'static [Migration]),
    /// It ran another text, or none, in place of this one.
    Differs(&'static Migration),
}

/// The number of this build's last migration.
pub(crate) fn latest() -> i32 {
    ALL.last().expect("`tables/` holds migrations").version()
}

pub(crate) async fn plan(transaction: &Transaction<'_>) -> Result<Plan, Error> {
    transaction.batch_execute(PREPARE).await?;
    let read = "SELECT checksum FROM tollgate_store.refinery_schema_history ORDER BY version";
    let applied = transaction.query(read, &[]).await?;
    for (migration, row) in ALL.iter().zip(&applied) {
        let checksum: &str = row.try_get(0)?;
        let is_of = |text: &Migration| text.checksum().to_string() == checksum;
        // Version 0.1 recorded the other when it was built from a checkout with CRLF.
        if !is_of(migration) && !is_of(&with_line_ends(migration, "\r\n")) {
            return Ok(Plan::Differs(migration));
        }
    }
    Ok(Plan::Run(ALL.get(applied.len()..).unwrap_or_default()))
}

/// Runs those that the database lacks.
pub(crate) async fn run(transaction: &Transaction<'_>) -> Result<(), Error> {
    let missing = match plan(transaction).await? {
        Plan::Run(missing) => missing,
        Plan::Differs(migration) => {
            return Err(Error::Unusable(format!(
                "the database was made by a build with other migrations: {migration} differs; \
                 run `tollgate rebuild`, which makes the tables again"
            )));
        }
    };
    for migration in missing {
        let running = transaction.batch_execute(migration.sql().unwrap_or_default());
        running
            .await
            .map_err(|error| Error::Unreachable(format!("cannot run {migration}: {error}")))?;
        let checksum = migration.checksum().to_string();
        transaction
            .execute(
                RECORD,
                &[&migration.version(), &migration.name(), &checksum],
            )
            .await?;
    }
    Ok(())
}

fn with_line_ends(migration: &Migration, end: &str) -> Migration {
    let sql = migration
        .sql()
        .unwrap_or_default()
        .replace("\r\n", "\n")
        .replace('\n', end);
    Migration::unapplied(&migration.to_string(), &sql).expect("its name was read once already")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As databases record them. Each release adds its own, and none ever changes.
    const RELEASED: [(i32, u64); 9] = [
        (1, 14719561117759291774),
        (2, 11408946950898035976),
        (3, 13283965060951990185),
        (4, 1815479855324093722),
        (5, 7090099784121458986),
        (6, 9310728983714725439),
        (7, 4136677866720773588),
        (8, 3959366684930295556),
        (9, 14852024794393337437),
    ];

    #[test]
    fn a_released_migration_never_changes() {
        for (version, checksum) in RELEASED {
            let migration = ALL.iter().find(|migration| migration.version() == version);
            assert_eq!(
                migration.map(|migration| migration.checksum()),
                Some(checksum),
                "V{version} is released, and databases refuse a build that changes it. Add a new migration instead."
            );
        }
    }
}
