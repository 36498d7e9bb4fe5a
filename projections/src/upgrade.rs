//! Brings a database to this build's tables, rows and views.

use tokio_postgres::{Transaction, error::SqlState};

use crate::{
    database::Database,
    error::{Error, describe},
    migrations,
    versions::{PROJECTION_VERSION, Versions, made_by_newer_build, this_release},
    views,
};

/// "tollgate" in ASCII.
const UPGRADE_LOCK: i64 = 0x746f_6c6c_6761_7465;
const START_OVER: &str = "CALL tollgate_store.start_over()";

impl Database {
    /// Empties the projections, which the projector then makes again from the logs.
    pub async fn start_over(&mut self) -> Result<(), Error> {
        self.upgrade().await?;
        Ok(self.client.batch_execute(START_OVER).await?)
    }

    /// It writes nothing to a database that is up to date, or that a newer build made.
    pub(crate) async fn upgrade(&mut self) -> Result<(), Error> {
        let encoding: String = self
            .client
            .query_one("SHOW server_encoding", &[])
            .await?
            .try_get(0)?;
        if encoding != "UTF8" {
            return Err(Error::Unusable(format!(
                "the database's encoding is {encoding}, and ids need UTF8"
            )));
        }
        // refinery takes no lock of its own. This one ends with the connection if anything fails.
        self.client
            .execute("SELECT pg_advisory_lock($1)", &[&UPGRADE_LOCK])
            .await?;
        self.refuse_newer().await?;
        migrations::run(&mut self.client).await?;
        let transaction = self.client.transaction().await?;
        upgrade_rows_and_views(&transaction).await?;
        transaction.commit().await?;
        self.client
            .execute("SELECT pg_advisory_unlock($1)", &[&UPGRADE_LOCK])
            .await?;
        Ok(())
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
                Some(&SqlState::INVALID_TABLE_DEFINITION) => made_by_newer_build(&format!(
                    "its views have other columns ({})",
                    describe(&error)
                )),
                _ => error.into(),
            })?;
    }
    let record = "UPDATE tollgate_store.versions SET projection = $1, release = $2, views_hash = $3
                  WHERE (projection, release, views_hash) <> ($1, $2, $3)";
    transaction
        .execute(record, &[&PROJECTION_VERSION, &this_release(), &views_hash])
        .await?;
    Ok(())
}
