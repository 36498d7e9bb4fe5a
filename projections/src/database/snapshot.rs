//! Long results, read a few rows at a time, all as of one moment.

use postgres_protocol::escape::escape_literal;
use serde::de::DeserializeOwned;

use super::{Database, Parameter, Transaction};
use crate::error::Error;

const FETCH: &str = "FETCH 1000 FROM long_result";

/// A read-only transaction, which ends when it is dropped. Rows come as JSON.
pub struct Snapshot<'a>(Transaction<'a>);

impl Database {
    /// Its times are in `zone`.
    pub async fn read_snapshot(&self, zone: &str) -> Result<Snapshot<'_>, Error> {
        let transaction = Transaction::begin(self, "REPEATABLE READ, READ ONLY").await?;
        // A cursor's first fetch may sort all of its rows, and every row is going to be read.
        let settings = format!(
            "SET LOCAL TimeZone = {}; SET LOCAL statement_timeout = '5min'; SET LOCAL cursor_tuple_fraction = 1",
            escape_literal(zone)
        );
        transaction.batch_execute(&settings).await?;
        Ok(Snapshot(transaction))
    }
}

impl Snapshot<'_> {
    /// Starts a query in place of the last one.
    pub async fn open(&self, sql: &str, parameters: &[&dyn Parameter]) -> Result<(), Error> {
        self.0.batch_execute("CLOSE ALL").await?;
        let declare = format!(
            "DECLARE long_result NO SCROLL CURSOR FOR SELECT row_to_json(each_row)::text FROM ({sql}\n) AS each_row"
        );
        self.0.execute(&declare, parameters).await.map(drop)
    }

    /// The open query's next rows, or `None` after its last.
    pub async fn next_texts(&self) -> Result<Option<Vec<String>>, Error> {
        let rows = self.0.query(FETCH, &[]).await?;
        let texts = rows.iter().map(|row| row.try_get(0));
        let texts: Vec<String> = texts.collect::<Result<_, _>>()?;
        Ok(Some(texts).filter(|texts| !texts.is_empty()))
    }

    /// As [`Self::next_texts`], but parsed.
    pub async fn next_rows<T: DeserializeOwned>(&self) -> Result<Option<Vec<T>>, Error> {
        let parse = |text: &String| {
            serde_json::from_str(text).map_err(|fault| {
                Error::Unusable(format!("a projected row cannot be read: {fault}"))
            })
        };
        let texts = self.next_texts().await?;
        (texts.map(|texts| texts.iter().map(parse).collect())).transpose()
    }

    /// For a short result.
    pub async fn all<T: DeserializeOwned>(
        &self,
        sql: &str,
        parameters: &[&dyn Parameter],
    ) -> Result<Vec<T>, Error> {
        self.open(sql, parameters).await?;
        let mut all = Vec::new();
        while let Some(rows) = self.next_rows().await? {
            all.extend(rows);
        }
        Ok(all)
    }
}
