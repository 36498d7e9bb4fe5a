//! A transaction of several statements. Unlike the driver's, it leaves no prepared statement in the session.

use std::pin::pin;

use bytes::Bytes;
use futures_util::{FutureExt, SinkExt, TryStreamExt};
use tokio_postgres::{
    Row,
    types::{ToSql, Type},
};

use super::{
    Database,
    parameter::{Parameter, typed},
};
use crate::error::Error;

/// It is rolled back if it is dropped.
pub(crate) struct Transaction<'a> {
    database: &'a Database,
    is_open: bool,
}

impl<'a> Transaction<'a> {
    pub(super) async fn begin(database: &'a Database, isolation: &str) -> Result<Self, Error> {
        let transaction = Self {
            database,
            is_open: true,
        };
        transaction
            .batch_execute(&database.begin(isolation))
            .await?;
        Ok(transaction)
    }

    pub(crate) async fn commit(mut self) -> Result<(), Error> {
        self.is_open = false;
        self.batch_execute("COMMIT").await
    }

    pub(crate) async fn batch_execute(&self, sql: &str) -> Result<(), Error> {
        let running = self.database.client.batch_execute(sql);
        self.database.unless_silent(running).await
    }

    /// Gives the number of rows that it changed.
    pub(crate) async fn execute(
        &self,
        sql: &str,
        parameters: &[&dyn Parameter],
    ) -> Result<u64, Error> {
        self.execute_typed(sql, &typed(parameters)).await
    }

    pub(crate) async fn execute_typed(
        &self,
        sql: &str,
        parameters: &[(&(dyn ToSql + Sync), Type)],
    ) -> Result<u64, Error> {
        let running = self.database.client.execute_typed(sql, parameters);
        self.database.unless_silent(running).await
    }

    pub(crate) async fn query(
        &self,
        sql: &str,
        parameters: &[&dyn Parameter],
    ) -> Result<Vec<Row>, Error> {
        let parameters = typed(parameters);
        let running = self.database.client.query_typed(sql, &parameters);
        self.database.unless_silent(running).await
    }

    pub(crate) async fn query_one(
        &self,
        sql: &str,
        parameters: &[&dyn Parameter],
    ) -> Result<Row, Error> {
        let parameters = typed(parameters);
        let running = self.database.client.query_typed_one(sql, &parameters);
        self.database.unless_silent(running).await
    }

    /// For more rows than memory should hold.
    pub(crate) async fn for_each_row(
        &self,
        sql: &str,
        parameters: &[&dyn Parameter],
        mut take: impl FnMut(Row) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let database = self.database;
        let starting = database.client.query_typed_raw(sql, typed(parameters));
        let mut rows = pin!(database.unless_silent(starting).await?);
        while let Some(row) = database.unless_silent(rows.try_next()).await? {
            take(row)?;
        }
        Ok(())
    }

    /// The driver does name this statement, and closes it before it sends anything else.
    pub(crate) async fn copy_in(
        &self,
        sql: &str,
        pieces: impl Iterator<Item = Bytes>,
    ) -> Result<(), Error> {
        let database = self.database;
        let mut sink = pin!(database.unless_silent(database.client.copy_in(sql)).await?);
        for piece in pieces {
            database.unless_silent(sink.feed(piece)).await?;
        }
        database.unless_silent(sink.finish()).await.map(drop)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.is_open {
            // The first poll sends it, and nobody needs the answer.
            self.database
                .client
                .batch_execute("ROLLBACK")
                .now_or_never();
        }
    }
}
