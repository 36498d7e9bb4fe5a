//! One connection for many queries. In a debug build, each login costs far more than a query.

use std::ops::Deref;

use serde_json::Value;
use tokio_postgres::Client;

use super::{
    Stack,
    stack::{connect, rows_as_text},
};

/// A stack whose `sql` and `sql_json` share a connection.
pub(crate) struct Session<'a> {
    stack: &'a Stack,
    client: Client,
}

impl<'a> Session<'a> {
    pub(crate) fn of(stack: &'a Stack) -> Self {
        let client = stack.runtime.block_on(connect(stack.database()));
        Self { stack, client }
    }

    pub(crate) fn sql(&self, query: &str) -> Vec<String> {
        let rows = rows_as_text(&self.client, query);
        self.runtime.block_on(rows).unwrap()
    }

    pub(crate) fn sql_json(&self, query: &str) -> Vec<Value> {
        let parse = |row: String| serde_json::from_str(&row).unwrap();
        self.sql(query).into_iter().map(parse).collect()
    }
}

impl Deref for Session<'_> {
    type Target = Stack;

    fn deref(&self) -> &Stack {
        self.stack
    }
}
