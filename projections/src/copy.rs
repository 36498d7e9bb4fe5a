//! Rows in the binary form of `COPY`, encoded as events are read so that a batch is only bytes to send.

use std::{pin::pin, time::SystemTime};

use bytes::{BufMut, Bytes};
use futures_util::SinkExt;
use serde::Serialize;
use tokio_postgres::{Transaction, error::SqlState};
use tollgate_collections::prefetch::fetch;
use tollgate_events::{Amount, Timestamp, write_json};

use crate::numeric::{Numeric, put_digits};

const SIGNATURE: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: &[u8] = &[0xff, 0xff];
const MICROS_FROM_1970_TO_2000: i64 = 946_684_800_000_000;
const JSONB_VERSION: u8 = 1;
const SEND_BYTES: usize = 256 * 1024;
/// From here a batch is written in order of player, so that each row's place in that index is near the last one's.
const SORTED_FROM_ROWS: usize = 10_000;

#[derive(Default)]
pub(crate) struct CopyRows {
    /// Earlier rows, in pieces, so that a large batch is never copied in order to grow.
    full: Vec<Vec<u8>>,
    bytes: Vec<u8>,
    places: Vec<Place>,
    /// Where the last row starts, with its count of fields.
    row_start: usize,
    scratch: Vec<u8>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// Its first bytes.
    player: u128,
    piece: u32,
    start: u32,
    end: u32,
}

impl CopyRows {
    /// Starts a row. Its fields follow in the order of the table's columns.
    pub(crate) fn row(&mut self, player: Option<&str>) -> &mut Self {
        self.end_row();
        if self.bytes.len() >= SEND_BYTES {
            self.full
                .push(std::mem::replace(&mut self.bytes, new_piece()));
        }
        let mut first = [0; 16];
        first
            .iter_mut()
            .zip(player.unwrap_or_default().bytes())
            .for_each(|(to, from)| *to = from);
        self.row_start = self.bytes.len();
        let piece = self.full.len() as u32;
        let start = self.row_start as u32;
        self.places.push(Place {
            player: u128::from_be_bytes(first),
            piece,
            start,
            end: start,
        });
        self.bytes.extend_from_slice(&[0, 0]);
        self
    }

    fn end_row(&mut self) {
        if let Some(last) = self.places.last_mut() {
            last.end = self.bytes.len() as u32;
        }
    }

    #[inline]
    pub(crate) fn raw(&mut self, value: &[u8]) -> &mut Self {
        self.field(|bytes| bytes.extend_from_slice(value))
    }

    pub(crate) fn text(&mut self, value: &str) -> &mut Self {
        self.raw(value.as_bytes())
    }

    pub(crate) fn optional<T>(
        &mut self,
        value: Option<T>,
        put: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        match value {
            Some(value) => put(self, value),
            None => self.null(),
        }
    }

    pub(crate) fn boolean(&mut self, value: bool) -> &mut Self {
        self.raw(&[value.into()])
    }

