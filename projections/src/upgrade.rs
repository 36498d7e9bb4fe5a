//! Brings a database to this build's tables, rows and views.

use tokio_postgres::error::SqlState;

use crate::{
    database::{Database, Transaction},
    error::Error,
    migrations::{self, Plan},
    versions::{PROJECTION_VERSION, Versions, made_by_newer_build, refuse_newer, this_release},
    views,
};

/// "tollgate" in ASCII.
const UPGRADE_LOCK: i64 = 0x746f_6c6c_6761_7465;
const START_OVER: &str = "CALL tollgate_store.start_over()";

/// The views are kept and not made again, since users' own views and grants hang on them.
const SET_ASIDE: &str = "LOCK tollgate_store.cursors;
    ALTER SCHEMA tollgate_store RENAME TO tollgate_store_replaced; ALTER SCHEMA tollgate RENAME TO tollgate_kept";
const TAKE_BACK_VIEWS: &str =
    "DROP SCHEMA tollgate CASCADE; ALTER SCHEMA tollgate_kept RENAME TO tollgate";
/// These two tables are not made from the logs.
const CARRY_OVER: &str = "INSERT INTO analysts (role, worlds) SELECT role, worlds FROM tollgate_store_replaced.analysts;
    INSERT INTO audits SELECT ended_at, only_world, narrowed, payouts, mismatches FROM tollgate_store_replaced.audits;
    DO $$ DECLARE analyst name; BEGIN
        FOR analyst IN SELECT rolname FROM analysts JOIN pg_roles ON rolname = role LOOP
            EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA tollgate_store TO %I', analyst);
        END LOOP;
    END $$;
    DROP SCHEMA tollgate_store_replaced CASCADE";

impl Database {
    /// Empties the projections, which the projector then makes again from the logs.
    pub async fn start_over(&mut self) -> Result<(), Error> {
        self.replace_foreign_tables().await?;
        self.upgrade().await?;
        self.query(START_OVER, &[]).await.map(drop)
    }

    /// It writes nothing to a database that is up to date, or that a newer build made.
    pub(crate) async fn upgrade(&mut self) -> Result<(), Error> {
        let transaction = self.upgrading().await?;
        migrations::run(&transaction).await?;
        transaction.commit().await?;
        // Apart, because a query locks a view before its tables, and would deadlock with one that held both.
        let transaction = self.upgrading().await?;
        upgrade_rows_and_views(&transaction).await?;
        transaction.commit().await
    }

    /// If other migrations than this build's made the tables, puts empty ones in their place.
    pub(crate) async fn replace_foreign_tables(&mut self) -> Result<(), Error> {
        let transaction = self.upgrading().await?;
        let Plan::Differs(migration) = migrations::plan(&transaction).await? else {
            return Ok(());
        };
        tracing::warn!(
            "the database ran another {migration} than this build's; making its tables again"
        );
        transaction.batch_execute(SET_ASIDE).await?;
        migrations::run(&transaction).await?;
        transaction.batch_execute(TAKE_BACK_VIEWS).await?;
        upgrade_rows_and_views(&transaction).await?;
        transaction.batch_execute(CARRY_OVER).await?;
        transaction.commit().await
    }

    /// A transaction in which no other process upgrades the database, and no newer build has.
    async fn upgrading(&mut self) -> Result<Transaction<'_>, Error> {
        let transaction = self.transaction().await?;
        let encoding: String = transaction
            .query_one("SELECT current_setting('server_encoding')", &[])
            .await?
            .try_get(0)?;
        if encoding != "UTF8" {
            return Err(Error::Unusable(format!(
                "the database's encoding is {encoding}, and ids need UTF8"
            )));
        }
        transaction
            .execute("SELECT pg_advisory_xact_lock($1)", &[&UPGRADE_LOCK])
            .await?;
        refuse_newer(&transaction).await?;
        Ok(transaction)
    }
}

async fn upgrade_rows_and_views(transaction: &Transaction<'_>) -> Result<(), Error> {
    let stored = Versions::read(transaction)
        .await?
        .ok_or_else(Error::never_projected)?;
    let has_rows = "SELECT EXISTS (SELECT FROM tollgate_store.cursors)";
    if stored.projection < PROJECTION_VERSION
        && transaction.query_one(has_rows, &[]).await?.try_get(0)?
    {
        tracing::info!(
            "the rows in Postgres are of projection version {}; making them again as version {PROJECTION_VERSION}",
            stored.projection
        );
        transaction.batch_execute(START_OVER).await?;
    }
    let views = views::sql();
    let views_hash = blake3::hash(views.as_bytes()).to_string();
    if stored.views_hash != views_hash {
        transaction
            .batch_execute(&views)
            .await
            .map_err(|error| match error.code() {
                // Columns are only ever added, so a view that would lose one is a later build's.
                Some(&SqlState::INVALID_TABLE_DEFINITION) => {
                    made_by_newer_build(&format!("its views have other columns ({error})"))
                }
                _ => error,
            })?;
    }
    let record = "UPDATE tollgate_store.versions SET projection = $1, release = $2, views_hash = $3
                  WHERE (projection, release, views_hash) <> ($1, $2, $3)";
    transaction
        .execute(record, &[&PROJECTION_VERSION, &this_release(), &views_hash])
        .await?;
    Ok(())
}