    pub(crate) fn integer(&mut self, value: i32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    pub(crate) fn bigint(&mut self, value: i64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    pub(crate) fn time(&mut self, value: Timestamp) -> &mut Self {
        self.bigint(value.micros() - MICROS_FROM_1970_TO_2000)
    }

    pub(crate) fn jsonb(&mut self, value: Option<&impl Serialize>) -> &mut Self {
        let Some(value) = value else {
            return self.null();
        };
        self.field(|bytes| {
            bytes.put_u8(JSONB_VERSION);
            write_json(bytes, value);
        })
    }

    pub(crate) fn numeric(&mut self, value: Amount) -> &mut Self {
        self.field(|bytes| Numeric(value).put(bytes))
    }

    /// A `numeric` whose digits `write` gives. It may be finer than any decimal library holds.
    pub(crate) fn decimal(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        let mut decimal = std::mem::take(&mut self.scratch);
        decimal.clear();
        write(&mut decimal);
        self.field(|bytes| put_digits(bytes, &decimal));
        self.scratch = decimal;
        self
    }

    /// A field whose bytes `write` appends.
    #[inline]
    pub(crate) fn field(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        self.null();
        let start = self.bytes.len();
        write(&mut self.bytes);
        let length = (self.bytes.len() - start) as i32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_be_bytes());
        self
    }

    #[inline]
    fn null(&mut self) -> &mut Self {
        self.bytes[self.row_start + 1] += 1;
        self.bytes.extend_from_slice(&(-1_i32).to_be_bytes());
        self
    }

    /// Says whether they were all new. If not, none was written.
    pub(crate) async fn write_if_new(
        self,
        transaction: &Transaction<'_>,
        table: &str,
    ) -> Result<bool, tokio_postgres::Error> {
        transaction.batch_execute("SAVEPOINT new_rows").await?;
        match self.write(transaction, table).await {
            Ok(()) => transaction
                .batch_execute("RELEASE new_rows")
                .await
                .map(|()| true),
            Err(error) if error.code() == Some(&SqlState::UNIQUE_VIOLATION) => transaction
                .batch_execute("ROLLBACK TO new_rows; RELEASE new_rows")
                .await
                .map(|()| false),
            Err(error) => Err(error),
        }
    }

    pub(crate) async fn write(
        mut self,
        transaction: &Transaction<'_>,
        table: &str,
    ) -> Result<(), tokio_postgres::Error> {
        if self.bytes.is_empty() {
            return Ok(());
        }
        let statement = format!("COPY {table} FROM STDIN (FORMAT binary)");
        let mut sink = pin!(transaction.copy_in::<_, Bytes>(&statement).await?);
        self.end_row();
        self.full.push(self.bytes);
        if self.places.len() >= SORTED_FROM_ROWS {
            self.places.sort_unstable();
        }
        let mut rows = SIGNATURE.to_vec();
        let row_at = |place: &Place| {
            &self.full[place.piece as usize][place.start as usize..place.end as usize]
        };
        for (index, place) in self.places.iter().enumerate() {
            self.places
                .get(index + 8)
                .map(row_at)
                .into_iter()
                .for_each(fetch);
            rows.extend_from_slice(row_at(place));
            if rows.len() >= SEND_BYTES {
                sink.feed(std::mem::replace(&mut rows, new_piece()).into())
                    .await?;
            }
        }
        rows.extend_from_slice(TRAILER);
        sink.feed(rows.into()).await?;
        sink.finish().await.map(drop)
    }
}

/// A statement's parameter that can also be a field of a row.
pub(crate) trait Field {
    fn put(self, row: &mut CopyRows) -> &mut CopyRows;
}

macro_rules! fields {
    ($($type:ty: |$row:ident, $value:ident| $put:expr;)+) => {$(
        impl Field for $type {
            fn put(self, $row: &mut CopyRows) -> &mut CopyRows {
                let $value = self;
                $put
            }
        }
    )+};
}

fields! {
    &str: |row, text| row.text(text);
    bool: |row, value| row.boolean(value);
    i32: |row, value| row.integer(value);
    i64: |row, value| row.bigint(value);
    Numeric: |row, value| row.numeric(value.0);
    SystemTime: |row, at| row.field(|bytes| {
        let micros = |time: std::time::Duration| time.as_micros() as i64;
        let since_1970 = at.duration_since(SystemTime::UNIX_EPOCH).map_or_else(|before| -micros(before.duration()), micros);
        bytes.put_i64(since_1970 - MICROS_FROM_1970_TO_2000);
    });
}

impl<T: Field> Field for Option<T> {
    fn put(self, row: &mut CopyRows) -> &mut CopyRows {
        row.optional(self, |row, value| value.put(row))
    }
}

/// With room for the row that fills it.
fn new_piece() -> Vec<u8> {
    Vec::with_capacity(SEND_BYTES + 4096)
}
